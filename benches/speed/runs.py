"""Runs the program, and makes the files that it is timed on."""

import json
import math
import os
import shlex
import struct
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SHADERS = Path(__file__).resolve().parents[1] / "shaders"
REPEATS = 3


def least(work: Callable[[], object], repeats: int = REPEATS) -> float:
    """The least of a few times, in seconds. Other programs only ever add to one."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


@dataclass
class Bench:
    program: Path
    folder: Path

    def call(self, line: str, **variables: str) -> float:
        """Gives the peak of its memory, in MiB."""
        log = self.folder / "log.txt"
        with log.open("w") as out:
            command = [str(self.program), *shlex.split(line)]
            process = subprocess.Popen(command, cwd=self.folder, env=os.environ | variables, stdout=out, stderr=out)
            _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise SystemExit(f"rumple {line}\n{log.read_text()}")
        return usage.ru_maxrss / 1024

    def seconds(self, line: str) -> float:
        return least(lambda: self.call(line))

    def report(self, line: str, **variables: str) -> Any:
        self.call(f"{line} --report report.json", **variables)
        return json.loads((self.folder / "report.json").read_text())

    def write(self, name: str, text: str) -> None:
        (self.folder / name).write_text(text)

    def make_inputs(self, count: int) -> None:
        """Files of about `count` triangles, or of as much work."""
        self.write("bumps.sl", "displacement bumps() { P += 0.03 * float noise(5 * P) * N; N = calculatenormal(P); }")
        self.write(
            "facing.sl",
            "displacement facing() { P += 0.03 * float noise(5 * P) * faceforward(N, I); N = calculatenormal(P); }",
        )
        formats = " ".join(f"-o scan.{ending}" for ending in ("ply", "obj", "stl", "glb", "3mf"))
        self.call(f"run bumps.sl sphere --max-triangles {count} {formats}")
        self.call("run terrain --bake height=map.png --bake-size 1024")
        rows = (f"{400 * (k * 0.7548777 % 1):.3f},0,{400 * (k * 0.5698403 % 1):.3f}\n" for k in range(count // 10))
        self.write("points.csv", "x,y,z\n" + "".join(rows))
        self.write("test.toml", f'shader = "rock"\nmesh = "sphere"\nmax_triangles = {count}\noutput = "test.ply"\n')
        self.call("test test.toml --update")
        places = [f"{3 * (k % 100)},0,{3 * (k // 100)}" for k in range(count // 200)]
        objects = (f'[[objects]]\nname = "at {at}"\nspaces = {{ object = "translate({at})" }}\n' for at in places)
        self.write("objects.toml", 'shader = "bumps.sl"\ndice = 10\n' + "".join(objects))
        balls = (f"TransformBegin Translate {at.replace(',', ' ')} Sphere 1 -1 1 360 TransformEnd\n" for at in places)
        camera = 'Format 640 480 1 Projection "perspective" Rotate -30 1 0 0 Translate -150 -90 90'
        self.write("scene.rib", f'{camera} WorldBegin Displacement "bumps"\n{"".join(balls)}WorldEnd\n')
        picks = (f"[{math.cos(k):.4f}, {math.sin(k):.4f}, 0]" for k in range(count // 1000))
        self.write("picks.toml", f'shader = "bumps.sl"\nmesh = "scan.ply"\ndice = 1\npick = [{", ".join(picks)}]\n')
        self.make_materials(count // 50)
        self.make_can(count // 100)

    def make_materials(self, count: int) -> None:
        self.write("many.mtl", "".join(f"newmtl m{k}\nKd {k % 7 / 7} 0.5 0.5\n" for k in range(count)))
        places = ((k, k % 150, k // 150) for k in range(count))
        faces = (f"v {x} 0 {z}\nv {x} 0 {z}.5\nv {x}.5 0 {z}\nusemtl m{k}\nf -3 -2 -1\n" for k, x, z in places)
        self.write("many.obj", "mtllib many.mtl\n" + "".join(faces))

    def make_can(self, segments: int) -> None:
        """Its lids are fans of slivers, as CAD programs write them."""
        rim = [(math.cos(math.tau * k / segments), math.sin(math.tau * k / segments)) for k in range(segments)]
        data = bytearray(80) + struct.pack("<I", 4 * segments)
        for a, b in zip(rim, rim[1:] + rim[:1], strict=True):
            wall = (*a, 0, *b, 0, *b, 1), (*a, 0, *b, 1, *a, 1)
            for corners in (*wall, (0, 0, 0, *b, 0, *a, 0), (0, 0, 1, *a, 1, *b, 1)):
                data += struct.pack("<12x9f2x", *corners)
        (self.folder / "can.stl").write_bytes(data)
