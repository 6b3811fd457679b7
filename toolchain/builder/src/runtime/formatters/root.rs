//! Formatters that write the text of `core`'s with little code, few registers and a small stack.
//!
//! `core`'s are made for speed on a CPU. For one float they take ptxas many seconds, and all 255 registers.

#![no_std]
#![feature(fmt_helpers_for_derive, formatting_options)]

mod decimal;
pub mod derived;
mod floats;
mod padding;

use core::fmt::{Debug, Display, Formatter, LowerExp, UpperExp};

/// A float with the small formatters. Its `fmt` can stand in for that of the float.
#[repr(transparent)]
pub struct Small<T>(T);

/// The address of one of `core`'s functions, and of the function that takes its place.
#[repr(C)]
pub struct Replacement(*const (), *const ());

// SAFETY: the addresses are those of functions.
unsafe impl Sync for Replacement {}

macro_rules! of_float {
    ($type:ident: $($trait:ident)*) => {
        [$(Replacement(<$type as $trait>::fmt as *const (), <Small<$type> as $trait>::fmt as *const ())),*]
    };
}

/// The array of two makes sure that the signatures are the same.
macro_rules! of_derive {
    ($($name:ident)*) => {
        [$({
            let [theirs, ours] = [Formatter::$name, derived::$name];
            Replacement(theirs as *const (), ours as *const ())
        }),*]
    };
}

/// The builder reads the symbols of this table from the IR.
pub static REPLACEMENTS: ([Replacement; 4], [Replacement; 4], [Replacement; 12]) = (
    of_float!(f32: Display Debug LowerExp UpperExp),
    of_float!(f64: Display Debug LowerExp UpperExp),
    of_derive! {
        debug_struct_field1_finish debug_struct_field2_finish debug_struct_field3_finish
        debug_struct_field4_finish debug_struct_field5_finish debug_struct_fields_finish
        debug_tuple_field1_finish debug_tuple_field2_finish debug_tuple_field3_finish
        debug_tuple_field4_finish debug_tuple_field5_finish debug_tuple_fields_finish
    },
);
