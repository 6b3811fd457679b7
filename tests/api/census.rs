use std::path::Path;

use ptxgen::census::{CensusRequest, DispositionsRequest};
use ptxgen::inputs::Input;

use crate::ptxgen;

#[test]
fn a_census_parts_what_the_target_has_from_what_it_lacks() {
    let source = r#"asm("popc.b32 %0, 1; wgmma.fence.sync.aligned;" : "=r"(x));"#;
    let request = CensusRequest {
        inputs: vec![Input::in_memory("a.cu", source)],
        target: Some("A100".to_owned()),
        ..CensusRequest::default()
    };
    let coverage = ptxgen().census(&request).unwrap().value;
    assert_eq!((coverage.covered, coverage.spellings), (1, 1));
    assert_eq!(
        Vec::from_iter(coverage.unavailable),
        ["wgmma.fence.sync.aligned"]
    );
}

#[test]
fn dispositions_are_counted_by_status() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/census/ptx.toml");
    let request = DispositionsRequest { path, llvm: None };
    let result = ptxgen().dispositions(&request).unwrap().value;
    assert_eq!((result.counts["planned"], result.faults.len()), (2, 0));
}
