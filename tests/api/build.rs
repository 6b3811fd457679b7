use ptxgen::build::BuildRequest;

use crate::ptxgen;

#[test]
fn a_build_fails_before_cargo_runs_if_the_target_lacks_the_version() {
    let mut request = BuildRequest::new("nowhere", "H100", "k.ptx");
    request.ptx = Some("7.0".parse().unwrap());
    let error = ptxgen().build(&request).unwrap_err();
    assert!(error.to_string().contains("needs PTX"), "{error}");
    assert!(error.notices[0].message.contains("means sm_90"));
}
