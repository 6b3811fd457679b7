//! Sections and forms as they stand in a list. A program gets all of each, and JSON gets what identifies it.

use ptxgen_isa_model::{Form, Section};
use serde::ser::{Serialize, SerializeStruct, Serializer};

/// A section, which is serialised as its anchor and its names.
#[derive(Debug, Clone)]
pub struct NamedSection(pub Section);

/// A form, which is serialised as its spelling and the shape of its operands.
#[derive(Debug, Clone)]
pub struct NamedForm(pub Form);

impl NamedSection {
    pub(crate) fn of(section: &Section) -> Self {
        Self(section.clone())
    }
}

impl NamedForm {
    pub(crate) fn of(form: &Form) -> Self {
        Self(form.clone())
    }

    pub fn spelling(&self) -> &str {
        self.0.spelling.as_str()
    }
}

impl Serialize for NamedSection {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Section", 2)?;
        fields.serialize_field("anchor", &self.0.anchor)?;
        fields.serialize_field("names", &self.0.names)?;
        fields.end()
    }
}

impl Serialize for NamedForm {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Form", 2)?;
        fields.serialize_field("spelling", &self.0.spelling)?;
        fields.serialize_field("shape", &self.0.signature.shape())?;
        fields.end()
    }
}
