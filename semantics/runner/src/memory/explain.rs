//! Says what is wrong with an access.

use super::global::{Global, is_in_heap};
use super::layout::Extent;
use super::space::{Location, STACK_START, Space, is_read_only};
use super::view::{Access, Direction, Memory};
use crate::fault::FaultKind;
use crate::stop::Stop;

/// The buffer or the variable that is nearest to an address.
struct Nearest<'m> {
    name: &'m str,
    bytes: u64,
    /// How far the address is after its start.
    offset: i64,
}

impl<'m> Nearest<'m> {
    fn of_extent((name, extent): (&'m str, Extent), offset: u32) -> Self {
        Self {
            name,
            bytes: extent.bytes.into(),
            offset: i64::from(offset) - i64::from(extent.start),
        }
    }
}

/// The runner's own names for memory are phrases, and a user's are quoted.
pub(crate) fn quoted(name: &str) -> String {
    if name.starts_with("the ") || name.starts_with("a ") {
        name.to_owned()
    } else {
        format!("`{name}`")
    }
}

impl Global {
    /// Says where an address is, as in "offset 8 of `x`".
    pub fn name(&self, address: u64) -> String {
        match self.near(address) {
            Some(it) => format!(
                "offset {} of {}",
                address.wrapping_sub(it.start) as i64,
                quoted(&it.name)
            ),
            None => format!("the address {address:#x}"),
        }
    }
}

impl Memory<'_> {
    /// The fault of an access that is misaligned, or that [`Self::find`] did not find.
    #[cold]
    pub(super) fn explain(&self, access: Access, address: u64) -> Stop {
        let generic = access.space.to_generic(address, self.rank);
        let noun = match access.direction {
            Direction::Read => "read",
            Direction::Write => "write",
        };
        let unit = if access.bytes == 1 { "byte" } else { "bytes" };
        let subject = format!(
            "a {noun} of {} {unit} at {}",
            access.bytes,
            self.name(generic)
        );
        let (kind, predicate) = if self.find(access, address).is_some() {
            let predicate = format!(
                "is misaligned: its address must be a multiple of {}",
                access.align
            );
            (FaultKind::Misaligned, predicate)
        } else {
            (FaultKind::OutOfBounds, self.why_outside(access, generic))
        };
        let buffer = self.nearest(generic).map(|nearest| nearest.name);
        Stop::fault(kind, format!("{subject} {predicate}")).in_buffer(buffer)
    }

    /// Says where a generic address is, as in "offset 8 of `x`".
    pub fn name(&self, generic: u64) -> String {
        let (memory, address) = match Location::of(generic) {
            Location::Global(_) => return self.global.get().name(generic),
            Location::Local(address) => (" in local memory".to_owned(), address),
            Location::Shared { rank, offset } if rank == self.rank => {
                (" in shared memory".to_owned(), offset)
            }
            Location::Shared { rank, offset } => (
                format!(" in the shared memory of the block with rank {rank}"),
                offset,
            ),
        };
        match self.nearest(generic) {
            Some(Nearest { name, offset, .. })
                if name.ends_with(memory.trim_start_matches(" in")) =>
            {
                format!("offset {offset} of {name}")
            }
            Some(Nearest { name, offset, .. }) => {
                format!("offset {offset} of {}{memory}", quoted(name))
            }
            None => format!("the address {address:#x}{memory}"),
        }
    }

    fn why_outside(&self, access: Access, generic: u64) -> String {
        let location = Location::of(generic);
        if access.space == Space::Global && !matches!(location, Location::Global(_)) {
            return "has `.global`, but its address is not in global memory".to_owned();
        } else if access.direction == Direction::Write && is_read_only(generic) {
            return "is to memory that a kernel can only read".to_owned();
        }
        if let Location::Shared { rank, .. } = location
            && rank != self.rank
        {
            match self.blocks.get(rank) {
                None => {
                    return format!(
                        "is outside the cluster, whose size is {}",
                        self.blocks.len()
                    );
                }
                Some(_) if access.space == Space::Shared => {
                    return "is in another block, which only `.shared::cluster` reaches".to_owned();
                }
                Some(_) => {}
            }
        }
        let is_dynamic = |offset: u32| {
            let (_, extent) = self.nearest_shared(offset);
            extent == self.dynamic_shared()
        };
        match (self.nearest(generic), location) {
            (Some(Nearest { bytes, .. }), Location::Shared { offset, .. })
                if is_dynamic(offset) =>
            {
                format!(
                    "is outside the {bytes} bytes of dynamic shared memory that the launch gives"
                )
            }
            (Some(Nearest { bytes, .. }), _) => format!("is outside its {bytes} bytes"),
            (None, _) if is_in_heap(generic) => {
                "is in no block from malloc; its block may have been freed".to_owned()
            }
            (None, _) if self.global.get().is_in_freed_buffer(generic) => {
                "is in a buffer that the host has freed".to_owned()
            }
            (None, _) if generic == 0 => "is through a null pointer".to_owned(),
            (None, _) => "is in no buffer".to_owned(),
        }
    }

    fn nearest(&self, generic: u64) -> Option<Nearest<'_>> {
        match Location::of(generic) {
            Location::Global(_) => {
                let allocation = self.global.get().near(generic)?;
                Some(Nearest {
                    name: &allocation.name,
                    bytes: allocation.bytes.len() as u64,
                    offset: generic.wrapping_sub(allocation.start) as i64,
                })
            }
            Location::Shared { offset, .. } => {
                Some(Nearest::of_extent(self.nearest_shared(offset), offset))
            }
            Location::Local(address) => {
                let frames = self.frames.iter().flat_map(|frame| {
                    let variables = self.layout.frames[frame.function].variables.iter();
                    variables.map(|it| STACK_START + frame.base + it.extent.start)
                });
                let starts = frames.chain([address]);
                let variables = starts.filter_map(|start| {
                    let (name, extent) =
                        self.local_variable_before(start.checked_sub(STACK_START)?)?;
                    let start = STACK_START + extent.start;
                    Some((name, Extent { start, ..extent }))
                });
                let nearest = variables.min_by_key(|(_, extent)| extent.distance(address))?;
                Some(Nearest::of_extent(nearest, address))
            }
        }
    }

    fn nearest_shared(&self, offset: u32) -> (&str, Extent) {
        let shared = &self.layout.shared;
        let name = shared.dynamic_name.as_deref();
        let dynamic = (
            name.unwrap_or("the dynamic shared memory"),
            self.dynamic_shared(),
        );
        let fixed = shared
            .variables
            .iter()
            .map(|it| (it.name.as_str(), it.extent));
        let nearest = fixed
            .chain(name.and(Some(dynamic)))
            .min_by_key(|(_, extent)| extent.distance(offset));
        nearest.unwrap_or(dynamic)
    }
}
