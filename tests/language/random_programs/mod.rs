//! Random programs give the same values, lines and warnings in the evaluator as when run one vertex at a time.
//!
//! `generate` makes a `program`, which `reference` runs. All numbers are small and whole, so agreement is exact.
//! `RUMPLE_SEEDS=1000..9000` tries other programs.

mod generate;
mod program;
mod reference;

use rayon::prelude::*;

use crate::support::{Run, Table, grid_place};

/// Enough vertices for a batch to be cut into strips.
const DICE: u32 = 24;
const MOST_PRINTED_LINES: usize = 10_000;

/// Whether the program could be judged: one whose numbers grow too large to be exact cannot.
fn agrees(seed: u64) -> bool {
    let program = generate::program(seed);
    let places = (0..=DICE as i32).flat_map(|y| (0..=DICE as i32).map(move |x| [x, y]));
    let Some(expected) = places
        .map(|place| reference::run(&program, place))
        .collect::<Option<Vec<_>>>()
    else {
        return false;
    };
    let scratch = tempfile::tempdir().unwrap();
    let (path, text) = (scratch.path().join("random.sl"), program.to_string());
    std::fs::write(&path, &text).unwrap();
    let outcome = Run::new(&path)
        .with(["--dice", &DICE.to_string(), "-D", &format!("DICE={DICE}")])
        .write("csv");
    let context = format!("seed {seed}\n{text}\n{}", outcome.messages);
    assert_eq!(outcome.status, Some(0), "{context}");

    let table = Table::parse(outcome.bytes());
    assert_eq!(table.rows.len(), expected.len());
    for row in &table.rows {
        let [x, y] = grid_place(row, DICE);
        let wanted = &expected[(y * (DICE as i32 + 1) + x) as usize].outputs;
        let got = [
            &row[table.column("P.x")..][..3],
            &row[table.column("N.z") + 1..],
        ]
        .concat();
        assert_eq!(&got, wanted, "at x = {x}, y = {y}, {context}");
    }

    let warns = expected.iter().any(|vertex| vertex.left_a_domain);
    assert_eq!(
        outcome.messages.contains("has no real value"),
        warns,
        "{context}"
    );

    let mut lines: Vec<_> = expected.iter().flat_map(|vertex| &vertex.printed).collect();
    if lines.len() <= MOST_PRINTED_LINES {
        let mut printed: Vec<_> = outcome.printed.lines().collect();
        lines.sort_unstable();
        printed.sort_unstable();
        assert!(
            printed == lines,
            "{} lines printed, {} expected, {context}",
            printed.len(),
            lines.len()
        );
    }
    true
}

#[test]
fn the_evaluator_agrees_with_the_reference() {
    let range = std::env::var("RUMPLE_SEEDS").unwrap_or("0..200".into());
    let [start, end] = <[&str; 2]>::from(range.split_once("..").unwrap())
        .map(|bound| bound.parse::<u64>().unwrap());
    let judged = (start..end)
        .into_par_iter()
        .filter(|&seed| agrees(seed))
        .count() as u64;
    println!("{judged} of {} programs judged", end - start);
    assert!(
        2 * judged >= end - start,
        "only {judged} programs could be judged"
    );
}
