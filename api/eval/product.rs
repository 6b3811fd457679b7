//! Evaluates a matrix product on whole matrices.

use anyhow::{Context, Result, anyhow, bail};
use itertools::Itertools;
use ptxgen_forms::number::Type;
use ptxgen_isa_model::{Form, Target};
use ptxgen_matrix::{Inputs, Instruction, Product, Shape};
use ptxgen_meaning::trust::{Evidence, usual_target};

use super::answer::{Bits, Evaluation, Holders, Output};
use super::matrix::Input;
use super::number::Number;
use super::request::Value;

const FOUR_PRODUCTS: &str =
    "A warp computes four separate products with this form, and this is one of them.";

/// An operand of `wgmma` that switches something, with the value that leaves it off and the one that turns it on.
type Switch = (&'static str, [i8; 2]);

/// The first drops C, and the others negate A and B.
const SWITCHES: [Switch; 3] = [
    ("scale-d", [1, 0]),
    ("imm-scale-a", [1, -1]),
    ("imm-scale-b", [1, -1]),
];

pub(super) fn is_product(form: &Form) -> bool {
    let decoded = ptxgen_matrix::Form::decode(form.spelling.as_str());
    decoded != Err(ptxgen_matrix::Error::NotAProduct)
}

pub(super) fn evaluate(
    form: &Form,
    values: &[Value],
    target: Option<Target>,
) -> Result<Evaluation> {
    let spelling = form.spelling.as_str();
    let target = target.unwrap_or_else(|| usual_target(form));
    let product = Product::decode(spelling, &target.to_string())
        .with_context(|| format!("cannot compute `{spelling}`"))?;
    let mut notes = Vec::new();
    let d = compute(&product, values, &mut notes)
        .map_err(|error| anyhow!("{error:#}\n  `{spelling}` takes {}", operands(&product)))?;

    let evidence = Evidence::of_product(form, &product);
    if product.evidence() != ptxgen_matrix::Evidence::Measured {
        notes.push(product.source());
    }
    if product.form().products() > 1 {
        notes.push(FOUR_PRODUCTS.to_owned());
    }
    let element = |bits: u64| Bits {
        value_type: product.form().types.d,
        registers: vec![bits.into()],
    };
    let columns = product.form().shape.n;
    Ok(Evaluation {
        spelling: spelling.to_owned(),
        results: vec![Output {
            name: "d",
            holders: Holders::Matrix { columns },
            registers: d.into_iter().map(element).collect(),
        }],
        exact: product.is_exact(),
        evidence,
        target: Some(target),
        open: false,
        notes,
    })
}

/// A, B and C, and then any scales of A and of B.
fn matrices(product: &Product) -> Vec<Input> {
    let (Shape { m, n, k }, types) = (product.form().shape, product.form().types);
    let input = |name, rows, columns, element_type| Input {
        name,
        rows,
        columns,
        element_type,
    };
    let mut inputs = vec![
        input("A", m, k, types.a),
        input("B", k, n, types.b),
        input("C", m, n, types.c),
    ];
    if let Some(scaling) = product.form().scaling {
        let scale = Type::float(scaling.format);
        inputs.push(input("scale-A", m, scaling.blocks, scale));
        inputs.push(input("scale-B", scaling.blocks, n, scale));
    }
    inputs
}

fn switches(product: &Product) -> &'static [Switch] {
    match product.form() {
        form if form.can_negate() => &SWITCHES,
        form if form.instruction == Instruction::Wgmma => &SWITCHES[..1],
        _ => &[],
    }
}

/// What the product takes, as the end of a sentence.
fn operands(product: &Product) -> String {
    let described = |it: &Input| {
        format!(
            "{} ({} × {} {})",
            it.name, it.rows, it.columns, it.element_type
        )
    };
    let mut text = matrices(product).iter().map(described).join(", ");
    if !switches(product).is_empty() {
        let described = |(name, [off, on]): &Switch| format!("{name} ({off} or {on})");
        text += ", and optionally ";
        text += &switches(product).iter().map(described).join(", ");
    }
    text
}

fn compute(product: &Product, values: &[Value], notes: &mut Vec<String>) -> Result<Vec<u64>> {
    let (inputs, switches) = (matrices(product), switches(product));
    let (least, most) = (inputs.len(), inputs.len() + switches.len());
    if !(least..=most).contains(&values.len()) {
        let counts = [least, most].into_iter().dedup().join(" to ");
        bail!("the product takes {counts} values, not {}", values.len());
    }
    let mut elements: [Vec<u64>; 5] = Default::default();
    for (elements, input, value) in itertools::izip!(&mut elements, inputs, values) {
        *elements = input.read(value, notes)?;
    }
    let mut are_on = [false; SWITCHES.len()];
    for (is_on, switch, value) in itertools::izip!(&mut are_on, switches, &values[least..]) {
        *is_on = read_switch(switch, value)?;
    }

    let ([a, b, c, scale_a, scale_b], [drops_c, negates_a, negates_b]) = (&elements, are_on);
    let a = product.compress(a)?;
    Ok(product.compute(&Inputs {
        a: &a.kept,
        b,
        c: (!drops_c).then_some(c),
        metadata: &a.metadata,
        scale_a,
        scale_b,
        negates_a,
        negates_b,
    })?)
}

fn read_switch(&(name, [off, on]): &Switch, value: &Value) -> Result<bool> {
    let number = match value {
        Value::Text(text) => text.parse::<Number>().ok(),
        Value::Numbers(numbers) => numbers.iter().exactly_one().ok().cloned(),
        Value::Matrix(_) | Value::Array(_) => None,
    };
    match number.map(|it| it.to_f64()) {
        Some(given) if given == f64::from(off) => Ok(false),
        Some(given) if given == f64::from(on) => Ok(true),
        _ => bail!("{name} must be {off} or {on}"),
    }
}
