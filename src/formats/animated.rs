//! Tells an animation from a still, since only its first frame is read.

use std::io::Cursor;

pub fn is_animated(bytes: &[u8]) -> bool {
    let is_apng = || {
        png::Decoder::new(Cursor::new(bytes))
            .read_info()
            .is_ok_and(|png| png.info().is_animated())
    };
    let is_moving_gif = || {
        gif::DecodeOptions::new()
            .read_info(Cursor::new(bytes))
            .is_ok_and(|gif| gif.into_iter().nth(1).is_some())
    };
    let is_moving_mesh = || {
        gltf::Gltf::from_slice_without_validation(bytes)
            .is_ok_and(|gltf| gltf.animations().len() > 0)
    };
    is_apng() || is_moving_gif() || is_moving_mesh()
}
