//! The `[test]` table of a shot, which only `rumple test` reads.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::Track;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TestSettings {
    /// By default the first, the middle and the last.
    pub frames: Option<Vec<u32>>,
    /// Whether there is a reference at all; by default there is.
    pub reference: Option<bool>,
    pub picture: bool,
    /// A coarser dicing and a smaller picture than a run of the shot has.
    pub dice: Option<u32>,
    pub size: Option<super::Size>,
    pub tolerance: Option<f32>,
    pub normal_tolerance: Option<f32>,
    pub picture_tolerance: Option<u8>,
    pub closed: bool,
    pub no_folds: bool,
    pub displacement: Option<[f32; 2]>,
    pub loops: bool,
    pub points: Vec<PointCheck>,
}

/// What the vertex nearest to some texture coordinates, or to a position at rest, must hold.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PointCheck {
    pub st: Option<[f32; 2]>,
    pub at: Option<[f32; 3]>,
    /// By default the first.
    pub frame: Option<u32>,
    pub tolerance: Option<f32>,
    /// `P`, `N`, `displacement` or an output, and its value.
    pub expect: BTreeMap<String, Track>,
}
