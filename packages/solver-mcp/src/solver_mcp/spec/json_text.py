"""JSON text to data with exact numbers."""

import json
import re
from collections import Counter
from typing import Any

from mcp_shared.contract import Finding, InvalidInput
from solver_mcp.expr.values import MAX_DIGITS, Items, Number, read_number

MAX_DEPTH = 32

_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


def load_json(text: str, file: str | None = None) -> Any:
    def refusal(problem: str, hint: str, **place: int) -> InvalidInput:
        message = f"The spec is not usable JSON: {problem}."
        return InvalidInput(
            Finding.error("spec_parse", message, hint, path="$", file=file, **place)
        )

    try:
        data = json.loads(
            text.removeprefix("\ufeff"),
            parse_int=_read_integer,
            parse_float=read_number,
            parse_constant=read_number,
            object_pairs_hook=_without_repeats,
        )
        data = _with_items(data, MAX_DEPTH)
        if _SURROGATE.search(text):
            json.dumps(data, ensure_ascii=False, default=str).encode()
    except json.JSONDecodeError as fault:
        problem = f"{fault.msg.removesuffix(' at')} at line {fault.lineno}, column {fault.colno}"
        hint = "JSON takes double quotes, no comments and no trailing commas."
        if text.rstrip().lower().endswith(".json"):
            hint = "Name a file with specPath."
        elif text.lstrip().startswith("```"):
            hint = "Remove the Markdown fence around it."
        elif not text.strip():
            problem, hint = "it is empty", "modeling_guide shows a spec."
        raise refusal(problem, hint, line=fault.lineno, column=fault.colno) from None
    except RecursionError:
        raise refusal(f"it is nested more than {MAX_DEPTH} deep", "Flatten it.") from None
    except UnicodeEncodeError:
        raise refusal("it holds half of a surrogate pair", "Remove that \\u escape.") from None
    except ValueError as fault:
        raise refusal(str(fault), "Correct or remove it.") from None
    return data


def _read_integer(text: str) -> Number:
    return int(text) if len(text) <= MAX_DIGITS else read_number(text)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    content = dict(pairs)
    if len(content) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {key!r} stands twice in one object")
    return content


def _with_items(data: Any, depth: int) -> Any:
    if type(data) not in (list, dict):
        return data
    if not depth:
        raise RecursionError
    if type(data) is list:
        return Items([x if type(x) is int else _with_items(x, depth - 1) for x in data])
    return {key: _with_items(item, depth - 1) for key, item in data.items()}
