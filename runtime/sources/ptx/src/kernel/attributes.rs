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
///
/// A value is a constant, or for a size up to three in parentheses.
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
            "the attributes are threads, max_threads and cluster, of up to three numbers, and min_blocks, max_registers and min_per_block_memory"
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
