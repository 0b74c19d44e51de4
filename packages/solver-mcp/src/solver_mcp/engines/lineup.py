"""Which engine runs on which core."""

import threading
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from solver_mcp.engines import cpsat, local
from solver_mcp.engines.interface import GaveUp, Search
from solver_mcp.engines.kernel_cache import can_compile, is_compiled, wait_for
from solver_mcp.engines.local.layout import Arrays
from solver_mcp.model import Model

_HEAD_START_SECONDS = 0.15
"""CP-SAT settles most tiny models sooner than the local search can load."""
_POLL_SECONDS = 0.1
_PROMISING_LITERALS_PER_SECOND = 40_000
_SHARE_BEFORE_DOUBT = 0.15
_BYTES_PER_PLACEMENT = 100


class Lineup:
    """Half the cores search locally. The rest run CP-SAT for as long as that has a chance."""

    def __init__(self, model: Model, search: Search) -> None:
        self._model = model
        self._search = search
        self._size = cpsat.size(model, strict=True)
        self._preparing = threading.Lock()
        self._arrays: Arrays | None = None
        self._proof_over = threading.Event()
        self._walking = threading.Event()

    def lanes(self) -> list[Callable[[], None]]:
        search = self._search
        room = search.memory_bytes // (_BYTES_PER_PLACEMENT * self._model.allowed.size)
        walkers = min(max(1, search.cores), room)
        if not walkers:
            self._walking.set()
            search.report(GaveUp(local.NAME, "it would not fit the memory limit"))
        own = max(1, search.cores // 2)
        return [self._prove, *(partial(self._walk, x, waits=x >= own) for x in range(walkers))]

    def _prove(self) -> None:
        search = self._search
        try:
            seconds = search.seconds_left()
            promising = _PROMISING_LITERALS_PER_SECOND * max(2, seconds)
            if is_compiled("local") and self._size > promising:
                doubt = seconds * (1 - _SHARE_BEFORE_DOUBT)
                while not search.is_feasible() and search.seconds_left() > doubt:
                    search.stop.wait(_POLL_SECONDS)
                if search.is_feasible():
                    return
            if is_compiled("local") and self._size >= cpsat.TINY:
                self._walking.wait(_SHARE_BEFORE_DOUBT * seconds)  # both need the interpreter
            if cpsat.run(self._model, replace(search, cores=max(1, (search.cores + 1) // 2))):
                search.stop.set()
        finally:
            self._proof_over.set()

    def _walk(self, number: int, *, waits: bool) -> None:
        search = self._search
        if waits:
            self._proof_over.wait()
        elif self._size < cpsat.TINY:
            search.stop.wait(_HEAD_START_SECONDS)
        if not is_compiled("local") and not can_compile("local"):
            if not number:
                hint = "Set SOLVER_MCP_CACHE_DIR to a writable folder."
                search.report(GaveUp(local.NAME, "its compiled code cannot be saved", hint))
            return
        if not wait_for("local", search.seconds_left) and not number and not search.stop.is_set():
            hint = "That happens once after an install. Call again for a better answer."
            search.report(GaveUp(local.NAME, "it is still being compiled", hint))
        if search.seconds_left():
            with self._preparing:
                self._arrays = self._arrays or Arrays(self._model)
                local.load_kernel()
            self._walking.set()
            local.run(self._arrays, replace(search, seed=search.seed * search.cores + number))
