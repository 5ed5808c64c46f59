//! One frame as values that outlive their run, and how files are made of it later.

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use glam::{Vec3, Vec4};

use super::write::outputs::OutputFiles;
use super::write::{Exporter, check_demands};
use super::{Asset, AssetMaker, AssetMap, Context, Frame, Order, Prepared};
use crate::Result;
use crate::geometry::Mesh;
use crate::scene::{Delivery, Frames};
use crate::support::files::{Draft, extension};
use crate::support::lock::locked;
use crate::support::picture::Picture;

pub struct Product {
    pub prepared: Arc<Prepared>,
    pub frame: Frame,
    /// One for each object.
    pub assets: Vec<KeptAsset>,
    /// If the run drew one.
    pub picture: Option<Picture>,
    /// If not, no mesh may be written of it, since that would have had another dicing.
    pub is_diced_for_meshes: bool,
    pub(super) delivery: Delivery,
}

/// An [`Asset`] that borrows nothing.
pub struct KeptAsset {
    /// The finest first. There is at least one.
    pub levels: Vec<KeptLevel>,
    pub maps: Vec<AssetMap>,
    pub bones: Vec<Vec3>,
}

pub struct KeptLevel {
    /// Unless it is the frame's own.
    pub mesh: Option<Mesh>,
    pub tangents: Option<Vec<Vec4>>,
    pub error: Option<f32>,
}

impl KeptAsset {
    pub(super) fn of(asset: Asset) -> Self {
        let levels = asset.levels.into_iter().map(|level| KeptLevel {
            mesh: match level.mesh {
                Cow::Owned(mesh) => Some(mesh),
                Cow::Borrowed(_) => None,
            },
            tangents: level.tangents,
            error: level.error,
        });
        Self {
            levels: levels.collect(),
            maps: asset.maps,
            bones: asset.bones,
        }
    }
}

/// What the frames of one run share when each is written by itself. Simplifying looks at all of them, so without this
/// the work would grow with the square of their number.
#[derive(Default)]
pub struct ExportCache(Mutex<Vec<CachedExport>>);

struct CachedExport {
    prepared: Arc<Prepared>,
    extensions: Vec<String>,
    maker: AssetMaker,
    exporter: Exporter,
}

impl Product {
    /// Writes this frame as a run with these outputs would, and names the files. `picture` is asked only if need be.
    ///
    /// Its own assets cannot serve, since they depend on the formats: an STL, for one, is simplified across its seams.
    pub fn write(
        &self,
        paths: &[PathBuf],
        picture: &dyn Fn() -> Result<Arc<Picture>>,
        cache: &ExportCache,
        context: &Context,
    ) -> Result<Vec<String>> {
        let delivery = Delivery {
            outputs: paths.to_vec(),
            report: None,
            part: Some(Frames::only(self.frame.number)),
            is_one_frame: true,
            ..self.delivery.clone()
        };
        let scenes = std::slice::from_ref(&self.prepared.scene);
        let mut outputs = OutputFiles::new(scenes, &delivery, false)?;
        outputs.protect_inputs(&context.journal)?;
        let mut drafts = Vec::new();
        if outputs.has_pictures() {
            drafts = outputs.write_picture(self.frame.number, &*picture()?)?;
        }
        if !outputs.mesh_paths().is_empty() {
            drafts.extend(self.export(&mut outputs, cache, context)?);
        }
        context.journal.enforce(delivery.strict)?;
        outputs.admit(&drafts, &context.journal)?;
        context.cancel.check()?;
        let name = |draft: &Draft| draft.destination().display().to_string();
        let names = drafts.iter().map(name).collect();
        Draft::publish_together(drafts).map(|()| names)
    }

    fn export(
        &self,
        outputs: &mut OutputFiles,
        ExportCache(cache): &ExportCache,
        context: &Context,
    ) -> Result<Vec<Draft>> {
        let scene = &self.prepared.scene;
        check_demands(scene, outputs)?;
        let extensions = Vec::from_iter(outputs.mesh_paths().iter().map(|path| extension(path)));
        // It is taken out, since no lock may be held over work that other threads share.
        let cached = {
            let mut cache = locked(cache);
            cache.retain(|one| Arc::ptr_eq(&one.prepared, &self.prepared));
            let found = cache.iter().position(|one| one.extensions == extensions);
            found.map(|index| cache.swap_remove(index))
        };
        let mut export = cached.unwrap_or_else(|| CachedExport {
            prepared: self.prepared.clone(),
            extensions,
            maker: AssetMaker::new(scene, Order::for_files(outputs).assets, context),
            exporter: Exporter::default(),
        });
        let assets = export.maker.make(&self.prepared, &self.frame, context)?;
        let drafts = export.exporter.write(&assets, outputs)?;
        drop(assets);
        // Only the maps of an animation are baked again for each frame.
        if scene.timeline.frames.count() > 1 {
            locked(cache).push(export);
        }
        Ok(drafts)
    }
}
