//! Reads loose points from a table, as spreadsheets and scripts save one.

use std::path::Path;

use super::layout::Layout;
use super::rows::Rows;
use crate::files;
use crate::formats::columns::{Column, is_geometry, read_vertices};
use crate::formats::reading::{Loaded, MOST_VALUES, Parsed, quoted};

pub fn parse(_: &Path, bytes: &[u8]) -> Parsed<Loaded> {
    if bytes.starts_with(b"PK\x03\x04") {
        return Err("this is a workbook, not text; save it as CSV".into());
    }
    let text = files::text(bytes);
    let text = text.trim_end_matches(['\0', '\x1a']);
    let layout = Layout::find(text).ok_or(
        "found no points: a table needs columns headed x, y and z, or rows of three numbers",
    )?;
    let mut loaded = Loaded::default();
    loaded.notes.extend(layout.note.clone());
    let mut columns: Vec<_> = layout.names.iter().map(|name| Cells::new(name)).collect();
    let mut rows = Rows::new(text, layout.delimiter);
    (0..layout.rows_before).for_each(|_| _ = rows.advance());
    let mut points = 0;
    while rows.advance() {
        // A row of `#REF!` is no remark.
        let z = rows.cell(layout.position[2]);
        let is_remark =
            rows.cell(0).starts_with('#') && !z.starts_with('#') && layout.number(z).is_none();
        let is_header = layout
            .position
            .iter()
            .all(|&column| rows.cell(column) == layout.names[column]);
        if is_remark || is_header {
            continue;
        }
        points += 1;
        if points * columns.len() > MOST_VALUES {
            return Err(rows.place().fault(format!(
                "the table has more than the limit of {MOST_VALUES} cells"
            )));
        }
        if rows
            .cells()
            .skip(columns.len())
            .any(|cell| !cell.is_empty())
        {
            let hint = if layout.delimiter == b',' {
                "; with decimal commas, separate cells by semicolons"
            } else {
                ""
            };
            return Err(rows.place().fault(format!(
                "the row has more than {} cells{hint}",
                columns.len()
            )));
        }
        for (index, cells) in columns.iter_mut().enumerate() {
            let cell = rows.cell(index);
            let value = layout.number(cell);
            if (cells.is_required || layout.position.contains(&index))
                && !value.is_some_and(f32::is_finite)
            {
                let found = if cell.is_empty() {
                    "empty".into()
                } else {
                    quoted(cell)
                };
                let problem = if layout.is_ambiguous(cell) {
                    "which could be a fraction or thousands; write it with a decimal point"
                } else {
                    "not a finite number"
                };
                return Err(rows.place().fault(format!(
                    "{} is {found}, {problem}",
                    quoted(&cells.column.name)
                )));
            }
            cells.push(cell, value.or_else(|| layout.formatted(cell)), &rows);
        }
    }
    let columns = columns
        .into_iter()
        .filter_map(|cells| cells.finish(&mut loaded.notes))
        .collect();
    if points > 0 {
        read_vertices(columns, &mut loaded.polygons)?;
    }
    Ok(loaded)
}

/// A column being read, which may turn out to be text.
struct Cells {
    column: Column,
    is_required: bool,
    numbers: usize,
    /// The first cell that is neither empty nor a number, and its line.
    first_text: Option<(String, usize)>,
}

impl Cells {
    fn new(name: &str) -> Self {
        let column = Column {
            name: name.to_owned(),
            values: Vec::new(),
        };
        Self {
            column,
            is_required: is_geometry(name),
            numbers: 0,
            first_text: None,
        }
    }

    fn push(&mut self, cell: &str, value: Option<f32>, rows: &Rows) {
        self.column.values.push(value.unwrap_or(0.0));
        self.numbers += usize::from(value.is_some());
        if value.is_none() && !cell.is_empty() {
            self.first_text
                .get_or_insert_with(|| (quoted(cell), rows.line()));
        }
    }

    fn finish(self, notes: &mut Vec<String>) -> Option<Column> {
        if self.column.name.is_empty() || self.numbers == 0 {
            return None;
        }
        let name = quoted(&self.column.name);
        if let Some((text, line)) = self.first_text {
            notes.push(format!(
                "column {name} is left out, because {text} on line {line} is not a number"
            ));
            return None;
        }
        if self.numbers < self.column.values.len() {
            notes.push(format!("the empty cells of column {name} are read as 0"));
        }
        Some(self.column)
    }
}
