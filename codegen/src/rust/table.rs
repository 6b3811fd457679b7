//! The tables that `ptx!` reads, one for each opcode. The macro crate's `table.rs` describes their lines.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;
use ptxgen_isa_model::{Form, Vocabulary};
use rustc_hash::FxHashMap;

use super::binding::{Binding, Bindings};
use super::names::shape_words;
use super::needs::AllNeeds;

/// Distinct lines, numbered as they come.
#[derive(Default)]
struct Lines {
    numbers: FxHashMap<String, usize>,
    text: String,
}

impl Lines {
    fn number(&mut self, line: String) -> usize {
        let next = self.numbers.len();
        *self.numbers.entry(line).or_insert_with_key(|line| {
            self.text.extend([line, "\n"]);
            next
        })
    }
}

/// A spelling's parts, and one of its forms as `binding:needs`.
type Entry<'a> = (Vec<&'a str>, String);

#[derive(Default)]
pub(super) struct Table<'a> {
    entries: Vec<Entry<'a>>,
    bindings: Lines,
    /// The line of a binding with some shape words. [`Bindings`] keeps each alive.
    known: FxHashMap<(*const Binding, Vec<&'static str>), usize>,
}

/// The table of each opcode, and of the special registers under `%`.
pub(super) fn tables<'a>(
    forms: impl Iterator<Item = &'a Form>,
    bindings: &mut Bindings,
    needs: &mut AllNeeds<'_>,
) -> BTreeMap<&'a str, Table<'a>> {
    let mut tables = BTreeMap::<_, Table<'_>>::new();
    for form in forms {
        let Some(binding) = bindings.of(form) else {
            continue;
        };
        let table = tables.entry(if form.spelling.is_special_register() {
            "%"
        } else {
            form.spelling.opcode()
        });
        let Table {
            entries,
            bindings,
            known,
        } = table.or_default();
        let line = *known
            .entry((Arc::as_ptr(&binding), shape_words(form)))
            .or_insert_with_key(|(_, words)| {
                bindings.number(format!(
                    "binding\t{}\t{}",
                    words.join(" "),
                    binding.table_line()
                ))
            });
        let mut entry = format!("{line}:{}", needs.of(form).name);
        for operand in needs.of_operands(form, &binding.interface) {
            entry += &format!(
                ":{},{},{}",
                operand.parameter, operand.written, operand.needs.name
            );
        }
        entries.push((form.spelling.as_str().split('.').collect(), entry));
    }
    tables
}

impl Table<'_> {
    pub fn form_count(&self) -> usize {
        self.entries.len()
    }

    pub fn into_text(mut self, opcode: &str, vocabulary: &Vocabulary) -> String {
        self.entries.sort_by(|(a, _), (b, _)| a.cmp(b));
        let mut nodes = Lines::default();
        node(&self.entries, 0, &mut nodes);

        let mnemonics = vocabulary
            .mnemonics
            .iter()
            .filter(|name| name.split('.').next() == Some(opcode));
        let qualifiers = self
            .entries
            .iter()
            .flat_map(|(parts, _)| &parts[1..])
            .collect::<rustc_hash::FxHashSet<_>>();
        let classes = qualifiers
            .into_iter()
            .filter_map(|one| Some((vocabulary.order_class(one)?, *one)))
            .sorted();
        let classes = classes.chunk_by(|&(class, _)| class);
        let ordered = classes
            .into_iter()
            .map(|(_, class)| format!("ordered\t{}\n", class.map(|(_, one)| one).join(" ")));
        let head: String = mnemonics
            .map(|name| format!("mnemonic\t{name}\n"))
            .chain(ordered)
            .collect();
        head + &self.bindings.text + &nodes.text
    }
}

/// The node for some sorted entries, whose first `depth` parts are the same. Equal nodes are one line.
fn node(entries: &[Entry<'_>], depth: usize, nodes: &mut Lines) -> usize {
    let (ended, longer) =
        entries.split_at(entries.partition_point(|(parts, _)| parts.len() == depth));
    let ways = longer.chunk_by(|(a, _), (b, _)| a[depth] == b[depth]);
    let ways = ways
        .map(|way| format!("{}={}", way[0].0[depth], node(way, depth + 1, nodes)))
        .join(" ");
    let forms = ended.iter().map(|(_, form)| form).join(" ");
    nodes.number(format!("node\t{forms}\t{ways}").trim_end().to_owned())
}
