mod text;

use std::io::Write;
use std::process::ExitCode;

use anyhow::{Context, Result};
use itertools::Itertools;
use ptxgen::Ptxgen;
use ptxgen::descriptor::{Contents, DescriptorRequest};
use ptxgen::words::printable;
use ptxgen_isa_model::descriptor::parse_number;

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

pub fn run(args: Args, ptxgen: &Ptxgen) -> Result<ExitCode> {
    let mut out = output::stdout();
    let mut is_valid = true;
    let target = args.target;
    match args.kind.map(|kind| DescriptorRequest { kind, target }) {
        None => {
            let kinds = ptxgen.descriptor_kinds()?.value;
            match args.format {
                TextOrJson::Text => text::kinds(&mut out, &kinds)?,
                TextOrJson::Json => output::json_lines(&kinds)?,
            }
        }
        Some(request) if args.values.is_empty() => {
            let kind = ptxgen.descriptor_fields(&request)?.value;
            match args.format {
                TextOrJson::Text => text::fields(&mut out, &kind)?,
                TextOrJson::Json => output::json_lines([&kind])?,
            }
        }
        Some(request) => {
            let descriptor = ptxgen.descriptor(&request, &contents(&args.values)?)?.value;
            match args.format {
                TextOrJson::Text => text::answer(&mut out, &descriptor)?,
                TextOrJson::Json => output::json_lines([&descriptor])?,
            }
            is_valid = descriptor.decoded.problems.is_empty();
        }
    }
    out.flush()?;
    Ok(output::status(is_valid))
}

fn contents(values: &[String]) -> Result<Contents> {
    if let [text] = values
        && !text.contains('=')
    {
        return parse_number(text).map(Contents::Value).with_context(|| {
            format!(
                "`{}` is neither FIELD=VALUE nor a number of up to 64 bits; write hexadecimal with 0x",
                printable(text)
            )
        });
    }
    let setting = |text: &String| -> Result<(String, String)> {
        let (name, value) = text.split_once('=').with_context(|| {
            format!(
                "`{}` is not FIELD=VALUE; give one number to decode, or only fields to encode",
                printable(text)
            )
        })?;
        Ok((name.to_owned(), value.to_owned()))
    };
    Ok(Contents::Settings(
        values.iter().map(setting).try_collect()?,
    ))
}
