"""What a sample that was cut short leaves, so that another call can go on from it."""

from hashlib import sha256
from pathlib import Path

from pydantic import BaseModel, ConfigDict, ValidationError

from mcp_shared.contract import Finding, InvalidInput
from mcp_shared.files.inputs import read_input
from mcp_shared.files.runs import SCHEMA_VERSION
from pytyr_mcp.tools.sample_generator.folder import SampleFolder
from pytyr_mcp.tools.sample_generator.schema import SampleRequest, Yield

CHECKPOINT = "checkpoint.json"


class _Checkpoint(BaseModel):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    schema_version: int = SCHEMA_VERSION
    call: str
    items: list[Yield]
    paths: list[str]
    """Of the tasks among the items."""


def save_checkpoint(folder: SampleFolder, request: SampleRequest) -> None:
    paths = [each["path"] for each in folder.generated]
    checkpoint = _Checkpoint(call=_digest(request), items=folder.items, paths=paths)
    folder.run.write_text(CHECKPOINT, checkpoint.model_dump_json())


def go_on_from(earlier: Path, folder: SampleFolder, request: SampleRequest) -> None:
    """Copy the earlier tasks into `folder`, and make `request` start after them."""
    try:
        checkpoint = _Checkpoint.model_validate_json(
            read_input(earlier / CHECKPOINT, "resume", errors="replace")
        )
    except (InvalidInput, ValidationError):
        message = f"{earlier} holds no sample that was cut short."
        hint = "Give the output_dir of a sample_generator whose outcome was unknown."
        raise InvalidInput(
            Finding.error("nothing_to_resume", message, hint, path="resume")
        ) from None
    if checkpoint.call != _digest(request):
        message = f"The sample in {earlier} was asked for with other arguments, or another role."
        hint = "Repeat that call as it was, adding only resume."
        raise InvalidInput(Finding.error("resume_differs", message, hint, path="resume"))
    tasks = [each.task for each in checkpoint.items if each.task]
    for task, path in zip(tasks, checkpoint.paths, strict=True):
        if not (file := (earlier / path).resolve()).is_relative_to(earlier):
            message = f"{path!r} leads outside {earlier}."
            raise InvalidInput(Finding.error("nothing_to_resume", message, path="resume"))
        task.text = read_input(file, "resume", errors="replace")
    for item in checkpoint.items:
        folder.add(item)
        request.start = item.next_draw(request.count)
    request.kept = [task.form for task in tasks]


def _digest(request: SampleRequest) -> str:
    call = request.model_dump_json(exclude={"seconds_each", "start", "kept", "excluded"})
    return sha256(b"".join([call.encode(), *sorted(request.excluded)])).hexdigest()
