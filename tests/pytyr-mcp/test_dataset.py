import base64
import io
import json
import re
import sqlite3
from contextlib import closing
from itertools import permutations
from pathlib import Path

import pandas as pd
import pytest

from support.processes import eventually
from support.stdio import ROOT, StdioServer

pytest.importorskip("pytyr")

BUILD = "tyr.planning.build_dataset"
SMALL = {
    "blocksworld": {"num_blocks": 3},
    "ferry": {"num_cars": 2, "num_locations": 3},
    "transport": {"num_locations": 3, "num_trucks": 1, "num_packages": 2},
}


def call_for(name, config=None, counts=(4, 2, 2), **more):
    names = "train", "validation", "test"
    splits = {
        x: {"configs": [config or SMALL[name]], "count": n}
        for x, n in zip(names, counts, strict=False)
    }
    return {
        "domain_name": name,
        "output_dir": "data",
        "splits": splits,
        "max_time_seconds": 60,
    } | more


def tables(result):
    return [
        pd.read_parquet(Path(result["output_dir"], f"{x}.parquet")) for x in ("tasks", "states")
    ]


def contents(result):
    return [table.to_json() for table in tables(result)]


def atoms(texts):
    return frozenset(tuple(text.strip("()").split()) for text in texts)


def moves(name, facts, task):
    """The three domains' rules, written out again: each step, what it needs, deletes and adds."""
    of = {
        kind: [o for o, t in zip(task.objects, task.object_types, strict=True) if t == kind]
        for kind in task.object_types
    }
    if name == "blocksworld":
        for x in task.objects:
            held, free = [f"holding {x}"], [f"clear {x}", "arm-empty"]
            yield f"pickup {x}", [], [*free, f"on-table {x}"], held
            yield f"putdown {x}", [], held, [*free, f"on-table {x}"]
            for y in task.objects:
                yield f"stack {x} {y}", [], [*held, f"clear {y}"], [*free, f"on {x} {y}"]
                yield f"unstack {x} {y}", [], [*free, f"on {x} {y}"], [*held, f"clear {y}"]
    elif name == "ferry":
        for a, b in permutations(of["location"], 2):
            yield f"sail {a} {b}", [], [f"at-ferry {a}"], [f"at-ferry {b}"]
        for a in of["location"]:
            for car in of["car"]:
                ashore = [f"at {car} {a}", "empty-ferry"]
                yield f"board {car} {a}", [f"at-ferry {a}"], ashore, [f"on {car}"]
                yield f"debark {car} {a}", [f"at-ferry {a}"], [f"on {car}"], ashore
    else:
        [v] = of["vehicle"]
        for a, b in permutations(of["location"], 2):
            yield f"drive {v} {a} {b}", [f"road {a} {b}"], [f"at {v} {a}"], [f"at {v} {b}"]
        for _, less, more in (each for each in facts if each[0] == "capacity-predecessor"):
            for a in of["location"]:
                for p in of["package"]:
                    out, inside = (
                        [f"at {p} {a}", f"capacity {v} {more}"],
                        [f"in {p} {v}", f"capacity {v} {less}"],
                    )
                    yield f"pick-up {v} {a} {p} {less} {more}", [f"at {v} {a}"], out, inside
                    yield f"drop {v} {a} {p} {less} {more}", [f"at {v} {a}"], inside, out


def brute_force(name, task, start):
    """Each reachable state's successors, and its distance from the goal."""
    static, edges, pending = atoms(task.static_facts), {}, [start]
    rules = [(f"({step})", *map(atoms, parts)) for step, *parts in moves(name, static, task)]
    while pending:
        if (state := pending.pop()) not in edges:
            edges[state] = {x: state - d | a for x, n, d, a in rules if n | d <= state | static}
            pending += edges[state].values()
    costs, layer, cost = {}, {state for state in edges if atoms(task.goal) <= state}, 0
    while layer:
        costs, cost = costs | dict.fromkeys(layer, cost), cost + 1
        layer = {s for s in edges.keys() - costs.keys() if layer & set(edges[s].values())}
    return edges, costs


def renamings(task, facts):
    """Its least spelling under every renaming that keeps types."""
    kinds = sorted(task.object_types)
    parts = atoms(facts) | atoms(task.static_facts), atoms(task.goal)
    groups = [
        [o for o, t in zip(task.objects, task.object_types, strict=True) if t == k]
        for k in sorted(set(kinds))
    ]
    orders = [()]
    for group in groups:
        orders = [order + each for order in orders for each in permutations(group)]
    return tuple(kinds), min(
        tuple(tuple(sorted((p, *map(order.index, row)) for p, *row in part)) for part in parts)
        for order in orders
    )


@pytest.mark.parametrize(
    ("name", "states"),
    [
        ("blocksworld", "siblings"),
        ("blocksworld", "plan"),
        ("ferry", "all"),
        ("transport", "siblings"),
    ],
)
def test_labels_and_overlap_equal_those_of_brute_force(server, name, states):
    result = server.call(BUILD, **call_for(name, states=states))
    assert (result["outcome"], result["verified"], result["findings"]) == ("ok", True, [])
    tasks, rows = tables(result)
    assert list(tasks.split) == ["train"] * 4 + ["validation"] * 2 + ["test"] * 2
    forms = []
    for task in tasks.itertuples():
        own = rows[rows.task == task.task]
        found = list(map(atoms, own.facts))
        edges, costs = brute_force(name, task, found[0])
        path = [found[0]]
        for step in task.plan.splitlines():
            path.append(edges[path[-1]][step])
        assert (task.outcome, task.cost, costs[path[-1]]) == ("optimal", costs[found[0]], 0)
        siblings = {each for state in path for each in edges[state].values()}
        wanted = {"plan": set(path), "siblings": {*path, *siblings}, "all": set(edges)}[states]
        assert (set(found), list(own.state)) == (wanted, list(range(len(wanted))))
        for row, state in zip(own.itertuples(), found, strict=True):
            assert (row.cost_to_go, row.exact, row.dead_end) == (costs[state], True, False)
            assert (row.on_plan, pd.isna(row.parent)) == (state in path, row.state == 0)
            assert row.state == 0 or edges[found[int(row.parent)]][row.action] == state
            if states == "all" or (states == "siblings" and row.on_plan):
                assert {found[each] for each in row.successors} == set(edges[state].values())
            forms.append(renamings(task, row.facts))
    assert len({form for form, state in zip(forms, rows.state, strict=True) if state == 0}) == 8
    pairs = list(zip(forms, rows.split, strict=True))
    seen = [next((s for f, s in pairs if f == form and s != own), "") for form, own in pairs]
    assert list(rows.seen_in.fillna("")) == seen
    assert any(seen) or name == "transport"


def test_the_example_in_the_manual_learns_something(server, monkeypatch, capsys):
    manual = (ROOT / "docs/pytyr-mcp/build_dataset.md").read_text()
    call, program = re.findall(r"```\w+\n(.*?)```", manual, re.DOTALL)
    result = server.call(BUILD, **json.loads(call), max_time_seconds=60)
    monkeypatch.chdir(result["output_dir"])
    exec(program, {})  # noqa: S102
    unseen, error, baseline = map(float, re.findall(r"\d[\d.]*", capsys.readouterr().out))
    assert unseen > 50
    assert error < baseline / 1.5
    readme = Path("README.md").read_text()
    assert all(
        word in readme for word in ("ipc_learning/blocksworld", result["licence"], '"siblings"')
    )
    assert "Overlap" in Path("report.html").read_text()
    uri = f"artifact://{result['output_dir']}/states.parquet"
    [resource] = server.reply(server.request("resources/read", uri=uri))["result"]["contents"]
    states = pd.read_parquet(io.BytesIO(base64.b64decode(resource["blob"])))
    assert len(states) == sum(each["states"] for each in result["splits"].values())


def labelled_so_far(folder):
    if not (folder / "domain.pddl").exists():
        return 0
    with closing(sqlite3.connect(folder / "checkpoint.sqlite", timeout=30)) as store:
        return store.execute("SELECT count(*) FROM labels").fetchone()[0]


def test_a_killed_call_on_one_core_resumes_to_the_tables_of_a_whole_one_on_two(server, tmp_path):
    call = call_for("blocksworld", {"num_blocks": 5}, (12, 3), states="siblings")
    folder = tmp_path / "pytyr-mcp-output/data"
    with StdioServer("pytyr-mcp", tmp_path, PYTYR_MCP_ROLE="planning", MCP_CORES=1) as own:
        own.start(BUILD, **call)
        eventually(lambda: labelled_so_far(folder))
        own.process.kill()
    resumed = server.call(BUILD, **call, resume=str(folder))
    assert resumed["resumed"] > 0
    assert contents(resumed) == contents(server.call(BUILD, **call))
    assert any("Labelled" in json.dumps(each) for each in server.notifications)
    refused = server.call(BUILD, **call, seed=1, resume=str(folder))
    assert "differs in its seed" in refused["findings"][0]["message"]


def test_a_call_that_runs_out_of_time_says_how_to_go_on(server):
    call = call_for("ferry")
    cut = server.call(BUILD, **call, max_total_seconds=1e-9)
    assert (next(iter(cut)), cut["outcome"], cut["remaining"]) == ("outcome", "unknown", 8)
    assert f'resume set to "{cut["output_dir"]}"' in cut["findings"][1]["hint"]
    resumed = server.call(BUILD, **call, resume=cut["output_dir"])
    assert (resumed["outcome"], resumed["remaining"]) == ("ok", 0)
    assert list(tables(cut)[1].columns) == list(tables(resumed)[1].columns)


def test_a_space_past_the_limit_gives_siblings_until_a_higher_limit_is_resumed_with(server):
    call = call_for("blocksworld", counts=[2], states="all")
    small = server.call(BUILD, **call, max_num_states=21)
    assert [each["code"] for each in small["findings"]] == ["space_too_large"]
    whole = server.call(BUILD, **call, max_num_states=22, resume=small["output_dir"])
    assert (whole["findings"], whole["splits"]["train"]["states"]) == ([], 44)


def test_every_bad_config_is_named_before_any_work(server, workspace):
    call = call_for("ferry", output_dir="never")
    call["splits"]["train"]["configs"].append({"num_cars": 1})
    call["splits"]["test"]["configs"] = [{"num_carz": 1, "num_locations": 2}]
    result = server.call(BUILD, **call)
    paths = [each["path"] for each in result["findings"]]
    assert (result["outcome"], paths) == (
        "invalid_input",
        ["splits.train.configs[1]", "splits.test.configs[0]"],
    )
    assert 'Did you mean "num_cars"' in result["findings"][1]["message"]
    lost = server.call(BUILD, **call_for("ferry", output_dir="never", resume=str(workspace)))
    assert lost["findings"][0]["code"] == "nothing_to_resume"
    assert not (workspace / "pytyr-mcp-output/never").exists()
