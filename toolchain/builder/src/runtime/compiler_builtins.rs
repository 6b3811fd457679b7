//! rustc needs a crate of this name. It can be empty, since LLVM expands 128-bit arithmetic in place on nvptx64.

#![no_std]
#![no_builtins]
#![feature(compiler_builtins)]
#![compiler_builtins]
