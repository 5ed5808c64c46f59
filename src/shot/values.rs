//! Reads the values of a shot's keys.

use std::fmt;

use serde::de::{self, Deserialize, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use crate::error::choices;
use crate::geometry::Projection;
use crate::scene::{Background, Frames, Literal, Shape, Show, Size, Track};

/// A choice among a few, by its name.
#[derive(Clone, Copy, Debug)]
pub struct Named<T>(pub T);

impl std::str::FromStr for Named<Projection> {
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
deserialize_as_written!(Frames, Size, Shape, Named<Projection>, Show, Background);

/// For a key that takes one string or a list of them.
pub fn one_or_more<'de, D: Deserializer<'de>, T: From<String>>(
    deserializer: D,
) -> Result<Vec<T>, D::Error> {
    match Track::deserialize(deserializer)?.constant() {
        Some(Literal::Text(text)) => Ok(vec![text.into()]),
        Some(Literal::Texts(texts)) => Ok(texts.into_iter().map(T::from).collect()),
        Some(Literal::Numbers(none)) if none.is_empty() => Ok(Vec::new()),
        _ => Err(de::Error::custom("expected a string or a list of strings")),
    }
}

/// For a key that takes one point or a list of them, each as three numbers or as `"X,Y,Z"`.
pub fn points<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<[f32; 3]>, D::Error> {
    let written = Track::deserialize(deserializer)?
        .constant()
        .map(|literal| literal.to_string());
    let numbers = written.and_then(|text| {
        Track::from(text.as_str())
            .numbers(crate::scene::Moment::STILL)
            .ok()
    });
    match numbers.as_deref().map(<[f32]>::as_chunks) {
        Some((points, [])) => Ok(points.to_vec()),
        _ => Err(de::Error::custom(
            "expected a point such as [0, 1, 0], or a list of them",
        )),
    }
}

struct TrackVisitor;

impl<'de> Visitor<'de> for TrackVisitor {
    type Value = Track;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a number, a string, a list, or keyframes such as { 1 = 0.5, 60 = 2 }")
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<Track, E> {
        self.visit_f64(f64::from(u8::from(value)))
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Track, E> {
        self.visit_f64(value as f64)
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Track, E> {
        let finite = (value as f32)
            .is_finite()
            .then(|| Literal::Numbers(vec![value]).into());
        finite.ok_or_else(|| E::custom("this number is not finite"))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Track, E> {
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut elements: A) -> Result<Track, A::Error> {
        let (mut numbers, mut texts) = (Vec::new(), Vec::new());
        while let Some(element) = elements.next_element()? {
            match constant(element)? {
                Literal::Numbers(more) => numbers.extend(more),
                Literal::Text(text) => texts.push(text),
                Literal::Texts(more) => texts.extend(more),
            }
        }
        match (numbers.is_empty(), texts.is_empty()) {
            (_, true) => Ok(Literal::Numbers(numbers).into()),
            (true, false) => Ok(Literal::Texts(texts).into()),
            (false, false) => Err(de::Error::custom(
                "a list holds numbers or strings, not both",
            )),
        }
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Track, A::Error> {
        let mut keys: Vec<(u32, Literal)> = Vec::new();
        let mut eased = false;
        while let Some(key) = entries.next_key::<String>()? {
            match key.parse::<u32>() {
                Ok(frame) if keys.iter().any(|known| known.0 == frame) => {
                    return Err(de::Error::custom(format!("frame {frame} has two keys")));
                }
                Ok(frame) => keys.push((frame, constant(entries.next_value()?)?)),
                Err(_) if key == "ease" => eased = entries.next_value()?,
                Err(_) => {
                    let hint = choices(&key, ["ease", "a frame number"]);
                    return Err(de::Error::custom(format!(
                        "`{key}` is not a keyframe{hint}"
                    )));
                }
            }
        }
        Track::keyed(keys, eased).ok_or_else(|| de::Error::custom("there is no keyframe here"))
    }
}

fn constant<E: de::Error>(track: Track) -> Result<Literal, E> {
    track.constant().ok_or_else(|| {
        E::custom("keyframes are whole numbers, and go round the whole value, not inside it")
    })
}

impl<'de> Deserialize<'de> for Track {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(TrackVisitor)
    }
}
