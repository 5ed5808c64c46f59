//! Notes on what the inputs have and an output cannot hold.

use std::path::Path;

use super::model::Model;
use super::source::Source;
use super::writing::is_vertex_color;

/// What a format holds beside the shape.
pub struct Capacity {
    name: &'static str,
    names: bool,
    materials: bool,
    colors: bool,
    attributes: bool,
    texts: bool,
    levels: bool,
    /// Nodes, skins, animations and embedded maps.
    scenes: bool,
}

pub const STL: Capacity = Capacity {
    name: "STL",
    names: false,
    materials: false,
    colors: false,
    attributes: false,
    texts: false,
    levels: false,
    scenes: false,
};
pub const PLY: Capacity = Capacity {
    name: "PLY",
    colors: true,
    attributes: true,
    ..STL
};
pub const TABLE: Capacity = Capacity {
    name: "a table",
    texts: true,
    ..PLY
};
pub const THREE_MF: Capacity = Capacity {
    name: "3MF",
    names: true,
    colors: true,
    ..STL
};
pub const OBJ: Capacity = Capacity {
    name: "OBJ",
    materials: true,
    levels: true,
    ..THREE_MF
};
pub const GLB: Capacity = Capacity {
    name: "GLB",
    attributes: true,
    scenes: true,
    ..OBJ
};

impl Capacity {
    /// Whether the file would hold something of `source` that has to be carried to new faces or vertices.
    pub fn takes_from(&self, source: &Source) -> bool {
        self.scenes && source.asset.is_some()
            || self.names && source.sections.len() > 1
            || self.colors && source.attributes.iter().any(is_vertex_color)
            || self.attributes && !source.attributes.is_empty()
    }
}

/// One note, or none.
pub fn left_out(models: &[Model], holds: &Capacity) -> Vec<String> {
    let any_model = |has: fn(&Model) -> bool| models.iter().any(has);
    let any_source = |has: fn(&Source) -> bool| models.iter().filter_map(|one| one.source).any(has);
    let has_colors = |source: &Source| source.attributes.iter().any(is_vertex_color);
    let has_attributes = |source: &Source| !source.attributes.iter().all(is_vertex_color);
    let has_names = |source: &Source| source.sections.iter().any(|one| one.name().is_some());
    let has_more = |source: &Source| {
        source
            .asset
            .as_ref()
            .is_some_and(|one| one.is_more_than_meshes())
    };
    let kinds = [
        (
            holds.names,
            any_model(|one| one.name.is_some()) || any_source(has_names),
            "the names of parts",
        ),
        (
            holds.materials,
            any_source(|one| one.materials.iter().any(|one| one.is_notable())),
            "materials",
        ),
        (holds.colors, any_source(has_colors), "vertex colours"),
        (
            holds.attributes,
            any_source(has_attributes),
            "the input's attributes",
        ),
        (
            holds.texts,
            any_source(|one| one.texts.iter().any(|text| !one.has_attribute(&text.name))),
            "columns of text",
        ),
        (
            holds.levels,
            any_model(|one| one.is_coarser_level()),
            "coarser levels of detail",
        ),
        (
            holds.scenes,
            any_source(has_more),
            "the input's hierarchy, skins, animations and cameras",
        ),
        (
            holds.scenes,
            any_model(|one| !one.maps.is_empty()),
            "embedded maps",
        ),
        (holds.scenes, any_model(|one| one.bones.is_some()), "bones"),
    ];
    let lost = kinds
        .iter()
        .filter(|&&(is_held, is_there, _)| is_there && !is_held);
    let lost: Vec<_> = lost.map(|&(.., what)| what).collect();
    if lost.is_empty() {
        return Vec::new();
    }
    vec![format!(
        "{} cannot hold these, so they are left out: {}",
        holds.name,
        lost.join("; ")
    )]
}

/// Each note with the name of its file.
pub fn named(path: &Path, notes: Vec<String>) -> Vec<String> {
    let name = |note| format!("{}: {note}", path.display());
    notes.into_iter().map(name).collect()
}

/// Says each thing once, and only so many things.
#[derive(Default)]
pub struct Notes(Vec<String>);

impl Notes {
    const MOST: usize = 20;

    pub fn add(&mut self, note: String) {
        if self.0.len() < Self::MOST && !self.0.contains(&note) {
            self.0.push(note);
        }
    }

    pub fn finish(self) -> Vec<String> {
        self.0
    }
}
