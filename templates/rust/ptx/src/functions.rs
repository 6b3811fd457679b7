//! Turns a group of named functions into what the build needs.
//!
//! A group shares its floors and most of its documentation. The host gets the documentation and no bodies. A GPU build
//! gets the bodies, or else functions that are an error to call; it is spared the documentation, for speed.

#![allow(unused_imports, unused_macros, reason = "a build may have no function of some kind")]

#[cfg(not(target_arch = "nvptx64"))]
macro_rules! functions {
    (needs = $needs:ident; about = $about:tt; $(
        #[doc = $statement:tt] $(#[spelling = $spelling:tt])? $(#[opcode = $opcode:tt])?
        pub $first:ident $second:ident $($third:ident)? $(<$($generic:ident $($name:ident: $type:ident)?),*>)?
        ($($parameters:tt)*) $(-> $result:ty)? { $($body:tt)* }
    )*) => {$(
        #[doc = $statement]
        #[doc = ""]
        #[doc = $about]
        $(#[doc(alias = $spelling)])?
        #[inline]
        pub $first $second $($third)? $(<$($generic $($name: $type)?),*>)? ($($parameters)*) $(-> $result)? {
            host()
        }
    )*};
}

#[cfg(target_arch = "nvptx64")]
macro_rules! functions {
    (needs = $needs:ident; about = $about:tt; $($functions:tt)*) => {
        crate::__private::needs::$needs! { $needs $($functions)* }
    };
}

macro_rules! available {
    ($needs:ident $(
        # $statement:tt # $spelling:tt
        pub $first:ident $second:ident $($third:ident)? $(<$($generic:ident $($name:ident: $type:ident)?),*>)?
        ($($parameters:tt)*) $(-> $result:ty)? { $($body:tt)* }
    )*) => {$(
        #[inline(always)]
        pub $first $second $($third)? $(<$($generic $($name: $type)?),*>)? ($($parameters)*) $(-> $result)? {
            unsafe { $($body)* }
        }
    )*};
}

// Nothing implements the bound. Its lifetime keeps rustc from seeing that until the function is called.
macro_rules! unavailable {
    ($needs:ident $(
        # $statement:tt #[$kind:ident = $spelling:tt]
        pub $first:ident $second:ident $($third:ident)? $(<$($generic:ident $($name:ident: $type:ident)?),*>)?
        ($($parameters:tt)*) $(-> $result:ty)? { $($body:tt)* }
    )*) => {$(
        #[inline]
        pub $first $second $($third)? $(<$($generic $($name: $type)?),*>)? ($($parameters)*) $(-> $result)?
        where
            for<'a> &'a Build: needs::$needs<$spelling>,
        {
            loop {}
        }
    )*};
}

pub(crate) use {available, functions, unavailable};
