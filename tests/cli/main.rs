//! The program as a whole: its help, its completions, and the examples in the docs.

mod answers;
mod codes;
mod diagnostics;
mod directives;
mod docs;
mod eval;
mod eval_products;
mod gpu_names;
mod help;
mod layouts;
mod limits;
mod meanings;
#[path = "../scrape/page.rs"]
mod page;
mod questions;
mod rendering;
mod run;
mod streams;
#[path = "../support/mod.rs"]
mod support;
mod target_lists;
mod transcript;
mod versions;
