"""Small tasks with constraints, preferences and timed changes."""

import random

from mcp_shared.pddl.constraints import OPERATORS

ROADS = """(define (domain roads) (:requirements :adl :constraints :preferences)
  (:predicates (at ?p) (road ?a ?b))
  (:action go :parameters (?a ?b)
    :precondition (and (at ?a) (road ?a ?b)) :effect (and (not (at ?a)) (at ?b))))"""

LAB = """(define (domain lab)
  (:requirements :typing :timed-initial-literals :constraints :preferences)
  (:types sample) (:predicates (open) (free) (ready ?s - sample) (measured ?s - sample))
  (:durative-action prepare :parameters (?s - sample) :duration (= ?duration 2)
    :condition (over all (open)) :effect (at end (ready ?s)))
  (:durative-action measure :parameters (?s - sample) :duration (= ?duration 3)
    :condition (and (at start (ready ?s)) (at start (free)) (over all (open)))
    :effect (and (at start (not (free))) (at end (free)) (at end (measured ?s)))))"""


def trip(more="", roads="sa ag sb bc cg sd de ef fg", goal="(at g)"):
    """From s to g by way of a; of b and c; or of d, e and f."""
    facts = " ".join(f"(road {a} {b})" for a, b in roads.split())
    return f"""(define (problem trip) (:domain roads) (:objects s a b c d e f g)
      (:init (at s) {facts}) (:goal {goal}) {more})"""


def lab_day(more="", hours="(at 9 (open)) (at 18 (not (open)))"):
    return f"""(define (problem day) (:domain lab) (:objects x y - sample)
      (:init (free) {hours}) (:goal (and (measured x) (measured y))) {more})"""


def random_switches(seed, timed_operators=True):
    """Three switches, random actions on them, and random constraints, hard and soft."""
    rng = random.Random(seed)

    def literal():
        return rng.choice(["{}", "(not {})"]).format(f"(on {rng.choice('abc')})")

    def condition():
        forms = ["{}", "{}", "(and {} {})", "(or {} {})", "(exists (?x) (and (on ?x) {}))"]
        return rng.choice(forms).format(literal(), literal())

    def constraint():
        names = [
            name for name, parts in OPERATORS.items() if timed_operators or "TIME" not in parts
        ]
        name, times = rng.choice(names), iter(sorted(rng.sample(range(4), 2)))
        parts = (str(next(times)) if part == "TIME" else condition() for part in OPERATORS[name])
        return f"({name} {' '.join(parts)})"

    actions = [
        f"""(:action act{n} :parameters ()
          :precondition (and {literal()} {f"(preference step {literal()})" * (n < seed % 2)})
          :effect (and {literal()} {literal()} (increase (total-cost) {rng.randint(1, 3)})))"""
        for n in range(4)
    ]
    domain = f"""(define (domain switches)
      (:requirements :adl :constraints :preferences :action-costs)
      (:constants a b c) (:predicates (on ?x)) (:functions (total-cost)) {" ".join(actions)})"""
    total = "(+ (total-cost) (* 5 (is-violated p)) (* 2.5 (is-violated q)) {})".format(
        "(is-violated step)" if seed % 2 else "(total-time)"
    )
    metrics = [f"minimize {total}"] * 2 + [f"maximize (- 30 {total})"]
    metrics.append("minimize (* (+ 1 (is-violated p)) (+ 1 (is-violated q) (total-cost)))")
    problem = f"""(define (problem p) (:domain switches)
      (:init (on {rng.choice("abc")}) (= (total-cost) {rng.randint(0, 1)}))
      (:goal (and {literal()} (forall (?y) (preference q (on ?y)))))
      (:constraints (and {constraint()} (preference p (and {constraint()} {constraint()}))))
      (:metric {rng.choice(metrics)}))"""
    return domain, problem
