//! Compiles a shader and displaces a mesh, with no files: `cargo run --example in_memory`.

use rumple::{Job, Mesh, Shader};

const SHADER: &str = "
displacement ridges(float Km = 0.1, frequency = 4; output varying float crest = 0) {
    crest = 0.5 + 0.5 * sin(2 * PI * frequency * xcomp(P));
    P += Km * crest * normalize(N);
    N = calculatenormal(P);
}";

fn main() -> rumple::Result<()> {
    let shader = Shader::compile(SHADER)?;
    let corners = [
        [0.0, 0.0, 0.0],
        [0.0, 0.0, 1.0],
        [1.0, 0.0, 1.0],
        [1.0, 0.0, 0.0],
    ];
    let square = Mesh::from_triangles(&corners, &[[0, 1, 2], [0, 2, 3]])?;

    let ridged = Job::new(&shader, &square)
        .param("Km", &[0.25])
        .dice(32)
        .displace()?;

    let highest = ridged
        .positions()
        .iter()
        .map(|position| position[1])
        .fold(0.0, f32::max);
    let crests = ridged
        .output("crest")
        .unwrap_or_default()
        .iter()
        .filter(|&&crest| crest > 0.99)
        .count();
    println!(
        "{} triangles; {crests} vertices on a crest, at height {highest}",
        ridged.triangles().len()
    );
    Ok(())
}
