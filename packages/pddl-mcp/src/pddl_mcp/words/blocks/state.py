"""What a text has said of its blocks so far."""

from itertools import pairwise

from pddl_mcp.templates.blocks import TABLE
from pddl_mcp.words.grammar import Clause, Cue, Mention, Nouns, Unclear, When, words
from pddl_mcp.words.grammar.lexicon import COMMANDS, STAYING, VERBS
from pddl_mcp.words.grammar.phrases import as_number
from pddl_mcp.words.scene.state import Every, Placement, Scene

NOUNS = Nouns(
    f"{VERBS} table floor ground arm hand gripper stacks towers", block="block cube brick"
)
TALK = words(
    """stacked stacking on top bottom base separate separated unstack unstacked flat random randomly
    pick picking up put putting down around ready forming making rest rests resting sit sits sitting
    stand stands standing alone atop vertical unstacking restacking others piled themselves picked
    combine combined merge consolidate while lying"""
)
PILES = "stack stacks tower towers pile piles column columns layers clusters pairs groups table"
_FIRM = words("must has have need needs where put unchanged keep keeping")
_BASES = words("base bottom foundation")


def _stacks_all(clause: Clause) -> bool:
    said = [token.word for token in clause.tokens]
    builds = said[0] in ("stack", "pile") or clause.says("tower", "column", "using")
    is_a_wish = not clause.says("is", "are", "start", "starts", "on")
    return (
        builds and is_a_wish and clause.says("all", "them", "every", "everything", "one", "single")
    )


class BlocksState(Scene):
    nouns, cargo, drops_noun = NOUNS, "block", True
    usual_start, vague = TABLE, TALK | words(f"{PILES} order another other single until once when")

    def __init__(self) -> None:
        super().__init__()
        self.clear: dict[When, list[str | Every]] = {when: [] for when in When}
        self.top: str | None = None
        self.rests_on_block = False
        self.pinned: list[str | Every] = []
        self.is_inferred = False
        """Some support in the goal was told by "it" or "on top", and not by name."""
        self.bases: list[str] = []
        self.somewhere_above: list[str] = []
        self.cleared: list[str] = []
        self.only_clear: list[str | Every] = []
        self.cleared_at = -1
        """How many placements there were when a block was last called clear."""
        self.is_arm_empty = False
        self.reverses = self.flattens_one = self.is_rising = self.awaits_next = False
        self.one_tower: list[str] = []
        """Blocks that are to form a tower, whose order is told separately."""
        self.tower_counts: list[tuple[int, Clause]] = []
        self.alone: list[Placement] = []
        self.stages: set[int] = set()
        """The placements before which a word such as "then" stands, by their index."""
        self.unordered_from: int | None = None
        self.is_last_first = False
        self.sequences = 0
        """Over 1 if the goal may have been told as one state after another."""

    def name_of(self, mention: Mention) -> str:
        if mention.noun and not (mention.label or mention.modifier):
            raise Unclear("It does not say which block.")
        return super().name_of(mention)

    def kind_of(self, name: str) -> str:
        return "block"

    def members(self, every: Every) -> list[str]:
        return list(self.named)

    def targets(self, clause: Clause) -> list[str]:
        if "y" in clause:
            return self.names(clause, "y")
        return [TABLE] if "table" in clause else [self.latest_top(clause)]

    def latest_top(self, clause: Clause) -> str:
        if self.top is None:
            raise Unclear("It is not clear which block is meant to be below.")
        return self.top

    def put_all(self, things: list[str | Every], when: When, clause: Clause) -> None:
        is_next, self.awaits_next = self.awaits_next, False
        if is_next and clause.captures[0][0] == "y":  # "topped by B, which supports C"
            self.put(self.names(clause, "y")[0], self.latest_top(clause), when, clause)
        blocks = [thing for thing in things if isinstance(thing, str)]
        if when is When.START and "count" in clause and as_number(clause.first):
            # "You have five blocks on a table" still lets some be stacked.
            things = things if blocks or "plain" in clause else [Every(others=True)]
        if len(blocks) > 1 and len(self.targets(clause)) == 1 and "table" not in clause:
            raise Unclear("Only one block fits on another. Say which stands on which.")
        if clause.says("above", "over") and when is When.GOAL and "y" in clause:
            self.assume('"Above" and "over" mean directly on.')
            self.somewhere_above += blocks
        is_pronoun = "y" not in clause and "table" not in clause
        if is_pronoun and self.rests_on_block and self.placements[-1].when is not when:
            raise Unclear('"It" could be either of two blocks.')
        if is_pronoun and any(p.where == self.top and p.when is when for p in self.placements):
            raise Unclear(f"A block is on {self.top} already. Name the block below.")
        if is_pronoun and self.top in things:
            raise Unclear("It is not clear which block is meant to be below.")
        if when is When.GOAL and clause.says(*_BASES) and "table" in clause:
            self.bases += blocks
        is_loose = is_pronoun or clause.says("above", "over", "below", "under", "beneath")
        self.is_inferred |= is_loose and when is not When.START
        super().put_all(things, when, clause)
        self.top = things[0] if len(things) == 1 and isinstance(things[0], str) else None
        self.rests_on_block = "table" not in clause
        if "table" in clause:
            self.latest = self.subjects = things
        is_told = "table" not in clause and "plain" in clause
        self.is_rising |= is_told or clause.says("base", "bottom")

    def put(self, thing: str | Every, where: str, when: When, clause: Clause) -> None:
        # Within a description of the end, "remains" tells no more than "is".
        is_firm = clause.says(*_FIRM)
        if when is When.GOAL and clause.says(*STAYING):
            if is_firm or not self.is_goal_announced:
                self.pinned.append(thing)
            else:
                self.assume('In the goal, "stay" is about the end: the block may move on the way.')
        super().put(thing, where, when, clause)
        self.alone += self.placements[-1:] * clause.says("alone", "standalone", "lone", "solitary")

    def manner(self, clause: Clause) -> set[Cue]:
        cues, word = super().manner(clause), clause.first
        if not self.has_command:
            return cues
        if word in ("followed", "follow", "continue", "finish"):
            self.stages.add(self.clause_start)
        if word == "starting" and self.had_goals:
            cues |= {Cue.FIRST}
        is_within = any(Cue.ORDER in token.cues for token in clause.tokens[2:-1])  # "A and then B"
        if Cue.SERIES in cues or is_within or clause.says("order"):
            self.stages.update(range(self.sentence_start, len(self.placements)))
        return cues | ({Cue.LAST} if Cue.END in clause.cues and word in COMMANDS else set())

    def in_this_manner(self, cues: set[Cue]) -> None:
        tells_moves = Cue.ORDER in cues and self.sentence_words & {"moved", "goes"}
        if not self.is_in_goal or cues == {Cue.APART}:
            self.alone += self.placements[self.clause_start :] * (Cue.APART in cues)
            self.unordered_from = self.clause_start if self.has_command else None
        elif self.has_command or tells_moves or Cue.FIRST in cues or not self.is_goal_announced:
            if Cue.FIRST in cues and self.had_goals:
                raise Unclear("Give the moves in the order in which they are made.")
            self.stages |= {self.clause_start, *[len(self.placements)] * (Cue.FIRST in cues)}
            self.unordered_from = None
            self.is_last_first |= cues == {Cue.LAST} and not self.had_goals and self.has_command
        elif Cue.ORDER in cues:
            self.assume('In a description of the goal, "then" is no order of moves.')
            self.sequences += 2

    def survey(self, clauses: list[Clause]) -> None:
        super().survey(clauses)
        self.before_brackets = [
            a.tokens[-1] for a, b in pairwise(clauses) if b.tokens[0].word == "("
        ]
        nouns = [*self.nouns.kind, *self.nouns.singular]
        self.stacks_all = any(map(_stacks_all, clauses))
        self.speaks_of_blocks = any(clause.says(*nouns) for clause in clauses)

    def begin_sentence(self) -> None:
        super().begin_sentence()
        self.is_rising = self.awaits_next = False
        self.sequences += self.has_command
