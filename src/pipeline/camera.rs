//! The camera at each frame.

use glam::{Quat, Vec3};

use crate::builtins::Viewpoint;
use crate::render::Camera;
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

impl Cameras {
    pub fn framing(points: &[Vec3], scene: &Scene) -> Result<Self> {
        let first = scene.timeline.frames.first;
        let (direction, up, fov) = (-orbit(scene, first)?, up(scene, first)?, fov(scene, first)?);
        let mut framing = Camera::framing(points, direction, up, fov, scene.picture.size());
        let low = points.iter().copied().fold(Vec3::INFINITY, Vec3::min);
        let centre = (low + points.iter().copied().fold(Vec3::NEG_INFINITY, Vec3::max)) / 2.0;
        let radius = points
            .iter()
            .map(|point| point.distance(centre))
            .fold(1e-6, f32::max);
        let turns = scene
            .timeline
            .frames
            .spread(8)
            .map(|frame| orbit(scene, frame))
            .collect::<Result<Vec<_>>>()?
            .iter()
            .any(|&other| other != -direction);
        if (turns || scene.picture.camera.eye.is_some()) && centre.is_finite() {
            // A turntable must hold the points from every side.
            let narrowest =
                fov.to_radians() / 2.0 * (framing.size[0] as f32 / framing.size[1] as f32).min(1.0);
            (framing.target, framing.eye) = (
                centre,
                centre - direction * (1.04 * radius / libm::sinf(narrowest)),
            );
        }
        Ok(Self { framing, radius })
    }

    pub fn at(&self, scene: &Scene, frame: u32) -> Result<Camera> {
        let settings = &scene.picture.camera;
        let target =
            read(scene, "target", &settings.target, frame)?.map_or(self.framing.target, Vec3::from);
        let [zoom] = read(scene, "zoom", &settings.zoom, frame)?.unwrap_or([1.0]);
        let automatic =
            target + orbit(scene, frame)? * self.framing.eye.distance(self.framing.target);
        let eye = read(scene, "eye", &settings.eye, frame)?.map_or(automatic, Vec3::from);
        if eye == target || !(1e-3..=1e3).contains(&zoom) {
            return Err(Error::new(
                "the camera needs an `eye` apart from its `target`, and a `zoom` from 0.001 to 1000",
            ));
        }
        let fov_degrees = 2.0
            * libm::atanf(libm::tanf(fov(scene, frame)?.to_radians() / 2.0) / zoom).to_degrees();
        Ok(Camera {
            eye,
            target,
            up: up(scene, frame)?,
            fov_degrees,
            size: scene.picture.size(),
            ..Default::default()
        })
    }

    pub fn viewpoint(&self, camera: &Camera) -> Viewpoint {
        let far = camera.eye.distance(self.framing.target) + 2.0 * self.radius;
        Viewpoint {
            world_to_camera: camera.world_to_camera(),
            fov_degrees: camera.fov_degrees,
            size: camera.size,
            clipping: [far / 1e4, far],
            ..Default::default()
        }
    }
}
