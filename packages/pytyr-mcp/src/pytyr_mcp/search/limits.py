"""The tasks that pytyr cannot take."""

from mcp_shared.contract import Finding, InvalidInput
from mcp_shared.pddl import Kind, Task


def refuse_durative_actions(task: Task) -> None:
    if task.kind is Kind.TEMPORAL:
        raise InvalidInput(
            *(
                Finding.error(
                    "unsupported_feature",
                    f"{action.name} is a durative action, and pytyr does not plan with time.",
                    "Write it as an :action, or give the task to a temporal planner.",
                    **action.place.locate(),
                )
                for action in task.actions.values()
                if action.timing
            )
        )
