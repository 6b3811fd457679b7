//! The tables that `ptx!` reads, one for each opcode. The macro crate's `table.rs` describes their
//! lines.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexSet;
use itertools::Itertools;
use ptxgen_isa_model::Vocabulary;
use ptxgen_syntax::SpellingRef;

use super::shape_words::shape_words;
use super::wrapper::Wrapper;

/// The key of the table of the special registers.
pub(super) const SPECIAL_REGISTERS: &str = "%";

#[derive(Default)]
pub(super) struct Table<'a> {
    entries: Vec<Entry<'a>>,
    /// The shape words and the notation of each binding.
    bindings: IndexSet<(Vec<&'static str>, &'a str)>,
    gates: IndexSet<&'a str>,
}

struct Entry<'a> {
    /// The opcode and the qualifiers of a spelling.
    parts: Vec<&'a str>,
    /// One of its forms, as a node lists it.
    form: String,
}

/// The table of each opcode.
pub(super) fn tables<'a>(wrappers: &'a [Wrapper<'a>]) -> BTreeMap<&'a str, Table<'a>> {
    let mut tables: BTreeMap<&str, Table<'_>> = BTreeMap::new();
    for wrapper in wrappers {
        let spelling = &wrapper.form.spelling;
        let key = if spelling.is_special_register() {
            SPECIAL_REGISTERS
        } else {
            spelling.opcode()
        };
        tables.entry(key).or_default().add(wrapper);
    }
    tables
}

impl<'a> Table<'a> {
    fn add(&mut self, wrapper: &'a Wrapper<'a>) {
        let group = &wrapper.group;
        let with_words = (shape_words(wrapper.form), group.notation.as_str());
        let (binding, _) = self.bindings.insert_full(with_words);
        let (gate, _) = self.gates.insert_full(&group.gate.name);
        let mut form = format!("{binding}:{gate}");
        for gated in &wrapper.operand_gates {
            let (gate, _) = self.gates.insert_full(&gated.gate.name);
            form += &format!(":{},{},{gate}", gated.operand, gated.written);
        }
        let parts = wrapper.form.spelling.words().collect();
        self.entries.push(Entry { parts, form });
    }

    pub fn into_text(mut self, opcode: &str, vocabulary: &Vocabulary) -> String {
        let mut lines = Vec::new();
        for mnemonic in &vocabulary.mnemonics {
            if SpellingRef::new(mnemonic).opcode() == opcode {
                lines.push(format!("mnemonic\t{mnemonic}"));
            }
        }

        let parts = self.entries.iter().flat_map(|entry| &entry.parts[1..]);
        let qualifiers: BTreeSet<&str> = parts.copied().collect();
        let mut classes: BTreeMap<usize, Vec<&str>> = BTreeMap::new();
        for &qualifier in &qualifiers {
            if let Some(class) = vocabulary.order_class(qualifier) {
                classes.entry(class).or_default().push(qualifier);
            }
        }
        for members in classes.values() {
            lines.push(format!("ordered\t{}", members.join(" ")));
        }
        let types = qualifiers.iter().filter(|it| vocabulary.is_type(it));
        lines.push(format!("types\t{}", types.format(" ")));

        for gate in &self.gates {
            lines.push(format!("gate\t{gate}"));
        }
        for (words, notation) in &self.bindings {
            lines.push(format!("binding\t{}\t{notation}", words.join(" ")));
        }
        self.entries.sort_by(|a, b| a.parts.cmp(&b.parts));
        let mut nodes = IndexSet::new();
        add_node(&self.entries, 0, &mut nodes);
        lines.extend(nodes);
        lines.join("\n") + "\n"
    }
}

/// Adds the node for some sorted entries whose first `depth` parts are the same, and gives its
/// number. Equal nodes are one line.
fn add_node(entries: &[Entry<'_>], depth: usize, nodes: &mut IndexSet<String>) -> usize {
    let ended = entries.partition_point(|entry| entry.parts.len() == depth);
    let (ended, longer) = entries.split_at(ended);
    let mut edges = Vec::new();
    for alike in longer.chunk_by(|a, b| a.parts[depth] == b.parts[depth]) {
        let next = add_node(alike, depth + 1, nodes);
        edges.push(format!("{}={next}", alike[0].parts[depth]));
    }
    let forms = ended.iter().map(|entry| &entry.form).join(" ");
    let line = format!("node\t{forms}\t{}", edges.join(" "));
    nodes.insert_full(line.trim_end().to_owned()).0
}
