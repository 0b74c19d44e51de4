"""Sentences that set the scene, or cheer the reader on, in free prose.

Such a clause is made only of words that can name no thing, place, limit or denial. It can then
state no fact, and each fact that it hints at must still be given somewhere else.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import ClassVar

from pddl_mcp.grammar.lexicon import inflections, plural, words
from pddl_mcp.grammar.names import Mention, Nouns
from pddl_mcp.grammar.parsing import Clause, Role
from pddl_mcp.grammar.patterns import Captures, Scan, Terminal
from pddl_mcp.grammar.phrases import as_number
from pddl_mcp.grammar.reader import Doubt, Unclear, When, rule
from pddl_mcp.grammar.references import Every
from pddl_mcp.grammar.scene import SceneReader


def _verbs(text: str) -> frozenset[str]:
    return frozenset(form for verb in text.split() for form in inflections(verb))


def _nouns(text: str) -> frozenset[str]:
    return words(text) | {plural(noun) for noun in text.split()}


_LONGEST = 30
_DETERMINERS = words("a an the this these that our your their its each every all both")
_QUALITIES = words(
    """specific certain particular following given simple various different several some multiple
    specified designated respective corresponding distinct unique precise exact available total
    relevant key main overall classic standard usual basic complex strategic logistical proper
    appropriate correct careful efficient effective permissible valid legal allowed necessary
    detailed numerous assorted additional well-defined predefined intriguing interesting fun
    own positional carefully entire whole right perfect neat tall
    successful optimal best predetermined stated extensive
    intricate straightforward tricky challenging exciting engaging typical traditional familiar
    common regular normal general primary major essential important crucial vital central
    comprehensive thoughtful methodical systematic logical smart clever smooth seamless organized
    orderly tidy structured interconnected diverse varied mixed numbered labeled lettered toy
    wooden colored colorful identical individual dedicated local geographical spatial operational
    aforementioned mentioned provided listed outlined pertinent suitable feasible possible
    strategically skillfully methodically systematically thoughtfully wisely"""
)
_GLUE = words(
    "of in at to for with across among within throughout into as by from about which "
    "here there through along between"
)
_PLAIN = (
    _DETERMINERS
    | _QUALITIES
    | _GLUE
    | words(
        "i we you us it they them is are be been being have has having how what like follows below"
    )
    | words(
        "takes place out up regarding concerning apart aside moving logistics blocksworld planning "
        "transportation"
    )
    | _nouns(
        """game problem puzzle scenario challenge world domain instance situation setup
        configuration arrangement state condition layout setting context environment network system
        structure detail description overview summary information term set series number variety
        collection group fleet range array list part way manner fashion position location
        placement positioning distribution element entity component resource object item vehicle
        area point site spot aspect focus delivery operation move action sequence plan strategy
        solution success steps process criterion criteria progress requirement specification
        version scene story simulation exercise round level landscape map grid region
        infrastructure company
        business logistics inventory assortment mix selection handful bunch total pattern formation
        organization composition design picture snapshot breakdown rundown status standing
        transport transit shipping cargo goods freight asset means mode hub facility player
        dispatcher planner manager coordinator thinking thought skill effort care attention
        approach coordination management manipulation handling completion efficiency role point
        foundation stage ability capability presence mind play disposal"""
    )
    | _verbs(
        """play face present involve include consist comprise contain feature encompass house
            span arrange configure organize organise distribute scatter spread locate situate
            position place station park describe define detail list outline specify designate
            identify label name call know give deal work manage handle consider look find see
            follow form associate assign serve provide equip focus break note number host
            determine figure plan allow enable let require imagine show represent depict
            perform execute make proceed devise help welcome picture visualize envision encounter
            confront task charge oversee run operate exist reside center centre revolve unfold
            establish split divide group categorize classify disperse allocate mention indicate
            summarize characterize constitute compose offer facilitate support aid assist utilize
            employ apply think strategize explore examine observe notice understand enjoy await
            prepare entail mean lay connect link get"""
    )
)
_EARLIER = words("initial current original starting beginning outset") | _verbs("start begin")
_LATER = (
    _nouns("goal objective task aim target mission destination outcome result")
    | words("final desired new intended ultimate required end")
    | _verbs(
        """achieve reach accomplish attain fulfill fulfil satisfy meet ensure solve succeed
            win complete create build construct dismantle disassemble assemble change shift
            adjust alter modify obtain match resemble restack rearrange reorganize reorganise
            reconfigure transform finish realize produce reorder convert transition"""
    )
)
_MOTION = words("movement movements relocation redistribution") | _verbs(
    "move transport deliver relocate redistribute reassign coordinate use utilize employ "
    "manipulate maneuver transfer ship"
)
_EXACTING = words("specific certain particular given specified predetermined predefined following")
_DOINGS = words("moves steps actions operations movements")
_APART = words("new separate single")
_DUTY = words("need needs must should will can")
_HARMLESS = _PLAIN | _EARLIER | _LATER | _MOTION | _DUTY
_HAVING = _verbs("have contain handle manage house host include") | words("with")
_OTHER_REQUESTS = words("describe define list outline name label identify give provide number")
_MANY = words("all both group set stack stacks tower towers pile piles entire whole any")
_BEFORE_NAMES = words("include includes are named called labeled labelled as from")


def _small_talk(nouns: Nouns, vague: frozenset[str]) -> Terminal:
    countable = nouns.kind.keys() | nouns.singular.keys() | {"stack", "stacks", "towers"}
    allowed = _HARMLESS | vague | nouns.kind.keys() | nouns.singular.keys()

    def read(scan: Scan, at: int) -> Iterator[tuple[int, tuple[str, ...]]]:
        for end in range(at, at + _LONGEST):
            word, after, third = scan.words[end : end + 3]
            counted = third if after in _QUALITIES or after in _APART else after
            counts = as_number(word) is not None and counted in countable
            is_label = end > at and counts and scan.words[end - 1] in nouns.kind
            is_one_thing = end > at and word in nouns.kind and scan.words[end - 1] == "the"
            if (
                is_label
                or is_one_thing
                or not (word in allowed or counts or (word == "and" and end > at))
            ):
                return
            if end > at and word != "and":
                yield end + 1, tuple(scan.words[at : end + 1])

    return read


def _introduction(nouns: Nouns) -> Terminal:
    small_talk, known = _small_talk(nouns, frozenset()), {*nouns.kind, *nouns.singular, "these"}

    def read(scan: Scan, at: int) -> Iterator[tuple[int, tuple[str, ...]]]:
        for end, said in small_talk(scan, at):
            leads_on = (
                said[-1] in _BEFORE_NAMES or said[-1] in known or scan.words[end] in (",", ":")
            )
            if leads_on and known.intersection(said) and (_LATER | _DUTY).isdisjoint(said):
                yield end, said

    return read


class ProseReader(SceneReader):
    vehicles: ClassVar[frozenset[str]] = frozenset()
    """Nouns for things that carry, about which a vague remark could be a rule."""
    vague: ClassVar[frozenset[str]] = frozenset()
    """Words that hint at a state. They are harmless only if both states are given in full."""

    def __init__(self) -> None:
        super().__init__()
        self.hints: list[Doubt] = []
        self.has_chatted = False

    @classmethod
    def terminals(cls) -> dict[str, Terminal]:
        return super().terminals() | {
            "small_talk": _small_talk(cls.nouns, cls.vague),
            "introduction": _introduction(cls.nouns),
        }

    @classmethod
    def surcharge(cls, captures: Captures) -> float:
        """In prose, words with no label are more likely small talk than a name."""
        unlabelled = sum(
            isinstance(value, Mention) and not value.label and not value.is_definite
            for _, value in captures
        )
        return super().surcharge(captures) + 2.5 * unlabelled

    @rule("<small_talk>", cost=3.2)
    @rule("<small_talk>", role=Role.TAIL, cost=3.6)
    def chats(self, clause: Clause) -> None:
        said = [token.word for token in clause.tokens]
        if self._may_be_a_rule(said):
            raise Unclear("It may be a rule, but not one that can be planned for.")
        if self.vague.intersection(said):
            self.hint(clause)
        wishes = self.is_in_goal or (_LATER | _DUTY).intersection(said)
        if _EARLIER.intersection(said) and not wishes:
            self.start_is(clause)
        elif wishes or _MOTION.intersection(said) or self._has_goals:
            self._chats_of_the_goal(clause, said)
        self._note_counts(said)
        self.has_chatted = True
        if any(self.nouns.kind.get(self.nouns.singular.get(w, "")) == self.cargo for w in said):
            self.remember([Every()])

    @rule("<introduction:said> [,/:] <roster:x>", cost=3.4)
    @rule("<introduction:said> [,/:] <roster:x>", role=Role.TAIL, cost=3.8)
    def chats_and_names(self, clause: Clause) -> None:
        """ "The trucks in use include t1 and t2": names, and no more about them."""
        self._only_describes(clause)
        lead = list(clause.get("said"))
        if self._may_be_a_rule(lead):
            raise Unclear("It is not clear what is said of these.")
        nouns = [word for word in lead if word in self.nouns.singular]
        names = self.names(clause, "x")
        if len(kinds := {self.nouns.kind[self._noun(noun)] for noun in nouns}) == 1:
            self.declare((name for name in names if not self.kind_of(name)), *kinds)
        self.remember(list(names))

    def hint(self, clause: Clause) -> None:
        span = clause.tokens[0].start, clause.tokens[-1].end
        self.hints.append(Doubt("unclear", "Say where each thing starts and ends.", span))

    @property
    def _has_goals(self) -> bool:
        return any(each.when is When.GOAL for each in self.placements)

    def _noun(self, word: str) -> str:
        return self.nouns.singular.get(word, word if word in self.nouns.kind else "")

    def _may_be_a_rule(self, said: list[str]) -> bool:
        bare = [word for word in said if word not in _DETERMINERS and word not in _QUALITIES]
        is_aboard = any(
            a in ("in", "into", "within") and b in self.vehicles for a, b in pairwise(bare)
        )
        acts = [n for n, word in enumerate(said) if word in _MOTION or word in _DUTY]
        vehicle_acts = bool(acts) and not self.vehicles.isdisjoint(said[: acts[-1]])
        is_measured = (
            bool(acts)
            and any(
                as_number(word)
                or word in ("several", "multiple")
                or ("can" in said and word in _MANY)
                for word in said[acts[0] :]
            )
            and "we" not in said[: acts[0]]
        )
        duty = next((n for n, word in enumerate(said) if word in _DUTY), 0)
        is_any_goal = _LATER.intersection(said) or (
            _MOTION.intersection(said[duty : duty + 4]) and not self._has_goals
        )
        binds_things = not is_any_goal and any(map(self._noun, said[:duty]))
        is_an_order = said[0] in _OTHER_REQUESTS
        plain = [word for word in bare if not as_number(word)]
        is_laden = any(
            a in self.vehicles and b in _HAVING and self.nouns.kind.get(self._noun(c)) == self.cargo
            for a, b, c in zip(plain, plain[1:], plain[2:], strict=False)
        )
        is_prescribed = any(
            word in _EXACTING and not _DOINGS.isdisjoint(said[n + 1 : n + 4])
            for n, word in enumerate(said)
        )
        return is_prescribed or any(
            (is_aboard, vehicle_acts, is_measured, binds_things, is_an_order, is_laden)
        )

    def _chats_of_the_goal(self, clause: Clause, said: list[str]) -> None:
        nouns = {noun for word in said if (noun := self._noun(word))}
        carriers = {self.nouns.kind[noun] for noun in nouns if noun in self.vehicles}
        has_goals = self._has_goals
        looks_back = _EARLIER.intersection(said) and not _LATER.intersection(said)
        to_a_kind = has_goals and any(
            self.nouns.kind[noun] not in (self.cargo, *carriers) for noun in nouns
        )
        if (
            len(carriers) == 1
            or looks_back
            or to_a_kind
            or (any(map(as_number, said)) and has_goals and not self.vague)
        ):
            raise Unclear("It may ask for more than the facts given.")
        if not self.drops_noun and (has_goals or clause.says("all", "each", "every")):
            for noun in nouns:
                if self.nouns.kind[noun] == self.cargo:
                    self.promised[noun] = True
        if _LATER.intersection(said) and not has_goals:
            self.goal_is_that(clause)

    def _note_counts(self, said: list[str]) -> None:
        if "each" in said or self.is_in_goal:
            return
        for word, after in pairwise(said):
            if (number := as_number(word)) and (noun := self.nouns.singular.get(after)):
                self.count(noun, number)
                self.remember([Every(noun)])
