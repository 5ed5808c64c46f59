"""Meshes from arrays."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._calls import kind_of
from ._errors import Error
from ._native import NativeMesh

# What numpy raises for something that is no array, or is too large to be one.
_REFUSALS = (TypeError, ValueError, OverflowError, MemoryError)
_MOST_INDEX = 2**32 - 1


@dataclass(frozen=True)
class PerCorner:
    """Values with a row for each corner of each face in turn, so that the two sides of a seam can differ.

    `N` and `st` may also be an array of the shape (faces, corners, width).
    """

    values: ArrayLike


class Mesh:
    """Polygons, or loose points if there are no `faces`. It copies its arrays, and threads and runs can share it.

    `P` has a row of three numbers for each vertex. Each of the `faces` lists three or more indices, counter-clockwise
    seen from outside. `N`, `st` and the `attributes` have a row for each vertex, unless they are `PerCorner`. An
    attribute sets the shader parameter of its name, or `Cs` or `Os`.
    """

    def __init__(
        self,
        P: ArrayLike,
        faces: ArrayLike | Iterable[ArrayLike] | None = None,
        *,
        N: ArrayLike | PerCorner | None = None,
        st: ArrayLike | PerCorner | None = None,
        attributes: Mapping[str, ArrayLike | PerCorner] | None = None,
    ) -> None:
        if attributes is not None and not isinstance(attributes, Mapping):
            raise Error(f"expected `attributes` to map names to arrays, found {kind_of(attributes)}")
        positions = _rows("P", P, 3)
        corners, sizes = _faces(() if faces is None else faces)
        self._native = NativeMesh(
            positions,
            corners,
            sizes,
            None if N is None else _values("N", N, 3),
            None if st is None else _values("st", st, 2),
            [(str(name), _values(name, values)) for name, values in (attributes or {}).items()],
        )
        self._counts = len(positions), len(sizes)

    def __repr__(self) -> str:
        return "<rumple.Mesh: {:,} vertices, {:,} faces>".format(*self._counts)


def _values(name: str, given: ArrayLike | PerCorner, width: int | None = None) -> tuple[NDArray[np.float32], bool]:
    if isinstance(given, PerCorner):
        values = given.values
        if width and isinstance(values, np.ndarray) and values.ndim == 3 and values.shape[2] == width:
            values = values.reshape(-1, width)
        return _rows(name, values, width), True
    return _rows(name, given, width), False


def _rows(name: str, given: ArrayLike, width: int | None) -> NDArray[np.float32]:
    """With no `width`, a row is whatever follows the first axis."""
    try:
        array = np.asarray(given)
        if isinstance(given, np.ndarray) and np.any(getattr(given, "mask", False)):
            raise ValueError("some of it is masked")
        if array.dtype.kind not in "biufO":
            raise TypeError(f"it holds {array.dtype}")
        with np.errstate(over="ignore"):
            array = np.require(array, np.float32, ["C_CONTIGUOUS", "ALIGNED"])
    except _REFUSALS as cause:
        raise Error(f"`{name}` cannot be read as an array of numbers: {cause}") from None
    if array.ndim == 0 or (width and array.shape[1:] != (width,)):
        wanted = f"(n, {width})" if width else "(n,) or (n, width)"
        raise Error(f"`{name}` has the shape {array.shape}, and needs {wanted}")
    return array.reshape(len(array), int(np.prod(array.shape[1:])))


def _faces(faces: Any) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
    """The corners of all, end to end, and how many each has."""
    try:
        if (hasattr(faces, "__array__") or isinstance(faces, memoryview)) and (table := np.asarray(faces)).ndim == 2:
            corners, sizes = table.reshape(-1), np.full(len(table), table.shape[1], np.uint32)
        else:
            faces = list(faces)
            sizes = np.fromiter(map(len, faces), np.uint32, len(faces))
            corners = np.array(list(itertools.chain.from_iterable(faces)))
        return _indices(corners), sizes
    except _REFUSALS as cause:
        raise Error(f"`faces` needs a row of indices for each face: {cause}") from None


def _indices(corners: NDArray[Any]) -> NDArray[np.uint32]:
    if corners.size:
        is_whole = corners.dtype.kind in "iu" or (corners.dtype.kind == "f" and (corners == corners.round()).all())
        if not is_whole or corners.ndim != 1:
            raise ValueError("an index is a whole number")
        for index in corners.min(), corners.max():
            if not 0 <= float(index) <= _MOST_INDEX:
                raise Error(f"a face uses index {index}, which no vertex has")
    return np.require(corners, np.uint32, ["C_CONTIGUOUS", "ALIGNED"])
