//! The camera, and how pictures are drawn.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use super::settings::keys::table;
use super::settings::{BadValue, Given, settings, values};
use super::{Moment, Track};
use crate::render::{Camera, Film};
use crate::support::limits;

settings! {
    #[derive(clap::Args)]
    #[command(next_help_heading = "Picture")]
    pub struct PictureSettings {
        /// In pixels [default: 1280x720]
        #[arg(long, value_name = "WxH")]
        size: Option<Size> = values::setting,
        /// Let the key light cast shadows, even in a RIB scene that asks for none
        #[arg(long, num_args = 0, default_missing_value = "true")]
        shadows: Option<bool> = values::truth,
        /// studio, sky, transparent, R,G,B or a latitude-longitude picture [default: studio]
        #[arg(long, value_name = "WHAT")]
        background: Option<Background> = values::setting,
        /// Paint normals, displacement, folds, intersections, dicing or a variable in place of the shading
        #[arg(long, value_name = "WHAT")]
        show: Option<Show> = values::setting,
        /// With =false, a picture in false colour has no legend
        #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
        legend: Option<bool> = values::truth,
        /// Samples along each side of a pixel, 1 to 8 [default: 3]
        #[arg(long, value_name = "N")]
        samples: Option<u32> = values::whole,
        #[command(flatten)]
        camera: CameraSettings = |value| table(value, CameraSettings::from_keys),
    }
    beside {
        #[arg(skip)]
        film: Film,
    }
}

impl PictureSettings {
    /// Lays the settings that `given` has over these.
    pub fn apply(&mut self, given: &Self) {
        if given.camera.orbit.is_some() {
            self.camera.eye = None;
        }
        self.overlay(given);
    }

    /// Passes each path through `anchored`, which makes it relative to the shot.
    pub fn anchor_paths(&mut self, anchored: impl Fn(&Path) -> PathBuf) {
        if let Some(Background::Map(path)) = &mut self.background {
            *path = anchored(path);
        }
    }

    /// The first setting that makes no sense.
    pub fn fault(&self) -> Option<&'static str> {
        let is_wrong = self
            .samples
            .is_some_and(|samples| !(1..=8).contains(&samples));
        is_wrong.then_some("`samples` must be from 1 to 8")
    }

    pub fn size(&self) -> [u32; 2] {
        self.size.map_or([1280, 720], |size| size.0)
    }
}

settings! {
    #[derive(clap::Args)]
    #[command(next_help_heading = "Camera")]
    pub struct CameraSettings {
        /// Where the camera is [default: where it frames the mesh]
        #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true)]
        eye: Option<Track> = values::track,
        /// What it looks at
        #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true)]
        target: Option<Track> = values::track,
        /// The top of the picture [default: 0,1,0]
        #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true)]
        up: Option<Track> = values::track,
        /// From the bottom of the picture to its top [default: 35]
        #[arg(long, value_name = "DEGREES")]
        fov: Option<Track> = values::track,
        /// With no --eye: degrees round the mesh from +Z, and above it [default: 25,28]
        #[arg(long, value_name = "ROUND,ABOVE", allow_hyphen_values = true)]
        orbit: Option<Track> = values::track,
        /// Magnify the view
        #[arg(long, value_name = "FACTOR")]
        zoom: Option<Track> = values::track,
    }
    beside {
        /// A whole camera. `fov` and `zoom` change it, and any other setting takes its place.
        #[arg(skip)]
        lens: Option<Camera>,
    }
}

impl CameraSettings {
    /// Whether it is told where to stand, and so does not frame the scene.
    pub fn is_placed(&self) -> bool {
        self.eye.is_some() || self.lens_in_use().is_some()
    }

    pub fn lens_in_use(&self) -> Option<Camera> {
        let moves = [&self.eye, &self.target, &self.up, &self.orbit];
        self.lens
            .filter(|_| moves.iter().all(|track| track.is_none()))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size(pub [u32; 2]);

impl FromStr for Size {
    type Err = BadValue;

    fn from_str(text: &str) -> Result<Self, BadValue> {
        let sides = text
            .split_once(['x', 'X', '×', ','])
            .map(|(width, height)| [width, height].map(|side| side.trim().parse::<u64>()));
        match sides {
            Some([Ok(width @ 1..), Ok(height @ 1..)]) => {
                if width.max(height) > limits::PICTURE_SIDE.into()
                    || width * height > limits::PICTURE_PIXELS
                {
                    let side = limits::PICTURE_SIDE;
                    let all = limits::PICTURE_PIXELS;
                    return Err(BadValue::PastLimit(
                        text.into(),
                        format!("{side} pixels a side and {all} in all"),
                    ));
                }
                Ok(Self([width as u32, height as u32]))
            }
            _ => Err(BadValue::NotA(text.into(), "a size such as 1280x720")),
        }
    }
}

/// What a picture shows in place of the shading.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Show {
    Normals,
    Displacement,
    /// Folded micropolygons and vertices that were not finite.
    Faults,
    /// Triangles that cross another of the same object.
    Intersections,
    /// Each triangle in a shade of its own.
    Dicing,
    Output(String),
}

impl Show {
    pub const NAMES: [&str; 6] = [
        "normals",
        "displacement",
        "folds",
        "non-finite",
        "intersections",
        "dicing",
    ];
}

impl FromStr for Show {
    type Err = BadValue;

    fn from_str(text: &str) -> Result<Self, BadValue> {
        Ok(match text {
            "normals" => Self::Normals,
            "displacement" => Self::Displacement,
            "folds" | "non-finite" => Self::Faults,
            "intersections" => Self::Intersections,
            "dicing" => Self::Dicing,
            output => Self::Output(output.into()),
        })
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Background {
    /// A dark gradient.
    #[default]
    Studio,
    Sky,
    Transparent,
    /// Linear.
    Color([f32; 3]),
    /// A latitude-longitude picture.
    Map(PathBuf),
}

impl FromStr for Background {
    type Err = BadValue;

    fn from_str(text: &str) -> Result<Self, BadValue> {
        let named = [
            ("studio", Self::Studio),
            ("sky", Self::Sky),
            ("transparent", Self::Transparent),
        ];
        let numbers = Track::from(text).numbers(Moment::STILL);
        match (
            named.iter().find(|named| named.0 == text),
            numbers.as_deref(),
        ) {
            (Some(named), _) => Ok(named.1.clone()),
            (_, Ok(&[grey])) => Ok(Self::Color([grey; 3])),
            (_, Ok(&[red, green, blue])) => Ok(Self::Color([red, green, blue])),
            (_, Err(_)) if text.contains('.') => Ok(Self::Map(text.into())),
            _ => Err(BadValue::NotA(
                text.into(),
                "a background; give studio, sky, transparent, a colour such as 1,1,1, or a picture's file",
            )),
        }
    }
}
