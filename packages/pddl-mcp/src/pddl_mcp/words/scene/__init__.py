"""What blocks, delivery and logistics share: named things that start and end somewhere.

The rule sets are `references` (names, lists, pronouns), `introductions` ("there are two trucks"),
`placements` ("p1 is at l1", "take it to l2") and `small_talk`. They work on `state.Scene`.
"""

from pddl_mcp.words.grammar import Nouns, RuleSet, connectives
from pddl_mcp.words.scene import introductions, placements, references


def scene_rules(nouns: Nouns) -> list[RuleSet]:
    return [
        connectives.RULES,
        references.noun_phrases(nouns),
        introductions.RULES,
        placements.RULES,
    ]
