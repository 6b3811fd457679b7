//! An array in the caller's memory.

use std::fmt;
use std::ops::Range;

use ptxgen_forms::number::Type;

/// Where an array lies, or where a launch runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Host,
    Gpu(usize),
}

/// An array in memory that the caller owns.
#[derive(Debug, Clone)]
pub struct View {
    pub place: Place,
    /// The address of the first element.
    pub address: u64,
    /// The memory of the array that this one is a view of. A GPU aligns its start well, and the host may not.
    pub allocation: Range<u64>,
    /// The one type of number that an element is or is made of, as a complex number or a record may be.
    pub element: Option<Type>,
    pub item_bytes: u64,
    pub is_writable: bool,
    /// An array on a GPU may lack this, unless [`Parameter::needs_layout`](super::Parameter::needs_layout).
    pub layout: Option<ViewLayout>,
}

/// The lists end with the innermost dimension.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ViewLayout {
    pub shape: Vec<u64>,
    /// The distance in bytes between neighbours.
    pub strides: Vec<i64>,
}

impl View {
    /// The type of an element, if that is one number.
    pub(super) fn number(&self) -> Option<Type> {
        let has_its_size = |it: &Type| u64::from(it.bits().div_ceil(8)) == self.item_bytes;
        self.element.filter(has_its_size)
    }

    /// The addresses from the lowest byte of the array to its highest.
    pub(super) fn span(&self) -> Range<u64> {
        let (mut start, mut end) = (self.address, self.address.saturating_add(self.item_bytes));
        let Some(layout) = self.layout.as_ref().filter(|it| it.count() > 0) else {
            return start..start;
        };
        for (&size, &stride) in layout.shape.iter().zip(&layout.strides) {
            let reach = (size - 1).saturating_mul(stride.unsigned_abs());
            if stride < 0 {
                start = start.saturating_sub(reach);
            } else {
                end = end.saturating_add(reach);
            }
        }
        start..end
    }

    /// The addresses that a kernel may use. With `past_views`, they include the rest of the array that is viewed.
    pub(super) fn reach(&self, past_views: bool) -> Range<u64> {
        let span = self.span();
        if past_views && self.allocation.contains(&span.start) {
            return self.allocation.start..self.allocation.end.max(span.end);
        }
        span
    }

    /// An address with the alignment that the first element has, or would have on a GPU.
    pub(super) fn alignment_witness(&self) -> u64 {
        match self.place {
            Place::Host => self.address.wrapping_sub(self.allocation.start),
            Place::Gpu(_) => self.address,
        }
    }
}

impl ViewLayout {
    pub(super) fn count(&self) -> u64 {
        self.shape.iter().copied().fold(1, u64::saturating_mul)
    }

    /// Whether the elements follow one another with no gaps, in the order of their indices.
    pub(super) fn is_contiguous(&self, item_bytes: u64) -> bool {
        let mut expected = item_bytes;
        for (&size, &stride) in self.shape.iter().zip(&self.strides).rev() {
            if size > 1 && stride as u64 != expected {
                return self.count() == 0;
            }
            expected = expected.saturating_mul(size);
        }
        true
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Host => f.write_str("cpu"),
            Self::Gpu(ordinal) => write!(f, "cuda:{ordinal}"),
        }
    }
}
