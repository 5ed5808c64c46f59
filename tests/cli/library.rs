//! The public library, beside the program.

use rumple::{Compiler, ErrorKind, Job, Mesh, Message, Monitor, Per, Shader};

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

#[test]
fn any_key_of_a_shot_gives_the_asset_that_the_program_does() -> rumple::Result<()> {
    let sandbox = Sandbox::with(&[]);
    sandbox.exits(
        0,
        "run rock sphere --dice 12 --simplify 300,80 --bake normal --bake-size 32 -o a.glb",
    );
    let rock = Job::open("rock")
        .set("mesh", "sphere")
        .dice(12)
        .set("simplify", [300, 80])
        .set("bake", "normal")
        .set("bake_size", 32)
        .displace()?;
    rock.save(sandbox.path("b.glb"))?;
    assert!(sandbox.read("a.glb") == sandbox.read("b.glb"));
    let object = rock.objects().next().unwrap();
    assert!((60..=80).contains(&object.levels()[1].triangles().len()));
    assert_eq!(object.maps()[0].to_floats().len(), 32 * 32 * 3);
    Ok(())
}

#[test]
fn attributes_and_time_move_each_frame() -> rumple::Result<()> {
    let shader = Shader::compile("displacement d(varying float a = 0) { P += a * time * N; }")?;
    let mesh = Mesh::from_faces(&[[0.0; 3]], &[], [])?
        .with_normals(Per::Vertex, &[[1.0, 0.0, 0.0]])?
        .with_attribute("a", Per::Vertex, 1, &[4.0])?;
    let job = Job::new(&shader, &mesh).set("frames", 3).set("fps", 2);
    let places = job.frames()?.map(|frame| Ok(frame?.positions()[0][0]));
    assert_eq!(places.collect::<rumple::Result<Vec<_>>>()?, [0.0, 2.0, 4.0]);
    Ok(())
}

#[test]
fn an_error_says_what_is_at_fault() {
    let sandbox = Sandbox::with(&[("a.toml", "shader = \"waves\"\n\ndice = true")]);
    let of_shot = Job::open(sandbox.path("a.toml")).displace().unwrap_err();
    assert_eq!(of_shot.file(), Some(&*sandbox.path("a.toml")));
    assert_eq!(of_shot.line(), Some(3));
    let job = Job::open("waves").dice(2).set("size", "big").time(1.0);
    assert_eq!(job.displace().unwrap_err().setting(), Some("size"));
}

#[test]
fn a_monitor_hears_a_run_and_stops_it_before_it_writes() -> rumple::Result<()> {
    let sandbox = Sandbox::with(&[]);
    let shader = Shader::compile(r#"displacement d() { printf("here"); N *= 2; }"#)?;
    let monitor = Monitor::new();
    let result = Job::of(&shader).dice(2).monitored(&monitor).displace()?;
    assert_eq!(monitor.take_messages(), [Message::Printed("here".into())]);
    monitor.cancel();
    let saved = result.monitored(&monitor).save(sandbox.path("a.obj"));
    assert_eq!(saved.unwrap_err().kind(), ErrorKind::Cancelled);
    assert!(sandbox.names().is_empty());
    Ok(())
}
