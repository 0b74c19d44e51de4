"""Which drawn tasks to drop: trivial ones, repeats, and those that other folders hold."""

import sqlite3
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from mcp_shared.contract import Finding, InvalidInput
from mcp_shared.files import read_input
from mcp_shared.jobs import JobContext
from mcp_shared.pddl import read_task
from pytyr_mcp.pddl_files import problems_under, read_domain
from pytyr_mcp.processes import Crash, Pool
from pytyr_mcp.sampling.draws import Candidate, FormOf
from pytyr_mcp.sampling.job import SampleRequest, Tally


class Sieve:
    """Whole canonical forms are compared, never hashes alone, and they are kept on disk."""

    def __init__(self, request: SampleRequest, context: JobContext[Tally]) -> None:
        self._request, self._context = request, context
        self.form_of: FormOf | None = None
        constants = frozenset(read_domain(request.domain).objects)
        if request.unique or request.exclude_dirs:
            # Loading igraph takes longer than most calls that have no use for it.
            from pytyr_mcp.sampling.canonical import canonical_form

            self.form_of = partial(canonical_form, constants=constants)
        self._store = sqlite3.connect(context.scratch / "forms.sqlite")
        self._store.execute("CREATE TABLE seen (form BLOB PRIMARY KEY, kind TEXT) WITHOUT ROWID")

    def objection_to(self, candidate: Candidate) -> str | None:
        """Why it is dropped. One that is not dropped is remembered."""
        if candidate.trivial:
            return "trivial"
        seen = self._store.execute("SELECT kind FROM seen WHERE form = ?", [candidate.form])
        if row := seen.fetchone():
            return str(row[0])
        if self._request.unique:
            self._remember(candidate.form, "duplicate")
        return None

    def exclude_folders(self) -> Iterator[Finding]:
        """Yields a warning for each folder that excludes less than the caller may think."""
        request, context = self._request, self._context
        for position, folder in enumerate(request.exclude_dirs):
            assert self.form_of
            read = partial(_form_of_file, request.domain, self.form_of)
            files, unread = 0, []
            with Pool(read, context.cores, context.memory_bytes) as pool:
                for file, form in pool.map(problems_under(folder), request.seconds_each):
                    files += 1
                    if form is None or isinstance(form, Crash):
                        unread.append(file)
                    else:
                        self._remember(form, "excluded")
            place = f"exclude_dirs[{position}]"
            if unread:
                message = (
                    f"{len(unread):,} of {files:,} files, such as {min(unread)}, could not be read "
                    "as problems of this domain, and exclude nothing."
                )
                yield Finding.warning("exclusion_unread", message, path=place)
            elif not files:
                message = f"{folder} holds no .pddl problem, and excludes nothing."
                yield Finding.warning("exclusion_empty", message, path=place)

    def _remember(self, form: bytes, kind: str) -> None:
        self._store.execute("INSERT OR IGNORE INTO seen VALUES (?, ?)", [form, kind])


def _form_of_file(domain: str, form_of: FormOf, file: Path) -> bytes | None:
    try:
        return form_of(read_task(domain, read_input(file, "exclude_dirs", "replace"))[0])
    except InvalidInput:
        return None
