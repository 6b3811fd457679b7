//! Decodes and encodes the descriptors of `wgmma` and `tcgen05`.

mod decoded;
mod encode;

use std::fmt;

use anyhow::{Context, Result, anyhow, ensure};
use itertools::Itertools;
use ptxgen_isa_model::descriptor::{Chip, DESCRIPTORS, Described, DescriptorKind};
use ptxgen_isa_model::{Form, Manual, Target, describe};
use ptxgen_syntax::SpellingRef;

pub use decoded::Descriptor;

use crate::database::Database;
use crate::entry::{Answer, Error, Ptxgen};
use crate::target_names;
use crate::words::printable;

/// The operands that describe a matrix in shared memory.
const MATRIX_OPERANDS: [&str; 4] = ["a_desc", "b_desc", "b_compressed_desc", "s_desc"];

#[derive(Debug, Clone, Default)]
pub struct DescriptorRequest {
    /// `wgmma` or `tcgen05` for a matrix in shared memory, or a kind of `tcgen05.mma` for its instruction descriptor.
    pub kind: String,
    /// A target or a GPU on which the descriptor must be valid.
    pub target: Option<String>,
}

#[derive(Debug, Clone)]
pub enum Contents {
    /// Bits to decode.
    Value(u64),
    /// Fields to encode, or the properties of a tile, each with its value.
    Settings(Vec<(String, String)>),
}

/// Operands of a form that are descriptors of one kind.
#[derive(Debug)]
pub struct DescriptorUse<'a> {
    pub operands: Vec<&'a str>,
    pub kind: &'static DescriptorKind,
}

impl Ptxgen {
    /// Lists the kinds of descriptor, with their fields.
    pub fn descriptor_kinds(&self) -> Result<Answer<Vec<Described<'static>>>, Error> {
        self.answer(|database| Ok(DESCRIPTORS.described(&database.manual()?)))
    }

    /// Gives the fields of one kind.
    pub fn descriptor_fields(
        &self,
        request: &DescriptorRequest,
    ) -> Result<Answer<Described<'static>>, Error> {
        self.answer(|database| {
            let manual = database.manual()?;
            let (kind, _) = request.resolve(&manual, database)?;
            Ok(kind.described(&manual))
        })
    }

    /// Decodes or encodes a descriptor. A value that is not valid is no error: the answer lists its problems.
    pub fn descriptor(
        &self,
        request: &DescriptorRequest,
        contents: &Contents,
    ) -> Result<Answer<Descriptor>, Error> {
        self.answer(|database| {
            let manual = database.manual()?;
            let (kind, target) = request.resolve(&manual, database)?;
            let targets = &manual.targets;
            let chip = Chip { target, targets };
            let (value, tile) = match contents {
                Contents::Value(value) => (*value, None),
                Contents::Settings(settings) => {
                    let settings = settings.iter().map(|(name, value)| (&**name, &**value));
                    encode::encode(kind, &settings.collect_vec(), chip)
                        .map_err(|error| anyhow!(printable(&error.to_string())))?
                }
            };
            ensure!(
                value <= u64::MAX >> (64 - kind.bits),
                "{value:#x} does not fit the {} bits of a `{}` descriptor; a matrix's is of the kind `tcgen05` or `wgmma`",
                kind.bits,
                kind.name
            );
            Ok(Descriptor {
                kind,
                value,
                decoded: kind.decode(value, chip),
                tile,
            })
        })
    }
}

impl DescriptorRequest {
    fn resolve(
        &self,
        manual: &Manual,
        database: &Database,
    ) -> Result<(&'static DescriptorKind, Option<Target>)> {
        let kind = kind_named(&self.kind).with_context(|| {
            let kinds = DESCRIPTORS.described(manual);
            format!(
                "there is no kind of descriptor `{}`; choose from {}",
                printable(&self.kind),
                kinds.iter().map(|it| &it.kind.name).join(", ")
            )
        })?;
        ensure!(
            kind.since <= manual.version,
            "PTX ISA {} has no `{}` descriptor, which came with {}; choose a later one with --isa",
            manual.version,
            kind.name,
            kind.since
        );
        match &self.target {
            Some(text) => Ok((kind, Some(target_with(kind, text, database)?))),
            None => Ok((kind, None)),
        }
    }
}

/// The kind that `text` names. That can also be a qualifier such as `.kind::f16`, or a spelling.
fn kind_named(text: &str) -> Option<&'static DescriptorKind> {
    let text = text.to_ascii_lowercase();
    let spelling = SpellingRef::new(&text);
    match spelling.words().find_map(|it| it.strip_prefix("kind::")) {
        Some(name) => DESCRIPTORS.kind(name),
        None if spelling.opcode() == "wgmma" => DESCRIPTORS.kind("wgmma"),
        None => DESCRIPTORS.kind(&text),
    }
}

/// The target that `text` names, which must have the kind.
fn target_with(kind: &DescriptorKind, text: &str, database: &Database) -> Result<Target> {
    let isa = database.lookup(&[&kind.form])?;
    let target = target_names::resolve(text, &isa.manual, &database.notices)?;
    let form = isa
        .forms
        .first()
        .with_context(|| format!("PTX ISA {} has no `{}`", isa.manual.version, kind.form))?;
    ensure!(
        form.floors.get(target).is_some(),
        "{target} has no `{}` descriptor, which needs {}",
        kind.name,
        describe::floors(&form.floors, &isa.manual)
    );
    Ok(target)
}

/// The descriptors that a form takes.
pub fn uses(form: &Form) -> Vec<DescriptorUse<'_>> {
    let names = || form.signature.operands.iter().map(|it| it.name.as_str());
    let mut uses = Vec::new();
    let operands = names()
        .filter(|it| MATRIX_OPERANDS.contains(it))
        .collect_vec();
    if !operands.is_empty()
        && let Some(kind) = DESCRIPTORS.kind(form.spelling.opcode())
    {
        uses.push(DescriptorUse { operands, kind });
    }
    if names().contains(&"idesc")
        && let Some(kind) = kind_named(form.spelling.as_str())
        && !kind.has_tiles()
    {
        let operands = vec!["idesc"];
        uses.push(DescriptorUse { operands, kind });
    }
    uses
}

/// Names the operands, and the command that explains them.
impl fmt::Display for DescriptorUse<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (operands, kind) = (self.operands.join(", "), &self.kind.name);
        write!(f, "{operands}: `ptxgen descriptor {kind}`")
    }
}
