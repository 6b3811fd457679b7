//! Makes a descriptor from the values of its fields, or from a tile.

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use ptxgen_isa_model::descriptor::{Chip, DescriptorKind, Major, Tile, TileRequest, parse_number};

/// The settings that describe a tile, and are no fields.
const TILE_KEYS: [&str; 5] = ["type", "major", "mn", "k", "step"];
/// What CUTLASS and the manual put in an offset that is ignored.
const IGNORED_OFFSET: u32 = 16;

/// The descriptor with these settings, and the tile if they describe one.
pub(super) fn encode(
    kind: &DescriptorKind,
    settings: &[(&str, &str)],
    chip: Chip<'_>,
) -> Result<(u64, Option<Tile>)> {
    if let Some(name) = settings.iter().map(|(name, _)| name).duplicates().next() {
        bail!("`{name}` is given twice");
    }
    if !kind.has_tiles() || !settings.iter().any(|(name, _)| TILE_KEYS.contains(name)) {
        return Ok((kind.encode(settings, chip)?, None));
    }
    let given = |key: &str| {
        settings
            .iter()
            .find(|(name, _)| *name == key)
            .map(|&(_, value)| value)
    };
    let needed = |key: &str| {
        given(key).with_context(|| {
            format!("a tile needs type=, major= and swizzle=, and `{key}` is missing")
        })
    };
    let number = |key: &str| {
        let read = |text: &str| {
            let number = parse_number(text).and_then(|it| u32::try_from(it).ok());
            number.with_context(|| format!("`{key}` must be a number, and not `{text}`"))
        };
        given(key).map(read).transpose()
    };
    let major = match needed("major")?.to_ascii_lowercase().as_str() {
        "m" | "n" => Major::Mn,
        other => other.parse()?,
    };
    let tile = kind.tile(TileRequest {
        element: &needed("type")?.trim_start_matches('.').to_ascii_lowercase(),
        major,
        swizzle: needed("swizzle")?,
        mn: number("mn")?,
        k: number("k")?,
        step: number("step")?,
    })?;
    ensure!(
        given("leading").or(given("stride")).is_none(),
        "the tile decides `leading` and `stride`; give either those or the tile"
    );
    if let Some(mode) = given("leading_mode") {
        let needed = if tile.has_split_steps {
            "absolute"
        } else {
            "relative"
        };
        ensure!(
            mode.eq_ignore_ascii_case(needed),
            "this tile needs leading_mode={needed}"
        );
    }
    let (start, alignment) = (number("start")?.unwrap_or(0), tile.alignment());
    ensure!(
        start.is_multiple_of(alignment) || given("base_offset").is_some(),
        "this tile must start at a multiple of {alignment}, or else have a `base_offset`"
    );

    let [mut leading, stride] =
        [tile.leading(), tile.stride()].map(|it| u64::from(it.bytes.unwrap_or(IGNORED_OFFSET)));
    let mut fields = settings.to_vec();
    fields.retain(|(name, _)| !TILE_KEYS.contains(name));
    if tile.has_split_steps {
        leading += u64::from(start);
        fields.push(("leading_mode", "absolute"));
    }
    let (leading, stride) = (leading.to_string(), stride.to_string());
    fields.extend([("leading", leading.as_str()), ("stride", stride.as_str())]);
    Ok((kind.encode(&fields, chip)?, Some(tile)))
}
