//! The reference file. `docs/architecture.md` describes the format, which every later release must still read.

use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::Arc;

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use glam::{Mat4, Vec3};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::digest::{BUCKETS, Digest, region_length};
use super::finding::Quantity;
use super::migrate;
use super::packing::{Arrays, pack};
use super::pictures::Levels;
use super::snapshot::{Recording, RunPart, Snapshot, SnapshotKey};
use super::sources::Sources;
use crate::geometry::{Attribute, AttributeKind, Mesh, Topology, View};
use crate::support::{files, limits};
use crate::{Error, Result};

/// The zero makes version control treat the file as binary.
const MAGIC: &[u8] = b"rumple reference\0";
/// Each format came with the release of its number.
pub const VERSION: u32 = 3;
const KINDS: [(&str, AttributeKind); 3] = [
    ("float", AttributeKind::Float),
    ("triple", AttributeKind::Triple),
    ("color", AttributeKind::Color),
];

#[derive(Debug, thiserror::Error)]
pub enum BadReference {
    #[error("this reference is damaged; restore it, or record it again with `--update`")]
    Damaged,
    #[error("this reference has format {0}, from a newer rumple; this one reads up to {VERSION}")]
    Newer(u32),
    #[error("it is past the limit of 1 GB; test fewer `frames` or objects")]
    TooLarge,
}

/// Format 1 has only the list of snapshots.
#[derive(Default, Serialize, Deserialize)]
struct ReferenceHeader {
    snapshots: Vec<SnapshotHeader>,
    /// In format 2: the frame, the object and the number of vertices of each.
    #[serde(default, skip_serializing)]
    glimpses: Vec<(u32, Option<String>, usize)>,
    sources: Sources,
}

/// The fields with a default came with format 3.
#[derive(Serialize, Deserialize)]
struct SnapshotHeader {
    frame: u32,
    object: Option<String>,
    #[serde(default)]
    part: RunPart,
    vertices: usize,
    /// Absent if the triangles and texture coordinates are those of the last snapshot of the same object and part.
    triangles: Option<usize>,
    displacement: [f32; 2],
    /// The name and the kind of each.
    outputs: Vec<(String, String)>,
    picture: Option<[u32; 2]>,
    #[serde(default)]
    counts: [usize; 2],
    #[serde(default)]
    layout: u32,
    #[serde(default)]
    settings: Option<String>,
    #[serde(default)]
    view: Option<ViewHeader>,
    #[serde(default)]
    digests: Vec<DigestHeader>,
}

/// The size of the picture, and the most vertices. Its floats are among the arrays.
#[derive(Serialize, Deserialize)]
struct ViewHeader([u32; 2], u64);

/// The quantity's name, its width, its checksum, its range and the number of regions.
#[derive(Serialize, Deserialize)]
struct DigestHeader(String, usize, u32, [f32; 2], usize);

pub fn is_reference(path: &Path) -> bool {
    let mut start = [0; MAGIC.len()];
    let read = std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start));
    read.is_ok() && start == MAGIC
}

pub fn read(path: &Path) -> Result<Recording> {
    decode(&files::read(path, limits::MESH_BYTES)?).map_err(|cause| Error::in_file(path, cause))
}

/// Gives the size of the file.
pub fn write(path: &Path, recording: &Recording) -> Result<usize> {
    let bytes = encode(recording).map_err(|cause| Error::in_file(path, cause))?;
    files::write(path, &bytes)?;
    Ok(bytes.len())
}

fn encode(recording: &Recording) -> io::Result<Vec<u8>> {
    let mut header = ReferenceHeader {
        sources: recording.sources.clone(),
        ..ReferenceHeader::default()
    };
    let mut arrays = Vec::new();
    let mut latest = FxHashMap::default();
    for snapshot in &recording.snapshots {
        let last = latest.insert((&snapshot.key.object, &snapshot.key.part), &snapshot.mesh);
        header
            .snapshots
            .push(encode_snapshot(snapshot, last, &mut arrays));
    }
    let body = [serde_json::to_vec(&header)?, vec![b'\n'], arrays].concat();
    if body.len() as u64 > limits::MESH_BYTES {
        return Err(io::Error::other(BadReference::TooLarge));
    }
    let start = [MAGIC, &VERSION.to_le_bytes()].concat();
    let mut compressor = GzEncoder::new(start, Compression::default());
    compressor.write_all(&body)?;
    compressor.finish()
}

/// `last` is the mesh of the snapshot before, of the same object and part.
fn encode_snapshot(
    snapshot: &Snapshot,
    last: Option<&Mesh>,
    arrays: &mut Vec<u8>,
) -> SnapshotHeader {
    let Snapshot { key, mesh, .. } = snapshot;
    let triangles = &mesh.topology.triangles;
    let is_new_grid =
        last.is_none_or(|last| last.topology.triangles != *triangles || last.st != mesh.st);
    if is_new_grid {
        pack(triangles, 3, arrays);
        pack(&mesh.st, 2, arrays);
    }
    pack(&mesh.positions, 3, arrays);
    pack(&mesh.normals, 3, arrays);
    let mut outputs = Vec::new();
    for Attribute { name, kind, values } in &mesh.attributes {
        pack(values, kind.width(), arrays);
        let named = KINDS.iter().find(|named| named.1 == *kind);
        outputs.extend(named.map(|named| (name.clone(), named.0.into())));
    }
    if let Some(picture) = &snapshot.picture {
        pack(
            &Vec::from_iter(picture.to_bytes().into_iter().map(u32::from_le_bytes)),
            1,
            arrays,
        );
    }
    let view = snapshot.view.map(|view| encode_view(view, arrays));
    let digests = snapshot.digests.iter().map(|digest| {
        pack(&digest.sums, 1, arrays);
        pack(&digest.traits, 3, arrays);
        let name = digest.quantity.name().into();
        DigestHeader(
            name,
            digest.width,
            digest.checksum,
            digest.range,
            digest.sums.len(),
        )
    });
    SnapshotHeader {
        frame: key.frame,
        object: key.object.clone(),
        part: key.part.clone(),
        vertices: mesh.positions.len(),
        triangles: is_new_grid.then_some(triangles.len()),
        displacement: snapshot
            .extremes
            .map(|extreme| extreme.clamp(f32::MIN, f32::MAX)),
        outputs,
        picture: snapshot.picture.as_ref().map(|picture| picture.size),
        counts: snapshot.counts,
        layout: snapshot.layout,
        settings: snapshot.settings.clone(),
        view,
        digests: digests.collect(),
    }
}

fn encode_view(view: View, arrays: &mut Vec<u8>) -> ViewHeader {
    let floats: [&[f32]; 4] = [
        view.world_to_clip.as_ref(),
        view.result_to_clip.as_ref(),
        view.eye.as_ref(),
        &[view.pixels_per_unit, view.micropolygon_pixels, view.bound],
    ];
    pack(&floats.concat(), 1, arrays);
    ViewHeader(view.size, view.max_vertices)
}

fn decode_view(ViewHeader(size, max_vertices): ViewHeader, arrays: &mut Arrays) -> Option<View> {
    let floats: Vec<f32> = arrays.unpack(38, 1)?;
    floats.iter().all(|float| float.is_finite()).then(|| View {
        world_to_clip: Mat4::from_cols_slice(&floats),
        result_to_clip: Mat4::from_cols_slice(&floats[16..]),
        eye: Vec3::from_slice(&floats[32..]),
        pixels_per_unit: floats[35],
        micropolygon_pixels: floats[36],
        bound: floats[37],
        size,
        max_vertices,
    })
}

pub fn decode(bytes: &[u8]) -> Result<Recording, BadReference> {
    let rest = bytes
        .strip_prefix(MAGIC)
        .and_then(<[u8]>::split_first_chunk);
    let (format, compressed) = rest.ok_or(BadReference::Damaged)?;
    let format = u32::from_le_bytes(*format);
    if format > VERSION {
        return Err(BadReference::Newer(format));
    }
    let mut body = Vec::new();
    let mut decompressor = GzDecoder::new(compressed).take(limits::MESH_BYTES);
    decompressor
        .read_to_end(&mut body)
        .map_err(|_| BadReference::Damaged)?;
    recording(format, &body).ok_or(BadReference::Damaged)
}

fn recording(format: u32, body: &[u8]) -> Option<Recording> {
    let (header, arrays) = body.split_at(body.iter().position(|&byte| byte == b'\n')? + 1);
    let header = match format {
        0 => return None,
        1 => ReferenceHeader {
            snapshots: serde_json::from_slice(header).ok()?,
            ..ReferenceHeader::default()
        },
        _ => serde_json::from_slice(header).ok()?,
    };
    let mut arrays = Arrays(arrays);
    let mut snapshots: Vec<Snapshot> = Vec::new();
    // Where the last snapshot of each object and part is.
    let mut latest = FxHashMap::default();
    for snapshot in header.snapshots {
        let last = latest.insert(
            (snapshot.object.clone(), snapshot.part.clone()),
            snapshots.len(),
        );
        let last = last.map(|index: usize| &snapshots[index].mesh);
        snapshots.push(decode_snapshot(snapshot, last, &mut arrays)?);
    }
    if format < VERSION {
        let mut counts = header.glimpses.iter().map(|glimpse| glimpse.2);
        let positions = arrays.unpack(counts.try_fold(0, usize::checked_add)?, 3)?;
        snapshots = migrate::by_part(snapshots);
        migrate::add_glimpses(header.glimpses, positions, &mut snapshots);
    }
    arrays.0.is_empty().then_some(Recording {
        format,
        snapshots,
        sources: header.sources,
    })
}

fn decode_snapshot(
    header: SnapshotHeader,
    last: Option<&Mesh>,
    arrays: &mut Arrays,
) -> Option<Snapshot> {
    let mesh = decode_mesh(&header, last, arrays)?;
    let SnapshotHeader {
        frame,
        object,
        part,
        counts,
        ..
    } = header;
    let values = match part {
        RunPart::Map(_) => counts[0].checked_mul(counts[1])?,
        _ => counts[0],
    };
    let mut snapshot = Snapshot {
        key: SnapshotKey {
            object,
            part,
            frame,
        },
        mesh,
        counts,
        layout: header.layout,
        extremes: header.displacement,
        settings: header.settings,
        ..Snapshot::default()
    };
    if let Some(size @ [width, height]) = header.picture {
        let pixels = width.checked_mul(height).filter(|&all| all > 0)?;
        let words: Vec<u32> = arrays.unpack(pixels as usize, 1)?;
        let bytes = Vec::from_iter(words.into_iter().map(u32::to_le_bytes));
        snapshot.picture = Some(Levels::from_bytes(size, &bytes));
    }
    if let Some(view) = header.view {
        snapshot.view = Some(decode_view(view, arrays)?);
    }
    for DigestHeader(name, width, checksum, range, regions) in header.digests {
        let is_sound = (1..=4).contains(&width)
            && (1..=u32::MAX as usize).contains(&values)
            && values.div_ceil(region_length(values, regions)) == regions;
        snapshot.digests.push(is_sound.then_some(Digest {
            quantity: Quantity::named(name),
            width,
            checksum,
            range,
            sums: arrays.unpack(regions.checked_mul(BUCKETS)?, 1)?,
            traits: arrays.unpack(regions, 3)?,
        })?);
    }
    Some(snapshot)
}

fn decode_mesh(header: &SnapshotHeader, last: Option<&Mesh>, arrays: &mut Arrays) -> Option<Mesh> {
    let vertices = header.vertices;
    let mut mesh = Mesh::default();
    if let Some(count) = header.triangles {
        mesh.topology = Arc::new(Topology {
            triangles: arrays.unpack(count, 3)?.into(),
            ..Topology::default()
        });
        mesh.st = arrays.unpack(vertices, 2)?.into();
    } else {
        mesh.topology = last?.topology.clone();
        mesh.st = last?.st.clone();
    }
    mesh.positions = arrays.unpack(vertices, 3)?.into();
    mesh.normals = arrays.unpack(vertices, 3)?.into();
    for (name, kind) in &header.outputs {
        let kind = KINDS.iter().find(|named| named.0 == kind)?.1;
        let values = arrays.unpack(vertices, kind.width())?;
        mesh.attributes.push(Attribute {
            name: name.clone(),
            kind,
            values,
        });
    }
    let corners = mesh.topology.triangles.as_flattened();
    let is_sound = mesh.st.len() == vertices
        && corners.iter().all(|&vertex| (vertex as usize) < vertices)
        && mesh.positions.iter().all(|position| position.is_finite());
    is_sound.then_some(mesh)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn snapshots(body: &[u8]) -> Option<Recording> {
        recording(1, body)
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
