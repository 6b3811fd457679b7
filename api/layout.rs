//! Which thread and register hold each element of a matrix operand.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use ptxgen_isa_model::Form;
use ptxgen_isa_model::fragment::{Cell, Fragment, Fragments};
use ptxgen_lookup::Index;
use ptxgen_syntax::{Spelling, SpellingRef};
use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::database::Database;
use crate::entry::{Answer, Error, Ptxgen};
use crate::miss::Miss;
use crate::question::Question;
use crate::words::printable;
use crate::{builtin, descriptor};

const OPAQUE: &str =
    "the manual leaves the layout of `wmma` fragments unspecified, and it may differ between chips";

#[derive(Debug, Clone, Default)]
pub struct LayoutRequest {
    /// A spelling, or a whole statement.
    pub spelling: String,
    /// Asks for this operand alone.
    pub operand: Option<String>,
    /// Asks for the elements of this thread alone.
    pub thread: Option<u32>,
    /// Asks for the element at this row and column alone.
    pub at: Option<(u32, u32)>,
    /// The values of the operands that select metadata or scales. The default for each is 0.
    pub select: Vec<(String, u32)>,
}

/// Where the elements of one operand are.
#[derive(Debug)]
pub struct Layout {
    pub spelling: Spelling,
    pub operand: String,
    pub fragment: Arc<Fragment>,
    /// All the fragments of the form, which are checked together.
    pub fragments: Arc<Fragments>,
    /// The value of each of the fragment's selectors.
    pub selected: Vec<(String, u32)>,
    /// Every element of the matrix.
    pub cells: Vec<Cell>,
    /// The elements that the request's `thread` and `at` leave.
    pub chosen: Vec<Cell>,
}

impl Ptxgen {
    /// Gives a layout for each operand that holds a matrix in registers.
    pub fn layout(&self, request: &LayoutRequest) -> Result<Answer<Vec<Layout>>, Error> {
        self.answer(|database| layouts(request, &form_of(&request.spelling, database)?))
    }
}

/// Why an instruction's matrices have no layout that a program may rely on, if that is so.
pub fn why_opaque(spelling: SpellingRef<'_>) -> Option<&'static str> {
    (spelling.opcode() == "wmma").then_some(OPAQUE)
}

fn form_of(text: &str, database: &Database) -> Result<Form> {
    let (question, vocabulary) = (Question::new(text), builtin::vocabulary()?);
    let isa = database.lookup(&[&question.spelling])?;
    let forms = question.forms(&Index::new(&isa, &vocabulary));
    // Of `wgmma`'s two forms, the one with A in registers has every layout.
    let layouts = |form: &Form| form.fragments.as_ref().map(|it| it.operands.len());
    if let Some(form) = forms.into_iter().max_by_key(layouts) {
        return Ok(form);
    }
    if let Some(reason) = why_opaque(SpellingRef::new(&question.spelling)) {
        bail!("{reason}; `mma` has documented ones");
    }
    bail!(Miss::of(&question.spelling, &isa, database, &vocabulary)?)
}

/// The manual writes `sp-meta`, and people write `A`.
fn operand_name(text: &str) -> String {
    text.replace('-', "_").to_ascii_lowercase()
}

/// A line for each descriptor that the form takes, with a line break before each.
fn descriptor_hints(form: &Form) -> String {
    let uses = descriptor::uses(form);
    uses.iter().map(|it| format!("\nFor {it}")).join("")
}

fn why_none(form: &Form) -> String {
    let spelling = printable(form.spelling.as_str());
    if let Some(reason) = why_opaque(form.spelling.borrowed()) {
        return format!("`{spelling}` is opaque: {reason}; `mma` has documented layouts");
    }
    if !form.contract.reviewed {
        return format!(
            "`{spelling}` is newer than this ptxgen's rules, so its layouts are not known; see the manual"
        );
    }
    format!(
        "`{spelling}` has no matrix in registers; mma, wgmma, ldmatrix, stmatrix, movmatrix, tcgen05.ld and tcgen05.st do{}",
        descriptor_hints(form)
    )
}

fn layouts(request: &LayoutRequest, form: &Form) -> Result<Vec<Layout>> {
    let fragments = form.fragments.as_ref().with_context(|| why_none(form))?;
    let mut selections = BTreeMap::new();
    for (name, value) in &request.select {
        let name = operand_name(name);
        check_selection(&name, *value, form, fragments)?;
        selections.insert(name, *value);
    }
    let value_of = |selector: &str| selections.get(selector).copied().unwrap_or(0);
    let is_chosen = |cell: &Cell| {
        request.thread.is_none_or(|thread| thread == cell.thread)
            && request.at.is_none_or(|at| at == (cell.row, cell.column))
    };

    let wanted = request.operand.as_deref().map(operand_name);
    let mut layouts = Vec::new();
    for (operand, fragment) in &fragments.operands {
        if wanted.as_ref().is_some_and(|wanted| wanted != operand) {
            continue;
        }
        let cells = fragment.cells(value_of);
        let selectors = fragment.selectors.iter().map(|it| &it.operand);
        layouts.push(Layout {
            spelling: form.spelling.clone(),
            operand: operand.clone(),
            fragment: fragment.clone(),
            fragments: fragments.clone(),
            selected: selectors.map(|it| (it.clone(), value_of(it))).collect(),
            chosen: cells.iter().copied().filter(is_chosen).collect(),
            cells,
        });
    }
    ensure!(
        !layouts.is_empty(),
        "this form has no operand `{}` with a layout in registers; choose from {}{}",
        printable(&wanted.unwrap_or_default()),
        fragments.operands.iter().map(|(name, _)| name).join(", "),
        descriptor_hints(form)
    );
    if let Some(thread) = request.thread {
        let threads = fragments.operands.iter().map(|(_, it)| it.threads);
        let threads = threads.max().unwrap_or_default();
        ensure!(
            thread < threads,
            "there is no thread {thread}; this form has the threads 0 to {}",
            threads - 1
        );
    }
    if let Some((row, column)) = request.at {
        let size = |it: &Layout| format!("{} is {}", it.operand, it.size_in_words());
        let sizes = layouts.iter().map(size).join(", ");
        layouts.retain(|it| row < it.fragment.rows && column < it.fragment.columns);
        ensure!(
            !layouts.is_empty(),
            "there is no element at {row},{column}: {sizes}, and places count from 0"
        );
    }
    Ok(layouts)
}

fn check_selection(name: &str, value: u32, form: &Form, fragments: &Fragments) -> Result<()> {
    let operand = form.signature.operands.iter().find(|it| it.name == name);
    let selectors = fragments.operands.iter().flat_map(|(_, it)| &it.selectors);
    let known = selectors.map(|it| it.operand.as_str()).collect_vec();
    match operand.and_then(|it| it.range.as_ref()) {
        Some(range) if known.contains(&name) || range.only().is_some() => {
            ensure!(
                range.contains(value.into()),
                "`{name}` cannot be {value}; it takes {range}"
            );
            Ok(())
        }
        _ => {
            let known = match known[..] {
                [] => "none".to_owned(),
                _ => known.join(", "),
            };
            let name = printable(name);
            bail!("`{name}` is no selector of this form, which has {known}")
        }
    }
}

impl Layout {
    /// The size, such as `16 × 8` or `4 matrices of 8 × 8`.
    pub fn size_in_words(&self) -> String {
        let (rows, columns) = (self.fragment.rows, self.fragment.columns);
        match self.fragment.matrices {
            1 => format!("{rows} × {columns}"),
            matrices => format!("{matrices} matrices of {rows} × {columns}"),
        }
    }
}

#[derive(serde::Serialize)]
struct CellFields {
    thread: u32,
    register: u32,
    element: u32,
    row: u32,
    column: u32,
    /// A layout of one matrix leaves this out.
    #[serde(skip_serializing_if = "Option::is_none")]
    matrix: Option<u32>,
}

/// The fields are those of `ptxgen layout --format json`.
impl Serialize for Layout {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let cells = self.chosen.iter().map(|cell| CellFields {
            thread: cell.thread,
            register: cell.register,
            element: cell.element,
            row: cell.row,
            column: cell.column,
            matrix: (self.fragment.matrices > 1).then_some(cell.matrix),
        });
        let selected: BTreeMap<String, u32> = self.selected.iter().cloned().collect();
        let mut fields = serializer.serialize_map(None)?;
        fields.serialize_entry("spelling", &self.spelling)?;
        fields.serialize_entry("operand", &self.operand)?;
        fields.serialize_entry("rows", &self.fragment.rows)?;
        fields.serialize_entry("columns", &self.fragment.columns)?;
        fields.serialize_entry("evidence", &self.fragments.evidence())?;
        fields.serialize_entry("checks", &self.fragments.checks())?;
        fields.serialize_entry("selected", &selected)?;
        fields.serialize_entry("layout", &self.fragment)?;
        fields.serialize_entry("cells", &cells.collect_vec())?;
        fields.end()
    }
}
