//! What this stage adds to a run's report and its summary.

use serde::Serialize;

use super::maker::Asset;
use super::walls::{Eased, ThinnestWall, point};
use crate::geometry::Mesh;
use crate::support::words::{counted, figures, grouped};

/// The summary tells of so many objects' levels, maps and skins, and the report of them all.
const MOST_LINES: usize = 12;

#[derive(Clone, Debug, Default, Serialize)]
pub struct AssetReport {
    /// Triangles that cross another, summed over the frames. Counted only in closed meshes that are for printing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub intersections: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_intersection: Option<Whereabouts>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thinnest_wall: Option<ThinnestWall>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub eased: Option<Eased>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub levels: Vec<LevelReport>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub maps: Vec<MapReport>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub skins: Vec<SkinReport>,
}

/// Of the intersections in the first object and frame that have any.
#[derive(Clone, Debug, Serialize)]
pub struct Whereabouts {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub object: Option<String>,
    pub frame: u32,
    pub at: [f32; 3],
    /// The corners of a box round them all.
    pub min: [f32; 3],
    pub max: [f32; 3],
}

#[derive(Clone, Debug, Serialize)]
pub struct LevelReport {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub object: Option<String>,
    pub vertices: usize,
    pub triangles: usize,
    /// The greatest distance of a fine vertex from this level.
    pub error: f32,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct MapReport {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub object: Option<String>,
    pub name: String,
    /// With none, it is embedded.
    pub file: Option<String>,
    /// These three are given where one request makes several maps.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub material: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tile: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub level: Option<usize>,
    /// The same in words.
    #[serde(skip)]
    part: String,
    pub size: [usize; 2],
    /// What black and white stand for, if it is data in whole numbers.
    pub range: Option<[f32; 2]>,
}

#[derive(Clone, Debug, Serialize)]
pub struct SkinReport {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub object: Option<String>,
    pub bones: usize,
    /// The furthest that the bones leave a vertex from where the shader puts it.
    pub error: f32,
}

fn about(object: &Option<String>, line: String) -> String {
    match object {
        Some(name) => format!("{name}: {line}"),
        None => line,
    }
}

impl AssetReport {
    /// Takes in one object of a frame, which may be the last of the run, or alone in this report.
    pub fn add(&mut self, asset: &Asset, is_last: bool, is_alone: bool) {
        let (is_first, is_last) = (asset.is_first || is_alone, is_last || is_alone);
        let object = || asset.subject.object().name().map(String::from);
        for level in asset.levels.iter().filter(|_| is_first) {
            self.levels.extend(level.error.map(|error| LevelReport {
                object: object(),
                vertices: level.mesh.positions.len(),
                triangles: level.mesh.topology.triangles.len(),
                error,
            }));
        }
        for map in asset.maps.iter().filter(|_| is_first) {
            let layers = map.picture.layers.iter();
            self.maps.extend(layers.map(|(layer, range)| MapReport {
                object: object(),
                name: layer.channels.name.clone(),
                file: map.file.as_ref().map(|path| path.display().to_string()),
                material: asset.plan.sets.sets[map.set].name.clone(),
                tile: map.tile,
                level: map.level.filter(|_| asset.levels.len() > 1),
                part: map.part.clone(),
                size: [map.picture.size.width, map.picture.size.height],
                range: *range,
            }));
        }
        let skin = asset.plan.skin.as_ref().filter(|_| is_last);
        self.skins.extend(skin.map(|skin| SkinReport {
            object: object(),
            bones: asset.bones.len(),
            error: skin.error,
        }));
        let walls = self
            .thinnest_wall
            .take()
            .into_iter()
            .chain(asset.thinnest_wall.clone());
        self.thinnest_wall = walls.min_by(|a, b| a.thickness.total_cmp(&b.thickness));
        let eased = Eased::of(asset.subject)
            .into_iter()
            .chain(self.eased.take());
        self.eased = eased.max_by(|a, b| a.most.total_cmp(&b.most));
        let Some(crossings) = &asset.crossings else {
            return;
        };
        *self.intersections.get_or_insert(0) += crossings.triangles.len() as u64;
        let Mesh {
            topology,
            positions,
            ..
        } = &*asset.levels[0].mesh;
        if let Some((at, bounds)) = crossings.whereabouts(topology, positions) {
            self.first_intersection.get_or_insert(Whereabouts {
                object: object(),
                frame: asset.subject.frame.number,
                at: at.into(),
                min: bounds.low.into(),
                max: bounds.high.into(),
            });
        }
    }

    /// Lines for the summary of a run.
    pub fn summary(&self) -> Vec<String> {
        let levels = self.levels.iter().map(|level| {
            let triangles = counted(level.triangles, "triangle", "triangles");
            about(
                &level.object,
                format!(
                    "simplified to {triangles}, at most {} from the fine vertices",
                    figures(level.error)
                ),
            )
        });
        let maps = self.maps.iter().map(|map| {
            let [width, height] = map.size;
            // In full, since they are typed into an engine.
            let range = map
                .range
                .map(|[black, white]| format!("; black is {black} and white is {white}"));
            about(
                &map.object,
                format!(
                    "baked {}{} at {width}x{height}{}",
                    map.name,
                    map.part,
                    range.unwrap_or_default()
                ),
            )
        });
        let skins = self.skins.iter().map(|skin| {
            let bones = counted(skin.bones, "bone", "bones");
            about(
                &skin.object,
                format!(
                    "skinned to {bones}, which play it to within {}",
                    figures(skin.error)
                ),
            )
        });
        let mut lines: Vec<_> = levels.chain(maps).chain(skins).collect();
        lines.dedup();
        if lines.len() > MOST_LINES {
            let more = grouped(lines.len() - MOST_LINES);
            lines.truncate(MOST_LINES);
            lines.push(format!("and {more} more, which `--report` lists"));
        }
        lines.extend(self.eased.iter().map(|one| about(&one.object, one.line())));
        lines.extend(
            self.thinnest_wall
                .iter()
                .map(|one| about(&one.object, one.line())),
        );
        lines.extend(
            self.intersections
                .map(|count| self.intersections_line(count)),
        );
        lines
    }

    fn intersections_line(&self, count: u64) -> String {
        let counted = counted(count, "intersection", "intersections");
        let Some(first) = &self.first_intersection else {
            return counted;
        };
        let object = first.object.as_ref().map(|name| format!(" of `{name}`"));
        format!(
            "{counted}: triangles{} cross each other at {}, within {} to {}; `--show intersections` paints them",
            object.unwrap_or_default(),
            point(first.at),
            point(first.min),
            point(first.max)
        )
    }
}
