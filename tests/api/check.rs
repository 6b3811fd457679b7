use ptxgen::check::CheckRequest;
use ptxgen::inputs::Input;
use ptxgen_check::check::{Code, Severity};

use crate::ptxgen;

#[test]
fn text_in_memory_is_checked_as_the_language_of_its_name() {
    let module = ".version 8.0\n.target sm_90\n.entry k {\n  wgmma.fence.sync.aligned;\n}\n";
    let request = CheckRequest {
        inputs: vec![
            Input::in_memory(
                "a.cu",
                r#"asm("ld.globl.u32 %0, [%1];" : "=r"(x) : "l"(p));"#,
            ),
            Input::in_memory("k.cubin", b"\x7fELF"),
            Input::in_memory("k.ptx", module),
        ],
        ..CheckRequest::default()
    };
    let answer = ptxgen().check(&request).unwrap();
    let files = &answer.value.files;
    let diagnostics = files.iter().flat_map(|file| &file.diagnostics);
    let found: Vec<_> = diagnostics.map(|it| (it.position.line, it.code)).collect();
    assert_eq!(
        found,
        [
            (1, Code::Spelling),
            (1, Code::Syntax),
            (4, Code::Unavailable)
        ]
    );
    assert_eq!(
        files[2].floors[&"sm_90a".parse().unwrap()].to_string(),
        "8.0"
    );
    assert!(
        answer
            .notices
            .iter()
            .any(|it| it.severity == Severity::Error && it.message.contains("k.cubin"))
    );
}
