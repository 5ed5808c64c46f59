//! Notes on what the inputs have and an output cannot hold.

use std::path::Path;

use super::model::Model;
use super::source::{Material, Source};
use super::writing::{is_vertex_color, vertex_colors};
use crate::geometry::Attribute;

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
        self.scenes && source.is_asset()
            || self.names && source.sections.len() > 1
            || self.colors && source.attributes.iter().any(is_vertex_color)
            || self.attributes && !source.attributes.is_empty()
    }
}

/// One note, or none.
pub fn left_out(models: &[Model], holds: &Capacity) -> Vec<String> {
    let mut lost = Vec::new();
    let mut check = |is_held: bool, what: &'static str, has: fn(&Model) -> bool| {
        if !is_held && models.iter().any(has) {
            lost.push(what);
        }
    };
    check(holds.names, "the names of parts", |model| {
        let mut sections = model.source.iter().flat_map(|source| &source.sections);
        model.name.is_some() || sections.any(|section| section.name().is_some())
    });
    check(holds.materials, "materials", |model| {
        let mut materials = model.source.iter().flat_map(|source| &source.materials);
        materials.any(Material::is_notable)
    });
    check(holds.colors, "vertex colours", |model| {
        vertex_colors(model.mesh).is_some() || input_attributes(model).iter().any(is_vertex_color)
    });
    check(holds.attributes, "the input's attributes", |model| {
        !input_attributes(model).iter().all(is_vertex_color)
    });
    check(holds.texts, "columns of text", |model| {
        let is_only_text = |source: &Source| {
            source
                .texts
                .iter()
                .any(|text| !source.has_attribute(&text.name))
        };
        model.source.is_some_and(is_only_text)
    });
    check(holds.levels, "coarser levels of detail", |model| {
        model.is_coarser_level()
    });
    check(
        holds.scenes,
        "the input's hierarchy, skins, animations and cameras",
        |model| {
            let asset = model.source.and_then(|source| source.asset.as_ref());
            asset.is_some_and(|asset| asset.is_more_than_meshes())
        },
    );
    check(holds.scenes, "embedded maps", |model| {
        !model.maps.is_empty()
    });
    check(holds.scenes, "bones", |model| model.bones.is_some());
    if lost.is_empty() {
        return Vec::new();
    }
    let format = holds.name;
    let lost = lost.join("; ");
    vec![format!(
        "{format} cannot hold these, so they are left out: {lost}"
    )]
}

fn input_attributes<'a>(model: &Model<'a>) -> &'a [Attribute] {
    model.source.map_or(&[], |source| &source.attributes)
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
