//! The files that the editor has open, and what the compiler makes of them.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use gen_lsp_types::{Location, Range, Uri};
use rustc_hash::FxHashMap;

use super::positions::{LineIndex, path_of, uri_of};
use super::shots::options_for;
use crate::evaluator::builtins::table;
use crate::language::{Analysis, FileId, Input, Span, Unsaved, analyze};
use crate::support::{files, limits};

/// A shader or header with all that it includes.
pub struct Unit {
    pub analysis: Analysis,
    /// For each file that is on disk or open. An open one keeps the URI that the editor gave it.
    uris: FxHashMap<FileId, Uri>,
    /// For the author's files, once a place in one is wanted.
    lines: FxHashMap<FileId, OnceCell<LineIndex>>,
    /// For each name, its places among the definitions.
    pub definitions_by_name: FxHashMap<String, Vec<usize>>,
}

impl Unit {
    fn new(analysis: Analysis, uris: FxHashMap<FileId, Uri>) -> Self {
        let mut definitions_by_name = FxHashMap::<_, Vec<_>>::default();
        for (index, definition) in analysis.names.definitions.iter().enumerate() {
            definitions_by_name
                .entry(definition.name.clone())
                .or_default()
                .push(index);
        }
        let files = analysis.sources.authors_files();
        Self {
            lines: files.map(|file| (file, OnceCell::new())).collect(),
            analysis,
            uris,
            definitions_by_name,
        }
    }

    /// It is empty in the text of a built-in function.
    pub fn range(&self, span: Span) -> Range {
        let index = || LineIndex::of(&self.analysis.sources.file(span.file).text);
        let lines = self
            .lines
            .get(&span.file)
            .map(|lines| lines.get_or_init(index));
        lines.map_or_else(Range::default, |lines| lines.range(span.start, span.end))
    }

    /// Nothing in a built-in header.
    pub fn location(&self, span: Span) -> Option<Location> {
        Some(Location::new(
            self.uris.get(&span.file)?.clone(),
            self.range(span),
        ))
    }
}

struct OpenFile {
    uri: Uri,
    text: String,
    /// Dropped when any file changes, since this one may include it.
    unit: Option<Rc<Unit>>,
    /// The latest in which any function was found, for while a brace or a quote is open.
    last_readable: Option<Rc<Unit>>,
}

#[derive(Default)]
pub struct Workspace {
    documents: Vec<OpenFile>,
    /// Those that the editor has open.
    pub folders: Vec<PathBuf>,
}

impl Workspace {
    pub fn set(&mut self, uri: Uri, text: String) {
        match self.index_of(&uri) {
            Some(index) => self.documents[index].text = text,
            None => {
                self.documents.push(OpenFile {
                    uri,
                    text,
                    unit: None,
                    last_readable: None,
                });
                self.documents.sort_by(|a, b| a.uri.0.cmp(&b.uri.0));
            }
        }
        self.forget_units();
    }

    pub fn close(&mut self, uri: &Uri) {
        self.documents.retain(|document| document.uri != *uri);
        self.forget_units();
    }

    pub fn forget_units(&mut self) {
        for document in &mut self.documents {
            document.unit = None;
        }
    }

    pub fn open_uris(&self) -> Vec<Uri> {
        self.documents
            .iter()
            .map(|document| document.uri.clone())
            .collect()
    }

    fn index_of(&self, uri: &Uri) -> Option<usize> {
        self.documents
            .iter()
            .position(|document| document.uri == *uri)
    }

    /// Nothing if the file is not open.
    pub fn unit(&mut self, uri: &Uri) -> Option<Rc<Unit>> {
        let index = self.index_of(uri)?;
        let document = &self.documents[index];
        if let Some(unit) = &document.unit {
            return Some(unit.clone());
        }
        let unit = self.compile(uri.clone(), document.text.clone())?;
        let document = &mut self.documents[index];
        if document.last_readable.is_none() || !unit.analysis.names.definitions.is_empty() {
            document.last_readable = Some(unit.clone());
        }
        document.unit = Some(unit.clone());
        Some(unit)
    }

    /// Its places may be a few keystrokes out of date.
    pub fn readable_unit(&mut self, uri: &Uri) -> Option<Rc<Unit>> {
        self.unit(uri)?;
        self.documents[self.index_of(uri)?].last_readable.clone()
    }

    /// The open files, and the shaders and headers in these folders, that hold `word`.
    pub fn units_with(&mut self, word: &str, folders: &[&Path]) -> Vec<Rc<Unit>> {
        let open = self.open_uris();
        let mut units: Vec<_> = open.iter().filter_map(|uri| self.unit(uri)).collect();
        let unsaved = self.unsaved();
        for path in folders
            .iter()
            .flat_map(|folder| files_in(folder, &["sl", "h", "slh"]))
        {
            if !unsaved.contains_key(&files::resolved(&path))
                && let Ok(input) = Input::read(&path)
                && input.text.contains(word)
            {
                units.extend(uri_of(&path).and_then(|uri| self.compile(uri, input.text)));
            }
        }
        units
    }

    fn unsaved(&self) -> Unsaved {
        let mut unsaved = Unsaved::default();
        for document in &self.documents {
            if let Some(path) = path_of(&document.uri) {
                unsaved.insert(files::resolved(&path), document.text.clone());
            }
        }
        unsaved
    }

    fn compile(&self, uri: Uri, text: String) -> Option<Rc<Unit>> {
        let path = path_of(&uri);
        let options = path.as_deref().map(options_for).unwrap_or_default();
        let name = path
            .as_ref()
            .map_or(uri.to_string(), |path| path.display().to_string());
        let analysis = analyze(
            &Input { name, text, path },
            &options,
            table(),
            &self.unsaved(),
        )
        .ok()?;
        let sources = &analysis.sources;
        let uri_of_header = |file| Some((file, self.uri_of(sources.file(file).path.as_ref()?)?));
        let headers = sources.authors_files().filter_map(uri_of_header);
        let uris = headers.chain([(FileId::MAIN, uri)]).collect();
        Some(Rc::new(Unit::new(analysis, uris)))
    }

    fn uri_of(&self, path: &Path) -> Option<Uri> {
        let path = files::resolved(path);
        let is_it = |uri: &Uri| path_of(uri).is_some_and(|own| files::resolved(&own) == path);
        self.open_uris()
            .into_iter()
            .find(is_it)
            .or_else(|| uri_of(&path))
    }
}

pub fn files_in(folder: &Path, extensions: &[&str]) -> Vec<PathBuf> {
    let mut paths = files::entries_of(folder);
    paths.retain(|path| extensions.contains(&&*files::extension(path)) && path.is_file());
    paths.truncate(limits::NEARBY_FILES);
    paths
}
