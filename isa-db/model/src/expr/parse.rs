//! Text to an expression tree, with C's precedence.

use ptxgen_syntax::SpellingRef;

use super::tree::{Function, Node, Operator, Variable};

/// Binary operators from the loosest to the tightest; within a level, longer signs first.
const LEVELS: [&[(&str, Operator)]; 5] = [
    &[("||", Operator::Or)],
    &[("&&", Operator::And)],
    &[
        ("==", Operator::Equal),
        ("!=", Operator::NotEqual),
        ("<=", Operator::LessEqual),
        (">=", Operator::GreaterEqual),
        ("<", Operator::Less),
        (">", Operator::Greater),
    ],
    &[("+", Operator::Add), ("-", Operator::Subtract)],
    &[("*", Operator::Multiply), ("/", Operator::Divide)],
];

/// Bounds the depth of the tree, which evaluation recurses over.
const MAX_TERMS: usize = 500;

pub(super) fn parse(text: &str) -> Result<Node, String> {
    let mut parser = Parser {
        rest: text,
        terms: 0,
    };
    let node = parser.conditional()?;
    match parser.rest.trim() {
        "" => Ok(node),
        rest => Err(format!("expected an operator before `{rest}`")),
    }
}

struct Parser<'a> {
    rest: &'a str,
    terms: usize,
}

impl<'a> Parser<'a> {
    fn eat(&mut self, sign: &str) -> bool {
        let Some(rest) = self.rest.trim_start().strip_prefix(sign) else {
            return false;
        };
        self.rest = rest;
        true
    }

    fn expect(&mut self, sign: &str) -> Result<(), String> {
        if self.eat(sign) {
            Ok(())
        } else {
            Err(format!("expected `{sign}` before `{}`", self.rest.trim()))
        }
    }

    /// A word or a run of qualifiers. A lone `:` ends it unless a digit follows, as in `.sp::2:4`.
    fn word(&mut self) -> Result<&'a str, String> {
        let text = self.rest.trim_start();
        let dotted = text.starts_with('.');
        let bytes = text.as_bytes();
        let mut end = 0;
        loop {
            end += match bytes[end..] {
                [b':', b':', ..] => 2,
                [b':', b'0'..=b'9', ..] | [b'*', ..] if dotted => 1,
                [byte, ..] if byte.is_ascii_alphanumeric() || b"_.%".contains(&byte) => 1,
                _ => break,
            };
        }
        let (word, rest) = text.split_at(end);
        self.rest = rest;
        if word.is_empty() {
            Err(format!("expected a term before `{rest}`"))
        } else {
            Ok(word)
        }
    }

    fn list<T>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Result<T, String>,
    ) -> Result<Vec<T>, String> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        self.expect(")").map(|()| items)
    }

    fn conditional(&mut self) -> Result<Node, String> {
        let condition = self.binary(0)?;
        if !self.eat("?") {
            return Ok(condition);
        }
        let then = self.conditional()?;
        self.expect(":")?;
        Ok(Node::If(
            condition.into(),
            then.into(),
            self.conditional()?.into(),
        ))
    }

    fn binary(&mut self, level: usize) -> Result<Node, String> {
        let Some(operators) = LEVELS.get(level) else {
            return self.unary();
        };
        let mut left = self.binary(level + 1)?;
        while let Some(&(_, operator)) = operators.iter().find(|(sign, _)| self.eat(sign)) {
            left = Node::Binary(operator, left.into(), self.binary(level + 1)?.into());
        }
        Ok(left)
    }

    fn unary(&mut self) -> Result<Node, String> {
        self.terms += 1;
        if self.terms > MAX_TERMS {
            return Err(format!("it has more than {MAX_TERMS} terms"));
        }
        if self.eat("!") {
            return Ok(Node::Not(self.unary()?.into()));
        }
        let term = self.term()?;
        if !self.eat("in (") {
            return Ok(term);
        }
        let patterns = self.list(|parser| Ok(parser.word()?.trim_start_matches('.').to_owned()))?;
        Ok(Node::In(term.into(), patterns))
    }

    fn term(&mut self) -> Result<Node, String> {
        if self.eat("(") {
            let inner = self.conditional()?;
            return self.expect(")").map(|()| inner);
        }
        let word = self.word()?;
        if word.starts_with('.') {
            let qualifiers = SpellingRef::new(word).qualifier_names();
            return Ok(Node::Qualifiers(qualifiers.map(str::to_owned).collect()));
        }
        if self.eat("(") {
            return self.call(word);
        }
        Ok(match (word.parse(), variable(word)) {
            (Ok(number), _) => Node::Number(number),
            (_, Some(variable)) => Node::Variable(variable),
            _ => Node::Word(word.to_owned()),
        })
    }

    fn call(&mut self, name: &str) -> Result<Node, String> {
        let (function, arity) = match name {
            "has" | "slot" => {
                let argument = self.word()?.to_owned();
                self.expect(")")?;
                return Ok(if name == "has" {
                    Node::Has(argument)
                } else {
                    Node::Slot(argument)
                });
            }
            "bits" => (Function::Bits, 1),
            "wide" => (Function::Wide, 1),
            "pack" => (Function::Pack, 1),
            "ceil" => (Function::Ceil, 2),
            "max" => (Function::Max, 2),
            _ => return Err(format!("there is no function `{name}`")),
        };
        let arguments = self.list(Self::conditional)?;
        if arguments.len() != arity {
            return Err(format!("`{name}` takes {arity} argument(s)"));
        }
        Ok(Node::Call(function, arguments))
    }
}

fn variable(word: &str) -> Option<Variable> {
    let number = |pattern: &'static str, index: usize, default: i64| Variable::Number {
        pattern,
        index,
        default,
    };
    let position = |prefix: &str| {
        word.strip_prefix(prefix)?
            .parse::<usize>()
            .ok()?
            .checked_sub(1)
    };
    Some(match word {
        "opcode" => Variable::Opcode,
        "type" => Variable::LastType,
        "space" => Variable::Space(0),
        "vec" => number("v#", 0, 1),
        "num" => number("x#", 0, 1),
        "dim" => number("#d", 0, 0),
        "m" => number("m#n#k#", 0, 0),
        "n" => number("m#n#k#", 1, 0),
        "k" => number("m#n#k#", 2, 0),
        "kept" => number("sp::#:#", 0, 0),
        "among" => number("sp::#:#", 1, 0),
        _ => position("type")
            .map(Variable::Type)
            .or_else(|| position("space").map(Variable::Space))?,
    })
}
