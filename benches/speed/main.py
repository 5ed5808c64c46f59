"""The figures of docs/performance.md: `python benches/speed/main.py [--peers]`, after a release build, on Linux."""

import argparse
import math
import shutil
import tempfile
from pathlib import Path

from runs import REPEATS, SHADERS, Bench

SIZES = (10_000, 100_000, 1_000_000)
SPHERE = "run rock sphere --max-triangles {triangles}"
SCAN = "run bumps.sl scan.{} --dice 1 -o out.{}"
JOBS = {
    "`rock` on a sphere, to PLY": f"{SPHERE} -o out.ply",
    "`ocean` on a plane": "run ocean plane:400 --dice {side} -o out.ply",
    "`heightmap` of a picture": "run heightmap -p map=map.png --dice {side} -o out.ply",
    "`--subdiv` of a cube": "run bumps.sl cube --subdiv --max-triangles {triangles} -o out.ply",
    **{f"A scan from {ending.upper()}": SCAN.format(ending, "ply") for ending in ("ply", "obj", "stl", "glb", "3mf")},
    **{f"A scan to {ending.upper()}": SCAN.format("ply", ending) for ending in ("obj", "glb", "stl", "3mf")},
    "A scan, with `faceforward`": "run facing.sl scan.ply --dice 1 -o out.ply",
    "A scan, with `--where` and `--fade`": "run bumps.sl scan.ply --dice 1 --where P[1]>0 --fade 0.1 -o out.ply",
    "A `pick` for each 1,000 triangles": "run picks.toml -o out.ply",
    "An object for each 200": "run objects.toml -o out.ply",
    "A material for each 50, drawn": "run bumps.sl many.obj --dice 1 --size 320x240 -o out.png",
    "A can with a segment for each 100, to STL": "run bumps.sl can.stl --dice 1 -o out.stl",
    "A RIB sphere for each 200, drawn": "run scene.rib -o out.png",
    "`ocean` at a point for each 10": "run ocean points.csv -o out.csv",
    "The same with `--at-xz`": "run ocean points.csv --at-xz -o out.csv",
    "`--simplify` to a twentieth": f"{SPHERE} --simplify {{twentieth}} -o out.ply",
    "`--simplify-error 0.005`": f"{SPHERE} --simplify-error 0.005 -o out.ply",
    "`--wall 0.3`": "run rock torus --max-triangles {triangles} -p height=0.2 --wall 0.3 -o out.ply",
    "`--bake normal`, a texel for each": "run rock sphere --bake normal=out.png --bake-size {texels}",
    "The same on an atlas": f"{SPHERE} --simplify 3000 --atlas --bake normal --bake-size {{texels}} -o out.glb",
    "Eight frames of morph targets": "run gerstner --dice {side} --frames 8 -o out.glb",
    "Eight frames of `--bones`": "run gerstner --dice {side} --frames 8 --bones 24x24 -o out.glb",
    "A picture, a pixel for each": "run rock sphere --size {texels}x{texels} -o out.png",
    "`ocean` with `water`, likewise": "run ocean plane:400 --surface water --size {texels}x{texels} -o out.png",
    "`test` against a reference": "test test.toml",
    "`diff` of two scans": "diff scan.ply scan.obj",
    "`probe`": "probe rock sphere --max-triangles {triangles} --at 0,1,0",
    "`export` of `ocean`, at any size": "export ocean -o out.wgsl",
    "`check` of `ocean`, at any size": "check ocean",
}


def print_row(*cells: object) -> None:
    print(
        "| " + " | ".join(f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells) + " |", flush=True
    )


def print_head(*cells: str) -> None:
    print()
    print_row(*cells)
    print("|---" * len(cells) + "|")


def time_shading(bench: Bench) -> None:
    names = ("ripples", "terrain", "ocean", "bricks")
    print_head("Nanoseconds a vertex", *names)
    for name in names:
        shutil.copy(SHADERS / f"{name}.sl", bench.folder / f"plain_{name}.sl")
    for title, threads, variables in (
        ("One thread", 1, {}),
        ("Two threads", 2, {}),
        ("One, with AVX2", 1, {"RUMPLE_SIMD": "avx2"}),
    ):
        lines = (f"run plain_{name}.sl plane --dice 1023 --threads {threads} -o out.ply" for name in names)
        reports = ([bench.report(line, **variables) for _ in range(2 * REPEATS)] for line in lines)
        print_row(title, *(min(1e9 * one["seconds"]["shade"] / one["vertices"] for one in some) for some in reports))


def time_jobs(benches: list[Bench], only: str) -> None:
    print_head("Seconds, at so many triangles", *(f"{size:,}" for size in SIZES), "MiB")
    for title, job in JOBS.items():
        if only in title:
            sizes = (
                {"triangles": n, "side": math.isqrt(n // 2), "texels": math.isqrt(n), "twentieth": n // 20}
                for n in SIZES
            )
            lines = [job.format(**size) for size in sizes]
            seconds = [f"{bench.seconds(line):.3f}" for bench, line in zip(benches, lines, strict=True)]
            print_row(title, *seconds, round(benches[-1].call(lines[-1])))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=SHADERS.parents[1] / "target/release/rumple")
    parser.add_argument("--only", default="", help="only the jobs whose titles have this in them")
    parser.add_argument(
        "--peers", action="store_true", help="needs `pip install ./python bpy libigl meshoptimizer xatlas`"
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        benches = [Bench(arguments.program.resolve(), Path(folder, str(size))) for size in SIZES]
        for bench, size in zip(benches, SIZES, strict=True):
            bench.folder.mkdir()
            bench.make_inputs(size)
        if not arguments.only:
            time_shading(benches[0])
        time_jobs(benches, arguments.only)
        if arguments.peers:
            import peers

            for head, rows in peers.tables(benches[-1]):
                print_head(*head)
                for row in rows:
                    print_row(*row)


if __name__ == "__main__":
    main()
