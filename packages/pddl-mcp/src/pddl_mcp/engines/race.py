"""The race of a portfolio's searches."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from mcp_shared.planning.claims import GaveUp
from mcp_shared.planning.evidence import Source
from mcp_shared.processes import Crash, Race


@dataclass(frozen=True)
class Shares:
    """A search's part of the processor time. At zero it waits, or is dropped if it has run."""

    seeking: float = 0
    """Until any search has found a plan."""
    refining: float = 0
    """From then on."""


@dataclass(frozen=True)
class Search:
    engine: str
    method: str
    run: Callable[[], Iterator[object]]
    """Runs in a process of its own, so it must be picklable where there is no fork."""
    shares: Shares
    starts_programs: bool = False

    @property
    def source(self) -> Source:
        return Source(self.engine, f"{self.engine} ({self.method})" if self.method else self.engine)


@dataclass(frozen=True)
class Handover:
    """A search has prepared the ground for these, which join the race in place of namesakes."""

    searches: tuple[Search, ...]


class EngineRace(Race[Search]):
    def __init__(self, cores: int, memory_bytes: int) -> None:
        super().__init__(cores, memory_bytes, spare_last=True)
        self._share_of: Callable[[Search], float] = lambda search: search.shares.seeking

    def admit(self, searches: Iterable[Search]) -> None:
        for each in searches:
            self.enter(each, each.run, self._share_of(each), starts_programs=each.starts_programs)

    def reshare(self, share_of: Callable[[Search], float]) -> None:
        """It holds for those admitted later too."""
        self._share_of = share_of
        super().reshare(share_of)

    def reports(self) -> Iterator[tuple[Search, Any]]:
        for search, report in super().reports():
            if isinstance(report, Handover):
                self._replace(report.searches)
            else:
                yield search, GaveUp.of(report) if isinstance(report, Crash) else report

    def _replace(self, searches: tuple[Search, ...]) -> None:
        self.withdraw(lambda old: any(old.source == new.source for new in searches))
        self.admit(searches)
