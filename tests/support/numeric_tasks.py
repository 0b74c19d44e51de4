"""Seeded numeric tasks with the features on which planners go wrong, and their true verdicts."""

import random
from itertools import islice

from mcp_shared.pddl.formulas import fluents_in
from mcp_shared.pddl.simulation.successors import Inexact, reachable_states

FEATURES = (
    "aliased", "quantified", "repeated", "conditional", "growing", "dividing", "large", "decimal",
    "missing", "cost read", "cost decreased", "nested", "derived", "assigned", "linear",
)  # fmt: skip
_BASES = (10**6, 10**8 - 5000, 10**9, 10**11 - 5000, 10**17)  # on both sides of engines' limits


class NumericTask:
    """Each has a few of the FEATURES. Most have a clock, which keeps their space finite."""

    def __init__(self, seed):
        self.random = pick = random.Random(seed)
        self.features = set(pick.sample(FEATURES, pick.randint(1, 4)))
        self.base = pick.choice(_BASES) if "large" in self.features else 0
        self.decimals = pick.choice([1, 3, 9]) if "decimal" in self.features else 0
        self.has_clock = pick.random() < 0.7 or "cost decreased" in self.features
        rule = f"(:derived (full ?q - thing) {self._comparison(['?q'])})"
        domain = f"""(define (domain d) (:requirements :adl :numeric-fluents :derived-predicates)
          (:types thing) (:constants a b - thing)
          (:predicates (flag) (red ?x - thing) (link ?x ?y - thing) (full ?x - thing))
          (:functions (total-cost) (spent) (clock) (sum) (level ?x - thing) (size ?x - thing))
          {rule if "derived" in self.features else ""}
          {" ".join(self._action(number) for number in range(3))})"""
        values = [f"(= (level {x}) {self._number(0, 2, self.base)})" for x in "ab"]
        values += [f"(= (size {x}) {self._number(1, 3)})" for x in "ab"]
        if "missing" in self.features:
            values.pop(pick.randrange(4))
        metric = pick.choice(
            ["(total-cost)"] * 3 + ["(spent)", "(+ (total-cost) (* 2 (spent)))", ""]
        )
        goal = " ".join(self._condition(["a", "b"]) for _ in range(pick.randint(1, 2)))
        problem = f"""(define (problem p) (:domain d)
          (:init (red a) (link a b) (link b {pick.choice("aab")}) {" ".join(values)} (= (clock) 0)
            (= (sum) {self._number(0, 1, self.base)}) (= (total-cost) {pick.choice([0, 0, 2])})
            (= (spent) 0))
          (:goal (and (flag) {goal})) {metric and f"(:metric minimize {metric})"})"""
        self.texts = [domain, problem]

    def _has(self, feature, chance=0.5):
        return feature in self.features and self.random.random() < chance

    def _number(self, low, high, base=0):
        whole, part = divmod(self.random.randint(low, high), 10**self.decimals)
        return f"{base + whole}.{part:0{self.decimals}}" if self.decimals else str(base + whole)

    def _fluent(self, terms):
        return self.random.choice(["(sum)", *[f"(level {self.random.choice(terms)})"] * 2])

    def _amount(self, terms):
        if self._has("growing"):
            return self.random.choice([self._fluent(terms), f"(* {self._fluent(terms)} 1000000)"])
        if self._has("dividing"):
            return f"(/ (size {self.random.choice(terms)}) 3)"
        return self.random.choice([self._number(1, 3), f"(size {self.random.choice(terms)})"])

    def _comparison(self, terms):
        operator = self.random.choice(["<", "<=", "=", ">=", ">=", ">"])
        if self._has("cost read", 0.4):
            return f"({operator} (total-cost) {self.random.randint(1, 4)})"
        if self._has("linear"):
            gap = f"(- {self._fluent(terms)} {self._fluent(terms)})"
            return f"({operator} (* 2 {gap}) {self._number(0, 4)})"
        bound = self.random.choice([self._number(1, 5, self.base)] * 3 + [self._fluent(terms)])
        return f"({operator} {self._fluent(terms)} {bound})"

    def _condition(self, terms):
        if self._has("derived", 0.4):
            return self.random.choice(["(full {})", "(not (full {}))"]).format(terms[0])
        if self._has("nested"):
            return self.random.choice(
                [
                    f"(not {self._comparison(terms)})",
                    f"(or (red {terms[-1]}) {self._comparison(terms)})",
                    f"(forall (?q - thing) {self._comparison(['?q'])})",
                    f"(exists (?q - thing) {self._comparison(['?q'])})",
                ]
            )
        return self._comparison(terms)

    def _update(self, fluent, terms):
        if self._has("assigned", 0.3):
            return f"(assign {fluent} {self._number(0, 4, self.base)})"
        if self._has("growing", 0.2):
            return f"(scale-up {fluent} 1000000)"
        operator = self.random.choice(["increase", "increase", "decrease"])
        update = f"({operator} {fluent} {self._amount(terms)})"
        when = self.random.choice([f"(red {terms[0]})", self._condition(terms)])
        return f"(when {when} {update})" if self._has("conditional") else update

    def _action(self, number):
        pick, terms = self.random, ["?x", "?y"]
        target = self._fluent(["?x"])
        needs = [self._condition(terms)] * (pick.random() < 0.5)
        literal = (
            pick.choice(["(red ?y)", "(not (red ?x))", "(not (flag))"]) if number else "(flag)"
        )
        effects = [literal, self._update(target, terms)]
        if self._has("aliased", 0.7):
            needs.append(pick.choice(["", "(not (= ?x ?y))", "(link ?x ?y)"]))
            effects.append(self._update("(level ?y)", terms))
        if self._has("repeated"):
            effects.append(self._update(pick.choice([target, "(total-cost)"]), terms))
        if self._has("quantified"):
            each = self._update(pick.choice(["(level ?e)", "(level ?e)", "(sum)"]), ["?e"])
            effects[1] = f"(forall (?e - thing) {each})"
        price = pick.choice([0, 1, 2, 5, "(size ?y)"])
        cost = f"({'decrease' if self._has('cost decreased') else 'increase'} (total-cost) {price})"
        effects.append(f"(when (red ?x) {cost})" if self._has("conditional", 0.3) else cost)
        effects.append(f"(increase (spent) {pick.randint(0, 2)})")
        if self.has_clock:
            needs.append("(< (clock) 3)")
            effects.append("(increase (clock) 1)")
        else:
            needs += [f"(< {target} {self._number(5, 5, self.base)})"]
            needs += [f"(> {target} {self._number(0, 0, self.base - 1 if self.base else 0)})"]
        return f"""(:action act{number} :parameters (?x ?y - thing)
          :precondition (and {" ".join(needs)}) :effect (and {" ".join(effects)}))"""


def least_cost(task, most_states=1500):
    """By a look at every state, with the metric as part of it. None if there is no plan, and
    Ellipsis if the states are too many."""
    tracked = [each.function for each in fluents_in(task.metric.quantity)] if task.metric else []
    states = reachable_states(task, tracked)
    try:
        costs = [
            state.value(task.metric.quantity, {}) if task.metric else len(plan)
            for plan, state in islice(states, most_states)
            if state.holds(task.goal, {})
        ]
        return ... if next(states, None) else min(costs, default=None)
    except Inexact:
        return ...
