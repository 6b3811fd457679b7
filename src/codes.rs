//! The codes of diagnostics, as the values of flags.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use ptxgen_check::check::Code;

pub fn code_parser() -> impl TypedValueParser<Value = Code> {
    let value = |code: &Code| PossibleValue::new(code.name()).help(code.meaning());
    PossibleValuesParser::new(Code::ALL.iter().map(value)).try_map(|name| name.parse::<Code>())
}
