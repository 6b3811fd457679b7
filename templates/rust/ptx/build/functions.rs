//! Writes the named functions for this build, from the modules that `src/functions.rs` describes.

use std::collections::HashSet;
use std::path::Path;
use std::{fs, io};

const PRELUDE: &str = "use crate::__private::*;\n";

/// `available` has the names of the needs that this build meets. With `only`, a list of opcodes with commas between,
/// the modules of the others are empty.
pub fn source(available: &HashSet<&str>, only: Option<&str>) -> io::Result<String> {
    let mut source = "#[allow(warnings, clippy::all)] pub mod sreg {\n".to_owned();
    module(Path::new("src/sreg.rs"), available, &mut source)?;
    source += "}\n#[allow(warnings, clippy::all)] pub mod opcodes {\n";
    let mut all = String::new();
    for name in fs::read_to_string("src/opcodes.rs")?
        .lines()
        .filter_map(|line| line.strip_prefix("pub mod ")?.strip_suffix(';'))
    {
        source += &format!("pub mod {name} {{\n");
        if only.is_none_or(|only| {
            only.split(',')
                .any(|opcode| opcode.trim() == name.trim_end_matches('_'))
        }) {
            module(
                &Path::new("src/opcodes").join(name).with_extension("rs"),
                available,
                &mut source,
            )?;
        }
        source += "}\n";
        all += &format!("pub use super::{name}::*;\n");
    }
    Ok(source + "pub(crate) mod all {\n" + &all + "}\n}\n")
}

fn module(path: &Path, available: &HashSet<&str>, source: &mut String) -> io::Result<()> {
    let text = fs::read_to_string(path)?;
    let lines: Vec<&str> = text.lines().map(str::trim_start).collect();
    let bodies = lines
        .iter()
        .skip_while(|line| **line != "bodies! {")
        .filter_map(|line| line.split_once(" => "));
    let bodies: Vec<String> = bodies
        .map(|(_, body)| body.replace("asm!(", "core::arch::asm!("))
        .collect();
    let bodies: Vec<Vec<&str>> = bodies
        .iter()
        .map(|body| body.split("$spelling").collect())
        .collect();
    let edited = || {
        io::Error::other(format!(
            "{} was edited or reformatted; emit it again",
            path.display()
        ))
    };

    *source += PRELUDE;
    let mut needs = "";
    for pair in lines.windows(2) {
        if let Some(name) = pair[0].strip_prefix("needs = ") {
            needs = name.trim_end_matches(';');
        }
        let Some(attribute) = pair[0].strip_prefix("#[body = ") else {
            continue;
        };
        let body = attribute
            .split_once(',')
            .and_then(|(number, _)| bodies.get(number.parse::<usize>().ok()?));
        let (body, spelling) = body.zip(attribute.split('"').nth(1)).ok_or_else(edited)?;
        let signature = pair[1].strip_suffix(';').ok_or_else(edited)?;
        if available.contains(needs) {
            source.extend([
                "#[inline(always)] ",
                signature,
                " { unsafe ",
                &body.join(spelling),
                " }\n",
            ]);
        } else {
            // Nothing implements the bound. Its lifetime keeps rustc from seeing that until the function is called.
            source.extend([
                "#[inline] ",
                signature,
                " where for<'a> &'a Build: needs::",
                needs,
                "<\"",
                spelling,
                "\"> { loop {} }\n",
            ]);
        }
    }
    Ok(())
}
