//! Rust has no place for a kernel's directives. They go in its body as comments, and `ptxgen build` moves them.

/// Gives the kernel that it stands in some attributes. It takes effect only under `ptxgen build`.
///
/// ```ignore
/// ptx::attributes!(threads = 384, min_blocks = 1, cluster = (2, 1, 1));
/// ```
///
/// | Name | Directive | Meaning |
/// |---|---|---|
/// | `threads` | `.reqntid` | Every launch has this block. |
/// | `max_threads` | `.maxntid` | No launch has a larger block. |
/// | `min_blocks` | `.minnctapersm` | This many blocks must fit on an SM. `setmaxnreg` needs it, with one of the above. |
/// | `max_registers` | `.maxnreg` | The most registers of a thread. |
/// | `cluster` | `.reqnctapercluster` | Every launch has clusters of this many blocks. |
/// | `min_per_block_memory` | `.minperctamemory` | The bytes that `%perctamemorysize` is to have at least. |
/// | `dynamic_shared` | | Every launch has this many bytes of dynamic shared memory, for the [`shared!`](crate::shared) array without a length. |
/// | `stack` | | Each thread needs this many bytes of stack. Only a recursive kernel has to say so. |
///
/// A value is a constant, which may depend on generic parameters, or for a size up to three in parentheses.
///
/// PTX has no directive for the last two. They go in the module's record of its kernels, from which the code of
/// `ptxgen build --host` and `import ptxgen` set up each launch. Any other host must do that itself.
#[macro_export]
macro_rules! attributes {
    () => {};
    ($name:ident = ($x:expr, $($more:expr),+) $(, $($rest:tt)*)?) => {
        $crate::__attribute!($name: $x $(, $more)+);
        $crate::attributes!($($($rest)*)?);
    };
    ($name:ident = $value:expr $(, $($rest:tt)*)?) => {
        $crate::__attribute!($name: $value);
        $crate::attributes!($($($rest)*)?);
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __attribute {
    (threads: $($values:tt)+) => { $crate::__attribute!(".reqntid", $($values)+) };
    (max_threads: $($values:tt)+) => { $crate::__attribute!(".maxntid", $($values)+) };
    (min_blocks: $value:expr) => { $crate::__attribute!(".minnctapersm", $value) };
    (max_registers: $value:expr) => { $crate::__attribute!(".maxnreg", $value) };
    (dynamic_shared: $value:expr) => { $crate::__attribute!("dynamic_shared", $value) };
    (stack: $value:expr) => { $crate::__attribute!("stack", $value) };
    // Each of these two came with the special register that reads it. The others are older than any build.
    (min_per_block_memory: $value:expr) => {{
        $crate::__private::require_floors_of! { $crate "%perctamemorysize" ".minperctamemory" }
        $crate::__attribute!(".minperctamemory", $value)
    }};
    (cluster: $($values:tt)+) => {{
        $crate::__private::require_floors_of! { $crate "%cluster_nctarank" ".reqnctapercluster" }
        $crate::__attribute!(".reqnctapercluster", $($values)+)
    }};
    ($other:ident: $($values:tt)+) => {
        ::core::compile_error!(
            "the attributes are threads, max_threads and cluster, of up to three numbers, and min_blocks, max_registers, min_per_block_memory, dynamic_shared and stack"
        )
    };
    ($directive:literal, $x:expr) => { $crate::__directive!($directive " {}" $x) };
    ($directive:literal, $x:expr, $y:expr) => { $crate::__directive!($directive " {}, {}" $x, $y) };
    ($directive:literal, $x:expr, $y:expr, $z:expr) => { $crate::__directive!($directive " {}, {}, {}" $x, $y, $z) };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __directive {
    ($directive:literal $holes:literal $($value:expr),+) => {
        $crate::__private::either! {
            // SAFETY: it is a comment.
            {{ #[allow(unused_unsafe)] unsafe {
                $crate::__private::asm!(concat!("// attribute ", $directive, $holes), $(const $value,)+ options(nomem, nostack));
            } }}
            {{ $(let _ = $value;)+ }}
        }
    };
}
