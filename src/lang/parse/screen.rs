//! Faults that are found better in the tokens than by the grammar, and depth that would overflow its stack.

use crate::lang::Problem;
use crate::lang::preprocess::{Kind, Token};
use crate::limits;

/// An open bracket, and a bound on how deep the tree within it goes.
#[derive(Default)]
struct Level<'a> {
    opener: Option<&'a Token>,
    /// Operators since the last separator.
    operators: usize,
    /// Statements that enclose the present one without braces.
    statements: usize,
    /// The deepest bracket that has closed since the last separator.
    inner: usize,
    deepest: usize,
}

pub fn screen(tokens: &[Token]) -> Result<(), Problem> {
    let (mut level, mut outer) = (Level::default(), Vec::new());
    for (index, token) in tokens.iter().enumerate() {
        let after = |offset: usize| tokens.get(index + offset).map_or("", |token| &token.text);
        match &*token.text {
            _ if token.kind == Kind::Stray => return Err(stray(token)),
            "class" | "struct" if outer.is_empty() && matches!(after(2), "(" | "{" | ":") => {
                return Err(Problem::error(token.span, "class-based shaders and structs (RSL 2) are not supported")
                    .help("write the `displacement` method as a shader of its own: `displacement name(...) { ... }`"));
            }
            "(" | "[" | "{" => {
                if outer.len() == limits::NESTING {
                    return Err(Problem::error(
                        token.span,
                        format!("brackets nest deeper than the limit of {}", limits::NESTING),
                    ));
                }
                level.operators += 1;
                outer.push(std::mem::replace(
                    &mut level,
                    Level {
                        opener: Some(token),
                        ..Level::default()
                    },
                ));
            }
            // A bracket that does not match is left to the grammar, which knows what was expected.
            ")" | "]" | "}" if closes(level.opener, token) => {
                let inner = level.deepest;
                level = outer.pop().unwrap_or_default();
                level.inner = level.inner.max(inner);
            }
            "}" if level.opener.is_none() => {
                return Err(Problem::error(token.span, "this `}` closes nothing"));
            }
            "}" => {
                while level.opener.is_some() && !closes(level.opener, token) {
                    level = outer.pop().unwrap_or_default();
                }
                level = outer.pop().unwrap_or_default();
            }
            "if" | "for" | "while" | "illuminance" | "illuminate" | "solar" | "gather" => {
                level.statements += 1
            }
            "float" | "point" | "vector" | "normal" | "color" | "matrix" | "string" | "void" => {
                level.operators += 1
            }
            ";" | "," => {}
            _ if token.kind == Kind::Punctuation => level.operators += token.text.len(),
            _ => {}
        }
        level.deepest = level
            .deepest
            .max(level.operators + level.statements + level.inner);
        if level.deepest > limits::DEPTH {
            let message = format!(
                "this statement is too long: operators and branches nest deeper than the limit of {}",
                limits::DEPTH
            );
            return Err(Problem::error(token.span, message));
        }
        if matches!(&*token.text, ";" | "," | "}") {
            (level.operators, level.inner) = (0, 0);
            if !token.is(",") && after(1) != "else" {
                level.statements = 0;
            }
        }
    }
    match outer
        .iter()
        .chain([&level])
        .filter_map(|level| level.opener)
        .rfind(|opener| opener.is("{"))
    {
        Some(opener) => Err(Problem::error(opener.span, "this `{` is never closed")),
        None => Ok(()),
    }
}

fn closes(opener: Option<&Token>, closer: &Token) -> bool {
    opener.is_some_and(|opener| {
        matches!(
            (&*opener.text, &*closer.text),
            ("(", ")") | ("[", "]") | ("{", "}")
        )
    })
}

fn stray(token: &Token) -> Problem {
    let first = token.text.chars().next().unwrap_or_default();
    let problem = Problem::error(
        token.span,
        format!("the character {first:?} has no meaning in a shader"),
    );
    match first {
        '"' => Problem::error(token.span, "this string is never closed"),
        '\'' | '“' | '”' | '‘' | '’' => {
            problem.help("strings are written between plain double quotes")
        }
        '−' | '–' | '—' => problem.help("write a plain `-`"),
        '\0' | '\u{fffd}' => problem.help("is this a text file? Save it as UTF-8"),
        _ => problem,
    }
}
