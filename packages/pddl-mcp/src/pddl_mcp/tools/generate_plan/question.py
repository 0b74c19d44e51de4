"""What a planning request asks: a task, and the steps that its plan must and must not have."""

from fractions import Fraction

from mcp_shared.pddl import Replay, read_task, replay
from mcp_shared.pddl.analysis.relaxation import idle_actions
from mcp_shared.pddl.formulas import whole
from pddl_mcp.compilations.patterns import with_rules
from pddl_mcp.compilations.stability import starting_after
from pddl_mcp.questions.reading import read_rules
from pddl_mcp.tools.generate_plan.schema import PlanRequest

_REACHABILITY_EFFORT = 1000


class Question:
    def __init__(self, request: PlanRequest) -> None:
        task, self.warnings = read_task(request.domain, request.problem)
        self.rules = read_rules(task, request.require, request.forbid, request.within)
        self.resumes_at = whole(Fraction(request.old_plan.resumes_at)) if request.old_plan else 0
        if not request.old_plan:  # there an action may be idle because its work is done
            self.warnings += idle_actions(task, _REACHABILITY_EFFORT)
        self.task = starting_after(task, self.resumes_at) if self.resumes_at else task
        self.compiled = with_rules(self.task, self.rules)
        """What is searched."""

    def checked(self, run: Replay) -> Replay:
        """A plan of the compiled task, replayed on the task itself and held to the rules."""
        if not self.rules:
            return run
        own = replay(self.task, run.plan)
        if not own.valid or not all(rule.is_kept_by(run.plan) for rule in self.rules):
            raise RuntimeError("A plan of the compiled task fails on the task itself.")
        return own
