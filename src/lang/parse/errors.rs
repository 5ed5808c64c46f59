//! Words for what did not parse.

use pest::Parser as _;
use pest::error::{ErrorVariant, InputLocation};

use super::parser::{Grammar, Pair, Parser, Rule};
use crate::lang::preprocess::Kind;
use crate::lang::{Problem, Span};

const MOST_ERRORS: usize = 20;

impl Parser<'_> {
    /// Reads a skipped piece again by `rule`, to learn where it goes wrong.
    pub(super) fn report_broken(&self, piece: &Pair, rule: Rule) {
        if self.problems.borrow().len() >= MOST_ERRORS {
            return;
        }
        let start = piece.as_span().start();
        let (offset, expected) =
            match Grammar::parse(rule, &self.text[start..]).err().map(|error| (error.location, error.variant)) {
                Some((InputLocation::Pos(offset), ErrorVariant::ParsingError { positives, .. })) => (offset, positives),
                _ => (0, Vec::new()),
            };
        let (first, at) = (self.token_index(start), self.token_index(start + offset));
        let wanted = match rule {
            _ if at > first => describe(&expected),
            Rule::lone_item => "a shader or a function",
            _ => "a statement",
        };
        let problem = self.word(first, at, wanted);
        let mut problems = self.problems.borrow_mut();
        if problems.last().is_none_or(|last| last.span != problem.span) {
            problems.push(problem);
        }
    }

    /// `first` starts the broken piece, and `at` is where `wanted` should have been.
    fn word(&self, first: usize, at: usize, wanted: &str) -> Problem {
        let before = &self.tokens[at.saturating_sub(1).min(self.tokens.len() - 1)];
        let after_before = Span { start: before.span.end, ..before.span };
        let Some(found) = self.tokens.get(at) else {
            return Problem::error(after_before, format!("expected {wanted}, but the file ends"));
        };
        let problem = Problem::error(found.span, format!("expected {wanted}, found `{}`", found.text));
        let opens_declaration =
            at == first + 1 || self.tokens.get(at.wrapping_sub(2)).is_some_and(|t| t.is("(") || t.is(";"));
        if wanted.contains("`;`") && found.starts_line {
            Problem::error(after_before, format!("expected `;` before `{}`", found.text))
        } else if before.kind == Kind::Name && found.kind == Kind::Name && opens_declaration {
            let unknown = Problem::error(before.span, format!("`{}` is not a type", before.text));
            match &*before.text {
                "int" | "double" | "bool" | "long" => unknown.help("numbers and truth values are `float`"),
                name => unknown.suggest(
                    name,
                    [
                        "float",
                        "point",
                        "vector",
                        "normal",
                        "color",
                        "matrix",
                        "string",
                        "void",
                        "uniform",
                        "varying",
                        "output",
                        "return",
                        "displacement",
                        "surface",
                        "light",
                    ],
                ),
            }
        } else if found.is("%") {
            problem.help("the remainder is `mod(a, b)`")
        } else if before.is("*") && found.is("*") {
            problem.help("a power is `pow(a, b)`")
        } else if found.kind == Kind::Number && wanted == "a value" {
            Problem::error(found.span, format!("`{}` is not a number", found.text))
        } else {
            problem
        }
    }
}

fn describe(expected: &[Rule]) -> &'static str {
    let has = |rule| expected.contains(&rule);
    match () {
        () if has(Rule::expression) || has(Rule::group) => "a value",
        () if has(Rule::parameter_group) || (has(Rule::type_name) && has(Rule::close_paren)) => {
            "a parameter's type or `)`"
        }
        () if has(Rule::colon) => "`:`",
        () if has(Rule::close_bracket) => "`]`",
        () if has(Rule::close_paren) && has(Rule::comma) => "`,` or `)`",
        () if has(Rule::close_paren) => "`)`",
        () if has(Rule::close_brace) => "`,` or `}`",
        () if has(Rule::open_brace) => "`{`",
        () if has(Rule::semicolon) => "`;`",
        () if has(Rule::name) || has(Rule::declarator) => "a name",
        () if has(Rule::type_name) => "a type",
        () if has(Rule::open_paren) => "`(`",
        () => "something else",
    }
}
