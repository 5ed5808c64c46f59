//! The registers through which geometry reaches a shader.

use crate::evaluator::simd::Register;

/// A quantity that is known at each lane before the shader runs. Each has registers of its own, at a fixed place.
///
/// A grid's lanes lie in rows: `i` counts along a row and `j` from row to row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Field {
    P,
    /// The shading normal, at unit length.
    N,
    /// The geometric normal, at unit length.
    Ng,
    DPdu,
    DPdv,
    St,
    Uv,
    /// How far `u` and `v` move over one micropolygon.
    Steps,
    /// di/du, dj/du, di/dv, dj/dv.
    Jacobian,
    /// 1 where the lane is a real vertex, 0 in the border that is there for derivatives, and in padding.
    Real,
    /// The part of the displacement that is kept: 0 at the border with held faces, rising smoothly to 1.
    Fade,
    /// The number of the mesh, which tells apart the objects that share an executable.
    Object,
    /// Only at loose points: how `s` and `t` change over one step along `u`, and then along `v`.
    StChanges,
}

impl Field {
    pub const ALL: [Self; 13] = [
        Self::P,
        Self::N,
        Self::Ng,
        Self::DPdu,
        Self::DPdv,
        Self::St,
        Self::Uv,
        Self::Steps,
        Self::Jacobian,
        Self::Real,
        Self::Fade,
        Self::Object,
        Self::StChanges,
    ];
    /// How many registers the fields take together.
    const REGISTERS: u32 = 32;

    pub const fn width(self) -> usize {
        match self {
            Self::P | Self::N | Self::Ng | Self::DPdu | Self::DPdv => 3,
            Self::St | Self::Uv | Self::Steps => 2,
            Self::Jacobian | Self::StChanges => 4,
            Self::Real | Self::Fade | Self::Object => 1,
        }
    }

    pub fn register(self, component: usize) -> Register {
        let before: usize = Self::ALL[..self as usize]
            .iter()
            .map(|field| field.width())
            .sum();
        Register((before + component) as u32)
    }

    /// The field that a register is part of, and which component.
    pub fn of(register: Register) -> Option<(Self, usize)> {
        let field = Self::ALL
            .into_iter()
            .rfind(|field| field.register(0) <= register)?;
        let component = (register.0 - field.register(0).0) as usize;
        (component < field.width()).then_some((field, component))
    }

    /// Components of per-vertex attributes follow the fields, one register each.
    pub const fn attribute_register(component: usize) -> Register {
        Register(Self::REGISTERS + component as u32)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FieldSet(u16);

impl FieldSet {
    pub fn contains(self, field: Field) -> bool {
        self.0 & (1 << field as u16) != 0
    }

    pub fn with(self, field: Field) -> Self {
        Self(self.0 | (1 << field as u16))
    }
}
