//! The statements of a module, gathered into the functions that LLVM wrote.

use ptxgen_syntax::{
    Content, Declarator, Directive, ErrorKind, FunctionHead, FunctionKind, Linkage, Parameter,
    Parser, Span, Specifiers, StateSpace, Statement, StatementKind,
};

use super::authors::{Author, Authors};
use super::step::Step;
use crate::BuildError;
use crate::ir::rust_name;

pub(super) struct Tree<'a> {
    pub text: &'a str,
    pub authors: Authors,
    /// The definitions and the declarations. A function in a `global_asm!` is not among them.
    pub functions: Vec<Function<'a>>,
    /// What stands outside those functions.
    pub outside: Contents<'a>,
    /// Every `.loc`.
    pub locations: Vec<Span>,
}

pub(super) struct Function<'a> {
    /// The head with the body.
    pub span: Span,
    /// Where `.func` or `.entry` starts, after any linkage.
    pub keyword_offset: usize,
    pub head: FunctionHead<'a>,
    pub body: Contents<'a>,
}

#[derive(Default)]
pub(super) struct Contents<'a> {
    pub steps: Vec<Step<'a>>,
    /// Where each label starts.
    pub labels: Vec<usize>,
    pub variables: Vec<Variable<'a>>,
    pub prototypes: Vec<FunctionHead<'a>>,
    /// Each pair of braces, inner ones first. The last pair of a function is that of its body.
    pub blocks: Vec<Span>,
    pub comments: Vec<&'a str>,
}

pub(super) struct Variable<'a> {
    /// The whole statement that declares the variable.
    pub span: Span,
    pub author: Author,
    pub linkage: Linkage,
    pub specifiers: Specifiers,
    pub declarator: Declarator<'a>,
}

impl<'a> Tree<'a> {
    /// Reads a module that has no debug sections. The errors in assembly are left to ptxas.
    pub fn read(text: &'a str) -> Result<Self, BuildError> {
        let mut tree = Self {
            text,
            authors: Authors::of(text),
            functions: Vec::new(),
            outside: Contents::default(),
            locations: Vec::new(),
        };
        let (mut in_function, mut location) = (false, None);
        // The braces of inline assembly need not match, so they are counted apart from LLVM's.
        let (mut llvm_braces, mut other_braces) = (Vec::new(), Vec::new());
        for statement in Parser::new(text) {
            let (span, author) = (statement.span, tree.authors.at(statement.span));
            check_readable(&statement, author, text)?;
            let contents = match tree.functions.last_mut() {
                Some(function) if in_function => {
                    function.span.end = span.end;
                    &mut function.body
                }
                _ => &mut tree.outside,
            };
            let braces = match author {
                Author::Llvm => &mut llvm_braces,
                Author::Inline | Author::Global => &mut other_braces,
            };
            match statement.kind {
                StatementKind::Instruction(instruction) => contents.steps.push(Step {
                    module: text,
                    span,
                    instruction,
                    author,
                    location,
                }),
                StatementKind::Label(_) => contents.labels.push(span.start),
                StatementKind::Open => braces.push(span.start),
                StatementKind::Close => {
                    let block = braces.pop().map(|start| Span::new(start, span.end));
                    contents.blocks.extend(block);
                    in_function &= !llvm_braces.is_empty();
                }
                StatementKind::Directive { keyword, directive } => match directive {
                    Directive::Function(head) if head.kind == FunctionKind::Prototype => {
                        contents.prototypes.push(*head);
                    }
                    Directive::Function(head) if author == Author::Llvm => {
                        (in_function, location) = (!head.has_semicolon, None);
                        tree.functions.push(Function {
                            span,
                            keyword_offset: keyword.offset,
                            head: *head,
                            body: Contents::default(),
                        });
                    }
                    Directive::Variables(variables) => {
                        for declarator in variables.declarators {
                            contents.variables.push(Variable {
                                span,
                                author,
                                linkage: variables.linkage,
                                specifiers: variables.specifiers.clone(),
                                declarator,
                            });
                        }
                    }
                    Directive::Loc { location: next, .. } => {
                        location = Some(next);
                        tree.locations.push(span);
                    }
                    _ => {}
                },
                _ => {}
            }
        }
        for function in &mut tree.functions {
            let later = tree.authors.comments_from(function.span.start).iter();
            let inside = later.take_while(|comment| comment.end <= function.span.end);
            function.body.comments = inside.map(|comment| &text[comment.range()]).collect();
        }
        Ok(tree)
    }

    /// The functions that have a body.
    pub fn definitions(&self) -> impl Iterator<Item = &Function<'a>> {
        self.functions.iter().filter(|it| !it.head.has_semicolon)
    }

    /// Every instruction, including those of a `global_asm!`.
    pub fn steps(&self) -> impl Iterator<Item = &Step<'a>> {
        let inside = self.functions.iter().flat_map(|it| &it.body.steps);
        inside.chain(&self.outside.steps)
    }

    /// The place for something new that any function may use.
    pub fn start_of_functions(&self) -> usize {
        let first = self.functions.first();
        first.map_or(self.text.len(), |function| function.span.start)
    }

    /// A function's text for another module, under `new_name`. The copy has no linkage, since two
    /// modules that are linked together may each have one.
    pub fn copy_of(&self, name: &str, new_name: &str) -> Option<String> {
        let function = self.definitions().find(|it| it.name() == name)?;
        let old_name = function.head.name.span();
        let before = &self.text[function.keyword_offset..old_name.start];
        let after = &self.text[old_name.end..function.span.end];
        Some([before, new_name, after].concat())
    }
}

/// A statement that the builder cannot read may be one that needs a correction. A comment or a
/// string that never ends hides the rest of the module.
fn check_readable(statement: &Statement<'_>, author: Author, text: &str) -> Result<(), BuildError> {
    let Some(error) = &statement.error else {
        return Ok(());
    };
    let hides_the_rest = matches!(
        error.kind,
        ErrorKind::UnclosedComment | ErrorKind::UnclosedString
    );
    if author != Author::Llvm && !hides_the_rest {
        return Ok(());
    }
    let line = text[statement.span.range()]
        .lines()
        .next()
        .unwrap_or_default();
    Err(BuildError::Faults(vec![format!(
        "the builder cannot read `{line}` in the module, and so cannot correct it: {error}"
    )]))
}

impl<'a> Function<'a> {
    pub fn name(&self) -> &'a str {
        self.head.name.text
    }

    pub fn rust_name(&self) -> String {
        rust_name(self.name())
    }

    pub fn is_kernel(&self) -> bool {
        self.head.kind == FunctionKind::Kernel
    }

    /// The instructions that LLVM wrote, as opposed to inline assembly.
    pub fn compiled_steps(&self) -> impl Iterator<Item = &Step<'a>> + Clone {
        self.body
            .steps
            .iter()
            .filter(|it| it.author == Author::Llvm)
    }

    /// The parameter of this name, if it is an array of bytes, as LLVM declares a struct.
    pub fn struct_parameter(&self, name: &str) -> Option<&Parameter<'a>> {
        let mut parameters = self.head.parameters.iter();
        parameters.find(|it| it.name.text == name && !it.dimensions.is_empty())
    }
}

impl<'a> Contents<'a> {
    pub fn variables_in(&self, space: StateSpace) -> impl Iterator<Item = &Variable<'a>> {
        let variables = self.variables.iter();
        variables.filter(move |it| it.specifiers.space == space)
    }

    /// The innermost block that holds `span`, and the instructions of that block.
    pub fn block_around(&self, span: Span) -> Option<(Span, &[Step<'a>])> {
        let mut blocks = self.blocks.iter();
        let block = *blocks.find(|it| it.start <= span.start && span.end <= it.end)?;
        let place = |offset| self.steps.partition_point(|it| it.span.start < offset);
        Some((block, &self.steps[place(block.start)..place(block.end)]))
    }
}

impl<'a> Variable<'a> {
    pub fn name(&self) -> &'a str {
        self.declarator.name.text
    }

    /// The size of the variable, or of all those that `%r<4>` declares.
    pub fn bytes(&self) -> u64 {
        let each = bytes_of(&self.specifiers, &self.declarator.dimensions);
        each.saturating_mul(self.declarator.count.unwrap_or(1))
    }

    /// The length of an array of one dimension.
    pub fn length(&self) -> Option<u64> {
        match self.declarator.dimensions[..] {
            [length] => length,
            _ => None,
        }
    }
}

/// The size of a variable or a parameter. An array without a length has none.
pub(super) fn bytes_of(specifiers: &Specifiers, dimensions: &[Option<u64>]) -> u64 {
    let bits = match specifiers.content {
        Content::Data(data) => data.bits,
        Content::Handle(_) => 64,
    };
    let element = u64::from(bits.div_ceil(8)) * u64::from(specifiers.lanes);
    let lengths = dimensions.iter().map(|length| length.unwrap_or(0));
    lengths.fold(element, u64::saturating_mul)
}
