"""The words that go with a verdict."""

from mcp_shared.contract import Finding
from pytyr_mcp.search.status import Status

_ENGINE_AT_FAULT = "The fault is the engine's, not your input's."
_AVOID_ROUNDING = "Scale the quantities to whole numbers below 2^53, without division."


def limit_reached(limit: Status, max_states: int) -> Finding:
    if limit is Status.OUT_OF_STATES:
        message = f"The searches reached their limit of {max_states:,} states."
        return Finding.warning("state_limit", message, "Raise max_num_states.")
    if limit is Status.OUT_OF_MEMORY:
        message = "The searches ran out of memory."
        return Finding.warning("memory_limit", message, "Make the task smaller.")
    message = "The time limit was reached while searching."
    return Finding.warning("time_limit", message, "Raise max_time_seconds or num_threads.")


def threads_clamped(threads: int, cores: int) -> list[Finding]:
    message = f"num_threads was lowered from {threads} to {cores}, this call's cores."
    return [Finding.note("threads_clamped", message, path="num_threads")] if cores < threads else []


def not_proved_optimal(provable: bool) -> Finding:
    hint = (
        "No optimal search settled the task."
        if provable
        else "Optimality is proved only for a metric to minimize that no action can lower."
    )
    return Finding.warning("not_proved_optimal", "The plan is valid, but may not be best.", hint)


def rounded_optimum() -> Finding:
    message = "The plan is valid, but pytyr rounds this task's numbers and may miss a cheaper one."
    return Finding.warning("not_proved_optimal", message, _AVOID_ROUNDING)


def rounded_denial() -> Finding:
    message = "pytyr found no plan, but it rounds this task's numbers, and no exact method ended."
    return Finding.warning("rounded_denial", message, _AVOID_ROUNDING)


def engine_reason(status: Status, states: int) -> str:
    if status is Status.UNSOLVABLE:
        return "The goal is out of reach even if no action ever made a fact false."
    return f"A complete search met {states:,} states, and none of them leads to the goal."


def unconfirmed() -> Finding:
    return Finding.note(
        "unconfirmed",
        "One complete search found no plan, but no second method finished within the limits.",
        "Raise max_time_seconds and max_num_states to have it confirmed.",
    )


def unseconded() -> Finding:
    message = "An exact method shows that there is no plan, but none of pytyr's searches agrees."
    return Finding.note("unconfirmed", message, _AVOID_ROUNDING)


def discarded(search: str, why: str) -> Finding:
    message = f"The {search} was set aside, because {why.rstrip('.')}."
    return Finding.warning("search_discarded", message)


def no_search_left() -> Finding:
    message = "No search gave an answer that passed its check."
    return Finding.error("engine_failed", message, _ENGINE_AT_FAULT)
