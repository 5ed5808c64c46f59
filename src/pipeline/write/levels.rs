//! An object's levels of detail, which all its frames share.

use std::sync::Arc;

use glam::{Mat3, Vec2, Vec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::maker::AssetSubject;
use crate::asset::bake::MapSize;
use crate::asset::simplify::{FineMesh, LevelGoal, Simplified, simplify};
use crate::asset::{Atlas, Subset, smooth_normals};
use crate::formats::vertex_colors;
use crate::geometry::{Mesh, Provenance, shares};
use crate::language::Severity;
use crate::support::limits;
use crate::support::memory::expect_room;
use crate::support::words::{counted, grouped};
use crate::{Error, Result};

/// What simplifying takes, for each of the fine mesh.
const BYTES_A_TRIANGLE: u64 = 280;

/// Some of the fine mesh's vertices, with texture coordinates and triangles of their own.
#[derive(Clone)]
pub struct LevelPlan {
    pub cut: Subset,
    /// These two are for the vertices and the triangles of `cut`.
    pub st: Vec<Vec2>,
    pub provenance: Option<Provenance>,
    /// If it was simplified, the greatest distance of a fine vertex from it.
    pub error: Option<f32>,
    /// Whether each vertex of the fine mesh is held. Empty if none is.
    held: Arc<[bool]>,
}

impl LevelPlan {
    pub fn whole(subject: AssetSubject, provenance: Option<Provenance>) -> Self {
        let fine = subject.fine();
        Self {
            cut: Subset::whole(&fine.topology, fine.positions.len()),
            st: fine.st.to_vec(),
            provenance,
            error: None,
            held: subject.made().diced.held_vertices().into(),
        }
    }

    /// A subset of this one.
    pub fn then(&self, inner: &Subset) -> Self {
        Self {
            cut: self.cut.then(inner),
            st: inner.of_vertices(&self.st),
            provenance: self.provenance.as_ref().map(|own| inner.of_provenance(own)),
            error: self.error,
            held: Arc::clone(&self.held),
        }
    }

    /// Takes its vertices from a frame of the fine mesh.
    pub fn of_mesh(&self, fine: &Mesh) -> Mesh {
        let mut mesh = self.cut.of_mesh(fine);
        mesh.st = self.st.clone().into();
        if mesh.topology.triangles.len() < fine.topology.triangles.len() {
            let is_held =
                |vertex: usize| self.held.get(self.cut.vertices[vertex] as usize) == Some(&true);
            mesh.normals = smooth_normals(&mesh, is_held).into();
        }
        mesh
    }

    /// With an atlas on the `chosen` triangles, made for their shape in `fine`.
    pub fn unwrapped(
        &self,
        subject: AssetSubject,
        chosen: &[u32],
        fine: &Mesh,
        size: MapSize,
    ) -> Result<Self> {
        let topology = &self.cut.topology;
        let points =
            |&number: &u32| topology.triangles[number as usize].map(|at| topology.leader(at));
        let atlas = Atlas::new(
            &self.cut.of_vertices(&fine.positions),
            &chosen.iter().map(points).collect::<Vec<_>>(),
            [size.width, size.height],
            &|| subject.context.begin("unwrapping"),
        )?;
        if atlas.gutter < 1.0 {
            let charts = counted(atlas.charts, "chart", "charts");
            let message = format!(
                "the atlas has {charts}, which lie less than a texel apart; raise --bake-size"
            );
            subject.say(Severity::Note, message);
        }
        let mut corners = self.corners();
        for (&number, in_atlas) in chosen.iter().zip(atlas.corners) {
            corners[number as usize] = in_atlas;
        }
        let corners = corners.as_flattened();
        let parted = Subset::parted(topology, self.st.len(), corners.iter().map(bits));
        let mut level = self.then(&parted);
        for (&vertex, &st) in parted.topology.triangles.as_flattened().iter().zip(corners) {
            level.st[vertex as usize] = st;
        }
        Ok(level)
    }

    fn corners(&self) -> Vec<[Vec2; 3]> {
        let triangles = self
            .cut
            .topology
            .triangles
            .par_iter()
            .with_min_len(shares::SHARE);
        triangles
            .map(|triangle| triangle.map(|vertex| self.st[vertex as usize]))
            .collect()
    }
}

fn bits(st: &Vec2) -> [u32; 2] {
    (*st + 0.0).to_array().map(f32::to_bits)
}

/// The fine mesh, with the seams that must be kept and no others.
struct Seamed {
    plan: LevelPlan,
    /// For each triangle. The boundaries between groups are kept too.
    groups: Vec<u32>,
    /// For each vertex, or zero where nothing will read them.
    st: Vec<Vec2>,
}

/// The levels, and what they were made from. `is_replaced` says which triangles' texture coordinates nothing will read.
pub fn simplified(
    subject: AssetSubject,
    rest: &[Vec3],
    provenance: &Provenance,
    is_replaced: impl Fn(u32) -> bool,
) -> Result<(Vec<LevelPlan>, Subset)> {
    let settings = subject.settings;
    let counts = settings.simplify.iter().flat_map(|counts| &counts.0);
    let errors = settings.simplify_error.iter().flat_map(|errors| &errors.0);
    let goals: Vec<_> = (counts.map(|&count| LevelGoal::Triangles(count)))
        .chain(errors.map(|&error| LevelGoal::Error(error)))
        .collect();
    let missed_count = |levels: &[Simplified]| match (levels.last()?, goals[levels.len() - 1]) {
        (last, LevelGoal::Triangles(count)) if last.subset.triangles.len() as u64 > count => {
            Some(count)
        }
        _ => None,
    };
    let triangles = provenance.faces.len();
    let work = || format!("simplifying {triangles} triangles");
    expect_room(
        BYTES_A_TRIANGLE * triangles as u64,
        work,
        "dice more coarsely",
    )?;
    let traits = traits(subject, provenance);
    let mut fine = Seamed::new(subject, provenance, &traits, is_replaced);
    let mut levels = fine.simplify(subject, rest, &traits, &goals)?;
    if missed_count(&levels).is_some() && !subject.purpose.carries_coordinates() {
        fine = Seamed::new(subject, provenance, &traits, |_| true);
        levels = fine.simplify(subject, rest, &traits, &goals)?;
    }
    if let Some((count, least)) = missed_count(&levels).zip(levels.last()) {
        return Err(fine.refusal(subject, count, &least.subset));
    }
    let plan = |level: &Simplified| {
        if level.stray_border_points > 0 {
            let message = format!(
                "{} vertices on the border could not be removed, so a tile beside this one may not meet it exactly",
                grouped(level.stray_border_points)
            );
            subject.say(Severity::Warning, message);
        } else if level.has_loose_sides {
            let message = "there are too few triangles to space the border's vertices evenly, so a tile beside this one may not meet it";
            subject.say(Severity::Note, message);
        }
        LevelPlan {
            error: Some(level.error),
            ..fine.plan.then(&level.subset)
        }
    };
    Ok((levels.iter().map(plan).collect(), fine.plan.cut))
}

impl Seamed {
    fn new(
        subject: AssetSubject,
        provenance: &Provenance,
        traits: &[Vec<f32>],
        is_replaced: impl Fn(u32) -> bool,
    ) -> Self {
        let fine = subject.fine();
        let mut is_read = vec![false; fine.positions.len()];
        for (triangle, _) in fine
            .topology
            .triangles
            .iter()
            .zip(0..)
            .filter(|&(_, number)| !is_replaced(number))
        {
            triangle
                .iter()
                .for_each(|&vertex| is_read[vertex as usize] = true);
        }
        let mut plan = LevelPlan::whole(subject, Some(provenance.clone()));
        let mut own = plan.corners();
        // Projected coordinates fold wherever the surface turns away, which no texture depends on.
        let is_projected = subject.object().mesh.control.lacks_own_st();
        for (corners, _) in own
            .iter_mut()
            .zip(0..)
            .filter(|&(_, number)| is_projected || is_replaced(number))
        {
            *corners = [Vec2::ZERO; 3];
        }
        let mut sets = vec![own];
        if is_read.contains(&false) {
            plan = plan.then(&without_seams(fine, traits, &is_read));
        }
        if let Some(source) = subject.object().mesh.source.as_deref() {
            for set in source.further_coordinates() {
                let triangles = &plan.cut.topology.triangles;
                let corners = plan
                    .provenance
                    .as_ref()
                    .map(|from| source.at_corners(&set, triangles, from));
                sets.extend(corners);
                let keys = sets[sets.len() - 1].as_flattened().iter().map(bits);
                plan = plan.then(&Subset::parted(&plan.cut.topology, plan.st.len(), keys));
            }
            if let (Some(provenance), 2..) = (&mut plan.provenance, sets.len()) {
                source.take_sides(&plan.cut.topology.triangles, provenance);
            }
        }
        let st = plan.cut.vertices.iter().zip(&plan.st);
        Self {
            st: st
                .map(|(&vertex, &st)| {
                    if is_read[vertex as usize] {
                        st
                    } else {
                        Vec2::ZERO
                    }
                })
                .collect(),
            groups: groups(subject, provenance, &sets),
            plan,
        }
    }

    fn simplify(
        &self,
        subject: AssetSubject,
        rest: &[Vec3],
        traits: &[Vec<f32>],
        goals: &[LevelGoal],
    ) -> Result<Vec<Simplified>> {
        let cut = &self.plan.cut;
        let input = FineMesh {
            topology: &cut.topology,
            frames: &positions_in_all_frames(subject, cut)?,
            rest: &cut.of_vertices(rest),
            st: &self.st,
            traits: &traits
                .iter()
                .map(|levels| cut.of_vertices(levels))
                .collect::<Vec<_>>(),
            groups: &self.groups,
            pinned: &self.corners_of_held_faces(subject),
            go_on: &|done| subject.context.go_on("simplifying", done),
        };
        simplify(&input, goals)
    }

    /// The other vertices of a held face lie on its straight sides, and can go without changing it.
    fn corners_of_held_faces(&self, subject: AssetSubject) -> Vec<u32> {
        let origins = self
            .plan
            .provenance
            .as_ref()
            .map_or(&[][..], |from| &from.vertices);
        let triangles = self.plan.cut.topology.triangles.iter();
        let triangles = triangles.zip(subject.made().diced.held_triangles());
        let vertices = triangles
            .filter(|(_, is_held)| *is_held)
            .flat_map(|(triangle, _)| *triangle);
        vertices
            .filter(|&vertex| origins[vertex as usize].weights.contains(&1.0))
            .collect()
    }

    /// Names what is left in the `least` mesh that the user could do without.
    fn refusal(&self, subject: AssetSubject, count: u64, least: &Subset) -> Error {
        let normals = self
            .plan
            .cut
            .then(least)
            .of_vertices(&subject.fine().normals);
        let st = least.of_vertices(&self.st);
        let twins =
            || (0..st.len()).map(|vertex| (vertex, least.topology.leader(vertex as u32) as usize));
        let groups = least.of_triangles(&self.groups);
        let has_held = subject.made().diced.held_triangles().contains(&true);
        let causes = [
            (
                twins().any(|(one, other)| st[one] != st[other]),
                "its texture seams, which `--bake` with `--atlas` frees",
            ),
            (
                subject.object().settings.surface_options.crease_degrees != Some(180.0)
                    && twins().any(|(one, other)| normals[one] != normals[other]),
                "its hard edges, which `--crease 180` frees",
            ),
            (has_held, "its held faces, which choosing them too frees"),
            (
                !has_held && groups.iter().any(|&group| group != groups[0]),
                "the borders between its parts, materials and mirrored halves, which joining them frees",
            ),
        ];
        let causes: Vec<_> = causes
            .into_iter()
            .filter_map(|(is_so, cause)| is_so.then_some(cause))
            .collect();
        let causes = match causes.is_empty() {
            true => {
                "its holes and separate pieces, and turns no triangle over; only a simpler mesh can have less"
                    .into()
            }
            false => causes.join("; and "),
        };
        Error::new(format!(
            "the mesh cannot be simplified to {count} triangles: the least is {}, since it keeps {causes}",
            least.triangles.len()
        ))
    }
}

/// Joins the twins that differ only in texture coordinates that are not read.
fn without_seams(fine: &Mesh, traits: &[Vec<f32>], is_read: &[bool]) -> Subset {
    let are_alike = |[one, other]: [usize; 2]| {
        let outputs = fine
            .attributes
            .iter()
            .map(|output| (&output.values[..], output.kind.width()));
        let mut columns = outputs.chain(traits.iter().map(|levels| (&levels[..], 1)));
        columns.all(|(values, width)| {
            values[one * width..][..width] == values[other * width..][..width]
        })
    };
    let mut joined: Vec<u32> = (0..fine.positions.len() as u32).collect();
    let mut firsts = FxHashMap::default();
    for (vertex, &leader) in fine
        .topology
        .leaders
        .iter()
        .enumerate()
        .filter(|&(vertex, _)| !is_read[vertex])
    {
        let normal = fine.normals[vertex].to_array().map(f32::to_bits);
        let first = *firsts.entry((leader, normal)).or_insert(vertex);
        if are_alike([first, vertex]) {
            joined[vertex] = first as u32;
        }
    }
    let triangles = fine.topology.triangles.iter();
    Subset::from_parts(
        &fine.topology,
        (0..joined.len() as u32).collect(),
        triangles
            .map(|triangle| triangle.map(|vertex| joined[vertex as usize]))
            .collect(),
        (0..fine.topology.triangles.len() as u32).collect(),
    )
}

/// Each held face is a group. So is each part of the file, and what of it each set of coordinates shows from behind.
fn groups(subject: AssetSubject, provenance: &Provenance, sets: &[Vec<[Vec2; 3]>]) -> Vec<u32> {
    let source = subject.object().mesh.source.as_deref();
    let face_count = provenance
        .faces
        .iter()
        .max()
        .map_or(0, |&last| last as usize + 1);
    let mut mirrored = vec![0_u64; face_count];
    for set in sets {
        let mut areas = vec![0.0; face_count];
        for (corners, &face) in set.iter().zip(&provenance.faces) {
            let [a, b, c] = corners.map(|corner| corner.as_dvec2());
            areas[face as usize] += (b - a).perp_dot(c - a);
        }
        for (bits, area) in mirrored.iter_mut().zip(areas) {
            *bits = bits.rotate_left(1) | u64::from(area < -1e-12);
        }
    }
    let mut numbers = FxHashMap::default();
    let mut of_faces = vec![None; face_count];
    let group = |(&face, is_held): (&u32, bool)| {
        *of_faces[face as usize].get_or_insert_with(|| {
            let section = source.map_or(0, |source| source.section_of(face));
            let next = numbers.len() as u32;
            *numbers
                .entry((is_held.then_some(face), section, mirrored[face as usize]))
                .or_insert(next)
        })
    };
    provenance
        .faces
        .iter()
        .zip(subject.made().diced.held_triangles())
        .map(group)
        .collect()
}

fn positions_in_all_frames(subject: AssetSubject, cut: &Subset) -> Result<Vec<Vec<Vec3>>> {
    let numbers = subject.frames_that_differ();
    let count = numbers.len() as u64 * cut.vertices.len() as u64;
    if count > limits::SIMPLIFIED_POSITIONS {
        return Err(Error::new(format!(
            "to simplify these frames, {} positions would be kept, past the limit of {}; dice more coarsely",
            grouped(count),
            grouped(limits::SIMPLIFIED_POSITIONS)
        )));
    }
    let in_frame = |number: u32| {
        let mut positions =
            subject.with_mesh_at(number, |mesh| Ok(cut.of_vertices(&mesh.positions)))?;
        // An object that merely turns would otherwise seem to fold. Undoing a turn changes no distance.
        let motion = subject.posed_at(number).motion()?;
        let turn = Mat3::from_mat4(motion);
        if turn != Mat3::IDENTITY && (turn * turn.transpose()).abs_diff_eq(Mat3::IDENTITY, 1e-5) {
            let back = motion.inverse();
            positions
                .iter_mut()
                .for_each(|position| *position = back.transform_point3(*position));
        }
        Ok(positions)
    };
    numbers.into_iter().map(in_frame).collect()
}

/// The channels of the colour that will be written, and of how a skin's joints move each vertex.
fn traits(subject: AssetSubject, provenance: &Provenance) -> Vec<Vec<f32>> {
    let source = subject.object().mesh.source.as_deref();
    let painted = vertex_colors(subject.fine()).map(|colors| colors.values.clone());
    let colors = painted.or_else(|| source?.colors_at(&provenance.vertices));
    let bends = source.and_then(|source| source.bends_at(&provenance.vertices));
    let mut traits = Vec::new();
    for triples in colors.into_iter().chain(bends) {
        let channel = |first: usize| triples.iter().skip(first).step_by(3).copied().collect();
        traits.extend((0..3).map(channel));
    }
    traits.retain(|levels: &Vec<f32>| levels.iter().any(|&level| level != levels[0]));
    traits
}
