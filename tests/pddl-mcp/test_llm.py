"""The language model's path, against an endpoint on loopback that follows a script."""

import json
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from support.stdio import StdioServer

KEY, IN_URL = "sk-key-that-must-not-leak", "address-secret"
TEXT = "Shunt a brace of discs, Hanoi fashion."
HANOI, TWO = {"template": "hanoi"}, {"facts": {"disks": 2}, "assumptions": ["A brace is two."]}
DOMAIN = "(define (domain d) (:predicates (hot)) (:action boil :parameters () :effect (hot)))"
PROBLEM = "(define (problem p) (:domain d) (:init) (:goal (hot)))"
SILENCE = object()


def choice(finish_reason, **message):
    return json.dumps({"choices": [{"finish_reason": finish_reason, "message": message}]}).encode()


class Scripted(BaseHTTPRequestHandler):
    """A dict is the model's JSON, a str its raw words, bytes the whole body, an int a status."""

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.asked.append(body | {"key": self.headers["authorization"], "at": time.time()})
        step, status = self.server.script.pop(0), 200
        if step is SILENCE:
            self.rfile.read()
            return
        if isinstance(step, int):
            status, step = step, f"Bad key {KEY}".encode()
        if not isinstance(step, bytes):
            content = step if isinstance(step, str) else json.dumps(step)
            step = json.dumps({"choices": [{"message": {"content": content}}]}).encode()
        self.send_response(status)
        if status == 429:
            self.send_header("Retry-After", "1")
        self.end_headers()
        with suppress(ConnectionError):
            self.wfile.write(step)

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def endpoint():
    with ThreadingHTTPServer(("127.0.0.1", 0), Scripted) as running:
        threading.Thread(target=running.serve_forever, daemon=True).start()
        yield running
        running.shutdown()


@pytest.fixture(scope="module")
def ask(endpoint, tmp_path_factory):
    home = tmp_path_factory.mktemp("llm")
    url = f"http://127.0.0.1:{endpoint.server_port}/v1/chat/completions?key={IN_URL}"
    settings = {"LLM_API_URL": url, "LLM_API_TOKEN": KEY, "LLM_TIMEOUT": 1.5, "LLM_RETRIES": 1}
    with StdioServer("pddl-mcp", home, LOG_LEVEL="DEBUG", NO_PROXY="*", **settings) as server:

        def ask(*script, text=TEXT, **options):
            endpoint.script, endpoint.asked = list(script), []
            result = server.call("plan_from_text", text=text, options=options)
            saved = "".join(path.read_text() for path in home.rglob("*") if path.is_file())
            for secret in (KEY, IN_URL):
                assert secret not in json.dumps(result) + server.stderr + saved
            assert not endpoint.script
            return result

        yield ask


def codes(result):
    return [finding["code"] for finding in result["findings"]]


def test_the_model_fills_a_template_under_its_schema(ask, endpoint):
    result = ask(HANOI, TWO)
    assert (len(result["plan"]), result["verified"], codes(result)) == (3, True, ["read_by_llm"])
    assert result["understood"]["assumptions"] == ["A brace is two."]
    assert (result["understood"]["read_by"], len(result["workflow_steps"])) == ("llm", 5)
    schema = endpoint.asked[1]["response_format"]["json_schema"]["schema"]
    assert "disks" in schema["properties"]["facts"]["properties"]
    assert endpoint.asked[0]["key"] == f"Bearer {KEY}"


@pytest.mark.parametrize(
    "text",
    ["Solve Hanoi for 2 rings.", "r1 is in the hall. r1 is in the lab. Send r1 to the shop."],
)
def test_what_the_local_reader_understands_is_sent_nowhere(ask, endpoint, text):
    assert ask(text=text)["understood"]["read_by"] == "grammar"
    assert not endpoint.asked


def test_faulty_facts_are_sent_back_with_their_faults(ask, endpoint):
    assert ask(HANOI, {"facts": {"disks": 0}}, TWO)["success"]
    assert "facts.disks cannot be 0" in endpoint.asked[2]["messages"][-1]["content"]


@pytest.mark.parametrize("opening", [[{"template": "pddl"}], [HANOI, TWO | {"left_out": ["tea"]}]])
def test_where_no_template_fits_pddl_is_written_and_repaired(ask, endpoint, opening):
    faulty = {"domain": DOMAIN, "problem": PROBLEM.replace("hot", "hott")}
    result = ask(*opening, faulty, {"domain": DOMAIN, "problem": PROBLEM})
    assert (result["plan_content"], codes(result)[-1]) == ("(boil)", "read_by_llm")
    assert result["understood"]["facts"]["problem"] == PROBLEM
    assert "problem:1:" in endpoint.asked[-1]["messages"][-1]["content"]


def test_a_rate_limit_is_waited_out(ask, endpoint):
    assert ask(429, HANOI, TWO)["success"]
    assert endpoint.asked[1]["at"] - endpoint.asked[0]["at"] >= 1


def test_an_endpoint_without_schemas_is_asked_plainly(ask, endpoint):
    assert ask(400, 400, f"Sure!\n```json\n{json.dumps(HANOI)}\n```", TWO)["success"]
    assert ["response_format" in body for body in endpoint.asked] == [True, True, False, False]


def test_an_endpoint_that_takes_no_temperature_keeps_the_schema(ask, endpoint):
    assert ask(400, HANOI, TWO)["success"]
    assert ["temperature" in body for body in endpoint.asked] == [True, False, False]
    assert all("response_format" in body for body in endpoint.asked)


@pytest.mark.parametrize("opening", ["<think>", ""])
def test_a_draft_among_the_models_thoughts_is_not_its_answer(ask, opening):
    thought = f"{opening}Maybe {json.dumps({'facts': {'disks': 5}})}? No.</think>"
    assert ask(HANOI, thought + json.dumps(TWO))["understood"]["facts"]["disks"] == 2


def test_a_key_that_the_endpoint_echoes_is_blanked(ask):
    assert ask(HANOI, TWO | {"assumptions": [KEY]})["understood"]["assumptions"] == ["***"]


@pytest.mark.parametrize(
    ("script", "options", "reason"),
    [
        ([500, 503], {}, "HTTP 503"),
        ([401], {}, "HTTP 401"),
        ([429], {"time_limit": 1.1}, "HTTP 429"),
        ([500, SILENCE], {}, "within 1.5 s"),
        ([b"<html>", b'{"choices": []}'], {}, "no JSON"),
        ([b" " * 2**21], {}, "over 1 MB"),
        ([choice("length", content='{"template": "hanoi"} but')], {}, "cut off"),
        ([choice("stop", content=None, refusal="I cannot.")], {}, "refused"),
        (['<think>{"template": "hanoi"}'] * 2, {}, "no JSON"),
        ([{"template": "none"}], {}, "no planning task"),
        ([{"template": "pddl"}, {}, {"domain": "("}, {"domain": 7}], {}, "3 drafts"),
    ],
    ids=[
        "down",
        "key",
        "no time",
        "silent",
        "malformed",
        "endless",
        "cut off",
        "refusal",
        "only thoughts",
        "no task",
        "bad pddl",
    ],
)
def test_when_the_endpoint_fails_the_local_result_stands(ask, script, options, reason):
    result = ask(*script, **options)
    assert (result["outcome"], result["understood"]["read_by"]) == ("invalid_input", "grammar")
    assert (codes(result)[0], codes(result)[-1]) == ("not_understood", "llm_failed")
    assert reason in result["warnings"][0]
