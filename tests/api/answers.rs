//! The methods that answer from the table.

use ptxgen::descriptor::{Contents, DescriptorRequest};
use ptxgen::filters::Filters;
use ptxgen::layout::LayoutRequest;
use ptxgen::query::Query;
use ptxgen::show::Topic;
use ptxgen_isa_store::store::Unit;
use serde_json::{json, to_value};

use crate::ptxgen;

#[test]
fn show_gives_forms_topics_and_misses_as_values() {
    let questions = ["ptx::add_s32(a, b)", ".maxntid", "popc", "fp8", "add.s33"];
    let shown = ptxgen().show(&questions).unwrap().value;
    assert_eq!(shown[0].forms[0].form.spelling.as_str(), "add.s32");
    assert!(matches!(&shown[1].topic, Some(Topic::Directive(it)) if it.name == ".maxntid"));
    assert_eq!(
        to_value(&shown[2]).unwrap()["instructions"][0]["dispositions"],
        json!({ "strict": 2 })
    );
    assert!(matches!(&shown[3].topic, Some(Topic::Words(it)) if !it.found.is_empty()));
    assert!(shown[..4].iter().all(|it| it.is_known()));
    assert_eq!(
        to_value(&shown[4]).unwrap(),
        json!({ "query": "add.s33", "forms": [] })
    );
    let miss = ptxgen().explain_miss("add.s33").unwrap().value;
    assert_eq!(miss.nearest[0].as_str(), "add.s32");
}

#[test]
fn a_query_returns_its_notices_once_and_agrees_with_its_count() {
    let filters = Filters {
        opcode: vec!["redux".to_owned()],
        target: Some("B200".to_owned()),
        not_target: vec!["sm_90".to_owned()],
        ..Filters::default()
    };
    let query = Query {
        filters,
        refused: false,
    };
    let answer = ptxgen().query(&query, None).unwrap();
    let messages: Vec<_> = answer.notices.iter().map(|it| &it.message).collect();
    assert_eq!(messages, ["B200 means sm_100a"]);
    let count = ptxgen().count(&query, Unit::Forms).unwrap().value;
    assert_eq!(answer.value.rows().count() as u64, count);
    let comparison = ptxgen().compare(&answer.value).unwrap().value.unwrap();
    assert!(comparison.gains[0].qualifiers.contains(&".f32".to_owned()));
}

#[test]
fn an_error_keeps_the_notices_that_came_before_it() {
    let error = ptxgen().diff_targets("H100", "sm_1").unwrap_err();
    assert!(error.to_string().contains("sm_1"), "{error}");
    assert_eq!(error.notices[0].message, "H100 means sm_90a");
}

#[test]
fn a_layout_names_the_holder_of_an_element() {
    let request = LayoutRequest {
        spelling: "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32".to_owned(),
        operand: Some("A".to_owned()),
        at: Some((9, 2)),
        ..LayoutRequest::default()
    };
    let layouts = ptxgen().layout(&request).unwrap().value;
    let cell = layouts[0].chosen[0];
    assert_eq!((cell.thread, cell.register, cell.element), (5, 1, 0));
}

#[test]
fn a_descriptor_decodes_to_the_fields_that_made_it() {
    let request = DescriptorRequest {
        kind: "wgmma".to_owned(),
        target: None,
    };
    let settings = [("start", "1024"), ("swizzle", "128B")];
    let settings = settings.map(|(name, value)| (name.to_owned(), value.to_owned()));
    let encoded = ptxgen().descriptor(&request, &Contents::Settings(settings.to_vec()));
    let value = encoded.unwrap().value.value;
    assert_eq!(value, 0x4000_0000_0000_0040);
    let decoded = ptxgen().descriptor(&request, &Contents::Value(value));
    let fields = to_value(decoded.unwrap().value).unwrap()["fields"].take();
    assert_eq!(
        (&fields["start"], &fields["swizzle"]),
        (&json!(1024), &json!("128B"))
    );
}
