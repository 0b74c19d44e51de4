"""The grammar that templates share. It knows English and some Chinese, and no template.

A text goes through `tokens`, then `parsing`, which covers each sentence with rules written in the
notation of `patterns`. A `reader` then calls each rule's function in turn, on a `discourse`.
"""

from pddl_mcp.words.grammar.discourse import Discourse, Unclear, When
from pddl_mcp.words.grammar.lexicon import Cue, plural, words
from pddl_mcp.words.grammar.names import Mention, Nouns, stem
from pddl_mcp.words.grammar.parsing import Clause, RuleSet
from pddl_mcp.words.grammar.patterns import Captures, Scan
from pddl_mcp.words.grammar.reader import Reader

__all__ = [
    "Captures", "Clause", "Cue", "Discourse", "Mention", "Nouns", "Reader", "RuleSet", "Scan",
    "Unclear", "When", "plural", "stem", "words",
]  # fmt: skip
