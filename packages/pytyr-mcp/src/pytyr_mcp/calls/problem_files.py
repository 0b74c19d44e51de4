"""Which files of a folder are problems, and in what order."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from mcp_shared.contract import InvalidInput
from mcp_shared.files.roots import locate_input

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
