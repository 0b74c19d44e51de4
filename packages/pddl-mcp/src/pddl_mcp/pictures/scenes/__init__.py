"""A drawn scene for each template that has one. A task too large to see gets none."""

from collections.abc import Callable
from typing import Any

from mcp_shared.pages.stepper import Scene
from mcp_shared.pages.trace import Trace
from pddl_mcp.pictures.scenes import blocks, delivery, hanoi, jugs, river

SCENES: dict[str, Callable[[Any, Trace], Scene | None]] = {
    "blocks": blocks.scene,
    "delivery": delivery.scene,
    "hanoi": hanoi.scene,
    "jugs": jugs.scene,
    "river": river.scene,
}
