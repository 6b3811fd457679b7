//! Splits text whose braces nest.

/// Where the first separator outside all braces stands.
pub(super) fn split_point(text: &str, is_separator: impl Fn(char) -> bool) -> Option<usize> {
    let mut depth = 0i64;
    text.find(|c: char| {
        depth += i64::from(c == '{') - i64::from(c == '}');
        depth == 0 && is_separator(c)
    })
}

/// The inside of the braces that `text` starts with, and what follows them.
pub(super) fn braced(text: &str) -> Result<(&str, &str), String> {
    match split_point(text, |c| c == '}') {
        Some(end) if text.starts_with('{') => Ok((text[1..end].trim(), &text[end + 1..])),
        _ => Err("a brace is not closed".to_owned()),
    }
}

/// The items of a list whose commas may be missing or doubled.
pub(super) fn items(mut list: &str) -> Vec<&str> {
    let mut items = Vec::new();
    while let Some(end) = split_point(list, |c| c == ',' || c == ' ') {
        items.push(&list[..end]);
        list = &list[end + 1..];
    }
    items.push(list);
    items.retain(|item| !item.is_empty());
    items
}
