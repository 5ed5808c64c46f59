//! `rumple info`.

use std::path::{Path, PathBuf};

use clap::Args;
use serde::Serialize;

use super::command::Verdict;
use super::terminal::{Terminal, print, print_json};
use crate::formats::holds_mesh;
use crate::pipeline::{
    Context, MeshInfo, Order, Run, ShaderInfo, built_in_shaders, built_in_source, plans,
};
use crate::scene::Shape;
use crate::scene::shot::Preprocessor;
use crate::scene::shot::Shot;
use crate::support::files::extension;
use crate::support::words::counted;
use crate::tools::regress::{is_reference, summary};
use crate::{Error, Result};

#[derive(Args)]
pub struct Arguments {
    /// A shader file, the name of a built-in shader, a mesh or a reference [default: list the built-in shaders]
    #[arg(value_name = "SHADER|MESH|REFERENCE")]
    shader: Option<PathBuf>,
    #[command(flatten)]
    preprocessor: Preprocessor,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Print the text of a built-in shader or header, to start your own from
    #[arg(long, requires = "shader", conflicts_with = "json")]
    source: bool,
    /// Print the vector steps that a displacement becomes, with its defaults, on a plane
    #[arg(long, requires = "shader", conflicts_with_all = ["json", "source"])]
    plan: bool,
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
        Some(path) if arguments.plan => print_plan(path, &arguments.preprocessor)?,
        Some(path) if is_reference(path) || extension(path) == "ref" => print(summary(path)?),
        Some(path) if holds_mesh(path) || Shape::is_primitive(path) => {
            let shape = path.to_string_lossy().parse().map_err(Error::new)?;
            let mesh = MeshInfo::read(shape, &Context::new(&Terminal::new()))?;
            show(&mesh, arguments.json, print_mesh);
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

fn print_plan(path: &Path, preprocessor: &Preprocessor) -> Result<()> {
    let mut shot = Shot::of_shader(path);
    shot.object.tessellation.dice = Some(1);
    preprocessor.apply(&mut shot);
    let terminal = Terminal::new();
    let context = Context::new(&terminal);
    let run = Run::new(shot.scene()?, &Order::meshes(), &context)?;
    let plans = plans(&run.prepared, 1, &context)?;
    terminal.clear_bar();
    print(plans.concat());
    Ok(())
}

fn show<T: Serialize>(value: &T, json: bool, as_text: impl FnOnce(&T)) {
    if json {
        print_json(value)
    } else {
        as_text(value)
    }
}

fn print_mesh(mesh: &MeshInfo) {
    let closure = match (mesh.faces, mesh.open_edges) {
        (0, _) => "loose points".into(),
        (_, 0) => "closed".into(),
        (_, open) => counted(open, "open edge", "open edges"),
    };
    let vertices = counted(mesh.vertices, "vertex", "vertices");
    let faces = counted(mesh.faces, "face", "faces");
    let triangles = counted(mesh.triangles, "triangle", "triangles");
    print(format!("{vertices}, {faces}, {triangles}; {closure}\n"));
    let joined = |values: [f32; 3], by| values.map(|value| value.to_string()).join(by);
    let extent = &mesh.extent;
    print(format!(
        "size {}, from {} to {}\n",
        joined(extent.size, " x "),
        joined(extent.min, ","),
        joined(extent.max, ",")
    ));

    // A name comes from the file, and must not steer the terminal.
    let shown = |name: &str| name.replace(char::is_control, "?");
    let mut rows = Vec::new();
    for one in &mesh.attributes {
        let range = format!("{} to {}", one.min, one.max);
        rows.push([one.ty.into(), shown(&one.name), range]);
    }
    print(match rows.len() {
        0 => "no attributes\n",
        _ => "attributes, which set the parameters of their names:\n",
    });
    print_table(&rows);

    rows.clear();
    for part in &mesh.parts {
        let faces = counted(part.faces, "face", "faces");
        rows.push([part.kind.into(), shown(&part.name), faces]);
    }
    print(match rows.len() {
        0 => "no named parts; --where and --pick choose faces\n",
        _ => "parts, which --only chooses:\n",
    });
    print_table(&rows);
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
    let first = width(0).unwrap_or(0);
    let second = width(1).unwrap_or(0);
    for [a, b, c] in rows {
        let line = format!("  {a:first$}  {b:second$}  {c}");
        print(format!("{}\n", line.trim_end()));
    }
}
