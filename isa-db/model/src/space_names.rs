//! Serialises state spaces by name. Their own crate has no dependencies, and so cannot.

pub mod optional {
    use ptxgen_binding::space::Space;
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<S: Serializer>(space: &Option<Space>, to: S) -> Result<S::Ok, S::Error> {
        space.map(Space::as_str).serialize(to)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Space>, D::Error> {
        let space = Option::<String>::deserialize(from)?.map(|name| name.parse());
        space.transpose().map_err(D::Error::custom)
    }
}

pub mod by_qualifier {
    use std::collections::BTreeMap;

    use ptxgen_binding::space::Space;
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    type Spaces = BTreeMap<String, Space>;

    pub fn serialize<S: Serializer>(spaces: &Spaces, to: S) -> Result<S::Ok, S::Error> {
        to.collect_map(spaces.iter().map(|(key, space)| (key, space.as_str())))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Spaces, D::Error> {
        let mut spaces = Spaces::new();
        for (qualifier, name) in BTreeMap::<String, String>::deserialize(from)? {
            spaces.insert(qualifier, name.parse().map_err(D::Error::custom)?);
        }
        Ok(spaces)
    }
}
