"""A plan to step through: its steps, the facts as they change, and a scene that follows them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from markupsafe import Markup

from mcp_shared.pages.markup import clipped, drawing, first_of, joined, tag
from mcp_shared.pages.page import Section
from mcp_shared.pages.rendering import render
from mcp_shared.pages.trace import MOST_STEPS, Moment, Trace

_MOST_POSES = 60_000
_STAGE_HEIGHT = 440


class Pose(NamedTuple):
    x: float
    y: float
    stretch: float = 1
    """Of its height. With 0 it is hidden."""
    words: str | None = None
    """In place of those of its `text`."""


class Still(NamedTuple):
    """The state at one moment, which is None at the start."""

    moment: Moment | None
    facts: set[tuple[str, ...]]
    values: dict[tuple[str, ...], str]

    def rows(self, predicate: str) -> list[tuple[str, ...]]:
        return sorted(fact[1:] for fact in self.facts if fact[0] == predicate)


@dataclass(frozen=True)
class Scene:
    label: str
    width: float
    height: float
    backdrop: Sequence[Markup]
    sprites: Mapping[str, Markup]
    """Each is drawn around its own origin, the later over the earlier."""
    poses: Callable[[Still], Mapping[str, Pose]]
    least: float = 0.62
    """How far it may shrink. Past that it scrolls."""
    followed: Sequence[str] = ()
    """Of these sprites, the one that moved last is kept in view."""
    hint: str = ""
    """A line below it. Pointing at a shape with a `data-step` puts its `data-tip` there."""


def plan_section(steps: Sequence[str], trace: Trace | None, scene: Scene | None = None) -> Section:
    """`steps` has a caption for each of the first steps. Without a trace they are only listed."""
    captions = [clipped(each) for each in steps[:MOST_STEPS]]
    note = first_of(len(captions), len(steps), "steps")
    if trace is None or not (trace.moments or trace.is_whole):
        return Section("Plan", tag("ol", *(tag("li", x) for x in captions), class_="scroll"), note)
    if not trace.is_whole:
        note += f" The facts are followed only as far as step {trace.moments[-1].step:,}."
    if trace.omitted:
        note += f" {trace.omitted:,} facts that the plan never changes are left out."
    if scene and len(scene.sprites) * len(trace.moments) > _MOST_POSES:
        scene = None
    moves = list(_moves(scene, trace)) if scene else []
    followed = [n for n, x in enumerate(scene.sprites) if x in scene.followed] if scene else []
    film = trace.model_dump(exclude_defaults=True) | {"moves": moves, "followed": followed}
    parts = {"stage": _stage(scene) if scene else "", "last": len(trace.moments)}
    return Section("Plan", render("stepper.html", {"steps": captions, "film": film} | parts), note)


def _stage(scene: Scene) -> Markup:
    sprites = joined(tag("g", each, class_="sprite") for each in scene.sprites.values())
    shapes = [*scene.backdrop, sprites]
    most = max(scene.least, min(1.4, _STAGE_HEIGHT / scene.height))
    stage = drawing(scene.width, scene.height, scene.label, shapes, least=scene.least, most=most)
    return joined([stage, tag("p", scene.hint, class_="note readout") if scene.hint else ""])


def _moves(scene: Scene, trace: Trace) -> Iterator[dict[int, Pose]]:
    """For each moment, the poses that differ from those before it, by the sprite's position."""
    position = {name: index for index, name in enumerate(scene.sprites)}
    before: Mapping[str, Pose] = {}
    for still in stills(trace):
        poses = scene.poses(still)
        yield {
            position[name]: Pose(round(pose.x, 1), round(pose.y, 1), *pose[2:])
            for name, pose in poses.items()
            if pose != before.get(name)
        }
        before = poses


def stills(trace: Trace) -> Iterator[Still]:
    facts = set(map(_words, trace.facts))
    values = {_words(name): value for name, value in trace.values.items()}
    yield Still(None, facts, values)
    for moment in trace.moments:
        facts.difference_update(map(_words, moment.removed))
        facts.update(map(_words, moment.added))
        values.update({_words(name): value for name, value in moment.values.items()})
        yield Still(moment, facts, values)


def _words(fact: str) -> tuple[str, ...]:
    return tuple(fact[1:-1].split())
