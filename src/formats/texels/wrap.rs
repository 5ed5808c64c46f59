//! Wrap modes.

/// What lies beyond the edge of a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Wrap {
    Clamp,
    Periodic,
    Black,
    Mirror,
}

impl Wrap {
    /// By RenderMan's name for it.
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "clamp" => Some(Self::Clamp),
            "periodic" => Some(Self::Periodic),
            "black" => Some(Self::Black),
            "mirror" => Some(Self::Mirror),
            _ => None,
        }
    }

    /// Reads RenderMan's `"periodic,clamp"`. One name serves for both directions.
    pub fn pair(text: &str) -> [Option<Self>; 2] {
        let (s, t) = text.split_once([',', ' ']).unwrap_or((text, text));
        [s, t].map(|name| Self::named(name.trim()))
    }
}
