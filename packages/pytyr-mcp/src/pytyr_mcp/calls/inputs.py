"""The PDDL files that a call names, and the findings that belong to them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from mcp_shared.contract import Failure, Finding, InvalidInput
from pytyr_mcp.calls.host import Host


@dataclass(frozen=True)
class TaskFiles:
    domain: str
    problem: str
    domain_path: Path
    problem_path: Path

    @classmethod
    def read(cls, host: Host, domain_file: str, problem_file: str) -> Self:
        """Raises InvalidInput with the faults of both."""
        files, faults = [], []
        for argument, name in (("domain_file", domain_file), ("problem_file", problem_file)):
            try:
                files.append(host.read_file(name, argument))
            except InvalidInput as invalid:
                faults += invalid.findings
        if faults:
            raise InvalidInput(*faults)
        (domain, domain_path), (problem, problem_path) = files
        return cls(domain, problem, domain_path, problem_path)

    @property
    def by_path(self) -> dict[str, str]:
        return {str(self.domain_path): self.domain, str(self.problem_path): self.problem}

    def place(self, findings: Iterable[Finding]) -> list[Finding]:
        return placed(findings, domain=self.domain_path, problem=self.problem_path)


def placed(findings: Iterable[Finding], **paths: Path) -> list[Finding]:
    """A job knows its files only by their parts, such as "domain" and "problem"."""
    return [
        each.model_copy(update={"file": str(paths[each.file])}) if each.file in paths else each
        for each in findings
    ]


@contextmanager
def placing_faults(**paths: Path) -> Iterator[None]:
    try:
        yield
    except Failure as failure:
        raise Failure(failure.outcome, placed(failure.findings, **paths)) from None
