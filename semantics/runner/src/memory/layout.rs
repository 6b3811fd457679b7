//! Where the variables lie in a block's shared memory and in a function's frame.

use crate::gpu::RESERVED_SHARED_BYTES;

/// What shared memory, local memory and the heap hold before they are written. It is not zero, so that a missing
/// initialisation shows in the results. It makes a finite number in every float format.
pub(crate) const UNWRITTEN: u8 = 0xcd;

/// The gap after a shared variable catches an access past its end. It keeps every address's place in a swizzle.
const SHARED_GAP: u64 = 1024;
/// With more gaps than this, an address might not fit a matrix descriptor.
const MOST_SHARED_GAPS: usize = 27;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Extent {
    pub start: u32,
    pub bytes: u32,
}

impl Extent {
    pub fn end(self) -> u32 {
        self.start.saturating_add(self.bytes)
    }

    #[inline(always)]
    pub fn holds(self, offset: u32, size: usize) -> bool {
        offset >= self.start && (offset as usize).saturating_add(size) <= self.end() as usize
    }

    pub fn distance(self, offset: u32) -> u32 {
        let before = self.start.saturating_sub(offset);
        before.max(offset.saturating_add(1).saturating_sub(self.end()))
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Variable {
    pub name: String,
    pub extent: Extent,
}

/// The last of some sorted variables that starts at or before an offset.
#[inline(always)]
pub(crate) fn variable_before(variables: &[Variable], offset: u32) -> Option<&Variable> {
    let count = variables.partition_point(|variable| variable.extent.start <= offset);
    variables[..count].last()
}

/// Rounds up to an alignment. A size that is far too large stays so.
pub(crate) fn aligned(offset: u64, align: u64) -> u64 {
    let aligned = offset.checked_next_multiple_of(align.max(1));
    aligned.unwrap_or(u64::MAX)
}

pub(crate) fn clamped(bytes: u64) -> u32 {
    bytes.try_into().unwrap_or(u32::MAX)
}

#[derive(Debug, Default)]
pub(crate) struct Layout {
    pub shared: SharedLayout,
    /// There is one for each function.
    pub frames: Vec<FrameLayout>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct FrameLayout {
    pub variables: Vec<Variable>,
    pub bytes: u32,
    pub align: u32,
    /// The first row of each register with its name, in order. An empty name stands for rows that registers share.
    pub register_names: Vec<(u32, Box<str>)>,
}

#[derive(Debug, Default)]
pub(crate) struct SharedLayout {
    pub variables: Vec<Variable>,
    /// The size of the static variables, without the gaps.
    pub static_bytes: u64,
    /// The dynamic memory, whose size each launch gives.
    pub dynamic_start: u32,
    /// The name of an `.extern` array that stands for the dynamic memory.
    pub dynamic_name: Option<String>,
}

impl SharedLayout {
    /// Adds a static variable, and returns its offset.
    pub fn add(&mut self, name: &str, bytes: u64, align: u64) -> u32 {
        let start = self.next_start(align);
        self.static_bytes = self.padded_to(align).saturating_add(bytes);
        let (name, bytes) = (name.to_owned(), clamped(bytes));
        let extent = Extent { start, bytes };
        self.variables.push(Variable { name, extent });
        start
    }

    /// Puts the dynamic memory after the static variables. Its padding counts as static.
    pub fn add_dynamic(&mut self, align: u64) {
        self.dynamic_start = self.next_start(align);
        self.static_bytes = self.padded_to(align);
    }

    /// The size of the static memory once its end is aligned.
    fn padded_to(&self, align: u64) -> u64 {
        let reserved = u64::from(RESERVED_SHARED_BYTES);
        aligned(self.static_bytes.saturating_add(reserved), align) - reserved
    }

    fn next_start(&self, align: u64) -> u32 {
        let end = match self.variables.last() {
            None => RESERVED_SHARED_BYTES.into(),
            Some(last) if self.variables.len() > MOST_SHARED_GAPS => last.extent.end().into(),
            Some(last) => u64::from(last.extent.end()) + SHARED_GAP,
        };
        clamped(aligned(end, align))
    }

    /// Lets the kernel use the memory that belongs to CUDA, as cooperative groups do.
    pub fn open_reserved(&mut self) {
        let name = "the reserved shared memory".to_owned();
        let (start, bytes) = (0, RESERVED_SHARED_BYTES);
        let extent = Extent { start, bytes };
        self.variables.insert(0, Variable { name, extent });
    }
}
