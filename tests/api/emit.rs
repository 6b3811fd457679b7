use ptxgen::emit::{EmitMode, EmitRequest, Output};
use ptxgen::filters::Filters;

use crate::ptxgen;

#[test]
fn a_check_finds_what_a_write_then_mends() {
    let folder = tempfile::tempdir().unwrap();
    let emit = |mode| {
        let request = EmitRequest {
            outputs: vec![Output::Json],
            folder: folder.path().to_owned(),
            mode,
            filters: Filters {
                opcode: vec!["redux".to_owned()],
                ..Filters::default()
            },
        };
        ptxgen().emit(&request).unwrap().value
    };
    assert_eq!(emit(EmitMode::Check).differences[1].path, "json/isa.json");
    let written = &emit(EmitMode::Write).outputs[0];
    assert_eq!((written.written, written.deleted), (1, 0));
    assert_eq!(written.folders, [folder.path().join("json")]);
    assert_eq!(emit(EmitMode::Check).differences, []);
}
