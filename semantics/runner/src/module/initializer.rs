//! The first value of a variable.

use ptxgen_syntax::{Constant, Declarator, InitialValue, InitializerPart, Specifiers, Token};

use super::variable::{Flaw, bits_of, scalar_bytes};

/// A variable whose first value is written once all names are known.
pub(super) struct Initialised<'a> {
    pub variable: usize,
    pub specifiers: Specifiers,
    pub declarator: Declarator<'a>,
}

/// The length of an array whose declaration leaves that to its first value.
pub(super) fn open_length(declarator: &Declarator<'_>) -> Result<u64, Flaw> {
    let mut length = 0;
    if let (Some(initializer), Some(None)) = (declarator.initializer, declarator.dimensions.first())
    {
        initializer.walk::<Flaw>(|_, part| {
            if let InitializerPart::ListEnd { level: 0, count } = part {
                length = count;
            }
            Ok(())
        })?;
    }
    Ok(length)
}

impl<'a> Initialised<'a> {
    /// `address_of` gets a name, and whether `generic` stands around it.
    ///
    /// The values follow each other even where an inner list is short. The manual pads such a list, but ptxas does not.
    pub fn write(
        &self,
        bytes: &mut [u8],
        mut address_of: impl FnMut(Token<'a>, bool) -> Result<u64, Flaw>,
    ) -> Result<(), Flaw> {
        let Some(initializer) = self.declarator.initializer else {
            return Ok(());
        };
        let size = scalar_bytes(&self.specifiers) as usize;
        let mut places = bytes.chunks_exact_mut(size);
        initializer.walk(|span, part| {
            let InitializerPart::Value { value, mask } = part else {
                return Ok(());
            };
            let misfit = || {
                Flaw(
                    span.start,
                    "this value does not fit its variable".to_owned(),
                )
            };
            let mut bits = match value {
                InitialValue::Constant(constant) => {
                    bits_of(constant, 8 * size as u32).ok_or_else(misfit)?
                }
                InitialValue::Address {
                    name,
                    is_generic,
                    offset,
                } => {
                    let offset =
                        bits_of(offset.unwrap_or(Constant::Integer(0)), 64).ok_or_else(misfit)?;
                    address_of(name, is_generic)?.wrapping_add(offset)
                }
            };
            if let Some(mask) = mask {
                bits = (bits & mask).unbounded_shr(mask.trailing_zeros());
            }
            let place = places.next().ok_or_else(misfit)?;
            place.copy_from_slice(&u128::from(bits).to_le_bytes()[..size]);
            Ok(())
        })
    }
}
