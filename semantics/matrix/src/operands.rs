//! The inputs of a product, as a caller gives them and after they are checked.

use std::borrow::Cow;

use crate::error::Error;
use crate::form::{Form, Shape};

/// Every matrix is row-major, whatever the spelling's `.row` and `.col` say. An element is in the low bits of its
/// word, with no padding below it, and the other bits are ignored. A tf32 has the bits of an f32.
#[derive(Debug, Clone, Copy, Default)]
pub struct Inputs<'a> {
    /// M × K elements, or the M × K/2 that a sparse form keeps.
    pub a: &'a [u64],
    /// K × N elements.
    pub b: &'a [u64],
    /// M × N elements. `None` stands for zeros, which is also what a false `scale-d` of `wgmma` means.
    pub c: Option<&'a [u64]>,
    /// For a sparse form, the four bits of each group of columns in each row of A.
    pub metadata: &'a [u8],
    /// For a block-scaled form, M × blocks scales.
    pub scale_a: &'a [u64],
    /// For a block-scaled form, blocks × N scales.
    pub scale_b: &'a [u64],
    /// Whether `imm-scale-a` of `wgmma` is -1.
    pub negates_a: bool,
    /// Whether `imm-scale-b` of `wgmma` is -1.
    pub negates_b: bool,
}

/// Inputs that have the sizes of their form.
pub struct Operands<'a> {
    pub form: &'a Form,
    pub a: &'a [u64],
    pub b: &'a [u64],
    pub c: Cow<'a, [u64]>,
    /// For each element of `a`, its column in the whole of A. That is also the row of B that it multiplies.
    /// The list is empty if each element is in its own column.
    pub columns: Vec<usize>,
    pub scale_a: &'a [u64],
    pub scale_b: &'a [u64],
    /// Whether every product is negated.
    pub negates: bool,
}

pub fn check_size(
    input: &'static str,
    given: usize,
    rows: usize,
    columns: usize,
) -> Result<(), Error> {
    if given == rows * columns {
        return Ok(());
    }
    Err(Error::Size {
        input,
        rows: if columns == 0 { 0 } else { rows },
        columns,
        given,
    })
}

impl<'a> Operands<'a> {
    pub fn check(form: &'a Form, inputs: &Inputs<'a>) -> Result<Self, Error> {
        let Shape { m, n, k } = form.shape;
        let c = inputs.c.map_or_else(|| vec![0; m * n].into(), Cow::from);
        let groups = form.sparsity.map_or(0, |sparsity| k / sparsity.group());
        let blocks = form.scaling.map_or(0, |scaling| scaling.blocks);
        check_size("A", inputs.a.len(), m, form.kept_columns())?;
        check_size("B", inputs.b.len(), k, n)?;
        check_size("C", c.len(), m, n)?;
        check_size("metadata", inputs.metadata.len(), m, groups)?;
        check_size("scales of A", inputs.scale_a.len(), m, blocks)?;
        check_size("scales of B", inputs.scale_b.len(), blocks, n)?;
        if (inputs.negates_a || inputs.negates_b) && !form.can_negate() {
            return Err(Error::Negation);
        }
        let columns = match form.sparsity {
            Some(sparsity) => sparsity.columns(inputs.metadata, k)?,
            None => Vec::new(),
        };
        Ok(Self {
            form,
            a: inputs.a,
            b: inputs.b,
            c,
            columns,
            scale_a: inputs.scale_a,
            scale_b: inputs.scale_b,
            negates: inputs.negates_a != inputs.negates_b,
        })
    }

    /// The row of B that the element at a place in a row of `a` multiplies.
    #[inline(always)]
    pub fn column(&self, row: usize, place: usize) -> usize {
        if self.columns.is_empty() {
            place
        } else {
            self.columns[row * self.form.kept_columns() + place]
        }
    }

    /// The bits of the factors of each product that goes into one element of D, in the order of A's elements.
    pub fn factors(&self, element: usize) -> impl Iterator<Item = (u64, u64)> {
        let (n, kept) = (self.form.shape.n, self.form.kept_columns());
        let (row, column) = (element / n, element % n);
        (0..kept).map(move |place| {
            (
                self.a[row * kept + place],
                self.b[self.column(row, place) * n + column],
            )
        })
    }
}
