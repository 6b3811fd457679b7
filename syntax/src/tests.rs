use fastrand::Rng;

use super::*;

/// Valid statements of every kind, from which the seeded tests make modules.
const SAMPLES: [&str; 24] = [
    ".version 8.7",
    ".target sm_90a, debug",
    ".address_size 64",
    ".file 1 \"a; b // c\", 7, 9",
    ".loc 1 2 3, function_name $L__name+4, inlined_at 1 5 6",
    ".section .debug_info { top: .b8 1, -2 .b32 top+4 .b64 end-top }",
    ".metadata_section { .metadata_label \"m\" }",
    ".extern .func (.param .b32 result) f(.param .align 8 .b8 rest[]);",
    ".visible .entry k(.param .u64 .ptr .global .align 16 p) .maxntid 32, 1 .pragma \"nounroll\"; .maxnreg 8 { ret; }",
    ".alias g, f;",
    ".reg .pred %p<2>, done;",
    ".global .attribute(.managed) .u32 table[][2] = {{1, 2}, {generic(x)+4, 0xFF(x)}}, last = 1 << 3;",
    ".global .samplerref s = { filter_mode = nearest, force_unnormalized_coords = 1 };",
    "proto: .callprototype (.param .b32 _) _ (.param .b32 _) .noreturn;",
    "jumps: .branchtargets a, L<4>;",
    "callees: .calltargets f, g;",
    "top: @!%p1 shfl.sync.up.b32 %r1|%p0, %r2, 1, 0, -1;",
    "{ ld .global .v2.u32 {%r0, _}, [%r3+-4].unified; }",
    "tex.1d.v4.f32.s32 {a, b, c, d}, [t, s, {x}];",
    "mov.f32 %f1, 0f3F800000;",
    "mov.u32 %r1, table[%r2+1];",
    "vadd.s32.s32.s32 %r1, -%r2.b0, %tid.x;",
    "call.uni (result), %rd1, (a, 1.5e-3), proto;",
    "@%p1 bra top;",
];

fn module(random: &mut Rng) -> String {
    let statements = (0..random.usize(1..12)).map(|_| SAMPLES[random.usize(..SAMPLES.len())]);
    statements.collect::<Vec<_>>().join("\n")
}

fn only(text: &str) -> Statement<'_> {
    let mut statements: Vec<_> = Parser::new(text).collect();
    assert_eq!(statements.len(), 1, "{text}");
    statements.remove(0)
}

fn instruction(text: &str) -> Instruction<'_> {
    match only(text).kind {
        StatementKind::Instruction(instruction) => instruction,
        other => panic!("{other:?}"),
    }
}

fn initializers<'a>(statement: &Statement<'a>) -> Vec<Initializer<'a>> {
    let StatementKind::Directive {
        directive: Directive::Variables(variables),
        ..
    } = &statement.kind
    else {
        return Vec::new();
    };
    variables
        .declarators
        .iter()
        .filter_map(|it| it.initializer)
        .collect()
}

fn parts<'a>(
    initializer: Initializer<'a>,
) -> Result<Vec<(Span, InitializerPart<'a>)>, SyntaxError> {
    let mut parts = Vec::new();
    initializer.walk(|span, part| {
        parts.push((span, part));
        Ok::<_, SyntaxError>(())
    })?;
    Ok(parts)
}

/// Asserts that the operands lie in order within `outer`, and their parts within them.
fn assert_nested(operands: &[Operand<'_>], outer: Span, text: &str) {
    let mut end = outer.start;
    for Operand { span, .. } in operands {
        assert!(
            end <= span.start && span.start < span.end && span.end <= outer.end,
            "{text}"
        );
        end = span.end;
    }
    for operand in operands {
        assert_nested(operand.parts(), operand.span, text);
    }
}

/// Asserts that the statements cover every token, in order, and that their spans can cut the text.
fn assert_spans(text: &str) {
    let is_blank = |gap: &str| gap.contains('#') || Lexer::new(gap).next().is_none();
    let mut end = 0;
    for statement in Parser::new(text) {
        assert!(is_blank(&text[end..statement.span.start]), "{text}");
        assert!(!text[statement.span.range()].is_empty(), "{text}");
        end = statement.span.end;
        if let Some(error) = &statement.error {
            assert!(
                statement.span.start <= error.span.start && error.span.start <= text.len(),
                "{text}"
            );
        }
        if let StatementKind::Instruction(instruction) = &statement.kind {
            assert_nested(&instruction.operands, statement.span, text);
        }
        for initializer in initializers(&statement) {
            for (span, _) in parts(initializer).unwrap_or_default() {
                assert!(
                    initializer.span.start <= span.start && span.end <= initializer.span.end,
                    "{text}"
                );
            }
        }
    }
    assert!(is_blank(&text[end..]), "{text}");
}

#[test]
fn every_sample_is_valid() {
    for statement in SAMPLES.into_iter().flat_map(Parser::new) {
        assert_eq!(statement.error, None, "{statement:?}");
        assert!(
            initializers(&statement)
                .into_iter()
                .all(|it| parts(it).is_ok())
        );
    }
}

#[test]
fn the_spans_of_a_damaged_module_cover_it_in_order() {
    let pieces = [
        "{", "}", ";", "\"", "/*", "//", "é", "@", "@@", "[", "(", ",", "=", "::", ".reg ", "\n",
        ".", "",
    ];
    let mut random = Rng::with_seed(30);
    for _ in 0..5000 {
        let mut text = module(&mut random);
        for _ in 0..random.usize(..5) {
            let start = text.floor_char_boundary(random.usize(..=text.len()));
            let end = text.floor_char_boundary(start + random.usize(..8));
            text.replace_range(start..end, pieces[random.usize(..pieces.len())]);
        }
        assert_spans(&text);
    }
}

#[test]
fn any_bytes_can_be_parsed() {
    let mut random = Rng::with_seed(31);
    for round in 0..5000 {
        let highest = if round % 2 == 0 { b'~' } else { u8::MAX };
        let bytes: Vec<u8> = (0..random.usize(..60))
            .map(|_| random.u8(..=highest))
            .collect();
        assert_spans(&String::from_utf8_lossy(&bytes));
    }
}

/// The statements as `Debug` prints them, without the lines that hold a place in the text.
fn without_places(text: &str) -> Vec<String> {
    let mut printed = String::new();
    for statement in Parser::new(text) {
        let values: Vec<_> = initializers(&statement).into_iter().map(parts).collect();
        printed += &format!("{statement:#?}\n{values:#?}\n");
    }
    let is_place = |line: &str| match line.split_once(": ") {
        Some(("start" | "end" | "offset" | "caller_offset", value)) => {
            value.starts_with(char::is_numeric)
        }
        // An initializer keeps the text that precedes it.
        Some(("text", value)) => value.contains('='),
        _ => false,
    };
    printed
        .lines()
        .map(str::trim)
        .filter(|line| !is_place(line))
        .map(String::from)
        .collect()
}

#[test]
fn tokens_that_are_laid_out_anew_give_the_same_statements() {
    let gaps = [" ", "\n", "\t\r\n", " /* ; { */ ", " // ret; }\n"];
    let mut random = Rng::with_seed(32);
    for _ in 0..200 {
        let (text, mut printed) = (module(&mut random), String::new());
        for token in Lexer::new(&text) {
            printed += token.text;
            // The two marks of `<<` must touch.
            if !token.is(b'<') {
                printed += gaps[random.usize(..gaps.len())];
            }
        }
        assert_eq!(without_places(&printed), without_places(&text), "{printed}");
    }
}

#[test]
fn a_call_has_its_operands_by_role() {
    let instruction = instruction("call.uni (result), %rd1, (a, 2), proto;");
    let call = instruction.call().unwrap();
    let name = |operand: &Operand<'static>| operand.name().unwrap().text;
    assert_eq!(
        [
            &call.results[0],
            call.callee,
            &call.arguments[0],
            call.targets.unwrap()
        ]
        .map(name),
        ["result", "%rd1", "a", "proto"]
    );
    assert_eq!(
        call.arguments[1].kind,
        OperandKind::Constant(Constant::Integer(2))
    );
}

#[test]
fn constants_are_evaluated() {
    for (text, value) in [
        ("1 + 2 * 3 << 1", Constant::Integer(14)),
        ("WARP_SZ > 8 ? -0x10 : 017", Constant::Integer(-16)),
        ("0f3F800000", Constant::Single(1f32.to_bits())),
        (
            "-1.5 * 0d4000000000000000",
            Constant::Double((-3f64).to_bits()),
        ),
        // ptxas 13.5 gives these values, which depend on whether an integer is unsigned.
        ("0xFFFFFFFFFFFFFFFF >> 1", Constant::Integer(i64::MAX)),
        ("-1 >> 1U", Constant::Integer(-1)),
        ("-2U / 3", Constant::Integer(0x5555_5555_5555_5554)),
        ("(.u64)-1 > 0", Constant::Integer(1)),
        ("(.s64)5U > -1", Constant::Integer(1)),
        ("~0 >> 60", Constant::Integer(15)),
        ("-7 % 3", Constant::Integer(0)),
        ("(1U < 2) > -1", Constant::Integer(1)),
        ("(1 ? -1 : 2U) >> 60", Constant::Integer(-1)),
        ("1.0 < 2.0", Constant::Integer(1)),
    ] {
        let text = format!("mov.b64 x, {text};");
        assert_eq!(
            instruction(&text).operands[1].kind,
            OperandKind::Constant(value),
            "{text}"
        );
    }
}

#[test]
fn an_initializer_gives_every_value() {
    let statement = only(".const .b8 t[2][3] = {{1, 2, 3}, {4, 5}};");
    let described = |(_, part)| match part {
        InitializerPart::ListStart => "{".to_owned(),
        InitializerPart::ListEnd { count, .. } => format!("}}{count}"),
        InitializerPart::Value {
            value: InitialValue::Constant(Constant::Integer(value)),
            ..
        } => value.to_string(),
        other => panic!("{other:?}"),
    };
    let parts = parts(initializers(&statement)[0]).unwrap();
    assert_eq!(
        parts
            .into_iter()
            .map(described)
            .collect::<Vec<_>>()
            .join(" "),
        "{ { 1 2 3 }3 { 4 5 }2 }2"
    );
}

#[test]
fn an_error_spoils_only_its_statement() {
    let text = "add.s32 a, b c; ? 1; .reg .bf16 x; ret; exit";
    let errors = Parser::new(text).map(|it| {
        it.error
            .map(|error| (&text[error.span.range()], error.kind))
    });
    assert_eq!(
        errors.collect::<Vec<_>>(),
        [
            Some(("c", ErrorKind::Expected("`,` or `;` before this"))),
            Some((
                "?",
                ErrorKind::Expected("an instruction, a directive or a label")
            )),
            Some((".bf16", ErrorKind::UnknownType(".bf16".into()))),
            None,
            Some(("exit", ErrorKind::NoSemicolon)),
        ]
    );
    assert_eq!(instruction("add.s32 a, b c;").operands.len(), 2);
}

#[test]
fn comments_are_found_between_and_inside_statements() {
    let text = "// a\nmov.b32 x, /* b */ 1; .file 1 \"// no\" /* c */";
    let all = comments(text).map(|span| &text[span.range()]);
    assert_eq!(all.collect::<Vec<_>>(), ["// a", "/* b */", "/* c */"]);
}
