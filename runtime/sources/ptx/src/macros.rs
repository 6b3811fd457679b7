//! The public macros.

/// Runs a form, given its spelling and its operands.
///
/// ```ignore
/// let y: f32 = ptx!("fma.rn.ftz.f32", a, b, c);
/// let v: [f32; 4] = unsafe { ptx!("ld.global.nc.L1::no_allocate.L2::256B.v4.f32", p) };
/// ```
///
/// Operands come in the statement's order, immediates among them, and results are returned. Types, contracts and floors
/// are those of the named functions, so the macro needs `unsafe` exactly when the form does. Qualifiers may come in any
/// order that ptxas takes.
///
/// | To write | Use |
/// |---|---|
/// | `@p st.global.f32 [a], v;` | `ptx!(@p, "st.global.f32", a, v)` |
/// | `@!p ld.global.f32 d, [a];` | `ptx!(@!p, "ld.global.f32", a)`, which gives an `Option` |
/// | `ld.global.f32 d, [a+16];` | `ptx!("ld.global.f32", [a + 16])`: a constant number of bytes, or of columns on a `Tmem` |
/// | `vadd.u32.u32.u32 d, a.b0, b.h1;` | `ptx!("vadd.u32.u32.u32", a => ".b0", b => ".h1")` |
/// | `vadd.u32.u32.u32 d.b1, a, b, c;` | `ptx!("vadd.u32.u32.u32" => ".b1", a, b, c)` |
/// | `vmad.s32.s32.s32 d, -a.h0, b, c;` | `ptx!("vmad.s32.s32.s32", a => "-.h0", b, c)` |
/// | `shfl.sync.up.b32 d\|p, a, b, c, m;` | `ptx!("shfl.sync.up.b32 +pred", a, b, c, m)` |
///
/// The number of operands picks among the forms of a spelling. Where that is not enough, the plainest form is taken;
/// for another, add the words that end its function's name, each after a `+`.
#[macro_export]
macro_rules! ptx {
    ($(@ $guard:expr,)? $spelling:literal $(=> $mask:literal)? $(, $operand:expr $(=> $selector:literal)?)* $(,)?) => {
        $crate::__private::form! { $crate [$([$guard])?] [[$spelling] $($mask)?] $([[$operand] $($selector)?])* }
    };
}

/// Runs any PTX text, under the most cautious contract.
///
/// ```ignore
/// let d: u32;
/// unsafe { ptx_raw!("add.u32 {}, {}, {};", out(reg32) d, in(reg32) a, const 1) };
/// ```
///
/// The arguments are those of [`core::arch::asm!`] without `options`; the register classes are `reg16`, `reg32` and
/// `reg64`. The text is taken to read and write any memory, to have other effects and to be convergent. Neither its
/// spelling nor its floors are checked.
///
/// # Safety
///
/// Uphold the rules of `asm!`, and all that the manual asks of the statements.
#[macro_export]
macro_rules! ptx_raw {
    ($($arguments:tt)+) => {
        $crate::__private::raw! { $crate $($arguments)+ }
    };
}

/// Gives the block of the first arm whose target's features the build has. The other blocks are not compiled.
///
/// ```ignore
/// let sum = match_target! {
///     sm_100f | sm_110f if ptx >= 9.0 => { newest(x) }
///     sm_80 => { unsafe { ptx::redux_sync_add_u32(x, u32::MAX) } }
///     _ => { by_shuffles(x) }
/// };
/// ```
///
/// So `sm_80` matches sm_80 and every later target, `sm_100f` the later `f` and `a` targets of its family, and `sm_90a`
/// only itself. On the host the first arm is taken.
#[macro_export]
macro_rules! match_target {
    () => {
        ::core::compile_error!("no arm of `match_target!` matches this build: add one, or `_ => { .. }`")
    };
    (, $($arms:tt)*) => {
        $crate::match_target! { $($arms)* }
    };
    (_ => $body:block $(,)?) => {
        $body
    };
    ($target:ident => $body:block $($arms:tt)*) => {
        $crate::__private::has! { $target $body { $crate::match_target! { $($arms)* } } }
    };
    ($target:ident if ptx >= $version:tt => $body:block $($arms:tt)*) => {
        $crate::__private::has! {
            $version { $crate::match_target! { $target => $body $($arms)* } } { $crate::match_target! { $($arms)* } }
        }
    };
    ($target:ident | $($others:ident)|+ $(if ptx >= $version:tt)? => $body:block $($arms:tt)*) => {
        $crate::match_target! {
            $target $(if ptx >= $version)? => $body
            $($others)|+ $(if ptx >= $version)? => $body
            $($arms)*
        }
    };
}
