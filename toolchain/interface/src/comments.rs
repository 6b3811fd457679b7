//! The record as comments of PTX: a heading, and then a line of JSON for each kernel, constant and type.

use std::{error, fmt};

use serde::Serialize;

use crate::{Interface, TypeId};

/// The number of the record's format. It changes when an earlier reader would misread a record.
pub const FORMAT: u32 = 1;

const HEADING: &str = "// ptxgen interface, format ";
const KERNEL: &str = "// kernel ";
const CONSTANT: &str = "// constant ";
const TYPE: &str = "// type ";

/// Why a module's record cannot be used.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ReadError {
    /// Another release of ptxgen wrote the record, in the format of this number.
    OtherFormat(String),
    Damaged(String),
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let subject = "the record of kernels at the end of the module";
        match self {
            Self::OtherFormat(format) => write!(
                f,
                "{subject} has format {format}, and this ptxgen reads format {FORMAT}: \
                 build the module with this ptxgen"
            ),
            Self::Damaged(cause) => {
                write!(f, "{subject} is damaged ({cause}): build the module again")
            }
        }
    }
}

impl error::Error for ReadError {}

impl Interface {
    /// Reads the record of a module. A module that `ptxgen build` did not write has none.
    ///
    /// Every [`TypeId`] of the result is valid, and no type holds itself.
    pub fn read(ptx: &str) -> Result<Option<Self>, ReadError> {
        let Some((_, record)) = ptx.rsplit_once(HEADING) else {
            return Ok(None);
        };
        let mut lines = record.trim_end_matches('\0').lines();
        let format = lines.next().unwrap_or_default().trim();
        if format.parse() != Ok(FORMAT) {
            return Err(ReadError::OtherFormat(format.to_owned()));
        }
        let mut interface = Self::default();
        for line in lines {
            let added = interface.add_line(line.trim());
            added.map_err(|error| ReadError::Damaged(error.to_string()))?;
        }
        interface.check_types()?;
        Ok(Some(interface))
    }

    /// The lines that end a module. They are ASCII, since ptxas accepts nothing else.
    pub fn to_comments(&self) -> String {
        let mut text = format!("\n{HEADING}{FORMAT}\n");
        write_lines(&mut text, KERNEL, &self.kernels);
        write_lines(&mut text, CONSTANT, &self.constants);
        write_lines(&mut text, TYPE, &self.types);
        text
    }

    fn add_line(&mut self, line: &str) -> serde_json::Result<()> {
        let json_after = |start| line.strip_prefix(start).filter(|it| it.starts_with('{'));
        if let Some(json) = json_after(KERNEL) {
            self.kernels.push(serde_json::from_str(json)?);
        } else if let Some(json) = json_after(CONSTANT) {
            self.constants.push(serde_json::from_str(json)?);
        } else if let Some(json) = json_after(TYPE) {
            self.types.push(serde_json::from_str(json)?);
        }
        Ok(())
    }

    /// A type's parts come before it in the list, so none can hold itself.
    fn check_types(&self) -> Result<(), ReadError> {
        let parameters = self.kernels.iter().flat_map(|it| &it.parameters).flatten();
        let mut used: Vec<TypeId> = parameters.map(|it| it.type_id).collect();
        used.extend(self.constants.iter().filter_map(|it| it.type_id));
        used.extend(self.types.iter().filter_map(|it| it.kind.target()));
        let mut types = self.types.iter().enumerate();
        if used.iter().all(|id| id.0 < self.types.len())
            && types.all(|(index, it)| it.kind.parts().iter().all(|part| part.0 < index))
        {
            Ok(())
        } else {
            Err(ReadError::Damaged("a type is missing".into()))
        }
    }
}

fn write_lines(text: &mut String, start: &str, items: &[impl Serialize]) {
    for item in items {
        let json = serde_json::to_string(item).expect("the record has no map that JSON lacks");
        *text += start;
        for unit in json.encode_utf16() {
            match u8::try_from(unit) {
                Ok(byte @ b' '..=b'~') => text.push(byte.into()),
                _ => *text += &format!("\\u{unit:04x}"),
            }
        }
        text.push('\n');
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{DynamicShared, Kernel, Parameter, Type, TypeKind};

    fn example() -> Interface {
        let kernel = Kernel {
            name: "k".into(),
            parameters: Some(vec![Parameter {
                name: "größe_𠀀".into(),
                type_id: TypeId(0),
            }]),
            block: Some([32, 2, 1]),
            most_threads: None,
            cluster: None,
            dynamic_shared: DynamicShared::Bytes(65536),
            stack_bytes: 0,
        };
        let flag = Type {
            name: "bool".into(),
            private_path: None,
            size: 1,
            align: 1,
            kind: TypeKind::Bool,
        };
        Interface {
            kernels: vec![kernel],
            constants: Vec::new(),
            types: vec![flag],
        }
    }

    #[test]
    fn a_record_is_ascii_and_is_read_back_however_the_file_was_saved() {
        let module = format!(".version 8.7\n{}", example().to_comments());
        assert!(module.is_ascii());
        let commented = format!("{module}\n// kernel by hand\n\0");
        for text in [&module, &module.replace('\n', "\r\n"), &commented] {
            assert_eq!(Interface::read(text), Ok(Some(example())));
        }
        assert_eq!(Interface::read(".version 8.7\n"), Ok(None));
    }

    #[test]
    fn a_record_that_cannot_be_trusted_is_an_error() {
        let text = example().to_comments();
        for (old, new, expected) in [
            ("format 1", "format 2", "has format 2"),
            ("\"type\":0", "\"type\":1", "a type is missing"),
            (
                "\"kind\":\"bool\"",
                "\"kind\":{\"cell\":{\"content\":0}}",
                "a type is missing",
            ),
            ("\"stack_bytes\":0}", "", "damaged"),
        ] {
            let error = Interface::read(&text.replace(old, new)).unwrap_err();
            assert!(error.to_string().contains(expected), "{error}");
        }
    }
}
