//! Shading and drawing one frame.

use std::path::PathBuf;
use std::sync::Arc;

use glam::{DMat4, Vec3};

use super::batches::{OnGrids, on_points, spread};
use super::false_color::false_color;
use super::lights::{self, key_light};
use super::stage::STILL;
use super::{Background, Frame, LightSettings, Parameters, Shot, Stage};
use crate::batch::Field;
use crate::builtins::Surroundings;
use crate::eval::{Executable, Instance, Light, Look};
use crate::graph::LaneFunction;
use crate::lang::tree::Program;
use crate::lang::{Severity, ShaderKind};
use crate::render::{Camera, Picture, ShadowMap, rasterize};
use crate::simd::LANES;
use crate::{Error, Result};

const BACKDROP: &str = r#"surface backdrop(string map = "sky") { Ci = environment(map, N); }"#;

/// The shaders and the lights that pictures need.
pub struct Studio {
    surface: Arc<Program>,
    lights: Vec<(Arc<Program>, Parameters)>,
    still: Arc<Program>,
    probe: Arc<Program>,
    background: Background,
}

pub struct Drawn {
    pub picture: Picture,
    /// Vertices whose colour was not finite.
    pub non_finite: u64,
}

impl Stage<'_> {
    pub(super) fn studio(&self, surface: Arc<Program>) -> Result<Studio> {
        let (shot, mut lights) = (
            &self.shot,
            Vec::<(PathBuf, Arc<Program>, Parameters)>::new(),
        );
        let settings = shot.lights.clone().map_or_else(
            || {
                self.camera(shot.frames.first)
                    .map(|camera| lights::studio(&camera))
            },
            Ok,
        )?;
        for LightSettings { shader, params } in settings {
            let known = lights
                .iter()
                .find(|light| light.0 == shader)
                .map(|light| Ok(light.1.clone()));
            let program =
                known.unwrap_or_else(|| self.session.load(&shader, shot, &[ShaderKind::Light]))?;
            lights.push((shader, program, params));
        }
        Ok(Studio {
            surface,
            lights: lights.into_iter().map(|light| (light.1, light.2)).collect(),
            still: self.session.internal(STILL)?,
            probe: self.session.internal(lights::PROBE)?,
            background: shot.background.clone().unwrap_or_default(),
        })
    }

    pub fn picture(&self, frame: &Frame) -> Result<Drawn> {
        let (Some(studio), Some(survey)) = (&self.studio, &self.survey) else {
            return Err(Error::new("this shot was not prepared for pictures"));
        };
        self.timed(
            |seconds| &mut seconds.render,
            || {
                let (camera, mesh) = (self.camera(frame.number)?, &frame.displaced.mesh);
                let (look, still) = self.look(
                    studio,
                    frame,
                    &camera,
                    self.surroundings(frame.number, survey.cameras.viewpoint(&camera))?,
                )?;
                let colors = match &self.shot.show {
                    Some(show) => false_color(show, &frame.displaced, &survey.ranges, &camera)?,
                    None => self.shade(frame, &look)?,
                };
                let background = self.background(
                    &studio.background,
                    &camera,
                    &still,
                    &look.surface.surroundings,
                )?;
                drop(look);
                let samples = self.shot.samples.unwrap_or(3);
                let non_finite = colors.iter().filter(|color| !color.is_finite()).count() as u64;
                if non_finite > 0 {
                    let message = format!("`Ci` is not finite at {non_finite} of the vertices");
                    self.session.say(Severity::Warning, message);
                }
                let picture = rasterize(
                    &camera,
                    &mesh.positions,
                    &mesh.topology.triangles,
                    &colors,
                    samples,
                    background,
                );
                Ok(Drawn {
                    picture,
                    non_finite,
                })
            },
        )
    }

    /// The surface and the lights, and a displacement that does nothing.
    fn look(
        &self,
        studio: &Studio,
        frame: &Frame,
        camera: &Camera,
        mut surroundings: Surroundings,
    ) -> Result<(Look, Instance)> {
        // A light is placed in the world, wherever the mesh and its shaders are.
        let mut of_lights = surroundings.clone();
        of_lights
            .spaces
            .insert(0, ("shader".into(), DMat4::IDENTITY));
        let of_lights = Arc::new(of_lights);
        let lights = studio
            .lights
            .iter()
            .map(|(program, given)| self.instance(program, given, &of_lights));
        let lights = lights.collect::<Result<Vec<_>>>()?;
        let still = Instance {
            program: studio.still.clone(),
            settings: Vec::new(),
            surroundings: of_lights,
        };
        let key = key_light(
            &lights,
            &studio.probe,
            &still,
            &self.conditions(frame.number)?,
            camera,
        )?;
        let mut lights: Vec<_> = lights
            .into_iter()
            .map(|instance| Light {
                instance,
                shadow: None,
            })
            .collect();
        if let Some(key) = key {
            surroundings.sun = key.direction;
            let mesh = &frame.displaced.mesh;
            if self.shot.shadows != Some(false) && self.shot.show.is_none() {
                let map =
                    ShadowMap::new(key.shape, camera, &mesh.positions, &mesh.topology.triangles);
                let look_up = move |at: &[[f32; LANES]], visible: &mut [[f32; LANES]], _| {
                    visible[0] =
                        map.visibilities([&at[0], &at[1], &at[2]], [&at[3], &at[4], &at[5]]);
                };
                lights[key.index].shadow = Some(LaneFunction {
                    outputs: 1,
                    apply: Arc::new(look_up),
                });
            }
        }
        let surface = self.instance(
            &studio.surface,
            &self.shot.surface_params,
            &Arc::new(surroundings),
        )?;
        Ok((Look::new(surface, lights), still))
    }

    /// `Ci` at each vertex.
    fn shade(&self, frame: &Frame, look: &Look) -> Result<Vec<Vec3>> {
        let (conditions, mesh) = (self.conditions(frame.number)?, &frame.displaced.mesh);
        let prepare = |stored| {
            Ok(
                Executable::surface(&frame.shader, look, &conditions, stored)?
                    .profiled(self.shot.profile),
            )
        };
        let executable = prepare(true)?;
        let is_kept = |field: Field| matches!(field, Field::P | Field::N | Field::St | Field::Real);
        let needs_grids = executable.border() > 0
            || Field::ALL
                .into_iter()
                .any(|field| executable.fields().contains(field) && !is_kept(field))
            || (0..conditions.attribute_components)
                .any(|component| executable.reads_attribute(component));
        if needs_grids {
            let executable = prepare(false)?;
            let sampled = frame.diced.sample(&OnGrids::new(
                &executable,
                0,
                &self.bindings,
                self.motion(frame.number)?,
            ))?;
            self.tell(&executable, &sampled.logs);
            return Ok((0..mesh.positions.len())
                .map(|vertex| Vec3::from_array([0, 1, 2].map(|k| sampled.values[k][vertex])))
                .collect());
        }
        let (colors, logs) =
            on_points(&executable, mesh.positions.len(), |vertices, registers| {
                spread(
                    registers,
                    Field::P.register(0),
                    mesh.positions[vertices.clone()].iter().map(Vec3::to_array),
                );
                spread(
                    registers,
                    Field::N.register(0),
                    mesh.normals[vertices.clone()].iter().map(Vec3::to_array),
                );
                spread(
                    registers,
                    Field::St.register(0),
                    mesh.st[vertices.clone()].iter().map(|st| st.to_array()),
                );
                let components = mesh
                    .attributes
                    .iter()
                    .flat_map(|output| (0..output.kind.width()).map(move |k| (output, k)));
                for (number, (output, k)) in (conditions.attribute_components..).zip(components) {
                    if executable.reads_attribute(number) {
                        let values = vertices
                            .clone()
                            .map(|vertex| [output.values[vertex * output.kind.width() + k]]);
                        spread(registers, Field::attribute_register(number), values);
                    }
                }
            })?;
        self.tell(&executable, &logs);
        Ok(colors)
    }

    fn background(
        &self,
        background: &Background,
        camera: &Camera,
        still: &Instance,
        surroundings: &Arc<Surroundings>,
    ) -> Result<Picture> {
        let [width, height] = camera.size;
        let mut given = Parameters::new();
        match background {
            Background::Transparent => return Ok(Picture::filled(width, height, [0.0; 4])),
            Background::Color([red, green, blue]) => {
                return Ok(Picture::filled(width, height, [*red, *green, *blue, 1.0]));
            }
            Background::Studio => {
                let shade = |row: u32| {
                    Vec3::new(0.05, 0.057, 0.072)
                        .lerp(Vec3::new(0.011, 0.012, 0.016), row as f32 / height as f32)
                };
                let rows = (0..height).flat_map(|row| {
                    std::iter::repeat_n(shade(row).extend(1.0).to_array(), width as usize)
                });
                let mut pixels = Vec::with_capacity(width as usize * height as usize);
                rows.for_each(|pixel| pixels.push(pixel));
                return Ok(Picture {
                    width,
                    height,
                    pixels,
                });
            }
            Background::Sky => {}
            Background::Map(path) => Shot::set(&mut given, "map", &*path.to_string_lossy()),
        }
        let look = Look::new(
            self.instance(&self.session.internal(BACKDROP)?, &given, surroundings)?,
            Vec::new(),
        );
        let executable =
            Executable::surface(still, &look, &self.conditions(surroundings.frame)?, true)?;
        let through = camera.rays();
        let ray = |pixel: usize| {
            through(
                (pixel % width as usize) as f32 + 0.5,
                (pixel / width as usize) as f32 + 0.5,
            )
            .to_array()
        };
        let (colors, _) = on_points(
            &executable,
            width as usize * height as usize,
            |pixels, registers| {
                spread(
                    registers,
                    Field::N.register(0),
                    pixels.map(ray).collect::<Vec<_>>().into_iter(),
                );
            },
        )?;
        Ok(Picture {
            width,
            height,
            pixels: colors
                .into_iter()
                .map(|color| color.extend(1.0).to_array())
                .collect(),
        })
    }
}
