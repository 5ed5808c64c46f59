//! Shot files, and the flags that say the same.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::sandbox::{LIFT, Sandbox};

#[test]
fn a_file_as_people_save_it_gives_what_the_flags_do() {
    let sandbox = Sandbox::with(&[("parts/lift.sl", LIFT)]);
    sandbox.exits(0, "run parts/lift.sl torus:3 --dice 4 -p Km=0.25 --space object=rotate(30,1,0,0) -o flags.obj");
    let shot = "shader = '..\\parts\\lift.sl'\nmesh = 'torus:3'\ndice = 9\nparams.Km = 0.25\nspaces.object = 'rotate(30, 1, 0, 0)'\n";
    let utf16: Vec<u8> = format!("\u{feff}{shot}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for bytes in [
        shot.into(),
        format!("\u{feff}{}", shot.replace('\n', "\r\n")).into(),
        utf16,
    ] {
        sandbox.write("shots/a.toml", bytes);
        sandbox.exits(0, "run shots/a.toml --dice 4 -o file.obj");
        assert!(sandbox.read("file.obj") == sandbox.read("flags.obj"));
    }
}

#[test]
fn a_mistake_in_a_file_is_shown_with_its_line() {
    let sandbox = Sandbox::with(&[("lift.sl", LIFT)]);
    for (lines, message) in [
        (
            "dise = 3",
            "a.toml:2: there is no key `dise` here; did you mean `dice`?",
        ),
        (
            "[camera]\nfow = 3",
            "a.toml:3: there is no key `fow` here; did you mean `fov`?",
        ),
        (
            "[params]\nkm = 3",
            "a.toml:3: the shader `lift` has no parameter `km`; did you mean `Km`?",
        ),
        (
            "params.Km = { 1.5 = 2 }",
            "a.toml:2: keyframes are whole numbers",
        ),
        (
            "params.Km = { 1 = 2, 01 = 3 }",
            "a.toml:2: frame 1 has two keys",
        ),
        (
            "[lights]\nshader = 'pointlight'",
            "a.toml:2: this is a list of tables",
        ),
        ("dice = -1", "a.toml:2: expected a whole number"),
        ("dice = 4294967296", "a.toml:2: 4294967296 is too large"),
        ("edge = '2'", "a.toml:2: expected a number"),
        ("simplify = true", "a.toml:2: expected a number or a string"),
        (
            "test.displacement = [0]",
            "a.toml:2: expected a list of 2 numbers",
        ),
        (
            "[[lights]]\nshadr = 'a'",
            "a.toml:3: there is no key `shadr`",
        ),
        (
            "[[objects]]\ndice = 1",
            "a.toml:2: the key `name` is missing",
        ),
        (
            "spaces.object = 'scale(0)'",
            "a.toml:2: the space `object`: it flattens space",
        ),
    ] {
        sandbox.write("a.toml", format!("shader = 'lift.sl'\n{lines}"));
        sandbox.says(2, "run a.toml", message);
    }
}

#[test]
fn a_space_that_no_shader_uses_is_pointed_out() {
    let sandbox = Sandbox::with(&[]);
    let run = "run waves --dice 2 --strict --space swell=scale(2) --space object=scale(3) -o a.csv";
    sandbox.says(0, run, "no shader used them: `swell`\n");
    assert!(
        !sandbox
            .exits(0, &format!("{run} -p wavesys=swell"))
            .contains("no shader used")
    );
}

#[test]
fn a_column_binds_to_the_parameter_of_its_name() {
    let sandbox = Sandbox::with(&[
        ("lift.sl", LIFT),
        ("points.csv", "x,y,z,KM\n0,0,0,2\n1,0,0,0\n"),
    ]);
    sandbox.exits(0, "run lift.sl points.csv -o a.csv");
    assert_eq!(
        sandbox
            .table("a.csv")
            .iter()
            .map(|row| row["P.y"])
            .collect::<Vec<_>>(),
        [2.0, 0.0]
    );
}

#[test]
fn a_table_shows_how_it_writes_its_numbers() {
    let sandbox = Sandbox::with(&[("lift.sl", LIFT)]);
    for (table, expected) in [
        ("x;y;z;Km\n0;1.250;0;50%\n0;2,5;0;TRUE\n", [1250.5, 3.5]),
        (
            "x\ty\tz\tKm\n0\t1,250\t0\t0\n0\t2.125\t0.5\t0\n",
            [1250.0, 2.125],
        ),
        ("x;y;z;Km\n0;1,250;0;0\n0;2,125;0;0\n", [1.25, 2.125]),
    ] {
        sandbox.write("points.csv", table);
        sandbox.exits(0, "run lift.sl points.csv -o a.csv");
        assert_eq!(
            sandbox
                .table("a.csv")
                .iter()
                .map(|row| row["P.y"])
                .collect::<Vec<_>>(),
            expected
        );
    }
}

#[test]
fn watching_follows_a_header_and_survives_an_error() {
    let shader = "#include \"height.h\"\ndisplacement lift() { P += HEIGHT * N; }";
    let sandbox = Sandbox::with(&[("lift.sl", shader), ("height.h", "#define HEIGHT 1")]);
    let mut child = sandbox
        .command("run lift.sl --dice 1 -o a.csv --watch")
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // A watcher that has gone deaf says nothing, so the wait for a line must end by itself.
    let (sender, said) = std::sync::mpsc::channel();
    let stderr = BufReader::new(child.stderr.take().unwrap());
    std::thread::spawn(move || {
        stderr
            .lines()
            .map_while(Result::ok)
            .try_for_each(|line| sender.send(line))
    });
    let mut lines =
        std::iter::from_fn(|| said.recv_timeout(std::time::Duration::from_secs(120)).ok());
    let mut heights = Vec::new();
    for (awaited, next) in [
        ("displacement 1 to 1", "#define HEIGHT }"),
        ("error", "#define HEIGHT 3"),
        ("displacement 3 to 3", ""),
    ] {
        if lines.any(|line| line.starts_with(awaited))
            && lines.any(|line| line.starts_with("watching"))
        {
            heights.push(sandbox.table("a.csv")[0]["P.y"]);
            sandbox.write("height.h", next);
        }
    }
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!(heights, [1.0, 1.0, 3.0]);
}

#[test]
fn a_profile_names_the_costly_line() {
    let shader = "displacement slow() {\n  float h = turbulence(P, 12);\n  P += h * N;\n}";
    let sandbox = Sandbox::with(&[("slow.sl", shader)]);
    sandbox.says(
        0,
        "run slow.sl --dice 8 --profile -o a.ply",
        "slow.sl:2  float h = turbulence(",
    );
}

#[test]
fn a_new_folder_runs_and_is_under_test() {
    let sandbox = Sandbox::with(&[]);
    sandbox.exits(0, "new 3d-ball");
    sandbox.says(0, "test", "1 passed");
    sandbox.exits(
        0,
        "run 3d-ball/my_3d_ball.toml --strict --dice 8 --size 32x32",
    );
    assert_eq!(
        sandbox.picture("3d-ball/out/my_3d_ball.png").dimensions(),
        (32, 32)
    );
    sandbox.says(2, "new 3d-ball", "not an empty folder");
}
