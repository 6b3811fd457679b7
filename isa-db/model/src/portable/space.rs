//! PTX's state spaces.

/// The state space that an address points into.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Space {
    Generic,
    Global,
    Shared,
    SharedCluster,
    Local,
    Const,
    Param,
    Tensor,
}

impl Space {
    pub const ALL: &[Self] = &[
        Self::Generic,
        Self::Global,
        Self::Shared,
        Self::SharedCluster,
        Self::Local,
        Self::Const,
        Self::Param,
        Self::Tensor,
    ];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Generic => "generic",
            Self::Global => "global",
            Self::Shared => "shared::cta",
            Self::SharedCluster => "shared::cluster",
            Self::Local => "local",
            Self::Const => "const",
            Self::Param => "param",
            Self::Tensor => "tmem",
        }
    }

    /// Shared and tensor memory are small enough for 32-bit addresses on a 64-bit target too.
    pub fn address_bits(self) -> u16 {
        match self {
            Self::Shared | Self::SharedCluster | Self::Tensor => 32,
            _ => 64,
        }
    }
}
