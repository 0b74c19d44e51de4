"""What programs may rely on. A line of `surface.txt` that has been released is never removed."""

import inspect
import re
import subprocess
from importlib import import_module
from pathlib import Path
from typing import get_args

from pydantic import AliasChoices, BaseModel

from mcp_shared.contract import Finding, Outcome, Severity
from mcp_shared.serving.schemas import input_schema, output_schema
from mcp_shared.settings import Settings
from pddl_mcp.tools.table import TOOLS as PDDL_TOOLS
from pytyr_mcp.config import ROLES, Config
from pytyr_mcp.tools.table import Toolbox
from solver_mcp.spec.schema import spec_schema
from solver_mcp.tools.table import TOOLS as SOLVER_TOOLS
from support.stdio import environment, script

SURFACE = Path(__file__).with_name("surface.txt")
PROGRAMS = ("pddl-mcp", "pytyr-mcp", "pytyr-mcp-invoke", "solver-mcp")
MODULES_WITH_SETTINGS = ("mcp_shared.serving.http", "mcp_shared.service")
PYTHON_NAMES = {
    "pddl_mcp": ["generate_plan_response", "plan_from_text_response"],
    "pddl_mcp.workflow": ["generate_plan_response", "plan_from_text_response"],
    "pddl_mcp.server": ["app", "main", *(tool.name for tool in PDDL_TOOLS)],
}


def fields(schema, path):
    """Each argument with its types, and whether it must be given."""
    for option in schema.get("anyOf", [schema]):
        for key, inner in option.get("properties", {}).items():
            ways = inner.get("anyOf", [inner])
            kinds = " ".join(str(each.get("enum") or each.get("type", "any")) for each in ways)
            yield f"{path}.{key}: {kinds}{' required' * (key in option.get('required', ()))}"
            yield from fields(inner, f"{path}.{key}")


def keys(kind, path):
    """From the classes, as the tools' schemas leave some parts out to save tokens."""
    for inner in get_args(kind):
        yield from keys(inner, path)
    if isinstance(kind, type) and issubclass(kind, BaseModel):
        for name, field in kind.model_fields.items():
            if not field.exclude:
                yield (inner := f"{path}.{field.serialization_alias or name}")
                yield from () if name == "findings" else keys(field.annotation, inner)
        for name, field in kind.model_computed_fields.items():
            yield (inner := f"{path}.{field.alias or name}")
            yield from keys(field.return_type, inner)


def tools(folder):
    pytyr_tools = Toolbox.for_server(Config(role="all", workspace=folder)).tools
    for tool in (*PDDL_TOOLS, *pytyr_tools, *SOLVER_TOOLS):
        yield from fields(input_schema(tool.arguments), f"argument {tool.name}")
        yield from keys(tool.result, f"result {tool.name}")
    yield from keys(Finding, "result findings")


def flags(*words):
    settings = environment(COLUMNS=300, NO_COLOR=1)
    page = subprocess.check_output(
        [script(words[0]), *words[1:], "--help"], env=settings, text=True
    )
    yield from (f"flag {' '.join(words)} {flag}" for flag in re.findall(r"--\w[\w-]*", page))
    commands = "".join(re.findall(r"Commands(.*?)╯", page, re.DOTALL))
    for command in re.findall(r"^│ (\w+)", commands, re.MULTILINE) if len(words) == 1 else ():
        yield f"command {words[0]} {command}"
        yield from flags(*words, command)


def variables(settings):
    for name, field in settings.model_fields.items():
        alias = field.validation_alias
        names = alias.choices if isinstance(alias, AliasChoices) else [alias] if alias else []
        for each in names or [settings.model_config["env_prefix"] + name]:
            yield f"variable {each.upper()}"
    for subclass in settings.__subclasses__():
        if subclass.__module__.partition(".")[0].endswith(("mcp", "mcp_shared")):
            yield from variables(subclass)


def python_names():
    for module, names in PYTHON_NAMES.items():
        for name in names:
            if (thing := getattr(import_module(module), name, None)) is not None:
                is_function = inspect.isfunction(thing)
                parameters = inspect.signature(thing).parameters if is_function else None
                yield f"python {module}.{name}" + (
                    f"({', '.join(parameters)})" if is_function else ""
                )


def surface(folder):
    for module in MODULES_WITH_SETTINGS:
        import_module(module)
    yield from tools(folder)
    yield from (line for program in PROGRAMS for line in flags(program))
    yield from variables(Settings)
    yield from python_names()
    yield from (f"role {role}" for role in ROLES)
    yield from (f"{kind.__name__.lower()} {each}" for kind in (Outcome, Severity) for each in kind)
    schema = spec_schema()
    for name, shape in {"top": schema, **schema["$defs"]}.items():
        yield from (f"spec {name}.{key}" for key in shape["properties"])


def test_the_public_surface_is_the_recorded_one(tmp_path):
    recorded, now = set(SURFACE.read_text().splitlines()), set(surface(tmp_path))
    (current := tmp_path / SURFACE.name).write_text("\n".join(sorted(now)) + "\n")
    assert sorted(recorded - now) == [], "programs written against a release rely on these"
    assert sorted(now - recorded) == [], f"if these are meant to be public, copy {current}"


def test_output_schemas_name_every_key_since_typed_clients_drop_the_others(tmp_path):
    pytyr_tools = Toolbox.for_server(Config(role="all", workspace=tmp_path)).tools
    for tool in (*PDDL_TOOLS, *pytyr_tools, *SOLVER_TOOLS):
        top = {key.split(".")[1] for key in keys(tool.result, "")}
        assert top <= output_schema(tool.result)["properties"].keys(), tool.name
