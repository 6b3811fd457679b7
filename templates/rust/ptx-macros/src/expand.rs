//! Writes `ptx!` as a function like the named ones, and a call of it. So rustc checks types and safety as for those.

use proc_macro::{Delimiter, TokenStream};

use crate::binding::{Binding, Slot};
use crate::call::Call;
use crate::diagnose::diagnose;
use crate::table::{Form, Found, OwnFloor, Table};
use crate::tokens::{Error, Text, Tokens};

pub fn expand(call: Call) -> Result<TokenStream, Error> {
    let parts: Vec<_> = call.spelling().split('.').collect();
    let found = Table::of(parts[0]).and_then(|table| table.find(&parts));
    let found = found.ok_or_else(|| call.form.error(diagnose(call.spelling())))?;
    let Form {
        binding,
        needs,
        own_floors,
    } = choose(&found, &call)?;

    let mut function = Function::new(binding);
    match (&binding.mask, &call.mask) {
        (Some(slot), selector) => function.select(slot, selector.as_ref(), &call.form)?,
        (None, Some(selector)) => {
            return Err(selector.error("the result of this form takes no selector"));
        }
        (None, None) => {}
    }
    let mut constants = Tokens::new(if binding.generics.starts_with('T') {
        "_,"
    } else {
        ""
    });
    let (mut offsets, mut arguments) = (Tokens::default(), Tokens::default());
    for (slot, operand) in binding.slots.iter().zip(&call.operands) {
        function.select(slot, operand.selector.as_ref(), &call.form)?;
        for floor in own_floors.iter().filter(|floor| floor.operand == slot.name) {
            function.require(floor, slot, operand.selector.as_ref());
        }
        if slot.kind == "constant" {
            constants = constants
                .group(Delimiter::Brace, &operand.tokens[..])
                .text(",");
            continue;
        }
        let (value, offset) = if slot.kind == "address" {
            operand.address()
        } else {
            (operand.tokens.clone(), vec![])
        };
        arguments = arguments.then(&value[..]).text(",");
        if !offset.is_empty() {
            function.offset(slot);
            // A lone const parameter is a valid argument, but no expression of one is.
            let skip = usize::from(offset[0].to_string() == "+");
            offsets = offsets.group(Delimiter::Brace, &offset[skip..]).text(",");
        }
    }
    if let Some(guard) = &call.guard {
        function.guard();
        arguments = arguments.then(&guard[..]);
    }

    let name = format!(
        "ptx_{}",
        found
            .spelling
            .to_ascii_lowercase()
            .replace(|c: char| !c.is_ascii_alphanumeric(), "_")
    );
    let module = Tokens::new("use")
        .then(&[call.root][..])
        .text("::__private::*;");
    let module = module.text(&format!(
        "self::require! {{ {needs} {:?} }}",
        found.spelling
    ));
    let module = module.text(&function.source(&name, &found.spelling));
    let block = Tokens::new("mod __ptx").group(Delimiter::Brace, module);
    let block = block
        .text(&format!("__ptx::{name}::<"))
        .then(constants)
        .then(offsets)
        .text(">");
    Ok(Tokens::default()
        .group(
            Delimiter::Brace,
            block.group(Delimiter::Parenthesis, arguments),
        )
        .0)
}

/// The plainest form that has the words and the number of operands given.
fn choose<'a>(found: &'a Found, call: &Call) -> Result<&'a Form, Error> {
    let words = call.words();
    let fits = |binding: &Binding| {
        binding.slots.len() == call.operands.len()
            && words.iter().all(|word| binding.words.contains(word))
    };
    let fitting: Vec<_> = found
        .forms
        .iter()
        .filter(|form| fits(&form.binding))
        .collect();
    let is_within = |a: &Binding, b: &Binding| a.words.iter().all(|word| b.words.contains(word));
    let plainest = fitting.iter().find(|form| {
        fitting
            .iter()
            .all(|other| is_within(&form.binding, &other.binding))
    });
    plainest.copied().ok_or_else(|| {
        let usages: Vec<_> = found
            .forms
            .iter()
            .map(|form| form.binding.usage(&found.spelling))
            .collect();
        let how_many = if fitting.is_empty() {
            "no"
        } else {
            "more than one"
        };
        let (form, count) = (&call.form.text, call.operands.len());
        call.form.error(format!(
            "`{form}` has {how_many} form with {count} operand(s); write\n{}",
            usages.join("\nor ")
        ))
    })
}

/// A binding, as this call fills its holes.
struct Function {
    is_unsafe: bool,
    generics: Vec<String>,
    parameters: Vec<String>,
    result_type: String,
    run: String,
    result: String,
}

impl Function {
    fn new(binding: &Binding) -> Self {
        let list = |text: &str| {
            if text.is_empty() {
                Vec::new()
            } else {
                vec![text.to_owned()]
            }
        };
        Self {
            is_unsafe: binding.is_unsafe,
            generics: list(binding.generics),
            parameters: list(binding.parameters),
            result_type: binding.result_type.to_owned(),
            run: binding.run.to_owned(),
            result: binding.result.to_owned(),
        }
    }

    fn select(&mut self, slot: &Slot, given: Option<&Text>, form: &Text) -> Result<(), Error> {
        let text = given.map_or("", |given| &given.text);
        let (sign, selector) = text
            .strip_prefix('-')
            .map_or(("", text), |selector| ("-", selector));
        let (name, choices) = (slot.name, slot.selectors.join("`, `"));
        let fault = match selector {
            _ if sign == "-" && !slot.takes_minus => format!("`{name}` cannot be negated"),
            "" if slot.needs_selector => {
                format!("`{name}` needs a selector after `=>`: one of `{choices}`")
            }
            ".b1024" if slot.takes(selector) => {
                "ptxas reads `.b1024` as a type: order the bytes another way".to_owned()
            }
            _ if selector.is_empty() || slot.takes(selector) => {
                let place = if slot.kind == "address" {
                    format!("{}]", slot.place)
                } else {
                    slot.place.to_owned()
                };
                if !text.is_empty() {
                    self.run = self
                        .run
                        .replace(&place, &format!("{sign}{place}{selector}"));
                }
                return Ok(());
            }
            _ if choices.is_empty() => format!("`{name}` takes no selector"),
            _ => format!("`{selector}` is no selector of `{name}`: use one of `{choices}`"),
        };
        Err(given.unwrap_or(form).error(fault))
    }

    fn require(&mut self, floor: &OwnFloor, slot: &Slot, selector: Option<&Text>) {
        let OwnFloor {
            operand,
            value,
            needs,
        } = floor;
        if slot.kind == "constant" {
            self.run.insert_str(
                0,
                &format!("self::require_if! {{ {needs} \"$spelling\" {operand} {value} }} "),
            );
        } else if selector.is_some_and(|selector| selector.text == *value) {
            self.run
                .insert_str(0, &format!("self::require! {{ {needs} {value:?} }} "));
        }
    }

    fn offset(&mut self, slot: &Slot) {
        let name = format!("OFFSET_{}", self.generics.len());
        self.run = self.run.replace(
            &format!("[{}]", slot.place),
            &format!("[{}+{{{name}}}]", slot.place),
        );
        self.run = self
            .run
            .replace("$operands", &format!("{name} = const {name}, $operands"));
        self.generics.push(format!("const {name}: i32"));
    }

    fn guard(&mut self) {
        self.parameters.push("ptx_guard: bool".to_owned());
        self.run = (self.run)
            .replace(
                "$guard",
                "{{ .reg .pred ptx_guard; setp.ne.u32 ptx_guard, {guard}, 0; @ptx_guard ",
            )
            .replace("$end", " }}")
            .replace("$operands", "guard = in(reg32) ptx_guard as u32, $operands");
        (self.result_type, self.result) = match self.result_type.as_str() {
            "()" | "!" => ("()".to_owned(), String::new()),
            plain => (
                format!("Option<{plain}>"),
                format!("if ptx_guard {{ Some({}) }} else {{ None }}", self.result),
            ),
        };
    }

    fn source(&self, name: &str, spelling: &str) -> String {
        let Self {
            result_type,
            result,
            ..
        } = self;
        let (generics, parameters) = (self.generics.join(", "), self.parameters.join(", "));
        let run = self
            .run
            .replace("$spelling", spelling)
            .replace("asm!(", "self::asm!(");
        let run = run
            .replace("$guard", "")
            .replace("$end", "")
            .replace("$operands", "");
        let safety = if self.is_unsafe { "unsafe" } else { "" };
        format!(
            "#[inline(always)] pub {safety} fn {name}<{generics}>({parameters}) -> {result_type} {{ \
             self::device! {{ unsafe {{ {run} {result} }} }} }}"
        )
    }
}
