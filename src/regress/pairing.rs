//! Matches the vertices of two files.

use std::sync::Arc;

use glam::{Vec2, Vec3};
use smallvec::SmallVec;

use crate::geometry::{Attribute, Mesh, Polygons, Topology};

/// Vertices at one position that are searched for a twin, which keeps the search linear at the hub of a fan.
const SEARCHED: usize = 16;

/// What a file gives at the corner of a face, or at a loose point.
#[derive(Clone, Copy, PartialEq)]
struct Corner {
    position: u32,
    normal: Option<Vec3>,
    st: Option<Vec2>,
}

/// Two meshes with the same vertices in the same order. Formats split vertices differently, so faces are paired corner
/// by corner; points are paired row by row.
pub fn paired(sides: [&Polygons; 2]) -> Option<[Mesh; 2]> {
    let corner = |side: &Polygons, corner, position| Corner {
        position,
        normal: side.normals.get(corner, position),
        st: side.st.get(corner, position),
    };
    let (mut vertices, mut triangles) = (Vec::<[Corner; 2]>::new(), Vec::new());
    if sides.iter().any(|side| side.face_ends.is_empty()) {
        (sides[0].positions.len() == sides[1].positions.len()).then_some(())?;
        vertices.extend(
            (0..sides[0].positions.len() as u32)
                .map(|row| sides.map(|side| corner(side, usize::MAX, row))),
        );
    } else {
        (sides[0].face_ends == sides[1].face_ends).then_some(())?;
        let mut at_position = vec![SmallVec::<[u32; 2]>::new(); sides[0].positions.len()];
        let mut vertex_at = |index: usize| {
            let pair = sides.map(|side| corner(side, index, side.corners[index]));
            let known = &mut at_position[pair[0].position as usize];
            known
                .iter()
                .rev()
                .take(SEARCHED)
                .copied()
                .find(|&vertex| vertices[vertex as usize] == pair)
                .unwrap_or_else(|| {
                    known.push(vertices.len() as u32);
                    vertices.push(pair);
                    vertices.len() as u32 - 1
                })
        };
        let mut start = 0;
        for &end in &sides[0].face_ends {
            let face: SmallVec<[u32; 4]> = (std::mem::replace(&mut start, end as usize)
                ..end as usize)
                .map(&mut vertex_at)
                .collect();
            triangles.extend(
                face.windows(2)
                    .skip(1)
                    .map(|edge| [face[0], edge[0], edge[1]]),
            );
        }
    }
    let topology = Arc::new(Topology {
        triangles,
        leaders: Vec::new(),
    });
    Some([0, 1].map(|side| {
        gathered(
            sides[side],
            sides[side].origin - sides[0].origin,
            vertices.iter().map(|pair| pair[side]),
            topology.clone(),
        )
    }))
}

/// `shift` measures the positions from the first file's origin.
fn gathered(
    polygons: &Polygons,
    shift: glam::DVec3,
    corners: impl Iterator<Item = Corner> + Clone,
    topology: Arc<Topology>,
) -> Mesh {
    let attribute = |Attribute { name, kind, values }: &Attribute| {
        let values = corners
            .clone()
            .flat_map(|corner| &values[corner.position as usize * kind.width()..][..kind.width()]);
        Attribute {
            name: name.clone(),
            kind: *kind,
            values: values.copied().collect(),
        }
    };
    Mesh {
        topology,
        positions: corners
            .clone()
            .map(|corner| {
                (polygons.positions[corner.position as usize].as_dvec3() + shift).as_vec3()
            })
            .collect(),
        normals: optional(corners.clone().map(|corner| corner.normal)),
        st: optional(corners.clone().map(|corner| corner.st)),
        attributes: polygons.attributes.iter().map(attribute).collect(),
    }
}

/// Nothing if no corner has a value.
fn optional<T: Default>(values: impl Iterator<Item = Option<T>> + Clone) -> Vec<T> {
    let is_given = values.clone().any(|value| value.is_some());
    values
        .filter(|_| is_given)
        .map(Option::unwrap_or_default)
        .collect()
}
