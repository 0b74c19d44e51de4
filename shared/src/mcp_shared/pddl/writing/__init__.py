"""The copy of a task that engines are given."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from mcp_shared.pddl.formulas import (
    And,
    Exists,
    Forall,
    Literal,
    Or,
    Update,
    Variable,
    conjuncts,
    fluents_in,
    fluents_read,
    literals_in,
    walk,
)
from mcp_shared.pddl.printing import group
from mcp_shared.pddl.task import Action, Kind, Task
from mcp_shared.pddl.writing.names import engine_name, engine_printer
from mcp_shared.pddl.writing.normalising import normalise
from mcp_shared.pddl.writing.problem import write_problem


@dataclass(frozen=True)
class EngineCopy:
    domain: str
    problem: str


def engine_copy(task: Task) -> EngineCopy:
    """Engines each refuse some harmless habit of real files; none refuses this text."""
    writer = _Writer(normalise(task), task.kind)
    return EngineCopy("\n".join(writer.domain()), writer.problem())


class _Writer:
    def __init__(self, task: Task, kind: Kind) -> None:
        self.task, self.kind = task, kind
        self.has_functions = bool(task.functions and (kind is not Kind.CLASSICAL or task.metric))
        self.print = engine_printer(task)
        self.constants = set(_terms_in_domain(task))

    def domain(self) -> Iterator[str]:
        task, spell = self.task, self.print
        yield "(define (domain task)"
        yield group(":requirements", *self._requirements())
        if task.types.parents:
            # Parents first: some readers take a type that they have not met for a child of object.
            ordered = sorted(task.types.parents, key=lambda name: len(task.types.ancestors(name)))
            yield group(
                ":types",
                *(f"{spell.type(t)} - {spell.type(task.types.parents[t][0])}" for t in ordered),
            )
        if constants := [Variable(n, (k,)) for n, k in task.objects.items() if n in self.constants]:
            yield group(":constants", *spell.variables(constants))
        yield group(
            ":predicates", *_signatures({spell.predicate(n): p for n, p in task.predicates.items()})
        )
        if self.has_functions:
            signatures = _signatures({spell.function(n): p for n, p in task.functions.items()})
            yield group(":functions", *(f"{each} - number" for each in signatures))
        for rule in task.rules:
            head = group(spell.predicate(rule.head.predicate), *spell.variables(rule.variables))
            yield group(":derived", head, spell.condition(rule.body))
        yield from map(self._action, task.actions.values())
        yield ")"

    def problem(self) -> str:
        task = replace(self.task, domain_name="task", problem_name="task")
        task = task if self.has_functions else replace(task, values={})
        return write_problem(task, self.constants, self.print)

    def _action(self, action: Action) -> str:
        spell, timing = self.print, action.timing
        opening = (
            engine_name(action.name),
            ":parameters",
            group(*spell.variables(action.parameters)),
        )
        if timing is None:
            needs = map(spell.condition, conjuncts(action.precondition))
            wishes = (spell.preference(each, is_timed=False) for each in action.preferences)
            precondition = group("and", *needs, *wishes)
            effect = group("and", *map(spell.effect, action.effects))
            return group(":action", *opening, ":precondition", precondition, ":effect", effect)
        times = {
            "at start": action.precondition,
            "over all": timing.over_all,
            "at end": timing.end_condition,
        }
        conditions = [
            group(t, spell.condition(part))
            for t, whole in times.items()
            for part in conjuncts(whole)
        ]
        conditions += map(spell.preference, action.preferences)
        effects = [spell.effect(each, "at start") for each in action.effects]
        effects += [spell.effect(each, "at end") for each in timing.end_effects]
        duration = timing.duration[0] if len(timing.duration) == 1 else And(timing.duration)
        return group(
            ":durative-action",
            *opening,
            *(":duration", spell.condition(duration)),
            *(":condition", group("and", *conditions)),
            *(":effect", group("and", *effects)),
        )

    def _requirements(self) -> list[str]:
        task = self.task
        parts = [part for condition in task.conditions for part in walk(condition)]
        literals = [part for part in parts if isinstance(part, Literal)]
        needed = {
            ":strips :typing": True,
            ":negative-preconditions": any(not each.positive for each in literals),
            ":equality": any(each.predicate == "=" for each in literals),
            ":adl": any(isinstance(part, Or | Exists | Forall) for part in parts),
            ":conditional-effects": not all(effect.is_plain for effect in task.effects),
            ":derived-predicates": bool(task.strata),
            ":action-costs": self.has_functions and self.kind is Kind.CLASSICAL,
            ":numeric-fluents": self.kind is not Kind.CLASSICAL,
            ":durative-actions :duration-inequalities": self.kind is Kind.TEMPORAL,
            ":timed-initial-literals": bool(task.timed),
            ":constraints :preferences": task.uses_pddl3,
        }
        return [requirement for requirement, is_needed in needed.items() if is_needed]


def _signatures(declared: Mapping[str, tuple[Variable, ...]]) -> list[str]:
    """Untyped, since the arguments are checked already and engines differ on how strictly to."""
    return [group(name, *(f"?x{i}" for i in range(len(each)))) for name, each in declared.items()]


def _terms_in_domain(task: Task) -> Iterator[str]:
    durations = (
        c for action in task.actions.values() if action.timing for c in action.timing.duration
    )
    _goal, *conditions = task.conditions
    for condition in (*conditions, *durations):
        yield from (term for each in literals_in(condition) for term in each.terms)
        yield from (term for each in fluents_read(condition) for term in each.terms)
    for effect in task.effects:
        change = effect.change
        if isinstance(change, Update):
            yield from (
                t for each in (change.fluent, *fluents_in(change.amount)) for t in each.terms
            )
        else:
            yield from change.terms
