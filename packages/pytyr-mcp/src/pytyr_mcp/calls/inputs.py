"""The PDDL files that a call names, and the findings that belong to them."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from mcp_shared.contract import Failure, Finding, InvalidInput
from mcp_shared.files.roots import locate_input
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


_OPENS_DOMAIN = re.compile(r"\(\s*define\s*\(\s*domain\b", re.IGNORECASE)
_HEAD_CHARACTERS = 2**13


def problems_in(folder: Path) -> list[str]:
    """The names of its .pddl files, less hidden ones and domains, with p2 before p10."""
    names = (name for name in os.listdir(folder) if name.lower().endswith(".pddl"))  # noqa: PTH208
    return sorted((name for name in names if _is_problem(folder / name)), key=_in_natural_order)


def problems_under(folder: Path) -> Iterator[Path]:
    for parent, _, _ in os.walk(folder):
        yield from (Path(parent, name) for name in problems_in(Path(parent)))


def _in_natural_order(name: str) -> tuple[str, str]:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name), name


def _is_problem(path: Path) -> bool:
    if path.name.startswith(".") or path.is_dir():
        return False
    with suppress(OSError, InvalidInput):  # whoever reads it as a problem will say what is wrong
        if locate_input(path, "problem_dir").is_file():
            with path.open(encoding="utf-8", errors="replace") as file:
                return not _OPENS_DOMAIN.search(re.sub(";.*", "", file.read(_HEAD_CHARACTERS)))
    return True
