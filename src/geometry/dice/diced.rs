//! A control mesh, diced within a budget.

use std::sync::Arc;

use super::layout::Layout;
use super::plan::{Counts, Plan};
use super::{Budget, Dicing, View, stitch};
use crate::error::{Error, Result};
use crate::geometry::{ControlMesh, Topology, VertexId};

/// Vertices and the places on rims are counted in 32 bits.
const MOST_VERTICES: u64 = 500_000_000;
/// How often a size of micropolygon is tried before the best so far is taken.
const TRIALS: usize = 60;

/// Everything about the micropolygons that is the same in every frame.
pub struct Diced {
    pub(in crate::geometry) layout: Layout,
    pub(in crate::geometry) topology: Arc<Topology>,
    dicing: Dicing,
    open_edges: u64,
}

impl Diced {
    pub fn new(mesh: Arc<ControlMesh>, dicing: Dicing, budget: Budget) -> Result<Self> {
        check(dicing)?;
        let limit = budget.max_vertices.min(MOST_VERTICES);
        let (dicing, (layout, leaders)) = lay_out(mesh, dicing, limit, budget.max_triangles)?;
        refuse_past(limit, layout.vertex_count() as u64, "")?;
        let open_edges = layout.open_edges(&leaders);
        let triangles = stitch::triangles(&layout, &leaders, dicing);
        Ok(Self {
            layout,
            topology: Arc::new(Topology { triangles, leaders }),
            dicing,
            open_edges,
        })
    }

    /// As it was used, after any coarsening to fit the budget.
    pub fn dicing(&self) -> Dicing {
        self.dicing
    }

    pub fn vertex_count(&self) -> usize {
        self.layout.vertex_count()
    }

    /// Edges of micropolygons that lack a neighbour wound the same way. A closed mesh has none.
    pub fn open_edges(&self) -> u64 {
        self.open_edges
    }
}

fn check(dicing: Dicing) -> Result<()> {
    let positive = |value: f32| value.is_finite() && value > 0.0;
    match dicing {
        Dicing::Rate(0) => Err(Error::new("the dicing rate must be at least 1")),
        Dicing::Edge(edge) if !positive(edge) => Err(Error::new(format!(
            "the edge length must be above 0, not {edge}"
        ))),
        Dicing::Camera(view) if !positive(view.micropolygon_pixels) => Err(Error::new(format!(
            "the size of a micropolygon must be above 0, not {}",
            view.micropolygon_pixels
        ))),
        Dicing::Camera(view)
            if !(positive(view.pixels_per_unit)
                && view.world_to_clip.is_finite()
                && view.eye.is_finite()) =>
        {
            Err(Error::new("the camera is not finite"))
        }
        _ => Ok(()),
    }
}

fn refuse_past(limit: u64, vertices: u64, about: &str) -> Result<()> {
    if vertices <= limit {
        return Ok(());
    }
    let advice = if limit < MOST_VERTICES {
        ", or raise --max-vertices"
    } else {
        ""
    };
    Err(Error::new(format!(
        "dicing would make {about}{vertices} vertices, past the limit of {limit}; dice more coarsely{advice}"
    )))
}

/// Micropolygons `factor` times as long.
fn coarsened(dicing: Dicing, factor: f64) -> Dicing {
    let grown = |length: f32| ((f64::from(length) * factor) as f32).min(f32::MAX);
    match dicing {
        Dicing::Rate(rate) => Dicing::Rate(((f64::from(rate) / factor) as u32).max(1)),
        Dicing::Edge(edge) => Dicing::Edge(grown(edge)),
        Dicing::Camera(view) => Dicing::Camera(View {
            micropolygon_pixels: grown(view.micropolygon_pixels),
            ..view
        }),
    }
}

/// Returns the dicing that fits, with the results of [`Layout::new`].
fn lay_out(
    mesh: Arc<ControlMesh>,
    dicing: Dicing,
    limit: u64,
    triangles: Option<u64>,
) -> Result<(Dicing, (Layout, Vec<VertexId>))> {
    if mesh.is_points() {
        return Ok((dicing, Layout::undiced(mesh)));
    }
    let (triangles, fewest) = (triangles.unwrap_or(u64::MAX), fewest_triangles(&mesh));
    if fewest > triangles {
        let cause = if mesh.faces_per_edge() > 1 {
            ", since --subdiv first cuts every face into quads"
        } else {
            ""
        };
        return Err(Error::new(format!(
            "the mesh has {fewest} triangles before dicing{cause}, past the limit of {triangles}"
        )));
    }
    let (dicing, wanted) = match dicing {
        Dicing::Rate(rate) => {
            let most = (triangles / fewest).isqrt() * u64::from(mesh.faces_per_edge());
            (Dicing::Rate(u64::from(rate).min(most) as u32), u64::MAX)
        }
        Dicing::Edge(_) => (dicing, u64::MAX),
        Dicing::Camera(view) => (dicing, view.max_vertices.min(limit)),
    };
    let mut room = wanted;
    while dicing != Dicing::Rate(1) && room > 0 {
        let Some((plan, counts)) = fit(&mesh, dicing, room, triangles) else {
            break;
        };
        refuse_past(limit, counts.vertices, "about ")?;
        if counts.triangles == fewest {
            return Ok((plan.dicing, Layout::undiced(mesh)));
        }
        let laid_out = Layout::new(Arc::clone(&mesh), &plan, &counts);
        let vertices = laid_out.0.vertex_count() as u64;
        if vertices <= wanted {
            return Ok((plan.dicing, laid_out));
        }
        // The twins at seams and hard edges did not fit.
        room = (counts.vertices * wanted / vertices).min(room - room.div_ceil(16));
    }
    Ok((Dicing::Rate(1), Layout::undiced(mesh)))
}

fn fewest_triangles(mesh: &ControlMesh) -> u64 {
    mesh.faces
        .iter()
        .map(|face| face.wedges().len() as u64 - 2)
        .sum()
}

/// The plan nearest to `dicing` that has room, if any has.
fn fit(
    mesh: &ControlMesh,
    dicing: Dicing,
    vertices: u64,
    triangles: u64,
) -> Option<(Plan<'_>, Counts)> {
    let attempt = |dicing| {
        Plan::new(mesh, dicing, vertices.min(triangles) / 16).map(|plan| (plan.count(), plan))
    };
    // The factor is known to lie between these.
    let (mut too_fine, mut coarse_enough, mut factor, mut best) =
        (1.0, f64::INFINITY, 1.0_f64, None);
    // A picture is made once and soon; an exported mesh should use what it is allowed.
    let full_enough = if let Dicing::Camera(_) = dicing {
        0.8
    } else {
        0.97
    };
    for _ in 0..TRIALS {
        let tried = attempt(coarsened(dicing, factor));
        let load = tried.as_ref().map_or(16.0, |(counts, _)| {
            (counts.vertices as f64 / vertices.max(1) as f64)
                .max(counts.triangles as f64 / triangles as f64)
        });
        if load <= 1.0 {
            (coarse_enough, best) = (factor, tried);
        } else if tried.is_some_and(|(counts, _)| counts.triangles == fewest_triangles(mesh)) {
            break;
        } else {
            too_fine = factor;
        }
        if (full_enough..=1.0).contains(&load) || coarse_enough <= too_fine * 1.002 {
            break;
        }
        let guess = factor * (load * 2.0 / (1.0 + full_enough)).sqrt();
        factor = if best.is_some() {
            (too_fine * coarse_enough).sqrt()
        } else {
            guess.max(factor * factor.min(1.2))
        };
    }
    best.map(|(counts, plan)| (plan, counts))
}
