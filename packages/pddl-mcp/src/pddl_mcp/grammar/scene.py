"""Rules for things that are somewhere and should end somewhere: blocks, parcels, trucks."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar

from pddl_mcp.grammar.lexicon import COLOURS, plural, words
from pddl_mcp.grammar.names import Mention, Nouns, Register, spelled_out, stem
from pddl_mcp.grammar.parsing import Clause, Role
from pddl_mcp.grammar.patterns import Captures, Terminal
from pddl_mcp.grammar.phrases import listing
from pddl_mcp.grammar.reader import Reader, Unclear, When, rule

VERBS = """move put take bring carry deliver send transport transfer relocate stack pick drop leave
    keep start starts begin begins end ends sit sits rests stand stands lie lies stay stays remain
    remains reach reaches arrive arrives contains holds connects leads moves avoid enter return
    returns fetch collect use using visit find plan make build solve reverse swap sitting resting
    standing lying waiting holding carrying placing stacking moving supporting supports containing
    found set named known stored parked placed locked closed linked joined tower pile column"""

_EACH = ("each", "all", "each one", "every one")
_PAST = words(
    """moved delivered carried brought transported transferred relocated sent shipped travelled
    traveled headed walked navigated reached placed positioned dropped hauled shifted"""
)


@dataclass(frozen=True)
class Every:
    """All things of a kind; which those are is known only when the text has been read."""

    noun: str = ""
    others: bool = False


@dataclass(frozen=True)
class Placement:
    thing: str | Every
    where: str
    when: When


class SceneReader(Reader):
    nouns: ClassVar[Nouns]
    cargo: ClassVar[str]
    """The kind that "everything" means."""
    drops_noun: ClassVar[bool] = False
    phrases: ClassVar[dict[str, str | Terminal]] = {
        "entry": "<range> | <thing>",
        "things": listing("<entry>"),
        "roster": listing("(<span> | <thing>)"),
        "it": "it",
        "them": "they/them | (all/both/each) of them | they/them all/both",
        "others": "other/remaining | rest of the",
        "rest": "the rest/others | everything else | all [the] others",
        "every": """[all/both/each] [of] [<the>] [<number:count>] <plural:every>
            | each/every [single/individual] <kind:every> | <everything:all> | <rest:others>
            | [all] [the] <others:others> [<number>] <kind:every>""",
        "everything": "everything | all | each/every [single] one | each",
        "subject": """<things:x> | [<the>] <number:count> <plural:every> <things:x>
            | <it:it> | <them:them> | <every>
            | <every> (\\( <things:x> \\) | ,/: <things:x> [,] | <named> <roster:x> [,]
                | [,] from <span:x> [,])""",
        "posture": """placed/located/situated/stationed/positioned/parked/sitting/resting/stacked
            | standing/lying/perched/found/waiting/stored/kept/set/put/based/arranged/present/laid
            | piled/settled/docked/balanced/mounted/seated/sat/laying/residing""",
        "rests": "sit/sits/rest/rests/stand/stands/lie/lies/reside/resides/wait/waits",
        "starts": "start/starts/begin/begins/starting/beginning [out/off]",
        "ends": "end~/wind~ up | end~/finish~/settle~/land~/appear~/arrive~/belong~ | finds itself",
        "stays": "remain~/stay~",
        "is": "<be> | <rests> | can be found",
        "each": "all/both/each",
        "state": """[<each>] (<is:plain> [<each> | still] [<posture>] | <posture>
            | <starts:start> [<posture>] | [<should> | to] [<each>] [still] (<ends:goal>
            | <stays:goal>) [<posture>] | <shall:goal> [<each>] (be [<each>] [<posture>]
            | <rests>)) [alone]""",
        "shall": "<should> [still] | to | (<be> | <should> be) moved/placed/positioned/arranged to",
        "which": "which/who/that [itself] | both/all/each of which",
        "send": """move~/bring~/take~/carry~/deliver~/transport~/transfer~/relocate~/send~/ship~
            | get~/haul~/shift~/convey~/route~/reposition~/dispatch~/redirect~/direct~/forward~""",
        "goes": "<send> | go~/travel~/head~/drive~/fly~/walk~/navigate~/proceed~/come~ | destined",
        "to": "[over/back] to/into/onto",
        "sent": """[<should> | to] [<each>] ([<be> | be] [<each>] <goes> [from <thing:from>]
            <to> | reach~ | make~ (it | its way) to) | <be>
            bound/destined/meant/intended/headed for | <be> needed/required/wanted/expected
            at/in""",
        "put": "put~/place~/set~/position~/leave~/drop~ [off/down]",
        "respectively": "[,] respectively | [,] in that order",
        "where": "<thing:y> | <roster:y> <respectively:respectively>",
        "some": """[<det>] {<bland> | [a] few | many | a
            set/series/number/variety/collection/fleet/group of}""",
        "stuff": """<some> (<plural:generic> | objects/vehicles/entities/elements/things/resources)
            [involved/available]""",
        "stuffs": listing("(<stuff> | a/an <kind>)"),
        "spread": """[,] [that/which <be> | <be>] (<posture>
            | distributed/scattered/spread/organized | set up | laid out) [<as_follows>
            | in/at <a_start> | in/across/at/among/around/throughout <stuffs>]
            | <as_follows> | in <a_start> | across <stuffs>
            | to manage/move/deliver/transport/consider | to (work | deal) with | in play
            | available | involved | ready for use""",
        "group": """[<det>] {<bland>} [a
            total/set/fleet/group/collection/series/number/variety of] (<number:count>
            {<bland>} <kind:kind> | <plural:kind>) [involved/available] [in <det> <game>]
            | <det> {<bland>} <kind:kind>""",
        "called": """[,/:/-] [[which/that] <be>] [<named>] [from] | <be> [as follows] :
            | <be> involved , <named> | include/includes""",
        "rearrange": """<send> | rearrange~/reorganize~/reorganise~/reconfigure~/arrange~/restack~
            | stack~/redistribute~/distribute~/organize~/reposition~/reorder~/maneuver~/manage~""",
        "destination": """[<det>] {[,] <bland> | <later> | correct/proper/right/assigned/stacked}
            (destination/destinations/targets/locations/positions/places/rooms/spots | <layout>)""",
    }

    @classmethod
    def terminals(cls) -> dict[str, Terminal]:
        nouns = cls.nouns
        return {
            "thing": nouns.mentions,
            "range": nouns.ranges,
            "span": nouns.spans,
            "kind": nouns.kinds,
            "plural": nouns.plurals,
        }

    @classmethod
    def surcharge(cls, captures: Captures) -> float:
        mentions = [value for _, value in captures if isinstance(value, Mention)]
        cost = sum(0.5 if each.is_bare else 0.01 for each in mentions if not each.label)
        listed = [value for label, value in captures if label == "x"]
        counted = dict(captures).get("count", len(listed))
        miscounts = listed and counted != len(listed) and not any(each.last for each in listed)
        kinds = {each.noun for each in listed if each.noun} | {dict(captures).get("kind")}
        mixes = None not in kinds and len({cls.nouns.kind[noun or ""] for noun in kinds}) > 1
        return cost + (1.5 if miscounts else 0) + (2 if mixes else 0)

    def __init__(self) -> None:
        super().__init__()
        self.placements: list[Placement] = []
        self.kinds: dict[str, str] = {}
        self.named: dict[str, None] = {}
        self.counts: dict[str, int] = {}
        self.promised: dict[str, bool] = {}
        """Nouns whose things are said to have destinations, and whether every one of them is."""
        self.subjects: list[str | Every] = []
        self.latest: list[str | Every] = []
        self.several: list[str | Every] = []
        self._several_are_near = False

    def survey(self, clauses: list[Clause]) -> None:
        mentions = [
            mention
            for clause in clauses
            for label in dict(clause.captures)
            for mention in self._mentions(clause, label)
        ]
        self.register = Register(self.nouns, mentions, self.cargo if self.drops_noun else "")
        self._uses = Counter(mention.modifier for mention in mentions)

    def _mentions(self, clause: Clause, label: str) -> list[Mention]:
        found = [value for value in clause.all(label) if isinstance(value, Mention)]
        noun = clause.get("kind") or clause.get("every")
        if label == "x" and noun and not any(each.noun for each in found):
            found = [
                Mention(noun, m.label, last=m.last) if m.label and not m.noun else m for m in found
            ]
        return list(spelled_out(found))

    def names(self, clause: Clause, label: str) -> list[str]:
        names = [self.name_of(mention) for mention in self._mentions(clause, label)]
        self.named |= dict.fromkeys(names)
        return names

    def name_of(self, mention: Mention) -> str:
        word = mention.modifier
        if mention.is_bare and self._uses[word] < 2 and word not in COLOURS:
            raise Unclear(f'If "{word}" is a name, give it an article or a capital.')
        return self.register.name(mention)

    def kind_of(self, name: str) -> str | None:
        return self.kinds.get(name) or self.register.kind(name)

    def declare(self, names: Iterable[str], kind: str) -> None:
        for name in names:
            self.settle(self.kinds, name, kind, f"The kind of {name}")

    def members(self, every: Every) -> list[str]:
        kind = self.nouns.kind.get(every.noun, self.cargo)
        alike = [name for name in self.named if self.kind_of(name) == kind]
        nouns = {name: self.register.nouns.get(name) or stem(name) for name in alike}
        return [name for name in alike if nouns[name] == every.noun] or alike

    def subject(self, clause: Clause) -> list[str | Every]:
        found: list[str | Every]
        if "x" in clause:
            found = list(self.names(clause, "x"))
            if "count" in clause and clause.get("count") != len(found):
                raise Unclear(f"It counts {clause.get('count')} but names {len(found)}.")
        elif "it" in clause:
            found = [self.it(clause)]
        elif "them" in clause or (clause.get("all") in _EACH and self._several_are_near):
            found = self._them(clause)
        elif "all" in clause or "others" in clause or "every" in clause:
            found = [Every(clause.get("every", ""), "others" in clause)]
            if "count" in clause:
                self.count(clause.get("every"), clause.get("count"))
        elif not (found := self.latest if "relative" in clause else self.subjects):
            raise Unclear("It does not say what it is about.")
        self.remember(found)
        return found

    def remember(self, subjects: list[str | Every]) -> None:
        self.subjects = self.latest = subjects
        if len(subjects) > 1 or isinstance(subjects[0], Every):
            self.several, self._several_are_near = subjects, True
        elif self.is_movable(subjects[0]):
            self.several, self._several_are_near = [Every()], False

    def begin_sentence(self) -> None:
        super().begin_sentence()
        self._several_are_near = False

    def _them(self, clause: Clause) -> list[str | Every]:
        if not self.several:
            raise Unclear('Nothing comes before it that "they" could mean.')
        first = self.several[0]
        if self._several_are_near or isinstance(first, Every) or not self.is_movable(first):
            return self.several
        if set(self.several) >= set(self.members(Every())) or clause.says("all"):
            return [Every()]
        raise Unclear('"They" could be all of them, or only those named last.')

    def it(self, clause: Clause) -> str:
        if len(self.subjects) != 1 or not isinstance(self.subjects[0], str):
            raise Unclear('It is not clear what "it" means.')
        return self.subjects[0]

    def count(self, noun: str, number: int) -> None:
        self.settle(self.counts, noun, number, f"The number of {plural(noun)}")

    def targets(self, clause: Clause) -> list[str]:
        return self.names(clause, "y")

    def put(self, thing: str | Every, where: str, when: When, clause: Clause) -> None:
        self.placements.append(Placement(thing, where, when))

    def put_all(self, things: list[str | Every], when: When, clause: Clause) -> None:
        targets = self.targets(clause)
        if "respectively" in clause and len(things) == 1 and isinstance(things[0], Every):
            things = list(self.members(things[0]))
        if len(targets) > 1 and len(things) != len(targets):
            raise Unclear(f"It pairs {len(things)} things with {len(targets)} places.")
        for n, thing in enumerate(things):
            for origin in self.names(clause, "from"):
                self.put(thing, origin, When.START, clause)
            self.put(thing, targets[n % len(targets)], when, clause)
        self.latest = list(targets)

    def positions(self) -> tuple[dict[str, str], dict[str, str]]:
        """Where each thing starts, and where it must end."""
        known: dict[When, dict[str, str]] = {when: {} for when in When}
        stated = dict.fromkeys(self.placements)
        for each in sorted(stated, key=lambda p: isinstance(p.thing, Every) and p.thing.others):
            if isinstance(each.thing, str):
                things = [each.thing]
            elif not (things := self.members(each.thing)):
                self.lack(f"No {each.thing.noun or self.cargo} is named.")
            elif each.thing.others:
                things = [thing for thing in things if thing not in known[each.when]]
            for thing in things:
                self._record(known, thing, each.where, each.when)
        if unsure := known[When.UNSURE]:
            when = self._time_of(unsure, known[When.START], known[When.GOAL])
            for thing, where in unsure.items() if when else ():
                self._record(known, thing, where, when or When.UNSURE)
        self._check_promises(known[When.GOAL])
        return known[When.START], known[When.GOAL]

    def _record(self, known: dict[When, dict[str, str]], thing: str, at: str, when: When) -> None:
        what = {When.START: "start", When.GOAL: "goal", When.UNSURE: "place"}[when]
        self.settle(known[when], thing, at, f"The {what} of {thing}")

    def _time_of(
        self, unsure: dict[str, str], start: dict[str, str], goal: dict[str, str]
    ) -> When | None:
        if unsure.keys() <= start.keys():
            if self.goal_is_open or not goal:
                return When.GOAL
        elif not unsure.keys() & start.keys() and (
            unsure.keys() & goal.keys() or not self.goal_is_open
        ):
            return When.START
        thing, where = next(iter(unsure.items()))
        self.lack(
            f'Is {thing} at {where} at the start, or in the end? Say "starts" or "should be".'
        )
        return None

    def _check_promises(self, goal: dict[str, str]) -> None:
        for noun, is_of_all in self.promised.items():
            members = self.members(Every(noun))
            aimless = [name for name in members if name not in goal]
            if len(aimless) == len(members) or (is_of_all and aimless):
                self.lack(f"No destination is given for {', '.join(aimless[:5]) or plural(noun)}.")

    @rule(
        "<subject> [[,] <which:relative>] <state> <prep> <where>",
        "<subject> [<each>] <prep> <where>",
        """<prep> <thing:y> [,] ([there] <is:plain> | [there] <shall:goal> be
            | <stays:goal>) <subject>""",
        "<prep> <thing:y> [,] <we> [will/can] have/find/see <subject>",
        "<prep> <thing:y> , <subject> <state> [there]",
    )
    @rule("<which:relative> <state> <prep> <where>", role=Role.TAIL, cost=1.2)
    @rule("<state> <prep> <where>", cost=2.5)
    def is_at(self, clause: Clause) -> None:
        self.put_all(self.subject(clause), self.when(clause), clause)

    @rule("as/so <be> <subject> | so do/does/should/must <subject>")
    @rule("(as well as | along with) <things:x>", role=Role.TAIL, cost=4)
    def so_is(self, clause: Clause) -> None:
        if not self.placements:
            raise Unclear("Nothing comes before it.")
        model = self.placements[-1]
        if clause.says("well", "along") and self.latest != self.subjects:
            raise Unclear("It is not clear where these are.")
        for thing in self.subject(clause):
            self.put(thing, model.where, model.when, clause)

    @rule(
        "<subject> [[,] <which>] <sent> <where>",
        "<send> <subject> [from <thing:from>] <to> <where>",
        "<send> <subject> to <thing:y> from <thing:from>",
        "<put> <subject> [back/down/off] <prep> <where>",
        "<prep> <thing:y> [,] [<we> [<should>]] <put> <things:x>",
        "<subject> ([<should> | to] ([<be> | be] moved | go/goes)) <prep> <where>",
    )
    @rule("<sent> <where>", cost=2.5)
    @rule("which <sent> <where>", role=Role.TAIL, cost=1.2)
    def goes_to(self, clause: Clause) -> None:
        is_told = clause.says(*_PAST) and not clause.says("be", "is", "are", "get", "need", "want")
        if is_told and not self.is_in_goal:
            raise Unclear("It tells of the past, and asks for nothing.")
        self.wants()
        if clause.tokens[0].word == "which":
            self.subjects = [each for each in self.latest if self.is_movable(each)] or self.subjects
        self.put_all(self.subject(clause), When.GOAL, clause)

    def is_movable(self, thing: str | Every) -> bool:
        return isinstance(thing, Every) or self.kind_of(thing) == self.cargo

    @rule("<subject> [from <thing:from>] <to> <where>", cost=1.5)
    def also_goes_to(self, clause: Clause) -> None:
        if not self.is_in_goal:
            raise Unclear("It has no verb.")
        self.goes_to(clause)

    @rule(
        "there <be> | <we> (have [got] [that] | own/control/operate/see/find | <be> given)",
        "<we> <be> (dealing/working/playing [<det> <topic> [<game>]] | provided/presented) with",
        """<det> [<topic>] (<game> | map/setup/network/system)
            involves/has/includes/features/comprises""",
        "<det> [<topic>] (<game> | map/setup/network/system) (consists of | contains)",
        "[to] have | end up with | 有",
        role=Role.LEAD,
    )
    def there_is(self, clause: Clause) -> None:
        if clause.says("are", "is", "i", "we", "you"):
            self.when(Clause(clause.rule, clause.tokens, (("plain", ""),)))

    @rule(
        "<group> [<spread>]",
        "<group> [<spread>] <called> <roster:x> [<spread>]",
        "<group> \\( <roster:x> \\) [<spread>]",
        """<things:x> [,] ([which] <be> [<each>] [<named>] | [each] <named> | being
            | serve~/act~ as) [a/an/the] <kind:kind>""",
        cost=1.4,
    )
    def introduces(self, clause: Clause) -> None:
        self._only_describes(clause)
        noun, names = clause.get("kind"), self.names(clause, "x")
        self.declare(names, self.nouns.kind[noun])
        if "count" in clause:
            self.count(noun, clause.get("count"))
        self.remember(list(names) or [Every(noun)])

    @rule("<things:x>", cost=6)
    def mentions(self, clause: Clause) -> None:
        self._only_describes(clause)
        names = self.names(clause, "x")
        if not (all(each.label for each in clause.all("x")) and all(map(self.kind_of, names))):
            raise Unclear("Nothing is said about it.")
        self.remember(list(names))

    @rule("<stuffs> [<spread>]", cost=1.6)
    def sets_the_scene(self, clause: Clause) -> None:
        self._only_describes(clause)
        if len(nouns := clause.all("generic")) == 1:
            self.remember([Every(nouns[0])])

    def _only_describes(self, clause: Clause) -> None:
        if self.is_in_goal:
            raise Unclear("Say what should become of it, or leave it out.")

    @rule(
        """<rearrange> (<some> [specific/certain] [<number>] <plural:every>
            | all [of] [<the>] [<number>] <plural:every> | each/every <kind:every>
            | them) [around] [(to/into/in | according to
            | [in order] to <achieve>) <destination>] [as follows | like this]""",
        """(all [of] [<the>] | <some>) <plural:every> (<be> [delivered/moved] | reach | end up)
            [to/at/in] <destination>""",
        """[to] (<achieve> | ensure) (<an_end> | <det> {<bland>} [<kind>] (<layout>
            | deliveries)) [as follows]""",
    )
    def announces_goal(self, clause: Clause) -> None:
        noun = clause.get("every")
        has_goals = any(each.when is When.GOAL for each in self.placements)
        if noun:
            self.remember([Every(noun)])
        if noun and not self.drops_noun:
            is_of_all = has_goals or clause.says("all", "each", "every")
            self.promised[noun] = self.promised.get(noun, False) or is_of_all
        self.goal_is_that(clause)

    @rule(
        """<things:x> [<should> | to] [<each>] (<stays> | be left) (where (it is | they are)
            | in place | put/unchanged | as (it is | they are)
            | in/at its/their [original/current/initial]
            place/places/position/positions/location/locations)"""
    )
    def ends_where_it_starts(self, clause: Clause) -> None:
        self.wants()
        starts = {p.thing: p.where for p in self.placements if p.when is When.START}
        for name in self.names(clause, "x"):
            if name not in starts:
                raise Unclear(f"It is not yet said where {name} starts.")
            self.put(name, starts[name], When.GOAL, clause)
            self.assume(f"{name} ends where it starts, but may be moved on the way.")

    @rule("so [that] they <be> in <destination>", role=Role.TAIL)
    def in_that_way(self, clause: Clause) -> None:
        self.goal_is_that(clause)

    @rule("to", role=Role.LEAD, cost=2)
    def and_to(self, _: Clause) -> None:
        if not self.is_in_goal:
            raise Unclear("It is not clear what this belongs to.")

    @rule("where | in which", role=Role.JOINT, cost=1.5)
    def where_it_holds(self, clause: Clause) -> None:
        if self._awaits_goal:
            self.goal_is_that(clause)
