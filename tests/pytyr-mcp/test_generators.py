import pytest

from mcp_shared.pddl import TaskReader
from pytyr_mcp.generators.catalogue import all_generators
from pytyr_mcp.generators.drawing import Fault, draw
from pytyr_mcp.tools.describe_generator.job import candidate_examples

LIST, DESCRIBE = "tyr.planning.list_generators", "tyr.planning.describe_generator"


def test_a_description_holds_every_key(server, own_tree):
    path = str(own_tree / "generators/classical/rooms/generator.py")
    signature = "(num_rooms: int, door_chance: float = 0.4, seed: int = 0) -> str"
    brief = {"domain_name": "rooms", "generator_path": path, "signature": signature}
    head = {"tool": DESCRIBE, "status": "success"}
    prompt = head | brief | {"successful": True}
    assert server.call(DESCRIBE, domain_name="rooms") == head | brief | {
        "schema_version": 1,
        "outcome": "ok",
        "verified": True,
        "findings": [],
        "primary": brief | {"successful": True, "prompt_summary": prompt},
        "summary": head | brief | {"schema_version": 1},
        "artifacts": {"generator_path": path},
        "prompt_summary": prompt,
        "items": [],
        "full_name": "rooms",
        "about": "Light every room of a house whose doors open one way. Not every task has a plan.",
        "licence": "MIT",
        "parameters": [
            {"name": "num_rooms", "type": "int", "required": True},
            {"name": "door_chance", "type": "float", "required": False, "default": 0.4},
            {"name": "seed", "type": "int", "required": False, "default": 0},
        ],
        "example_config": {"num_rooms": 5},
        "actions": ["(walk ?from - room ?to - room)", "(light ?r - room)"],
    }


def test_the_list_has_own_generators_first_and_every_licence(server):
    items = {each["name"]: each for each in server.call(LIST)["items"]}
    assert list(items)[:4] == ["nested/plain", "rooms", "unloadable", "unruly"]
    assert len(items) == 4 + 145
    assert [name for name, each in items.items() if "unusable" in each] == ["unloadable"]
    assert "SyntaxError" in items["unloadable"]["unusable"]
    assert items["unruly"]["licence"] == "not stated"
    assert items["ipc/barman"]["licence"] == "GPL-3.0-or-later"
    assert items["autoscale/gripper"]["parameters"] == ["num_balls"]
    for name in ("ipc/gripper", "autoscale/gripper", "autoscale/miconic"):  # two only wrap one
        assert "non-commercial" in items[name]["licence"]


def test_a_query_keeps_the_names_that_have_all_its_words(server):
    found = server.call(LIST, query="FERRY learning")["items"]
    assert [each["name"] for each in found] == ["ipc_learning/ferry"]
    assert "ferry" in server.call(LIST, query="fery")["findings"][0]["hint"]


@pytest.mark.parametrize(
    ("name", "full_name"),
    [
        ("blocksworld", "ipc_learning/blocksworld"),
        ("Gripper", "ipc/gripper"),
        ("classical/ipc/blocks-4", "ipc/blocks_4"),
        ("counters", "numeric/ipc/counters"),
        ("nested/plain", "nested/plain"),
    ],
)
def test_a_name_may_be_short_or_full_and_an_example_is_found(server, name, full_name):
    result = server.call(DESCRIBE, domain_name=name)
    assert (result["full_name"], result["verified"]) == (full_name, True)


def test_no_name_leaves_the_trees(server, own_tree, tmp_path):
    (tmp_path / "generator.py").write_text("raise SystemExit")
    (own_tree / "generators/classical/link").symlink_to(tmp_path)
    for name in (str(tmp_path), "../classical/rooms", "link", "", "a\0"):
        assert server.call(DESCRIBE, domain_name=name)["findings"][0]["code"] == "unknown_generator"


def test_a_generator_that_cannot_load_is_named_and_claims_no_folder(sample, workspace):
    [fault] = sample("unloadable", {}, output_dir="never")["findings"]
    assert fault["code"] == "broken_generator"
    assert fault["file"].endswith("unloadable/generator.py")
    assert not (workspace / "pytyr-mcp-output/never").exists()


def test_the_example_of_every_bundled_generator_makes_a_valid_task(tmp_path, monkeypatch):
    monkeypatch.setattr("sys.dont_write_bytecode", True)  # loading sets it, and this restores it

    def works(generator):
        [config] = candidate_examples(generator)
        reader = TaskReader(generator.domain_path.read_text())
        return any(not isinstance(draw(generator, reader, config, s), Fault) for s in range(5))

    assert [each.name for each in all_generators(tmp_path) if not works(each)] == []


def test_each_call_loads_a_generator_afresh_and_describing_writes_nothing(
    server, own_tree, workspace
):
    source = own_tree / "generators/classical/nested/plain/generator.py"
    original, before = source.read_text(), set(workspace.rglob("*"))
    assert server.call(DESCRIBE, domain_name="plain")["outcome"] == "ok"
    source.write_text("make_problem = None")
    try:
        [fault] = server.call(DESCRIBE, domain_name="plain")["findings"]
    finally:
        source.write_text(original)
    assert "defines no function make_problem" in fault["message"]
    assert set(workspace.rglob("*")) == before
