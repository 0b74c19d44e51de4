"""The race of the engines."""

from collections.abc import Callable, Iterable, Iterator

from mcp_shared.processes import Crash, Race
from pddl_mcp.engines.entrant import Entrant, GaveUp, Handover


class EngineRace(Race[Entrant]):
    def __init__(self, cores: int, memory_bytes: int) -> None:
        super().__init__(cores, memory_bytes, spare_last=True)
        self._share_of: Callable[[Entrant], float] = lambda entrant: entrant.shares.seeking

    def admit(self, entrants: Iterable[Entrant]) -> None:
        for each in entrants:
            self.enter(
                each, each.search, self._share_of(each), starts_programs=each.starts_programs
            )

    def reshare(self, share_of: Callable[[Entrant], float]) -> None:
        """It holds for those admitted later too."""
        self._share_of = share_of
        super().reshare(share_of)

    def reports(self) -> Iterator[tuple[Entrant, object]]:
        for entrant, report in super().reports():
            if isinstance(report, Handover):
                self.admit(report.entrants)
            elif isinstance(report, Crash):
                yield entrant, GaveUp(report.cause, is_fault=report.limit is None)
            else:
                yield entrant, report
