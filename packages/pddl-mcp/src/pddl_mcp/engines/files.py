"""Files for engines, below the job's scratch folder."""

from pathlib import Path
from tempfile import mkdtemp

from mcp_shared.pddl import Task, engine_copy


def new_folder() -> Path:
    return Path(mkdtemp(dir=Path.cwd()))


def write_task(task: Task) -> tuple[Path, Path]:
    folder, copy = new_folder(), engine_copy(task)
    domain, problem = folder / "domain.pddl", folder / "problem.pddl"
    domain.write_text(copy.domain)
    problem.write_text(copy.problem)
    return domain, problem
