"""Putting the sections of a domain and a problem together, in the order that they depend on."""

from dataclasses import dataclass, replace
from typing import Self

from mcp_shared.pddl.formulas import TOTAL_COST, TRUE, Condition
from mcp_shared.pddl.reading.actions import read_actions
from mcp_shared.pddl.reading.applications import Scope
from mcp_shared.pddl.reading.derived import read_strata
from mcp_shared.pddl.reading.lints import lint_domain, lint_task
from mcp_shared.pddl.reading.problem import InitialState, read_goal, read_metric
from mcp_shared.pddl.reading.requirements import check_requirements
from mcp_shared.pddl.reading.sections import SCHEMAS, Sections, read_sections
from mcp_shared.pddl.reading.syntax import quote
from mcp_shared.pddl.reading.vocabulary import Vocabulary
from mcp_shared.pddl.source import Source
from mcp_shared.pddl.task import Action, Rule, Task


@dataclass(frozen=True)
class Schemas:
    """What a domain says, and the vocabulary with the problem's objects in it."""

    sections: Sections
    vocabulary: Vocabulary
    strata: tuple[tuple[Rule, ...], ...]
    actions: dict[str, Action]

    def with_objects_of(self, problem: Sections | None) -> Self | None:
        """None if they could change what the domain's words mean."""
        own = self.vocabulary
        vocabulary = replace(own, objects=dict(own.objects), used=dict(own.used))
        for section in problem[":objects"] if problem else ():
            vocabulary.declare_objects(section)
        retypes = any(vocabulary.objects[name] != kind for name, kind in own.objects.items())
        shadows = not vocabulary.objects.keys().isdisjoint(own.functions)
        return None if retypes or shadows else replace(self, vocabulary=vocabulary)


def read_problem_sections(source: Source) -> Sections | None:
    """With an object's declaration lost, every use of it would be reported too."""
    problem = read_sections(source)
    return None if problem and problem.damaged & {":objects", "?"} else problem


def read_schemas(domain: Sections | None, problem: Sections | None) -> Schemas | None:
    """Some domains use objects that only their problems declare."""
    if domain is None or not domain.damaged <= set(SCHEMAS):
        return None
    vocabulary = _declare(domain, problem)
    strata = read_strata(domain[":derived"], vocabulary)
    actions = sorted(domain[":action"] + domain[":durative-action"], key=lambda each: each.start)
    return Schemas(domain, vocabulary, strata, read_actions(actions, vocabulary))


def assemble(schemas: Schemas, problem: Sections | None) -> Task:
    """Findings go to the sources. The task is sound only if none of them is an error."""
    domain, vocabulary = schemas.sections, schemas.vocabulary
    initial = InitialState(Scope(vocabulary))
    goal: Condition = TRUE
    metric = None
    if problem:
        _check_domain_name(domain, problem)
        initial.read(problem[":init"])
        goal, metric = read_goal(problem, vocabulary), read_metric(problem, vocabulary)
    if vocabulary.functions.get(TOTAL_COST.function) == ():
        initial.values.setdefault(TOTAL_COST.ground({}), 0)
    check_requirements(
        domain[":requirements"] + (problem[":requirements"] if problem else []), vocabulary.used
    )
    task = Task(
        domain_name=domain.name,
        problem_name=problem.name if problem else "",
        types=vocabulary.types,
        objects=vocabulary.objects,
        predicates=vocabulary.predicates,
        functions=vocabulary.functions,
        actions=schemas.actions,
        strata=schemas.strata,
        facts=tuple(initial.facts),
        values=initial.values,
        goal=goal,
        metric=metric,
        goal_place=[*problem[":goal"], problem.define][0].place if problem else domain.define.place,
    )
    if not domain.define.source.errors:
        lint_domain(task)
        if problem and not problem.define.source.errors:
            lint_task(task)
    return task


def _declare(domain: Sections, problem: Sections | None) -> Vocabulary:
    vocabulary = Vocabulary()
    vocabulary.declare_types(domain[":types"])
    for section in domain[":constants"] + (problem[":objects"] if problem else []):
        vocabulary.declare_objects(section)
    for section in domain[":predicates"]:
        vocabulary.declare_predicates(section)
    for section in domain[":functions"]:
        vocabulary.declare_functions(section)
    return vocabulary


def _check_domain_name(domain: Sections, problem: Sections) -> None:
    hint = f"Write (:domain {domain.name}), or check that these two belong together."
    for section in problem[":domain"]:
        if section[1:] != [domain.name]:
            named = " ".join(map(quote, section[1:3]))
            message = f"The problem is for the domain {named}, but this domain is {domain.name}."
            section.warning("domain_name_mismatch", message, hint, at=1)
    if not problem[":domain"] and not problem.damaged:
        problem.define.warning("domain_name_mismatch", "The problem names no domain.", hint)
