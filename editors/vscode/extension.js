// Starts `rumple lsp` when a shader is opened.
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = async (context) => {
  const command = vscode.workspace.getConfiguration("rumple").get("program");
  // A header or a shot may change in another program.
  const fileEvents = vscode.workspace.createFileSystemWatcher("**/*.{sl,slh,h,toml}");
  context.subscriptions.push(fileEvents);
  client = new LanguageClient(
    "rumple",
    "rumple",
    { command, args: ["lsp"] },
    { documentSelector: [{ language: "rsl" }], synchronize: { fileEvents } },
  );
  await client.start();
};

exports.deactivate = () => client?.stop();
