//! Settings that are spelt the same in a flag and in a shot file.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use serde::de::{Deserialize, Deserializer, Error};

use super::track::Moment;
use super::{Literal, Track};
use crate::error::choices;
use crate::geometry::{Primitive, Projection};
use crate::limits;

/// Frames, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frames {
    pub first: u32,
    /// Never before `first`.
    pub last: u32,
}

impl Default for Frames {
    fn default() -> Self {
        Self { first: 1, last: 1 }
    }
}

impl Frames {
    pub fn count(self) -> u32 {
        self.last - self.first + 1
    }

    /// At most `most` of them, evenly spread, with both ends.
    pub fn spread(self, most: u32) -> impl Iterator<Item = u32> {
        let (count, span) = (self.count().min(most), u64::from(self.last - self.first));
        (0..count).map(move |index| {
            self.first + (u64::from(index) * span / u64::from((count - 1).max(1))) as u32
        })
    }
}

impl FromStr for Frames {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (first, last) = text.split_once("..").unwrap_or(("1", text));
        match [first, last].map(|end| end.trim().parse::<u64>()) {
            [Ok(first), Ok(last)] if first <= last && last <= limits::FRAMES.into() => Ok(Self {
                first: first as u32,
                last: last as u32,
            }),
            [Ok(first), Ok(last)] if first <= last => Err(format!(
                "frame {last} is past the limit of {}",
                limits::FRAMES
            )),
            _ => Err(format!(
                "`{text}` is neither a number of frames, such as 60, nor a range, such as 10..20"
            )),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size(pub [u32; 2]);

impl FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let sides = text
            .split_once(['x', 'X', '×', ','])
            .map(|(width, height)| [width, height].map(|side| side.trim().parse::<u64>()));
        match sides {
            Some([Ok(width @ 1..), Ok(height @ 1..)]) => {
                if width.max(height) > limits::PICTURE_SIDE.into()
                    || width * height > limits::PICTURE_PIXELS
                {
                    let (side, all) = (limits::PICTURE_SIDE, limits::PICTURE_PIXELS);
                    return Err(format!(
                        "{text} is past the limit of {side} pixels a side and {all} in all"
                    ));
                }
                Ok(Self([width as u32, height as u32]))
            }
            _ => Err(format!("`{text}` is not a size such as 1280x720")),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum MeshSource {
    Primitive(Primitive, f32),
    File(PathBuf),
}

impl Default for MeshSource {
    fn default() -> Self {
        Self::Primitive(Primitive::Plane, 2.0)
    }
}

impl FromStr for MeshSource {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, size) = text.split_once(':').unwrap_or((text, "2"));
        match Primitive::ALL
            .into_iter()
            .find(|primitive| primitive.name() == name)
        {
            Some(primitive) => match size.parse() {
                Ok(size @ 1e-9..=1e9) => Ok(Self::Primitive(primitive, size)),
                _ => Err(format!(
                    "the size in `{text}` must be a number above zero, within the limit of 1e9"
                )),
            },
            None if text.contains(['.', '/', '\\']) => Ok(Self::File(text.into())),
            None => {
                let known = choices(name, Primitive::ALL.map(Primitive::name));
                Err(format!(
                    "`{text}` is neither a mesh file nor a primitive{known}"
                ))
            }
        }
    }
}

/// A choice of the geometry, by its name.
#[derive(Clone, Copy, Debug)]
pub struct Named<T>(pub T);

impl FromStr for Named<Projection> {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        use Projection::*;
        let all = [
            ("planar", Planar),
            ("cylindrical", Cylindrical),
            ("spherical", Spherical),
            ("box", Box),
        ];
        let found = all
            .into_iter()
            .find(|named| named.0 == text)
            .map(|named| Self(named.1));
        found.ok_or_else(|| {
            format!(
                "there is no projection `{text}`{}",
                choices(text, all.map(|named| named.0))
            )
        })
    }
}

/// What a picture shows in place of the shading.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Show {
    Normals,
    Displacement,
    /// Folded micropolygons and vertices that were not finite.
    Faults,
    Output(String),
}

impl Show {
    pub const NAMES: [&str; 4] = ["normals", "displacement", "folds", "non-finite"];
}

impl FromStr for Show {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Ok(match text {
            "normals" => Self::Normals,
            "displacement" => Self::Displacement,
            "folds" | "non-finite" => Self::Faults,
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
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let named = [
            ("studio", Self::Studio),
            ("sky", Self::Sky),
            ("transparent", Self::Transparent),
        ];
        let numbers = Track::from(text).numbers(Moment {
            frame: 1,
            frames: Frames::default(),
        });
        match (
            named.iter().find(|named| named.0 == text),
            numbers.as_deref(),
        ) {
            (Some(named), _) => Ok(named.1.clone()),
            (_, Ok(&[grey])) => Ok(Self::Color([grey; 3])),
            (_, Ok(&[red, green, blue])) => Ok(Self::Color([red, green, blue])),
            (_, Err(_)) if text.contains('.') => Ok(Self::Map(text.into())),
            _ => Err(format!(
                "`{text}` is no colour such as 0.1,0.2,0.3, picture or name{}",
                choices(text, named.map(|named| named.0))
            )),
        }
    }
}

/// A shot file may give these as numbers too: `frames = 60`, `size = [640, 480]`.
macro_rules! deserialize_as_written {
    ($($setting:ty),*) => {$(
        impl<'de> Deserialize<'de> for $setting {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let track = Track::deserialize(deserializer)?;
                let literal = track.constant().ok_or_else(|| D::Error::custom("this cannot have keyframes"))?;
                literal.to_string().parse().map_err(D::Error::custom)
            }
        }
    )*};
}
deserialize_as_written!(
    Frames,
    Size,
    MeshSource,
    Named<Projection>,
    Show,
    Background
);

impl fmt::Display for Literal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&match self {
            Self::Numbers(numbers) => numbers
                .iter()
                .map(f64::to_string)
                .collect::<Vec<_>>()
                .join(","),
            Self::Text(text) => text.clone(),
            Self::Texts(texts) => texts.join(","),
        })
    }
}
