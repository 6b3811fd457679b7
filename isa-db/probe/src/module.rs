//! The frame of a module: its header, its declarations and the heads of its functions.

use std::ops::Range;

use ptxgen_isa_model::{Target, Version};
use serde::Serialize;

use crate::setting::Setting;

const FIRST_WITH_PARAMETER_LISTS: Version = Version::new(1, 4);
const FIRST_WITH_ADDRESS_SIZE: Version = Version::new(2, 3);

/// What operands can name. All of it is valid in every version.
const NAMES: &str = "\
.global .align 32 .b8 global_variable[128];
.shared .align 32 .b8 shared_variable[128];
.const .align 32 .b8 const_variable[128];
.func callee { ret; }
.func callee_taking (.reg .b32 a) { ret; }
.func (.reg .b32 d) callee_giving { mov.b32 d, 1; ret; }
.func (.reg .b32 d) callee_giving_taking (.reg .b32 a) { mov.b32 d, a; ret; }
.entry other_kernel { exit; }
";

/// A metadata section has floors of its own, so only the modules that need one get it.
const METADATA: &str = r#".metadata_section { .metadata_domain 1 .metadata 1 { "probe", .b32 0, .metadata_label "event" } }"#;

/// The directives that a module starts with.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Header {
    pub target: Target,
    pub version: Version,
}

/// What stands before a module's functions.
#[derive(Debug, Clone, Serialize)]
pub struct Preamble {
    pub version: Version,
    pub target: Target,
    /// The option that follows the target in `.target`.
    pub option: Option<&'static str>,
    pub has_address_size: bool,
    /// Variables and functions for operands to name.
    pub declarations: Vec<&'static str>,
}

/// A function without its statements.
#[derive(Debug, Clone, Serialize)]
pub struct FunctionHead {
    pub signature: String,
    pub directives: Vec<&'static str>,
    /// The first lines of its body.
    pub declarations: Vec<String>,
}

/// The text of a module, and where each form stands in it.
#[derive(Debug, Clone)]
pub struct Module {
    pub text: String,
    /// The lines of each form, counted from 1, in the order given.
    pub spans: Vec<Range<usize>>,
    next_line: usize,
}

impl Module {
    /// The index of the form that a line belongs to.
    pub fn form_at(&self, line: usize) -> Option<usize> {
        let index = self.spans.partition_point(|span| span.end <= line);
        self.spans
            .get(index)
            .filter(|span| span.contains(&line))
            .map(|_| index)
    }

    /// A module of some declarations and then blocks of lines, each of which counts as a form.
    pub fn of_blocks(
        header: Header,
        declarations: &str,
        blocks: impl Iterator<Item = Vec<String>>,
    ) -> Self {
        let mut module = Self::new(&Preamble::new(header, std::iter::empty()));
        declarations.lines().for_each(|line| module.line(line));
        for block in blocks {
            module.form(block.iter().map(String::as_str));
        }
        module
    }

    pub(super) fn new(preamble: &Preamble) -> Self {
        let mut module = Self {
            text: String::new(),
            spans: Vec::new(),
            next_line: 1,
        };
        module.line(&format!(".version {}", preamble.version));
        module.line(&match preamble.option {
            Some(option) => format!(".target {}, {option}", preamble.target),
            None => format!(".target {}", preamble.target),
        });
        if preamble.has_address_size {
            module.line(".address_size 64");
        }
        for declaration in &preamble.declarations {
            module.line(declaration);
        }
        module
    }

    pub(super) fn line(&mut self, line: &str) {
        self.text.push_str(line);
        self.text.push('\n');
        self.next_line += 1;
    }

    pub(super) fn form<'a>(&mut self, lines: impl IntoIterator<Item = &'a str>) {
        let start = self.next_line;
        lines.into_iter().for_each(|line| self.line(line));
        self.spans.push(start..self.next_line);
    }

    /// Starts a function, up to and with its declarations.
    pub(super) fn open(&mut self, head: &FunctionHead) {
        self.line(&head.signature);
        for directive in &head.directives {
            self.line(directive);
        }
        self.line("{");
        for declaration in &head.declarations {
            self.line(declaration);
        }
    }
}

impl Preamble {
    /// The preamble of a module whose functions have these `settings`.
    pub(super) fn new<'a>(header: Header, settings: impl Iterator<Item = &'a Setting>) -> Self {
        let (mut option, mut has_names, mut has_metadata) = (None, false, false);
        for setting in settings {
            option = option.or(setting.option);
            has_names |= setting.names;
            has_metadata |= setting.metadata;
        }
        let mut declarations = Vec::new();
        if has_names {
            declarations.extend(NAMES.lines());
        }
        if has_metadata {
            declarations.push(METADATA);
        }
        Self {
            version: header.version,
            target: header.target,
            option,
            has_address_size: header.version >= FIRST_WITH_ADDRESS_SIZE,
            declarations,
        }
    }
}

impl FunctionHead {
    pub(super) fn new(
        name: &str,
        setting: &Setting,
        parameters: &[&str],
        version: Version,
    ) -> Self {
        let mut parameters = parameters.to_vec();
        let mut signature = if setting.function {
            parameters.push(".param .align 32 .b8 argument[128]");
            format!(".visible .func (.param .align 32 .b8 result[128]) {name}")
        } else {
            parameters.extend(
                setting
                    .names
                    .then_some(".param .align 32 .b8 param_variable[128]"),
            );
            format!(".entry {name}")
        };
        let mut declarations = Vec::new();
        if !setting.function && version < FIRST_WITH_PARAMETER_LISTS {
            declarations.extend(parameters.iter().map(|parameter| format!("{parameter};")));
        } else if !parameters.is_empty() {
            signature += &format!("({})", parameters.join(", "));
        }
        if setting.names {
            declarations.push(".local .align 32 .b8 local_variable[128];".to_owned());
        }
        Self {
            signature,
            directives: setting.directives.clone(),
            declarations,
        }
    }
}
