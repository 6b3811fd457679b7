//! What forms become in machine code: compiles each in a kernel of its own, and reads that with
//! nvdisasm.

pub mod classify;
pub mod sass;
pub mod walk;

use std::ffi::OsStr;
use std::path::Path;
use std::time::Duration;

use itertools::Itertools;
use ptxgen_isa_model::{Disposition, Form, Isa, Manual, Symbol, Target, Version, Vocabulary};
use ptxgen_probe::{Header, Kernel, Setting, compiling_module};
use ptxgen_ptxas::{Arch, Ptxas, Tool, ToolError};
use rustc_hash::FxHashSet;
use sass::{Instruction, Listing};

pub use classify::Lowered;

const PATIENCE: Duration = Duration::from_secs(600);
/// An instruction with no more forms than this has them all measured.
const FEW_FORMS: usize = 100;

pub struct Lowerer<'a> {
    pub ptxas: &'a Ptxas,
    nvdisasm: Tool,
    pub manual: &'a Manual,
    /// The newest `.version` that ptxas takes.
    version: Version,
}

impl<'a> Lowerer<'a> {
    /// Uses the nvdisasm at that path if one is given, else the one beside `ptxas` or found like it.
    pub fn new(
        ptxas: &'a Ptxas,
        nvdisasm: Option<&Path>,
        manual: &'a Manual,
    ) -> Result<Self, ToolError> {
        Ok(Self {
            ptxas,
            nvdisasm: Tool::nvdisasm(nvdisasm, ptxas.path())?,
            manual,
            version: ptxas.newest_version(manual)?,
        })
    }

    /// Whether `target` has the form, and ptxas makes machine code for that very chip.
    pub fn can_lower(&self, form: &Form, target: Target) -> bool {
        self.header(form, target).is_some()
    }

    /// Why this ptxas cannot compile a form for a target that has it, if it cannot.
    pub fn obstacle(&self, form: &Form, target: Target) -> Option<String> {
        if self.can_lower(form, target) {
            return None;
        }
        let floor = form.floors.get(target)?;
        let (release, newest) = (self.ptxas.release(), self.version);
        if floor.min <= newest {
            return Some(format!("ptxas {release} makes no code for {target}"));
        }
        let cuda = self
            .manual
            .first_cuda(floor.min)
            .map(|cuda| format!(" (CUDA {cuda})"));
        Some(format!(
            "it needs PTX {}{}, and ptxas {release} takes at most {newest}",
            floor.min,
            cuda.unwrap_or_default()
        ))
    }

    pub fn header(&self, form: &Form, target: Target) -> Option<(Header, Target)> {
        let floor = form
            .floors
            .get(target)
            .filter(|floor| floor.min <= self.version)?;
        let header = Header {
            target,
            version: floor.max.unwrap_or(self.version).min(self.version),
        };
        Some((
            header,
            self.ptxas
                .exact_architecture(target, &self.manual.targets)?,
        ))
    }

    /// For each form, its lowering on `target` or why there is none.
    pub fn lower(
        &self,
        forms: &[&Form],
        target: Target,
    ) -> Result<Vec<Result<Lowered, String>>, ToolError> {
        let mut results = vec![
            Err(format!(
                "{target} does not have it, or ptxas does not know {target}"
            ));
            forms.len()
        ];
        let homes = (0..forms.len()).filter_map(|place| {
            Some((
                (
                    self.header(forms[place], target)?,
                    Setting::of(forms[place]).option,
                ),
                place,
            ))
        });
        let name = |place: usize| format!("probe{place}");
        for (((header, arch), _), places) in homes.into_group_map() {
            let module = |some: &[&usize]| {
                compiling_module(
                    header,
                    &some
                        .iter()
                        .map(|&&at| Kernel::as_used(name(at), forms[at]))
                        .collect_vec(),
                )
            };
            let refusals =
                self.ptxas
                    .sift(&places, Arch::Real(arch), module, |accepted, report| {
                        let text = self.disassemble(&report.cubin.unwrap_or_default())?;
                        let listing = Listing::read(&text);
                        for place in accepted.iter().map(|&index| places[index]) {
                            results[place] = read_kernel(forms[place], &listing, &name(place));
                        }
                        Ok(())
                    })?;
            for (index, message) in refusals {
                results[places[index]] = Err(message);
            }
        }
        Ok(results)
    }

    pub fn disassemble(&self, cubin: &[u8]) -> Result<String, ToolError> {
        let folder = ptxgen_files::Folder::new()?;
        let file = folder.path().join("module.cubin");
        std::fs::write(&file, cubin)?;
        let arguments = [
            OsStr::new("--print-code"),
            "--no-dataflow".as_ref(),
            file.as_os_str(),
        ];
        let output = self.nvdisasm.run(&arguments, PATIENCE)?;
        if output.ending.is_success() {
            Ok(output.stdout)
        } else {
            Err(self.nvdisasm.broken(output.stderr.trim()))
        }
    }
}

fn read_kernel(form: &Form, listing: &Listing<'_>, kernel: &str) -> Result<Lowered, String> {
    let path = walk::walk(listing, kernel).ok_or("nvdisasm shows no such kernel")?;
    if !path.instructions.iter().all(Instruction::is_readable) {
        return Err("not measured: nvdisasm does not show all of its code".to_owned());
    }
    Ok(classify::classify(form, &path))
}

/// The forms whose lowering the snapshot holds: the strict ones, and the [`representatives`].
pub fn measured_forms<'a>(isa: &'a Isa, vocabulary: &Vocabulary) -> Vec<&'a Form> {
    let chosen: FxHashSet<*const Form> = representatives(isa, vocabulary)
        .into_iter()
        .map(std::ptr::from_ref)
        .collect();
    let is_wanted = |form: &&Form| {
        form.disposition == Disposition::Strict || chosen.contains(&std::ptr::from_ref(*form))
    };
    isa.forms
        .iter()
        .chain(&isa.registers)
        .filter(is_wanted)
        .collect()
}

/// All the forms of a matrix instruction or a small one, and of any other the plainest for each operation and type.
pub fn representatives<'a>(isa: &'a Isa, vocabulary: &Vocabulary) -> Vec<&'a Form> {
    representatives_among(isa.forms.iter().chain(&isa.registers), isa, vocabulary)
}

pub fn representatives_among<'a>(
    forms: impl Iterator<Item = &'a Form>,
    isa: &Isa,
    vocabulary: &Vocabulary,
) -> Vec<&'a Form> {
    let is_plain = |form: &&Form| {
        form.signature
            .operands
            .iter()
            .all(|operand| matches!(operand.symbol, None | Some(Symbol::MetadataLabel)))
    };
    let forms = forms.filter(is_plain).collect_vec();
    let choose = |forms: &[&'a Form]| {
        if forms.len() <= FEW_FORMS || isa.section(forms[0]).is_matrix() {
            return forms.to_vec();
        }
        let plainest = forms.iter().copied().sorted_by_key(|form| {
            (
                form.spelling.qualifiers().count(),
                form.signature.operands.len(),
                !form.spelling.has(".rn"),
            )
        });
        plainest
            .unique_by(|form| vocabulary.operation(form.spelling.as_str()))
            .collect()
    };
    forms
        .chunk_by(|a, b| a.rule.section == b.rule.section)
        .flat_map(choose)
        .collect()
}
