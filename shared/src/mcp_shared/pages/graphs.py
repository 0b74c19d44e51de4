"""Placing a graph's nodes in layers."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from statistics import fmean
from typing import TypeVar

NodeT = TypeVar("NodeT", bound=Hashable)


def in_layers(nodes: Iterable[NodeT], edges: Iterable[tuple[NodeT, NodeT]]) -> list[list[NodeT]]:
    """By distance from the first node, each near those that lead to it. The unreached follow."""
    targets = defaultdict(list)
    for source, target in edges:
        targets[source].append(target)
    layers: list[list[NodeT]] = []
    seen: set[NodeT] = set()
    for root in nodes:
        layer = [] if root in seen else [root]
        while layer:
            layers.append(layer)
            seen.update(layer)
            pulls = defaultdict(list)
            for position, source in enumerate(layer):
                for target in targets[source]:
                    if target not in seen:
                        pulls[target].append(position)
            centres = {node: fmean(positions) for node, positions in pulls.items()}
            layer = sorted(centres, key=centres.__getitem__)
    return layers
