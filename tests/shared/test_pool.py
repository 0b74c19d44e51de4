import multiprocessing
import operator
import time

from mcp_shared.processes import Pool, child


class Pause:
    def __reduce__(self):
        return time.sleep, (1.2,)


class SlowToLoad:
    """Unpickled, it waits and then is `abs`."""

    def __reduce__(self):
        return operator.getitem, ([Pause(), abs], 1)


def test_a_pieces_time_starts_when_its_process_has_loaded(monkeypatch):
    monkeypatch.setattr(child, "process_context", lambda: multiprocessing.get_context("spawn"))
    with Pool(SlowToLoad(), 1, 2**32) as pool:
        assert list(pool.map([-3], 1)) == [(-3, 3)]
