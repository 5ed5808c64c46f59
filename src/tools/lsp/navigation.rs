//! Definitions, references, renaming and the outline of a file.

use std::path::PathBuf;

use gen_lsp_types::{DocumentSymbol, Location, Position, SymbolKind, Uri, WorkspaceEdit};

use super::positions::replacing;
use super::shots::{ParameterOfFile, RenameObstacle, ShotMentions, mentions_in_shots};
use super::symbols::{Meaning, Symbol, closing_bracket, covers, end_of_scope};
use super::workspace::{Unit, Workspace};
use crate::evaluator::builtins::table;
use crate::language::tree::VariableId;
use crate::language::{Defines, FileId, Library, RESERVED, Span, Word};
use crate::support::files;

/// On an `#include`, it is the header.
pub fn definition(
    workspace: &mut Workspace,
    uri: &Uri,
    position: Position,
) -> Option<Vec<Location>> {
    let unit = workspace.unit(uri)?;
    let sources = &unit.analysis.sources;
    let is_included_here = |file: &FileId| {
        let include = sources.file(*file).included_at;
        include.is_some_and(|span| {
            span.file == FileId::MAIN && unit.range(span).start.line == position.line
        })
    };
    let spans = match sources.authors_files().find(is_included_here) {
        Some(file) => vec![Span {
            file,
            ..Span::default()
        }],
        None => unit.definitions(unit.symbol_at(position)?.1),
    };
    let locations = spans.into_iter().filter_map(|span| unit.location(span));
    Some(locations.collect())
}

/// Where on disk a symbol is defined, which is the same in every unit that includes it.
fn homes(unit: &Unit, symbol: Symbol) -> Vec<(PathBuf, u32)> {
    let home = |span: Span| {
        let path = unit.analysis.sources.file(span.file).path.as_ref()?;
        Some((files::resolved(path), span.start))
    };
    unit.definitions(symbol)
        .into_iter()
        .filter_map(home)
        .collect()
}

/// In this unit, and in the open and nearby files that share the definition.
fn all_occurrences(workspace: &mut Workspace, unit: &Unit, symbol: Symbol) -> Vec<Location> {
    let located = |unit: &Unit, symbol| -> Vec<_> {
        let spans = unit.occurrences(symbol).into_iter();
        spans.filter_map(|span| unit.location(span)).collect()
    };
    let mut locations = located(unit, symbol);
    let own_homes = homes(unit, symbol);
    let own_path = unit.analysis.sources.file(FileId::MAIN).path.as_ref();
    let paths = own_homes.iter().map(|home| &home.0).chain(own_path);
    let mut folders: Vec<_> = paths.filter_map(|path| path.parent()).collect();
    folders.sort();
    folders.dedup();
    let others = workspace.units_with(symbol.name, &folders);
    for other in &others {
        let variables = (0..).zip(&other.analysis.names.variables);
        let may_be_it = |start| own_homes.iter().any(|home| home.1 == start);
        let named =
            variables.filter(|(_, one)| one.name == symbol.name && may_be_it(one.span.start));
        let meanings: Vec<_> = match symbol.meaning {
            Meaning::Variable(_) => named
                .map(|(id, _)| Meaning::Variable(VariableId(id)))
                .collect(),
            meaning => vec![meaning],
        };
        for meaning in meanings {
            let there = Symbol { meaning, ..symbol };
            if homes(other, there)
                .iter()
                .any(|home| own_homes.contains(home))
            {
                locations.extend(located(other, there));
            }
        }
    }
    in_order(locations)
}

fn in_order(mut locations: Vec<Location>) -> Vec<Location> {
    locations.sort_by(|a, b| (&a.uri.0, a.range).cmp(&(&b.uri.0, b.range)));
    locations.dedup();
    locations
}

/// None unless the symbol is a parameter of the shader in a file.
fn in_shots(workspace: &Workspace, unit: &Unit, symbol: Symbol, new_name: &str) -> ShotMentions {
    let file = unit.analysis.sources.file(FileId::MAIN).path.as_deref();
    let Some(((shader, variable), file)) = unit.as_parameter(symbol).zip(file) else {
        return ShotMentions::default();
    };
    let parameter = ParameterOfFile {
        file,
        name: symbol.name,
        new_name,
        is_output: variable.is_output,
        may_be_a_surface: shader.signature.starts_with("surface")
            || shader.signature.starts_with("class"),
    };
    let mut mentions = mentions_in_shots(&parameter, &workspace.folders);
    mentions.locations = in_order(mentions.locations);
    mentions
}

pub fn references(
    workspace: &mut Workspace,
    uri: &Uri,
    position: Position,
    with_definitions: bool,
) -> Option<Vec<Location>> {
    let unit = workspace.unit(uri)?;
    let (_, symbol) = unit.symbol_at(position)?;
    let mut locations = all_occurrences(workspace, &unit, symbol);
    if !with_definitions {
        for span in unit.definitions(symbol) {
            let definition = unit.location(span);
            locations.retain(|location| Some(location) != definition.as_ref());
        }
    }
    locations.extend(in_shots(workspace, &unit, symbol, symbol.name).locations);
    Some(locations)
}

/// Why a name cannot be changed.
#[derive(Debug, thiserror::Error)]
pub enum RenameError {
    #[error("this file is not open")]
    NotOpen,
    #[error("there is no name here")]
    NoName,
    #[error("`{0}` is built in")]
    BuiltIn(String),
    #[error("some uses of `{0}` may mean the built-in function of that name")]
    Overloaded(String),
    #[error("`{0}` cannot be a name")]
    NotAName(String),
    #[error("some of this file does not parse, so a use could be missed")]
    Unparsed,
    #[error("a macro or an `extern` ties `{0}` to another variable of that name")]
    Tied(String),
    #[error("`{0}` is named in quotes or through a handle, where a use could be missed")]
    Indirect(String),
    #[error("`{0}` is in use there already")]
    Taken(String),
    #[error("in {}, {}", .0.display(), .1)]
    InShot(PathBuf, RenameObstacle),
}

pub fn rename(
    workspace: &mut Workspace,
    uri: &Uri,
    position: Position,
    new_name: &str,
) -> Result<WorkspaceEdit, RenameError> {
    let unit = workspace.unit(uri).ok_or(RenameError::NotOpen)?;
    let (_, symbol) = unit.symbol_at(position).ok_or(RenameError::NoName)?;
    let definitions = unit.definitions(symbol);
    let is_fixed = |span: &Span| unit.location(*span).is_none();
    let is_overload =
        symbol.meaning == Meaning::Function && !table().overloads(symbol.name).is_empty();
    if definitions.is_empty() || definitions.iter().any(is_fixed) {
        return Err(RenameError::BuiltIn(symbol.name.into()));
    } else if is_overload {
        return Err(RenameError::Overloaded(symbol.name.into()));
    }
    refuse_a_bad_name(&unit, symbol, new_name)?;
    let shots = in_shots(workspace, &unit, symbol, new_name);
    if let Some((shot, obstacle)) = shots.obstacle {
        return Err(RenameError::InShot(shot, obstacle));
    }
    let occurrences = all_occurrences(workspace, &unit, symbol).into_iter();
    Ok(replacing(occurrences.chain(shots.locations), new_name))
}

/// A rename must not change what any name means, so the new one may not be in use where the old one is.
fn refuse_a_bad_name(unit: &Unit, symbol: Symbol, new: &str) -> Result<(), RenameError> {
    let is_word = new
        .bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let starts_well = new.starts_with(|first: char| !first.is_ascii_digit());
    if !is_word || !starts_well || RESERVED.contains(&new) {
        Err(RenameError::NotAName(new.into()))
    } else if unit.analysis.names.definitions.is_empty() || unit.analysis.has_unread_parts {
        Err(RenameError::Unparsed)
    } else if unit.is_shared_with_another(symbol) {
        Err(RenameError::Tied(symbol.name.into()))
    } else if unit.is_named_indirectly(symbol) {
        Err(RenameError::Indirect(symbol.name.into()))
    } else if new != symbol.name && is_taken(unit, symbol, new) {
        Err(RenameError::Taken(new.into()))
    } else {
        Ok(())
    }
}

/// Whether `name` is used, if only by a macro, anywhere that `symbol` can be seen from, or is itself a macro.
fn is_taken(unit: &Unit, symbol: Symbol, name: &str) -> bool {
    let sources = &unit.analysis.sources;
    let Some(scope) = unit.scope_of(symbol) else {
        let mut files = sources.authors_files();
        return files.any(|file| unit.words(file).iter().any(|word| word.text == name));
    };
    let names = &unit.analysis.names;
    let uses = names.uses.iter();
    let of_name = uses.filter(|(_, id)| names.variables[id.index()].name == name);
    let mut through_macros = of_name.flat_map(|&(span, _)| sources.chain(span));
    let words = unit.words(scope.file);
    words
        .iter()
        .any(|word| word.text == name && covers(scope, word.span))
        || through_macros.any(|span| covers(scope, span))
        || unit.macros().iter().any(|word| word.text == name)
}

/// The functions and shaders with their variables, and the macros.
pub fn outline(workspace: &mut Workspace, uri: &Uri) -> Option<Vec<DocumentSymbol>> {
    let unit = workspace.unit(uri)?;
    let sources = &unit.analysis.sources;
    let names = &unit.analysis.names;
    let words = unit.words(FileId::MAIN);
    let is_written_here =
        |span: Span| span.file == FileId::MAIN && span.via.is_none() && span.end > span.start;
    let entry = |span: Span, kind, detail| {
        let (name, range) = (sources.text(span).into(), unit.range(span));
        DocumentSymbol::new(name, detail, kind, None, None, range, range, None)
    };
    let mut variables: Vec<_> = names.variables.iter().collect();
    variables
        .retain(|one| is_written_here(one.span) && !one.ty.is_unknown() && !unit.is_a_result(one));
    variables.sort_by_key(|one| one.span.start);
    let mut entries = Vec::new();
    for definition in names
        .definitions
        .iter()
        .filter(|one| is_written_here(one.span))
    {
        let end = end_of_definition(&words, definition.span.end);
        let before = |end| variables.partition_point(|one| one.span.start < end);
        let own = variables[before(definition.span.end)..before(end)].iter();
        let kind = match definition.kind {
            Defines::Function => SymbolKind::Function,
            Defines::Shader => SymbolKind::Module,
            Defines::Struct => SymbolKind::Struct,
        };
        let variables =
            own.map(|one| entry(one.span, SymbolKind::Variable, Some(one.ty.to_string())));
        let mut symbol = entry(definition.span, kind, Some(definition.signature.clone()));
        symbol.range = unit.range(Span {
            end,
            ..definition.span
        });
        symbol.children = Some(variables.collect());
        entries.push(symbol);
    }
    let macros = unit
        .macros()
        .into_iter()
        .filter(|word| is_written_here(word.span));
    entries.extend(macros.map(|word| entry(word.span, SymbolKind::Constant, None)));
    entries.sort_by_key(|entry| entry.range.start);
    Some(entries)
}

/// Of the one whose name ends at `start`. A prototype ends with its brackets.
fn end_of_definition(words: &[Word], start: u32) -> u32 {
    let is_prototype =
        |(number, _): &(usize, u32)| words.get(number + 1).is_some_and(|next| next.text == ";");
    if let Some((_, end)) = closing_bracket(words, start).filter(is_prototype) {
        return end;
    }
    // From just inside the bracket after the name.
    let bracket = words.get(words.partition_point(|word| word.span.start < start));
    bracket.map_or(start, |bracket| {
        end_of_scope(words, bracket.span.end).saturating_add(1)
    })
}
