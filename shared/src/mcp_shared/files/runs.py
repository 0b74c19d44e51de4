"""Run folders: kept inside their root, never reused, and written atomically."""

import errno
import json
import logging
import os
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mcp_shared.contract import Failure, Finding, InvalidInput, Outcome

logger = logging.getLogger(__name__)

SCHEMA_VERSION = 1
LAST_RUN = 9999

_lost: ContextVar[list[Finding]] = ContextVar("lost_files")


@dataclass(frozen=True)
class Run:
    """A folder that belongs to one call."""

    folder: Path

    @property
    def is_whole(self) -> bool:
        """Whether all that was written can be read back."""
        return True

    def write_text(self, name: str, text: str) -> Path:
        return self.write_bytes(name, text.encode(errors="replace"))

    def write_bytes(self, name: str, content: bytes) -> Path:
        """Readers see the whole file or none of it."""
        path = self.folder / name
        partial = path.with_name(f".{path.name}.partial")
        with _writing_to(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            try:
                partial.write_bytes(content)
                partial.replace(path)
            except OSError:
                partial.unlink(missing_ok=True)  # on a full disk it would only take more room
                raise
        return path

    def append_text(self, name: str, text: str) -> None:
        """For a file of lines that must be of use even if the call never ends."""
        path = self.folder / name
        with _writing_to(path), path.open("a", encoding="utf-8", errors="replace", newline="") as f:
            f.write(text)

    def write_json(self, name: str, content: Mapping[str, Any]) -> Path:
        versioned = {"schema_version": SCHEMA_VERSION, **content}
        return self.write_text(name, json.dumps(versioned, indent=2, ensure_ascii=False) + "\n")


@dataclass(frozen=True)
class _OptionalRun(Run):
    """After one fault it writes nothing, so that no later file passes the run off as whole."""

    faults: list[Failure] = field(default_factory=list)

    @property
    def is_whole(self) -> bool:
        return not self.faults

    def write_bytes(self, name: str, content: bytes) -> Path:
        if not self.faults:
            with self.forgiving():
                super().write_bytes(name, content)
        return self.folder / name

    def append_text(self, name: str, text: str) -> None:
        if not self.faults:
            with self.forgiving():
                super().append_text(name, text)

    @contextmanager
    def forgiving(self) -> Iterator[None]:
        try:
            yield
        except InvalidInput:
            raise
        except Failure as failure:
            self.faults.append(failure)
            fault = failure.findings[0]
            message = f"{fault.message} Files that this reply names may be missing or cut short."
            _lost.get().append(Finding.warning(fault.code, message, fault.hint))


def optional_run(claim: Callable[[], Run], folder: Path) -> Run:
    """For a tool whose answer is worth having without its files: a fault becomes a warning."""
    unclaimed = _OptionalRun(folder)
    with unclaimed.forgiving():
        return _OptionalRun(claim().folder)
    return unclaimed


@contextmanager
def noting_lost_files() -> Iterator[list[Finding]]:
    """The warnings of the optional runs that are made within."""
    token = _lost.set(lost := list[Finding]())
    try:
        yield lost
    finally:
        _lost.reset(token)


def make_root(root: Path) -> None:
    """Unlike a folder that a caller has named, a root that cannot be made is our fault."""
    with _writing_to(root):
        root.mkdir(parents=True, exist_ok=True)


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
        logger.error("%r cannot be written: %s", str(path), fault.strerror)
        raise Failure(Outcome.ERROR, [finding]) from None
