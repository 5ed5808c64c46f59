//! What a user asks for, in a command or through the library, and how that becomes scenes.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Journal;
use crate::language::Diagnostic;
use crate::language::tree::Program;
use crate::scene::shot::Shot;
use crate::scene::{Delivery, Frames, Given, Scene, ShaderSource, Shape, rib};
use crate::support::files;
use crate::{Error, Result};

#[derive(Clone, Default)]
pub struct RunRequest {
    /// A shader, a shot or a RIB scene. It is empty if the flags describe the whole scene.
    pub path: PathBuf,
    /// They override what a file says.
    pub flags: Shot,
    pub stand_ins: StandIns,
}

/// Shaders and meshes that are in memory, each with the name of the file that it takes the place of.
#[derive(Clone, Default)]
pub struct StandIns {
    pub shaders: Vec<(PathBuf, Arc<Program>)>,
    pub meshes: Vec<(PathBuf, Shape)>,
    /// What was said as they were compiled and read.
    pub warnings: Vec<Diagnostic>,
}

/// Scenes, which are several only if they are the frames of an animation, and the files that are wanted of them.
pub type Commission = (Vec<Scene>, Delivery);

impl RunRequest {
    /// Everything as one run.
    pub fn read(&self, journal: &Journal) -> Result<Commission> {
        if !rib::is_scene(&self.path) {
            return self.read_shot(journal);
        }
        let (frames, delivery) = self.read_rib(journal)?;
        Ok(together(frames, delivery))
    }

    /// As [`Self::read`], except that each frame of a RIB is a run of its own if it goes to the files that it names.
    pub fn runs(&self, journal: &Journal) -> Result<Vec<Commission>> {
        if !rib::is_scene(&self.path) {
            return Ok(vec![self.read_shot(journal)?]);
        }
        let (frames, delivery) = self.read_rib(journal)?;
        let has = |number| {
            frames
                .iter()
                .any(|frame| frame.scene.timeline.frames.contains(number))
        };
        let is_in_range = |part: Frames| has(part.first) && has(part.last);
        let is_one_run = frames.len() == 1
            || !delivery.outputs.is_empty()
            || !delivery.part.is_none_or(is_in_range);
        if is_one_run {
            return Ok(vec![together(frames, delivery)]);
        }
        let part = delivery.part;
        let delivery = Delivery {
            part: None,
            ..delivery
        };
        let is_wanted = |frame: &rib::Frame| {
            part.is_none_or(|part| part.contains(frame.scene.timeline.frames.first))
        };
        let alone = |frame| together(vec![frame], delivery.clone());
        Ok(frames.into_iter().filter(is_wanted).map(alone).collect())
    }

    fn read_rib(&self, journal: &Journal) -> Result<(Vec<rib::Frame>, Delivery)> {
        let flags = &self.flags;
        let size = flags.picture.size.map(|size| size.0);
        let reading = rib::read(&self.path, &flags.preprocessor.options(), size);
        journal.add_inputs(reading.files);
        for warning in reading.warnings {
            journal.tell(warning);
        }
        let mut frames = reading.frames?;
        check_frames_of_rib(&self.path, frames.len(), flags)?;
        for frame in &mut frames {
            flags.apply(&mut frame.scene)?;
            self.stand_ins.supply(&mut frame.scene, journal);
        }
        let delivery = Delivery {
            stem: stem(&self.path),
            title: stem(&self.path),
            ..flags.delivery.clone()
        };
        Ok((frames, delivery))
    }

    /// The shot file, if that is what the path names.
    pub fn shot_file(&self) -> Result<Option<Shot>> {
        let is_shot = files::extension(&self.path) == "toml";
        is_shot.then(|| Shot::read(&self.path)).transpose()
    }

    fn read_shot(&self, journal: &Journal) -> Result<Commission> {
        let path = Some(&self.path).filter(|path| !path.as_os_str().is_empty());
        let is_read = |path: &&PathBuf| named(&self.stand_ins.shaders, path).is_none();
        journal.add_inputs(path.filter(is_read).cloned());
        let (mut scene, shot) = match self.shot_file()? {
            Some(mut shot) => {
                let mut scene = shot.scene()?;
                self.flags.apply(&mut scene)?;
                shot.delivery.overlay(&self.flags.delivery);
                (scene, shot)
            }
            None => {
                let mut shot = self.flags.clone();
                shot.object.shader = shot.object.shader.or(path.cloned());
                (shot.scene()?, shot)
            }
        };
        self.stand_ins.supply(&mut scene, journal);
        let delivery = Delivery {
            stem: stem(shot.lone_shader().unwrap_or(&self.path)),
            title: stem(&self.path),
            ..shot.delivery
        };
        Ok((vec![scene], delivery))
    }
}

impl StandIns {
    fn supply(&self, scene: &mut Scene, journal: &Journal) {
        for warning in &self.warnings {
            journal.tell(warning.clone());
        }
        let mut shaders = Vec::from_iter(scene.lights.iter_mut().flatten());
        for object in &mut scene.objects {
            if let Shape::File(path) = &object.shape
                && let Some(shape) = named(&self.meshes, path)
            {
                object.shape = shape.clone();
            }
            shaders.extend([&mut object.displacement, &mut object.surface]);
            shaders.extend(&mut object.then);
        }
        for shader in shaders {
            if let Some(program) = shader.path().and_then(|path| named(&self.shaders, path)) {
                shader.source = ShaderSource::Compiled(program.clone());
            }
        }
    }
}

/// Flags can make an animation only of a RIB scene that has one frame.
pub fn check_frames_of_rib(path: &Path, count: usize, flags: &Shot) -> Result<()> {
    if count > 1 && flags.frames.is_some() {
        let cause = "this scene has frames of its own, so it takes no `--frames`; `--part` picks some of them";
        return Err(Error::in_file(path, cause));
    }
    Ok(())
}

/// Of two with one name, the later counts.
fn named<'a, T>(all: &'a [(PathBuf, T)], path: &Path) -> Option<&'a T> {
    let found = all.iter().rfind(|(name, _)| name == path);
    found.map(|(_, value)| value)
}

fn stem(path: &Path) -> String {
    path.file_stem()
        .unwrap_or("scene".as_ref())
        .to_string_lossy()
        .into()
}

/// With no output given, a lone frame goes to the files that it names, numbered if flags make an animation of it.
fn together(frames: Vec<rib::Frame>, mut delivery: Delivery) -> Commission {
    if let [frame] = &frames[..]
        && delivery.outputs.is_empty()
    {
        delivery.outputs = frame.outputs.clone();
        delivery.is_named_by_scene = true;
        if frame.scene.timeline.frames.count() > 1 {
            for output in &mut delivery.outputs {
                output.set_extension(format!("####.{}", files::extension(output)));
            }
        }
    }
    (
        frames.into_iter().map(|frame| frame.scene).collect(),
        delivery,
    )
}
