//! The keys that describe one object. At the top of a shot they are the defaults of all its objects.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;
use toml::Spanned;

use super::values::{Named, one_or_more, points};
use crate::builtins::shaders;
use crate::geometry::Projection;
use crate::scene::{
    AssetSettings, Document, Need, Object, Parameter, Parameters, Place, ShaderSource, ShaderUse,
    Shape, Space, Track,
};

/// The `shader` of an object that is not displaced, though the top of the shot names one.
const NO_SHADER: &str = "none";

/// Values by name. A name that a file gave knows its place there.
pub type Table = BTreeMap<Spanned<String>, Track>;

/// Sets a value that no file gave.
pub fn set(table: &mut Table, name: &str, value: impl Into<Track>) {
    table.remove(name);
    table.insert(Spanned::new(0..0, name.to_owned()), value.into());
}

/// The keys are described in `docs/shots.md`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct ObjectKeys {
    pub shader: Option<PathBuf>,
    pub params: Table,
    pub then: Option<Vec<ShaderKeys>>,
    pub spaces: Table,

    pub mesh: Option<Shape>,
    pub dice: Option<u32>,
    pub edge: Option<f32>,
    pub subdiv: Option<bool>,
    pub crease: Option<f32>,
    pub projection: Option<Named<Projection>>,
    pub max_triangles: Option<u64>,
    pub micropolygon: Option<f32>,

    #[serde(deserialize_with = "one_or_more")]
    pub only: Vec<String>,
    #[serde(rename = "where", deserialize_with = "one_or_more")]
    pub conditions: Vec<String>,
    #[serde(deserialize_with = "points")]
    pub pick: Vec<[f32; 3]>,
    pub fade: Option<f32>,

    pub surface: Option<PathBuf>,
    pub surface_params: Table,
    pub color: Option<Track>,
    pub opacity: Option<Track>,

    /// Those of one of `[[objects]]`. At the top they belong to the scene.
    #[serde(skip)]
    pub asset: AssetSettings,
}

/// A light, or a further displacement.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ShaderKeys {
    pub shader: PathBuf,
    #[serde(default)]
    pub params: Table,
}

/// Who gives some values.
#[derive(Clone, Copy)]
pub(super) struct Giver<'a> {
    /// Unless they are flags.
    pub document: Option<&'a Arc<Document>>,
    pub need: Need,
}

impl Giver<'_> {
    pub fn parameter(self, key: &Spanned<String>, track: &Track) -> Parameter {
        let document = self.document.filter(|_| !key.span().is_empty());
        let place = document.map(|document| Place {
            document: document.clone(),
            offset: key.span().start,
        });
        Parameter {
            track: track.clone(),
            need: self.need,
            place,
        }
    }

    fn parameters(self, table: &Table) -> Parameters {
        table
            .iter()
            .map(|(key, track)| (key.get_ref().clone(), self.parameter(key, track)))
            .collect()
    }

    pub fn shader(self, keys: &ShaderKeys) -> ShaderUse {
        // These values were written for this very shader.
        let giver = Self {
            need: Need::Required,
            ..self
        };
        ShaderUse {
            params: giver.parameters(&keys.params),
            ..ShaderUse::at(&keys.shader)
        }
    }
}

impl ObjectKeys {
    /// Lays the keys that are given over an object's settings.
    pub(super) fn apply(&self, object: &mut Object, giver: Giver) {
        self.apply_to_shape(object);
        object.asset.apply(&self.asset);
        self.apply_to_shaders(object, giver);
        for (key, track) in &self.spaces {
            object.spaces.insert(
                key.get_ref().clone(),
                Space::Written(giver.parameter(key, track)),
            );
        }
        let choice = &mut object.choice;
        replace_if_any(&mut choice.only, &self.only);
        replace_if_any(&mut choice.conditions, &self.conditions);
        replace_if_any(&mut choice.picks, &self.pick);
        choice.fade = self.fade.or(choice.fade);
        object.color = self.color.clone().or(object.color.take());
        object.opacity = self.opacity.clone().or(object.opacity.take());
    }

    fn apply_to_shape(&self, object: &mut Object) {
        if let Some(shape) = &self.mesh {
            object.shape = shape.clone();
        }
        let tessellation = &mut object.tessellation;
        // Each of the two replaces the other.
        if self.dice.is_some() || self.edge.is_some() {
            tessellation.dice = self.dice;
            tessellation.edge = self.edge;
        }
        tessellation.max_triangles = self.max_triangles.or(tessellation.max_triangles);
        tessellation.micropolygon = self.micropolygon.or(tessellation.micropolygon);

        let options = &mut object.surface_options;
        options.subdiv = self.subdiv.unwrap_or(options.subdiv);
        options.crease_degrees = self.crease.or(options.crease_degrees);
        options.projection = self.projection.map(|named| named.0).or(options.projection);
    }

    fn apply_to_shaders(&self, object: &mut Object, giver: Giver) {
        match &self.shader {
            Some(name) if name == Path::new(NO_SHADER) => {
                object.displacement = ShaderUse::default();
                object.then.clear();
            }
            Some(path) => object.displacement.source = ShaderSource::Path(path.clone()),
            None => {}
        }
        object
            .displacement
            .params
            .extend(giver.parameters(&self.params));
        if let Some(stack) = &self.then {
            object.then = stack.iter().map(|keys| giver.shader(keys)).collect();
        }
        if let Some(path) = &self.surface {
            // A file's values for one surface are not meant for another that a flag names.
            if giver.document.is_none() && object.surface.path() != Some(path) {
                object.surface.params.clear();
            }
            object.surface.source = ShaderSource::Path(path.clone());
        }
        object
            .surface
            .params
            .extend(giver.parameters(&self.surface_params));
    }

    /// Passes each path through `anchored`, which makes it relative to the shot.
    pub(super) fn anchor_paths(&mut self, anchored: impl Fn(&Path) -> PathBuf) {
        let stacked = self.then.iter_mut().flatten().map(|keys| &mut keys.shader);
        for shader in self
            .shader
            .iter_mut()
            .chain(&mut self.surface)
            .chain(stacked)
        {
            anchor_shader(shader, &anchored);
        }
        self.asset.anchor_paths(&anchored);
        if let Some(Shape::File(path)) = &mut self.mesh {
            *path = anchored(path);
        }
    }
}

/// The name of a built-in shader is no path, and stays as it is.
pub(super) fn anchor_shader(shader: &mut PathBuf, anchored: impl Fn(&Path) -> PathBuf) {
    if !shaders::names()
        .chain([NO_SHADER])
        .any(|name| **shader == *name)
    {
        *shader = anchored(shader);
    }
}

fn replace_if_any<T: Clone>(list: &mut Vec<T>, given: &[T]) {
    if !given.is_empty() {
        *list = given.to_vec();
    }
}
