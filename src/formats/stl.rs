//! STL. Facet normals are ignored: the winding says which side is out.

use std::hash::BuildHasher;
use std::io::{self, Write};
use std::path::Path;

use glam::Vec3;
use rustc_hash::FxBuildHasher;

use super::reading::{Loaded, Parsed, Place, numbered_lines, position, quoted};
use super::writing::{Output, push_little_endian, write_records};
use crate::files;
use crate::geometry::Mesh;

const TITLE_BYTES: usize = 80;
const HEADER_BYTES: usize = TITLE_BYTES + 4;
const FACET_BYTES: usize = 50;

pub fn parse(_: &Path, bytes: &[u8]) -> Parsed<Loaded> {
    let count = bytes
        .get(TITLE_BYTES..)
        .and_then(<[u8]>::first_chunk)
        .map(|&count| u32::from_le_bytes(count) as usize);
    // Binary files may start with "solid" too, but they have a count that fits their size, or else zero bytes.
    let fits = count.is_some_and(|count| (bytes.len() - HEADER_BYTES) / FACET_BYTES == count);
    let start = files::text(&bytes[..bytes.len().min(1_024)]);
    let is_text = start.trim_start().to_lowercase().starts_with("solid")
        && !start.trim_end_matches('\0').contains('\0');
    match count {
        _ if is_text && !fits => parse_text(&files::text(bytes)),
        Some(count) => parse_binary(bytes, count),
        None => Err(
            "this is not an STL file: it neither starts with `solid` nor has a whole binary header"
                .into(),
        ),
    }
}

fn parse_binary(bytes: &[u8], promised: usize) -> Parsed<Loaded> {
    let (facets, _) = bytes[HEADER_BYTES..].as_chunks::<FACET_BYTES>();
    if facets.len() < promised {
        let message = format!(
            "the file is cut short: it has {} of its {promised} triangles",
            facets.len()
        );
        return Err(Place::Byte(bytes.len()).fault(message));
    }
    // Some streaming writers never go back to fill in the count.
    let count = if promised == 0 {
        facets.len()
    } else {
        promised
    };
    let (mut loaded, mut recent) = (Loaded::default(), Recent::new());
    loaded.note_skipped(
        facets.len() - count,
        "triangles beyond the count in the header",
    );
    for (index, facet) in facets[..count].iter().enumerate() {
        for corner in facet[12..48].as_chunks::<4>().0.as_chunks::<3>().0 {
            let corner = Vec3::from(corner.map(f32::from_le_bytes));
            if !corner.is_finite() {
                return Err(
                    Place::Byte(HEADER_BYTES + index * FACET_BYTES).fault("a corner is not finite")
                );
            }
            recent.add_corner(&mut loaded, corner);
        }
        loaded.end_face();
    }
    Ok(loaded)
}

/// A file repeats each position some six times. Sharing those seen lately saves most of that memory.
struct Recent(Vec<u32>);

impl Recent {
    fn new() -> Self {
        Self(vec![u32::MAX; 1 << 18])
    }

    fn add_corner(&mut self, loaded: &mut Loaded, position: Vec3) {
        let (positions, bits) = (
            &mut loaded.polygons.positions,
            position.to_array().map(f32::to_bits),
        );
        // The hash differs with the size of a word, but only memory depends on it: all equal positions are joined later.
        let slot = FxBuildHasher.hash_one(bits) as usize % self.0.len();
        if positions.get(self.0[slot] as usize) != Some(&position) {
            self.0[slot] = positions.len() as u32;
            positions.push(position);
        }
        loaded.polygons.corners.push(self.0[slot]);
    }
}

fn parse_text(text: &str) -> Parsed<Loaded> {
    let (mut loaded, mut recent) = (Loaded::default(), Recent::new());
    let mut open_facet = None;
    for (number, line) in numbered_lines(text.trim_end_matches(['\0', '\x1a'])) {
        let here = Place::Line(number);
        let mut words = line.trim_start_matches('\u{feff}').split_whitespace();
        while let Some(word) = words.next() {
            let is = |keyword: &str| word.eq_ignore_ascii_case(keyword);
            if is("vertex") {
                recent.add_corner(
                    &mut loaded,
                    position(&mut words).map_err(|message| here.fault(message))?,
                );
                open_facet.get_or_insert(here);
            } else if is("endloop") || is("endfacet") {
                if open_facet.take().is_some() && !loaded.end_face() {
                    return Err(here.fault("a facet has fewer than three vertices"));
                }
            } else if is("facet") {
                open_facet = Some(here);
            } else if is("normal") {
                words.nth(2);
            } else if is("solid") || is("endsolid") || is("end") || is("color") {
                // The rest is a name, unless the whole solid is on this line.
                if !line.contains("endfacet") {
                    break;
                }
                open_facet = words.find(|&word| word == "facet").map(|_| here);
            } else if !is("outer") && !is("loop") {
                return Err(here.fault(format!("{} is not a word of an STL file", quoted(word))));
            }
        }
    }
    open_facet.map_or(Ok(loaded), |start| {
        Err(start.fault("the file ends within this facet"))
    })
}

pub fn write(out: &mut Output, mesh: &Mesh) -> io::Result<()> {
    let triangles = &mesh.topology.triangles;
    if triangles.is_empty() {
        return Err(io::Error::other(
            "STL cannot hold loose points; use .csv, .ply, .obj or .glb",
        ));
    }
    write!(out, "{:TITLE_BYTES$}", "Written by rumple")?;
    out.write_all(
        &u32::try_from(triangles.len())
            .map_err(io::Error::other)?
            .to_le_bytes(),
    )?;
    write_records(out, triangles.len(), |bytes, triangle| {
        let [a, b, c] = triangles[triangle].map(|vertex| mesh.positions[vertex as usize]);
        let normal = (b - a).cross(c - a).normalize_or_zero();
        push_little_endian(bytes, bytemuck::cast_slice(&[normal, a, b, c]));
        bytes.extend_from_slice(&[0; 2]);
    })
}
