//! Reads every group and object of a file as one mesh.

use std::io::{BufRead, Read};

use glam::{Vec2, Vec3};
use smallvec::SmallVec;

use crate::files;
use crate::formats::reading::{
    Loaded, MOST_VALUES, Parsed, Place, colors_from_srgb, number, numbered_lines, position, quoted,
};
use crate::geometry::CornerValues;

const NO_INDEX: u32 = u32::MAX;

/// Statements that do not change the shape of the polygons.
const HARMLESS: &[&str] = &[
    "g",
    "o",
    "s",
    "mg",
    "usemtl",
    "mtllib",
    "usemap",
    "maplib",
    "vp",
    "cstype",
    "deg",
    "bmat",
    "step",
    "parm",
    "trim",
    "hole",
    "scrv",
    "sp",
    "end",
    "con",
    "bevel",
    "c_interp",
    "d_interp",
    "lod",
    "shadow_obj",
    "trace_obj",
    "ctech",
    "stech",
];

/// The text is several times the size of the mesh, so it is read a line at a time.
pub fn parse(bytes: &mut dyn Read) -> Parsed<Loaded> {
    let (mut text, mut reader) = (files::streamed_text(bytes), Reader::default());
    let (mut piece, mut continued, mut number) = (String::new(), String::new(), 0);
    let mut take = |line: &str| {
        number += 1;
        if continued.is_empty() {
            reader.line = number;
        }
        let line = line
            .split_once('#')
            .map_or(line, |(code, _comment)| code)
            .trim_end();
        let result = if let Some(start) = line.strip_suffix('\\') {
            continued.extend([start, " "]);
            Ok(())
        } else if continued.is_empty() {
            reader.statement(line)
        } else {
            reader.statement(&(std::mem::take(&mut continued) + line))
        };
        result.map_err(|message| Place::Line(reader.line).fault(message))
    };
    while text
        .read_line(&mut piece)
        .map_err(|cause| cause.to_string())?
        > 0
    {
        numbered_lines(&piece).try_for_each(|(_, line)| take(line))?;
        piece.clear();
    }
    take("")?;
    reader.finish()
}

/// The highest index into one list that a face uses. It may refer ahead, so it is checked at the end.
#[derive(Clone, Copy, Default)]
struct Reach {
    count: usize,
    line: usize,
}

impl Reach {
    fn resolve(&mut self, word: &str, so_far: usize, line: usize) -> Result<u32, String> {
        let index: i32 = word
            .parse()
            .map_err(|_| format!("{} is not an index", quoted(word)))?;
        let count = match index {
            0 => return Err("indices start at 1, not 0".into()),
            1.. => index as usize,
            _ => so_far.saturating_sub(index.unsigned_abs() as usize - 1),
        };
        if count == 0 {
            return Err(format!(
                "index {index} reaches back past the start of the file"
            ));
        }
        if count > self.count {
            *self = Self { count, line };
        }
        Ok(count as u32 - 1)
    }

    fn overrun(self, length: usize, what: &str) -> Option<String> {
        (self.count > length).then(|| {
            format!(
                "a face uses {what} {}, but the file has only {length}",
                self.count
            )
        })
    }
}

/// Normals or texture coordinates.
#[derive(Default)]
struct Indexed<T> {
    values: Vec<T>,
    /// Ends at the last corner that has one.
    indices: Vec<u32>,
    reach: Reach,
}

impl<T> Indexed<T> {
    fn set(&mut self, corner: usize, word: Option<&str>, line: usize) -> Result<(), String> {
        // Some exporters write 0 for none.
        if let Some(word) = word.filter(|word| !matches!(*word, "" | "0")) {
            self.indices.resize(corner, NO_INDEX);
            self.indices
                .push(self.reach.resolve(word, self.values.len(), line)?);
        }
        Ok(())
    }

    fn finish(mut self, loaded: &mut Loaded, what: &str) -> Parsed<CornerValues<T>> {
        let polygons = &loaded.polygons;
        if let Some(overrun) = self.reach.overrun(self.values.len(), what) {
            if !self.values.is_empty() {
                return Err(Place::Line(self.reach.line).fault(overrun));
            }
            loaded
                .notes
                .push(format!("faces refer to {what}s, but the file has none"));
            return Ok(CornerValues::Absent);
        }
        // Points have no corners, and scanners number all three lists alike.
        Ok(
            if self.indices == polygons.corners && self.values.len() == polygons.positions.len() {
                CornerValues::ByPosition(self.values)
            } else if self.indices.is_empty() {
                CornerValues::Absent
            } else {
                self.indices.resize(polygons.corners.len(), NO_INDEX);
                CornerValues::Indexed {
                    values: self.values,
                    indices: self.indices,
                }
            },
        )
    }
}

#[derive(Default)]
struct Reader {
    line: usize,
    loaded: Loaded,
    reach: Reach,
    /// Ends at the last vertex that has one.
    colors: Vec<Option<[f32; 3]>>,
    normals: Indexed<Vec3>,
    st: Indexed<Vec2>,
    points: usize,
    lines: usize,
    free_forms: usize,
    thin_faces: usize,
    first_unknown: Option<String>,
}

impl Reader {
    fn statement(&mut self, line: &str) -> Result<(), String> {
        if 3 * (self.loaded.polygons.positions.len()
            + self.normals.values.len()
            + self.st.values.len())
            > MOST_VALUES
        {
            return Err(format!(
                "the file has more than the limit of {} `v`, `vt` and `vn` lines",
                MOST_VALUES / 3
            ));
        }
        // Files that were joined end to end have byte order marks within them.
        let mut words = line.trim_start_matches('\u{feff}').split_whitespace();
        match words.next().unwrap_or_default() {
            "v" | "V" => {
                let positions = &mut self.loaded.polygons.positions;
                positions.push(position(&mut words)?);
                if let [red, green, blue, ..] = words.take(3).collect::<SmallVec<[_; 3]>>()[..] {
                    self.colors.resize(positions.len() - 1, None);
                    self.colors
                        .push(Some([number(red)?, number(green)?, number(blue)?]));
                }
            }
            "vn" | "VN" => {
                // Exporters write `-1.#IND` or `nan` for the normal of a collapsed face.
                self.normals
                    .values
                    .push(position(&mut words).unwrap_or_default());
            }
            "vt" | "VT" => {
                let s = number(words.next().ok_or("`vt` needs a coordinate")?)?;
                self.st
                    .values
                    .push(Vec2::new(s, words.next().map_or(Ok(0.0), number)?));
            }
            "f" | "F" | "fo" => self.face(words)?,
            "p" => self.points += 1,
            "l" => self.lines += 1,
            "curv" | "curv2" | "surf" => self.free_forms += 1,
            word if word.is_empty() || HARMLESS.contains(&word) => {}
            word => {
                let note = || {
                    format!(
                        "unknown statements are left out, the first {} on line {}",
                        quoted(word),
                        self.line
                    )
                };
                self.first_unknown.get_or_insert_with(note);
            }
        }
        Ok(())
    }

    fn face<'a>(&mut self, words: impl Iterator<Item = &'a str>) -> Result<(), String> {
        let polygons = &mut self.loaded.polygons;
        for word in words {
            let (corner, mut parts) = (polygons.corners.len(), word.split(['/']));
            if corner == MOST_VALUES {
                return Err(format!(
                    "the faces have more than the limit of {MOST_VALUES} corners"
                ));
            }
            let vertex = self.reach.resolve(
                parts.next().unwrap_or_default(),
                polygons.positions.len(),
                self.line,
            )?;
            polygons.corners.push(vertex);
            self.st.set(corner, parts.next(), self.line)?;
            self.normals.set(corner, parts.next(), self.line)?;
        }
        if !self.loaded.end_face() {
            self.thin_faces += 1;
            self.st.indices.truncate(self.loaded.polygons.corners.len());
            self.normals
                .indices
                .truncate(self.loaded.polygons.corners.len());
        }
        Ok(())
    }

    fn finish(mut self) -> Parsed<Loaded> {
        let mut loaded = self.loaded;
        let vertices = loaded.polygons.positions.len();
        if let Some(overrun) = self.reach.overrun(vertices, "vertex") {
            return Err(Place::Line(self.reach.line).fault(overrun));
        }
        loaded.polygons.normals = self.normals.finish(&mut loaded, "normal")?;
        loaded.polygons.st = self.st.finish(&mut loaded, "texture coordinate")?;
        if !self.colors.is_empty() {
            let mut colors = colors_from_srgb(
                self.colors
                    .iter()
                    .flat_map(|color| color.unwrap_or_default())
                    .collect(),
            );
            self.colors.resize(vertices, None);
            colors.values.resize(3 * vertices, 1.0);
            for (values, _) in colors
                .values
                .chunks_mut(3)
                .zip(self.colors)
                .filter(|(_, given)| given.is_none())
            {
                values.fill(1.0);
            }
            loaded.polygons.attributes.push(colors);
        }
        if !loaded.polygons.face_ends.is_empty() {
            loaded.note_skipped(self.points, "points");
        }
        loaded.note_skipped(self.lines, "lines");
        loaded.note_skipped(
            self.free_forms,
            "NURBS and other free-form shapes, which must be exported as polygons,",
        );
        loaded.note_skipped(self.thin_faces, "faces with fewer than three corners");
        loaded.notes.extend(self.first_unknown);
        Ok(loaded)
    }
}
