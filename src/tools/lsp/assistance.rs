//! Help while typing: hovers, completions and signatures.

use gen_lsp_types::{
    ActiveParameter, CompletionItem, CompletionItemKind, Hover, MarkupContent, MarkupKind,
    ParameterInformation, Position, SignatureHelp, SignatureInformation, Uri,
};

use super::symbols::{Meaning, Symbol};
use super::workspace::{Unit, Workspace};
use crate::evaluator::builtins::table;
use crate::language::{Defines, FileId, Global, Library, RESERVED, Span, Word};

const KEYWORDS: [&str; 16] = [
    "class",
    "struct",
    "shader",
    "public",
    "constant",
    "this",
    "null",
    "displacement",
    "surface",
    "light",
    "volume",
    "imager",
    "illuminance",
    "illuminate",
    "solar",
    "PI",
];

/// One way in which a name is declared, and the words about it.
struct Declared {
    declaration: String,
    about: String,
}

fn forms(unit: &Unit, symbol: Symbol) -> Vec<Declared> {
    let sources = &unit.analysis.sources;
    let names = &unit.analysis.names;
    let form = |declaration: String, about: Option<String>| Declared {
        declaration,
        about: about.unwrap_or_default(),
    };
    match symbol.meaning {
        Meaning::Variable(id) => {
            let Some(variable) = names.variables.get(id.index()) else {
                return Vec::new();
            };
            let storage = if names.varying[id.index()] {
                "varying"
            } else {
                "uniform"
            };
            let about = match Global::ALL.get(id.index()) {
                Some(global) => Some(global.about().into()),
                None => sources.comment_beside(variable.span),
            };
            vec![form(
                format!("{storage} {} {}", variable.ty, variable.name),
                about,
            )]
        }
        Meaning::Function => {
            let own = unit.functions(symbol.name);
            let own = own.map(|one| form(one.signature.clone(), sources.comments_over(one.span)));
            let built_in = table().documentation(symbol.name);
            own.chain(built_in.map(|(signature, about)| form(signature.into(), Some(about.into()))))
                .collect()
        }
        Meaning::Macro => {
            let line = |span: Span| sources.text(sources.line_around(span)).trim().into();
            let definitions = unit.definitions(symbol).into_iter();
            definitions
                .map(|span| form(line(span), sources.comments_over(span)))
                .collect()
        }
    }
}

fn markdown(value: String) -> MarkupContent {
    MarkupContent::new(MarkupKind::Markdown, value)
}

/// Forms that share their words are listed together.
fn described(forms: &[Declared]) -> MarkupContent {
    let groups = forms.chunk_by(|a, b| a.about == b.about).map(|group| {
        let declarations: Vec<_> = group.iter().map(|form| &*form.declaration).collect();
        format!(
            "```rsl\n{}\n```\n{}",
            declarations.join("\n"),
            group[0].about
        )
    });
    markdown(groups.collect::<Vec<_>>().join("\n\n"))
}

pub fn hover(workspace: &mut Workspace, uri: &Uri, position: Position) -> Option<Hover> {
    let unit = workspace.unit(uri)?;
    let (span, symbol) = unit.symbol_at(position)?;
    let forms = forms(&unit, symbol);
    (!forms.is_empty()).then(|| Hover {
        contents: described(&forms).into(),
        range: Some(unit.range(span)),
    })
}

/// All that can be named there. The editor narrows it to what has been typed.
pub fn completion(
    workspace: &mut Workspace,
    uri: &Uri,
    position: Position,
) -> Option<Vec<CompletionItem>> {
    let unit = workspace.readable_unit(uri)?;
    let item = |name: &str, kind, form: Option<Declared>| CompletionItem {
        label: name.into(),
        kind: Some(kind),
        detail: form.as_ref().map(|form| form.declaration.clone()),
        documentation: form.map(|form| markdown(form.about).into()),
        ..CompletionItem::default()
    };
    let mut items = Vec::new();
    for symbol in visible_symbols(&unit, position) {
        let first_form = || forms(&unit, symbol).into_iter().next();
        items.push(match symbol.meaning {
            Meaning::Variable(_) => item(symbol.name, CompletionItemKind::Variable, first_form()),
            Meaning::Function => item(symbol.name, CompletionItemKind::Function, first_form()),
            Meaning::Macro => item(symbol.name, CompletionItemKind::Constant, None),
        });
    }
    for word in RESERVED.into_iter().chain(KEYWORDS) {
        items.push(item(word, CompletionItemKind::Keyword, None));
    }
    Some(items)
}

/// In the order of their names. A macro hides a variable of its name, and a variable hides a function.
fn visible_symbols(unit: &Unit, position: Position) -> Vec<Symbol<'_>> {
    let names = &unit.analysis.names;
    let mut symbols = Vec::new();
    let mut add = |name, meaning| symbols.push(Symbol { name, meaning });
    for word in unit.macros() {
        add(word.text, Meaning::Macro);
    }
    for id in unit.variables_at(position).into_iter().rev() {
        add(&names.variables[id.index()].name, Meaning::Variable(id));
    }
    for function in names
        .definitions
        .iter()
        .filter(|one| one.kind != Defines::Shader)
    {
        add(&function.name, Meaning::Function);
    }
    for name in table().names() {
        add(name, Meaning::Function);
    }
    symbols.sort_by_key(|symbol| symbol.name);
    symbols.dedup_by_key(|symbol| symbol.name);
    symbols
}

pub fn signatures(
    workspace: &mut Workspace,
    uri: &Uri,
    position: Position,
) -> Option<SignatureHelp> {
    let unit = workspace.unit(uri)?;
    let readable = workspace.readable_unit(uri)?;
    let words = unit.words(FileId::MAIN);
    let cursor = unit.offset(position);
    let before = &words[..words.partition_point(|word| word.span.start < cursor)];
    let (name, argument) = open_call(before)?;
    let meaning = Meaning::Function;
    let forms = forms(&readable, Symbol { name, meaning });
    let has_room = |form: &Declared| {
        parameters(&form.declaration).len() > argument || form.declaration.contains("...")
    };
    let active = forms.iter().position(has_room).unwrap_or(0);
    let signature = |form: Declared| SignatureInformation {
        parameters: Some(parameters(&form.declaration)),
        label: form.declaration,
        documentation: Some(markdown(form.about).into()),
        active_parameter: None,
    };
    let signatures: Vec<_> = forms.into_iter().map(signature).collect();
    (!signatures.is_empty()).then_some(SignatureHelp {
        signatures,
        active_signature: Some(active as u32),
        active_parameter: Some(ActiveParameter::Int(argument as u32)),
    })
}

/// The innermost call that these words leave open, and the number of the argument that they end in.
fn open_call<'a>(words: &[Word<'a>]) -> Option<(&'a str, usize)> {
    let mut closed = 0;
    let mut commas = 0;
    for pair in words.windows(2).rev() {
        match pair[1].text {
            ";" | "{" | "}" => return None,
            ")" => closed += 1,
            "(" if closed > 0 => closed -= 1,
            "(" if pair[0].is_name && !RESERVED.contains(&pair[0].text) => {
                return Some((pair[0].text, commas));
            }
            // A bracket for grouping, or a triple: the call is further out.
            "(" => commas = 0,
            "," if closed == 0 => commas += 1,
            _ => {}
        }
    }
    None
}

/// Where each parameter is in a signature. Names are ASCII, so bytes serve as the protocol's units.
fn parameters(signature: &str) -> Vec<ParameterInformation> {
    let mut start = signature
        .find('(')
        .map_or(signature.len(), |bracket| bracket + 1);
    let mut found = Vec::new();
    for part in signature[start..].trim_end_matches(')').split([',', ';']) {
        let end = start + part.len();
        if !part.is_empty() {
            let label = ((end - part.trim_start().len()) as u32, end as u32);
            found.push(ParameterInformation::new(label.into(), None));
        }
        start = end + 1;
    }
    found
}
