//! Keeps text from a page or a user as text in each format. Each function is also a Tera filter.

use itertools::Itertools;

type Filter = fn(&str) -> String;

pub(super) const FILTERS: &[(&str, Filter)] = &[
    ("markdown", markdown),
    ("prose", prose),
    ("code", code),
    ("cell_code", cell_code),
    ("url", url),
    ("rust_string", rust_string),
    ("c_string", c_string),
    ("comment", comment),
    ("identifier", identifier),
    ("file_name", file_name),
];

/// One line, with no control character and none that turns the direction of writing.
fn one_line(text: &str) -> String {
    let breaks = |c: char| {
        c.is_whitespace()
            || c.is_control()
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    text.split(breaks).filter(|word| !word.is_empty()).join(" ")
}

/// Markdown that shows `text`, in a paragraph, a link or a table's cell.
pub fn markdown(text: &str) -> String {
    let mut escaped = String::new();
    for c in one_line(text).chars() {
        match c {
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '&' => escaped += "&amp;",
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => escaped.extend(['\\', c]),
            '#' | '-' | '+' | '=' if escaped.is_empty() => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
    }
    escaped
}

/// Like [`markdown`], but what stands between a pair of backticks is shown as code, as curated text intends.
pub fn prose(text: &str) -> String {
    let parts = text.split('`').collect_vec();
    if parts.len().is_multiple_of(2) || parts[1..].iter().rev().skip(1).any(|part| part.is_empty())
    {
        return markdown(text);
    }
    let around = |part: &str| {
        let space = |there: bool| if there { " " } else { "" };
        format!(
            "{}{}{}",
            space(part.starts_with(' ')),
            markdown(part),
            space(part.ends_with(' '))
        )
    };
    parts
        .iter()
        .enumerate()
        .map(|(index, part)| {
            if index % 2 == 1 {
                cell_code(part)
            } else {
                around(part)
            }
        })
        .join("")
}

/// A Markdown code span, with its backticks.
pub fn code(text: &str) -> String {
    let text = one_line(text);
    if text.is_empty() {
        return text;
    }
    match text.split(|c| c != '`').map(str::len).max().unwrap_or(0) {
        0 => format!("`{text}`"),
        longest => format!("{0} {text} {0}", "`".repeat(longest + 1)),
    }
}

/// A Markdown code span in a table, where a bar would end the cell even between backticks.
pub fn cell_code(text: &str) -> String {
    code(&text.replace("\\|", "\\ |")).replace('|', "\\|")
}

/// An address that cannot end a Markdown link or an HTML attribute.
pub fn url(text: &str) -> String {
    let plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-._~:/?#=%+,@".contains(&byte);
    text.bytes()
        .map(|byte| {
            if plain(byte) {
                char::from(byte).to_string()
            } else {
                format!("%{byte:02X}")
            }
        })
        .collect()
}

/// HTML text, or the value of a quoted attribute.
pub fn html(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
        .replace('\'', "&#39;")
}

/// JSON that is also safe as JavaScript and inside a `<script>` element.
pub fn json(value: &serde_json::Value) -> String {
    value
        .to_string()
        .replace('<', "\\u003c")
        .replace('\u{2028}', "\\u2028")
        .replace('\u{2029}', "\\u2029")
}

/// A Rust string literal, with its quotes.
pub fn rust_string(text: &str) -> String {
    format!("{text:?}")
}

/// A C or C++ string literal, with its quotes.
pub fn c_string(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b'"' | b'\\' | b'?' => format!("\\{}", char::from(byte)),
        b' '..=b'~' => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", text.bytes().map(escape).join(""))
}

/// Text for a `//`, `#` or `/* */` comment, which can neither end it nor draw in the next line.
pub fn comment(text: &str) -> String {
    one_line(text)
        .replace("*/", "* /")
        .replace("/*", "/ *")
        .trim_end_matches(['\\', ' '])
        .to_owned()
}

/// An identifier of C or Rust, unless it is a keyword: `ld.shared::cta.u32` gives `ld_shared_cta_u32`.
pub fn identifier(text: &str) -> String {
    let name = text
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .join("_");
    if name.starts_with(|c: char| c.is_ascii_alphabetic()) {
        name
    } else {
        format!("_{name}")
    }
}

/// One part of a path, of at most 120 bytes. Different texts can give the same name.
pub fn file_name(text: &str) -> String {
    let words = text
        .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty());
    let name: String = { words }.join("-").chars().take(120).collect();
    if name.is_empty() {
        "_".to_owned()
    } else {
        name
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markdown_loses_its_meaning() {
        assert_eq!(
            markdown("# <script>\n[a](b) | *c*"),
            r"\# &lt;script&gt; \[a\](b) \| \*c\*"
        );
        assert_eq!(
            prose("Use `a|b` <b> or `c`."),
            r"Use `a\|b` &lt;b&gt; or `c`."
        );
        assert_eq!(prose("`a``<b>` `"), r"\`a\`\`&lt;b&gt;\` \`");
        assert_eq!(code("a``b`"), "``` a``b` ```");
        assert_eq!(cell_code("d|p"), r"`d\|p`");
        assert_eq!(url("https://a/b#c) <d>\""), "https://a/b#c%29%20%3Cd%3E%22");
    }

    #[test]
    fn nothing_ends_a_comment_or_a_string() {
        assert_eq!(comment("a */*/ b\r\nc \\"), "a * / * / b c");
        assert_eq!(c_string("\"\\\n1"), r#""\"\\\0121""#);
        assert_eq!(json(&"</script>".into()), r#""\u003c/script>""#);
    }

    #[test]
    fn names_hold_nothing_special() {
        assert_eq!(file_name("../../etc/pass wd"), "etc-pass-wd");
        assert_eq!(file_name(".."), "_");
        assert_eq!(identifier("ld.shared::cta.u32"), "ld_shared_cta_u32");
        assert_eq!(identifier("2d"), "_2d");
    }
}
