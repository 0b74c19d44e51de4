"""The draws of a call: made ahead on all cores, but handed over in an order that never varies."""

import re
import sqlite3
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from hashlib import sha256
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from mcp_shared.contract import InvalidInput
from mcp_shared.jobs import JobContext
from mcp_shared.pddl import Task, TaskReader, read_domain, replay
from mcp_shared.processes import Crash, Pool
from pytyr_mcp.generators.catalogue import Generator
from pytyr_mcp.generators.drawing import Fault, draw
from pytyr_mcp.tools.sample_generator.schema import Form, Forms, FormsRequest, SampleRequest

FormOf = Callable[[Task], Form]


def form_function(domain: Task) -> FormOf:
    # Loading igraph takes longer than most calls that have no use for it. If it finds matplotlib,
    # it loads that too, which takes five times as long.
    with _hidden("matplotlib"):
        from pytyr_mcp.tools.sample_generator.canonical import canonical_form

    return partial(canonical_form, constants=frozenset(domain.objects))


def find_forms(request: FormsRequest, context: JobContext[Forms]) -> Forms:
    form_of = form_function(read_domain(request.domain))
    work = partial(_form_at, request.problems, TaskReader(request.domain), form_of)
    positions = range(len(request.problems))
    with Pool(work, context.cores, context.memory_bytes) as pool:
        found = dict(pool.map(positions, request.seconds_each))
    forms = (found[position] for position in positions)
    return Forms(forms=[None if isinstance(form, Crash) else form for form in forms])


def _form_at(
    problems: list[str], reader: TaskReader, form_of: FormOf, position: int
) -> Form | None:
    try:
        return form_of(reader.read(problems[position])[0])
    except InvalidInput:
        return None


@contextmanager
def _hidden(module: str) -> Iterator[None]:
    modules: dict[str, Any] = sys.modules
    is_hidden = modules.setdefault(module, None) is None
    try:
        yield
    finally:
        if is_hidden:
            del modules[module]


_COMMENT = re.compile(r";[^\r\n]*")


class Ticket(NamedTuple):
    config: int
    """Its position, from 1."""
    attempt: int


@dataclass(frozen=True)
class Candidate:
    text: str
    trivial: bool
    form: Form
    context: Form
    objects: int


def seed_of(request: SampleRequest, ticket: Ticket) -> Any:
    """A config's own seed is used as it is, and then as the source of its further seeds."""
    own = request.configs[ticket.config - 1].get("seed")
    if own is not None and ticket.attempt == 0:
        return own
    source = (request.seed, *ticket) if own is None else (own, ticket.attempt)
    return int.from_bytes(sha256(repr(source).encode()).digest()[:4]) >> 1


def make_candidate(
    request: SampleRequest,
    generator: Generator,
    reader: TaskReader,
    form_of: FormOf | None,
    ticket: Ticket,
) -> Candidate | Fault:
    config, seed = request.configs[ticket.config - 1], seed_of(request, ticket)
    drawn = draw(generator, reader, config, seed)
    if isinstance(drawn, Fault):
        return drawn
    text, task = drawn
    text = text if request.keep_comments else _COMMENT.sub("", text)
    trivial = request.skip_trivial and replay(task, ()).valid
    form = form_of(task) if form_of else b""
    context = form_of(context_of(task)) if form_of and request.with_contexts else b""
    return Candidate(text, trivial, form, context, len(task.objects))


def context_of(task: Task) -> Task:
    """Less all that actions can change."""
    facts = tuple(fact for fact in task.facts if fact[0] not in task.changing)
    values = {key: value for key, value in task.values.items() if key[0] not in task.updated}
    return replace(task, facts=facts, values=values)


class Draws:
    def __init__(
        self, request: SampleRequest, pool: Pool[Ticket, Candidate | Fault], window: int
    ) -> None:
        self._request, self._pool, self._window = request, pool, window
        self._ready: dict[Ticket, Candidate | Fault] = {}

    def take(self, ticket: Ticket, lacking: int) -> Candidate | Fault:
        """`lacking` is how many tasks its config still needs, which says what to draw ahead."""
        while True:
            self._fill(ticket, lacking)
            if ticket in self._ready:
                return self._ready.pop(ticket)
            done, result = self._pool.collect()
            self._ready[done] = Fault.of_crash(result) if isinstance(result, Crash) else result

    def leave(self, index: int) -> None:
        """Forget what was drawn ahead for a config that has ended."""
        self._pool.withdraw(lambda ticket: ticket.config == index)
        self._ready = {key: value for key, value in self._ready.items() if key.config != index}

    def _fill(self, ticket: Ticket, lacking: int) -> None:
        own = (Ticket(ticket.config, ticket.attempt + ahead) for ahead in range(lacking))
        running = self._pool.running
        for each in islice(chain(own, self._after(ticket.config)), self._window):
            if not self._pool.has_room:
                return
            if each not in self._ready and each not in running:
                self._pool.start(each, self._request.seconds_each)

    def _after(self, index: int) -> Iterator[Ticket]:
        for later in range(index + 1, len(self._request.configs) + 1):
            yield from (Ticket(later, attempt) for attempt in range(self._request.count))


class Filter:
    """Drops trivial tasks, repeats and excluded ones. It compares whole canonical forms, never
    hashes alone, and keeps them on disk."""

    def __init__(self, request: SampleRequest, scratch: Path) -> None:
        self._unique = request.unique
        self._store = sqlite3.connect(scratch / "forms.sqlite")
        self._store.execute("CREATE TABLE seen (form BLOB PRIMARY KEY, kind TEXT) WITHOUT ROWID")
        for form in request.excluded:
            self._remember(form, "excluded")
        for form in request.kept if request.unique else ():
            self._remember(form, "duplicate")

    def objection_to(self, candidate: Candidate) -> str | None:
        """Why it is dropped. One that is not dropped is remembered."""
        if candidate.trivial:
            return "trivial"
        seen = self._store.execute("SELECT kind FROM seen WHERE form = ?", [candidate.form])
        if row := seen.fetchone():
            return str(row[0])
        if self._unique:
            self._remember(candidate.form, "duplicate")
        return None

    def _remember(self, form: Form, kind: str) -> None:
        self._store.execute("INSERT OR IGNORE INTO seen VALUES (?, ?)", [form, kind])
