"""Run folders: kept inside their root, never reused, and written atomically."""

import errno
import json
import logging
import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mcp_shared.contract import Failure, Finding, InvalidInput, Outcome

logger = logging.getLogger(__name__)

SCHEMA_VERSION = 1
LAST_RUN = 9999


@dataclass(frozen=True)
class Run:
    """A folder that belongs to one call."""

    folder: Path

    def write_text(self, name: str, text: str) -> Path:
        """Readers see the whole file or none of it."""
        path = self.folder / name
        partial = path.with_name(f".{path.name}.partial")
        with _writing_to(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            partial.write_text(text, encoding="utf-8", errors="replace", newline="")
            partial.replace(path)
        return path

    def append_text(self, name: str, text: str) -> None:
        """For a file of lines that must be of use even if the call never ends."""
        path = self.folder / name
        with _writing_to(path), path.open("a", encoding="utf-8", errors="replace", newline="") as f:
            f.write(text)

    def write_json(self, name: str, content: Mapping[str, Any]) -> Path:
        versioned = {"schema_version": SCHEMA_VERSION, **content}
        return self.write_text(name, json.dumps(versioned, indent=2, ensure_ascii=False) + "\n")


def confine(root: Path, name: str | Path, argument: str) -> Path:
    """`name` resolved against `root`, which it may not leave, even by a symbolic link."""
    root = root.resolve()
    try:
        folder = (root / name).resolve()
    except (OSError, ValueError, RuntimeError) as fault:
        raise _unusable(name, argument, fault) from None
    if not folder.is_relative_to(root):
        message = f"{str(name)!r} leads outside the output folder {root}."
        hint = 'Give a relative name with no "..".'
        raise InvalidInput(Finding.error("path_escapes_root", message, hint, path=argument))
    return folder


def claim_run(folder: Path, marker: str, artifacts: Collection[str], argument: str) -> Run:
    """Reserve `folder` or, when it is taken, its first free child from `run-002` on.

    A folder is taken when it holds the marker or one of `artifacts`. Creating the marker
    exclusively decides between concurrent calls, in this process or another.
    """
    with _writing_to(folder):
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as fault:
            if fault.errno in (errno.EEXIST, errno.ENOTDIR, errno.ENAMETOOLONG, errno.ELOOP):
                raise _unusable(folder, argument, fault.strerror) from None
            raise
        for candidate in _candidates(folder):
            if _reserve(candidate, marker, artifacts):
                logger.info("Writing to %r", str(candidate))
                return Run(candidate)
    message = f"{folder} already holds {LAST_RUN} runs."
    raise InvalidInput(Finding.error("folder_full", message, "Use another name.", path=argument))


def _candidates(folder: Path) -> Iterator[Path]:
    yield folder
    for number in range(2, LAST_RUN + 1):
        yield folder / f"run-{number:03}"


def _reserve(folder: Path, marker: str, artifacts: Collection[str]) -> bool:
    if any(os.path.lexists(folder / name) for name in (marker, *artifacts)) or folder.is_symlink():
        return False
    try:
        folder.mkdir(exist_ok=True)
        (folder / marker).touch(exist_ok=False)
    except FileExistsError:
        return False
    return True


def _unusable(name: str | Path, argument: str, reason: object) -> InvalidInput:
    message = f"{str(name)!r} cannot be a folder: {reason}."
    return InvalidInput(Finding.error("bad_folder", message, "Use another name.", path=argument))


@contextmanager
def _writing_to(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as fault:
        finding = Finding.error(
            "output_not_writable",
            f"{path} cannot be written: {fault.strerror}.",
            "Free some space, or point the server at another output folder.",
        )
        raise Failure(Outcome.ERROR, [finding]) from None
