"""From what was said of blocks to their facts."""

from typing import Any

from pddl_mcp.templates.blocks import TABLE
from pddl_mcp.words.blocks import arm, chinese, clear, supports, towers
from pddl_mcp.words.blocks.arm import ARM
from pddl_mcp.words.blocks.order import order_of_moves
from pddl_mcp.words.blocks.state import NOUNS, VAGUE, BlocksState
from pddl_mcp.words.grammar import Reader, When, words
from pddl_mcp.words.grammar.lexicon import COLOURS
from pddl_mcp.words.scene import scene_rules, small_talk
from pddl_mcp.words.scene.positions import positions
from pddl_mcp.words.scene.state import Every

_IDIOMS = """one block at a time, only one block at a time, one at a time, a single block at a
    time, one by one, one move at a time, each other, one another, a new one, any clear block,
    only if it is clear, if it is clear, only clear blocks, the clear blocks, go about, that are
    clear, following order, new order, specific order, different order, the rules of the game,
    the rules of blocksworld, the usual rules, the standard rules, can be picked up, can be
    moved, can hold, can pick up, can only move, to do so"""


def facts(state: BlocksState) -> dict[str, Any]:
    start, goal = positions(state)
    bases = {below for below in start.values() if start.get(below, TABLE) == TABLE} - {TABLE}
    alone = [x for x in start if start[x] == TABLE and x not in bases]
    for counted, clause in state.tower_counts:
        if counted not in (len(bases), len(bases) + len(alone)):
            state.hint(clause)
    if not start.keys() == goal.keys() == state.named.keys():
        state.reading.faults += state.hints
    _stand_the_rest(state, start)
    held = _take_held(state, start)
    if state.reverses:
        _reverse(state, start, goal)
    if sum(goal.get(block) not in state.one_tower for block in set(state.one_tower)) > 1:
        state.lack(f"The order of the tower of {', '.join(state.one_tower)} is not given in full.")
    is_whole = state.stacks_all or (state.bases and state.is_inferred)
    if is_whole and (loose := state.named.keys() - {*goal, *goal.values()}):
        state.lack(f"A tower is wanted, but it is not said where {min(loose)} goes.")
    if bare := set(state.bases) - set(goal.values()):
        state.lack(f"{min(bare)} is to be a base, but nothing is said to end on it.")
    fixed = _fixed(state, start, goal)
    _check_the_way(state, start, goal)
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
    extras = {"held": held, "fixed": fixed, "order": order_of_moves(state, start, goal)}
    return facts | {key: value for key, value in extras.items() if value}


def _take_held(state: BlocksState, start: dict[str, str]) -> str | None:
    held = [block for block in start if start[block] == ARM]
    if len(held) + state.is_arm_empty > 1:
        state.contradict(f"The arm holds {held[0]}, so it is not empty and holds no other.")
    for block in held:
        del start[block]
    return next(iter(held), None)


def _fixed(state: BlocksState, start: dict[str, str], goal: dict[str, str]) -> list[str]:
    """ "Stay" may speak of the end or of the whole way. A plan has to suit both readings."""
    on_top_of = {below: block for block, below in start.items() if below != TABLE}
    leaving = [block for block in goal if goal[block] != start.get(block)]
    disturbed = set(leaving)
    for below in (*leaving, *(goal[block] for block in leaving), *state.cleared):
        while below in on_top_of and on_top_of[below] not in disturbed:
            below = on_top_of[below]
            disturbed.add(below)
    pinned = [
        block
        for each in state.pinned
        for block in ([each] if isinstance(each, str) else _left_alone(state, each, goal))
    ]
    for block in pinned:
        if block in disturbed:
            state.lack(
                f"{block} is to stay, but has to be moved on the way. "
                'If it may be, say where it "should end".'
            )
    return list(dict.fromkeys(pinned))


def _left_alone(state: BlocksState, every: Every, goal: dict[str, str]) -> list[str]:
    singled_out = {each.thing for each in state.placements if each.when is When.GOAL}
    return [block for block in goal if block not in singled_out and block not in every.but]


def _check_the_way(state: BlocksState, start: dict[str, str], goal: dict[str, str]) -> None:
    """Refuse words whose reading as final towers alone would change the question."""
    on_top_of = {below: block for block, below in start.items() if below != TABLE}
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


def _reverse(state: BlocksState, start: dict[str, str], goal: dict[str, str]) -> None:
    above = {below: block for block, below in start.items() if below != TABLE}
    tower = [block for block in start if block in above or start[block] != TABLE]
    if sum(start[block] == TABLE for block in tower) != 1:
        state.lack("There is not exactly one tower to reverse.")
    for block in tower:
        state.settle(goal, block, above.get(block, TABLE), f"The goal of {block}")


READER = Reader(
    BlocksState,
    [
        *scene_rules(NOUNS),
        *small_talk.rules_for(NOUNS, VAGUE, _IDIOMS),
        supports.RULES,
        clear.RULES,
        arm.RULES,
        towers.RULES,
        chinese.RULES,
    ],
    facts,
    sample="Block X is on Y. Y is on the table. Put Y on X.",
    signs=words(
        "block blocks cube cubes brick bricks blocksworld table stack tower on atop 积 块 叠 堆"
    ),
    sure_signs=words("blocks blocksworld 积"),
)
