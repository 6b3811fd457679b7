//! A group holds all that some candidates share, which is everything but their qualifiers.

use std::sync::Arc;

use itertools::Itertools;
use ptxgen_isa_model::{
    Contract, Disposition, Evidence, Floors, Form, GroupId, Groups, RuleId, Signature, Version,
};
use ptxgen_syntax::Spelling;
use rustc_hash::FxHashMap;

use super::error::StoreError;
use super::facts::FACTS;
use super::kind::CandidateKind;
use super::part::{self, Part};
use super::row::{Cell, Cells, Columns, Id, Row, Statement, columns};
use super::session::{Session, Wanted};

struct GroupRow {
    id: Id,
    /// The group's number of candidates.
    size: usize,
    content: Content,
}

/// What tells one group from another.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Content {
    basics: Basics,
    /// One for each of [`FACTS`].
    fact_ids: Vec<Option<Id>>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Basics {
    kind: CandidateKind,
    opcode: String,
    section_id: Id,
    rule: usize,
    signature_id: Id,
    contract_id: Id,
    disposition: Disposition,
    reason: Option<String>,
    /// Only the views read this column. A loaded form works out its evidence.
    evidence: Evidence,
    documented_id: Id,
    floors_id: Id,
}

columns!(Basics {
    kind,
    opcode,
    section_id,
    rule,
    signature_id,
    contract_id,
    disposition,
    reason,
    evidence,
    documented_id,
    floors_id,
});

impl Row for GroupRow {
    const TABLE: &str = "form_group";
    const KEY: &[&str] = &["id"];
}

impl Columns for GroupRow {
    fn names() -> Vec<&'static str> {
        let facts = FACTS.iter().map(|fact| fact.name).collect();
        [vec!["id", "size"], Basics::names(), facts].concat()
    }

    fn bind(&self, mut statement: Statement) -> Statement {
        statement = self.id.bind(statement);
        statement = self.size.bind(statement);
        statement = self.content.basics.bind(statement);
        for id in &self.content.fact_ids {
            statement = id.bind(statement);
        }
        statement
    }

    fn read(cells: &mut Cells<'_>) -> Result<Self, StoreError> {
        Ok(Self {
            id: cells.take()?,
            size: cells.take()?,
            content: Content {
                basics: Basics::read(cells)?,
                fact_ids: FACTS.iter().map(|_| cells.take()).try_collect()?,
            },
        })
    }
}

/// For each group, a form that is spelled as its opcode alone.
pub(super) fn read(
    session: &mut Session<'_>,
    isa: Version,
    wanted: Wanted<'_>,
) -> Result<FxHashMap<Id, Form>, StoreError> {
    let rows: Vec<GroupRow> = session.select(isa, wanted)?;
    let forms = load(session, isa, &rows)?;
    Ok(rows.iter().map(|row| row.id).zip(forms).collect())
}

fn load(
    session: &mut Session<'_>,
    isa: Version,
    rows: &[GroupRow],
) -> Result<Vec<Form>, StoreError> {
    let basics = || rows.iter().map(|row| &row.content.basics);
    let signatures = part::load(session, isa, basics().map(|row| row.signature_id))?;
    let contracts = part::load(session, isa, basics().map(|row| row.contract_id))?;
    let floors_ids = basics().flat_map(|row| [row.documented_id, row.floors_id]);
    let floors = part::load(session, isa, floors_ids)?;

    let mut groups = Vec::new();
    for row in basics() {
        let rule = RuleId {
            section: row.section_id,
            rule: row.rule,
        };
        let mut form = Form::new(
            Spelling::new(row.opcode.as_str()),
            rule,
            signatures.get(row.signature_id)?,
            contracts.get(row.contract_id)?,
            floors.get(row.documented_id)?,
        );
        form.disposition = row.disposition;
        form.reason = row.reason.as_deref().map(Arc::from);
        form.floors = floors.get(row.floors_id)?;
        groups.push(form);
    }
    for (place, fact) in FACTS.iter().enumerate() {
        let ids = rows.iter().map(|row| row.content.fact_ids[place]).collect();
        (fact.load)(session, isa, &mut groups, ids)?;
    }
    Ok(groups)
}

/// The id of each form's group. A group that is not stored yet is written, as large as `forms` make it.
pub(super) fn intern<'a>(
    session: &mut Session<'_>,
    isa: Version,
    forms: impl Iterator<Item = &'a Form>,
) -> Result<Vec<Id>, StoreError> {
    let mut groups = Groups::default();
    let memberships = forms.map(|form| groups.id_of(form)).collect_vec();
    let mut sizes = vec![0; groups.first_forms().len()];
    for &GroupId(group) in &memberships {
        sizes[group] += 1;
    }

    let stored: Vec<GroupRow> = session.select(isa, Wanted::All)?;
    let known: FxHashMap<_, _> = stored.iter().map(|row| (&row.content, row.id)).collect();
    let (mut ids, mut added) = (Vec::new(), Vec::new());
    let contents = contents(session, isa, groups.first_forms())?;
    for (content, size) in contents.into_iter().zip(sizes) {
        if let Some(&id) = known.get(&content) {
            ids.push(id);
        } else {
            let id = stored.len() + added.len();
            ids.push(id);
            added.push(GroupRow { id, size, content });
        }
    }
    session.insert(isa, added)?;
    let stored_id = |GroupId(group)| ids[group];
    Ok(memberships.into_iter().map(stored_id).collect())
}

/// Stores the parts of each form, and gives what refers to them.
fn contents(
    session: &mut Session<'_>,
    isa: Version,
    forms: &[Form],
) -> Result<Vec<Content>, StoreError> {
    let signature_ids = part::intern(session, isa, forms.iter().map(|form| &*form.signature))?;
    let contract_ids = part::intern(session, isa, forms.iter().map(|form| &*form.contract))?;
    let documented_ids = part::intern(session, isa, forms.iter().map(|form| &*form.documented))?;
    let floors_ids = part::intern(session, isa, forms.iter().map(|form| &*form.floors))?;
    let mut fact_ids = Vec::new();
    for fact in FACTS {
        fact_ids.push((fact.intern)(session, isa, forms)?);
    }

    let content = |(index, form): (usize, &Form)| Content {
        basics: Basics {
            kind: CandidateKind::of(form),
            opcode: form.spelling.opcode().to_owned(),
            section_id: form.rule.section,
            rule: form.rule.rule,
            signature_id: signature_ids[index],
            contract_id: contract_ids[index],
            disposition: form.disposition,
            reason: form.reason.as_deref().map(str::to_owned),
            evidence: form.evidence(),
            documented_id: documented_ids[index],
            floors_id: floors_ids[index],
        },
        fact_ids: fact_ids.iter().map(|ids| ids[index]).collect(),
    };
    Ok(forms.iter().enumerate().map(content).collect())
}

/// Counts each group's candidates again. A group that has none left stays, with size 0.
pub(super) fn recount(session: &mut Session<'_>, isa: Version) -> Result<(), StoreError> {
    let isa = isa.to_string();
    session.execute("UPDATE form_group SET size = 0 WHERE isa = ?1", &[&isa])?;
    session.execute(
        "UPDATE form_group SET size = counted.size
         FROM (SELECT group_id, count(*) AS size FROM candidate WHERE isa = ?1 GROUP BY group_id) counted
         WHERE isa = ?1 AND id = counted.group_id",
        &[&isa],
    )
}

/// Deletes the groups and their parts.
pub(super) fn clear(session: &mut Session<'_>, isa: Version) -> Result<(), StoreError> {
    session.clear::<GroupRow>(isa)?;
    for fact in FACTS {
        (fact.clear)(session, isa)?;
    }
    Signature::clear(session, isa)?;
    Contract::clear(session, isa)?;
    Floors::clear(session, isa)
}
