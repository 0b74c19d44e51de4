"""What a page holds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from markupsafe import Markup

from mcp_shared.contract import Result


@dataclass(frozen=True)
class Section:
    title: str
    body: Markup
    note: str = ""
    """How to read it, and what was left out."""
    half: bool = False
    """Whether it may share its row with the next."""


@dataclass(frozen=True)
class Page:
    server: str
    title: str
    result: Result
    summary: str = ""
    figures: Mapping[str, str | float | None] = field(default_factory=dict)
    """Those that are None are left out."""
    sections: Sequence[Section] = ()
    sources: Mapping[str, str] = field(default_factory=dict)
    """The text of each file that a finding may point into."""
    caveat: str = ""
    """What a reader must see before the outcome, which alone would mislead."""
