//! What a run measured.

use std::path::PathBuf;
use std::time::Instant;

use serde::Serialize;

use super::Frame;
use crate::eval::Profile;
use crate::geometry::Dicing;

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Seconds {
    pub compile: f64,
    pub load: f64,
    pub dice: f64,
    pub shade: f64,
    pub weld: f64,
    pub render: f64,
    pub write: f64,
}

impl Seconds {
    pub fn time<T>(total: &mut f64, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = work();
        *total += start.elapsed().as_secs_f64();
        result
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Extent {
    pub min: f32,
    pub max: f32,
}

#[derive(Clone, Debug, Serialize)]
pub struct FrameReport {
    pub frame: u32,
    pub time: f32,
    pub folded: u64,
    pub non_finite: u64,
    pub displacement: Extent,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum DicingReport {
    Dice(u32),
    Edge(f32),
    /// Pixels along a micropolygon.
    Micropolygon(f32),
}

/// Sizes are of the largest frame, and faults are summed over the frames.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Report {
    pub vertices: usize,
    pub triangles: usize,
    pub open_edges: u64,
    pub folded: u64,
    pub non_finite: u64,
    pub displacement: Extent,
    pub dicing: Option<DicingReport>,
    pub warnings: usize,
    pub outputs: Vec<String>,
    pub seconds: Seconds,
    pub frames: Vec<FrameReport>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub profile: Option<Profile>,
}

impl Report {
    pub(super) fn add(&mut self, frame: &Frame, time: f32) -> &FrameReport {
        let (health, mesh) = (frame.displaced.health, &frame.displaced.mesh);
        let displacement = Extent {
            min: health.min_displacement,
            max: health.max_displacement,
        };
        let before = if self.frames.is_empty() {
            displacement
        } else {
            self.displacement
        };
        self.displacement = Extent {
            min: before.min.min(displacement.min),
            max: before.max.max(displacement.max),
        };
        if mesh.positions.len() > self.vertices {
            (self.vertices, self.triangles) = (mesh.positions.len(), mesh.topology.triangles.len());
            self.open_edges = frame.diced.open_edges();
            self.dicing = (self.triangles > 0).then(|| match frame.diced.dicing() {
                Dicing::Rate(rate) => DicingReport::Dice(rate),
                Dicing::Edge(length) => DicingReport::Edge(length),
                Dicing::Camera(view) => DicingReport::Micropolygon(view.micropolygon_pixels),
            });
        }
        self.folded += health.folded;
        self.non_finite += health.non_finite;
        self.frames.push(FrameReport {
            frame: frame.number,
            time,
            folded: health.folded,
            non_finite: health.non_finite,
            displacement,
        });
        &self.frames[self.frames.len() - 1]
    }

    pub(super) fn add_outputs(&mut self, paths: Vec<PathBuf>) {
        self.outputs
            .extend(paths.iter().map(|path| path.display().to_string()));
    }
}
