"""Many small rules of one kind as one term, so that they cost a search no more than one rule."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from solver_mcp.model.terms import BoundedSums, Groups, Model, Penalty, Stretches


def merged(model: Model) -> Model:
    """The same penalties on each level. A merged term bears the name of its first rule."""
    batches: list[list[Penalty]] = []
    open_to: dict[Hashable, list[tuple[list[Penalty], NDArray[np.bool_]]]] = defaultdict(list)
    for penalty in model.penalties:
        term = penalty.term
        if penalty.error or not isinstance(term, BoundedSums | Stretches):
            batches.append([penalty])
            continue
        shape = (term.gaps, term.settled.shape[1]) if isinstance(term, Stretches) else None
        each_label = None if term.groups.label is None else term.groups.amount[:1].tobytes()
        alike = open_to[penalty.level, penalty.unit, shape, each_label]
        placements = term.groups.entity * model.values + term.groups.value
        # No placement may be a member of one term twice.
        found = next((each for each in alike if not each[1][placements].any()), None)
        if found is None:
            alike.append(found := ([], np.zeros(model.allowed.size, bool)))
            batches.append(found[0])
        found[0].append(penalty)
        found[1][placements] = True
    return Model(model.allowed, list(map(_joined, batches)), model.order)


def _joined(batch: Sequence[Penalty]) -> Penalty:
    if len(batch) == 1:
        return batch[0]
    terms = [x.term for x in batch if isinstance(x.term, BoundedSums | Stretches)]
    groups = _side_by_side([term.groups for term in terms])
    low, high = np.concatenate([x.low for x in terms]), np.concatenate([x.high for x in terms])
    if runs := [term for term in terms if isinstance(term, Stretches)]:
        settled, excused = np.concatenate([x.settled for x in runs]), sum(x.excused for x in runs)
        return replace(batch[0], term=Stretches(groups, low, high, runs[0].gaps, settled, excused))
    standing = np.concatenate([term.standing for term in terms if isinstance(term, BoundedSums)])
    return replace(batch[0], term=BoundedSums(groups, low, high, standing))


def _side_by_side(parts: Sequence[Groups]) -> Groups:
    firsts = np.cumsum([0, *(part.count for part in parts)])
    entity, value, amount = (
        np.concatenate([getattr(part, name) for part in parts])
        for name in ("entity", "value", "amount")
    )
    group = np.concatenate([part.group + first for part, first in zip(parts, firsts, strict=False)])
    order = np.argsort(entity * (value.max(initial=0) + 1) + value, kind="stable")
    labels = [part.label for part in parts if part.label is not None]
    label = np.concatenate(labels)[order] if labels else None
    return Groups(int(firsts[-1]), entity[order], value[order], group[order], amount[order], label)
