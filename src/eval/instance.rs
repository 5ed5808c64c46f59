//! Shaders with their parameters set, and what they run on.

use std::sync::Arc;

use crate::builtins::Surroundings;
use crate::graph::LaneFunction;
use crate::lang::tree::Program;

/// What a parameter is given in place of its default.
#[derive(Clone, Debug)]
pub enum Setting {
    /// All the components of all the elements.
    Numbers(Vec<f32>),
    Texts(Vec<String>),
    /// For each component, its number among the attribute registers.
    Attribute(Vec<usize>),
}

#[derive(Clone)]
pub struct Instance {
    pub program: Arc<Program>,
    /// One for each parameter.
    pub settings: Vec<Option<Setting>>,
    pub surroundings: Arc<Surroundings>,
}

#[derive(Clone)]
pub struct Light {
    pub instance: Instance,
    /// From a position and a normal to the part of the light that arrives there.
    pub shadow: Option<LaneFunction>,
}

/// What colours a surface.
#[derive(Clone)]
pub struct Look {
    pub surface: Instance,
    pub lights: Vec<Light>,
}

#[derive(Clone, Debug)]
pub struct Conditions {
    /// The faces are planar and flat-shaded.
    pub flat_faces: bool,
    pub st_in_unit_square: bool,
    /// `Cs`.
    pub color: Setting,
    /// How many attribute registers there are.
    pub attribute_components: usize,
    pub max_iterations: u64,
}

impl Default for Conditions {
    fn default() -> Self {
        Self {
            flat_faces: false,
            st_in_unit_square: false,
            color: Setting::Numbers(vec![1.0; 3]),
            attribute_components: 0,
            max_iterations: crate::limits::ITERATIONS,
        }
    }
}

impl Look {
    pub fn new(surface: Instance, lights: Vec<Light>) -> Self {
        Self { surface, lights }
    }
}
