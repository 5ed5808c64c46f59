//! Finds the tests under some paths.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::reference::is_reference;
use crate::geometry::Primitive;
use crate::shot::{MeshSource, Shot};
use crate::{Error, Result, files, limits};

/// A bare shader runs at this time, so that what moves has moved.
const BARE_TIME: f64 = 0.7;
/// A TOML file with none of these belongs to some other tool.
const TELLTALE_KEYS: [&str; 6] = ["shader", "mesh", "params", "dice", "surface", "frames"];

pub struct Test {
    pub name: String,
    /// Or why it cannot be read.
    pub shot: Result<Shot>,
    pub reference: PathBuf,
}

#[derive(Default)]
pub struct Suite {
    pub tests: Vec<Test>,
    pub unused_references: Vec<PathBuf>,
}

impl Suite {
    pub fn find(paths: &[PathBuf]) -> Result<Self> {
        let (mut suite, mut references) = (Self::default(), BTreeSet::new());
        for path in paths {
            if path.is_dir() {
                let files = files_under(path)?;
                suite.tests.extend(tests_among(&files));
                references
                    .extend(files.into_iter().filter(|file| files::extension(file) == "ref" && is_reference(file)));
            } else if path.exists() {
                suite.tests.push(Test::at(path).ok_or_else(|| Error::in_file(path, "a test is a .toml or .sl file"))?);
            } else {
                return Err(Error::in_file(path, "there is no such file or folder; `--filter` picks tests by name"));
            }
        }
        let real = |path: &Path| Some(path.parent()?.join(".").canonicalize().ok()?.join(path.file_name()?));
        let mut seen = BTreeSet::new();
        suite.tests.retain(|test| seen.insert((real(&test.reference), test.is_bare())));
        let used: BTreeSet<_> =
            suite.tests.iter().filter(|test| test.has_reference()).map(|test| real(&test.reference)).collect();
        suite.unused_references = references.into_iter().filter(|path| !used.contains(&real(path))).collect();
        Ok(suite)
    }
}

impl Test {
    fn at(path: &Path) -> Option<Self> {
        let (shot, reference) = match &*files::extension(path) {
            "toml" => (Shot::read(path), path.with_extension("ref")),
            "sl" => {
                let mesh = MeshSource::Primitive(Primitive::Sphere, 2.0);
                let shot = Shot { shader: Some(path.to_owned()), mesh, time: BARE_TIME, ..Shot::default() };
                (Ok(shot), path.with_added_extension("ref"))
            }
            _ => return None,
        };
        Some(Self { name: path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"), shot, reference })
    }

    /// Whether it is a shader with no shot file.
    pub(super) fn is_bare(&self) -> bool {
        self.shot.as_ref().is_ok_and(|shot| shot.file.is_none())
    }

    pub(super) fn has_reference(&self) -> bool {
        !self.shot.as_ref().is_ok_and(|shot| shot.test.reference == Some(false))
    }
}

/// Without hidden folders and caches, such as Cargo's `target`.
fn files_under(folder: &Path) -> Result<Vec<PathBuf>> {
    let is_passed_over = |entry: &DirEntry| {
        let is_cache = entry.file_type().is_dir() && entry.path().join("CACHEDIR.TAG").exists();
        entry.depth() > 0 && (is_cache || entry.file_name().to_string_lossy().starts_with('.'))
    };
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(|entry| !is_passed_over(entry));
    let entries = entries.collect::<Result<Vec<_>, _>>().map_err(|cause| Error::new(cause.to_string()))?;
    let paths = entries.iter().map(|entry| entry.path().strip_prefix(".").unwrap_or(entry.path()).to_owned());
    Ok(paths.filter(|path| path.is_file()).collect())
}

/// Where there are shots, a shader is there to serve them, unless it has a reference of its own.
fn tests_among(files: &[PathBuf]) -> Vec<Test> {
    let candidates = files.iter().filter_map(|path| Test::at(path).map(|test| (path, test)));
    let is_test = |(path, test): &(&PathBuf, Test)| match &test.shot {
        Ok(shot) if shot.shader.is_some() => true,
        _ => test.reference.exists() || !is_foreign(path),
    };
    let mut tests: Vec<_> = candidates.filter(is_test).map(|found| found.1).collect();
    if !tests.iter().all(Test::is_bare) {
        tests.retain(|test| !test.is_bare() || test.reference.exists());
    }
    tests
}

fn is_foreign(path: &Path) -> bool {
    let table = files::read(path, limits::SOURCE_BYTES).ok().and_then(|bytes| files::text(&bytes).parse().ok());
    table.is_some_and(|table: toml::Table| !TELLTALE_KEYS.iter().any(|key| table.contains_key(*key)))
}
