//! The `.name = { … }` lines, and which of them a template sees.

use std::collections::HashMap;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use super::braces::{braced, items};

/// `.hxy, where x,y are from { 0, 1, 2, 3 }`, in braces or not.
static DIGITS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"^\{? ?(\.[a-z]+), where ([a-z, ]+) are from \{ ?([0-9]),[0-9,. ]*?([0-9]) ?\} ?\}?$",
    )
    .unwrap()
});

/// The definitions of one group. A name keeps its leading `.` or `::`.
#[derive(Debug, Default)]
pub(super) struct Definitions(HashMap<String, Vec<String>>);

impl Definitions {
    pub fn add(&mut self, line: &str) -> Result<(), String> {
        let (names, list) = line.rsplit_once('=').ok_or("it has no `=`")?;
        for name in names.split('=').map(str::trim) {
            if name.is_empty()
                || !name
                    .chars()
                    .all(|c| c.is_ascii_alphanumeric() || "._:-".contains(c))
            {
                return Err("what stands before `=` is no name".to_owned());
            }
            let values = values(
                list.trim().trim_end_matches([';', ' ']),
                name.starts_with('.'),
            )?;
            if self
                .0
                .get(name)
                .is_some_and(|earlier| !earlier.iter().sorted().eq(values.iter().sorted()))
            {
                return Err(format!("`{name}` already has other values here"));
            }
            self.0.entry(name.to_owned()).or_insert(values);
        }
        Ok(())
    }
}

fn values(list: &str, dotted: bool) -> Result<Vec<String>, String> {
    if let Some(parts) = DIGITS.captures(list) {
        let letters: String = parts[2].chars().filter(char::is_ascii_lowercase).collect();
        let stem = parts[1]
            .strip_suffix(&letters)
            .ok_or("its letters do not end the name")?;
        return Ok(vec![format!(
            "{stem}{}",
            format!("[{}-{}]", &parts[3], &parts[4]).repeat(letters.len())
        )]);
    }
    let (inside, "") = braced(list)? else {
        return Err("text follows the closing brace".to_owned());
    };
    let value = |item: &str| match item.trim_end_matches('*') {
        "none" => String::new(),
        item if dotted && !item.starts_with('.') => format!(".{item}"),
        item => item.to_owned(),
    };
    let values: Vec<String> = items(inside).into_iter().map(value).collect();
    if values.is_empty() {
        return Err("it has no values".to_owned());
    }
    Ok(values)
}

/// A template sees its own group's definitions, then the nearest earlier, then the nearest later.
#[derive(Debug, Clone, Copy)]
pub(super) struct Scope<'a> {
    groups: &'a [Definitions],
    template_group: usize,
}

impl<'a> Scope<'a> {
    pub fn new(groups: &'a [Definitions], template_group: usize) -> Self {
        Self {
            groups,
            template_group,
        }
    }

    pub fn get(self, name: &str) -> Option<&'a [String]> {
        let (up_to_template, later) = self.groups.split_at(self.template_group + 1);
        up_to_template
            .iter()
            .rev()
            .chain(later)
            .find_map(|group| group.0.get(name))
            .map(Vec::as_slice)
    }
}
