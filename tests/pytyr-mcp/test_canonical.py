from itertools import permutations, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mcp_shared.pddl import read_task
from pytyr_mcp.tools.sample_generator.canonical import canonical_form

DOMAIN = """(define (domain d) (:requirements :adl :numeric-fluents) (:types big) (:constants hub)
  (:predicates (flag) (red ?x) (edge ?x ?y) (among ?x ?y ?z)) (:functions (size ?x)))"""


def form(init, goal="(flag)", objects="a b c"):
    body = f"(:objects {objects}) (:init {init}) (:goal {goal})"
    return canonical_form(read_task(DOMAIN, f"(define (problem p) (:domain d) {body})")[0], {"hub"})


def test_forms_sort_all_directed_graphs_on_three_objects_into_the_known_104_classes():
    pairs = [f"(edge {x} {y})" for x, y in product("abc", repeat=2)]
    graphs = product(*((pair, "") for pair in pairs))
    assert len({form(" ".join(graph)) for graph in graphs}) == 104


names = st.sampled_from("abc")
facts = st.frozensets(st.tuples(names) | st.tuples(names, names, names), max_size=2)


@settings(max_examples=150)
@given(
    tasks=st.lists(st.tuples(facts, facts), min_size=2, max_size=2), order=st.permutations("abc")
)
def test_forms_agree_exactly_when_a_renaming_exists(tasks, order):
    def renamed(task, order):
        new = dict(zip("abc", order, strict=True))
        return tuple(frozenset(tuple(map(new.get, row)) for row in part) for part in task)

    def form_of(task):
        init, goal = (
            " ".join(f"({'among' if row[1:] else 'red'} {' '.join(row)})" for row in part)
            for part in task
        )
        return form(init, f"(and {goal})")

    first, second = tasks
    assert form_of(first) == form_of(renamed(first, order))
    alike = any(renamed(first, each) == second for each in permutations("abc"))
    assert (form_of(first) == form_of(second)) == alike


@pytest.mark.parametrize(
    ("first", "second", "alike"),
    [
        (["(red a)"], ["(red hub)"], False),
        (["(red a)", "(flag)", "a - big b"], ["(red b)", "(flag)", "a - big b"], False),
        (["(= (size a) 1)"], ["(= (size b) 1.0)"], True),
        (["(= (size a) 1)"], ["(= (size a) 2)"], False),
        (["", "(red a)"], ["", "(not (red a))"], False),
        (["(red a)", "(or (red a) (flag))"], ["(red b)", "(or (flag) (red b))"], True),
        (["(red a)", "(or (red a) (flag))"], ["(red a)", "(or (red b) (flag))"], False),
        (["(red a)", "(< (size a) (size b))"], ["(red a)", "(< (size b) (size a))"], False),
        (["(red a)", "(= (size a) (size b))"], ["(red a)", "(= (size b) (size a))"], True),
        (["", "(exists (?x) (edge ?x a))"], ["", "(exists (?x) (edge a ?x))"], False),
    ],
)
def test_all_but_the_names_of_objects_counts(first, second, alike):
    assert (form(*first) == form(*second)) == alike
