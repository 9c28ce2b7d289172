"""Array type names, and the decorator that compiles per-frame array work."""

from collections.abc import Callable
from contextlib import suppress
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
    compiled = numba.njit(error_model="numpy")(function)
    with suppress(RuntimeError):  # no folder is writable, so every start compiles
        compiled.enable_caching()
    return cast(_Function, compiled)
