//! Microbenchmarks of forms: writes each, compiles it, and keeps it only if its machine code is what it claims.

mod check;
mod kernel;
mod plan;

use check::Claim;
use itertools::Itertools;
use kernel::{SLOTS, Writer};
use plan::{Plan, Role, Style};
use ptxgen_binding::space::Space;
use ptxgen_isa_model::timing::{MemoryLevel, TIMING_RULES};
use ptxgen_isa_model::{Disposition, Form, Isa, LoweringClass, Target, Vocabulary};
use ptxgen_probe::{Header, Module};
use ptxgen_ptxas::{Arch, ToolError};

use crate::lower::sass::{Instruction, Listing};
use crate::lower::{Lowered, Lowerer, representatives_among};

/// Where things are in the buffer that a benchmark gets, in bytes. It starts as zeros.
pub struct BufferLayout {
    /// From 0, each of two loops has 16 bytes for each thread: the clock before it and after it.
    pub clocks_of_a_loop: usize,
    zeros: usize,
    sink: usize,
    data: usize,
    data_of_a_statement: usize,
    pub bytes: usize,
}

/// 16 bytes for each of 1,024 threads.
const PART: usize = 16 << 10;
pub const BUFFER: BufferLayout = BufferLayout {
    clocks_of_a_loop: PART,
    zeros: 2 * PART,
    sink: 3 * PART,
    data: 4 * PART,
    data_of_a_statement: PART,
    bytes: 22 * PART,
};

/// About how many instructions a loop has. A much longer one would not fit the instruction cache.
const LOOP_LENGTH: usize = 128;
/// Of an SM.
const REGISTERS: usize = 65536;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Measure {
    Latency,
    Throughput,
}

#[derive(Debug, Clone, Copy)]
struct Shape {
    threads: usize,
    /// How many each thread has, independent of each other.
    chains: usize,
    /// The statements of a chain in a round.
    length: usize,
}

/// A kernel whose machine code has passed the check.
#[derive(Debug)]
pub struct Benchmark<'a> {
    pub form: &'a Form,
    pub measure: Measure,
    /// An index into the cubins.
    pub cubin: usize,
    pub kernel: String,
    pub threads: usize,
    /// How many a warp runs in a round of its second loop, beyond what the first loop stands for.
    pub statements: usize,
    pub memory: Option<MemoryLevel>,
}

#[derive(Debug, Default)]
pub struct Benchmarks<'a> {
    pub cubins: Vec<Vec<u8>>,
    pub passed: Vec<Benchmark<'a>>,
    /// Each with why its attempts failed.
    pub failed: Vec<(&'a Form, Measure, String)>,
}

/// One figure that is wanted.
struct Job<'a> {
    plan: Plan<'a>,
    measure: Measure,
    lowered: &'a Lowered,
    faults: Vec<String>,
}

/// The forms to time on a target: the [`representatives`](crate::lower::representatives), each spelling with its fewest operands. A product has each
/// of its forms.
pub fn timed_forms<'a>(isa: &'a Isa, target: Target, vocabulary: &Vocabulary) -> Vec<&'a Form> {
    let is_wanted = |form: &&Form| {
        form.floors
            .get(target)
            .is_some_and(|floor| floor.max.is_none())
            && form.disposition <= Disposition::Generic
            && TIMING_RULES.skip_reason(form).is_none()
    };
    let chosen = representatives_among(isa.forms.iter().filter(is_wanted), isa, vocabulary);
    let size = |form: &Form| form.signature.operands.len();
    let fewest = chosen
        .iter()
        .map(|form| (&form.spelling, size(form)))
        .into_grouping_map()
        .min();
    let is_plainest = |form: &&Form| form.is_product() || size(form) == fewest[&form.spelling];
    chosen.iter().copied().filter(is_plainest).collect()
}

/// Builds the benchmarks of some forms, from a few hundred at most.
pub fn build<'a>(
    lowerer: &Lowerer<'_>,
    forms: &[&'a Form],
    target: Target,
) -> Result<Benchmarks<'a>, ToolError> {
    let mut built = Benchmarks::default();
    let Some((header, arch)) = forms.iter().find_map(|form| lowerer.header(form, target)) else {
        return Ok(built);
    };
    let lowerings = lowerer.lower(forms, target)?;
    let mut jobs = Vec::new();
    for (&form, lowered) in forms.iter().zip(&lowerings) {
        let lowered = match lowered {
            Ok(lowered)
                if lowered.lowering.count > 0 && lowered.lowering.class != LoweringClass::Traps =>
            {
                lowered
            }
            Ok(_) => continue,
            Err(why) => {
                built.failed.push((form, Measure::Throughput, why.clone()));
                continue;
            }
        };
        let plan = Plan::new(form);
        let latency = plan.has_latency().then_some(Measure::Latency);
        let throughput = (!plan.needs.is_latency_only).then_some(Measure::Throughput);
        for measure in latency.into_iter().chain(throughput) {
            jobs.push((
                form,
                Job {
                    plan: Plan::new(form),
                    measure,
                    lowered,
                    faults: Vec::new(),
                },
            ));
        }
    }

    for style in Style::ALL {
        let places = (0..jobs.len())
            .filter(|&place| jobs[place].1.can_try(style))
            .collect_vec();
        let module = |some: &[&usize]| {
            module(
                header,
                some.iter().map(|&&place| (place, &jobs[place].1)),
                style,
            )
        };
        let (mut faults, mut passed) = (Vec::new(), Vec::new());
        let refusals =
            lowerer
                .ptxas
                .sift(&places, Arch::Real(arch), module, |accepted, report| {
                    let cubin = report.cubin.unwrap_or_default();
                    let text = lowerer.disassemble(&cubin)?;
                    let listing = Listing::read(&text);
                    for place in accepted.iter().map(|&index| places[index]) {
                        let (form, job) = &jobs[place];
                        match job.fault_in(&listing, &kernel_name(place), style) {
                            Some(fault) => faults.push((place, fault)),
                            None => {
                                built.passed.push(job.benchmark(
                                    form,
                                    style,
                                    built.cubins.len(),
                                    kernel_name(place),
                                ));
                                passed.push(place);
                            }
                        }
                    }
                    built.cubins.push(cubin);
                    Ok(())
                })?;
        let refusals = refusals
            .into_iter()
            .map(|(index, message)| (places[index], format!("ptxas says: {message}")));
        for (place, fault) in faults.into_iter().chain(refusals) {
            jobs[place].1.faults.push(fault);
        }
        for place in passed.into_iter().sorted().rev() {
            jobs.remove(place);
        }
    }
    built.failed.extend(
        jobs.into_iter()
            .map(|(form, job)| (form, job.measure, job.faults.iter().unique().join("; or "))),
    );
    Ok(built)
}

fn kernel_name(place: usize) -> String {
    format!("benchmark{place}")
}

fn module<'a>(
    header: Header,
    jobs: impl Iterator<Item = (usize, &'a Job<'a>)>,
    style: Style,
) -> Module {
    let kernel = |(place, job): (usize, &Job<'_>)| {
        Writer::write(
            &kernel_name(place),
            &job.plan,
            job.measure,
            style,
            job.shape(style),
        )
    };
    Module::of_blocks(header, kernel::DECLARATIONS, jobs.map(kernel))
}

impl Job<'_> {
    fn can_try(&self, style: Style) -> bool {
        if style == Style::Separated {
            return self.can_be_separated();
        }
        let can_feed_all = self.plan.linked.is_some() && !self.plan.accesses_memory();
        (can_feed_all || !style.feeds_all()) && !(style.is_guarded() && self.plan.accumulates())
    }

    /// The instruction between must not compete with the form's own. That for a half runs on the integer pipe.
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

    fn shape(&self, style: Style) -> Shape {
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

    fn fault_in(&self, listing: &Listing<'_>, kernel: &str, style: Style) -> Option<String> {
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

    fn benchmark<'a>(
        &self,
        form: &'a Form,
        style: Style,
        cubin: usize,
        kernel: String,
    ) -> Benchmark<'a> {
        let shape = self.shape(style);
        let is_difference = self.measure == Measure::Latency && self.plan.helpers(style) == 0;
        let is_shared = |(_, role): &(usize, Role)| {
            matches!(role, Role::Address(Space::Shared | Space::SharedCluster))
        };
        let memory = if self
            .plan
            .inputs
            .iter()
            .filter(|(_, role)| *role != Role::Data)
            .all(is_shared)
        {
            Some(MemoryLevel::Shared)
        } else {
            check::memory_level(&self.single())
        };
        Benchmark {
            form,
            measure: self.measure,
            cubin,
            kernel,
            threads: shape.threads,
            statements: if is_difference {
                shape.length / 2
            } else {
                shape.length * shape.chains
            },
            memory: memory.filter(|_| self.plan.accesses_memory()),
        }
    }
}
