use super::shader::plain_warnings;
use super::{Displaced, Mesh, Picture, Shader};
use crate::shot::{Frame, Literal, Session, Shot, Silent, Size, Stage, Supplied, Wanted};
use crate::{Error, Result};

/// A shader on a mesh, with the settings of one run. A wrong setting is reported when it runs.
///
/// The work is spread over rayon's current thread pool; the result does not depend on its size.
#[derive(Clone, Debug)]
#[must_use]
pub struct Job<'a> {
    shader: &'a Shader,
    mesh: &'a Mesh,
    shot: Shot,
}

impl<'a> Job<'a> {
    /// With the shader's defaults, at time 0, diced as `rumple run` would.
    pub fn new(shader: &'a Shader, mesh: &'a Mesh) -> Self {
        let shot = Shot {
            mesh: mesh.source.clone(),
            include: shader.options.include.clone(),
            ..Shot::default()
        };
        Self { shader, mesh, shot }
    }

    /// Sets a parameter: one number for a float, three for a triple, an array's all in a row.
    pub fn param(mut self, name: &str, numbers: &[f32]) -> Self {
        Shot::set(
            &mut self.shot.params,
            name,
            Literal::Numbers(numbers.iter().copied().map(f64::from).collect()),
        );
        self
    }

    /// Sets a string parameter.
    pub fn string_param(mut self, name: &str, text: &str) -> Self {
        Shot::set(&mut self.shot.params, name, text);
        self
    }

    /// Defines a space, as `--space` does: `"translate(0,3,0) rotate(40,1,0,0) scale(2)"`.
    pub fn space(mut self, name: &str, transform: &str) -> Self {
        Shot::set(&mut self.shot.spaces, name, transform);
        self
    }

    /// Sets `time`, in seconds.
    pub fn time(mut self, seconds: f64) -> Self {
        self.shot.time = seconds;
        self
    }

    /// Cuts every edge into `rate` parts.
    pub fn dice(mut self, rate: u32) -> Self {
        (self.shot.dice, self.shot.edge) = (Some(rate), None);
        self
    }

    /// Dices until no edge is longer than `length`, before displacement.
    pub fn edge(mut self, length: f32) -> Self {
        (self.shot.dice, self.shot.edge) = (None, Some(length));
        self
    }

    /// Dices the Catmull-Clark limit surface.
    pub fn subdiv(mut self) -> Self {
        self.shot.subdiv = true;
        self
    }

    /// Runs the shader.
    pub fn displace(&self) -> Result<Displaced> {
        let session = Session::new(&Silent);
        let (_, frame) = self.run(self.shot.clone(), Wanted::MESHES, &session)?;
        Ok(Displaced::new(
            frame.displaced,
            [self.mesh.warnings.clone(), plain_warnings(&session)].concat(),
        ))
    }

    /// Draws the result, with the camera, lights and surface that `rumple run` uses by default.
    pub fn render(&self, width: u32, height: u32) -> Result<Picture> {
        let (session, size) = (
            Session::new(&Silent),
            format!("{width}x{height}")
                .parse::<Size>()
                .map_err(Error::new)?,
        );
        let shot = Shot {
            size: Some(size),
            ..self.shot.clone()
        };
        let (stage, frame) = self.run(
            shot,
            Wanted {
                vertices: None,
                pictures: true,
            },
            &session,
        )?;
        stage.picture(&frame).map(|drawn| Picture(drawn.picture))
    }

    fn run<'s>(
        &self,
        shot: Shot,
        wanted: Wanted,
        session: &'s Session,
    ) -> Result<(Stage<'s>, Frame)> {
        let supplied = Supplied {
            shader: Some(self.shader.program.clone()),
            polygons: self.mesh.polygons.clone(),
        };
        let stage = Stage::new(shot, supplied, wanted, session)?;
        let frame = stage.frame(1, &|_| {})?;
        Ok((stage, frame))
    }
}
