//! The choice of instruction set.

use std::sync::OnceLock;

use fearless_simd::{Level, dispatch, prelude::*};

#[derive(Clone, Copy, Debug)]
pub struct InstructionSet {
    pub name: &'static str,
    pub level: Level,
}

impl InstructionSet {
    /// Those that this processor has, lowest first.
    pub fn available() -> Vec<Self> {
        let best = Level::new();
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let others = [
            ("sse4.2", best.as_sse4_2().map(Simd::level)),
            ("avx2", best.as_avx2().map(Simd::level)),
            ("avx512", best.as_avx512().map(Simd::level)),
        ];
        #[cfg(target_arch = "aarch64")]
        let others = [("neon", best.as_neon().map(Simd::level))];
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64", target_arch = "aarch64")))]
        let others = [("baseline", Some(best))];
        let all = [("baseline", Some(Level::baseline()))]
            .into_iter()
            .chain(others);
        all.filter_map(|(name, level)| {
            Some(Self {
                name,
                level: level?,
            })
        })
        .collect()
    }

    /// The one that `RUMPLE_SIMD` names, if this processor has it, or else the best.
    pub fn chosen() -> Self {
        static CHOSEN: OnceLock<InstructionSet> = OnceLock::new();
        *CHOSEN.get_or_init(|| {
            let wanted = std::env::var("RUMPLE_SIMD").unwrap_or_default();
            let available = Self::available();
            let best = available[available.len() - 1];
            available
                .into_iter()
                .find(|set| set.name == wanted)
                .unwrap_or(best)
        })
    }
}

/// Runs plain code that is compiled once for each instruction set, as far as it is inlined. Its results do not change.
#[inline(always)]
pub fn vectorized<T>(work: impl FnOnce() -> T) -> T {
    dispatch!(InstructionSet::chosen().level, _simd => work())
}
