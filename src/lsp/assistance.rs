//! Help while typing: hovers, completions and signatures.

use std::collections::BTreeMap;

use lsp_types::{
    CompletionItem, CompletionItemKind, CompletionParams, CompletionResponse, Documentation, Hover,
    HoverContents, HoverParams, MarkupContent, MarkupKind, ParameterInformation, ParameterLabel,
    SignatureHelp, SignatureHelpParams, SignatureInformation,
};

use super::positions::range;
use super::symbols::{Meaning, Symbol};
use super::workspace::{Unit, Workspace};
use crate::builtins::table;
use crate::lang::{FileId, Global, Library, RESERVED, Span, Word};

const KEYWORDS: [&str; 9] = [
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
struct Form {
    declaration: String,
    about: String,
}

fn forms(unit: &Unit, symbol: Symbol) -> Vec<Form> {
    let sources = &unit.analysis.sources;
    let names = &unit.analysis.names;
    let form = |declaration: String, about: Option<String>| Form {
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
    MarkupContent {
        kind: MarkupKind::Markdown,
        value,
    }
}

/// Forms that share their words are listed together.
fn described(forms: &[Form]) -> MarkupContent {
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

pub fn hover(workspace: &mut Workspace, asked: HoverParams) -> Option<Hover> {
    let at = asked.text_document_position_params;
    let unit = workspace.unit(&at.text_document.uri)?;
    let (span, symbol) = unit.symbol_at(at.position)?;
    let forms = forms(&unit, symbol);
    (!forms.is_empty()).then(|| Hover {
        contents: HoverContents::Markup(described(&forms)),
        range: Some(range(&unit.analysis.sources, span)),
    })
}

/// All that can be named there. The editor narrows it to what has been typed.
pub fn completion(
    workspace: &mut Workspace,
    asked: CompletionParams,
) -> Option<CompletionResponse> {
    let at = asked.text_document_position;
    let unit = workspace.readable_unit(&at.text_document.uri)?;
    let names = &unit.analysis.names;
    // A later one of the same name hides an earlier one.
    let mut meanings: BTreeMap<&str, Meaning> = BTreeMap::new();
    let authors = names
        .definitions
        .iter()
        .filter(|one| !one.is_shader)
        .map(|one| &*one.name);
    let built_in = table().names().into_iter().map(|name| name as &str);
    meanings.extend(
        built_in
            .chain(authors)
            .map(|name| (name, Meaning::Function)),
    );
    for id in unit.variables_at(at.position) {
        meanings.insert(&names.variables[id.index()].name, Meaning::Variable(id));
    }
    meanings.extend(unit.macros().iter().map(|word| (word.text, Meaning::Macro)));

    let item = |(name, meaning): (&str, Meaning)| {
        let (kind, forms) = match meaning {
            Meaning::Variable(_) => (
                CompletionItemKind::VARIABLE,
                forms(&unit, Symbol { name, meaning }),
            ),
            Meaning::Function => (
                CompletionItemKind::FUNCTION,
                forms(&unit, Symbol { name, meaning }),
            ),
            Meaning::Macro => (CompletionItemKind::CONSTANT, Vec::new()),
        };
        CompletionItem {
            label: name.into(),
            kind: Some(kind),
            detail: forms.first().map(|form| form.declaration.clone()),
            documentation: forms
                .first()
                .map(|form| Documentation::MarkupContent(markdown(form.about.clone()))),
            ..CompletionItem::default()
        }
    };
    let keyword = |word: &str| CompletionItem {
        label: word.into(),
        kind: Some(CompletionItemKind::KEYWORD),
        ..CompletionItem::default()
    };
    let keywords = RESERVED.into_iter().chain(KEYWORDS).map(keyword);
    Some(CompletionResponse::Array(
        meanings.into_iter().map(item).chain(keywords).collect(),
    ))
}

pub fn signatures(workspace: &mut Workspace, asked: SignatureHelpParams) -> Option<SignatureHelp> {
    let at = asked.text_document_position_params;
    let unit = workspace.unit(&at.text_document.uri)?;
    let readable = workspace.readable_unit(&at.text_document.uri)?;
    let words = unit.words(FileId::MAIN);
    let cursor = unit.offset(at.position);
    let before = &words[..words.partition_point(|word| word.span.start < cursor)];
    let (name, argument) = open_call(before)?;
    let meaning = Meaning::Function;
    let signature = |form: Form| SignatureInformation {
        parameters: Some(parameters(&form.declaration)),
        label: form.declaration,
        documentation: Some(Documentation::MarkupContent(markdown(form.about))),
        active_parameter: None,
    };
    let signatures: Vec<_> = forms(&readable, Symbol { name, meaning })
        .into_iter()
        .map(signature)
        .collect();
    let has_room = |one: &SignatureInformation| {
        one.parameters.iter().flatten().count() > argument || one.label.contains("...")
    };
    let active = signatures.iter().position(has_room).unwrap_or(0);
    (!signatures.is_empty()).then_some(SignatureHelp {
        signatures,
        active_signature: Some(active as u32),
        active_parameter: Some(argument as u32),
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
        let own = [end - part.trim_start().len(), end].map(|offset| offset as u32);
        found.extend((!part.is_empty()).then_some(ParameterInformation {
            label: ParameterLabel::LabelOffsets(own),
            documentation: None,
        }));
        start = end + 1;
    }
    found
}
