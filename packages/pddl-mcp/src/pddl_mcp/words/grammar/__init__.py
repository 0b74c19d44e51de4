"""The grammar that templates share. It knows English and some Chinese, and no template.

A text goes through `tokens`, then `parsing`, which covers each sentence with rules written in the
notation of `patterns`. A `reader` then calls each rule's function in turn, on a `discourse`.
"""

from pddl_mcp.words.grammar.discourse import Discourse, Fault, Unclear, When
from pddl_mcp.words.grammar.lexicon import plural, words
from pddl_mcp.words.grammar.names import Mention, Nouns, stem
from pddl_mcp.words.grammar.parsing import Clause, Role
from pddl_mcp.words.grammar.patterns import Captures, Scan, Terminal
from pddl_mcp.words.grammar.phrases import as_number, is_open, listing
from pddl_mcp.words.grammar.reader import Reader, RuleSet
from pddl_mcp.words.grammar.tokens import Cue, Token

__all__ = [
    "Captures", "Clause", "Cue", "Discourse", "Fault", "Mention", "Nouns", "Reader", "Role",
    "RuleSet", "Scan", "Terminal", "Token", "Unclear", "When", "as_number", "is_open", "listing",
    "plural", "stem", "words",
]  # fmt: skip
