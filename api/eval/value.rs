//! The way from a value to the words that an operation reads.

use anyhow::{Result, bail, ensure};
use ptxgen_forms::number::{Element, Type};
use ptxgen_forms::{Port, WARP_SIZE};
use ptxgen_isa_model::Operand;

use super::number::Number;
use super::request::Value;
use super::statement::Modifiers;
use super::truth_table;
use crate::words::counted;

/// A value once it is read.
#[derive(Clone)]
pub(super) struct Given {
    pub numbers: Vec<Number>,
    pub modifiers: Modifiers,
}

impl Given {
    pub fn read(value: &Value, port: &Port) -> Result<Self> {
        let plain = |numbers| Self {
            numbers,
            modifiers: Modifiers::default(),
        };
        let text = match value {
            Value::Numbers(numbers) => return Ok(plain(numbers.clone())),
            Value::Text(text) => text.trim(),
            Value::Matrix(_) => bail!("only a matrix product takes a matrix"),
            Value::Array(_) => bail!("it is an array, which only `eval_arrays` accepts"),
        };
        if port.name == truth_table::OPERAND && text.parse::<Number>().is_err() {
            return Ok(plain(vec![Number::Bits(truth_table::of(text)?.into())]));
        }
        ensure!(
            !text.ends_with(','),
            "it ends with a comma; put blanks between operands, and commas with no blanks between lanes"
        );
        let (sign, text) = match text.strip_prefix('!') {
            Some(rest) => (Some('!'), rest),
            None => (None, text),
        };
        let (text, selector) = match text.rsplit_once('.') {
            Some((rest, selector)) if selector.starts_with(['b', 'h']) => {
                (rest, Some(selector.to_owned()))
            }
            _ => (text, None),
        };
        let numbers = match text {
            "laneid" | "%laneid" => (0..WARP_SIZE as i128).map(Number::Integer).collect(),
            _ => text.split(',').map(str::parse).collect::<Result<_>>()?,
        };
        let modifiers = Modifiers { selector, sign };
        Ok(Self { numbers, modifiers })
    }

    /// A column for each word of the port, with an entry for each thread.
    pub fn columns(
        &self,
        port: &Port,
        operand: Option<&Operand>,
        threads: usize,
    ) -> Result<Vec<Vec<u64>>> {
        let count = self.numbers.len();
        let is_for_each_thread = threads > 1 && count > 0 && count.is_multiple_of(threads);
        ensure!(
            threads == 1 || is_for_each_thread || count == 1 || count == lanes_of(port),
            "it has {}; give one for all threads, or one for each of {threads}",
            counted(count, "number")
        );
        let mut columns = vec![Vec::with_capacity(threads); port.words()];
        for thread in 0..threads {
            let numbers = if is_for_each_thread {
                let share = count / threads;
                &self.numbers[thread * share..][..share]
            } else {
                &self.numbers[..]
            };
            let mut words = Vec::new();
            for register in registers(numbers, port, operand)? {
                check_range(register, operand)?;
                words.push(register as u64);
                if port.value_type.bits() > 64 {
                    words.push((register >> 64) as u64);
                }
            }
            for (column, word) in columns.iter_mut().zip(words) {
                column.push(word);
            }
        }
        Ok(columns)
    }
}

fn lanes_of(port: &Port) -> usize {
    port.registers * port.value_type.lanes as usize
}

/// The registers of one thread's input.
fn registers(numbers: &[Number], port: &Port, operand: Option<&Operand>) -> Result<Vec<u128>> {
    let value_type = port.value_type;
    let width = value_type.bits();
    if numbers.len() == lanes_of(port) {
        let each_register = numbers.chunks(value_type.lanes as usize);
        return each_register.map(|it| packed(it, value_type)).collect();
    }
    if numbers.len() == port.registers {
        // A video instruction has lanes, although the type of its operand is one integer.
        let declared = operand.and_then(|it| Type::named(&it.value_type));
        let whole_type = match declared {
            Some(declared) if declared.lanes == 1 && declared.bits() == width => Some(declared),
            _ if numbers.iter().all(Number::is_raw) => Some(Type::scalar(Element::Bits, width)),
            _ => None,
        };
        if let Some(whole_type) = whole_type {
            return numbers.iter().map(|it| it.lane_of(whole_type)).collect();
        }
    }
    if let [number @ Number::Bits(bits)] = numbers {
        let bits = number.raw(*bits, width * port.registers as u32)?;
        let register = |index| bits.unbounded_shr(index * width) & (u128::MAX >> (128 - width));
        return Ok((0..port.registers as u32).map(register).collect());
    }
    let given = counted(numbers.len(), "number");
    match lanes_of(port) {
        1 => bail!("it has {given}, and must have one"),
        lanes => bail!(
            "it has {given}; give its {lanes} lanes with commas between them, or its bits as 0x…"
        ),
    }
}

fn packed(lanes: &[Number], value_type: Type) -> Result<u128> {
    let mut register = 0;
    for (index, number) in (0..).zip(lanes) {
        register |= number.lane_of(value_type)? << (index * value_type.lane_bits);
    }
    Ok(register)
}

pub(super) fn check_range(register: u128, operand: Option<&Operand>) -> Result<()> {
    let constant = operand.filter(|it| !it.is_register());
    let Some(range) = constant.and_then(|it| it.range.as_ref()) else {
        return Ok(());
    };
    ensure!(
        i64::try_from(register).is_ok_and(|value| range.contains(value)),
        "{register} does not fit: the range is {range}"
    );
    Ok(())
}
