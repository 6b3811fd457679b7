//! What one pass over a module finds: each distinct thing that it uses, and where.

use std::borrow::Cow;

use super::binding::Binding;
use super::function::Function;
use super::items::{Item, Reader};
use super::lexer::Token;
use super::operands::Arguments;
use super::problem::Problem;
use super::shape::Shape;
use super::survey::Survey;
use super::text::NotPtx;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Use<'a> {
    Instruction {
        spelling: Cow<'a, str>,
        shape: Shape<'a>,
    },
    /// A name that starts with `%` and has no declaration.
    SpecialRegister(&'a str),
    /// A dotted word or a pragma in a directive statement, with the statement's other words and its
    /// traits.
    Directive { name: &'a str, traits: Vec<&'a str> },
    /// A kernel, by the size of its parameters.
    Parameters { bytes: u64 },
}

/// Text that is no PTX.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Fault {
    pub offset: usize,
    pub message: &'static str,
}

#[derive(Debug)]
pub struct Module<'a> {
    pub text: &'a str,
    /// The argument of `.version`.
    pub version: Option<Token<'a>>,
    /// The target that `.target` names.
    pub target: Option<Token<'a>>,
    /// Each with the offsets where it stands, in the order of the first.
    pub uses: Vec<(Use<'a>, Vec<usize>)>,
    pub faults: Vec<Fault>,
    pub(crate) details: Details<'a>,
}

/// One way in which the operands of a [`Use::Instruction`] are written.
#[derive(Debug)]
pub(crate) struct Writing<'a> {
    /// `None` if they could not be read, or if they name something that is not declared.
    pub arguments: Option<Arguments<'a>>,
    pub offsets: Vec<usize>,
}

/// What the checker needs besides the uses.
#[derive(Debug, Default)]
pub(crate) struct Details<'a> {
    /// Those of each use, in the same order.
    pub writings: Vec<Vec<Writing<'a>>>,
    /// All but the faults of syntax.
    pub problems: Vec<Problem>,
    pub functions: Vec<Function<'a>>,
    /// The words after the target in `.target`.
    pub options: Vec<Token<'a>>,
    /// The argument of `.address_size`, if it is 32.
    pub narrow_addresses: Option<usize>,
    /// Where each `.const` variable is declared, and its size.
    pub constants: Vec<(usize, u64)>,
    /// The name in each string of a `.pragma`, and where that stands.
    pub pragmas: Vec<(Token<'a>, Level)>,
    pub fragment: Option<Fragment<'a>>,
}

/// Where a statement stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Level {
    Module,
    Kernel,
    Function,
}

/// How the text of an `asm` statement bears on the text around it.
#[derive(Debug, Default)]
pub(crate) struct Fragment<'a> {
    pub bindings: &'a [Binding],
    /// The names that it declares, each with whether that is outside all braces.
    pub declared: Vec<(Token<'a>, bool)>,
    /// The words of the directives that could not be read, as the host language supplies a part.
    pub unread_words: Vec<&'a str>,
    /// The undeclared names that stand where a variable or a function of the host language can.
    pub addressed: Vec<&'a str>,
    /// Where it opens the first block that it leaves open.
    pub unclosed: Option<usize>,
    /// Where it first closes a block that it did not open.
    pub unopened: Option<usize>,
    /// The number of blocks that it opens, less those that it closes.
    pub balance: isize,
}

impl<'a> Module<'a> {
    pub fn read(text: &'a str) -> Result<Self, NotPtx> {
        match Reader::new(text).next_item().ok_or(NotPtx::Empty)? {
            Item::Directive(_) => {}
            Item::Fault { .. } if text.contains("\n.version") => {}
            _ => return Err(NotPtx::NoDirective),
        }
        Ok(Survey::new(text, None).run())
    }

    /// Reads the text of inline assembly, which stands in a function's body.
    pub(crate) fn read_fragment(text: &'a str, bindings: &'a [Binding]) -> Self {
        Survey::new(text, Some(bindings)).run()
    }

    /// The distinct spellings of its instructions and special registers.
    pub fn spellings(&self) -> Vec<&str> {
        let mut spellings: Vec<&str> = Vec::new();
        for (used, _) in &self.uses {
            match used {
                Use::Instruction { spelling, .. } => spellings.push(spelling),
                // `%tid.w` is known only as an element of `%tid`.
                Use::SpecialRegister(name) => {
                    spellings.push(name);
                    spellings.extend(name.split('.').next());
                }
                _ => {}
            }
        }
        spellings.sort_unstable();
        spellings.dedup();
        spellings
    }
}
