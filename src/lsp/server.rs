//! The loop that reads the editor's messages.

use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use lsp_types::notification::{self, Notification as _};
use lsp_types::request::{self, Request as _};
use lsp_types::{PublishDiagnosticsParams, Uri};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::workspace::Workspace;
use super::{assistance, diagnostics, navigation};
use crate::{Error, Result};

/// Speaks the Language Server Protocol on standard input and output, until the editor ends it.
pub fn serve() -> Result<()> {
    let failure =
        |cause: &dyn std::fmt::Display| Error::new(format!("the editor broke off: {cause}"));
    let (connection, threads) = Connection::stdio();
    connection
        .initialize(capabilities())
        .map_err(|cause| failure(&cause))?;
    let mut server = Server {
        connection,
        workspace: Workspace::default(),
        is_stale: false,
    };
    server.run();
    drop(server);
    threads.join().map_err(|cause| failure(&cause))
}

fn capabilities() -> Value {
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
        "codeActionProvider": true,
    })
}

struct Server {
    connection: Connection,
    workspace: Workspace,
    /// A file has changed since diagnostics were last sent.
    is_stale: bool,
}

type Answer = Result<Value, (ErrorCode, String)>;

impl Server {
    fn run(&mut self) {
        while let Ok(message) = self.connection.receiver.recv() {
            match message {
                Message::Request(request) => self.reply(request),
                Message::Notification(note) if note.method == notification::Exit::METHOD => return,
                Message::Notification(note) => self.is_stale |= self.take_note(note).is_some(),
                Message::Response(_) => {}
            }
            // While keystrokes are waiting, what they replace is not worth compiling.
            if self.connection.receiver.is_empty() && std::mem::take(&mut self.is_stale) {
                for uri in self.workspace.open_uris() {
                    self.publish(uri);
                }
            }
        }
    }

    /// If the editor has gone, the loop ends at its next message.
    fn send(&self, message: impl Into<Message>) {
        let _ = self.connection.sender.send(message.into());
    }

    fn publish(&mut self, uri: Uri) {
        let diagnostics = diagnostics::diagnostics(&mut self.workspace, &uri);
        let params = PublishDiagnosticsParams::new(uri, diagnostics, None);
        self.send(Notification::new(
            notification::PublishDiagnostics::METHOD.into(),
            params,
        ));
    }

    /// Nothing if it changes no file.
    fn take_note(&mut self, note: Notification) -> Option<()> {
        fn params<N: notification::Notification>(note: Notification) -> Option<N::Params> {
            serde_json::from_value(note.params).ok()
        }
        match &*note.method {
            notification::DidOpenTextDocument::METHOD => {
                let document = params::<notification::DidOpenTextDocument>(note)?.text_document;
                self.workspace.set(document.uri, document.text);
            }
            notification::DidChangeTextDocument::METHOD => {
                let mut change = params::<notification::DidChangeTextDocument>(note)?;
                let text = change.content_changes.pop()?.text;
                self.workspace.set(change.text_document.uri, text);
            }
            notification::DidCloseTextDocument::METHOD => {
                let uri = params::<notification::DidCloseTextDocument>(note)?
                    .text_document
                    .uri;
                self.workspace.close(&uri);
                self.publish(uri);
            }
            notification::DidSaveTextDocument::METHOD
            | notification::DidChangeWatchedFiles::METHOD => {
                self.workspace.forget_units();
            }
            _ => return None,
        }
        Some(())
    }

    fn reply(&mut self, Request { id, method, params }: Request) {
        let answer = match &*method {
            request::HoverRequest::METHOD => self.ask(params, assistance::hover),
            request::Completion::METHOD => self.ask(params, assistance::completion),
            request::SignatureHelpRequest::METHOD => self.ask(params, assistance::signatures),
            request::GotoDefinition::METHOD => self.ask(params, navigation::definition),
            request::References::METHOD => self.ask(params, navigation::references),
            request::Rename::METHOD => self.attempt(params, navigation::rename),
            request::DocumentSymbolRequest::METHOD => self.ask(params, navigation::outline),
            request::CodeActionRequest::METHOD => self.ask(params, diagnostics::fixes),
            request::Shutdown::METHOD => Ok(Value::Null),
            _ => Err((
                ErrorCode::MethodNotFound,
                format!("there is no method `{method}`"),
            )),
        };
        self.send(match answer {
            Ok(result) => Response::new_ok(id, result),
            Err((code, message)) => Response::new_err(id, code as i32, message),
        });
    }

    fn ask<P: DeserializeOwned, R: Serialize>(
        &mut self,
        params: Value,
        answer: fn(&mut Workspace, P) -> R,
    ) -> Answer {
        self.attempt(params, |workspace, params| Ok(answer(workspace, params)))
    }

    fn attempt<P: DeserializeOwned, R: Serialize>(
        &mut self,
        params: Value,
        answer: impl FnOnce(&mut Workspace, P) -> Result<R, String>,
    ) -> Answer {
        let params = serde_json::from_value(params)
            .map_err(|cause| (ErrorCode::InvalidParams, cause.to_string()))?;
        let result = answer(&mut self.workspace, params)
            .map_err(|cause| (ErrorCode::RequestFailed, cause))?;
        serde_json::to_value(result).map_err(|cause| (ErrorCode::InternalError, cause.to_string()))
    }
}
