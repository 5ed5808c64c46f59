//! The defaults that have improved from one release to the next.
//!
//! Each old way stays within reach of a key, so that a reference is always judged under the defaults of its own format.

/// Declares each method once: its key, and its default in each reference format.
macro_rules! methods {
    ($($(#[$documentation:meta])* $key:ident: $by_format:expr,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct Methods { $($(#[$documentation])* pub $key: bool,)* }

        /// The methods that a shot names.
        #[derive(Clone, Copy, Debug, Default)]
        pub struct MethodKeys { $($key: Option<bool>,)* }

        impl MethodKeys {
            pub fn by_name(&mut self) -> Vec<(&'static str, &mut Option<bool>)> {
                vec![$((stringify!($key), &mut self.$key),)*]
            }
        }

        impl Methods {
            /// The defaults under which a reference of this format was recorded.
            pub fn of_format(format: u32) -> Self {
                let column = format.clamp(1, Self::FORMAT) as usize - 1;
                Self { $($key: $by_format[column],)* }
            }

            pub fn apply(&mut self, given: MethodKeys) {
                $(self.$key = given.$key.unwrap_or(self.$key);)*
            }
        }
    };
}

methods! {
    /// A texture is averaged over the micropolygon, and not read at one point.
    filter_textures: [false, true],
    /// Large flat faces keep their own normals beside small ones.
    flat_faces: [false, true],
    /// Projections are made where the mesh is placed, and a cylindrical one finds its axis.
    placed_projections: [false, true],
    /// Small faces take derivatives from their neighbours, and not from grids of their own.
    ring_derivatives: [false, true],
    /// `Os` and `Oi` let what lies behind show through.
    transparency: [false, true],
    /// A material's colour and texture are part of `Cs`.
    materials: [false, true],
    /// `Cs` that a displacement shader sets is the colour.
    paint: [false, true],
    /// A picture in false colour has a legend.
    legend: [false, true],
}

impl Methods {
    /// The reference format whose defaults are today's.
    pub const FORMAT: u32 = 2;
}

impl Default for Methods {
    fn default() -> Self {
        Self::of_format(Self::FORMAT)
    }
}
