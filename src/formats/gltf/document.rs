//! The JSON of a file, its buffers, and the numbers that its accessors point to.
//!
//! The `gltf` crate gives the schema. Its accessors panic on offsets that are out of range, so they are read here.

use std::borrow::Cow;
use std::cell::Cell;
use std::path::{Path, PathBuf};

use base64::Engine;
use gltf::json::accessor::ComponentType;
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Index};
use serde::Deserialize;

use crate::formats::reading::{Parsed, Place, quoted};
use crate::{files, limits};

/// Numbers that the accessors of one file may give in all, counting each instance.
const MOST_NUMBERS: usize = 250_000_000;
/// Extensions without which the vertices cannot be found, and what they are known as.
const COMPRESSIONS: [(&str, &str); 3] = [
    ("KHR_draco_mesh_compression", "Draco"),
    ("EXT_meshopt_compression", "meshopt"),
    ("KHR_meshopt_compression", "meshopt"),
];

/// Only what bears on geometry, so that a fault in a material or an animation does no harm.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Root {
    pub scene: Option<usize>,
    pub scenes: Vec<Scene>,
    pub nodes: Vec<json::Node>,
    pub meshes: Vec<json::Mesh>,
    accessors: Vec<json::Accessor>,
    buffer_views: Vec<json::buffer::View>,
    buffers: Vec<json::Buffer>,
    extensions_required: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Scene {
    pub nodes: Vec<Index<json::Node>>,
}

pub struct Document<'a> {
    pub root: Root,
    /// The buffers that are files of their own.
    pub files: Vec<PathBuf>,
    buffers: Vec<Cow<'a, [u8]>>,
    numbers_left: Cell<usize>,
}

pub fn item<'a, T>(items: &'a [T], index: usize, what: &str) -> Parsed<&'a T> {
    items.get(index).ok_or_else(|| {
        format!(
            "the file refers to {what} {index}, but has only {}",
            items.len()
        )
        .into()
    })
}

impl<'a> Document<'a> {
    pub fn open(path: &Path, bytes: &'a [u8]) -> Parsed<Self> {
        let (json, mut embedded) = if bytes.starts_with(b"glTF") {
            split_glb(bytes)?
        } else {
            (bytes.into(), None)
        };
        let root: Root = serde_json::from_str(&files::text(&json))
            .map_err(|cause| format!("this is not valid glTF 2: {cause}"))?;
        let is_required = |extension: &str| {
            root.extensions_required
                .iter()
                .any(|required| required == extension)
        };
        if let Some((_, name)) = COMPRESSIONS
            .iter()
            .find(|(extension, _)| is_required(extension))
        {
            let advice = "export it without compression, or run `npx @gltf-transform/cli copy IN.glb OUT.glb`";
            return Err(format!(
                "the meshes are compressed with {name}, which rumple cannot decode; {advice}"
            )
            .into());
        }
        let (mut buffers, mut files, mut room) = (Vec::new(), Vec::new(), limits::MESH_BYTES);
        for buffer in &root.buffers {
            buffers.push(match buffer.uri.as_deref() {
                None => embedded.take().unwrap_or_default(),
                Some(uri) if uri.starts_with("data:") => decode_data(uri)?.into(),
                Some(uri) => {
                    let file = buffer_path(path, uri)?;
                    let bytes = files::read(&file, room)
                        .map_err(|cause| format!("cannot read a buffer: {cause}"))?;
                    room -= bytes.len() as u64;
                    files.push(file);
                    bytes.into()
                }
            });
        }
        Ok(Self {
            root,
            files,
            buffers,
            numbers_left: Cell::new(MOST_NUMBERS),
        })
    }

    /// Counts work against the limit, since a small file can ask for a mesh any number of times.
    pub fn spend(&self, numbers: usize) -> Parsed<()> {
        let too_many = || format!("the scene has more than the limit of {MOST_NUMBERS} numbers");
        self.numbers_left.set(
            self.numbers_left
                .get()
                .checked_sub(numbers)
                .ok_or_else(too_many)?,
        );
        Ok(())
    }

    /// The components of each element of an accessor in turn, and how many an element has.
    pub fn numbers<T: Copy>(
        &self,
        index: usize,
        convert: impl Fn(f64) -> T,
    ) -> Parsed<(Vec<T>, usize)> {
        let accessor = item(&self.root.accessors, index, "accessor")?;
        let broken = |problem: &str| format!("accessor {index} {problem}");
        let (Valid(component), Valid(shape)) = (&accessor.component_type, &accessor.type_) else {
            return Err(broken("has an unknown type").into());
        };
        let (component, width, count) =
            (component.0, shape.multiplicity(), accessor.count.0 as usize);
        let size = component.size() * width;
        let decode = |bytes: &[u8]| convert(decode(component, accessor.normalized, bytes));
        let elements = |view, offset, count, size| {
            self.elements(view, offset, count, size)
                .ok_or_else(|| broken("reaches past the end of its buffer"))
        };
        let offset = accessor.byte_offset.map_or(0, |offset| offset.0);
        let stored = accessor
            .buffer_view
            .map(|view| elements(view, offset, count, size))
            .transpose()?;
        self.spend(count.saturating_mul(width))?;
        let mut values = Vec::with_capacity(count * width);
        for element in stored.into_iter().flatten() {
            values.extend(element.chunks(component.size()).map(decode));
        }
        values.resize(count * width, convert(0.0));

        if let Some(sparse) = &accessor.sparse {
            let Valid(index_type) = &sparse.indices.component_type else {
                return Err(broken("has an unknown type of sparse index").into());
            };
            let changed = sparse.count.0 as usize;
            let places = elements(
                sparse.indices.buffer_view,
                sparse.indices.byte_offset.0,
                changed,
                index_type.0.size(),
            )?;
            let changes = elements(
                sparse.values.buffer_view,
                sparse.values.byte_offset.0,
                changed,
                size,
            )?;
            self.spend(changed)?;
            for (place, change) in places.zip(changes) {
                let slots = values
                    .chunks_mut(width)
                    .nth(self::decode(index_type.0, false, place) as usize);
                let slots = slots.ok_or_else(|| broken("has a sparse index past its end"))?;
                slots
                    .iter_mut()
                    .zip(change.chunks(component.size()))
                    .for_each(|(slot, bytes)| *slot = decode(bytes));
            }
        }
        Ok((values, width))
    }

    /// The first `N` components of each element.
    pub fn vectors<const N: usize>(&self, index: usize) -> Parsed<Vec<[f32; N]>> {
        let (values, width) = self.numbers(index, |value| value as f32)?;
        if width < N {
            return Err(
                format!("accessor {index} has {width} components where {N} are needed").into(),
            );
        }
        Ok(values
            .chunks(width)
            .filter_map(<[f32]>::first_chunk)
            .copied()
            .collect())
    }

    fn elements(
        &self,
        view: Index<json::buffer::View>,
        offset: u64,
        count: usize,
        size: usize,
    ) -> Option<impl Iterator<Item = &[u8]>> {
        let view = self.root.buffer_views.get(view.value())?;
        let buffer = self.buffers.get(view.buffer.value())?;
        let viewed = buffer.get(view.byte_offset.map_or(0, |offset| offset.0 as usize)..)?;
        let bytes = viewed.get(offset as usize..view.byte_length.0 as usize)?;
        let stride = view.byte_stride.map_or(size, |stride| stride.0.max(size));
        let fits = count == 0 || (count - 1).checked_mul(stride)?.checked_add(size)? <= bytes.len();
        fits.then(|| {
            bytes
                .chunks(stride)
                .take(count)
                .map(move |element| &element[..size])
        })
    }
}

fn decode(component: ComponentType, is_normalized: bool, bytes: &[u8]) -> f64 {
    let bits = bytes
        .iter()
        .rfold(0, |bits: u32, &byte| bits << 8 | u32::from(byte));
    let (value, full) = match component {
        ComponentType::F32 => return f32::from_bits(bits).into(),
        ComponentType::I8 => (f64::from(bits as i8), 127.0),
        ComponentType::I16 => (f64::from(bits as i16), 32_767.0),
        ComponentType::U8 => (f64::from(bits), 255.0),
        ComponentType::U16 => (f64::from(bits), 65_535.0),
        ComponentType::U32 => (f64::from(bits), f64::from(u32::MAX)),
    };
    if is_normalized {
        (value / full).max(-1.0)
    } else {
        value
    }
}

type Chunks<'a> = (Cow<'a, [u8]>, Option<Cow<'a, [u8]>>);

fn split_glb(bytes: &[u8]) -> Parsed<Chunks<'_>> {
    let length = bytes
        .get(8..)
        .and_then(<[u8]>::first_chunk)
        .map(|&length| u32::from_le_bytes(length) as usize);
    let Some(bytes) = length
        .filter(|&length| length >= 20)
        .and_then(|length| bytes.get(..length))
    else {
        return Err(Place::Byte(bytes.len())
            .fault("the file is cut short, or the length in its header is wrong"));
    };
    let glb = gltf::Glb::from_slice(bytes)
        .map_err(|cause| format!("this is not a valid GLB 2 file: {cause}"))?;
    Ok((glb.json, glb.bin))
}

fn decode_data(uri: &str) -> Parsed<Vec<u8>> {
    let (_, encoded) = uri
        .split_once(";base64,")
        .ok_or("a `data:` buffer is not in base64")?;
    let bytes =
        base64::engine::general_purpose::STANDARD_NO_PAD.decode(encoded.trim_end_matches('='));
    Ok(bytes.map_err(|cause| format!("a `data:` buffer is not valid base64: {cause}"))?)
}

fn buffer_path(document: &Path, uri: &str) -> Parsed<PathBuf> {
    let name = percent_encoding::percent_decode_str(uri)
        .decode_utf8_lossy()
        .replace('\\', "/");
    if uri.contains("://") || Path::new(&name).has_root() {
        return Err(format!(
            "the buffer {} is not a relative path; put it beside the file",
            quoted(uri)
        )
        .into());
    }
    let file = document.with_file_name("").join(name);
    // A pipe or a device might never end.
    if file.exists() && !file.is_file() {
        return Err(format!("the buffer {} is not a regular file", quoted(uri)).into());
    }
    Ok(file)
}
