use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

use super::{Target, words};

/// How directly a target runs a form.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum LoweringClass {
    Native,
    Sequence,
    Emulated,
    /// The target has no code for it, and stops the kernel.
    Traps,
}
words!(LoweringClass);

/// What a form becomes on one target.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Lowering {
    pub class: LoweringClass,
    /// The number of machine instructions run.
    pub count: u32,
    /// The distinct SASS opcodes of those instructions.
    pub opcodes: Arc<[String]>,
    /// Whether some inputs branch to a longer routine, which `count` leaves out.
    pub slow_path: bool,
}

/// A form's lowering on each target where it was measured.
pub type Lowerings = BTreeMap<Target, Lowering>;
