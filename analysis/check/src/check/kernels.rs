//! The rules and the limits that span a kernel and the functions that it calls.

use std::collections::BTreeMap;

use itertools::Itertools;
use ptxgen_isa_model::expr::Candidate;
use ptxgen_isa_model::{Symbol, Target};
use rustc_hash::FxHashSet;

use super::rules::{RULES, holds};
use super::{Checker, Code, Finding, Need};
use crate::reader::{Function, Module};

const WARP_SIZE: u64 = 32;
const CONFLICTS: [[&str; 2]; 2] = [
    [".maxntid", ".reqntid"],
    [".reqnctapercluster", ".maxclusterrank"],
];
/// A directive, and those that must come with it.
const COMPANIONS: (&str, [&str; 2]) = (".blocksareclusters", [".reqntid", ".reqnctapercluster"]);

struct Kernel<'m, 'a> {
    head: &'m Function<'a>,
    /// The kernel, and every function that it calls by name.
    reach: Vec<&'m Function<'a>>,
}

fn kernels_of<'m, 'a>(module: &'m Module<'a>) -> impl Iterator<Item = Kernel<'m, 'a>> {
    let functions = &module.functions;
    let places = functions
        .iter()
        .positions(|function| function.kind == Symbol::Kernel);
    places.map(|place| {
        let (mut seen, mut pending, mut reach) = (FxHashSet::default(), vec![place], Vec::new());
        while let Some(next) = pending.pop() {
            if seen.insert(next) {
                reach.push(&functions[next]);
                pending.extend(&functions[next].callees);
            }
        }
        Kernel {
            head: &functions[place],
            reach,
        }
    })
}

impl Kernel<'_, '_> {
    /// The offsets, among some sorted ones, that the kernel can run.
    fn places(&self, offsets: &[usize]) -> Vec<usize> {
        let bodies = self
            .reach
            .iter()
            .filter_map(|function| function.body.as_ref());
        let before = |end: usize| offsets.partition_point(|&offset| offset < end);
        let places = bodies.flat_map(|body| &offsets[before(body.start)..before(body.end)]);
        places.copied().collect()
    }

    fn finding(&self, code: Code, fault: &str, offset: usize) -> Finding {
        let message = format!("the kernel `{}` {fault}", self.head.name);
        Finding::new(code, None, message, &[offset])
    }

    fn check_head(&self, findings: &mut Vec<Finding>) {
        let (head, tuning) = (self.head, &self.head.tuning);
        let (bytes, most) = (head.parameter_bytes(), RULES.parameter_bytes);
        if bytes > most {
            let fault =
                format!("has {bytes} bytes of parameters, and the most is {most}; pass a pointer");
            findings.push(self.finding(Code::Kernel, &fault, head.offset));
        }
        for [one, other] in CONFLICTS {
            if let (Some(_), Some(second)) = (tuning.get(one), tuning.get(other)) {
                let fault = format!("cannot have both `{one}` and `{other}`");
                findings.push(self.finding(Code::Kernel, &fault, second.offset));
            }
        }
        let (name, [one, other]) = COMPANIONS;
        if let Some(directive) = tuning.get(name)
            && !(tuning.contains_key(one) && tuning.contains_key(other))
        {
            let fault = format!("has `{name}`, which needs `{one}` and `{other}`");
            findings.push(self.finding(Code::Kernel, &fault, directive.offset));
        }
    }

    fn shared_memory(&self, target: Target) -> Option<Finding> {
        let variables: BTreeMap<_, _> = self.reach.iter().flat_map(|it| &it.shared_bytes).collect();
        let bytes = variables
            .into_values()
            .copied()
            .fold(0, u64::saturating_add);
        let most = RULES
            .shared_memory
            .iter()
            .find(|it| it.on.contains(target))?
            .bytes;
        if bytes <= most {
            return None;
        }
        let fault = format!(
            "has {bytes} bytes of static shared memory, and {target} allows {most}; use an `.extern .shared` array"
        );
        Some(self.finding(Code::Kernel, &fault, self.head.offset))
    }

    fn launch_bounds(&self, target: Target) -> Option<Finding> {
        let tuning = &self.head.tuning;
        let threads = tuning.get(".maxntid").or(tuning.get(".reqntid"));
        let blocks = tuning.get(".minnctapersm");
        let Some(threads) = threads else {
            let fault = "has `.minnctapersm`, which ptxas ignores without `.maxntid` or `.reqntid`";
            return Some(self.finding(Code::Advisory, fault, blocks?.offset));
        };
        let holds = RULES
            .multiprocessors
            .iter()
            .find(|it| it.on.contains(target))?;
        let count = blocks.map_or(1, |blocks| blocks.value);
        let whole_warps = threads.value.div_ceil(WARP_SIZE).saturating_mul(WARP_SIZE);
        let (asked, most, noun) = if count > holds.blocks {
            (count, holds.blocks, "blocks")
        } else {
            (whole_warps.saturating_mul(count), holds.threads, "threads")
        };
        if asked <= most {
            return None;
        }
        let fault = format!(
            "has launch bounds that ask for {asked} {noun} on a multiprocessor, and one of {target} holds {most}; ptxas ignores them"
        );
        Some(self.finding(Code::Advisory, &fault, blocks.unwrap_or(threads).offset))
    }
}

impl Checker<'_> {
    /// What is wrong with the module's kernels on every target.
    pub(super) fn kernels(&self, module: &Module<'_>, needs: &[Need<'_>]) -> Vec<Finding> {
        let mut findings = Vec::from_iter(constant_memory(module));
        let exclusive = self.exclusive_places(needs);
        let with_rules = needs
            .iter()
            .filter(|need| !need.rules.is_empty())
            .collect_vec();
        for kernel in kernels_of(module) {
            kernel.check_head(&mut findings);
            for group in &exclusive {
                let firsts = group.iter().filter_map(|(qualifier, offsets)| {
                    Some((kernel.places(offsets).into_iter().min()?, qualifier))
                });
                if let [(_, one), (offset, other), ..] = firsts.sorted().collect_vec()[..] {
                    let fault = format!("uses both `{one}` and `{other}`, and can use only one");
                    findings.push(kernel.finding(Code::Kernel, &fault, offset));
                }
            }
            for need in &with_rules {
                for rule in need.rules.iter().filter(|rule| !rule.unless.is_empty()) {
                    let places = kernel.places(need.offsets);
                    let is_excused = rule
                        .unless
                        .iter()
                        .any(|it| kernel.head.tuning.contains_key(it.as_str()));
                    if !is_excused && !places.is_empty() {
                        findings.push(need.finding(rule, &places));
                    }
                }
            }
        }
        findings
    }

    /// For each exclusion, each of its qualifiers with the sorted places that have it.
    fn exclusive_places(&self, needs: &[Need<'_>]) -> Vec<Vec<(&'static str, Vec<usize>)>> {
        let mut groups = Vec::new();
        for exclusion in &RULES.exclusions {
            let places = |qualifier: &'static String| {
                let has_it = |need: &&Need<'_>| {
                    need.form.is_some_and(|form| {
                        form.spelling.has(qualifier)
                            && holds(&exclusion.when, &Candidate::of(form), self.vocabulary)
                    })
                };
                let offsets = needs.iter().filter(has_it).flat_map(|need| need.offsets);
                (qualifier.as_str(), offsets.copied().sorted().collect())
            };
            groups.push(exclusion.qualifiers.iter().map(places).collect());
        }
        groups
    }

    /// What is to be said of the module's kernels on one target, besides [`Self::findings`].
    pub(super) fn kernel_findings(&self, module: &Module<'_>, target: Target) -> Vec<Finding> {
        let of_kernel =
            |kernel: Kernel<'_, '_>| [kernel.shared_memory(target), kernel.launch_bounds(target)];
        kernels_of(module).flat_map(of_kernel).flatten().collect()
    }
}

fn constant_memory(module: &Module<'_>) -> Option<Finding> {
    let (mut total, most) = (0u64, RULES.constant_bytes);
    let &(offset, _) = module.constants.iter().find(|&&(_, bytes)| {
        total = total.saturating_add(bytes);
        total > most
    })?;
    let message =
        format!("with this the module has {total} bytes of `.const`, and the most is {most}");
    Some(Finding::new(Code::Declaration, None, message, &[offset]))
}
