"""Put a copy of mcp_shared inside this distribution.

As an ordinary dependency, pip would fetch whatever the public index holds under that name.
Each server has this same file because a source distribution must hold its own build hook.
"""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CarrySharedLibrary(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        project = Path(self.root)
        in_wheel = Path(self.metadata.name.replace("-", "_"), "_vendor", "mcp_shared")
        in_sdist = "src" / in_wheel
        if version == "editable" or (project / in_sdist).is_dir():
            return
        library = project.parents[1] / "shared" / "src" / "mcp_shared"
        target = in_sdist if self.target_name == "sdist" else in_wheel
        build_data["force_include"][str(library)] = target.as_posix()
