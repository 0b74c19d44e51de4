"""What blocks, delivery and logistics share: named things that start and end somewhere.

Here are the phrases for names, lists and pronouns. The rule sets are `introductions` ("there are
two trucks"), `placements` ("p1 is at l1") and `small_talk`. They work on `state.Scene`.
"""

from functools import partial

from pddl_mcp.words.grammar import Captures, Mention, Nouns, RuleSet
from pddl_mcp.words.grammar.patterns import Phrases
from pddl_mcp.words.grammar.phrases import listing
from pddl_mcp.words.scene import introductions, placements

_PHRASES: Phrases = {
    "entry": "<range> | <thing>",
    "run": listing("<entry>"),
    "things": "<run> [[,] and <several> {, <entry>} [,] and <entry>]",
    "roster": listing("(<span> | <thing>)"),
    "it": "it | 它",
    "them": "they/them | 它们 | (all/both/each) of them/these | they/them all/both",
    "others": "other/remaining | rest of the",
    "rest": "the rest/others | everything else | all [the] others",
    "every": """[all/both/each] [of] [<the>] [<number:count>] <plural:every> | each/every
        [single/individual] <kind:every> | <everything:all> | <rest:others> | [all] [of] [the]
        <others:others> [<number> | the] <kind:every> | every <others:others> <kind:every>""",
    "everything": "everything | all | each/every [single] one | each",
    "subject": """<things:x> | [<the>] <number:count> <plural:every> <things:x> | <it:it>
        | <them:them> | <so_many> | <every> | <every> (\\( <things:x> \\) | ,/: <things:x> [,] | [,]
        <named> <roster:x> [,] | [,] from <span:x> [,] | [,] <except> <things:but> [,])""",
    "except": "except/save [for] | but | apart/aside from | other than | excluding",
    "each": "all/both/each",
    "which": "which/who/that [itself] | both/all/each of which",
    "so_many": "all <number:so_many> [of them] | both:so_many",
}


def scene_rules(nouns: Nouns) -> list[RuleSet]:
    terminals: Phrases = {
        "thing": nouns.mentions,
        "several": nouns.first_of_several,
        "range": nouns.ranges,
        "span": nouns.spans,
        "kind": nouns.forms,
        "plural": nouns.singular,
    }
    references = RuleSet(terminals | _PHRASES, partial(_surcharge, nouns))
    return [references, introductions.RULES, placements.RULES]


def _surcharge(nouns: Nouns, captures: Captures) -> float:
    mentions = [value for _, value in captures if isinstance(value, Mention)]
    cost = sum(0.5 if each.is_bare else 0.01 for each in mentions if not each.label)
    cost += sum(0.8 for each in mentions if each.is_bare and each.label)
    listed = [value for label, value in captures if label == "x"]
    counted = dict(captures).get("count", len(listed))
    miscounts = listed and counted != len(listed) and not any(each.last for each in listed)
    kinds = {each.noun for each in listed if each.noun} | {dict(captures).get("kind")}
    mixes = None not in kinds and len({nouns.kind[noun or ""] for noun in kinds}) > 1
    is_one = len(listed) == 1 and not (listed[0].last or listed[0].is_plural)
    disagrees = listed and dict(captures).get("plain") == ("are" if is_one else "is")
    cuts_a_list = is_one and "kind" in dict(captures) and "count" not in dict(captures)
    cost += 1.5 * bool(miscounts) * (1 + ("every" in dict(captures))) + 2 * mixes
    return cost + 0.05 * bool(disagrees) + 0.02 * cuts_a_list
