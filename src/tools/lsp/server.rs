//! The loop that reads the editor's messages.

use std::time::Duration;

use gen_lsp_types::TextDocumentContentChangeEvent::TextDocumentContentChangeWholeDocument as WholeText;
use gen_lsp_types::{self as lsp, Uri};
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response, ResponseError};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::client::{EditorClient, is_running};
use super::workspace::Workspace;
use super::{assistance, diagnostics, navigation};
use crate::{Error, Result};

/// Between two looks at whether the editor is still there.
const PULSE: Duration = Duration::from_millis(500);

/// Speaks the Language Server Protocol on standard input and output, until the editor ends it or the `process` ends.
///
/// Says whether it was shut down first, as the protocol asks.
pub fn serve(process: Option<u32>) -> Result<bool> {
    let (connection, threads) = Connection::stdio();
    let mut server = LanguageServer {
        connection,
        client: EditorClient::default(),
        process,
        phase: ServerPhase::Waiting,
        workspace: Workspace::default(),
        is_stale: false,
    };
    let has_read_all = server.run();
    let is_shut_down = server.phase == ServerPhase::ShutDown;
    drop(server);
    // Otherwise one of them would wait for ever.
    if has_read_all {
        let failure =
            |cause| format!("the editor, on standard input and output, broke off: {cause}");
        threads.join().map_err(|cause| Error::new(failure(cause)))?;
    }
    Ok(is_shut_down)
}

fn capabilities(client: &EditorClient) -> Value {
    const WHOLE_TEXT: u32 = 1;
    json!({
        "textDocumentSync": { "openClose": true, "change": WHOLE_TEXT, "save": true },
        "hoverProvider": true,
        "completionProvider": {},
        "signatureHelpProvider": { "triggerCharacters": ["(", ","] },
        "definitionProvider": true,
        "referencesProvider": true,
        "renameProvider": true,
        "documentSymbolProvider": true,
        "codeActionProvider": client.takes_fixes(),
    })
}

#[derive(Clone, Copy, PartialEq)]
enum ServerPhase {
    /// For `initialize`.
    Waiting,
    Serving,
    ShutDown,
}

struct LanguageServer {
    connection: Connection,
    client: EditorClient,
    /// The editor's, if a flag gave it.
    process: Option<u32>,
    phase: ServerPhase,
    workspace: Workspace,
    /// A file has changed since diagnostics were last sent.
    is_stale: bool,
}

impl LanguageServer {
    /// Says whether the input came to its end, which it need not if the editor has died.
    fn run(&mut self) -> bool {
        while self
            .process
            .or(self.client.process())
            .is_none_or(is_running)
        {
            match self.connection.receiver.recv_timeout(PULSE) {
                Ok(Message::Request(request)) => self.reply(request),
                Ok(Message::Notification(note)) if note.method == "exit" => return true,
                Ok(Message::Notification(note)) if self.phase == ServerPhase::Serving => {
                    self.is_stale |= self.take_note(note).is_some()
                }
                Err(cause) if cause.is_disconnected() => return true,
                _ => {}
            }
            self.is_stale &= self.phase == ServerPhase::Serving;
            // While keystrokes are waiting, what they replace is not worth compiling.
            if self.connection.receiver.is_empty() && std::mem::take(&mut self.is_stale) {
                for uri in self.workspace.open_uris() {
                    self.publish(&uri);
                }
            }
        }
        false
    }

    /// If the editor has gone, the loop ends at its next message.
    fn send(&self, message: impl Into<Message>) {
        let _ = self.connection.sender.send(message.into());
    }

    fn publish(&mut self, uri: &Uri) {
        let mut diagnostics = json!(diagnostics::diagnostics(&mut self.workspace, uri));
        self.client.suit_diagnostics(&mut diagnostics);
        self.send(Notification {
            method: "textDocument/publishDiagnostics".into(),
            params: json!({ "uri": uri, "diagnostics": diagnostics }),
        });
    }

    /// Nothing if it changes no file.
    fn take_note(&mut self, note: Notification) -> Option<()> {
        match &*note.method {
            "textDocument/didOpen" => {
                let opened: lsp::DidOpenTextDocumentParams = read(note.params).ok()?;
                self.workspace
                    .set(opened.text_document.uri, opened.text_document.text);
            }
            "textDocument/didChange" => {
                let mut changed: lsp::DidChangeTextDocumentParams = read(note.params).ok()?;
                let WholeText(whole) = changed.content_changes.pop()? else {
                    return None;
                };
                self.workspace.set(
                    changed.text_document.text_document_identifier.uri,
                    whole.text,
                );
            }
            "textDocument/didClose" => {
                let closed: lsp::DidCloseTextDocumentParams = read(note.params).ok()?;
                self.workspace.close(&closed.text_document.uri);
                self.publish(&closed.text_document.uri);
            }
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => {
                self.workspace.forget_units()
            }
            "initialized" if self.client.can_watch_files() => self.ask_for_changes_on_disk(),
            _ => return None,
        }
        Some(())
    }

    /// A header or a shot may change in another program.
    fn ask_for_changes_on_disk(&self) {
        let options = json!({ "watchers": [{ "globPattern": "**/*.{sl,slh,h,toml}" }] });
        let watch = json!({ "id": "files", "method": "workspace/didChangeWatchedFiles", "registerOptions": options });
        let method = "client/registerCapability".into();
        self.send(Request::new(
            0.into(),
            method,
            json!({ "registrations": [watch] }),
        ));
    }

    fn reply(&mut self, Request { id, method, params }: Request) {
        let response_result = match (self.phase, &*method) {
            (ServerPhase::Waiting, "initialize") => Ok(self.initialize(params)),
            (ServerPhase::Waiting, _) => Err(refusal(
                ErrorCode::ServerNotInitialized,
                "`initialize` comes first",
            )),
            (ServerPhase::ShutDown, _) => Err(refusal(
                ErrorCode::InvalidRequest,
                "the server is shut down",
            )),
            (_, "initialize") => Err(refusal(
                ErrorCode::InvalidRequest,
                "`initialize` comes only once",
            )),
            (_, "shutdown") => {
                self.phase = ServerPhase::ShutDown;
                Ok(Value::Null)
            }
            _ => answer(&mut self.workspace, &self.client, &method, params),
        };
        self.send(Response {
            id,
            response_result,
        });
    }

    fn initialize(&mut self, params: Value) -> Value {
        self.client = EditorClient(params);
        self.workspace.folders = self.client.folders();
        self.phase = ServerPhase::Serving;
        let about = json!({ "name": "rumple", "version": env!("CARGO_PKG_VERSION") });
        json!({ "capabilities": capabilities(&self.client), "serverInfo": about })
    }
}

fn answer(
    workspace: &mut Workspace,
    client: &EditorClient,
    method: &str,
    params: Value,
) -> Result<Value, ResponseError> {
    let uri = || read::<Uri>(params["textDocument"]["uri"].clone());
    let position = || read(params["position"].clone());
    Ok(match method {
        "textDocument/hover" => {
            client.suit_hover(json!(assistance::hover(workspace, &uri()?, position()?)))
        }
        "textDocument/completion" => client.suit_completions(json!(assistance::completion(
            workspace,
            &uri()?,
            position()?
        ))),
        "textDocument/signatureHelp" => client.suit_signatures(json!(assistance::signatures(
            workspace,
            &uri()?,
            position()?
        ))),
        "textDocument/definition" => json!(navigation::definition(workspace, &uri()?, position()?)),
        "textDocument/references" => {
            let with_definitions = params["context"]["includeDeclaration"] == true;
            let found = navigation::references(workspace, &uri()?, position()?, with_definitions);
            json!(found)
        }
        "textDocument/rename" => {
            let name: String = read(params["newName"].clone())?;
            let edit = navigation::rename(workspace, &uri()?, position()?, &name);
            json!(edit.map_err(|cause| refusal(ErrorCode::RequestFailed, cause))?)
        }
        "textDocument/documentSymbol" => {
            client.suit_outline(json!(navigation::outline(workspace, &uri()?)), &uri()?)
        }
        "textDocument/codeAction" => {
            let range = read(params["range"].clone())?;
            let kinds = params["context"]["only"].as_array();
            let is_wanted = client.takes_fixes()
                && kinds.is_none_or(|kinds| kinds.contains(&"quickfix".into()));
            json!(diagnostics::fixes(workspace, &uri()?, range).filter(|_| is_wanted))
        }
        _ => {
            let message = format!("there is no method `{method}`");
            return Err(refusal(ErrorCode::MethodNotFound, message));
        }
    })
}

fn read<T: DeserializeOwned>(params: Value) -> Result<T, ResponseError> {
    serde_json::from_value(params).map_err(|cause| refusal(ErrorCode::InvalidParams, cause))
}

fn refusal(code: ErrorCode, message: impl ToString) -> ResponseError {
    ResponseError {
        code: code as i32,
        message: message.to_string(),
        data: None,
    }
}
