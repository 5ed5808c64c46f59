//! The built-in shapes. The round ones are profiles swept about the Y axis.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use glam::{DAffine2, DVec2, DVec3, Vec2, Vec3};

use super::cage::Placement;
use super::surface::Sample;
use crate::geometry::{CornerValues, Polygons};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Primitive {
    Plane,
    Sphere,
    Cylinder,
    Torus,
    Cube,
}

impl Primitive {
    pub const ALL: [Self; 5] = [
        Self::Plane,
        Self::Sphere,
        Self::Cylinder,
        Self::Torus,
        Self::Cube,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Plane => "plane",
            Self::Sphere => "sphere",
            Self::Cylinder => "cylinder",
            Self::Torus => "torus",
            Self::Cube => "cube",
        }
    }

    /// The control faces, and for a round shape the part of it that each stands for.
    pub(super) fn faces(self, radius: f32) -> (Polygons, Vec<Sector>) {
        use Vec3 as V;
        let square = |[centre, s, t]: [Vec3; 3]| {
            SQUARE.map(|st| {
                (
                    (centre + s * (2.0 * st.x - 1.0) + t * (2.0 * st.y - 1.0)) * radius,
                    st,
                )
            })
        };
        let sides = [
            [V::Z, V::X, V::Y],
            [V::X, -V::Z, V::Y],
            [-V::Z, -V::X, V::Y],
            [-V::X, V::Z, V::Y],
        ];
        let lids = [[V::Y, V::X, -V::Z], [-V::Y, V::X, V::Z]];
        let (flat, profiles): (Vec<_>, &[_]) = match self {
            Self::Plane => (vec![[V::ZERO, V::X, -V::Z]], &[]),
            Self::Cube => (sides.into_iter().chain(lids).collect(), &[]),
            Self::Sphere => (Vec::new(), &[(Profile::Sphere, 2)]),
            Self::Cylinder => (
                Vec::new(),
                &[(Profile::Base, 1), (Profile::Wall, 1), (Profile::Lid, 1)],
            ),
            Self::Torus => (Vec::new(), &[(Profile::Tube, 4)]),
        };
        let mut sectors = Vec::new();
        for &(profile, rows) in profiles {
            let size = DVec2::new(0.25, 1.0 / f64::from(rows));
            for (row, quarter) in
                (0..rows).flat_map(|row| (0..4).map(move |quarter| (row, quarter)))
            {
                let start = DVec2::new(f64::from(quarter), f64::from(row)) * size;
                let window = DAffine2::from_translation(start) * DAffine2::from_scale(size);
                sectors.push(Sector {
                    profile,
                    window,
                    radius: f64::from(radius),
                });
            }
        }
        let round = sectors.iter().map(|sector| {
            SQUARE.map(|corner| {
                let uv = sector.window.transform_point2(corner.as_dvec2());
                (
                    Turn::new(uv.x, &Placement::NONE)
                        .sample(&sector.meridian(uv.y))
                        .position
                        .as_vec3(),
                    uv.as_vec2(),
                )
            })
        });
        let (positions, st): (Vec<_>, Vec<_>) =
            flat.into_iter().map(square).chain(round).flatten().unzip();
        let count = positions.len() as u32;
        let (corners, face_ends) = (
            (0..count).collect(),
            (1..=count / 4).map(|face| face * 4).collect(),
        );
        (
            Polygons {
                positions,
                corners,
                face_ends,
                st: CornerValues::ByPosition(st),
                ..Polygons::default()
            },
            sectors,
        )
    }
}

const SQUARE: [Vec2; 4] = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y];
/// The radius of the torus's tube, as a part of the whole radius.
const TUBE: f64 = 0.3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Profile {
    Sphere,
    Base,
    Wall,
    Lid,
    Tube,
}

/// One control face of a round shape.
#[derive(Clone, Copy, Debug)]
pub struct Sector {
    pub profile: Profile,
    /// From the face's own square to `u` round the axis and `v` along the profile.
    pub window: DAffine2,
    radius: f64,
}

/// A point of a profile, as distance from the axis and height, and its derivative by `v`.
pub struct Meridian {
    at: DVec2,
    slope: DVec2,
}

impl Sector {
    pub fn meridian(&self, v: f64) -> Meridian {
        let (at, slope) = match self.profile {
            Profile::Sphere => {
                let (sin, cos) = sin_cos_of_turns(v / 2.0);
                (DVec2::new(sin, -cos), DVec2::new(cos, sin) * PI)
            }
            Profile::Base => (DVec2::new(v, -1.0), DVec2::X),
            Profile::Wall => (DVec2::new(1.0, 2.0 * v - 1.0), DVec2::Y * 2.0),
            Profile::Lid => (DVec2::new(1.0 - v, 1.0), DVec2::NEG_X),
            Profile::Tube => {
                let (sin, cos) = sin_cos_of_turns(v);
                (
                    DVec2::new(1.0 - TUBE - TUBE * cos, -TUBE * sin),
                    DVec2::new(sin, -cos) * (TUBE * TAU),
                )
            }
        };
        Meridian {
            at: at * self.radius,
            slope: slope * self.radius,
        }
    }
}

/// The half-plane at one angle round the axis, placed in the world.
pub struct Turn {
    origin: DVec3,
    /// Away from the axis, and along it.
    axes: [DVec3; 2],
    /// The same two, as normals are placed.
    normals: [DVec3; 2],
    onward: DVec3,
}

impl Turn {
    pub fn new(turns: f64, placement: &Placement) -> Self {
        let (sin, cos) = sin_cos_of_turns(turns);
        let axes = [DVec3::new(-sin, 0.0, -cos), DVec3::Y];
        Self {
            origin: placement.point(DVec3::ZERO),
            axes: axes.map(|axis| placement.vector(axis)),
            normals: axes.map(|axis| placement.covector(axis)),
            onward: placement.vector(DVec3::new(-cos, 0.0, sin)) * TAU,
        }
    }

    #[inline(always)]
    pub fn sample(&self, Meridian { at, slope }: &Meridian) -> Sample {
        Sample {
            position: self.origin + self.axes[1] * at.y + self.axes[0] * at.x,
            normal: (self.normals[0] * slope.y - self.normals[1] * slope.x).normalize_or_zero(),
            tangents: [
                self.onward * at.x,
                self.axes[0] * slope.x + self.axes[1] * slope.y,
            ],
        }
    }
}

/// Exact at quarter turns, so that a pole is one point and a seam closes.
pub fn sin_cos_of_turns(turns: f64) -> (f64, f64) {
    let quarters = libm::round(turns * 4.0);
    let (sin, cos) = libm::sincos((turns * 4.0 - quarters) * FRAC_PI_2);
    [(sin, cos), (cos, -sin), (-sin, -cos), (-cos, sin)][(quarters as i64).rem_euclid(4) as usize]
}
