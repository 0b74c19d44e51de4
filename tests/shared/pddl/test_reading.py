import re
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mcp_shared.contract import MAX_FINDINGS, InvalidInput
from mcp_shared.pddl import Kind, TaskReader, check_pddl, engine_copy, read_task, replay
from mcp_shared.pddl.analysis.relaxation import idle_actions
from support.pddl import RandomTask, example

SAIL_NEEDS = "(and (docked ?from) (route ?from ?to))"


def findings(*replacements, name="ferry"):
    return check_pddl(*example(name, *replacements))


@pytest.mark.parametrize(
    ("name", "kind"),
    [("ferry", Kind.CLASSICAL), ("rover", Kind.NUMERIC), ("bakery", Kind.TEMPORAL)],
)
def test_the_examples_read_with_no_finding(name, kind):
    task, warnings = read_task(*example(name))
    assert (task.kind, warnings) == (kind, [])


# Old text, new text, the finding's code, the text that it points at, and words that it holds.
ERRORS = [
    ("(?v - van ?at - island)", "(?v - vann ?at - island)", "undeclared_type", "vann", '"van"'),
    ("(parked post far)", "(parkd post far)", "undeclared_predicate", "parkd", '"parked"'),
    ("(parked post far)", "(parked pots far)", "undeclared_object", "pots", '"post"'),
    ("(parked post far)", "(parked ?post far)", "undeclared_variable", "?post", "an object"),
    (SAIL_NEEDS, "(docked ?form)", "undeclared_variable", "?form", '"?from"'),
    (SAIL_NEEDS, "(docked from)", "undeclared_object", "from)", '"?from"'),
    (SAIL_NEEDS, "(docked ?from ?to)", "wrong_arity", "(docked ?from ?to)", "takes 1 argument,"),
    (SAIL_NEEDS, "(aboard ?to)", "wrong_type", "?to)", "must be of type van"),
    (SAIL_NEEDS, "(toll ?from ?to)", "undeclared_predicate", "toll", "is a function"),
    (SAIL_NEEDS, "((docked ?from) (empty))", "syntax", "((docked", "(and ...)"),
    (SAIL_NEEDS, "(docked ?from) (empty)", "syntax", "(empty)", "(and ...)"),
    (SAIL_NEEDS, "(not (empty) (empty))", "syntax", "(not", "takes 1 part,"),
    (SAIL_NEEDS, "(at start (empty))", "syntax", "(at start", "durative"),
    (SAIL_NEEDS, "(or (preference p (empty)))", "misplaced_preference", "(preference", "top"),
    ("(parked post home)", "(parked home post)", "swapped_arguments", "home post", "swapped"),
    ("(aboard ?v) (inc", "(or (aboard ?v) (empty)) (inc", "syntax", "(or", "effect"),
    (":precondition", ":preconditions", "syntax", ":preconditions", '":precondition"'),
    ("(:action land", "(:action board", "duplicate_action", "board", "line 18"),
    ("(?from ?to - island)", "(?from ?to ?to - island)", "duplicate_variable", "(?from", "?to"),
    ("    (empty)", "    (empty) (empty ?v)", "duplicate_predicate", "(empty ?v)", "twice"),
    ("near far - island", "near far post - island", "duplicate_object", "post - island", "van"),
    ("van island)", "van - island island - van)", "type_cycle", "van - island", "ancestor"),
    ("far) 3)", "far) 3) (= (toll near far) 4)", "contradiction", "(= (toll near far) 4", "two"),
    ("far) 3)", "far) 3,5)", "syntax", "3,5", "not a number"),
    ("(docked home)", "(docked home) (at 9:30 (empty))", "syntax", "9:30", "9.5"),
    ("(:action land", "(:process p) (:action land", "unsupported_feature", "(:process", "PDDL+"),
    ("?to))))", "?to)))", "unbalanced_parenthesis", "(:action sail", "action sail"),
    ("(:action land", ":action land", "unbalanced_parenthesis", ":action land", "( is missing"),
    ("(:objects", ":objects", "unbalanced_parenthesis", ":objects", "( is missing"),
    ("home) (empty)", "home)) (empty)", "unbalanced_parenthesis", "(empty)", "just before"),
    ("(route ?from ?to))", "(route ?from ?to)))", "unbalanced_parenthesis", ":effect", "sail"),
    (SAIL_NEEDS, "(!= ?from ?to)", "undeclared_predicate", "!=", "(not (= A B))"),
    ("(= (toll home near) 2)", "(toll home near 2)", "undeclared_predicate", "toll", "(= (toll"),
    ("(docked home)", "# where (we) start\n(docked home)", "syntax", "#", "Start it with ;"),
    ("(docked home)", "\\n (docked home)", "syntax", "\\n", "escaped twice"),
    ("(?v - van ?at", "(?v-van ?at", "undeclared_variable", "?v ?at", "?v - van"),
    ("?to))))", "?to)))))", "unbalanced_parenthesis", ")\n\n  (:action board", "action sail"),
    ("home) 4))", "home) 4)", "unbalanced_parenthesis", "(:init", ":init"),
    ("(:goal (and (parked post far) (parked milk home)))", "", "missing_goal", "(define", ":goal"),
]
WARNINGS = [
    (SAIL_NEEDS, "(not (docked ?to))", "missing_requirement", "(not", ":negative-preconditions"),
    (":typing", ":typing :stirps", "unknown_requirement", ":stirps", '":strips"'),
    ("(?v - van ?at", "(?v -van ?at", "glued_dash", "-van", "space"),
    ("(:domain ferry)", "(:domain boat)", "domain_name_mismatch", "boat", "ferry"),
    ("(:metric minimize (total-cost))", "", "costs_without_metric", "(:goal", ":metric"),
    ("(and (parked post far) (parked milk home))", "(and)", "empty_goal", "(:goal", "empty"),
    ("(= (toll far home) 4)", "", "missing_value", "(toll ?from ?to)", "(toll far home)"),
    (SAIL_NEEDS, "(docked home)", "undeclared_constant", "home)", ":constants"),
]


@pytest.mark.parametrize(
    ("severity", "old", "new", "code", "pointed_at", "words"),
    [("error", *case) for case in ERRORS] + [("warning", *case) for case in WARNINGS],
)
def test_a_slip_is_named_and_placed(severity, old, new, code, pointed_at, words):
    texts = example("ferry", (old, new))
    first, *others = check_pddl(*texts)
    assert (first.severity, first.code) == (severity, code)
    assert words in str(first)
    lines = texts[first.file == "problem"].splitlines(keepends=True)
    assert "".join(lines[first.line - 1 :])[first.column - 1 :].startswith(pointed_at)
    assert {each.code for each in others if each.severity == "error"} <= {code}


def test_all_faults_come_at_once_even_after_an_unclosed_action():
    slips = ("?to))))", "?to)))"), ("(aboard ?v))", "(abord ?v))"), ("milk home", "milk hom")
    codes = [finding.code for finding in findings(*slips)]
    assert codes == ["unbalanced_parenthesis", "undeclared_predicate", "undeclared_object"]


def test_one_misspelt_declaration_is_one_finding():
    (finding,) = findings(("(docked ?at - island)", "(docket ?at - island)"), ("(docked home)", ""))
    assert (finding.line, finding.message.split(". ")[-1]) == (15, "Also on lines 16, 20, 25.")


def test_a_predicate_that_nothing_makes_true_is_a_warning():
    slips = (
        ("(route ?from ?to - island)", "(route ?from ?to - island) (calm)"),
        (SAIL_NEEDS, "(calm)"),
    )
    assert [(each.code, "calm" in each.message) for each in findings(*slips)] == [
        ("never_true", True)
    ]


def test_actions_that_no_reachable_state_allows_are_found():
    task, _ = read_task(*example("ferry", ("(docked home) (empty)", "(docked home)")))
    assert [each.message.split()[2] for each in idle_actions(task, 1000)] == ["board", "land"]
    assert idle_actions(task, 12) == []


@pytest.mark.parametrize(
    "habit",
    [
        str.upper,
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("  ", "\t\u00a0"),
        lambda text: f"; café İ (\n{text}\n\n; )",
        lambda text: f"```pddl\n{text}```",
        lambda text: text.replace(" - ", " \N{EN DASH} "),
        lambda text: text.replace("docked ?", "docked?"),
        lambda text: f'(in-package "PDDL")\n{text}',
    ],
)
def test_a_harmless_habit_changes_nothing(habit):
    clean, _ = read_task(*example("ferry"))
    task, warnings = read_task(*map(habit, example("ferry")))
    assert (engine_copy(task), warnings) == (engine_copy(clean), [])


def test_swapped_files_are_named_as_such():
    assert "swapped" in check_pddl(*reversed(example("ferry")))[0].hint


def test_a_domain_alone_can_be_checked():
    assert check_pddl(example("ferry")[0]) == []
    assert (
        check_pddl(example("ferry", ("(empty))", "(emty))"))[0])[0].code == "undeclared_predicate"
    )


def test_rules_that_negate_themselves_are_refused():
    domain = "(define (domain d) (:predicates (p) (q)) (:derived (p) (not (q))) (:derived (q) (p)))"
    assert check_pddl(domain)[0].code == "not_stratified"


@pytest.mark.parametrize(
    ("text", "code"),
    [("(define (domain d) " + "(" * 10**6, "too_deep"), (" " * (2**26 + 1), "input_too_large")],
    ids=["deep", "large"],
)
def test_input_past_a_limit_is_refused(text, code):
    assert [finding.code for finding in check_pddl(text)] == [code]


def test_the_deepest_formula_allowed_is_read_and_replayed():
    goal = "(forall (?v - van) (or " * 48 + "(empty)" + "))" * 48
    task, _ = read_task(*example("ferry", ("(and (parked post far) (parked milk home))", goal)))
    assert replay(task, []).valid
    assert engine_copy(task).problem.count("forall") == 48


def test_a_flood_of_faults_is_cut_and_says_so():
    flood = findings(("(docked home)", " ".join(f"(docked x{i})" for i in range(5000))))
    assert (len(flood), flood[-1].code) == (MAX_FINDINGS, "findings_cut")


@pytest.mark.parametrize("kind", list(Kind))
def test_an_engines_copy_declares_what_it_uses_and_keeps_its_goal(kind):
    for seed in range(20):
        original, _ = read_task(*RandomTask(seed, kind.value).texts)
        copy = engine_copy(original)
        task, warnings = read_task(copy.domain, copy.problem)
        assert "missing_requirement" not in [each.code for each in warnings]
        assert (task.kind, task.goal) == (original.kind, original.goal)
        assert [a.parameters for a in task.actions.values()] == [
            a.parameters for a in original.actions.values()
        ]


@settings(max_examples=300)
@given(st.sampled_from(["ferry", "rover", "bakery"]), st.randoms(use_true_random=True))
def test_mangled_text_gives_findings_and_never_an_exception(name, random):
    words = [re.findall(r"[()]|[^()\s]+", re.sub(";.*", "", text)) for text in example(name)]
    pool = [*words[0], *words[1], "?", "-", "()", "either", "forall", "when", "=", "1e99", "é"]
    for _ in range(random.randint(1, 3)):
        text = random.choice(words)
        at = random.randrange(len(text))
        text[at : at + random.randrange(3)] = random.choices(pool, k=random.randrange(3))
    texts = [" ".join(text) for text in words]
    assert all(finding.line == 1 and finding.message for finding in check_pddl(*texts))
    with suppress(InvalidInput):
        task, _ = read_task(*texts)
        replay(task, [])
        engine_copy(task)


def test_a_reader_of_many_problems_gives_what_reading_each_afresh_gives():
    def outcome(read, *texts):
        try:
            task, warnings = read(*texts)
        except InvalidInput as invalid:
            return invalid.findings
        return engine_copy(task), warnings

    def compare(domain, *problems):
        reader = TaskReader(domain)
        for problem in problems:
            assert outcome(reader.read, problem) == outcome(read_task, domain, problem)

    domain, problem = example("ferry")
    compare(domain, *(problem.replace(old, new, 1) for old, new, *_ in ERRORS), problem)
    for old, new, *_ in ERRORS:
        compare(domain.replace(old, new, 1), problem)
    # What the problem declares may retype a constant, shadow a function or supply a name.
    domain = """(define (domain d) (:requirements :adl :fluents) (:types cup - thing)
      (:constants c - thing) (:predicates (full ?x - thing)) (:functions (f) (g))
      (:action a :parameters (?x - cup) :precondition (= f g) :effect (full c)))"""
    problems = [
        f"(define (problem p) (:domain d) (:objects {objects}) (:init) (:goal (full c)))"
        for objects in ("", "c - cup", "f g", "k - cup", "")
    ]
    compare(domain, *problems)
    compare(domain.replace("(full c)", "(full k)"), *problems)
