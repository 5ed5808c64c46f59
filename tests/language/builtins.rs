//! Built-ins against mathematics.
//!
//! A shader in `tests/builtins` states identities with the macros of `expect.h`, which print those that do not hold.

use std::path::Path;

use image::{ImageBuffer, Luma, Rgb, Rgba};

use crate::support::{Case, Outcome, Run, Table, folder};

/// The maps that the shaders name.
fn write_maps(folder: &Path) {
    let ramp = ImageBuffer::from_fn(16, 4, |x, _| Luma([x as u8 * 17]));
    for name in ["ramp.png", "ramp.tif"] {
        ramp.save(folder.join(name)).unwrap();
    }
    ImageBuffer::from_pixel(8, 8, Rgb([128u8; 3]))
        .save(folder.join("grey.jpg"))
        .unwrap();
    ImageBuffer::from_pixel(2, 2, Rgb([-1.5f32, 0.25, 40.0]))
        .save(folder.join("floats.exr"))
        .unwrap();
    let corners = [
        [255u8, 0, 0, 255],
        [0, 255, 0, 51],
        [0, 0, 255, 255],
        [255; 4],
    ];
    ImageBuffer::from_fn(2, 2, |x, y| Rgba(corners[(2 * y + x) as usize]))
        .save(folder.join("corners.png"))
        .unwrap();
    let place = |x: u32, y: u32| Rgb([(x as f32 + 0.5) / 32.0, 1.0 - (y as f32 + 0.5) / 16.0, 0.0]);
    ImageBuffer::from_fn(32, 16, place)
        .save(folder.join("places.exr"))
        .unwrap();
}

/// A surface shader goes on a small picture of the flat plane; any other shader on a table of it.
fn run(case: &Case, maps: &Path) -> Outcome {
    let is_surface = case.text.contains("\nsurface ");
    let run = match is_surface {
        true => Run::new("support/flat.sl")
            .with(["--size", "16x16", "--no-shadows", "--surface"])
            .with([&case.path]),
        false => Run::new(&case.path),
    };
    let run = run
        .within(&folder("builtins"))
        .with(["--strict", "-I"])
        .with([maps])
        .with(case.arguments());
    let dicing = if case.arguments().contains(&"--dice") {
        &[][..]
    } else {
        &["--dice", "32"]
    };
    run.with(dicing)
        .write(if is_surface { "png" } else { "csv" })
}

#[test]
fn identities_hold() {
    let maps = tempfile::tempdir().unwrap();
    write_maps(maps.path());
    let fault = |case: &Case| {
        let outcome = run(case, maps.path());
        let mut lines: Vec<_> = outcome.printed.lines().collect();
        lines.dedup_by_key(|line| line.split(':').next());
        lines.truncate(12);
        (outcome.status != Some(0) || lines != ["done"])
            .then(|| format!("{}:\n{}\n{}", case.name, lines.join("\n"), outcome.messages))
    };
    let faults: Vec<_> = Case::all_in("builtins").iter().filter_map(fault).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_false_identity_is_reported() {
    let outcome = Run::new(folder("builtins/support/false.sl"))
        .with(["--dice", "1"])
        .write("csv");
    let mut lines: Vec<_> = outcome
        .printed
        .lines()
        .filter_map(|line| line.split(':').next())
        .collect();
    lines.sort_unstable();
    lines.dedup();
    assert_eq!(
        lines,
        ["line 4", "line 5", "line 6", "line 7", "line 8", "line 9"]
    );
}

#[test]
fn a_16_bit_map_keeps_every_level() {
    let maps = tempfile::tempdir().unwrap();
    for name in ["levels.png", "levels.tif"] {
        let path = maps.path().join(name);
        ImageBuffer::from_fn(256, 256, |x, y| Luma([(256 * y + x) as u16]))
            .save(&path)
            .unwrap();
        let run = Run::new(folder("builtins/support/levels.sl")).with([
            "--dice",
            "255",
            "-p",
            &format!("map={name}"),
        ]);
        let table = Table::parse(run.with(["-I"]).with([maps.path()]).write("csv").bytes());
        let column = table.column("level");
        let mut levels: Vec<_> = table
            .rows
            .iter()
            .map(|row| (row[column] * 65_535.0).round() as u16)
            .collect();
        levels.sort_unstable();
        assert!(levels.into_iter().eq(0..=u16::MAX), "{name}");
    }
}

#[test]
fn random_numbers_and_cells_are_uniform_and_unrelated() {
    let table = Table::parse(
        Run::new(folder("builtins/support/scatter.sl"))
            .with(["--dice", "99"])
            .write("csv")
            .bytes(),
    );
    let (columns, count) = (
        table.column("N.z") + 1..table.columns.len(),
        table.rows.len() as f64,
    );
    assert_eq!(columns.len(), 9);
    for a in columns.clone() {
        let mut tenths = [0.0; 10];
        table
            .rows
            .iter()
            .for_each(|row| tenths[(row[a] * 10.0) as usize] += 1.0);
        let chi_square: f64 = tenths
            .iter()
            .map(|seen| (seen - count / 10.0).powi(2) / (count / 10.0))
            .sum();
        // Chance passes this once in ten thousand, at nine degrees of freedom.
        assert!(chi_square < 33.7, "{}: {tenths:?}", table.columns[a]);
        for b in a + 1..columns.end {
            let correlation = table
                .rows
                .iter()
                .map(|row| (row[a] - 0.5) * (row[b] - 0.5))
                .sum::<f64>()
                * 12.0
                / count;
            assert!(
                correlation.abs() < 4.0 / count.sqrt(),
                "{} and {}",
                table.columns[a],
                table.columns[b]
            );
        }
    }
}
