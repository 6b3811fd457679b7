//! The frame of a module: its header, its declarations and the heads of its functions.

use std::ops::Range;

use itertools::Itertools;

use super::Setting;
use crate::{Target, Version};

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

/// The directives that a module starts with.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Header {
    pub target: Target,
    pub version: Version,
}

/// The text of a module, and where each form stands in it.
#[derive(Debug, Clone)]
pub struct Module {
    pub text: String,
    /// The lines of each form, counted from 1, in the order given.
    pub spans: Vec<Range<usize>>,
    header: Header,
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

    pub(super) fn new<'a>(
        header: Header,
        mut settings: impl Iterator<Item = &'a Setting> + Clone,
    ) -> Self {
        let mut module = Self {
            text: String::new(),
            spans: Vec::new(),
            header,
            next_line: 1,
        };
        let option = settings
            .clone()
            .find_map(|setting| setting.option)
            .map(|option| format!(", {option}"));
        module.line(&format!(".version {}", header.version));
        module.line(&format!(
            ".target {}{}",
            header.target,
            option.unwrap_or_default()
        ));
        if header.version >= FIRST_WITH_ADDRESS_SIZE {
            module.line(".address_size 64");
        }
        if settings.any(|setting| setting.names) {
            NAMES.lines().for_each(|line| module.line(line));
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

    /// Starts a function, up to and with the declarations that its setting asks for.
    pub(super) fn open(&mut self, name: &str, setting: &Setting, parameters: &[&str]) {
        let nameable = match setting {
            Setting { function: true, .. } => Some(".param .align 32 .b8 argument[128]"),
            Setting { names: true, .. } => Some(".param .align 32 .b8 param_variable[128]"),
            _ => None,
        };
        let mut parameters = parameters.iter().copied().chain(nameable).peekable();
        let listed = setting.function || self.header.version >= FIRST_WITH_PARAMETER_LISTS;
        let list = if listed && parameters.peek().is_some() {
            format!("({})", parameters.join(", "))
        } else {
            String::new()
        };
        let kind = if setting.function {
            ".visible .func (.param .align 32 .b8 result[128])"
        } else {
            ".entry"
        };
        self.line(&format!("{kind} {name}{list}"));
        setting
            .directives
            .iter()
            .for_each(|directive| self.line(directive));
        self.line("{");
        parameters.for_each(|parameter| self.line(&format!("{parameter};")));
        if setting.names {
            self.line(".local .align 32 .b8 local_variable[128];");
        }
    }
}
