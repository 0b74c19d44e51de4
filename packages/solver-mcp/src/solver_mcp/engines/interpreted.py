"""Late acceptance hill climbing on the checker's score: slow, but it needs no compiler."""

import random
from collections import deque

from solver_mcp.engines.context import Found, SearchContext
from solver_mcp.engines.engine import Engine, Objection, Role, unless
from solver_mcp.model import Model
from solver_mcp.model.order import Timing, as_choice, as_lists
from solver_mcp.model.structures import Lists

_MEMORY = 30
"""A move is accepted if it is no worse than the lists of this many moves ago."""
_LONGEST_STRETCH = 3


class InterpretedSearch(Engine):
    name, role = "interpreted search", Role.GENERAL

    def objections(self, model: Model) -> list[Objection]:
        return unless(model.order, "it would only keep the interpreter from CP-SAT")

    def run(self, model: Model, search: SearchContext) -> None:
        rng, start = random.Random(search.seed), search.start or search.incumbent()
        start, pauses = start[: model.entities], start[model.entities :]
        reloads = (
            isinstance(timing := model.order and model.order.timing, Timing) and timing.reloading
        )
        flags = [*pauses, *[0] * model.entities][: model.entities] if reloads else []
        values = model.order.values if model.order else model.values
        options = [row.nonzero()[0].tolist() for row in model.domains]

        def choice_of(lists: Lists, flags: list[int]) -> list[int]:
            """Breaks are left to the checker to place."""
            choice = as_choice(lists[:-1], model.entities) + flags
            return choice if model.order else [code % (values + 1) for code in choice]

        lists = as_lists(start, values)
        lists.append([x for x, code in enumerate(start) if code % (values + 1) == values])
        best = current = tuple(search.penalties_of([*start, *pauses]))
        past = deque([current] * _MEMORY, _MEMORY)
        idle = 0
        while search.seconds_left():
            tried, toggled = lists, flags.copy()
            if flags and (kind := rng.randrange(4)) < 2:
                toggled[rng.randrange(len(flags))] ^= 1
            if not flags or kind:
                tried = _neighbour(lists, options, rng)
            penalties = tuple(search.penalties_of(choice_of(tried, toggled)))
            is_stuck = (idle := idle + 1) > _MEMORY * (len(start) + values)
            if penalties <= current or penalties <= past[0] or is_stuck:
                idle *= penalties == current and not is_stuck
                lists, flags, current = tried, toggled, penalties
            past.extend([current] * (_MEMORY if is_stuck else 1))
            if current < best:
                best = current
                search.report(Found(self.name, choice_of(lists, flags)))


def _neighbour(lists: Lists, options: list[list[int]], rng: random.Random) -> Lists:
    """The last list holds the unassigned."""
    lists = [list(stops) for stops in lists]
    [home] = rng.choices(range(len(lists)), list(map(len, lists)))
    own = lists[home]
    first, last = sorted(rng.randrange(len(own)) for _ in range(2))
    if (kind := rng.randrange(4)) == 0:
        own[first : last + 1] = own[first : last + 1][::-1]
        return lists
    first = rng.choice((first, last))
    target = rng.choice(options[own[first]])
    other = lists[target]
    if kind == 1 and other and home in options[other[at := rng.randrange(len(other))]]:
        own[first], other[at] = other[at], own[first]
        return lists
    stretch = own[first : first + rng.randint(1, _LONGEST_STRETCH)]
    stretch = stretch if all(target in options[x] for x in stretch) else stretch[:1]
    del own[first : first + len(stretch)]
    at = rng.randint(0, len(other))
    other[at:at] = stretch
    return lists
