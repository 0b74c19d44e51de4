"""The sampling job: for each config in turn, draw until enough tasks have been kept."""

import time
from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from itertools import count

from mcp_shared.contract import Finding
from mcp_shared.jobs import Handler, JobContext
from mcp_shared.pddl import TaskReader, read_domain
from mcp_shared.processes import Pool
from pytyr_mcp.generators.catalogue import local_copies
from pytyr_mcp.generators.drawing import Fault
from pytyr_mcp.generators.loading import require_profile
from pytyr_mcp.tools.sample_generator.draws import (
    Candidate,
    Draws,
    Filter,
    Ticket,
    find_forms,
    form_function,
    make_candidate,
    seed_of,
)
from pytyr_mcp.tools.sample_generator.schema import (
    FORMS,
    SAMPLE,
    Cursor,
    Rejected,
    Sampled,
    SampleEnd,
    SampleRequest,
    Shortfall,
    Yield,
)

_REFUSALS_IN_A_ROW = 25
_FEWEST_DROPS_IN_A_ROW, _MOST_DROPS_IN_A_ROW, _DROPS_PER_TASK_FOUND = 200, 2000, 30
_AHEAD_PER_CORE = 4
_REPORT_SECONDS = 0.2


def sample(request: SampleRequest, context: JobContext[SampleEnd]) -> SampleEnd:
    [generator], domain = local_copies(request.generator), read_domain(request.domain)
    summary = SampleEnd(
        profile=require_profile(generator, request.seconds_each, context.memory_bytes)
    )
    context.offer(summary)
    task_filter = Filter(request, context.scratch)
    form_of = form_function(domain) if request.unique or request.excluded else None
    # One that takes no seed may keep a state between calls, so they are made one by one.
    cores, window = (context.cores, _AHEAD_PER_CORE) if summary.profile.takes_seed else (1, 1)
    make = partial(make_candidate, request, generator, TaskReader(request.domain), form_of)
    with Pool(make, cores, context.memory_bytes) as pool:
        sampler = _Sampler(request, context, task_filter, Draws(request, pool, cores * window))
        for index in range(request.start.index, len(request.configs) + 1):
            start = request.start if index == request.start.index else Cursor(index=index)
            if not sampler.sample_config(start) and not request.allow_invalid:
                break
    return summary


@dataclass
class _Sampler:
    _request: SampleRequest
    _context: JobContext[SampleEnd]
    _filter: Filter
    _draws: Draws
    _undelivered_drops: Counter[str] = field(default_factory=Counter)
    _next_report: float = 0

    def sample_config(self, start: Cursor) -> bool:
        """Whether the config was valid."""
        request, index, found = self._request, start.index, start.found
        pinned = request.count == 1 and request.configs[index - 1].get("seed") is not None
        dropped: Counter[str] = Counter()
        drops = refusals = 0
        for attempt in count(start.attempt):
            ticket = Ticket(index, attempt)
            drawn = self._draws.take(ticket, request.count - found)
            refusals = refusals + 1 if isinstance(drawn, Fault) else 0
            if isinstance(drawn, Fault):
                if pinned or not drawn.may_be_chance or refusals == _REFUSALS_IN_A_ROW:
                    self._reject(ticket, drawn)
                    return False
                objection: str | None = "refused"
            elif not (objection := self._filter.objection_to(drawn)):
                found, drops = found + 1, 0
                self._accept(ticket, found, drawn)
            if objection:
                dropped[objection] += 1
                self._undelivered_drops[objection] += 1
                drops += 1
            if found == request.count or pinned or drops >= _patience(found):
                break
        self._draws.leave(index)
        if found < request.count:
            finding = _shortfall(index, found, request.count, dropped, pinned)
            self._deliver(Yield(shortfall=Shortfall(index=index, finding=finding)))
        return True

    def _deliver(self, item: Yield) -> None:
        item.dropped, self._undelivered_drops = self._undelivered_drops, Counter()
        self._context.deliver(item)

    def _accept(self, ticket: Ticket, number: int, drawn: Candidate) -> None:
        request = self._request
        task = Sampled(
            index=ticket.config,
            number=number,
            attempt=ticket.attempt,
            seed=seed_of(request, ticket),
            text=drawn.text,
            objects=drawn.objects,
            form=drawn.form,
            context=drawn.context,
        )
        self._deliver(Yield(task=task))
        if time.monotonic() >= self._next_report:
            self._next_report = time.monotonic() + _REPORT_SECONDS
            done = request.count * (ticket.config - 1) + number
            total = request.count * len(request.configs)
            self._context.progress(f"Sampled {done:,} of {total:,} tasks.")

    def _reject(self, ticket: Ticket, fault: Fault) -> None:
        rejected = Rejected(
            index=ticket.config,
            seed=seed_of(self._request, ticket),
            error_category=fault.category,
            error_type=fault.error_type,
            reason=fault.reason,
        )
        self._deliver(Yield(rejected=rejected))
        self._draws.leave(ticket.config)


def _patience(found: int) -> int:
    """The more distinct tasks there are, the rarer is the last of them."""
    return min(max(_FEWEST_DROPS_IN_A_ROW, _DROPS_PER_TASK_FOUND * found), _MOST_DROPS_IN_A_ROW)


def _shortfall(index: int, found: int, wanted: int, dropped: Counter[str], pinned: bool) -> Finding:
    drops = ", ".join(f"{number:,} {kind}" for kind, number in dropped.items())
    if pinned:
        why, hint = "its own seed allows no other draw", "Leave the seed out of the config."
    else:
        why = f"{_patience(found):,} draws in a row gave nothing new, so hardly any more exist"
        hint = "Ask for fewer, or for larger tasks."
    message = f"Config {index} gave {found:,} of {wanted:,} tasks: {why}. Dropped: {drops}."
    return Finding.warning("shortfall", message, hint, path=f"configs[{index - 1}]")


HANDLERS = [Handler(FORMS, find_forms), Handler(SAMPLE, sample)]
