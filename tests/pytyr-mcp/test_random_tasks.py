"""Verdicts on random tasks, against a search over sets that shares nothing with the product."""

import heapq

from hypothesis import given, settings
from hypothesis import strategies as st

FACTS = "abcd"


def literals(names, least=0):
    return st.dictionaries(st.sampled_from(names), st.booleans(), min_size=least, max_size=3)


conditions = literals(FACTS + "z")  # z is derived
effects = st.tuples(st.just({}) | conditions, literals(FACTS, 1))
actions = st.tuples(conditions, st.lists(effects, min_size=1, max_size=2), st.integers(0, 3))


def cheapest(schemas, rule, start, goal):
    def holds(condition, state):
        return all(
            (holds(rule, state) if fact == "z" else fact in state) == truth
            for fact, truth in condition.items()
        )

    queue, seen = [(0, sorted(start))], []
    while queue:
        cost, state = heapq.heappop(queue)
        if holds(goal, state):
            return cost
        if state not in seen:
            seen.append(state)
            for needs, outcomes, price in schemas:
                fired = [x for when, then in outcomes if holds(when, state) for x in then.items()]
                kept = {fact for fact in state if (fact, False) not in fired}
                if holds(needs, state):
                    heapq.heappush(queue, (cost + price, sorted(kept | {f for f, t in fired if t})))
    return None


def text(condition):
    return f"(and {' '.join(f'({f})' if t else f'(not ({f}))' for f, t in condition.items())})"


def write(schemas, rule, start, goal):
    domain = f"""(define (domain d) (:requirements :adl :derived-predicates :action-costs)
      (:predicates (a) (b) (c) (d) (z)) (:functions (total-cost)) (:derived (z) {text(rule)})"""
    for number, (needs, outcomes, price) in enumerate(schemas):
        changes = " ".join(f"(when {text(when)} {text(then)})" for when, then in outcomes)
        domain += f"""(:action act{number} :parameters () :precondition {text(needs)}
          :effect (and {changes} (increase (total-cost) {price})))"""
    facts = " ".join(f"({fact})" for fact in sorted(start))
    problem = f"""(define (problem p) (:domain d) (:init {facts})
      (:goal {text(goal)}) (:metric minimize (total-cost)))"""
    return domain + ")", problem


@settings(max_examples=60)
@given(
    task=st.tuples(
        st.lists(actions, min_size=2, max_size=6),
        literals(FACTS, 1),
        st.sets(st.sampled_from(FACTS)),
        literals(FACTS + "z", 2),
    ),
    optimal=st.booleans(),
)
def test_every_verdict_on_a_small_task_is_true_and_verified(prove, task, optimal):
    cost, result = cheapest(*task), prove(*write(*task), optimal=optimal)
    expected = "unsolvable" if cost is None else "optimal" if optimal else "solved"
    assert (result["outcome"], result["verified"]) == (expected, True), result["findings"]
    if optimal:
        assert result["plan_cost"] == cost
