//! The types that the kernels and the host share.
#![no_std]
#![allow(improper_ctypes_definitions)]

use core::marker::PhantomData;

pub use hidden::{Inner as Renamed, Settings};

mod hidden {
    #[derive(Clone, Copy)]
    pub struct Inner(pub u8, pub u32);

    #[derive(Clone, Copy)]
    #[repr(C)]
    pub struct Settings {
        pub r#type: u8,
        pub größe: u64,
        pub corners: [geometry::Point; 2],
        pub inner: Inner,
        secret: u16,
    }

    impl Settings {
        pub fn new(secret: u16) -> Self {
            Self {
                r#type: 1,
                größe: 2,
                corners: [geometry::Point { x: 3.0, y: 4.0 }; 2],
                inner: Inner(5, 6),
                secret,
            }
        }

        pub fn secret(&self) -> u16 {
            self.secret
        }
    }
}

pub mod r#mod {
    pub struct Row<T, const N: usize, const B: bool>(pub [T; N]);
}

#[repr(i8)]
pub enum Mode {
    Back = -1,
    On = 3,
}

pub enum Shape<T> {
    Dot,
    Circle(T),
    Box { width: u16, r#in: T },
}

pub union Bits {
    pub float: f32,
    pub integer: u32,
}

#[repr(C, packed)]
pub struct Packed(pub u8, pub u32);

pub struct Marker;

#[repr(C)]
pub struct Span<'a> {
    pub start: ptx::Global<u32>,
    pub next: *const Span<'a>,
    pub lifetime: PhantomData<&'a u32>,
}

#[repr(C)]
pub struct Maps {
    pub input: ptx::kernel::TensorMap,
    pub step: u32,
}

/// Each of these differs between the GPU and the host.
pub mod unlike {
    #[repr(C)]
    pub struct Longer {
        pub a: u32,
        #[cfg(target_arch = "nvptx64")]
        b: u32,
    }

    #[repr(C)]
    pub struct Debugged {
        #[cfg(debug_assertions)]
        pub line: u32,
        pub a: u32,
    }

    #[repr(C)]
    pub struct Swapped {
        #[cfg(target_arch = "nvptx64")]
        pub a: u32,
        pub b: u32,
        #[cfg(not(target_arch = "nvptx64"))]
        pub a: u32,
    }

    #[repr(C)]
    pub struct Retyped {
        #[cfg(target_arch = "nvptx64")]
        pub a: f32,
        #[cfg(not(target_arch = "nvptx64"))]
        pub a: u32,
    }

    #[cfg_attr(target_arch = "nvptx64", repr(align(8)))]
    pub struct Aligned(pub [u32; 2]);

    pub enum Renumbered {
        #[cfg(not(target_arch = "nvptx64"))]
        Extra,
        A,
        B,
    }

    pub enum Reordered {
        #[cfg(target_arch = "nvptx64")]
        A(u32),
        B(u32),
        #[cfg(not(target_arch = "nvptx64"))]
        A(u32),
    }

    /// The faults are behind a pointer, in a private field, and in another crate.
    #[repr(C)]
    pub struct Outer {
        pub longer: ptx::Global<Longer>,
        swapped: Swapped,
        pub turned: [geometry::Turned; 2],
    }
}

ptx::constant! {
    static OFFSET: u32;
}

/// A kernel of a dependency is in the module too.
#[ptx::kernel]
pub unsafe fn of_dependency(out: &mut u64, given: Renamed) {
    *out = (given.1 + unsafe { OFFSET.address().read() }).into();
}
