//! Compares two files: meshes, tables or pictures, in any formats.

use std::path::Path;

use super::figures::Figure;
use super::finding::{Finding, Quantity};
use super::pairing::paired;
use super::pictures::{Levels, compare_pictures};
use super::{Ranges, Tolerance, compare_meshes};
use crate::formats::{holds_mesh, is_animated, read_mesh, read_picture};
use crate::render::Picture;
use crate::words::counted;
use crate::{Error, Result, files, limits, parallel};

const HEAT_MAP_SIZE: [u32; 2] = [1024, 768];

#[derive(Default)]
pub struct Diff {
    /// None if the files agree.
    pub differences: Vec<String>,
    /// What was not compared.
    pub notes: Vec<String>,
    pub heat_map: Option<Picture>,
}

pub fn diff(paths: [&Path; 2], tolerance: Tolerance, wants_heat_map: bool) -> Result<Diff> {
    let diff = match paths.map(holds_mesh) {
        [true, true] => diff_meshes(paths, tolerance, wants_heat_map)?,
        [false, false] => diff_pictures(paths, tolerance, wants_heat_map)?,
        _ => {
            return Err(Error::new(
                "only one of the two files is a mesh or a table, so they cannot be compared",
            ));
        }
    };
    if diff.differences.is_empty() {
        let bytes = [
            files::read(paths[0], limits::MESH_BYTES)?,
            files::read(paths[1], limits::MESH_BYTES)?,
        ];
        let moves = |side: usize| is_animated(paths[side], &bytes[side]);
        if bytes[0] != bytes[1] && (moves(0) || moves(1)) {
            return Err(Error::new(
                "the first frames agree, but the rest of an animation cannot be compared; write a file a frame, with ####",
            ));
        }
    }
    Ok(diff)
}

fn diff_pictures(paths: [&Path; 2], tolerance: Tolerance, wants_heat_map: bool) -> Result<Diff> {
    let before = Levels::from_texels(&read_picture(paths[0])?);
    let after = Levels::from_texels(&read_picture(paths[1])?);
    let levels = tolerance.values.or(Some(0.0));
    let finding = compare_pictures(
        &before,
        &after,
        Tolerance {
            levels,
            ..tolerance
        },
    );
    let spread = finding.as_ref().and_then(|finding| finding.spread.as_ref());
    let heat_map = (wants_heat_map && before.size == after.size)
        .then(|| Figure::of_pictures(&before, &after, spread).heat);
    Ok(Diff {
        differences: finding.into_iter().map(|finding| finding.message).collect(),
        heat_map,
        ..Diff::default()
    })
}

fn diff_meshes(paths: [&Path; 2], tolerance: Tolerance, wants_heat_map: bool) -> Result<Diff> {
    let (before, after) = parallel::both(|| read_mesh(paths[0]), || read_mesh(paths[1]));
    let before = before?;
    let after = after?;
    let mut diff = Diff {
        notes: [before.notes, after.notes].concat(),
        ..Diff::default()
    };
    let Some([before, after]) = paired([&before.polygons, &after.polygons]) else {
        if before.polygons.face_ends.is_empty() != after.polygons.face_ends.is_empty() {
            return Err(Error::new(
                "a table can be compared only with a mesh that has a vertex for each of its rows",
            ));
        }
        let [before, after] = [before.polygons, after.polygons].map(|side| {
            let vertices = counted(side.positions.len(), "vertex", "vertices");
            let faces = counted(side.face_ends.len(), "face", "faces");
            format!("{vertices} and {faces}")
        });
        diff.differences.push(format!(
            "the meshes cannot be paired: one has {before}, the other {after}"
        ));
        return Ok(diff);
    };
    // Formats hold different things, so between two formats what one side lacks is no difference.
    let is_same_format = files::extension(paths[0]) == files::extension(paths[1]);
    let (findings, lacking): (Vec<Finding>, _) =
        compare_meshes(&before, &after, &Ranges::over([(&before, None)]), tolerance)
            .into_iter()
            .partition(|finding| is_same_format || finding.spread.is_some());
    diff.notes.extend(
        lacking
            .iter()
            .map(|finding| format!("only one file has `{}`", finding.quantity.name())),
    );
    let spread = findings.iter().find_map(|finding| finding.spread.as_ref());
    diff.heat_map = wants_heat_map.then(|| {
        Figure::of_meshes(
            [&before, &after],
            &Quantity::Position,
            spread,
            HEAT_MAP_SIZE,
        )
        .heat
    });
    diff.differences = findings
        .into_iter()
        .map(|finding| finding.message)
        .collect();
    Ok(diff)
}
