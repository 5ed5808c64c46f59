//! The camera at each frame.

use glam::{Quat, Vec3};

use crate::evaluator::builtins::Viewpoint;
use crate::geometry::Bounds;
use crate::render::{Camera, Projection};
use crate::scene::{Scene, Track};
use crate::{Error, Result};

const FOV_DEGREES: f32 = 35.0;
/// Degrees round +Y from +Z, and above the horizontal.
const ORBIT: [f32; 2] = [25.0, 28.0];

/// What the settings leave out comes from one view that frames some points, so it holds still.
pub struct Cameras {
    framing: Camera,
    /// Of a ball round the points.
    radius: f32,
    /// The whole picture, where only a crop window of it is drawn.
    uncropped: Option<Camera>,
}

fn read<const N: usize>(
    scene: &Scene,
    name: &str,
    track: &Option<Track>,
    frame: u32,
) -> Result<Option<[f32; N]>> {
    let numbers = track
        .as_ref()
        .map(|track| track.exactly(scene.timeline.moment(frame)))
        .transpose();
    numbers.map_err(|cause| Error::new(format!("the camera's `{name}`: {cause}")))
}

/// From the target towards the eye.
fn orbit(scene: &Scene, frame: u32) -> Result<Vec3> {
    let [round, above] = read(scene, "orbit", &scene.picture.camera.orbit, frame)?
        .unwrap_or(ORBIT)
        .map(f32::to_radians);
    let turned = Quat::from_rotation_y(round) * Quat::from_rotation_x(-above) * Vec3::Z;
    Ok(Quat::from_rotation_arc(Vec3::Y, up(scene, frame)?) * turned)
}

fn up(scene: &Scene, frame: u32) -> Result<Vec3> {
    Ok(read(scene, "up", &scene.picture.camera.up, frame)?
        .map_or(Vec3::Y, |up| Vec3::from(up).normalize_or(Vec3::Y)))
}

fn fov(scene: &Scene, frame: u32) -> Result<f32> {
    let [degrees] = read(scene, "fov", &scene.picture.camera.fov, frame)?.unwrap_or([FOV_DEGREES]);
    (0.01..=179.0)
        .contains(&degrees)
        .then_some(degrees)
        .ok_or_else(|| Error::new("the camera's `fov` must be from 0.01 to 179 degrees"))
}

fn zoom(scene: &Scene, frame: u32) -> Result<f32> {
    let [zoom] = read(scene, "zoom", &scene.picture.camera.zoom, frame)?.unwrap_or([1.0]);
    match zoom {
        1e-3..=1e3 => Ok(zoom),
        _ => Err(Error::new("the camera's `zoom` must be from 0.001 to 1000")),
    }
}

/// A scene's own whole camera, with what the settings change in it.
fn adjusted(lens: Camera, scene: &Scene, frame: u32) -> Result<Camera> {
    let mut lens = lens.resized(scene.picture.size());
    if scene.picture.camera.fov.is_some() {
        lens.fov_degrees = fov(scene, frame)?;
    }
    let zoom = zoom(scene, frame)?;
    lens.screen_window = Some(lens.window().map(|side| side / zoom));
    Ok(lens)
}

/// The screen window of an orthographic camera, without the scale of its matrix.
fn window_in_the_world(lens: Camera) -> [f32; 4] {
    let scale = |side: usize| lens.world_to_camera().row(side / 2).truncate().length();
    std::array::from_fn(|side| lens.window()[side] / scale(side))
}

impl Cameras {
    pub fn framing(points: &[Vec3], scene: &Scene) -> Result<Self> {
        let frames = scene.timeline.frames;
        let direction = -orbit(scene, frames.first)?;
        let up = up(scene, frames.first)?;
        let fov = fov(scene, frames.first)?;
        let mut framing = Camera::framing(points, direction, up, fov, scene.picture.size());
        let Bounds { low, high } = Bounds::of(points.iter().copied());
        let centre = (low + high) / 2.0;
        let distances = points.iter().map(|point| point.distance(centre));
        let radius = distances.fold(1e-6, f32::max);
        let mut turns = false;
        for frame in frames.spread(8) {
            turns |= orbit(scene, frame)? != -direction;
        }
        if (turns || scene.picture.camera.is_placed()) && centre.is_finite() {
            // A turntable must hold the points from every side.
            let aspect = framing.size[0] as f32 / framing.size[1] as f32;
            let narrowest = fov.to_radians() / 2.0 * aspect.min(1.0);
            framing.target = centre;
            framing.eye = centre - direction * (1.04 * radius / libm::sinf(narrowest));
        }
        let lens = scene.picture.camera.lens_in_use();
        let lens = lens.filter(|lens| lens.crop_window.is_some());
        Ok(Self {
            framing,
            radius,
            uncropped: lens
                .map(|lens| adjusted(lens, scene, frames.first))
                .transpose()?,
        })
    }

    /// What is diced for and drawn: only the crop window, if there is one.
    pub fn at(&self, scene: &Scene, frame: u32) -> Result<Camera> {
        let settings = &scene.picture.camera;
        if let Some(lens) = settings.lens_in_use() {
            return Ok(adjusted(lens, scene, frame)?.cropped());
        }
        let target =
            read(scene, "target", &settings.target, frame)?.map_or(self.framing.target, Vec3::from);
        let automatic =
            target + orbit(scene, frame)? * self.framing.eye.distance(self.framing.target);
        let eye = read(scene, "eye", &settings.eye, frame)?.map_or(automatic, Vec3::from);
        if eye == target {
            return Err(Error::new(
                "the camera needs an `eye` apart from its `target`",
            ));
        }
        let half_slope = libm::tanf(fov(scene, frame)?.to_radians() / 2.0) / zoom(scene, frame)?;
        // An orthographic camera that is only moved stays one.
        let is_moved = settings.eye.is_some() && settings.fov.is_none();
        let flat = settings
            .lens
            .filter(|lens| is_moved && lens.projection == Projection::Orthographic);
        let flat = flat.map(|lens| adjusted(lens, scene, frame)).transpose()?;
        Ok(Camera {
            projection: flat.map_or(Projection::Perspective, |lens| lens.projection),
            screen_window: flat.map(window_in_the_world),
            eye,
            target,
            up: up(scene, frame)?,
            fov_degrees: 2.0 * libm::atanf(half_slope).to_degrees(),
            size: scene.picture.size(),
            ..Camera::default()
        })
    }

    /// What shaders are told of a camera.
    pub fn viewpoint(&self, camera: &Camera) -> Viewpoint {
        let camera = self.uncropped.as_ref().unwrap_or(camera);
        let far = camera.eye.distance(self.framing.target) + 2.0 * self.radius;
        Viewpoint {
            world_to_camera: camera.world_to_camera(),
            orthographic: camera.projection == Projection::Orthographic,
            fov_degrees: camera.fov_degrees,
            screen_window: camera.screen_window,
            size: camera.size,
            clipping: camera.clipping.unwrap_or([far / 1e4, far]),
        }
    }
}
