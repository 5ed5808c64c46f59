//! The arguments that the viewer was started with, as changes to its shot.

use std::path::{Component, Path, PathBuf};

use toml_edit::{Array, InlineTable, Value};

use super::changes::Changes;
use super::keys::{ShotKey, same, value_of_numbers};
use crate::pipeline::built_in_shaders;
use crate::scene::shot::ShaderKeys;
use crate::scene::{Assignment, Background, Shape};
use crate::support::files;

/// The flags that may be repeated, and so have a list as their key's value.
pub const LISTS: [&str; 8] = [
    "output",
    "include",
    "define",
    "only",
    "where",
    "pick",
    "bake",
    "bake_range",
];
/// The flags that hold `NAME=VALUE`, and the table of each.
pub const TABLES: [(&str, &str); 3] = [
    ("param", "params"),
    ("surface-param", "surface_params"),
    ("space", "spaces"),
];
/// The flags that hold `SHADER NAME=VALUE...`, and the list of each.
pub const STACKS: [(&str, &str); 2] = [("then", "then"), ("light", "lights")];
pub const CAMERA_KEYS: [&str; 6] = ["eye", "target", "up", "fov", "orbit", "zoom"];

#[derive(Clone, Debug)]
pub struct Invocation {
    pub subject: PathBuf,
    /// The mesh is among them, as `mesh`.
    pub flags: Vec<Flag>,
}

/// With a value for each time that it was given, and none if it takes none.
#[derive(Clone, Debug)]
pub struct Flag {
    /// The long one, without its dashes.
    pub name: String,
    pub values: Vec<String>,
}

/// Lays the flags over a shot in `folder`, to the effect that they have on a run of it.
pub fn give_flags(changes: &mut Changes, flags: &[Flag], folder: &Path) {
    let from_shot = |path: &Path| relative(path, folder);
    // What a flag displaces goes first, or it would undo another flag.
    for flag in flags {
        displace_rivals(changes, flag, &from_shot);
    }
    for Flag { name, values } in flags {
        let key = name.replace('-', "_");
        let texts = values.iter().map(|text| with_path(&key, text, &from_shot));
        let mut texts: Vec<_> = texts.collect();
        if let Some((_, table)) = TABLES.iter().find(|table| table.0 == name) {
            for (name, text) in texts.iter().filter_map(|text| text.split_once('=')) {
                let key = ShotKey::top(table).key(name.trim());
                give_to_all(changes, key, Some(text.into()));
            }
        } else if let Some((_, list)) = STACKS.iter().find(|stack| stack.0 == name) {
            give_stack(changes, list, &texts, &from_shot);
        } else if LISTS.contains(&&*key) {
            match &*key {
                "include" => texts.extend(strings_at(changes, &key)),
                "define" => _ = texts.splice(..0, strings_at(changes, &key)),
                _ => {}
            }
            let list = Array::from_iter(texts);
            give_to_all(changes, ShotKey::top(&key), Some(list.into()));
        } else {
            let (key, value) = setting(&key, texts.last());
            give_to_all(changes, key, Some(value));
        }
    }
}

fn setting(name: &str, text: Option<&String>) -> (ShotKey, Value) {
    let value = match (name, text) {
        ("no_shadows", _) => return (ShotKey::top("shadows"), false.into()),
        (_, None) => true.into(),
        ("atlas", Some(text)) => (text == "true").into(),
        ("mesh" | "surface" | "show" | "report", Some(text)) => text.into(),
        (_, Some(text)) => as_numbers(text).unwrap_or_else(|| text.into()),
    };
    match CAMERA_KEYS.contains(&name) {
        true => (ShotKey::camera(name), value),
        false => (ShotKey::top(name), value),
    }
}

/// Nothing unless the text is finite numbers, with commas between them.
pub fn as_numbers(text: &str) -> Option<Value> {
    let number = |word: &str| {
        word.trim()
            .parse::<f64>()
            .ok()
            .filter(|one| (*one as f32).is_finite())
    };
    let numbers: Option<Vec<_>> = text.split(',').map(number).collect();
    Some(value_of_numbers(&numbers?))
}

fn strings_at(changes: &Changes, name: &str) -> Vec<String> {
    let values = match changes.value(&ShotKey::top(name)) {
        Some(Value::Array(items)) => items.into_iter().collect(),
        one => Vec::from_iter(one),
    };
    let texts = values.iter().filter_map(Value::as_str);
    texts.map(String::from).collect()
}

/// A flag is for every object, so they lose their own values.
fn give_to_all(changes: &mut Changes, key: ShotKey, value: Option<Value>) {
    for own in key.everywhere_in(changes.file()) {
        if own.item_in(changes.file()).is_some() {
            changes.give(own, None);
        }
    }
    changes.give(key, value);
}

fn displace_rivals(changes: &mut Changes, flag: &Flag, from_shot: &dyn Fn(&Path) -> PathBuf) {
    let rival = match (&*flag.name, flag.values.last()) {
        ("dice", _) => ShotKey::top("edge"),
        ("edge", _) => ShotKey::top("dice"),
        ("simplify", _) => ShotKey::top("simplify_error"),
        ("simplify-error", _) => ShotKey::top("simplify"),
        ("orbit", _) => ShotKey::camera("eye"),
        ("surface", Some(name)) => {
            let surface = with_path("surface", name, from_shot).into();
            return displace_surface_values(changes, &surface);
        }
        _ => return,
    };
    give_to_all(changes, rival, None);
}

/// A file's values for one surface are not meant for another.
fn displace_surface_values(changes: &mut Changes, surface: &Value) {
    let at_top = ShotKey::top("surface");
    for key in at_top.everywhere_in(changes.file()) {
        let own = changes.value(&key).or(changes.value(&at_top));
        if !same(own.as_ref(), Some(surface)) {
            for value in key
                .parent()
                .key("surface_params")
                .entries_in(changes.file())
            {
                changes.give(value, None);
            }
        }
    }
}

fn give_stack(
    changes: &mut Changes,
    list: &str,
    texts: &[String],
    from_shot: &dyn Fn(&Path) -> PathBuf,
) {
    let mut places = ShotKey::top(list).everywhere_in(changes.file());
    // An object whose `shader` is "none" would not take the `then` of the top.
    if list == "then" && places.len() > 1 {
        changes.give(places.remove(0), None);
    } else {
        places.truncate(1);
    }
    let shaders: Vec<ShaderKeys> = texts.iter().filter_map(|text| text.parse().ok()).collect();
    for place in places {
        let mut tables = Array::new();
        for (index, ShaderKeys { shader, params }) in shaders.iter().enumerate() {
            let shader = with_path("shader", &shader.to_string_lossy(), from_shot);
            tables.push(InlineTable::from_iter([("shader", shader)]));
            for Assignment { name, track, .. } in params {
                let text = track.clone().constant().map(|text| text.to_string().into());
                changes.give(place.at(index).key("params").key(name), text);
            }
        }
        changes.give(place, Some(tables.into()));
    }
}

/// The text of a key, with the path that it holds, if any, passed through `moved`.
pub fn with_path(key: &str, text: &str, moved: &dyn Fn(&Path) -> PathBuf) -> String {
    let is_path = match key {
        "output" | "include" => true,
        "report" => text != "-",
        "shader" | "surface" => !built_in_shaders().chain(["none"]).any(|name| name == text),
        "mesh" => matches!(text.parse(), Ok(Shape::File(_))),
        "background" => matches!(text.parse(), Ok(Background::Map(_))),
        "bones" => text.contains('.'),
        _ => false,
    };
    let moved = |text: &str| moved(Path::new(text)).to_string_lossy().into_owned();
    match text.split_once('=') {
        Some((names, file)) if key == "bake" => format!("{names}={}", moved(file)),
        _ if is_path => moved(text),
        _ => text.into(),
    }
}

/// A path from the working folder, as one from `folder`. An absolute one stays so.
pub fn relative(path: &Path, folder: &Path) -> PathBuf {
    if path.is_absolute() && !path.starts_with(folder) || folder.as_os_str().is_empty() {
        return path.to_owned();
    } else if let Ok(within) = path.strip_prefix(folder) {
        return within.to_owned();
    }
    let [path, folder] = [path, folder].map(files::resolved);
    let pairs = path.components().zip(folder.components());
    let shared = pairs.take_while(|(a, b)| a == b).count();
    let ups = folder.components().skip(shared);
    let ups = ups.map(|_| Component::ParentDir);
    ups.chain(path.components().skip(shared)).collect()
}
