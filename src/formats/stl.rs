//! STL. Facet normals are ignored: the winding says which side is out.

use std::hash::BuildHasher;
use std::io::{self, Write};
use std::path::Path;

use glam::Vec3;
use rustc_hash::FxBuildHasher;

use super::merge::finest;
use super::model::{Model, Written};
use super::naming::PartList;
use super::reading::{Loaded, Parsed, Place, numbered_lines, quoted};
use super::source::Section;
use super::survey::{Remainders, is_far};
use super::writing::{Sink, push_little_endian, write_records};
use crate::files::{self, Draft};
use crate::geometry::{PartKind, Polygons};
use crate::parallel;

/// Facets that one thread reads at a time.
const RUN: usize = 1 << 17;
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
        return Err(Place::Byte(bytes.len()).error(message));
    }
    // Some streaming writers never go back to fill in the count.
    let count = if promised == 0 {
        facets.len()
    } else {
        promised
    };
    let mut loaded = Loaded::default();
    loaded.note_skipped(
        facets.len() - count,
        "triangles beyond the count in the header",
    );
    let runs = parallel::map(facets[..count].chunks(RUN), read_run);
    let polygons = &mut loaded.polygons;
    polygons
        .positions
        .reserve(runs.iter().map(|run| run.positions.len()).sum());
    polygons.corners.reserve(3 * count);
    for run in runs {
        let is_finite = |&corner: &u32| run.positions[corner as usize].is_finite();
        if !run.positions.iter().all(|position| position.is_finite()) {
            let before =
                polygons.corners.len() + run.corners.iter().take_while(|c| is_finite(c)).count();
            let facet = Place::Byte(HEADER_BYTES + before / 3 * FACET_BYTES);
            return Err(facet.error("a corner is not finite"));
        }
        let first = polygons.positions.len() as u32;
        polygons
            .corners
            .extend(run.corners.iter().map(|corner| first + corner));
        polygons.positions.extend(run.positions);
    }
    polygons.face_ends = (1..=count as u32).map(|face| 3 * face).collect();
    Ok(loaded)
}

/// The positions and corners of some facets.
fn read_run(facets: &[[u8; FACET_BYTES]]) -> Polygons {
    let mut run = Polygons::default();
    run.corners.reserve(3 * facets.len());
    let mut recent = Recent::new();
    for facet in facets {
        for corner in facet[12..48].as_chunks::<4>().0.as_chunks::<3>().0 {
            recent.add_corner(&mut run, Vec3::from(corner.map(f32::from_le_bytes)));
        }
    }
    run
}

/// A file repeats each position some six times. Sharing those seen lately saves most of that memory.
struct Recent(Vec<u32>);

impl Recent {
    const SLOTS: usize = 1 << 16;

    fn new() -> Self {
        Self(vec![u32::MAX; Self::SLOTS])
    }

    fn add_corner(&mut self, polygons: &mut Polygons, position: Vec3) {
        // The hash differs with the size of a word, but only memory depends on it: all equal positions are joined later.
        let hash = FxBuildHasher.hash_one(position.to_array().map(f32::to_bits));
        let slot = &mut self.0[hash as usize % Self::SLOTS];
        if polygons.positions.get(*slot as usize) != Some(&position) {
            *slot = polygons.positions.len() as u32;
            polygons.positions.push(position);
        }
        polygons.corners.push(*slot);
    }
}

fn parse_text(text: &str) -> Parsed<Loaded> {
    let mut reader = TextReader {
        loaded: Loaded::default(),
        recent: Recent::new(),
        remainders: Remainders::default(),
        open_facet: None,
        solids: Vec::new(),
    };
    for (number, line) in numbered_lines(text.trim_end_matches(['\0', '\x1a'])) {
        let here = Place::Line(number);
        let line = line.trim_start_matches('\u{feff}');
        reader
            .read_line(line, here)
            .map_err(|message| here.error(message))?;
    }
    reader.finish()
}

struct TextReader<'a> {
    loaded: Loaded,
    recent: Recent,
    remainders: Remainders,
    /// Where the facet that is being read starts.
    open_facet: Option<Place>,
    /// The name and the first face of each.
    solids: Vec<(&'a str, u32)>,
}

impl<'a> TextReader<'a> {
    fn read_line(&mut self, line: &'a str, here: Place) -> Result<(), String> {
        let mut words = line.split_whitespace();
        while let Some(word) = words.next() {
            let is = |keyword: &str| word.eq_ignore_ascii_case(keyword);
            if is("vertex") {
                self.read_vertex(&mut words)?;
                self.open_facet.get_or_insert(here);
            } else if is("endloop") || is("endfacet") {
                if self.open_facet.take().is_some() && !self.loaded.end_face() {
                    return Err("a facet has fewer than three vertices".into());
                }
            } else if is("facet") {
                self.open_facet = Some(here);
            } else if is("normal") {
                words.nth(2);
            } else if is("solid") || is("endsolid") || is("end") || is("color") {
                // The rest is a name, unless the whole solid is on this line.
                let is_all_here = line.contains("endfacet");
                if is("solid") {
                    let first_word = words.clone().next().filter(|&word| word != "facet");
                    let rest = line.trim().get(word.len()..).map(str::trim);
                    let name = if is_all_here { first_word } else { rest };
                    let face = self.loaded.polygons.face_ends.len() as u32;
                    self.solids.push((name.unwrap_or_default(), face));
                }
                if !is_all_here {
                    break;
                }
                self.open_facet = words.find(|&word| word == "facet").map(|_| here);
            } else if !is("outer") && !is("loop") {
                return Err(format!("{} is not a word of an STL file", quoted(word)));
            }
        }
        Ok(())
    }

    fn read_vertex(&mut self, words: &mut std::str::SplitWhitespace) -> Result<(), String> {
        let polygons = &mut self.loaded.polygons;
        let index = polygons.positions.len();
        let position = self.remainders.read(index, words)?;
        // Far positions that round alike may still differ.
        if is_far(position) {
            polygons.positions.push(position);
            polygons.corners.push(index as u32);
        } else {
            self.recent.add_corner(polygons, position);
        }
        Ok(())
    }

    fn finish(self) -> Parsed<Loaded> {
        if let Some(start) = self.open_facet {
            return Err(start.error("the file ends within this facet"));
        }
        let mut loaded = self.loaded;
        self.remainders.restore(&mut loaded.polygons);
        let faces = loaded.polygons.face_ends.len() as u32;
        let ends = self
            .solids
            .iter()
            .skip(1)
            .map(|&(_, start)| start)
            .chain([faces]);
        let mut parts = PartList::default();
        for (&(name, start), end) in self.solids.iter().zip(ends) {
            parts.add(PartKind::Solid, name, start..end);
            // A lone solid is named by its exporter, not by its author, so other formats are spared the name.
            if self.solids.len() > 1 {
                let object = Some(name.into()).filter(|_| !name.is_empty());
                let section = Section {
                    end,
                    object,
                    ..Section::default()
                };
                loaded.source_mut().sections.push(section);
            }
        }
        loaded.polygons.parts = parts.finish();
        Ok(loaded)
    }
}

pub fn write(path: &Path, models: &[Model]) -> crate::Result<Written> {
    Draft::write(path, |out| write_facets(out, models)).map(Written::from)
}

fn write_facets(out: &mut Sink, models: &[Model]) -> io::Result<()> {
    let counts = finest(models).map(|model| model.mesh.topology.triangles.len());
    if counts.clone().any(|count| count == 0) {
        return Err(io::Error::other(
            "STL cannot hold loose points; use .csv, .ply, .obj or .glb",
        ));
    }
    let count = u32::try_from(counts.sum::<usize>()).map_err(io::Error::other)?;
    write!(out, "{:TITLE_BYTES$}", "Written by rumple")?;
    out.write_all(&count.to_le_bytes())?;
    for mesh in finest(models).map(|model| model.mesh) {
        let triangles = &mesh.topology.triangles;
        write_records(out, triangles.len(), |bytes, triangle| {
            let [a, b, c] = triangles[triangle].map(|vertex| mesh.positions[vertex as usize]);
            let normal = (b - a).cross(c - a).normalize_or_zero();
            push_little_endian(bytes, bytemuck::cast_slice(&[normal, a, b, c]));
            bytes.extend_from_slice(&[0; 2]);
        })?;
    }
    Ok(())
}
