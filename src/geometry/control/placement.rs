//! From a mesh's own space to the world.

use glam::{DAffine2, DMat4, DVec2, DVec3, Vec3};

use crate::geometry::shares;
use crate::support::error::{Error, Result};
use crate::support::limits::COORDINATE;

#[derive(Clone, Copy, Debug)]
pub struct Placement {
    pub to_world: DMat4,
    pub to_object: DMat4,
    /// Whether each face's corners are listed backwards, to keep them counter-clockwise under a mirror or to turn the
    /// face over. That exchanges the axes of the face's own square.
    pub rewound: bool,
}

impl Placement {
    pub const NONE: Self = Self {
        to_world: DMat4::IDENTITY,
        to_object: DMat4::IDENTITY,
        rewound: false,
    };

    pub fn new(to_world: DMat4, reversed: bool) -> Result<Self> {
        let determinant = to_world.determinant();
        if !determinant.is_finite() || determinant == 0.0 {
            return Err(Error::new(
                "the transform that places the mesh flattens it or is not finite",
            ));
        }
        Ok(Self {
            to_world,
            to_object: to_world.inverse(),
            rewound: (determinant < 0.0) != reversed,
        })
    }

    pub fn is_identity(&self) -> bool {
        self.to_world == DMat4::IDENTITY
    }

    #[inline]
    pub fn point(&self, point: DVec3) -> DVec3 {
        (self.to_world * point.extend(1.0)).truncate()
    }

    #[inline]
    pub fn vector(&self, vector: DVec3) -> DVec3 {
        (self.to_world * vector.extend(0.0)).truncate()
    }

    /// At unit length, or zero.
    pub fn normal(&self, normal: DVec3) -> DVec3 {
        self.covector(normal).normalize_or_zero()
    }

    /// A normal, at whatever length the transform gives it.
    #[inline]
    pub fn covector(&self, normal: DVec3) -> DVec3 {
        (self.to_object.transpose() * normal.extend(0.0)).truncate()
    }

    /// Moves points that are measured from `origin` to the world. They are rounded to 32 bits only there.
    pub fn place(&self, points: &mut [Vec3], origin: DVec3) -> Result<()> {
        match self.is_identity() && origin == DVec3::ZERO {
            // As in the sums of any other transform, -0 becomes 0.
            true => shares::update(bytemuck::cast_slice_mut(points), |_, number: &mut f32| {
                *number += 0.0
            }),
            false => shares::update(points, |_, point| {
                *point = self.point(point.as_dvec3() + origin).as_vec3()
            }),
        }
        match shares::first_beyond(points, COORDINATE).map(|index| points[index]) {
            Some(point) => Err(Error::new(format!(
                "a vertex is at {point}, past the limit of {COORDINATE:e} from the origin"
            ))),
            None => Ok(()),
        }
    }

    /// A quad's corners, counter-clockwise in the world.
    pub fn wind<T>(&self, [a, b, c, d]: [T; 4]) -> [T; 4] {
        if self.rewound {
            [a, d, c, b]
        } else {
            [a, b, c, d]
        }
    }

    /// Makes a map from the square of a face as it was given into one from the square of the face as it is wound.
    pub fn unwind(&self, window: DAffine2) -> DAffine2 {
        const SWAP: DAffine2 = DAffine2::from_cols(DVec2::Y, DVec2::X, DVec2::ZERO);
        if self.rewound { window * SWAP } else { window }
    }
}
