"""Which drawn tasks to drop: trivial ones, repeats, and those that other folders hold."""

import sqlite3
from pathlib import Path

from pytyr_mcp.sampling.draws import Candidate
from pytyr_mcp.sampling.job import Form, SampleRequest


class Sieve:
    """Whole canonical forms are compared, never hashes alone, and they are kept on disk."""

    def __init__(self, request: SampleRequest, scratch: Path) -> None:
        self._unique = request.unique
        self._store = sqlite3.connect(scratch / "forms.sqlite")
        self._store.execute("CREATE TABLE seen (form BLOB PRIMARY KEY, kind TEXT) WITHOUT ROWID")
        for form in request.excluded:
            self._remember(form, "excluded")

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
