//! Bakes the maps of an object in each frame, with the right shaders and ranges.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use glam::{Mat3, Vec3, Vec4};

use super::demands::{is_glb, is_numbered};
use super::levels::LevelPlan;
use super::maker::{AssetLevel, AssetSubject};
use super::map_channels::{check_memory, map_size};
use super::map_files::{is_float, is_tiled, of_tile_and_level, path_for};
use super::sets::TextureSets;
use crate::asset::Subset;
use crate::asset::bake::{
    Bakeable, Canvas, Channels, FineSurface, Layer, LayeredMap, NormalDetail, NormalPicture, Sheet,
    TangentFrames, Tracer, in_own_space, lay_out,
};
use crate::evaluator::{Alpha, Executable, Look, Setting};
use crate::formats::{Material, NormalTexture, decode_picture};
use crate::geometry::{Mesh, Provenance};
use crate::language::Severity;
use crate::pipeline::prepare::parameters;
use crate::pipeline::shade::batches::OnGrids;
use crate::pipeline::shade::displace::on_grids;
use crate::scene::{Green, MapRequest, ShaderSource};
use crate::support::words::grouped;
use crate::{Error, Result};

/// One picture of one object.
pub struct AssetMap {
    /// As it was asked for, such as `height` or `foam,crest`, and then its `part`.
    pub name: String,
    /// What tells it from the other maps of its request, such as ` of bark for level 1`.
    pub(super) part: String,
    /// Before a frame's number is put in. With none, it is embedded in a GLB.
    pub file: Option<PathBuf>,
    /// The level of detail that it fits, unless it fits them all.
    pub level: Option<usize>,
    /// Which of the object's texture sets it is for.
    pub(super) set: usize,
    pub(super) tile: Option<u32>,
    pub picture: LayeredMap,
}

pub struct Baker {
    /// Each once, however many maps hold it.
    wanted: Vec<Channels>,
    pages: Vec<Page>,
    detail: Option<NormalDetail>,
    /// Whether each frame has maps of its own. If not, those of the first serve for all.
    pub is_flipbook: bool,
    /// The least and the greatest of all that is data, over all frames, if there are several.
    measured: Extremes,
}

type Extremes = BTreeMap<String, [f32; 2]>;

/// What one run of the shaders covers: a texture set, or one tile of it, or one level's atlas.
struct Page {
    set: usize,
    level: Option<usize>,
    canvas: Canvas,
}

/// What an object's maps are laid on.
pub struct Groundwork<'a> {
    pub sets: &'a TextureSets,
    pub levels: &'a [LevelPlan],
    /// The fine mesh as it was given to the simplifier, if it was.
    pub seamed: Option<&'a Subset>,
    pub rest: &'a [Vec3],
    pub provenance: Option<&'a Provenance>,
}

/// The meshes that normals are relative to.
pub struct NormalBases<'a> {
    pub sets: &'a TextureSets,
    pub plans: &'a [LevelPlan],
    pub levels: &'a [AssetLevel<'a>],
    /// For each fine vertex, if a node stretches it.
    pub stretches: Option<&'a [Mat3]>,
}

impl Baker {
    pub fn new(subject: AssetSubject, wanted: Vec<Channels>, ground: &Groundwork) -> Result<Self> {
        let mut mesh_paths = subject.purpose.mesh_paths.iter();
        let has_numbered_glb = mesh_paths.any(|path| is_glb(path) && is_numbered(path));
        let requests = subject.settings.maps();
        let bakes_normals = wanted.iter().any(|one| one.kind == Bakeable::Normal);
        let mut baker = Self {
            pages: pages(subject, &wanted, ground)?,
            detail: (ground.provenance.filter(|_| bakes_normals))
                .and_then(|from| normal_detail(subject, from)),
            wanted,
            is_flipbook: requests
                .iter()
                .any(|map| map.file.as_deref().map_or(has_numbered_glb, is_numbered)),
            measured: Extremes::new(),
        };
        let lacks_range = |one: &Channels| {
            let is_scaled =
                |map: &MapRequest| map.names.contains(&one.name) && !is_float(map.file.as_deref());
            one.is_data()
                && subject.settings.range_of(&one.name).is_none()
                && requests.iter().any(is_scaled)
        };
        let frames = subject.frames_that_differ();
        if baker.is_flipbook && frames.len() > 1 {
            for number in frames {
                let layers = baker.displace(subject, number, lacks_range)?;
                widen(&mut baker.measured, layers.iter().flatten());
            }
        }
        Ok(baker)
    }

    /// The maps of the subject's frame.
    pub fn bake(&self, subject: AssetSubject, written: &NormalBases) -> Result<Vec<AssetMap>> {
        let mut layers = self.displace(subject, subject.frame.number, |one| {
            one.kind != Bakeable::Color
        })?;
        if let Some(color) = self.wanted.iter().find(|one| one.kind == Bakeable::Color) {
            let colors = self.shade_surface(subject, color)?;
            layers
                .iter_mut()
                .zip(colors)
                .for_each(|(layers, color)| layers.push(color));
        }
        self.refine_normals(subject, written, &mut layers);
        let mut extremes = Extremes::new();
        widen(&mut extremes, layers.iter().flatten());
        let layers: Vec<Vec<_>> = layers
            .into_iter()
            .map(|page| page.into_iter().map(Arc::new).collect())
            .collect();
        let normals = self.normals_by_level(subject, written, &layers);

        let mut maps = Vec::new();
        for request in subject.settings.maps() {
            let range = |name: &String| {
                let is_scaled = !is_float(request.file.as_deref());
                let found = extremes.get(name).filter(|_| is_scaled)?;
                Some(self.range_of(subject, name, *found))
            };
            let ranges: Vec<_> = request.names.iter().map(range).collect();
            let mut cut_outs = self.cut_outs(subject, request)?.into_iter();
            for ((page, layers), normals) in self.pages.iter().zip(&layers).zip(&normals) {
                let cut_out = cut_outs.next();
                let variants = match request.names.iter().any(|name| name == "normal") {
                    true => normals
                        .iter()
                        .map(|(level, layer)| (Some(*level), Some(layer)))
                        .collect(),
                    false => vec![(page.level, cut_out.as_ref())],
                };
                for (level, own) in variants {
                    let find = |name: &String| {
                        own.into_iter()
                            .chain(layers)
                            .find(|one| one.channels.name == *name)
                    };
                    let layers = request.names.iter().filter_map(find).cloned();
                    let picture = LayeredMap {
                        size: page.canvas.size,
                        is_green_down: subject.settings.bake_green == Some(Green::Down),
                        layers: layers.zip(ranges.iter().copied()).collect(),
                    };
                    maps.push(page.map(subject, written, request, level, picture));
                }
            }
        }
        Ok(maps)
    }

    /// Takes normals out of the world into their mesh's own space, and adds what its own normal maps hold.
    fn refine_normals(
        &self,
        subject: AssetSubject,
        written: &NormalBases,
        layers: &mut [Vec<Layer>],
    ) {
        if written.stretches.is_none() && self.detail.is_none() {
            return;
        }
        let fine = subject.fine();
        let detail = self.detail.as_ref().map(|detail| {
            (
                detail,
                detail.tangents(&unstretched(fine, written.stretches)),
            )
        });
        for (page, layers) in self.pages.iter().zip(layers) {
            for layer in layers
                .iter_mut()
                .filter(|layer| layer.channels.kind == Bakeable::Normal)
            {
                page.canvas.change_normals(layer, |spot, mut normal| {
                    if let Some(stretches) = written.stretches {
                        let vertex = fine.topology.triangles[spot.triangle][0];
                        normal =
                            (stretches[vertex as usize].transpose() * normal).normalize_or(normal);
                    }
                    let bent = detail
                        .as_ref()
                        .and_then(|(detail, tangents)| detail.bend(tangents, spot, normal));
                    bent.unwrap_or(normal)
                });
            }
        }
    }

    /// For each page, its normals in the tangent space of each level that it serves.
    fn normals_by_level(
        &self,
        subject: AssetSubject,
        written: &NormalBases,
        layers: &[Vec<Arc<Layer>>],
    ) -> Vec<Vec<(usize, Arc<Layer>)>> {
        let mut found = vec![Vec::new(); self.pages.len()];
        for (number, (level, plan)) in written.levels.iter().zip(written.plans).enumerate() {
            let Some(tangents) = &level.tangents else {
                continue;
            };
            let stretches = written.stretches.map(|all| plan.cut.of_vertices(all));
            let mesh = unstretched(&level.mesh, stretches.as_deref());
            let own = |(vertex, tangent): (usize, &Vec4)| match &stretches {
                Some(all) => (all[vertex].inverse() * tangent.truncate())
                    .normalize_or_zero()
                    .extend(tangent.w),
                None => *tangent,
            };
            let tangents: Vec<_> = tangents.iter().enumerate().map(own).collect();
            let lists = written.sets.triangles_of(&plan.cut);
            let sheets: Vec<_> = lists
                .iter()
                .map(|list| sheets_of(subject, plan, list))
                .collect();
            for ((page, layers), found) in self.pages.iter().zip(layers).zip(&mut found) {
                let normals = layers
                    .iter()
                    .find(|layer| layer.channels.kind == Bakeable::Normal);
                let Some(normals) = normals.filter(|_| page.level.is_none_or(|own| own == number))
                else {
                    continue;
                };
                let sheet = sheets[page.set]
                    .iter()
                    .find(|sheet| sheet.tile == page.canvas.tile());
                let size = page.canvas.size;
                let frames =
                    TangentFrames::new(&mesh, &tangents, sheet.unwrap_or(&Sheet::default()), size);
                let mut layer = Layer::clone(normals);
                layer.express(&frames, size.width);
                found.push((number, Arc::new(layer)));
            }
        }
        found
    }

    /// For each page, the colour with an alpha, if the request is for a GLB's and a material needs one.
    fn cut_outs(&self, subject: AssetSubject, request: &MapRequest) -> Result<Vec<Arc<Layer>>> {
        let mut materials = subject.object().materials.iter().flatten();
        let has_cut_outs =
            materials.any(|one| one.map.is_some() && !matches!(one.alpha, Alpha::Opaque));
        if !(has_cut_outs && request.file.is_none() && request.names == ["color"]) {
            return Ok(Vec::new());
        }
        let shaded = self.shade_surface(subject, &Channels::color_and_opacity())?;
        let pages = shaded.into_iter().zip(&self.pages);
        Ok(pages
            .map(|(layer, page)| Arc::new(layer.with_alpha(&page.canvas)))
            .collect())
    }

    /// The layers of each page.
    fn displace(
        &self,
        subject: AssetSubject,
        number: u32,
        is_wanted: impl Fn(&Channels) -> bool,
    ) -> Result<Vec<Vec<Layer>>> {
        let wanted: Vec<_> = self.wanted.iter().filter(|one| is_wanted(one)).collect();
        if wanted.is_empty() {
            return Ok(vec![Vec::new(); self.pages.len()]);
        }
        let executable = subject.displacement_at(number)?;
        let shader = on_grids(subject.posed_at(number), &executable)?;
        let bake = |page: &Page| {
            // What the displacement prints and warns of has been told for the mesh.
            let (layers, _) = page.canvas.bake(&shader, &wanted, &|done| {
                subject.context.go_on("baking", done)
            })?;
            layers
                .iter()
                .for_each(|layer| warn_if_not_finite(layer, subject));
            Ok(layers)
        };
        self.pages.iter().map(bake).collect()
    }

    /// A layer for each page.
    fn shade_surface(&self, subject: AssetSubject, color: &Channels) -> Result<Vec<Layer>> {
        let posed = subject.posed_at(subject.frame.number);
        let executable = unlit_surface(subject)?;
        let shader = OnGrids::new(&executable, 0, &posed.object.bindings, posed.motion()?);
        let bake = |page: &Page| {
            let (mut layers, logs) = page.canvas.bake(&shader, &[color], &|done| {
                subject.context.go_on("baking", done)
            })?;
            subject.context.journal.tell_logs(&executable, &logs);
            warn_if_not_finite(&layers[0], subject);
            Ok(layers.swap_remove(0))
        };
        self.pages.iter().map(bake).collect()
    }

    /// What black and white stand for, where this frame runs from `low` to `high`.
    fn range_of(&self, subject: AssetSubject, name: &str, [low, high]: [f32; 2]) -> [f32; 2] {
        let Some([black, white]) = subject.settings.range_of(name) else {
            let [low, high] = self.measured.get(name).copied().unwrap_or([low, high]);
            // What never changes is black.
            return [
                low,
                if high > low {
                    high
                } else {
                    low + low.abs().max(1.0)
                },
            ];
        };
        let slack = (white - black).abs() / 65_535.0;
        if low < black.min(white) - slack || high > black.max(white) + slack {
            let message = format!(
                "`{name}` runs from {low} to {high}, and is cut off at the `bake_range` of {black}..{white}"
            );
            subject.say(Severity::Warning, message);
        }
        [black, white]
    }
}

impl Page {
    fn map(
        &self,
        subject: AssetSubject,
        written: &NormalBases,
        request: &MapRequest,
        level: Option<usize>,
        picture: LayeredMap,
    ) -> AssetMap {
        let set_name = written.sets.sets[self.set].name.as_deref();
        let tile = self.canvas.tile();
        let coarser = level.filter(|&level| level > 0);
        let file = request.file.as_deref().map(|file| {
            let file = path_for(&of_tile_and_level(file, tile, coarser), set_name);
            path_for(&file, subject.map_prefix)
        });
        let mut part = String::new();
        part.extend(set_name.map(|name| format!(" of {name}")));
        part.extend(tile.map(|tile| format!(" on tile {tile}")));
        part.extend(coarser.map(|level| format!(" for level {level}")));
        AssetMap {
            name: request.names.join(",") + &part,
            part,
            file,
            level,
            set: self.set,
            tile,
            picture,
        }
    }
}

/// The mesh's own coordinates serve all its levels, and each level has an atlas of its own.
fn pages(subject: AssetSubject, wanted: &[Channels], ground: &Groundwork) -> Result<Vec<Page>> {
    let whole = LevelPlan::whole(subject, None);
    let levels = ground
        .levels
        .iter()
        .enumerate()
        .map(|(number, plan)| (Some(number), plan));
    let mut sheets = Vec::new();
    for (level, plan) in levels.chain([(None, &whole)]) {
        let sets = ground
            .sets
            .sets
            .iter()
            .zip(ground.sets.triangles_of(&plan.cut))
            .enumerate();
        for (set, (_, list)) in sets.filter(|(_, (set, _))| set.is_atlas == level.is_some()) {
            sheets.extend(
                sheets_of(subject, plan, &list)
                    .into_iter()
                    .map(|sheet| (set, level, plan, sheet)),
            );
        }
    }
    if sheets.is_empty() {
        return Err(Error::new(
            "the texture coordinates put no face on a map; `--atlas` replaces them",
        ));
    }
    check_memory(subject.settings, wanted, sheets.len())?;
    let (diced, topology) = (&subject.made().diced, &subject.fine().topology);
    let fine = Arc::new(FineSurface::new(
        diced.clone(),
        topology.clone(),
        ground.rest.to_vec(),
    ));
    let seamed = ground.seamed.filter(|_| ground.sets.has_atlas());
    let tracer = seamed.map(|seamed| Tracer::new(&fine, seamed));
    let page = |(set, level, plan, sheet): (usize, Option<usize>, &LevelPlan, Sheet)| {
        subject.context.begin("laying out the maps")?;
        let tracer = tracer.as_ref().filter(|_| level.is_some());
        let canvas = Canvas::new(&fine, &plan.cut, sheet, map_size(subject.settings), tracer);
        Ok(Page { set, level, canvas })
    };
    sheets.into_iter().map(page).collect()
}

fn sheets_of(subject: AssetSubject, level: &LevelPlan, chosen: &[u32]) -> Vec<Sheet> {
    lay_out(
        &level.st,
        &level.cut.topology.triangles,
        chosen,
        is_tiled(subject.settings),
    )
}

pub fn unstretched<'a>(mesh: &'a Mesh, stretches: Option<&[Mat3]>) -> Cow<'a, Mesh> {
    stretches.map_or(Cow::Borrowed(mesh), |all| {
        Cow::Owned(in_own_space(mesh, all))
    })
}

fn widen<'a>(extremes: &mut Extremes, layers: impl Iterator<Item = &'a Layer>) {
    for layer in layers.filter(|layer| layer.channels.is_data()) {
        let [low, high] = layer.range();
        let range = extremes
            .entry(layer.channels.name.clone())
            .or_insert([low, high]);
        *range = [range[0].min(low), range[1].max(high)];
    }
}

/// The normal maps of the object's file, if it has any.
fn normal_detail(subject: AssetSubject, provenance: &Provenance) -> Option<NormalDetail> {
    let source = subject.object().mesh.source.as_deref()?;
    let (textures, st) = source.normal_maps()?;
    let mut pictures = Vec::new();
    let decode = |(map, material): (Option<NormalTexture>, &Material)| {
        let NormalTexture { texture, strength } = map?;
        let bytes = texture.image.bytes().map_err(|error| error.to_string());
        let texels =
            bytes.and_then(|bytes| decode_picture(&bytes).map_err(|error| error.to_string()));
        let warn = |cause| {
            let name = &material.name;
            subject.say(
                Severity::Warning,
                format!("the normal map of the material `{name}` is left out: {cause}"),
            );
        };
        let texels = texels.map_err(warn).ok()?;
        pictures.push(NormalPicture {
            texels,
            wraps: texture.wrap,
            strength,
        });
        Some(pictures.len() as u32 - 1)
    };
    let numbers: Vec<_> = textures
        .into_iter()
        .zip(&source.materials)
        .map(decode)
        .collect();
    let picture_of = |&face: &u32| *numbers.get(source.material_of(face)?)?;
    Some(NormalDetail {
        picture_of: provenance.faces.iter().map(picture_of).collect(),
        corners: source.at_corners(&st, &subject.fine().topology.triangles, provenance),
        pictures,
    })
}

fn unlit_surface(subject: AssetSubject) -> Result<Executable> {
    let posed = subject.posed_at(subject.frame.number);
    let journal = &subject.context.journal;
    let Some(surface) = &posed.object.shaders.surface else {
        return Err(Error::new(
            "`color` cannot be baked without a surface shader",
        ));
    };
    let surroundings =
        posed.surroundings(subject.prepared.viewpoint_at_rest(posed.frame)?, journal)?;
    let mut instance = posed.instance(surface, &Arc::new(surroundings))?;
    if matches!(posed.object.settings.surface.source, ShaderSource::Unnamed) {
        // The default surface dims the colour to leave room for its highlight, which an engine sees to by itself.
        let weight = parameters::names(&surface.program).position(|name| name == "Kd");
        if let Some(index) = weight {
            instance.settings[index].get_or_insert(Setting::Numbers(vec![1.0]));
        }
    }
    let mut look = Look::new(instance, Vec::new());
    look.unlit = true;
    Executable::surfaces(&posed.stack(journal)?, &look, &posed.conditions()?, false)
}

fn warn_if_not_finite(layer: &Layer, subject: AssetSubject) {
    if layer.not_finite > 0 {
        let (count, name) = (grouped(layer.not_finite), &layer.channels.name);
        let message =
            format!("{count} values of the map `{name}` are not finite, and are baked as 0");
        subject.say(Severity::Warning, message);
    }
}
