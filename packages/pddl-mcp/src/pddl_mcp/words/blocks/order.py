"""A stated order of moves is kept, or refused."""

from itertools import groupby, pairwise

from pddl_mcp.templates.blocks import TABLE
from pddl_mcp.words.blocks.state import BlocksState
from pddl_mcp.words.grammar import When


def order_of_moves(state: BlocksState, start: dict[str, str], goal: dict[str, str]) -> list[str]:
    """The blocks in the order told, or none where the towers can be built in no other."""
    ordered = state.placements[: state.unordered_from]
    told = [(n, p.thing) for n, p in enumerate(ordered) if p.when is When.GOAL]
    under = {block: _under(block, goal) for block in goal}
    is_a_ring = any(block in under[block] for block in goal)
    if (is_a_ring and state.sequences + state.has_command > 1) or (
        state.is_last_first and told[1:]
    ):
        state.lack("That may be one move after another. Give only the final towers.")
    stages = [
        [thing for _, thing in stage]
        for _, stage in groupby(told, lambda each: sum(n <= each[0] for n in state.stages))
    ]
    others = len(state.swaps) + state.reverses + len(state.cleared)
    is_sweeping = others or not all(thing in goal for _, thing in told)
    if state.stages and is_sweeping and len(stages) + others > 1:
        state.lack("For an order of moves, name each block and where it goes.")
    if len(stages) < 2 or is_sweeping:
        return []
    # Within a stage, no block waits for one that it starts on or that ends on it.
    rank = {block: (len(under[block]), -len(_under(block, start))) for block in goal}
    order = dict.fromkeys(
        x for stage in stages for x in sorted(map(str, stage), key=rank.__getitem__)
    )
    moved = [block for block in order if goal[block] != start.get(block)]
    covers = {block: _under(block, start) for block in moved if goal[block] == TABLE}
    for n, block in enumerate(moved):
        for later in moved[n + 1 :]:
            is_in_the_way = {block, goal[block]} & covers.get(later, set())
            if later in under[block] or is_in_the_way:
                state.lack(
                    f"{later} cannot be put in place after {block}. Give only the final towers."
                )
                return []
    if all(earlier in under[later] for earlier, later in pairwise(moved)):
        return []
    state.assume(f"These are put in place in this order: {', '.join(moved)}.")
    return moved


def _under(block: str, supports: dict[str, str]) -> set[str]:
    found: set[str] = set()
    while (block := supports.get(block, TABLE)) != TABLE and block not in found:
        found.add(block)
    return found
