"""The two Parquet files, written from a checkpoint a row group at a time."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from pytyr_mcp.calls.envelope import Part
from pytyr_mcp.pictures.dataset import Tally
from pytyr_mcp.tools.build_dataset.checkpoint import Checkpoint, Entry
from pytyr_mcp.tools.build_dataset.columns import STATES, TASKS, unpack
from pytyr_mcp.tools.build_dataset.schema import Split

TASKS_FILE, STATES_FILE = "tasks.parquet", "states.parquet"

_MOST_TASKS, _MOST_BYTES = 500, 8 * 2**20
"""Of a row group."""


def write_tables(
    folder: Path, checkpoint: Checkpoint, splits: dict[str, Split]
) -> dict[str, Tally]:
    names, tallies = list(splits), {name: Tally() for name in splits}
    with (
        _writer(folder / TASKS_FILE, TASKS) as tasks,
        _writer(folder / STATES_FILE, STATES) as states,
    ):
        for group in _row_groups(checkpoint):
            rows = [_task_row(entry, names[entry.split], splits) for entry, _ in group]
            ids: dict[str, list[object]] = {"split": [], "task": [], "state": [], "seen_in": []}
            for row, (entry, batch) in zip(rows, group, strict=True):
                others = (
                    checkpoint.earliest_other_split(form, entry.split) if form else None
                    for form in batch["form"].to_pylist()
                )
                seen_in = [None if other is None else names[other] for other in others]
                ids["split"] += [row["split"]] * len(batch)
                ids["task"] += [row["task"]] * len(batch)
                ids["state"] += range(len(batch))
                ids["seen_in"] += seen_in
                _count(tallies[row["split"]], entry, batch, seen_in)
            tasks.write_table(pa.Table.from_pylist(rows, TASKS))
            labels = pa.Table.from_batches([batch for _, batch in group])
            columns = {name: ids[name] if name in ids else labels[name] for name in STATES.names}
            states.write_table(pa.Table.from_pydict(columns, STATES))
    return tallies


def _row_groups(checkpoint: Checkpoint) -> Iterator[list[tuple[Entry, pa.RecordBatch]]]:
    group, size = [], 0
    for entry in checkpoint.entries():
        group.append((entry, batch := unpack(entry.states)))
        size += batch.get_total_buffer_size() + len(entry.problem)
        if len(group) == _MOST_TASKS or size >= _MOST_BYTES:
            yield group
            group, size = [], 0
    if group:
        yield group


def _task_row(entry: Entry, split: str, splits: dict[str, Split]) -> Part:
    return entry.task.model_dump(mode="json") | {
        "split": split,
        "task": f"{split}-{entry.config:03}-{entry.number:03}",
        "config": json.dumps(splits[split].configs[entry.config - 1], sort_keys=True),
        "seed": entry.seed,
        "problem": entry.problem,
    }


def _count(tally: Tally, entry: Entry, batch: pa.RecordBatch, seen_in: list[str | None]) -> None:
    task = entry.task
    tally.outcomes[task.outcome.value] += 1
    tally.coverage[task.states] += 1
    tally.objects[len(task.objects)] += 1
    tally.costs.update(() if task.cost is None else [task.cost])
    tally.verified_tasks += task.verified
    tally.states += len(batch)
    tally.exact += batch["exact"].true_count
    tally.verified_states += batch["verified"].true_count
    tally.dead_ends += batch["dead_end"].true_count
    tally.seen_in.update(filter(None, seen_in))


@contextmanager
def _writer(path: Path, schema: pa.Schema) -> Iterator[pq.ParquetWriter]:
    """Readers see the whole file or none of it."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        with (
            partial.open("wb") as file,
            pq.ParquetWriter(file, schema, compression="zstd") as writer,
        ):
            yield writer
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
