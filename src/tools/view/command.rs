//! The `rumple run` that makes the picture that shows, and writes over nothing that the shot makes.

use std::collections::BTreeSet;
use std::path::Path;

use toml_edit::{DocumentMut, Value};

use super::changes::Changes;
use super::flags::{LISTS, STACKS, TABLES, with_path};
use super::keys::{KeyStep, ShotKey, number_in};
use super::model::Work;
use super::open_shot::OpenShot;
use super::slots::{Slot, slotted_shaders};
use crate::pipeline::{Shader, ShaderInfo};
use crate::scene::Literal;
use crate::{Error, Result};

/// The keys that are about files other than the picture.
const KEYS_OF_OTHER_FILES: [&str; 8] = [
    "report",
    "bake",
    "bake_size",
    "bake_range",
    "bake_edges",
    "bake_green",
    "atlas",
    "bones",
];

/// Quoted for a POSIX shell.
pub fn command(work: &Work) -> Result<String> {
    let open = &work.open;
    let changes = for_one_picture(&open.changes);
    let stem = open.subject().file_stem().unwrap_or_default();
    let stem = stem.to_string_lossy().replace(['#', '%', '$'], "_");
    let mut last = flags_of_rib_values(work)?;
    if work.frame.frames.count() > 1 {
        last.extend(flag("part", &work.frame.number.to_string()));
        last.extend(flag("output", &format!("{stem}-view.####.png")));
    } else {
        last.extend(flag("output", &format!("{stem}-view.png")));
    }
    let run = |subject: &Path, flags: Vec<String>| {
        let start = ["rumple", "run", &subject.to_string_lossy()].map(String::from);
        let words: Vec<_> = start
            .iter()
            .chain(&flags)
            .chain(&last)
            .map(|word| quoted(word))
            .collect();
        words.join(" ")
    };
    if let Some(flags) = flags_for(&changes, open) {
        return Ok(run(open.subject(), flags));
    } else if open.is_rib() {
        return Err(Error::new(
            "`--light` and `--then` take no value that has a space in it",
        ));
    }
    // No flag removes a key, or sets one for a single object. So the command carries the whole shot.
    let path = open.folder().join(format!(".{stem}-view.toml"));
    let [text, name] = [&changes.text()?, &*path.to_string_lossy()].map(quoted);
    Ok(format!(
        "printf %s {text} > {name} && {} && rm {name}",
        run(&path, Vec::new())
    ))
}

fn for_one_picture(changes: &Changes) -> Changes {
    let mut changes = changes.clone();
    for name in KEYS_OF_OTHER_FILES {
        for key in ShotKey::top(name).everywhere_in(changes.file()) {
            changes.give(key, None);
        }
    }
    // The command has flags of its own for these.
    for key in ["output", "part"].map(ShotKey::top) {
        changes.give(key.clone(), key.value_in(changes.file()));
    }
    changes
}

/// The mesh and the flags that make these changes to the file, if there are any that do.
fn flags_for(changes: &Changes, open: &OpenShot) -> Option<Vec<String>> {
    let shot = changes.shot().ok()?;
    let from_here = |path: &Path| open.folder().join(path);
    let has = |key: ShotKey| key.item_in(changes.file()).is_some();
    let (mut mesh, mut flags) = (Vec::new(), Vec::new());
    let mut stacks = BTreeSet::new();
    for (key, value) in changes.unsaved() {
        let names: Vec<_> = key.0.iter().map(KeyStep::name).collect();
        let texts = || -> Option<Vec<_>> {
            let texts = texts_of(key.name(), value.as_ref()?)?.into_iter();
            Some(
                texts
                    .map(|text| with_path(key.name(), &text, &from_here))
                    .collect(),
            )
        };
        match (&names[..], value.as_ref().and_then(Value::as_bool)) {
            ([Some("objects"), ..], _) => return None,
            ([Some(list @ ("then" | "lights")), ..], _) => _ = stacks.insert(*list),
            ([Some("camera"), Some("orbit")], _) if value.is_none() => {
                // An `eye` overrules it.
                ShotKey::camera("eye").item_in(&shot)?;
            }
            ([Some("camera"), Some(name)], _) => flags.extend(flag(name, texts()?.first()?)),
            // A flag would overrule what the objects have of their own.
            ([Some(_), Some(_)] | [Some("mesh")], _) if has(ShotKey::top("objects")) => {
                return None;
            }
            ([Some(table), Some(name)], _) => {
                let (own, _) = TABLES.iter().find(|known| known.1 == *table)?;
                flags.extend(flag(own, &format!("{name}={}", spelt(value.as_ref()?)?)));
            }
            ([Some("mesh")], _) => mesh = texts()?,
            // These flags add to the file's own.
            ([Some("include" | "define")], _) if has(key.clone()) => return None,
            ([Some("shadows")], Some(false)) => flags.push("--no-shadows".into()),
            ([Some(name)], Some(true)) => flags.push(format!("--{}", name.replace('_', "-"))),
            ([Some(name)], None) => flags.extend(texts()?.iter().flat_map(|text| flag(name, text))),
            _ => return None,
        }
    }
    for (name, list) in STACKS.iter().filter(|(_, list)| stacks.contains(list)) {
        if *list == "then" && has(ShotKey::top("objects")) {
            return None;
        }
        for shader in ShotKey::top(list).items_in(&shot) {
            flags.extend(flag(name, &shader_words(&shader, &shot, &from_here)?));
        }
    }
    Some([mesh, flags].concat())
}

/// One for each time that its flag is given.
fn texts_of(name: &str, value: &Value) -> Option<Vec<String>> {
    match value {
        Value::Array(items) if LISTS.contains(&name) => items.iter().map(spelt).collect(),
        _ => Some(vec![spelt(value)?]),
    }
}

/// As a flag has it. None has keyframes, or a comma within one string of a list.
fn spelt(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.value().clone()),
        Value::Array(items) => {
            let has_comma = |item: &Value| item.as_str().is_some_and(|text| text.contains(','));
            let texts: Option<Vec<_>> = items.iter().map(spelt).collect();
            Some(texts?.join(",")).filter(|_| !items.iter().any(has_comma))
        }
        _ => Some(number_in(value)?.to_string()),
    }
}

/// `SHADER NAME=VALUE...`, in which spaces divide the words.
fn shader_words(
    table: &ShotKey,
    shot: &DocumentMut,
    from_here: &dyn Fn(&Path) -> std::path::PathBuf,
) -> Option<String> {
    let shader = table.key("shader").value_in(shot)?;
    let shader = with_path("shader", shader.as_str()?, from_here);
    let mut words = vec![Some(shader).filter(|path| !path.contains('='))?];
    for key in table.key("params").entries_in(shot) {
        let text =
            spelt(&key.value_in(shot)?).filter(|text| !text.contains(char::is_whitespace))?;
        words.push(format!("{}={text}", key.name()));
    }
    Some(words.join(" "))
}

/// A flag is for every object of a RIB, so it serves only if all that have the parameter agree.
fn flags_of_rib_values(work: &Work) -> Result<Vec<String>> {
    let shaders = slotted_shaders(&work.frame.scene, work.context)?;
    let (mut flags, mut requests) = (Vec::new(), String::new());
    for ((slot, name), value) in &work.open.rib.values {
        let takes_it = |one: &&(Slot, Shader)| one.0 == *slot && one.1.params.contains_key(name);
        let Some((_, own)) = shaders.iter().find(takes_it) else {
            continue;
        };
        let is_alike = |other: &Slot| std::mem::discriminant(other) == std::mem::discriminant(slot);
        let mut alike = shaders.iter().filter(|(other, _)| is_alike(other));
        let agrees = |(_, other): &(Slot, Shader)| {
            type_of(other, name).is_none() || other.params.get(name) == own.params.get(name)
        };
        let literal = Literal::from(value);
        let words = match slot {
            Slot::Displacement(_) if alike.all(agrees) => {
                flag("param", &format!("{name}={literal}"))
            }
            Slot::Surface(_) if alike.all(agrees) => {
                flag("surface-param", &format!("{name}={literal}"))
            }
            _ => {
                requests += &format!("\n{}", rib_request(work, *slot, own, name, &literal));
                continue;
            }
        };
        if !flags.contains(&words) {
            flags.push(words);
        }
    }
    match requests.is_empty() {
        true => Ok(flags.concat()),
        false => Err(Error::new(format!(
            "no flag sets a value for one light or object of a RIB scene; write these in the scene:{requests}"
        ))),
    }
}

fn type_of(shader: &Shader, name: &str) -> Option<String> {
    let mut parameters = ShaderInfo::of(&shader.program).parameters.into_iter();
    parameters.find(|one| one.name == name).map(|one| one.ty)
}

/// Such as `Surface "plastic" "float Kd" [0.5]  # stand`.
fn rib_request(work: &Work, slot: Slot, shader: &Shader, name: &str, value: &Literal) -> String {
    let (request, place) = match slot {
        Slot::Light(index) => ("LightSource", Some(format!("light {}", index + 1))),
        Slot::Surface(index) => ("Surface", work.frame.scene.objects[index].name.clone()),
        Slot::Displacement(index) | Slot::Then(index, _) => {
            ("Displacement", work.frame.scene.objects[index].name.clone())
        }
    };
    let words: Vec<_> = match value {
        Literal::Numbers(numbers) => numbers.iter().map(f64::to_string).collect(),
        Literal::Text(text) => vec![format!("{text:?}")],
        Literal::Texts(texts) => texts.iter().map(|text| format!("{text:?}")).collect(),
    };
    let (own, ty) = (
        &shader.program.shader.name,
        type_of(shader, name).unwrap_or_default(),
    );
    let (words, place) = (words.join(" "), place.unwrap_or_default());
    format!("{request} \"{own}\" \"{ty} {name}\" [{words}]  # {place}")
}

/// The words of a flag, which has the name of its key or of its own.
fn flag(name: &str, text: &str) -> Vec<String> {
    let long = format!("--{}", name.replace('_', "-"));
    let usual = match name {
        _ if text.starts_with('-') => return vec![format!("{long}={text}")],
        "param" => "-p",
        "surface-param" => "-s",
        "output" => "-o",
        _ => &long,
    };
    vec![usual.into(), text.into()]
}

/// As a POSIX shell needs it, so that no value becomes a command.
fn quoted(word: &str) -> String {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_./:,=+".contains(letter);
    match !word.is_empty() && word.chars().all(is_plain) {
        true => word.into(),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_stays_one_word_for_a_shell() {
        assert_eq!(quoted("Km=0.5"), "Km=0.5");
        assert_eq!(quoted("map=a'b;$(rm x)"), r"'map=a'\''b;$(rm x)'");
    }
}
