//! What `run` and the commands like it work on: a shader or a file that describes a scene, and the flags over it.

use std::path::PathBuf;

use clap::Args;

use super::flags::ShotFlags;
use crate::pipeline::Journal;
use crate::scene::{Delivery, Methods, Scene, Shape};
use crate::shot::Shot;
use crate::{Result, files};

#[derive(Args)]
pub struct Subject {
    /// A shader file, the name of a built-in shader, or a shot file that the flags override
    #[arg(value_name = "SHADER|SHOT.toml")]
    pub path: PathBuf,
    /// An OBJ, PLY, STL, glTF or CSV file, or plane, sphere, cylinder, torus or cube, with an optional size, as in
    /// plane:400 [default: plane]
    pub mesh: Option<Shape>,
    #[command(flatten)]
    pub flags: ShotFlags,
}

impl Subject {
    /// The scenes, which are several only if they are the frames of an animation, and the files that are wanted.
    pub fn read(&self, journal: &Journal) -> Result<(Vec<Scene>, Delivery)> {
        journal.add_inputs([self.path.clone()]);
        let shot = match &*files::extension(&self.path) {
            "toml" => Shot::read(&self.path)?,
            _ => Shot::of_shader(&self.path),
        };
        let mut scene = shot.scene(Methods::default())?;
        let named_after = shot
            .object
            .shader
            .as_ref()
            .filter(|_| shot.objects.is_empty())
            .unwrap_or(&self.path);
        let stem = named_after
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        let mut delivery = Delivery {
            stem,
            ..Delivery::default()
        };
        shot.deliver(&mut delivery);

        let mut flags = self.flags.shot();
        flags.object.mesh = self.mesh.clone();
        flags.apply(&mut scene)?;
        flags.deliver(&mut delivery);
        Ok((vec![scene], delivery))
    }
}
