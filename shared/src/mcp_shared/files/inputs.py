"""Reading the files that callers name."""

from collections.abc import Sequence
from pathlib import Path
from stat import S_ISREG
from typing import Literal

from mcp_shared.contract import Finding, InvalidInput
from mcp_shared.files.roots import locate_input, where_paths_start

MAX_INPUT_BYTES = 64 * 2**20


def read_input(
    path: str | Path,
    argument: str,
    errors: Literal["strict", "replace"],
    *,
    confined: bool = True,
    other_bases: Sequence[Path] = (),
) -> str:
    """The text of the UTF-8 file that `argument` names.

    `errors="replace"` suits formats whose comments may be in any encoding. `confined=False` is
    for a path that the server has chosen itself.
    """

    def refusal(code: str, problem: str, hint: str) -> InvalidInput:
        return InvalidInput(Finding.error(code, f"{str(path)!r} {problem}.", hint, path=argument))

    save_as_utf8 = 'Save it as UTF-8 text; in Excel, as "CSV UTF-8".'
    file = locate_input(path, argument, *other_bases) if confined else Path(path)
    try:
        status = file.stat()
        if not S_ISREG(status.st_mode):
            raise refusal("not_a_file", "is not a regular file", "Name a file, not a folder.")
        if status.st_size > MAX_INPUT_BYTES:
            limit = f"The limit is {MAX_INPUT_BYTES // 2**20} MiB."
            raise refusal("input_too_large", f"holds {status.st_size:,} bytes", limit)
        text = file.read_text(encoding="utf-8-sig", errors=errors)
    except FileNotFoundError:
        raise refusal("file_not_found", "does not exist", where_paths_start(*other_bases)) from None
    except UnicodeDecodeError as fault:
        raise refusal("not_utf8", f"is not UTF-8 at byte {fault.start}", save_as_utf8) from None
    except (OSError, ValueError, RuntimeError) as fault:
        problem = f"cannot be read: {getattr(fault, 'strerror', fault)}"
        raise refusal("unreadable_file", problem, "Check the path and its permissions.") from None
    if "\0" in text:
        raise refusal("not_utf8", "is UTF-16 or binary, not UTF-8", save_as_utf8)
    return text
