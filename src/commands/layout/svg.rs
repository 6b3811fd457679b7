//! Layouts drawn as one picture, with a colour for each thread.

use std::io::{self, Write};

use ptxgen::layout::Layout;
use ptxgen_isa_model::fragment::Cell;

use super::text::title;

const CELL_WIDTH: u32 = 40;
const CELL_HEIGHT: u32 = 26;
/// The room for the numbers of the rows and the columns, and for a line of text.
const MARGIN: u32 = 28;
/// This is wide enough for a title.
const LEAST_WIDTH: u32 = 900;
/// With this step, in degrees, neighbouring threads get unlike hues.
const HUE_STEP: u32 = 137;

const STYLE: &str = "text{font:10px monospace;text-anchor:middle;fill:#111}.title{font-size:14px;text-anchor:start}";

pub fn write(out: &mut impl Write, layouts: &[Layout]) -> io::Result<()> {
    let matrix_height = |layout: &Layout| layout.fragment.rows * CELL_HEIGHT + 2 * MARGIN;
    let widths = layouts
        .iter()
        .map(|layout| layout.fragment.columns * CELL_WIDTH + 2 * MARGIN);
    let width = widths.fold(LEAST_WIDTH, u32::max);
    let heights = layouts
        .iter()
        .map(|layout| layout.fragment.matrices * matrix_height(layout));
    let height = heights.sum::<u32>() + 2 * MARGIN;
    writeln!(
        out,
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}">"#
    )?;
    writeln!(
        out,
        r#"<style>{STYLE}</style><rect width="100%" height="100%" fill="white"/>"#
    )?;
    if let Some(first) = layouts.first() {
        write_title(out, first.spelling.as_str(), MARGIN)?;
    }

    let mut top = MARGIN;
    for layout in layouts {
        for matrix in 0..layout.fragment.matrices {
            let which = if layout.fragment.matrices > 1 {
                format!(": matrix {matrix}")
            } else {
                String::new()
            };
            write_title(out, &format!("{}{which}", title(layout)), top + MARGIN)?;
            writeln!(
                out,
                r#"<g transform="translate({MARGIN} {})">"#,
                top + 2 * MARGIN
            )?;
            write_matrix(out, layout, matrix)?;
            writeln!(out, "</g>")?;
            top += matrix_height(layout);
        }
    }
    writeln!(out, "</svg>")
}

fn write_title(out: &mut impl Write, title: &str, baseline: u32) -> io::Result<()> {
    let title = title.replace('&', "&amp;").replace('<', "&lt;");
    writeln!(
        out,
        r#"<text class="title" x="4" y="{baseline}">{title}</text>"#
    )
}

fn write_matrix(out: &mut impl Write, layout: &Layout, matrix: u32) -> io::Result<()> {
    for row in 0..layout.fragment.rows {
        writeln!(
            out,
            r#"<text x="-12" y="{}">{row}</text>"#,
            row * CELL_HEIGHT + 17
        )?;
    }
    for column in 0..layout.fragment.columns {
        writeln!(
            out,
            r#"<text x="{}" y="-5">{column}</text>"#,
            column * CELL_WIDTH + CELL_WIDTH / 2
        )?;
    }
    // Both lists are in the same order.
    let mut chosen = layout
        .chosen
        .iter()
        .filter(|cell| cell.matrix == matrix)
        .peekable();
    for cell in layout.cells.iter().filter(|cell| cell.matrix == matrix) {
        let Cell {
            thread,
            register,
            element,
            row,
            column,
            ..
        } = *cell;
        let fill = match chosen.next_if_eq(&cell) {
            Some(_) => format!("hsl({},70%,82%)", thread * HUE_STEP % 360),
            None => "#f4f4f4".to_owned(),
        };
        let part = if layout.fragment.per_register() > 1 {
            format!(".{element}")
        } else {
            String::new()
        };
        let (x, y) = (column * CELL_WIDTH, row * CELL_HEIGHT);
        let middle = x + CELL_WIDTH / 2;
        writeln!(
            out,
            r#"<rect x="{x}" y="{y}" width="{CELL_WIDTH}" height="{CELL_HEIGHT}" fill="{fill}" stroke="white"/><text x="{middle}" y="{}">T{thread}</text><text x="{middle}" y="{}">r{register}{part}</text>"#,
            y + 11,
            y + 22
        )?;
    }
    Ok(())
}
