//! State spaces, and their windows among generic addresses.
//!
//! An address in any space but `.global` has 32 bits, and its generic address has the window's bits above those. As on
//! an H100, a shared address has its block's rank in its top byte.

pub(crate) const PARAMETER_WINDOW: u64 = 0x7c00_0000_0000;
pub(crate) const CONSTANT_WINDOW: u64 = 0x7d00_0000_0000;
pub(crate) const LOCAL_WINDOW: u64 = 0x7e00_0000_0000;
pub(crate) const SHARED_WINDOW: u64 = 0x7f00_0000_0000;
pub(crate) const WITHIN_WINDOW: u64 = 0xffff_ffff;

/// Where a kernel's parameters start in `.param`.
pub(crate) const FIRST_PARAMETER: u32 = 0x1_0000;
/// Where a thread's stack starts, in `.local` and also in `.param`, since it holds the parameters of functions.
pub(crate) const STACK_START: u32 = 0xf0_0000;
pub(crate) const RANK_SHIFT: u32 = 24;
pub(crate) const WITHIN_BLOCK: u32 = (1 << RANK_SHIFT) - 1;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Space {
    Generic,
    Global,
    Constant,
    Parameter,
    Local,
    /// The shared memory of the thread's own block.
    Shared,
    /// The shared memory of any block of the cluster.
    Cluster,
}

/// Which memory an address is in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Location {
    /// This generic address, which can also be that of a constant or of a kernel's parameter.
    Global(u64),
    Shared {
        rank: usize,
        offset: u32,
    },
    Local(u32),
}

impl Space {
    pub fn named(qualifier: &str) -> Option<Self> {
        Some(match qualifier {
            "global" => Self::Global,
            "const" => Self::Constant,
            "param" | "param::entry" | "param::func" => Self::Parameter,
            "local" => Self::Local,
            "shared" | "shared::cta" => Self::Shared,
            "shared::cluster" => Self::Cluster,
            _ => return None,
        })
    }

    /// The generic address of an address in the space, for a thread of the block with this rank.
    #[inline(always)]
    pub fn to_generic(self, address: u64, rank: usize) -> u64 {
        let within = address & WITHIN_WINDOW;
        match self {
            Self::Generic | Self::Global => address,
            Self::Constant => CONSTANT_WINDOW | within,
            Self::Parameter if within < STACK_START.into() => PARAMETER_WINDOW | within,
            Self::Parameter | Self::Local => LOCAL_WINDOW | within,
            Self::Shared if within >> RANK_SHIFT == 0 => shared_address(rank, within as u32),
            Self::Shared | Self::Cluster => SHARED_WINDOW | within,
        }
    }

    /// Whether a generic address lies in the space, as `isspacep` says.
    pub fn contains(self, generic: u64, rank: usize) -> bool {
        let window = generic & !WITHIN_WINDOW;
        match (self, Location::of(generic)) {
            (Self::Generic, _) => true,
            (Self::Global, Location::Global(_)) => window != CONSTANT_WINDOW,
            (Self::Constant, _) => window == CONSTANT_WINDOW,
            (Self::Parameter, _) => window == PARAMETER_WINDOW,
            (Self::Local, Location::Local(_)) | (Self::Cluster, Location::Shared { .. }) => true,
            (Self::Shared, Location::Shared { rank: owner, .. }) => owner == rank,
            _ => false,
        }
    }
}

impl Location {
    #[inline(always)]
    pub fn of(generic: u64) -> Self {
        let within = generic as u32;
        match generic & !WITHIN_WINDOW {
            SHARED_WINDOW => Self::Shared {
                rank: (within >> RANK_SHIFT) as usize,
                offset: within & WITHIN_BLOCK,
            },
            LOCAL_WINDOW => Self::Local(within),
            _ => Self::Global(generic),
        }
    }
}

/// The generic address of a place in the shared memory of the block with this rank.
#[inline(always)]
pub(crate) fn shared_address(rank: usize, offset: u32) -> u64 {
    SHARED_WINDOW | (rank as u64 & 0xff) << RANK_SHIFT | u64::from(offset & WITHIN_BLOCK)
}

/// The address of the same place in the shared memory of another block. This keeps a generic address generic.
pub(crate) fn in_block(address: u64, rank: usize) -> u64 {
    address & !(0xff << RANK_SHIFT) | (rank as u64 & 0xff) << RANK_SHIFT
}

pub(crate) fn is_read_only(generic: u64) -> bool {
    matches!(generic & !WITHIN_WINDOW, CONSTANT_WINDOW | PARAMETER_WINDOW)
}

#[inline(always)]
pub(crate) fn is_shared(generic: u64) -> bool {
    generic & !WITHIN_WINDOW == SHARED_WINDOW
}
