//! One node of the IR's debug information, such as `!DIBasicType(name: "u8", size: 8)`.

use std::iter;

use itertools::Itertools;

use crate::ir::{Metadata, field, unescaped};

#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    pub id: &'a str,
    text: &'a str,
    metadata: &'a Metadata<'a>,
}

impl<'a> Node<'a> {
    pub fn numbered(id: &'a str, metadata: &'a Metadata<'a>) -> Option<Self> {
        let text = metadata.0.get(id)?;
        Some(Self { id, text, metadata })
    }

    /// Every node that has this text, in no order.
    pub fn all_with(part: &'a str, metadata: &'a Metadata<'a>) -> impl Iterator<Item = Self> {
        let nodes = metadata.0.iter();
        nodes
            .map(move |(id, text)| Self { id, text, metadata })
            .filter(move |node| node.has(part))
    }

    pub fn has(self, part: &str) -> bool {
        self.text.contains(part)
    }

    /// The node that one of this node's fields refers to.
    pub fn child(self, name: &str) -> Option<Self> {
        Self::numbered(field(self.text, &format!("{name}: !"))?, self.metadata)
    }

    /// The nodes in the list that a field refers to, without any `null`.
    pub fn children(self, name: &str) -> Vec<Self> {
        let list = self.child(name).map_or("", |list| list.text);
        list.split(|c: char| !c.is_ascii_digit())
            .filter_map(|id| Self::numbered(id, self.metadata))
            .collect()
    }

    /// The value of a field such as `count: 3` or `extraData: i8 -1`.
    pub fn number(self, name: &str) -> Option<i128> {
        let value = field(self.text, &format!("{name}: "))?;
        value.rsplit(' ').next()?.parse().ok()
    }

    /// A size, an alignment or an offset. LLVM gives it in bits, and leaves out a zero.
    pub fn bytes(self, name: &str) -> u64 {
        self.number(name).map_or(0, |bits| (bits / 8) as u64)
    }

    /// The name, which is empty if the node has none.
    pub fn name(self) -> String {
        let quoted = self.text.split_once("name: \"").map_or("", |it| it.1);
        unescaped(quoted.split('"').next().unwrap_or_default())
    }

    /// This node, and then each scope around it.
    pub fn scopes(self) -> impl Iterator<Item = Self> {
        iter::successors(Some(self), |node| node.child("scope"))
    }

    /// The name, after the modules in which the item is defined.
    pub fn path(self) -> String {
        let names = self.scopes().map(Self::name).collect_vec();
        names.iter().rev().join("::")
    }

    /// The path without its generic arguments.
    pub fn definition(self) -> String {
        self.path().split('<').next().unwrap_or_default().to_owned()
    }

    /// The generic arguments that are types.
    pub fn type_arguments(self) -> Vec<Self> {
        let parameters = self.children("templateParams").into_iter();
        parameters.filter_map(|it| it.child("type")).collect()
    }

    /// The type of a struct's first field.
    pub fn first_field_type(self) -> Option<Self> {
        self.children("elements").first()?.child("baseType")
    }
}
