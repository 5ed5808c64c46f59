//! Walks the nodes of the default scene and places each one's mesh.

use std::path::Path;

use glam::{Mat4, Quat, Vec3};
use gltf::json;

use super::document::{Document, Root, item};
use super::primitive::Joined;
use crate::formats::reading::{Loaded, Parsed};

pub fn parse(path: &Path, bytes: &[u8]) -> Parsed<Loaded> {
    let document = Document::open(path, bytes)?;
    let root = &document.root;
    let mut joined = Joined::default();
    let mut is_visited = vec![false; root.nodes.len()];
    let mut pending: Vec<_> = top_nodes(root)?
        .into_iter()
        .rev()
        .map(|node| (node, Mat4::IDENTITY))
        .collect();
    let mut has_skins = false;
    while let Some((index, parent)) = pending.pop() {
        let node = item(&root.nodes, index, "node")?;
        if std::mem::replace(&mut is_visited[index], true) {
            return Err(format!("node {index} is its own ancestor or has two parents").into());
        }
        let placement = parent * local_transform(node);
        pending.extend(
            node.children
                .iter()
                .flatten()
                .rev()
                .map(|child| (child.value(), placement)),
        );
        let Some(mesh) = node.mesh else { continue };
        let mesh = item(&root.meshes, mesh.value(), "mesh")?;
        // Joints place a skinned mesh, not its node.
        let placement = if node.skin.is_some() {
            Mat4::IDENTITY
        } else {
            placement
        };
        has_skins |= node.skin.is_some();
        for instance in instances(&document, node)? {
            joined.add(
                &document,
                mesh,
                node.weights.as_deref(),
                placement * instance,
            )?;
        }
    }
    if root.nodes.is_empty() {
        root.meshes
            .iter()
            .try_for_each(|mesh| joined.add(&document, mesh, None, Mat4::IDENTITY))?;
    }
    let mut loaded = joined.finish();
    let elsewhere = root
        .nodes
        .iter()
        .zip(is_visited)
        .filter(|(node, is_visited)| node.mesh.is_some() && !is_visited);
    loaded.note_skipped(elsewhere.count(), "meshes outside the default scene");
    if has_skins {
        loaded
            .notes
            .push("skinned meshes are read in their bind pose".into());
    }
    loaded.files = document.files;
    Ok(loaded)
}

/// Those of the default scene or, with no scenes, those that have no parent.
fn top_nodes(root: &Root) -> Parsed<Vec<usize>> {
    if !root.scenes.is_empty() {
        let scene = item(&root.scenes, root.scene.unwrap_or(0), "scene")?;
        return Ok(scene.nodes.iter().map(json::Index::value).collect());
    }
    let children: rustc_hash::FxHashSet<_> = root
        .nodes
        .iter()
        .flat_map(|node| node.children.iter().flatten())
        .map(json::Index::value)
        .collect();
    Ok((0..root.nodes.len())
        .filter(|node| !children.contains(node))
        .collect())
}

fn local_transform(node: &json::Node) -> Mat4 {
    node.matrix.as_ref().map_or_else(
        || {
            compose(
                node.translation,
                node.rotation.map(|rotation| rotation.0),
                node.scale,
            )
        },
        Mat4::from_cols_array,
    )
}

fn compose(
    translation: Option<[f32; 3]>,
    rotation: Option<[f32; 4]>,
    scale: Option<[f32; 3]>,
) -> Mat4 {
    let rotation = rotation.and_then(|rotation| glam::Vec4::from(rotation).try_normalize());
    Mat4::from_scale_rotation_translation(
        scale.map_or(Vec3::ONE, Vec3::from),
        rotation.map_or(Quat::IDENTITY, Quat::from_vec4),
        translation.map_or(Vec3::ZERO, Vec3::from),
    )
}

/// Where `EXT_mesh_gpu_instancing` puts copies of a node's mesh; without it, one copy at the node.
fn instances(document: &Document, node: &json::Node) -> Parsed<impl Iterator<Item = Mat4> + use<>> {
    let extension = node
        .extensions
        .as_ref()
        .and_then(|extensions| extensions.others.get("EXT_mesh_gpu_instancing"));
    let accessor = |name: &str| Some(extension?["attributes"][name].as_u64()? as usize);
    let translations =
        accessor("TRANSLATION").map_or(Ok(Vec::new()), |index| document.vectors(index))?;
    let rotations = accessor("ROTATION").map_or(Ok(Vec::new()), |index| document.vectors(index))?;
    let scales = accessor("SCALE").map_or(Ok(Vec::new()), |index| document.vectors(index))?;
    let count = translations
        .len()
        .max(rotations.len())
        .max(scales.len())
        .max(1);
    document.spend(count * 64)?;
    Ok((0..count).map(move |k| {
        compose(
            translations.get(k).copied(),
            rotations.get(k).copied(),
            scales.get(k).copied(),
        )
    }))
}
