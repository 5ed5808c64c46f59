//! The figures of `docs/performance.md`: `cargo bench`. Each is the least of several runs.

mod scalar;

use std::hint::black_box;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use glam::Vec3;

const SHADERS: [&str; 4] = ["ripples", "terrain", "ocean", "bricks"];
const RUNS: usize = 7;
const HERE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/shading");

fn main() {
    let scratch = tempfile::tempdir().expect("no temporary folder");
    let bench = Bench(scratch.path());
    for shader in SHADERS {
        bench.check_baseline(shader);
    }
    time_shading(&bench);
    time_whole_runs(&bench);
    time_dense_meshes(&bench);
}

fn time_shading(bench: &Bench) {
    println!(
        "Nanoseconds a vertex, on one thread, at a million vertices\n{:24}{}",
        "",
        SHADERS.map(|name| format!("{name:>9}")).concat()
    );
    let row = |name: &str, figure: &dyn Fn(&str) -> f64| {
        println!(
            "{name:24}{}",
            SHADERS
                .map(|shader| format!("{:9.1}", figure(shader)))
                .concat()
        );
    };
    row("scalar Rust", &|shader| {
        let mut grid = scalar::Grid::default();
        least(|| seconds(|| scalar::displace(shader, 1023, black_box(&mut grid)))) * 1e9
            / grid.positions.len() as f64
    });
    for set in instruction_sets() {
        row(set, &|shader| bench.shading(shader, 1023, 1, set));
    }
    row("two threads", &|shader| bench.shading(shader, 1023, 2, ""));
    row("ten million vertices", &|shader| {
        bench.shading(shader, 3237, 1, "")
    });
}

fn time_whole_runs(bench: &Bench) {
    println!("\nSeconds for the whole process, on every core");
    let ripples = format!("{HERE}/shaders/ripples.sl");
    for (name, arguments) in [
        ("a small run", "plane --dice 32 -o out.obj"),
        ("1280x720 picture", "sphere -o out.png"),
        ("1920x1080 picture", "sphere --size 1920x1080 -o out.png"),
        ("1M vertices to OBJ", "plane --dice 1023 -o out.obj"),
        ("1M vertices to PLY", "plane --dice 1023 -o out.ply"),
        ("10M vertices to PLY", "plane --dice 3237 -o out.ply"),
    ] {
        println!(
            "{name:24}{:9.3}",
            least(|| seconds(|| bench.run(&[&ripples], arguments, "")))
        );
    }
}

/// On a scan of a million triangles, which is a displaced sphere.
fn time_dense_meshes(bench: &Bench) {
    let terrain = format!("{HERE}/shaders/terrain.sl");
    let ball = "sphere --max-triangles 1000000";
    bench.run(&[&terrain], &format!("{ball} -o scan.stl -o scan.ply"), "");
    println!("\nSeconds at a million triangles, on every core");
    let stages = |shader: &str, mesh: &str, names: &[&str]| {
        least(|| {
            bench.run(
                &[shader],
                &format!("{mesh} -o out.ply --report out.json"),
                "",
            );
            let seconds = &bench.report()["seconds"];
            names
                .iter()
                .filter_map(|&name| seconds[name].as_f64())
                .sum()
        })
    };
    let whole_run = || bench.run(&[&terrain], "scan.ply --dice 1 -o out.ply", "");
    for (name, figure) in [
        (
            "rock on the sphere: shade",
            stages("rock", ball, &["shade"]),
        ),
        (
            "rock on the scan: shade",
            stages("rock", "scan.ply --dice 1", &["shade"]),
        ),
        (
            "terrain on STL: dice, shade, weld",
            stages(&terrain, "scan.stl --dice 1", &["dice", "shade", "weld"]),
        ),
        (
            "terrain on PLY: the whole process",
            least(|| seconds(whole_run)),
        ),
    ] {
        println!("{name:36}{figure:9.3}");
    }
}

fn instruction_sets() -> Vec<&'static str> {
    #[cfg(target_arch = "x86_64")]
    let known = [
        ("avx512", is_x86_feature_detected!("avx512vbmi2")),
        ("avx2", is_x86_feature_detected!("avx2")),
    ];
    #[cfg(not(target_arch = "x86_64"))]
    let known = [("neon", cfg!(target_arch = "aarch64"))];
    known
        .into_iter()
        .filter(|set| set.1)
        .map(|set| set.0)
        .chain(["baseline"])
        .collect()
}

fn seconds(work: impl FnOnce()) -> f64 {
    let started = Instant::now();
    work();
    started.elapsed().as_secs_f64()
}

fn least(mut figure: impl FnMut() -> f64) -> f64 {
    (0..RUNS).map(|_| figure()).fold(f64::INFINITY, f64::min)
}

/// Runs the program in a scratch folder.
struct Bench<'a>(&'a Path);

impl Bench<'_> {
    fn run(&self, files: &[&str], flags: &str, instruction_set: &str) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_rumple"));
        command
            .current_dir(self.0)
            .env("RUMPLE_SIMD", instruction_set)
            .arg("run")
            .args(files)
            .args(flags.split(' '));
        let output = command.output().expect("rumple did not start");
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
    }

    fn on_patch(&self, shader: &str, flags: &str, instruction_set: &str) {
        self.run(
            &[
                &format!("{HERE}/shaders/{shader}.sl"),
                &format!("{HERE}/patch.obj"),
            ],
            flags,
            instruction_set,
        );
    }

    fn report(&self) -> serde_json::Value {
        let report = std::fs::read(self.0.join("out.json")).expect("no report");
        serde_json::from_slice(&report).expect("the report is not JSON")
    }

    /// Nanoseconds a vertex.
    fn shading(&self, shader: &str, rate: u32, threads: u32, instruction_set: &str) -> f64 {
        least(|| {
            self.on_patch(
                shader,
                &format!("--dice {rate} --threads {threads} -o out.ply --report out.json"),
                instruction_set,
            );
            self.report()["seconds"]["shade"]
                .as_f64()
                .expect("no time in the report")
                * 1e9
                / f64::from((rate + 1).pow(2))
        })
    }

    /// The comparison is fair only if both sides compute the same surface.
    fn check_baseline(&self, shader: &str) {
        const RATE: usize = 23;
        self.on_patch(shader, &format!("--dice {RATE} -o out.csv"), "");
        let mut grid = scalar::Grid::default();
        scalar::displace(shader, RATE, &mut grid);
        for row in csv::Reader::from_path(self.0.join("out.csv"))
            .expect("no table")
            .deserialize::<Vec<f32>>()
        {
            let row = row.expect("a row is not numbers");
            let [i, j] =
                [row[0], row[1]].map(|coordinate| (coordinate * RATE as f32).round() as usize);
            let found = Vec3::from_slice(&row[2..]);
            let expected = grid.positions[j * (RATE + 1) + i];
            assert!(
                found.distance(expected) < 1e-4,
                "{shader}: rumple gives {found}, and the baseline {expected}"
            );
        }
    }
}
