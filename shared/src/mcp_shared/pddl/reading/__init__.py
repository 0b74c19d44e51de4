"""From PDDL text to a checked task, with every fault found in one pass."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Self

from mcp_shared.contract import Finding, InvalidInput, Severity, has_errors
from mcp_shared.pddl.formulas import TOTAL_COST, TRUE, Condition
from mcp_shared.pddl.reading.actions import read_actions
from mcp_shared.pddl.reading.applications import Scope
from mcp_shared.pddl.reading.constraints import Demands, read_constraints
from mcp_shared.pddl.reading.derived import read_strata
from mcp_shared.pddl.reading.lints import lint_domain, lint_task
from mcp_shared.pddl.reading.problem import InitialState, read_goal, read_metric
from mcp_shared.pddl.reading.sections import SCHEMAS, Sections, check_requirements, read_sections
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
    metric, demands = None, Demands()
    if problem:
        _check_domain_name(domain, problem)
        initial.read(problem[":init"])
        goal, demands.soft = read_goal(problem, vocabulary)
        metric = read_metric(problem, vocabulary)
    for section in domain[":constraints"] + (problem[":constraints"] if problem else []):
        vocabulary.use(":constraints", section)
        demands.extend(read_constraints(section, Scope(vocabulary)))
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
        timed=tuple(sorted(initial.timed.values(), key=lambda each: each.time)),
        constraints=tuple(dict.fromkeys(demands.hard)),
        preferences=tuple(demands.soft),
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


def read_task(domain: str, problem: str) -> tuple[Task, list[Finding]]:
    """The task and its warnings. Raises InvalidInput with all findings if any is an error."""
    return _sound(*_read(domain, problem))


def read_domain(domain: str) -> Task:
    """A task with no problem, whose objects are the constants. Raises InvalidInput."""
    return _sound(*_read(domain, None))[0]


def refuse_extensions(task: Task) -> None:
    """For a caller that takes only PDDL 2.1. Raises InvalidInput, naming what goes beyond it."""
    uses = {
        "Timed initial literals and fluents (PDDL 2.2)": [each.place for each in task.timed[:1]],
        "Trajectory constraints (PDDL 3)": [each.place for each in task.constraints[:1]],
        "Preferences (PDDL 3)": [each.place for each in task.all_preferences[:1]],
    }
    hint = "Remove them, or give the task to pddl-mcp, which plans with them."
    if faults := [
        Finding.error("unsupported_feature", f"{name} are not supported.", hint, **place.locate())
        for name, places in uses.items()
        for place in places
    ]:
        raise InvalidInput(*faults)


class TaskReader:
    """`read_task` for many PDDL 2.1 problems of one domain, which is read only once if it has no
    fault."""

    def __init__(self, domain: str) -> None:
        self._domain, self._source = domain, Source("domain", domain)
        self._schemas: Schemas | None = None
        with suppress(InvalidInput):
            schemas = read_schemas(read_sections(self._source), None)
            self._schemas = None if self._source.findings else schemas

    def read(self, problem: str) -> tuple[Task, list[Finding]]:
        task, warnings = self._read(problem)
        refuse_extensions(task)
        return task, warnings

    def _read(self, problem: str) -> tuple[Task, list[Finding]]:
        if self._schemas:
            self._source.forget_findings()  # some depend on the problem
            source = Source("problem", problem)
            posed = read_problem_sections(source)
            if schemas := self._schemas.with_objects_of(posed):
                return _sound(assemble(schemas, posed), _findings_of(self._source, source))
        return read_task(self._domain, problem)


def check_pddl(domain: str, problem: str | None = None) -> list[Finding]:
    try:
        return _read(domain, problem)[1]
    except InvalidInput as invalid:
        return invalid.findings


def _sound(task: Task | None, findings: list[Finding]) -> tuple[Task, list[Finding]]:
    if task is None or has_errors(findings):
        raise InvalidInput(*findings)
    return task, findings


def _read(domain: str, problem: str | None) -> tuple[Task | None, list[Finding]]:
    sources = [Source("domain", domain), *([] if problem is None else [Source("problem", problem)])]
    declared = read_sections(sources[0])
    posed = None if problem is None else read_problem_sections(sources[1])
    schemas = read_schemas(declared, posed)
    return assemble(schemas, posed) if schemas else None, _findings_of(*sources)


def _findings_of(*sources: Source) -> list[Finding]:
    findings = dict.fromkeys(finding for source in sources for finding in source.findings)
    return list(_merged(sorted(findings, key=_gravest_then_first)))


def _merged(findings: list[Finding]) -> Iterator[Finding]:
    """One finding for a name that is at fault in many places, as when its declaration is."""
    alike: dict[object, list[Finding]] = defaultdict(list)
    for each in findings:
        fault = each.message.rpartition("): ")[2]
        alike[(each.file, fault) if each.code.startswith("undeclared") else each].append(each)
    for first, *others in alike.values():
        lines = list(dict.fromkeys(str(each.line) for each in others if each.line != first.line))
        also = f" Also on line{'s' * (len(lines) > 1)} {', '.join(lines)}." if lines else ""
        yield first.model_copy(update={"message": first.message + also})


def _gravest_then_first(finding: Finding) -> tuple[bool, str, int, int]:
    is_lesser = finding.severity is not Severity.ERROR
    return is_lesser, finding.file or "", finding.line or 0, finding.column or 0
