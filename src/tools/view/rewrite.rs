//! Sets and removes keys in the text of a shot. No comment is lost, and no other line changes.

use std::sync::LazyLock;

use regex_lite::Regex;
use toml_edit::{DocumentMut, InlineTable, Item, Key, RawString, Table, Value};

use super::keys::{KeyStep, ShotKey, same};

/// TOML cannot hold this character. What lies between two of them is cut from the text, which leaves the comments
/// round a removed key where they were.
const CUT: char = '\0';

/// A key with no value is removed. Gives nothing if one lies in a table that the shot does not have.
pub fn rewritten<'a>(
    shot: &DocumentMut,
    changes: impl IntoIterator<Item = (&'a ShotKey, &'a Option<Value>)>,
) -> Option<String> {
    let mut shot = shot.clone();
    for (key, value) in changes {
        if same(key.value_in(&shot).as_ref(), value.as_ref()) {
            continue;
        }
        let is_at_top = key.0.len() == 1;
        let parent = made(&mut shot, &key.parent())?;
        match value {
            Some(value) => set(parent, key.name(), value, is_at_top)?,
            None => remove(parent, key.name())?,
        }
    }
    let text = shot.to_string();
    Some(text.split_inclusive('\n').filter_map(after_cuts).collect())
}

/// Nothing if the whole line is cut.
fn after_cuts(line: &str) -> Option<String> {
    let Some(((indent, _), (_, rest))) = line.split_once(CUT).zip(line.rsplit_once(CUT)) else {
        return Some(line.into());
    };
    let rest = rest.trim_start();
    (!rest.is_empty()).then(|| format!("{indent}{rest}"))
}

/// The table at a key, which is made if it is not there. Only one at the top gets a heading.
fn made<'a>(shot: &'a mut DocumentMut, key: &ShotKey) -> Option<&'a mut Item> {
    let mut item = shot.as_item_mut();
    for (depth, step) in key.0.iter().enumerate() {
        item = match step {
            KeyStep::Index(index) => item.get_mut(index)?,
            KeyStep::Name(name) => {
                let empty = match depth {
                    0 => Item::Table(Table::new()),
                    _ => toml_edit::value(InlineTable::new()),
                };
                if item.get(name).is_none() {
                    append(item, name, empty)?;
                }
                item.get_mut(name)?
            }
        };
    }
    Some(item)
}

fn append(parent: &mut Item, name: &str, item: Item) -> Option<()> {
    // The space before the closing brace belongs to the last value.
    let table = parent.as_inline_table_mut();
    if let Some((_, last)) = table.and_then(|table| table.iter_mut().last())
        && text_of(last.decor().suffix()) == " "
    {
        last.decor_mut().set_suffix("");
    }
    parent.as_table_like_mut()?.insert(name, item);
    Some(())
}

fn set(parent: &mut Item, name: &str, value: &Value, is_at_top: bool) -> Option<()> {
    if parent.get(name).is_none() {
        // As `[[lights]]`, so that more can be added by hand.
        let item = Item::Value(value.clone());
        let item = match is_at_top {
            true => item
                .into_array_of_tables()
                .map_or_else(|item| item, Item::ArrayOfTables),
            false => item,
        };
        return append(parent, name, item);
    }
    let old = parent.get_mut(name)?.as_value_mut();
    match old.is_some_and(|old| refill(old, value.clone())) {
        true => Some(()),
        false => replace(parent, name, value.clone()),
    }
}

/// The items of lists within lists, end to end.
fn leaves(value: &mut Value) -> Vec<&mut Value> {
    match value {
        Value::Array(items) => items.iter_mut().flat_map(leaves).collect(),
        single => vec![single],
    }
}

/// A list keeps its rows and the comments on them, if the new one is as long. Says whether it is.
fn refill(list: &mut Value, mut with: Value) -> bool {
    let are_lists = list.is_array() && with.is_array();
    let (old, new) = (leaves(list), leaves(&mut with));
    let fits = are_lists && old.len() == new.len() && !old.iter().any(|one| one.is_inline_table());
    for (old, new) in old.into_iter().zip(new).filter(|_| fits) {
        if !same(Some(old), Some(new)) {
            *new.decor_mut() = old.decor().clone();
            std::mem::swap(old, new);
        }
    }
    fits
}

/// The comments above and beside the old value stay, and those within it move above.
fn replace(parent: &mut Item, name: &str, mut value: Value) -> Option<()> {
    let (mut key, old) = parent.as_table_like_mut()?.get_key_value_mut(name)?;
    let is_dotted = old.as_table_like().is_some_and(|table| table.is_dotted());
    let within = match old.as_value_mut().filter(|_| !is_dotted) {
        Some(old) => {
            *value.decor_mut() = std::mem::take(old.decor_mut());
            comments(&old.to_string())
        }
        None => {
            key.leaf_decor_mut().clear();
            comments(&written(&Key::new(name), old))
        }
    };
    if !within.is_empty() {
        let above = text_of(key.leaf_decor().prefix());
        let indent = above.rsplit('\n').next().unwrap_or_default();
        let lines = within.iter().map(|comment| format!("{comment}\n{indent}"));
        let above = format!("{above}{}", String::from_iter(lines));
        key.leaf_decor_mut().set_prefix(above);
    }
    *old = Item::Value(value);
    Some(())
}

fn remove(parent: &mut Item, name: &str) -> Option<()> {
    if let Some(table) = parent.as_inline_table_mut() {
        let (key, old) = table.remove_entry(name)?;
        let lost = comments(&written(&key, &Item::Value(old))).into_iter();
        let lines = String::from_iter(lost.map(|comment| format!(" {comment}\n")));
        table.set_trailing(lines + &text_of(Some(table.trailing())));
        return Some(());
    }
    replace(parent, name, 0.into())?;
    let (mut key, item) = parent.as_table_mut()?.get_key_value_mut(name)?;
    let above = text_of(key.leaf_decor().prefix());
    key.leaf_decor_mut().set_prefix(format!("{above}{CUT}"));
    let decor = item.as_value_mut()?.decor_mut();
    decor.set_suffix(format!("{CUT}{}", text_of(decor.suffix())));
    Some(())
}

fn text_of(raw: Option<&RawString>) -> String {
    raw.and_then(RawString::as_str).unwrap_or_default().into()
}

/// As a file that holds nothing else.
fn written(key: &Key, item: &Item) -> String {
    let mut alone = DocumentMut::new();
    alone.insert_formatted(key, item.clone());
    alone.to_string()
}

fn comments(text: &str) -> Vec<String> {
    static STRING_OR_COMMENT: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r#"(?s:"""(?:\\.|.)*?"{3,5}|'''.*?'{3,5})|"(?:\\.|[^"\\])*"|'[^']*'|#.*"#).ok()
    });
    let found = STRING_OR_COMMENT.iter().flat_map(|one| one.find_iter(text));
    let found = found.map(|found| found.as_str().to_owned());
    found.filter(|found| found.starts_with('#')).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(before: &str, path: &str, value: Option<&str>, after: &str) {
        let step = |step: &str| {
            step.parse()
                .map_or(KeyStep::Name(step.into()), KeyStep::Index)
        };
        let key = ShotKey(path.split('.').map(step).collect());
        let value = value.map(|value| value.parse().unwrap());
        let text = rewritten(&before.parse().unwrap(), [(&key, &value)]).unwrap();
        assert_eq!(text, after);
    }

    #[test]
    fn a_list_keeps_its_rows_and_their_comments() {
        let before = "a = [\n  [1, 2.0], # swell\n  # chop\n  [3, 4],\n] # waves\n";
        check(before, "a", Some("[1, 2, 9, 4]"), &before.replace('3', "9"));
        check(
            before,
            "a",
            Some("[5]"),
            "# swell\n# chop\na = [5] # waves\n",
        );
    }

    #[test]
    fn keyframes_leave_their_comments_however_they_are_written() {
        for (before, after) in [
            (
                "[p]\n# up\nk = { 1 = 0, 9 = 1 } # far\n",
                "[p]\n# up\nk = 2 # far\n",
            ),
            (
                "[p]\n# up\nk.1 = 0\nk.9 = '#' # far\nz = 1\n",
                "[p]\n# up\n# far\nk = 2\nz = 1\n",
            ),
            (
                "[p]\nz = 1\n# up\n[p.k]\n1 = 0 # far\n",
                "[p]\nz = 1\n# up\n# far\nk = 2\n",
            ),
        ] {
            check(before, "p.k", Some("2"), after);
        }
    }

    #[test]
    fn a_removed_key_leaves_its_comments() {
        let before = "[camera]\n\n  # low\n  orbit = [1, 2] # left\nfov = 3\n";
        check(
            before,
            "camera.orbit",
            None,
            "[camera]\n\n  # low\n  # left\nfov = 3\n",
        );
        check("camera.orbit = 1\nb = 2\n", "camera.orbit", None, "b = 2\n");
        check("c = { a = 1, b = 2 }\n", "c.a", None, "c = { b = 2 }\n");
    }

    #[test]
    fn a_new_key_is_written_as_a_person_would() {
        check(
            "[[l]]\np = { a = 1 }\n",
            "l.0.p.b",
            Some("2"),
            "[[l]]\np = { a = 1, b = 2 }\n",
        );
        check(
            "[[l]]\ns = 1\n",
            "l.0.p.b",
            Some("2"),
            "[[l]]\ns = 1\np = { b = 2 }\n",
        );
        check("s = 1\n", "p.b", Some("2"), "s = 1\n\n[p]\nb = 2\n");
        check(
            "s = 1\n",
            "l",
            Some("[{ a = 1 }]"),
            "s = 1\n\n[[l]]\na = 1\n",
        );
    }
}
