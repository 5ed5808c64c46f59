"""What all calls into the native module share."""

import os
import sys
import warnings
from collections.abc import Container
from types import TracebackType

from ._errors import Error, RunWarning
from ._native import NativeMonitor

StrPath = str | os.PathLike[str]


def path_of(given: object, what: str) -> str:
    """`what` says what would have been right."""
    if not isinstance(given, str | bytes | os.PathLike):
        raise Error(f"expected {what}, found {kind_of(given)}")
    return os.fsdecode(given)


def kind_of(value: object) -> str:
    return "None" if value is None else f"a value of type {type(value).__name__}"


class Hearing:
    """A `with` block that passes on what a call printed and warned of, also if it fails."""

    def __init__(self, known: Container[str] = ()) -> None:
        """The `known` warnings have been issued already."""
        self.known = known
        self.monitor = NativeMonitor()
        self.notes: list[str] = []
        self.warnings: list[str] = []

    def __enter__(self) -> NativeMonitor:
        return self.monitor

    def __exit__(self, kind: object, raised: BaseException | None, trace: TracebackType | None) -> None:
        for severity, whole in self.monitor.take_messages():
            text = whole.removeprefix(f"{severity}: ")
            if severity == "printed":
                print(whole, end="")
            elif severity == "note":
                self.notes.append(text)
            elif isinstance(raised, Error):
                # A warning is often its cause, and with `strict` always.
                raised.args = (f"{raised}\n{whole}",)
            elif raised is None and text not in self.known:
                self.warnings.append(text)
                warnings.warn(text, RunWarning, stacklevel=_levels_to_caller())


def _levels_to_caller() -> int:
    """The `stacklevel` that makes the function which asks warn at the user's line."""
    level, frame = 1, sys._getframe(1)
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(("rumple.", "functools")):
        level, frame = level + 1, frame.f_back
    return level
