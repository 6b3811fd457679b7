//! Evaluates a form on arrays, element by element, with NumPy's broadcasting.

use std::ops::Range;

use anyhow::{Context, Result, anyhow, bail, ensure};
use itertools::Itertools;
use ptxgen_forms::number::{Element, Type};
use ptxgen_forms::{Operation, Port, WARP_SIZE};
use ptxgen_isa_model::{Operand, Target};
use rayon::prelude::*;

use super::candidate::{self, Candidate, Candidates};
use super::elements::{Collector, Elements, ResultType};
use super::request::Value;
use super::scalar;
use super::value::{Given, check_range};
use crate::notices::Notices;
use crate::npy::Array;

/// So many threads are computed at once. They are whole warps, and their columns fit the cache.
const BATCH: usize = 32 * WARP_SIZE;
/// The cores share out so many threads at a time.
const ROUND: usize = 256 * BATCH;

/// One input's values.
enum Source<'a> {
    /// The columns of one thread, or of one warp.
    Repeated(Vec<Vec<u64>>),
    Array(ArraySource<'a>),
}

struct ArraySource<'a> {
    elements: Elements<'a>,
    /// The array's shape, without any last axis of lanes.
    shape: &'a [u64],
    /// What the elements of one register are converted to.
    register: Type,
    port: &'a Port,
    operand: Option<&'a Operand>,
}

/// Gives an array for each result. The notes on the results become notices.
pub(super) fn evaluate(
    candidates: &Candidates,
    values: &[Value],
    target: Option<Target>,
    result_type: ResultType,
    notices: &Notices,
) -> Result<Vec<Array>> {
    let (candidate, values) = scalar::choose(candidates, values, target)?;
    run(candidate, &values, result_type, notices)
        .map_err(|error| anyhow!("{error:#}{}", candidate.operands()))
}

fn run(
    candidate: &Candidate,
    values: &[Value],
    result_type: ResultType,
    notices: &Notices,
) -> Result<Vec<Array>> {
    let (form, is_warp_wide) = (&candidate.form, candidate.operation.is_warp_wide());
    let (mut modifiers, mut sources) = (candidate.modifiers.clone(), Vec::new());
    for (port, value) in candidate.operation.inputs().iter().zip(values) {
        let place = candidate.place_of(port);
        let operand = place.map(|place| &form.signature.operands[place]);
        let mut read = || {
            if let Value::Array(array) = value {
                return ArraySource::new(array, port, operand).map(Source::Array);
            }
            let given = Given::read(value, port)?;
            let columns = given.columns(port, operand, scalar::threads_of(candidate))?;
            scalar::add_modifiers(given.modifiers, place.map(|place| &mut modifiers[place]))?;
            Ok(Source::Repeated(columns))
        };
        sources.push(read().with_context(|| format!("operand {}", port.name))?);
    }
    scalar::check_required_selectors(form, &modifiers)?;
    let operation = candidate::decode(form, &modifiers)?;
    if let Some(reason) = operation.inexactness() {
        notices.warn(reason);
    }
    let shape = common_shape(&sources, is_warp_wide)?;
    compute(&operation, &sources, &shape, result_type, notices)
}

fn compute(
    operation: &Operation,
    sources: &[Source<'_>],
    shape: &[u64],
    result_type: ResultType,
    notices: &Notices,
) -> Result<Vec<Array>> {
    let count = (shape.iter()).fold(1usize, |count, &size| count.saturating_mul(size as usize));
    let collector = |port: &Port| {
        let registers = count.saturating_mul(port.registers);
        Collector::new(port.value_type, registers, result_type)
    };
    let mut collectors: Vec<_> = operation.results().iter().map(collector).try_collect()?;
    for first in (0..count).step_by(ROUND) {
        let starts = (first..count.min(first + ROUND))
            .step_by(BATCH)
            .collect_vec();
        let compute =
            |start| Batch::new(operation, sources, shape, start..count.min(start + BATCH));
        for batch in starts.into_par_iter().map(compute).collect::<Vec<_>>() {
            let Batch { results, remarks } = batch?;
            let mut rest = &results[..];
            for (port, collector) in operation.results().iter().zip(&mut collectors) {
                let (columns, later) = rest.split_at(port.words());
                collect(columns, port, collector);
                rest = later;
            }
            for remark in remarks {
                notices.warn(remark);
            }
        }
    }
    let array = |(port, collector): (&Port, Collector)| {
        let lanes = (port.registers * collector.lanes()) as u64;
        let mut shape = shape.to_vec();
        if lanes > 1 {
            shape.push(lanes);
        }
        collector.into_array(shape)
    };
    let results = operation.results().iter().zip(collectors);
    Ok(results.map(array).collect())
}

/// What some threads compute.
struct Batch {
    /// A column for each word of the results.
    results: Vec<Vec<u64>>,
    remarks: Vec<&'static str>,
}

impl Batch {
    fn new(
        operation: &Operation,
        sources: &[Source<'_>],
        shape: &[u64],
        threads: Range<usize>,
    ) -> Result<Self> {
        let mut inputs = Vec::new();
        for source in sources {
            inputs.extend(source.columns(threads.clone(), shape)?);
        }
        let inputs = inputs.iter().map(Vec::as_slice).collect_vec();
        let mut remarks = Vec::new();
        for thread in 0..threads.len() {
            if let Some(remark) = operation.remark(&inputs, thread)?
                && !remarks.contains(&remark.text)
            {
                remarks.push(remark.text);
            }
        }
        let results = operation.evaluate_all(&inputs)?;
        Ok(Self { results, remarks })
    }
}

fn collect(columns: &[Vec<u64>], port: &Port, collector: &mut Collector) {
    if let [column] = columns {
        return collector.extend(column);
    }
    let words_in_a_register = port.words() / port.registers;
    for thread in 0..columns[0].len() {
        for words in columns.chunks(words_in_a_register) {
            let high = words.get(1).map_or(0, |column| column[thread]);
            collector.push(u128::from(high) << 64 | u128::from(words[0][thread]));
        }
    }
}

/// The shape that all the arrays broadcast to. The last axis of a warp-wide form has the threads.
fn common_shape(sources: &[Source<'_>], is_warp_wide: bool) -> Result<Vec<u64>> {
    let mut common: Vec<u64> = Vec::new();
    for source in sources {
        let Source::Array(ArraySource { shape, port, .. }) = source else {
            continue;
        };
        let earlier = common.clone();
        while common.len() < shape.len() {
            common.insert(0, 1);
        }
        for (size, &given) in common.iter_mut().rev().zip(shape.iter().rev()) {
            ensure!(
                *size == given || *size == 1 || given == 1,
                "operand {}: its shape {shape:?} does not broadcast with the shape {earlier:?} of the operands before it",
                port.name
            );
            if given != 1 {
                *size = given;
            }
        }
    }
    if is_warp_wide {
        let threads = match common.pop() {
            None | Some(1) => WARP_SIZE as u64,
            Some(threads) => threads,
        };
        ensure!(
            threads.is_multiple_of(WARP_SIZE as u64),
            "the last axis has the threads of whole warps, so its size must be a multiple of {WARP_SIZE}, and not {threads}"
        );
        common.push(threads);
    }
    Ok(common)
}

impl Source<'_> {
    /// A column for each word of the input, with an entry for each of some threads.
    fn columns(&self, threads: Range<usize>, shape: &[u64]) -> Result<Vec<Vec<u64>>> {
        match self {
            Self::Repeated(columns) => {
                let repeat = |column: &Vec<u64>| column.repeat(threads.len() / column.len());
                Ok(columns.iter().map(repeat).collect())
            }
            Self::Array(array) => array.columns(threads, shape),
        }
    }
}

impl<'a> ArraySource<'a> {
    fn new(array: &'a Array, port: &'a Port, operand: Option<&'a Operand>) -> Result<Self> {
        let (elements, of_port) = (Elements::of(array)?, port.value_type);
        // A video instruction has lanes, although the type of its operand is one integer.
        let declared = operand.and_then(|it| Type::named(&it.value_type));
        let declared = declared.filter(|it| it.lanes == 1 && it.bits() == of_port.bits());
        let register = match declared {
            _ if of_port.lanes == 1 || elements.stored.bits() == of_port.lane_bits => of_port,
            _ if elements.stored == Type::scalar(Element::Bits, of_port.bits()) => elements.stored,
            Some(declared) => declared,
            None => of_port,
        };
        let lanes = port.registers as u64 * u64::from(register.lanes);
        let shape = match array.shape.split_last() {
            _ if lanes == 1 => &array.shape[..],
            Some((&last, rest)) if last == lanes => rest,
            _ => bail!(
                "its shape is {:?}; give it a last axis of {lanes} for the lanes, or give the bits of whole registers",
                array.shape
            ),
        };
        Ok(Self {
            elements,
            shape,
            register,
            port,
            operand,
        })
    }

    fn columns(&self, threads: Range<usize>, common: &[u64]) -> Result<Vec<Vec<u64>>> {
        let mut indices = threads.collect_vec();
        if self.shape != common {
            for index in &mut indices {
                *index = self.index_within(*index, common);
            }
        }
        let mut columns = Vec::new();
        for register in 0..self.port.registers {
            if let Some(column) = self.usual_column(&indices, register) {
                columns.push(column);
                continue;
            }
            let mut all = Vec::new();
            for &index in &indices {
                let subject = || format!("operand {}, element {index}", self.port.name);
                let bits = self.register_at(index * self.port.registers + register);
                all.push(bits.with_context(subject)?);
            }
            for word in 0..self.register.bits().div_ceil(64) {
                columns.push(all.iter().map(|it| (it >> (64 * word)) as u64).collect());
            }
        }
        Ok(columns)
    }

    /// One of the port's registers for each of some elements, unless any needs the care of [`Self::register_at`].
    fn usual_column(&self, indices: &[usize], register: usize) -> Option<Vec<u64>> {
        if self.operand.is_some_and(|it| !it.is_register()) {
            return None;
        }
        let (registers, lanes) = (self.port.registers, self.register.lanes as usize);
        if registers * lanes == 1 {
            return self.elements.usual_lanes(indices, self.register);
        }
        let mut column = vec![0; indices.len()];
        for lane in 0..lanes {
            let of_lane = |index: &usize| (index * registers + register) * lanes + lane;
            let indices = indices.iter().map(of_lane).collect_vec();
            let values = self.elements.usual_lanes(&indices, self.register)?;
            for (word, value) in column.iter_mut().zip(values) {
                *word |= value << (lane as u32 * self.register.lane_bits);
            }
        }
        Some(column)
    }

    fn register_at(&self, index: usize) -> Result<u128> {
        let (mut bits, lanes) = (0, self.register.lanes as usize);
        for lane in 0..lanes {
            let value = self.elements.lane(index * lanes + lane, self.register)?;
            bits |= value << (lane as u32 * self.register.lane_bits);
        }
        check_range(bits, self.operand)?;
        Ok(bits)
    }

    /// The index in this array of the element that has `index` in the common shape.
    fn index_within(&self, mut index: usize, common: &[u64]) -> usize {
        let (mut within, mut stride) = (0, 1);
        for (&array_size, &size) in self.shape.iter().rev().zip(common.iter().rev()) {
            if array_size > 1 {
                within += index % size as usize * stride;
                stride *= size as usize;
            }
            index /= size as usize;
        }
        within
    }
}
