//! What all the frames of a shot share.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use glam::{DMat4, Vec3};

use super::cameras::Cameras;
use super::frame::{DicedForCamera, Survey};
use super::maps::MapFiles;
use super::mesh::{self, Bindings};
use super::picture::Studio;
use super::report::Seconds;
use super::shaders::{setting, settings};
use super::{Parameters, Session, Shot, transform};
use crate::builtins::{Maps, Surroundings, Viewpoint};
use crate::eval::{Conditions, Instance, Profile, Setting};
use crate::geometry::{ControlMesh, Diced, Polygons};
use crate::lang::tree::Program;
use crate::lang::{Base, ShaderKind, Type};
use crate::lock::locked;
use crate::{Error, Result, limits};

/// `Cs`, where neither the shot nor the mesh gives one: a pale clay.
const COLOR: [f32; 3] = [0.62, 0.56, 0.5];

pub(super) const STILL: &str = "displacement still() {}";

/// What a program has in memory, in place of the shot's files.
#[derive(Default)]
pub struct Supplied {
    pub shader: Option<Arc<Program>>,
    pub polygons: Option<Polygons>,
}

/// What will be asked of a stage.
#[derive(Clone, Copy)]
pub struct Wanted {
    /// About how many a mesh gets if the shot gives no dicing. With none, it is diced for the camera.
    pub vertices: Option<u64>,
    pub pictures: bool,
}

impl Wanted {
    pub const MESHES: Self = Self {
        vertices: Some(150_000),
        pictures: false,
    };
}

pub struct Stage<'a> {
    pub shot: Shot,
    pub(super) session: &'a Session<'a>,
    pub(super) displacement: Arc<Program>,
    pub(super) mesh: Arc<ControlMesh>,
    pub(super) bindings: Bindings,
    maps: Arc<dyn Maps>,
    spaces_used: Arc<Mutex<BTreeSet<String>>>,
    /// Unless each frame is diced for its camera.
    pub(super) diced: Option<Arc<Diced>>,
    /// The camera that a displacement shader sees frames the mesh at rest, since it cannot depend on the result.
    pub(super) cameras_at_rest: Cameras,
    /// Made if pictures are wanted.
    pub(super) survey: Option<Survey>,
    pub(super) studio: Option<Studio>,
    /// The last dicing for a camera, which the next frame may share.
    pub(super) latest: Mutex<Option<DicedForCamera>>,
    pub(super) seconds: Mutex<Seconds>,
    pub(super) profile: Mutex<Profile>,
}

impl<'a> Stage<'a> {
    pub fn new(
        mut shot: Shot,
        supplied: Supplied,
        Wanted { vertices, pictures }: Wanted,
        session: &'a Session,
    ) -> Result<Self> {
        shot.validate()?;
        let mut seconds = Seconds::default();
        let (displacement, surface) = Seconds::time(&mut seconds.compile, || {
            compile(&mut shot, supplied.shader, pictures, session)
        })?;
        settings(
            &displacement,
            &shot.params,
            &shot,
            shot.moment(shot.frames.first),
        )?;
        let placement = object_space(&shot, shot.frames.first)?.as_mat4();
        let mesh = Arc::new(Seconds::time(&mut seconds.load, || {
            mesh::load(&shot, supplied.polygons, placement, session)
        })?);
        let dice = |dicing| Diced::new(mesh.clone(), dicing, mesh::budget(&shot)).map(Arc::new);
        let diced = Seconds::time(&mut seconds.dice, || {
            mesh::fixed_dicing(&shot, &mesh, vertices)
                .map(dice)
                .transpose()
        })?;
        let programs = || {
            [&displacement]
                .into_iter()
                .chain(&surface)
                .map(|program| &**program)
        };
        let beside_shaders = programs()
            .filter_map(|program| program.sources.paths().next()?.parent().map(Path::to_owned));
        let folders = [shot.folder().to_owned(), PathBuf::new()]
            .into_iter()
            .chain(beside_shaders)
            .chain(shot.include.clone());
        let [low, high] = mesh.bounds();
        let corners: Vec<_> = (0..8)
            .map(|corner| Vec3::select([1, 2, 4].map(|bit| corner & bit == 0).into(), low, high))
            .collect();
        let mut stage = Self {
            session,
            bindings: Bindings::new(&mesh, programs(), session),
            maps: Arc::new(MapFiles::new(folders.collect(), session.inputs.clone())),
            spaces_used: Arc::default(),
            cameras_at_rest: Cameras::framing(&corners, &shot)?,
            shot,
            displacement,
            mesh,
            diced,
            survey: None,
            studio: None,
            latest: Mutex::default(),
            seconds: Mutex::new(seconds),
            profile: Mutex::default(),
        };
        if let Some(surface) = surface {
            stage.survey = Some(stage.timed(|seconds| &mut seconds.dice, || stage.take_survey())?);
            stage.studio =
                Some(stage.timed(|seconds| &mut seconds.compile, || stage.studio(surface))?);
        }
        Ok(stage)
    }

    /// Adds the time that `work` takes to one of the report's figures.
    pub(super) fn timed<T>(
        &self,
        figure: impl FnOnce(&mut Seconds) -> &mut f64,
        work: impl FnOnce() -> T,
    ) -> T {
        let mut taken = 0.0;
        let result = Seconds::time(&mut taken, work);
        *figure(&mut locked(&self.seconds)) += taken;
        result
    }

    pub(super) fn surroundings(&self, frame: u32, viewpoint: Viewpoint) -> Result<Surroundings> {
        let shot = &self.shot;
        let space =
            |name: &String| Ok((name.clone(), space(shot, name, frame)?.unwrap_or_default()));
        Ok(Surroundings {
            time: shot.time_of(frame),
            frame,
            frame_time: shot.fps().recip() as f32,
            spaces: shot
                .spaces
                .keys()
                .map(|key| space(key.get_ref()))
                .collect::<Result<_>>()?,
            spaces_used: self.spaces_used.clone(),
            ..Surroundings::new(viewpoint, self.maps.clone())
        })
    }

    /// The shot's spaces that have had no effect so far.
    pub(super) fn unused_spaces(&self) -> impl Iterator<Item = &str> {
        let names = self.shot.spaces.keys().map(|key| key.get_ref().as_str());
        names.filter(|&name| name != "object" && !locked(&self.spaces_used).contains(name))
    }

    pub(super) fn instance(
        &self,
        program: &Arc<Program>,
        given: &Parameters,
        surroundings: &Arc<Surroundings>,
    ) -> Result<Instance> {
        let mut settings = settings(
            program,
            given,
            &self.shot,
            self.shot.moment(surroundings.frame),
        )?;
        if program.shader.kind != ShaderKind::Light {
            for (setting, parameter) in settings
                .iter_mut()
                .zip(&program.shader.parameters)
                .filter(|pair| pair.0.is_none())
            {
                let variable = program.variable(parameter.declaration.variable);
                *setting = self.bindings.setting(&variable.name, variable.ty);
            }
        }
        Ok(Instance {
            program: program.clone(),
            settings,
            surroundings: surroundings.clone(),
        })
    }

    pub(super) fn conditions(&self, frame: u32) -> Result<Conditions> {
        let ty = Type::of(Base::Color);
        let given = self
            .shot
            .color
            .as_ref()
            .map(|color| setting(color, ty, self.shot.moment(frame)))
            .transpose();
        let given = given.map_err(|cause| Error::new(format!("`color`: {cause}")))?;
        Ok(Conditions {
            flat_faces: self.mesh.is_flat(),
            st_in_unit_square: self.mesh.st_in_unit_square(),
            color: given
                .or_else(|| self.bindings.setting("Cs", ty))
                .unwrap_or(Setting::Numbers(COLOR.into())),
            attribute_components: self.bindings.components(),
            max_iterations: self.shot.max_iterations.unwrap_or(limits::ITERATIONS),
            ..Default::default()
        })
    }
}

/// The displacement shader and, for pictures, the surface shader.
fn compile(
    shot: &mut Shot,
    supplied: Option<Arc<Program>>,
    pictures: bool,
    session: &Session,
) -> Result<(Arc<Program>, Option<Arc<Program>>)> {
    let main = match supplied {
        Some(program) => program,
        None => session.load(
            shot.shader_path()?,
            shot,
            &[ShaderKind::Displacement, ShaderKind::Surface],
        )?,
    };
    if main.shader.kind == ShaderKind::Displacement {
        let path = shot.surface.as_deref().unwrap_or(Path::new("plastic"));
        return Ok((
            main,
            pictures
                .then(|| session.load(path, shot, &[ShaderKind::Surface]))
                .transpose()?,
        ));
    } else if main.shader.kind != ShaderKind::Surface {
        return Err(Error::new(format!(
            "`{}` is a {} shader, which cannot run alone",
            main.shader.name,
            main.shader.kind.name()
        )));
    } else if shot.surface.is_some() || !pictures {
        let name = &main.shader.name;
        return Err(Error::new(format!(
            "`{name}` is a surface shader: it makes pictures alone, or colours a displacement as its `--surface`"
        )));
    }
    shot.surface_params.append(&mut shot.params);
    Ok((session.internal(STILL)?, Some(main)))
}

fn space(shot: &Shot, name: &str, frame: u32) -> Result<Option<DMat4>> {
    let Some((key, track)) = shot.spaces.get_key_value(name) else {
        return Ok(None);
    };
    let is_fixed = Surroundings::FIXED_SPACES.contains(&name);
    let matrix = if is_fixed {
        Err("it cannot be moved".into())
    } else {
        transform::matrix(track, shot.moment(frame))
    };
    matrix
        .map(Some)
        .map_err(|cause| shot.error(Some(key), format!("the space `{name}`: {cause}")))
}

pub(super) fn object_space(shot: &Shot, frame: u32) -> Result<DMat4> {
    Ok(space(shot, "object", frame)?.unwrap_or_default())
}
