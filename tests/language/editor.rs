//! The language server, as an editor talks to it.

use std::io::BufReader;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

use crate::support::folder_with;

const HEADER: &str = "// The height\n// of a hump.\nfloat hump(float x) { return x * x; }\n#define TWICE(x) (2 * (x))\n";
const SHADER: &str = r#"#include "shape.h"
displacement scales(float Km = 0.1 /* the height */)
{
    float rise = hump(s);
    { float rise = 1; P += rise * N; }
    P += Km * TWICE(rise) * normalize(N);
    N = calculatenormal(P);
}
"#;

struct Editor {
    folder: tempfile::TempDir,
    server: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

impl Editor {
    /// One that can do all that the protocol allows.
    fn start() -> Self {
        let markdown = json!(["markdown"]);
        let own = json!({
            "hover": { "contentFormat": markdown },
            "signatureHelp": { "signatureInformation": { "parameterInformation": { "labelOffsetSupport": true } } },
            "documentSymbol": { "hierarchicalDocumentSymbolSupport": true, "symbolKind": { "valueSet": [23] } },
            "codeAction": { "codeActionLiteralSupport": {} },
        });
        Self::able_to(json!({ "textDocument": own }))
    }

    /// With `scales.sl` open. Only a shot says where its header is.
    fn able_to(capabilities: Value) -> Self {
        let mut editor = Self::unintroduced(&[]);
        editor
            .ask("initialize", json!({ "capabilities": capabilities }))
            .unwrap();
        editor.notify("initialized", json!({}));
        editor.write("scales.sl", SHADER);
        editor
    }

    fn unintroduced(flags: &[&str]) -> Self {
        let folder = folder_with(&[
            ("lib/shape.h", HEADER),
            ("scales.sl", SHADER),
            (
                "other.sl",
                "#include \"shape.h\"\nsurface other() { Ci = hump(t); }",
            ),
            ("unrelated.sl", "float hump() { return 1; }"),
            ("shot.toml", "shader = \"scales.sl\"\ninclude = \"lib\""),
        ]);
        let mut command = Command::new(env!("CARGO_BIN_EXE_rumple"));
        let mut server = command
            .arg("lsp")
            .args(flags)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        Self {
            folder,
            input: server.stdin.take().unwrap(),
            output: BufReader::new(server.stdout.take().unwrap()),
            server,
        }
    }

    fn put_on_disk(&self, file: &str, text: &str) {
        let path = self.folder.path().join(file);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    /// Gives its diagnostics.
    fn open(&mut self, uri: &str, text: &str) -> Value {
        let document = json!({"uri": uri, "languageId": "rsl", "version": 1, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
        self.diagnostics(uri)
    }

    fn diagnostics(&mut self, uri: &str) -> Value {
        loop {
            if let Message::Notification(note) = Message::read(&mut self.output).unwrap().unwrap()
                && note.params["uri"] == uri
            {
                return note.params["diagnostics"].clone();
            }
        }
    }

    fn uri(&self, file: &str) -> String {
        let path = self
            .folder
            .path()
            .join(file)
            .display()
            .to_string()
            .replace('\\', "/");
        format!("file:///{}", path.trim_start_matches('/'))
    }

    fn notify(&mut self, method: &str, params: Value) {
        Message::from(Notification::new(method.into(), params))
            .write(&mut self.input)
            .unwrap();
    }

    fn ask(&mut self, method: &str, params: Value) -> Result<Value, String> {
        Message::from(Request::new(1.into(), method.into(), params))
            .write(&mut self.input)
            .unwrap();
        loop {
            if let Message::Response(response) = Message::read(&mut self.output).unwrap().unwrap() {
                return response.response_result.map_err(|error| error.message);
            }
        }
    }

    /// Changes a file without saving it, and gives the diagnostics of `scales.sl`.
    fn write(&mut self, file: &str, text: &str) -> Value {
        let document =
            json!({"uri": self.uri(file), "languageId": "rsl", "version": 1, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
        self.diagnostics(&self.uri("scales.sl"))
    }

    fn at(
        &mut self,
        method: &str,
        [line, character]: [u32; 2],
        mut more: Value,
    ) -> Result<Value, String> {
        more["textDocument"] = json!({"uri": self.uri("scales.sl")});
        more["position"] = json!({"line": line, "character": character});
        self.ask(&format!("textDocument/{method}"), more)
    }

    fn text(&mut self, method: &str, place: [u32; 2]) -> String {
        self.at(method, place, json!({})).unwrap().to_string()
    }

    /// The file and the line of each edit.
    fn renamed(&mut self, place: [u32; 2], name: &str) -> Result<Vec<String>, String> {
        let edit = self.at("rename", place, json!({"newName": name}))?;
        let mut places = Vec::new();
        for (uri, edits) in edit["changes"].as_object().unwrap() {
            let file = uri.rsplit('/').next().unwrap();
            let lines = edits
                .as_array()
                .unwrap()
                .iter()
                .map(|edit| &edit["range"]["start"]["line"]);
            places.extend(lines.map(|line| format!("{file}:{line}")));
        }
        places.sort();
        Ok(places)
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

#[test]
fn names_are_explained_and_found_across_headers() {
    let mut editor = Editor::start();
    assert!(
        editor
            .text("hover", [3, 18])
            .contains("The height of a hump.")
    );
    assert!(editor.text("hover", [3, 11]).contains("varying float rise"));
    assert!(editor.text("hover", [4, 13]).contains("uniform float rise"));
    assert!(editor.text("hover", [5, 10]).contains("the height"));
    assert!(editor.text("hover", [6, 12]).contains("The unit normal"));
    for (place, line) in [([3, 18], 2), ([5, 16], 3), ([0, 12], 0)] {
        let found = &editor.at("definition", place, json!({})).unwrap()[0];
        assert!(found["uri"].as_str().unwrap().ends_with("lib/shape.h"));
        assert_eq!(found["range"]["start"]["line"], line);
    }
    let outline = editor.at("documentSymbol", [0, 0], json!({})).unwrap();
    assert_eq!(outline[0]["name"], "scales");
    assert_eq!(outline[0]["children"].as_array().unwrap().len(), 3);
}

#[test]
fn a_rename_takes_every_use_and_no_other() {
    let mut editor = Editor::start();
    assert_eq!(
        editor.renamed([3, 11], "lift").unwrap(),
        ["scales.sl:3", "scales.sl:5"]
    );
    assert_eq!(
        editor.renamed([3, 18], "hill").unwrap(),
        ["other.sl:1", "scales.sl:3", "shape.h:2"]
    );
    assert_eq!(
        editor.renamed([5, 16], "DOUBLE").unwrap(),
        ["scales.sl:5", "shape.h:3"]
    );
    for (place, name) in [
        ([3, 11], "Km"),
        ([3, 11], "for"),
        ([3, 18], "normalize"),
        ([5, 16], "rise"),
        ([6, 12], "mine"),
        ([6, 4], "M"),
    ] {
        assert!(editor.renamed(place, name).is_err(), "{name}");
    }
}

#[test]
fn a_rename_sees_through_macros_and_branches_that_are_off() {
    let mut editor = Editor::start();
    let lines = [
        "#define GET (gain)",
        "#define SHARED size",
        "float peek() { extern float lent; return lent; }",
        "float own(float size) { return SHARED; }",
        "displacement scales(float gain = 1) {",
        "float lift = 2;",
        "float lent = 3;",
        "float size = 4;",
        "#ifdef BIG",
        "lift *= 2;",
        "#endif",
        "P += N * GET * lift * peek() * own(SHARED); N = calculatenormal(P); }",
    ];
    editor.write("scales.sl", &lines.join("\n"));
    assert_eq!(
        editor.renamed([5, 7], "rise").unwrap(),
        ["scales.sl:11", "scales.sl:5", "scales.sl:9"]
    );
    for (place, name) in [([5, 7], "gain"), ([6, 7], "rise"), ([7, 7], "rise")] {
        assert!(editor.renamed(place, name).is_err(), "{place:?}");
    }
}

#[test]
fn errors_follow_unsaved_text_and_bring_their_fixes() {
    let mut editor = Editor::start();
    let found = editor.write(
        "scales.sl",
        &SHADER.replace("Km * TWICE", "/* \u{1f30a} */ Kn * TWICE"),
    );
    let range = &found[0]["range"];
    assert_eq!(range["start"], json!({"line": 5, "character": 18}));
    let asked = json!({"range": range, "context": {"diagnostics": []}});
    let fixes = editor.at("codeAction", [5, 18], asked).unwrap();
    let edits = &fixes[0]["edit"]["changes"][editor.uri("scales.sl")];
    assert_eq!(*edits, json!([{"range": range, "newText": "Km"}]));

    assert_eq!(editor.write("scales.sl", SHADER), json!([]));
    let found = editor.write("lib/shape.h", &HEADER.replace("x * x", "x * y"));
    assert!(
        found[0]["message"].as_str().unwrap().contains("shape.h:3"),
        "{found}"
    );
    assert_eq!(found[0]["range"]["start"]["line"], 0);
}

#[test]
fn it_helps_in_a_file_that_does_not_parse() {
    let mut editor = Editor::start();
    let typed = SHADER.replace(
        "P += Km * TWICE(rise) * normalize(N);",
        "P += smoothstep(0, ri",
    );
    for text in [&typed, typed.trim_end_matches("}\n")] {
        assert_ne!(editor.write("scales.sl", text), json!([]));
        let offered = editor.text("completion", [5, 25]);
        for name in ["rise", "Km", "hump", "TWICE", "noise", "dPdu"] {
            assert!(offered.contains(&format!("\"label\":\"{name}\"")), "{name}");
        }
        assert!(!offered.contains("\"label\":\"x\""));
        let help = editor.at("signatureHelp", [5, 25], json!({})).unwrap();
        assert!(
            help["signatures"][0]["label"]
                .as_str()
                .unwrap()
                .contains("smoothstep")
        );
        assert_eq!(help["activeParameter"], 1);
    }
}

#[test]
fn no_position_in_any_part_of_a_file_stops_it() {
    let mut editor = Editor::start();
    for length in (0..SHADER.len()).step_by(23) {
        editor.write("scales.sl", &format!("{}\u{e9}", &SHADER[..length]));
        for method in [
            "hover",
            "definition",
            "signatureHelp",
            "completion",
            "documentSymbol",
        ] {
            editor
                .at(method, [length as u32 % 9, length as u32 % 31], json!({}))
                .unwrap();
        }
    }
    assert_eq!(editor.ask("shutdown", Value::Null), Ok(Value::Null));
    editor.notify("exit", Value::Null);
    assert!(editor.server.wait().unwrap().success());
}

#[test]
fn classes_and_structs_are_understood() {
    let mut editor = Editor::start();
    let lines = [
        "struct Wave { float height = 1; /* of a crest */",
        "float count = 2; }",
        "class sea() {",
        "Wave swell = Wave(\"count\", 3);",
        "public void surface(output color Ci, Oi) {",
        "Ci = swell->height * swell->count; } }",
    ];
    assert_eq!(editor.write("scales.sl", &lines.join("\n")), json!([]));
    assert!(editor.text("hover", [5, 14]).contains("of a crest"));
    assert!(
        editor
            .text("hover", [3, 1])
            .contains("struct Wave { float height; float count; }")
    );
    let lines = |numbers: &[u32]| {
        Ok(numbers
            .iter()
            .map(|line| format!("scales.sl:{line}"))
            .collect())
    };
    assert_eq!(editor.renamed([5, 14], "rise"), lines(&[0, 5]));
    assert_eq!(editor.renamed([3, 1], "Swell"), lines(&[0, 3, 3]));
    assert_eq!(editor.renamed([5, 6], "first"), lines(&[3, 5, 5]));
    assert!(
        editor
            .renamed([1, 7], "many")
            .unwrap_err()
            .contains("in quotes")
    );
    let outline = editor.text("documentSymbol", [0, 0]);
    assert!(
        ["class sea", "struct Wave", "void surface"]
            .iter()
            .all(|name| outline.contains(name))
    );
}

#[cfg(unix)]
#[test]
fn a_file_is_found_by_every_spelling_of_its_address() {
    let mut editor = Editor::start();
    for start in ["file:/", "file://localhost/", "FILE:///"] {
        let uri = editor.uri("scales.sl").replace("file:///", start);
        assert_eq!(editor.open(&uri, SHADER), json!([]), "{start}");
    }
}

#[test]
fn it_serves_only_between_initialize_and_shutdown() {
    let mut editor = Editor::start();
    assert!(
        editor
            .ask("initialize", json!({}))
            .unwrap_err()
            .contains("once")
    );
    editor.ask("shutdown", Value::Null).unwrap();
    assert!(
        editor
            .at("hover", [3, 18], json!({}))
            .unwrap_err()
            .contains("shut down")
    );

    for mut editor in [Editor::start(), Editor::unintroduced(&[])] {
        editor.notify("exit", Value::Null);
        assert_eq!(editor.server.wait().unwrap().code(), Some(1));
    }
}

#[cfg(unix)]
#[test]
fn it_ends_with_the_editors_process() {
    for is_a_flag in [true, false] {
        let mut process = Command::new("cat").stdin(Stdio::piped()).spawn().unwrap();
        let flag = format!("--clientProcessId={}", process.id());
        let mut editor = Editor::unintroduced(&[if is_a_flag { &flag } else { "--stdio" }]);
        let id = (!is_a_flag).then(|| process.id());
        editor
            .ask("initialize", json!({ "processId": id, "capabilities": {} }))
            .unwrap();
        editor.notify("initialized", json!({}));
        editor
            .ask(
                "textDocument/documentSymbol",
                json!({ "textDocument": { "uri": "a:b" } }),
            )
            .unwrap();
        process.wait().unwrap();
        assert_eq!(editor.server.wait().unwrap().code(), Some(1));
    }
}

#[test]
fn an_editor_gets_only_the_forms_that_it_asked_for() {
    for (mut editor, is_able) in [(Editor::start(), true), (Editor::able_to(json!({})), false)] {
        assert_eq!(editor.text("hover", [3, 18]).contains("```"), is_able);
        let help = editor.at("signatureHelp", [3, 22], json!({})).unwrap();
        let label = if is_able {
            json!([11, 18])
        } else {
            json!("float x")
        };
        assert_eq!(help["signatures"][0]["parameters"][0]["label"], label);

        let found = editor.write(
            "scales.sl",
            "struct Wave { float height = 1; }\nsurface a() { Ci = Cz; }",
        );
        assert!(found[0].get("relatedInformation").is_none());
        let fixes = editor.at("codeAction", [1, 19], json!({ "range": found[0]["range"] }));
        assert_eq!(fixes.unwrap().is_array(), is_able);
        let outline = editor.at("documentSymbol", [0, 0], json!({})).unwrap();
        assert_eq!(outline[0]["kind"], if is_able { 23 } else { 5 });
        assert_eq!(outline[1]["containerName"] == "Wave", !is_able);
    }
}

#[test]
fn a_shot_far_above_a_file_gives_its_headers_and_macros() {
    let mut editor = Editor::start();
    editor.put_on_disk("far.toml", "shader = 'a/b/c/deep.sl'\ndefine = 'SIZE=2'");
    editor.put_on_disk("a/b/c/deep.sl", "");
    let text = "#include \"shape.h\"\nsurface deep() { Ci = hump(SIZE); }";
    assert_eq!(editor.open(&editor.uri("a/b/c/deep.sl"), text), json!([]));
}

#[test]
fn renaming_a_parameter_renames_it_in_the_shots_that_set_it() {
    let mut editor = Editor::start();
    let lines = [
        "show = 'Km'",
        "[[objects]]",
        "name = 'Km'",
        "shader = '../scales.sl'",
        "params.Km.1 = 0",
        "params.Km.9 = 1",
        "[[objects]]",
        "name = 'other'",
        "shader = 'waves'",
        "params = { Km = 1 }",
        "then = [{ shader = '../scales.sl', params = { \"Km\" = 1 } }]",
    ];
    editor.put_on_disk(".git/HEAD", "");
    editor.put_on_disk("shots/two.toml", &lines.join("\n"));
    editor.put_on_disk("one.toml", "shader = 'scales.sl'\n[params]\nKm = 2 # Km");
    let expected = [
        "one.toml:2",
        "scales.sl:1",
        "scales.sl:5",
        "two.toml:0",
        "two.toml:10",
        "two.toml:4",
        "two.toml:5",
    ];
    assert_eq!(editor.renamed([1, 27], "height").unwrap(), expected);
    let edit = editor
        .at("rename", [1, 27], json!({ "newName": "height" }))
        .unwrap();
    let mut changes = edit["changes"].as_object().unwrap().iter();
    let (_, edits) = changes.find(|(uri, _)| uri.ends_with("two.toml")).unwrap();
    for range in edits.as_array().unwrap().iter().map(|edit| &edit["range"]) {
        let number = |end: &str, name: &str| range[end][name].as_u64().unwrap() as usize;
        assert_eq!(
            &lines[number("start", "line")]
                [number("start", "character")..number("end", "character")],
            "Km"
        );
    }

    editor.put_on_disk(
        "shots/two.toml",
        &format!("params.Km = 1\n{}", lines.join("\n")),
    );
    assert!(
        editor
            .renamed([1, 27], "height")
            .unwrap_err()
            .contains("for another")
    );
}

#[test]
fn a_rename_is_refused_where_it_would_change_what_a_shot_means() {
    let mut editor = Editor::start();
    editor.put_on_disk(".git/HEAD", "");
    editor.put_on_disk(
        "first.sl",
        "displacement first(output float Km = 1, mask = 1) {}",
    );
    let stack = |first: &str, then: &str| {
        format!("shader = '{first}.sl'\nthen = [{{ shader = '{then}.sl' }}]")
    };
    let two = "params.height = 2\nobjects = [{ name = 'a', shader = 'scales.sl' }, { name = 'b', shader = 'rock' }]";
    for (shot, new_name, refusal) in [
        (stack("first", "scales"), "height", Some("`Km` is the name")),
        (stack("scales", "first"), "mask", None),
        (two.into(), "height", Some("`height` is given")),
        (two.into(), "gain", None),
    ] {
        editor.put_on_disk("one.toml", &shot);
        match (editor.renamed([1, 27], new_name), refusal) {
            (Err(said), Some(refusal)) => assert!(said.contains(refusal), "{said}"),
            (outcome, _) => assert_eq!(outcome.is_err(), refusal.is_some(), "{shot}"),
        }
    }
}
