//! A shot: the settings that a file or some flags give, and how they make a scene.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::object_keys::Giver;
use super::{ObjectKeys, ShaderKeys, TestSettings};
use crate::language::Options;
use crate::scene::settings::keys::{Keys, Read, Value, required, table};
use crate::scene::settings::{Given, settings, values};
use crate::scene::{
    Assignment, CameraSettings, Checking, Delivery, Document, Frames, Need, Object,
    PictureSettings, Scene,
};
use crate::{Error, Result};

settings! {
    /// Whatever it leaves out keeps the value that it had, so flags are a shot that is laid over that of a file.
    #[derive(clap::Args)]
    pub struct Shot {
        /// With their names. The keys of `object` are their defaults.
        #[arg(skip)]
        objects: Vec<(String, ObjectKeys)> = |value| values::tables(value, named_object),
        /// The `time` of frame 1, in seconds [default: 0]
        #[arg(long, value_name = "T", help_heading = "Animation")]
        time: Option<f64> = values::double,
        /// Frames 1 to N, or A to B
        #[arg(long, value_name = "N|A..B", help_heading = "Animation")]
        frames: Option<Frames> = values::setting,
        /// Frames in a second [default: 24]
        #[arg(long, value_name = "F", help_heading = "Animation")]
        fps: Option<f64> = values::double,
        /// Add a light, in place of the usual ones: "distantlight intensity=2 from=1,2,1"
        #[arg(long = "light", value_name = "SHADER NAME=VALUE...", help_heading = "Picture")]
        lights: Option<Vec<ShaderKeys>> = ShaderKeys::list,
        #[arg(skip)]
        test: TestSettings = |value| table(value, TestSettings::from_keys),
    }
    with {
        delivery: Delivery,
        preprocessor: Preprocessor,
        object: ObjectKeys,
        picture: PictureSettings,
        checking: Checking,
    }
    beside {
        /// The file that it was read from.
        #[arg(skip)]
        document: Option<Arc<Document>>,
    }
}

settings! {
    #[derive(clap::Args)]
    pub struct Preprocessor {
        /// A folder to search for headers and maps, and for the shaders and archives of a RIB scene
        #[arg(short = 'I', long, value_name = "DIR", help_heading = "Shader")]
        include: Vec<PathBuf> = values::paths,
        /// Define a macro
        #[arg(short = 'D', long, value_name = "NAME[=VALUE]", help_heading = "Shader")]
        define: Vec<String> = values::strings,
    }
}

impl Preprocessor {
    pub fn options(&self) -> Options {
        Options {
            include: self.include.clone(),
            define: self.define.clone(),
            project: None,
        }
    }

    /// Its folders are searched before the shot's own, and its macros are defined after them.
    pub fn apply(&self, shot: &mut Shot) {
        shot.preprocessor.include.splice(..0, self.include.clone());
        shot.preprocessor.define.extend(self.define.clone());
    }
}

fn named_object(value: &Value) -> Read<(String, ObjectKeys)> {
    let (object, name) = table(value, |keys| {
        Ok((
            ObjectKeys::from_keys(keys)?,
            keys.given("name", values::string)?,
        ))
    })?;
    Ok((required(name, "name", value)?, object))
}

/// Where a key goes, for one that is found in another table. In TOML, a key belongs to the last heading above it.
pub fn home_of(key: &str) -> Option<&'static str> {
    let homes = [
        (
            Keys::asked_for(Shot::from_keys),
            "above the first [heading]",
        ),
        (
            Keys::asked_for(CameraSettings::from_keys),
            "under `[camera]`",
        ),
        (Keys::asked_for(TestSettings::from_keys), "under `[test]`"),
        (vec!["name"], "under `[[objects]]`"),
    ];
    let found = homes.into_iter().find(|(keys, _)| keys.contains(&key));
    found.map(|(_, home)| home)
}

impl Shot {
    /// One shader on the default mesh.
    pub fn of_shader(path: &Path) -> Self {
        let object = ObjectKeys {
            shader: Some(path.to_owned()),
            ..ObjectKeys::default()
        };
        Self {
            object,
            ..Self::default()
        }
    }

    /// Where its relative paths start.
    pub fn folder(&self) -> &Path {
        let folder = self
            .document
            .as_ref()
            .and_then(|document| document.path.parent());
        folder.unwrap_or(Path::new(""))
    }

    pub fn scene(&self) -> Result<Scene> {
        if self.objects.is_empty() && self.object.shader.is_none() {
            return Err(Error::new(
                "the shot names no shader; add `shader = \"file.sl\"`",
            ));
        }
        let mut scene = Scene {
            folder: self.folder().to_owned(),
            ..Scene::default()
        };
        let mut defaults = Object::default();
        self.object
            .apply(&mut defaults, self.giver(self.objects.len() > 1));
        for (name, keys) in &self.objects {
            let mut object = Object {
                name: Some(name.clone()),
                ..defaults.clone()
            };
            keys.apply(&mut object, self.giver(false));
            // A fade at the top is for the objects that choose faces.
            if keys.choice.fade.is_none() && object.choice.takes_all() {
                object.choice.fade = None;
            }
            scene.objects.push(object);
        }
        if scene.objects.is_empty() {
            scene.objects.push(defaults);
        }
        self.apply_to_whole(&mut scene);
        Ok(scene)
    }

    /// Lays these settings over those of a scene, and of each object in it.
    pub fn apply(&self, scene: &mut Scene) -> Result<()> {
        let has_names = scene.objects.iter().any(|object| object.name.is_some());
        if self.object.mesh.is_some() && (scene.objects.len() > 1 || scene.is_renderman()) {
            return Err(Error::new(
                "the objects of this scene have their own meshes, so it takes no other",
            ));
        }
        if !self.objects.is_empty() {
            return Err(Error::new(
                "a shot file or a RIB scene has its own objects, so it takes no `objects`",
            ));
        }
        let is_renderman = scene.is_renderman();
        if is_renderman
            && self
                .object
                .spaces
                .iter()
                .any(|space| space.name == "object")
        {
            return Err(Error::new(
                "each object of a RIB scene has its own `object` space; put a transform after `WorldBegin` to move them all",
            ));
        }
        for object in &mut scene.objects {
            // RIB's polygons are flat by a crease at every edge, which would leave nothing to round.
            if is_renderman && self.object.subdiv == Some(true) {
                object.surface_options.crease_degrees = None;
            }
            self.object.apply(object, self.giver(has_names));
        }
        self.apply_to_whole(scene);
        Ok(())
    }

    fn giver(&self, to_several: bool) -> Giver<'_> {
        let need = if to_several {
            Need::Shared
        } else {
            Need::Required
        };
        Giver {
            document: self.document.as_ref(),
            need,
        }
    }

    fn apply_to_whole(&self, scene: &mut Scene) {
        let Options {
            include, define, ..
        } = self.preprocessor.options();
        scene.options.include.splice(..0, include);
        scene.options.define.extend(define);
        scene.checking.overlay(&self.checking);

        let timeline = &mut scene.timeline;
        if let Some(time) = self.time {
            (timeline.start, timeline.start_frame) = (time, 1);
        }
        timeline.frames = self.frames.unwrap_or(timeline.frames);
        timeline.fps = self.fps.unwrap_or(timeline.fps);

        if let Some(lights) = &self.lights {
            let giver = self.giver(false);
            scene.lights = Some(lights.iter().map(|light| giver.shader(light)).collect());
            for object in &mut scene.objects {
                object.lights = None;
            }
        }
        scene.picture.apply(&self.picture);
    }

    /// An error about a value, with its line if a file gave it.
    pub fn error(&self, given: &Assignment, message: impl AsRef<str>) -> Error {
        self.giver(false).parameter(given).error(message)
    }

    /// The shader of a shot that lists no objects.
    pub fn lone_shader(&self) -> Option<&Path> {
        self.object
            .shader
            .as_deref()
            .filter(|_| self.objects.is_empty())
    }
}
