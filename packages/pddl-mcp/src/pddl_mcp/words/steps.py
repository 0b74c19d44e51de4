"""Steps and what they depend on, in words."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from pddl_mcp.words.grammar import Clause, Cue, Discourse, Reader, RuleSet, Scan, Unclear, words
from pddl_mcp.words.grammar.connectives import as_always
from pddl_mcp.words.grammar.lexicon import inflections
from pddl_mcp.words.grammar.phrases import as_number, is_open, listing

_KEYWORDS = words(
    """require requires depend depends gives produces yields provides creates makes uses consumes
    costs takes comes follows precedes happen happens step steps task tasks goal nothing minute
    minutes hour hours prerequisite prerequisites dependencies"""
)
_NO_STEPS = ("cost", "unit", "count", "title")
_LONGEST_NAME = 3
_TIMES = words("second minute hour day")


def _name(scan: Scan, at: int) -> Iterator[tuple[int, str]]:
    """Up to three words, with any article among them left out: "boil the water"."""
    parts: list[str] = []
    for end in range(at, min(at + _LONGEST_NAME + 1, len(scan.tokens))):
        word, token = scan.words[end], scan.tokens[end]
        if parts and token.begins_line:
            return
        if len(parts) == 1 and word == "the":
            continue
        is_an_article = is_open(after := scan.words[end + 1]) and after not in _KEYWORDS
        is_letter = word == "a" and (token.is_capital or not is_an_article)
        if word in _KEYWORDS or not (is_open(word) or is_letter or (parts and word.isdigit())):
            return
        parts.append(word)
        yield end + 1, "-".join(parts)


def _numbered(scan: Scan, at: int) -> Iterator[tuple[int, str]]:
    noun, number = scan.words[at], as_number(scan.words[at + 1])
    if noun in ("step", "task", "stage", "job", "phase") and number is not None:
        yield at + 2, f"{noun}-{number}"


class StepsState(Discourse):
    def __init__(self) -> None:
        super().__init__()
        self.steps: dict[str, dict[str, Any]] = {}
        self.listed: list[str] = []
        self.have: list[str] = []
        self.goal: list[str] = []
        self.last: list[str] = []
        self.wants_all = self.is_ordered = False
        self.subjects: list[str] = []
        self.has_one_need = False

    def survey(self, clauses: list[Clause]) -> None:
        captures = (each for clause in clauses for each in clause.captures)
        self.uses = Counter(x for label, x in captures if label not in _NO_STEPS)
        listed = [name for clause in clauses for name in clause.all("listed")]
        self.forms = {
            form: name
            for name in sorted(listed or self.uses, key=len, reverse=True)
            for form in inflections(name)
            if name[1:]
        }
        units = {unit.removesuffix("s") for clause in clauses for unit in clause.all("unit")}
        counts_steps = any(
            c.says("few", "fewest", *["shortest"] * (not units & _TIMES)) for c in clauses
        )
        if counts_steps and any(c.get("cost", 1) != 1 for c in clauses):
            self.lack("The plan of least cost is found, which may not have the fewest steps.")
        if len(units) > 1:
            self.contradict(f"Costs are in {' and '.join(sorted(units))}. Use one unit.")
        elif units & _TIMES:
            self.assume("Steps are done one at a time, so their times add up.")

    def in_this_manner(self, cues: set[Cue]) -> None:
        """In "test needs build first", the last word adds nothing."""
        if not (self.has_one_need and cues <= {Cue.ORDER, Cue.FIRST}):
            super().in_this_manner(cues)
        self.has_one_need = False

    def is_named_again(self, name: str) -> bool:
        plain = self.forms.get(name, name)
        return sum(self.uses[form] for form in {name, *inflections(plain)}) > 1

    def step(self, name: str) -> dict[str, Any]:
        return self.steps.setdefault(name, {})


RULES = RuleSet()
RULES.phrases = {
    "topic": """runbook/recipe/pipeline/workflow/project/release/process/procedure
        | checklist/job/plan/build/routine/deployment/migration/installation/setup""",
    "name": _name,
    "numbered": _numbered,
    "one": "[the/a/an/some] [step/task] <name> [step/task/stage] | <numbered>",
    "many": listing("<one>"),
    "steps": "steps/tasks/stages/jobs/activities/phases/chores",
    "done": """[to be | <be> | has/have [been]] done/finished/complete/completed/run/passed
        | finishes/completes""",
    "needs": """need/needs/require/requires | depend/depends/rely/relies on | (wait/waits | <should>
        wait) for | is blocked by""",
    "happen": """come/comes/happen/happens/run/runs/go/goes/start/starts/occur/occurs | begin/begins
        | (be | <be>) done/run/finished/completed/started/performed""",
    "gives": "gives/produces/yields/provides/creates/makes",
    "uses": "uses up | consumes",
    "price": "costs/takes <number:cost> [<unit:unit>]",
    "unit": """minute/minutes/hour/hours/second/seconds/day/days
        | dollar/dollars/euro/euros/point/points""",
    "deed": """<needs> <many:needs> [<done>] | <gives> <many:gives> | <uses> <many:uses_up>
        | <price> | (<needs> nothing | has/have no prerequisites/dependencies/requirements)""",
    "which_order": """in what/which order should/can/do <we> do/run (them | the <steps>) | what
        order should/can/do <we> do/run (them | the <steps>) in | (find | give me | what is)
        a/an/the [valid/right/correct] order""",
}


def _names(state: StepsState, clause: Clause, label: str) -> list[str]:
    names = clause.all(label)
    for name in names:
        # Words that are never repeated might be a remark, and not a name.
        is_a_phrase = "-" in name and not (name[-1].isdigit() or clause.says(name))
        if label != "step" and state.uses[name] < 2 and is_a_phrase:
            raise Unclear(f'"{name.replace("-", " ")}" is named nowhere else.')
    return [name if name in state.listed else state.forms.get(name, name) for name in names]


@RULES.rule(
    """([<the>] [<number:count>] <steps> [of/in/for <det> <topic>] (<be> [:] | :) | here <be> <the>
        [<number:count>] <steps> : | (there <be> | <we> have | (<det> [<name:title>] <topic>
        | <name:title>) (has/involves/includes/takes | consists of)) [the [following] | these]
        [<number:count>] <steps> [to do] [:/,/- | <named>]) <many:listed>"""
)
def lists(state: StepsState, clause: Clause) -> None:
    listed = clause.all("listed")
    if clause.get("count", len(listed)) != len(listed):
        raise Unclear(f"It counts {clause.get('count')} steps but names {len(listed)}.")
    if Cue.NUMBERED in clause.cues and not all(map(state.is_named_again, listed)):
        raise Unclear("Do the numbers give an order? Say which step needs which.")
    state.listed += listed
    for name in listed:
        state.step(name)


@RULES.rule(
    "<many:step> [both/each/all] <deed>",
    "(to <name:step> | for <one:step>) [,] <we> (need [to] | must | have to) <many:needs>",
)
@RULES.rule("[it] <deed>", cost=1.5)
def does(state: StepsState, clause: Clause) -> None:
    if Cue.DIRECT in clause.cues and clause.says("after", "before", "follow", "follows"):
        raise Unclear("That nothing comes between two steps cannot be planned for.")
    state.has_one_need = len(clause.all("needs")) == 1 and Cue.ORDER in clause.tokens[-1].cues
    if "which" in state.sentence_words and not (clause.says("which") or "step" in clause):
        raise Unclear("It could be about either of two steps.")
    state.subjects = _names(state, clause, "step") or state.subjects
    if not state.subjects:
        raise Unclear("It does not say which step.")
    for name in state.subjects:
        step = state.step(name)
        for label in filter(clause.all, ("needs", "gives", "uses_up")):
            step[label] = list(dict.fromkeys(step.get(label, []) + _names(state, clause, label)))
        if "cost" in clause:
            state.settle(step, "cost", clause.get("cost"), f"The cost of {name}")


@RULES.rule(
    """<many:step> [both/each/all] ([<should> | can [only] | only] [<happen>] [only] after
        | follow/follows | <should> follow | <cannot> <happen> until/without
        | <cannot> start/begin/run before) <many:needs> [<done>]""",
    "<many:step> (can [only] | only) <happen> [only] once/when <many:needs> <done>",
    """<we> <cannot> [do/start] <one:step> (until/before/unless <we> [do/have]
        | without) <many:needs>""",
    "before [<we> [can]] <one:step> [[can] <happen>] [,] <we> <should> [do/finish] <many:needs>",
    "<we> can [only] <one:step> [only] after/once [<we> [have]] <many:needs> [<done>]",
    """(once/after/when <many:needs> <done> [,] | after <many:needs> ,) (<we> can <one:step>
        | <one:step> can <happen>)""",
    "after <many:needs> comes <one:step>",
    "<we> <should> <many:needs> before <we> [can] <one:step>",
    """<many:needs> ([<should>] [<happen>] before | precedes | precede | <should> precede | <be> [a]
        prerequisite/prerequisites for/of | <be> needed/required for/by/before) [<we> [can]]
        <many:step> [[can] <happen>]""",
    "before <one:step> [[can] <happen>] , <many:needs> <should> <happen>",
)
def is_ordered(state: StepsState, clause: Clause) -> None:
    does(state, clause)
    for name in _names(state, clause, "needs"):
        state.step(name)
    state.is_ordered = True


@RULES.rule(
    """<we> (have | start with) <many:have> | <many:have> <be>
        (done/finished/complete/available | at/on hand)"""
)
def has(state: StepsState, clause: Clause) -> None:
    if clause.says("with") and set(clause.all("have")) & {*state.listed, *state.steps}:
        raise Unclear('Is that step done already, or to be done first? Say "is done" or "needs".')
    is_wanted = state.is_in_goal and Cue.START not in clause.cues and not clause.says("have")
    if is_wanted and not state.is_goal_announced:
        raise Unclear("Is that so already, or wanted? Give it a sentence of its own.")
    (state.goal if is_wanted else state.have).extend(_names(state, clause, "have"))


@RULES.rule(
    "(get [me/us] to | reach/finish/complete/achieve/obtain | finish/end with) <many:goal>",
    "get <many:goal> done | <many:goal> <should> be done/finished/completed",
    "(get/make/do/run/produce/have | <we> want/need) <many:goal>",
    "(<which_order> to | how to) (finish/complete/reach | get to) <many:goal>",
    cost=0.9,
)
def asks(state: StepsState, clause: Clause) -> None:
    if not all(map(state.is_named_again, clause.all("goal"))):
        raise Unclear("It names something that no step names.")
    state.goal += _names(state, clause, "goal")
    state.last += _names(state, clause, "goal") * clause.says("with")
    state.wants()


@RULES.rule("<many:goal>", cost=3)
def names_goal(state: StepsState, clause: Clause) -> None:
    if not state.is_in_goal:
        raise Unclear("Nothing is said about it.")
    asks(state, clause)


@RULES.rule(
    """(do/finish/complete/run/order/schedule) (everything | them [all] | all of them
        | [all] [of] [the] [<number>] <steps> | every/each step/task | the [whole] <topic>)""",
    """<which_order> | get everything/them [all] done | (everything
        | all [the] <steps>) <should> be done""",
    cost=0.8,
)
def asks_for_all(state: StepsState, clause: Clause) -> None:
    if (last := clause.tokens[-1].word) in state.uses:  # "Run the build" may name one step.
        state.goal.append(last)
    else:
        state.wants_all = True


@RULES.rule(
    """each [one | step/task/stage] (<needs> | follows | comes after) the (previous [one
        | step/task/stage] | one/step/task/stage before [it])""",
    "(they | the <steps>) [<should>] (<happen> | be done) in that/this order",
)
@RULES.tail("in that/this order")
def each_needs_the_last(state: StepsState, _: Clause) -> None:
    if len(state.listed) < 2 or state.is_in_goal:
        raise Unclear("No list of steps comes before it.")
    for earlier, later in pairwise(state.listed):
        state.step(later).setdefault("needs", []).append(earlier)


@RULES.tail(", which <deed>")
def that_does(state: StepsState, clause: Clause) -> None:
    needs = [state.steps[name].get("needs", []) for name in state.subjects]
    if len(needs) != 1 or len(needs[0]) != 1:
        raise Unclear("It is not clear which step is meant.")
    state.subjects = list(needs[0])
    does(state, clause)


RULES.tail("as cheaply as possible | (at | for) [the] lowest/least/minimum [total] cost")(as_always)
RULES.rule("[in] what/which order")(as_always)


def _are_akin(one: str, other: str) -> bool:
    """ "Approve" and "approval"."""
    stem = min(one, other, key=len)[:-1]
    return len(stem) > 3 and (one + other).isalpha() and one[: len(stem)] == other[: len(stem)]


def _needed_for(last: str, steps: dict[str, dict[str, Any]]) -> set[str]:
    found, waiting = {last}, [last]
    while waiting:
        waiting += (more := set(steps.get(waiting.pop(), {}).get("needs", ())) - found)
        found |= more
    return found


def facts(state: StepsState) -> dict[str, Any]:
    steps = state.steps
    given = {thing for step in steps.values() for thing in step.get("gives", ())}
    has_things = given or any("uses_up" in step for step in steps.values())
    needed = dict.fromkeys(name for step in steps.values() for name in step.get("needs", ()))
    for name in [name for name in needed if name not in {*steps, *given, *state.have}]:
        if has_things and state.have:
            state.assume(f"{name} is not at hand, and no step gives it.")
        elif has_things or state.listed or state.have or (state.uses[name] < 2 and len(steps) < 2):
            state.lack(
                f"{name} is needed, but is neither a step nor said to be at hand. "
                f'Say "{name} needs nothing" or "We have {name}".'
            )
        else:
            state.step(name)
            state.assume(f"{name} is a step that needs nothing.")
    if state.listed and (unlisted := [name for name in steps if name not in state.listed]):
        state.contradict(f"These are not in the list of steps: {', '.join(unlisted)}.")
    for name in steps:
        twins = [part for part in name.split("-") if part != name and part in steps]
        if twins and not state.listed:
            state.lack(f"Are {twins[0]} and {name} the same step? List the steps.")
    for one, other in pairwise(sorted({*steps, *given, *needed, *state.have})):
        if _are_akin(one, other) and not {one, other} <= {*state.listed, *given}:
            state.lack(f"Are {one} and {other} the same? Give each one name.")
    if state.is_ordered:
        state.assume("A step that comes after another needs it.")
    costs = ["cost" in step for step in steps.values()]
    if any(costs) and not all(costs):
        state.assume("A step with no cost given costs 1.")
    # "Plants need water. Dogs need food." are two remarks, and no steps of one job.
    hangs_together = max(state.uses.values(), default=0) > 1
    has_choices = len(given) < sum(len(step.get("gives", ())) for step in steps.values())
    if any(needed) and hangs_together and not has_choices and not (state.goal or state.wants_all):
        state.assume("Every step is to be done.")
        state.wants_all = True
    goal = list(dict.fromkeys([*state.goal, *(steps if state.wants_all else ())]))
    if len(steps) > len(goal) > 0 and not any(needed) and not has_things:
        state.lack("It is not said which steps need which.")
    if state.last and not set(goal) <= _needed_for(state.last[-1], steps):
        state.lack(f"To come last, {state.last[-1]} has to need every other step.")
    for name in state.have:  # "We have a deadline."
        if state.uses[name] == 1 and not state.is_named_again(name) and not has_things:
            state.lack(f"No step needs {name}. Leave it out, or say which does.")
    if not goal:
        state.lack("It is not said which step, or thing, is the goal.")
    return {"steps": steps, "have": state.have, "goal": goal}


READER = Reader(
    StepsState,
    [RULES],
    facts,
    sample="The tasks are sand and paint. Paint needs sand. Sand costs 3. Finish paint.",
    signs="step steps task tasks need needs require requires depend depends before after "
    "prerequisite prerequisites",
)
