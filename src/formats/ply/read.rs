//! Reads all three encodings. Memory grows with the values that are there, never with the counts in the header.

use std::path::Path;

use glam::Vec2;

use super::header::{Element, Encoding, Header, Property, Scalar};
use crate::files;
use crate::formats::columns::{Column, read_vertices};
use crate::formats::reading::{
    Loaded, MOST_VALUES, Parsed, Place, number, numbered_lines, quoted, strip_triangles,
};
use crate::geometry::CornerValues;

pub fn parse(_: &Path, bytes: &[u8]) -> Parsed<Loaded> {
    let header_length = header_length(bytes);
    let header = Header::parse(&files::text(&bytes[..header_length]))?;
    if header.encoding == Encoding::Text {
        let text = files::text(bytes);
        let lines = numbered_lines(&text).skip(header.lines);
        let words =
            lines.flat_map(|(line, text)| text.split_whitespace().map(move |word| (line, word)));
        read_body(
            &header,
            &mut Words {
                words,
                line: header.lines,
            },
        )
    } else {
        let is_big_endian = header.encoding == Encoding::BigEndian;
        read_body(
            &header,
            &mut Binary {
                bytes,
                offset: header_length,
                is_big_endian,
            },
        )
    }
}

/// Up to the end of the `end_header` line. Without one, as in UTF-16 text, the whole file.
fn header_length(bytes: &[u8]) -> usize {
    let mut length = 0;
    for line in bytes.split_inclusive(|byte| matches!(byte, b'\n' | b'\r')) {
        length += line.len();
        if line.trim_ascii() == b"end_header" {
            // After a lone CR, a byte that looks like LF is data.
            let ends_in_pair =
                bytes[length - 1..].starts_with(b"\r\n") && bytes[..length].contains(&b'\n');
            return length + usize::from(ends_in_pair);
        }
    }
    length
}

trait Values {
    /// `None` at the end of the file.
    fn next(&mut self, scalar: Scalar) -> Parsed<Option<f64>>;
    fn place(&self) -> Place;
    fn has_more(&mut self) -> bool;

    fn required(&mut self, scalar: Scalar, element: &Element) -> Parsed<f64> {
        self.next(scalar)?.ok_or_else(|| {
            let (count, name) = (element.count, quoted(&element.name));
            self.place().fault(format!(
                "the file is cut short: its header promises {count} of {name}"
            ))
        })
    }

    /// Reads one property of one element.
    fn property(
        &mut self,
        property: &Property,
        element: &Element,
        values: &mut Vec<f64>,
    ) -> Parsed<()> {
        let length = property
            .length
            .map_or(Ok(1.0), |scalar| self.required(scalar, element))?;
        if f64::from(length as u32) != length || length > f64::from(1 << 26) {
            return Err(self
                .place()
                .fault(format!("{length} cannot be the length of a list")));
        }
        values.clear();
        for _ in 0..length as u32 {
            values.push(self.required(property.scalar, element)?);
        }
        Ok(())
    }
}

struct Words<I> {
    words: I,
    line: usize,
}

impl<'a, I: Iterator<Item = (usize, &'a str)>> Values for Words<I> {
    fn next(&mut self, scalar: Scalar) -> Parsed<Option<f64>> {
        let Some((line, word)) = self.words.next() else {
            return Ok(None);
        };
        self.line = line;
        let wide = (scalar != Scalar::F32).then(|| word.parse().ok()).flatten();
        wide.map_or_else(|| number(word).map(f64::from), Ok)
            .map(Some)
            .map_err(|message| self.place().fault(message))
    }

    fn place(&self) -> Place {
        Place::Line(self.line)
    }

    fn has_more(&mut self) -> bool {
        self.words.any(|(_, word)| number(word).is_ok())
    }
}

struct Binary<'a> {
    bytes: &'a [u8],
    offset: usize,
    is_big_endian: bool,
}

impl Values for Binary<'_> {
    fn next(&mut self, scalar: Scalar) -> Parsed<Option<f64>> {
        let Some(bytes) = self.bytes.get(self.offset..self.offset + scalar.size()) else {
            return Ok(None);
        };
        self.offset += bytes.len();
        let join = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
        let bits = if self.is_big_endian {
            bytes.iter().fold(0, join)
        } else {
            bytes.iter().rfold(0, join)
        };
        Ok(Some(scalar.decode(bits)))
    }

    fn place(&self) -> Place {
        Place::Byte(self.offset)
    }

    fn has_more(&mut self) -> bool {
        !self.bytes[self.offset..].trim_ascii().is_empty()
    }
}

fn read_body(header: &Header, values: &mut impl Values) -> Parsed<Loaded> {
    let mut loaded = Loaded::default();
    let mut vertex_elements = header
        .elements
        .iter()
        .filter(|element| element.name == "vertex");
    let vertices = vertex_elements
        .next()
        .ok_or("the header has no `vertex` element")?
        .count;
    if let Some(second) = vertex_elements.next() {
        return Err(second
            .place
            .fault("the header has a second `vertex` element"));
    }
    let mut corner_st = Vec::new();
    for element in header
        .elements
        .iter()
        .filter(|element| element.count > 0 && !element.properties.is_empty())
    {
        match element.name.as_str() {
            "vertex" => read_vertices(read_columns(element, values)?, &mut loaded.polygons)?,
            "face" | "tristrips" => {
                read_faces(element, vertices, values, &mut loaded, &mut corner_st)?
            }
            name => {
                read_columns(element, values)?;
                loaded.note_skipped(element.count, &format!("{} elements", quoted(name)));
            }
        }
    }
    if !corner_st.is_empty() {
        let index = |corner: usize| {
            corner_st
                .get(corner)
                .copied()
                .flatten()
                .map_or(u32::MAX, |_| corner as u32)
        };
        let indices = (0..loaded.polygons.corners.len()).map(index).collect();
        let values = corner_st
            .into_iter()
            .map(Option::unwrap_or_default)
            .collect();
        loaded.polygons.st = CornerValues::Indexed { values, indices };
    }
    if values.has_more() {
        loaded
            .notes
            .push("the file holds more than its header counts; the rest is left out".into());
    }
    Ok(loaded)
}

/// The properties that are not lists.
fn read_columns(element: &Element, values: &mut impl Values) -> Parsed<Vec<Column>> {
    let column = |property: &Property| Column {
        name: property.name.clone(),
        values: Vec::new(),
    };
    let mut columns: Vec<_> = element.properties.iter().map(column).collect();
    let mut list = Vec::new();
    for row in 0..element.count {
        if row * columns.len() > MOST_VALUES {
            return Err(element.place.fault(format!(
                "the element has more than the limit of {MOST_VALUES} values"
            )));
        }
        for (property, column) in element.properties.iter().zip(&mut columns) {
            if property.length.is_some() {
                values.property(property, element, &mut list)?;
                continue;
            }
            let is_color = ["red", "green", "blue", "alpha"]
                .contains(&property.name.trim_start_matches("diffuse_"));
            let full = match property.scalar {
                Scalar::U8 if is_color => 255.0,
                Scalar::U16 if is_color => 65_535.0,
                _ => 1.0,
            };
            column
                .values
                .push((values.required(property.scalar, element)? / full) as f32);
        }
    }
    columns.retain(|column| !column.values.is_empty());
    Ok(columns)
}

fn read_faces(
    element: &Element,
    vertices: usize,
    values: &mut impl Values,
    loaded: &mut Loaded,
    corner_st: &mut Vec<Option<Vec2>>,
) -> Parsed<()> {
    let is_indices =
        |property: &Property| property.length.is_some() && property.name.starts_with("vertex_ind");
    if !element.properties.iter().any(is_indices) {
        return Err(element
            .place
            .fault("the faces have no `vertex_indices` list"));
    }
    let are_strips = element.name == "tristrips";
    let (mut indices, mut texcoords, mut ignored) = (Vec::new(), Vec::new(), Vec::new());
    let mut thin_faces = 0;
    for _ in 0..element.count {
        for property in &element.properties {
            let list = match property.name.as_str() {
                _ if is_indices(property) => &mut indices,
                "texcoord" => &mut texcoords,
                _ => &mut ignored,
            };
            values.property(property, element, list)?;
        }
        let is_valid = |index: f64| f64::from(index as u32) == index && index < vertices as f64;
        if let Some(index) = indices
            .iter()
            .find(|&&index| !(is_valid(index) || are_strips && index == -1.0))
        {
            return Err(values.place().fault(format!(
                "a face uses index {index}, but there are {vertices} vertices"
            )));
        }
        let start = loaded.polygons.corners.len();
        if start > MOST_VALUES {
            return Err(values.place().fault(format!(
                "the faces have more than the limit of {MOST_VALUES} corners"
            )));
        }
        if are_strips {
            for strip in indices.split(|&index| index < 0.0) {
                for triangle in strip_triangles(strip) {
                    loaded
                        .polygons
                        .corners
                        .extend(triangle.map(|index| index as u32));
                    loaded.end_face();
                }
            }
            continue;
        }
        loaded
            .polygons
            .corners
            .extend(indices.iter().map(|&index| index as u32));
        if !loaded.end_face() {
            thin_faces += 1;
        } else if texcoords.len() == 2 * indices.len() {
            corner_st.resize(start, None);
            corner_st.extend(
                texcoords
                    .chunks(2)
                    .map(|st| Some(Vec2::new(st[0] as f32, st[1] as f32))),
            );
        }
    }
    loaded.note_skipped(thin_faces, "faces with fewer than three corners");
    Ok(())
}
