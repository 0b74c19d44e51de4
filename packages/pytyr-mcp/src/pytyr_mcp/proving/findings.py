"""The findings that go with a verdict."""

from mcp_shared.contract import Finding, InvalidInput
from mcp_shared.pddl import Task
from mcp_shared.processes import Limit


def refuse_durative_actions(task: Task) -> None:
    if durative := [action for action in task.actions.values() if action.timing]:
        raise InvalidInput(
            *(
                Finding.error(
                    "unsupported_feature",
                    f"{action.name} is a durative action, and pytyr does not plan with time.",
                    "Write it as an :action, or give the task to a temporal planner.",
                    **action.place.locate(),
                )
                for action in durative
            )
        )


def limit_reached(limit: Limit, max_states: int) -> Finding:
    if limit is Limit.STATES:
        message = f"The searches reached their limit of {max_states:,} states."
        return Finding.warning("state_limit", message, "Raise max_num_states.")
    if limit is Limit.MEMORY:
        message = "The searches ran out of memory."
        return Finding.warning("memory_limit", message, "Make the task smaller.")
    message = "The time limit was reached while searching."
    return Finding.warning("time_limit", message, "Raise max_time_seconds or num_threads.")


def threads_clamped(threads: int, cores: int) -> list[Finding]:
    message = f"num_threads was lowered from {threads} to {cores}, this call's cores."
    return [Finding.note("threads_clamped", message, path="num_threads")] if cores < threads else []


def not_proved_optimal(provable: bool, doubt: str) -> Finding:
    if not provable:
        hint = "Optimality is proved only for a metric to minimize that no action can lower."
    elif doubt:
        hint = f"pytyr's proofs do not count here, as {doubt}, and our exact search did not end."
    else:
        hint = "No optimal search settled the task."
    return Finding.warning("not_proved_optimal", "The plan is valid, but may not be best.", hint)


def doubted_denial(doubt: str) -> Finding:
    message = f"pytyr found no plan, but that is no proof here, as {doubt}."
    return Finding.warning("rounded_denial", message, "Our exact search did not end.")


def unconfirmed(search: str) -> Finding:
    return Finding.note(
        "unconfirmed",
        f"The {search} shows that there is no plan, but no second method agreed within the limits.",
        "Raise max_time_seconds and max_num_states to have it confirmed.",
    )


def discarded(search: str, why: str) -> Finding:
    message = f"The {search} was set aside, because {why.rstrip('.')}."
    return Finding.warning("search_discarded", message)


def no_search_left() -> Finding:
    message = "No search gave an answer that passed its check."
    return Finding.error("engine_failed", message, "The fault is the engine's, not your input's.")
