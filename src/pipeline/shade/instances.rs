//! What the evaluator is told of one object in one frame: its shaders with their values, and what surrounds them.

use std::sync::Arc;

use glam::Mat4;

use crate::evaluator::builtins::{Surroundings, Viewpoint};
use crate::evaluator::{Conditions, Instance, Setting, Watch};
use crate::language::{Base, ShaderKind, Type};
use crate::pipeline::prepare::compile::Shader;
use crate::pipeline::prepare::load::MATERIAL_NUMBER;
use crate::pipeline::prepare::materials::CLAY;
use crate::pipeline::prepare::objects::PreparedObject;
use crate::pipeline::prepare::parameters;
use crate::pipeline::prepare::parameters::{setting, settings};
use crate::pipeline::{Journal, Prepared};
use crate::scene::{Moment, Show, Space, Track};
use crate::support::limits;
use crate::{Error, Result};

/// One object in one frame.
#[derive(Clone, Copy)]
pub struct Posed<'a> {
    pub prepared: &'a Prepared,
    pub object: &'a PreparedObject,
    pub frame: u32,
}

impl Prepared {
    pub fn posed(&self, object: usize, frame: u32) -> Posed<'_> {
        Posed {
            prepared: self,
            object: &self.objects[object],
            frame,
        }
    }

    /// The camera as a displacement shader sees it.
    pub fn viewpoint_at_rest(&self, frame: u32) -> Result<Viewpoint> {
        let cameras = &self.cameras_at_rest;
        Ok(cameras.viewpoint(&cameras.at(&self.scene, frame)?))
    }
}

impl Posed<'_> {
    pub fn moment(self) -> Moment {
        self.prepared.scene.timeline.moment(self.frame)
    }

    /// From where the mesh is in the first frame to where it is in this one.
    pub fn motion(self) -> Result<Mat4> {
        let first = self.object.mesh.placement;
        let now = self.object.settings.placement(self.moment())?;
        if first.determinant() * now.determinant() < 0.0 {
            return Err(Error::new(format!(
                "the space `object` turns the mesh inside out by frame {}",
                self.frame
            )));
        }
        Ok(if first == now {
            Mat4::IDENTITY
        } else {
            (now * first.inverse()).as_mat4()
        })
    }

    pub fn surroundings(self, viewpoint: Viewpoint, journal: &Journal) -> Result<Surroundings> {
        let scene = &self.prepared.scene;
        let timeline = &scene.timeline;
        let mut spaces = Vec::new();
        for (name, space) in &self.object.settings.spaces {
            if let Space::Written(written) = space
                && Surroundings::FIXED_SPACES.contains(&name.as_str())
            {
                return Err(written.error(format!("the space `{name}`: it cannot be moved")));
            }
            spaces.push((name.clone(), space.at(name, self.moment())?));
        }
        Ok(Surroundings {
            time: timeline.time_of(self.frame),
            frame: self.frame,
            frame_time: timeline.fps.recip() as f32,
            spaces,
            spaces_used: journal.spaces_used.clone(),
            world_to_current: scene.world_to_current,
            t_from_top: scene.is_renderman(),
            needs_height_maps: self.prepared.needs_whole_shape,
            options: scene.answers.clone(),
            attributes: self.object.settings.answers.clone(),
            ..Surroundings::new(viewpoint, self.prepared.maps.clone())
        })
    }

    /// A parameter that the scene gives no value takes the mesh's attribute of its name, unless it is a light's.
    pub fn instance(self, shader: &Shader, surroundings: &Arc<Surroundings>) -> Result<Instance> {
        let program = &shader.program;
        let mut settings = settings(program, &shader.params, self.moment())?;
        if program.shader.kind != ShaderKind::Light {
            for (setting, (name, ty)) in settings.iter_mut().zip(parameters::declared(program)) {
                *setting = setting
                    .take()
                    .or_else(|| self.object.bindings.setting(name, ty));
            }
        }
        let instance = |(name, other): &(String, Shader)| {
            Ok((name.clone(), self.instance(other, surroundings)?))
        };
        let co_shaders = shader
            .co_shaders
            .iter()
            .map(instance)
            .collect::<Result<_>>()?;
        let mut surroundings = surroundings.clone();
        if let Some(space) = shader.space {
            Arc::make_mut(&mut surroundings)
                .spaces
                .insert(0, ("shader".into(), space));
        }
        Ok(Instance {
            program: program.clone(),
            settings,
            surroundings,
            co_shaders,
        })
    }

    /// The object's displacements, in the order in which they run.
    pub fn stack_in(self, surroundings: Surroundings) -> Result<Vec<Instance>> {
        let surroundings = Arc::new(surroundings);
        self.object
            .shaders
            .stack
            .iter()
            .map(|shader| self.instance(shader, &surroundings))
            .collect()
    }

    pub fn stack(self, journal: &Journal) -> Result<Vec<Instance>> {
        self.stack_in(self.surroundings(self.prepared.viewpoint_at_rest(self.frame)?, journal)?)
    }

    /// The variable that the picture shows, unless that is an output or an attribute already.
    pub fn watch(self) -> Result<Option<Watch>> {
        let scene = &self.prepared.scene;
        let Some(Show::Output(text)) = &scene.picture.show else {
            return Ok(None);
        };
        let shaders = &self.object.shaders;
        let is_output = |shader: &Shader| shader.program.has_output(text);
        let attributes = self.object.mesh.control.attributes();
        if shaders.stack.iter().any(is_output) || attributes.iter().any(|own| own.name == *text) {
            return Ok(None);
        }
        let all = shaders.stack.iter().chain(&shaders.surface);
        let programs: Vec<_> = all.map(|shader| shader.program.clone()).collect();
        match Watch::find(text, &programs, &scene.folder, &Show::NAMES) {
            // Another object may have it.
            Err(_) if scene.objects.len() > 1 => Ok(None),
            found => found.map(Some).map_err(Error::new),
        }
    }

    pub fn conditions(self) -> Result<Conditions> {
        let PreparedObject {
            settings,
            mesh,
            bindings,
            ..
        } = self.object;
        // What the scene gives comes before what the mesh has.
        let global = |name: &str, key: &str, given: &Option<Track>, default: [f32; 3]| {
            let ty = Type::of(Base::Color);
            let given = given
                .as_ref()
                .map(|color| setting(color, ty, self.moment()))
                .transpose();
            let given = given.map_err(|cause| Error::new(format!("`{key}`: {cause}")))?;
            Ok(given
                .or_else(|| bindings.setting(name, ty))
                .unwrap_or(Setting::Numbers(default.into())))
        };
        // A material has a colour of its own, which `Cs` only tints.
        let color = if self.object.materials.is_some() {
            [1.0; 3]
        } else {
            CLAY
        };
        Ok(Conditions {
            flat_faces: mesh.control.is_flat(),
            st_in_unit_square: mesh.control.st_in_unit_square(),
            st_range: mesh.control.st_range(),
            loose_points: mesh.control.is_points(),
            color: global("Cs", "color", &settings.color, color)?,
            opacity: global("Os", "opacity", &settings.opacity, [1.0; 3])?,
            materials: self.object.materials.clone().unwrap_or_default(),
            material_number: bindings
                .setting(MATERIAL_NUMBER, Type::FLOAT)
                .or_else(|| bindings.setting(MATERIAL_NUMBER, Type::of(Base::Vector)))
                .unwrap_or(Setting::Numbers(vec![-1.0])),
            fades: self.object.fades(),
            watch: self.watch()?,
            attribute_components: bindings.components(),
            live_from: None,
            max_iterations: self
                .prepared
                .scene
                .checking
                .max_iterations
                .unwrap_or(limits::ITERATIONS),
        })
    }
}
