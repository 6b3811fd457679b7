//! The functions that `#[derive(Debug)]` calls.

use core::fmt::{Debug, Formatter, Result, Write};

use super::padding;

/// Indents each line of the fields under `{:#?}`.
struct Indented<'a, 'b> {
    output: &'a mut Formatter<'b>,
    starts_line: bool,
}

impl Write for Indented<'_, '_> {
    fn write_str(&mut self, text: &str) -> Result {
        text.chars()
            .try_for_each(|character| self.write_char(character))
    }

    #[inline(always)]
    fn write_char(&mut self, character: char) -> Result {
        if core::mem::replace(&mut self.starts_line, character == '\n') {
            padding::repeat(self.output, ' ', 4)?;
        }
        self.output.write_char(character)
    }
}

/// Writes a struct, or a tuple struct if there are no `names`. There is at least one field.
#[inline(never)]
fn write_fields(
    f: &mut Formatter<'_>,
    name: &str,
    names: &[&str],
    values: &[&dyn Debug],
) -> Result {
    let (start, end) = match (names.is_empty(), f.alternate()) {
        (true, false) => ("(", ")"),
        (true, true) => ("(\n", ")"),
        (false, false) => (" { ", " }"),
        (false, true) => (" {\n", "}"),
    };
    f.write_str(name)?;
    f.write_str(start)?;
    if f.alternate() {
        let options = f.options();
        let mut indented = Indented {
            output: f,
            starts_line: true,
        };
        write_list(&mut Formatter::new(&mut indented, options), names, values)?;
    } else {
        write_list(f, names, values)?;
    }
    f.write_str(end)
}

#[inline(always)]
fn write_list(f: &mut Formatter<'_>, names: &[&str], values: &[&dyn Debug]) -> Result {
    for (index, value) in values.iter().enumerate() {
        if let Some(name) = names.get(index) {
            f.write_str(name)?;
            f.write_str(": ")?;
        }
        value.fmt(f)?;
        if f.alternate() {
            f.write_str(",\n")?;
        } else if index + 1 < values.len() {
            f.write_str(", ")?;
        }
    }
    Ok(())
}

pub fn debug_struct_fields_finish(
    f: &mut Formatter<'_>,
    name: &str,
    names: &[&str],
    values: &[&dyn Debug],
) -> Result {
    write_fields(f, name, names, values)
}

pub fn debug_tuple_fields_finish(
    f: &mut Formatter<'_>,
    name: &str,
    values: &[&dyn Debug],
) -> Result {
    write_fields(f, name, &[], values)
}

macro_rules! with_fields {
    ($of_struct:ident $of_tuple:ident $($name:ident $value:ident),*) => {
        pub fn $of_struct(f: &mut Formatter<'_>, name: &str, $($name: &str, $value: &dyn Debug),*) -> Result {
            write_fields(f, name, &[$($name),*], &[$($value),*])
        }

        pub fn $of_tuple(f: &mut Formatter<'_>, name: &str, $($value: &dyn Debug),*) -> Result {
            write_fields(f, name, &[], &[$($value),*])
        }
    };
}
with_fields!(debug_struct_field1_finish debug_tuple_field1_finish n1 v1);
with_fields!(debug_struct_field2_finish debug_tuple_field2_finish n1 v1, n2 v2);
with_fields!(debug_struct_field3_finish debug_tuple_field3_finish n1 v1, n2 v2, n3 v3);
with_fields!(debug_struct_field4_finish debug_tuple_field4_finish n1 v1, n2 v2, n3 v3, n4 v4);
with_fields!(debug_struct_field5_finish debug_tuple_field5_finish n1 v1, n2 v2, n3 v3, n4 v4, n5 v5);
