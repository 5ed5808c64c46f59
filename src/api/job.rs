use std::path::PathBuf;

use serde::Serialize;
use serde_json::{Map, Value};

use super::{Animation, Displaced, Mesh, Monitor, Picture, Shader};
use crate::language::{Diagnostic, Severity};
use crate::pipeline::{RunRequest, StandIns};
use crate::scene::shot::Shot;
use crate::{Error, Result};

/// What the settings call the mesh of [`Job::new`].
const MESH_NAME: &str = "<memory>/mesh";

/// What to run, with its settings. A wrong setting is reported when it runs.
///
/// The work is spread over rayon's current thread pool; the result does not depend on its size.
///
/// ```
/// let job = rumple::Job::open("rock").set("mesh", "sphere").set("dice", 12).set("simplify", [200, 50]);
/// let rock = job.displace()?;
/// assert!(rock.triangles().len() <= 200);
/// # Ok::<(), rumple::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Job<'a> {
    path: PathBuf,
    settings: Map<String, Value>,
    shaders: Vec<(PathBuf, &'a Shader)>,
    meshes: Vec<(PathBuf, &'a Mesh)>,
    monitor: Option<Monitor>,
    /// The first value that was no data.
    fault: Option<Error>,
}

impl<'a> Job<'a> {
    /// With the shader's defaults, at time 0, diced as `rumple run` would.
    pub fn new(shader: &'a Shader, mesh: &'a Mesh) -> Self {
        Self::of(shader)
            .with_mesh(MESH_NAME, mesh)
            .set("mesh", MESH_NAME)
    }

    /// A shader, on a plane until `mesh` is [set](Self::set).
    pub fn of(shader: &'a Shader) -> Self {
        Self::open(&shader.path).with_shader(&shader.path, shader)
    }

    /// What `rumple run` takes first: a shader's file or built-in name, a shot or a RIB scene. It is read when the job
    /// runs. A [default](Self::default) job has none, and needs `shader` or `objects` set.
    pub fn open(path: impl Into<PathBuf>) -> Self {
        Self {
            path: path.into(),
            ..Self::default()
        }
    }

    /// Each key that can be [set](Self::set), with the help of its flag if it has one.
    pub fn keys() -> Vec<(&'static str, Option<String>)> {
        Shot::keywords()
    }

    /// Sets any key of a shot, to whatever serializes as its TOML would. It overrides a file as a flag does.
    ///
    /// A job writes files as it runs only if they are set here, as `output` or `report`.
    pub fn set(mut self, key: &str, value: impl Serialize) -> Self {
        let value = self.data(key, value);
        self.settings.insert(key.into(), value);
        self
    }

    fn set_within(mut self, table: &str, key: &str, value: impl Serialize) -> Self {
        let value = self.data(table, value);
        let entries = self.settings.entry(table).or_insert(Map::new().into());
        if let Value::Object(entries) = entries {
            entries.insert(key.into(), value);
        }
        self
    }

    fn data(&mut self, key: &str, value: impl Serialize) -> Value {
        serde_json::to_value(value).unwrap_or_else(|cause| {
            let fault = Error::of_setting(key, format!("`{key}`: {cause}"));
            self.fault.get_or_insert(fault);
            Value::Null
        })
    }

    /// Uses this shader wherever the settings name `file`, as in `surface`, `then`, `lights` or `objects`.
    pub fn with_shader(mut self, file: impl Into<PathBuf>, shader: &'a Shader) -> Self {
        self.shaders.push((file.into(), shader));
        self
    }

    /// Uses this mesh wherever the settings name `file`, which needs an extension or a folder, as any mesh's file does.
    pub fn with_mesh(mut self, file: impl Into<PathBuf>, mesh: &'a Mesh) -> Self {
        self.meshes.push((file.into(), mesh));
        self
    }

    /// Lets `monitor` hear the run, and stop it.
    pub fn monitored(mut self, monitor: &Monitor) -> Self {
        self.monitor = Some(monitor.clone());
        self
    }

    /// Sets a parameter: one number for a float, three for a triple, an array's all in a row.
    pub fn param(self, name: &str, numbers: &[f32]) -> Self {
        self.set_within("params", name, numbers)
    }

    /// Sets a string parameter.
    pub fn string_param(self, name: &str, text: &str) -> Self {
        self.set_within("params", name, text)
    }

    /// Defines a space, as `--space` does: `"translate(0,3,0) rotate(40,1,0,0) scale(2)"`.
    pub fn space(self, name: &str, transform: &str) -> Self {
        self.set_within("spaces", name, transform)
    }

    /// Sets `time`, in seconds.
    pub fn time(self, seconds: f64) -> Self {
        self.set("time", seconds)
    }

    /// Cuts every edge into `rate` parts.
    pub fn dice(mut self, rate: u32) -> Self {
        self.settings.remove("edge");
        self.set("dice", rate)
    }

    /// Dices until no side of a micropolygon is longer than `length`, before displacement.
    pub fn edge(mut self, length: f32) -> Self {
        self.settings.remove("dice");
        self.set("edge", length)
    }

    /// Dices the Catmull-Clark limit surface.
    pub fn subdiv(self) -> Self {
        self.set("subdiv", true)
    }

    /// Runs the shader. Of several frames it gives the first.
    pub fn displace(&self) -> Result<Displaced> {
        self.frames()?.into_whole()
    }

    /// Each of the `frames` in turn. They share the loaded meshes, the dicing and the simplification.
    pub fn frames(&self) -> Result<Animation> {
        Animation::new(self.request()?, self.monitor(), false)
    }

    /// As [`Self::displace`], but the run is one for a [picture](Displaced::picture), with that picture's dicing. So it
    /// also takes what can be no mesh, such as a surface shader alone.
    pub fn draw(&self) -> Result<Displaced> {
        Animation::new(self.request()?, self.monitor(), true)?.into_whole()
    }

    /// Draws the first frame, with the camera, lights and surface that `rumple run` would use.
    pub fn render(&self, width: u32, height: u32) -> Result<Picture> {
        let request = self.clone().set("size", [width, height]).request()?;
        Picture::draw(&request, None, &self.monitor().context())
    }

    fn monitor(&self) -> Monitor {
        self.monitor.clone().unwrap_or_default()
    }

    fn request(&self) -> Result<RunRequest> {
        self.fault.clone().map_or(Ok(()), Err)?;
        let mut flags = Shot::of_keywords(&self.settings)?;
        let options = flags.preprocessor.options();
        let mut stand_ins = StandIns::default();
        for (file, shader) in &self.shaders {
            let shader = shader.with_options(&options)?;
            stand_ins.shaders.push((file.clone(), shader.program));
            stand_ins.warnings.extend(shader.diagnostics);
            // Maps are looked for where its headers were.
            flags.preprocessor.include.extend(shader.options.include);
        }
        for (file, mesh) in &self.meshes {
            mesh.expect_room_to_run()?;
            stand_ins.meshes.push((file.clone(), mesh.shape.clone()));
            let warning = |text| Diagnostic::unplaced(Severity::Warning, text);
            stand_ins.warnings.extend(mesh.warnings.iter().map(warning));
        }
        Ok(RunRequest {
            path: self.path.clone(),
            flags,
            stand_ins,
        })
    }
}
