"""Repairs that touch one case and not the rule: an exception, an open shift, one more person.

Each is a patch of the spec, and is offered only once the patched spec has a checked answer.
"""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace
from itertools import islice
from typing import Any, Literal

from mcp_shared.contract import InvalidInput
from solver_mcp.diagnosis.additions import additions, unused
from solver_mcp.diagnosis.exemptions import exempting, literal
from solver_mcp.diagnosis.trials import Trials
from solver_mcp.inputs import SpecRequest
from solver_mcp.levels import Level
from solver_mcp.primitives.base import Placement, Rule
from solver_mcp.results import LocalRepair, PatchStep, name_some
from solver_mcp.score import RuleScore, Scoring, score
from solver_mcp.spec import Problem
from solver_mcp.spec.json_text import load_json
from solver_mcp.spec.reader import read_content

_MOST_EXCEPTIONS = 10
_MOST_LEFT_OPEN = 50
_ADDITIONS_TRIED = 3


class LocalRepairs:
    def __init__(self, trials: Trials, spec: SpecRequest, *, is_refuted: bool) -> None:
        self._trials, self._problem = trials, trials.problem
        self._content, self._attachments = load_json(spec.text), spec.attachments
        self._hard = [rule for rule in self._problem.rules if rule.level is Level.HARD]
        self._is_refuted = is_refuted

    def least_breaking(
        self, rule: Rule, near: Sequence[Placement], share: float
    ) -> Sequence[Placement] | None:
        """An answer that meets every other hard rule, and breaks this one little."""
        if not rule.path.startswith("constraints"):
            return None
        lenient = rule.with_fields(rule.fields.model_copy(update={"level": "MEDIUM", "weight": 1}))
        problem = self._trials.with_rules([lenient if x is rule else x for x in self._hard])
        best = self._trials.best_of(problem, near, share, must_cost=self._is_refuted)
        return best.placements if best else None

    def exempt(self, witness: Sequence[Placement]) -> LocalRepair | None:
        """Spares all that `witness` breaks."""
        problem = self._trials.with_rules(self._hard)
        broken = score(problem, problem.place(problem.choice_of(witness))).broken
        if not 0 < sum(len(scored.matches) for scored in broken) <= _MOST_EXCEPTIONS:
            return None
        if not all(scored.rule.path.startswith("constraints") for scored in broken):
            return None
        patch = [
            PatchStep(path=f"/{x.rule.path.replace('[', '/').rstrip(']')}/{field}", value=source)
            for x in broken
            for field, source in exempting(x.rule, x.matches).items()
        ]
        text = f"Make an exception {', and '.join(map(_exception_in_words, broken))}."
        return self._checked("exempt", text, patch, witness)

    def leave_open(self, near: Sequence[Placement], share: float) -> LocalRepair | None:
        if self._problem.data.allow_unassigned:  # then a rule forbids it, and can be exempted
            return None
        taken = {rule.id for rule in self._problem.rules}
        allow = PatchStep(path="/allowUnassigned", value=True)
        few = {"id": unused("few left open", taken), "type": "unassigned"}
        price = PatchStep(path="/constraints/-", value=few)
        with suppress(InvalidInput):
            problem = self._patched([allow, price], also=few["id"])
            if best := self._trials.best_of(problem, near, share, must_cost=self._is_refuted):
                names = [entity["id"] for entity in problem.unassigned(best.placements)]
                rest = {"id": unused("no others left open", taken), "type": "unassigned"}
                rest |= {"level": "HARD", "filter": f"!(entity.id in {literal(names)})"}
                patch = [allow, PatchStep(path="/constraints/-", value=rest)]
                if 0 < len(names) <= _MOST_LEFT_OPEN:
                    text = f"Leave {name_some(names)} unassigned."
                    patch += [price] * (len(names) > 1)
                    return self._checked("leave_open", text, patch, best.placements)
        return None

    def add_one(self, near: Scoring, share: float) -> LocalRepair | None:
        likeliest = additions(self._problem, self._content, self._trials.grounding.model, near)
        for name, patch in islice(likeliest, _ADDITIONS_TRIED):
            with suppress(InvalidInput):  # as where a table has no row for it
                if self._trials.best_of(self._patched([patch]), near.placements, share):
                    text = f"Add one more {name}, with the same attributes."
                    return LocalRepair(kind="add_one", text=text, patch=[patch])
        return None

    def _checked(
        self,
        kind: Literal["exempt", "leave_open"],
        text: str,
        patch: list[PatchStep],
        witness: Sequence[Placement],
    ) -> LocalRepair | None:
        with suppress(InvalidInput):
            problem = self._patched(patch)
            placements = problem.place(problem.choice_of(witness))
            if patch and problem.admits(placements) and not score(problem, placements).broken:
                return LocalRepair(kind=kind, text=text, patch=patch)
        return None

    def _patched(self, patch: Sequence[PatchStep], also: str | None = None) -> Problem:
        """With its hard rules only, and `also`."""
        content = {"constraints": [], **{x: y for x, y in self._content.items() if y is not None}}
        for step in patch:
            keys = [x.replace("~1", "/").replace("~0", "~") for x in step.path.split("/")[1:]]
            content = _added(content, keys, load_json(json.dumps(step.value)))
        problem = read_content(content, self._attachments)
        return replace(
            problem, rules=[x for x in problem.rules if x.level is Level.HARD or x.id == also]
        )


def _added(content: Any, keys: Sequence[str], value: Any) -> Any:
    if not keys:
        return value
    if isinstance(content, Mapping):
        return {**content, keys[0]: _added(content.get(keys[0]), keys[1:], value)}
    if keys[0] == "-":
        return [*content, value]
    content = copy(content)
    content[int(keys[0])] = _added(content[int(keys[0])], keys[1:], value)
    return content


def _exception_in_words(scored: RuleScore) -> str:
    return f'to "{scored.rule.id}" so that {"; ".join(map(scored.rule.in_words, scored.matches))}'
