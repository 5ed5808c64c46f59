//! Which format each extension means.

use std::io;
use std::path::Path;

use super::faults::Parsed;
use super::losses::{self, Capacity};
use super::model::{Model, Written};
use super::picture_animation::PictureAnimation;
use super::reading::Loaded;
use super::source::Source;
use super::writing::{FrameWriter, Sink};
use super::{csv, exr, gif, gltf, jpeg, obj, ply, png, stl, three_mf, tiff};
use crate::support::files::{self, Draft};
use crate::support::picture::Picture;
use crate::support::{bulk, limits};
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OutputKind {
    Mesh,
    Table,
    Picture,
}

#[derive(Clone, Copy)]
enum Parse {
    Whole(fn(&Path, &[u8]) -> Parsed<Loaded>),
    Stream(fn(&Path, &mut dyn io::Read) -> Parsed<Loaded>),
}

type WriteOne<T> = fn(&mut Sink, &T) -> io::Result<()>;
type WriteModels = fn(&Path, &[Model]) -> Result<Written>;
/// Takes the number of frames and the frames in a second.
pub(super) type StartFrames = fn(Sink, &Picture, usize, f32) -> io::Result<Box<dyn FrameWriter>>;

#[derive(Clone, Copy)]
enum Writes {
    Mesh(WriteModels, &'static Capacity),
    /// Also takes a [`super::MorphAnimation`].
    MovingMesh(WriteModels, &'static Capacity),
    Table(WriteModels, &'static Capacity),
    Still(WriteOne<Picture>),
    Frames(StartFrames),
}

/// An extension, and what reads and writes its files.
type Format = (&'static str, Option<Parse>, Option<Writes>);

#[rustfmt::skip]
const FORMATS: &[Format] = &[
    ("obj",  Some(Parse::Stream(obj::parse)),     Some(Writes::Mesh(obj::write, &losses::OBJ))),
    ("ply",  Some(Parse::Whole(ply::parse)),      Some(Writes::Mesh(ply::write, &losses::PLY))),
    ("stl",  Some(Parse::Whole(stl::parse)),      Some(Writes::Mesh(stl::write, &losses::STL))),
    ("glb",  Some(Parse::Whole(gltf::parse)),     Some(Writes::MovingMesh(gltf::write, &losses::GLB))),
    ("gltf", Some(Parse::Whole(gltf::parse)),     None),
    ("3mf",  Some(Parse::Whole(three_mf::parse)), Some(Writes::Mesh(three_mf::write, &losses::THREE_MF))),
    ("csv",  Some(Parse::Whole(csv::parse)),      Some(Writes::Table(csv::write, &losses::TABLE))),
    ("tsv",  Some(Parse::Whole(csv::parse)),      None),
    ("png",  None,                                Some(Writes::Frames(png::start))),
    ("apng", None,                                Some(Writes::Frames(png::start))),
    ("gif",  None,                                Some(Writes::Frames(gif::start))),
    ("jpg",  None,                                Some(Writes::Still(jpeg::write))),
    ("jpeg", None,                                Some(Writes::Still(jpeg::write))),
    ("tif",  None,                                Some(Writes::Still(tiff::write))),
    ("tiff", None,                                Some(Writes::Still(tiff::write))),
    ("exr",  None,                                Some(Writes::Still(exr::write))),
];

/// What `pick` takes from the format of `path`. If that is nothing, the format cannot do the `job`.
fn find<T>(
    path: &Path,
    job: &str,
    pick: fn(Option<Parse>, Option<Writes>) -> Option<T>,
) -> Result<T> {
    let extension = files::extension(path);
    let from = |&(_, parse, write): &Format| pick(parse, write);
    let format = FORMATS.iter().find(|format| format.0 == extension);
    format.and_then(from).ok_or_else(|| {
        let able = FORMATS.iter().filter(|format| from(format).is_some());
        let known: Vec<_> = able.map(|format| format!(".{}", format.0)).collect();
        let what = match extension.as_str() {
            "" => "a file with no extension".into(),
            extension => format!("a .{extension} file"),
        };
        let known = known.join(", ");
        Error::in_file(path, format!("cannot {job} {what}; use one of {known}"))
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
        Parse::Whole(_) => {
            let bytes = files::read(path, limits::MESH_BYTES)?;
            let loaded = parse_mesh(path, &bytes)?;
            bulk::release(bytes);
            loaded
        }
        Parse::Stream(parse) => files::stream(path, limits::MESH_BYTES, |file| {
            named(path, parse(path, file))
        })?,
    };
    loaded.files.insert(0, path.to_owned());
    Ok(loaded)
}

/// As [`read_mesh`], but a table may leave out `y`, which is then 0.
pub fn read_places(path: &Path) -> Result<Loaded> {
    if !["csv", "tsv"].contains(&files::extension(path).as_str()) {
        return read_mesh(path);
    }
    let bytes = files::read(path, limits::MESH_BYTES)?;
    let mut loaded = named(path, csv::parse_places(&bytes))?;
    loaded.files.push(path.to_owned());
    Ok(loaded)
}

/// `path` gives the format, the name in messages, and the folder of any files that this one refers to.
pub fn parse_mesh(path: &Path, mut bytes: &[u8]) -> Result<Loaded> {
    let parsed = match parser(path)? {
        Parse::Whole(parse) => parse(path, bytes),
        Parse::Stream(parse) => parse(path, &mut bytes),
    };
    named(path, parsed)
}

fn named(path: &Path, parsed: Parsed<Loaded>) -> Result<Loaded> {
    let mut loaded = parsed
        .and_then(Loaded::checked)
        .map_err(|fault| fault.in_file(path))?;
    loaded.notes = losses::named(path, loaded.notes);
    loaded.guesses = losses::named(path, loaded.guesses);
    Ok(loaded)
}

pub fn output_kind(path: &Path) -> Result<OutputKind> {
    Ok(match find(path, "write", |_, writer| writer)? {
        Writes::Mesh(..) | Writes::MovingMesh(..) => OutputKind::Mesh,
        Writes::Table(..) => OutputKind::Table,
        Writes::Still(_) | Writes::Frames(_) => OutputKind::Picture,
    })
}

pub fn holds_animation(path: &Path) -> bool {
    matches!(
        find(path, "write", |_, writer| writer),
        Ok(Writes::MovingMesh(..) | Writes::Frames(_))
    )
}

fn mesh_writer(path: &Path) -> Result<(WriteModels, &'static Capacity)> {
    find(path, "write a mesh to", |_, writer| match writer? {
        Writes::Mesh(write, holds)
        | Writes::MovingMesh(write, holds)
        | Writes::Table(write, holds) => Some((write, holds)),
        Writes::Still(_) | Writes::Frames(_) => None,
    })
}

#[cfg(test)]
pub fn write_mesh(path: &Path, mesh: &crate::geometry::Mesh) -> Result<Draft> {
    // A bare mesh has no materials, so it makes one file.
    Ok(write_models(path, &[Model::new(mesh)])?
        .drafts
        .swap_remove(0))
}

/// In GLB, OBJ and 3MF each model is a node or an object of its name. The other formats merge them.
pub fn write_models(path: &Path, models: &[Model]) -> Result<Written> {
    let (write, holds) = mesh_writer(path)?;
    let mut written = write(path, models)?;
    written.notes.extend(losses::left_out(models, holds));
    written.notes = losses::named(path, written.notes);
    Ok(written)
}

/// Whether more of `source` reaches the file at `path` if its model has provenance.
pub fn needs_provenance(path: &Path, source: &Source) -> bool {
    mesh_writer(path).is_ok_and(|(_, holds)| holds.takes_from(source))
}

pub fn write_picture(path: &Path, picture: &Picture) -> Result<Draft> {
    let writer = find(path, "write a picture to", |_, writer| {
        writer.filter(|writer| matches!(writer, Writes::Still(_) | Writes::Frames(_)))
    })?;
    if let Writes::Still(write) = writer {
        return Draft::write(path, |out| write(out, picture));
    }
    let mut still = PictureAnimation::new(path, 1, 1.0)?;
    still.push(picture)?;
    still.finish()
}

pub(super) fn frame_writer(path: &Path) -> Result<StartFrames> {
    let of_frames = |_, writer: Option<Writes>| match writer? {
        Writes::Frames(start) => Some(start),
        _ => None,
    };
    find(path, "write moving pictures to", of_frames)
}
