//! Evaluates the surface over one face, and a little way past its edges.

use glam::{DAffine2, DVec2, DVec3};

use super::ControlMesh;
use super::cage::Placement;
use super::face::{Bilinear, FaceId};
use super::limit::LimitFace;
use super::primitive::{Sector, Turn};
use super::subdivide::Subdivision;

/// Exchanges `u` and `v`.
pub const SWAP: DAffine2 = DAffine2::from_cols(DVec2::Y, DVec2::X, DVec2::ZERO);

pub enum Surface {
    Polygons,
    /// One sector for each face.
    Round(Vec<Sector>),
    Limit(Box<Subdivision>),
}

#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub position: DVec3,
    /// At unit length.
    pub normal: DVec3,
    /// By the `u` and `v` that a shader sees.
    pub tangents: [DVec3; 2],
}

pub enum FaceSurface<'a> {
    Polygon(Bilinear),
    Round {
        sector: &'a Sector,
        window: DAffine2,
        placement: &'a Placement,
    },
    Limit {
        face: Box<LimitFace>,
        mirrored: bool,
    },
}

impl ControlMesh {
    pub(in crate::geometry) fn face_surface(&self, face: FaceId) -> FaceSurface<'_> {
        match &self.surface {
            Surface::Polygons => FaceSurface::Polygon(self.shape(face)),
            Surface::Round(sectors) => FaceSurface::Round {
                sector: &sectors[face as usize],
                window: self.window(face),
                placement: &self.placement,
            },
            Surface::Limit(subdivision) => FaceSurface::Limit {
                face: Box::new(LimitFace::new(subdivision.rings(face))),
                mirrored: self.placement.mirrored,
            },
        }
    }
}

impl FaceSurface<'_> {
    pub fn position(&mut self, uv: DVec2) -> DVec3 {
        if let Self::Polygon(shape) = self {
            shape.at(uv)
        } else {
            self.sample(uv).position
        }
    }

    pub fn sample(&mut self, uv: DVec2) -> Sample {
        match self {
            Self::Polygon(shape) => {
                let tangents = shape.tangents(uv);
                Sample {
                    position: shape.at(uv),
                    normal: tangents[0].cross(tangents[1]).normalize_or(DVec3::Y),
                    tangents,
                }
            }
            Self::Round {
                sector,
                window,
                placement,
            } => {
                let uv = window.transform_point2(uv);
                Turn::new(uv.x, placement).sample(&sector.meridian(uv.y))
            }
            Self::Limit { face, mirrored } => {
                let mut sample = face.sample(uv);
                if *mirrored {
                    sample.tangents.reverse();
                }
                sample
            }
        }
    }

    /// Samples at `uv(i, j)`, row by row. Each of `i` and `j` moves only one of the coordinates.
    pub fn sample_grid(
        &mut self,
        [width, height]: [usize; 2],
        uv: impl Fn(usize, usize) -> DVec2,
        out: &mut Vec<Sample>,
    ) {
        let lanes = (0..height).flat_map(|j| (0..width).map(move |i| (i, j)));
        out.clear();
        let Self::Round {
            sector,
            window,
            placement,
        } = self
        else {
            return out.extend(lanes.map(|(i, j)| self.sample(uv(i, j))));
        };
        // Sines are needed only once for each row and each column.
        let at = |i, j| window.transform_point2(uv(i, j));
        let turned = at(0, 1).x != at(0, 0).x;
        let [round, along] = if turned {
            [height, width]
        } else {
            [width, height]
        };
        let turns: Vec<_> = (0..round)
            .map(|k| Turn::new(at(k, k).x, placement))
            .collect();
        let meridians: Vec<_> = (0..along).map(|k| sector.meridian(at(k, k).y)).collect();
        for j in 0..height {
            match turned {
                true => out.extend(meridians.iter().map(|meridian| turns[j].sample(meridian))),
                false => out.extend(turns.iter().map(|turn| turn.sample(&meridians[j]))),
            }
        }
    }
}
