//! What is worked out once for an object, and how each of its frames is made from that.

use std::borrow::Cow;

use glam::{Mat3, Vec3};

use super::demands::is_for_printing;
use super::levels::{LevelPlan, simplified};
use super::maker::{Asset, AssetLevel, AssetSubject};
use super::map_channels::{map_size, wanted_channels};
use super::maps::{Baker, Groundwork, NormalBases, unstretched};
use super::sets::TextureSets;
use super::skin::Skin;
use super::walls::{ThinnestWall, warn_of_crossings};
use crate::asset::bake::{Bakeable, Channels, split_for_tangents, tangents};
use crate::asset::{Crossings, Subset, TriangleTree, find_crossings};
use crate::formats::needs_provenance;
use crate::geometry::{Mesh, Provenance};
use crate::pipeline::Prepared;
use crate::{Error, Result};

#[derive(Default)]
pub struct AssetPlan {
    /// None if the fine mesh is written as it is.
    pub levels: Vec<LevelPlan>,
    /// Of the fine mesh.
    pub provenance: Option<Provenance>,
    pub sets: TextureSets,
    baker: Option<Baker>,
    has_tangents: bool,
    /// For each fine vertex, the way from its mesh's own space to the world, if a node scales some unevenly.
    stretches: Option<Vec<Mat3>>,
    /// The fine mesh before it is displaced, if that is what bones move or what a normal map is for.
    pub at_rest: Option<Mesh>,
    pub skin: Option<Skin>,
}

impl AssetPlan {
    pub fn new(subject: AssetSubject) -> Result<Self> {
        let AssetSubject {
            settings, purpose, ..
        } = subject;
        let (fine, diced) = (subject.fine(), &subject.made().diced);
        let bakes = !settings.maps().is_empty();
        let simplifies = settings.simplifies() && purpose.meshes;
        let bones = settings.bones.as_ref().filter(|_| !subject.is_still());
        let is_traced = subject
            .object()
            .mesh
            .source
            .as_deref()
            .is_some_and(|source| {
                bakes
                    || purpose
                        .mesh_paths
                        .iter()
                        .any(|path| needs_provenance(path, source))
            });
        let mut plan = Self {
            provenance: (is_traced
                || simplifies
                || (bakes && subject.object().mesh.chosen.is_some()))
            .then(|| diced.provenance()),
            ..Self::default()
        };
        if !(bakes || simplifies || bones.is_some()) {
            return Ok(plan);
        } else if fine.topology.triangles.is_empty() {
            return plan.for_points(subject.prepared);
        }

        let rest = diced.rest();
        let wanted = bakes.then(|| wanted_channels(subject)).transpose()?;
        if bakes {
            plan.sets = TextureSets::new(subject, &rest.positions, plan.provenance.as_ref())?;
        }
        let seamed = plan.plan_levels(subject, &rest.positions, simplifies)?;
        plan.at_rest = (bones.is_some() || !purpose.meshes).then(|| Mesh {
            positions: rest.positions.clone(),
            normals: rest.normals,
            attributes: Vec::new(),
            ..fine.clone()
        });
        if let Some(wanted) = wanted {
            plan.plan_maps(subject, wanted, &rest.positions, seamed.as_ref())?;
        }
        if let (Some(layout), Some(at_rest)) = (bones, &plan.at_rest) {
            plan.skin = Some(Skin::new(subject, layout, at_rest, &plan.shape(at_rest))?);
        }
        Ok(plan)
    }

    /// Among other objects, a table is simply passed over.
    fn for_points(self, prepared: &Prepared) -> Result<Self> {
        if prepared
            .objects
            .iter()
            .all(|object| object.mesh.control.is_points())
        {
            return Err(Error::new(
                "`simplify`, `bake` and `bones` need a mesh with faces, and this is only points",
            ));
        }
        Ok(self)
    }

    /// Gives the fine mesh as the simplifier had it.
    fn plan_levels(
        &mut self,
        subject: AssetSubject,
        rest: &[Vec3],
        simplifies: bool,
    ) -> Result<Option<Subset>> {
        let Some(provenance) = self.provenance.as_ref().filter(|_| simplifies) else {
            self.levels = vec![LevelPlan::whole(subject, self.provenance.clone())];
            return Ok(None);
        };
        let embeds = |name: &str| {
            let mut requests = subject.settings.maps().iter();
            requests.any(|request| request.file.is_none() && request.names == [name])
        };
        // A GLB puts an atlas beside the coordinates that a material's other textures read.
        let source = subject.object().mesh.source.as_deref();
        let source =
            source.filter(|_| self.sets.has_atlas() && subject.purpose.may_write(&["glb", "gltf"]));
        let has_textures = source.map_or(Vec::new(), |one| {
            one.keeps_textures(embeds("color"), embeds("normal"))
        });
        let is_replaced = |triangle: u32| {
            let material =
                source.and_then(|one| one.material_of(provenance.faces[triangle as usize]));
            self.sets.is_on_atlas(triangle)
                && material.and_then(|one| has_textures.get(one)) != Some(&true)
        };
        let (levels, seamed) = simplified(subject, rest, provenance, is_replaced)?;
        self.levels = levels;
        Ok(Some(seamed))
    }

    fn plan_maps(
        &mut self,
        subject: AssetSubject,
        wanted: Vec<Channels>,
        rest: &[Vec3],
        seamed: Option<&Subset>,
    ) -> Result<()> {
        self.has_tangents = wanted.iter().any(|one| one.kind == Bakeable::Normal);
        if self.has_tangents {
            self.stretches = self
                .provenance
                .as_ref()
                .and_then(|from| stretches(subject, from));
        }
        // The scene's first frame, and not this run's, so that the parts of an animation agree.
        let first = subject.prepared.scene.timeline.frames.first;
        let shaping = match &self.at_rest {
            Some(at_rest) => Cow::Borrowed(at_rest),
            None if first == subject.frame.number
                || !(self.has_tangents || self.sets.has_atlas()) =>
            {
                Cow::Borrowed(subject.fine())
            }
            None => Cow::Owned(subject.with_mesh_at(first, |mesh| Ok(mesh.clone()))?),
        };
        if let Some(set) = self.sets.sets.iter().position(|set| set.is_atlas) {
            for level in &mut self.levels {
                let chosen = &self.sets.triangles_of(&level.cut)[set];
                *level = level.unwrapped(subject, chosen, &shaping, map_size(subject.settings))?;
            }
        }
        let ground = Groundwork {
            sets: &self.sets,
            levels: &self.levels,
            seamed,
            rest,
            provenance: self.provenance.as_ref(),
        };
        self.baker = Some(Baker::new(subject, wanted, &ground)?);
        for level in self.levels.iter_mut().filter(|_| self.has_tangents) {
            let stretches = self
                .stretches
                .as_ref()
                .map(|all| level.cut.of_vertices(all));
            *level = level.then(&split_for_tangents(&unstretched(
                &level.of_mesh(&shaping),
                stretches.as_deref(),
            )));
        }
        Ok(())
    }

    pub fn make<'a>(&'a mut self, subject: AssetSubject<'a>, is_first: bool) -> Result<Asset<'a>> {
        let mut bones = Vec::new();
        if let (Some(skin), Some(at_rest)) = (&mut self.skin, &self.at_rest) {
            bones = skin.follow(at_rest, subject.fine(), &self.levels[0].cut.vertices);
        }
        let levels = self.shape_with(subject.fine(), subject.purpose.meshes);
        let mut maps = Vec::new();
        if let Some(baker) = self
            .baker
            .as_ref()
            .filter(|baker| is_first || baker.is_flipbook)
        {
            let at_rest = self.at_rest.as_ref().map(|mesh| self.shape(mesh));
            let written = NormalBases {
                sets: &self.sets,
                plans: &self.levels,
                levels: at_rest.as_ref().unwrap_or(&levels),
                stretches: self.stretches.as_deref(),
            };
            maps = baker.bake(subject, &written)?;
        }
        let (crossings, thinnest_wall) = self.inspect(subject, &levels[0].mesh)?;
        Ok(Asset {
            crossings,
            thinnest_wall,
            levels,
            maps,
            bones,
            is_first,
            subject,
            plan: self,
        })
    }

    /// What a slicer would meet in the mesh that is written, if anyone asks.
    fn inspect(
        &self,
        subject: AssetSubject,
        mesh: &Mesh,
    ) -> Result<(Option<Crossings>, Option<ThinnestWall>)> {
        let is_printed = subject
            .purpose
            .mesh_paths
            .iter()
            .any(|path| is_for_printing(path))
            && subject.made().diced.open_edges() == 0
            && !mesh.topology.triangles.is_empty();
        let wants_crossings = is_printed || subject.purpose.crossings;
        let wants_wall = is_printed || subject.settings.wall.is_some();
        if !wants_crossings && !wants_wall {
            return Ok((None, None));
        }
        subject
            .context
            .begin("looking for crossings and thin walls")?;
        let tree = &TriangleTree::new(&mesh.positions, &mesh.topology.triangles);
        let (crossings, wall) = rayon::join(
            || {
                wants_crossings
                    .then(|| find_crossings(mesh, tree, &subject.context.cancel))
                    .transpose()
            },
            || {
                wants_wall
                    .then(|| ThinnestWall::of(subject, self, mesh, tree))
                    .transpose()
            },
        );
        let crossings = crossings?;
        if let Some(crossings) = crossings.as_ref().filter(|_| is_printed) {
            warn_of_crossings(subject, crossings);
        }
        Ok((crossings, wall?.flatten()))
    }

    /// The levels of detail, from a frame of the fine mesh.
    pub fn shape<'a>(&'a self, fine: &'a Mesh) -> Vec<AssetLevel<'a>> {
        self.shape_with(fine, true)
    }

    fn shape_with<'a>(&'a self, fine: &'a Mesh, are_tangents_read: bool) -> Vec<AssetLevel<'a>> {
        if self.levels.is_empty() {
            return vec![AssetLevel {
                mesh: Cow::Borrowed(fine),
                tangents: None,
                provenance: self.provenance.as_ref(),
                error: None,
            }];
        }
        let shape = |level: &'a LevelPlan| {
            let mesh = level.of_mesh(fine);
            let tangents = (self.has_tangents && are_tangents_read).then(|| {
                let stretches = self
                    .stretches
                    .as_ref()
                    .map(|all| level.cut.of_vertices(all));
                let mut tangents = tangents(&unstretched(&mesh, stretches.as_deref()));
                for (tangent, stretch) in tangents.iter_mut().zip(stretches.iter().flatten()) {
                    *tangent = (*stretch * tangent.truncate())
                        .normalize_or(Vec3::X)
                        .extend(tangent.w);
                }
                tangents
            });
            AssetLevel {
                tangents,
                mesh: Cow::Owned(mesh),
                provenance: level.provenance.as_ref(),
                error: level.error,
            }
        };
        self.levels.iter().map(shape).collect()
    }
}

/// Only a GLB that gives the input's nodes back keeps their scales. Any other mesh is written in the world.
fn stretches(subject: AssetSubject, provenance: &Provenance) -> Option<Vec<Mat3>> {
    let (mesh, purpose) = (&subject.object().mesh, subject.purpose);
    let keeps_nodes = subject.settings.bones.is_none()
        && (!purpose.meshes || purpose.may_write(&["glb", "gltf"]));
    let of_faces = mesh
        .source
        .as_deref()
        .filter(|_| keeps_nodes)?
        .stretches(mesh.placement.as_mat4())?;
    let mut of_vertices = vec![Mat3::IDENTITY; provenance.vertices.len()];
    for (triangle, &face) in subject
        .fine()
        .topology
        .triangles
        .iter()
        .zip(&provenance.faces)
    {
        triangle
            .iter()
            .for_each(|&vertex| of_vertices[vertex as usize] = of_faces[face as usize]);
    }
    Some(of_vertices)
}
