use ptxgen::new::NewRequest;

use crate::ptxgen;

#[test]
fn a_workspace_is_for_the_gpu_s_target_and_names_the_given_program() {
    let folder = tempfile::tempdir().unwrap();
    let request = NewRequest {
        folder: folder.path().to_owned(),
        target: "A100".to_owned(),
        program: "bin/ptxgen".into(),
    };
    let workspace = ptxgen().new_workspace(&request).unwrap().value;
    assert_eq!(workspace.target.to_string(), "sm_80");
    let program = std::fs::read_to_string(folder.path().join(".ptxgen-path"));
    assert_eq!(program.unwrap(), "bin/ptxgen\n");
}
