//! An empty folder to run the program in.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

pub const PROJECT: &str = env!("CARGO_MANIFEST_DIR");

/// Lifts the surface by `Km`.
pub const LIFT: &str = "displacement lift(float Km = 1) { P += Km * N; N = calculatenormal(P); }";

pub struct Sandbox(tempfile::TempDir);

impl Sandbox {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let sandbox = Self(tempfile::tempdir().unwrap());
        files
            .iter()
            .for_each(|(name, text)| sandbox.write(name, text));
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap_or_else(|cause| panic!("{name}: {cause}"))
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    /// Copies the files of one of the project's folders to the same place here.
    pub fn copy(&self, folder: &str) {
        for entry in walkdir::WalkDir::new(Path::new(PROJECT).join(folder))
            .into_iter()
            .filter_entry(|one| one.file_name() != "out")
        {
            let path = entry.unwrap().into_path();
            if path.is_file() {
                self.write(
                    path.strip_prefix(PROJECT).unwrap().to_str().unwrap(),
                    std::fs::read(&path).unwrap(),
                );
            }
        }
    }

    pub fn names(&self) -> Vec<String> {
        let names = self
            .0
            .path()
            .read_dir()
            .unwrap()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap());
        let mut names: Vec<_> = names.collect();
        names.sort();
        names
    }

    /// Double quotes hold a word together. `RUMPLE_SIMD=name` may come first.
    pub fn command(&self, line: &str) -> Command {
        let words = |(index, part)| {
            if index % 2 == 1 {
                vec![part]
            } else {
                str::split_whitespace(part).collect()
            }
        };
        let mut words = line.split('"').enumerate().flat_map(words).peekable();
        let mut command = Command::new(env!("CARGO_BIN_EXE_rumple"));
        command.envs(
            words
                .next_if(|word| word.starts_with("RUMPLE_SIMD"))
                .and_then(|word| word.split_once('=')),
        );
        command
            .current_dir(self.0.path())
            .env("NO_COLOR", "1")
            .env_remove("CLICOLOR_FORCE")
            .args(words);
        command
    }

    /// Gives all that the program said.
    #[track_caller]
    pub fn exits(&self, status: i32, line: &str) -> String {
        let output = self.command(line).output().unwrap();
        let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        assert_eq!(output.status.code(), Some(status), "rumple {line}\n{said}");
        said
    }

    #[track_caller]
    pub fn says(&self, status: i32, line: &str, expected: &str) {
        let said = self.exits(status, line);
        assert!(
            said.contains(expected),
            "rumple {line}\ndid not say `{expected}`:\n{said}"
        );
    }

    /// The cells that are numbers.
    pub fn table(&self, name: &str) -> Vec<BTreeMap<String, f64>> {
        let numbers = |row: BTreeMap<String, String>| {
            let cells = row.into_iter();
            cells
                .filter_map(|(column, cell)| Some((column, cell.parse().ok()?)))
                .collect()
        };
        let mut reader = csv::Reader::from_path(self.path(name)).unwrap();
        reader
            .deserialize()
            .map(Result::unwrap)
            .map(numbers)
            .collect()
    }

    pub fn json(&self, name: &str) -> serde_json::Value {
        serde_json::from_slice(&self.read(name)).unwrap()
    }

    pub fn picture(&self, name: &str) -> image::RgbaImage {
        image::open(self.path(name)).unwrap().into_rgba8()
    }
}

#[track_caller]
pub fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!(
        (found - expected).abs() <= tolerance,
        "{found} is not within {tolerance} of {expected}"
    );
}
