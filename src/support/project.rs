//! Finds a file that lies somewhere else in a project than its name says.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use walkdir::WalkDir;

use super::words::grouped;
use super::{files, limits};
use crate::{Error, Result};

/// How many of the files that fit a name an error lists.
const LISTED: usize = 8;

/// The nearest folder above with a `.git`, or else the parent of the folder that it is made for.
#[derive(Debug)]
pub struct Project {
    folder: PathBuf,
    /// Made when something is first missed.
    contents: OnceLock<ProjectListing>,
}

#[derive(Debug)]
struct ProjectListing {
    root: PathBuf,
    /// Nothing, if they are past the limit.
    files: Option<Vec<PathBuf>>,
}

impl Project {
    pub fn around(folder: &Path) -> Self {
        Self {
            folder: folder.to_owned(),
            contents: OnceLock::new(),
        }
    }

    /// One whose root is known.
    #[cfg(feature = "lsp")]
    pub fn at(root: &Path) -> Self {
        let (root, files) = (root.to_owned(), files_under(root));
        Self {
            folder: root.clone(),
            contents: ProjectListing { root, files }.into(),
        }
    }

    fn contents(&self) -> &ProjectListing {
        self.contents.get_or_init(|| {
            let root = root_above(&self.folder);
            let files = files_under(&root);
            ProjectListing { root, files }
        })
    }

    /// In the order of their names.
    pub fn files(&self) -> &[PathBuf] {
        self.contents().files.as_deref().unwrap_or_default()
    }

    /// The file that `written` names. It is an error if several fit and differ.
    pub fn find(&self, written: &str) -> Result<Option<PathBuf>> {
        only_one(written, self.fitting(written))
    }

    /// The files whose paths end as `written` does. Exact letters come before another case, and a name that leads to a
    /// file from the root means that file.
    pub fn fitting(&self, written: &str) -> Vec<PathBuf> {
        for ending in endings(written) {
            let from_root = self.contents().root.join(ending.join("/"));
            if ending.len() > 1 && self.files().contains(&from_root) {
                return vec![from_root];
            }
            for same in [<str as PartialEq>::eq, str::eq_ignore_ascii_case] {
                let files = self.files().iter();
                let fitting = files.filter(|path| ends_with(path, &ending, same));
                let fitting: Vec<_> = fitting.cloned().collect();
                if !fitting.is_empty() {
                    return fitting;
                }
            }
        }
        Vec::new()
    }

    /// Where a file was not found. It follows "in".
    pub fn extent(&self) -> String {
        match self.contents().files {
            Some(_) => "the project".into(),
            None => format!(
                "the project, which is past the limit of {} files for a search",
                grouped(limits::PROJECT_FILES)
            ),
        }
    }
}

/// The ends of `written` that may name its file here, the longest first. The folders of a relative name tell its file
/// from others, so all of them count. An absolute name starts with folders of another machine.
pub fn endings(written: &str) -> Vec<Vec<&str>> {
    let is_absolute = written.starts_with(['/', '\\', '~', '$']) || written.contains(':');
    let parts = written.rsplit(['/', '\\', ':']);
    let parts = parts.filter(|part| !matches!(*part, "" | "."));
    let mut parts: Vec<_> = parts.take_while(|part| *part != "..").collect();
    parts.truncate(limits::PROJECT_DEPTH);
    parts.reverse();
    let count = if is_absolute { parts.len() } else { 1 };
    let starts = 0..count.min(parts.len());
    starts.map(|start| parts[start..].to_vec()).collect()
}

fn ends_with(path: &Path, ending: &[&str], same: fn(&str, &str) -> bool) -> bool {
    let mut own = path.iter().rev().map(|part| part.to_str());
    let mut wanted = ending.iter().rev();
    wanted.all(|part| own.next().flatten().is_some_and(|own| same(own, part)))
}

/// The first of the files that fit `written`, if all hold the same. Line endings do not count.
pub fn only_one(written: &str, fitting: Vec<PathBuf>) -> Result<Option<PathBuf>> {
    let contents = |path: &Path| -> Result<Vec<u8>> {
        let mut bytes = files::read(path, limits::MESH_BYTES)?;
        bytes.retain(|&byte| byte != b'\r');
        Ok(bytes)
    };
    if let [first, others @ ..] = &fitting[..]
        && !others.is_empty()
    {
        let first = contents(first)?;
        for other in others {
            if contents(other)? != first {
                return Err(ambiguous(written, &fitting));
            }
        }
    }
    Ok(fitting.into_iter().next())
}

fn ambiguous(written: &str, fitting: &[PathBuf]) -> Error {
    let mut message = format!(
        "several files of the project fit \"{written}\", and they differ; name the right one's folder with -I:"
    );
    for path in fitting.iter().take(LISTED) {
        message += &format!("\n  {}", path.display());
    }
    if fitting.len() > LISTED {
        message += &format!("\n  and {} more", fitting.len() - LISTED);
    }
    Error::new(message)
}

/// Whether a resolved folder is the home or the temporary folder, or lies above one. Those are no project themselves.
pub fn holds_many_projects(folder: &Path) -> bool {
    let shared = [std::env::home_dir(), Some(std::env::temp_dir())];
    shared
        .iter()
        .flatten()
        .any(|shared| files::resolved(shared).starts_with(folder))
}

/// Relative to the working folder if it is within it, since messages show it.
fn root_above(folder: &Path) -> PathBuf {
    let folder = files::resolved(&folder.join("."));
    let is_own = |path: &&Path| path.parent().is_some() && !holds_many_projects(path);
    let above: Vec<_> = folder.ancestors().take_while(is_own).collect();
    let repository = above.iter().find(|path| path.join(".git").exists());
    let root = repository.or(above.get(1)).copied().unwrap_or(&folder);
    let here = files::resolved(Path::new("."));
    root.strip_prefix(here).unwrap_or(root).to_owned()
}

/// Hidden folders are left out, and links to folders are not followed.
fn files_under(root: &Path) -> Option<Vec<PathBuf>> {
    let start = root.join(".");
    let walk = WalkDir::new(&start).max_depth(limits::PROJECT_DEPTH);
    let is_shown = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let mut files = Vec::new();
    for (count, entry) in walk
        .into_iter()
        .filter_entry(is_shown)
        .flatten()
        .enumerate()
    {
        if count > limits::PROJECT_FILES {
            return None;
        }
        if entry.file_type().is_file() || (entry.path_is_symlink() && entry.path().is_file()) {
            files.push(root.join(entry.path().strip_prefix(&start).ok()?));
        }
    }
    files.sort();
    Some(files)
}
