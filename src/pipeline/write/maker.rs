//! Makes what is written of a frame, as values: levels of detail, maps, bones and crossings.

use std::borrow::Cow;
use std::path::PathBuf;

use glam::{Vec3, Vec4};

use super::map_files::map_prefixes;
use super::maps::AssetMap;
use super::plan::AssetPlan;
use super::walls::ThinnestWall;
use crate::Result;
use crate::asset::Crossings;
use crate::evaluator::Executable;
use crate::geometry::{Mesh, Provenance};
use crate::language::Severity;
use crate::pipeline::prepare::objects::PreparedObject;
use crate::pipeline::shade::displace::on_grids;
use crate::pipeline::shade::instances::Posed;
use crate::pipeline::{Context, Frame, FrameObject, Prepared};
use crate::scene::{AssetSettings, Scene};
use crate::support::files::extension;

/// What the assets are for, which decides what is made.
#[derive(Clone)]
pub struct AssetPurpose {
    /// Of the meshes and the tables, as they were given.
    pub mesh_paths: Vec<PathBuf>,
    /// Whether meshes are wanted, which they can be without a path. If not, maps are for the surface at rest.
    pub meshes: bool,
    /// Whether crossings are found in every mesh, and not only in the solids that go to a slicer.
    pub crossings: bool,
}

impl AssetPurpose {
    pub fn writing(mesh_paths: Vec<PathBuf>) -> Self {
        Self {
            meshes: !mesh_paths.is_empty(),
            mesh_paths,
            crossings: false,
        }
    }

    /// Whether a mesh goes to a file with one of these extensions, or to someone who may write any.
    pub(super) fn may_write(&self, extensions: &[&str]) -> bool {
        let is_one = |path: &PathBuf| extensions.contains(&&*extension(path));
        self.meshes && (self.mesh_paths.is_empty() || self.mesh_paths.iter().any(is_one))
    }

    pub(super) fn carries_coordinates(&self) -> bool {
        self.may_write(&["glb", "gltf", "obj", "ply", "csv", "tsv"])
    }
}

/// One object in one frame.
pub struct Asset<'a> {
    /// The meshes that are written, the finest first. There is at least one.
    pub levels: Vec<AssetLevel<'a>>,
    /// After the first frame, there are none unless they are a flipbook. Each lies on its level's `st`.
    pub maps: Vec<AssetMap>,
    /// Where each is in this frame.
    pub bones: Vec<Vec3>,
    /// Of the first level, if they were looked for.
    pub crossings: Option<Crossings>,
    /// Of the first level, if it is a solid for printing or has a `wall`.
    pub thinnest_wall: Option<ThinnestWall>,
    /// Whether this is the first frame that was made.
    pub(super) is_first: bool,
    pub(super) subject: AssetSubject<'a>,
    pub(super) plan: &'a AssetPlan,
}

/// A level of detail in one frame.
pub struct AssetLevel<'a> {
    pub mesh: Cow<'a, Mesh>,
    pub tangents: Option<Vec<Vec4>>,
    pub provenance: Option<&'a Provenance>,
    /// If it was simplified, the greatest distance of a fine vertex from it.
    pub error: Option<f32>,
}

/// Keeps what is the same in every frame of a scene.
pub struct AssetMaker {
    purpose: AssetPurpose,
    /// For each object, with what goes in front of the names of its maps.
    settings: Vec<(AssetSettings, Option<String>)>,
    /// They are made with the first frame, which then need not be displaced twice.
    plans: Vec<AssetPlan>,
}

impl AssetMaker {
    pub fn new(scene: &Scene, purpose: AssetPurpose, context: &Context) -> Self {
        let settings = scene.objects.iter().map(|object| object.asset.clone());
        let settings: Vec<_> = settings.zip(map_prefixes(scene)).collect();
        if !purpose.meshes && settings.iter().any(|(own, _)| own.simplifies()) {
            let message =
                "nothing is simplified, since no mesh is written; a picture shows the fine surface";
            context.journal.say(Severity::Note, message);
        }
        Self {
            purpose,
            settings,
            plans: Vec::new(),
        }
    }

    /// One for each object. The frames come in order, and their dicing does not depend on a camera.
    pub fn make<'a>(
        &'a mut self,
        prepared: &'a Prepared,
        frame: &'a Frame,
        context: &'a Context<'a>,
    ) -> Result<Vec<Asset<'a>>> {
        let subject = |index: usize| AssetSubject {
            prepared,
            frame,
            index,
            settings: &self.settings[index].0,
            map_prefix: self.settings[index].1.as_deref(),
            purpose: &self.purpose,
            context,
        };
        let subjects = (0..self.settings.len()).map(subject);
        let is_first = self.plans.is_empty();
        if is_first {
            let plans = subjects.clone().map(|one| one.named(AssetPlan::new(one)));
            self.plans = plans.collect::<Result<_>>()?;
        }
        let objects = self.plans.iter_mut().zip(subjects);
        objects
            .map(|(plan, one)| one.named(plan.make(one, is_first)))
            .collect()
    }
}

/// One object of a frame that has been displaced.
#[derive(Clone, Copy)]
pub struct AssetSubject<'a> {
    pub prepared: &'a Prepared,
    pub frame: &'a Frame,
    pub index: usize,
    pub settings: &'a AssetSettings,
    pub map_prefix: Option<&'a str>,
    pub purpose: &'a AssetPurpose,
    pub context: &'a Context<'a>,
}

impl<'a> AssetSubject<'a> {
    pub fn object(self) -> &'a PreparedObject {
        &self.prepared.objects[self.index]
    }

    pub fn made(self) -> &'a FrameObject {
        &self.frame.objects[self.index]
    }

    pub fn fine(self) -> &'a Mesh {
        &self.made().displaced.mesh
    }

    pub fn say(self, severity: Severity, message: impl Into<String>) {
        self.context.journal.say(severity, message.into());
    }

    fn named<T>(self, result: Result<T>) -> Result<T> {
        result.map_err(|error| error.about(self.object().name()))
    }

    pub fn posed_at(self, number: u32) -> Posed<'a> {
        self.prepared.posed(self.index, number)
    }

    /// Whether it is the same in every frame.
    pub fn is_still(self) -> bool {
        self.object().shaders.is_still && !self.travels()
    }

    /// Whether its `object` space changes between frames.
    pub fn travels(self) -> bool {
        let frames = self.prepared.scene.timeline.frames;
        let stays = |number| {
            self.posed_at(number)
                .motion()
                .is_ok_and(|motion| motion == glam::Mat4::IDENTITY)
        };
        !(frames.first..=frames.last).all(stays)
    }

    /// All the scene's frames, even if this run makes only a part of them, so that the parts agree.
    pub fn frames_that_differ(self) -> Vec<u32> {
        let frames = self.prepared.scene.timeline.frames;
        let last = if self.is_still() {
            frames.first
        } else {
            frames.last
        };
        (frames.first..=last).collect()
    }

    pub fn displacement_at(self, number: u32) -> Result<Executable> {
        let posed = self.posed_at(number);
        Executable::displacements(&posed.stack(&self.context.journal)?, &posed.conditions()?)
    }

    /// Looks at the fine mesh in any frame. What its shaders print is left for when that frame is made.
    pub fn with_mesh_at<T>(self, number: u32, look: impl FnOnce(&Mesh) -> Result<T>) -> Result<T> {
        if number == self.frame.number {
            return look(self.fine());
        }
        let executable = self.displacement_at(number)?;
        let shader = on_grids(self.posed_at(number), &executable)?;
        let (displaced, _) =
            self.made()
                .diced
                .displace_until(&shader, &|_| {}, &self.context.cancel)?;
        look(&displaced.mesh)
    }
}
