use std::path::Path;
use std::sync::Arc;

use crate::formats::{encode_png, write_picture};
use crate::pipeline::{Context, Order, Run, RunRequest};
use crate::scene::Scene;
use crate::support::picture;
use crate::{Error, Result};

/// A rendered picture. It is cheap to clone.
#[derive(Clone, Debug)]
pub struct Picture(pub(super) Arc<picture::Picture>);

impl Picture {
    pub(super) fn new(picture: picture::Picture) -> Self {
        Self(Arc::new(picture))
    }

    /// With no `frame` given, the first that is asked for.
    pub(super) fn draw(
        request: &RunRequest,
        frame: Option<u32>,
        context: &Context,
    ) -> Result<Self> {
        let (scenes, delivery) = request.read(&context.journal)?;
        let number = frame.unwrap_or(delivery.part.unwrap_or(Scene::frames_of(&scenes)).first);
        let mut scenes = scenes.into_iter();
        let scene = scenes.find(|scene| scene.timeline.frames.contains(number));
        let scene = scene.ok_or_else(|| Error::new(format!("there is no frame {number}")))?;
        let mut run = Run::new(scene, &Order::pictures(), context)?;
        let shaded = run.shade(number, &|_| {}, context)?;
        let drawn = run.picture(&shaded, context)?;
        context.journal.enforce(delivery.strict)?;
        Ok(Self::new(drawn.picture))
    }

    /// The width and the height, in pixels.
    pub fn size(&self) -> [u32; 2] {
        [self.0.width, self.0.height]
    }

    /// Red, green, blue and alpha in 8-bit sRGB, top row first.
    pub fn to_rgba8(&self) -> Vec<[u8; 4]> {
        self.0.to_srgb8()
    }

    /// The bytes of a PNG file.
    pub fn to_png(&self) -> Result<Vec<u8>> {
        encode_png(&self.0)
    }

    /// Writes a PNG, JPEG, EXR or GIF file, as the extension says. A failure leaves an existing file as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        write_picture(path.as_ref(), &self.0)?.publish()
    }
}
