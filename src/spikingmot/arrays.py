"""Array type names, and the decorator that compiles per-frame array work."""

import hashlib
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

_Function = TypeVar("_Function", bound=Callable[..., Any])


def kernel(function: _Function) -> _Function:
    """Compile `function` on its first call, and keep the machine code on disk for later starts."""
    # numba notices an edit to the function's own file only, but compiles in what that imports too.
    function.__qualname__ += f"_{_version(function.__module__)}"
    compiled = numba.njit(error_model="numpy")(function)
    with suppress(RuntimeError):  # no folder is writable, so every start compiles
        compiled.enable_caching()
    return cast(_Function, compiled)


@cache
def _version(name: str) -> str:
    """A checksum of a module, its numbers, and the modules of its package that it imports from."""
    module, package = sys.modules[name], name.partition(".")[0]
    checksum = hashlib.sha256(Path(str(module.__file__)).read_bytes())
    for value in vars(module).values():
        origin = getattr(value, "__name__" if isinstance(value, ModuleType) else "__module__", "")
        if isinstance(value, int | float):
            checksum.update(repr(value).encode())
        elif origin != name and str(origin).startswith(f"{package}."):
            checksum.update(_version(origin).encode())
    return checksum.hexdigest()[:8]
