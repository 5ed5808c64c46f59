"""Runs, of one frame or of each in turn."""

from __future__ import annotations

import functools
import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._calls import Hearing, StrPath, kind_of, path_of
from ._errors import Error
from ._mesh import Mesh
from ._result import Result
from ._shader import Shader, macro_list

Setting: TypeAlias = ArrayLike | StrPath | Shader | Mesh | Sequence[Any] | Mapping[Any, Any] | None
"""The value of a shot's key, with dictionaries for tables. `None` leaves the key unset."""

_BUILT_IN = frozenset(Shader.built_in())
# As many as the longest array of matrices has.
_MOST_NUMBERS = 1 << 20


def run(shader: Shader | StrPath | None = None, mesh: Mesh | StrPath | None = None, **settings: Setting) -> Result:
    """Displaces a mesh, as `rumple run` does.

    `shader` is a built-in name, a `Shader`, or the path of a shader, a shot or a RIB scene. `mesh` is a primitive such
    as `"sphere"` or `"plane:400"`, a `Mesh` or a path. The `settings` are a shot's keys, which `keywords()` lists, and
    they override those of a file.

    It writes only the files that `output` and `report` name here. Of several `frames` the result holds the first, and
    saves them all.
    """
    job, hearing = _job(shader, mesh, settings), Hearing()
    with hearing as monitor:
        frame = job.displace(monitor)
    return Result(frame, hearing.notes)


def draw(shader: Shader | StrPath | None = None, mesh: Mesh | StrPath | None = None, **settings: Setting) -> Result:
    """As `run`, but for the result's `picture`, and diced for its camera.

    It also takes what can be no mesh: a surface shader alone, or a RIB scene of which a part is left out.
    """
    job, hearing = _job(shader, mesh, settings), Hearing()
    with hearing as monitor:
        frame = job.draw(monitor)
    return Result(frame, hearing.notes)


def frames(
    shader: Shader | StrPath | None = None, mesh: Mesh | StrPath | None = None, **settings: Setting
) -> Iterator[Result]:
    """As `run`, with a result for each frame, made when it is asked for. Any `output` appears with the last."""
    job, hearing = _job(shader, mesh, settings), Hearing()
    with hearing as monitor:
        animation = job.frames(monitor)
    return _each_frame(animation, hearing)


def keywords() -> dict[str, str | None]:
    """Each keyword that `run`, `draw` and `frames` take, with the help of its flag if it has one."""
    return dict(_native.keywords())


def _each_frame(animation: _native.NativeAnimation, hearing: Hearing) -> Iterator[Result]:
    while True:
        with hearing:
            frame = animation.next_frame()
        if frame is None:
            return
        yield Result(frame, hearing.notes)


def _job(shader: Shader | StrPath | None, mesh: Mesh | StrPath | None, settings: dict[str, Any]) -> _native.NativeJob:
    if not isinstance(mesh, Mesh | str | os.PathLike | None):
        raise Error(f"expected a primitive, a path or a `rumple.Mesh`, found {kind_of(mesh)}", setting="mesh")
    if isinstance(settings.get("define"), Mapping):
        settings["define"] = macro_list(settings["define"])
    return _native.NativeJob(_subject(shader), _with_tables({"mesh": mesh, **settings}), _simpler)


def _with_tables(settings: Mapping[str, Any], is_top: bool = True) -> dict[str, Any]:
    """In `then` and `lights`, a shader alone stands for a table with no `params`."""

    def table(entry: object) -> object:
        return {"shader": entry} if isinstance(entry, Shader | str | os.PathLike) else entry

    def spelt_out(key: str, value: object) -> object:
        if key in ("then", "lights") and value is not None:
            return [table(entry) for entry in (value if isinstance(value, list | tuple) else [value])]
        if key == "objects" and is_top and isinstance(value, list | tuple):
            return [_with_tables(one, is_top=False) if isinstance(one, Mapping) else one for one in value]
        return value

    return {key: spelt_out(key, value) for key, value in settings.items()}


def _subject(shader: Shader | StrPath | None) -> _native.NativeShader | str:
    if isinstance(shader, Shader):
        return shader._native
    path = "" if shader is None else path_of(shader, "a shader, or the name or the path of one")
    if "{" in path and "}" in path and "(" in path and not os.path.exists(path):
        raise Error("this is the text of a shader, and not its name; pass `rumple.Shader(text)`")
    return _built_in(path) if path in _BUILT_IN and not os.path.isfile(path) else path


@functools.cache
def _built_in(name: str) -> _native.NativeShader | str:
    """Compiling a displacement takes longer than running it on a few points."""
    shader = Shader.open(name)
    return shader._native if shader.kind == "displacement" else name


def _simpler(value: object) -> object:
    if isinstance(value, Shader | Mesh):
        return value._native
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, range):
        raise TypeError('a range is written with both its ends, as "10..20"')
    if hasattr(value, "__array__") or (isinstance(value, Sequence) and not isinstance(value, bytes)):
        array = np.asarray(value)
        if array.size > _MOST_NUMBERS:
            raise ValueError("this is too large for a setting; values for each vertex are `attributes` of a `Mesh`")
        return array.tolist()
    raise TypeError(f"expected numbers, strings, lists or dictionaries, found {kind_of(value)}")
