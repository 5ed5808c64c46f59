//! The names of the files that maps go to.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::formats::DataMapFormat;
use crate::scene::{AssetSettings, Object, Scene};
use crate::support::texels::UDIM;

/// Whether a map's file holds floats as they are, and so has no black and white.
pub fn is_float(file: Option<&Path>) -> bool {
    file.is_some_and(|file| matches!(DataMapFormat::of(file, 1), Ok(DataMapFormat::Exr)))
}

pub fn is_tiled_file(file: &Path) -> bool {
    file.file_name()
        .is_some_and(|name| name.to_string_lossy().contains(UDIM))
}

pub fn is_tiled(settings: &AssetSettings) -> bool {
    map_files(settings).iter().any(|file| is_tiled_file(file))
}

/// The file of each map that the scene bakes, before a frame's number is put in.
pub fn baked_files(scene: &Scene) -> Vec<PathBuf> {
    let mut all = Vec::new();
    for (object, prefix) in scene.objects.iter().zip(map_prefixes(scene)) {
        let files = map_files(&object.asset);
        all.extend(files.iter().map(|file| path_for(file, prefix.as_deref())));
    }
    all
}

fn map_files(settings: &AssetSettings) -> Vec<PathBuf> {
    let requests = settings.maps().iter();
    requests
        .filter_map(|request| request.file.clone())
        .collect()
}

/// For each object, its name if another object bakes to one of its files.
pub fn map_prefixes(scene: &Scene) -> Vec<Option<String>> {
    let files = |object: &Object| BTreeSet::from_iter(map_files(&object.asset));
    let mut bakers = BTreeMap::<_, usize>::new();
    for file in scene.objects.iter().flat_map(files) {
        *bakers.entry(file).or_default() += 1;
    }
    let is_shared = |object| files(object).iter().any(|file| bakers[file] > 1);
    let objects = scene.objects.iter();
    objects
        .map(|object| object.name.clone().filter(|_| is_shared(object)))
        .collect()
}

/// With the prefix `lid`, `height.png` becomes `lid.height.png`.
pub fn path_for(file: &Path, prefix: Option<&str>) -> PathBuf {
    let Some(prefix) = prefix else {
        return file.to_owned();
    };
    let prefix = prefix.replace(|c: char| !c.is_alphanumeric() && c != '-', "_");
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    file.with_file_name(format!("{prefix}.{name}"))
}

/// On tile 1002 and for level 1, `height.<UDIM>.png` becomes `height_LOD1.1002.png`.
pub fn of_tile_and_level(file: &Path, tile: Option<u32>, level: Option<usize>) -> PathBuf {
    let tile = tile.map(|tile| tile.to_string()).unwrap_or_default();
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let mut name = name.replace(UDIM, &tile);
    if let Some(level) = level {
        let end_of_stem = name.find('.').unwrap_or(name.len());
        name.insert_str(end_of_stem, &format!("_LOD{level}"));
    }
    file.with_file_name(name)
}
