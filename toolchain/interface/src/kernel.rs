//! The kernels and the variables of a module.

use serde::{Deserialize, Serialize};

use crate::TypeId;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Kernel {
    pub name: String,
    /// The parameters as Rust declares them, or `None` if the build did not learn their types.
    /// The PTX has a `.param` for each one whose size is not zero.
    pub parameters: Option<Vec<Parameter>>,
    /// The block that every launch must have, from `.reqntid`.
    pub block: Option<[u32; 3]>,
    /// The most threads that a block may have, from `.maxntid`.
    pub most_threads: Option<u64>,
    /// The cluster that every launch has, from `.reqnctapercluster`.
    pub cluster: Option<[u32; 3]>,
    pub dynamic_shared: DynamicShared,
    /// The stack limit that a launch needs. It is 0 where the driver sizes the stack itself.
    pub stack_bytes: u32,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Parameter {
    /// The name, without any `r#`. A pattern is called `parameter_N`, by its position from 0.
    pub name: String,
    #[serde(rename = "type")]
    pub type_id: TypeId,
}

/// How much dynamic shared memory a block needs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DynamicShared {
    Unused,
    /// The kernel has a shared array without a length, and states no size.
    ChosenAtLaunch,
    /// The size that `attributes!(dynamic_shared = …)` states.
    Bytes(u32),
}

/// A variable in constant memory that the host can set, as `constant!` declares.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Constant {
    pub name: String,
    /// The type, or `None` if the build did not learn it.
    #[serde(rename = "type")]
    pub type_id: Option<TypeId>,
}
