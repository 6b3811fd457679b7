//! Picks one of the forms of a spelling.

use ptxgen_binding::binding::Binding;
use ptxgen_binding::rust::interface::{Interface, Parameter, Passing};

use crate::table::{Form, Found};

/// The parameters that a call of `ptx!` has an operand for. A selector is a suffix of one.
pub fn given_parameters(binding: &Binding) -> Vec<Parameter> {
    let mut parameters = Interface::new(binding).parameters;
    parameters.retain(|parameter| parameter.passing != Passing::Selector);
    parameters
}

/// The plainest form that has the `words` and takes `count` operands. `written` is for the error.
pub fn choose<'a>(
    found: &'a Found,
    written: &str,
    words: &[&str],
    count: usize,
) -> Result<&'a Form, String> {
    let has_all = |form: &Form, words: &[&str]| words.iter().all(|word| form.words.contains(word));
    let fits =
        |form: &&Form| has_all(form, words) && given_parameters(&form.binding).len() == count;
    let fitting: Vec<&Form> = found.forms.iter().filter(fits).collect();
    for form in &fitting {
        if fitting.iter().all(|other| has_all(other, &form.words)) {
            return Ok(form);
        }
    }
    let how_many = if fitting.is_empty() {
        "no"
    } else {
        "more than one"
    };
    let forms = found.forms.iter();
    let usages: Vec<String> = forms.map(|form| usage(&found.spelling, form)).collect();
    Err(format!(
        "`{written}` has {how_many} form with {count} operand(s); write\n{}",
        usages.join("\nor ")
    ))
}

/// How to call a form: `ptx!("bar.sync +count", a, b)`.
fn usage(spelling: &str, form: &Form) -> String {
    let mut usage = format!("ptx!(\"{spelling}");
    for word in &form.words {
        usage += &format!(" +{word}");
    }
    usage.push('"');
    for parameter in given_parameters(&form.binding) {
        usage += &format!(", {}", parameter.name);
    }
    usage + ")"
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::table::find;

    fn words_of(spelling: &str, words: &[&str], count: usize) -> Result<String, String> {
        let found = find(spelling).unwrap();
        choose(&found, spelling, words, count).map(|form| form.words.join(" "))
    }

    #[test]
    fn the_number_of_operands_and_then_the_words_pick_a_form() {
        assert_eq!(words_of("bar.sync", &[], 2).unwrap(), "count");
        assert_eq!(words_of("shfl.sync.up.b32", &[], 4).unwrap(), "");
        assert_eq!(words_of("shfl.sync.up.b32", &["pred"], 4).unwrap(), "pred");
    }

    #[test]
    fn a_wrong_count_lists_the_calls_that_would_work() {
        let message = words_of("bar.sync", &[], 3).unwrap_err();
        assert!(message.contains("has no form with 3 operand(s)"));
        assert!(message.contains("ptx!(\"bar.sync +count\", a, b)"));
    }
}
