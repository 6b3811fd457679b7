//! The fields of a matrix descriptor that say where its tile starts.

use std::sync::LazyLock;

use ptxgen_isa_model::descriptor::{DESCRIPTORS, Field, Value as Choice};
use ptxgen_isa_model::ordering::Queue;

use crate::values::{Integer, Operator, Value, Values};

/// A swizzle's pattern has a line of so many bytes for each 16 bytes of its width.
const LINE_BYTES: i64 = 128;
const UNIT_BYTES: i64 = 16;

static LAYOUTS: LazyLock<[Option<Layout>; 2]> =
    LazyLock::new(|| ["wgmma", "tcgen05"].map(Layout::of));

struct Layout {
    start: &'static Field,
    base_offset: &'static Field,
    swizzle: &'static Field,
}

impl Layout {
    fn of(kind: &str) -> Option<Self> {
        let fields = DESCRIPTORS.kind(kind)?.fields();
        let field = |name: &str| fields.iter().copied().find(|it| it.name == name);
        Some(Self {
            start: field("start")?,
            base_offset: field("base_offset")?,
            swizzle: field("swizzle")?,
        })
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Descriptor {
    value: Value,
    layout: &'static Layout,
}

/// A swizzle, as one descriptor has it.
pub(crate) struct Pattern {
    pub width: i64,
    /// The pattern repeats after so many bytes.
    pub period: i64,
    /// The descriptor says that the pattern starts so many bytes past a multiple of the period.
    pub shift: i64,
}

impl Descriptor {
    pub fn new(queue: Queue, value: Value) -> Option<Self> {
        let layout = LAYOUTS[usize::from(queue != Queue::Products)].as_ref()?;
        Some(Self { value, layout })
    }

    pub fn address(self, values: &mut Values<'_>) -> Value {
        let mask = Value::number(self.layout.start.place(u64::MAX) as i64);
        let units = values.apply(Operator::And, Integer::WIDEST, self.value, mask);
        values.scale(units, self.layout.start.unit as i64)
    }

    /// Gives `None` if the descriptor is not known, or has no plain swizzle.
    pub fn pattern(self, thread: usize, values: &Values<'_>) -> Option<Pattern> {
        if !self.value.is_known() {
            return None;
        }
        let bits = values.at(self.value, thread) as u64;
        let wanted = self.layout.swizzle.code_in(bits);
        let mut choices = self.layout.swizzle.values.iter();
        let width: i64 = choices.find_map(|choice| match &choice.value {
            Choice::Named { name, code } if *code == wanted => name.strip_suffix('B')?.parse().ok(),
            _ => None,
        })?;
        let period = width / UNIT_BYTES * LINE_BYTES;
        let shift = self.layout.base_offset.code_in(bits) as i64 * LINE_BYTES % period;
        Some(Pattern {
            width,
            period,
            shift,
        })
    }
}

impl Pattern {
    /// Whether a tile can start at this address. A step along a row moves the start within the first line.
    pub fn allows(&self, start: i64) -> bool {
        (start - self.shift).rem_euclid(self.period) < LINE_BYTES
    }
}
