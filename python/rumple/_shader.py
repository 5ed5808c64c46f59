"""Shaders."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from ._calls import StrPath, kind_of, path_of
from ._errors import Error
from ._native import NativeShader, built_in_shaders

Folders = StrPath | Iterable[StrPath]
Macros = str | Iterable[str] | Mapping[str, object]


@dataclass(frozen=True)
class Parameter:
    """One parameter of a shader, as `rumple info` lists it."""

    name: str
    type: str
    output: bool
    varying: bool
    default: str | None
    """As it is written."""
    comment: str | None


class Shader:
    """A shader, compiled from its text. Threads and runs can share it.

    `include` names folders of headers and maps. `define` gives macros, as `"NAME=VALUE"` or as a mapping.
    """

    def __init__(self, text: str, *, include: Folders = (), define: Macros = ()) -> None:
        if not isinstance(text, str):
            raise Error(f"expected the text of a shader, found {kind_of(text)}; `Shader.open` reads a file")
        if text in built_in_shaders() or (text.endswith(".sl") and "\n" not in text):
            raise Error(f"`{text}` is the name of a shader, and not its text; use `Shader.open`")
        # A lone surrogate has no UTF-8, and becomes what a bad byte in a file would.
        text = text.encode(errors="surrogatepass").decode("utf-8-sig", errors="replace")
        self._native = NativeShader.compile(text, *_options(include, define))

    @classmethod
    def open(cls, path: StrPath, *, include: Folders = (), define: Macros = ()) -> Shader:
        """Compiles a file, or a built-in shader such as `"ocean"`."""
        shader = cls.__new__(cls)
        shader._native = NativeShader.open(path_of(path, "the path of a shader"), *_options(include, define))
        return shader

    @staticmethod
    def built_in() -> list[str]:
        """The names of the built-in shaders."""
        return built_in_shaders()

    @property
    def name(self) -> str:
        return self._native.name()

    @property
    def kind(self) -> str:
        """Such as `"displacement"`, `"surface"` or `"light"`."""
        return self._native.kind()

    @property
    def parameters(self) -> dict[str, Parameter]:
        """By name, in the order of their declarations."""
        return {fields[0]: Parameter(*fields) for fields in self._native.parameters()}

    @property
    def warnings(self) -> list[str]:
        """What the compiler warned of. Each run of the shader warns of it too."""
        return [text.removeprefix("warning: ") for text in self._native.warnings()]

    def __repr__(self) -> str:
        return f"<rumple.Shader: {self.kind} {self.name}({', '.join(self.parameters)})>"


def _options(include: Folders, define: Macros) -> tuple[list[str], list[tuple[str, str]]]:
    folders = [path_of(folder, "a folder in `include`") for folder in _each(include)]
    macros = []
    for macro in macro_list(define):
        if not isinstance(macro, str):
            raise Error(f'expected "NAME=VALUE" in `define`, found {kind_of(macro)}', setting="define")
        name, equals, value = macro.partition("=")
        macros.append((name, value if equals else "1"))
    return folders, macros


def macro_list(define: object) -> list[object]:
    if not isinstance(define, Mapping):
        return _each(define)
    return [f"{name}={int(value) if isinstance(value, bool) else value}" for name, value in define.items()]


def _each(given: object) -> list[object]:
    if isinstance(given, Iterable) and not isinstance(given, str | bytes):
        return list(given)
    return [given]
