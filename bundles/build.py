"""Build each server's desktop extension: `uv run bundles/build.py`.

A bundle holds our code and the locked versions of its dependencies. The client's uv fetches
those for its own platform, so one small file serves them all.
"""

import json
import subprocess
import tempfile
import tomllib
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import cyclopts

ROOT = Path(__file__).resolve().parents[1]
OWN_PARTS = tomllib.loads((ROOT / "bundles" / "manifests.toml").read_text(encoding="utf-8"))
ENTRY_POINT = "src/server.py"
PYTHONS = tomllib.loads((ROOT / "uv.lock").read_text(encoding="utf-8"))["requires-python"]


def manifest(project: dict[str, Any]) -> dict[str, Any]:
    name = project["name"]
    own = OWN_PARTS[name]
    output = {
        "type": "directory",
        "title": "Output folder",
        "description": "Where each call's files are written",
        "default": f"~/{name}-output",
    }
    arguments = ["run", "--project", "${__dirname}", f"${{__dirname}}/{ENTRY_POINT}"]
    return {
        "manifest_version": "0.4",
        **{key: project[key] for key in ("name", "version", "description", "license")},
        "author": {"name": f"The {name} authors"},
        "server": {
            "type": "uv",
            "entry_point": ENTRY_POINT,
            "mcp_config": {"command": "uv", "args": arguments, "env": own["env"]},
        },
        "tools_generated": True,
        "user_config": {"output": output, **own.get("user_config", {})},
    }


def locked_project(project: dict[str, Any]) -> str:
    bare = ("--no-dev", "--no-emit-workspace", "--no-hashes", "--no-annotate", "--no-header")
    pins = uv("export", "--frozen", "--package", project["name"], *bare).splitlines()
    fields = {
        "name": f"{project['name']}-bundle",
        "version": project["version"],
        "requires-python": PYTHONS,
        "dependencies": pins,
    }
    lines = (f"{key} = {json.dumps(value, indent=4)}\n" for key, value in fields.items())
    return "[project]\n" + "".join(lines)


def launcher(project: dict[str, Any]) -> str:
    module, function = project["scripts"][project["name"]].split(":")
    return f'from {module} import {function}\n\nif __name__ == "__main__":\n    {function}()\n'


def wheel_contents(name: str) -> dict[str, bytes]:
    with tempfile.TemporaryDirectory() as scratch:
        uv("build", "--wheel", "--package", name, "--out-dir", scratch)
        with ZipFile(next(Path(scratch).glob("*.whl"))) as wheel:
            return {file: wheel.read(file) for file in wheel.namelist()}


def build(name: str, target: Path) -> None:
    source = ROOT / "packages" / name / "pyproject.toml"
    project = tomllib.loads(source.read_text(encoding="utf-8"))["project"]
    files: dict[str, str | bytes] = {
        "manifest.json": json.dumps(manifest(project), indent=2),
        "pyproject.toml": locked_project(project),
        ENTRY_POINT: launcher(project),
        **{f"src/{file}": content for file, content in wheel_contents(name).items()},
    }
    with ZipFile(target, "w", ZIP_DEFLATED) as bundle:
        for file, content in files.items():
            bundle.writestr(file, content)


def uv(*arguments: str) -> str:
    return subprocess.check_output(["uv", "--quiet", *arguments], cwd=ROOT, encoding="utf-8")


def main(into: Path = ROOT / "dist") -> None:
    """Write NAME.mcpb for each server into a folder."""
    into.mkdir(parents=True, exist_ok=True)
    for name in OWN_PARTS:
        build(name, target := into / f"{name}.mcpb")
        print(target)


if __name__ == "__main__":
    cyclopts.run(main)
