//! `wmma`. Its fragments are opaque, so a form takes its place in a chain of loads, a product and a
//! store.

use anyhow::Result;
use ptxgen_syntax::SpellingRef;

use super::matrices::{Matrix, without_negative_zeros};
use crate::reference::address::Place;
use crate::reference::form::Form;
use crate::reference::number::Type;
use crate::trial::Trial;
use ptxgen_gpu_bundle::{Case, Outcome};

const BYTES: usize = 16 << 10;
const ROLES: [&str; 4] = ["a", "b", "c", "d"];

/// The type of each of [`ROLES`] in a product, and whether its rows must lie together.
fn roles(product: &Form<'_>) -> [(Type, Option<bool>); 4] {
    let mut layouts = product
        .qualifiers
        .iter()
        .filter(|qualifier| matches!(**qualifier, "row" | "col"))
        .map(|qualifier| *qualifier == "row");
    let [a, b] = if product.types.len() == 2 {
        [Type::F16; 2]
    } else {
        [product.type_at(1), product.type_at(2)]
    };
    [
        (a, layouts.next()),
        (b, layouts.next()),
        (product.last_type(), None),
        (product.type_at(0), None),
    ]
}

fn fills(access: &Form<'_>, role: usize, product: &Form<'_>) -> bool {
    let (element_type, by_rows) = roles(product)[role];
    access.has(ROLES[role])
        && access.shape() == product.shape()
        && access.last_type() == element_type
        && by_rows.is_none_or(|rows| rows == access.has("row"))
}

pub fn wmma(form: &Form<'_>, trial: &mut Trial<'_>) -> Result<Outcome> {
    let family = trial.others.iter().filter(|case| {
        case.skip.is_none() && SpellingRef::new(&case.subject.spelling).opcode() == "wmma"
    });
    let family: Vec<(&Case, Form<'_>)> = [trial.case]
        .into_iter()
        .chain(family)
        .map(|case| (case, Form::new(&case.subject.spelling)))
        .collect();
    let includes_form =
        |product: &Form<'_>| form.has("mma") || (0..4).any(|role| fills(form, role, product));
    // The case itself is first in the family, so it is chosen wherever it fits.
    let chain = family
        .iter()
        .find(|(_, member)| member.has("mma") && includes_form(member))
        .and_then(|product| {
            let accesses: Option<Vec<_>> = (0..4)
                .map(|role| {
                    family
                        .iter()
                        .find(|(_, member)| fills(member, role, &product.1))
                })
                .collect();
            Some((product, accesses?))
        });
    let Some(((product_case, product), accesses)) = chain else {
        return Ok(Outcome::Skipped(
            "The bundle lacks the other forms of its chain.".to_owned(),
        ));
    };

    let ([m, n, k], types) = (
        form.shape(),
        roles(product).map(|(element_type, _)| element_type),
    );
    let [a, b, c] = [(0, m, k), (1, n, k), (2, m, n)]
        .map(|(role, rows, columns)| Matrix::random(rows, columns, types[role], &mut trial.random));
    let matrices = [&a, &b, &c, &a.product(product, 1, &b, &c)];
    let mut fragments: Vec<Vec<Vec<u64>>> = Vec::new();
    for (role, (case, access)) in accesses.into_iter().enumerate() {
        if role == 3 {
            let mut step = Trial::new(product_case, trial.others, trial.device)?;
            step.prepare(32, 0);
            for (name, fragment) in ROLES.iter().zip(&fragments) {
                step.set(name, |lane| fragment[lane].clone())?;
            }
            step.run()?;
            fragments = vec![
                (0..32)
                    .map(|lane| without_negative_zeros(types[3], step.results(lane)))
                    .collect(),
            ];
        }
        let mut step = Trial::new(case, trial.others, trial.device)?;
        step.prepare(32, BYTES);
        let (place, matrix) = (Place::of(access.space(), Place::Global), matrices[role]);
        // B is held with K along its rows, so its layout is the other way round.
        let by_rows = access.has("row") != (role == 1);
        let least = if by_rows { matrix.columns } else { matrix.rows };
        let stride = least
            + if step.takes("stride") {
                256 / types[role].bits as usize
            } else {
                0
            };
        let mut wanted = step.memory.clone();
        matrix.write(types[role], place.bytes(&mut wanted), |row, column| {
            if by_rows {
                row * stride + column
            } else {
                column * stride + row
            }
        });
        step.offer("p", place.start(&step.at, access.space()))?;
        step.offer("stride", stride as u64)?;
        if role == 3 {
            step.set("r", |lane| fragments[0][lane].clone())?
        } else {
            step.memory.clone_from(&wanted)
        }
        step.run()?;
        step.expect_memory(&wanted)?;
        fragments.push((0..32).map(|lane| step.results(lane).to_vec()).collect());
    }
    Ok(Outcome::Validated)
}
