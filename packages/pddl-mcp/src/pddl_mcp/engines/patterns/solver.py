"""Z3, asked which operators of a sequence to run, and how often."""

import re
from collections.abc import Iterable

from pddl_mcp.engines.patterns.encoding import Encoding, Numbers, Truth, text
from pddl_mcp.engines.patterns.operators import Operator, Valuation

Runs = list[tuple[Operator, int]]

_NOT_ZERO = re.compile(r"\((\w+) (true|[1-9]\d*)\)")


class Solver:
    """It speaks SMT-LIB, which is many times faster than building terms through Z3's classes."""

    def __init__(self, state: Valuation, numbers: Numbers) -> None:
        import z3  # only here, or it would slow the start and the calls that do not need it

        self._context, self._evaluate = z3.Context(), z3.Z3_eval_smtlib2_string
        self.encoding = Encoding(state, numbers)
        self._send("(set-option :smt.relevancy 0)")

    @property
    def spent(self) -> int:
        """The units of work so far, in reading and in search."""
        return int(re.sub(r"\D", "", self._send("(get-info :rlimit)")))

    def extend(self, operators: Iterable[Operator]) -> None:
        for operator in operators:
            self.encoding.offer(operator)
        self._send(*self.encoding.commands)
        self.encoding.commands.clear()

    def find(self, goals: Iterable[Truth], effort: int) -> Runs | None:
        """None if there is no way, or none was found in `effort` of Z3's own units of work."""
        goals = list(goals)
        if False in goals:
            return None
        self._send("(push)", *(f"(assert {text(goal)})" for goal in goals))
        answer = self._send(f"(set-option :rlimit {effort}) (check-sat) (set-option :rlimit 0)")
        runs = self._model() if answer.strip() == "sat" else None
        self._send("(pop)")
        return runs

    def _model(self) -> Runs:
        counts = self.encoding.counts
        names = " ".join(name for _, name in counts)
        chosen = dict(_NOT_ZERO.findall(self._send(f"(get-value ({names}))"))) if names else {}
        return [
            (operator, 1 if chosen[name] == "true" else int(chosen[name]))
            for operator, name in counts
            if name in chosen
        ]

    def _send(self, *commands: str) -> str:
        return str(self._evaluate(self._context.ref(), "\n".join(commands)))
