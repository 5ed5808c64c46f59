//! Values as they are written, and how they change over the frames.

use std::fmt;

use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

use super::Frames;
use crate::error::choices;

/// What it means depends on the type of the parameter that takes it.
#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Numbers(Vec<f64>),
    /// Numbers too, as in `0,1,2` and `1..4`, where numbers are wanted.
    Text(String),
    Texts(Vec<String>),
}

/// A value at each frame.
#[derive(Clone, Debug, PartialEq)]
pub struct Track {
    /// By frame, in order. Never empty.
    keys: Vec<(f64, Literal)>,
    eased: bool,
    /// Whether it was written as keyframes.
    keyed: bool,
}

impl From<Literal> for Track {
    fn from(literal: Literal) -> Self {
        Self {
            keys: vec![(1.0, literal)],
            eased: false,
            keyed: false,
        }
    }
}

impl From<&str> for Track {
    fn from(text: &str) -> Self {
        Literal::Text(text.into()).into()
    }
}

/// A frame among the frames of a shot.
#[derive(Clone, Copy, Debug)]
pub struct Moment {
    pub frame: u32,
    pub frames: Frames,
}

impl Moment {
    /// From 0 at the first frame to 1 at the last.
    pub fn progress(self) -> f64 {
        let Frames { first, last } = self.frames;
        (f64::from(self.frame.saturating_sub(first)) / f64::from((last - first).max(1))).min(1.0)
    }

    /// Reads `0.5`, `0,1,2` or `A..B`.
    pub fn numbers(self, text: &str) -> Result<Vec<f64>, String> {
        match text.split_once("..") {
            Some((from, to)) => blend(&list(from)?, &list(to)?, self.progress()),
            None => list(text),
        }
    }
}

fn list(text: &str) -> Result<Vec<f64>, String> {
    let words = text
        .split(|c: char| c.is_whitespace() || ",()[]{}".contains(c))
        .filter(|word| !word.is_empty());
    let number = |word: &str| {
        word.parse()
            .ok()
            .filter(|number: &f64| (*number as f32).is_finite())
    };
    words
        .map(|word| number(word).ok_or_else(|| format!("`{word}` is not a number")))
        .collect()
}

/// One number goes with every number of the other side.
pub fn blend(from: &[f64], to: &[f64], t: f64) -> Result<Vec<f64>, String> {
    let count = from.len().max(to.len());
    if [from, to]
        .iter()
        .any(|side| side.len() != count && side.len() != 1)
    {
        return Err(format!(
            "{} numbers cannot turn into {}",
            from.len(),
            to.len()
        ));
    }
    let mix = |(&a, &b): (&f64, &f64)| if a == b { a } else { a * (1.0 - t) + b * t };
    Ok(from
        .iter()
        .cycle()
        .zip(to.iter().cycle())
        .take(count)
        .map(mix)
        .collect())
}

impl Track {
    pub fn constant(mut self) -> Option<Literal> {
        self.keys.pop().filter(|_| !self.keyed).map(|key| key.1)
    }

    pub fn keyframes(&self) -> impl Iterator<Item = u32> {
        self.keys
            .iter()
            .filter(|_| self.keyed)
            .map(|key| key.0 as u32)
    }

    /// Whether it is written as `A..B`.
    pub fn is_range(&self) -> bool {
        matches!(&self.keys[..], [(_, Literal::Text(text))] if text.split_once("..").is_some_and(|(from, _)| !from.is_empty() && list(from).is_ok()))
    }

    /// The keys on either side of a frame, and how far it is from the first to the second.
    pub fn around(&self, moment: Moment) -> (&Literal, &Literal, f64) {
        let frame = f64::from(moment.frame);
        let next = self.keys.partition_point(|key| key.0 <= frame);
        let (before, after) = (
            &self.keys[next.saturating_sub(1)],
            &self.keys[next.min(self.keys.len() - 1)],
        );
        let t = if after.0 > before.0 {
            (frame - before.0) / (after.0 - before.0)
        } else {
            0.0
        };
        (
            &before.1,
            &after.1,
            if self.eased {
                t * t * (3.0 - 2.0 * t)
            } else {
                t
            },
        )
    }

    pub fn numbers(&self, moment: Moment) -> Result<Vec<f32>, String> {
        let read = |literal: &Literal| match literal {
            Literal::Numbers(numbers) => Ok(numbers.clone()),
            Literal::Text(text) => moment.numbers(text),
            Literal::Texts(_) => Err("these are strings, and numbers are wanted".to_owned()),
        };
        let (before, after, t) = self.around(moment);
        Ok(blend(&read(before)?, &read(after)?, t)?
            .into_iter()
            .map(|number| number as f32)
            .collect())
    }

    pub fn exactly<const N: usize>(&self, moment: Moment) -> Result<[f32; N], String> {
        self.numbers(moment)?
            .try_into()
            .map_err(|given: Vec<_>| format!("it takes {N} numbers, not {}", given.len()))
    }

    /// Strings do not blend: each holds until the next key.
    pub fn texts(&self, moment: Moment, is_array: bool) -> Result<Vec<String>, String> {
        match self.around(moment).0 {
            Literal::Text(text) if is_array => Ok(text.split(',').map(String::from).collect()),
            Literal::Text(text) => Ok(vec![text.clone()]),
            Literal::Texts(texts) => Ok(texts.clone()),
            Literal::Numbers(_) => Err("a string is wanted, so put it in quotes".into()),
        }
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
        let mut track = Track {
            keys: Vec::new(),
            eased: false,
            keyed: true,
        };
        while let Some(key) = entries.next_key::<String>()? {
            match key.parse::<u32>() {
                Ok(frame) if track.keyframes().any(|known| known == frame) => {
                    return Err(de::Error::custom(format!("frame {frame} has two keys")));
                }
                Ok(frame) => track
                    .keys
                    .push((frame.into(), constant(entries.next_value()?)?)),
                Err(_) if key == "ease" => track.eased = entries.next_value()?,
                Err(_) => {
                    let hint = choices(&key, ["ease", "a frame number"]);
                    return Err(de::Error::custom(format!(
                        "`{key}` is not a keyframe{hint}"
                    )));
                }
            }
        }
        track.keys.sort_by(|a, b| a.0.total_cmp(&b.0));
        if track.keys.is_empty() {
            Err(de::Error::custom("there is no keyframe here"))
        } else {
            Ok(track)
        }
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
