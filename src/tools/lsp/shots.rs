//! The shots round a shader: what they say of its headers and macros, and where they name its parameters.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};

use gen_lsp_types::Location;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::positions::{LineIndex, uri_of};
use super::workspace::files_in;
use crate::language::Options;
use crate::pipeline::{ParameterInfo, ShaderInfo};
use crate::scene::shot::Shot;
use crate::support::files;
use crate::support::project::{Project, holds_many_projects};

/// The nearest first. The folders above a file end with the root of its repository, or before one that holds many projects.
fn shots_above(file: &Path) -> Vec<PathBuf> {
    let mut shots = Vec::new();
    for (height, folder) in file.ancestors().skip(1).enumerate() {
        if height > 1 && holds_many_projects(&files::resolved(folder)) {
            break;
        }
        shots.extend(files_in(folder, &["toml"]));
        if height > 0 && folder.join(".git").exists() {
            break;
        }
    }
    shots
}

/// The include folders of the shots above a file, and the macros of the nearest that runs it.
pub fn options_for(file: &Path) -> Options {
    let shots = shots_above(file).into_iter();
    let mut shots: Vec<_> = shots.filter_map(|path| Shot::read(&path).ok()).collect();
    let real = files::resolved(file);
    let runs_it = |shot: &Shot| {
        let scene = shot.scene().unwrap_or_default();
        let mut paths = scene.shaders().filter_map(|shader| shader.path());
        paths.any(|path| path.file_name() == file.file_name() && files::resolved(path) == real)
    };
    let own = shots.iter().position(runs_it);
    let own = own.map(|own| shots.remove(own));
    let includes = own
        .iter()
        .chain(&shots)
        .flat_map(|shot| shot.preprocessor.include.clone());
    Options {
        include: includes.collect(),
        define: own.map(|own| own.preprocessor.define).unwrap_or_default(),
        project: None,
    }
}

/// A parameter of the shader in a file.
pub struct ParameterOfFile<'a> {
    pub file: &'a Path,
    pub name: &'a str,
    /// The one that it is to get, or else the same.
    pub new_name: &'a str,
    pub is_output: bool,
    /// The shader is a surface, or a class that may be one.
    pub may_be_a_surface: bool,
}

#[derive(Default)]
pub struct ShotMentions {
    pub locations: Vec<Location>,
    /// A shot that would mean something else with the new name.
    pub obstacle: Option<(PathBuf, RenameObstacle)>,
}

#[derive(Debug, thiserror::Error)]
pub enum RenameObstacle {
    #[error("one key sets `{0}` for this shader and for another; give each object its own")]
    SharedKey(String),
    #[error("`{0}` is given a value already")]
    GivenKey(String),
    #[error("`{0}` is the name by which an output reaches a later displacement")]
    Link(String),
}

/// In the shots above the file, in its project, and in those of the editor's `folders` that hold it.
pub fn mentions_in_shots(parameter: &ParameterOfFile, folders: &[PathBuf]) -> ShotMentions {
    let file = parameter.file;
    let around = folders.iter().filter(|folder| file.starts_with(folder));
    let projects = around
        .map(|folder| Project::at(folder))
        .chain(file.parent().map(Project::around));
    let mut paths = shots_above(file);
    for project in projects {
        let shots = project
            .files()
            .iter()
            .filter(|path| files::extension(path) == "toml");
        paths.extend(shots.cloned());
    }
    let mut mentions = ShotMentions::default();
    for path in BTreeSet::from_iter(paths.iter().map(|path| files::resolved(path))) {
        mentions.add(&path, parameter);
    }
    mentions
}

impl ShotMentions {
    /// Nothing if it is no shot.
    fn add(&mut self, path: &Path, parameter: &ParameterOfFile) -> Option<()> {
        let shot = Shot::read(path).ok()?;
        let text = &shot.document.as_ref()?.text;
        let top = DeTable::parse(text).ok()?;
        let mut search = ShotSearch {
            shot: &shot,
            text,
            parameter,
            found: Vec::new(),
            obstacle: None,
        };
        search.whole(top.get_ref());
        let (uri, lines) = (uri_of(path)?, LineIndex::of(text));
        let located = |bytes: &Range<usize>| {
            Location::new(
                uri.clone(),
                lines.range(bytes.start as u32, bytes.end as u32),
            )
        };
        self.locations.extend(search.found.iter().map(located));
        let obstacle = search.obstacle.map(|obstacle| (path.to_owned(), obstacle));
        self.obstacle = self.obstacle.take().or(obstacle);
        Some(())
    }
}

struct ShotSearch<'a> {
    shot: &'a Shot,
    text: &'a str,
    parameter: &'a ParameterOfFile<'a>,
    found: Vec<Range<usize>>,
    obstacle: Option<RenameObstacle>,
}

impl ShotSearch<'_> {
    fn whole(&mut self, top: &DeTable) {
        let mut objects = tables_at(top, "objects");
        if objects.is_empty() {
            objects.push(top);
        }
        if !self.values(top, &objects) {
            return;
        }
        for object in &objects {
            self.look_for_links(object, top);
        }
        self.names_in(top, "show");
        if self.parameter.is_output {
            for owner in objects.into_iter().chain([top]) {
                self.names_in(owner, "bake");
                self.names_in(owner, "bake_range");
            }
            for point in tables_at(top, "test")
                .iter()
                .flat_map(|test| tables_at(test, "points"))
            {
                self.key_in(point, "expect");
            }
        }
    }

    /// Finds the values that are given to the parameter, and says whether the shot runs its shader.
    fn values<'t>(&mut self, top: &'t DeTable<'t>, objects: &[&'t DeTable<'t>]) -> bool {
        let mut is_used = false;
        for key in ["params", "surface_params"] {
            let shaders: Vec<_> = objects
                .iter()
                .map(|object| self.taker(key, object, top))
                .collect();
            let (own, others): (BTreeSet<_>, _) =
                shaders.iter().copied().partition(|&one| self.is_own(one));
            for (object, _) in objects
                .iter()
                .zip(&shaders)
                .filter(|(_, shader)| own.contains(shader))
            {
                self.key_in(object, key);
            }
            // The top has values for all the objects.
            let ParameterOfFile { name, new_name, .. } = *self.parameter;
            let has_namesake = |other: &&str| self.parameter_of(other, name).is_some();
            if !own.is_empty() {
                let is_shared = || others.iter().flatten().any(has_namesake);
                let given = tables_at(top, key);
                let is_given = |name| given.iter().any(|table| table.contains_key(name));
                if is_given(name) && is_shared() {
                    self.obstacle = Some(RenameObstacle::SharedKey(name.into()));
                } else if new_name != name && is_given(new_name) {
                    self.obstacle = Some(RenameObstacle::GivenKey(new_name.into()));
                }
                self.key_in(top, key);
            }
            is_used |= !own.is_empty();
        }
        let stacked = objects.iter().flat_map(|object| tables_at(object, "then"));
        let of_top = ["then", "lights"].map(|list| tables_at(top, list)).concat();
        for table in stacked.chain(of_top) {
            if self.is_own(string_at(table, "shader")) {
                is_used = true;
                self.key_in(table, "params");
            }
        }
        is_used
    }

    /// In a stack, an output sets any later parameter of its name. A new name may neither cut such a link nor make one.
    fn look_for_links(&mut self, object: &DeTable, top: &DeTable) {
        let later = tables_at(
            if object.contains_key("then") {
                object
            } else {
                top
            },
            "then",
        );
        let later = later.iter().map(|table| string_at(table, "shader"));
        let stack: Vec<_> = [self.taker("params", object, top)]
            .into_iter()
            .chain(later)
            .collect();
        let own: Vec<_> = (0..stack.len())
            .filter(|&at| self.is_own(stack[at]))
            .collect();
        let others = stack
            .iter()
            .enumerate()
            .filter(|(at, _)| !own.is_empty() && !own.contains(at));
        for (at, other) in others.filter_map(|(at, other)| Some((at, (*other)?))) {
            let is_linked = |name: &&str| {
                self.parameter_of(other, name).is_some_and(|namesake| {
                    let mut own = own.iter();
                    own.any(|&own| {
                        if own < at {
                            self.parameter.is_output
                        } else {
                            namesake.output
                        }
                    })
                })
            };
            if let Some(name) = [self.parameter.name, self.parameter.new_name]
                .into_iter()
                .find(is_linked)
            {
                self.obstacle = Some(RenameObstacle::Link(name.into()));
            }
        }
    }

    /// The shader that takes an object's table of values. A surface may stand where the displacement goes.
    fn taker<'t>(&self, key: &str, object: &'t DeTable, top: &'t DeTable) -> Option<&'t str> {
        let named = |key| string_at(object, key).or(string_at(top, key));
        match key {
            "params" => named("shader"),
            _ => named("surface").or(named("shader").filter(|_| self.parameter.may_be_a_surface)),
        }
    }

    fn path(&self, shader: &str) -> PathBuf {
        self.shot.folder().join(shader.replace('\\', "/"))
    }

    fn is_own(&self, shader: Option<&str>) -> bool {
        shader.is_some_and(|shader| {
            files::resolved(&self.path(shader)) == files::resolved(self.parameter.file)
        })
    }

    fn parameter_of(&self, other: &str, name: &str) -> Option<ParameterInfo> {
        let path = Some(self.path(other)).filter(|path| path.is_file());
        let info = ShaderInfo::read(
            &path.unwrap_or(other.into()),
            &self.shot.preprocessor.options(),
        );
        info.ok()?
            .parameters
            .into_iter()
            .find(|one| one.name == name)
    }

    /// Finds the name among the keys of a table.
    fn key_in(&mut self, owner: &DeTable, table: &str) {
        let name = self.parameter.name;
        let tables = tables_at(owner, table);
        let Some((key, value)) = tables.first().and_then(|table| table.get_key_value(name)) else {
            return;
        };
        self.word_in(key.span());
        // Keyframes that are written as `name.1 = ...` repeat the name on each of their lines.
        for frame in value
            .get_ref()
            .as_table()
            .into_iter()
            .flat_map(|frames| frames.keys())
        {
            let before = self.text[..frame.span().start].trim_end().strip_suffix('.');
            let before = before.map(|before| before.trim_end_matches([' ', '"', '\'']));
            if let Some(before) = before.filter(|before| before.ends_with(name)) {
                self.found.push(before.len() - name.len()..before.len());
            }
        }
    }

    /// Finds it in strings such as `"foam:12"` and `"height,foam=map.png"`.
    fn names_in(&mut self, owner: &DeTable, key: &str) {
        for string in one_or_more(owner, key) {
            let Range { start, end } = string.span();
            let names = self.text[start..end].find(['=', ':']);
            self.word_in(start..names.map_or(end, |length| start + length));
        }
    }

    fn word_in(&mut self, bytes: Range<usize>) {
        let mut start = bytes.start;
        for word in self.text[bytes].split(['"', '\'', ',', ' ']) {
            if word == self.parameter.name {
                self.found.push(start..start + word.len());
            }
            start += word.len() + 1;
        }
    }
}

fn one_or_more<'t, 'i>(table: &'t DeTable<'i>, key: &str) -> &'t [Spanned<DeValue<'i>>] {
    match table.get(key) {
        Some(value) => value
            .get_ref()
            .as_array()
            .map_or(std::slice::from_ref(value), |items| items),
        None => &[],
    }
}

fn tables_at<'t, 'i>(table: &'t DeTable<'i>, key: &str) -> Vec<&'t DeTable<'i>> {
    let values = one_or_more(table, key).iter();
    values
        .filter_map(|value| value.get_ref().as_table())
        .collect()
}

fn string_at<'t>(table: &'t DeTable, key: &str) -> Option<&'t str> {
    table.get(key)?.get_ref().as_str()
}
