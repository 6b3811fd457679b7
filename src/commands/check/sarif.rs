//! The diagnostics as a SARIF 2.1.0 log.

use std::collections::HashMap;
use std::io;
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use ptxgen::check::{CheckResult, Diagnostic, FileReport};
use ptxgen_check::check::Code;
use serde::ser::SerializeSeq;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use crate::output;

const SCHEMA: &str = "https://json.schemastore.org/sarif-2.1.0.json";
const ESCAPED_IN_PATHS: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

pub fn uri(file: &str) -> String {
    let path = file.replace(std::path::MAIN_SEPARATOR, "/");
    let encoded = utf8_percent_encode(
        path.trim_start_matches("./").trim_start_matches('/'),
        ESCAPED_IN_PATHS,
    );
    let scheme = if Path::new(file).is_absolute() {
        "file:///"
    } else {
        ""
    };
    format!("{scheme}{encoded}")
}

/// In a message of SARIF a single brace starts a placeholder.
pub fn escaped(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
}

fn rule(code: Code) -> Value {
    let explanation = escaped(code.explanation());
    let reason = explanation.split("\n\n").nth(1).unwrap_or_default();
    json!({
        "id": code,
        "shortDescription": { "text": escaped(code.meaning()) },
        "fullDescription": { "text": reason.replace('\n', " ") },
        "help": { "text": explanation, "markdown": explanation },
        "defaultConfiguration": { "level": code.severity_in_check() },
    })
}

/// `occurrence` counts the file's diagnostics with this fingerprint, up to and including this one.
fn result(diagnostic: &Diagnostic, uri: &str, occurrence: usize) -> Value {
    let mut text = diagnostic.message.clone();
    for help in &diagnostic.help {
        text += &format!("\nhelp: {help}");
    }
    let region = json!({
        "startLine": diagnostic.position.line,
        "startColumn": diagnostic.characters.start,
        "endLine": diagnostic.position.line,
        "endColumn": diagnostic.characters.end,
    });
    let mut result = json!({
        "ruleId": diagnostic.code,
        "level": diagnostic.severity,
        "message": { "text": escaped(&text) },
        "locations": [{ "physicalLocation": { "artifactLocation": { "uri": uri }, "region": region } }],
        "partialFingerprints": { "statementHash/v1": format!("{}:{occurrence}", diagnostic.fingerprint) },
    });
    let related = related_locations(diagnostic, uri);
    if !related.is_empty() {
        result["relatedLocations"] = related.into();
    }
    result
}

/// A hazard's lines in the sources, and then its other statement.
fn related_locations(diagnostic: &Diagnostic, module: &str) -> Vec<Value> {
    let mut places = Vec::new();
    for (index, source) in diagnostic.source.iter().enumerate() {
        let role = if index == 0 {
            "compiled from here"
        } else {
            "inlined here"
        };
        places.push((uri(&source.file), source.line, role));
    }
    if let Some(other) = &diagnostic.other {
        places.push((module.to_owned(), other.line as u64, "the other statement"));
    }
    let location = |(id, (uri, line, role))| {
        let place = json!({ "artifactLocation": { "uri": uri }, "region": { "startLine": line } });
        json!({ "id": id, "physicalLocation": place, "message": { "text": role } })
    };
    places.into_iter().enumerate().map(location).collect()
}

/// A log is made of these types so that its results are written one by one. As one `Value` they take 10 KB each.
#[derive(Serialize)]
struct Log<'a> {
    #[serde(rename = "$schema")]
    schema: &'a str,
    version: &'a str,
    runs: [Run<'a>; 1],
}

#[derive(Serialize)]
struct Run<'a> {
    #[serde(flatten)]
    other_fields: Value,
    #[serde(serialize_with = "serialize_results")]
    results: &'a [FileReport],
}

fn serialize_results<S: Serializer>(
    reports: &[FileReport],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let mut results = serializer.serialize_seq(None)?;
    for report in reports {
        let uri = uri(&report.file);
        let mut occurrences = HashMap::<&str, usize>::new();
        for diagnostic in &report.diagnostics {
            let occurrence = occurrences.entry(&diagnostic.fingerprint).or_default();
            *occurrence += 1;
            results.serialize_element(&result(diagnostic, &uri, *occurrence))?;
        }
    }
    results.end()
}

/// Returns the fields of the log's one run, except for its results.
pub fn run() -> Value {
    let codes = Code::ALL.iter().filter(|code| !code.is_of_a_launch());
    let rules: Vec<Value> = codes.copied().map(rule).collect();
    let driver = json!({ "name": "ptxgen", "version": env!("CARGO_PKG_VERSION"), "rules": rules });
    json!({ "tool": { "driver": driver }, "columnKind": "unicodeCodePoints" })
}

pub fn print(run: Value, checked: &CheckResult) -> io::Result<()> {
    output::json_lines([Log {
        schema: SCHEMA,
        version: "2.1.0",
        runs: [Run {
            other_fields: run,
            results: &checked.files,
        }],
    }])
}
