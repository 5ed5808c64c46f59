//! The mesh of a shot: loading it, choosing how to dice it, and binding its attributes to parameters.

use glam::Mat4;

use super::{MeshSource, Session, Shot};
use crate::eval::Setting;
use crate::formats::read_mesh;
use crate::geometry::{Budget, ControlMesh, Dicing, Polygons, SurfaceOptions};
use crate::lang::tree::Program;
use crate::lang::{Base, Severity, Type};
use crate::{Result, limits};

pub fn load(
    shot: &Shot,
    supplied: Option<Polygons>,
    placement: Mat4,
    session: &Session,
) -> Result<ControlMesh> {
    let projection = shot.projection.map(|named| named.0);
    let options = SurfaceOptions {
        subdiv: shot.subdiv,
        crease_degrees: shot.crease,
        projection,
        ..Default::default()
    };
    let mesh = match (supplied, &shot.mesh) {
        (Some(polygons), _) => ControlMesh::from_polygons(polygons, placement, options)?,
        (None, MeshSource::Primitive(primitive, size)) => {
            ControlMesh::primitive(*primitive, *size, placement, options)?
        }
        (None, MeshSource::File(path)) => {
            session.add_inputs([path.clone()]);
            let loaded = read_mesh(path)?;
            session.add_inputs(loaded.files);
            loaded
                .notes
                .into_iter()
                .for_each(|note| session.say(Severity::Warning, note));
            ControlMesh::from_polygons(loaded.polygons, placement, options)
                .map_err(|cause| crate::Error::in_file(path, cause))?
        }
    };
    mesh.notes()
        .iter()
        .for_each(|note| session.say(Severity::Note, note));
    Ok(mesh)
}

pub fn budget(shot: &Shot) -> Budget {
    Budget {
        max_vertices: shot.max_vertices.unwrap_or(limits::VERTICES),
        max_triangles: shot.max_triangles,
    }
}

/// The dicing, unless it is left to the camera.
pub fn fixed_dicing(
    shot: &Shot,
    mesh: &ControlMesh,
    about_vertices: Option<u64>,
) -> Option<Dicing> {
    match (shot.dice, shot.edge, shot.max_triangles) {
        (Some(rate), ..) => Some(Dicing::Rate(rate)),
        (_, Some(length), _) => Some(Dicing::Edge(length)),
        // Too fine on purpose: the budget coarsens it to the most that fits.
        (.., Some(triangles)) => Some(Dicing::Edge(
            mesh.sensible_edge(triangles.min(limits::VERTICES / 2)),
        )),
        _ if mesh.is_points() => Some(Dicing::Rate(1)),
        _ => about_vertices.map(|vertices| Dicing::Edge(mesh.sensible_edge(vertices))),
    }
}

/// The mesh's attributes that shaders can read, in the order of their registers.
#[derive(Default)]
pub struct Bindings {
    /// The index, the name and the width of each.
    attributes: Vec<(usize, String, usize)>,
}

impl Bindings {
    pub fn new<'a>(
        mesh: &ControlMesh,
        programs: impl Iterator<Item = &'a Program>,
        session: &Session,
    ) -> Self {
        let parameters = programs.flat_map(|program| {
            program
                .shader
                .parameters
                .iter()
                .map(|one| program.variable(one.declaration.variable))
        });
        let mut bindings = Self::default();
        let wanted = parameters
            .map(|variable| (variable.name.as_str(), variable.ty))
            .chain([("Cs", Type::of(Base::Color))]);
        for (name, ty) in wanted {
            let names = || mesh.attributes().iter().map(|attribute| &attribute.name);
            let in_any_case = || names().position(|own| own.eq_ignore_ascii_case(name));
            let Some(index) = names().position(|own| own == name).or_else(in_any_case) else {
                continue;
            };
            let width = mesh.attributes()[index].kind.width();
            if !fits(width, ty) {
                session.say(
                    Severity::Warning,
                    format!("the mesh has {width} `{name}` values at each vertex, which a {ty} cannot take"),
                );
            } else if bindings.attributes.iter().all(|bound| bound.1 != name) {
                bindings.attributes.push((index, name.into(), width));
            }
        }
        bindings
    }

    pub fn components(&self) -> usize {
        self.attributes.iter().map(|bound| bound.2).sum()
    }

    pub fn setting(&self, name: &str, ty: Type) -> Option<Setting> {
        let position = self
            .attributes
            .iter()
            .position(|bound| bound.1 == name && fits(bound.2, ty))?;
        let (first, width) = (
            self.attributes[..position]
                .iter()
                .map(|bound| bound.2)
                .sum::<usize>(),
            self.attributes[position].2,
        );
        Some(Setting::Attribute(
            (0..ty.base.width())
                .map(|component| first + component % width)
                .collect(),
        ))
    }

    /// The attributes to fill so that every component that is read is there.
    pub fn needed(&self, is_read: impl Fn(usize) -> bool) -> Vec<usize> {
        let (end, mut start) = (
            (0..self.components())
                .rfind(|&component| is_read(component))
                .map_or(0, |last| last + 1),
            0,
        );
        let is_before_end = |bound: &&(usize, String, usize)| {
            start += bound.2;
            start - bound.2 < end
        };
        self.attributes
            .iter()
            .take_while(is_before_end)
            .map(|bound| bound.0)
            .collect()
    }
}

fn fits(width: usize, ty: Type) -> bool {
    ty.is_triple() || (ty == Type::FLOAT && width == 1)
}
