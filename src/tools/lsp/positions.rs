//! Places as the protocol has them: files are URIs, lines count from 0, and columns count UTF-16 units.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use gen_lsp_types::{Location, Position, Range, TextEdit, Uri, WorkspaceEdit};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'~');

/// Reads `file:/path`, `file:///path` and `file://localhost/path`. Nothing for a document that is no file here.
pub fn path_of(uri: &Uri) -> Option<PathBuf> {
    let (scheme, rest) = uri.0.split_once(':')?;
    let (host, encoded) = match rest.strip_prefix("//") {
        Some(rest) => rest.split_at(rest.find('/')?),
        None => ("", rest),
    };
    let path = percent_decode_str(encoded).decode_utf8_lossy();
    let is_here = host.is_empty() || host.eq_ignore_ascii_case("localhost");
    let path = match (cfg!(windows), is_here) {
        (false, true) => path.into_owned(),
        (false, false) => return None,
        (true, true) => path.trim_start_matches('/').into(),
        (true, false) => format!("//{host}{path}"),
    };
    scheme.eq_ignore_ascii_case("file").then(|| path.into())
}

pub fn uri_of(path: &Path) -> Option<Uri> {
    let mut text = path.to_str()?.to_owned();
    if cfg!(windows) {
        text = format!("/{}", text.trim_start_matches(r"\\?\").replace('\\', "/"));
    }
    Some(format!("file://{}", utf8_percent_encode(&text, ESCAPED)).into())
}

/// The byte at a position. One past the end of its line is at the end.
pub fn offset(text: &str, position: Position) -> u32 {
    let lines = text.split_inclusive('\n').take(position.line as usize);
    let start: usize = lines.map(str::len).sum();
    let mut units = 0;
    let is_past = |character: char| {
        units += character.len_utf16();
        character == '\n' || units > position.character as usize
    };
    let column = text[start..].find(is_past);
    column.map_or(text.len(), |column| start + column) as u32
}

/// Turns the bytes of one text into positions, each without reading the text again.
pub struct LineIndex {
    starts: Vec<u32>,
    /// At the end of each character outside ASCII: by how many the bytes so far outnumber the UTF-16 units.
    surplus: Vec<(u32, u32)>,
    length: u32,
}

impl LineIndex {
    pub fn of(text: &str) -> Self {
        let mut index = Self {
            starts: vec![0],
            surplus: vec![(0, 0)],
            length: text.len() as u32,
        };
        let mut surplus = 0;
        for (at, character) in text.char_indices() {
            let end = (at + character.len_utf8()) as u32;
            if character == '\n' {
                index.starts.push(end);
            } else if !character.is_ascii() {
                surplus += (character.len_utf8() - character.len_utf16()) as u32;
                index.surplus.push((end, surplus));
            }
        }
        index
    }

    pub fn position(&self, offset: u32) -> Position {
        let offset = offset.min(self.length);
        let line = self.starts.partition_point(|&start| start <= offset) - 1;
        let units =
            |at: u32| at - self.surplus[self.surplus.partition_point(|one| one.0 <= at) - 1].1;
        Position {
            line: line as u32,
            character: units(offset) - units(self.starts[line]),
        }
    }

    pub fn range(&self, start: u32, end: u32) -> Range {
        Range {
            start: self.position(start),
            end: self.position(end.max(start)),
        }
    }
}

/// The edit that writes `text` at each of these places.
pub fn replacing(locations: impl IntoIterator<Item = Location>, text: &str) -> WorkspaceEdit {
    let mut changes: HashMap<_, Vec<_>> = HashMap::new();
    for Location { uri, range } in locations {
        changes
            .entry(uri)
            .or_default()
            .push(TextEdit::new(range, text.into()));
    }
    WorkspaceEdit::new(Some(changes), None, None)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_position_leads_back_to_its_byte() {
        let at = |line, character| Position { line, character };
        let text = "a\u{e9}\n\n\u{1f30a} x\nend";
        let position = |text, byte| LineIndex::of(text).position(byte);
        for (byte, _) in text.char_indices().chain([(text.len(), ' ')]) {
            assert_eq!(offset(text, position(text, byte as u32)), byte as u32);
        }
        assert_eq!(position(text, text.find('x').unwrap() as u32), at(2, 3));
        assert_eq!(offset(text, at(0, 99)), 3);
        assert_eq!(offset(text, at(99, 0)), text.len() as u32);
    }

    #[cfg(unix)]
    #[test]
    fn a_path_survives_being_a_uri() {
        let path = Path::new("/my shaders/d\u{fc}ne #2?.sl");
        assert_eq!(path_of(&uri_of(path).unwrap()).unwrap(), path);
    }
}
