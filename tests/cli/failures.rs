//! A failure is clear, and loses nothing.

use std::process::Stdio;

use crate::sandbox::{LIFT, Sandbox};

#[test]
fn a_failed_run_leaves_the_folder_as_it_was() {
    let files = [
        ("lift.sl", LIFT),
        ("broken.sl", "displacement broken() { P = ; }"),
        (
            "endless.sl",
            "displacement endless() { float x = s; while (x > -1) x += 1; P += x; }",
        ),
        (
            "mapped.sl",
            "displacement mapped() { P += N * float texture(\"gone.png\"); }",
        ),
        ("broken.obj", "v 0 0 0\nf 1 2 3\n"),
        ("kept.obj", "v 0 0 0\nv 1 0 0\nv 0 0 1\nf 1 2 3\n"),
    ];
    let sandbox = Sandbox::with(&files);
    let names = sandbox.names();
    for (line, status, message) in [
        ("broken.sl", 1, "broken.sl:1:29"),
        (
            "endless.sl --dice 1 --max-iterations 99",
            1,
            "limit of 99 rounds",
        ),
        ("mapped.sl", 1, "gone.png"),
        ("missing.sl", 2, "missing.sl"),
        ("broken.obj", 2, "the mesh comes second"),
        (
            "lift.sl --report ./kept.obj",
            2,
            "two outputs have this name",
        ),
        ("lift.sl broken.obj", 2, "broken.obj:2"),
        ("lift.sl kept.obj", 2, "one of the inputs"),
        (
            "lift.sl --dice 1 --report new/../lift.sl",
            2,
            "one of the inputs",
        ),
        ("lift.sl --frames 2 -o a.%04d.png", 2, "####"),
        ("lift.sl sphear", 2, "did you mean `sphere`?"),
        ("lift.sl -p Kn=1", 2, "did you mean `Km`?"),
        ("lift.sl -p Km=1,2", 2, "takes 1 value"),
        ("lift.sl --dice 100000", 2, "past the limit"),
        ("lift.sl --edge 1e-9", 2, "past the limit"),
        ("lift.sl --size 99999x9", 2, "past the limit"),
        ("lift.sl --frames 999999999", 2, "past the limit"),
        ("lift.sl --frames 2", 2, "####"),
        ("lift.sl -o a.xyz", 2, ".png"),
        ("lift.sl --dice 1 -o lift.sl/a.ply", 2, "cannot write"),
    ] {
        sandbox.says(status, &format!("run {line} -o kept.obj"), message);
        assert_eq!(
            (sandbox.names(), &*sandbox.text("kept.obj")),
            (names.clone(), files[5].1),
            "{line}"
        );
    }
}

#[test]
fn a_closed_pipe_is_quiet() {
    let mut command = Sandbox::with(&[]).command("completions bash");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = command
        .current_dir(std::env::temp_dir())
        .stdout(writer)
        .stderr(Stdio::piped())
        .output()
        .unwrap();
    assert_eq!(
        (output.status.code(), &output.stderr[..]),
        (Some(0), &b""[..])
    );
}

#[cfg(unix)]
#[test]
fn an_interrupt_leaves_no_half_written_file() {
    use std::os::unix::process::ExitStatusExt;

    let sandbox = Sandbox::with(&[("lift.sl", LIFT), ("a.gif", "kept")]);
    let names = sandbox.names();
    for (signal, number) in [("INT", 2), ("TERM", 15)] {
        let mut child = sandbox
            .command("run lift.sl --frames 100000 --size 32x32 -o a.gif")
            .spawn()
            .unwrap();
        while sandbox.names() == names && child.try_wait().unwrap().is_none() {
            std::thread::yield_now();
        }
        std::process::Command::new("sh")
            .args(["-c", &format!("kill -{signal} {}", child.id())])
            .status()
            .unwrap();
        // A shell ends its loop only if the signal itself ended the program.
        assert_eq!(child.wait().unwrap().signal(), Some(number));
        assert_eq!(
            (&sandbox.names(), &*sandbox.text("a.gif")),
            (&names, "kept")
        );
    }
}
