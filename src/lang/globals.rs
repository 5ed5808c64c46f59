//! The variables that every shader can see.

use std::ops::Range;

use super::Base;

macro_rules! globals {
    ($($variant:ident $name:literal $base:ident $varying:literal,)*) => {
        /// A global's number is also its [`VariableId`](super::tree::VariableId).
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Global { $($variant),* }

        impl Global {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),* }
            }

            pub fn base(self) -> Base {
                match self { $(Self::$variant => Base::$base),* }
            }

            pub fn is_varying(self) -> bool {
                match self { $(Self::$variant => $varying),* }
            }
        }
    };
}

impl Global {
    /// Where it is among the components of all the globals, in order.
    pub fn components(self) -> Range<usize> {
        let start = Self::ALL[..self as usize]
            .iter()
            .map(|global| global.base().width())
            .sum();
        start..start + self.base().width()
    }
}

globals! {
    P "P" Point true,
    N "N" Normal true,
    Ng "Ng" Normal true,
    DPdu "dPdu" Vector true,
    DPdv "dPdv" Vector true,
    DPdtime "dPdtime" Vector true,
    S "s" Float true,
    T "t" Float true,
    U "u" Float true,
    V "v" Float true,
    Du "du" Float false,
    Dv "dv" Float false,
    E "E" Point false,
    I "I" Vector true,
    Time "time" Float false,
    Dtime "dtime" Float false,
    Ncomps "ncomps" Float false,
    Cs "Cs" Color true,
    Os "Os" Color true,
    Ci "Ci" Color true,
    Oi "Oi" Color true,
    Alpha "alpha" Float true,
    Ps "Ps" Point true,
    Ns "Ns" Normal true,
    L "L" Vector true,
    Cl "Cl" Color true,
    Ol "Ol" Color true,
}
