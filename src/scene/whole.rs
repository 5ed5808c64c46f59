//! The scene as a whole, and the files that are wanted of it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::DMat4;
use rustc_hash::FxHashSet;

use super::settings::{settings, values};
use super::{Frames, Object, PictureSettings, ShaderUse, Timeline};
use crate::evaluator::builtins::Answers;
use crate::language::Options;
use crate::support::texels::Wrap;
use crate::{Error, Result};

#[derive(Clone, Debug, Default)]
pub struct Scene {
    pub objects: Vec<Object>,
    pub timeline: Timeline,
    /// With none given, there are a key, a fill, a rim and an ambient light.
    pub lights: Option<Vec<ShaderUse>>,
    /// A shader that runs on the finished picture's pixels.
    pub imager: Option<ShaderUse>,
    pub picture: PictureSettings,
    /// For the preprocessor. Maps are looked for in its folders too.
    pub options: Options,
    /// Where maps are looked for first.
    pub folder: PathBuf,
    /// Set in a scene that has RenderMan's own meanings: it leads from the world to `"current"`, the camera's space.
    pub world_to_current: Option<DMat4>,
    /// What `option()` tells a shader, beside what follows from the camera.
    pub answers: Answers,
    /// By the name under which shaders read each.
    pub made_maps: Arc<BTreeMap<String, MadeMap>>,
    pub unmet: Unmet,
    pub checking: Checking,
}

/// A map that a renderer would make from a picture.
#[derive(Clone, Debug)]
pub struct MadeMap {
    pub picture: String,
    pub wraps: [Option<Wrap>; 2],
}

/// The first things that a scene asks for and cannot have. Each stops only a run that needs it.
#[derive(Clone, Debug, Default)]
pub struct Unmet {
    pub by_meshes: Option<Error>,
    pub by_pictures: Option<Error>,
}

impl Unmet {
    pub fn add(&mut self, other: &Self) {
        for (own, new) in [
            (&mut self.by_meshes, &other.by_meshes),
            (&mut self.by_pictures, &other.by_pictures),
        ] {
            if own.is_none() {
                own.clone_from(new);
            }
        }
    }
}

settings! {
    /// How a run watches itself.
    #[derive(clap::Args)]
    #[command(next_help_heading = "Checking")]
    pub struct Checking {
        /// Show which lines of the shaders take the most time
        #[arg(long)]
        profile: bool = values::truth,
        /// The most rounds that a vertex may take in a loop and those within it [default: 250000]
        #[arg(long, value_name = "N")]
        max_iterations: Option<u64> = values::whole,
        /// Refuse to make more vertices [default: 25000000]
        #[arg(long, value_name = "N", help_heading = "Mesh")]
        max_vertices: Option<u64> = values::whole,
    }
}

settings! {
    /// The files that a run writes.
    #[derive(clap::Args)]
    #[command(next_help_heading = None)]
    pub struct Delivery {
        /// A file to write, by its extension: png jpg tif exr gif apng, obj ply stl glb 3mf, csv. #### is the frame number
        /// [default: a PNG named after the shader]
        #[arg(id = "output", short, long, value_name = "FILE")]
        outputs as "output": Vec<PathBuf> = values::paths,
        /// Write counts, ranges and times as JSON; - is standard output
        #[arg(long, value_name = "FILE.json", help_heading = "Checking")]
        report: Option<PathBuf> = values::path,
        /// Fail on any warning
        #[arg(long, help_heading = "Checking")]
        strict: bool = values::truth,
        /// Make only these of the frames, with the bytes that a whole run gives them
        #[arg(long, value_name = "N|A..B", value_parser = Frames::part, help_heading = "Animation")]
        part: Option<Frames> = values::part,
    }
    beside {
        /// What the picture is called, without its extension, if no output is given.
        #[arg(skip)]
        stem: String,
        /// The name of the shot, or else of the shader or the scene, for what needs a name and has none.
        #[arg(skip)]
        title: String,
        /// The outputs are those that a RIB names, and not the user's.
        #[arg(skip)]
        is_named_by_scene: bool,
        /// The `part` is one frame, which the outputs hold alone even if they have no `#` in their names.
        #[arg(skip)]
        is_one_frame: bool,
    }
}

impl Delivery {
    pub fn prints_report(&self) -> bool {
        self.report.as_deref() == Some(Path::new("-"))
    }

    pub fn report_file(&self) -> Option<&Path> {
        self.report.as_deref().filter(|_| !self.prints_report())
    }
}

impl Scene {
    /// The first to the last frame of all the scenes.
    pub fn frames_of(scenes: &[Self]) -> Frames {
        let ranges = scenes.iter().map(|scene| scene.timeline.frames);
        let joined = |a: Frames, b: Frames| Frames {
            first: a.first.min(b.first),
            last: a.last.max(b.last),
        };
        ranges.reduce(joined).unwrap_or_default()
    }

    /// Whether shaders and their values mean what they do in RenderMan, where that differs from a shot.
    pub fn is_renderman(&self) -> bool {
        self.world_to_current.is_some()
    }

    /// Refuses the settings that make no sense, whatever the shaders and the meshes.
    pub fn validate(&self) -> Result<()> {
        let mut names = FxHashSet::default();
        for object in &self.objects {
            if let Some(fault) = object.fault() {
                return Err(Error::new(fault).about(object.name.as_deref()));
            }
            if let Some(name) = object.name.as_deref().filter(|&name| !names.insert(name)) {
                return Err(Error::new(format!("two objects have the name `{name}`")));
            }
        }
        let rules = [
            (
                (self.timeline.start as f32).is_finite(),
                "`time` must be finite",
            ),
            (
                (1e-3..=1e6).contains(&self.timeline.fps),
                "`fps` must be from 0.001 to 1,000,000",
            ),
            (
                self.checking.max_iterations != Some(0),
                "`max_iterations` must be at least 1",
            ),
        ];
        let fault = rules.into_iter().find(|rule| !rule.0).map(|rule| rule.1);
        fault
            .or(self.picture.fault())
            .map_or(Ok(()), |fault| Err(Error::new(fault)))
    }

    /// Settings that have a meaning, but hardly the one intended.
    pub fn likely_mistakes(&self) -> BTreeSet<String> {
        let moment = self.timeline.moment(self.timeline.frames.first);
        let mut mistakes = BTreeSet::new();
        for object in &self.objects {
            mistakes.extend(object.likely_mistakes(moment));
        }
        for key in self.idle_bake_keys() {
            mistakes.insert(format!(
                "`{key}` has no effect, since nothing is baked; set `bake`"
            ));
        }
        if self.has_idle_green() {
            mistakes.insert("`bake_green` has no effect, since no `normal` is baked".into());
        }
        mistakes
    }

    /// Every shader that it names.
    pub fn shaders(&self) -> impl Iterator<Item = &ShaderUse> {
        let of_objects = self.objects.iter().flat_map(Object::shaders);
        of_objects
            .chain(self.lights.iter().flatten())
            .chain(&self.imager)
    }
}
