//! A spelling, as the references read it.

use super::number::Type;

pub struct Form<'a> {
    pub opcode: &'a str,
    /// Without their dots.
    pub qualifiers: Vec<&'a str>,
    pub types: Vec<Type>,
}

impl<'a> Form<'a> {
    pub fn new(spelling: &'a str) -> Self {
        let mut parts = spelling.split('.');
        let opcode = parts.next().unwrap_or_default();
        let qualifiers: Vec<&str> = parts.collect();
        Self {
            opcode,
            types: qualifiers
                .iter()
                .filter_map(|name| Type::named(name))
                .collect(),
            qualifiers,
        }
    }

    pub fn has(&self, qualifier: &str) -> bool {
        self.qualifiers.contains(&qualifier)
    }

    /// The first qualifier that is among `names`, or nothing.
    pub fn pick(&self, names: &[&str]) -> &'a str {
        self.qualifiers
            .iter()
            .copied()
            .find(|qualifier| names.contains(qualifier))
            .unwrap_or_default()
    }

    /// The type at a place, or else the last one.
    pub fn type_at(&self, place: usize) -> Type {
        self.types
            .get(place)
            .or(self.types.last())
            .copied()
            .unwrap_or(Type::WORD)
    }

    pub fn last_type(&self) -> Type {
        self.type_at(usize::MAX)
    }

    /// The N of a qualifier such as `.v4` or `.3d`.
    pub fn number(&self, before: &str, after: &str) -> Option<usize> {
        self.qualifiers.iter().find_map(|qualifier| {
            qualifier
                .strip_prefix(before)?
                .strip_suffix(after)?
                .parse()
                .ok()
        })
    }

    pub fn vector(&self) -> usize {
        self.number("v", "").unwrap_or(1)
    }

    /// M, N and K.
    pub fn shape(&self) -> [usize; 3] {
        let read = |qualifier: &&str| {
            let numbers: Option<Vec<usize>> = qualifier
                .strip_prefix('m')?
                .split(['n', 'k'])
                .map(|n| n.parse().ok())
                .collect();
            numbers?.try_into().ok()
        };
        self.qualifiers.iter().find_map(read).unwrap_or_default()
    }

    /// The state spaces, in order.
    pub fn spaces(&self) -> Vec<&'a str> {
        let is_space = |qualifier: &&str| {
            matches!(
                qualifier.split("::").next(),
                Some("global" | "shared" | "local" | "const" | "param")
            )
        };
        self.qualifiers.iter().copied().filter(is_space).collect()
    }

    /// The first state space; nothing for a generic address.
    pub fn space(&self) -> &'a str {
        self.spaces().first().copied().unwrap_or_default()
    }
}
