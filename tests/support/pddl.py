"""PDDL for tests: the shipped examples, tasks that no engine settles, and seeded random ones."""

import random
from itertools import product

from support.stdio import EXAMPLES


def example(name, *replacements):
    """The domain and problem of an example, with each (old, new) pair of texts replaced."""
    texts = [
        (EXAMPLES / "pddl-mcp" / name / f"{p}.pddl").read_text() for p in ("domain", "problem")
    ]
    for old, new in replacements:
        assert any(old in text for text in texts), old
        texts = [text.replace(old, new, 1) for text in texts]
    return texts


def inline(texts, **more):
    return {"domain": texts[0], "problem": texts[1], **more}


def lamps_with_odd_parity(count=40):
    """Lamps switch in pairs, so one alone is never lit; only a look at every state shows that."""
    domain = """(define (domain lamps) (:requirements :strips)
      (:predicates (lit ?l) (dark ?l) (wired ?a ?b))
      (:action light :parameters (?a ?b) :precondition (and (wired ?a ?b) (dark ?a) (dark ?b))
        :effect (and (lit ?a) (lit ?b) (not (dark ?a)) (not (dark ?b))))
      (:action dim :parameters (?a ?b) :precondition (and (wired ?a ?b) (lit ?a) (lit ?b))
        :effect (and (dark ?a) (dark ?b) (not (lit ?a)) (not (lit ?b)))))"""
    lamps = [f"l{number}" for number in range(count)]
    wires = " ".join(f"(wired {a} {b})" for a, b in product(lamps, lamps) if a < b)
    others_dark = " ".join(f"(dark {lamp})" for lamp in lamps[1:])
    problem = f"""(define (problem odd) (:domain lamps) (:objects {" ".join(lamps)})
      (:init (dark l0) {others_dark} {wires}) (:goal (and (lit l0) {others_dark})))"""
    return [domain, problem]


class RandomTask:
    """A small task that uses every feature of its kind: classical, numeric or temporal."""

    OBJECTS = ("a", "b", "c")

    def __init__(self, seed, kind):
        self.random, self.kind = random.Random(f"{kind} {seed}"), kind
        self.has_derived = kind == "classical" and self.random.random() < 0.5
        self.has_costs = kind != "temporal" and self.random.random() < 0.5
        self.texts = [self._domain(), self._problem()]

    def _domain(self):
        rules = """
          (:derived (linked ?x ?y - thing)
            (or (edge ?x ?y) (exists (?z - thing) (and (edge ?x ?z) (linked ?z ?y)))))
          (:derived (lonely ?x - thing) (forall (?y - thing) (not (linked ?x ?y))))"""
        derived = "(linked ?x ?y - thing) (lonely ?x - thing)" if self.has_derived else ""
        action = self._durative if self.kind == "temporal" else self._action
        return f"""(define (domain random)
          (:requirements :adl :derived-predicates :numeric-fluents :durative-actions)
          (:types thing - object special - thing) (:constants a - special)
          (:predicates (flag) (red ?x - thing) (big ?x - thing) (edge ?x ?y - thing) {derived})
          (:functions (total-cost) (level ?x - thing) (weight ?x - thing))
          {rules if self.has_derived else ""} {" ".join(map(action, range(4)))})"""

    def _problem(self):
        facts = ["(flag)", *(f"({p} {x})" for p in ("red", "big") for x in self.OBJECTS)]
        facts += [f"(edge {x} {y})" for x, y in product(self.OBJECTS, repeat=2)]
        init = [fact for fact in facts if self.random.random() < 0.35]
        for name, thing in product(("level", "weight"), self.OBJECTS):
            init.append(f"(= ({name} {thing}) {self.random.choice([0, 1, 1.5, 2])})")
        goal = " ".join(self._condition(self.OBJECTS, self.random.randrange(2)) for _ in range(3))
        metric = "(:metric minimize (total-cost))" if self.has_costs else ""
        return f"""(define (problem random) (:domain random) (:objects b - special c - thing)
          (:init (= (total-cost) 0) {" ".join(init)}) (:goal (and {goal})) {metric})"""

    def _action(self, number):
        terms = ("?x", "?y", "a")
        effects = [self._effect(terms) for _ in range(self.random.randint(1, 3))]
        needs = self._condition(terms, 2)
        if self.kind == "numeric" and number < 2:
            needs = f"(and {needs} ({'<>'[number]} (level ?x) {2 - 2 * number}))"
            effects.append(f"({('increase', 'decrease')[number]} (level ?x) 0.5)")
        if self.has_costs:
            effects.append(
                f"(increase (total-cost) {self.random.choice([0, 1, 2.5, '(weight ?y)'])})"
            )
        return f"""(:action act{number} :parameters (?x - thing ?y - special)
          :precondition {needs} :effect (and {" ".join(effects)}))"""

    def _durative(self, number):
        terms = ("?x", "?y")
        times = [t for t in ("at start", "over all", "at end") if self.random.random() < 0.5]
        needs = " ".join(f"({time} {self._condition(terms, 0)})" for time in times)
        effects = " ".join(f"({time} {self._literal(terms)})" for time in ("at start", "at end"))
        return f"""(:durative-action act{number} :parameters (?x - thing ?y - special)
          :duration (= ?duration (+ 1 (weight ?x))) :condition (and {needs})
          :effect (and {effects} (at end (increase (level ?y) ?duration))))"""

    def _literal(self, terms, derived=False):
        shapes = ["(flag)", "(red {})", "(big {})", "(edge {} {})"]
        shapes += ["(linked {} {})", "(lonely {})"] if derived else []
        atom = self.random.choice(shapes).format(*self.random.choices(terms, k=2))
        return atom if self.random.random() < 0.6 else f"(not {atom})"

    def _condition(self, terms, depth):
        word = self.random.choice(["", "and", "or", "imply", "exists", "forall", "not", "="])
        if self.kind != "classical" and self.random.random() < 0.2:
            operator = self.random.choice(["<", "<=", "=", ">=", ">"])
            return f"({operator} (level {self.random.choice(terms)}) {self.random.choice([1, 2])})"
        if not depth or not word:
            return self._literal(terms, self.has_derived)
        if word == "=":
            return "(not (= {} {}))".format(*self.random.sample(terms, 2))
        if word in ("exists", "forall"):
            name, kind = f"?q{depth}", self.random.choice(["thing", "special"])
            return f"({word} ({name} - {kind}) {self._condition((*terms, name), depth - 1)})"
        parts = (self._condition(terms, depth - 1) for _ in range(1 if word == "not" else 2))
        return f"({word} {' '.join(parts)})"

    def _effect(self, terms):
        roll = self.random.random()
        if roll < 0.2:
            inner = (*terms, "?e")
            return (
                f"(forall (?e - thing) (when {self._condition(inner, 0)} {self._literal(inner)}))"
            )
        if roll < 0.4:
            return f"(when {self._condition(terms, 1)} {self._literal(terms)})"
        return self._literal(terms)
