//! One statement while it is decoded: its qualifiers, and its operands as rows.

use std::any::{Any, TypeId};
use std::sync::Arc;

use itertools::Itertools;
use ptxgen_forms::number::{Element, Type};
use ptxgen_isa_model::Target;
use ptxgen_syntax::{Constant, Instruction, Name, Operand, OperandKind, Sign};

use super::body::{Body, Item};
use super::common::{Common, Decoded, Unsupported, unsupported};
use super::dataflow;
use super::qualifiers::Qualifiers;
use super::rows::Rows;
use super::scopes::{Declared, Register};
use crate::instructions::special::Special;
use crate::module::variable::bits_of;
use crate::program::Op;
use crate::program::dataflow::Flow;
use crate::registers::{Input, Output};

pub(crate) const B64: Type = Type::scalar(Element::Bits, 64);

pub(crate) struct Decoder<'d, 'a> {
    pub instruction: &'d Instruction<'a>,
    pub qualifiers: Qualifiers<'d>,
    pub(super) item: &'d Item<'a>,
    pub(super) body: &'d Body<'a>,
    pub(super) rows: &'d Rows,
    pub(super) common: &'d mut Common<'a>,
    /// The steps that must run first, since they put special registers and the like in spare rows.
    pub(super) preparations: Vec<(Op, Flow)>,
    /// Where the spare rows that the statement has used end.
    pub(super) spare_row: u32,
    pub(super) inexactness: Option<String>,
    /// The rows of the operands that have been bound.
    pub flow: Flow,
    /// How many words the inputs have had.
    words_bound: usize,
}

impl<'d, 'a> Decoder<'d, 'a> {
    pub(super) fn new(
        item: &'d Item<'a>,
        body: &'d Body<'a>,
        rows: &'d Rows,
        common: &'d mut Common<'a>,
    ) -> Self {
        Self {
            instruction: &item.instruction,
            qualifiers: Qualifiers::new(item.instruction.spelling()),
            item,
            body,
            rows,
            common,
            preparations: Vec::new(),
            spare_row: rows.count,
            inexactness: None,
            flow: Flow::default(),
            words_bound: 0,
        }
    }

    pub fn spelling(&self) -> &'d str {
        &self.instruction.spelling
    }

    pub fn opcode(&self) -> &'d str {
        self.instruction.spelling().opcode()
    }

    /// The chip that the runner stands for.
    pub fn chip(&self) -> Target {
        self.common.chip
    }

    /// Says why the statement's results may differ from the GPU's.
    pub fn note_inexactness(&mut self, reason: impl Into<String>) {
        self.inexactness = Some(reason.into());
    }

    /// What `make` gives, which all the statements with the same key share.
    pub fn meaning<T: Any + Send + Sync>(
        &mut self,
        key: &str,
        make: impl FnOnce() -> Decoded<T>,
    ) -> Decoded<Arc<T>> {
        let key = (TypeId::of::<T>(), key.to_owned());
        let known = self.common.meanings.get(&key).cloned();
        if let Some(Ok(meaning)) = known.map(Arc::downcast) {
            return Ok(meaning);
        }
        let meaning = Arc::new(make()?);
        self.common.meanings.insert(key, meaning.clone());
        Ok(meaning)
    }

    pub fn operand(&self, place: usize) -> Decoded<&'d Operand<'a>> {
        let operand = self.instruction.operands.get(place);
        operand.ok_or_else(|| Unsupported("it has too few operands".to_owned()))
    }

    pub fn constant(&mut self, value: u64) -> Input {
        self.common.constant(value)
    }

    /// The value of an operand that must be an integer constant.
    pub fn integer(&self, operand: &Operand<'_>) -> Decoded<i64> {
        match operand.kind {
            OperandKind::Constant(Constant::Integer(value)) => Ok(value),
            _ => unsupported("one of its operands must be an integer constant"),
        }
    }

    /// Whether no other instruction names the register that an operand writes.
    pub fn is_unused(&self, operand: &Operand<'_>) -> bool {
        let register = operand.name().and_then(|name| self.register(name));
        register.is_none_or(|it| self.rows.named_once.contains(&it.id))
    }

    /// The width of the register that an operand names, which is 1 for a predicate.
    pub fn register_bits(&self, operand: &Operand<'_>) -> Option<u16> {
        Some(self.register(operand.name()?)?.element.bits)
    }

    /// The length of a vector, in braces or in a register. Any other operand has one element.
    pub fn elements(&self, operand: &Operand<'_>) -> usize {
        match &operand.kind {
            OperandKind::Vector(elements) => elements.len(),
            OperandKind::Name(name) if name.selector.is_none() => {
                self.register(name).map_or(1, |it| it.elements as usize)
            }
            _ => 1,
        }
    }

    /// The part of a register that a video instruction's operand selects, such as `b0`.
    pub fn selector(&self, operand: &'d Operand<'a>) -> Option<&'a str> {
        let name = operand.name()?;
        match self.register(name)?.elements {
            1 => name.selector,
            _ => None,
        }
    }

    /// The special register that an operand is, or each of them for a vector such as `%tid`.
    pub fn specials(&self, operand: &Operand<'_>) -> Decoded<Vec<Special>> {
        match operand.name() {
            Some(name) if self.body.resolve(self.item, name).is_none() => {
                Special::named(name.text, name.selector.and_then(component))
            }
            _ => Ok(Vec::new()),
        }
    }

    /// The operand at a place, as one word of at most 64 bits.
    pub fn input_at(&mut self, place: usize, value_type: Type) -> Decoded<Input> {
        self.input(self.operand(place)?, value_type)
    }

    pub fn output_at(&mut self, place: usize) -> Decoded<Output> {
        self.output(self.operand(place)?)
    }

    pub fn input(&mut self, operand: &Operand<'_>, value_type: Type) -> Decoded<Input> {
        only(self.inputs(operand, value_type)?)
    }

    pub fn output(&mut self, operand: &Operand<'_>) -> Decoded<Output> {
        only(self.outputs(operand, B64)?)
    }

    /// An operand's words: one for each element of a vector, or two for each of 128 bits.
    pub fn inputs(&mut self, operand: &Operand<'_>, value_type: Type) -> Decoded<Vec<Input>> {
        let words = self.words_read(operand, value_type)?;
        for &word in &words {
            let is_predicate = value_type == Type::PREDICATE;
            self.flow.add_read(word, self.words_bound, is_predicate);
            self.words_bound += 1;
        }
        Ok(words)
    }

    pub(super) fn words_read(
        &mut self,
        operand: &Operand<'_>,
        value_type: Type,
    ) -> Decoded<Vec<Input>> {
        let name = match &operand.kind {
            OperandKind::Name(name) => name,
            OperandKind::Vector(elements) => {
                let words = elements.iter().map(|it| self.words_read(it, value_type));
                return words.flatten_ok().collect();
            }
            OperandKind::Constant(constant) => return self.constant_words(*constant, value_type),
            OperandKind::Element(_) => return Ok(vec![self.address_of(operand)?]),
            _ => return unsupported("one of its operands is no value"),
        };
        let words = match self.body.resolve(self.item, name) {
            Some(Declared::Register(register)) => {
                let words = self.words_of(register, name, value_type)?;
                words.into_iter().map(Output::as_input).collect()
            }
            Some(_) => return Ok(vec![self.address_of(operand)?]),
            None => {
                let specials = self.specials(operand)?.into_iter();
                specials
                    .map(|it| self.prepare(&[], |spare| it.read_into(spare)))
                    .collect_vec()
            }
        };
        match (name.sign, name.offset, &words[..]) {
            (Some(Sign::Not), _, &[predicate]) => Ok(vec![self.prepare_from(predicate, |it| !it)]),
            (_, Some(Constant::Integer(offset)), &[base]) => {
                Ok(vec![self.prepare_from(base, move |it| {
                    it.wrapping_add_signed(offset)
                })])
            }
            _ => Ok(words),
        }
    }

    /// The words that an operand receives. The sink `_` takes as many as one register of the type.
    pub fn outputs(&mut self, operand: &Operand<'_>, value_type: Type) -> Decoded<Vec<Output>> {
        match &operand.kind {
            OperandKind::Vector(elements) => {
                let words = elements.iter().map(|it| self.outputs(it, value_type));
                words.flatten_ok().collect()
            }
            OperandKind::Name(name) if name.text == "_" => {
                Ok(vec![Output::SINK; words_in(value_type)])
            }
            OperandKind::Name(name) if let Some(register) = self.register(name) => {
                let words = self.words_of(register, name, value_type)?;
                for &word in &words {
                    self.flow.add_write(word, register.element.bits);
                }
                Ok(words)
            }
            _ => unsupported("one of its results is no register"),
        }
    }

    pub(super) fn register(&self, name: &Name<'_>) -> Option<Register> {
        match self.body.resolve(self.item, name)? {
            Declared::Register(register) => Some(register),
            _ => None,
        }
    }

    pub(super) fn words_of(
        &self,
        register: Register,
        name: &Name<'_>,
        value_type: Type,
    ) -> Decoded<Vec<Output>> {
        let mut elements = 0..register.elements;
        if let (Some(selector), 2..) = (name.selector, register.elements) {
            match component(selector).map(|it| it as u32) {
                Some(component) if elements.contains(&component) => {
                    elements = component..component + 1
                }
                _ => return unsupported(format!("`{}` has no element `.{selector}`", name.text)),
            }
        }
        let (first, rows) = (self.rows.first_row(register), register.rows_in_element());
        let words = rows.div_ceil(2).min(words_in(value_type) as u32);
        let places = elements.cartesian_product(0..words);
        let word = |(element, word): (u32, u32)| Output {
            row: first + element * rows + 2 * word,
            is_wide: rows > 1,
        };
        Ok(places.map(word).collect())
    }

    fn constant_words(&mut self, constant: Constant, value_type: Type) -> Decoded<Vec<Input>> {
        let bits = match (value_type.element, bits_of(constant, value_type.lane_bits)) {
            (Element::Predicate, Some(bits)) => u64::from(bits != 0).wrapping_neg(),
            (_, Some(bits)) => bits,
            (_, None) => return unsupported(format!("one of its constants is no `.{value_type}`")),
        };
        let words = [bits, 0].into_iter().take(words_in(value_type));
        Ok(words.map(|word| self.constant(word)).collect())
    }

    /// Adds a step before the statement's own, which fills a spare register of 64 bits from some sources.
    pub(super) fn prepare(&mut self, sources: &[Input], fill: impl FnOnce(Output) -> Op) -> Input {
        let spare = Output {
            row: self.spare_row,
            is_wide: true,
        };
        self.spare_row += 2;
        let flow = dataflow::of_preparation(sources, spare);
        self.preparations.push((fill(spare), flow));
        spare.as_input()
    }

    pub(super) fn prepare_from(
        &mut self,
        from: Input,
        change: impl Fn(u64) -> u64 + Send + Sync + 'static,
    ) -> Input {
        self.prepare(&[from], |spare| {
            Op::act(move |context| {
                let values = context.registers.read_wide(from).map(&change);
                context.registers.write_wide(spare, &values);
                Ok(())
            })
        })
    }

    /// The instructions that the statement can branch to. Their steps are known only once the function is decoded.
    pub fn targets(&self) -> Decoded<Vec<usize>> {
        let targets = self.body.targets_of(self.item);
        targets.ok_or_else(|| Unsupported("it names a label that is not there".to_owned()))
    }
}

/// The index of the element that a selector names in a vector.
fn component(selector: &str) -> Option<usize> {
    ["xyzw", "rgba"]
        .iter()
        .find_map(|names| names.find(selector))
}

fn words_in(value_type: Type) -> usize {
    value_type.bits().div_ceil(64) as usize
}

fn only<T>(words: Vec<T>) -> Decoded<T> {
    let word = words.into_iter().exactly_one();
    word.or_else(|_| unsupported("one of its operands is a vector, where one value belongs"))
}
