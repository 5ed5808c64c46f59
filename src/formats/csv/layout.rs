//! How a table is written: its delimiter, its header and its numbers.

use super::rows::Rows;
use crate::formats::columns::position_columns;
use crate::formats::reading::MOST_COLUMNS;

/// In order of preference: commas are also decimal marks, and spaces also padding.
const DELIMITERS: [u8; 5] = [b'\t', b';', b'|', b',', b' '];
const MARKS: [char; 2] = ['.', ','];
/// Rows in which to look for the header.
const TITLE_ROWS: usize = 50;

pub struct Layout {
    pub delimiter: u8,
    pub rows_before: usize,
    /// Empty for a column that is not read.
    pub names: Vec<String>,
    pub position: [usize; 3],
    pub note: Option<String>,
    /// The mark between thousands, if the table shows which it is.
    grouping: Option<char>,
}

impl Layout {
    pub fn find(text: &str) -> Option<Self> {
        let layout = (DELIMITERS
            .iter()
            .find_map(|&delimiter| Self::headed(text, delimiter)))
        .or_else(|| {
            DELIMITERS
                .iter()
                .find_map(|&delimiter| Self::bare(text, delimiter))
        })?;
        Some(Self {
            grouping: layout.grouping_mark(text),
            ..layout
        })
    }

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
        let mut layout = Self {
            delimiter,
            rows_before: 0,
            names: Vec::new(),
            position: [0; 3],
            note: None,
            grouping: None,
        };
        let mut broken_rows = 0;
        while layout.rows_before + broken_rows < TITLE_ROWS
            && rows.advance()
            && rows.record.len() <= MOST_COLUMNS
        {
            let numbers: Vec<_> = (0..rows.record.len())
                .filter(|&at| layout.number(rows.cell(at)).is_some())
                .collect();
            match numbers[..] {
                [x, y, z, ..] => {
                    layout.position = [x, y, z];
                    layout.names = vec![String::new(); rows.record.len()];
                    [(x, "x"), (y, "y"), (z, "z")]
                        .into_iter()
                        .for_each(|(at, name)| layout.names[at] = name.into());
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
                let Some(last) = cell.rfind(MARKS).and_then(|at| cell[at..].chars().next()) else {
                    continue;
                };
                is_decimal[usize::from(last == ',')] |= !could_be_thousands(cell, last);
            }
        }
        (is_decimal[0] != is_decimal[1]).then_some(MARKS[usize::from(is_decimal[0])])
    }

    /// What a spreadsheet writes for a percentage or a tick box.
    pub fn formatted(&self, cell: &str) -> Option<f32> {
        let truth = ["false", "true"]
            .iter()
            .position(|word| cell.eq_ignore_ascii_case(word));
        truth
            .map(|truth| truth as f32)
            .or_else(|| Some(self.number(cell.strip_suffix('%')?.trim_end())? / 100.0))
    }

    pub fn number(&self, cell: &str) -> Option<f32> {
        if let Some(mark) = self.grouping.filter(|&mark| could_be_thousands(cell, mark)) {
            return cell.replace(mark, "").replace('\u{2212}', "-").parse().ok();
        }
        cell.parse().ok().or_else(|| {
            let plain = cell
                .replace('\u{2212}', "-")
                .replace(['\u{a0}', '\u{202f}', '\'', '\u{2019}'], "");
            // The last mark is the decimal one, and any others group thousands.
            let (grouping, decimal) = if plain.rfind(',') > plain.rfind('.') {
                ('.', ",")
            } else {
                (',', ".")
            };
            let whole = plain.split(decimal).next()?;
            let is_grouped_well = whole.split(grouping).skip(1).all(|group| group.len() == 3);
            (is_grouped_well && !self.is_ambiguous(cell)).then(|| {
                plain
                    .replace(grouping, "")
                    .replace(decimal, ".")
                    .parse()
                    .ok()
            })?
        })
    }

    /// Between commas, a quoted "1,234" is more than a thousand in one country and little over one in another.
    pub fn is_ambiguous(&self, cell: &str) -> bool {
        self.delimiter == b',' && could_be_thousands(cell, ',')
    }
}

fn could_be_thousands(cell: &str, mark: char) -> bool {
    let are_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    cell.trim_start_matches(['-', '\u{2212}'])
        .split_once(mark)
        .is_some_and(|(whole, rest)| {
            (1..=3).contains(&whole.len())
                && !whole.starts_with('0')
                && rest.len() == 3
                && are_digits(whole)
                && are_digits(rest)
        })
}
