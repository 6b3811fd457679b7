//! The macros that refuse what a build lacks.
//!
//! Each asks `look_up! { GATE then arguments… }`, which the build script writes. That calls the macro `then` with an
//! answer before the arguments: `()` if the build passes that gate, and else `(GATE "why not")`.

/// `require! { GATE "form" }` is an error where it stands.
#[doc(hidden)]
#[macro_export]
macro_rules! __require {
    ($gate:ident $form:tt) => {
        $crate::__private::look_up! { $gate require $form }
    };
    (() $form:tt) => {};
    (($gate:ident $fault:tt) $form:tt) => {
        ::core::compile_error!(::core::concat!("`", $form, "` ", $fault));
    };
}

/// `require_if! { GATE "form" CONSTANT value }` is an error in those instances of a function that have that value.
#[doc(hidden)]
#[macro_export]
macro_rules! __require_if {
    ($gate:ident $($rest:tt)*) => { $crate::__private::look_up! { $gate require_if $($rest)* } };
    (() $($rest:tt)*) => {};
    (($gate:ident $fault:tt) $form:tt $constant:ident $value:literal) => {
        const {
            if $constant == $value {
                let fault = ::core::concat!("`", $form, "` with ", ::core::stringify!($constant = $value), " ", $fault);
                ::core::panic!("{}", fault);
            }
        }
    };
}

/// `gate! { [GATE "form" …] {signature} {body} }` is a function that is an error to call. `#[requires]` expands to it.
macro_rules! gate {
    ([] { $($signature:tt)* } $body:tt) => { $($signature)* $body };
    ([$gate:ident $form:tt $($others:tt)*] $signature:tt $body:tt) => {
        $crate::__private::look_up! { $gate gate $form [$($others)*] $signature $body }
    };
    (() $form:tt $others:tt $signature:tt $body:tt) => { $crate::__private::gate! { $others $signature $body } };
    // Nothing implements the bound. Its lifetime keeps rustc from seeing that until the function is called.
    (($gate:ident $fault:tt) $form:tt $others:tt { $($signature:tt)* } $body:tt) => {
        #[allow(unused_variables, unused_mut, private_bounds)]
        $($signature)* where for<'a> &'a $crate::__private::Build: $crate::__private::gates::$gate<$form> {
            unreachable!()
        }
    };
}

/// `pick! { answer {yes} {no} }` is the first block if the build passes. `if_available!` expands to it.
macro_rules! pick {
    (() $yes:tt $no:tt) => {
        $yes
    };
    ($refusal:tt $yes:tt $no:tt) => {
        $no
    };
}

/// `form_or!("spelling", operands…; fallback)` is a pure form where the GPU has it. The host always has the fallback.
macro_rules! form_or {
    ($spelling:tt, $($operand:expr),+; $fallback:expr) => {
        $crate::__private::either! {
            { $crate::__private::if_available!($spelling { $crate::ptx!($spelling, $($operand),+) } { $fallback }) }
            { $fallback }
        }
    };
}

pub use {__require as require, __require_if as require_if};
pub(crate) use {form_or, gate, pick};
