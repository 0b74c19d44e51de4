import random

from pddl_mcp.engines.fast_downward.pruning import Operator, usable_operators


def operators_of_plans(start, goal, operators):
    """By brute force, the operators that some plan uses."""
    edges, pending, seen = [], [start], {start}
    while pending:
        state = pending.pop()
        for number, operator in enumerate(operators):
            if operator.needs.items() <= dict(enumerate(state)).items():
                after = tuple(operator.sets.get(v, value) for v, value in enumerate(state))
                edges.append((state, number, after))
                pending += {after} - seen
                seen.add(after)
    alive = {state for state in seen if goal.items() <= dict(enumerate(state)).items()}
    while more := {before for before, _, after in edges if after in alive} - alive:
        alive |= more
    return {number for _, number, after in edges if after in alive}


def test_a_step_into_a_dead_end_is_dropped():
    spend_on_the_goal = Operator({0: 0}, {0: 1, 1: 1})
    squander = Operator({0: 0, 1: 0}, {0: 1})
    assert usable_operators([2, 2], {0: 0, 1: 0}, {1: 1}, [spend_on_the_goal, squander]) == [0]


def test_no_operator_of_any_plan_is_dropped():
    dropped_from_solvable_tasks = 0
    for seed in range(1500):
        draw = random.Random(seed)
        sizes = [draw.randint(2, 3) for _ in range(5)]

        def assignment(least, most, draw=draw, sizes=sizes):
            chosen = draw.sample(range(5), draw.randint(least, most))
            return {variable: draw.randrange(sizes[variable]) for variable in chosen}

        operators = [Operator(assignment(0, 3), assignment(1, 2)) for _ in range(10)]
        start, goal = dict(sorted(assignment(5, 5).items())), assignment(1, 3)
        kept = usable_operators(sizes, start, goal, operators)
        needed = operators_of_plans(tuple(start.values()), goal, operators)
        assert needed <= set(kept), seed
        dropped_from_solvable_tasks += bool(needed) and len(kept) < len(operators)
    assert dropped_from_solvable_tasks > 100
