"""What a tool gets from the program that runs it: a place to write, time and an engine."""

import platform
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from mcp_shared.contract import Failure, Finding, Outcome
from mcp_shared.runs import Run, claim_run, confine
from pytyr_mcp.config import Config

MARKER = ".pytyr-mcp-output"
_SIGNS_OF_A_RUN = ("summary.json", "summary.md", "raw", "task.json", "tasks", "domain.pddl")


@dataclass(frozen=True)
class Host:
    config: Config
    confined: bool
    """Whether output stays under the output root, or goes wherever the caller says."""

    def locate(self, output_dir: str) -> Path:
        if self.confined:
            return confine(self.config.output_folder, output_dir, "output_dir")
        folder = Path.cwd() / output_dir
        return confine(Path(folder.anchor), folder, "output_dir")

    def claim(self, output_dir: str) -> Run:
        return claim_run(self.locate(output_dir), MARKER, _SIGNS_OF_A_RUN, "output_dir")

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
