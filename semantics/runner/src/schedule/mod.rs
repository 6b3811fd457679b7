//! Runs a launch.
//!
//! The grid runs in rounds. In each, the clusters run side by side on all cores, and then each has global memory to
//! itself for a turn. A cluster runs in passes, which give each of its warps a slice of steps. The lanes of a warp form
//! paths, which part at branches and meet again.

mod calls;
mod cluster;
mod control;
mod diagnosis;
mod grid;
mod idle;
mod meeting;
mod path;
mod slice;
mod steps;
mod warp;
mod watch;

pub(crate) use grid::{capacity, run};
