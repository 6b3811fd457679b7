//! Whether the value after a variable's `=` suits the variable.

use ptxgen_binding::space::Space;
use ptxgen_isa_model::Symbol;
use ptxgen_syntax::{
    Class, Content, InitialValue, Initializer, InitializerPart, Linkage, Token, Type,
};

use super::names::{Declared, Names};
use super::problem::{Checked, Problem, require};
use super::variable::Variable;

/// No real array has as many dimensions as this.
const MOST_DIMENSIONS: usize = 64;

/// Gives the number of entries in the initializer's outermost list.
pub(super) fn check_initializer(
    initializer: &Initializer<'_>,
    variable: &Variable,
    dimensions: &[Option<u64>],
    names: &Names<'_>,
) -> Checked<u64> {
    let may_have_one = matches!(variable.space, Some(Space::Global | Space::Const))
        && variable.linkage != Linkage::Extern;
    let message = "only a `.global` or `.const` variable that is not `.extern` can have a value";
    require(may_have_one, variable.offset, message)?;
    let too_many = "this array has too many dimensions";
    require(
        dimensions.len() <= MOST_DIMENSIONS,
        variable.offset,
        too_many,
    )?;
    let mut outermost = 1;
    initializer.walk(|span, part| match (part, variable.content) {
        (InitializerPart::ListEnd { level, count }, _) => {
            outermost = count;
            let lanes = u64::from(variable.lanes);
            let (length, fits) = match dimensions.get(level) {
                None => (lanes, count == lanes),
                Some(None | Some(0)) => return Ok(()),
                Some(&Some(length)) => (length, count <= length),
            };
            if fits {
                return Ok(());
            }
            let message = format!("this list has {count} values, for {length} elements");
            Err(Problem::declaration(span.start, message))
        }
        (InitializerPart::Value { value, mask }, Content::Data(data)) => {
            if let InitialValue::Address { name, .. } = value {
                require_address(name, names)?;
            }
            if mask.is_some() || suits(value, data) {
                return Ok(());
            }
            let message = format!("this value does not suit the type `{data}`");
            Err(Problem::declaration(span.start, message))
        }
        _ => Ok(()),
    })?;
    Ok(outermost)
}

fn suits(value: InitialValue<'_>, data: Type) -> bool {
    match value {
        _ if data.class == Class::HalfPair => false,
        InitialValue::Address { .. } => !data.is_float() && data.bits >= 32,
        InitialValue::Constant(constant) if constant.is_integer() => !data.is_float(),
        InitialValue::Constant(_) => {
            data.class == Class::Bits || data.is_float() && data.bits >= 32
        }
    }
}

fn require_address(name: Token<'_>, names: &Names<'_>) -> Checked<()> {
    let has_address = match names.get(name.text) {
        None => return Err(Problem::undeclared(name.offset, name.text)),
        Some(Declared::Variable(variable)) => {
            matches!(variable.space, Some(Space::Global | Space::Const))
        }
        Some(Declared::Callable(Symbol::Function | Symbol::Kernel, _)) => true,
        Some(_) => false,
    };
    let message = "a value can name only a function, or a `.global` or `.const` variable";
    require(has_address, name.offset, message)
}
