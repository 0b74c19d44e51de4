"""The files that a spec names. The server reads them, so that a job needs no file system."""

import base64
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from pydantic_core import from_json

from mcp_shared.contract import Finding, InvalidInput
from mcp_shared.files.inputs import MAX_INPUT_BYTES, read_input
from mcp_shared.files.roots import locate_input

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")


class Attachment(BaseModel):
    text: str = ""
    workbook: str | None = None
    """In base 64."""
    fault: Finding | None = None


def is_reference(content: Any) -> bool:
    return type(content) is dict and type(content.get("file")) is str


def attach_files(spec: str, folder: Path) -> dict[str, Attachment]:
    """A spec that is not JSON has no files; the job will say what is wrong with it."""
    try:
        content = from_json(spec.removeprefix("\ufeff")) if '"file"' in spec else None
    except ValueError:
        return {}
    attachments: dict[str, Attachment] = {}
    room = MAX_INPUT_BYTES
    for name in dict.fromkeys(x["file"] for x in _places(content) if is_reference(x)):
        attachments[name] = attached = _attach(folder / name if name[:1] != "~" else Path(name))
        if (room := room - len(attached.workbook or attached.text)) < 0:
            message = f"The spec's files hold over {MAX_INPUT_BYTES // 2**20} MiB together."
            raise InvalidInput(Finding.error("input_too_large", message, "Split it.", path="$"))
    return attachments


def _places(spec: Any) -> Iterator[Any]:
    for key in ("entities", "values"):
        elements = _members(spec).get(key)
        for source in (elements, *_members(_members(elements).get("product")).values()):
            yield from source if type(source) is list else [source]
    yield from _members(_members(spec).get("tables")).values()


def _members(content: Any) -> dict[str, Any]:
    return content if type(content) is dict else {}


def _attach(path: Path) -> Attachment:
    try:
        return Attachment(text=read_input(path, "file", errors="strict"))
    except InvalidInput as invalid:
        fault = invalid.findings[0]
    if fault.code == "not_utf8" and path.suffix.lower() in WORKBOOKS:  # so it is there, and small
        content = locate_input(path, "file").read_bytes()
        return Attachment(workbook=base64.b64encode(content).decode())
    return Attachment(fault=fault)
