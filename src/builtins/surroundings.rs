//! What surrounds a shader: the time, the spaces, the camera and the texture maps.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use glam::{DMat4, DVec3, Mat4, Vec3};

use super::Map;
use crate::error::choices;
use crate::lock::locked;

/// Finds texture maps by the names that shaders use.
pub trait Maps: Send + Sync {
    fn open(&self, name: &str) -> Result<Arc<Map>, String>;
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Viewpoint {
    /// Right-handed, looking down -Z.
    pub world_to_camera: Mat4,
    pub fov_degrees: f32,
    pub size: [u32; 2],
    /// The distances at which `depth()` is 0 and 1.
    pub clipping: [f32; 2],
}

#[derive(Clone)]
pub struct Surroundings {
    pub time: f32,
    pub frame: u32,
    /// Seconds from one frame to the next.
    pub frame_time: f32,
    /// From each named space to the world.
    pub spaces: Vec<(String, DMat4)>,
    /// Those of them that a shader has asked for, in any frame.
    pub spaces_used: Arc<Mutex<BTreeSet<String>>>,
    pub viewpoint: Viewpoint,
    /// Towards the key light.
    pub sun: Vec3,
    pub maps: Arc<dyn Maps>,
}

impl Surroundings {
    /// At frame 1 and time 0, with no named spaces.
    pub fn new(viewpoint: Viewpoint, maps: Arc<dyn Maps>) -> Self {
        Self {
            time: 0.0,
            frame: 1,
            frame_time: 0.0,
            spaces: Vec::new(),
            spaces_used: Arc::default(),
            viewpoint,
            sun: Vec3::Y,
            maps,
        }
    }

    /// The spaces that a shot cannot move.
    pub const FIXED_SPACES: [&str; 6] = ["current", "world", "camera", "screen", "NDC", "raster"];

    /// Takes a point in the space `from` to the space `to`.
    pub fn between(&self, from: &str, to: &str) -> Result<DMat4, String> {
        let (from, to) = (self.to_world(from)?, self.to_world(to)?);
        Ok(if from == to {
            DMat4::IDENTITY
        } else {
            to.inverse() * from
        })
    }

    fn to_world(&self, name: &str) -> Result<DMat4, String> {
        if let Some(space) = self.spaces.iter().find(|space| space.0 == name) {
            locked(&self.spaces_used).insert(name.into());
            return Ok(space.1);
        }
        match name {
            "" | "current" | "world" | "object" => Ok(DMat4::IDENTITY),
            "shader" => self.to_world("object"),
            _ => self.viewpoint.world_to(name).map(|matrix| matrix.inverse()).ok_or_else(|| {
                let named = self.spaces.iter().map(|space| space.0.as_str());
                let known = Self::FIXED_SPACES.into_iter().chain(["object", "shader"]).chain(named);
                let choices = choices(name, known.collect::<BTreeSet<_>>());
                format!("there is no space \"{name}\" (`--space {name}=...` would define it){choices}")
            }),
        }
    }
}

impl Viewpoint {
    pub fn eye(&self) -> Vec3 {
        self.world_to_camera.inverse().w_axis.truncate()
    }

    /// RenderMan's camera spaces, in which +Z leads away from the eye.
    fn world_to(&self, name: &str) -> Option<DMat4> {
        let [width, height] = self.size.map(f64::from);
        let [near, far] = self.clipping.map(f64::from);
        let scale = |x, y, z| DMat4::from_scale(DVec3::new(x, y, z));
        let camera = scale(1.0, 1.0, -1.0) * self.world_to_camera.as_dmat4();
        let (zoom, depth) = (
            1.0 / libm::tan(f64::from(self.fov_degrees).to_radians() / 2.0),
            far / (far - near),
        );
        let perspective = [
            [zoom, 0., 0., 0.],
            [0., zoom, 0., 0.],
            [0., 0., depth, 1.],
            [0., 0., -depth * near, 0.],
        ];
        let screen = DMat4::from_cols_array_2d(&perspective) * camera;
        let ndc = DMat4::from_translation(DVec3::new(0.5, 0.5, 0.0))
            * scale(0.5 * height / width, -0.5, 1.0)
            * screen;
        match name {
            "camera" | "eye" => Some(camera),
            "screen" => Some(screen),
            "NDC" => Some(ndc),
            "raster" => Some(scale(width, height, 1.0) * ndc),
            _ => None,
        }
    }
}
