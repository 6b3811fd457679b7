use std::collections::BTreeSet;

use regex::Regex;

use crate::forms_of;
use crate::support::cuda_home;

/// The spellings and special registers in the `asm` statements of the generated headers.
fn spellings() -> BTreeSet<String> {
    let asm = Regex::new(r#"asm(?: volatile)?\s*\(((?:\s*"[^"]*")+)"#).unwrap();
    let spelling = Regex::new(r"^[\s{}]*([a-z][\w.:]*)").unwrap();
    let register = Regex::new(r"%(%[a-z][\w.]*)").unwrap();
    let folder = cuda_home().join("include/cccl/cuda/__ptx/instructions/generated");
    let mut spellings = BTreeSet::new();
    for header in std::fs::read_dir(folder).unwrap() {
        for literals in asm.captures_iter(&std::fs::read_to_string(header.unwrap().path()).unwrap())
        {
            let text: String = literals[1].split('"').skip(1).step_by(2).collect();
            let text = text.replace("\\n", " ").replace("\\t", " ");
            let found = text
                .split(';')
                .filter_map(|statement| spelling.captures(statement))
                .chain(register.captures_iter(&text));
            spellings.extend(found.map(|found| found[1].to_owned()));
        }
    }
    spellings
}

#[test]
fn every_spelling_of_libcudacxx_is_a_form() {
    let spellings = spellings();
    assert!(spellings.len() > 2100, "{}", spellings.len());
    let unknown: Vec<&str> = spellings
        .iter()
        .map(String::as_str)
        .filter(|spelling| forms_of(spelling).is_empty())
        .collect();
    assert_eq!(unknown, [""; 0]);
}
