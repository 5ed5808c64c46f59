//! Each shader in `tests/conformance` gives the values in the table beside it, which Aqsis 1.8 computed on `patch.obj`.

use crate::support::{Case, Run, Table, folder, grid_place};

const DICE: u32 = 23;

fn on_patch(case: &Case, dice: u32) -> Run {
    Run::new(&case.path)
        .with([folder("conformance/patch.obj")])
        .with(["--dice", &dice.to_string()])
        .with(case.arguments())
}

fn first_difference(got: &Table, expected: &Table) -> Option<String> {
    expected.rows.iter().find_map(|wanted| {
        let place = grid_place(wanted, DICE);
        let row = got
            .rows
            .iter()
            .find(|row| grid_place(row, DICE) == place)
            .expect("a vertex is missing");
        expected
            .columns
            .iter()
            .zip(wanted)
            .find_map(|(name, wanted)| {
                let value = row[got.column(name)];
                let allowed = if name.starts_with("N.") {
                    1e-3
                } else {
                    2e-4 * wanted.abs().max(1.0)
                };
                let is_close = (value - wanted).abs() <= allowed;
                (!is_close).then(|| format!("{name} at {place:?} is {value}, not {wanted}"))
            })
    })
}

#[test]
fn values_are_those_of_aqsis() {
    let fault = |case: &Case| {
        let expected = Table::parse(&std::fs::read(case.path.with_extension("csv")).unwrap());
        let got = Table::parse(on_patch(case, DICE).write("csv").bytes());
        first_difference(&got, &expected).map(|difference| format!("{}: {difference}", case.name))
    };
    let faults: Vec<_> = Case::all_in("conformance")
        .iter()
        .filter_map(fault)
        .collect();
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn bytes_depend_on_neither_instruction_set_nor_threads() {
    // Fine enough for several batches. A set that the processor lacks falls back to its best.
    let table = |case, set, threads| {
        on_patch(case, 80)
            .on_instruction_set(set)
            .with(["--threads", threads])
            .write("csv")
    };
    for case in &Case::all_in("conformance") {
        let best = table(case, "", "1");
        for (set, threads) in [("baseline", "3"), ("avx2", "2")] {
            assert!(
                table(case, set, threads).bytes() == best.bytes(),
                "{} differs on {set}",
                case.name
            );
        }
    }
}
