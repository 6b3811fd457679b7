use super::*;

const MODULE: &str = r#"// add.s32 in a comment; {
.version 8.0
.target sm_90a, debug
.file 1 "a; b // c"
/* mul.lo.s32 r, r, r; */
.visible .entry k(.param .align 8 .b8 p[12], .param .u64 q) .maxntid 32, 1, 1
{
  .reg .pred %p<2>; .reg .b32 %r<4>;
  .loc 1 2 3
top: @!%p1 shfl.sync.up.b32
     %r1|%p0, %r2, 1, 0, -1;
  { .reg .b64 %r1; mov.u64 %r1, %clock64; }
  ld .global .v2.u32 {%r0, %r1}, [%r3+4];
}
.section .debug_info { .b8 1, 2 .b32 top }
"#;

#[test]
fn only_statements_are_spellings() {
    let module = Module::read(MODULE).unwrap();
    assert_eq!(
        module.spellings(),
        [
            "%clock64",
            "ld.global.v2.u32",
            "mov.u64",
            "shfl.sync.up.b32"
        ]
    );
    assert!(
        !module
            .problems
            .iter()
            .any(|it| matches!(it.flaw, Flaw::Syntax(_)))
    );
    assert_eq!(
        (module.version.unwrap().text, module.target.unwrap().text),
        ("8.0", "sm_90a")
    );
    assert!(
        module
            .uses
            .iter()
            .any(|(used, _)| matches!(used, Use::Parameters { bytes: 24 }))
    );
}

#[test]
fn a_pasted_statement_gives_its_spelling_and_layout() {
    let read = |text| {
        statement(text).map(|(spelling, arrangement)| {
            format!("{spelling} {}", arrangement.unwrap_or_default())
        })
    };
    assert_eq!(
        read("L1: @!p shfl.sync.up.b32 d|q, a, 1, 0, -1; // x").unwrap(),
        "shfl.sync.up.b32 #|#,#,#,#,#"
    );
    assert_eq!(
        read("\"ld.v2.u32 {%0, %1}, [%2+8];\"").unwrap(),
        "ld.v2.u32 {#,#},[#]"
    );
    assert_eq!(read("@"), None);
}

#[test]
fn a_module_with_seeded_damage_is_read_and_every_place_has_a_line() {
    let mut random = fastrand::Rng::with_seed(5);
    let pieces = [
        "{",
        "}",
        ";",
        "\"",
        "/*",
        "é",
        "@",
        "[",
        "(",
        "::",
        ".reg",
        "<99999999999999999999>",
        "\n",
        ".",
    ];
    for _ in 0..3000 {
        let mut text = MODULE.to_owned();
        for _ in 0..random.usize(1..6) {
            let start = text.floor_char_boundary(random.usize(..text.len()));
            let end = text.floor_char_boundary(start + random.usize(..8));
            text.replace_range(start..end, pieces[random.usize(..pieces.len())]);
        }
        let Ok(module) = Module::read(&text) else {
            continue;
        };
        let lines = Lines::new(&text);
        for offset in module.offsets() {
            let Position { line, column } = lines.position(offset);
            assert_eq!(
                text.split('\n')
                    .nth(line - 1)
                    .unwrap()
                    .as_bytes()
                    .get(column - 1),
                text.as_bytes().get(offset)
            );
        }
    }
}
