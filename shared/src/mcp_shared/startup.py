"""Starting quickly."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def long_lived_imports() -> Iterator[None]:
    """Collecting garbage takes a good part of a large import's time, and finds next to none.

    What was imported is then left out of all later collections, which in a forked child would
    also copy every page of it.
    """
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
