//! What `#[kernel]` expands to.

/// `entry! { [attributes and visibility] [the function for the GPU] [the function for the host] }`, each from its name on.
#[cfg(target_arch = "nvptx64")]
#[doc(hidden)]
#[macro_export]
#[allow_internal_unstable(abi_ptx)]
macro_rules! __entry {
    ([$($prefix:tt)*] [$($function:tt)+] $host:tt) => {
        #[unsafe(no_mangle)]
        #[allow(improper_ctypes_definitions, clippy::missing_safety_doc, clippy::too_many_arguments)]
        $($prefix)* unsafe extern "ptx-kernel" fn $($function)+
    };
}

/// On the host, a kernel is a plain function.
#[cfg(not(target_arch = "nvptx64"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __entry {
    ([$($prefix:tt)*] $device:tt [$($function:tt)+]) => {
        #[allow(dead_code, non_snake_case, clippy::missing_safety_doc, clippy::too_many_arguments)]
        $($prefix)* unsafe fn $($function)+
    };
}
