"""Phrases that any template's rules may use."""

from collections.abc import Iterator

from pddl_mcp.words.grammar.lexicon import NEVER_NAMES, NUMBERS
from pddl_mcp.words.grammar.patterns import Phrases, Scan


def as_number(word: str) -> int | None:
    return int(word) if word.isascii() and word.isdigit() and len(word) < 10 else NUMBERS.get(word)


def _number(scan: Scan, at: int) -> Iterator[tuple[int, int]]:
    if (value := as_number(scan.words[at])) is not None:
        yield at + 1, value
    elif scan.words[at : at + 2] == ["a", "single"]:
        yield at + 2, 1
    elif scan.words[at : at + 2] == ["a", "dozen"]:
        yield at + 2, 12


def is_open(word: str) -> bool:
    """Whether the word could be a name."""
    return word.isascii() and word[:1].isalpha() and word not in NEVER_NAMES


def listing(item: str) -> str:
    """The pattern for "x", "x and y" and "x, y, and z"."""
    return f"[both] {item} {{, {item}}} [[,] <and> {item}]"


PHRASES: Phrases = {
    "number": _number,
    "topic": "planning",
    "and": "and | as well as | plus | 和/与/及/以及/跟/还有",
    "be": "is/are/am",
    "we": "i/we/you",
    "the": "the/your/our/my/this/these/those/their/its/his/her",
    "det": "<the> | a/an",
    "should": """should/must/shall/will | [will] (need/needs/has/have/ought/want/wants
        | has/have got) to | <be> [both/all/each]
        [supposed/meant/intended/required/expected/going/destined/scheduled/set/slated] to""",
    "can": "can/may/could | <be> able/allowed/permitted to",
    "cannot": """(can/may/must/should/shall) not/never [ever] | <be> not/never
        allowed/permitted/able to | <be> unable/forbidden to""",
    "at_most": "at most | up to | no/not more than | a maximum of | only | just | only up to",
    "at_a_time": """at a/one/any time | at any one/given time | at once | at the same time | per
        trip/crossing/move/turn/journey | [on/in] each/every trip/crossing/time/journey
        | simultaneously | in one go/trip""",
    "named": """named/called/labeled/labelled/numbered/marked/denoted/namely/lettered/tagged
        [as/from]
        | (known/identified/designated/described/listed/cited/defined/classified/recognized
        | categorized/represented/specified | referred to) [as]""",
    "few": "few/fewest/least/minimum/minimal/smallest/shortest/lowest",
    "effort": """steps/moves/actions/trips/crossings/operations/pours/pourings
        | instructions/movements""",
    "plan": """[a/an/the] {shortest/best/optimal/quickest/fastest/minimal/valid/safe/short/good
        | possible/efficient/most/simplest/easiest/right/correct
        | complete/full/step-by-step/necessary/required}
        ((plan/solution/way/route/path/sequence/series/strategy/list
        | procedure/method) [of <effort>] | <effort>)""",
    "game": """game/problem/puzzle/scenario/task/challenge/domain/world/instance/riddle
        | exercise/scene/story/simulation/round/level/question/setting/environment
        | version/variation/edition""",
    "layout": """configuration/configurations/arrangement/setup/set-up/state/layout/situation
        | condition/conditions/positions/position/locations/placement/placements/scenario
        | way/manner/fashion/order/structure/formation/distribution/distributions/facts/details""",
    "bland": """specific/certain/particular/following/given/simple/various/different/several/some
        | specified/designated/respective/corresponding/multiple/distinct/unique/precise/exact""",
    "earlier": "initial/starting/start/current/original/present/beginning",
    "later": """goal/final/target/desired/new/end/required/intended/ultimate/resulting/finished
        | ending/winning/expected""",
    "aim": """goal/goals/objective/objectives/task/aim/challenge/mission/job/target/purpose
        | assignment/intention/plan/idea""",
    "as_follows": """as follows/below/such | like this/so | this way | the following
        | as described/shown/listed/given below | in/with/to [<det>] {<bland>} <layout>""",
    "a_start": "[<det>] {<bland>} <earlier> {<bland>} <layout>",
    "an_end": """[<det>] {<bland>} <later> {[,] <bland> | <later> | stacked} (<layout>
        | outcome/result) | the result/outcome""",
    "find": """(find/give/show/make/provide/compute/list/tell/plan/devise/suggest
        | generate/produce/determine/describe/write/create/print/outline | work/figure out
        | come up with) [me/us] | what <be> | <we> need/want""",
}
