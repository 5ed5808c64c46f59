//! The reference file. `docs/testing.md` describes the format, which every later release must still read.

use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::Arc;

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde::{Deserialize, Serialize};

use super::pictures::Levels;
use super::snapshot::Snapshot;
use crate::geometry::{Attribute, AttributeKind, Mesh, Topology};
use crate::{Error, Result, files, limits};

/// The zero makes version control treat the file as binary.
const MAGIC: &[u8] = b"rumple reference\0";
const VERSION: u32 = 1;
const KINDS: [(&str, AttributeKind); 3] = [
    ("float", AttributeKind::Float),
    ("triple", AttributeKind::Triple),
    ("color", AttributeKind::Color),
];

#[derive(Serialize, Deserialize)]
struct FrameHeader {
    frame: u32,
    vertices: usize,
    /// Absent if the triangles and texture coordinates are those of the frame before.
    triangles: Option<usize>,
    displacement: [f32; 2],
    /// The name and the kind of each.
    outputs: Vec<(String, String)>,
    picture: Option<[u32; 2]>,
}

pub fn is_reference(path: &Path) -> bool {
    let mut start = [0; MAGIC.len()];
    std::fs::File::open(path)
        .and_then(|mut file| file.read_exact(&mut start))
        .is_ok()
        && start == MAGIC
}

pub fn read(path: &Path) -> Result<Vec<Snapshot>> {
    decode(&files::read(path, limits::MESH_BYTES)?).map_err(|cause| Error::in_file(path, cause))
}

/// Gives the size of the file.
pub fn write(path: &Path, snapshots: &[Snapshot]) -> Result<usize> {
    let bytes = encode(snapshots).map_err(|cause| Error::in_file(path, cause))?;
    files::write(path, &bytes)?;
    Ok(bytes.len())
}

fn encode(snapshots: &[Snapshot]) -> io::Result<Vec<u8>> {
    let (mut headers, mut arrays, mut last) = (Vec::new(), Vec::new(), None::<&Mesh>);
    for Snapshot {
        frame,
        mesh,
        displacement,
        picture,
    } in snapshots
    {
        let triangles = &mesh.topology.triangles;
        let is_new_grid = last
            .replace(mesh)
            .is_none_or(|last| last.topology.triangles != *triangles || last.st != mesh.st);
        if is_new_grid {
            pack(triangles.as_flattened(), 3, &mut arrays);
            pack(bytemuck::cast_slice(&mesh.st), 2, &mut arrays);
        }
        pack(bytemuck::cast_slice(&mesh.positions), 3, &mut arrays);
        pack(bytemuck::cast_slice(&mesh.normals), 3, &mut arrays);
        let mut outputs = Vec::new();
        for Attribute { name, kind, values } in &mesh.attributes {
            pack(bytemuck::cast_slice(values), kind.width(), &mut arrays);
            outputs.extend(
                KINDS
                    .iter()
                    .find(|named| named.1 == *kind)
                    .map(|named| (name.clone(), named.0.into())),
            );
        }
        if let Some(picture) = picture {
            pack(
                &picture
                    .to_bytes()
                    .into_iter()
                    .map(u32::from_le_bytes)
                    .collect::<Vec<_>>(),
                1,
                &mut arrays,
            );
        }
        headers.push(FrameHeader {
            frame: *frame,
            vertices: mesh.positions.len(),
            triangles: is_new_grid.then_some(triangles.len()),
            displacement: *displacement,
            outputs,
            picture: picture.as_ref().map(|picture| picture.size),
        });
    }
    let body = [serde_json::to_vec(&headers)?, vec![b'\n'], arrays].concat();
    if body.len() as u64 > limits::MESH_BYTES {
        return Err(io::Error::other(
            "it is past the limit of 1 GB; set a coarser `dice` under `[test]`",
        ));
    }
    let mut compressor = GzEncoder::new(
        [MAGIC, &VERSION.to_le_bytes()].concat(),
        Compression::default(),
    );
    compressor.write_all(&body)?;
    compressor.finish()
}

pub fn decode(bytes: &[u8]) -> Result<Vec<Snapshot>, String> {
    let damaged =
        || "this reference is damaged; restore it, or record it again with `--update`".to_owned();
    let (version, compressed) = bytes
        .strip_prefix(MAGIC)
        .and_then(<[u8]>::split_first_chunk)
        .ok_or_else(damaged)?;
    let version = u32::from_le_bytes(*version);
    if version > VERSION {
        return Err(format!(
            "this reference has format {version}, from a newer rumple; this one reads up to {VERSION}"
        ));
    }
    let mut body = Vec::new();
    GzDecoder::new(compressed)
        .take(limits::MESH_BYTES)
        .read_to_end(&mut body)
        .map_err(|_| damaged())?;
    snapshots(&body)
        .filter(|_| version == VERSION)
        .ok_or_else(damaged)
}

fn snapshots(body: &[u8]) -> Option<Vec<Snapshot>> {
    let (headers, arrays) = body.split_at(body.iter().position(|&byte| byte == b'\n')? + 1);
    let (mut arrays, mut snapshots) = (Arrays(arrays), Vec::<Snapshot>::new());
    for header in serde_json::from_slice::<Vec<FrameHeader>>(headers).ok()? {
        let vertices = header.vertices;
        let (topology, st) = match header.triangles {
            Some(count) => {
                let triangles: Vec<[u32; 3]> = arrays.unpack(count, 3)?;
                triangles
                    .as_flattened()
                    .iter()
                    .all(|&vertex| (vertex as usize) < vertices)
                    .then_some(())?;
                (
                    Arc::new(Topology {
                        triangles,
                        leaders: Vec::new(),
                    }),
                    arrays.unpack(vertices, 2)?,
                )
            }
            None => snapshots
                .last()
                .map(|last| (last.mesh.topology.clone(), last.mesh.st.clone()))?,
        };
        let (positions, normals) = (arrays.unpack(vertices, 3)?, arrays.unpack(vertices, 3)?);
        let output = |(name, kind): (String, String)| {
            let kind = KINDS.iter().find(|named| named.0 == kind)?.1;
            Some(Attribute {
                name,
                kind,
                values: arrays.unpack(vertices, kind.width())?,
            })
        };
        let attributes = header
            .outputs
            .into_iter()
            .map(output)
            .collect::<Option<_>>()?;
        let mesh = Mesh {
            topology,
            positions,
            normals,
            st,
            attributes,
        };
        (mesh.st.len() == vertices && mesh.positions.iter().all(|position| position.is_finite()))
            .then_some(())?;
        let picture = match header.picture {
            Some(size @ [width, height]) => {
                let words: Vec<u32> = arrays.unpack(
                    width.checked_mul(height).filter(|&all| all > 0)? as usize,
                    1,
                )?;
                Some(Levels::from_bytes(
                    size,
                    &words.into_iter().map(u32::to_le_bytes).collect::<Vec<_>>(),
                ))
            }
            None => None,
        };
        snapshots.push(Snapshot {
            frame: header.frame,
            mesh,
            displacement: header.displacement,
            picture,
        });
    }
    arrays.0.is_empty().then_some(snapshots)
}

/// Neighbouring rows are alike, so the high bytes of their differences are mostly zero and compress well together.
fn pack(words: &[u32], width: usize, out: &mut Vec<u8>) {
    for column in 0..width {
        let mut last = 0;
        let zigzag = |&word: &u32| {
            let step = word
                .wrapping_sub(std::mem::replace(&mut last, word))
                .cast_signed();
            ((step << 1) ^ (step >> 31)).to_le_bytes()
        };
        let steps: Vec<_> = words
            .iter()
            .skip(column)
            .step_by(width)
            .map(zigzag)
            .collect();
        (0..4).for_each(|byte| out.extend(steps.iter().map(|step| step[byte])));
    }
}

/// The arrays that are still to be read.
struct Arrays<'a>(&'a [u8]);

impl Arrays<'_> {
    fn unpack<T: bytemuck::Pod>(&mut self, rows: usize, width: usize) -> Option<Vec<T>> {
        let planes = self.0.split_off(..rows.checked_mul(4 * width)?)?;
        let mut words = vec![0_u32; rows * width];
        for column in 0..width {
            let mut last = 0_u32;
            for row in 0..rows {
                let step = u32::from_le_bytes(std::array::from_fn(|byte| {
                    planes[(4 * column + byte) * rows + row]
                }));
                last = last.wrapping_add((step >> 1) ^ (step & 1).wrapping_neg());
                words[row * width + column] = last;
            }
        }
        Some(bytemuck::pod_collect_to_vec(&words))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn packing_keeps_every_bit() {
        let words = [
            0,
            u32::MAX,
            1 << 31,
            7,
            (-0.0_f32).to_bits(),
            f32::NAN.to_bits(),
            1,
            u32::MAX >> 1,
            3,
        ];
        let mut bytes = Vec::new();
        pack(&words, 3, &mut bytes);
        assert_eq!(Arrays(&bytes).unpack::<u32>(3, 3).unwrap(), words);
    }

    #[test]
    fn a_body_whose_counts_lie_is_refused() {
        let header = |vertices: &str, triangles: &str| {
            format!(
                r#"[{{"frame":1,"vertices":{vertices},"triangles":{triangles},"displacement":[0,0],"outputs":[],"picture":null}}]"#
            ) + "\n"
        };
        assert!(snapshots(&[header("1", "1").as_bytes(), &[0; 44]].concat()).is_some());
        for (vertices, triangles, bytes) in [
            ("0", "1", 12),
            ("1", "null", 24),
            ("1", "1", 45),
            ("18446744073709551615", "0", 8),
        ] {
            assert!(
                snapshots(&[header(vertices, triangles).into_bytes(), vec![0; bytes]].concat())
                    .is_none()
            );
        }
    }
}
