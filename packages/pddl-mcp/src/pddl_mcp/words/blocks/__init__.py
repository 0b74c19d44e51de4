"""From what was said of blocks to their facts."""

from itertools import groupby, pairwise
from typing import Any

from pddl_mcp.templates.blocks import TABLE
from pddl_mcp.words.blocks import arm, supports, towers
from pddl_mcp.words.blocks.arm import ARM
from pddl_mcp.words.blocks.state import NOUNS, TALK, BlocksState
from pddl_mcp.words.grammar import Reader, When
from pddl_mcp.words.grammar import words as words
from pddl_mcp.words.grammar.lexicon import COLOURS
from pddl_mcp.words.scene import scene_rules, small_talk
from pddl_mcp.words.scene.positions import positions
from pddl_mcp.words.scene.state import Every as Every

_Map = dict[str, str]


def facts(state: BlocksState) -> dict[str, Any]:
    start, goal = positions(state)
    bases = {below for below in start.values() if start.get(below, TABLE) == TABLE} - {TABLE}
    alone = [x for x in start if start[x] == TABLE and x not in bases]
    for counted, clause in state.tower_counts:
        if counted not in (len(bases), len(bases) + len(alone)):
            state.hints.append(clause)
    if not start.keys() == goal.keys() == state.named.keys():
        for clause in state.hints:
            state.doubt("Say where each thing starts and ends.", [clause])
    _stand_the_rest(state, start)
    held = _take_held(state, start)
    on_top_of = {below: block for block, below in start.items() if below != TABLE}
    if state.reverses:
        tower = [block for block in start if block in on_top_of or start[block] != TABLE]
        if sum(start[block] == TABLE for block in tower) != 1:
            state.lack("There is not exactly one tower to reverse.")
        for block in tower:
            state.settle(goal, block, on_top_of.get(block, TABLE), f"The goal of {block}")
    if sum(goal.get(block) not in state.one_tower for block in set(state.one_tower)) > 1:
        state.lack(f"The order of the tower of {', '.join(state.one_tower)} is not given in full.")
    is_whole = state.stacks_all or (state.bases and state.is_inferred)
    if is_whole and (loose := state.named.keys() - {*goal, *goal.values()}):
        state.lack(f"A tower is wanted, but it is not said where {min(loose)} goes.")
    if bare := set(state.bases) - set(goal.values()):
        state.lack(f"{min(bare)} is to be a base, but nothing is said to end on it.")
    fixed = _fixed(state, start, goal, on_top_of)
    _check_the_way(state, start, goal, on_top_of)
    clear = {
        when: [block for each in blocks for block in state.each_of(each)]
        for when, blocks in state.clear.items()
    }
    for block in clear[When.START]:
        if block in start.values():
            state.contradict(f"{block} is said to be clear, but a block starts on it.")
    if state.only_clear and (tops := start.keys() - {*start.values(), *clear[When.START]}):
        state.contradict(f"Nothing starts on {min(tops)}, but it is not among the clear blocks.")
    for block in clear[When.UNSURE]:
        if block in start.values() or block in goal.values() or block not in goal:
            state.lack(f"Is {block} clear at the start, or in the end?")
    are_labels = all(len(n) == 1 or n[-1].isdigit() or n in COLOURS for n in state.named)
    if not (are_labels or state.speaks_of_blocks):
        state.lack("Nothing says that these things are blocks.")
    lone = [p.thing for p in state.alone if (p.when, p.where) == (When.GOAL, TABLE)]
    bare = {block for each in lone for block in state.each_of(each)} - {*goal.values()}
    # Where every block has its place, a block that bears none is clear in any case.
    clear[When.GOAL] += sorted(bare) if goal.keys() < state.named.keys() else []
    facts = {"start": start, "goal": goal, "clear": clear[When.GOAL]}
    extras = {"held": held, "fixed": fixed, "order": _order_of_moves(state, start, goal)}
    return facts | {key: value for key, value in extras.items() if value}


def _take_held(state: BlocksState, start: dict[str, str]) -> str | None:
    held = [block for block in start if start[block] == ARM]
    if len(held) + state.is_arm_empty > 1:
        state.contradict(f"The arm holds {held[0]}, so it is not empty and holds no other.")
    for block in held:
        del start[block]
    return next(iter(held), None)


def _fixed(state: BlocksState, start: _Map, goal: _Map, on_top_of: _Map) -> list[str]:
    """ "Stay" may speak of the end or of the whole way. A plan has to suit both readings."""
    leaving = [block for block in goal if goal[block] != start.get(block)]
    disturbed = set(leaving)
    for below in (*leaving, *(goal[block] for block in leaving), *state.cleared):
        while below in on_top_of and on_top_of[below] not in disturbed:
            below = on_top_of[below]
            disturbed.add(below)
    left_alone = goal.keys() - {each.thing for each in state.goals}
    pinned = [x for each in state.pinned for x in state.each_of(each) if x in {each, *left_alone}]
    for block in pinned:
        if block in disturbed:
            state.lack(
                f"{block} is to stay, but has to be moved on the way. "
                'If it may be, say where it "should end".'
            )
    return list(dict.fromkeys(pinned))


def _check_the_way(state: BlocksState, start: _Map, goal: _Map, on_top_of: _Map) -> None:
    """Refuse words whose reading as final towers alone would change the question."""
    supports = [below for below in goal.values() if below != TABLE]
    if state.is_inferred and len(set(supports)) < len(supports):
        state.lack("Two blocks seem to end on one. Name the block below each.")
    for pair in state.swaps:
        if any(on_top_of.get(block, block) not in pair for block in pair):
            state.lack(f"A block stands on {' or '.join(pair)}. Say where each should end.")
    for block in state.somewhere_above:
        between = on_top_of.get(goal.get(block, TABLE), block)
        if between != block and between not in goal:
            state.lack(f'Should {block} be directly on {goal[block]}, or higher up? Say "on".')
    for block in sorted(set(state.cleared).intersection(goal.values())):
        state.lack(f"{block} is to be cleared and covered. Give only the final towers.")
    if state.flattens_one and sum(start.get(below) == TABLE for below in on_top_of) > 1:
        state.lack("There are several towers, and it is not said which to unstack.")


def _stand_the_rest(state: BlocksState, start: dict[str, str]) -> None:
    counted = sum(state.counts.values())
    unplaced = [block for block in state.named if block not in start]
    if counted and counted != len(state.named):
        state.contradict(f"{counted} blocks are counted, but {len(state.named)} are named.")
    # Where a text says what is on the table, a block that it leaves out was forgotten.
    forgotten = [block for block in unplaced if counted or block not in start.values()]
    is_idle = not start and all(each.where == TABLE for each in state.placements)
    if (TABLE in start.values() or is_idle) and forgotten:
        state.lack(f"It is not said where these blocks start: {', '.join(forgotten[:10])}.")
    elif unplaced:
        state.assume(f"These blocks start on the table: {', '.join(unplaced)}.")
        start |= dict.fromkeys(unplaced, TABLE)


def _order_of_moves(state: BlocksState, start: _Map, goal: _Map) -> list[str]:
    """A stated order is kept or refused. It is left out if the towers can be built in no other."""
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


READER = Reader(
    BlocksState,
    [
        *scene_rules(NOUNS),
        *small_talk.rules_for(NOUNS, TALK),
        supports.RULES,
        arm.RULES,
        towers.RULES,
    ],
    facts,
    sample="Block X is on Y. Y is on the table. Put Y on X.",
    signs="block blocks cube cubes brick bricks blocksworld table stack tower on atop 积 块 叠 堆",
    sure_signs="blocks blocksworld 积",
)
