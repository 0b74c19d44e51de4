"""Run folders as MCP resources, for a caller that has no disk in common with the server."""

import json
import mimetypes
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from fastmcp import FastMCP
from fastmcp.exceptions import ResourceError
from fastmcp.resources import ResourceContent, ResourceResult
from fastmcp.server.middleware import CallNext, Middleware, MiddlewareContext
from mcp_types import ReadResourceRequestParams

from mcp_shared.files.inputs import MAX_INPUT_BYTES

HOW_TO_READ = "A file or folder in a reply is the resource artifact:// plus its absolute path."

_TYPES = {
    ".jsonl": "application/jsonl",
    ".md": "text/markdown",
    ".csv": "text/csv",
    ".ics": "text/calendar",
}
_BINARY_TYPES = {
    ".parquet": "application/vnd.apache.parquet",
    ".sqlite": "application/vnd.sqlite3",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


@dataclass(frozen=True)
class Artifacts:
    root: Callable[[], Path]
    marker: str
    """The file that makes a folder a run's."""
    may_read: Callable[[Path, Sequence[str]], bool] = lambda _path, _markers: True
    """Whether callers may see a path, by the text of the markers around it, innermost first."""

    def offer_on(self, server: FastMCP) -> None:
        @server.resource("artifact:///{path*}", name="artifact", description=HOW_TO_READ)
        def read(path: str) -> ResourceResult:
            try:
                return ResourceResult([self._read(path)])
            except (OSError, ValueError, RuntimeError):
                raise _no_such(path) from None

        server.add_middleware(_WindowsPaths())

    def _read(self, name: str) -> ResourceContent:
        root = self.root().expanduser().resolve()
        path = (Path(root.anchor) / name).resolve()
        if not self._is_offered(path, root):
            raise _no_such(name)
        if path.is_dir():
            shown = (each for each in path.iterdir() if self._is_offered(each.resolve(), root))
            names = sorted(each.name + "/" * each.is_dir() for each in shown)
            return ResourceContent(json.dumps(names), mime_type="application/json")
        if (size := path.stat().st_size) > MAX_INPUT_BYTES:
            limit = MAX_INPUT_BYTES // 2**20
            raise ResourceError(f"{path} holds {size:,} bytes; a resource may hold {limit} MiB.")
        if path.suffix in _BINARY_TYPES:
            return ResourceContent(path.read_bytes(), mime_type=_BINARY_TYPES[path.suffix])
        kind = _TYPES.get(path.suffix) or mimetypes.guess_type(path)[0] or "text/plain"
        return ResourceContent(path.read_bytes().decode(errors="replace"), mime_type=kind)

    def _is_offered(self, path: Path, root: Path) -> bool:
        """A run's own name may start with a dot, but the hidden files in it are withheld."""
        if not path.is_relative_to(root) or not (path.is_dir() or path.is_file()):
            return False
        folders = (each for each in (path, *path.parents) if each.is_relative_to(root))
        runs = [each for each in folders if (each / self.marker).exists()]
        if not runs or any(part.startswith(".") for part in path.relative_to(runs[0]).parts):
            return False
        return self.may_read(path, [(each / self.marker).read_text("utf-8") for each in runs])


class _WindowsPaths(Middleware):
    """Drops the drive, which is the output root's, and turns the slashes."""

    async def on_read_resource(
        self,
        context: MiddlewareContext[ReadResourceRequestParams],
        call_next: CallNext[ReadResourceRequestParams, ResourceResult],
    ) -> ResourceResult:
        if found := re.fullmatch(
            r"artifact:///?[A-Za-z](?::|%3A)[/\\](.*)", str(context.message.uri)
        ):
            uri = "artifact:///" + found[1].replace("\\", "/")
            context = context.copy(message=context.message.model_copy(update={"uri": uri}))
        return await call_next(context)


def _no_such(name: str) -> ResourceError:
    """The same for what is missing and what is withheld."""
    return ResourceError(f"/{name[:300]} is not in a run that this server offers. {HOW_TO_READ}")
