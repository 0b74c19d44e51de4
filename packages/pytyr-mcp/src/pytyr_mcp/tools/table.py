"""The one table that decides what a role may list and call."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any, Self

from mcp_shared.tools import Tool
from pytyr_mcp.calls.envelope import Envelope
from pytyr_mcp.calls.host import Host
from pytyr_mcp.config import ROLES, Config, Right
from pytyr_mcp.tools.build_dataset import build_dataset
from pytyr_mcp.tools.describe_generator import describe_generator
from pytyr_mcp.tools.list_generators import list_generators
from pytyr_mcp.tools.prove_batch import prove_batch
from pytyr_mcp.tools.prove_solvability import prove_solvability
from pytyr_mcp.tools.sample_generator import sample_generator
from pytyr_mcp.tools.server_info import server_info
from pytyr_mcp.tools.state_space import state_space

AnyTool = Tool[Any, Any]

TABLE: list[tuple[set[Right], Callable[[Host], AnyTool]]] = [
    ({Right.SAMPLE}, list_generators),
    ({Right.SAMPLE}, describe_generator),
    ({Right.SAMPLE}, sample_generator),
    ({Right.SOLVABILITY}, prove_solvability),
    ({Right.SOLVABILITY}, prove_batch),
    ({Right.SOLVABILITY}, state_space),
    ({Right.SAMPLE, Right.SOLVABILITY}, build_dataset),
]


class _ToolWithDetail(AnyTool):
    async def call(self, arguments: Mapping[str, Any]) -> Any:
        result = await super().call(arguments)
        is_brief = arguments.get("detail") == "brief" and isinstance(result, Envelope)
        return result.in_brief() if is_brief else result


class Toolbox:
    """The tools of one role, under the names that the settings ask for."""

    def __init__(self, tools: Iterable[AnyTool], config: Config) -> None:
        self._config = config
        self.tools: list[AnyTool] = []
        self._by_name: dict[str, AnyTool] = {}
        for tool in tools:
            listed = replace(_ToolWithDetail(**vars(tool)), name=_listed_name(tool, config))
            self.tools.append(listed)
            self._by_name |= {tool.name: listed, _underscored(tool): listed}

    @classmethod
    def for_server(cls, config: Config) -> Self:
        granted = _granted(Host(config, serving=True))
        names = [_listed_name(tool, config) for tool in granted]
        return cls([*granted, server_info(config, names)], config)

    @classmethod
    def for_command_line(cls, config: Config, on_print: Callable[[str], None]) -> Self:
        return cls(_granted(Host(config, serving=False, on_print=on_print)), config)

    def find(self, name: str) -> AnyTool | None:
        """By either spelling."""
        return self._by_name.get(name)

    def forbids(self, name: str) -> bool:
        """Whether it names a tool that only other roles have."""
        every = (build(Host(self._config, serving=True)) for _, build in TABLE)
        return not self.find(name) and any(name in (x.name, _underscored(x)) for x in every)


def _granted(host: Host) -> list[AnyTool]:
    return [build(host) for rights, build in TABLE if rights <= ROLES[host.config.role]]


def _listed_name(tool: AnyTool, config: Config) -> str:
    return _underscored(tool) if config.tool_names == "underscore" else tool.name


def _underscored(tool: AnyTool) -> str:
    return tool.name.replace(".", "_")
