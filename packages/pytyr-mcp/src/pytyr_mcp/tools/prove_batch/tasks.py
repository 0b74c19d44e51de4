"""The files that a batch is to label."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from mcp_shared.contract import Finding, InvalidInput
from mcp_shared.files.inputs import read_input
from pytyr_mcp.calls.host import Host
from pytyr_mcp.calls.problem_files import problems_in, problems_under
from pytyr_mcp.tools.prove_batch.schema import Labelled, Problem


@dataclass(frozen=True)
class TaskFolder:
    domain: str
    domain_path: Path
    path: Path
    names: list[str]

    @classmethod
    def survey(cls, host: Host, domain_file: str, folder: Path) -> Self:
        """Reads the domain, but only the names of the problems. Raises InvalidInput."""
        domain, domain_path = host.read_file(domain_file, "domain_file")
        if not (names := problems_in(folder)):
            deeper = next(problems_under(folder), None)
            hint = (
                f"Did you mean {deeper.parent}?" if deeper else "Name the folder that holds them."
            )
            raise _refusal("no_problems", f"{folder} holds no .pddl problem.", hint)
        for name in names:
            if name != name.encode(errors="replace").decode():
                message = f"The file name {name!a} is not UTF-8, so no table could hold it."
                raise _refusal("bad_file_name", message, "Rename it.")
        return cls(domain, domain_path, folder, names)

    def read(self, name: str, earlier: Labelled | None) -> Problem:
        try:
            text = read_input(self.path / name, "problem_dir", errors="replace")
        except InvalidInput as invalid:
            return Problem(name=name, faults=invalid.findings)
        return Problem(name=name, text=text, earlier=earlier)


def _refusal(code: str, message: str, hint: str) -> InvalidInput:
    return InvalidInput(Finding.error(code, message, hint, path="problem_dir"))
