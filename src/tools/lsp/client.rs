//! What the editor has said of itself, and answers made to suit it.

use std::path::PathBuf;

use gen_lsp_types::Uri;
use serde_json::{Value, json};

use super::positions::path_of;

/// The protocol's first version has the kinds up to this one, of symbols and of completions alike.
const LAST_OF_THE_FIRST_KINDS: u64 = 18;
/// For each later kind that we use, one of the first: a class for a struct, and a value for a constant.
const SYMBOL_STAND_IN: u64 = 5;
const COMPLETION_STAND_IN: u64 = 12;

/// It holds the parameters of `initialize`.
#[derive(Default)]
pub struct EditorClient(pub Value);

impl EditorClient {
    pub fn process(&self) -> Option<u32> {
        self.0["processId"].as_u64()?.try_into().ok()
    }

    /// The folders that it has open.
    pub fn folders(&self) -> Vec<PathBuf> {
        let folders = self.0["workspaceFolders"].as_array().into_iter().flatten();
        let uris = folders
            .map(|folder| &folder["uri"])
            .chain([&self.0["rootUri"]]);
        let path = |uri: &Value| path_of(&Uri::from(uri.as_str()?.to_owned()));
        let mut paths: Vec<_> = uris.filter_map(path).collect();
        paths.sort();
        paths.dedup();
        paths
    }

    /// `path` is within its capabilities for text documents.
    fn capability(&self, path: &str) -> &Value {
        let found = self
            .0
            .pointer(&format!("/capabilities/textDocument/{path}"));
        found.unwrap_or(&Value::Null)
    }

    fn lists(&self, path: &str, wanted: &Value) -> bool {
        let list = self.capability(path).as_array();
        list.is_some_and(|list| list.contains(wanted))
    }

    /// Otherwise a code action could only be a command.
    pub fn takes_fixes(&self) -> bool {
        self.capability("codeAction/codeActionLiteralSupport")
            .is_object()
    }

    pub fn can_watch_files(&self) -> bool {
        self.0["capabilities"]["workspace"]["didChangeWatchedFiles"]["dynamicRegistration"] == true
    }

    pub fn suit_diagnostics(&self, diagnostics: &mut Value) {
        if self.capability("publishDiagnostics/relatedInformation") != true {
            for diagnostic in items(diagnostics).filter_map(Value::as_object_mut) {
                diagnostic.remove("relatedInformation");
            }
        }
    }

    pub fn suit_hover(&self, mut hover: Value) -> Value {
        self.suit_markup(hover.get_mut("contents"), "hover/contentFormat");
        hover
    }

    pub fn suit_completions(&self, mut completions: Value) -> Value {
        for item in items(&mut completions) {
            let formats = "completion/completionItem/documentationFormat";
            self.suit_markup(item.get_mut("documentation"), formats);
            self.suit_kind(
                item,
                "completion/completionItemKind/valueSet",
                COMPLETION_STAND_IN,
            );
        }
        completions
    }

    pub fn suit_signatures(&self, mut help: Value) -> Value {
        let own = |name: &str| format!("signatureHelp/signatureInformation/{name}");
        let takes_offsets =
            self.capability(&own("parameterInformation/labelOffsetSupport")) == true;
        for signature in help.get_mut("signatures").into_iter().flat_map(items) {
            self.suit_markup(
                signature.get_mut("documentation"),
                &own("documentationFormat"),
            );
            let whole = signature["label"].as_str().unwrap_or_default().to_owned();
            for parameter in items(&mut signature["parameters"]).filter(|_| !takes_offsets) {
                let end = |side: usize| parameter["label"][side].as_u64().unwrap_or(0) as usize;
                parameter["label"] = whole.get(end(0)..end(1)).unwrap_or_default().into();
            }
        }
        help
    }

    /// One that takes no tree gets a list, in which each symbol names the one that holds it.
    pub fn suit_outline(&self, mut outline: Value, uri: &Uri) -> Value {
        for symbol in items(&mut outline) {
            self.suit_kind(
                symbol,
                "documentSymbol/symbolKind/valueSet",
                SYMBOL_STAND_IN,
            );
        }
        if outline.is_null()
            || self.capability("documentSymbol/hierarchicalDocumentSymbolSupport") == true
        {
            return outline;
        }
        let flat = |symbol: &Value| {
            let location = json!({ "uri": uri, "range": symbol["range"] });
            json!({ "name": symbol["name"], "kind": symbol["kind"], "location": location })
        };
        let mut list = Vec::new();
        for symbol in outline.as_array().into_iter().flatten() {
            list.push(flat(symbol));
            for mut child in symbol["children"]
                .as_array()
                .into_iter()
                .flatten()
                .map(flat)
            {
                child["containerName"] = symbol["name"].clone();
                list.push(child);
            }
        }
        list.into()
    }

    fn suit_kind(&self, item: &mut Value, kinds: &str, stand_in: u64) {
        if item["kind"].as_u64() > Some(LAST_OF_THE_FIRST_KINDS)
            && !self.lists(kinds, &item["kind"])
        {
            item["kind"] = stand_in.into();
        }
    }

    /// Our Markdown is plain text but for the fences round its code.
    fn suit_markup(&self, markup: Option<&mut Value>, formats: &str) {
        if let Some(markup) = markup.filter(|_| !self.lists(formats, &"markdown".into())) {
            let lines = markup["value"].as_str().unwrap_or_default().lines();
            let lines: Vec<_> = lines.filter(|line| !line.starts_with("```")).collect();
            *markup = json!({ "kind": "plaintext", "value": lines.join("\n") });
        }
    }
}

fn items(list: &mut Value) -> impl Iterator<Item = &mut Value> {
    list.as_array_mut().into_iter().flatten()
}

/// One that belongs to another user cannot be signalled, but is there.
#[cfg(unix)]
pub fn is_running(process: u32) -> bool {
    use rustix::process::{Pid, test_kill_process};
    let process = process.try_into().ok().and_then(Pid::from_raw);
    process.is_none_or(|process| test_kill_process(process) != Err(rustix::io::Errno::SRCH))
}

/// Elsewhere the end of standard input has to tell.
#[cfg(not(unix))]
pub fn is_running(_process: u32) -> bool {
    true
}
