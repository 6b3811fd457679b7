//! One pass over a module, which finds its functions, its variables and its `.loc` directives.

use memchr::memmem;
use ptxgen_syntax::{
    Directive, FunctionHead, FunctionKind, Location, Parser, Span, Statement, StatementKind,
};
use rustc_hash::FxHashMap;

use super::shared::Variable;

/// Every hazard needs a statement with one of these words in its spelling.
const TELLING_WORDS: [&str; 4] = ["async", "tcgen05", "mapa", "griddepcontrol"];

/// A quick test, which spares most modules and most kernels the analysis.
pub(crate) fn may_be_asynchronous(text: &str) -> bool {
    let has = |word: &&str| memmem::find(text.as_bytes(), word.as_bytes()).is_some();
    TELLING_WORDS.iter().any(has)
}

#[derive(Default)]
pub(crate) struct Outline<'a> {
    pub text: &'a str,
    pub files: FxHashMap<u64, &'a str>,
    pub locs: Vec<Loc>,
    /// The functions that have a body with no error of syntax.
    pub(super) functions: Vec<Function<'a>>,
    pub(super) by_name: FxHashMap<&'a str, usize>,
    pub(super) variables: FxHashMap<&'a str, Variable<'a>>,
}

pub(super) struct Function<'a> {
    pub head: FunctionHead<'a>,
    /// The body, with its braces.
    pub body: Span,
    callees: Vec<&'a str>,
    has_error: bool,
}

/// A `.loc`. One with no location stands at the start of each function.
pub(crate) struct Loc {
    pub offset: usize,
    pub location: Option<Location>,
    pub caller: Option<Location>,
}

impl<'a> Outline<'a> {
    pub fn read(text: &'a str) -> Self {
        let mut outline = Self {
            text,
            ..Self::default()
        };
        let (mut current, mut depth) = (None::<Function<'a>>, 0_usize);
        for Statement { span, kind, error } in Parser::new(text) {
            if let Some(function) = &mut current {
                function.has_error |= error.is_some();
            }
            match (kind, &mut current) {
                (StatementKind::Instruction(instruction), Some(function)) => {
                    let callee = instruction.call().and_then(|call| call.callee.name());
                    function.callees.extend(callee.map(|name| name.text));
                }
                (StatementKind::Open, function) => {
                    if let (0, Some(function)) = (depth, function) {
                        function.body.start = span.start;
                    }
                    depth += 1;
                }
                (StatementKind::Close, _) if depth > 0 => {
                    depth -= 1;
                    if let Some(function) = current.take_if(|_| depth == 0) {
                        outline.add_function(function, span.end);
                    }
                }
                (StatementKind::Directive { directive, .. }, _) => {
                    outline.directive(directive, span, depth, &mut current);
                }
                _ => {}
            }
        }
        outline
    }

    fn directive(
        &mut self,
        directive: Directive<'a>,
        span: Span,
        depth: usize,
        current: &mut Option<Function<'a>>,
    ) {
        let offset = span.start;
        match directive {
            Directive::Function(head) if depth == 0 => {
                let (location, caller) = (None, None);
                self.locs.push(Loc {
                    offset,
                    location,
                    caller,
                });
                *current = (!head.has_semicolon).then(|| Function {
                    head: *head,
                    body: span,
                    callees: Vec::new(),
                    has_error: false,
                });
            }
            Directive::Tuning(tuning) => {
                if let Some(function) = current {
                    function.head.tuning.extend(tuning);
                }
            }
            Directive::Variables(variables) if depth == 0 => {
                for declarator in &variables.declarators {
                    let variable = Variable::new(&variables, declarator, 0);
                    self.variables.insert(variable.name, variable);
                }
            }
            Directive::File { number, name, .. } => {
                self.files.insert(number, name.text.trim_matches('"'));
            }
            Directive::Loc { location, inlining } => self.locs.push(Loc {
                offset,
                location: Some(location),
                caller: inlining.map(|it| it.caller),
            }),
            _ => {}
        }
    }

    fn add_function(&mut self, mut function: Function<'a>, end: usize) {
        if !function.has_error {
            function.body.end = end;
            let name = function.head.name.text;
            self.by_name.insert(name, self.functions.len());
            self.functions.push(function);
        }
    }

    /// The kernels, and the functions that nothing calls, which reach a statement that may be asynchronous.
    pub fn roots(&self) -> Vec<usize> {
        let mut callers = vec![Vec::new(); self.functions.len()];
        let mut pending = Vec::new();
        for (index, function) in self.functions.iter().enumerate() {
            for &callee in function
                .callees
                .iter()
                .filter_map(|it| self.by_name.get(it))
            {
                callers[callee].push(index);
            }
            if may_be_asynchronous(&self.text[function.body.range()]) {
                pending.push(index);
            }
        }
        let (mut is_seen, mut roots) = (vec![false; callers.len()], Vec::new());
        while let Some(index) = pending.pop() {
            if std::mem::replace(&mut is_seen[index], true) {
                continue;
            }
            if callers[index].is_empty() || self.functions[index].head.kind == FunctionKind::Kernel
            {
                roots.push(index);
            }
            pending.extend(&callers[index]);
        }
        roots.sort_unstable();
        roots
    }
}
