use crate::ptxgen;

#[test]
fn every_form_is_counted_under_one_disposition() {
    let info = ptxgen().info().unwrap().value;
    assert_eq!(info.file, None);
    assert!(info.forms > 100_000);
    assert_eq!(info.dispositions.values().sum::<usize>(), info.forms);
}
