//! Groups and their parts as rows.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::StoreError;
use super::catalog::{Catalog, Group, Pool};
use super::schema::{self, Table};
use super::session::{Id, Session, missing_row};
use ptxgen_isa_model::{
    Assembler, Floor, Floors, Lowering, Operand, Outcome, Proof, Run, Signature, Target, Verdict,
    Version,
};

#[derive(Serialize, Deserialize)]
struct Row<T> {
    id: Id,
    #[serde(flatten)]
    value: T,
}

#[derive(Serialize, Deserialize)]
struct MemberRow {
    owner: Id,
    target: Target,
}

#[derive(Serialize, Deserialize)]
struct LoweringRow {
    owner: Id,
    targets_id: Id,
    #[serde(flatten)]
    lowering: Lowering,
}

#[derive(Serialize, Deserialize)]
struct SetRow {
    id: Id,
}

#[derive(Serialize)]
struct GroupRow<'a> {
    #[serde(flatten)]
    group: &'a Group,
    size: i64,
}

#[derive(Serialize, Deserialize)]
struct SignatureRow {
    id: Id,
    layout: String,
    shape: String,
    names: String,
}

#[derive(Serialize, Deserialize)]
struct PlaceRow {
    owner: Id,
    position: usize,
    operand_id: Id,
}

#[derive(Serialize, Deserialize)]
struct FloorRow {
    owner: Id,
    target: Target,
    min_number: u32,
    max_number: Option<u32>,
}

#[derive(Serialize, Deserialize)]
struct VerdictRow {
    id: Id,
    assembler_id: Id,
    floors_id: Id,
    assembles: bool,
    message: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct ProofRow {
    id: Id,
    run_id: Id,
    outcome: Outcome,
    reason: Option<String>,
    binding: String,
    outdated: bool,
}

/// A version as the `floor` table holds it.
pub(super) fn number(version: Version) -> u32 {
    u32::from(version.major) * 1000 + u32::from(version.minor)
}

fn version(number: u32) -> Version {
    Version::new((number / 1000) as u8, (number % 1000) as u8)
}

/// Inserts all that was added to a catalog. `size` gives a new group's number of candidates.
pub(super) fn write(
    session: &mut Session<'_>,
    isa: Version,
    catalog: Catalog,
    size: impl Fn(Id) -> i64,
) -> Result<(), StoreError> {
    let Catalog {
        groups,
        signatures,
        mut operands,
        contracts,
        mut floors,
        verdicts,
        mut assemblers,
        lowerings,
        mut target_sets,
        proofs,
        mut runs,
    } = catalog;

    let (mut signature_rows, mut places) = (Vec::new(), Vec::new());
    for &(id, ref signature) in &signatures.added {
        let layout = signature.layout.clone();
        signature_rows.push(SignatureRow {
            id,
            layout,
            shape: signature.shape(),
            names: signature.names(),
        });
        for (position, operand) in signature.operands.iter().enumerate() {
            places.push(PlaceRow {
                owner: id,
                position,
                operand_id: operands.id_of_equal(&Arc::new(operand.clone())),
            });
        }
    }
    session.insert(&schema::OPERAND, isa, rows(&operands))?;
    session.insert(&schema::SIGNATURE, isa, signature_rows)?;
    session.insert(&schema::SIGNATURE_OPERAND, isa, places)?;
    session.insert(&schema::CONTRACT, isa, rows(&contracts))?;

    let verdict_row = |(id, verdict): &(Id, Arc<Verdict>)| {
        let Verdict {
            assembler,
            floors: measured,
            assembles,
            message,
        } = Verdict::clone(verdict);
        let (assembler_id, floors_id) = (assemblers.id(&assembler), floors.id(&measured));
        VerdictRow {
            id: *id,
            assembler_id,
            floors_id,
            assembles,
            message,
        }
    };
    let verdict_rows = verdicts.added.iter().map(verdict_row).collect_vec();
    let floor_cells = floors.added.iter().flat_map(|&(owner, ref set)| {
        set.iter()
            .map(move |(target, Floor { min, max })| FloorRow {
                owner,
                target,
                min_number: number(min),
                max_number: max.map(number),
            })
    });
    session.insert(
        &schema::FLOOR_SET,
        isa,
        floors.added.iter().map(|&(id, _)| SetRow { id }),
    )?;
    session.insert(&schema::FLOOR, isa, floor_cells)?;
    session.insert(&schema::ASSEMBLER, isa, rows(&assemblers))?;
    session.insert(&schema::VERDICT, isa, verdict_rows)?;

    let mut lowering_rows = Vec::new();
    for &(owner, ref set) in &lowerings.added {
        let mut agreeing: BTreeMap<&Lowering, Vec<Target>> = BTreeMap::new();
        set.iter()
            .for_each(|(&target, lowering)| agreeing.entry(lowering).or_default().push(target));
        for (lowering, targets) in agreeing {
            let targets_id = target_sets.id_of_equal(&Arc::new(targets));
            lowering_rows.push(LoweringRow {
                owner,
                targets_id,
                lowering: lowering.clone(),
            });
        }
    }
    let members = target_sets
        .added
        .iter()
        .flat_map(|&(owner, ref set)| set.iter().map(move |&target| MemberRow { owner, target }));
    session.insert(
        &schema::TARGET_SET,
        isa,
        target_sets.added.iter().map(|&(id, _)| SetRow { id }),
    )?;
    session.insert(&schema::TARGET_MEMBER, isa, members)?;
    session.insert(
        &schema::LOWERING_SET,
        isa,
        lowerings.added.iter().map(|&(id, _)| SetRow { id }),
    )?;
    session.insert(&schema::LOWERING, isa, lowering_rows)?;

    let proof_row = |(id, proof): &(Id, Arc<Proof>)| {
        let Proof {
            run,
            outcome,
            reason,
            binding,
            outdated,
        } = Proof::clone(proof);
        ProofRow {
            id: *id,
            run_id: runs.id(&run),
            outcome,
            reason,
            binding,
            outdated,
        }
    };
    let proof_rows = proofs.added.iter().map(proof_row).collect_vec();
    session.insert(&schema::RUN, isa, rows(&runs))?;
    session.insert(&schema::PROOF, isa, proof_rows)?;

    let group_rows = groups.added.iter().map(|&(id, ref group)| Row {
        id,
        value: GroupRow {
            group,
            size: size(id),
        },
    });
    session.insert(&schema::GROUP, isa, group_rows)
}

fn rows<T>(pool: &Pool<T>) -> impl Iterator<Item = Row<&T>> {
    pool.added.iter().map(|(id, value)| Row {
        id: *id,
        value: &**value,
    })
}

/// Some groups with the parts that they use, or everything.
pub(super) fn read(
    session: &mut Session<'_>,
    isa: Version,
    groups: Option<&[Id]>,
) -> Result<Catalog, StoreError> {
    let mut reader = Reader {
        session,
        isa,
        everything: groups.is_none(),
    };
    let groups: Pool<Group> = reader.pool(&schema::GROUP, groups.unwrap_or_default())?;
    let contracts = reader.pool(
        &schema::CONTRACT,
        &groups.references(|group| [group.contract_id]),
    )?;

    let signature_ids = groups.references(|group| [group.signature_id]);
    let places: Vec<PlaceRow> = reader.select(&schema::SIGNATURE_OPERAND, &signature_ids)?;
    let operands: Pool<Operand> = reader.pool(
        &schema::OPERAND,
        &places
            .iter()
            .map(|place| place.operand_id)
            .unique()
            .collect_vec(),
    )?;
    let bare = |SignatureRow { id, layout, .. }| {
        (
            id,
            Signature {
                layout,
                operands: Vec::new(),
            },
        )
    };
    let mut signatures: BTreeMap<_, _> = reader
        .select(&schema::SIGNATURE, &signature_ids)?
        .into_iter()
        .map(bare)
        .collect();
    for PlaceRow {
        owner, operand_id, ..
    } in places
    {
        let operand = Operand::clone(operands.get(operand_id)?);
        signatures
            .get_mut(&owner)
            .ok_or_else(missing_row)?
            .operands
            .push(operand);
    }

    let verdict_rows: Vec<VerdictRow> = reader.select(
        &schema::VERDICT,
        &groups.references(|group| group.verdict_id),
    )?;
    let assemblers: Pool<Assembler> = reader.pool(
        &schema::ASSEMBLER,
        &verdict_rows
            .iter()
            .map(|row| row.assembler_id)
            .collect_vec(),
    )?;
    let mut floor_ids = groups.references(|group| [group.documented_id, group.floors_id]);
    floor_ids.extend(verdict_rows.iter().map(|row| row.floors_id));
    let floor = |FloorRow {
                     owner,
                     target,
                     min_number,
                     max_number,
                 }| {
        (
            owner,
            (
                target,
                Floor {
                    min: version(min_number),
                    max: max_number.map(version),
                },
            ),
        )
    };
    let cells = reader
        .select(&schema::FLOOR, &floor_ids)?
        .into_iter()
        .map(floor);
    let floors: Pool<Floors> = reader.sets(&schema::FLOOR_SET, &floor_ids, cells)?;
    let verdict = |VerdictRow {
                       id,
                       assembler_id,
                       floors_id,
                       assembles,
                       message,
                   }| {
        let (assembler, floors) = (
            assemblers.get(assembler_id)?.clone(),
            floors.get(floors_id)?.clone(),
        );
        Ok((
            id,
            Verdict {
                assembler,
                floors,
                assembles,
                message,
            },
        ))
    };
    let verdicts = verdict_rows
        .into_iter()
        .map(verdict)
        .collect::<Result<_, StoreError>>()?;

    let lowering_ids = groups.references(|group| group.lowerings_id);
    let lowering_rows: Vec<LoweringRow> = reader.select(&schema::LOWERING, &lowering_ids)?;
    let target_ids = lowering_rows
        .iter()
        .map(|row| row.targets_id)
        .unique()
        .collect_vec();
    let members = reader
        .select(&schema::TARGET_MEMBER, &target_ids)?
        .into_iter()
        .map(|MemberRow { owner, target }| (owner, target));
    let target_sets: Pool<Vec<Target>> = reader.sets(&schema::TARGET_SET, &target_ids, members)?;
    let mut cells = Vec::new();
    for LoweringRow {
        owner,
        targets_id,
        lowering,
    } in lowering_rows
    {
        cells.extend(
            target_sets
                .get(targets_id)?
                .iter()
                .map(|&target| (owner, (target, lowering.clone()))),
        );
    }
    let lowerings = reader.sets(&schema::LOWERING_SET, &lowering_ids, cells.into_iter())?;

    let proof_rows: Vec<ProofRow> =
        reader.select(&schema::PROOF, &groups.references(|group| group.proof_id))?;
    let runs: Pool<Run> = reader.pool(
        &schema::RUN,
        &proof_rows
            .iter()
            .map(|row| row.run_id)
            .unique()
            .collect_vec(),
    )?;
    let proof = |ProofRow {
                     id,
                     run_id,
                     outcome,
                     reason,
                     binding,
                     outdated,
                 }| {
        Ok((
            id,
            Proof {
                run: runs.get(run_id)?.clone(),
                outcome,
                reason,
                binding,
                outdated,
            },
        ))
    };
    let proofs = proof_rows
        .into_iter()
        .map(proof)
        .collect::<Result<_, StoreError>>()?;

    let signatures = signatures.into_iter().collect();
    Ok(Catalog {
        groups,
        signatures,
        operands,
        contracts,
        floors,
        verdicts,
        assemblers,
        lowerings,
        target_sets,
        proofs,
        runs,
    })
}

struct Reader<'a, 'b> {
    session: &'a mut Session<'b>,
    isa: Version,
    /// Whether to read whole tables, whatever ids are asked for.
    everything: bool,
}

impl Reader<'_, '_> {
    fn select<T: DeserializeOwned>(
        &mut self,
        table: &Table,
        ids: &[Id],
    ) -> Result<Vec<T>, StoreError> {
        self.session
            .select(table, self.isa, (!self.everything).then_some(ids))
    }

    fn pool<T: DeserializeOwned>(
        &mut self,
        table: &Table,
        ids: &[Id],
    ) -> Result<Pool<T>, StoreError> {
        Ok(self
            .select(table, ids)?
            .into_iter()
            .map(|Row { id, value }| (id, value))
            .collect())
    }

    /// Makes sets of `items`, each of which comes with its set's id.
    fn sets<T, S: FromIterator<T>>(
        &mut self,
        sets: &Table,
        ids: &[Id],
        items: impl Iterator<Item = (Id, T)>,
    ) -> Result<Pool<S>, StoreError> {
        let mut items = items.into_group_map();
        let set = |SetRow { id }| (id, items.remove(&id).into_iter().flatten().collect());
        Ok(self.select(sets, ids)?.into_iter().map(set).collect())
    }
}
