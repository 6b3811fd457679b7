//! A spelling's qualifiers while it is decoded.
//!
//! A decoder takes each qualifier whose meaning it knows. Any that remains makes the statement unsupported, so that what
//! a later manual adds is never ignored.

use ptxgen_forms::number::Type;
use ptxgen_syntax::SpellingRef;

use super::common::{Decoded, Unsupported, unsupported};
use crate::memory::space::Space;

/// The qualifiers that have not been taken, without their dots.
pub(crate) struct Qualifiers<'a>(Vec<&'a str>);

impl<'a> Qualifiers<'a> {
    pub(super) fn new(spelling: SpellingRef<'a>) -> Self {
        Self(spelling.qualifier_names().collect())
    }

    pub fn has(&self, qualifier: &str) -> bool {
        self.0.contains(&qualifier)
    }

    /// Takes a qualifier, and says whether it was there.
    pub fn take(&mut self, qualifier: &str) -> bool {
        self.take_any(&[qualifier])
    }

    /// Takes all of some qualifiers, and says whether any was there.
    pub fn take_any(&mut self, qualifiers: &[&str]) -> bool {
        let before = self.0.len();
        self.0.retain(|it| !qualifiers.contains(it));
        self.0.len() < before
    }

    /// Takes them all, for a statement whose meaning is decoded elsewhere or that changes no value.
    pub fn take_all(&mut self) {
        self.0.clear();
    }

    /// Takes the first qualifier that `read` understands.
    pub fn take_with<T>(&mut self, read: impl Fn(&'a str) -> Option<T>) -> Option<T> {
        let mut places = self.0.iter().enumerate();
        let (place, meaning) = places.find_map(|(place, it)| Some((place, read(it)?)))?;
        self.0.remove(place);
        Some(meaning)
    }

    /// Takes the first qualifier that is among `choices`, and gives its meaning.
    pub fn choose<T: Copy>(&mut self, choices: &[(&str, T)]) -> Option<T> {
        self.take_with(|qualifier| Some(choices.iter().find(|(name, _)| *name == qualifier)?.1))
    }

    pub fn take_type(&mut self) -> Decoded<Type> {
        let found = self.take_with(Type::named);
        found.ok_or_else(|| Unsupported("it has no type".to_owned()))
    }

    /// Takes the next state space. With none, addresses are generic.
    pub fn take_space(&mut self) -> Space {
        self.take_with(Space::named).unwrap_or(Space::Generic)
    }

    /// Takes a vector's length, or gives 1.
    pub fn take_vector(&mut self) -> usize {
        self.choose(&[("v2", 2), ("v4", 4), ("v8", 8)]).unwrap_or(1)
    }

    /// Takes the semantics and the scope, and says whether they make the access a strong one.
    pub fn take_ordering(&mut self) -> bool {
        self.take_any(&["weak", "cta", "cluster", "gpu", "sys"]);
        self.take_any(&[
            "volatile", "relaxed", "acquire", "release", "acq_rel", "mmio",
        ])
    }

    /// Takes what concerns only the caches.
    pub fn take_cache_hints(&mut self) {
        self.take_any(&[
            "ca",
            "cg",
            "cs",
            "lu",
            "cv",
            "wb",
            "wt",
            "nc",
            "proxy::readonly",
        ]);
        self.0
            .retain(|it| !it.starts_with("L1::") && !it.starts_with("L2::"));
    }

    /// Refuses the statement if any qualifier remains.
    pub fn finish(&self) -> Decoded<()> {
        match self.0.first() {
            Some(left) => unsupported(format!("the runner has no meaning for its `.{left}`")),
            None => Ok(()),
        }
    }
}
