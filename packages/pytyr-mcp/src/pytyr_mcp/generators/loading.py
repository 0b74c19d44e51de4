"""Running a generator's module. It may do anything, so that happens in a process of a Pool."""

import inspect
import re
import sys
from collections.abc import Callable, Iterable
from functools import lru_cache
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from pydantic_core import to_jsonable_python

from mcp_shared.contract import Finding, InvalidInput
from mcp_shared.processes import Crash, Pool
from pytyr_mcp.generators.catalogue import BUNDLE, Generator, Parameter, Profile

_MODULE = "pytyr_mcp_generator"
_MOST_CHARACTERS = 600


@lru_cache(maxsize=1)
def load(generator: Generator) -> ModuleType:
    _enter(generator.folder)
    spec = spec_from_file_location(_MODULE, generator.path)
    assert spec
    assert spec.loader
    module = sys.modules[_MODULE] = module_from_spec(spec)
    spec.loader.exec_module(module)
    if not callable(getattr(module, "make_problem", None)):
        raise TypeError("generator.py defines no function make_problem")
    return module


def profile_of(generator: Generator) -> Profile:
    try:
        module = load(generator)
    except (Exception, SystemExit) as fault:
        return Profile(unusable=f"It cannot be loaded: {type(fault).__name__}: {brief(fault)}")
    signature = inspect.signature(module.make_problem)
    named = (p for p in signature.parameters.values() if p.kind not in _CATCH_ALLS)
    return Profile(
        licence=licence_of(module, generator.bundled),
        signature=str(signature),
        parameters=list(map(_parameter, named)),
        about=_about(module.make_problem),
        unusable=None if generator.domain_path.is_file() else "It has no domain.pddl.",
    )


def profiles_of(
    generators: Iterable[Generator], seconds_each: float, cores: int, memory_bytes: int
) -> dict[str, Profile]:
    """Each is loaded in a process of a Pool."""
    with Pool(profile_of, cores, memory_bytes) as pool:
        return {
            each.name: Profile(unusable=f"It cannot be loaded: {result.cause}.")
            if isinstance(result, Crash)
            else result
            for each, result in pool.map(generators, seconds_each)
        }


def require_profile(generator: Generator, seconds: float, memory_bytes: int) -> Profile:
    [profile] = profiles_of([generator], seconds, 1, memory_bytes).values()
    if profile.unusable:
        hint = "It must define make_problem, which returns the text of a problem."
        raise InvalidInput(
            Finding.error("broken_generator", profile.unusable, hint, file="generator")
        )
    return profile


def brief(text: object) -> str:
    whole = " ".join(str(text).encode(errors="replace").decode().split())
    return whole if len(whole) <= _MOST_CHARACTERS else f"{whole[:_MOST_CHARACTERS]}..."


_CATCH_ALLS = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)
_entered: list[Path] = []


def _enter(folder: Path) -> None:
    """Let it import the modules beside it, and not those of the generator loaded before."""
    sys.dont_write_bytecode = True
    while _entered:
        last = _entered.pop()
        sys.path.remove(str(last))
        for name in [each.stem for each in last.iterdir() if each.stem in sys.modules]:
            if Path(getattr(sys.modules[name], "__file__", None) or "").is_relative_to(last):
                del sys.modules[name]
    _entered.append(folder)
    sys.path.append(str(folder))


def _parameter(parameter: inspect.Parameter) -> Parameter:
    required, kind = parameter.default is parameter.empty, parameter.annotation
    if kind is parameter.empty:
        kind = None if required or parameter.default is None else type(parameter.default)
    return Parameter(
        name=parameter.name,
        type=kind if kind is None or isinstance(kind, str) else inspect.formatannotation(kind),
        required=required,
        default=None if required else to_jsonable_python(parameter.default, fallback=repr),
    )


def _about(function: Callable[..., Any]) -> str:
    documented = getattr(function, "func", function)  # a partial has only its class's text
    return brief(inspect.getdoc(documented) or "")


_TAG = re.compile(r"SPDX-License-Identifier:[ \t]*([\w.+() -]*[\w+)])")
_OF_THE_BUNDLE = "GPL-3.0-or-later"
_RESTRICTED = "LicenseRef-Freiburg"


def licence_of(module: ModuleType, bundled: bool) -> str:
    wrapped = (_tag(each) or _OF_THE_BUNDLE for each in _wrapped_by(module))
    own = _tag(module) or (_OF_THE_BUNDLE if bundled else "not stated")
    licences = " AND ".join(dict.fromkeys([own, *sorted(wrapped)]))
    return f"{licences} (non-commercial research only)" if _RESTRICTED in licences else licences


def _wrapped_by(module: ModuleType) -> set[ModuleType]:
    found: set[ModuleType] = set()
    pending = [module]
    while pending:
        for value in vars(pending.pop()).values():
            home = inspect.getmodule(value) if callable(value) else value
            is_bundled = inspect.ismodule(home) and home.__name__.startswith(f"{BUNDLE}.")
            if is_bundled and home not in found:
                assert home
                found.add(home)
                pending.append(home)
    return found


def _tag(module: ModuleType) -> str | None:
    match = _TAG.search(Path(module.__file__ or "").read_text(encoding="utf-8", errors="replace"))
    return match[1] if match else None
