"""A generator's licence: that of its own file, and of each bundled generator that it wraps."""

import inspect
import re
from pathlib import Path
from types import ModuleType

from pytyr_mcp.generators.catalogue import BUNDLE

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
