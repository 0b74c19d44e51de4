"""The PDDL files that a call names."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from mcp_shared.contract import Finding, InvalidInput
from pytyr_mcp.tools.host import Host
from pytyr_mcp.tools.placing import placed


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
