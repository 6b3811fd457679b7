//! Reads what follows an operand's `=>`: a minus sign, a selector or both.

use ptxgen_binding::binding::{BoundOperand, expand_selector};

use crate::tables::UNREADABLE_SELECTORS;

/// Sets the operand's modifiers, or says why it cannot be written so. `text` may be empty.
pub fn modify(operand: &mut BoundOperand, text: &str) -> Result<(), String> {
    let (name, allowed) = (&operand.name, &operand.allowed);
    let choices = allowed.selectors.join("`, `");
    let selector = match text.strip_prefix('-') {
        Some(_) if !allowed.minus => return Err(format!("`{name}` cannot be negated")),
        Some(selector) => {
            operand.modifiers.minus = true;
            selector
        }
        None => text,
    };
    if selector.is_empty() {
        if allowed.requires_selector {
            return Err(format!(
                "`{name}` needs a selector after `=>`: one of `{choices}`"
            ));
        }
        return Ok(());
    }
    if allowed.selectors.is_empty() {
        return Err(format!("`{name}` takes no selector"));
    }
    let mut suffixes = allowed.selectors.iter().flat_map(|it| expand_selector(it));
    if !suffixes.any(|suffix| suffix == selector) {
        return Err(format!(
            "`{selector}` is no selector of `{name}`: use one of `{choices}`"
        ));
    }
    for &(suffix, why) in UNREADABLE_SELECTORS {
        if suffix == selector {
            return Err(why.to_owned());
        }
    }
    operand.modifiers.selector = Some(selector.to_owned());
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::table::find;

    fn first_input(spelling: &str) -> BoundOperand {
        find(spelling).unwrap().forms[0].binding.operands[1].clone()
    }

    #[test]
    fn a_sign_and_a_selector_are_set_together() {
        let mut operand = first_input("vmad.s32.s32.s32");
        modify(&mut operand, "-.h0").unwrap();
        assert!(operand.modifiers.minus);
        assert_eq!(operand.modifiers.selector.unwrap(), ".h0");
    }

    #[test]
    fn what_an_operand_does_not_take_is_refused() {
        for (spelling, text, fault) in [
            ("add.s32", "-", "`a` cannot be negated"),
            ("add.s32", ".b0", "`a` takes no selector"),
            ("vadd.u32.u32.u32", ".b4", "`.b4` is no selector of `a`"),
            ("vadd4.u32.u32.u32", ".b1024", "as a type"),
        ] {
            let message = modify(&mut first_input(spelling), text).unwrap_err();
            assert!(message.contains(fault), "{message}");
        }
    }
}
