"""Blocks, in Chinese."""

from pddl_mcp.words.blocks.state import BlocksState
from pddl_mcp.words.grammar import Clause, Cue, RuleSet
from pddl_mcp.words.scene.placements import is_at

RULES = RuleSet()
RULES.phrases = {
    "zh": "[积木/方块] <thing> [积木/方块] [号]",
    "zhs": "<zh> {, <zh>} [<and> <zh>]",
    "zh_on": "(<zh:y> [的] | <zh_table:table>) 上面/上方/上边/之上/上",
    "zh_table": "桌子/桌面/桌/地面/地",
    "zh_put": """放在/叠在/堆在/放到/叠到/堆到/移到/堆叠在/堆叠到/叠放在
    | 移动到/放置在/放置到/搬到/摞在""",
    "zh_them": "它们",
    "zh_is": "在/位于",
    "zh_has": "有/是/放着",
}


@RULES.rule(
    "[把/将] <zhs:x> [都] [应该/要/必须] <zh_put:goal> <zh_on>",
    "[<zhs:x> | <zh_them:them>] [都/全部/全都] <zh_is:plain> <zh_on>",
    "[把/将] <zh:y> [应该/要/必须] <zh_put:goal> <zh:x> [的] 下面/下方",
    "<zh:y> <zh_is:plain> <zh:x> [的] 下面/下方",
    "<zh_table:table> 上/上面 <zh_has:plain> <zhs:x>",
    "<zh:y> [的] 上面/上 <zh_has:plain> <zh:x>",
)
def is_at_in_chinese(state: BlocksState, clause: Clause) -> None:
    if "goal" in clause and Cue.START in clause.cues:  # 放在 also tells how things lie
        clause = Clause(
            clause.rule, clause.tokens, tuple(c for c in clause.captures if c[0] != "goal")
        )
    is_at(state, clause)


@RULES.rule("[<number:count> 个/块] 积木/方块 [[:] <zhs:x>]", "堆叠 积木/方块", cost=1.5)
def introduces_in_chinese(state: BlocksState, clause: Clause) -> None:
    if names := state.names(clause, "x"):
        state.remember(list(names))
    if "count" in clause:
        state.count("block", clause.get("count"))
