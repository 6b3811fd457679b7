//! Learns the Rust types of a crate's kernel parameters and constants.
//!
//! A module has none of them, and full debug information could change its code. So cargo compiles
//! the kernel crate once more, as far as unoptimised IR, whose debug information has every layout.

mod debug_build;
mod layouts;
mod node;
mod paths;
mod signatures;

use std::collections::BTreeMap;
use std::fs;

use ptxgen_interface::{Interface, Parameter, Type, TypeId};
use serde::{Deserialize, Serialize};

use self::debug_build::DebugBuild;
use self::layouts::Layouts;
use crate::BuildError;
use crate::cargo::Cargo;
use crate::ir::Metadata;
use crate::module::Sizes;

/// The kernels and the constants of the kernel crate, and of each dependency that has a kernel.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Declarations {
    kernels: BTreeMap<String, Vec<Parameter>>,
    constants: BTreeMap<String, TypeId>,
    types: Vec<Type>,
}

impl Declarations {
    /// The declarations of the crate that `cargo` has just compiled. They are kept until it is compiled again.
    pub fn of(cargo: &Cargo<'_>) -> Result<Self, BuildError> {
        let outputs = cargo.outputs()?;
        if let Ok(json) = fs::read(&outputs.declarations)
            && let Ok(declarations) = serde_json::from_slice(&json)
        {
            return Ok(declarations);
        }
        let build = DebugBuild::of(cargo, &signatures::crates_of_kernels(&outputs.ir()?))?;
        let mut declarations = Self::default();
        for ir in build.ir_texts()? {
            let metadata = Metadata::read(&ir);
            let mut layouts = Layouts::after(declarations.types);
            let kernels = signatures::of_kernels(&ir, &metadata, &mut layouts);
            let constants = signatures::of_constants(&metadata, &mut layouts);
            declarations.kernels.extend(kernels);
            declarations.constants.extend(constants);
            declarations.types = layouts.finish();
        }
        paths::make_public(&mut declarations.types, cargo, &build.crates)?;
        let json = serde_json::to_vec(&declarations).unwrap_or_default();
        ptxgen_files::write(&outputs.declarations, &json)?;
        Ok(declarations)
    }

    /// The record with these types, unless the sizes that the PTX declares contradict them.
    pub fn added_to(mut self, record: &Interface, sizes: &Sizes) -> Result<Interface, BuildError> {
        let mut record = record.clone();
        let compare = |name: &str, types: Vec<TypeId>| {
            let all = types.iter().map(|id| self.types[id.0].size);
            let in_rust = Vec::from_iter(all.filter(|&size| size > 0));
            let in_ptx = &sizes[name];
            if in_rust == *in_ptx {
                return Ok(());
            }
            Err(BuildError::Faults(vec![format!(
                "the types of `{name}` have {in_rust:?} bytes in Rust, but {in_ptx:?} in the PTX: \
                 use a Rust release that ptxgen's README names"
            )]))
        };
        for kernel in &mut record.kernels {
            kernel.parameters = self.kernels.remove(&kernel.name);
            if let Some(list) = &kernel.parameters {
                compare(&kernel.name, list.iter().map(|it| it.type_id).collect())?;
            }
        }
        for constant in &mut record.constants {
            constant.type_id = self.constants.remove(&constant.name);
            if let Some(id) = constant.type_id {
                compare(&constant.name, vec![id])?;
            }
        }
        record.types = self.types;
        Ok(record)
    }
}
