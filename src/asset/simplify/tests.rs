use std::collections::{BTreeMap, BTreeSet};

use glam::{Vec3, Vec3Swizzles};
use libm::{cosf, sinf};

use super::*;
use crate::asset::TriangleTree;
use crate::asset::shapes::{sheet, torus};
use crate::geometry::Mesh;

fn input<'a>(mesh: &'a Mesh, frames: &'a [Vec<Vec3>]) -> FineMesh<'a> {
    FineMesh {
        topology: &mesh.topology,
        frames,
        rest: &mesh.positions,
        st: &mesh.st,
        traits: &[],
        groups: &[],
        pinned: &[],
        go_on: &|_| Ok(()),
    }
}

fn raised(mesh: &Mesh, height: impl Fn(f32, f32) -> f32) -> Vec<Vec3> {
    mesh.positions
        .iter()
        .map(|p| *p + Vec3::Y * height(p.x, p.z))
        .collect()
}

fn hills(x: f32, z: f32) -> f32 {
    0.15 * sinf(2.0 * x) * cosf(3.0 * z + 1.0)
}

fn rough(x: f32, z: f32) -> f32 {
    hills(x, z) + 0.03 * sinf(23.0 * x + 9.0 * z * z) * sinf(17.0 * z)
}

/// Many places in each triangle.
fn samples(positions: &[Vec3], triangles: &[[u32; 3]]) -> Vec<Vec3> {
    let mut samples = Vec::new();
    for triangle in triangles {
        let [a, b, c] = triangle.map(|vertex| positions[vertex as usize]);
        for (i, j) in (0..=5).flat_map(|i| (0..=5 - i).map(move |j| (i, j))) {
            samples.push(a + (b - a) * (i as f32 / 5.0) + (c - a) * (j as f32 / 5.0));
        }
    }
    samples
}

fn furthest(from: (&[Vec3], &[[u32; 3]]), to: (&[Vec3], &[[u32; 3]])) -> f64 {
    let tree = TriangleTree::new(to.0, to.1);
    let distance = |place: Vec3| tree.nearest(place.into(), 9.0).unwrap().distance;
    samples(from.0, from.1)
        .into_iter()
        .map(distance)
        .fold(0.0, f64::max)
}

#[test]
fn a_closed_mesh_stays_a_manifold_with_its_hole_and_its_seams() {
    let mesh = torus(130);
    let frames = [raised(&mesh, rough)];
    let counts = [2000, 300, 60];
    let levels = simplify(&input(&mesh, &frames), &counts.map(LevelGoal::Triangles)).unwrap();
    for (level, count) in levels.iter().zip(counts) {
        let topology = &level.subset.topology;
        assert_eq!(topology.triangles.len() as u64, count);
        let mut edges = BTreeMap::new();
        for triangle in &topology.triangles {
            let [a, b, c] = triangle.map(|vertex| topology.leader(vertex));
            for edge in [(a, b), (b, c), (c, a)] {
                *edges.entry(edge).or_insert(0) += 1;
            }
        }
        assert!(
            edges
                .iter()
                .all(|(&(a, b), &uses)| uses == 1 && edges.contains_key(&(b, a)))
        );
        let points: BTreeSet<_> = edges.keys().map(|edge| edge.0).collect();
        assert_eq!(
            2 * points.len(),
            topology.triangles.len(),
            "Euler's number for a torus is 0"
        );
        // The triangles still tile the unit square.
        let st = level.subset.of_vertices(&mesh.st);
        let area = |t: &[u32; 3]| {
            (st[t[1] as usize] - st[t[0] as usize]).perp_dot(st[t[2] as usize] - st[t[0] as usize])
        };
        assert!(
            topology
                .triangles
                .iter()
                .all(|triangle| area(triangle) > 0.0)
        );
        assert!((topology.triangles.iter().map(area).sum::<f32>() - 2.0).abs() < 1e-4);
    }
}

#[test]
fn the_error_holds_both_ways_in_every_frame() {
    let mesh = sheet(40);
    let frames = [raised(&mesh, rough), raised(&mesh, |x, z| hills(z, x))];
    let errors = [0.004, 0.03];
    let levels = simplify(&input(&mesh, &frames), &errors.map(LevelGoal::Error)).unwrap();
    assert!(levels[1].subset.triangles.len() < 800);
    for (level, error) in levels.iter().zip(errors) {
        assert!(level.error <= error);
        for frame in &frames {
            let positions = level.subset.of_vertices(frame);
            let fine = (&frame[..], &mesh.topology.triangles[..]);
            let coarse = (&positions[..], &level.subset.topology.triangles[..]);
            assert!(furthest(fine, coarse).max(furthest(coarse, fine)) <= f64::from(error) + 1e-6);
        }
    }
}

/// Large enough for several rounds, and rough enough to hang over itself.
#[test]
fn the_error_holds_across_blocks_on_crumpled_open_and_closed_meshes() {
    let crumpled =
        |p: &Vec3| *p + 0.02 * (p.yzx() * 17.0).map(sinf) + 0.004 * (p.zxy() * 131.0).map(sinf);
    let mut holed = sheet(110);
    let is_kept =
        |triangle: &[u32; 3]| (holed.positions[triangle[0] as usize].length() - 0.5).abs() > 0.02;
    let kept = holed
        .topology
        .triangles
        .iter()
        .copied()
        .filter(is_kept)
        .collect();
    std::sync::Arc::make_mut(&mut holed.topology).triangles = kept;
    for (mesh, error) in [(holed, 0.012), (torus(100), 0.03)] {
        let frames = [Vec::from_iter(mesh.positions.iter().map(crumpled))];
        let level = simplify(&input(&mesh, &frames), &[LevelGoal::Error(error)])
            .unwrap()
            .remove(0);
        assert!(4 * level.subset.triangles.len() < mesh.topology.triangles.len());
        let positions = level.subset.of_vertices(&frames[0]);
        let fine = (&frames[0][..], &mesh.topology.triangles[..]);
        let coarse = (&positions[..], &level.subset.topology.triangles[..]);
        assert!(furthest(fine, coarse).max(furthest(coarse, fine)) <= f64::from(error) + 1e-5);
    }
}

#[test]
fn blocks_give_the_same_triangles_on_any_number_of_threads() {
    let mesh = torus(150);
    let frames = [raised(&mesh, rough)];
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        let levels =
            pool.install(|| simplify(&input(&mesh, &frames), &[LevelGoal::Triangles(3000)]));
        levels.unwrap().remove(0).subset
    });
    assert_eq!(
        (one.vertices, &one.topology.triangles),
        (three.vertices, &three.topology.triangles)
    );
}

#[test]
fn the_work_stops_as_soon_as_it_is_told_to() {
    let mesh = torus(150);
    let frames = [raised(&mesh, rough)];
    let latest = std::sync::Mutex::new(0.0_f64);
    let go_on = |done: f64| {
        let mut latest = latest.lock().unwrap();
        *latest = latest.max(done);
        if done < 0.2 {
            Ok(())
        } else {
            Err(crate::Error::cancelled())
        }
    };
    let told = FineMesh {
        go_on: &go_on,
        ..input(&mesh, &frames)
    };
    assert!(simplify(&told, &[LevelGoal::Error(0.01)]).is_err());
    assert!(*latest.lock().unwrap() < 0.6);
}

#[test]
fn a_smooth_tile_and_a_rough_one_keep_the_same_points_where_they_meet() {
    let mesh = sheet(60);
    let land = |x: f32, z: f32| hills(x, z) + (x - 1.0).clamp(0.0, 1.0) * rough(x, z);
    for goal in [LevelGoal::Triangles(300), LevelGoal::Error(0.01)] {
        let [west, east] = [(0.0, 1.0), (2.0, -1.0)].map(|(shift, side)| {
            let frames = [raised(&mesh, |x, z| land(x + shift, z))];
            let level = simplify(&input(&mesh, &frames), &[goal]).unwrap().remove(0);
            assert_eq!(level.stray_border_points, 0);
            let positions = level.subset.of_vertices(&frames[0]).into_iter();
            positions
                .filter(|p| p.x == side)
                .map(|p| [p.y, p.z])
                .collect::<Vec<_>>()
        });
        assert!(west.len() > 2 && west.len() < 30);
        assert_eq!(west, east);
    }
}

#[test]
fn a_flat_sheet_keeps_only_its_corners_its_pins_and_the_line_between_its_groups() {
    let mesh = sheet(16);
    let frames = [mesh.positions.to_vec()];
    let plain = input(&mesh, &frames);
    assert_eq!(
        simplify(&plain, &[LevelGoal::Error(1e-5)]).unwrap()[0]
            .subset
            .triangles
            .len(),
        2
    );

    let groups: Vec<_> = (0..512).map(|triangle| triangle / 256).collect();
    let marked = FineMesh {
        groups: &groups,
        pinned: &[40],
        ..plain
    };
    let subset = simplify(&marked, &[LevelGoal::Error(1e-5)])
        .unwrap()
        .remove(0)
        .subset;
    assert_eq!(subset.vertices, [0, 16, 40, 136, 152, 272, 288]);
}

#[test]
fn colour_draws_triangles_to_where_it_changes() {
    let mesh = sheet(32);
    let frames = [mesh.positions.to_vec()];
    let colors: Vec<_> = mesh
        .positions
        .iter()
        .map(|p| Vec3::splat(f32::from(p.length() < 0.5)))
        .collect();
    let painted = FineMesh {
        traits: &[colors.iter().map(|color| color.x).collect()],
        ..input(&mesh, &frames)
    };
    let subset = simplify(&painted, &[LevelGoal::Triangles(200)])
        .unwrap()
        .remove(0)
        .subset;
    let positions = subset.of_vertices(&mesh.positions);
    // This band is 16% of the sheet.
    let in_band = positions.iter().filter(|p| (p.length() - 0.5).abs() < 0.1);
    assert!(in_band.count() > 4 * positions.len() / 10);
}

#[test]
fn the_least_count_that_is_given_can_be_reached() {
    let mesh = torus(12);
    let frames = [mesh.positions.to_vec()];
    let reached = |counts: &[u64]| {
        let goals: Vec<_> = counts.iter().copied().map(LevelGoal::Triangles).collect();
        let levels = simplify(&input(&mesh, &frames), &goals).unwrap();
        levels.last().unwrap().subset.triangles.len() as u64
    };
    // No torus has fewer than 14.
    let least = reached(&[8]);
    assert!(least >= 14);
    assert_eq!(
        [reached(&[least]), reached(&[100, least - 1, 2])],
        [least; 2]
    );
}
