//! The files that a run writes.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::formats::{
    Model, MorphAnimation, OutputKind, PictureAnimation, Written, holds_animation, output_kind,
    write_models, write_picture,
};
use crate::pipeline::Journal;
use crate::scene::{Delivery, Frames, Scene};
use crate::support::files::{self, Draft};
use crate::support::picture::Picture;
use crate::{Error, Result};

struct OutputFile<Animation> {
    path: PathBuf,
    /// It holds all the frames.
    is_animation: bool,
    /// It starts with the first frame, so a run that fails before then makes nothing.
    animation: Option<Animation>,
}

pub struct OutputFiles {
    meshes: Vec<OutputFile<MorphAnimation>>,
    pictures: Vec<OutputFile<PictureAnimation>>,
    /// The frames that this run makes, in order.
    pub frames: Vec<u32>,
    /// Whether the one frame of this run is taken out of an animation, and the files need no number for it.
    is_excerpt: bool,
    fps: f32,
    /// The name of the shot, for what needs a name and has none.
    pub title: String,
    /// The files of the first frame, and the report.
    first_names: Vec<PathBuf>,
    /// Every file that has been drafted, by its one absolute name.
    admitted: BTreeSet<PathBuf>,
}

/// The path with the frame's number in place of the last run of `#` in its file name.
pub fn numbered(path: &Path, frame: u32) -> PathBuf {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let Some(end) = name.rfind('#').map(|last| last + 1) else {
        return path.to_owned();
    };
    let start = name[..end].trim_end_matches('#').len();
    path.with_file_name(format!(
        "{}{frame:0width$}{}",
        &name[..start],
        &name[end..],
        width = end - start
    ))
}

impl<Animation> OutputFile<Animation> {
    fn new(path: &Path, has_several_frames: bool) -> Result<Self> {
        let is_animation = has_several_frames && numbered(path, 0) == *path;
        let is_meant_as_pattern = ["%d", "%0", "##", "$F"]
            .iter()
            .any(|mark| path.to_string_lossy().contains(mark));
        if is_animation && is_meant_as_pattern {
            return Err(Error::in_file(
                path,
                "the frame number is written as #### in the file's own name",
            ));
        } else if is_animation && !holds_animation(path) {
            return Err(Error::in_file(
                path,
                "there are several frames, and this format holds one; put #### in its name for the frame's number",
            ));
        }
        Ok(Self {
            path: path.to_owned(),
            is_animation,
            animation: None,
        })
    }
}

impl OutputFiles {
    /// With no output given there is a picture, unless the scenes `write_maps`.
    pub fn new(scenes: &[Scene], delivery: &Delivery, write_maps: bool) -> Result<Self> {
        let all: Vec<u32> = scenes
            .iter()
            .map(|scene| scene.timeline.frames)
            .flat_map(|frames| frames.first..=frames.last)
            .collect();
        let is_excerpt = all.len() > 1 && delivery.is_one_frame;
        let has_several_frames = all.len() > 1 && !is_excerpt;
        let mut outputs = Self {
            meshes: Vec::new(),
            pictures: Vec::new(),
            frames: frames_of_part(all, Scene::frames_of(scenes), delivery)?,
            is_excerpt,
            fps: scenes
                .first()
                .map_or(1.0, |scene| scene.timeline.fps as f32),
            title: delivery.title.clone(),
            first_names: Vec::new(),
            admitted: BTreeSet::new(),
        };
        let mut paths = delivery.outputs.clone();
        if paths.is_empty() && !write_maps {
            let number = if has_several_frames { ".####" } else { "" };
            paths.push(format!("{}{number}.png", delivery.stem).into());
        }
        for path in &paths {
            match output_kind(path)? {
                OutputKind::Picture => outputs
                    .pictures
                    .push(OutputFile::new(path, has_several_frames)?),
                _ => outputs
                    .meshes
                    .push(OutputFile::new(path, has_several_frames)?),
            }
        }
        let first = outputs.frames.first().copied().unwrap_or(1);
        let of_first_frame = paths.iter().map(|path| numbered(path, first));
        outputs.first_names = of_first_frame
            .chain(delivery.report_file().map(Path::to_owned))
            .collect();
        // Two outputs of one name are refused before any work is done.
        let mut names = BTreeSet::new();
        for path in &outputs.first_names {
            claim(&mut names, path)?;
        }
        Ok(outputs)
    }

    /// Refuses early what [`Self::admit`] would refuse, as far as the inputs are known.
    pub fn protect_inputs(&self, journal: &Journal) -> Result<()> {
        journal.protect_inputs(self.first_names.iter().cloned())
    }

    pub fn has_pictures(&self) -> bool {
        !self.pictures.is_empty()
    }

    /// Of the meshes and the tables, as they were given. An excerpt's are numbered, since it must be made as they are.
    pub fn mesh_paths(&self) -> Vec<PathBuf> {
        let path = |OutputFile { path, .. }: &OutputFile<_>| match self.is_excerpt {
            true => path.with_extension(format!("#.{}", files::extension(path))),
            false => path.clone(),
        };
        self.meshes.iter().map(path).collect()
    }

    pub fn is_last(&self, frame: u32) -> bool {
        self.frames.last() == Some(&frame)
    }

    /// The picture files that this frame completes.
    pub fn write_picture(&mut self, frame: u32, picture: &Picture) -> Result<Vec<Draft>> {
        let is_last = self.is_last(frame);
        let mut drafts = Vec::new();
        for output in &mut self.pictures {
            if !output.is_animation {
                drafts.push(write_picture(&numbered(&output.path, frame), picture)?);
                continue;
            }
            let start = || PictureAnimation::new(&output.path, self.frames.len(), self.fps);
            let mut animation = output.animation.take().map_or_else(start, Ok)?;
            animation.push(picture)?;
            match is_last {
                true => drafts.push(animation.finish()?),
                false => output.animation = Some(animation),
            }
        }
        Ok(drafts)
    }

    /// The mesh files that this frame completes. With `has_skins`, the animations are left to [`Self::write_skins`].
    pub fn write_models(
        &mut self,
        frame: u32,
        models: &[Model],
        has_skins: bool,
    ) -> Result<Written> {
        let is_last = self.is_last(frame);
        let mut all = Written::default();
        for output in &mut self.meshes {
            if output.is_animation && has_skins {
                continue;
            } else if !output.is_animation {
                let written = write_models(&numbered(&output.path, frame), models)?;
                all.drafts.extend(written.drafts);
                all.notes.extend(written.notes);
                continue;
            }
            let start = || MorphAnimation::new(&output.path, self.frames.len(), self.fps);
            let mut animation = output.animation.take().map_or_else(start, Ok)?;
            all.notes.extend(animation.push_models(models)?);
            match is_last {
                true => all.drafts.push(animation.finish()?),
                false => output.animation = Some(animation),
            }
        }
        Ok(all)
    }

    /// Writes the animations at once, from models whose bones hold every frame.
    pub fn write_skins(&self, models: &[Model], all: &mut Written) -> Result<()> {
        for output in self.meshes.iter().filter(|output| output.is_animation) {
            let written = write_models(&output.path, models)?;
            all.drafts.extend(written.drafts);
            all.notes.extend(written.notes);
        }
        Ok(())
    }

    /// Fails if one of the drafts would replace an input or another output.
    pub fn admit(&mut self, drafts: &[Draft], journal: &Journal) -> Result<()> {
        journal.protect_inputs(drafts.iter().map(|draft| draft.destination().to_owned()))?;
        for draft in drafts {
            claim(&mut self.admitted, draft.destination())?;
        }
        Ok(())
    }
}

fn frames_of_part(mut frames: Vec<u32>, all: Frames, delivery: &Delivery) -> Result<Vec<u32>> {
    if let Some(part) = delivery.part {
        if !(frames.contains(&part.first) && frames.contains(&part.last)) {
            return Err(Error::new(format!(
                "`part` is {part}, but the frames are {all}"
            )));
        }
        frames.retain(|&frame| part.contains(frame));
    }
    Ok(frames)
}

fn claim(names: &mut BTreeSet<PathBuf>, path: &Path) -> Result<()> {
    match names.insert(files::resolved(path)) {
        true => Ok(()),
        false => Err(Error::in_file(
            path,
            "two outputs have this name, and one would replace the other",
        )),
    }
}
