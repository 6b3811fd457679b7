//! A module's functions and variables. The body of a function is read only when a kernel reaches it.

mod initializer;
mod outline;
pub(crate) mod variable;

use std::sync::Arc;

use itertools::Itertools;
use ptxgen_syntax::Type;

use crate::decode;
use crate::error::Error;
use crate::kernel::Kernel;
use crate::memory::global::Global;
use crate::source::Source;

pub(crate) use outline::{Outline, Symbol, function_address};

/// A module that a [`Machine`](crate::Machine) has loaded.
#[derive(Debug)]
pub struct Module {
    source: Arc<Source>,
    outline: Outline,
}

/// A `.global` or `.const` variable that the host can reach by its name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct GlobalVariable<'m> {
    pub name: &'m str,
    /// The generic address.
    pub address: u64,
    /// The declared type. Compilers declare arrays and structs as bytes.
    pub element: Type,
    pub align: u64,
}

impl Module {
    pub(crate) fn load(text: &str, global: &mut Global) -> Result<Self, Error> {
        let mut outline = Outline::read(text, global)?;
        let source = Arc::new(Source {
            text: text.to_owned(),
            line_ends: text.match_indices('\n').map(|(at, _)| at).collect(),
            files: std::mem::take(&mut outline.files),
        });
        Ok(Self { source, outline })
    }

    /// The names of the kernels that have a body, in the module's order.
    pub fn kernel_names(&self) -> Vec<&str> {
        let functions = self.outline.functions.iter();
        let kernels = functions.filter(|function| function.is_kernel && function.text.is_some());
        kernels.map(|kernel| kernel.name.as_str()).collect_vec()
    }

    /// Decodes a kernel, with the functions that it reaches.
    pub fn kernel(&self, name: &str) -> Result<Kernel, Error> {
        match self.outline.names.get(name) {
            Some(&Symbol::Function(index)) if self.kernel_names().contains(&name) => {
                decode::kernel(&self.source, &self.outline, index)
            }
            _ => Err(Error::NoKernel(name.to_owned())),
        }
    }

    /// The variables that the module defines outside its functions, in its order.
    pub fn variables(&self) -> Vec<GlobalVariable<'_>> {
        let mut variables = Vec::new();
        for variable in &self.outline.variables {
            if let Some(address) = variable.address
                && self.variable(&variable.name) == Some(address)
            {
                variables.push(GlobalVariable {
                    name: &variable.name,
                    address,
                    element: variable.element,
                    align: variable.size.align,
                });
            }
        }
        variables
    }

    /// The generic address of a `.global` or `.const` variable.
    pub fn variable(&self, name: &str) -> Option<u64> {
        match self.outline.names.get(name)? {
            &Symbol::Variable(index) => self.outline.variables[index].address,
            Symbol::Function(_) => None,
        }
    }
}
