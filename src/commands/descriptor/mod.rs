//! Decodes and encodes the descriptors of `wgmma` and `tcgen05`.

mod text;

use std::io::Write;
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, bail, ensure};
use itertools::Itertools;
use ptxgen::database::Database;
use ptxgen::target_names;
use ptxgen::words::printable;
use ptxgen_isa_model::descriptor::{
    Chip, DESCRIPTORS, Decoded, Described, DescriptorKind, Major, Reading, Tile, TileRequest,
    parse_number,
};
use ptxgen_isa_model::{Form, Target, describe};
use serde_json::{Map, Value, json};

use crate::output::{self, TextOrJson};

const EXAMPLES: &str = "\
With no KIND it lists the kinds, and with only a KIND its fields. Decoding exits with 1 if the value is not valid.

For the offsets of a tile in shared memory, give type=, major= (k or mn) and swizzle=. Its size in elements is mn= and
k=, and step= is how much of K one instruction reads.

Examples:
  ptxgen descriptor wgmma 0x4000004000010040
  ptxgen descriptor wgmma start=1024 stride=1024 swizzle=128B
  ptxgen descriptor wgmma type=bf16 major=mn swizzle=128B mn=128 k=64
  ptxgen descriptor f16 m=128 n=256 d_type=f32 a_type=bf16 b_type=bf16
  ptxgen descriptor mxf4nvf4 m=128 n=128 k=96 scale_type=ue4m3 --target sm_103a";

/// The settings that describe a tile, and are no fields.
const TILE_KEYS: [&str; 5] = ["type", "major", "mn", "k", "step"];
/// What CUTLASS and the manual put in an offset that is ignored.
const IGNORED_OFFSET: u32 = 16;

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// wgmma or tcgen05 for a matrix in shared memory; a kind of tcgen05.mma, such as f16, for its instruction descriptor
    kind: Option<String>,
    /// A number to decode, or the fields to encode
    #[arg(value_name = "VALUE | FIELD=VALUE")]
    values: Vec<String>,
    /// Also check it against this target
    #[arg(long)]
    target: Option<String>,
    /// How to print the answer
    #[arg(long, value_enum, default_value_t)]
    format: TextOrJson,
}

/// A descriptor, and the tile that it was made for.
struct Answer {
    kind: &'static DescriptorKind,
    value: u64,
    decoded: Decoded,
    tile: Option<Tile>,
}

type Settings<'a> = Vec<(&'a str, &'a str)>;

/// What `show` says of a form's descriptors.
pub fn pointers(form: &Form) -> Vec<String> {
    let names = || {
        form.signature
            .operands
            .iter()
            .map(|operand| operand.name.as_str())
    };
    let is_matrix =
        |name: &&str| ["a_desc", "b_desc", "b_compressed_desc", "s_desc"].contains(name);
    let mut pointers = Vec::new();
    let matrices = names().filter(is_matrix).join(", ");
    if !matrices.is_empty() && DESCRIPTORS.kind(form.spelling.opcode()).is_some() {
        pointers.push(format!(
            "{matrices}: `ptxgen descriptor {}`",
            form.spelling.opcode()
        ));
    }
    if let (true, Some(kind)) = (
        names().contains(&"idesc"),
        kind_named(form.spelling.as_str()).filter(|it| !it.has_tiles()),
    ) {
        pointers.push(format!("idesc: `ptxgen descriptor {}`", kind.name));
    }
    pointers
}

/// It also takes `.kind::f16`, and a spelling.
fn kind_named(text: &str) -> Option<&'static DescriptorKind> {
    let text = text.to_ascii_lowercase();
    match text.split_once("kind::") {
        Some((_, rest)) => DESCRIPTORS.kind(rest.split('.').next()?),
        None if text.starts_with("wgmma.") => DESCRIPTORS.kind("wgmma"),
        None => DESCRIPTORS.kind(&text),
    }
}

pub fn run(args: Args, ptxgen: &ptxgen::Ptxgen) -> Result<ExitCode> {
    let database = &ptxgen.database();
    let mut out = output::stdout();
    let manual = database.manual()?;
    let kinds = DESCRIPTORS.described(&manual);
    let Some(name) = &args.kind else {
        describe_kinds(&mut out, &kinds, args.format)?;
        return Ok(ExitCode::SUCCESS);
    };
    let kind = kind_named(name).with_context(|| {
        let known = kinds.iter().map(|it| &it.kind.name).join(", ");
        format!(
            "there is no kind of descriptor `{}`; choose from {known}",
            printable(name)
        )
    })?;
    ensure!(
        kind.since <= manual.version,
        "PTX ISA {} has no `{}` descriptor, which came with {}; choose a later one with --isa",
        manual.version,
        kind.name,
        kind.since
    );
    let chip = Chip {
        target: args
            .target
            .as_deref()
            .map(|text| target_with(kind, text, database))
            .transpose()?,
        targets: &manual.targets,
    };

    let (value, tile) = match &args.values[..] {
        [] => {
            return describe_kinds(&mut out, &[kind.described(&manual)], args.format)
                .map(|()| ExitCode::SUCCESS);
        }
        [number] if !number.contains('=') => (read_value(number, kind)?, None),
        settings => encode(kind, read_settings(settings)?, chip)
            .map_err(|error| anyhow!(printable(&error.to_string())))?,
    };
    let answer = Answer {
        kind,
        value,
        decoded: kind.decode(value, chip),
        tile,
    };
    match args.format {
        TextOrJson::Text => text::answer(&mut out, &answer)?,
        TextOrJson::Json => writeln!(out, "{}", answer.to_json())?,
    }
    out.flush()?;
    Ok(if answer.decoded.problems.is_empty() {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

/// The target that `text` names, which must have the kind.
fn target_with(kind: &DescriptorKind, text: &str, database: &Database) -> Result<Target> {
    let isa = database.lookup(&[&kind.form])?;
    let target = target_names::resolve(text, &isa.manual, &database.notices)?;
    let form = isa
        .forms
        .first()
        .with_context(|| format!("PTX ISA {} has no `{}`", isa.manual.version, kind.form))?;
    ensure!(
        form.floors.get(target).is_some(),
        "{target} has no `{}` descriptor, which needs {}",
        kind.name,
        describe::floors(&form.floors, &isa.manual)
    );
    Ok(target)
}

fn describe_kinds(out: &mut impl Write, kinds: &[Described<'_>], format: TextOrJson) -> Result<()> {
    match (format, kinds) {
        (TextOrJson::Text, [kind]) => text::fields(out, kind)?,
        (TextOrJson::Text, _) => text::kinds(out, kinds)?,
        (TextOrJson::Json, _) => {
            for kind in kinds {
                writeln!(out, "{}", json!(kind))?;
            }
        }
    }
    Ok(out.flush()?)
}

fn read_value(text: &str, kind: &DescriptorKind) -> Result<u64> {
    let value = parse_number(text).with_context(|| {
        format!(
            "`{}` is neither FIELD=VALUE nor a number of up to 64 bits; write hexadecimal with 0x",
            printable(text)
        )
    })?;
    ensure!(
        value <= u64::MAX >> (64 - kind.bits),
        "{value:#x} does not fit the {} bits of a `{}` descriptor; a matrix's is of the kind `tcgen05` or `wgmma`",
        kind.bits,
        kind.name
    );
    Ok(value)
}

fn read_settings(texts: &[String]) -> Result<Settings<'_>> {
    let mut settings = Settings::new();
    for text in texts {
        let Some((name, value)) = text.split_once('=') else {
            bail!(
                "`{}` is not FIELD=VALUE; give one number to decode, or only fields to encode",
                printable(text)
            );
        };
        ensure!(
            settings.iter().all(|&(known, _)| known != name),
            "`{}` is given twice",
            printable(name)
        );
        settings.push((name, value));
    }
    Ok(settings)
}

fn encode(
    kind: &DescriptorKind,
    settings: Settings<'_>,
    chip: Chip<'_>,
) -> Result<(u64, Option<Tile>)> {
    if !kind.has_tiles() || !settings.iter().any(|(name, _)| TILE_KEYS.contains(name)) {
        return Ok((kind.encode(&settings, chip)?, None));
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
    let mut fields = settings.clone();
    fields.retain(|(name, _)| !TILE_KEYS.contains(name));
    if tile.has_split_steps {
        leading += u64::from(start);
        fields.push(("leading_mode", "absolute"));
    }
    let (leading, stride) = (leading.to_string(), stride.to_string());
    fields.extend([("leading", leading.as_str()), ("stride", stride.as_str())]);
    Ok((kind.encode(&fields, chip)?, Some(tile)))
}

impl Answer {
    fn hexadecimal(&self) -> String {
        format!("0x{:01$x}", self.value, self.kind.bits as usize / 4)
    }

    fn to_json(&self) -> Value {
        let field = |reading: &Reading| {
            // Numbers and flags are given as such.
            let typed = |(text, _): &(String, _)| {
                serde_json::from_str(text).unwrap_or_else(|_| json!(text))
            };
            (
                reading.field.name.clone(),
                reading.value.as_ref().map_or(Value::Null, typed),
            )
        };
        let mut answer = json!({
            "kind": self.kind.name,
            "value": self.hexadecimal(),
            "fields": self.decoded.readings.iter().map(field).collect::<Map<_, _>>(),
            "reserved": self.decoded.reserved,
            "problems": self.decoded.problems,
        });
        if let Some(tile) = &self.tile {
            let offsets = [("leading", tile.leading()), ("stride", tile.stride())];
            let ignored = offsets
                .iter()
                .filter(|(_, it)| it.bytes.is_none())
                .map(|(name, _)| name);
            answer["tile"] = json!({
                "major": tile.major,
                "mn": tile.mn,
                "k": tile.k,
                "step": tile.step,
                "alignment": tile.alignment(),
                "ignored": ignored.collect_vec(),
                "starts": tile.steps(),
            });
            if tile.has_split_steps {
                answer["tile"]["leadings"] = json!(tile.next_strips());
            }
        }
        answer
    }
}
