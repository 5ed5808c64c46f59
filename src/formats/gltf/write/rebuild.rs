//! Makes a primitive of an asset again, from the triangles that were diced from it.
//!
//! The displaced mesh is in world space, and knows only one set of texture coordinates. A primitive is in its mesh's
//! own space, before skinning and morphing, and may have any attributes. So each new vertex is taken as a blend of the
//! primitive's old ones, which gives it all those attributes, and its position and normal are then taken back through
//! the placement, the skin and the default weights of the morph targets.

use std::cell::OnceCell;

use glam::{DAffine3, DMat4, DVec3, Mat3, Vec3, Vec4};
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::contents::attribute_name;
use super::file::unit;
use super::material::{changes_material, has_color_map};
use super::morph::LocalSpace;
use crate::formats::carry::{blended, terms};
use crate::formats::gltf::asset::{Asset, Influence, Piece, Pose, Showing};
use crate::formats::gltf::json::{follow, index, items};
use crate::formats::gltf::read::has_textures;
use crate::formats::model::Model;
use crate::formats::reading::Parsed;
use crate::formats::writing::values_at;
use crate::geometry::{Origin, Provenance};

/// The data of a new primitive.
#[derive(Default)]
pub struct Surface {
    pub attributes: Columns,
    pub targets: Vec<Columns>,
    /// Loose points have none.
    pub triangles: Vec<[u32; 3]>,
    /// Which vertex of the model's mesh each is.
    pub vertices: Vec<u32>,
    /// Kept only for an animation.
    pub spaces: Vec<LocalSpace>,
    /// Its faces are those whose material the run may change.
    pub is_touched: bool,
    /// The set of texture coordinates that baked maps read.
    pub map_set: usize,
    /// Its first texture coordinates were projected, and nothing reads them.
    has_idle_coordinates: bool,
    /// How far the trip through world space may have moved a position.
    rounding: f32,
}

#[derive(Default)]
pub struct Columns(pub Vec<Column>);

/// An attribute, by its name in glTF.
pub struct Column {
    pub name: String,
    pub width: usize,
    pub values: Vec<f32>,
}

impl Columns {
    fn get(&self, name: &str) -> Option<&Column> {
        self.0.iter().find(|column| column.name == name)
    }

    /// The first three components at a vertex.
    fn vector(&self, name: &str, vertex: usize) -> Option<Vec3> {
        let column = self.get(name).filter(|column| column.width >= 3)?;
        Some(Vec3::from_slice(&column.values[vertex * column.width..]))
    }

    fn set(&mut self, name: &str, width: usize, values: Vec<f32>) {
        self.remove(name);
        let name = name.to_owned();
        self.0.push(Column {
            name,
            width,
            values,
        });
    }

    fn remove(&mut self, name: &str) {
        self.0
            .retain(|column| !column.name.eq_ignore_ascii_case(name));
    }

    /// How many there are of `TEXCOORD_0`, `TEXCOORD_1` and so on, for the `family` `TEXCOORD`.
    fn sets(&self, family: &str) -> usize {
        let is_there = |set: &usize| self.get(&format!("{family}_{set}")).is_some();
        (0..).take_while(is_there).count()
    }
}

impl Surface {
    /// Whether two instances of a primitive came out the same, but for rounding.
    pub fn resembles(&self, other: &Self) -> bool {
        let is_alike = |(own, theirs): (&Column, &Column)| {
            let slack = match own.name.as_str() {
                "TEXCOORD_0" if self.has_idle_coordinates => f32::INFINITY,
                "POSITION" => self.rounding + other.rounding,
                "NORMAL" | "TANGENT" => 0.01,
                _ => 1e-5,
            };
            let is_near =
                |(a, b): (&f32, &f32)| (a - b).abs() <= slack || a.to_bits() == b.to_bits();
            own.name == theirs.name && own.values.iter().zip(&theirs.values).all(is_near)
        };
        self.is_touched == other.is_touched
            && self.vertices.len() == other.vertices.len()
            && self.attributes.0.len() == other.attributes.0.len()
            && self
                .attributes
                .0
                .iter()
                .zip(&other.attributes.0)
                .all(is_alike)
            && self.triangles == other.triangles
    }
}

pub struct Rebuilder<'a> {
    asset: &'a Asset,
    model: Model<'a>,
    provenance: &'a Provenance,
    /// The morph targets make way for those of the frames.
    is_animated: bool,
    /// For each piece, the triangles of the model's mesh that lie in it.
    triangles: Vec<Vec<u32>>,
    /// For each piece, whether one of its faces has become several triangles.
    is_cut: Vec<bool>,
    /// For each vertex of the model's mesh, where it was last put in a surface.
    slots: Vec<u32>,
}

impl<'a> Rebuilder<'a> {
    pub fn new(
        asset: &'a Asset,
        model: Model<'a>,
        provenance: &'a Provenance,
        is_animated: bool,
    ) -> Self {
        let mut triangles = vec![Vec::new(); asset.pieces.len()];
        let mut is_cut = vec![false; asset.pieces.len()];
        let mut is_seen = vec![false; asset.corners.len() / 3];
        for (triangle, &face) in (0..).zip(&provenance.faces) {
            let piece = asset
                .pieces
                .partition_point(|piece| piece.faces.end <= face);
            if let Some(is_seen) = is_seen.get_mut(face as usize) {
                triangles[piece].push(triangle);
                is_cut[piece] |= std::mem::replace(is_seen, true);
            }
        }
        Self {
            asset,
            model,
            provenance,
            is_animated,
            triangles,
            is_cut,
            slots: vec![0; model.mesh.positions.len()],
        }
    }

    fn is_touched(&self, face: u32) -> bool {
        let touched = self.model.touched;
        touched.is_none_or(|touched| touched.get(face as usize) == Some(&true))
    }

    /// A piece that is held is still cut where it meets a diced one, or the two would not join.
    pub fn has_changed(&self, number: usize) -> bool {
        let mut faces = self.asset.pieces[number].faces.clone();
        let are_points = self.asset.corners.is_empty();
        are_points || self.is_cut[number] || faces.any(|face| self.is_touched(face))
    }

    /// What takes the place of a piece. That is nothing if the piece has no area, and so stays as it was.
    pub fn rebuild(&mut self, number: usize) -> Parsed<Vec<Surface>> {
        let piece = &self.asset.pieces[number];
        let mut parts = Vec::new();
        if self.asset.corners.is_empty() {
            parts.push(self.points(piece));
        } else {
            let all = std::mem::take(&mut self.triangles[number]);
            let keeps_material = |&triangle: &u32| {
                let face = self.provenance.faces[triangle as usize];
                self.model.touched.is_some() && !self.is_touched(face)
            };
            let is_split = changes_material(&self.model);
            let (held, touched): (Vec<_>, Vec<_>) = all
                .into_iter()
                .partition(|one| is_split && keeps_material(one));
            parts.push(self.faces(piece, &touched, true));
            parts.push(self.faces(piece, &held, false));
        }
        let mut surfaces = Vec::new();
        for (mut surface, origins) in parts.into_iter().filter(|(_, origins)| !origins.is_empty()) {
            if self.fill(&mut surface, piece, &origins)?.is_none() {
                return Ok(Vec::new());
            }
            surfaces.push(surface);
        }
        Ok(surfaces)
    }

    fn points(&self, piece: &Piece) -> (Surface, Vec<Origin>) {
        let origin = |point: u32| Origin {
            positions: [point - piece.positions.start; 4],
            weights: [1.0, 0.0, 0.0, 0.0],
        };
        let surface = Surface {
            vertices: piece.positions.clone().collect(),
            is_touched: true,
            ..Surface::default()
        };
        (surface, piece.positions.clone().map(origin).collect())
    }

    /// A surface with no attributes yet, and its vertices as blends of the primitive's.
    ///
    /// One vertex of the mesh becomes several where the primitive has a seam that the dicer could not see, as one in
    /// its second texture coordinates.
    fn faces(
        &mut self,
        piece: &Piece,
        triangles: &[u32],
        is_touched: bool,
    ) -> (Surface, Vec<Origin>) {
        let mut surface = Surface {
            is_touched,
            ..Surface::default()
        };
        let mut origins: Vec<Origin> = Vec::new();
        let mut at_seams = FxHashMap::default();
        let by_place = OnceCell::new();
        let is_flipped = piece.is_mirrored != (self.model.placement.determinant() < 0.0);
        for &triangle in triangles {
            let face = self.provenance.faces[triangle as usize];
            let [a, b, c] = self.model.mesh.topology.triangles[triangle as usize].map(|vertex| {
                let origin = self.provenance.vertices[vertex as usize];
                let origin = origin_in(self.asset, piece, face, origin, &by_place);
                let next = origins.len() as u32;
                let slot = &mut self.slots[vertex as usize];
                if surface.vertices.get(*slot as usize) != Some(&vertex) {
                    *slot = next;
                }
                let index = match origins.get(*slot as usize) {
                    Some(first) if *first != origin => {
                        *at_seams.entry((vertex, origin.positions)).or_insert(next)
                    }
                    _ => *slot,
                };
                if index == next {
                    surface.vertices.push(vertex);
                    origins.push(origin);
                }
                index
            });
            surface
                .triangles
                .push(if is_flipped { [a, c, b] } else { [a, b, c] });
        }
        (surface, origins)
    }

    /// Gives `None` if the piece is squashed flat, so that there is no way back to its own space.
    fn fill(&self, surface: &mut Surface, piece: &Piece, origins: &[Origin]) -> Parsed<Option<()>> {
        let showing = &self.asset.showings[piece.showing];
        let json = &self.asset.document.json;
        let primitive = &json["meshes"][showing.mesh]["primitives"][piece.primitive];
        let old = self.read(&primitive["attributes"])?;
        surface.attributes = blend_all(&old, origins);
        let influences = carry_skin(&old, origins, &mut surface.attributes);
        if !self.is_animated {
            for target in items(&primitive["targets"]) {
                surface
                    .targets
                    .push(blend_all(&self.read(target)?, origins));
            }
        }
        let Some(()) = self.place(surface, showing, &influences, origins) else {
            return Ok(None);
        };
        self.set_coordinates(surface, follow(&json["materials"], &primitive["material"]));
        self.set_outputs(surface);
        Ok(Some(()))
    }

    /// `accessors` is a primitive's attributes, or one of its morph targets.
    fn read(&self, accessors: &Value) -> Parsed<Columns> {
        let reader = self.asset.document.accessors();
        let mut columns = Columns::default();
        for (name, accessor) in accessors.as_object().into_iter().flatten() {
            let (values, width) = reader.floats(index(accessor).unwrap_or(usize::MAX))?;
            columns.0.push(Column {
                name: name.clone(),
                width,
                values,
            });
        }
        Ok(columns)
    }

    /// Replaces the blended positions, normals and tangents by the displaced ones.
    fn place(
        &self,
        surface: &mut Surface,
        showing: &Showing,
        influences: &[Influence],
        origins: &[Origin],
    ) -> Option<()> {
        let mesh = self.model.mesh;
        let world = self.model.placement.as_dmat4() * DMat4::from_translation(self.asset.origin);
        let per_vertex = influences.len() / origins.len();
        let is_rigid = matches!(showing.pose, Pose::Rigid(_));
        let mut trip = None;
        let mut positions = Vec::new();
        let mut normals = Vec::new();
        let mut tangents = Vec::new();
        for (index, &vertex) in surface.vertices.iter().enumerate() {
            if index == 0 || !is_rigid {
                let pose = showing
                    .pose
                    .matrix(&influences[index * per_vertex..][..per_vertex]);
                trip = WayBack::new(world * pose.as_dmat4());
                surface
                    .spaces
                    .extend(self.is_animated.then_some(trip?.space));
            }
            let trip = trip.as_ref()?;
            let morph = |name: &str| {
                let targets = surface.targets.iter().zip(showing.weights.iter());
                let moving = targets.filter(|(_, weight)| **weight != 0.0);
                let changes = moving
                    .filter_map(|(target, &weight)| Some(weight * target.vector(name, index)?));
                changes.sum::<Vec3>()
            };
            let displaced = mesh.positions[vertex as usize];
            let position = trip.point(displaced) - morph("POSITION");
            let rounding = trip.rounding(displaced);
            surface.rounding = surface.rounding.max(rounding);
            // An old vertex that has not moved gets its old bits, and still meets the primitives that are copied.
            let before = surface.attributes.vector("POSITION", index);
            let is_old = terms(&origins[index]).count() == 1;
            let before = before.filter(|before| is_old && before.abs_diff_eq(position, rounding));
            positions.push(before.unwrap_or(position));
            let normal = (trip.space.normals * mesh.normals[vertex as usize]).normalize_or_zero();
            let normal = unit((normal - morph("NORMAL")).normalize_or_zero());
            normals.push(normal);
            let baked = self.model.tangents.filter(|_| surface.is_touched);
            let tangent = match baked {
                Some(tangents) => Some(trip.tangent(tangents[vertex as usize])),
                None => old_tangent(&surface.attributes, index),
            };
            tangents.extend(tangent.map(|tangent| square_to(normal, tangent)));
        }
        let attributes = &mut surface.attributes;
        attributes.set("POSITION", 3, bytemuck::cast_slice(&positions).to_vec());
        attributes.set("NORMAL", 3, bytemuck::cast_slice(&normals).to_vec());
        if !tangents.is_empty() {
            attributes.set("TANGENT", 4, bytemuck::cast_slice(&tangents).to_vec());
        }
        Some(())
    }

    /// The coordinates that the material's textures read stay. The mesh's own are added where they differ and count.
    fn set_coordinates(&self, surface: &mut Surface, material: &Value) {
        let st = surface
            .vertices
            .iter()
            .map(|&vertex| self.model.mesh.st[vertex as usize]);
        let own: Vec<f32> = st.flat_map(|st| [st.x, 1.0 - st.y]).collect();
        let attributes = &mut surface.attributes;
        let old = attributes.get("TEXCOORD_0");
        let is_near = |(a, b): (&f32, &f32)| (a - b).abs() < 1e-5;
        let is_baked = surface.is_touched && !self.model.maps.is_empty();
        if old.is_some_and(|old| old.width == 2 && old.values.iter().zip(&own).all(is_near)) {
            return;
        }
        surface.has_idle_coordinates = old.is_none() && !is_baked;
        if !has_textures(material) && (is_baked || surface.is_touched || old.is_none()) {
            attributes.set("TEXCOORD_0", 2, own);
        } else if is_baked {
            surface.map_set = attributes.sets("TEXCOORD");
            attributes.set(&format!("TEXCOORD_{}", surface.map_set), 2, own);
        }
    }

    fn set_outputs(&self, surface: &mut Surface) {
        for output in &self.model.mesh.attributes {
            let name = attribute_name(output);
            if surface.is_touched || name != "COLOR_0" {
                let vertices = surface.vertices.iter();
                let values = vertices.flat_map(|&vertex| values_at(output, vertex as usize));
                surface
                    .attributes
                    .set(&name, output.kind.width(), values.copied().collect());
            }
        }
        // The baked colour has the vertices' in it. White, and not nothing, since the sets must count up from 0.
        if surface.is_touched && has_color_map(&self.model) {
            surface.attributes.remove("COLOR_0");
            if surface.attributes.get("COLOR_1").is_some() {
                let white = vec![1.0; 3 * surface.vertices.len()];
                surface.attributes.set("COLOR_0", 3, white);
            }
        }
    }
}

/// From the world to a mesh's own space.
#[derive(Clone, Copy)]
struct WayBack {
    points: DAffine3,
    space: LocalSpace,
    /// How far from the world's origin the mesh's lies.
    distance: f32,
}

impl WayBack {
    fn new(to_world: DMat4) -> Option<Self> {
        let to_world = DAffine3::from_mat4(to_world);
        let points = to_world.inverse();
        let space = LocalSpace {
            vectors: points.matrix3.as_mat3(),
            normals: to_world.matrix3.transpose().as_mat3(),
        };
        let distance = to_world.translation.abs().max_element() as f32;
        (points.is_finite() && space.vectors.is_finite()).then_some(Self {
            points,
            space,
            distance,
        })
    }

    fn point(&self, point: Vec3) -> Vec3 {
        self.points.transform_point3(DVec3::from(point)).as_vec3()
    }

    /// A few steps of the floats near `point`, as the mesh's space measures them.
    fn rounding(&self, point: Vec3) -> f32 {
        let step = f32::EPSILON * point.abs().max_element().max(self.distance);
        (Mat3::abs(&self.space.vectors) * Vec3::splat(4.0 * step)).max_element()
    }

    fn tangent(&self, tangent: Vec4) -> Vec4 {
        let is_mirrored = self.points.matrix3.determinant() < 0.0;
        let side = if is_mirrored { -tangent.w } else { tangent.w };
        (self.space.vectors * tangent.truncate()).extend(side)
    }
}

fn old_tangent(attributes: &Columns, vertex: usize) -> Option<Vec4> {
    let column = attributes
        .get("TANGENT")
        .filter(|column| column.width == 4)?;
    Some(Vec4::from_slice(&column.values[4 * vertex..]))
}

/// The nearest tangent that glTF allows.
fn square_to(normal: Vec3, tangent: Vec4) -> Vec4 {
    let across = tangent.truncate().reject_from_normalized(normal);
    let direction = across
        .try_normalize()
        .unwrap_or(normal.any_orthonormal_vector());
    direction.extend(if tangent.w < 0.0 { -1.0 } else { 1.0 })
}

/// `origin` in terms of the piece's own vertices, counted from 0, and where it can be in terms of the face's.
///
/// The dicer joins vertices that lie at one place, so an origin may name those of a neighbouring face or piece.
fn origin_in(
    asset: &Asset,
    piece: &Piece,
    face: u32,
    mut origin: Origin,
    by_place: &OnceCell<FxHashMap<[u32; 3], u32>>,
) -> Origin {
    let corners = &asset.corners[3 * face as usize..][..3];
    let place = |position: u32| {
        asset
            .positions
            .get(position as usize)
            .copied()
            .unwrap_or_default()
    };
    let bits = |position: u32| (place(position) + 0.0).to_array().map(f32::to_bits);
    let own = |position: u32| {
        if corners.contains(&position) {
            return position;
        }
        let distance = |&&corner: &&u32| place(corner).distance_squared(place(position)).to_bits();
        let nearest = corners
            .iter()
            .min_by_key(distance)
            .map_or(position, |&corner| corner);
        if place(nearest) == place(position) {
            nearest
        } else if piece.positions.contains(&position) {
            position
        } else {
            let all = || {
                piece
                    .positions
                    .clone()
                    .map(|one| (bits(one), one))
                    .collect()
            };
            let twin = by_place.get_or_init(all).get(&bits(position));
            twin.copied().unwrap_or(nearest)
        }
    };
    for (position, weight) in origin.positions.iter_mut().zip(origin.weights) {
        *position = if weight == 0.0 {
            0
        } else {
            own(*position) - piece.positions.start
        };
    }
    origin
}

/// All but the joints and their weights, which mean nothing apart.
fn blend_all(old: &Columns, origins: &[Origin]) -> Columns {
    let is_of_skin = |name: &str| name.starts_with("JOINTS_") || name.starts_with("WEIGHTS_");
    let blend = |column: &Column| Column {
        name: column.name.clone(),
        width: column.width,
        values: blended(&column.values, column.width, origins),
    };
    let blendable = old.0.iter().filter(|column| !is_of_skin(&column.name));
    Columns(blendable.map(blend).collect())
}

/// Gives each new vertex the joints that weigh most in its blend, as many as the old ones had. They are also returned.
fn carry_skin(old: &Columns, origins: &[Origin], new: &mut Columns) -> Vec<Influence> {
    let set = |set: usize| {
        let joints = old.get(&format!("JOINTS_{set}"))?;
        Some((&joints.values, &old.get(&format!("WEIGHTS_{set}"))?.values))
    };
    let sets: Vec<_> = (0..).map_while(set).collect();
    let per_vertex = 4 * sets.len();
    let mut all = Vec::with_capacity(per_vertex * origins.len());
    let mut found: Vec<Influence> = Vec::new();
    for origin in origins.iter().filter(|_| per_vertex > 0) {
        found.clear();
        for (position, share) in terms(origin) {
            for (joints, weights) in &sets {
                let slots = joints.iter().zip(*weights).skip(4 * position as usize);
                for (&joint, &weight) in slots.take(4).filter(|(_, weight)| **weight > 0.0) {
                    add_influence(&mut found, joint as u16, share * weight);
                }
            }
        }
        keep_heaviest(&mut found, per_vertex);
        all.extend(&found);
    }
    for number in 0..sets.len() {
        let of_set = || {
            all.chunks(per_vertex)
                .flat_map(|own| &own[4 * number..][..4])
        };
        let joints = of_set().map(|one: &Influence| f32::from(one.joint));
        new.set(&format!("JOINTS_{number}"), 4, joints.collect());
        let weights = of_set().map(|one| one.weight);
        new.set(&format!("WEIGHTS_{number}"), 4, weights.collect());
    }
    all
}

fn add_influence(found: &mut Vec<Influence>, joint: u16, weight: f32) {
    match found.iter_mut().find(|known| known.joint == joint) {
        Some(known) => known.weight += weight,
        None => found.push(Influence { joint, weight }),
    }
}

/// Leaves exactly `count`, whose weights add up to 1.
fn keep_heaviest(found: &mut Vec<Influence>, count: usize) {
    found.retain(|one| one.weight > 0.0);
    found.sort_by(|a, b| b.weight.total_cmp(&a.weight).then(a.joint.cmp(&b.joint)));
    found.truncate(count);
    let total: f64 = found.iter().map(|one| f64::from(one.weight)).sum();
    for one in found.iter_mut() {
        one.weight = (f64::from(one.weight) / total) as f32;
    }
    found.resize(count, Influence::default());
}
