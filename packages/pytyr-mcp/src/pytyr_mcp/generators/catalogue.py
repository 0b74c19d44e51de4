"""Which generators there are (a user's tree first, then pypddl-datasets), and what each takes."""

import os
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from mcp_shared.contract import Failure, Finding, InvalidInput, Outcome, did_you_mean
from pytyr_mcp.config import GeneratorTree

BUNDLE = "pypddl_datasets"
_FIRST_FOR_A_SHORT_NAME = ("ipc_learning/", "ipc/")


class GeneratorId(BaseModel):
    """How a job is told of a generator. Its code is never sent: each machine runs its own copy."""

    name: str
    sha256: str | None


@dataclass(frozen=True)
class Generator:
    name: str
    folder: Path
    bundled: bool

    @property
    def path(self) -> Path:
        return self.folder / "generator.py"

    @property
    def domain_path(self) -> Path:
        return self.folder / "domain.pddl"

    @property
    def short_name(self) -> str:
        return self.name.rpartition("/")[2]

    @property
    def id(self) -> GeneratorId:
        with suppress(OSError):  # loading it will say what is wrong
            return GeneratorId(name=self.name, sha256=sha256(self.path.read_bytes()).hexdigest())
        return GeneratorId(name=self.name, sha256=None)

    def matches(self, query: str) -> bool:
        return all(word in _plain(self.name) for word in _plain(query).split())


def all_generators(root: Path) -> list[Generator]:
    """Less the bundled ones that a user's hides."""
    own = _scan(root, bundled=False)
    hidden = {each.name for each in own}
    return [*own, *(each for each in _bundled() if each.name not in hidden)]


def find_generator(root: Path, name: str) -> Generator:
    """The name is compared with those found and never used as a path, so it cannot stray."""
    trees = _scan(root, bundled=False), _bundled()
    wanted = _plain(name).strip("/").removeprefix("classical/")
    for tree in trees:
        for matches in (
            [each for each in tree if each.name == name],
            [each for each in tree if _plain(each.name) == wanted],
            [each for each in tree if _plain(each.short_name) == wanted],
        ):
            if matches:
                return matches[0]
    known = (n for tree in trees for each in tree for n in (each.name, each.short_name))
    where = f"{root / 'generators/classical'} is searched for NAME/generator.py, then the bundle."
    hint = f"{did_you_mean(name, known)} list_generators names them all. {where}".lstrip()
    message = f"There is no generator {name[:100]!r}."
    raise InvalidInput(Finding.error("unknown_generator", message, hint, path="domain_name"))


def local_copies(*wanted: GeneratorId) -> list[Generator]:
    """For a job: the generators that the server means, as this machine holds them."""
    here = {each.name: each for each in all_generators(GeneratorTree().benchmark_folder)}
    for each in wanted:
        if each.name not in here or here[each.name].id != each:
            message = f"The worker lacks the generator {each.name}, or has another version of it."
            hint = "Give workers the server's release and a copy of its PYTYR_MCP_BENCHMARK_ROOT."
            raise Failure(Outcome.ERROR, [Finding.error("generator_differs", message, hint)])
    return [here[each.name] for each in wanted]


@cache
def bundle_root() -> Path:
    spec = find_spec(BUNDLE)  # importing it would load an HTTP client
    assert spec
    assert spec.origin
    return Path(spec.origin).parent.resolve()


@cache
def _bundled() -> list[Generator]:
    return sorted(_scan(bundle_root(), bundled=True), key=_precedence)


def _precedence(generator: Generator) -> list[bool]:
    return [not generator.name.startswith(prefix) for prefix in _FIRST_FOR_A_SHORT_NAME]


def _scan(root: Path, bundled: bool) -> list[Generator]:
    found = []
    for kind, prefix in (("classical", ""), ("numeric", "numeric/")):
        top = (root / "generators" / kind).resolve()
        for folder in sorted(Path(at) for at, _, files in os.walk(top) if "generator.py" in files):
            name = prefix + folder.relative_to(top).as_posix()
            generator = Generator(name=name, folder=folder, bundled=bundled)
            files = generator.path, generator.domain_path
            if folder != top and all(file.resolve().is_relative_to(top.parent) for file in files):
                found.append(generator)
    return found


def _plain(name: str) -> str:
    return name.strip().lower().replace("-", "_").replace("\\", "/")


Settings = dict[str, Any]
"""A config: the keyword arguments of one call of `make_problem`."""


class Parameter(BaseModel):
    name: str
    type: str | None
    required: bool
    default: Any = None


class Profile(BaseModel):
    """What loading a generator shows."""

    licence: str = "not stated"
    signature: str | None = None
    parameters: list[Parameter] = []
    about: str = ""
    unusable: str | None = None
    """Why it cannot be sampled."""

    @property
    def takes_seed(self) -> bool:
        return any(each.name == "seed" for each in self.parameters)
