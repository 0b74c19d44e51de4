"""What a tool gets from the program that runs it: a place to write, time and an engine."""

import os
import platform
from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from mcp_shared.contract import Failure, Finding, InvalidInput, Outcome
from mcp_shared.files.inputs import read_input
from mcp_shared.files.roots import locate_input, where_paths_start
from mcp_shared.files.runs import Run, claim_run, confine, make_root, optional_run
from mcp_shared.pages import REPORT
from pytyr_mcp.config import Config

MARKER = ".pytyr-mcp-output"
_SIGNS_OF_A_RUN = ("summary.json", "summary.md", "raw", "task.json", "tasks", "domain.pddl")


@dataclass(frozen=True)
class Host:
    config: Config
    serving: bool
    """A server keeps output under the output root; a command line puts it wherever it is told."""
    on_print: Callable[[str], None] = lambda _text: None
    """Gets what generators have printed."""

    def locate(self, output_dir: str) -> Path:
        if self.serving:
            return confine(self.config.output_folder, output_dir, "output_dir")
        folder = Path.cwd() / output_dir
        return confine(Path(folder.anchor), folder, "output_dir")

    @property
    def input_bases(self) -> list[Path]:
        """What an earlier call wrote may be named as its `output_dir` was."""
        return [self.config.output_folder] if self.serving else []

    def read_file(self, name: str, argument: str) -> tuple[str, Path]:
        """The folder is resolved but not the file, so that a linked task keeps its own name."""
        text = read_input(name, argument, errors="replace", other_bases=self.input_bases)
        path = locate_input(name, argument, *self.input_bases)
        return text, path.parent.resolve() / path.name

    def find_folder(self, name: str, argument: str) -> Path:
        folder = locate_input(name, argument, *self.input_bases)
        if name and os.path.isdir(folder) and os.access(folder, os.R_OK):  # noqa: PTH112
            return folder.resolve()
        message = f"{name[:300]!r} is not a folder that can be read."
        hint = where_paths_start(*self.input_bases)
        raise InvalidInput(Finding.error("folder_not_found", message, hint, path=argument))

    def claim(self, output_dir: str, *own_files: str, essential: bool = False) -> Run:
        """Unless the files are `essential`, failing to write them is only a warning."""
        folder, signs = self.locate(output_dir), (*_SIGNS_OF_A_RUN, REPORT, *own_files)

        def reserve() -> Run:
            if self.serving:
                make_root(self.config.output_folder)
            run = claim_run(folder, MARKER, signs, "output_dir")
            run.write_text(MARKER, self.config.role)  # it decides who may read the run
            return run

        return reserve() if essential else optional_run(reserve, folder)

    def allow(self, seconds: float) -> tuple[float, list[Finding]]:
        """The time that a call gets, and a note if that is less than it asked for."""
        cap = self.config.timeout
        if seconds <= cap:
            return seconds, []
        message = f"The call was given {cap:g} s, this server's cap, instead of {seconds:g} s."
        return cap, [Finding.note("time_capped", message, "PYTYR_MCP_TIMEOUT sets the cap.")]


def require_engine() -> None:
    if find_spec("pytyr") is None:
        finding = Finding.error(
            "engine_unavailable",
            f"pytyr is not installed on this machine ({platform.system()} {platform.machine()}).",
            "It is built for Linux x86_64 and macOS arm64 only. On those, reinstall this server; "
            "elsewhere, run it in WSL or a linux/amd64 container.",
        )
        raise Failure(Outcome.ERROR, [finding])
