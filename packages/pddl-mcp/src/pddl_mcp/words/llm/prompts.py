"""What the model is asked, and the shape of each reply."""

import json
from typing import Any

from mcp_shared.contract import Finding

PDDL, NONE = "pddl", "none"
_TEXTS = {"type": "array", "items": {"type": "string"}, "maxItems": 10}


def _shape(**properties: Any) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def choosing(templates: list[dict[str, Any]]) -> tuple[str, dict[str, Any]]:
    kinds = {each["name"]: each["purpose"] for each in templates}
    kinds[PDDL] = "Any other task with a start, actions and a goal."
    kinds[NONE] = "Not a request for a plan."
    menu = "\n".join(f"- {name}: {purpose}" for name, purpose in kinds.items())
    prompt = (
        f"Say which kind of planning task the user's request is. Do not solve it.\n{menu}\n"
        'Reply with JSON only: {"template": "<kind>"}'
    )
    return prompt, _shape(template={"enum": list(kinds)})


def filling(template: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    facts = dict(template["facts_schema"])
    definitions = facts.pop("$defs", {})
    example = {"facts": template["example"], "assumptions": [], "left_out": []}
    prompt = (
        f"Write down the facts of the user's request. Do not solve it. {template['purpose']}\n"
        "Use the request's own names and numbers, and invent nothing. Under assumptions, list what "
        "you had to assume. Under left_out, list each demand or limit that the facts cannot hold.\n"
        f"The schema of facts: {json.dumps(template['facts_schema'])}\n"
        f"Reply with JSON only. For another request, a reply was: {json.dumps(example)}"
    )
    shape = _shape(facts=facts, assumptions=_TEXTS, left_out=_TEXTS)
    return prompt, shape | ({"$defs": definitions} if definitions else {})


def writing() -> tuple[str, dict[str, Any]]:
    example = {
        "domain": "(define (domain lamps) (:requirements :strips :typing) (:types lamp) "
        "(:predicates (off ?l - lamp) (lit ?l - lamp)) (:action light :parameters (?l - lamp) "
        ":precondition (off ?l) :effect (and (lit ?l) (not (off ?l)))))",
        "problem": "(define (problem dusk) (:domain lamps) (:objects porch - lamp) "
        "(:init (off porch)) (:goal (lit porch)))",
        "assumptions": [],
    }
    prompt = (
        "Model the user's request as a PDDL domain and problem. Do not solve it. Keep every demand "
        "and limit, and invent nothing. Under assumptions, list what you had to assume.\n"
        f"Reply with JSON only. For another request, a reply was: {json.dumps(example)}"
    )
    text = {"type": "string"}
    return prompt, _shape(domain=text, problem=text, assumptions=_TEXTS)


def repairing(faults: list[Finding]) -> str:
    listed = "\n".join(f"- {fault}" for fault in faults[:15])
    return f"A checker found these faults. Send the whole reply again, corrected.\n{listed}"
