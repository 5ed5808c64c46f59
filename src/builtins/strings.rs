//! Strings and printing.

use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

use super::call::{Call, one};
use super::declare::{Family, native};
use crate::graph::{Purpose, Value, Values};
use crate::lang::Base;
use crate::limits;

pub static FAMILY: Family = Family {
    title: "Strings",
    builtins: &[
        native(
            "string concat(string a...)",
            "The strings, end to end.",
            |call| {
                let joined: String = (0..call.arguments.len())
                    .map(|index| call.text(index).to_string())
                    .collect();
                made(call, &joined)
            },
        ),
        native(
            "string format(string pattern; ...)",
            "The pattern, with a uniform value in place of each `%f`, `%g`, `%e`, `%d`, `%s`, `%p`, `%c` or `%m`. \
             Width and precision are as in C.",
            |call| {
                // A result that has been cut is too long by its ellipsis, and so is refused.
                let (template, values) = Template::of(call, limits::STRING_BYTES);
                match values
                    .iter()
                    .map(|value| value.uniform())
                    .collect::<Option<Vec<_>>>()
                {
                    Some(numbers) => made(call, &template.fill(&numbers)),
                    None => call.fail(
                        "`format` needs uniform values; `printf` can show varying ones".into(),
                    ),
                }
            },
        ),
        native(
            "void printf(string pattern; ...)",
            "Prints like `format`, to standard output: once if all is uniform, or else at each vertex that comes here.",
            |call| {
                let (template, values) = Template::of(call, limits::PRINTED_BYTES);
                call.graph
                    .report(Purpose::Print, Value::ONE, &values, move |numbers| {
                        template.fill(numbers)
                    });
                Values::new()
            },
        ),
        native(
            "float match(string pattern, subject)",
            "1 if the regular expression is found in the subject.",
            |call| match Regex::new(&call.text(0)) {
                Ok(pattern) => one(f32::from(pattern.is_match(&call.text(1))).into()),
                Err(cause) => call.fail(format!(
                    "\"{}\" is not a regular expression: {cause}",
                    call.text(0)
                )),
            },
        ),
    ],
};

fn made(call: &mut Call, text: &str) -> Values {
    if text.len() > limits::STRING_BYTES {
        return call.fail(format!(
            "this string is longer than the limit of {} bytes",
            limits::STRING_BYTES
        ));
    }
    one(call.graph.strings.intern(text))
}

enum Slot {
    Text(String),
    Numbers(usize),
}

/// A pattern and its arguments, all but the numbers.
struct Template {
    pattern: String,
    slots: Vec<Slot>,
    /// The result is cut to this many bytes.
    room: usize,
}

static CONVERSION: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"%%|%([-+ #0]*)(\d{0,3})(?:\.(\d{0,2}))?l?([a-zA-Z])").ok());

impl Template {
    fn of(call: &mut Call, room: usize) -> (Self, Values) {
        let mut template = Self {
            pattern: call.text(0).to_string(),
            slots: Vec::new(),
            room,
        };
        let mut values = Values::new();
        for argument in &call.arguments[1..] {
            template.slots.push(if argument.ty.base == Base::String {
                let texts: Vec<_> = argument
                    .values
                    .iter()
                    .map(|&value| call.graph.strings.text(value))
                    .collect();
                Slot::Text(texts.join(" "))
            } else {
                values.extend_from_slice(&argument.values);
                Slot::Numbers(argument.values.len())
            });
        }
        let conversions = CONVERSION
            .iter()
            .flat_map(|conversion| conversion.find_iter(&template.pattern));
        let wanted = conversions.filter(|found| found.as_str() != "%%").count();
        let given = template.slots.len();
        if wanted != given {
            call.warn(format!(
                "the pattern has places for {wanted} values, and {given} are given"
            ));
        }
        values.truncate(room);
        (template, values)
    }

    fn fill(&self, numbers: &[f32]) -> String {
        let mut slots = self.slots.iter();
        let mut numbers = numbers.iter();
        let mut used = 0;
        let replacement = |found: &Captures| {
            let Some(letter) = found.get(4) else {
                return "%".to_owned();
            };
            let flags = &found[1];
            let width = found[2].parse().unwrap_or(0);
            let precision = found
                .get(3)
                .map(|digits| digits.as_str().parse().unwrap_or(0));
            let number = |&value: &f32| {
                let digits = digits(value.abs(), letter.as_str(), precision.unwrap_or(6));
                padded(signed(value, &digits, flags, width), flags, width)
            };
            let text = match slots.next() {
                _ if used >= self.room => String::new(),
                Some(Slot::Text(text)) => padded(
                    text.chars().take(precision.unwrap_or(usize::MAX)).collect(),
                    flags,
                    width,
                ),
                Some(&Slot::Numbers(count)) => {
                    let fitting = count.min(1 + self.room / width.max(1));
                    numbers
                        .by_ref()
                        .take(fitting)
                        .map(number)
                        .collect::<Vec<_>>()
                        .join(" ")
                }
                None => found[0].to_owned(),
            };
            used += text.len();
            text
        };
        let filled = CONVERSION
            .as_ref()
            .map(|conversion| conversion.replace_all(&self.pattern, replacement))
            .unwrap_or_default();
        if filled.len() <= self.room {
            filled.into()
        } else {
            format!("{}...\n", &filled[..filled.floor_char_boundary(self.room)])
        }
    }
}

/// With the sign of `value`, and the leading zeros that the flags ask for.
fn signed(value: f32, digits: &str, flags: &str, width: usize) -> String {
    let sign = match (value < 0.0, flags.contains('+')) {
        (true, _) => "-",
        (false, true) => "+",
        (false, false) => "",
    };
    let has_zeros = flags.contains('0') && !flags.contains('-');
    let zeros = if has_zeros {
        width.saturating_sub(sign.len())
    } else {
        0
    };
    format!("{sign}{digits:0>zeros$}")
}

fn padded(text: String, flags: &str, width: usize) -> String {
    if flags.contains('-') {
        format!("{text:<width$}")
    } else {
        format!("{text:>width$}")
    }
}

fn digits(value: f32, letter: &str, precision: usize) -> String {
    let scientific = |precision: usize| {
        let text = format!("{value:.precision$e}");
        text.split_once('e')
            .map(|(mantissa, exponent)| (mantissa.to_owned(), exponent.parse().unwrap_or(0_i32)))
    };
    let trimmed = |text: &str| {
        if text.contains('.') {
            text.trim_end_matches('0').trim_end_matches('.')
        } else {
            text
        }
        .to_owned()
    };
    let significant = precision.max(1) as i32;
    match (
        letter,
        scientific(if letter == "e" {
            precision
        } else {
            precision.saturating_sub(1)
        }),
    ) {
        ("d" | "i", _) => format!("{:.0}", value.trunc()),
        ("e", Some((mantissa, exponent))) => format!("{mantissa}e{exponent:+03}"),
        ("g", Some((_, exponent))) if (-4..significant).contains(&exponent) => trimmed(&format!(
            "{value:.*}",
            (significant - 1 - exponent) as usize
        )),
        ("g", Some((mantissa, exponent))) => format!("{}e{exponent:+03}", trimmed(&mantissa)),
        _ => format!("{value:.precision$}"),
    }
}
