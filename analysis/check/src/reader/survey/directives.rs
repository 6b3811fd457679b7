//! The survey of a directive statement: what it states, and whether it may stand where it does.

use ptxgen_isa_model::Symbol;
use ptxgen_syntax::{Directive, FunctionKind, HOLE, Parser, Token, placeholder};

use super::state::{Awaiting, Stage, Survey};
use super::tally::pragma_name;
use crate::reader::module::Level;
use crate::reader::names::Declared;
use crate::reader::problem::{Checked, Flaw, Problem, require};

const LABELLED: [&str; 3] = [".callprototype", ".calltargets", ".branchtargets"];
const TEXTURE_MODES: [&str; 2] = ["texmode_unified", "texmode_independent"];
const OTHER_OPTIONS: [&str; 2] = ["debug", "map_f64_to_f32"];
const OUTSIDE_FUNCTIONS: [&str; 8] = [
    ".version",
    ".target",
    ".address_size",
    ".file",
    ".section",
    ".alias",
    ".metadata_section",
    ".nv_intermediate_source_section",
];

impl<'a> Survey<'a> {
    /// `parsed` has any error of syntax, before which the directive ends.
    pub(super) fn directive(
        &mut self,
        keyword: Token<'a>,
        directive: &Directive<'a>,
        parser: &mut Parser<'a>,
        parsed: Checked<()>,
    ) -> Checked<()> {
        if !LABELLED.contains(&keyword.text) {
            self.declare_label(Declared::Symbol(Symbol::Label));
        }
        if let Some(inline) = &mut self.module.inline {
            if parsed.is_err() {
                parser.skip_rest();
            }
            let words = parser.tokens().iter().map(|token| token.text);
            if words
                .clone()
                .any(|word| word.contains(HOLE) || placeholder(word).is_some())
            {
                inline.unread_words.extend(words);
                return Ok(());
            }
        }
        if self.in_section {
            self.tally.directive_statement(".section", parser.tokens());
            return parsed;
        }
        let followed = self.follow(keyword, directive, parser.tokens(), &parsed);
        if followed.is_err() {
            parser.skip_rest();
        }
        self.tally.directive_words(parser.tokens());
        followed.and(parsed)
    }

    /// Notes what a directive states, as far as it could be parsed.
    fn follow(
        &mut self,
        keyword: Token<'a>,
        directive: &Directive<'a>,
        tokens: &[Token<'a>],
        parsed: &Checked<()>,
    ) -> Checked<()> {
        if let Some(Awaiting::Body(function)) = &mut self.awaiting
            && function.kind == Symbol::Kernel
        {
            match directive {
                Directive::Tuning(tuning) => return function.tune(tuning),
                Directive::Pragma(strings) => {
                    self.pragmas(strings, Level::Kernel);
                    return Ok(());
                }
                _ => {}
            }
        }
        if matches!(
            parsed,
            Err(Problem {
                flaw: Flaw::UnknownDirective(_),
                ..
            })
        ) {
            // It may be part of a function's head, or itself head a block.
            self.awaiting.get_or_insert(Awaiting::UnreadBody);
            return Ok(());
        }
        self.stop_awaiting();
        let placed = self.check_place(keyword);
        self.report(placed);
        // These hold even if the rest of the directive is malformed.
        match keyword.text {
            ".entry" | ".func" => self.awaiting = Some(Awaiting::UnreadBody),
            ".section" => self.awaiting = Some(Awaiting::Section(keyword.offset)),
            name if LABELLED.contains(&name) && self.label.is_none() => {
                return Err(Problem::syntax(
                    keyword.offset,
                    "expected a label before this",
                ));
            }
            _ => {}
        }
        self.debugging.has_section |= matches!(keyword.text, ".section" | "@@dwarf");
        let (start, argument) = (tokens[0].offset, tokens.get(1).unwrap_or(&keyword).offset);
        match directive {
            Directive::Version(number) => {
                self.module.version = self.module.version.or(Some(*number))
            }
            Directive::Target(words) => self.target(words)?,
            Directive::AddressSize(size) => self.address_size(*size, argument)?,
            Directive::Variables(variables) => {
                self.variables(variables)?;
                if parsed.is_ok() {
                    self.check_place_of_variables(variables, start)?;
                }
            }
            Directive::Function(head) if head.kind == FunctionKind::Prototype => {
                self.prototype(head, start)?
            }
            Directive::Function(head) => {
                self.function_head(head, start, keyword.offset)?;
                // After an error, the semicolon may be that of a `.pragma` before the body.
                if head.has_semicolon && parsed.is_ok() {
                    self.stop_awaiting();
                }
            }
            Directive::Tuning(_) => {
                let message = "this must stand between a function's parameters and its body";
                return Err(Problem::syntax(keyword.offset, message));
            }
            Directive::Pragma(strings) => self.pragmas(strings, self.level()),
            Directive::Alias { alias, original } => self.alias(*alias, *original)?,
            Directive::CallTargets(names) => self.call_targets(names)?,
            Directive::BranchTargets(targets) => self.branch_targets(targets, start),
            Directive::File { number, .. } => self.debugging.declare_file(*number, argument)?,
            Directive::Loc { location, inlining } => {
                self.debugging.add_location(*location, *inlining)?
            }
            Directive::Metadata(labels) => self.declare_metadata_labels(labels),
            Directive::Section(_)
            | Directive::Data(..)
            | Directive::Opaque
            | Directive::Malformed => {}
        }
        Ok(())
    }

    fn check_place(&mut self, keyword: Token<'a>) -> Checked<()> {
        if self.asm_operands.is_some() {
            return Ok(());
        }
        let before = self.stage;
        let (stage, is_in_order) = match keyword.text {
            ".version" => (Stage::Version, before == Stage::Start),
            ".target" => (Stage::Target, before <= Stage::Target),
            ".address_size" => (Stage::Rest, before < Stage::Rest),
            _ => (Stage::Rest, true),
        };
        self.stage = stage.max(before);
        let message = if self.in_body() && OUTSIDE_FUNCTIONS.contains(&keyword.text) {
            "this must stand outside all functions"
        } else if !self.in_body() && keyword.text == ".loc" {
            "this must stand in the body of a kernel or a function"
        } else if !is_in_order {
            "a module starts with `.version`, `.target` and `.address_size`, in that order"
        } else {
            return Ok(());
        };
        Err(Problem::syntax(keyword.offset, message))
    }

    fn target(&mut self, words: &[Token<'a>]) -> Checked<()> {
        for &word in words {
            let options = &mut self.module.options;
            let is_mode = |word: &Token<'_>| TEXTURE_MODES.contains(&word.text);
            if word.text.starts_with("sm_") || word.text.starts_with("compute_") {
                self.module.target = Some(word);
            } else if self.module.target.is_some()
                && (is_mode(&word) || OTHER_OPTIONS.contains(&word.text))
            {
                let is_other_mode = |other: &Token<'_>| is_mode(other) && other.text != word.text;
                let conflicts = is_mode(&word) && options.iter().any(is_other_mode);
                require(
                    !conflicts,
                    word.offset,
                    "a module has only one texturing mode",
                )?;
                options.push(word);
            } else {
                let message = "expected a target such as `sm_90`, and then options such as `debug`";
                return Err(Problem::syntax(word.offset, message));
            }
        }
        Ok(())
    }

    fn address_size(&mut self, size: u64, offset: usize) -> Checked<()> {
        self.module.narrow_addresses = (size == 32).then_some(offset);
        require(
            matches!(size, 32 | 64),
            offset,
            "the size of an address must be 64",
        )
    }

    fn pragmas(&mut self, strings: &[Token<'a>], level: Level) {
        for &string in strings {
            let text = pragma_name(string.text);
            self.module.pragmas.push((Token { text, ..string }, level));
        }
    }

    /// Reports what can be told only at the end.
    pub(super) fn check_whole_module(&mut self) {
        let undefined = self.undefined_functions();
        let mut problems: Vec<Problem> = undefined
            .chain(self.debugging.undeclared_labels())
            .collect();
        let debug = self.module.options.iter().find(|it| it.text == "debug");
        if !self.debugging.has_section
            && let Some(debug) = debug
        {
            let message = "the option `debug` needs a `.section` of debugging data; remove it";
            problems.push(Problem::declaration(debug.offset, message));
        }
        self.module.problems.append(&mut problems);
    }
}
