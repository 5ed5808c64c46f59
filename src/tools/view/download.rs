//! The frame that shows, as one file.

use super::model::Work;
use crate::pipeline::{deliver, numbered};
use crate::scene::{AssetSettings, Delivery, Frames};
use crate::support::{files, limits};
use crate::{Error, Result};

const FORMATS: [&str; 7] = ["png", "exr", "glb", "obj", "ply", "stl", "3mf"];

/// Makes it in a folder of its own, as `rumple run` would. Gives its name and its bytes.
pub fn download(work: Work, format: &str) -> Result<(String, Vec<u8>)> {
    if !FORMATS.contains(&format) {
        return Err(Error::new(format!("there is no download as `{format}`")));
    }
    let folder = tempfile::tempdir()
        .map_err(|cause| Error::new(format!("cannot make a temporary folder: {cause}")))?;
    let (mut scene, frame) = (work.frame.scene, work.frame.number);
    for object in &mut scene.objects {
        keep_to_one_file(&mut object.asset, format);
    }
    let title = work.open.subject().file_stem().unwrap_or_default();
    let title = title.to_string_lossy().replace('#', "_");
    let pattern = folder.path().join(format!("{title}.#.{format}"));
    let delivery = Delivery {
        outputs: vec![pattern.clone()],
        part: Some(Frames::only(frame)),
        title: title.clone(),
        ..Delivery::default()
    };
    deliver(vec![scene], &delivery, work.context)?;
    let bytes = files::read(&numbered(&pattern, frame), limits::MESH_BYTES)?;
    Ok((format!("{title}.{format}"), bytes))
}

/// Leaves out what needs other files or other frames. Only a GLB holds maps.
fn keep_to_one_file(asset: &mut AssetSettings, format: &str) {
    asset.bones = None;
    if let Some(maps) = &mut asset.bake {
        maps.retain(|map| format == "glb" && map.file.is_none());
    }
    if asset.maps().is_empty() {
        *asset = AssetSettings {
            simplify: asset.simplify.take(),
            simplify_error: asset.simplify_error.take(),
            wall: asset.wall,
            at_xz: asset.at_xz,
            ..AssetSettings::default()
        };
    }
}
