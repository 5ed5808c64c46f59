//! Shading and drawing one frame.

use std::sync::Arc;

use glam::{DMat4, Vec3};

use super::false_color::false_color;
use super::lights::{self, key_light};
use crate::Result;
use crate::batch::Field;
use crate::builtins::Surroundings;
use crate::eval::{Executable, Instance, Light, Look};
use crate::graph::LaneFunction;
use crate::lang::tree::Program;
use crate::lang::{Severity, ShaderKind};
use crate::pipeline::batches::{OnGrids, on_points, spread};
use crate::pipeline::compile::{Compiler, STILL, Shader};
use crate::pipeline::instances::Posed;
use crate::pipeline::survey::Survey;
use crate::pipeline::{Context, Frame, FrameObject, Prepared};
use crate::render::{Camera, Picture, ShadowMap, rasterize};
use crate::scene::Background;
use crate::simd::LANES;

const BACKDROP: &str = r#"surface backdrop(string map = "sky") { Ci = environment(map, N); }"#;

/// The lights, and the shaders of the program's own that pictures need.
pub struct Lighting {
    lights: Vec<Shader>,
    still: Arc<Program>,
    probe: Arc<Program>,
    backdrop: Arc<Program>,
}

pub struct Drawn {
    pub picture: Picture,
    /// Vertices whose colour was not finite.
    pub non_finite: u64,
}

impl Lighting {
    pub fn new(prepared: &Prepared, survey: &Survey, context: &Context) -> Result<Self> {
        let scene = &prepared.scene;
        let given = match &scene.lights {
            Some(lights) => lights.clone(),
            None => lights::studio(&survey.cameras.at(scene, scene.timeline.frames.first)?),
        };
        let mut compiler = Compiler::new(scene, &context.journal);
        Ok(Self {
            lights: given
                .iter()
                .map(|light| compiler.shader(light, &[ShaderKind::Light]))
                .collect::<Result<_>>()?,
            still: compiler.internal(STILL)?,
            probe: compiler.internal(lights::PROBE)?,
            backdrop: compiler.internal(BACKDROP)?,
        })
    }
}

pub fn draw(
    prepared: &Prepared,
    survey: &Survey,
    lighting: &Lighting,
    frame: &Frame,
    context: &Context,
) -> Result<Drawn> {
    let settings = &prepared.scene.picture;
    let camera = survey.cameras.at(&prepared.scene, frame.number)?;
    let viewpoint = survey.cameras.viewpoint(&camera);
    let (mut positions, mut triangles) = (Vec::new(), Vec::new());
    for mesh in frame.objects.iter().map(|object| &object.displaced.mesh) {
        let first = positions.len() as u32;
        triangles.extend(
            mesh.topology
                .triangles
                .iter()
                .map(|triangle| triangle.map(|vertex| first + vertex)),
        );
        positions.extend_from_slice(&mesh.positions);
    }

    // A light is placed in the world, wherever the meshes and their shaders are.
    let first = prepared.posed(0, frame.number);
    let mut of_lights = first.surroundings(viewpoint, &context.journal)?;
    of_lights
        .spaces
        .insert(0, ("shader".into(), DMat4::IDENTITY));
    let of_lights = Arc::new(of_lights);
    let lights = lighting
        .lights
        .iter()
        .map(|light| first.instance(light, &of_lights))
        .collect::<Result<Vec<_>>>()?;
    let still = first.instance(&Shader::plain(lighting.still.clone()), &of_lights)?;
    let key = key_light(
        &lights,
        &lighting.probe,
        &still,
        &first.conditions()?,
        &camera,
    )?;
    let mut lights: Vec<_> = lights
        .into_iter()
        .map(|instance| Light {
            instance,
            shadow: None,
        })
        .collect();
    if let Some(key) = key
        .as_ref()
        .filter(|_| settings.shadows != Some(false) && settings.show.is_none())
    {
        let map = ShadowMap::new(key.shape, &camera, &positions, &triangles);
        let look_up = move |at: &[[f32; LANES]], visible: &mut [[f32; LANES]], _| {
            visible[0] = map.visibilities([&at[0], &at[1], &at[2]], [&at[3], &at[4], &at[5]]);
        };
        lights[key.index].shadow = Some(LaneFunction {
            outputs: 1,
            apply: Arc::new(look_up),
        });
    }
    let lit = |posed: Posed| -> Result<_> {
        let mut surroundings = posed.surroundings(viewpoint, &context.journal)?;
        surroundings.sun = key.as_ref().map_or(Vec3::Y, |key| key.direction);
        Ok(Arc::new(surroundings))
    };

    let mut colors = Vec::new();
    for (index, made) in frame.objects.iter().enumerate() {
        let posed = prepared.posed(index, frame.number);
        if let Some(show) = &settings.show {
            colors.extend(false_color(show, &made.displaced, &survey.ranges, &camera)?);
        } else if let Some(surface) = &posed.object.shaders.surface {
            let look = Look::new(posed.instance(surface, &lit(posed)?)?, lights.clone());
            colors.extend(shade(posed, made, &look, context)?);
        }
    }
    drop(lights);
    let background = background(first, lighting, &camera, &still, &lit(first)?)?;
    let non_finite = colors.iter().filter(|color| !color.is_finite()).count() as u64;
    if non_finite > 0 {
        context.journal.say(
            Severity::Warning,
            format!("`Ci` is not finite at {non_finite} of the vertices"),
        );
    }
    let picture = rasterize(
        &camera,
        &positions,
        &triangles,
        &colors,
        settings.samples.unwrap_or(3),
        background,
    );
    Ok(Drawn {
        picture,
        non_finite,
    })
}

/// `Ci` at each vertex.
fn shade(posed: Posed, made: &FrameObject, look: &Look, context: &Context) -> Result<Vec<Vec3>> {
    let conditions = posed.conditions()?;
    let stack = posed.stack(&context.journal)?;
    let mesh = &made.displaced.mesh;
    let prepare = |stored| {
        Ok(Executable::surfaces(&stack, look, &conditions, stored)?
            .profiled(posed.prepared.scene.profile))
    };
    let executable = prepare(true)?;
    if !executable.runs_on_points() {
        let executable = prepare(false)?;
        let sampled = made.diced.sample(&OnGrids::new(
            &executable,
            0,
            &posed.object.bindings,
            posed.motion()?,
        ))?;
        context.journal.tell_logs(&executable, &sampled.logs);
        return Ok((0..mesh.positions.len())
            .map(|vertex| Vec3::from_array([0, 1, 2].map(|k| sampled.values[k][vertex])))
            .collect());
    }
    let (colors, logs) = on_points(&executable, mesh.positions.len(), |vertices, registers| {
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
    context.journal.tell_logs(&executable, &logs);
    Ok(colors)
}

fn background(
    posed: Posed,
    lighting: &Lighting,
    camera: &Camera,
    still: &Instance,
    surroundings: &Arc<Surroundings>,
) -> Result<Picture> {
    let [width, height] = camera.size;
    let mut backdrop = Shader::plain(lighting.backdrop.clone());
    match &posed
        .prepared
        .scene
        .picture
        .background
        .clone()
        .unwrap_or_default()
    {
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
        Background::Map(path) => {
            _ = backdrop
                .params
                .insert("map".into(), (&*path.to_string_lossy()).into())
        }
    }
    let look = Look::new(posed.instance(&backdrop, surroundings)?, Vec::new());
    let executable = Executable::surface(still, &look, &posed.conditions()?, true)?;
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
