//! The files that a run writes.

use std::path::{Path, PathBuf};

use super::{Frames, Session, Shot, Wanted};
use crate::files::{self, Draft};
use crate::formats::{
    MorphAnimation, OutputKind, PictureAnimation, holds_animation, output_kind, write_mesh,
    write_picture,
};
use crate::geometry::Mesh;
use crate::render::Picture;
use crate::{Error, Result};

enum Animation {
    Mesh(MorphAnimation),
    Picture(PictureAnimation),
}

struct Output {
    path: PathBuf,
    kind: OutputKind,
    /// It holds all the frames. It starts with the first, so a run that fails before then makes nothing.
    is_animation: bool,
    animation: Option<Animation>,
}

pub struct Outputs {
    outputs: Vec<Output>,
    frames: Frames,
    fps: f32,
}

/// The path with the frame's number in place of the last run of `#` in its file name.
fn numbered(path: &Path, frame: u32) -> PathBuf {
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

impl Outputs {
    pub fn new(shot: &Shot) -> Result<Self> {
        let stem = shot
            .shader
            .as_deref()
            .and_then(Path::file_stem)
            .unwrap_or_default()
            .to_string_lossy();
        let default = [PathBuf::from(format!(
            "{stem}{}.png",
            if shot.frames.count() > 1 { ".####" } else { "" }
        ))];
        let output = |path: &PathBuf| {
            let (kind, is_animation) = (
                output_kind(path)?,
                shot.frames.count() > 1 && numbered(path, 0) == *path,
            );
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
                    "this holds one frame; put #### in its name to get a file for each",
                ));
            }
            Ok(Output {
                path: path.clone(),
                kind,
                is_animation,
                animation: None,
            })
        };
        let outputs = if shot.output.is_empty() {
            &default[..]
        } else {
            &shot.output
        }
        .iter()
        .map(output)
        .collect::<Result<_>>()?;
        Ok(Self {
            outputs,
            frames: shot.part.unwrap_or(shot.frames),
            fps: shot.fps() as f32,
        })
    }

    pub fn wanted(&self) -> Wanted {
        let is_picture = |output: &Output| output.kind == OutputKind::Picture;
        let vertices = Wanted::MESHES
            .vertices
            .filter(|_| !self.outputs.iter().all(is_picture));
        Wanted {
            vertices,
            pictures: self.outputs.iter().any(is_picture),
        }
    }

    pub fn paths(&self, frame: u32) -> impl Iterator<Item = PathBuf> {
        self.outputs
            .iter()
            .map(move |output| numbered(&output.path, frame))
    }

    /// The files that this frame completes.
    pub fn write(
        &mut self,
        frame: u32,
        mesh: &Mesh,
        picture: Option<&Picture>,
    ) -> Result<Vec<Draft>> {
        let (mut drafts, count) = (Vec::new(), self.frames.count() as usize);
        for Output {
            path,
            kind,
            is_animation,
            animation,
        } in &mut self.outputs
        {
            let picture = picture.filter(|_| *kind == OutputKind::Picture);
            if !*is_animation {
                let path = numbered(path, frame);
                drafts.push(picture.map_or_else(
                    || write_mesh(&path, mesh),
                    |picture| write_picture(&path, picture),
                )?);
                continue;
            }
            let mut started = match (animation.take(), picture) {
                (Some(started), _) => started,
                (None, Some(_)) => {
                    Animation::Picture(PictureAnimation::new(path, count, self.fps)?)
                }
                (None, None) => Animation::Mesh(MorphAnimation::new(path, count, self.fps)?),
            };
            match (&mut started, picture) {
                (Animation::Picture(animation), Some(picture)) => animation.push(picture)?,
                (Animation::Mesh(animation), _) => animation.push(mesh)?,
                (Animation::Picture(_), None) => {}
            }
            match started {
                _ if frame < self.frames.last => *animation = Some(started),
                Animation::Picture(whole) => drafts.push(whole.finish()?),
                Animation::Mesh(whole) => drafts.push(whole.finish()?),
            }
        }
        Ok(drafts)
    }
}

impl Session<'_> {
    /// Refuses to write over a file that the run has read.
    pub fn protect_inputs(&self, outputs: impl IntoIterator<Item = PathBuf>) -> Result<()> {
        for output in outputs {
            let real = files::resolved(&output);
            if real.exists()
                && self
                    .inputs()
                    .iter()
                    .any(|input| files::resolved(input) == real)
            {
                return Err(Error::in_file(
                    &output,
                    "this is one of the inputs, so it is not overwritten",
                ));
            }
        }
        Ok(())
    }
}
