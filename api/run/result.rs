//! The result of `run`.

use std::fmt;
use std::path::PathBuf;

use itertools::Itertools;
use ptxgen_check::check::Severity;
use serde::Serialize;
use serde::ser::{SerializeMap, Serializer};

use super::diagnostic::Diagnostic;
use super::profile::Profile;
use crate::eval::Lane;
use crate::npy::Array;

/// A buffer in short has at most so many elements, and so many bytes of one that is no number.
const MOST_VALUES: usize = 32;
const MOST_BYTES_OF_VALUE: usize = 32;

#[derive(Debug, Default, Serialize)]
pub struct RunResult {
    pub file: String,
    /// The kernel's name in the module. There is none if the module has an error, so that nothing ran.
    pub kernel: Option<String>,
    /// What is wrong with the module, or else what the launch found. The fault that stopped it comes first, and then the
    /// other errors, the warnings and the notes.
    pub diagnostics: Vec<Diagnostic>,
    /// What the kernel printed.
    pub output: String,
    pub steps: u64,
    /// The buffers in the order of the arguments, and then the variables that were asked for. After a fault they hold
    /// what the kernel had written so far.
    pub buffers: Vec<BufferResult>,
    /// There is one if the request asks for it and the launch has finished.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub profile: Option<Profile>,
}

impl RunResult {
    pub fn has_errors(&self) -> bool {
        let mut diagnostics = self.diagnostics.iter();
        diagnostics.any(|it| it.common.severity == Severity::Error)
    }

    /// Whether the kernel ran to its end, which it also does after a hazard.
    pub fn has_finished(&self) -> bool {
        self.kernel.is_some() && self.diagnostics.iter().all(|it| it.fault.is_none())
    }
}

/// A buffer after the launch. Its JSON has only [`Self::values`] of the array's elements.
#[derive(Debug, Clone)]
pub struct BufferResult {
    pub name: String,
    pub is_variable: bool,
    pub array: Array,
    /// The number of elements whose bits the kernel changed.
    pub changed: usize,
    /// The index of the first of those, in the flattened array.
    pub first_changed: Option<usize>,
    /// Where the buffer was written.
    pub file: Option<PathBuf>,
}

/// One element of a buffer.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Value {
    Number(Lane),
    /// The bytes of a record or of another element that is no number, in hexadecimal and from the lowest address up.
    Bytes(String),
}

impl BufferResult {
    /// The number of elements.
    pub fn count(&self) -> usize {
        self.array.bytes.len() / self.array.dtype.item_bytes().max(1) as usize
    }

    /// A few elements, from the first that changed or else from the start.
    pub fn values(&self) -> Vec<Value> {
        let dtype = &self.array.dtype;
        let value = |bytes: &[u8]| match dtype.element() {
            Some(element) if element.lanes == 1 => {
                let bits = bytes
                    .iter()
                    .rfold(0, |high, &low| high << 8 | u128::from(low));
                Value::Number(Lane::new(element, bits))
            }
            _ => {
                let shown = bytes.iter().take(MOST_BYTES_OF_VALUE);
                let cut = if shown.len() < bytes.len() { "…" } else { "" };
                Value::Bytes(format!("hex:{:02x}{cut}", shown.format("")))
            }
        };
        let elements = self.array.bytes.chunks(dtype.item_bytes().max(1) as usize);
        let from_first = elements.skip(self.first_changed.unwrap_or(0));
        from_first.take(MOST_VALUES).map(value).collect()
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => write!(f, "{number}"),
            Self::Bytes(digits) => f.write_str(digits),
        }
    }
}

impl Serialize for BufferResult {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let file = self.file.as_ref().map(|path| path.to_string_lossy());
        let mut fields = serializer.serialize_map(None)?;
        fields.serialize_entry("name", &self.name)?;
        fields.serialize_entry("dtype", &self.array.dtype.to_string())?;
        fields.serialize_entry("shape", &self.array.shape)?;
        fields.serialize_entry("changed", &self.changed)?;
        fields.serialize_entry("first_changed", &self.first_changed)?;
        fields.serialize_entry("values", &self.values())?;
        fields.serialize_entry("file", &file)?;
        fields.end()
    }
}
