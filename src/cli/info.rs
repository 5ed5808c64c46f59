//! `rumple info`.

use std::path::{Path, PathBuf};

use clap::Args;
use serde::Serialize;

use super::command::Verdict;
use super::flags::Preprocessor;
use super::terminal::{print, print_json};
use crate::pipeline::{ShaderInfo, built_in_shaders, built_in_source};
use crate::{Error, Result};

#[derive(Args)]
pub struct Arguments {
    /// A shader file or the name of a built-in shader [default: list the built-in shaders]
    shader: Option<PathBuf>,
    #[command(flatten)]
    preprocessor: Preprocessor,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Print the text of a built-in shader or header, to start your own from
    #[arg(long, requires = "shader", conflicts_with = "json")]
    source: bool,
}

pub fn run(arguments: &Arguments) -> Result<Verdict> {
    let read = |path: &Path| ShaderInfo::read(path, &arguments.preprocessor.options());
    match &arguments.shader {
        Some(path) if arguments.source => {
            print(
                built_in_source(&path.to_string_lossy())
                    .ok_or_else(|| Error::in_file(path, "this is not built in"))?,
            );
        }
        Some(path) => show(&read(path)?, arguments.json, print_parameters),
        None => {
            let all = built_in_shaders()
                .map(|name| read(Path::new(name)))
                .collect::<Result<Vec<_>>>()?;
            let row = |shader: &ShaderInfo| {
                [
                    shader.name.clone(),
                    shader.kind.into(),
                    shader.comment.clone().unwrap_or_default(),
                ]
            };
            show(&all, arguments.json, |all| {
                print_table(&all.iter().map(row).collect::<Vec<_>>())
            });
        }
    }
    Ok(Verdict::Passed)
}

fn show<T: Serialize>(value: &T, json: bool, as_text: impl FnOnce(&T)) {
    if json {
        print_json(value)
    } else {
        as_text(value)
    }
}

fn print_parameters(shader: &ShaderInfo) {
    let comment = shader
        .comment
        .as_ref()
        .map(|comment| format!(": {comment}"))
        .unwrap_or_default();
    print(format!("{} {}{comment}\n", shader.kind, shader.name));
    let rows = shader.parameters.iter().map(|parameter| {
        let default = parameter
            .default
            .as_ref()
            .map(|default| format!(" = {default}"))
            .unwrap_or_default();
        let ty = format!(
            "{}{}",
            if parameter.output { "output " } else { "" },
            parameter.ty
        );
        [
            ty,
            format!("{}{default}", parameter.name),
            parameter.comment.clone().unwrap_or_default(),
        ]
    });
    print_table(&rows.collect::<Vec<_>>());
}

fn print_table(rows: &[[String; 3]]) {
    const WIDEST: usize = 36;
    let width = |column: usize| {
        rows.iter()
            .map(|row| row[column].chars().count())
            .filter(|&width| width <= WIDEST)
            .max()
    };
    let (first, second) = (width(0).unwrap_or(0), width(1).unwrap_or(0));
    for [a, b, c] in rows {
        print(format!(
            "{}\n",
            format!("  {a:first$}  {b:second$}  {c}").trim_end()
        ));
    }
}
