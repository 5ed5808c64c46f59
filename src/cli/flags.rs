//! The flags that describe a shot.

use std::path::PathBuf;

use clap::Args;

use crate::geometry::Projection;
use crate::lang::Options;
use crate::shot::{Background, Frames, LightSettings, Named, Parameters, Shot, Show, Size, Track};

#[derive(Args)]
pub struct Preprocessor {
    /// A folder to search for headers and maps
    #[arg(short = 'I', long = "include", value_name = "DIR")]
    include: Vec<PathBuf>,
    /// Define a macro
    #[arg(short = 'D', long = "define", value_name = "NAME[=VALUE]")]
    define: Vec<String>,
}

impl Preprocessor {
    pub fn options(&self) -> Options {
        Options {
            include: self.include.clone(),
            define: self.define.clone(),
        }
    }

    pub fn apply(&self, shot: &mut Shot) {
        shot.include.splice(..0, self.include.clone());
        shot.define.extend(self.define.clone());
    }
}

type Assignment = (String, String);

fn assignment(text: &str) -> Result<Assignment, String> {
    let (name, value) = text.split_once('=').ok_or("write it as NAME=VALUE")?;
    Ok((name.trim().into(), value.into()))
}

fn light(text: &str) -> Result<LightSettings, String> {
    let mut words = text.split_whitespace();
    let mut light = LightSettings {
        shader: words.next().ok_or("name a light shader")?.into(),
        params: Parameters::new(),
    };
    assign(
        &mut light.params,
        &words.map(assignment).collect::<Result<Vec<_>, _>>()?,
    );
    Ok(light)
}

/// A lone number is that frame, not a count.
fn part(text: &str) -> Result<Frames, String> {
    if text.contains("..") {
        text.parse()
    } else {
        format!("{text}..{text}").parse()
    }
}

fn assign(parameters: &mut Parameters, assignments: &[Assignment]) {
    assignments
        .iter()
        .for_each(|(name, value)| Shot::set(parameters, name, value.as_str()));
}

#[derive(Args)]
pub struct ShotFlags {
    /// A file to write, by its extension: png jpg exr gif apng, obj ply stl glb, csv. #### is the frame number
    /// [default: a PNG named after the shader]
    #[arg(short, long, value_name = "FILE")]
    output: Vec<PathBuf>,
    /// Write counts, ranges and times as JSON
    #[arg(long, value_name = "FILE.json")]
    report: Option<PathBuf>,

    /// Set a parameter: 0.5, 0,1,2 or text; A..B moves from A to B over the frames
    #[arg(short, long = "param", value_name = "NAME=VALUE", value_parser = assignment, help_heading = "Shader")]
    params: Vec<Assignment>,
    /// Define a space: "waves=translate(0,3,0) rotate(40,1,0,0) scale(2)". `object` places the mesh
    #[arg(long = "space", value_name = "NAME=TRANSFORM", value_parser = assignment, help_heading = "Shader")]
    spaces: Vec<Assignment>,
    #[command(flatten, next_help_heading = "Shader")]
    preprocessor: Preprocessor,
    /// Fail on any warning
    #[arg(long)]
    strict: bool,
    /// Show which lines of the shaders take the most time
    #[arg(long)]
    profile: bool,
    /// The most rounds of a loop and those within it [default: 250000]
    #[arg(long, value_name = "N")]
    max_iterations: Option<u64>,

    /// Cut every edge into N
    #[arg(long, value_name = "N", conflicts_with = "edge", help_heading = "Mesh")]
    dice: Option<u32>,
    /// Dice until no edge is longer, before displacement
    #[arg(
        long,
        value_name = "LENGTH",
        allow_negative_numbers = true,
        help_heading = "Mesh"
    )]
    edge: Option<f32>,
    /// Dice the Catmull-Clark limit surface
    #[arg(long, help_heading = "Mesh")]
    subdiv: bool,
    /// Keep edges sharper than this hard [default: the file's normals, or 50; no creases with --subdiv]
    #[arg(long, value_name = "DEGREES", help_heading = "Mesh")]
    crease: Option<f32>,
    /// Make texture coordinates: planar, cylindrical, spherical or box
    #[arg(long, value_name = "KIND", help_heading = "Mesh")]
    projection: Option<Named<Projection>>,
    /// Dice no finer than this budget allows
    #[arg(long, value_name = "N", help_heading = "Mesh")]
    max_triangles: Option<u64>,
    /// Refuse to make more vertices [default: 25000000]
    #[arg(long, value_name = "N", help_heading = "Mesh")]
    max_vertices: Option<u64>,

    /// The `time` of frame 1, in seconds [default: 0]
    #[arg(
        long,
        value_name = "T",
        allow_negative_numbers = true,
        help_heading = "Animation"
    )]
    time: Option<f64>,
    /// Frames 1 to N, or A to B
    #[arg(long, value_name = "N|A..B", help_heading = "Animation")]
    frames: Option<Frames>,
    /// Frames in a second [default: 24]
    #[arg(long, value_name = "F", help_heading = "Animation")]
    fps: Option<f64>,
    /// Make only these of the frames, with the bytes that a whole run gives them
    #[arg(long, value_name = "N|A..B", value_parser = part, help_heading = "Animation")]
    part: Option<Frames>,

    /// [default: 1280x720]
    #[arg(long, value_name = "WxH", help_heading = "Picture")]
    size: Option<Size>,
    /// A surface shader: a file, or matte, plastic, metal, water... [default: plastic]
    #[arg(long, value_name = "SHADER", help_heading = "Picture")]
    surface: Option<PathBuf>,
    /// Set a parameter of the surface shader
    #[arg(short, long = "surface-param", value_name = "NAME=VALUE", value_parser = assignment, help_heading = "Picture")]
    surface_params: Vec<Assignment>,
    /// The surface's `Cs`, in linear light
    #[arg(long, value_name = "R,G,B", help_heading = "Picture")]
    color: Option<Track>,
    /// Add a light, in place of the usual ones: "distantlight intensity=2 from=1,2,1"
    #[arg(long = "light", value_name = "SHADER NAME=VALUE...", value_parser = light, help_heading = "Picture")]
    lights: Vec<LightSettings>,
    /// Leave out the key light's shadows
    #[arg(long, help_heading = "Picture")]
    no_shadows: bool,
    /// studio, sky, transparent, R,G,B or a latitude-longitude picture [default: studio]
    #[arg(long, value_name = "WHAT", help_heading = "Picture")]
    background: Option<Background>,
    /// In place of the shading: normals, displacement, folds (red; magenta where not finite) or an output's name
    #[arg(long, value_name = "WHAT", help_heading = "Picture")]
    show: Option<Show>,
    /// Samples along each side of a pixel, 1 to 8 [default: 3]
    #[arg(long, value_name = "N", help_heading = "Picture")]
    samples: Option<u32>,
    /// The side of a micropolygon, when dicing for the camera [default: 1]
    #[arg(long, value_name = "PIXELS", help_heading = "Picture")]
    micropolygon: Option<f32>,

    /// Where the camera is [default: where it frames the mesh]
    #[arg(
        long,
        value_name = "X,Y,Z",
        allow_hyphen_values = true,
        help_heading = "Camera"
    )]
    eye: Option<Track>,
    /// What it looks at
    #[arg(
        long,
        value_name = "X,Y,Z",
        allow_hyphen_values = true,
        help_heading = "Camera"
    )]
    target: Option<Track>,
    /// [default: 0,1,0]
    #[arg(
        long,
        value_name = "X,Y,Z",
        allow_hyphen_values = true,
        help_heading = "Camera"
    )]
    up: Option<Track>,
    /// From the bottom of the picture to its top [default: 35]
    #[arg(long, value_name = "DEGREES", help_heading = "Camera")]
    fov: Option<Track>,
    /// With no --eye: degrees round the mesh from +Z, and above it [default: 25,28]
    #[arg(
        long,
        value_name = "ROUND,ABOVE",
        allow_hyphen_values = true,
        help_heading = "Camera"
    )]
    orbit: Option<Track>,
    /// Magnify the view
    #[arg(long, value_name = "FACTOR", help_heading = "Camera")]
    zoom: Option<Track>,
}

impl ShotFlags {
    /// Lays the flags over what a file said.
    pub fn apply(&self, shot: &mut Shot) {
        macro_rules! override_in {
            ($target:expr; $($name:ident),*) => { $($target.$name = self.$name.clone().or($target.$name.take());)* };
        }
        if self.dice.is_some() || self.edge.is_some() {
            (shot.dice, shot.edge) = (self.dice, self.edge);
        }
        if self.orbit.is_some() {
            shot.camera.eye = None;
        }
        if self.surface.is_some() && self.surface != shot.surface {
            shot.surface_params.clear();
        }
        override_in!(shot; report, max_iterations, crease, projection, max_triangles, max_vertices, fps, part);
        override_in!(shot; size, surface, color, background, show, samples, micropolygon);
        override_in!(shot.camera; eye, target, up, fov, orbit, zoom);
        assign(&mut shot.params, &self.params);
        assign(&mut shot.spaces, &self.spaces);
        assign(&mut shot.surface_params, &self.surface_params);
        self.preprocessor.apply(shot);
        shot.strict |= self.strict;
        shot.profile |= self.profile;
        shot.subdiv |= self.subdiv;
        shot.time = self.time.unwrap_or(shot.time);
        shot.frames = self.frames.unwrap_or(shot.frames);
        if self.no_shadows {
            shot.shadows = Some(false);
        }
        if !self.lights.is_empty() {
            shot.lights = Some(self.lights.clone());
        }
        if !self.output.is_empty() {
            shot.output = self.output.clone();
        }
    }
}
