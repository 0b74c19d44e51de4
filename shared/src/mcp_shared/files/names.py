"""Users' names as the names of files and of sheets."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from itertools import count

_NOT_IN_SHEETS = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff\ufffe\uffff:/\\?*\[\]]+")
_NOT_IN_FILES = re.compile(r"""[\x00-\x20\x7f\ud800-\udfff:/\\?*<>"'|.#%&$=+@`;-]+""")
_DEVICES = {
    "con",
    "prn",
    "aux",
    "nul",
    *(f"{x}{n}" for x in ("com", "lpt") for n in "0123456789¹²³"),
}
_LONGEST_SHEET, _LONGEST_FILE = 31, 60


def sheet_names(names: Iterable[str]) -> list[str]:
    """Excel keeps "History" for itself."""
    cleaned = (_NOT_IN_SHEETS.sub(" ", name).strip(" '") for name in names)
    return _distinct(cleaned, _LONGEST_SHEET, {"history"})


def file_names(names: Iterable[str]) -> list[str]:
    """Without a suffix. They suit every system, a shell and a URL."""
    return _distinct((_NOT_IN_FILES.sub("-", x).strip("-") for x in names), _LONGEST_FILE, _DEVICES)


def _distinct(names: Iterable[str], longest: int, reserved: Collection[str]) -> list[str]:
    """Also where letter case and the composition of accents are ignored."""
    taken, found = set(reserved), []
    for name in names:
        for number in count(1):
            suffix = f"-{number}" * (number > 1)
            candidate = _shortened(name or "unnamed", longest - len(suffix)) + suffix
            if (key := unicodedata.normalize("NFD", candidate).casefold()) not in taken:
                taken.add(key)
                found.append(candidate)
                break
    return found


def _shortened(name: str, longest: int) -> str:
    """The middle goes. Length is counted in UTF-16, as Excel and Windows do."""
    units, half = name.encode("utf-16-le"), (longest - 1) // 2 * 2
    if len(units) <= 2 * longest:
        return name
    return "…".join(part.decode("utf-16-le", "ignore") for part in (units[:half], units[-half:]))
