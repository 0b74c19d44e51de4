"""All that a data set has so far, in SQLite: it outlives a kill, and memory does not grow."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple, Self

from pydantic import BaseModel

from mcp_shared.contract import MAX_FINDINGS, Finding, InvalidInput, Outcome
from mcp_shared.files.roots import locate_input
from pytyr_mcp.calls.envelope import Part
from pytyr_mcp.tools.build_dataset.columns import pack, unpack
from pytyr_mcp.tools.build_dataset.schema import Coverage, Labelled, Problem, TaskRow
from pytyr_mcp.tools.sample_generator.schema import Cursor, Form, Sampled

CHECKPOINT = "checkpoint.sqlite"

_TABLES = """
    CREATE TABLE notes (name TEXT PRIMARY KEY, json TEXT);
    CREATE TABLE tasks (position INTEGER PRIMARY KEY, split INT, config INT, number INT,
                        seed INT, form BLOB, context BLOB, problem TEXT);
    CREATE INDEX contexts ON tasks (context, split);
    CREATE TABLE labels (position INTEGER PRIMARY KEY, tries INT, is_open INT, is_inexact INT,
                         rows INT, merit TEXT, task TEXT, states BLOB);
    CREATE TABLE forms (form BLOB, split INT, position INT,
                        PRIMARY KEY (form, split, position)) WITHOUT ROWID;
"""


class Sampling(BaseModel):
    """How far one split's sampling has come."""

    next_draw: Cursor = Cursor()
    dropped: Counter[str] = Counter()
    findings: list[Finding] = []


class Entry(NamedTuple):
    split: int
    config: int
    number: int
    seed: int
    problem: str
    task: TaskRow
    states: bytes


class Checkpoint:
    """Used by several threads, but by one at a time."""

    def __init__(self, file: Path) -> None:
        self._store = sqlite3.connect(file, check_same_thread=False)
        self._store.execute("PRAGMA synchronous = OFF")  # enough to outlive a process

    @classmethod
    def create(cls, folder: Path, call: Part, earlier: Path | None) -> Self:
        checkpoint = cls(folder / CHECKPOINT)
        if earlier:
            with closing(sqlite3.connect(earlier)) as source:
                source.backup(checkpoint._store)
        else:
            checkpoint._store.executescript(_TABLES)
            checkpoint.note("call", json.dumps(call))
        return checkpoint

    def close(self) -> None:
        self._store.close()

    def note(self, name: str, text: str) -> None:
        with self._store:
            self._store.execute("REPLACE INTO notes VALUES (?, ?)", [name, text])

    def recall(self, name: str) -> str | None:
        row = self._store.execute("SELECT json FROM notes WHERE name = ?", [name]).fetchone()
        return row[0] if row else None

    def sampling(self, split: int) -> Sampling:
        return Sampling.model_validate_json(self.recall(f"split {split}") or "{}")

    def add_draw(self, split: int, task: Sampled | None, sampling: Sampling) -> None:
        del sampling.findings[MAX_FINDINGS:]
        if task:  # committed with the note
            row = split, task.index, task.number, task.seed, task.form, task.context, task.text
            self._store.execute("INSERT INTO tasks VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", row)
        self.note(f"split {split}", sampling.model_dump_json())

    def task_forms(self) -> list[Form]:
        return [form for (form,) in self._store.execute("SELECT form FROM tasks")]

    def counts(self) -> tuple[int, int, int]:
        """Of tasks, labelled tasks and labelled states."""
        query = "SELECT (SELECT count(*) FROM tasks), count(*), total(rows) FROM labels"
        tasks, labelled, rows = self._store.execute(query).fetchone()
        return tasks, labelled, int(rows)

    def to_label(self, optimal: bool) -> Iterator[Problem]:
        """Those with no label, and then those whose label could improve."""
        positions = self._store.execute(
            """SELECT position FROM tasks LEFT JOIN labels USING (position)
               WHERE tries IS NULL OR is_open OR (is_inexact AND ?) ORDER BY tries, position""",
            [optimal],
        )
        for (position,) in positions.fetchall():
            text, may_overlap = self._store.execute(
                """SELECT problem, split != (SELECT min(split) FROM tasks WHERE context = t.context)
                       OR split != (SELECT max(split) FROM tasks WHERE context = t.context)
                   FROM tasks AS t WHERE position = ?""",
                [position],
            ).fetchone()
            yield Problem(position=position, text=text, may_overlap=may_overlap)

    def add_label(self, labelled: Labelled, asked: Coverage) -> None:
        """Of two labels for one task, the better is kept."""
        position, task, states, run = (
            labelled.position,
            labelled.task,
            labelled.states,
            self._store.execute,
        )
        is_proved = task.outcome in (Outcome.OPTIMAL, Outcome.UNSOLVABLE)
        merit = [task.outcome.is_answer, is_proved, task.states == asked, task.verified]
        merit_of_rows = [sum(states.exact), sum(states.verified)]
        is_open = not (task.verified and task.states == asked and all(states.verified))
        is_inexact = not (is_proved and all(states.exact))
        known = run("SELECT tries, merit, states FROM labels WHERE position = ?", [position])
        tries, least, packed = known.fetchone() or (0, "[]", None)
        with self._store:
            if [*merit, *merit_of_rows] <= json.loads(least):
                run("UPDATE labels SET tries = tries + 1 WHERE position = ?", [position])
                return
            [split] = run("SELECT split FROM tasks WHERE position = ?", [position]).fetchone()
            for statement, forms in (
                (
                    "DELETE FROM forms WHERE (form, split, position) = (?, ?, ?)",
                    unpack(packed)["form"].to_pylist() if packed else [],
                ),
                ("INSERT OR IGNORE INTO forms VALUES (?, ?, ?)", states.form),
            ):
                rows = ((bytes.fromhex(form), split, position) for form in forms if form)
                self._store.executemany(statement, rows)
            row = position, tries + 1, is_open, is_inexact, len(states.exact)
            texts = json.dumps([*merit, *merit_of_rows]), task.model_dump_json(), pack(states)
            run("REPLACE INTO labels VALUES (?, ?, ?, ?, ?, ?, ?, ?)", [*row, *texts])

    def entries(self) -> Iterator[Entry]:
        query = """SELECT split, config, number, seed, problem, task, states
                   FROM tasks JOIN labels USING (position) ORDER BY position"""
        for split, config, number, seed, problem, task, states in self._store.execute(query):
            row = TaskRow.model_validate_json(task)
            yield Entry(split, config, number, seed, problem, row, states)

    def earliest_other_split(self, form: str, split: int) -> int | None:
        query = "SELECT split FROM forms WHERE form = ? AND split != ? ORDER BY split LIMIT 1"
        row = self._store.execute(query, [bytes.fromhex(form), split]).fetchone()
        return row[0] if row else None


def find_checkpoint(folder: Path, call: Part) -> Path:
    """Raises InvalidInput unless the folder holds one of the same call."""
    file, earlier = locate_input(folder / CHECKPOINT, "resume"), None
    if file.is_file():
        try:
            with closing(Checkpoint(file)) as checkpoint:
                earlier = json.loads(checkpoint.recall("call") or "null")
        except (sqlite3.Error, ValueError):
            earlier = None
    if not isinstance(earlier, dict):
        message = f"{folder} holds no {CHECKPOINT} that can be read."
        hint = "Give the output_dir that an earlier build_dataset returned."
        raise InvalidInput(Finding.error("nothing_to_resume", message, hint, path="resume"))
    if differing := [name for name, value in call.items() if earlier.get(name) != value]:
        message = f"The data set in {folder} differs in its {' and '.join(differing)}."
        hint = "Repeat that call. Only output_dir, optimal and the limits may change."
        raise InvalidInput(Finding.error("resume_differs", message, hint, path="resume"))
    return file
