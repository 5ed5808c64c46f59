//! What the settings of this stage need of the outputs.

use std::path::Path;

use super::map_files::{is_tiled, is_tiled_file};
use super::outputs::OutputFiles;
use crate::pipeline::numbered;
use crate::scene::{AssetSettings, Green, Scene};
use crate::support::files::extension;
use crate::{Error, Result};

/// The most that Roblox takes in one mesh.
pub const SKINNED_TRIANGLES: usize = 20_000;

fn all_settings(scene: &Scene) -> impl Iterator<Item = AssetSettings> {
    scene.objects.iter().map(|object| object.asset.clone())
}

/// Whether the scene writes files of its own, and so needs no other output.
pub fn writes_maps(scene: &Scene) -> bool {
    all_settings(scene).any(|settings| !settings.maps().is_empty())
}

pub fn is_glb(path: &Path) -> bool {
    extension(path) == "glb"
}

pub fn is_for_printing(path: &Path) -> bool {
    matches!(extension(path).as_str(), "stl" | "3mf")
}

pub fn is_numbered(path: &Path) -> bool {
    numbered(path, 0) != path
}

/// Refuses settings that contradict each other, or that no output has a use for.
pub fn check_demands(scene: &Scene, outputs: &OutputFiles) -> Result<()> {
    all_settings(scene).try_for_each(|settings| check(&settings, scene, outputs))
}

fn check(settings: &AssetSettings, scene: &Scene, outputs: &OutputFiles) -> Result<()> {
    let paths = outputs.mesh_paths();
    let frames = scene.timeline.frames;
    let has_several_frames = frames.count() > 1 || outputs.frames.len() > 1;
    let is_one_scene = outputs.frames.iter().all(|&frame| frames.contains(frame));
    let mut files = settings
        .maps()
        .iter()
        .filter_map(|request| request.file.as_ref());
    if let Some(file) = files.find(|file| has_several_frames && !is_numbered(file)) {
        return Err(Error::in_file(
            file,
            "a map holds one frame; put #### in its name to get a flipbook",
        ));
    }
    let embedded = || {
        settings
            .maps()
            .iter()
            .filter(|request| request.file.is_none())
    };
    let is_animated_glb = |path: &Path| has_several_frames && is_glb(path) && !is_numbered(path);
    let faults = [
        (
            settings.simplify.is_some() && settings.simplify_error.is_some(),
            "give `simplify` or `simplify_error`, not both",
        ),
        (
            embedded().next().is_some() && !paths.iter().any(|path| is_glb(path)),
            "a map with no file is embedded in a GLB, and none is written; add `-o NAME.glb`, or bake to WHAT=FILE",
        ),
        (
            is_tiled(settings)
                && !settings
                    .maps()
                    .iter()
                    .all(|map| map.file.as_deref().is_some_and(is_tiled_file)),
            "one map has <UDIM> in its name, so all need a file with it; a GLB cannot embed tiles",
        ),
        (
            settings.bake_green == Some(Green::Down)
                && embedded().any(|request| request.names == ["normal"]),
            "green is always up in a GLB, and Unreal turns it as it imports one; `bake_green` is for normal=FILE",
        ),
        (
            settings.bones.is_some() && !paths.iter().any(|path| is_animated_glb(path)),
            "`bones` needs several `frames`, and a GLB with no # in its name to hold them",
        ),
        (
            settings.bones.is_some() && !is_one_scene,
            "`bones` needs one scene that moves, and here each frame is a scene of its own",
        ),
    ];
    let fault = faults.into_iter().find(|fault| fault.0);
    fault.map_or(Ok(()), |fault| Err(Error::new(fault.1)))
}
