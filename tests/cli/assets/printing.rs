use crate::sandbox::{Sandbox, assert_near};

/// Pushes the middle of the top down.
const DENT: &str = "displacement dent(float depth = 0) {
    P -= N * depth * step(0.5, N[1]) * (1 - smoothstep(0, 0.5, length(vector(P[0] - 0.25, 0, P[2]))));
    N = calculatenormal(P);
}";

#[test]
fn a_dent_through_the_far_wall_is_counted_and_placed() {
    let sandbox = Sandbox::with(&[("dent.sl", DENT)]);
    let run = "run dent.sl cube --dice 16 --report report.json";
    sandbox.says(
        0,
        &format!("{run} -p depth=1.9 -o part.stl"),
        "0 intersections",
    );
    assert_eq!(sandbox.json("report.json")["intersections"], 0);

    sandbox.says(
        0,
        &format!("{run} -p depth=3 -o part.stl"),
        "--show intersections",
    );
    let report = sandbox.json("report.json");
    assert!(report["intersections"].as_u64().unwrap() > 10);
    let centre = |axis: usize| {
        let [low, high] = ["min", "max"]
            .map(|corner| report["first_intersection"][corner][axis].as_f64().unwrap());
        low.midpoint(high)
    };
    assert_near(centre(0), 0.25, 0.1);
    assert_near(centre(2), 0.0, 0.1);

    sandbox.exits(0, &format!("{run} -p depth=3 -o part.ply"));
    assert!(sandbox.json("report.json")["intersections"].is_null());
}

#[test]
fn emboss_lays_a_picture_upright_at_its_size_as_seen_from_outside() {
    let sandbox = Sandbox::with(&[]);
    // Twice as wide as tall, and white at the top left.
    let mark = image::GrayImage::from_fn(64, 32, |x, y| [255 * u8::from(x < 32 && y < 16)].into());
    mark.save(sandbox.path("mark.png")).unwrap();
    let relief = "-p map=mark.png -p size=12 -p height=0.5 -p repeat=0";
    sandbox.exits(
        0,
        &format!("run emboss cube:20 --dice 20 {relief} -o box.csv"),
    );
    let rows = sandbox.table("box.csv");
    let raised = |axis: &str, side: f64| {
        let on_side = rows.iter().filter(|row| row[axis] * side > 10.45);
        on_side
            .map(|row| ["P.x", "P.y", "P.z"].map(|axis| row[axis]))
            .collect::<Vec<_>>()
    };
    // From the front, left is -X; from the back it is +X.
    for side in [-1.0, 1.0] {
        let places = raised("P.y", side);
        assert!(places.len() >= 10);
        assert!(
            places
                .iter()
                .all(|[x, _, z]| (0.0..=6.0).contains(&(x * side)) && (0.0..=3.0).contains(z))
        );
    }

    sandbox.exits(
        0,
        &format!(
            "run emboss cylinder:20 --dice 20 {relief} -p cylindrical=1 -p up=0,1,0 -o cup.csv"
        ),
    );
    let is_raised =
        |row: &&std::collections::BTreeMap<String, f64>| row["P.x"].hypot(row["P.z"]) > 10.45;
    let cup = sandbox.table("cup.csv");
    let arcs: Vec<_> = cup
        .iter()
        .filter(is_raised)
        .map(|row| 10.0 * row["P.x"].atan2(row["P.z"]))
        .collect();
    assert!(arcs.len() >= 5 && arcs.iter().all(|arc| (-6.0..=0.0).contains(arc)));
}
