"""Whatever users call things, it stays text: in pages, in Markdown and in CSV."""

import csv
from pathlib import Path

from markdown_it import MarkdownIt

from support.pages import rows, section, texts
from support.pddl import example, inline

SCRIPT = "<script>alert(1)</script>"
NAMES = [SCRIPT, '"><img src=x onerror=alert(1)>', "=1+1", "@SUM(1)", "{{7*7}}&amp;", "</svg>שלום"]
FILE_NAMES = ["<script>", "<img src=x onerror=alert(1)>", "=1+1", "```\n# [a](b)"]


def has_only_our_elements(page):
    return page.locator("img, script:not([type])").count() == 0


def cells(path, column):
    with Path(path).open(newline="", encoding="utf-8") as file:
        return {row[column] for row in csv.DictReader(file)}


def markup_in(folder):
    html = MarkdownIt().render(Path(folder, "summary.md").read_text())
    return [each for each in ("<script", "<img", "<a ") if each in html]


def test_in_a_solver_answer(solver, show):
    point = {f"{SCRIPT} x": 1, f"{SCRIPT} y": 2}
    spec = {
        "name": SCRIPT,
        "entities": [
            {"id": name, "attrs": dict.fromkeys(point, n) | {"day": name, "job": NAMES[n % 2]}}
            for n, name in enumerate(NAMES)
        ],
        "values": [{"id": name, "attrs": point} for name in NAMES[:3]],
        "constraints": [{"id": name, "type": "cardinality", "max": 1} for name in NAMES[:3]],
    }
    as_sequence = {"archetype": "SEQUENCE", "sequence": {"duration": "1"}}
    for more, title in (({}, "Roster"), (as_sequence, "Order")):
        result = solver.call("solve", spec=spec | more, timeLimitSeconds=60)
        page = show(result)
        assert page.title() == page.inner_text("h1") == SCRIPT
        assert sorted(texts(section(page, title), ".chip")) == sorted(NAMES)
        assert page.locator("circle[data-tip*=' → ']").count() == len(NAMES)
        assert has_only_our_elements(page)
        table = result["artifacts"]["assignments"]
        assert cells(table, "entity") == {f"'{x}" if x[0] in "=@" else x for x in NAMES}
        assert "=1+1" not in cells(table, "value")


def test_in_the_source_of_a_faulty_task(planner, show):
    faulty = example("ferry", ("(parked post far)", f"(parked psot far) ; {' '.join(NAMES)}\n"))
    page = show(planner.call("generate_plan", task=inline(faulty)))
    assert " ".join(NAMES) in page.inner_text(".marked")
    assert has_only_our_elements(page)


def test_in_a_request_in_words(planner, show):
    page = show(planner.call("plan_from_text", text=" ".join(NAMES)))
    assert " ".join(NAMES) in section(page, "The request").inner_text()
    assert has_only_our_elements(page)


def test_in_the_files_of_a_batch(labeller, show, tmp_path):
    domain, problem = example("ferry")
    (tmp_path / "domain.pddl").write_text(domain)
    for name in FILE_NAMES:
        (tmp_path / f"{name}.pddl").write_text(problem if name == "=1+1" else f"({name})")
    tasks = {"domain_file": str(tmp_path / "domain.pddl"), "problem_dir": str(tmp_path)}
    result = labeller.call("tyr.planning.prove_batch", **tasks, output_dir="<script>")
    page = show(result)
    assert {row[0] for row in rows(section(page, "Tasks"))} == {f"{x}.pddl" for x in FILE_NAMES}
    assert has_only_our_elements(page)
    assert "'=1+1.pddl" in cells(Path(result["output_dir"], "labels.csv"), "task")
    assert markup_in(result["output_dir"]) == []


def test_in_the_name_of_a_task(labeller, show, tmp_path):
    files = {
        "domain_file": tmp_path / "domain.pddl",
        "problem_file": tmp_path / "".join(FILE_NAMES),
    }
    for path, text in zip(files.values(), example("ferry"), strict=True):
        path.write_text(text)
    paths = {key: str(path) for key, path in files.items()}
    result = labeller.call("tyr.planning.prove_solvability", **paths, output_dir="named")
    page = show(result)
    assert page.text_content("h1") == "".join(FILE_NAMES)
    assert has_only_our_elements(page)
    assert FILE_NAMES[1] in Path(result["output_dir"], "summary.md").read_text()
    assert markup_in(result["output_dir"]) == []
