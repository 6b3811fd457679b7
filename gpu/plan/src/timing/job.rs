//! One figure that is wanted: how its benchmark may be written, and whether the machine code is what it claims.

use ptxgen_binding::space::Space;
use ptxgen_gpu_bundle::Benchmark;
use ptxgen_isa_model::timing::MemoryLevel;
use ptxgen_measure::lower::Lowered;
use ptxgen_measure::lower::sass::{Instruction, Listing};

use super::check::{self, Claim};
use super::kernel::SLOTS;
use super::plan::{Plan, Role, Style};
use super::shape::{Measure, Shape};

/// About how many instructions a loop has. A much longer one would not fit the instruction cache.
const LOOP_LENGTH: usize = 128;
/// The number of an SM's registers.
const REGISTERS: usize = 65536;

pub struct Job<'a> {
    pub plan: Plan<'a>,
    pub measure: Measure,
    pub lowered: &'a Lowered,
    /// Why each style that was tried has failed.
    pub faults: Vec<String>,
}

impl Job<'_> {
    pub fn can_try(&self, style: Style) -> bool {
        if style == Style::Separated {
            return self.can_be_separated();
        }
        let can_feed_all = self.plan.linked.is_some() && !self.plan.accesses_memory();
        (can_feed_all || !style.feeds_all()) && !(style.is_guarded() && self.plan.accumulates())
    }

    /// The instruction between must not compete with the form's own. The one for a half runs on the integer pipe.
    fn can_be_separated(&self) -> bool {
        let (plan, single) = (&self.plan, self.single());
        let is_half = plan
            .result
            .is_some_and(|index| plan.operand(index).bits == 16);
        let converts = single
            .iter()
            .any(|it| ["I2F", "F2I", "F2F", "FRND", "MUFU"].contains(&it.base()));
        let is_direct = plan.linked.is_some() && plan.helpers(Style::OneInput) == 0;
        is_direct && (!is_half || converts || self.measure == Measure::Latency)
    }

    fn single(&self) -> Vec<Instruction<'_>> {
        self.lowered
            .sass
            .iter()
            .map(|text| Instruction::parse(text))
            .collect()
    }

    pub fn shape(&self, style: Style) -> Shape {
        let plan = &self.plan;
        let is_slow = plan.accesses_memory()
            || plan.needs.is_serial
            || plan.accumulates()
            || !plan.is_chained();
        let statements = if is_slow {
            16
        } else {
            LOOP_LENGTH / self.lowered.sass.len()
        };
        let length = |chains: usize| {
            (statements / chains)
                .max(1)
                .next_multiple_of(if chains == 1 { 2 * SLOTS } else { SLOTS })
        };
        if self.measure == Measure::Latency {
            let threads = if plan.accumulates() { 128 } else { 32 };
            return Shape {
                threads,
                chains: 1,
                length: length(1),
            };
        }

        let slots = if style.feeds_all() { SLOTS } else { 1 };
        let (results, inputs) = (
            plan.words(plan.outputs.clone()),
            plan.words(plan.inputs.iter().map(|&(index, _)| index)),
        );
        let is_long = self.lowered.sass.len() > LOOP_LENGTH / 16;
        let has_predicates = plan
            .outputs
            .iter()
            .any(|&index| plan.operand(index).bits == 1);
        // ptxas would pack the halves of two chains into one instruction.
        let is_half = plan
            .result
            .is_some_and(|index| plan.operand(index).bits == 16)
            && !plan.accesses_memory();
        let chains = if plan.linked.is_none() || is_long || is_half {
            1
        } else if slots > 1 || has_predicates {
            2
        } else {
            4
        };
        // The rest is for the loop, and for a sequence's own values.
        let registers = chains * slots * results + inputs + 24 + self.lowered.sass.len().min(40);
        let threads = [1024, 512]
            .into_iter()
            .find(|threads| threads * registers <= REGISTERS);
        Shape {
            threads: threads.unwrap_or(256),
            chains,
            length: length(chains),
        }
    }

    pub fn fault_in(&self, listing: &Listing<'_>, kernel: &str, style: Style) -> Option<String> {
        let (plan, shape, single) = (&self.plan, self.shape(style), self.single());
        // With one input, shorter code means that ptxas knows the range of a result, as it does that of `ex2`.
        let shares_results = style.feeds_all() && plan.inputs.len() > 1;
        let claim = |length: usize| Claim {
            single: &single,
            statements: length * shape.chains,
            helpers: plan.helpers(style),
            may_be_shorter: plan.accesses_memory() || !plan.is_chained() || shares_results,
            has_companions: !plan.needs.before.is_empty() || !plan.needs.after.is_empty(),
            is_one_chain: self.measure == Measure::Latency
                && plan.is_chained()
                && !plan.needs.is_serial,
        };
        match (self.measure, &check::timed_loops(listing, kernel)[..]) {
            (Measure::Throughput, [body]) => claim(shape.length).fault(body),
            (Measure::Latency, [baseline, body]) if plan.helpers(style) == 0 => claim(shape.length)
                .fault(body)
                .or_else(|| claim(shape.length / 2).fault(baseline)),
            (Measure::Latency, [baseline, body])
                if baseline.len() > shape.length * plan.helpers(style) =>
            {
                claim(shape.length).fault(body)
            }
            _ => Some("its loops are not as they were written".to_owned()),
        }
    }

    pub fn benchmark(&self, style: Style) -> Benchmark {
        let (plan, shape) = (&self.plan, self.shape(style));
        let is_difference = self.measure == Measure::Latency && plan.helpers(style) == 0;
        let is_data_or_shared = |(_, role): &(usize, Role)| {
            matches!(
                role,
                Role::Data | Role::Address(Space::Shared | Space::SharedCluster)
            )
        };
        let memory = if !plan.accesses_memory() {
            None
        } else if plan.inputs.iter().all(is_data_or_shared) {
            Some(MemoryLevel::Shared)
        } else {
            check::memory_level(&self.single())
        };
        Benchmark {
            threads: shape.threads,
            statements: if is_difference {
                shape.length / 2
            } else {
                shape.length * shape.chains
            },
            memory: memory.map(|level| level.to_string()),
            ..self.measure.bare_benchmark()
        }
    }
}
