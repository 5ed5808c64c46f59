//! Which format each extension means.

use std::io;
use std::path::Path;

use super::merge::merged;
use super::model::{Model, Written};
use super::reading::{Loaded, Parsed};
use super::source::Source;
use super::writing::{FrameWriter, Output};
use super::{csv, exr, gif, gltf, jpeg, obj, ply, png, stl};
use crate::files::{self, Draft};
use crate::geometry::Mesh;
use crate::render::Picture;
use crate::{Error, Result, limits};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OutputKind {
    Mesh,
    Table,
    Picture,
}

#[derive(Clone, Copy)]
enum Parse {
    Whole(fn(&Path, &[u8]) -> Parsed<Loaded>),
    Stream(fn(&mut dyn io::Read) -> Parsed<Loaded>),
}

type WriteOne<T> = fn(&mut Output, &T) -> io::Result<()>;
/// Takes the number of frames and the frames in a second.
type StartFrames = fn(Output, &Picture, usize, f32) -> io::Result<Box<dyn FrameWriter>>;

#[derive(Clone, Copy)]
enum Writer {
    Mesh(WriteOne<Mesh>),
    /// Also takes a [`super::MorphAnimation`].
    MovingMesh(WriteOne<Mesh>),
    Table(WriteOne<Mesh>),
    Still(WriteOne<Picture>),
    Frames(StartFrames),
}

const FORMATS: &[(&str, Option<Parse>, Option<Writer>)] = &[
    (
        "obj",
        Some(Parse::Stream(obj::parse)),
        Some(Writer::Mesh(obj::write)),
    ),
    (
        "ply",
        Some(Parse::Whole(ply::parse)),
        Some(Writer::Mesh(ply::write)),
    ),
    (
        "stl",
        Some(Parse::Whole(stl::parse)),
        Some(Writer::Mesh(stl::write)),
    ),
    (
        "glb",
        Some(Parse::Whole(gltf::parse)),
        Some(Writer::MovingMesh(gltf::write)),
    ),
    ("gltf", Some(Parse::Whole(gltf::parse)), None),
    (
        "csv",
        Some(Parse::Whole(csv::parse)),
        Some(Writer::Table(csv::write)),
    ),
    ("tsv", Some(Parse::Whole(csv::parse)), None),
    ("png", None, Some(Writer::Frames(png::start))),
    ("apng", None, Some(Writer::Frames(png::start))),
    ("gif", None, Some(Writer::Frames(gif::start))),
    ("jpg", None, Some(Writer::Still(jpeg::write))),
    ("jpeg", None, Some(Writer::Still(jpeg::write))),
    ("exr", None, Some(Writer::Still(exr::write))),
];

fn find<T>(
    path: &Path,
    job: &str,
    pick: impl Fn(Option<Parse>, Option<Writer>) -> Option<T>,
) -> Result<T> {
    let extension = files::extension(path);
    let able = || {
        FORMATS
            .iter()
            .filter_map(|&(name, parse, write)| Some((name, pick(parse, write)?)))
    };
    able()
        .find(|(name, _)| *name == extension)
        .map(|(_, found)| found)
        .ok_or_else(|| {
            let known: Vec<_> = able().map(|(name, _)| format!(".{name}")).collect();
            let what = if extension.is_empty() {
                "a file with no extension".into()
            } else {
                format!("a .{extension} file")
            };
            Error::in_file(
                path,
                format!("cannot {job} {what}; use one of {}", known.join(", ")),
            )
        })
}

fn parser(path: &Path) -> Result<Parse> {
    find(path, "read a mesh from", |parse, _| parse)
}

pub fn holds_mesh(path: &Path) -> bool {
    parser(path).is_ok()
}

pub fn read_mesh(path: &Path) -> Result<Loaded> {
    let mut loaded = match parser(path)? {
        Parse::Whole(_) => parse_mesh(path, &files::read(path, limits::MESH_BYTES)?)?,
        Parse::Stream(parse) => {
            files::stream(path, limits::MESH_BYTES, |file| named(path, parse(file)))?
        }
    };
    loaded.files.insert(0, path.to_owned());
    Ok(loaded)
}

/// `path` gives the format, the name in messages, and the folder of any files that this one refers to.
pub fn parse_mesh(path: &Path, mut bytes: &[u8]) -> Result<Loaded> {
    let parsed = match parser(path)? {
        Parse::Whole(parse) => parse(path, bytes),
        Parse::Stream(parse) => parse(&mut bytes),
    };
    named(path, parsed)
}

fn named(path: &Path, parsed: Parsed<Loaded>) -> Result<Loaded> {
    let mut loaded = parsed
        .and_then(Loaded::checked)
        .map_err(|fault| fault.in_file(path))?;
    for note in &mut loaded.notes {
        *note = format!("{}: {note}", path.display());
    }
    Ok(loaded)
}

pub fn output_kind(path: &Path) -> Result<OutputKind> {
    Ok(match find(path, "write", |_, writer| writer)? {
        Writer::Mesh(_) | Writer::MovingMesh(_) => OutputKind::Mesh,
        Writer::Table(_) => OutputKind::Table,
        Writer::Still(_) | Writer::Frames(_) => OutputKind::Picture,
    })
}

pub fn holds_animation(path: &Path) -> bool {
    matches!(
        find(path, "write", |_, writer| writer),
        Ok(Writer::MovingMesh(_) | Writer::Frames(_))
    )
}

pub fn write_mesh(path: &Path, mesh: &Mesh) -> Result<Draft> {
    let write = find(path, "write a mesh to", |_, writer| match writer? {
        Writer::Mesh(write) | Writer::MovingMesh(write) | Writer::Table(write) => Some(write),
        Writer::Still(_) | Writer::Frames(_) => None,
    })?;
    Draft::write(path, |out| write(out, mesh))
}

/// In GLB and OBJ each model is a node or an object of its name. The other formats merge them.
pub fn write_models(path: &Path, models: &[Model]) -> Result<Written> {
    Ok(Written {
        drafts: vec![write_mesh(path, &merged(models))?],
        notes: Vec::new(),
    })
}

/// Whether more of `source` reaches the file at `path` if its model has provenance.
pub fn needs_provenance(path: &Path, source: &Source) -> bool {
    let has_more = !source.attributes.is_empty() || !source.sections.is_empty();
    has_more && output_kind(path).is_ok_and(|kind| kind != OutputKind::Picture)
}

pub fn write_picture(path: &Path, picture: &Picture) -> Result<Draft> {
    let is_for_pictures = |writer: &Writer| matches!(writer, Writer::Still(_) | Writer::Frames(_));
    if let Writer::Still(write) = find(path, "write a picture to", |_, writer| {
        writer.filter(is_for_pictures)
    })? {
        return Draft::write(path, |out| write(out, picture));
    }
    let mut still = PictureAnimation::new(path, 1, 1.0)?;
    still.push(picture)?;
    still.finish()
}

/// An animated picture, written a frame at a time.
pub struct PictureAnimation {
    start: StartFrames,
    frames_left: usize,
    fps: f32,
    /// The file, until the first frame gives the size and `writer` takes it.
    out: Option<Output>,
    writer: Option<(Box<dyn FrameWriter>, [u32; 2])>,
    draft: Draft,
}

impl PictureAnimation {
    pub fn new(path: &Path, frames: usize, fps: f32) -> Result<Self> {
        let start = find(
            path,
            "write moving pictures to",
            |_, writer| match writer? {
                Writer::Frames(start) => Some(start),
                _ => None,
            },
        )?;
        let (draft, out) = Draft::create(path)?;
        Ok(Self {
            start,
            frames_left: frames,
            fps,
            out: Some(out),
            writer: None,
            draft,
        })
    }

    pub fn push(&mut self, picture: &Picture) -> Result<()> {
        let failed = |cause| self.draft.failure(cause);
        let size = [picture.width, picture.height];
        if let Some(out) = self.out.take() {
            self.writer = Some((
                (self.start)(out, picture, self.frames_left, self.fps).map_err(failed)?,
                size,
            ));
        }
        match &mut self.writer {
            Some((writer, first_size)) if *first_size == size && self.frames_left > 0 => {
                self.frames_left -= 1;
                writer.push(picture).map_err(failed)
            }
            _ => Err(failed(io::Error::other(
                "a frame has a different size, or is one too many",
            ))),
        }
    }

    pub fn finish(self) -> Result<Draft> {
        match self.writer {
            Some((writer, _)) if self.frames_left == 0 => writer.finish(),
            _ => Err(io::Error::other("frames are missing")),
        }
        .map_err(|cause| self.draft.failure(cause))?;
        Ok(self.draft)
    }
}
