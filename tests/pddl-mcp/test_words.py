"""Words and templates, through a real client."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import pddl_mcp
from support.stdio import ROOT, StdioServer, environment, script

RIVER = (
    "A shepherd has to ferry a fox, a hen and some corn over a river. The boat holds him and one "
    "item. Left alone, the fox eats the hen, and the hen eats the corn."
)
STEPS = ["semantic", "knowledge", "modeling", "planning", "validation"]


def from_facts(server, template, **facts):
    task = {"template": template, "facts": facts, "quality": "optimal"}
    return server.call("generate_plan", task=task)


def test_a_request_in_words_gets_a_checked_plan_told_in_sentences(server):
    result = server.call("plan_from_text", text=RIVER)
    assert (result["outcome"], result["verified"], result["findings"]) == ("optimal", True, [])
    assert result["plan_content"].startswith(
        "(cross-with hen left right)\n(cross-alone right left)"
    )
    assert "\n7. Take the hen from left to right." in result["explanation"]
    assert result["understood"]["facts"]["conflicts"] == [["fox", "hen"], ["hen", "corn"]]
    assert [step["name"] for step in result["workflow_steps"]] == STEPS
    assert all(step["success"] and step["duration_sec"] > 0 for step in result["workflow_steps"])
    paths = result["artifacts"]
    saved = json.loads(Path(paths["result_path"]).read_text())
    assert (saved["template"], saved["semantic"]["text"]) == ("river", RIVER)
    files = {key: paths[key] for key in ("domain_path", "problem_path", "plan_path")}
    assert server.call("validate_plan", **files)["valid"]


def test_a_refusal_quotes_the_words_and_can_be_finished_in_one_call(server):
    text = "Robot r1 is in the hall.\nSend r1 to the lab, but steer wide of the puddle."
    result = server.call("plan_from_text", text=text)
    (finding,) = result["findings"]
    assert (result["outcome"], result["plan"]) == ("invalid_input", [])
    assert "steer wide of the puddle" in finding["message"]
    assert (finding["file"], finding["line"], finding["column"]) == ("text", 2, 25)
    assert "would answer another question" in result["explanation"]
    understood = result["understood"]
    assert "forbidden" in understood["facts_schema"]["properties"]
    facts = understood["facts"] | {"forbidden": ["puddle"]}
    assert (
        from_facts(server, understood["template"], **facts)["plan_content"] == "(move r1 hall lab)"
    )


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (" \n", "invalid_argument"),
        ("a " * 10_001, "too_large"),
        ("".join(f"block {n}, " for n in range(121)) + "are on the table", "too_large"),
    ],
    ids=["blank", "long", "long list"],
)
def test_text_that_is_blank_or_too_long_is_refused(server, text, code):
    assert server.call("plan_from_text", text=text)["findings"][0]["code"] == code


def test_every_template_solves_its_own_example(server):
    names = [each["name"] for each in server.call("list_templates")["templates"]]
    assert sorted(names) == ["blocks", "delivery", "hanoi", "jugs", "logistics", "river", "steps"]
    for name in names:
        (template,) = server.call("list_templates", name=name)["templates"]
        assert server.call("validate_pddl", domain=template["domain"])["valid"]
        result = from_facts(server, name, **template["example"])
        assert (result["outcome"], result["warnings"]) == ("optimal", []), name


ERRANDS = {"robots": {"r": "a"}, "items": {"x": "a", "y": "a"}, "goal": {"x": "b", "y": "b"}}
TRIP = {"robots": {"r": "a"}, "goal": {"r": "c"}}
LOCKED = TRIP | {"doors": [["a", "b"], ["a", "c"]], "items": {"k": "b"}}
FEUD = {"items": ["a", "b", "c"], "conflicts": [["a", "b"], ["b", "c"], ["a", "c"]]}
ROADS = {"slow": {"gives": ["there"], "cost": 9}, "buy": {"gives": ["ticket"]}}


@pytest.mark.parametrize(
    ("template", "facts", "cost"),
    [
        ("river", FEUD | {"capacity": 1}, None),
        ("river", FEUD | {"capacity": 2}, 3),
        ("river", FEUD | {"capacity": 5}, 1),
        ("delivery", ERRANDS, 5),
        ("delivery", ERRANDS | {"capacity": {"r": 1}}, 7),
        ("delivery", ERRANDS | {"capacity": {"r": 1}, "items": {"x": "r", "y": "a"}}, 6),
        ("delivery", TRIP | {"one_way": [["c", "a"]]}, None),
        ("delivery", TRIP | {"doors": [["a", "b"], ["b", "c"]], "forbidden": ["b"]}, None),
        ("delivery", LOCKED | {"locks": [{"between": ["c", "a"], "key": "k"}]}, 5),
        ("blocks", {"start": {"x": "y", "y": "table"}, "goal": {}, "clear": ["y"]}, 2),
        ("hanoi", {"disks": 4}, 15),
        ("hanoi", {"disks": 4, "pegs": ["left", "a", "b", "right"]}, 9),
        ("jugs", {"jugs": {"a": 3000, "b": 5000}, "target": 4000}, 6),
        ("jugs", {"jugs": {"a": 6, "b": 9}, "target": 4}, None),
        (
            "steps",
            {
                "steps": ROADS | {"ride": {"uses_up": ["ticket"], "gives": ["there"]}},
                "goal": ["there"],
            },
            2,
        ),
        (
            "steps",
            {"steps": {"eat": {"uses_up": ["cake"]}}, "have": ["cake"], "goal": ["eat", "cake"]},
            None,
        ),
    ],
)
def test_a_template_keeps_its_rules(server, template, facts, cost):
    result = from_facts(server, template, **facts)
    assert (result["outcome"], result["cost"]) == ("optimal" if cost else "unsolvable", cost)


def test_every_fault_in_the_facts_is_named_with_its_path(server):
    result = from_facts(server, "river", items=["and", "3"], capacty=1)
    paths = {finding["path"] for finding in result["findings"]}
    assert paths == {"facts.items[0]", "facts.items[1]", "facts.capacity", "facts.capacty"}
    assert 'Did you mean "river"?' in from_facts(server, "rivr")["explanation"]


@pytest.mark.parametrize(
    "task",
    [
        {"description": "Send robot r1 from the dock to the lab."},
        {"text": "Send robot r1 from the dock to the lab."},
        {"robot": "r1", "start": "dock", "goal": "Lab"},
        {"init": {"at": [["r1", "dock"]]}, "goal": {"at": [["r1", "lab"]]}},
        {"init": {"at": [["dock"]]}, "goal": {"at": [["lab"]]}, "objects": {"robots": ["r1"]}},
    ],
)
def test_the_older_task_forms_go_the_same_way(server, task):
    result = server.call("generate_plan", task=task)
    assert (result["plan_content"], result["warnings"]) == ("(move r1 dock lab)", [])
    assert result["understood"]["template"] == "delivery"


def test_an_older_form_that_says_more_than_is_read_is_refused(server):
    init = {"at": [["r1", "dock"]], "blocked": [["dock", "lab"]]}
    result = server.call("generate_plan", task={"init": init, "goal": {"at": [["r1", "lab"]]}})
    assert (result["outcome"], result["findings"][0]["path"]) == ("invalid_input", "task.init")


@pytest.mark.parametrize(
    "command",
    [
        [script("pddl-mcp"), "plan"],
        [sys.executable, str(ROOT / "examples/mcp_client_quickstart.py"), "--text"],
    ],
    ids=["command line", "quickstart"],
)
def test_words_can_be_given_at_a_terminal(tmp_path, command):
    done = subprocess.run(
        [*command, RIVER], cwd=tmp_path, env=environment(), capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "Take the hen from left to right." in done.stdout


def test_the_docs_add_a_template_with_one_folder_and_one_line(tmp_path):
    templates = shutil.copytree(Path(pddl_mcp.__file__).parent, tmp_path / "pddl_mcp") / "templates"
    page = (ROOT / "docs/pddl-mcp/templates.md").read_text("utf-8")
    (templates / "lamps").mkdir()
    for name, text in re.findall(r"`(lamps/[\w.]+)`:\n\n```\w+\n(.*?)```", page, re.S):
        (templates / name).write_text(text)
    table = templates / "__init__.py"
    table.write_text(table.read_text().replace('"steps",', '"steps",\n    "lamps",'))
    with StdioServer("pddl-mcp", tmp_path, PYTHONPATH=tmp_path) as server:
        result = from_facts(server, "lamps", dark=["porch"])
    assert result["explanation"].endswith("1. Switch on porch.")


@pytest.mark.parametrize("order", ["wy", "yw"])
def test_a_stated_order_of_moves_is_kept(server, order):
    moves = {"w": "put W on X", "y": "put Y on the table"}
    text = "W, X and Z are on the table. Y is on Z. First {}. Then {}."
    result = server.call("plan_from_text", text=text.format(*map(moves.get, order)))
    placed = [step["arguments"][0] for step in result["plan"][1::2]]
    assert (result["outcome"], placed) == ("optimal", list(order))


def test_a_sentence_that_became_no_fact_is_warned_of(server):
    result = server.call("plan_from_text", text="X is on Y. Put Y on X. Good luck!")
    assert result["understood"]["ignored"] == ["Good luck!"]
    assert (result["verified"], result["findings"][0]["code"]) == (True, "text_ignored")


def test_a_refusal_holds_all_that_one_more_call_needs(server):
    text = "X is on Y. Y is on the table. Put Y on X. The robot in the hall is slow."
    understood = server.call("plan_from_text", text=text)["understood"]
    assert understood["ignored"] == ["The robot in the hall is slow."]
    assert "(:action unstack" in understood["domain"]
    assert len(from_facts(server, understood["template"], **understood["facts"])["plan"]) == 4
