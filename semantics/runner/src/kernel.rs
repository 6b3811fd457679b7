//! A kernel that is ready to launch.

use std::sync::Arc;

use ptxgen_forms::number;
use ptxgen_isa_model::Target;
use ptxgen_launch::Bounds;
use ptxgen_syntax::Type;

use crate::error::Error;
use crate::program::Program;
use crate::source::{Place, Source};

pub struct Kernel {
    pub(crate) source: Arc<Source>,
    pub(crate) program: Program,
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) bounds: Bounds,
    pub(crate) chip: Target,
    /// The first step of each spelling whose results are not exact, and why.
    pub(crate) inexact: Vec<(usize, String)>,
    /// The offsets of the parameters through which the kernel writes global memory, if it writes through no others.
    pub(crate) written_pointers: Option<Vec<u64>>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Parameter {
    pub name: String,
    /// The declared type. A struct is an array of bytes.
    pub element: Type,
    pub is_array: bool,
    pub bytes: usize,
    pub align: usize,
    /// Whether the declaration has `.ptr`. Most pointers lack that.
    pub is_pointer: bool,
    /// What a parameter of 64 bits stands for, as far as its uses show.
    pub role: Role,
    /// What the kernel does with the value. LLVM may declare a float parameter as bits.
    pub usage: Usage,
    /// Where the parameter starts among all of them.
    pub(crate) offset: usize,
}

/// What the statements that read a parameter, directly or through copies, say of its type.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Usage {
    #[default]
    Unused,
    /// The value is only stored or passed on, so it could have any type.
    Copied,
    /// Statements compute with the value, and none of them is on floats.
    Integer,
    /// A statement on floats of this type reads the value.
    Float(number::Type),
}

/// A later variant wins over an earlier one.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    #[default]
    Unknown,
    /// The value is multiplied or divided, or is compared with something that is no address.
    Count,
    /// The value itself is the address of an access, or is converted with `cvta`.
    Address,
}

/// A statement of the kernel whose results may differ from a GPU's.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Note {
    pub place: Place,
    pub message: String,
}

impl Kernel {
    pub fn name(&self) -> &str {
        &self.program.functions[0].name
    }

    pub fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }

    /// What the kernel asks of a launch, on the chip that the runner stands for.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// Whether the kernel, or a function that it calls, uses an `.extern .shared` array.
    pub fn has_dynamic_shared_memory(&self) -> bool {
        self.program.layout.shared.dynamic_name.is_some()
    }

    pub fn notes(&self) -> Vec<Note> {
        let note = |(step, message): &(usize, String)| Note {
            place: self.place(*step),
            message: message.clone(),
        };
        self.inexact.iter().map(note).collect()
    }

    pub(crate) fn place(&self, step: usize) -> Place {
        let site = self.program.sites[step];
        let function = &self.program.functions[site.function].name;
        self.source.place(site, function, &self.program.locs)
    }

    /// The bytes of the kernel's `.param` space.
    pub(crate) fn pack(&self, arguments: &[Vec<u8>]) -> Result<Vec<u8>, Error> {
        let (needed, given) = (self.parameters.len(), arguments.len());
        if needed != given {
            return Err(Error::Refused(format!(
                "the number of arguments is {given}, and `{}` has {needed} parameters",
                self.name()
            )));
        }
        let mut packed = Vec::new();
        for (parameter, argument) in self.parameters.iter().zip(arguments) {
            let (name, needed, given) = (&parameter.name, parameter.bytes, argument.len());
            if needed != given {
                return Err(Error::Refused(format!(
                    "the parameter `{name}` has {needed} bytes, and its argument has {given}"
                )));
            }
            packed.resize(parameter.offset, 0);
            packed.extend(argument);
        }
        Ok(packed)
    }
}
