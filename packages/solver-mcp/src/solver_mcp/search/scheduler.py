"""Which engine runs on which core, and when. It knows engines by their roles alone."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from solver_mcp.engines.context import Found, GaveUp, Report, SearchContext, Started
from solver_mcp.engines.engine import Engine, Role
from solver_mcp.engines.interpreted import InterpretedSearch
from solver_mcp.engines.kernel_cache import ask_for, can_be_saved, failure_of, is_compiled, wait_for
from solver_mcp.model import Model

_SHARE_BEFORE_DOUBT = 0.3
_SHARES_FOR_A_START = 0.15, 0.6
_LARGE = 1000
"""The general search is weak here, so the start gets the greater share."""
_WORTH_A_START = 30, 200
"""From this many entities on, one general search starts from a specialised one's; then all."""


class Scheduler:
    """Half the cores run a heuristic. The rest join them when the exact engines have ended."""

    def __init__(self, model: Model, search: SearchContext, engines: Sequence[Engine]) -> None:
        self._model = model
        engines = [each for each in engines if each.chooses_starts == bool(model.project)]
        objections = {engine: engine.objections(model) for engine in engines}
        self._accepted = [engine for engine in engines if not objections[engine]]
        self._starters = [
            engine for engine, own in objections.items() if own and all(x.can_start for x in own)
        ]
        self._proof_over, self._under_way = threading.Event(), threading.Event()
        is_ready = any(self._is_ready(x, search) for x in self._with(Role.GENERAL)[:1])
        self._search = replace(search, heuristic=self._under_way if is_ready else None)

    def threads(self) -> list[Callable[[], None]]:
        cores = range(max(1, self._search.cores))
        return [self._prove, *(partial(self._improve, core) for core in cores)]

    def challenge(self, seconds: float) -> None:
        """A short local search from the incumbent, heedless of what is said to be proved."""
        search = replace(self._search, is_proved=lambda _: False, start=self._search.incumbent())
        ready = (x for x in self._with(Role.GENERAL) if self._is_ready(x, search))
        engine = next(ready, InterpretedSearch())
        engine.prepare(self._model)
        deadline = min(search.deadline, search.clock() + seconds)
        engine.run(self._model, replace(search, deadline=deadline))

    def _with(self, role: Role) -> list[Engine]:
        return [engine for engine in self._accepted if engine.role is role]

    def _is_ready(self, engine: Engine, search: SearchContext) -> bool:
        fits = engine.bytes_per_core(self._model) <= search.memory_bytes
        return fits and (not engine.kernel or is_compiled(engine.kernel))

    def _prove(self) -> None:
        search = replace(self._search, cores=max(1, (self._search.cores + 1) // 2))
        try:
            # All get their turn: one that has searched everything may have rounded.
            endings = [engine.run(self._model, search) for engine in self._with(Role.EXACT)]
            if any(endings):
                search.stop.set()
        finally:
            self._proof_over.set()
        for engine in self._with(Role.REFUTATION):
            search.stop.wait(_SHARE_BEFORE_DOUBT * search.seconds_left())
            if not search.is_refuted():
                engine.run(self._model, search)

    def _improve(self, core: int) -> None:
        search = replace(self._search, seed=self._search.seed * self._search.cores + core)
        if core and 2 * core >= search.cores:
            self._proof_over.wait()
        else:
            search.stop.wait(max((x.head_start(self._model) for x in self._accepted), default=0))
        for engine in self._with(Role.SPECIALISED)[:1]:
            if engine.kernel and (failed := _failed(engine.name, engine.kernel)):
                search.report(failed)
            # It reports feasible answers only, and there may be none.
            patience = search.share(min(1, engine.patience * (1 + bool(core))))
            self._run(engine, search.until(partial(_is_in_doubt, patience)))
            self._run_general(search.until(search.is_feasible), core)
            self._run(engine, search)
        if self._starters and not search.start and self._model.entities >= _WORTH_A_START[core % 2]:
            search = replace(search, start=self._start_by(self._starters[0], search))
        self._run_general(search, core)

    def _start_by(self, engine: Engine, search: SearchContext) -> Sequence[int] | None:
        """Its last answer, which may break the rules that it ignores."""
        finds: list[Sequence[int]] = []

        def report(news: Report) -> None:
            if isinstance(news, Found):
                finds[:] = [news.choice]
            search.report(news)

        is_compilable = any(each.kernel for each in self._with(Role.GENERAL))
        size = self._model.entities if is_compilable else _LARGE
        share = search.share(float(np.interp(size, (0, _LARGE), _SHARES_FOR_A_START)))
        self._run(engine, replace(share, report=report).until(search.is_refuted))
        return finds[0] if finds else None

    def _run_general(self, search: SearchContext, core: int) -> None:
        """Without a kernel, an engine holds the interpreter: one core is all that it can use."""
        engine, *others = self._with(Role.GENERAL)
        if not search.seconds_left() or (core and not engine.kernel):
            return
        if (kernel := engine.kernel) and not is_compiled(kernel) and not core:
            ask_for(kernel)
            for stand_in in [each for each in others if not each.kernel][:1]:
                self._run(stand_in, search.until(partial(is_compiled, kernel)))
                search = replace(search, start=self._search.start and search.incumbent())
        if obstacle := self._obstacle(engine, search, core):
            if not core and not search.stop.is_set() and not search.is_moot():
                search.report(obstacle)
        else:
            self._run(engine, search)

    def _obstacle(self, engine: Engine, search: SearchContext, core: int) -> GaveUp | None:
        if (core + 1) * engine.bytes_per_core(self._model) > search.memory_bytes:
            return GaveUp(engine.name, "it would not fit the memory limit")
        if not engine.kernel or wait_for(engine.kernel, search.seconds_left):
            return None
        if failed := _failed(engine.name, engine.kernel):
            return failed
        if can_be_saved(engine.kernel):
            hint = "That happens once after an install. Call again for a better answer."
            return GaveUp(engine.name, "it is still being compiled", hint)
        hint = "Set SOLVER_MCP_CACHE_DIR to a writable folder."
        return GaveUp(engine.name, "its compiled code cannot be saved", hint)

    def _run(self, engine: Engine, search: SearchContext) -> None:
        if search.seconds_left():
            engine.prepare(self._model)
        self._under_way.set()
        if search.seconds_left():
            search.report(Started(engine.name))
            engine.run(self._model, search)


def _failed(engine: str, kernel: str) -> GaveUp | None:
    if is_compiled(kernel) or not (failure := failure_of(kernel)):
        return None
    hint = "Run `solver-mcp compile` to see the whole error."
    return GaveUp(engine, f"it could not be compiled ({failure})", hint)


def _is_in_doubt(patience: SearchContext) -> bool:
    return patience.is_refuted() or not (patience.seconds_left() or patience.is_feasible())
