//! Dicing and displacing one frame.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use glam::{Mat4, Vec3};

use super::batches::OnGrids;
use super::cameras::Cameras;
use super::stage::object_space;
use super::{Stage, mesh};
use crate::eval::{Executable, Instance, Log, Messages};
use crate::geometry::{Diced, Dicing, Displaced, View};
use crate::lock::locked;
use crate::render::Camera;
use crate::{Error, Result};

/// How many frames, and about how many vertices, show where the mesh goes.
const SURVEYED_FRAMES: u32 = 9;
const SURVEYED_VERTICES: u64 = 6_000;
const SURVEYED_MICROPOLYGON_PIXELS: f32 = 12.0;
/// The displacement that a camera's dicing allows for, as a multiple of what has been seen.
const BOUND_MARGIN: f32 = 1.5;
/// A camera's dicing is coarsened to keep within this many vertices for each micropolygon's area of the picture.
const VERTICES_A_PIXEL: f32 = 1.7;
/// Nor does it make more than this, unless `max_vertices` is set: the largest picture then fits in 4 GB.
const CAMERA_VERTICES: u64 = 12_000_000;

pub struct Frame {
    pub number: u32,
    pub displaced: Displaced,
    pub diced: Arc<Diced>,
    pub(super) shader: Instance,
}

/// What a coarse run over the whole range of frames found. Any part of the range finds the same.
pub struct Survey {
    pub cameras: Cameras,
    /// The least and the greatest of the displacement, under the empty name, and of each output.
    pub ranges: BTreeMap<String, [f32; 2]>,
}

pub struct DicedForCamera {
    key: (Camera, Mat4, f32),
    diced: Arc<Diced>,
}

impl Stage<'_> {
    pub(super) fn take_survey(&self) -> Result<Survey> {
        let (mut points, mut ranges) = (Vec::new(), BTreeMap::new());
        let mut include = |name: &str, values: &[f32]| {
            let [low, high] = ranges.entry(name.to_owned()).or_insert([0f32; 2]);
            values
                .iter()
                .filter(|value| value.is_finite())
                .for_each(|&value| (*low, *high) = (low.min(value), high.max(value)));
        };
        let coarse = Dicing::Edge(self.mesh.sensible_edge(SURVEYED_VERTICES));
        let whole = match &self.diced {
            Some(diced)
                if diced.vertex_count() as u64 <= 20 * SURVEYED_VERTICES
                    || self.mesh.is_points() =>
            {
                diced.clone()
            }
            _ => Arc::new(Diced::new(
                self.mesh.clone(),
                coarse,
                mesh::budget(&self.shot),
            )?),
        };
        for number in self.shot.frames.spread(SURVEYED_FRAMES) {
            // A camera that is placed may see a small part of the mesh closely.
            let diced = match self.shot.camera.eye.is_some() && self.diced.is_none() {
                true => self.dice_for(
                    &self.cameras_at_rest.at(&self.shot, number)?,
                    number,
                    SURVEYED_MICROPOLYGON_PIXELS,
                    0.0,
                )?,
                false => whole.clone(),
            };
            let executable = Executable::displacement(
                &self.displacement_at(number)?,
                &self.conditions(number)?,
            )?;
            let (displaced, _) = self.displace(&diced, &executable, number, &|_| {})?;
            include("", &displaced.heights);
            displaced
                .mesh
                .attributes
                .iter()
                .for_each(|output| include(&output.name, &output.values));
            points.extend(displaced.mesh.positions);
        }
        if self.shot.camera.eye.is_some() {
            points = self.mesh.bounds().into();
        }
        Ok(Survey {
            cameras: Cameras::framing(&points, &self.shot)?,
            ranges,
        })
    }

    pub fn camera(&self, number: u32) -> Result<Camera> {
        self.survey
            .as_ref()
            .map_or(&self.cameras_at_rest, |survey| &survey.cameras)
            .at(&self.shot, number)
    }

    fn displacement_at(&self, number: u32) -> Result<Instance> {
        let viewpoint = self
            .cameras_at_rest
            .viewpoint(&self.cameras_at_rest.at(&self.shot, number)?);
        self.instance(
            &self.displacement,
            &self.shot.params,
            &Arc::new(self.surroundings(number, viewpoint)?),
        )
    }

    /// From where the mesh is in the first frame to where it is in this one.
    pub(super) fn motion(&self, number: u32) -> Result<Mat4> {
        let (first, now) = (
            object_space(&self.shot, self.shot.frames.first)?,
            object_space(&self.shot, number)?,
        );
        if first.determinant() * now.determinant() < 0.0 {
            return Err(Error::new(format!(
                "the space `object` turns the mesh inside out by frame {number}"
            )));
        }
        Ok(if first == now {
            Mat4::IDENTITY
        } else {
            (now * first.inverse()).as_mat4()
        })
    }

    fn dice_for(
        &self,
        camera: &Camera,
        number: u32,
        pixels: f32,
        bound: f32,
    ) -> Result<Arc<Diced>> {
        let (motion, budget) = (self.motion(number)?, mesh::budget(&self.shot));
        let area = camera.size[0] as f32 * camera.size[1] as f32 / (pixels * pixels);
        let view = View {
            world_to_clip: camera.world_to_clip() * motion,
            result_to_clip: camera.world_to_clip(),
            eye: motion.inverse().transform_point3(camera.eye),
            size: camera.size,
            pixels_per_unit: camera.pixels_per_unit(),
            micropolygon_pixels: pixels,
            bound: bound / libm::cbrtf(motion.determinant()),
            max_vertices: self
                .shot
                .max_vertices
                .unwrap_or(CAMERA_VERTICES)
                .min((VERTICES_A_PIXEL * area) as u64 + 20_000),
            ..Default::default()
        };
        Diced::new(self.mesh.clone(), Dicing::Camera(view), budget).map(Arc::new)
    }

    fn diced_at(&self, number: u32, bound: f32) -> Result<Arc<Diced>> {
        if let Some(diced) = &self.diced {
            return Ok(diced.clone());
        }
        let key = (self.camera(number)?, self.motion(number)?, bound);
        let kept = locked(&self.latest)
            .take()
            .filter(|latest| latest.key == key)
            .map(|latest| latest.diced);
        let dice = || self.dice_for(&key.0, number, self.shot.micropolygon.unwrap_or(1.0), bound);
        let diced = kept.map_or_else(|| self.timed(|seconds| &mut seconds.dice, dice), Ok)?;
        *locked(&self.latest) = Some(DicedForCamera {
            key,
            diced: diced.clone(),
        });
        Ok(diced)
    }

    fn displace(
        &self,
        diced: &Diced,
        executable: &Executable,
        number: u32,
        progress: &(dyn Fn(f64) + Sync),
    ) -> Result<(Displaced, Vec<Log>)> {
        let done = AtomicUsize::new(0);
        let advance = |more: usize| {
            progress(
                (done.fetch_add(more, Ordering::Relaxed) + more) as f64
                    / diced.vertex_count() as f64,
            )
        };
        diced.displace(
            &OnGrids::new(
                executable,
                Executable::SETTLED,
                &self.bindings,
                self.motion(number)?,
            ),
            &advance,
        )
    }

    /// `progress` is told the part of the frame that is done.
    pub fn frame(&self, number: u32, progress: &(dyn Fn(f64) + Sync)) -> Result<Frame> {
        let shader = self.displacement_at(number)?;
        let executable = self.timed(
            |seconds| &mut seconds.shade,
            || Executable::displacement(&shader, &self.conditions(number)?),
        )?;
        let executable = executable.profiled(self.shot.profile);
        let reach = |[low, high]: [f32; 2]| high.max(-low);
        let mut bound = BOUND_MARGIN
            * self
                .survey
                .as_ref()
                .and_then(|survey| survey.ranges.get(""))
                .map_or(0.0, |&range| reach(range));
        let mut may_retry = self.diced.is_none();
        loop {
            let diced = self.diced_at(number, bound)?;
            let (displaced, logs) = self.displace(&diced, &executable, number, progress)?;
            let mut seconds = locked(&self.seconds);
            (seconds.shade, seconds.weld) = (
                seconds.shade + displaced.shade_seconds,
                seconds.weld + displaced.weld_seconds,
            );
            drop(seconds);
            // If the survey missed the peaks, coarse parts from outside the view may have moved into it.
            let moved = reach([
                displaced.health.min_displacement,
                displaced.health.max_displacement,
            ]);
            if std::mem::take(&mut may_retry) && moved > BOUND_MARGIN * bound {
                bound = BOUND_MARGIN * moved;
                continue;
            }
            self.tell(&executable, &logs);
            return Ok(Frame {
                number,
                displaced,
                diced,
                shader,
            });
        }
    }

    pub(super) fn tell(&self, executable: &Executable, logs: &[Log]) {
        let mut messages = Messages::default();
        executable.tell(logs, &mut messages, &mut locked(&self.profile));
        self.session.pass_on(messages);
    }

    /// Where each vertex of a frame is before it is displaced.
    pub fn rest_positions(&self, frame: &Frame) -> Result<Vec<Vec3>> {
        let still = Instance {
            program: self.session.internal(super::stage::STILL)?,
            settings: Vec::new(),
            ..frame.shader.clone()
        };
        let executable = Executable::displacement(&still, &self.conditions(frame.number)?)?;
        Ok(self
            .displace(&frame.diced, &executable, frame.number, &|_| {})?
            .0
            .mesh
            .positions)
    }
}
