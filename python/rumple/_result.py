"""What a run gives."""

from __future__ import annotations

import base64
import html
import json
import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._calls import Hearing, StrPath, path_of
from ._errors import Error
from ._native import NativeFrame

Floats = NDArray[np.float32]


@dataclass(frozen=True, eq=False, repr=False)
class Level:
    """One mesh. At a texture seam or a hard edge, several vertices have exactly the same position."""

    P: Floats
    N: Floats
    st: Floats
    triangles: NDArray[np.uint32]
    outputs: dict[str, Floats]
    tangents: Floats | None = None
    """If a normal map was baked: its tangent, and the sign of the bitangent."""
    error: float | None = None
    """If it was simplified, the greatest distance of a diced vertex from it."""

    def __repr__(self) -> str:
        return f"<rumple.Level: {len(self.P):,} vertices, {len(self.triangles):,} triangles>"


class _Arrays:
    """The arrays of the finest level. They are read-only, since they are the run's own memory."""

    @property
    def _finest(self) -> Level:
        raise NotImplementedError

    @property
    def P(self) -> Floats:
        """Positions in world space, as (n, 3). Loose points keep their order."""
        return self._finest.P

    @property
    def N(self) -> Floats:
        """Unit normals, as (n, 3)."""
        return self._finest.N

    @property
    def st(self) -> Floats:
        """Texture coordinates, as (n, 2)."""
        return self._finest.st

    @property
    def triangles(self) -> NDArray[np.uint32]:
        """Indices, as (m, 3), counter-clockwise seen from outside."""
        return self._finest.triangles

    @property
    def outputs(self) -> dict[str, Floats]:
        """The shader's `output` parameters, each as (n,) or (n, 3)."""
        return self._finest.outputs


class Object(_Arrays):
    """One object of a result."""

    def __init__(self, frame: NativeFrame, index: int, name: str) -> None:
        self._frame, self._index = frame, index
        self.name = name

    @cached_property
    def levels(self) -> list[Level]:
        """One for each value of `simplify` or `simplify_error`, the finest first, or else the mesh as it was diced."""
        return [_level(loans) for loans in self._frame.levels(self._index)]

    @cached_property
    def maps(self) -> dict[str, Floats]:
        """What `bake` made, each as (height, width, channels), with the top row first. Normals are mapped to 0..1.

        The keys are as the command's summary has them, such as `"height"` or `"normal for level 1"`.
        """
        return {name: np.asarray(loan) for name, loan in self._frame.maps(self._index)}

    @property
    def bones(self) -> Floats:
        """Where each of the `bones` is in this frame, as (n, 3)."""
        return np.asarray(self._frame.bones(self._index))

    @property
    def _finest(self) -> Level:
        return self.levels[0]

    def __repr__(self) -> str:
        return f"<rumple.Object {self.name!r}: {len(self.P):,} vertices, {len(self.triangles):,} triangles>"


class Result(_Arrays):
    """One frame of a run. The arrays of several objects are joined end to end, with the outputs that all have."""

    notes: list[str]
    """What the command would tell as worth knowing."""
    warnings: list[str]
    """What the run and its saves have warned of. Each was also issued as a `RunWarning`."""

    def __init__(self, frame: NativeFrame, notes: list[str]) -> None:
        self._frame = frame
        self.notes = list(notes)
        self.warnings = [text.removeprefix("warning: ") for text in frame.warnings()]

    @cached_property
    def objects(self) -> dict[str, Object]:
        """By name. The one object of a plain run is called `""`."""
        names = [name or "" for name in self._frame.names()]
        return {name: Object(self._frame, index, name) for index, name in enumerate(names)}

    @property
    def levels(self) -> list[Level]:
        """Those of the only object."""
        return self._only("levels").levels

    @property
    def maps(self) -> dict[str, Floats]:
        """Those of the only object."""
        return self._only("maps").maps

    @property
    def bones(self) -> Floats:
        """Those of the only object."""
        return self._only("bones").bones

    @property
    def frame(self) -> int:
        """From 1."""
        return self._frame.frame()

    @property
    def time(self) -> float:
        """In seconds."""
        return self._frame.time()

    @cached_property
    def report(self) -> dict[str, Any]:
        """What `--report` writes: of the whole run if it had `output` or `report`, and otherwise of this frame."""
        report: dict[str, Any] = json.loads(self._frame.report())
        return report

    @cached_property
    def picture(self) -> NDArray[np.uint8]:
        """The picture that the command draws, as (height, width, 4) in sRGB. It is drawn when first asked for."""
        with Hearing(self.warnings) as monitor:
            return np.asarray(self._frame.pixels(monitor))

    def save(self, *paths: StrPath) -> list[Path]:
        """Writes the files that the command would with these outputs, and gives all their paths.

        With none, it writes the shot's own outputs. A failure leaves the existing files as they were.
        """
        hearing = Hearing(self.warnings)
        with hearing as monitor:
            written = self._frame.save(monitor, [path_of(path, "the path of a file") for path in paths])
        self.notes += [note for note in hearing.notes if note not in self.notes]
        self.warnings += hearing.warnings
        return [Path(name) for name in written]

    def assert_matches(self, reference: StrPath, *, update: bool | None = None, html: StrPath | None = None) -> None:
        """Raises `AssertionError` if `rumple test` would fail this against the `.ref` file, or its `test` keyword.

        With `update`, or else `RUMPLE_UPDATE=1` in the environment, a reference that is missing or differs is recorded.
        On a failure, `html` gets the page that shows before, after and a heat map.
        """
        __tracebackhide__ = True
        if update is None:
            update = os.environ.get("RUMPLE_UPDATE", "") not in ("", "0")
        page = None if html is None else path_of(html, "the path of a page")
        with Hearing(self.warnings) as monitor:
            passed, said = self._frame.test(monitor, path_of(reference, "the path of a reference"), bool(update), page)
        if not passed:
            advice = "" if update else "\nRUMPLE_UPDATE=1 in the environment does what `--update` does"
            raise AssertionError(said + advice)
        if said:
            print(said)

    def _only(self, what: str) -> Object:
        first, *others = self.objects.values()
        if others:
            raise Error(f"each object has its own {what}; use `result.objects[{first.name!r}].{what}`")
        return first

    @cached_property
    def _finest(self) -> Level:
        levels = [one.levels[0] for one in self.objects.values()]
        return levels[0] if len(levels) == 1 else _joined(levels)

    def __repr__(self) -> str:
        levels = [one.levels[0] for one in self.objects.values()]
        vertices, triangles = sum(len(one.P) for one in levels), sum(len(one.triangles) for one in levels)
        objects = f"{len(levels):,} objects, " if len(levels) > 1 else ""
        return f"<rumple.Result: frame {self.frame}, {objects}{vertices:,} vertices, {triangles:,} triangles>"

    def _repr_html_(self) -> str:
        lines = [repr(self).removeprefix("<rumple.Result: ").removesuffix(">"), *self.warnings]
        try:
            with Hearing(self.warnings) as monitor:
                png = base64.b64encode(self._frame.png(monitor)).decode()
            image = f'<img src="data:image/png;base64,{png}" alt="The result" style="max-width: min(100%, 640px)">'
        except Error as error:
            image = ""
            lines.append(f"no picture: {error}")
        text = html.escape("\n".join(lines))
        return f"<div>{image}<pre>{text}</pre></div>"


def _level(loans: dict[str, Any]) -> Level:
    P, N, st, triangles = (np.asarray(loans[name]) for name in ("positions", "normals", "st", "triangles"))
    outputs = {name: np.asarray(loan) for name, loan in loans["outputs"]}
    tangents = None if loans["tangents"] is None else np.asarray(loans["tangents"])
    return Level(P, N, st, triangles, outputs, tangents, loans["error"])


def _joined(levels: list[Level]) -> Level:
    def join(parts: list[NDArray[Any]]) -> NDArray[Any]:
        whole = np.concatenate(parts)
        whole.flags.writeable = False
        return whole

    def is_shared(name: str, first: Floats) -> bool:
        return all(name in one.outputs and one.outputs[name].ndim == first.ndim for one in levels)

    starts = np.cumsum([0, *(len(one.P) for one in levels[:-1])], dtype=np.uint32)
    shared = [name for name, first in levels[0].outputs.items() if is_shared(name, first)]
    return Level(
        join([one.P for one in levels]),
        join([one.N for one in levels]),
        join([one.st for one in levels]),
        join([one.triangles + start for one, start in zip(levels, starts, strict=True)]),
        {name: join([one.outputs[name] for one in levels]) for name in shared},
    )
