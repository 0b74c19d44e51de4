"""The data of a spec."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import repeat
from typing import Any

import numpy as np

from solver_mcp.expr.times import Epoch
from solver_mcp.expr.tree import ENTITIES, Bindings, Element, Slot
from solver_mcp.expr.vector import Axes, Integers, Vectoriser


@dataclass(frozen=True)
class Vocabulary:
    entities: Sequence[Element]
    values: Sequence[Element]
    tables: dict[str, Any]
    pins: Mapping[str, Element] = field(default_factory=dict)
    """The value that each pinned entity keeps, by the entity's id."""
    allow_unassigned: bool = False
    is_sequence: bool = False
    is_schedule: bool = False
    epoch: Epoch | None = None
    """Where a SCHEDULE has a `start`."""

    @cached_property
    def without_pins(self) -> "Vocabulary":
        return replace(self, pins={}) if self.pins else self

    @cached_property
    def vectoriser(self) -> Vectoriser:
        return Vectoriser(self.entities, self.values, self.tables)

    @cached_property
    def checked(self) -> dict[Any, Any]:
        """What the type check has found, of the data and of sources, for the next expression."""
        return {}

    @cached_property
    def value_index(self) -> dict[str, int]:
        return {value["id"]: index for index, value in enumerate(self.values)}

    @cached_property
    def pin_index(self) -> Integers:
        """The index of each entity's pinned value, or -1."""
        pins = (self.pins.get(entity["id"]) for entity in self.entities)
        return np.array([self.value_index[pin["id"]] if pin else -1 for pin in pins], np.int64)

    @cached_property
    def pinned(self) -> list[tuple[Element, Element]]:
        return [(each, self.pins[each["id"]]) for each in self.entities if each["id"] in self.pins]

    def bind(self, axes: Axes) -> Iterator[Bindings]:
        """The elements along flat `axes`."""
        columns = [
            map(
                (self.entities if slot in ENTITIES else self.values).__getitem__,
                axes[slot].tolist(),
            )
            if slot in axes
            else repeat(None)
            for slot in Slot
        ]
        return zip(*columns, strict=False)
