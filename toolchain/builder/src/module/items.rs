//! A module as LLVM lays it out: lines, and functions whose braces stand alone in the first column.

use super::statement::Statement;
use crate::ir::rust_name;

pub(super) const ASSEMBLY_START: &str = "\t// begin inline asm";
pub(super) const ASSEMBLY_END: &str = "\t// end inline asm";
pub(super) const FILE_ASSEMBLY_START: &str = "// Start of file scope inline assembly";
pub(super) const FILE_ASSEMBLY_END: &str = "// End of file scope inline assembly";

pub(super) enum Item {
    Line(String),
    /// A line of the user's `global_asm!`, which can be laid out in any way.
    Assembly(String),
    Function(Function),
}

/// A definition, or with no body a declaration.
pub(super) struct Function {
    pub name: String,
    /// The lines of its name, parameters and attributes.
    pub head: Vec<String>,
    /// The lines from its opening brace to its closing one.
    pub body: Vec<String>,
}

impl Function {
    pub fn is_kernel(&self) -> bool {
        self.has_word(".entry")
    }

    pub fn is_extern(&self) -> bool {
        self.has_word(".extern")
    }

    pub fn rust_name(&self) -> String {
        rust_name(&self.name)
    }

    /// The statements that LLVM wrote, as opposed to inline assembly, each with the index of its
    /// line in `body`.
    pub fn compiled_statements(&self) -> Vec<(usize, Statement<'_>)> {
        let mut in_assembly = false;
        let mut statements = Vec::new();
        for (index, line) in self.body.iter().enumerate() {
            match line.trim_end() {
                ASSEMBLY_START => in_assembly = true,
                ASSEMBLY_END => in_assembly = false,
                line if !in_assembly => {
                    statements.extend(Statement::all_in(line).map(|found| (index, found)))
                }
                _ => {}
            }
        }
        statements
    }

    pub fn statements(&self) -> impl Iterator<Item = Statement<'_>> {
        self.body.iter().flat_map(|line| Statement::all_in(line))
    }

    /// Replaces lines of the body, each given by its index.
    pub fn replace_lines(&mut self, edits: Vec<(usize, String)>) {
        for (index, text) in edits {
            self.body[index] = text;
        }
    }

    fn has_word(&self, word: &str) -> bool {
        self.head
            .first()
            .is_some_and(|line| line.split_whitespace().any(|found| found == word))
    }
}

/// Reads a module, less its debug sections, which ptxas refuses as LLVM writes them.
pub(super) fn read(ptx: &str) -> Vec<Item> {
    let mut lines = ptx.lines();
    let mut items = Vec::new();
    while let Some(line) = lines.next() {
        if line.contains(FILE_ASSEMBLY_START) {
            let assembly = lines
                .by_ref()
                .take_while(|line| !line.contains(FILE_ASSEMBLY_END));
            items.extend(assembly.map(|line| Item::Assembly(line.into())));
        } else if line.trim_start().starts_with(".section") && line.contains(".debug_") {
            // The section ends with the first line that ends in a brace, which may be this one.
            let mut last = Some(line);
            while last.is_some_and(|line| !line.trim_end().ends_with('}')) {
                last = lines.next();
            }
        } else if is_debug_label(line) {
            continue;
        } else if let Some(name) = function_name(line) {
            items.push(Item::Function(function(name, line, &mut lines)));
        } else {
            items.push(Item::Line(line.into()));
        }
    }
    items
}

/// The debug sections refer to labels that stand outside any function, such as `$L__sec_end0:`.
fn is_debug_label(line: &str) -> bool {
    line.starts_with("$L__") && line.trim_end().ends_with(':')
}

/// The functions that have a body.
pub(super) fn definitions(items: &[Item]) -> impl Iterator<Item = &Function> {
    items.iter().filter_map(|item| match item {
        Item::Function(function) if !function.body.is_empty() => Some(function),
        _ => None,
    })
}

/// The function of that name in the text of a module.
pub(super) fn definition(ptx: &str, name: &str) -> Option<Function> {
    read(ptx).into_iter().find_map(|item| match item {
        Item::Function(function) if function.name == name && !function.body.is_empty() => {
            Some(function)
        }
        _ => None,
    })
}

pub(super) fn write(items: &[Item]) -> String {
    let mut text = String::new();
    for item in items {
        let (first, rest) = match item {
            Item::Line(line) | Item::Assembly(line) => (std::slice::from_ref(line), &[][..]),
            Item::Function(function) => (&function.head[..], &function.body[..]),
        };
        text.extend(first.iter().chain(rest).flat_map(|line| [line, "\n"]));
    }
    text
}

/// The name in a line such as `.visible .func (.param .b32 result) name(`.
fn function_name(line: &str) -> Option<&str> {
    if !line.starts_with('.') {
        return None;
    }
    let (_, rest) = line
        .split_once(".entry ")
        .or_else(|| line.split_once(".func "))?;
    let rest = rest.trim_start();
    let rest = if rest.starts_with('(') {
        rest.split_once(')')?.1
    } else {
        rest
    };
    rest.trim_start().split(['(', ' ', '\t', ';']).next()
}

fn function<'a>(name: &str, first: &'a str, lines: &mut impl Iterator<Item = &'a str>) -> Function {
    let mut function = Function {
        name: name.into(),
        head: Vec::new(),
        body: Vec::new(),
    };
    let mut in_assembly = false;
    for line in std::iter::once(first).chain(lines) {
        if function.body.is_empty() && line != "{" {
            function.head.push(line.into());
            if line.ends_with(';') {
                break;
            }
            continue;
        }
        function.body.push(line.into());
        match line.trim_end() {
            ASSEMBLY_START => in_assembly = true,
            ASSEMBLY_END => in_assembly = false,
            "}" if !in_assembly => break,
            _ => {}
        }
    }
    function
}
