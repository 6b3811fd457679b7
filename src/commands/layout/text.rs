//! Layouts drawn as text.

use std::collections::HashMap;
use std::io::{self, Write};

use itertools::Itertools;
use ptxgen::layout::Layout;
use ptxgen::words::printable;
use ptxgen_isa_model::fragment::{Cell, Fragment};

use crate::output::{self, BOLD, DIM, align};

/// Draws each matrix if `is_whole`, and otherwise lists the chosen elements.
pub fn write(out: &mut impl Write, layouts: &[Layout], is_whole: bool) -> io::Result<()> {
    let Some(Layout {
        spelling,
        fragments,
        ..
    }) = layouts.first()
    else {
        return Ok(());
    };
    writeln!(out, "{BOLD}{}{BOLD:#}", printable(spelling.as_str()))?;
    writeln!(
        out,
        "Evidence: {} ({})",
        fragments.evidence(),
        printable(&fragments.checks_in_words())
    )?;
    for (place, layout) in layouts.iter().enumerate() {
        writeln!(out, "\n{BOLD}{}{BOLD:#}", title(layout))?;
        if let Some(same) = layouts[..place]
            .iter()
            .find(|it| it.fragment == layout.fragment)
        {
            writeln!(out, "  The same as {}.", same.operand)?;
            continue;
        }
        writeln!(out, "  {}", layout.fragment.about)?;
        let picture = if is_whole {
            drawing(layout)
        } else {
            listing(layout)
        };
        for line in [picture, formulas(&layout.fragment)]
            .iter()
            .flat_map(|part| [""].into_iter().chain(part.iter().map(String::as_str)))
        {
            writeln!(out, "{}", format!("  {line}").trim_end())?;
        }
    }
    if is_whole {
        writeln!(
            out,
            "\n{DIM}T5:r1 is register 1 of thread 5, and T5:r1.0 its lowest element. A range fills a register from its low bits.{DIM:#}"
        )?;
    }
    Ok(())
}

/// A layout's title, such as `e: 16 × 8, with f = 1`.
pub fn title(layout: &Layout) -> String {
    let selected = layout.selected.iter();
    let mut selected = selected.map(|(name, value)| format!(", with {name} = {value}"));
    format!(
        "{}: {}{}",
        layout.operand,
        layout.size_in_words(),
        selected.join("")
    )
}

/// Statements that are valid in C++ and in Rust once their variables are declared.
fn formulas(fragment: &Fragment) -> Vec<String> {
    let index = match fragment.per_register() {
        1 => "register".to_owned(),
        count => format!("register * {count} + element"),
    };
    let mut lines = vec![format!(
        "// thread < {}; index = {index} < {}. In Rust: ptx::layout::{}",
        fragment.threads, fragment.elements, fragment.name
    )];
    if fragment.matrices > 1 {
        lines.push(format!("matrix = {};", fragment.matrix));
    }
    lines.push(format!("row = {};", fragment.row));
    lines.push(format!("column = {};", fragment.column));
    let mut conditions = fragment
        .selectors
        .iter()
        .map(|it| format!("{} == {}", it.formula, it.operand));
    if !fragment.selectors.is_empty() {
        lines.push(format!("is_used = {};", conditions.join(" && ")));
    }
    lines
}

fn listing(layout: &Layout) -> Vec<String> {
    if layout.chosen.is_empty() {
        return vec!["This thread has no such element.".to_owned()];
    }
    let fragment = &layout.fragment;
    let mut heading = vec!["thread", "register", "element", "bits", "row", "column"];
    heading.extend((fragment.matrices > 1).then_some("matrix"));
    let row = |cell: &Cell| {
        let low = cell.element * fragment.bits;
        let mut texts = [cell.thread, cell.register, cell.element]
            .map(|it| it.to_string())
            .to_vec();
        texts.push(range(low, fragment.bits));
        texts.extend([cell.row, cell.column, cell.matrix].map(|it| it.to_string()));
        texts.truncate(heading.len());
        texts
    };
    let mut rows = vec![heading.iter().map(ToString::to_string).collect_vec()];
    rows.extend(layout.chosen.iter().map(row));
    align(&rows)
}

fn range(first: u32, count: u32) -> String {
    if count == 1 {
        first.to_string()
    } else {
        format!("{first}-{}", first + count - 1)
    }
}

/// The rows and the columns that one entry of the drawing stands for: a whole register, if its elements are neighbours.
fn entry_size(layout: &Layout) -> (u32, u32) {
    let run = layout.fragment.per_register();
    let registers = layout
        .cells
        .chunk_by(|a, b| (a.thread, a.register) == (b.thread, b.register));
    let all_run_along = |along: fn(&Cell) -> (u32, u32, u32)| {
        registers.clone().all(|cells| {
            let (matrix, line, first) = along(&cells[0]);
            let neighbours = (first..first + run).map(|place| (matrix, line, place));
            first % run == 0 && cells.iter().map(along).eq(neighbours)
        })
    };
    if all_run_along(|cell| (cell.matrix, cell.row, cell.column)) {
        (1, run)
    } else if all_run_along(|cell| (cell.matrix, cell.column, cell.row)) {
        (run, 1)
    } else {
        (1, 1)
    }
}

fn drawing(layout: &Layout) -> Vec<String> {
    let fragment = &layout.fragment;
    let (height, width) = entry_size(layout);
    let label = |cell: &Cell| {
        let register = format!("T{}:r{}", cell.thread, cell.register);
        if height * width == fragment.per_register() {
            register
        } else {
            format!("{register}.{}", cell.element)
        }
    };
    let labels: HashMap<_, _> = layout
        .cells
        .iter()
        .map(|cell| ((cell.matrix, cell.row, cell.column), label(cell)))
        .collect();
    let widest = labels
        .values()
        .map(String::len)
        .max()
        .unwrap_or_default()
        .max(range(fragment.columns, width).len());
    let fitting = (output::width().saturating_sub(10) / (widest + 2)).max(1);

    let columns = (0..fragment.columns).step_by(width as usize).collect_vec();
    let mut lines = Vec::new();
    for (matrix, columns) in
        (0..fragment.matrices).cartesian_product(columns.chunks(1 << fitting.ilog2()))
    {
        if !lines.is_empty() {
            lines.push(String::new());
        }
        lines.extend((fragment.matrices > 1).then(|| format!("matrix {matrix}")));
        let heading = columns.iter().map(|&column| range(column, width));
        let mut rows = vec![[String::new()].into_iter().chain(heading).collect_vec()];
        for row in (0..fragment.rows).step_by(height as usize) {
            let entries = columns.iter().map(|&column| {
                labels
                    .get(&(matrix, row, column))
                    .cloned()
                    .unwrap_or_default()
            });
            rows.push([range(row, height)].into_iter().chain(entries).collect());
        }
        lines.extend(align(&rows));
    }
    lines
}
