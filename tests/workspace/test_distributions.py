"""What keeps a stranger's package out of an install."""

import re
import sys
import tomllib
from importlib.metadata import packages_distributions

from support.stdio import ROOT

PROJECTS = {
    path.parent: tomllib.loads(path.read_text())["project"]
    for path in [*ROOT.glob("packages/*/pyproject.toml"), ROOT / "shared/pyproject.toml"]
}
OUR_NAMES = {project["name"] for project in PROJECTS.values()}


def test_nothing_asks_an_index_for_one_of_our_names():
    workspace = tomllib.loads((ROOT / "pyproject.toml").read_text())
    lists = list(workspace["dependency-groups"].values())
    for project in PROJECTS.values():
        lists += [project["dependencies"], *project.get("optional-dependencies", {}).values()]
    required = {
        re.match(r"[\w.-]+", each)[0].replace("_", "-") for group in lists for each in group
    }
    assert "project" not in workspace
    assert len(OUR_NAMES) == 4
    assert required.isdisjoint(OUR_NAMES)


def test_no_page_installs_a_server_by_its_bare_name():
    bare = re.compile(rf"(pip install|uvx|tool install|tool run) +[\"']?({'|'.join(OUR_NAMES)})\b")
    pages = [ROOT / "README.md", *ROOT.glob("docs/**/*.md"), *ROOT.glob("packages/*/README.md")]
    assert [page for page in pages if bare.search(page.read_text())] == []


def test_each_server_requires_what_the_library_that_it_carries_does():
    needed = set(PROJECTS[ROOT / "shared"]["dependencies"])
    assert [p["name"] for p in PROJECTS.values() if not needed <= set(p["dependencies"])] == []


def test_each_distribution_declares_what_it_imports():
    providers = packages_distributions()

    def canonical(name):
        return re.sub(r"[-_.]+", "-", re.match(r"[\w.-]+", name)[0]).lower().removesuffix("-slim")

    for folder, project in PROJECTS.items():
        extras = project.get("optional-dependencies", {}).values()
        declared = set(map(canonical, [*project["dependencies"], *(x for y in extras for x in y)]))
        source = "".join(path.read_text() for path in folder.glob("src/**/*.py"))
        imported = re.findall(
            r"^ *(?:from (\w+)\S* import |import (\w+)\S*(?: as \w+)?$)", source, re.M
        )
        for module in set(map("".join, imported)) - sys.stdlib_module_names:
            if not re.fullmatch(r"mcp_shared|\w+_mcp", module):
                assert declared & set(map(canonical, providers[module])), (folder.name, module)


def test_the_build_hooks_are_one_file():
    assert len({path.read_text() for path in ROOT.glob("packages/*/hatch_build.py")}) == 1


def test_the_lock_has_one_index_and_no_path_outside_the_workspace():
    sources = [each["source"] for each in tomllib.loads((ROOT / "uv.lock").read_text())["package"]]
    local = {ROOT / each["editable"] for each in sources if "registry" not in each}
    (index,) = {each["registry"] for each in sources if "registry" in each}
    assert local == set(PROJECTS)
    assert index.startswith("https://")
