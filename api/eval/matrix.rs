//! The way from a value to the elements of a matrix, and from a result to a file.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use ptxgen_forms::number::{Format, Type};

use super::answer::{Bits, Holders, Lane, Output};
use super::elements::{Collector, Elements, ResultType};
use super::npy;
use super::number::Number;
use super::request::{Matrix, Value};
use crate::npy::Array;
use crate::words::{counted, printable, quoted};

/// The limit on a file. The largest operand has 16,384 elements.
const MOST_MEBIBYTES: u64 = 4;

/// A matrix that a product reads.
#[derive(Clone, Copy)]
pub(super) struct Input {
    pub name: &'static str,
    pub rows: usize,
    pub columns: usize,
    pub element_type: Type,
}

impl Input {
    /// The bits of the elements, row by row. `notes` gets what was done to them.
    pub fn read(self, value: &Value, notes: &mut Vec<String>) -> Result<Vec<u64>> {
        let read = match value {
            Value::Matrix(matrix) => self.convert(matrix, notes),
            Value::Array(array) => matrix_of(array).and_then(|it| self.convert(&it, notes)),
            Value::Numbers(numbers) => match &numbers[..] {
                [number] => self.convert(&self.filled_with(number), notes),
                _ => bail!("{} must be a matrix, or one number", self.name),
            },
            Value::Text(text) => match text.parse() {
                Ok(number) => self.convert(&self.filled_with(&number), notes),
                Err(_) => self
                    .read_file(Path::new(text.trim()), notes)
                    .with_context(|| printable(text.trim())),
            },
        };
        read.context(self.name)
    }

    fn filled_with(self, number: &Number) -> Matrix {
        Matrix {
            columns: self.columns,
            elements: vec![number.clone(); self.rows * self.columns],
        }
    }

    fn read_file(self, path: &Path, notes: &mut Vec<String>) -> Result<Vec<u64>> {
        let file = File::open(path).context("give a CSV file, a .npy file or one number")?;
        let (mut bytes, mut limited) = (Vec::new(), file.take(MOST_MEBIBYTES << 20));
        limited.read_to_end(&mut bytes)?;
        ensure!(
            limited.limit() > 0,
            "it has more than {MOST_MEBIBYTES} MiB; give one tile of {} × {}",
            self.rows,
            self.columns
        );
        if !bytes.starts_with(crate::npy::MAGIC) {
            return self.convert(&read_csv(&bytes)?, notes);
        }
        let (matrix, is_view) = npy::read(&bytes, self.element_type)?;
        if is_view {
            notes.push(format!(
                "The unsigned integers of {} were read as the bits of {}.",
                self.name, self.element_type
            ));
        }
        self.convert(&matrix, notes)
    }

    fn check_shape(self, matrix: &Matrix) -> Result<()> {
        let (count, columns) = (matrix.elements.len(), matrix.columns);
        ensure!(count > 0 && columns > 0, "it is empty");
        ensure!(count.is_multiple_of(columns), "its last row is short");
        let (given, wanted) = ((count / columns, columns), (self.rows, self.columns));
        let is_transposed = given == (wanted.1, wanted.0);
        if given == wanted || is_transposed && self.rows.min(self.columns) == 1 {
            return Ok(());
        }
        let hint = if is_transposed {
            "; transpose it, whatever .row and .col say"
        } else if given.0 == wanted.0 + 1 {
            "; a file must have no heading"
        } else {
            ""
        };
        bail!(
            "it is {} × {}, and must be {} × {}{hint}",
            given.0,
            given.1,
            wanted.0,
            wanted.1
        )
    }

    fn convert(self, matrix: &Matrix, notes: &mut Vec<String>) -> Result<Vec<u64>> {
        self.check_shape(matrix)?;
        // A register holds a tf32 as an f32, of which the tensor core reads only a part.
        let held_as = match self.element_type.format() {
            Some(Format::Tf32) => Type::float(Format::F32),
            _ => self.element_type,
        };
        let (mut elements, mut rounded, mut cut) = (Vec::new(), 0, 0);
        for (index, number) in matrix.elements.iter().enumerate() {
            let place = || place(index / matrix.columns, index % matrix.columns);
            let bits = number.lane_of(held_as).with_context(place)?;
            if let Lane::Float(held) = Lane::new(held_as, bits)
                && held.is_finite()
            {
                rounded += usize::from(!number.is_raw() && held != number.to_f64());
                cut += usize::from(Lane::new(self.element_type, bits) != Lane::Float(held));
            }
            elements.push(bits as u64);
        }
        let (name, all) = (self.name, counted(elements.len(), "element"));
        if rounded > 0 {
            notes.push(format!(
                "Rounding to the nearest {held_as} changed {rounded} of the {all} of {name}."
            ));
        }
        if cut > 0 {
            notes.push(format!(
                "The tensor core ignores the low 13 bits of an f32, which changed {cut} of the {all} of {name}."
            ));
        }
        Ok(elements)
    }
}

fn matrix_of(array: &Array) -> Result<Matrix> {
    let elements = Elements::of(array)?;
    let columns = match *array.shape {
        [_, columns] | [columns] => columns as usize,
        ref shape => bail!("it has {} dimensions, and not 2", shape.len()),
    };
    ensure!(
        elements.count() as u64 <= MOST_MEBIBYTES << 20,
        "its shape is {:?}; give one tile",
        array.shape
    );
    let elements = (0..elements.count()).map(|index| elements.number(index));
    Ok(Matrix {
        columns,
        elements: elements.collect(),
    })
}

fn place(row: usize, column: usize) -> String {
    format!("row {}, column {}", row + 1, column + 1)
}

/// Reads rows of numbers between semicolons, or else between commas, or else between blanks.
fn read_csv(bytes: &[u8]) -> Result<Matrix> {
    let decoded = ptxgen_files::decode(bytes);
    ensure!(
        !decoded.is_malformed && !decoded.text.contains('\0'),
        "it is neither text nor a .npy file"
    );
    let lines = decoded.text.split(['\n', '\r']).map(str::trim);
    let lines = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
    let mut matrix = Matrix::default();
    for (row, line) in lines.enumerate() {
        let cells = match [';', ','].into_iter().find(|&it| line.contains(it)) {
            Some(separator) => line.split_terminator(separator).collect_vec(),
            None => line.split_whitespace().collect_vec(),
        };
        if row == 0 {
            matrix.columns = cells.len();
        }
        ensure!(
            cells.len() == matrix.columns,
            "row {} has {}, and row 1 has {}",
            row + 1,
            counted(cells.len(), "number"),
            matrix.columns
        );
        for (column, cell) in cells.into_iter().enumerate() {
            let number = cell.trim().trim_matches('"').parse();
            matrix
                .elements
                .push(number.with_context(|| place(row, column))?);
        }
    }
    Ok(matrix)
}

impl Output {
    /// The result of a matrix product as an array.
    pub(super) fn to_array(&self, result_type: ResultType) -> Result<Array> {
        let (Holders::Matrix { columns }, Some(first)) = (self.holders, self.registers.first())
        else {
            bail!("the result is no matrix");
        };
        let count = self.registers.len();
        let mut collector = Collector::new(first.value_type, count, result_type)?;
        for &element in self.registers.iter().flat_map(|it| &it.registers) {
            collector.push(element);
        }
        Ok(collector.into_array(vec![(count / columns) as u64, columns as u64]))
    }

    /// The contents of a file for a matrix, in the format that the path's extension names: `.npy` or `.csv`.
    pub fn to_file(&self, path: &Path) -> Result<Vec<u8>> {
        let (Holders::Matrix { columns }, Some(first)) = (self.holders, self.registers.first())
        else {
            bail!("only the result of a matrix product can be written to a file");
        };
        let extension = path.extension().unwrap_or_default();
        if extension.eq_ignore_ascii_case("npy") {
            let elements = self.registers.iter().flat_map(|it| &it.registers);
            Ok(npy::write(
                &elements.copied().collect_vec(),
                columns,
                first.value_type,
            ))
        } else if extension.eq_ignore_ascii_case("csv") {
            let line = |row: &[Bits]| row.iter().flat_map(Bits::lanes).join(",") + "\n";
            Ok(self.registers.chunks(columns).map(line).join("").into())
        } else {
            let path = quoted(&path.to_string_lossy());
            bail!("`{path}` must end with .npy or .csv")
        }
    }
}
