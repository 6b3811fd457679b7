//! The variables in scope, and their fields and elements.

use super::Generator;
use super::types::{Repr, Scalar, Type};

/// This stands for an index in the text of a place, until the place is chosen.
const INDEX: char = '#';

#[derive(Clone)]
pub struct Place {
    pub text: String,
    pub of: Type,
    pub is_mutable: bool,
    /// No reference can point into a packed struct.
    pub is_packed: bool,
}

impl Place {
    pub fn constant(text: String, of: Type) -> Self {
        Self {
            text,
            of,
            is_mutable: false,
            is_packed: false,
        }
    }

    pub fn mutable(text: String, of: Type) -> Self {
        Self {
            is_mutable: true,
            ..Self::constant(text, of)
        }
    }

    /// An expression for the value, which can be borrowed.
    pub fn value(&self) -> String {
        if self.is_packed {
            format!("({{ {} }})", self.text)
        } else {
            self.text.clone()
        }
    }

    /// Adds this place and all that it holds to a list.
    fn list(self, places: &mut Vec<Self>) {
        let part = |suffix: String, of: &Type| Self {
            text: format!("{}{suffix}", self.text),
            of: of.clone(),
            ..self
        };
        match &self.of {
            Type::Scalar(_) | Type::Enum(_) => {}
            Type::Array(element, length) => {
                part(format!("[{INDEX} % {length}]"), element).list(places);
            }
            Type::Tuple(members) => {
                for (index, member) in members.iter().enumerate() {
                    part(format!(".{index}"), member).list(places);
                }
            }
            Type::Struct(declared) => {
                for (index, member) in declared.members.iter().enumerate() {
                    let mut field = part(format!(".m{index}"), member);
                    field.is_packed |= matches!(declared.repr, Repr::Packed(_));
                    field.list(places);
                }
            }
        }
        places.push(self);
    }
}

impl Generator {
    /// A place that meets a condition. Recent variables come up more often.
    pub(super) fn place(&mut self, condition: impl Fn(&Place) -> bool) -> Option<Place> {
        let mut places = Vec::new();
        for variable in self.statics.iter().chain(&self.scope) {
            variable.clone().list(&mut places);
        }
        places.retain(condition);
        let earliest = self.random.choice(0..places.len())? / 2;
        let mut place = self.pick(&places[earliest..]);
        while place.text.contains(INDEX) {
            place.text = place.text.replacen(INDEX, &self.index(), 1);
        }
        Some(place)
    }

    /// A constant, or an integer variable. It is no expression, since that might borrow the array.
    fn index(&mut self) -> String {
        let is_integer = |it: &&Place| matches!(it.of, Type::Scalar(it) if it.is_integer());
        let integers = Vec::from_iter(self.scope.iter().filter(is_integer).cloned());
        if integers.is_empty() || !self.one_in(3) {
            return self.random.usize(..8).to_string();
        }
        format!("{} as usize", self.pick(&integers).text)
    }

    /// Writes some code with further variables in scope. Whatever that code declares is dropped after it.
    pub(super) fn with(
        &mut self,
        variables: impl IntoIterator<Item = Place>,
        write: impl FnOnce(&mut Self) -> String,
    ) -> String {
        let outer = self.scope.len();
        self.scope.extend(variables);
        let code = write(self);
        self.scope.truncate(outer);
        code
    }

    /// A new name for a value that cannot be changed.
    pub(super) fn binding(&mut self, of: impl Into<Type>) -> Place {
        Place::constant(self.name("v"), of.into())
    }

    pub(super) fn counter(&mut self) -> Place {
        self.binding(Scalar::Unsigned(32))
    }
}
