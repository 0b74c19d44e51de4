"""The tasks in `exclude_dirs`, which a sample must not repeat."""

from collections.abc import Iterator
from pathlib import Path

from mcp_shared.contract import Finding, InvalidInput
from mcp_shared.files.inputs import read_input
from pytyr_mcp.calls.chunks import JobSeries, in_chunks
from pytyr_mcp.calls.problem_files import problems_under
from pytyr_mcp.tools.sample_generator.schema import FORMS, FormsRequest, SampleRequest


async def exclude(
    request: SampleRequest, folder: Path, argument: str, jobs: JobSeries
) -> list[Finding]:
    """Add the folder's tasks to `request.excluded`. Warns if that is less than may be thought."""
    files, unread = 0, []
    async for chunk in in_chunks(_problems(folder), lambda each: len(each[1])):
        texts = [text for _, text in chunk]
        asked = FormsRequest(
            domain=request.domain, problems=texts, seconds_each=request.seconds_each
        )
        forms = (await jobs.run(FORMS, asked)).require_answer().forms
        request.excluded += filter(None, forms)
        unread += [file for (file, _), form in zip(chunk, forms, strict=True) if form is None]
        files += len(chunk)
    if unread:
        message = (
            f"{len(unread):,} of {files:,} files, such as {min(unread)}, could not be read "
            "as problems of this domain, and exclude nothing."
        )
        return [Finding.warning("exclusion_unread", message, path=argument)]
    if not files:
        message = f"{folder} holds no .pddl problem, and excludes nothing."
        hint = "Name an earlier call's output_dir."
        return [Finding.warning("exclusion_empty", message, hint, path=argument)]
    return []


def _problems(folder: Path) -> Iterator[tuple[Path, str]]:
    for file in problems_under(folder):
        try:
            text = read_input(file, "exclude_dirs", errors="replace")
        except InvalidInput:
            text = ""  # no problem either, so it is counted with those that do not parse
        yield file, text
