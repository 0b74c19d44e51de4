"""From what was said of blocks to their facts."""

from typing import Any

from pddl_mcp.templates.blocks import TABLE
from pddl_mcp.words.blocks.arm import ARM
from pddl_mcp.words.blocks.chinese import ChineseReader
from pddl_mcp.words.grammar.lexicon import COLOURS, words
from pddl_mcp.words.grammar.parsing import Clause
from pddl_mcp.words.grammar.reader import When
from pddl_mcp.words.grammar.references import Every


def _stacks_all(clause: Clause) -> bool:
    said = [token.word for token in clause.tokens]
    builds = said[0] in ("stack", "pile") or clause.says("tower", "column", "using")
    is_a_wish = not clause.says("is", "are", "start", "starts", "on")
    return builds and is_a_wish and clause.says("all", "them", "every", "everything")


class BlocksReader(ChineseReader):
    sample = "Block X is on Y. Y is on the table. Put Y on X."
    signs = words(
        "block blocks cube cubes brick bricks blocksworld table stack tower on atop 积 块 叠 堆"
    )
    sure_signs = words("blocks blocksworld 积")

    def survey(self, clauses: list[Clause]) -> None:
        super().survey(clauses)
        nouns = [*self.nouns.kind, *self.nouns.singular]
        self._stacks_all = any(map(_stacks_all, clauses))
        self._speaks_of_blocks = any(clause.says(*nouns) for clause in clauses)

    def facts(self) -> dict[str, Any]:
        start, goal = self.positions()
        bases = {below for below in start.values() if start.get(below, TABLE) == TABLE} - {TABLE}
        alone = [x for x in start if start[x] == TABLE and x not in bases]
        for counted, clause in self.tower_counts:
            if counted not in (len(bases), len(bases) + len(alone)):
                self.hint(clause)
        if not start.keys() == goal.keys() == self.named.keys():
            self.reading.doubts += self.hints
        self._stand_the_rest(start)
        held = self._take_held(start)
        if self._reverses:
            self._reverse(start, goal)
        if sum(goal.get(block) not in self.one_tower for block in set(self.one_tower)) > 1:
            self.lack(
                f"The order of the tower of {', '.join(self.one_tower)} is not given in full."
            )
        is_whole = self._stacks_all or (self._bases and self._is_inferred)
        if is_whole and (loose := self.named.keys() - {*goal, *goal.values()}):
            self.lack(f"A tower is wanted, but it is not said where {min(loose)} goes.")
        if bare := set(self._bases) - set(goal.values()):
            self.lack(f"{min(bare)} is to be a base, but nothing is said to end on it.")
        fixed = self._fixed(start, goal)
        self._check_the_way(start, goal)
        clear = {
            when: [block for each in blocks for block in self.each_of(each)]
            for when, blocks in self._clear.items()
        }
        for block in clear[When.START]:
            if block in start.values():
                self.contradict(f"{block} is said to be clear, but a block starts on it.")
        if self._only_clear and (tops := start.keys() - {*start.values(), *clear[When.START]}):
            self.contradict(f"Nothing starts on {min(tops)}, but it is not among the clear blocks.")
        for block in clear[When.UNSURE]:
            if block in start.values() or block in goal.values() or block not in goal:
                self.lack(f"Is {block} clear at the start, or in the end?")
        are_labels = all(len(n) == 1 or n[-1].isdigit() or n in COLOURS for n in self.named)
        if not (are_labels or self._speaks_of_blocks):
            self.lack("Nothing says that these things are blocks.")
        facts = {"start": start, "goal": goal, "clear": clear[When.GOAL]}
        return facts | {key: value for key, value in (("held", held), ("fixed", fixed)) if value}

    def _take_held(self, start: dict[str, str]) -> str | None:
        held = [block for block in start if start[block] == ARM]
        if len(held) + self._is_arm_empty > 1:
            self.contradict(f"The arm holds {held[0]}, so it is not empty and holds no other.")
        for block in held:
            del start[block]
        return next(iter(held), None)

    def _fixed(self, start: dict[str, str], goal: dict[str, str]) -> list[str]:
        """ "Stay" may speak of the end or of the whole way. A plan has to suit both readings."""
        on_top_of = {below: block for block, below in start.items() if below != TABLE}
        leaving = [block for block in goal if goal[block] != start.get(block)]
        disturbed = set(leaving)
        for below in (*leaving, *(goal[block] for block in leaving), *self._cleared):
            while below in on_top_of and on_top_of[below] not in disturbed:
                below = on_top_of[below]
                disturbed.add(below)
        pinned = [
            block
            for each in self._pinned
            for block in ([each] if isinstance(each, str) else self._left_alone(each, goal))
        ]
        for block in pinned:
            if block in disturbed:
                self.lack(
                    f"{block} is to stay, but has to be moved on the way. "
                    'If it may be, say where it "should end".'
                )
        return list(dict.fromkeys(pinned))

    def _left_alone(self, every: Every, goal: dict[str, str]) -> list[str]:
        singled_out = {each.thing for each in self.placements if each.when is When.GOAL}
        return [block for block in goal if block not in singled_out and block not in every.but]

    def _check_the_way(self, start: dict[str, str], goal: dict[str, str]) -> None:
        """Refuse words whose reading as final towers alone would change the question."""
        on_top_of = {below: block for block, below in start.items() if below != TABLE}
        supports = [below for below in goal.values() if below != TABLE]
        if self._is_inferred and len(set(supports)) < len(supports):
            self.lack("Two blocks seem to end on one. Name the block below each.")
        for pair in self.swaps:
            if any(on_top_of.get(block, block) not in pair for block in pair):
                self.lack(f"A block stands on {' or '.join(pair)}. Say where each should end.")
        for block in self._somewhere_above:
            between = on_top_of.get(goal.get(block, TABLE), block)
            if between != block and between not in goal:
                self.lack(f'Should {block} be directly on {goal[block]}, or higher up? Say "on".')
        for block in sorted(set(self._cleared).intersection(goal.values())):
            self.lack(f"{block} is to be cleared and covered. Give only the final towers.")
        if self._flattens_one and sum(start.get(below) == TABLE for below in on_top_of) > 1:
            self.lack("There are several towers, and it is not said which to unstack.")

    def _stand_the_rest(self, start: dict[str, str]) -> None:
        counted = sum(self.counts.values())
        unplaced = [block for block in self.named if block not in start]
        if counted and counted != len(self.named):
            self.contradict(f"{counted} blocks are counted, but {len(self.named)} are named.")
        # Where a text says what is on the table, a block that it leaves out was forgotten.
        forgotten = [block for block in unplaced if counted or block not in start.values()]
        is_idle = not start and all(each.where == TABLE for each in self.placements)
        if (TABLE in start.values() or is_idle) and forgotten:
            self.lack(f"It is not said where these blocks start: {', '.join(forgotten[:10])}.")
        elif unplaced:
            self.assume(f"These blocks start on the table: {', '.join(unplaced)}.")
            start |= dict.fromkeys(unplaced, TABLE)

    def _reverse(self, start: dict[str, str], goal: dict[str, str]) -> None:
        above = {below: block for block, below in start.items() if below != TABLE}
        tower = [block for block in start if block in above or start[block] != TABLE]
        if sum(start[block] == TABLE for block in tower) != 1:
            self.lack("There is not exactly one tower to reverse.")
        for block in tower:
            self.settle(goal, block, above.get(block, TABLE), f"The goal of {block}")
