//! A descriptor with the meaning of its bits.

use ptxgen_isa_model::descriptor::{Decoded, DescriptorKind, Major, Reading, Tile};
use serde::ser::{Serialize, SerializeMap, Serializer};

#[derive(Debug)]
pub struct Descriptor {
    pub kind: &'static DescriptorKind,
    pub value: u64,
    pub decoded: Decoded,
    /// The tile that the descriptor was made for.
    pub tile: Option<Tile>,
}

impl Descriptor {
    /// The value, with a digit for every four bits of its kind.
    pub fn hexadecimal(&self) -> String {
        format!("0x{:01$x}", self.value, self.kind.bits as usize / 4)
    }
}

/// The fields are those of `ptxgen descriptor --format json`.
impl Serialize for Descriptor {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_map(None)?;
        fields.serialize_entry("kind", &self.kind.name)?;
        fields.serialize_entry("value", &self.hexadecimal())?;
        fields.serialize_entry("fields", &Readings(&self.decoded.readings))?;
        fields.serialize_entry("reserved", &self.decoded.reserved)?;
        fields.serialize_entry("problems", &self.decoded.problems)?;
        if let Some(tile) = &self.tile {
            fields.serialize_entry("tile", &TileFields::of(tile))?;
        }
        fields.end()
    }
}

/// Readings, which are serialised as a map from each field's name to its value.
struct Readings<'a>(&'a [Reading]);

#[derive(serde::Serialize)]
#[serde(untagged)]
enum FieldValue<'a> {
    Flag(bool),
    Number(u64),
    Word(&'a str),
}

impl<'a> FieldValue<'a> {
    fn of(text: &'a str) -> Self {
        let typed = text.parse().map(Self::Flag).ok();
        let typed = typed.or(text.parse().map(Self::Number).ok());
        typed.unwrap_or(Self::Word(text))
    }
}

impl Serialize for Readings<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|reading| {
            let value = reading.value.as_ref().map(|(it, _)| FieldValue::of(it));
            (&reading.field.name, value)
        }))
    }
}

#[derive(serde::Serialize)]
struct TileFields {
    major: Major,
    mn: u32,
    k: u32,
    step: u32,
    alignment: u32,
    /// The offsets that the hardware ignores for this tile.
    ignored: Vec<&'static str>,
    starts: Vec<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    leadings: Option<Vec<u32>>,
}

impl TileFields {
    fn of(tile: &Tile) -> Self {
        let offsets = [("leading", tile.leading()), ("stride", tile.stride())];
        let ignored = offsets.iter().filter(|(_, it)| it.bytes.is_none());
        Self {
            major: tile.major,
            mn: tile.mn,
            k: tile.k,
            step: tile.step,
            alignment: tile.alignment(),
            ignored: ignored.map(|&(name, _)| name).collect(),
            starts: tile.steps(),
            leadings: tile.has_split_steps.then(|| tile.next_strips()),
        }
    }
}
