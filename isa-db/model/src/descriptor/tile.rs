//! `data/curated/tiles.toml`: how a tile lies in shared memory, and the offsets that describe it.
//!
//! A tile is cut, along the dimension that is contiguous, into strips as wide as the swizzle. The strips follow each
//! other, as they do when each is one box of a tensor copy.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use itertools::Itertools;
use serde::Deserialize;
use strum::{IntoStaticStr, VariantArray};

use super::{DescriptorError, DescriptorKind};
use crate::{built_in_file, words};

static TILES: LazyLock<Tiles> = LazyLock::new(|| built_in_file(Tiles::FILE));

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tiles {
    #[serde(rename = "swizzle")]
    swizzles: Vec<Swizzle>,
    offsets: Vec<OffsetRule>,
    split_steps: Vec<SplitStep>,
    #[serde(rename = "tile")]
    tiles: Vec<TileRule>,
}

impl Tiles {
    pub const FILE: &str = "tiles.toml";
}

/// The dimension along which neighbouring elements are neighbours in memory.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Major {
    K,
    Mn,
}
words!(Major);

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Swizzle {
    pub name: String,
    /// The width of a strip, in bytes.
    pub width: u32,
    /// The rows of an atom.
    pub rows: u32,
    /// The bytes that move together.
    pub unit: u32,
}

impl Swizzle {
    /// Where the byte is that would be at `plain` with no swizzle. A descriptor's base offset shifts the pattern.
    #[inline]
    pub fn apply(&self, plain: u32, base_offset: u32) -> u32 {
        let line = (plain / 128).wrapping_sub(base_offset);
        plain ^ (line.wrapping_mul(self.unit) & (self.width - 1))
    }
}

/// What an offset is the distance to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Distance {
    /// The next strip.
    Strip,
    /// The next atom of the same strip.
    Atom,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct OffsetRule {
    major: Major,
    swizzle: Option<String>,
    leading: Distance,
    stride: Distance,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct SplitStep {
    kind: String,
    #[serde(rename = "type")]
    element: String,
    step: u32,
    swizzle: String,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct TileRule {
    kind: String,
    major: Major,
    types: BTreeMap<String, u32>,
    swizzles: Vec<String>,
}

/// The sizes count elements. One that is left out is the least that one instruction and the swizzle need.
#[derive(Debug, Clone, Copy)]
pub struct TileRequest<'a> {
    pub element: &'a str,
    pub major: Major,
    pub swizzle: &'a str,
    pub mn: Option<u32>,
    pub k: Option<u32>,
    /// How much of K one instruction reads.
    pub step: Option<u32>,
}

#[derive(Debug)]
pub struct Tile {
    /// The size of an element.
    pub bits: u32,
    pub major: Major,
    pub swizzle: &'static Swizzle,
    pub mn: u32,
    pub k: u32,
    pub step: u32,
    /// Whether a step can end in the next strip, whose address `leading` then holds.
    pub has_split_steps: bool,
    rule: &'static OffsetRule,
}

#[derive(Debug, Clone, Copy)]
pub struct Offset {
    pub to: Distance,
    /// `None` if the hardware ignores it.
    pub bytes: Option<u32>,
}

/// What a dense product reads of each row along K.
const STEP_BITS: u32 = 256;
const DEFAULT_MN: u32 = 64;
/// More than any chip has.
const MOST_BYTES: u64 = 512 << 10;

impl DescriptorKind {
    /// Whether the kind describes a matrix in shared memory.
    pub fn has_tiles(&self) -> bool {
        TILES.tiles.iter().any(|rule| rule.kind == self.name)
    }

    /// The swizzles that a tile can have.
    pub fn swizzles_for(&self, element: &str, major: Major) -> &'static [String] {
        self.tile_rule(element, major)
            .map_or(&[], |rule| &rule.swizzles)
    }

    fn tile_rule(&self, element: &str, major: Major) -> Option<&'static TileRule> {
        let mut rules = TILES.tiles.iter();
        rules.find(|rule| {
            rule.kind == self.name && rule.major == major && rule.types.contains_key(element)
        })
    }

    pub fn tile(&self, request: TileRequest<'_>) -> Result<Tile, DescriptorError> {
        let TileRequest { element, major, .. } = request;
        let Some(rule) = self.tile_rule(element, major) else {
            let rules = TILES
                .tiles
                .iter()
                .filter(|it| it.kind == self.name && it.major == major);
            let types = rules.flat_map(|rule| rule.types.keys()).join(", ");
            let kind = &self.name;
            return Err(DescriptorError(format!(
                "{kind} reads no tile of `{element}` with major={major}; it takes {types}"
            )));
        };
        let field = self
            .fields()
            .into_iter()
            .find(|field| field.name == "swizzle");
        let name = field.and_then(|field| field.canonical(request.swizzle));
        let name = name.filter(|name| rule.swizzles.contains(name));
        let Some(swizzle) = TILES
            .swizzles
            .iter()
            .find(|it| Some(&it.name) == name.as_ref())
        else {
            let (asked, choices) = (request.swizzle, rule.swizzles.join(", "));
            return Err(DescriptorError(format!(
                "a tile of {element} with major={major} cannot have the swizzle `{asked}`; it takes {choices}"
            )));
        };

        let bits = rule.types[element];
        let across = swizzle.width * 8 / bits;
        let step = request.step.unwrap_or(STEP_BITS / bits);
        let split = TILES
            .split_steps
            .iter()
            .find(|it| major == Major::K && it.kind == self.name && it.element == element);
        let has_split_steps = split.is_some_and(|it| it.step == step);
        if let Some(split) = split
            && has_split_steps
            && split.swizzle != swizzle.name
        {
            return Err(DescriptorError(format!(
                "a step of {step} needs the swizzle {}",
                split.swizzle
            )));
        }
        let (mn, k) = match major {
            // The fewest steps that fill whole strips.
            Major::K if has_split_steps => {
                let filled = (1..across)
                    .map(|steps| steps * step)
                    .find(|k| k.is_multiple_of(across));
                (DEFAULT_MN, filled.unwrap_or(across * step))
            }
            Major::K => (DEFAULT_MN, step.max(across)),
            Major::Mn => (DEFAULT_MN.max(across), step),
        };
        let fits = |it: &&OffsetRule| {
            it.major == major && it.swizzle.iter().all(|name| *name == swizzle.name)
        };
        let tile = Tile {
            bits,
            major,
            swizzle,
            mn: request.mn.unwrap_or(mn),
            k: request.k.unwrap_or(k),
            step,
            has_split_steps,
            rule: TILES
                .offsets
                .iter()
                .find(fits)
                .expect("each major order has a rule for any swizzle"),
        };
        tile.check_sizes(split).map(|()| tile)
    }
}

impl Tile {
    pub fn leading(&self) -> Offset {
        self.offset(self.rule.leading)
    }

    pub fn stride(&self) -> Offset {
        self.offset(self.rule.stride)
    }

    /// The tile's start must be a multiple of this, unless the descriptor has a base offset.
    pub fn alignment(&self) -> u32 {
        if self.is_swizzled() {
            self.atom_bytes()
        } else {
            self.swizzle.width
        }
    }

    /// What to add to the tile's address for each instruction along K.
    pub fn steps(&self) -> Vec<u32> {
        let starts = (0..self.k).step_by(self.step as usize);
        starts.map(|k| self.unswizzled(0, k)).collect()
    }

    /// With split steps: what to add to the tile's address for the `leading` of each instruction along K.
    pub fn next_strips(&self) -> Vec<u32> {
        let strip = self.strip_bytes();
        let next = |start: u32| (start / strip + 1) * strip;
        self.steps().into_iter().map(next).collect()
    }

    /// The byte that holds an element, from the tile's start.
    pub fn byte_of(&self, mn: u32, k: u32) -> u32 {
        self.swizzle.apply(self.unswizzled(mn, k), 0)
    }

    pub fn is_swizzled(&self) -> bool {
        self.swizzle.width > self.swizzle.unit
    }

    fn offset(&self, to: Distance) -> Offset {
        // Such an instruction never leaves its strip.
        let is_within_strip = self.major == Major::K
            && !self.has_split_steps
            && self.step * self.bits <= self.swizzle.width * 8;
        let bytes = match to {
            Distance::Strip if is_within_strip => None,
            Distance::Strip => Some(self.strip_bytes()),
            Distance::Atom => Some(self.atom_bytes()),
        };
        Offset { to, bytes }
    }

    /// A position as its place along the contiguous dimension, and its row.
    fn oriented(&self, mn: u32, k: u32) -> (u32, u32) {
        match self.major {
            Major::K => (k, mn),
            Major::Mn => (mn, k),
        }
    }

    fn unswizzled(&self, mn: u32, k: u32) -> u32 {
        let (along, row) = self.oriented(mn, k);
        let (byte, width) = (along * self.bits / 8, self.swizzle.width);
        byte / width * self.strip_bytes() + row * width + byte % width
    }

    fn atom_bytes(&self) -> u32 {
        self.swizzle.rows * self.swizzle.width
    }

    fn strip_bytes(&self) -> u32 {
        self.oriented(self.mn, self.k).1 * self.swizzle.width
    }

    fn check_sizes(&self, split: Option<&SplitStep>) -> Result<(), DescriptorError> {
        let Self {
            mn, k, step, bits, ..
        } = *self;
        let dense = STEP_BITS / bits;
        let bytes = (u64::from(mn) * u64::from(k)).saturating_mul(bits.into()) / 8;
        let fault = if step != dense && step != 2 * dense && !self.has_split_steps {
            let split = split.map(|it| format!("{}, ", it.step)).unwrap_or_default();
            format!(
                "`step` must be {dense}, {split}or {} where an instruction reads twice as much, as of B in a sparse product",
                2 * dense
            )
        } else if mn == 0 || !mn.is_multiple_of(8) {
            "`mn` must be a positive multiple of 8".to_owned()
        } else if k == 0 || !k.is_multiple_of(step) {
            format!("`k` must be a positive multiple of {step}, which one instruction reads")
        } else if bytes > MOST_BYTES {
            format!("a tile of {mn} × {k} takes {bytes} bytes, which no shared memory holds")
        } else {
            return Ok(());
        };
        Err(DescriptorError(fault))
    }
}
