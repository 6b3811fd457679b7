//! What each thing in a module needs of a target and a version.

use itertools::Itertools;
use ptxgen_isa_model::expr::Candidate;
use ptxgen_isa_model::{Disposition, Floors, Form, Section, SectionKind};
use ptxgen_isa_rules::expand::{documented_floors, forbidden};

use super::{Checker, Code, Finding, shape};
use crate::reader::{Element, Module, Shape, Use};

/// One distinct thing that a module uses.
#[derive(Debug)]
pub struct Need<'a> {
    /// Its spelling or name.
    pub subject: String,
    pub floors: Floors,
    pub offsets: &'a [usize],
    pub(super) section: &'a Section,
    pub(super) form: Option<&'a Form>,
}

#[derive(Debug, Default)]
pub struct Needs<'a> {
    pub known: Vec<Need<'a>>,
    /// What is wrong or unknown on every target.
    pub findings: Vec<Finding>,
}

impl<'a> Checker<'a> {
    pub fn needs(&self, module: &'a Module<'_>) -> Needs<'a> {
        let mut needs = Needs::default();
        for (used, offsets) in &module.uses {
            let judged = match used {
                Use::Instruction { spelling, shape } => {
                    self.statement(spelling, Some(shape), offsets).map(Some)
                }
                Use::SpecialRegister(name) => self.statement(name, None, offsets).map(Some),
                Use::Directive { name, traits } => Ok(self.directive(name, traits, offsets)),
                // The notes limit a kernel's parameters by a number, which the rules' language reads from `.xN`.
                Use::Parameters { bytes } => {
                    let need = self.directive(".entry", &[&format!(".x{bytes}")], offsets);
                    Ok(need.map(|need| Need {
                        subject: format!(".entry with {bytes} bytes of parameters"),
                        ..need
                    }))
                }
            };
            match judged {
                Ok(need) => needs.known.extend(need),
                Err(finding) => needs.findings.push(finding),
            }
        }
        let faults = module
            .faults
            .iter()
            .into_group_map_by(|fault| fault.message)
            .into_iter()
            .sorted_by_key(|it| it.0);
        needs.findings.extend(faults.map(|(message, faults)| {
            Finding::new(
                Code::Syntax,
                None,
                message.to_owned(),
                &faults.iter().map(|fault| fault.offset).collect_vec(),
            )
        }));
        needs
    }

    fn statement(
        &self,
        spelling: &str,
        shape: Option<&Shape<'_>>,
        offsets: &'a [usize],
    ) -> Result<Need<'a>, Finding> {
        let finding = |code, message| Finding::new(code, Some(spelling), message, offsets);
        let (refused, forms): (Vec<&Form>, Vec<_>) = self
            .index
            .find(spelling)
            .into_iter()
            .partition(|form| form.is_refused());
        if forms.is_empty() {
            let (code, message) = self.no_form(spelling, refused.first().copied());
            return Err(finding(code, message));
        }
        let mut fitting =
            shape.map_or_else(|| forms.clone(), |shape| shape::fitting(&forms, shape));
        // A call's lists can be any length, or be left out.
        if fitting.is_empty()
            && forms
                .iter()
                .any(|form| form.signature.tree().has_parentheses())
        {
            fitting = forms.clone();
        }
        // Where the operands leave a choice, the statement is given the benefit of it.
        let widest = |form: &&Form| {
            (
                form.floors.iter().count(),
                std::cmp::Reverse(form.floors.first_version()),
            )
        };
        let Some(form) = fitting.into_iter().rev().max_by_key(widest) else {
            let usable = forms
                .iter()
                .filter(|form| form.disposition != Disposition::OutOfScope);
            let lists = usable
                .chain(&forms)
                .map(|form| format!("`{}`", form.signature.names()))
                .unique()
                .join(" or ");
            if forms.iter().any(|form| !form.contract.reviewed) {
                let message = format!(
                    "`{spelling}` is unreviewed, so these operands were not checked; the manual gives {lists}"
                );
                return Err(finding(Code::Unknown, message));
            }
            return Err(finding(
                Code::Operands,
                format!("no form of `{spelling}` has these operands; it takes {lists}"),
            ));
        };
        let floors = shape
            .and_then(|shape| self.stricter_floors(form, shape))
            .map(|stricter| stricter.intersect(&form.floors));
        let floors = floors.unwrap_or_else(|| Floors::clone(&form.floors));
        Ok(Need {
            subject: spelling.to_owned(),
            floors,
            offsets,
            section: self.isa.section(form),
            form: Some(form),
        })
    }

    fn no_form(&self, spelling: &str, refused: Option<&Form>) -> (Code, String) {
        if let Some(message) = refused.and_then(|form| form.verdict.as_ref()?.message.as_ref()) {
            return (
                Code::Forbidden,
                format!("ptxas takes `{spelling}` on no target: {message}"),
            );
        }
        let curated = self.curated.get_or_init(self.read_curated).as_ref();
        match curated.and_then(|curated| forbidden(spelling, &self.isa.manual, curated)) {
            Some(why) => (
                Code::Forbidden,
                format!("the manual forbids `{spelling}`. {why}"),
            ),
            None => {
                let version = self.isa.manual.version;
                (
                    Code::Unknown,
                    format!("`{spelling}` is unknown to PTX ISA {version}, so it was not checked"),
                )
            }
        }
    }

    /// The manual's floors, if a note holds for the way in which these operands are written.
    fn stricter_floors(&self, form: &Form, shape: &Shape<'_>) -> Option<Floors> {
        let mark = |(operand, element): (&ptxgen_isa_model::Operand, Element)| match element {
            Element::Sink => Some(format!("{}.sink", operand.name)),
            Element::Constant(value) => value.map(|value| value.to_string()),
            _ => None,
        };
        let marks = shape::elements(form, shape).filter_map(mark).collect_vec();
        let clauses = &self.isa.section(form).clauses;
        if (marks.is_empty() && shape.selectors.is_empty())
            || clauses.iter().all(|clause| clause.when.is_none())
        {
            return None;
        }
        let floors = |candidate: &Candidate<'_>| {
            documented_floors(clauses, candidate, &self.isa.manual, self.vocabulary)
        };
        let mut candidate = Candidate::of(form);
        let plain = floors(&candidate);
        candidate.operands.extend(marks.iter().map(String::as_str));
        candidate
            .qualifiers
            .extend(shape.selectors.iter().map(|&selector| ("", selector)));
        Some(floors(&candidate)).filter(|marked| *marked != plain)
    }

    fn directive(&self, name: &str, traits: &[&str], offsets: &'a [usize]) -> Option<Need<'a>> {
        let manual = &self.isa.manual;
        let section = manual
            .sections_of(SectionKind::Directive)
            .find(|section| section.names.iter().any(|listed| listed == name))?;
        let qualifiers = traits
            .iter()
            .filter_map(|word| Some(("", word.strip_prefix('.')?)))
            .collect();
        let candidate = Candidate {
            opcode: name,
            qualifiers,
            operands: traits.to_vec(),
        };
        let floors = documented_floors(&section.clauses, &candidate, manual, self.vocabulary);
        Some(Need {
            subject: name.to_owned(),
            floors,
            offsets,
            section,
            form: None,
        })
    }
}
