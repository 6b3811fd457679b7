//! Whether the lines that a page shows under a command are what the command printed.
//!
//! They must be all of its lines, whole and in order. Runs of white space count as one space, and
//! indentation and blank lines do not count. A line of `…` alone stands for any number of lines,
//! and `…` within a line for any text within that line.

const ELLIPSIS: &str = "…";

pub fn matches(shown: &[&str], printed: &str) -> bool {
    lines_match(&squeezed(shown.iter().copied()), &squeezed(printed.lines()))
}

fn squeezed<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<String> {
    lines
        .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "))
        .filter(|line| !line.is_empty())
        .collect()
}

fn lines_match(shown: &[String], printed: &[String]) -> bool {
    let Some((first, rest)) = shown.split_first() else {
        return printed.is_empty();
    };
    if first == ELLIPSIS {
        return (0..=printed.len()).any(|omitted| lines_match(rest, &printed[omitted..]));
    }
    !printed.is_empty() && line_matches(first, &printed[0]) && lines_match(rest, &printed[1..])
}

fn line_matches(shown: &str, printed: &str) -> bool {
    let Some((start, rest)) = shown.split_once(ELLIPSIS) else {
        return shown == printed;
    };
    let Some(remainder) = printed.strip_prefix(start) else {
        return false;
    };
    (0..=remainder.len())
        .filter_map(|omitted| remainder.get(omitted..))
        .any(|end| line_matches(rest, end))
}

#[test]
fn a_part_of_a_line_is_not_the_line() {
    assert!(matches(&["3144"], "3144\n"));
    assert!(!matches(&["3144"], "31440\n"));
    assert!(!matches(&["3144"], "13144\n"));
    assert!(!matches(&["…", "3144", "…"], "forms\n31440\n"));
}

#[test]
fn lines_must_come_in_order() {
    assert!(matches(&["a", "b"], "a\nb\n"));
    assert!(!matches(&["b", "a"], "a\nb\n"));
    assert!(!matches(&["…", "b", "…", "a", "…"], "a\nb\n"));
}

#[test]
fn no_line_may_be_left_out_or_added() {
    assert!(!matches(&["b", "c"], "a\nb\nc\n"));
    assert!(!matches(&["a", "c"], "a\nb\nc\n"));
    assert!(!matches(&["a", "b"], "a\nb\nc\n"));
    assert!(!matches(&["a", "…", "a"], "a\n"));
}

#[test]
fn white_space_is_squeezed_but_not_removed() {
    assert!(matches(&["  a  b", "c"], "a\tb \n\n    c\n"));
    assert!(!matches(&["a b"], "ab\n"));
    assert!(!matches(&["a b"], "a\nb\n"));
}

#[test]
fn an_ellipsis_alone_stands_for_any_number_of_lines() {
    assert!(matches(&["a", "  …", "d"], "a\nb\nc\nd\n"));
    assert!(matches(&["…", "a", "…"], "a\n"));
    assert!(matches(&["…", "a", "c"], "a\nb\na\nc\n"));
    assert!(!matches(&["…", "a"], "a\nb\n"));
}

#[test]
fn an_ellipsis_in_a_line_stands_for_text_in_that_line() {
    assert!(matches(&["k: … registers, …"], "k: 12 registers, 0 µs\n"));
    assert!(matches(&["…s"], "µs, µs\n"));
    assert!(!matches(&["74 …"], "740 LOP3\n"));
    assert!(!matches(&["… registers"], "12 registers, 0 bytes\n"));
    assert!(!matches(&["a … c"], "a b\nb c\n"));
}
