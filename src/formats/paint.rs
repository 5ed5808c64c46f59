//! Colours that a file gives to faces or their corners, where polygons have them at positions.

use glam::Vec3;
use rustc_hash::FxHashMap;

use crate::geometry::{Attribute, CornerValues, Polygons};

/// `colors` has one for each corner. A position whose corners differ is repeated for each of their colours.
pub fn paint_corners(polygons: &mut Polygons, mut colors: Attribute) {
    let mut painted: Vec<Option<[u32; 3]>> = vec![None; polygons.positions.len()];
    // For each position that is added, the one that it repeats.
    let mut originals = Vec::new();
    let mut repeats = FxHashMap::default();
    for (position, color) in polygons.corners.iter_mut().zip(colors.values.as_chunks().0) {
        let bits = color.map(f32::to_bits);
        if *painted[*position as usize].get_or_insert(bits) != bits {
            let original = *position;
            *position = *repeats.entry((original, bits)).or_insert_with(|| {
                originals.push(original as usize);
                painted.push(Some(bits));
                painted.len() as u32 - 1
            });
        }
    }
    repeat(&mut polygons.positions, 1, &originals);
    if let CornerValues::ByPosition(normals) = &mut polygons.normals {
        repeat(normals, 1, &originals);
    }
    if let CornerValues::ByPosition(st) = &mut polygons.st {
        repeat(st, 1, &originals);
    }
    for attribute in &mut polygons.attributes {
        repeat(&mut attribute.values, attribute.kind.width(), &originals);
    }
    let color =
        |bits: Option<[u32; 3]>| bits.map_or(Vec3::ONE.to_array(), |bits| bits.map(f32::from_bits));
    colors.values = painted.into_iter().flat_map(color).collect();
    polygons.attributes.push(colors);
}

/// `values` has `width` for each position.
fn repeat<T: Copy>(values: &mut Vec<T>, width: usize, originals: &[usize]) {
    for original in originals {
        values.extend_from_within(original * width..(original + 1) * width);
    }
}
