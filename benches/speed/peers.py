"""The same jobs by other programs, which are timed inside this process, without their files."""

from collections.abc import Iterator
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np
from runs import Bench, least

bpy, igl, meshoptimizer, rumple, xatlas = map(import_module, ("bpy", "igl", "meshoptimizer", "rumple", "xatlas"))

Row = tuple[object, ...]
Welded = tuple[Any, Any]


def tables(bench: Bench) -> Iterator[tuple[tuple[str, ...], Iterator[Row]]]:
    yield ("Simplifying", "By", "Seconds", "Greatest error", "Root mean square", "Volume"), simplifying(bench)
    yield ("Job", "rumple", "Peer", "Its seconds"), other_jobs(bench)
    yield ("`gerstner` from Python, in ms", "rumple, with normals", "numpy, without"), from_python()


def welded(bench: Bench, line: str) -> Welded:
    bench.call(f"{line} -o peer.stl")
    records = np.fromfile(bench.folder / "peer.stl", np.dtype("3f4, (3, 3)f4, u2"), offset=84)
    points, corners = np.unique(records["f1"].reshape(-1, 3), axis=0, return_inverse=True)
    return points, corners.reshape(-1, 3).astype("u4")


def accuracy(fine: Welded, coarse: Welded) -> Row:
    """The distances of the fine vertices from the coarse surface, and the change of the volume."""
    volumes = [np.linalg.det(points[triangles].astype("f8")).sum() for points, triangles in (fine, coarse)]
    squares = igl.point_mesh_squared_distance(fine[0].astype("f8"), coarse[0].astype("f8"), coarse[1].astype("i8"))[0]
    return float(squares.max() ** 0.5), float(squares.mean() ** 0.5), f"{volumes[1] / volumes[0] - 1:+.2%}"


def by_meshoptimizer(fine: Welded, count: int) -> Row:
    points, corners = fine[0], fine[1].reshape(-1)
    kept = np.zeros_like(corners)

    def simplify() -> Any:
        return meshoptimizer.simplify(kept, corners, points, target_index_count=3 * count, target_error=1.0)

    return least(simplify), *accuracy(fine, (points, kept[: simplify()].reshape(-1, 3)))


def simplifying(bench: Bench) -> Iterator[Row]:
    for shape, before, after in (("sphere", 1_000_000, 50_000), ("sphere", 100_000, 4_000), ("torus", 100_000, 1_000)):
        line = f"run rock {shape} --max-triangles {before}"
        fine, simplify = welded(bench, line), f"{line} --simplify {after}"
        seconds = bench.seconds(f"{simplify} -o out.ply") - bench.seconds(f"{line} -o out.ply")
        yield (
            f"`rock` on a {shape}, {before:,} to {after:,}",
            "rumple",
            seconds,
            *accuracy(fine, welded(bench, simplify)),
        )
        yield "", "meshoptimizer", *by_meshoptimizer(fine, after)


def in_blender(mesh: Welded, kind: str, **settings: object) -> float:
    """The seconds for evaluating one modifier again."""
    data = bpy.data.meshes.new("peer")
    data.from_pydata(mesh[0].tolist(), [], mesh[1].tolist())
    owner = bpy.data.objects.new("peer", data)
    bpy.context.scene.collection.objects.link(owner)
    modifier = owner.modifiers.new("peer", kind)
    for name, value in settings.items():
        setattr(modifier, name, value)

    def evaluate() -> None:
        owner.update_tag(refresh={"DATA"})
        bpy.context.evaluated_depsgraph_get().update()

    seconds = least(evaluate)
    bpy.data.objects.remove(owner)
    return seconds


def other_jobs(bench: Bench) -> Iterator[Row]:
    line = "run bumps.sl scan.ply --dice 1"
    scan = welded(bench, line)
    stages = [bench.report("run terrain scan.ply --dice 1 -p octaves=8 -o out.ply")["seconds"] for _ in range(3)]
    texture = bpy.data.textures.new("peer", "MUSGRAVE")
    texture.musgrave_type, texture.noise_basis, texture.octaves = "RIDGED_MULTIFRACTAL", "IMPROVED_PERLIN", 8
    ours = min(one["dice"] + one["shade"] + one["weld"] for one in stages)
    yield "Eight octaves on the scan", ours, "Blender's Displace", in_blender(scan, "DISPLACE", texture=texture)
    ours = bench.seconds(f"{line} --simplify 50000 -o out.ply") - bench.seconds(f"{line} -o out.ply")
    yield "The scan to 50,000 triangles", ours, "Blender's Decimate", in_blender(scan, "DECIMATE", ratio=0.05)
    for count in (3_000, 30_000):
        coarse = welded(bench, f"run rock sphere --simplify {count}")
        bake = "run bumps.sl peer.stl --dice 1 --crease 180 --bake height --bake-size 256 -o out.glb --atlas"
        ours = bench.seconds(bake) - bench.seconds(f"{bake}=false")
        yield f"An atlas for {count:,} triangles of `rock`", ours, "xatlas", least(partial(xatlas.parametrize, *coarse))


def gerstner_in_numpy(points: Any) -> Any:
    moved = points.copy()
    for x, z, number in (0.96, 0.29, 5.7), (0.51, 0.86, 9.1), (0.82, -0.57, 14.0):
        phase = number * (x * points[:, 0] + z * points[:, 2])
        pull = 0.05 * np.cos(phase)
        moved += np.stack([x * pull, 0.05 * np.sin(phase), z * pull], 1)
    return moved


def from_python() -> Iterator[Row]:
    def by_rumple(points: Any) -> Any:
        return rumple.run("gerstner", rumple.Mesh(points)).P

    for count in (10, 10_000, 1_000_000):
        points = np.random.default_rng(1).uniform(-5, 5, (count, 3)).astype("f4")
        times = (1000 * least(partial(work, points), 20) for work in (by_rumple, gerstner_in_numpy))
        yield f"{count:,} points", *times
