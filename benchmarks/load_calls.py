"""The calls of the load test. Each has an answer of its own, so that a swapped reply shows."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

SECONDS = 280
"""Each call's limit. A cancel that went unheeded leaves its job running, to be found as a stray."""

ROADS = """(define (domain roads) (:predicates (at ?p) (road ?p ?q))
  (:action go :parameters (?p ?q) :precondition (and (at ?p) (road ?p ?q))
    :effect (and (not (at ?p)) (at ?q))))"""
LAMPS = """(define (domain lamps) (:requirements :adl) (:predicates (lit ?l))
  (:action flip :parameters (?a ?b) :precondition (not (= ?a ?b))
    :effect (and (when (lit ?a) (not (lit ?a))) (when (not (lit ?a)) (lit ?a))
                 (when (lit ?b) (not (lit ?b))) (when (not (lit ?b)) (lit ?b)))))"""

Kind = Literal["good", "malformed", "cancelled"]


@dataclass(frozen=True)
class Call:
    kind: Kind
    server: str
    tool: str
    arguments: dict[str, Any]
    is_right: Callable[[dict[str, Any]], bool]


def mixed_calls(count: int, folder: Path) -> list[Call]:
    """For the three servers in turn. A tenth are malformed, and a tenth are to be cancelled."""
    kinds: list[Kind] = ["malformed", "cancelled"]
    kinds += ["good"] * 8
    makers = _pddl, _pytyr, _solver
    calls = [makers[n % 3](kinds[n % 10], n, folder) for n in range(count)]
    random.Random(0).shuffle(calls)
    return calls


def _task(kind: Kind, number: int) -> tuple[str, str, list[str]]:
    """A domain, a problem and its one shortest plan."""
    if kind == "cancelled":  # lamps flip in pairs, so one alone can never be lit
        lamps = [f"l{i}" for i in range(40)]
        dark = " ".join(f"(not (lit {lamp}))" for lamp in lamps[1:])
        body = f"(:objects {' '.join(lamps)}) (:init) (:goal (and (lit l0) {dark}))"
        return LAMPS, f"(define (problem p) (:domain lamps) {body})", []
    places = [f"c{number}-{i}" for i in range(2 + number % 7)]
    legs = [f"{a} {b}" for a, b in zip(places, places[1:], strict=False)]  # noqa: RUF007
    roads = " ".join(f"(road {leg})" for leg in legs)
    body = (
        f"(:objects {' '.join(places)}) (:init (at {places[0]}) {roads}) (:goal (at {places[-1]}))"
    )
    problem = f"(define (problem p) (:domain roads) {body})"
    return ROADS, problem[:-9] if kind == "malformed" else problem, [f"(go {leg})" for leg in legs]


def _call(
    kind: Kind,
    number: int,
    target: tuple[str, str],
    arguments: dict[str, Any],
    has_answer: Callable[[dict[str, Any]], bool],
) -> Call:
    if kind != "malformed":
        return Call(kind, *target, arguments, lambda got: got["verified"] and has_answer(got))
    if number % 20:  # the others have well-formed arguments, and a fault in the task
        arguments = dict.fromkeys(arguments, [[number]])  # noqa: RUF024
    return Call(kind, *target, arguments, lambda got: got["outcome"] == "invalid_input")


def _steps(plan: str | None) -> list[str]:
    return [line for line in (plan or "").splitlines() if line.startswith("(")]


def _pddl(kind: Kind, number: int, _: Path) -> Call:
    domain, problem, plan = _task(kind, number)
    arguments = {"task": {"domain": domain, "problem": problem, "time_limit": SECONDS}}
    target = "pddl-mcp", "generate_plan"
    return _call(kind, number, target, arguments, lambda got: _steps(got["plan_content"]) == plan)


def _pytyr(kind: Kind, number: int, folder: Path) -> Call:
    *texts, plan = _task(kind, number)
    arguments: dict[str, Any] = {"output_dir": f"proof-{number}", "include_plans": True}
    arguments |= {"max_time_seconds": SECONDS, "max_num_states": 10**9}
    for part, text in zip(("domain", "problem"), texts, strict=True):
        (file := folder / f"{part}-{number}.pddl").write_text(text)
        arguments[f"{part}_file"] = str(file)
    target = "pytyr-mcp", "tyr.planning.prove_solvability"
    return _call(kind, number, target, arguments, lambda got: _steps(got["plan"]) == plan)


def _solver(kind: Kind, number: int, _: Path) -> Call:
    wanted = {f"e{number}-{i}": f"v{(number + i) % 5}" for i in range(4)}
    rule = "entity.attrs.wants ==" + ("" if kind == "malformed" else " value.id")
    spec = {
        "entities": [{"id": name, "attrs": {"wants": value}} for name, value in wanted.items()],
        "values": [{"id": f"v{i}"} for i in range(5)],
        "constraints": [{"id": "wish", "type": "require", "when": rule}],
    }
    arguments = {"spec": _halving() if kind == "cancelled" else spec, "timeLimitSeconds": SECONDS}
    target = "solver-mcp", "solve"
    return _call(kind, number, target, arguments, lambda got: got["assignments"] == wanted)


def _halving() -> dict[str, Any]:
    """Halve six sums of 50 numbers at once, which takes any exact solver hours."""
    draw = random.Random(0)
    rows = [[draw.randrange(100) for _ in range(6)] for _ in range(50)]
    rules = [
        {"id": f"half{k}", "type": "group_sum", "groupBy": "value.id"}
        | {"sumExpr": f"entity.attrs.sizes[{k}]", "max": (sum(column) + 1) // 2}
        for k, column in enumerate(zip(*rows, strict=True))
    ]
    entities = [{"id": f"e{i}", "attrs": {"sizes": row}} for i, row in enumerate(rows)]
    return {"entities": entities, "values": [{"id": "a"}, {"id": "b"}], "constraints": rules}
