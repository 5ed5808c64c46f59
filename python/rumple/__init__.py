"""Runs RenderMan-style displacement shaders on meshes.

>>> result = rumple.run("rock", "sphere", params={"seed": 2}, simplify=4000)
>>> result.P, result.triangles, result.outputs["cavity"]
>>> result.save("rock.glb")
"""

import importlib
from typing import TYPE_CHECKING

from ._errors import Error, RunWarning, ShaderError
from ._native import VERSION

if TYPE_CHECKING:
    from ._mesh import Mesh, PerCorner
    from ._result import Level, Object, Result
    from ._run import Setting, draw, frames, keywords, run
    from ._shader import Parameter, Shader
else:
    # The command starts through this file too, and loading numpy would take it longer than many a run.
    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module 'rumple' has no attribute {name!r}")
        for module in "._mesh", "._result", "._run", "._shader":
            contents = vars(importlib.import_module(module, __name__))
            globals().update({public: contents[public] for public in __all__ if public in contents})
        return globals()[name]

    def __dir__():
        return __all__


__version__: str = VERSION
__all__ = [
    "Error",
    "Level",
    "Mesh",
    "Object",
    "Parameter",
    "PerCorner",
    "Result",
    "RunWarning",
    "Setting",
    "Shader",
    "ShaderError",
    "draw",
    "frames",
    "keywords",
    "run",
]
