"""The schemas of the two tables. Importing this loads pyarrow."""

import pyarrow as pa

from pytyr_mcp.tools.build_dataset.schema import StateColumns

_TEXTS, _VALUES = pa.list_(pa.string()), pa.map_(pa.string(), pa.float64())

TASKS = pa.schema(
    {
        "split": pa.string(),
        "task": pa.string(),
        "config": pa.string(),
        "seed": pa.int64(),
        "problem": pa.string(),
        "objects": _TEXTS,
        "object_types": _TEXTS,
        "static_facts": _TEXTS,
        "static_values": _VALUES,
        "goal": _TEXTS,
        "outcome": pa.string(),
        "verified": pa.bool_(),
        "cost": pa.float64(),
        "length": pa.int32(),
        "plan": pa.string(),
        "reason": pa.string(),
        "states": pa.string(),
    }
)

_LABELS = {
    "parent": pa.int32(),
    "action": pa.string(),
    "facts": _TEXTS,
    "values": _VALUES,
    "on_plan": pa.bool_(),
    "dead_end": pa.bool_(),
    "cost_to_go": pa.float64(),
    "exact": pa.bool_(),
    "verified": pa.bool_(),
    "successors": pa.list_(pa.int32()),
}
_IDS = {"split": pa.string(), "task": pa.string(), "state": pa.int32()}
STATES = pa.schema(_IDS | _LABELS | {"seen_in": pa.string()})
_PACKED = pa.schema(_LABELS | {"form": pa.string()})
_CODEC = "zstd"


def pack(states: StateColumns) -> bytes:
    """In a form that is quick to turn into Parquet, as every call that resumes does again."""
    sink = pa.BufferOutputStream()
    with pa.CompressedOutputStream(sink, _CODEC) as stream:
        stream.write(pa.RecordBatch.from_pydict(vars(states), _PACKED).serialize())
    return bytes(sink.getvalue())


def unpack(packed: bytes) -> pa.RecordBatch:
    with pa.CompressedInputStream(pa.BufferReader(packed), _CODEC) as stream:
        batch = pa.ipc.read_record_batch(stream.read_buffer(), _PACKED)
    batch.validate(full=True)  # a checkpoint may come from anywhere
    return batch
