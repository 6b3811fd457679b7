//! `ptxgen scrape`, on small pages of our own and on the real ones.

mod download;
mod faults;
mod gaps;
mod hostile;
mod page;
mod real;
mod review;
mod small;
#[path = "../support/mod.rs"]
mod support;
