//! The stage that reads the mesh of each object, and places it in the world.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use glam::DMat4;
use rayon::prelude::*;

use super::Context;
use super::select::select;
use crate::formats::{Source, read_mesh};
use crate::geometry::{ControlMesh, Polygons};
use crate::lang::Severity;
use crate::scene::{Object, Scene, Shape};
use crate::{Error, Result};

#[derive(Clone)]
pub struct LoadedMesh {
    pub control: Arc<ControlMesh>,
    /// Where it is in the first frame.
    pub placement: DMat4,
    /// What its file held beside the polygons.
    pub source: Option<Arc<Source>>,
    /// For each of its own faces, whether it is displaced, unless all are.
    pub chosen: Option<Arc<[bool]>>,
}

/// What was read from a file.
type Contents = (Arc<Polygons>, Arc<Source>);

/// The mesh of each object. A file that several use is read once.
pub fn load(scene: &Scene, context: &Context) -> Result<Vec<LoadedMesh>> {
    let mut files = BTreeMap::<&Path, Contents>::new();
    let mut contents = Vec::with_capacity(scene.objects.len());
    for object in &scene.objects {
        context.cancel.check()?;
        let Shape::File(path) = &object.shape else {
            contents.push(None);
            continue;
        };
        if !files.contains_key(&**path) {
            files.insert(
                path,
                read(path, context).map_err(|error| error.about(object.name.as_deref()))?,
            );
        }
        contents.push(files.get(&**path).cloned());
    }
    // The last object to use some polygons can then take them without a copy.
    drop(files);
    let first_frame = scene.timeline.moment(scene.timeline.frames.first);
    let one = |(object, contents): (&Object, Option<Contents>)| {
        context.cancel.check()?;
        let placed = object
            .placement(first_frame)
            .and_then(|placement| place(object, contents, placement));
        placed.map_err(|error| error.about(object.name.as_deref()))
    };
    let meshes = in_order(scene.objects.par_iter().zip(contents).map(one))?;
    for note in meshes.iter().flat_map(|mesh| mesh.control.notes()) {
        context.journal.say(Severity::Note, note);
    }
    select(scene, meshes, context)
}

/// Gathers parallel results so that the error, if any, is the first in order and not the first in time.
pub fn in_order<T: Send>(results: impl ParallelIterator<Item = Result<T>>) -> Result<Vec<T>> {
    results.collect::<Vec<_>>().into_iter().collect()
}

fn read(path: &Path, context: &Context) -> Result<Contents> {
    context.journal.add_inputs([path.to_owned()]);
    let loaded = read_mesh(path)?;
    context.journal.add_inputs(loaded.files);
    for note in loaded.notes {
        context.journal.say(Severity::Warning, note);
    }
    Ok((Arc::new(loaded.polygons), loaded.source))
}

fn place(object: &Object, contents: Option<Contents>, placement: DMat4) -> Result<LoadedMesh> {
    let (polygons, source) = contents.unzip();
    let options = object.surface_options;
    let of_polygons = |polygons| {
        ControlMesh::from_polygons(Arc::unwrap_or_clone(polygons), placement.as_mat4(), options)
    };
    let control = match &object.shape {
        Shape::Primitive(primitive, size) => {
            ControlMesh::primitive(*primitive, *size, placement.as_mat4(), options)?
        }
        Shape::Built(builder) => builder.build(placement, options)?,
        Shape::Polygons(polygons) => of_polygons(polygons.clone())?,
        Shape::File(path) => of_polygons(polygons.unwrap_or_default())
            .map_err(|cause| Error::in_file(path, cause))?,
    };
    Ok(LoadedMesh {
        control: Arc::new(control),
        placement,
        source,
        chosen: None,
    })
}
