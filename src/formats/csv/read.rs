//! Reads loose points from a table, as spreadsheets and scripts save one.

use std::path::Path;

use csv::StringRecord;

use crate::files;
use crate::formats::columns::{Column, is_geometry, position_columns, read_vertices};
use crate::formats::reading::{Loaded, MOST_COLUMNS, MOST_VALUES, Parsed, Place, numbered_lines, quoted};

/// In order of preference: commas are also decimal marks, and spaces also padding.
const DELIMITERS: [u8; 5] = [b'\t', b';', b'|', b',', b' '];
const MARKS: [char; 2] = ['.', ','];
/// Rows in which to look for the header.
const TITLE_ROWS: usize = 50;

pub fn parse(_: &Path, bytes: &[u8]) -> Parsed<Loaded> {
    if bytes.starts_with(b"PK\x03\x04") {
        return Err("this is a workbook, not text; save it as CSV".into());
    }
    let text = files::text(bytes);
    let text = text.trim_end_matches(['\0', '\x1a']);
    let mut layout = (DELIMITERS.iter().find_map(|&delimiter| Layout::headed(text, delimiter)))
        .or_else(|| DELIMITERS.iter().find_map(|&delimiter| Layout::bare(text, delimiter)))
        .ok_or("found no points: a table needs columns headed x, y and z, or rows of three numbers")?;

    layout.grouping = layout.grouping_mark(text);
    let mut loaded = Loaded::default();
    loaded.notes.extend(layout.note.clone());
    let mut columns: Vec<_> = layout.names.iter().map(|name| Cells::new(name)).collect();
    let mut rows = Rows::new(text, layout.delimiter);
    (0..layout.rows_before).for_each(|_| _ = rows.advance());
    let mut points = 0;
    while rows.advance() {
        // A row of `#REF!` is no remark.
        let z = rows.cell(layout.position[2]);
        let is_remark = rows.cell(0).starts_with('#') && !z.starts_with('#') && layout.number(z).is_none();
        let is_header = layout.position.iter().all(|&column| rows.cell(column) == layout.names[column]);
        if is_remark || is_header {
            continue;
        }
        points += 1;
        if points * columns.len() > MOST_VALUES {
            return Err(rows.place().fault(format!("the table has more than the limit of {MOST_VALUES} cells")));
        }
        if rows.cells().skip(columns.len()).any(|cell| !cell.is_empty()) {
            let hint =
                if layout.delimiter == b',' { "; with decimal commas, separate cells by semicolons" } else { "" };
            return Err(rows.place().fault(format!("the row has more than {} cells{hint}", columns.len())));
        }
        for (index, cells) in columns.iter_mut().enumerate() {
            let cell = rows.cell(index);
            let value = layout.number(cell);
            if (cells.is_required || layout.position.contains(&index)) && !value.is_some_and(f32::is_finite) {
                let found = if cell.is_empty() { "empty".into() } else { quoted(cell) };
                let problem = if layout.is_ambiguous(cell) {
                    "which could be a fraction or thousands; write it with a decimal point"
                } else {
                    "not a finite number"
                };
                return Err(rows.place().fault(format!("{} is {found}, {problem}", quoted(&cells.column.name))));
            }
            cells.push(cell, value.or_else(|| layout.formatted(cell)), &rows);
        }
    }
    let columns = columns.into_iter().filter_map(|cells| cells.finish(&mut loaded.notes)).collect();
    if points > 0 {
        read_vertices(columns, &mut loaded.polygons)?;
    }
    Ok(loaded)
}

/// The rows that have something in them.
struct Rows<'a> {
    text: &'a str,
    delimiter: u8,
    reader: csv::Reader<&'a [u8]>,
    record: StringRecord,
}

impl<'a> Rows<'a> {
    fn new(text: &'a str, delimiter: u8) -> Self {
        let reader = csv::ReaderBuilder::new()
            .delimiter(delimiter)
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes());
        Self { text, delimiter, reader, record: StringRecord::new() }
    }

    fn advance(&mut self) -> bool {
        // Rows of any length, from valid text in memory, cannot fail.
        while self.reader.read_record(&mut self.record).unwrap_or(false) {
            if self.delimiter == b' ' {
                let position = self.record.position().cloned();
                self.record = self.record.iter().filter(|cell| !cell.is_empty()).collect();
                self.record.set_position(position);
            }
            if self.cells().any(|cell| !cell.is_empty()) {
                return true;
            }
        }
        false
    }

    fn cells(&self) -> impl Iterator<Item = &str> {
        (0..self.record.len()).map(|index| self.cell(index))
    }

    fn cell(&self, index: usize) -> &str {
        self.record.get(index).unwrap_or_default().trim().trim_matches('"')
    }

    /// The reader's own count is off after CR and empty lines.
    fn line(&self) -> usize {
        let rest = self.text.get(self.record.position().map_or(0, |start| start.byte() as usize)..).unwrap_or_default();
        let start = self.text.len() - rest.trim_start_matches(['\r', '\n']).len();
        numbered_lines(&self.text[..self.text.ceil_char_boundary(start + 1)]).count()
    }

    fn place(&self) -> Place {
        Place::Line(self.line())
    }
}

struct Layout {
    delimiter: u8,
    rows_before: usize,
    /// Empty for a column that is not read.
    names: Vec<String>,
    position: [usize; 3],
    note: Option<String>,
    /// The mark between thousands, if the table shows which it is.
    grouping: Option<char>,
}

impl Layout {
    fn headed(text: &str, delimiter: u8) -> Option<Self> {
        let mut rows = Rows::new(text, delimiter);
        (1..=TITLE_ROWS).find_map(|rows_before| {
            let is_row = rows.advance() && rows.record.len() <= MOST_COLUMNS;
            let position = position_columns(is_row.then(|| rows.cells())?)?;
            // A title such as "x, y, z of each bone" is not a header for cells separated by spaces.
            if delimiter == b' ' && rows.cells().any(|cell| cell.contains([',', ';'])) {
                return None;
            }
            let skipped = usize::from(delimiter == b' ' && rows.cell(0) == "#");
            let names = rows.cells().skip(skipped).map(String::from).collect();
            Some(Self {
                delimiter,
                rows_before,
                names,
                position: position.map(|index| index - skipped),
                note: None,
                grouping: None,
            })
        })
    }

    /// With no header, the first three numbers of a row are its position.
    fn bare(text: &str, delimiter: u8) -> Option<Self> {
        let mut rows = Rows::new(text, delimiter);
        let mut layout =
            Self { delimiter, rows_before: 0, names: Vec::new(), position: [0; 3], note: None, grouping: None };
        let mut broken_rows = 0;
        while layout.rows_before + broken_rows < TITLE_ROWS && rows.advance() && rows.record.len() <= MOST_COLUMNS {
            let numbers: Vec<_> = (0..rows.record.len()).filter(|&at| layout.number(rows.cell(at)).is_some()).collect();
            match numbers[..] {
                [x, y, z, ..] => {
                    layout.position = [x, y, z];
                    layout.names = vec![String::new(); rows.record.len()];
                    [(x, "x"), (y, "y"), (z, "z")].into_iter().for_each(|(at, name)| layout.names[at] = name.into());
                    layout.note = (numbers.len() > 3 || layout.rows_before > 0).then(|| {
                        let (line, [x, y, z]) = (rows.line(), layout.position.map(|index| index + 1));
                        format!("no columns are headed x, y and z, so only columns {x}, {y} and {z} are read, from line {line}")
                    });
                    return Some(layout);
                }
                // A row that starts with a number is broken data, not a title.
                [0, ..] => broken_rows += 1,
                _ => layout.rows_before += 1 + std::mem::take(&mut broken_rows),
            }
        }
        None
    }

    /// If the numbers that leave no doubt all have one decimal mark, the other mark groups thousands.
    fn grouping_mark(&self, text: &str) -> Option<char> {
        let (mut rows, mut is_decimal) = (Rows::new(text, self.delimiter), [false; 2]);
        (0..self.rows_before).for_each(|_| _ = rows.advance());
        while self.delimiter != b',' && rows.advance() {
            for cell in rows.cells().filter(|cell| self.number(cell).is_some()) {
                let Some(last) = cell.rfind(MARKS).and_then(|at| cell[at..].chars().next()) else { continue };
                is_decimal[usize::from(last == ',')] |= !could_be_thousands(cell, last);
            }
        }
        (is_decimal[0] != is_decimal[1]).then_some(MARKS[usize::from(is_decimal[0])])
    }

    /// What a spreadsheet writes for a percentage or a tick box.
    fn formatted(&self, cell: &str) -> Option<f32> {
        let truth = ["false", "true"].iter().position(|word| cell.eq_ignore_ascii_case(word));
        truth.map(|truth| truth as f32).or_else(|| Some(self.number(cell.strip_suffix('%')?.trim_end())? / 100.0))
    }

    fn number(&self, cell: &str) -> Option<f32> {
        if let Some(mark) = self.grouping.filter(|&mark| could_be_thousands(cell, mark)) {
            return cell.replace(mark, "").replace('\u{2212}', "-").parse().ok();
        }
        cell.parse().ok().or_else(|| {
            let plain = cell.replace('\u{2212}', "-").replace(['\u{a0}', '\u{202f}', '\'', '\u{2019}'], "");
            // The last mark is the decimal one, and any others group thousands.
            let (grouping, decimal) = if plain.rfind(',') > plain.rfind('.') { ('.', ",") } else { (',', ".") };
            let whole = plain.split(decimal).next()?;
            let is_grouped_well = whole.split(grouping).skip(1).all(|group| group.len() == 3);
            (is_grouped_well && !self.is_ambiguous(cell))
                .then(|| plain.replace(grouping, "").replace(decimal, ".").parse().ok())?
        })
    }

    /// Between commas, a quoted "1,234" is more than a thousand in one country and little over one in another.
    fn is_ambiguous(&self, cell: &str) -> bool {
        self.delimiter == b',' && could_be_thousands(cell, ',')
    }
}

fn could_be_thousands(cell: &str, mark: char) -> bool {
    let are_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    cell.trim_start_matches(['-', '\u{2212}']).split_once(mark).is_some_and(|(whole, rest)| {
        (1..=3).contains(&whole.len())
            && !whole.starts_with('0')
            && rest.len() == 3
            && are_digits(whole)
            && are_digits(rest)
    })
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
        let column = Column { name: name.to_owned(), values: Vec::new() };
        Self { column, is_required: is_geometry(name), numbers: 0, first_text: None }
    }

    fn push(&mut self, cell: &str, value: Option<f32>, rows: &Rows) {
        self.column.values.push(value.unwrap_or(0.0));
        self.numbers += usize::from(value.is_some());
        if value.is_none() && !cell.is_empty() {
            self.first_text.get_or_insert_with(|| (quoted(cell), rows.line()));
        }
    }

    fn finish(self, notes: &mut Vec<String>) -> Option<Column> {
        if self.column.name.is_empty() || self.numbers == 0 {
            return None;
        }
        let name = quoted(&self.column.name);
        if let Some((text, line)) = self.first_text {
            notes.push(format!("column {name} is left out, because {text} on line {line} is not a number"));
            return None;
        }
        if self.numbers < self.column.values.len() {
            notes.push(format!("the empty cells of column {name} are read as 0"));
        }
        Some(self.column)
    }
}
