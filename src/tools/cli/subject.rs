//! What `run` and the commands like it work on: a shader or a file that describes a scene, and the flags over it.

use std::path::PathBuf;

use clap::{Arg, Args};

use crate::Result;
use crate::pipeline::{Commission, Journal, RunRequest};
use crate::scene::Shape;
use crate::scene::shot::Shot;

#[derive(Args)]
pub struct Subject {
    /// A shader file, the name of a built-in shader, or a shot file or RIB scene that the flags override
    #[arg(value_name = "SHADER|SHOT.toml|SCENE.rib")]
    pub path: PathBuf,
    /// An OBJ, PLY, STL, 3MF, glTF or CSV file, or plane, sphere, cylinder, torus or cube, with an optional size, as in
    /// plane:400 [default: plane]
    pub mesh: Option<Shape>,
    #[command(flatten)]
    pub flags: ShotFlags,
}

#[derive(Args)]
#[command(mut_args = hidden_unless_everyday, mut_args = taking_negative_numbers)]
// The help has its headings in the order of their first flags, and naming a flag here moves it to the end.
#[command(
    mut_arg("time", |flag| flag),
    mut_arg("frames", |flag| flag),
    mut_arg("fps", |flag| flag)
)]
#[command(mut_arg("part", |flag| flag), mut_arg("lights", |flag| flag))]
#[command(mut_arg("report", |flag| flag), mut_arg("strict", |flag| flag))]
pub struct ShotFlags {
    #[command(flatten)]
    pub shot: Shot,
    /// Leave out all shadows
    #[arg(long, conflicts_with = "shadows", help_heading = "Picture")]
    no_shadows: bool,
}

/// The flags that `-h` lists, so that it fits a screen. `--help` lists them all.
const EVERYDAY_FLAGS: [&str; 12] = [
    "output", "params", "dice", "edge", "only", "simplify", "bake", "frames", "size", "surface",
    "show", "orbit",
];

fn hidden_unless_everyday(argument: Arg) -> Arg {
    let is_grouped = argument.get_help_heading().is_some();
    let is_everyday = EVERYDAY_FLAGS.contains(&argument.get_id().as_str());
    argument.hide_short_help(is_grouped && !is_everyday)
}

/// Even where one is out of range, since it would otherwise be refused as an unknown flag.
fn taking_negative_numbers(argument: Arg) -> Arg {
    let takes_values = takes_values(&argument);
    argument.allow_negative_numbers(takes_values)
}

pub fn takes_values(argument: &Arg) -> bool {
    let counts = argument.get_num_args();
    argument.get_action().takes_values() && counts.is_none_or(|counts| counts.takes_values())
}

impl ShotFlags {
    /// Whether they ask for any file to be written.
    pub fn name_files(&self) -> bool {
        let Shot {
            delivery, object, ..
        } = &self.shot;
        !delivery.outputs.is_empty() || delivery.report.is_some() || !object.asset.maps().is_empty()
    }
}

impl Subject {
    pub fn request(&self) -> RunRequest {
        let mut flags = self.flags.shot.clone();
        if self.flags.no_shadows {
            flags.picture.shadows = Some(false);
        }
        flags.object.mesh = self.mesh.clone();
        RunRequest {
            path: self.path.clone(),
            flags,
            ..RunRequest::default()
        }
    }

    /// Everything as one run.
    pub fn read(&self, journal: &Journal) -> Result<Commission> {
        self.request().read(journal)
    }
}
