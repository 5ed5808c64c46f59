//! The lights of a shot, and which way the key light shines.

use std::sync::Arc;

use glam::Vec3;

use crate::Result;
use crate::batch::Field;
use crate::eval::{Conditions, Executable, Instance, Light, Look};
use crate::lang::tree::Program;
use crate::pipeline::batches::{on_points, spread};
use crate::render::{Camera, ShadowLight};
use crate::scene::ShaderUse;

/// A surface shader whose colour is the vector towards its one light.
pub const PROBE: &str = "surface probe() { illuminance(P) Ci = color L; }";

/// A warm key from the upper left, a cool fill and a rim, as this camera sees them, and a little ambient light.
pub fn studio(camera: &Camera) -> Vec<ShaderUse> {
    let to_world = camera.world_to_camera().inverse();
    let light = |shader: &str, color: [f32; 3], from: Option<[f32; 3]>| {
        let mut light = ShaderUse::at(shader);
        light.set("lightcolor", color);
        if let Some(from) = from {
            light.set("from", to_world.transform_vector3(from.into()).to_array());
            light.set("to", [0.0; 3]);
        }
        light
    };
    vec![
        light("distantlight", [1.15, 1.05, 0.9], Some([-0.85, 0.62, 0.5])),
        light("distantlight", [0.14, 0.18, 0.25], Some([0.8, -0.1, 0.6])),
        light("distantlight", [0.25, 0.28, 0.33], Some([0.6, 0.55, -0.7])),
        light("ambientlight", [0.05, 0.06, 0.08], None),
    ]
}

pub struct KeyLight {
    pub index: usize,
    pub shape: ShadowLight,
    /// From the camera's target.
    pub direction: Vec3,
}

/// The first light that has a direction. Any shader may be one, so it is run at two places to see where it is.
pub fn key_light(
    lights: &[Instance],
    probe: &Arc<Program>,
    displacement: &Instance,
    conditions: &Conditions,
    camera: &Camera,
) -> Result<Option<KeyLight>> {
    let Some(index) = lights
        .iter()
        .position(|light| light.program.shader.directional)
    else {
        return Ok(None);
    };
    let surface = Instance {
        program: probe.clone(),
        settings: Vec::new(),
        surroundings: lights[index].surroundings.clone(),
    };
    let look = Look::new(
        surface,
        vec![Light {
            instance: lights[index].clone(),
            shadow: None,
        }],
    );
    let places = [camera.target, camera.eye];
    let (towards, _) = on_points(
        &Executable::surface(displacement, &look, conditions, true)?,
        2,
        |_, registers| {
            spread(
                registers,
                Field::P.register(0),
                places.iter().map(Vec3::to_array),
            );
            spread(
                registers,
                Field::N.register(0),
                places.iter().map(|_| Vec3::Y.to_array()),
            );
        },
    )?;
    Ok(towards[0].try_normalize().map(|direction| KeyLight {
        index,
        direction,
        shape: if towards[0] == towards[1] {
            ShadowLight::Distant {
                towards_scene: -direction,
            }
        } else {
            ShadowLight::Point {
                from: places[0] + towards[0],
            }
        },
    }))
}
