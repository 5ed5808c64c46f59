//! An animated GLB: the first frame is the mesh, and each later one a morph target that is at full weight in its turn.

use std::io;
use std::path::Path;

use glam::Vec3;
use serde_json::json;

use super::write::{Layout, check_size, unit_normal, write_floats};
use crate::Result;
use crate::files::Draft;
use crate::formats::merge::merged;
use crate::formats::model::Model;
use crate::formats::writing::Output;
use crate::geometry::Mesh;

pub struct MorphAnimation {
    frames: usize,
    fps: f32,
    started: Option<Started>,
    out: Output,
    draft: Draft,
}

struct Started {
    layout: Layout,
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    /// The accessor for the positions of each frame still to come.
    targets: std::vec::IntoIter<usize>,
}

impl MorphAnimation {
    pub fn new(path: &Path, frames: usize, fps: f32) -> Result<Self> {
        let (draft, out) = Draft::create(path)?;
        // Every frame has a weight for every target.
        check_size((frames as u64).saturating_pow(2).saturating_mul(4))
            .map_err(|cause| draft.failure(cause))?;
        Ok(Self {
            frames,
            fps,
            started: None,
            out,
            draft,
        })
    }

    /// The first frame fails if the whole animation would be too large.
    pub fn push(&mut self, mesh: &Mesh) -> Result<()> {
        match &mut self.started {
            None => self.start(mesh).map(|started| self.started = Some(started)),
            Some(started) => started.push(&mut self.out, mesh),
        }
        .map_err(|cause| self.draft.failure(cause))
    }

    /// Every frame has the same models, with the same vertices. Gives notes on what the file cannot hold.
    pub fn push_models(&mut self, models: &[Model]) -> Result<Vec<String>> {
        self.push(&merged(models)).map(|()| Vec::new())
    }

    pub fn finish(mut self) -> Result<Draft> {
        match self.started {
            Some(started) if started.targets.len() == 0 => started.layout.finish(&mut self.out),
            _ => Err(io::Error::other("frames are missing")),
        }
        .map_err(|cause| self.draft.failure(cause))?;
        Ok(self.draft)
    }

    fn start(&mut self, mesh: &Mesh) -> io::Result<Started> {
        let (frames, fps, out) = (self.frames, self.fps, &mut self.out);
        let target_count = frames.saturating_sub(1);
        let time = |frame: usize| frame as f32 / fps;
        let mut layout = Layout::new(mesh)?;
        let mut targets = Vec::new();
        if target_count > 0 {
            let (times, weights) = (
                layout.add_floats(frames),
                layout.add_floats(frames * target_count),
            );
            layout.set_bounds(times, &[0.0], &[time(target_count)]);
            layout.root["animations"] = json!([{
                "name": "rumple",
                "samplers": [{ "input": times, "output": weights, "interpolation": "LINEAR" }],
                "channels": [{ "sampler": 0, "target": { "node": 0, "path": "weights" } }],
            }]);
            targets.resize_with(target_count, || {
                [
                    layout.add_vertex_data(mesh, 3),
                    layout.add_vertex_data(mesh, 3),
                ]
            });
            let described = &mut layout.root["meshes"][0];
            described["primitives"][0]["targets"] = targets
                .iter()
                .map(|[positions, normals]| json!({ "POSITION": positions, "NORMAL": normals }))
                .collect();
            described["extras"]["targetNames"] =
                (2..=frames).map(|frame| format!("frame {frame}")).collect();
        }
        layout.reserve(out)?;
        layout.write_mesh(out, mesh)?;
        if target_count > 0 {
            write_floats(out, frames, |frame| [time(frame)])?;
            write_floats(out, frames * target_count, |k| {
                [f32::from(k / target_count == k % target_count + 1)]
            })?;
        }
        Ok(Started {
            layout,
            positions: mesh.positions.clone(),
            normals: (0..mesh.positions.len())
                .map(|vertex| unit_normal(mesh, vertex))
                .collect(),
            targets: targets
                .iter()
                .map(|[positions, _]| *positions)
                .collect::<Vec<_>>()
                .into_iter(),
        })
    }
}

impl Started {
    fn push(&mut self, out: &mut Output, mesh: &Mesh) -> io::Result<()> {
        let count = self.positions.len();
        if mesh.positions.len() != count {
            return Err(io::Error::other(
                "the number of vertices changes between frames; write a file for each frame",
            ));
        }
        let accessor = self
            .targets
            .next()
            .ok_or(io::Error::other("a frame is one too many"))?;
        self.layout
            .write_positions(out, accessor, count, |vertex| {
                mesh.positions[vertex] - self.positions[vertex]
            })?;
        write_floats(out, count, |vertex| {
            (unit_normal(mesh, vertex) - self.normals[vertex]).to_array()
        })
    }
}
