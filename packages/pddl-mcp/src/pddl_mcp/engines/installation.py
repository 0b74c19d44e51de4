"""Which engines this machine has, found without importing them."""

import os
import shlex
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

from mcp_shared.contract import Failure, Finding, Outcome


def is_installed(package: str) -> bool:
    return find_spec(package) is not None


def bundled_fast_downward() -> Path | None:
    spec = find_spec("up_fast_downward")  # importing it would need unified-planning
    if spec is None or spec.origin is None:
        return None
    name = "downward.exe" if sys.platform == "win32" else "downward"
    return Path(spec.origin).parent / "downward" / "builds" / "release" / "bin" / name


def fast_downward_command(setting: str) -> list[str]:
    """FAST_DOWNWARD_PATH (a script, a program or a command line) with its paths made absolute."""
    try:
        words = [setting] if _file(setting) else shlex.split(setting, posix=os.name == "posix")
    except ValueError:
        words = []
    program = words and (_file(words[0]) or shutil.which(words[0]))
    scripts_exist = all(_file(word) for word in words if word.endswith(".py"))
    if not program or not scripts_exist:
        finding = Finding.error(
            "bad_setting",
            "FAST_DOWNWARD_PATH names no script or program that exists.",
            "Point it at fast-downward.py, or unset it to use the bundled planners.",
        )
        raise Failure(Outcome.ERROR, [finding])
    interpreter = [sys.executable] if program.endswith(".py") else []
    return [*interpreter, program, *(_file(word) or word for word in words[1:])]


def _file(word: str) -> str | None:
    path = os.path.expanduser(word)  # noqa: PTH111 (these two never raise on an odd name)
    return str(Path(path).absolute()) if os.path.isfile(path) else None  # noqa: PTH113
