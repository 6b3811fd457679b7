//! The implementations of the traits in `ptx::matrix`: one for each shape and set of types.

use std::collections::HashMap;

use itertools::Itertools;
use ptxgen_binding::binding::Value;
use ptxgen_binding::rust::interface::{Interface, Passing};
use ptxgen_binding::rust::names::upper_camel;
use serde::Serialize;

use super::functions::Named;

/// What `products.rs.tera` needs for one implementation.
#[derive(Serialize)]
pub(super) struct Product<'a> {
    /// `16, 8, 16`.
    shape: String,
    /// The types of A, B and the sums: `F16, F16, f32`.
    types: String,
    gate: &'a str,
    function: &'a str,
    #[serde(flatten)]
    operands: Operands<'a>,
}

/// The types are those of the named functions' parameters.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Operands<'a> {
    Mma {
        a: String,
        b: String,
        c: String,
    },
    Wgmma {
        a: String,
        accumulator: String,
        areg_function: &'a str,
        /// The constants that leave the signs of A and B as they are, if it has any.
        scales: &'static str,
        transposes: bool,
    },
}

/// The products among the functions of one module.
pub(super) fn products<'a>(listed: &'a [Named<'a>]) -> Vec<Product<'a>> {
    let by_name: HashMap<&str, &Named<'_>> = listed.iter().map(|it| (it.0.as_str(), it)).collect();
    // Where a form with a `.kind` has the types of a plain one, the plain one is on more targets.
    let plain_first = listed
        .iter()
        .sorted_by_key(|(name, _)| name.contains("_kind_"));
    plain_first
        .filter_map(|named| mma(named).or_else(|| wgmma(named, &by_name)))
        .unique_by(|product| (product.shape.clone(), product.types.clone()))
        .collect()
}

fn mma<'a>(named: &'a Named<'a>) -> Option<Product<'a>> {
    let words = named.1.form.spelling.words();
    let ("mma", "sync", "aligned", shape, "row", "col", d, a_type, b_type, c_type) = words
        .filter(|it| !it.starts_with("kind::"))
        .collect_tuple()?
    else {
        return None;
    };
    let (a, b, c) = parameter_types(named).collect_tuple()?;
    if d != c_type {
        return None;
    }
    Product::new(named, shape, [a_type, b_type, d], Operands::Mma { a, b, c })
}

fn wgmma<'a>(named: &'a Named<'a>, by_name: &HashMap<&str, &'a Named<'a>>) -> Option<Product<'a>> {
    let words = named.1.form.spelling.words();
    let ("wgmma", "mma_async", "sync", "aligned", shape, d, a_type, b_type) =
        words.collect_tuple()?
    else {
        return None;
    };
    let in_registers = by_name.get(format!("{}_areg", named.0).as_str())?;
    let (accumulator, a, _, _) = parameter_types(in_registers).collect_tuple()?;
    let parameters = Interface::new(&named.1.group.binding).parameters;
    let constants = parameters
        .iter()
        .filter(|it| it.passing == Passing::Constant);
    let (scales, transposes) = match constants.count() {
        0 => ("", false),
        2 => ("1, 1", false),
        4 => ("1, 1", true),
        _ => return None,
    };
    let operands = Operands::Wgmma {
        a,
        accumulator: accumulator.strip_prefix("&mut ")?.to_owned(),
        areg_function: &in_registers.0,
        scales,
        transposes,
    };
    Product::new(named, shape, [a_type, b_type, d], operands)
}

impl<'a> Product<'a> {
    fn new(
        (function, wrapper): &'a Named<'a>,
        shape: &str,
        types: [&str; 3],
        operands: Operands<'a>,
    ) -> Option<Self> {
        let (m, n, k) = shape.strip_prefix('m')?.split(['n', 'k']).collect_tuple()?;
        Some(Self {
            shape: format!("{m}, {n}, {k}"),
            types: types.map(element_type).join(", "),
            gate: &wrapper.group.gate.name,
            function,
            operands,
        })
    }
}

fn parameter_types(named: &Named<'_>) -> impl Iterator<Item = String> + use<> {
    let parameters = Interface::new(&named.1.group.binding)
        .parameters
        .into_iter();
    parameters
        .filter(|parameter| parameter.passing != Passing::Constant)
        .map(|parameter| parameter.rust_type)
}

/// The Rust type of one element of a matrix.
fn element_type(ptx_type: &str) -> String {
    let bits = ptx_type.get(1..).and_then(|digits| digits.parse().ok());
    match bits.map(|bits| (Value::of_type(ptx_type, u16::max(bits, 8)), bits)) {
        Some((Value::Signed, bits)) => format!("i{bits}"),
        Some((Value::Unsigned | Value::Float, _)) => ptx_type.to_owned(),
        _ => upper_camel(ptx_type),
    }
}
