//! The layout of one operand, and those of a whole form.

use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

use super::formula::Formula;
use crate::{Run, short_digest, words};

/// How a matrix, or several of one size, is spread over threads.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Fragment {
    /// An identifier. Layouts with one name are equal.
    pub name: String,
    pub matrices: u32,
    pub rows: u32,
    pub columns: u32,
    pub threads: u32,
    /// How many elements each thread has.
    pub elements: u32,
    /// The room that one element takes in a register.
    pub bits: u32,
    pub matrix: Formula,
    pub row: Formula,
    pub column: Formula,
    pub selectors: Vec<Selector>,
    /// What the rows, columns and elements stand for.
    pub about: String,
}

/// An element counts only if another operand has the value that `formula` gives for it.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Selector {
    pub operand: String,
    pub formula: Formula,
}

/// One element, and where it is held.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Cell {
    pub thread: u32,
    pub register: u32,
    /// The element's place in the register, from the low bits.
    pub element: u32,
    pub matrix: u32,
    pub row: u32,
    pub column: u32,
}

impl Fragment {
    /// How many elements a register holds.
    pub fn per_register(&self) -> u32 {
        (32 / self.bits).max(1)
    }

    /// The elements that count when each selector has the value that `selected` gives for its operand.
    pub fn cells(&self, selected: impl Fn(&str) -> u32) -> Vec<Cell> {
        let counts = |&(thread, index): &(u32, u32)| {
            let mut selectors = self.selectors.iter();
            selectors.all(|it| it.formula.at(thread, index) == selected(&it.operand))
        };
        let cell = |(thread, index): (u32, u32)| Cell {
            thread,
            register: index / self.per_register(),
            element: index % self.per_register(),
            matrix: self.matrix.at(thread, index),
            row: self.row.at(thread, index),
            column: self.column.at(thread, index),
        };
        self.holders().filter(counts).map(cell).collect()
    }

    /// The values that one of its selectors takes, in ascending order.
    pub fn choices(&self, selector: &Selector) -> Vec<u32> {
        let values = self
            .holders()
            .map(|(thread, index)| selector.formula.at(thread, index));
        values.sorted().dedup().collect()
    }

    /// Each thread with each index.
    fn holders(&self) -> impl Iterator<Item = (u32, u32)> {
        (0..self.threads).cartesian_product(0..self.elements)
    }
}

/// The layouts of a form's operands, and the checks that they have passed for this form.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Fragments {
    /// Each operand's name and layout, sorted by name.
    pub operands: Vec<(String, Arc<Fragment>)>,
    /// Whether CuTe has these layouts for the form's shape and types. A test compares them.
    pub equals_cute: bool,
    /// The run in which a GPU gave the right results with them.
    pub validated_by: Option<Arc<Run>>,
    /// The run in which a GPU gave wrong results with them. At most one of the two runs is there.
    pub failed_in: Option<Arc<Run>>,
}

/// The best check that a layout has passed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum FragmentEvidence {
    /// The layout is read from the manual.
    Documented,
    /// The layout equals CuTe's.
    CrossChecked,
    /// A GPU gave the right results with it.
    Validated,
}
words!(FragmentEvidence);

impl Fragments {
    pub fn evidence(&self) -> FragmentEvidence {
        if self.validated_by.is_some() {
            FragmentEvidence::Validated
        } else if self.equals_cute {
            FragmentEvidence::CrossChecked
        } else {
            FragmentEvidence::Documented
        }
    }

    /// The checks that they have passed, of `gpu` and `cute`.
    pub fn checks(&self) -> Vec<&'static str> {
        let gpu = self.validated_by.as_ref().map(|_| "gpu");
        gpu.into_iter()
            .chain(self.equals_cute.then_some("cute"))
            .collect()
    }

    /// The checks that the layouts have passed, in words.
    pub fn checks_in_words(&self) -> String {
        if let Some(run) = &self.failed_in {
            return format!("failed on {}", run.device);
        }
        match (&self.validated_by, self.equals_cute) {
            (Some(run), true) => format!("proved on {}, and equal to CuTe's", run.device),
            (Some(run), false) => format!("proved on {}; not confirmed by CuTe", run.device),
            (None, true) => "equal to CuTe's; not run on a GPU".to_owned(),
            (None, false) => {
                "read from the manual; not run on a GPU, and not confirmed by CuTe".to_owned()
            }
        }
    }

    /// A hash of all that a GPU run tests. Names and words are no part of it.
    pub fn fingerprint(&self) -> String {
        let describe = |(operand, it): &(String, Arc<Fragment>)| {
            let sizes = [
                it.matrices,
                it.rows,
                it.columns,
                it.threads,
                it.elements,
                it.bits,
            ];
            let selectors = it.selectors.iter().map(|selector| &selector.formula);
            let mut formulas = [&it.matrix, &it.row, &it.column]
                .into_iter()
                .chain(selectors);
            format!(
                "{operand} {} {}",
                sizes.iter().join(" "),
                formulas.join(",")
            )
        };
        short_digest(self.operands.iter().map(describe).join("\n"), 6)
    }
}
