//! The survey of a directive statement: which one it is, and whether it may stand where it does.

use ptxgen_isa_model::Symbol;

use super::tally::pragma_name;
use super::{Awaiting, Survey};
use crate::reader::binding::{HOLE, placeholder};
use crate::reader::cursor::{Cursor, Tokens};
use crate::reader::function::is_tuning;
use crate::reader::lexer::{Kind, Token};
use crate::reader::module::Level;
use crate::reader::names::Declared;
use crate::reader::problem::{Flaw, Parsed, Problem, require};
use crate::reader::types::Type;
use crate::reader::variable::{Linkage, SPACES};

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
const ELSEWHERE: [&str; 6] = [
    ".entry",
    ".func",
    ".pragma",
    ".loc",
    ".loc_intermediate",
    "@@dwarf",
];

/// Whether a word can start the declaration of a variable.
fn is_specifier(word: &str) -> bool {
    matches!(word, ".align" | ".attribute" | ".v2" | ".v4")
        || SPACES.contains(&word)
        || word.strip_prefix('.').and_then(Type::named).is_some()
}

fn is_known(word: &str) -> bool {
    let mut lists = ELSEWHERE.iter().chain(&OUTSIDE_FUNCTIONS).chain(&LABELLED);
    lists.any(|known| *known == word) || is_specifier(word) || is_tuning(word)
}

/// How much of a module's header has been read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stage {
    Start,
    Version,
    Target,
    Rest,
}

/// How a directive ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Ending {
    Semicolon,
    /// With its last argument, so that another directive can follow at once.
    Bare,
    /// As a function's head does: in either way, or with a body.
    Either,
    /// It took the rest of the statement.
    Taken,
}

impl<'a> Survey<'a> {
    /// The tokens hold several directives where the first ones have no semicolon.
    pub(super) fn directives(&mut self, tokens: &[Token<'a>], is_terminated: bool) -> Parsed<()> {
        let head = tokens[0];
        if !LABELLED.contains(&head.text) {
            self.declare_label(Declared::Symbol(Symbol::Label));
        }
        let is_supplied =
            |token: &Token<'_>| token.text.contains(HOLE) || placeholder(token.text).is_some();
        if let Some(fragment) = &mut self.details.fragment
            && tokens.iter().any(is_supplied)
        {
            fragment
                .unread_words
                .extend(tokens.iter().map(|token| token.text));
            return Ok(());
        }
        let cursor = &mut Cursor::new(tokens.iter().copied(), head.offset);
        if self.in_section {
            self.tally.directive_statement(".section", tokens);
            self.debugging.read_data(cursor)?;
            return cursor.expect_end("expected `,` or a new line of data");
        }
        let mut unread = tokens;
        loop {
            let ending = self.directive(cursor, unread);
            let next = cursor
                .peek()
                .filter(|_| ending.as_ref().is_ok_and(|it| *it != Ending::Taken));
            let own = next.map_or(unread.len(), |next| {
                unread.partition_point(|it| it.offset < next.offset)
            });
            self.tally.directive_words(&unread[..own]);
            unread = &unread[own..];
            let ending = ending?;
            match (ending, cursor.peek()) {
                (Ending::Taken, _) => return Ok(()),
                (Ending::Semicolon, None) if is_terminated => return Ok(()),
                (Ending::Semicolon, _) => return cursor.fail("expected `;`"),
                (Ending::Bare, None) if is_terminated => {
                    return cursor.fail("no `;` can follow this");
                }
                (Ending::Either, None) if is_terminated => {
                    self.stop_awaiting();
                    return Ok(());
                }
                (_, None) => return Ok(()),
                (_, Some(next)) if next.kind == Kind::Dotted => {}
                (_, Some(_)) => return cursor.fail("expected a directive here"),
            }
        }
    }

    fn directive(
        &mut self,
        cursor: &mut Cursor<'a, impl Tokens<'a>>,
        tokens: &[Token<'a>],
    ) -> Parsed<Ending> {
        let mut ahead = cursor.clone();
        let has_linkage = Linkage::read(&mut ahead) != Linkage::Internal;
        let Some(keyword) = ahead.peek() else {
            return cursor.fail("expected a declaration after this");
        };
        if let Some(Awaiting::Body(function)) = &mut self.awaiting
            && function.kind == Symbol::Kernel
            && !has_linkage
        {
            if keyword.text == ".pragma" {
                cursor.take();
                return self.pragmas(cursor, Level::Kernel);
            }
            if is_tuning(keyword.text) {
                return function.read_tuning(cursor).map(|()| Ending::Bare);
            }
        }
        if !has_linkage && !is_known(keyword.text) {
            // It may be part of a function's head, or itself head a block.
            self.awaiting.get_or_insert(Awaiting::UnreadBody);
            let (offset, flaw) = (
                keyword.offset,
                Flaw::UnknownDirective(keyword.text.to_owned()),
            );
            return Err(Problem { offset, flaw });
        }
        self.stop_awaiting();
        let placed = self.check_place(keyword);
        self.report(placed);
        if matches!(keyword.text, ".entry" | ".func") {
            return self.function_head(cursor).map(|()| Ending::Either);
        }
        if has_linkage || is_specifier(keyword.text) {
            return self.variables(cursor.offset()).map(|()| Ending::Taken);
        }
        cursor.take();
        match keyword.text {
            ".version" => self.version(cursor)?,
            ".target" => self.target(cursor)?,
            ".address_size" => self.address_size(cursor)?,
            ".file" => self.debugging.read_file(cursor)?,
            ".loc" => self.debugging.read_location(cursor)?,
            ".section" => {
                self.awaiting = Some(Awaiting::Section(keyword.offset));
                self.debugging.read_section(cursor)?;
            }
            ".metadata_section" => {
                self.declare_metadata_labels(tokens);
                return Ok(Ending::Taken);
            }
            "@@dwarf" => {
                self.debugging.has_section = true;
                return Ok(Ending::Taken);
            }
            ".loc_intermediate" | ".nv_intermediate_source_section" => return Ok(Ending::Taken),
            ".pragma" => return self.pragmas(cursor, self.level()),
            ".alias" => return self.alias(cursor).map(|()| Ending::Semicolon),
            name if LABELLED.contains(&name) => {
                return self.labelled(cursor, keyword).map(|()| Ending::Semicolon);
            }
            _ => {
                let message = "this must stand between a function's parameters and its body";
                return Err(Problem::syntax(keyword.offset, message));
            }
        }
        Ok(Ending::Bare)
    }

    fn check_place(&mut self, keyword: Token<'a>) -> Parsed<()> {
        if self.bindings.is_some() {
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

    fn version(&mut self, cursor: &mut Cursor<'a, impl Tokens<'a>>) -> Parsed<()> {
        let Some(number) = cursor.take_kind(Kind::Number) else {
            return cursor.fail("expected a version, such as 8.7");
        };
        self.version = self.version.or(Some(number));
        Ok(())
    }

    fn target(&mut self, cursor: &mut Cursor<'a, impl Tokens<'a>>) -> Parsed<()> {
        loop {
            let word = cursor.name()?;
            let options = &mut self.details.options;
            let is_mode = |word: &Token<'_>| TEXTURE_MODES.contains(&word.text);
            if word.text.starts_with("sm_") || word.text.starts_with("compute_") {
                self.target = Some(word);
            } else if self.target.is_some()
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
            if !cursor.eat(b',') {
                return Ok(());
            }
        }
    }

    fn address_size(&mut self, cursor: &mut Cursor<'a, impl Tokens<'a>>) -> Parsed<()> {
        let offset = cursor.offset();
        let size = cursor.number()?;
        self.details.narrow_addresses = (size == 32).then_some(offset);
        require(
            matches!(size, 32 | 64),
            offset,
            "the size of an address must be 64",
        )
    }

    fn pragmas(
        &mut self,
        cursor: &mut Cursor<'a, impl Tokens<'a>>,
        level: Level,
    ) -> Parsed<Ending> {
        loop {
            let Some(string) = cursor.take_kind(Kind::String) else {
                return cursor.fail("expected a string, such as `\"nounroll\"`");
            };
            let text = pragma_name(string.text);
            self.details.pragmas.push((Token { text, ..string }, level));
            if !cursor.eat(b',') {
                return Ok(Ending::Semicolon);
            }
        }
    }

    /// Reports what can be told only at the end.
    pub(super) fn check_whole_module(&mut self) {
        let undefined = self.undefined_functions();
        let mut problems: Vec<Problem> = undefined
            .chain(self.debugging.undeclared_labels())
            .collect();
        let debug = self.details.options.iter().find(|it| it.text == "debug");
        if let Some(debug) = debug.filter(|_| !self.debugging.has_section) {
            let message = "the option `debug` needs a `.section` of debugging data; remove it";
            problems.push(Problem::declaration(debug.offset, message));
        }
        self.details.problems.append(&mut problems);
    }
}
