use super::*;
use crate::Vocabulary;

fn eval(text: &str, spelling: &str) -> Result<Value, EvalError> {
    let vocabulary = Vocabulary::parse(
        r#"
        mnemonics = []
        ordered = []
        operations = []
        spaces = { global = "global", shared = "shared::cta" }
        types = { s16 = { bits = 16 }, f16 = { bits = 16, packed = "f16x2" }, f32 = { bits = 32 } }
        "#,
    )
    .unwrap();
    let candidate = Candidate {
        operands: vec!["d"],
        ..Candidate::spelled(spelling)
    };
    text.parse::<Expr>().unwrap().eval(&candidate, &vocabulary)
}

#[test]
fn conditions_see_qualifiers_types_and_operands() {
    let holds = |text| {
        eval(text, "cvt.rn.L2::evict_last.f32.f16")
            .unwrap()
            .is_true()
    };
    for text in [
        ".rn",
        ".f32.f16",
        ".rn.f16",
        ".L2::*",
        "type1 in (.s16, .f32)",
        "has(d) && !has(p)",
        ".x || .rn && .f16",
    ] {
        assert!(holds(text), "{text}");
    }
    for text in [
        ".r",
        ".f16.f32",
        ".f16.f16",
        "type == type1",
        "type3",
        "!opcode in (cvt)",
        "space != generic",
    ] {
        assert!(!holds(text), "{text}");
    }
}

#[test]
fn formulas_read_numbers_out_of_qualifiers() {
    assert_eq!(
        eval("m * k * bits(type) / 32 / 32", "mma.m16n8k16.f16"),
        Ok(Value::Number(4))
    );
    assert_eq!(
        eval("ceil(kept * num, among) + vec", "x.sp::2:4.x1"),
        Ok(Value::Number(2))
    );
    assert_eq!(
        eval(".sp::2:4 ? dim : 9", "x.sp::2:4.3d"),
        Ok(Value::Number(3))
    );
    assert_eq!(
        eval(".wide ? wide(type) : type", "mul.wide.s16"),
        Ok(Value::Word("s32".into()))
    );
    assert_eq!(
        eval("space2", "cp.global.shared"),
        Ok(Value::Word("shared::cta".into()))
    );
    assert_eq!(eval("pack(type)", "x.f16"), Ok(Value::Word("f16x2".into())));
}

#[test]
fn bad_expressions_are_errors() {
    for text in [
        "",
        ".a .b",
        "(1",
        "size(type)",
        "ceil(1)",
        "1 ? 2",
        &"(".repeat(10_000),
    ] {
        assert!(text.parse::<Expr>().is_err(), "{text}");
    }
    assert!(eval("1 / dim", "x").is_err());
    assert!(eval("bits(type)", "x").is_err());
}
