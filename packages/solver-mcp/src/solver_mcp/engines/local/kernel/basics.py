"""How the kernel is compiled, and its random numbers."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

from solver_mcp.compiling import cache_folder
from solver_mcp.engines.local.records import State

_F = TypeVar("_F", bound=Callable[..., Any])

numba.config.CACHE_DIR = str(cache_folder())  # type: ignore[attr-defined]

_jit: Any = numba.njit
# Without Numba's runtime, no array is reference-counted on its way through the helpers.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True, "no_rewrites": True}


def helper(function: _F) -> _F:
    """Compiled once, for int64, where Numba would compile for each literal and integer width."""
    compiled = _jit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function)
    resolve = compiled.get_call_template
    compiled.get_call_template = lambda given, named: resolve(list(map(_widened, given)), named)
    return cast(_F, compiled)


def _widened(kind: Any) -> Any:
    return numba.types.int64 if isinstance(kind, numba.types.Integer) else kind


def entry(function: _F) -> _F:
    return cast(_F, _jit(cache=True, nogil=True, **_OPTIONS)(function))


@helper
def below(state: State, limit: int) -> int:
    """A random number from 0 to `limit` - 1, from the upper half of a congruential generator."""
    control = state.control[0]
    control.random = control.random * np.uint64(6364136223846793005) + np.uint64(1)
    return np.int64(control.random >> np.uint64(32)) * limit >> 32  # type: ignore[return-value]
