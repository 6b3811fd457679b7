use ptxgen::filters::Filters;
use ptxgen::verify::VerifyRequest;
use ptxgen::{Options, Ptxgen};

use crate::support::{ptxgen as program, succeeds, tool};

#[test]
fn floors_and_lowerings_are_measured_and_counted() {
    let folder = tempfile::tempdir().unwrap();
    let ptxgen = Ptxgen::new(Options {
        db: Some(folder.path().join("db")),
        isa: None,
    });
    let request = VerifyRequest {
        filters: Filters {
            globs: vec!["xor.b32".to_owned()],
            ..Filters::default()
        },
        ptxas: Some(tool("ptxas")),
        force: true,
    };
    let floors = ptxgen
        .verify_floors(&request)
        .unwrap()
        .value
        .stored
        .unwrap();
    assert_eq!((floors.measured, floors.assemble), (1, 1));
    let lowerings = ptxgen.verify_lowerings(&request, None).unwrap().value;
    assert_eq!((lowerings.forms, lowerings.failed), (1, 0));
    assert!(lowerings.measured > 0);
}

#[test]
fn a_set_of_fixtures_passes() {
    let folder = tempfile::tempdir().unwrap();
    succeeds(program(folder.path()).args(["emit", "fixtures", "--opcode=xor", "--out=."]));
    let run = crate::ptxgen().verify_fixtures(folder.path(), Some(&tool("ptxas")));
    let run = run.unwrap().value;
    assert!(run.passed > 0 && run.faults.is_empty(), "{run:?}");
}
