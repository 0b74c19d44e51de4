"""From PDDL text to a checked task, with every fault found in one pass."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from mcp_shared.contract import Finding, InvalidInput, Severity, has_errors
from mcp_shared.pddl.reading.assembly import Schemas, assemble, read_problem_sections, read_schemas
from mcp_shared.pddl.reading.sections import read_sections
from mcp_shared.pddl.source import Source
from mcp_shared.pddl.task import Task


def read_task(domain: str, problem: str) -> tuple[Task, list[Finding]]:
    """The task and its warnings. Raises InvalidInput with all findings if any is an error."""
    return _sound(*_read(domain, problem))


def read_domain(domain: str) -> Task:
    """A task with no problem, whose objects are the constants. Raises InvalidInput."""
    return _sound(*_read(domain, None))[0]


class TaskReader:
    """`read_task` for many problems of one domain, which is read only once if it has no fault."""

    def __init__(self, domain: str) -> None:
        self._domain, self._source = domain, Source("domain", domain)
        self._schemas: Schemas | None = None
        with suppress(InvalidInput):
            schemas = read_schemas(read_sections(self._source), None)
            self._schemas = None if self._source.findings else schemas

    def read(self, problem: str) -> tuple[Task, list[Finding]]:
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
