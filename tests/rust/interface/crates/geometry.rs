//! A crate that `shared` depends on, and the host does not.
#![no_std]

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Point {
    pub x: f32,
    pub y: f32,
}

#[repr(C)]
pub struct Turned {
    #[cfg(target_arch = "nvptx64")]
    pub x: f32,
    pub y: f32,
    #[cfg(not(target_arch = "nvptx64"))]
    pub x: f32,
}
