//! The notation of the modules of named functions, as the host reads it.
//!
//! A group of functions shares its floors and most of its documentation, and many functions share a body but for their
//! `$spelling`. The host gets the documentation and no bodies. For a GPU, `build/functions.rs` reads the same files and
//! writes plain functions, which rustc takes in a third of the time that expanding macros would cost it.

macro_rules! functions {
    (needs = $needs:ident; about = $about:tt; $(
        #[doc = $statement:tt] #[body = $body:tt, $(spelling = $spelling:literal)? $(opcode = $opcode:literal)?]
        pub $first:ident $second:ident $($third:ident)? $(<$($generic:ident $($name:ident: $type:ident)?),*>)?
        ($($parameters:tt)*) $(-> $result:ty)?;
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

macro_rules! bodies {
    ($($number:literal => $body:tt)*) => {};
}

pub(crate) use {bodies, functions};
