//! What the name at a place means, and where else it does.
//!
//! The checker says which variable each use is of. Functions and macros go by their names, so that their overloads,
//! their prototypes and their uses under an `#if` that is off all count as one.

use gen_lsp_types::Position;
use rustc_hash::FxHashSet;

use super::positions::offset;
use super::workspace::Unit;
use crate::evaluator::builtins::table;
use crate::language::tree::{Variable, VariableId};
use crate::language::{Defines, Definition, FileId, Global, Library, Span, Word, words};

#[derive(Clone, Copy, PartialEq)]
pub enum Meaning {
    Variable(VariableId),
    /// The author's or a built-in, a shader or a struct.
    Function,
    Macro,
}

#[derive(Clone, Copy)]
pub struct Symbol<'a> {
    pub name: &'a str,
    pub meaning: Meaning,
}

/// The same bytes, by whatever macro they were reached.
fn plain(span: Span) -> Span {
    Span { via: None, ..span }
}

pub fn covers(whole: Span, part: Span) -> bool {
    whole.file == part.file && whole.start <= part.start && part.end <= whole.end
}

impl Unit {
    pub fn words(&self, file: FileId) -> Vec<Word<'_>> {
        words(&self.analysis.sources, file)
    }

    pub fn offset(&self, position: Position) -> u32 {
        offset(&self.analysis.sources.file(FileId::MAIN).text, position)
    }

    /// The name after each `#define`.
    pub fn macros(&self) -> Vec<Word<'_>> {
        let mut names = Vec::new();
        for file in self.analysis.sources.authors_files() {
            for window in self.words(file).windows(3) {
                if window[0].text == "#" && window[1].text == "define" {
                    names.push(window[2]);
                }
            }
        }
        names
    }

    pub fn functions<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Definition> {
        let places = self.definitions_by_name.get(name).into_iter().flatten();
        places.map(|&place| &self.analysis.names.definitions[place])
    }

    /// Whether a variable is only the result of a function, which has the function's name.
    pub fn is_a_result(&self, variable: &Variable) -> bool {
        self.functions(&variable.name)
            .any(|one| one.span == variable.span)
    }

    /// The words that spell a name within the mentions of those of its variables that are `wanted`.
    fn spellings(&self, name: &str, wanted: impl Fn(VariableId) -> bool) -> FxHashSet<Span> {
        let files = self.analysis.sources.authors_files();
        let mut named: Vec<_> = files.flat_map(|file| self.words(file)).collect();
        named.retain(|word| word.text == name);
        let variables = &self.analysis.names.variables;
        let mentions = self
            .mentions()
            .filter(|&(_, id)| wanted(id) && variables[id.index()].name == name);
        let within = |(span, _): (Span, VariableId)| {
            let first = named.partition_point(|word| {
                (word.span.file, word.span.start) < (span.file, span.start)
            });
            named[first..]
                .iter()
                .map(|word| word.span)
                .take_while(move |&word| covers(span, word))
        };
        mentions.flat_map(within).collect()
    }

    /// The declarations and uses of variables, in no order.
    fn mentions(&self) -> impl Iterator<Item = (Span, VariableId)> {
        let names = &self.analysis.names;
        let declared = names.variables.iter().zip(0..).skip(Global::ALL.len());
        let declared = declared.filter(|(variable, _)| !self.is_a_result(variable));
        let declared = declared.map(|(variable, number)| (variable.span, VariableId(number)));
        names.uses.iter().copied().chain(declared)
    }

    /// The name at a position in the unit's own file, or just before it, and what it means.
    pub fn symbol_at(&self, position: Position) -> Option<(Span, Symbol<'_>)> {
        let at = self.offset(position);
        let words = self.words(FileId::MAIN);
        let is_here = |word: &Word| word.is_name && (word.span.start..=word.span.end).contains(&at);
        let word = words.iter().copied().find(is_here)?;
        Some((word.span, self.symbol(word)?))
    }

    fn symbol<'a>(&self, word: Word<'a>) -> Option<Symbol<'a>> {
        let name = word.text;
        let is_it = |&(span, id): &(Span, VariableId)| {
            covers(span, word.span) && self.analysis.names.variables[id.index()].name == name
        };
        let meaning = if let Some((_, id)) = self.mentions().find(is_it) {
            Meaning::Variable(id)
        } else if self.macros().iter().any(|defined| defined.text == name) {
            Meaning::Macro
        } else if self.functions(name).next().is_some() || !table().overloads(name).is_empty() {
            Meaning::Function
        } else {
            let global = Global::ALL.iter().find(|global| global.name() == name)?;
            Meaning::Variable((*global).into())
        };
        Some(Symbol { name, meaning })
    }

    /// None for what is built in.
    pub fn definitions(&self, symbol: Symbol) -> Vec<Span> {
        match symbol.meaning {
            Meaning::Variable(id) if id.index() < Global::ALL.len() => Vec::new(),
            Meaning::Variable(id) => vec![plain(self.analysis.names.variables[id.index()].span)],
            Meaning::Function => self
                .functions(symbol.name)
                .map(|one| plain(one.span))
                .collect(),
            Meaning::Macro => {
                let named = self
                    .macros()
                    .into_iter()
                    .filter(|word| word.text == symbol.name);
                named.map(|word| word.span).collect()
            }
        }
    }

    /// Its definitions and its uses.
    pub fn occurrences(&self, symbol: Symbol) -> Vec<Span> {
        let own = self.spellings(symbol.name, |id| symbol.meaning == Meaning::Variable(id));
        let is_struct = self
            .functions(symbol.name)
            .any(|one| one.kind == Defines::Struct);
        let mut found = self.unread_uses(symbol);
        for file in self.analysis.sources.authors_files() {
            let words = self.words(file);
            for (index, word) in words
                .iter()
                .enumerate()
                .filter(|(_, word)| word.text == symbol.name)
            {
                let is_meant = match symbol.meaning {
                    Meaning::Variable(_) => own.contains(&word.span),
                    Meaning::Function => {
                        is_struct || words.get(index + 1).is_some_and(|next| next.text == "(")
                    }
                    Meaning::Macro => true,
                };
                found.extend(is_meant.then_some(word.span));
            }
        }
        found
    }

    /// Where a local variable can be seen. Nothing for any other symbol.
    pub fn scope_of(&self, symbol: Symbol) -> Option<Span> {
        let Meaning::Variable(id) = symbol.meaning else {
            return None;
        };
        let variable = &self.analysis.names.variables[id.index()];
        let declared = plain(variable.span);
        (variable.depth > 0).then(|| Span {
            end: end_of_scope(&self.words(declared.file), declared.start),
            ..declared
        })
    }

    /// Where a local's name stands in its scope and the checker never came, as under an `#if` that is off.
    fn unread_uses(&self, symbol: Symbol) -> Vec<Span> {
        let Some(scope) = self.scope_of(symbol) else {
            return Vec::new();
        };
        let read = self.spellings(symbol.name, |_| true);
        let words = self.words(scope.file);
        let pairs = words.iter().zip(words.iter().skip(1));
        let named = pairs.filter(|(word, next)| word.text == symbol.name && next.text != "(");
        let spans = named.map(|(word, _)| word.span);
        spans
            .filter(|&span| covers(scope, span) && !read.contains(&span))
            .collect()
    }

    /// Whether some text means this variable in one place and another of its name elsewhere. That is so of a macro's
    /// body, and of an `extern` that takes whichever variable its caller has.
    pub fn is_shared_with_another(&self, symbol: Symbol) -> bool {
        let Meaning::Variable(own) = symbol.meaning else {
            return false;
        };
        let of_namesakes = self.spellings(symbol.name, |id| id != own);
        let occurrences = self.occurrences(symbol);
        occurrences.iter().any(|word| of_namesakes.contains(word))
            || self.is_declared_extern(symbol.name)
    }

    /// Whether a variable may be what `handle->name` or the `"name"` in a struct's constructor means.
    pub fn is_named_indirectly(&self, symbol: Symbol) -> bool {
        let files = self.analysis.sources.authors_files();
        let words: Vec<_> = files.flat_map(|file| self.words(file)).collect();
        let has_members = words
            .iter()
            .any(|word| ["->", "struct"].contains(&word.text));
        let quoted = format!("\"{}\"", symbol.name);
        let resolved = self.spellings(symbol.name, |_| true);
        let is_unresolved = |word: Word| !resolved.contains(&word.span);
        let is_indirect = |pair: &[Word]| {
            pair[1].text == quoted
                || (pair[0].text == "->" && pair[1].text == symbol.name && is_unresolved(pair[1]))
        };
        matches!(symbol.meaning, Meaning::Variable(_))
            && has_members
            && words.windows(2).any(is_indirect)
    }

    fn is_declared_extern(&self, name: &str) -> bool {
        let variables = self.analysis.names.variables.iter();
        let named = variables.filter(|variable| variable.name == name);
        let declared: FxHashSet<_> = named.map(|variable| plain(variable.span)).collect();
        let files = self.analysis.sources.authors_files();
        let words: Vec<_> = files.flat_map(|file| self.words(file)).collect();
        let mut statements = words.split(|word| [";", "{", "}"].contains(&word.text));
        statements.any(|statement| {
            let mut rest = statement.iter().skip_while(|word| word.text != "extern");
            rest.any(|word| declared.contains(&word.span))
        })
    }

    /// The shader that has this symbol as a parameter, and the parameter.
    pub fn as_parameter(&self, symbol: Symbol) -> Option<(&Definition, &Variable)> {
        let Meaning::Variable(id) = symbol.meaning else {
            return None;
        };
        let names = &self.analysis.names;
        let variable = names.variables.get(id.index())?;
        let mut shaders = names
            .definitions
            .iter()
            .filter(|one| one.kind == Defines::Shader);
        let shader = shaders.find(|one| {
            let end =
                closing_bracket(&self.words(one.span.file), one.span.end).map_or(0, |(_, end)| end);
            covers(
                Span { end, ..one.span },
                self.analysis.sources.outermost(variable.span),
            )
        })?;
        Some((shader, variable))
    }

    /// The variables that can be seen from a position in the unit's own file, the nearest last.
    pub fn variables_at(&self, position: Position) -> Vec<VariableId> {
        let at = self.offset(position);
        let words = self.words(FileId::MAIN);
        let names = &self.analysis.names;
        let is_visible = |id: &VariableId| {
            let variable = &names.variables[id.index()];
            let span = self.analysis.sources.outermost(variable.span);
            let is_in_scope = || {
                span.file == FileId::MAIN && span.end < at && at <= end_of_scope(&words, span.start)
            };
            !variable.ty.is_unknown()
                && !self.is_a_result(variable)
                && (variable.depth == 0 || is_in_scope())
        };
        let ids = (0..names.variables.len() as u32).map(VariableId);
        ids.filter(is_visible).collect()
    }
}

/// Of the round brackets that open at `start`: the number of the word that closes them, and its end.
pub fn closing_bracket(words: &[Word], start: u32) -> Option<(usize, u32)> {
    let first = words.partition_point(|word| word.span.start < start);
    let mut open = 0;
    for (number, word) in words.iter().enumerate().skip(first) {
        open += i32::from(word.text == "(") - i32::from(word.text == ")");
        if open == 0 {
            return (word.text == ")").then_some((number, word.span.end));
        }
    }
    None
}

/// The brace that closes the block round a declaration, or the block after it if it is in round brackets.
pub fn end_of_scope(words: &[Word], start: u32) -> u32 {
    let mut braces = 0;
    let mut brackets = 0;
    for word in &words[words.partition_point(|word| word.span.start < start)..] {
        match word.text {
            "(" => brackets += 1,
            ")" => brackets -= 1,
            "{" => braces += 1,
            "}" if braces == 0 || (braces == 1 && brackets < 0) => return word.span.start,
            "}" => braces -= 1,
            _ => {}
        }
    }
    u32::MAX
}
