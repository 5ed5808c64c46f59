//! Encodes a frame's assets as files.

use glam::Vec3;

use super::maker::{Asset, AssetLevel, AssetSubject};
use super::map_files::is_float;
use super::maps::AssetMap;
use super::outputs::{OutputFiles, numbered};
use crate::Result;
use crate::asset::bake::{Bakeable, LayeredMap};
use crate::formats::{Bones, DataMap, MapRole, MaterialMap, MaterialMaps, Model, PngBits};
use crate::language::Severity;
use crate::support::files::{Draft, extension};

/// Keeps what is the same in every frame of a scene.
#[derive(Default)]
pub struct Exporter {
    objects: Vec<Exported>,
}

/// One object through its frames.
struct Exported {
    /// For each level and each texture set, with the latest maps that were baked.
    looks: Vec<Vec<MaterialMaps>>,
    maps_held_faces: bool,
    is_still: bool,
    travels: bool,
    /// For each face of its file, whether the run may change it, unless it may change all.
    touched: Option<Vec<bool>>,
}

impl Exporter {
    /// The files that this frame completes.
    pub fn write(&mut self, assets: &[Asset], outputs: &mut OutputFiles) -> Result<Vec<Draft>> {
        if self.objects.is_empty() {
            self.objects = assets.iter().map(Exported::new).collect();
        }
        let mut drafts = Vec::new();
        for (object, asset) in self.objects.iter_mut().zip(assets) {
            if !asset.maps.is_empty() {
                object
                    .looks
                    .iter_mut()
                    .flatten()
                    .for_each(|look| look.maps.clear());
            }
            for map in &asset.maps {
                let Some(file) = &map.file else {
                    let embedded = embed(map)?;
                    for (level, looks) in object.looks.iter_mut().enumerate() {
                        if map.level.is_none_or(|own| own == level) {
                            looks[map.set].maps.push(embedded.clone());
                        }
                    }
                    continue;
                };
                let path = numbered(file, asset.subject.frame.number);
                let is_color = map.picture.is_only(Bakeable::Color);
                let bits = if is_color {
                    PngBits::Eight
                } else {
                    PngBits::Sixteen
                };
                let values = map.picture.values(is_float(Some(file)));
                drafts.push(data_map(&map.picture, &values).write(&path, bits)?);
            }
        }
        if let Some(first) = assets.first().filter(|first| first.subject.purpose.meshes) {
            drafts.splice(..0, self.write_models(assets, first.subject, outputs)?);
        }
        Ok(drafts)
    }

    fn write_models(
        &self,
        assets: &[Asset],
        any: AssetSubject,
        outputs: &mut OutputFiles,
    ) -> Result<Vec<Draft>> {
        let objects = || self.objects.iter().zip(assets);
        let title = outputs.title.clone();
        let mut models = Vec::new();
        for (object, asset) in objects() {
            models.extend(object.models(asset, &asset.levels, &[], &title));
        }
        let has_skins = assets.iter().any(|asset| asset.plan.skin.is_some());
        let mut written = outputs.write_models(any.frame.number, &models, has_skins)?;
        if has_skins && outputs.is_last(any.frame.number) {
            let at_rest: Vec<_> = assets.iter().map(skinned).collect();
            let mut models = Vec::new();
            for ((object, asset), (levels, bones)) in objects().zip(&at_rest) {
                models.extend(object.models(asset, levels, bones, &title));
            }
            outputs.write_skins(&models, &mut written)?;
        }
        for note in written.notes {
            any.say(Severity::Note, note);
        }
        Ok(written.drafts)
    }
}

/// The levels that bones start from, and the bones of each if there are any.
fn skinned<'a>(asset: &Asset<'a>) -> (Vec<AssetLevel<'a>>, Vec<Bones>) {
    let plan = asset.plan;
    let levels = plan.shape(plan.at_rest.as_ref().unwrap_or(asset.subject.fine()));
    (
        levels,
        plan.skin.iter().flat_map(|skin| skin.looped()).collect(),
    )
}

fn data_map<'a>(picture: &LayeredMap, values: &'a [f32]) -> DataMap<'a> {
    DataMap {
        width: picture.size.width as u32,
        height: picture.size.height as u32,
        channels: picture.channel_count(),
        values,
    }
}

/// Engines keep 8 bits of a material's colour and normals, so more would only make the file larger.
fn embed(
    AssetMap {
        name,
        part,
        picture,
        ..
    }: &AssetMap,
) -> Result<MaterialMap> {
    let (role, bits) = if picture.is_only(Bakeable::Color) {
        (MapRole::Color, PngBits::Eight)
    } else if picture.is_only(Bakeable::Normal) {
        (MapRole::Normal, PngBits::Eight)
    } else {
        let mut ranges = picture.layers.iter().filter_map(|(_, range)| *range);
        let first = ranges.next();
        let role = MapRole::Data {
            name: name[..name.len() - part.len()].to_owned(),
            range: first.filter(|&first| ranges.all(|other| other == first)),
        };
        (role, PngBits::Sixteen)
    };
    Ok(MaterialMap {
        png: data_map(picture, &picture.values(false)).to_png(bits)?,
        has_alpha: role == MapRole::Color && picture.channel_count() == 4,
        role,
    })
}

impl Exported {
    fn new(asset: &Asset) -> Self {
        if asset.plan.sets.has_atlas() {
            warn_of_stale_textures(asset.subject);
        }
        if asset.subject.purpose.meshes {
            warn_of_opposed_faces(asset.subject);
        }
        let looks = asset.plan.sets.sets.iter().map(|set| MaterialMaps {
            materials: set.materials.clone(),
            has_atlas: set.is_atlas,
            maps: Vec::new(),
        });
        Self {
            looks: vec![looks.collect(); asset.levels.len()],
            maps_held_faces: asset.plan.sets.covers_held_faces(),
            is_still: asset.subject.is_still(),
            travels: asset.subject.travels(),
            touched: touched(asset),
        }
    }

    fn models<'a>(
        &'a self,
        asset: &'a Asset,
        levels: &'a [AssetLevel],
        bones: &'a [Bones],
        title: &'a str,
    ) -> impl Iterator<Item = Model<'a>> {
        let object = asset.subject.object();
        let has_atlas = asset.plan.sets.has_atlas();
        let color = base_color(asset.subject);
        let moment = asset.subject.posed_at(asset.subject.frame.number).moment();
        let now = self.travels.then(|| object.settings.placement(moment).ok());
        let placement = now.flatten().unwrap_or(object.mesh.placement).as_mat4();
        levels.iter().enumerate().map(move |(index, level)| Model {
            name: object.name(),
            source: object.mesh.source.as_deref(),
            provenance: level.provenance,
            title,
            placement,
            travels: self.travels,
            touched: self.touched.as_deref(),
            is_still: self.is_still,
            color,
            level: (levels.len() > 1).then_some(index),
            tangents: level.tangents.as_deref(),
            maps: self.looks[index].first().map_or(&[], |look| &look.maps),
            by_material: &self.looks[index],
            maps_held_faces: self.maps_held_faces,
            has_atlas,
            bones: bones.get(index),
            ..Model::new(&level.mesh)
        })
    }
}

/// A GLB sees to that itself, but an OBJ file has one set of texture coordinates and still names its materials.
fn warn_of_stale_textures(subject: AssetSubject) {
    let mut materials = subject
        .object()
        .mesh
        .source
        .iter()
        .flat_map(|source| &source.materials);
    let writes_obj = subject
        .purpose
        .mesh_paths
        .iter()
        .any(|path| extension(path) == "obj");
    if writes_obj && materials.any(|material| material.texture.is_some()) {
        let message = "the textures that the mesh came with do not fit its atlas; `--bake color=FILE` carries their colour over";
        subject.say(Severity::Warning, message);
    }
}

/// A writer gives faces that are not touched back as their file had them.
fn touched(&Asset { subject, plan, .. }: &Asset) -> Option<Vec<bool>> {
    let object = subject.object();
    if !plan.levels.is_empty() && object.mesh.chosen.is_none() {
        return None;
    }
    let is_as_read = subject.is_still() && !object.settings.surface_options.subdiv;
    match &plan.provenance {
        Some(provenance) if is_as_read && plan.levels.is_empty() => {
            let faces = provenance
                .faces
                .iter()
                .max()
                .map_or(0, |&last| last as usize + 1);
            Some(vec![false; faces])
        }
        _ => object.mesh.chosen.as_deref().map(Vec::from),
    }
}

/// A renderer shades both sides, so many RIB scenes have a cap that faces into its solid.
fn warn_of_opposed_faces(subject: AssetSubject) {
    let may_have_some =
        subject.prepared.scene.is_renderman() && subject.made().diced.open_edges() > 0;
    if may_have_some && subject.object().mesh.control.opposed_edges() > 0 {
        let name = subject.object().name().unwrap_or_default();
        let message = format!(
            "some primitives of `{name}` face against their neighbours, so its mesh is no solid; put \
             `ReverseOrientation` before those that face inwards, such as the `Disk` under a cylinder"
        );
        subject.say(Severity::Warning, message);
    }
}

fn base_color(subject: AssetSubject) -> Option<Vec3> {
    let moment = subject.posed_at(subject.frame.number).moment();
    let track = subject.object().settings.color.as_ref()?;
    match track.numbers(moment).ok()?[..] {
        [grey] => Some(Vec3::splat(grey)),
        [red, green, blue] => Some(Vec3::new(red, green, blue)),
        _ => None,
    }
}
