use crate::ptxgen;

#[test]
fn a_notice_is_given_once() {
    let answer = ptxgen().answer(|database| {
        database.notices.note("a");
        database.notices.note("a");
        Ok(())
    });
    assert_eq!(answer.unwrap().notices.len(), 1);
}
