"""What the tools take."""

from typing import Annotated, Any

from pydantic import BeforeValidator, ConfigDict, Field

from mcp_shared.contract import Finding, InvalidInput
from mcp_shared.files.inputs import read_input
from mcp_shared.tools import Arguments
from pddl_mcp.messages import Quality


def _lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _lines(value: Any) -> Any:
    is_list = isinstance(value, list) and all(isinstance(line, str) for line in value)
    return "\n".join(value) if is_list else value


class PddlFiles(Arguments):
    domain: str | None = Field(None, description="PDDL text; or give domain_path")
    domain_path: str | None = None
    problem: str | None = Field(None, description="PDDL text; or give problem_path")
    problem_path: str | None = None

    def texts(
        self, *names: str, optional: tuple[str, ...] = (), within: str = ""
    ) -> dict[str, str]:
        """Each text that was given inline or by path. Raises InvalidInput with all faults."""
        texts, faults = {}, []
        for name in names:
            inline, path = getattr(self, name), getattr(self, f"{name}_path")
            hint, where = f"Give either {name} (text) or {name}_path (a file).", within + name
            if inline and path:
                faults.append(
                    Finding.error("conflict", f"The {name} is given twice.", hint, path=where)
                )
            elif path:
                try:
                    texts[name] = read_input(path, f"{where}_path", errors="replace")
                except InvalidInput as invalid:
                    faults += invalid.findings
            elif inline is not None:
                texts[name] = inline
            elif name not in optional:
                faults.append(
                    Finding.error("missing_argument", f"The {name} is missing.", hint, path=where)
                )
        if faults:
            raise InvalidInput(*faults)
        return texts


class Options(Arguments):
    model_config = ConfigDict(extra="allow")

    task_id: str | None = Field(
        None, max_length=200, coerce_numbers_to_str=True, description="Names the output folder"
    )
    time_limit: float | None = Field(
        None, gt=0, description="Seconds for the whole call; default 50"
    )
    quality: Annotated[Quality | None, BeforeValidator(_lower)] = Field(
        None,
        description="fast: first plan. balanced (default): then up to 2 s to improve it. "
        "optimal: until proved best or out of time",
    )


class PlanningTask(Options, PddlFiles):
    model_config = ConfigDict(extra="allow")

    template: str | None = Field(None, description="In place of PDDL; see list_templates")
    facts: dict[str, Any] | None = None


class PlanFromText(Arguments):
    text: str
    options: Options | None = None


class ListTemplates(Arguments):
    name: str | None = None


class GeneratePlan(Arguments):
    task: PlanningTask


class PlanFiles(PddlFiles):
    plan: Annotated[str | None, BeforeValidator(_lines)] = Field(
        None,
        description="One (action args) a line, or 0.0: (action args) [duration]; or give plan_path",
    )
    plan_path: str | None = None


class InspectState(PlanFiles):
    predicates: list[str] | None = Field(None, description="Show only facts of these")


class NoArguments(Arguments):
    pass
