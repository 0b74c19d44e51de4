"""How the kernels are compiled, and their random numbers. Only kernels import this, and Numba."""

import threading
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

from solver_mcp.engines.kernel_cache import cache_folder

_F = TypeVar("_F", bound=Callable[..., Any])

_choosing_folder = threading.Lock()
_jit: Any = numba.njit
# Without Numba's runtime, no array is reference-counted on its way through the helpers.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True, "no_rewrites": True}


def helper(function: _F) -> _F:
    """Compiled once, for int64, where Numba would compile for each literal and integer width."""
    return _inner(function, forceinline=True)


def subroutine(function: _F) -> _F:
    """A helper too long to copy to each place that calls it."""
    return _inner(function, forceinline=False)


class _LinkedOnly(JITCodeLibrary):
    """A helper's code, which only runs as part of an entry.

    Numba would optimise it and make machine code of it, and of all that it calls, at each level.
    """

    codegen: Any = SimpleNamespace(set_env=lambda *_: None)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _HelperCompiler(Compiler):
    def __init__(self, typing: Any, target: Any, _library: None, *rest: Any) -> None:
        library: Any = cast(Any, _LinkedOnly)(target.codegen(), "helper")
        cast(Any, super()).__init__(typing, target, library, *rest)


def _inner(function: _F, *, forceinline: bool) -> _F:
    options = _OPTIONS | {"no_cpython_wrapper": True, "pipeline_class": _HelperCompiler}
    compiled = _jit(forceinline=forceinline, **options)(function)
    resolve = compiled.get_call_template
    compiled.get_call_template = lambda given, named: resolve(list(map(_widened, given)), named)
    return cast(_F, compiled)


def _widened(kind: Any) -> Any:
    return numba.types.int64 if isinstance(kind, numba.types.Integer) else kind


def entry(function: _F) -> _F:
    """Called from Python, without the interpreter's lock, and cached in its engine's folder."""
    engine = function.__module__.removeprefix(f"{__package__}.").partition(".")[0]
    with _choosing_folder:
        numba.config.CACHE_DIR = str(cache_folder(engine))  # type: ignore[attr-defined]
        return cast(_F, _jit(cache=True, nogil=True, **_OPTIONS)(function))


@helper
def below(control: Any, limit: int) -> int:
    """A random number from 0 to `limit` - 1, from the upper half of a congruential generator.

    Its state is the uint64 field `random` of the record `control`.
    """
    control.random = control.random * np.uint64(6364136223846793005) + np.uint64(1)
    return np.int64(control.random >> np.uint64(32)) * limit >> 32  # type: ignore[return-value]


@helper
def uniform(control: Any) -> float:
    """A random number between 0 and 1, and neither of them."""
    return (below(control, 2**30) + 0.5) / 2**30
