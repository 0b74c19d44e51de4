"""The configurations of Fast Downward that race."""

from dataclasses import dataclass

from pddl_mcp.engines.race import Shares

# Translation can add either to a task whose PDDL has neither.
AXIOMS = "axioms"
CONDITIONAL_EFFECTS = "conditional effects"


@dataclass(frozen=True)
class Configuration:
    method: str
    option: str
    shares: Shares
    complete: bool = True
    admissible: bool = False
    supports: frozenset[str] = frozenset({AXIOMS, CONDITIONAL_EFFECTS})


def _in_steps(heuristic: str) -> str:
    return f"eval_modify_costs({heuristic},cost_type=one)"


_LANDMARKS = _in_steps("landmark_sum(lm_reasonable_orders_hps(lm_rhw()),pref=false)")
_ABSTRACTION = (
    "merge_and_shrink(merge_strategy=merge_sccs(order_of_sccs=topological,merge_selector="
    "score_based_filtering(scoring_functions=[goal_relevance(),dfp(),total_order()])),"
    "shrink_strategy=shrink_bisimulation(greedy=false),"
    "label_reduction=exact(before_shrinking=true,before_merging=false),"
    "max_states=20000,threshold_before_merge=1,main_loop_max_time=1)"
)

LAMA = Configuration(
    "lama-first",
    f"let(lm,{_LANDMARKS},let(ff,{_in_steps('ff()')},"
    "lazy_greedy([ff,lm],preferred=[ff,lm],cost_type=one)))",
    Shares(seeking=5),
)
BLIND = Configuration("A* blind", "astar(blind())", Shares(1.5, 2), admissible=True)
LM_CUT = Configuration(
    "A* LM-cut", "astar(lmcut())", Shares(0, 5), admissible=True, supports=frozenset()
)
PORTFOLIO = (
    LAMA,
    LM_CUT,
    BLIND,
    Configuration(
        "A* pattern databases",
        "astar(ipdb(max_time=0.5))",
        Shares(0.2, 2),
        admissible=True,
        supports=frozenset(),
    ),
    Configuration(
        "A* merge-and-shrink",
        f"astar({_ABSTRACTION})",
        Shares(0.2, 1.5),
        admissible=True,
        supports=frozenset({CONDITIONAL_EFFECTS}),
    ),
)
