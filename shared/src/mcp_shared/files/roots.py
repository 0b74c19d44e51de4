"""The folders that callers' paths must stay in, when the callers are on other machines."""

import os
from collections.abc import Iterable
from pathlib import Path

from mcp_shared.contract import Finding, InvalidInput

_roots: list[Path] | None = None


def confine_inputs(roots: Iterable[Path] | None) -> None:
    """For the whole process, since it serves one transport. None lifts the confinement."""
    global _roots
    _roots = None if roots is None else [root.expanduser().resolve() for root in roots]


def locate_input(name: str | Path, argument: str, *other_bases: Path) -> Path:
    """The absolute path that a caller means, which may not exist.

    A refusal does not depend on what exists outside the roots, so it tells nothing about that.
    """
    paths = [base / os.path.expanduser(name) for base in _bases(other_bases)]  # noqa: PTH111
    if _roots is not None:  # else "/somewhere/../root/file" would show whether /somewhere exists
        paths = [Path(os.path.normpath(path)) for path in paths]
    allowed = list(filter(_is_allowed, paths))
    if not allowed:
        message = f"{str(name)[:300]!r} is outside the folders that this server may read."
        hint = (
            f"Use a file under {' or '.join(map(str, _roots or []))}, or give the content itself. "
            "MCP_INPUT_ROOTS on the server adds folders."
        )
        raise InvalidInput(Finding.error("path_outside_roots", message, hint, path=argument))
    return next(filter(os.path.exists, allowed), allowed[0])


def where_paths_start(*other_bases: Path) -> str:
    bases = filter(_is_allowed, _bases(other_bases))
    return f"A relative path starts at {' or '.join(map(str, bases))}."


def _bases(others: Iterable[Path]) -> list[Path]:
    return list(dict.fromkeys([Path.cwd(), *(_roots or []), *others]))


def _is_allowed(path: Path) -> bool:
    if _roots is None:
        return True
    try:
        return any(map(path.resolve().is_relative_to, _roots))
    except (OSError, ValueError, RuntimeError):
        return False
