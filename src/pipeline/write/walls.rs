//! What a run says of a solid's walls.

use glam::Vec3;
use serde::Serialize;

use super::maker::AssetSubject;
use super::plan::AssetPlan;
use crate::Result;
use crate::asset::walls::thinnest_wall;
use crate::asset::{Crossings, TriangleTree};
use crate::geometry::{Bounds, Mesh};
use crate::language::Severity;
use crate::pipeline::shade::displace::rest_positions;
use crate::support::words::{counted, figures, figures_together};

/// Of the object and the frame that have the thinnest.
#[derive(Clone, Debug, Serialize)]
pub struct ThinnestWall {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub object: Option<String>,
    pub frame: u32,
    pub thickness: f32,
    pub at: [f32; 3],
}

/// What `wall` took back, in the object and the frame where it took the most.
#[derive(Clone, Debug, Serialize)]
pub struct Eased {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub object: Option<String>,
    pub frame: u32,
    pub vertices: usize,
    /// The furthest that a vertex was taken back, and where that is now.
    pub most: f32,
    pub at: [f32; 3],
    /// The corners of a box round all the vertices.
    pub min: [f32; 3],
    pub max: [f32; 3],
}

pub fn point(coordinates: [f32; 3]) -> String {
    let [x, y, z] = figures_together(coordinates);
    format!("({x}, {y}, {z})")
}

impl ThinnestWall {
    /// Of the mesh that is `written`, which the tree holds.
    pub fn of(
        subject: AssetSubject,
        plan: &AssetPlan,
        written: &Mesh,
        tree: &TriangleTree,
    ) -> Result<Option<Self>> {
        let AssetSubject {
            prepared,
            frame,
            index,
            context,
            ..
        } = subject;
        let mut rest = rest_positions(prepared, frame, index, context)?;
        if let Some(level) = plan.levels.first() {
            rest = level.cut.of_vertices(&rest);
        }
        let found = thinnest_wall(&written.topology, &rest, &written.positions, tree);
        Ok(found.map(|(thickness, at)| Self {
            object: subject.object().name().map(String::from),
            frame: frame.number,
            thickness,
            at: at.into(),
        }))
    }

    pub fn line(&self) -> String {
        format!(
            "the thinnest wall is {}, at {}",
            figures(self.thickness),
            point(self.at)
        )
    }
}

impl Eased {
    /// Nothing without `wall`.
    pub fn of(subject: AssetSubject) -> Option<Self> {
        let taken_back = subject.made().displaced.taken_back.iter().copied();
        let all = taken_back.zip(subject.fine().positions.iter().copied());
        let (most, at) = all.clone().max_by(|a, b| a.0.total_cmp(&b.0))?;
        let moved: Vec<Vec3> = all.filter(|one| one.0 > 0.0).map(|one| one.1).collect();
        let bounds = Bounds::of(moved.iter().copied().chain([at]));
        Some(Self {
            object: subject.object().name().map(String::from),
            frame: subject.frame.number,
            vertices: moved.len(),
            most,
            at: at.into(),
            min: bounds.low.into(),
            max: bounds.high.into(),
        })
    }

    pub fn line(&self) -> String {
        if self.vertices == 0 {
            return "`--wall` had nothing to ease".into();
        }
        format!(
            "`--wall` eased {} within {} to {}, by up to {} at {}",
            counted(self.vertices, "vertex", "vertices"),
            point(self.min),
            point(self.max),
            figures(self.most),
            point(self.at)
        )
    }
}

/// For a solid that goes to a slicer.
pub fn warn_of_crossings(subject: AssetSubject, crossings: &Crossings) {
    if crossings.triangles.is_empty() {
        return;
    }
    let remedy = match subject.settings.wall {
        None => "`--wall THICKNESS` eases the displacement where they do",
        Some(_) if subject.settings.simplifies() => {
            "simplify less, or mend the mesh if they cross at rest"
        }
        Some(_) => "they cross at rest too, so `--wall` cannot part them",
    };
    let name = subject.object().name().map(|name| format!(" of `{name}`"));
    let message = format!(
        "triangles{} cross each other, so the solid may not print as it looks; {remedy}",
        name.unwrap_or_default()
    );
    subject.say(Severity::Warning, message);
}
