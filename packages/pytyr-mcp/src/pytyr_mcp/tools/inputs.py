"""The PDDL files that a call names."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from mcp_shared.contract import Finding, InvalidInput
from mcp_shared.files import read_input
from mcp_shared.roots import locate_input
from pytyr_mcp.tools.placing import placed


@dataclass(frozen=True)
class TaskFiles:
    domain: str
    problem: str
    domain_path: Path
    problem_path: Path

    @classmethod
    def read(cls, domain_file: str, problem_file: str) -> Self:
        """Raises InvalidInput with the faults of both."""
        texts, faults = [], []
        for argument, name in (("domain_file", domain_file), ("problem_file", problem_file)):
            try:
                texts.append(read_input(name, argument, errors="replace"))
            except InvalidInput as invalid:
                faults += invalid.findings
        if faults:
            raise InvalidInput(*faults)
        domain, problem = texts
        return cls(domain, problem, absolute(domain_file), absolute(problem_file))

    @property
    def by_path(self) -> dict[str, str]:
        return {str(self.domain_path): self.domain, str(self.problem_path): self.problem}

    def place(self, findings: Iterable[Finding]) -> list[Finding]:
        return placed(findings, domain=self.domain_path, problem=self.problem_path)


def absolute(name: str) -> Path:
    """The folder is resolved but not the file, so that a linked task keeps its own name."""
    path = locate_input(name, "file")
    return path.parent.resolve() / path.name
