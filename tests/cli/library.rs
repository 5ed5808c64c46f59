//! The public library, beside the program.

use rumple::{Compiler, ErrorKind, Job, Mesh, Shader};

use crate::sandbox::{LIFT, Sandbox};

#[test]
fn the_library_gives_the_bytes_that_the_program_does() -> rumple::Result<()> {
    let sandbox = Sandbox::with(&[]);
    sandbox.exits(
        0,
        "run waves torus:3 -p sfreq=2 --space object=scale(2) --time 1 --dice 9 --size 48x32 -o a.ply -o a.png",
    );
    let (shader, mesh) = (Shader::open("waves")?, Mesh::primitive("torus", 3.0)?);
    let job = Job::new(&shader, &mesh)
        .param("sfreq", &[2.0])
        .space("object", "scale(2)")
        .time(1.0)
        .dice(9);
    job.displace()?.save(sandbox.path("b.ply"))?;
    assert!(sandbox.read("a.ply") == sandbox.read("b.ply"));
    assert!(job.render(48, 32)?.to_rgba8().as_flattened() == sandbox.picture("a.png").as_raw());
    Ok(())
}

#[test]
fn a_mesh_in_memory_keeps_its_points_and_coordinates() -> rumple::Result<()> {
    let shader = Compiler::new()
        .define("GAIN", "3")
        .compile("displacement d(output float h = 0) { h = GAIN * s; P += h * N; }")?;
    let mesh = Mesh::from_triangles(&[[0.0; 3], [5.0, 0.0, 0.0]], &[])?
        .with_texture_coordinates(&[[1.0, 0.0], [2.0, 0.0]])?;
    let moved = Job::new(&shader, &mesh).displace()?;
    assert_eq!(moved.positions(), [[0.0, 3.0, 0.0], [5.0, 6.0, 0.0]]);
    assert_eq!(moved.output("h"), Some(&[3.0, 6.0][..]));
    Ok(())
}

#[test]
fn results_compare_as_tests_do() -> rumple::Result<()> {
    let (shader, mesh) = (Shader::compile(LIFT)?, Mesh::primitive("sphere", 2.0)?);
    let lifted = |by: f32| {
        Job::new(&shader, &mesh)
            .param("Km", &[by])
            .dice(4)
            .displace()
    };
    assert_eq!(
        lifted(1.0000001)?.differences_from(&lifted(1.0)?),
        Vec::<String>::new()
    );
    assert!(lifted(1.01)?.differences_from(&lifted(1.0)?)[0].starts_with("`P` differs"));
    Ok(())
}

#[test]
fn bad_input_is_an_error() -> rumple::Result<()> {
    assert_eq!(
        Shader::compile("displacement {").unwrap_err().kind(),
        ErrorKind::Shader
    );
    assert!(
        Mesh::from_triangles(&[[0.0; 3]], &[[0, 1, 2]]).is_err()
            && Mesh::from_triangles(&[[f32::NAN; 3]], &[]).is_err()
    );
    assert!(Mesh::primitive("a.obj", 1.0).is_err() && Mesh::primitive("cube", f32::NAN).is_err());
    let (shader, mesh) = (Shader::compile(LIFT)?, Mesh::primitive("plane", 2.0)?);
    let job = || Job::new(&shader, &mesh);
    for wrong in [
        job().dice(0),
        job().edge(-1.0),
        job().param("Kn", &[1.0]),
        job().param("Km", &[]),
        job().time(f64::NAN),
    ] {
        assert_eq!(wrong.displace().unwrap_err().kind(), ErrorKind::Other);
    }
    let lamp = Shader::compile("light lamp() { Cl = 1; }")?;
    assert!(job().render(0, 9).is_err() && Job::new(&lamp, &mesh).render(9, 9).is_err());
    Ok(())
}
