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
    pub fn write(
        &self,
        bytes: &mut [u8],
        mut address_of: impl FnMut(Token<'a>, bool) -> Result<u64, Flaw>,
    ) -> Result<(), Flaw> {
        let Some(initializer) = self.declarator.initializer else {
            return Ok(());
        };
        let (scalar, sizes) = (
            scalar_bytes(&self.specifiers) as usize,
            self.list_sizes(bytes.len()),
        );
        // A list that is short leaves zeros, so the next entry comes after all the list's room.
        let (mut offset, mut list_ends) = (0usize, Vec::new());
        initializer.walk(|span, part| {
            let misfit = || {
                Flaw(
                    span.start,
                    "this value does not fit its variable".to_owned(),
                )
            };
            match part {
                InitializerPart::ListStart => {
                    let size = sizes.get(list_ends.len()).ok_or_else(misfit)?;
                    list_ends.push(offset.saturating_add(*size));
                }
                InitializerPart::ListEnd { .. } => offset = list_ends.pop().ok_or_else(misfit)?,
                InitializerPart::Value { value, mask } => {
                    let bits = match value {
                        InitialValue::Constant(constant) => {
                            bits_of(constant, 8 * scalar as u32).ok_or_else(misfit)?
                        }
                        InitialValue::Address {
                            name,
                            is_generic,
                            offset,
                        } => {
                            let offset = bits_of(offset.unwrap_or(Constant::Integer(0)), 64);
                            address_of(name, is_generic)?.wrapping_add(offset.ok_or_else(misfit)?)
                        }
                    };
                    let bits = mask.map_or(bits, |mask| {
                        (bits & mask).unbounded_shr(mask.trailing_zeros())
                    });
                    let end = offset.saturating_add(scalar);
                    let place = bytes.get_mut(offset..end).ok_or_else(misfit)?;
                    place.copy_from_slice(&u128::from(bits).to_le_bytes()[..scalar]);
                    offset = end;
                }
                InitializerPart::Field { .. } => {}
            }
            Ok(())
        })
    }

    /// The bytes that a list fills at each level, from the outermost.
    fn list_sizes(&self, whole: usize) -> Vec<usize> {
        let mut size = scalar_bytes(&self.specifiers) as usize * usize::from(self.specifiers.lanes);
        let mut sizes = vec![size];
        for length in self.declarator.dimensions.iter().rev() {
            size = length.map_or(whole, |length| size.saturating_mul(length as usize));
            sizes.push(size);
        }
        sizes.reverse();
        sizes
    }
}
