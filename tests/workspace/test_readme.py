import re
import shlex
import subprocess

import pytest

from support.stdio import ROOT, environment, script

COMMANDS = re.findall(
    r"(?:^|`)(\w+=\w+ )?uv run ((?!pytest)[^`\n]+)", (ROOT / "README.md").read_text(), re.MULTILINE
)


@pytest.mark.parametrize(("setting", "command"), COMMANDS, ids=range(len(COMMANDS)))
def test_each_command_in_the_readme_answers(setting, command, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    program, *arguments = shlex.split(command)
    settings = dict(each.split("=") for each in setting.split())
    ran = subprocess.run(
        [script(program), *arguments],
        cwd=tmp_path,
        env=environment(**settings),
        capture_output=True,
        text=True,
    )
    assert ran.returncode == 0, ran.stderr
    assert re.search(r'optimal|"verified": true', ran.stdout)


def test_every_link_between_pages_leads_somewhere():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("packages/*/README.md"), *ROOT.glob("docs/**/*.md")]
    for page in pages:
        for target in re.findall(r'(?:\]\(|src=")(?!https?:)([^)"\s]+)', page.read_text()):
            name, _, anchor = target.partition("#")
            linked = page.parent / name if name else page
            assert linked.exists(), (page, target)
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE) if anchor else []
            slugs = [re.sub(r"[^\w\- ]", "", each).lower().replace(" ", "-") for each in headings]
            assert not anchor or anchor in slugs, (page, target)
