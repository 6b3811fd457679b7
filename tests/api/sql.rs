use std::ops::ControlFlow;

use ptxgen_isa_store::store::Fetched;

use crate::ptxgen;

#[test]
fn the_caller_stops_a_result_that_has_no_end() {
    let endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n";
    let mut seen = Vec::new();
    let answer = ptxgen().sql(endless, |fetched| {
        seen.push(match fetched {
            Fetched::Columns(names) => names[0].to_owned(),
            Fetched::Row(values) => values[0].to_string(),
        });
        match seen.len() {
            3 => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        }
    });
    answer.unwrap();
    assert_eq!(seen, ["i", "1", "2"]);
}

#[test]
fn an_unknown_view_is_an_error_that_says_where_the_views_are_listed() {
    let answer = ptxgen().sql("SELECT * FROM formz", |_| ControlFlow::Continue(()));
    let message = answer.unwrap_err().to_string();
    assert!(message.contains("formz; `ptxgen sql --help`"), "{message}");
}
