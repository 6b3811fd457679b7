//! Whether an array suits a pointer, a reference or a slice.

use anyhow::{Context, Result, bail, ensure};
use ptxgen_forms::number::Type;

use super::view::View;
use crate::mistake::Mistake;

#[derive(Debug)]
pub(super) struct Pointer {
    /// What is pointed to, if that is known.
    pub pointee: Option<Pointee>,
    pub is_slice: bool,
    pub is_reference: bool,
    pub is_mutable: bool,
    pub may_be_null: bool,
}

#[derive(Debug)]
pub(super) struct Pointee {
    pub name: String,
    pub bytes: u64,
    pub align: u64,
    /// The one type of number that the pointee is made of.
    pub leaf: Option<Type>,
}

impl Pointer {
    /// A pointer of which PTX says nothing more.
    pub const ANY: Self = Self {
        pointee: None,
        is_slice: false,
        is_reference: false,
        is_mutable: false,
        may_be_null: true,
    };

    pub fn needs_layout(&self) -> bool {
        self.is_slice || self.is_reference
    }

    /// Checks an array, and returns the length that a slice gets.
    pub fn check(&self, view: &View) -> Result<u64> {
        ensure!(
            view.is_writable || !self.is_mutable,
            "the kernel may write it, and the array is read-only; give a copy"
        );
        let Some(pointee) = &self.pointee else {
            return Ok(0);
        };
        pointee.check_elements(view)?;
        ensure!(
            view.alignment_witness()
                .is_multiple_of(pointee.align.max(1)),
            "`{}` is aligned to {} bytes, and this view starts between two such places; give a copy",
            pointee.name,
            pointee.align
        );
        if !self.needs_layout() {
            return Ok(0);
        }
        let layout = view.layout.as_ref().context("the array has no shape")?;
        ensure!(
            layout.is_contiguous(view.item_bytes),
            "the array is not contiguous, and a slice or a reference has no strides; give a contiguous copy"
        );
        let bytes = layout.count().saturating_mul(view.item_bytes);
        let fits = if self.is_slice {
            bytes.is_multiple_of(pointee.bytes)
        } else {
            bytes >= pointee.bytes
        };
        ensure!(
            fits,
            "the array has {bytes} bytes, and each `{}` takes {}",
            pointee.name,
            pointee.bytes
        );
        Ok(bytes.checked_div(pointee.bytes).unwrap_or(0))
    }
}

impl Pointee {
    fn check_elements(&self, view: &View) -> Result<()> {
        let name = &self.name;
        let message = match (self.leaf, view.element) {
            (Some(wanted), Some(given)) if !holds(wanted, given) => format!(
                "`{name}` needs elements of {wanted}, and the array has {given}; convert the array, or view its bits as {wanted}"
            ),
            (Some(wanted), None) if wanted.bits() > 8 || view.item_bytes > 1 => format!(
                "`{name}` needs elements of {wanted}, and the array has another type; convert the array, or view its bits as {wanted}"
            ),
            _ if view.number().is_none()
                && view.item_bytes > 1
                && view.item_bytes != self.bytes =>
            {
                format!(
                    "`{name}` has {} bytes, and each element of the array has {}",
                    self.bytes, view.item_bytes
                )
            }
            _ => return Ok(()),
        };
        bail!(Mistake::WrongKind(message))
    }
}

/// Integers of one width stand for each other, since frameworks have few unsigned types. A byte stands for any type of
/// its size.
pub(super) fn holds(wanted: Type, given: Type) -> bool {
    let bytes = |it: Type| it.bits().div_ceil(8);
    match (wanted.format(), given.format()) {
        (Some(wanted), given) => Some(wanted) == given,
        (None, Some(_)) => bytes(wanted) == 1 && bytes(given) == 1,
        (None, None) => bytes(wanted) == bytes(given),
    }
}
