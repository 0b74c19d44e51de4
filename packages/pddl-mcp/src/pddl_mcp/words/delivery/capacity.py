"""What robots hold, and how much they can, in words."""

from pddl_mcp.words.delivery.state import DeliveryState
from pddl_mcp.words.grammar import Clause, Role, RuleSet, Unclear
from pddl_mcp.words.grammar.discourse import require_a_limit
from pddl_mcp.words.scene.state import Every

RULES = RuleSet()
RULES.phrases = {
    "carry": "carry~/hold~/transport~/take~/lift~/handle~/move~/fit~ | pick~ up",
    "load": "<kind:load> | thing/things | of them",
    "carriers": "<things:x> | <it:it> | <them:them> | <every> | <each:each> [one] | <we>",
    "hands": "gripper/grippers/hand/hands/arm/arms",
    "two_hands": "a left [<hands>] and a right <hands>",
}


@RULES.rule(
    "<actor> (<be> holding/carrying | holds | <starts> holding/with | has) <things:x>",
    "<things:x> <be> held/carried by <actor>",
    "<actor> <be> holding/carrying <things:x> in/at <thing:base>",
)
@RULES.rule("[<be>] holding/carrying <things:x>", role=Role.TAIL, cost=2)
def holds(state: DeliveryState, clause: Clause) -> None:
    if clause.says("has") and any(state.is_a(n, "place") for n in state.names(clause, "actor")):
        holders: list[str | Every] = list(state.names(clause, "actor"))
    else:
        holders = list(state.names(clause, "actor")) or state.travellers(clause)
        state.declare((name for name in holders if isinstance(name, str)), "robot")
    when = state.when(
        clause if "actor" not in clause else Clause(None, clause.tokens, (("plain", ""),))
    )
    for base in state.places(clause, "base"):
        state.put(holders[0], base, when, clause)
    items = state.names(clause, "x")
    state.declare(items, "item")
    state.owned += items * clause.says("has") * state.is_a(holders[0], "robot")
    state.remember(list(items))
    for item in items:
        state.put(item, str(holders[0]), when, clause)


@RULES.rule(
    """[<carriers>] (<can> [only] <carry> | carries/holds [only]) [<at_most>] <number:n>
        [<load>] [<at_a_time>] [each]""",
    "[<carriers>] <can> <carry> both [<load>] <at_a_time>",
    "[<carriers>] <cannot> <carry> more than <number:n> [<load>] [<at_a_time>]",
    """[<carriers>] (has/have a [carrying] capacity of | has/have capacity
        | has/have room for) [<at_most>] <number:n> [<load>]""",
    "(<thing:x> 's | its/the) [carrying] capacity is <number:n> [<load>]",
    "[<carriers>] has/have [only] (<number:n> <hands> | <two_hands:two>)",
    """[<carriers>] [一次/每次] [最多] [只] [能/可以] 携带/搬运/运送/拿/带/搬/运/装
        <number:n> 个/件 [包裹/货物/箱子/物品]""",
    cost=1.05,
)
@RULES.rule(
    "(<which> <can> [only] <carry> | carrying) [<at_most>] <number:n> [<load>] [<at_a_time>]",
    """[each] with (a [carrying] capacity [of] <number:n> [<load>] | <number:n> <hands>
        | <two_hands:two>)""",
    "[only] <number:n> [<load>] <at_a_time>",
    role=Role.TAIL,
    cost=1.3,
)
def capacity(state: DeliveryState, clause: Clause) -> None:
    require_a_limit(clause)
    if any(state.nouns.kind.get(noun, "item") != "item" for noun in clause.all("load")):
        raise Unclear("Only a number of items carried can be planned for.")
    carriers: list[str | Every] = list(state.names(clause, "x"))
    if not carriers:
        is_general = "every" in clause or "each" in clause
        robots = [each for each in state.subjects if state.is_a(each, "robot")]
        about = state.latest if clause.says("which", "that") else state.subjects
        may_be_a_place = clause.says("hold", "holds", "fit", "take", "room", "capacity")
        if may_be_a_place and not is_general and not all(state.is_a(x, "robot") for x in about):
            raise Unclear("Name the robot: a place has no capacity.")
        if not (is_general or robots) and len(state.members(Every("robot"))) > 1:
            raise Unclear("It does not say which robot.")
        carriers = [Every("robot")] if is_general or not robots else robots
    state.declare((each for each in carriers if isinstance(each, str)), "robot")
    state.subjects = carriers
    state.loads += clause.all("load")
    for carrier in carriers:
        state.settle(state.capacity, carrier, clause.get("n", 2), "The capacity")


@RULES.rule(
    "[all/both] [<the>] [robots/robot ['s] | <thing> 's] <hands> <be> [all/both] free/empty",
    """[<carriers>] (<be> empty-handed/empty | <starts> empty-handed/empty
        | <be> holding/carrying nothing)""",
    "each/every <hands> (<can> hold/carry | holds) [only] one <load> [<at_a_time>]",
)
def is_unladen(state: DeliveryState, clause: Clause) -> None:
    state.loads += ["hands"] * clause.says("each", "every") * clause.says("one")
