"""Where a page goes: into the run folder, and to a client that shows pages."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from mcp_shared.files.runs import Run
from mcp_shared.pages.page import Page
from mcp_shared.pages.rendering import body_of, document

REPORT = "report.html"

logger = logging.getLogger(__name__)
_viewer: ContextVar[Callable[[str], None] | None] = ContextVar("page_viewer", default=None)


@contextmanager
def sparing_the_answer() -> Iterator[None]:
    """A fault in drawing costs the picture, and nothing else."""
    try:
        yield
    except Exception:
        logger.exception("A picture could not be drawn")


@contextmanager
def pages_to(viewer: Callable[[str], None]) -> Iterator[None]:
    """`viewer` gets the body of each page that is written meanwhile."""
    token = _viewer.set(viewer)
    try:
        yield
    finally:
        _viewer.reset(token)


def write_report(run: Run, draw: Callable[[], Page]) -> Path | None:
    """None if the page could not be drawn or written."""
    with sparing_the_answer():
        page = draw()
        body = body_of(page)
        if viewer := _viewer.get():
            viewer(body)
        return run.write_text(REPORT, document(page.title, body))
    return None
