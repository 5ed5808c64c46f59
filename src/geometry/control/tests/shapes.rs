//! Meshes to test with, and ways to look at them.

use glam::{DMat4, DVec2, DVec3, Vec3};

use crate::geometry::Polygons;
use crate::geometry::control::*;

pub const SUBDIV: SurfaceOptions = SurfaceOptions {
    subdiv: true,
    ..SurfaceOptions::DEFAULT
};

/// Each corner has a position of its own.
pub fn soup<F: AsRef<[Vec3]>>(faces: impl IntoIterator<Item = F>) -> Polygons {
    let mut polygons = Polygons::default();
    for face in faces {
        polygons.positions.extend(face.as_ref());
        polygons.face_ends.push(polygons.positions.len() as u32);
    }
    polygons.corners = (0..polygons.positions.len() as u32).collect();
    polygons
}

pub fn indexed(positions: Vec<Vec3>, quads: &[[u32; 4]]) -> Polygons {
    Polygons {
        positions,
        corners: quads.concat(),
        face_ends: (1..=quads.len() as u32).map(|face| face * 4).collect(),
        ..Polygons::default()
    }
}

pub fn faces_of(polygons: &Polygons) -> Vec<Vec<Vec3>> {
    let starts = [0].iter().chain(&polygons.face_ends);
    let face = |(&start, &end): (&u32, &u32)| {
        let corners = polygons.corners[start as usize..end as usize].iter();
        corners
            .map(|&position| polygons.positions[position as usize])
            .collect()
    };
    starts.zip(&polygons.face_ends).map(face).collect()
}

pub fn halved(quads: &Polygons) -> Polygons {
    soup(
        faces_of(quads)
            .iter()
            .flat_map(|q| [[q[0], q[1], q[2]], [q[0], q[2], q[3]]]),
    )
}

/// From -1 to 1. Its faces look along -X, +X, -Y, +Y, -Z and +Z, and position `k` has the bits of x, y and z.
pub fn cube() -> Polygons {
    let sign = |k: u32, bit: u32| if k & bit == 0 { -1.0 } else { 1.0 };
    let positions = (0..8).map(|k| Vec3::new(sign(k, 4), sign(k, 2), sign(k, 1)));
    let quads = [
        [0, 1, 3, 2],
        [4, 6, 7, 5],
        [0, 4, 5, 1],
        [2, 3, 7, 6],
        [0, 2, 6, 4],
        [1, 5, 7, 3],
    ];
    indexed(positions.collect(), &quads)
}

/// A grid of quads, with the position of each column and row.
pub fn sheet([columns, rows]: [u32; 2], position: impl Fn(u32, u32) -> Vec3) -> Polygons {
    let width = columns + 1;
    let positions = (0..width * (rows + 1)).map(|k| position(k % width, k / width));
    let cells = (0..width * rows).filter(|k| k % width < columns);
    let quads: Vec<_> = cells
        .map(|k| [k, k + 1, k + width + 1, k + width])
        .collect();
    indexed(positions.collect(), &quads)
}

/// A profile of distances and heights, swept about the Y axis.
pub fn lathe(sides: u32, profile: &[[f32; 2]]) -> Polygons {
    sheet([sides, profile.len() as u32 - 1], |column, row| {
        let [radius, height] = profile[row as usize];
        let (sin, cos) =
            libm::sincosf((column % sides) as f32 * std::f32::consts::TAU / sides as f32);
        Vec3::new(radius * sin, height, radius * cos)
    })
}

pub fn build(polygons: Polygons, options: SurfaceOptions) -> ControlMesh {
    ControlMesh::new(polygons, DMat4::IDENTITY, options).unwrap()
}

pub fn plain(polygons: Polygons) -> ControlMesh {
    build(polygons, SurfaceOptions::DEFAULT)
}

/// Every face's surface at a few places, among them its corners.
pub fn samples(mesh: &ControlMesh) -> Vec<(FaceId, DVec2, Sample)> {
    let mut samples = Vec::new();
    for face in mesh.face_ids() {
        let mut surface = mesh.face_surface(face);
        let places = (0..25).map(|k| DVec2::new(f64::from(k % 5), f64::from(k / 5)) / 4.0);
        let places = places.filter(|uv| !mesh.face(face).is_triangle() || uv.element_sum() <= 1.0);
        samples.extend(places.map(|uv| (face, uv, surface.sample(uv))));
    }
    samples
}

pub fn passes_through(mesh: &ControlMesh, point: [f64; 3]) -> bool {
    let is_there =
        |(.., sample): &(_, _, Sample)| sample.position.distance(DVec3::from(point)) < 1e-5;
    samples(mesh).iter().any(is_there)
}

/// Whether each edge of the control faces is walked as often one way as the other.
pub fn is_closed(mesh: &ControlMesh) -> bool {
    let mut forwards: Vec<_> = mesh.face_ids().flat_map(|face| mesh.edges(face)).collect();
    let mut backwards: Vec<_> = forwards.iter().map(|&[from, to]| [to, from]).collect();
    forwards.sort_unstable();
    backwards.sort_unstable();
    forwards == backwards
}
