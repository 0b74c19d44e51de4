"""The words of small talk: they can name no thing, place, limit or denial."""

from collections.abc import Iterator

from pddl_mcp.words.grammar import Nouns, Scan, Terminal, as_number, plural, words
from pddl_mcp.words.grammar.lexicon import inflections

Said = tuple[str, ...]


def verbs(text: str) -> frozenset[str]:
    return frozenset(form for verb in text.split() for form in inflections(verb))


def _nouns(text: str) -> frozenset[str]:
    return words(text) | {plural(noun) for noun in text.split()}


_LONGEST = 36
DETERMINERS = words("a an the this these that those our your their its each every all both")
QUALITIES = words(
    """specific certain particular following given simple various different several some multiple
    specified designated respective corresponding distinct unique precise exact available total
    relevant key main overall classic standard usual basic complex strategic logistical proper
    appropriate correct careful efficient effective permissible valid legal allowed necessary
    detailed numerous assorted additional well-defined predefined intriguing interesting fun own
    positional entire whole right perfect neat tall small large big little simpler successful
    optimal best predetermined stated extensive few other intricate straightforward tricky
    challenging exciting engaging typical traditional familiar common regular normal general primary
    major essential important crucial vital central core comprehensive thoughtful methodical
    systematic logical smart clever smooth seamless organized orderly tidy structured interconnected
    diverse varied mixed numbered labeled lettered toy wooden colored colorful identical individual
    dedicated geographical spatial operational aforementioned mentioned provided listed outlined
    pertinent suitable feasible possible responsible ready present interrelated sizable vast
    skillfully methodically systematically thoughtfully wisely locally uniquely differently"""
)
_GLUE = words(
    """of in at to for with across among amongst within throughout into as by from about which
    through along between over around"""
)
_PLAIN = (
    DETERMINERS
    | QUALITIES
    | _GLUE
    | words(
        """i we you us it they them is are be been being have has having how what like follows
        below here there out up regarding concerning apart aside blocksworld transportation
        where spread would so"""
    )
    | _nouns(
        """game problem puzzle scenario challenge world domain instance situation setup
        configuration arrangement state condition layout setting context environment network system
        structure detail description overview summary information term set series number variety
        collection group fleet range array list part way manner fashion position location
        placement positioning distribution element entity component resource object item vehicle
        area point site spot aspect focus delivery operation move action sequence plan strategy
        solution success steps process criterion criteria progress requirement specification
        version scene story simulation exercise round level landscape map grid region job
        infrastructure company business logistics inventory assortment mix selection handful bunch
        total pattern formation organization composition design picture snapshot breakdown rundown
        status standing transport shipping cargo goods freight asset means mode hub
        facility player dispatcher planner manager coordinator thinking thought skill effort care
        attention approach coordination management manipulation handling completion efficiency
        role foundation stage ability capability presence mind play disposal geography type kind
        identifier connection combination activity assignment whereabouts thing purpose"""
    )
    | verbs(
        """play face present involve include consist comprise contain feature encompass house span
        arrange configure organize organise distribute scatter locate situate position place station
        park describe define detail list outline specify designate identify label name call know
        give deal work manage handle consider look find see follow form associate assign serve
        provide equip focus break note number host determine figure plan allow enable let require
        imagine show represent depict perform execute make proceed devise help welcome picture
        visualize envision encounter confront task charge oversee run operate exist reside center
        centre revolve unfold establish split divide group categorize classify disperse allocate
        mention indicate summarize characterize constitute compose offer facilitate support aid
        assist utilize employ apply think strategize explore examine observe notice understand enjoy
        await prepare entail mean lay get take lie control happen count pair ask try"""
    )
)
EARLIER = words("initial current original starting beginning outset") | verbs("start begin")
LATER = (
    _nouns("goal objective task aim target mission destination outcome result")
    | words("final desired new intended ultimate required end")
    | verbs(
        """achieve reach accomplish attain fulfill fulfil satisfy meet ensure solve succeed
        win complete create build construct dismantle disassemble assemble change shift
        adjust alter modify obtain match resemble restack rearrange reorganize reorganise
        reconfigure transform finish realize produce reorder convert transition want aim"""
    )
)
MOTION = words("movement movements relocation relocations redistribution") | verbs(
    """move transport deliver relocate redistribute reassign coordinate use utilize employ
    manipulate maneuver transfer ship reposition"""
)
DUTY = words("need needs must should will can")
APART = words("new separate single")
_HARMLESS = _PLAIN | EARLIER | LATER | MOTION | DUTY
_PILES = "stack stacks tower towers pile piles column columns"
_SETTINGS = """configuration configurations arrangement arrangements layout setup state location
    locations position positions place places destination destinations city cities"""
_ONLY_BEFORE = {
    word: words(after)
    for group, after in {
        "smaller larger taller": _PILES,
        "small large big little tall": f"""{_PILES} {_SETTINGS}
            blocksworld logistics delivery network fleet set number puzzle problem""",
        "single": f"{_PILES} tall vertical airplane plane",
        "different": f"{_PILES} {_SETTINGS} way ways trucks vehicles packages blocks airports",
        "few individual": f"{_PILES} blocks cities",
        "another other additional": f"{_PILES} {_SETTINGS} specific blocks",
        "sequence series": "of",
        "connection connections": "within",
        "order": "to as :",
        "once when until": "the all you we they this these every each",
    }.items()
    for word in group.split()
}
"""Words that could set a limit, unless one of these follows."""
_NEVER_LAST = words("a an the our your their its every and of")
_BEFORE_NAMES = words("include includes are named called labeled labelled as from")
_BEFORE_CLAUSES = verbs("have include feature involve show require see") | words(
    "is are be with that to by of"
)


def small_talk(nouns: Nouns, own: frozenset[str], idioms: frozenset[Said]) -> Terminal:
    """`own` words and `idioms` are harmless in one template only. An idiom is left out."""
    countable = (
        nouns.kind.keys()
        | nouns.singular.keys()
        | words("stack stacks tower towers pile piles pairs groups")
    )
    allowed = _HARMLESS | own | nouns.kind.keys() | nouns.singular.keys()
    by_first_word: dict[str, list[Said]] = {}
    for idiom in sorted(idioms, key=len, reverse=True):
        by_first_word.setdefault(idiom[0], []).append(idiom)

    def fits(scan: Scan, at: int) -> bool:
        before, (word, after, third) = scan.words[at - 1], scan.words[at : at + 3]
        if word in ("a", "i") and at and (before in nouns.kind or _is_lettered(scan, at)):
            return False
        if as_number(word) is None:
            return (word in allowed or word == "and") and after in _ONLY_BEFORE.get(word, (after,))
        counted = third if after in QUALITIES or after in APART else after
        is_a_height = before == "of" and scan.words[at - 2] in ("stacks", "towers", "piles")
        return (is_a_height or counted in countable) and before not in nouns.kind

    def read(scan: Scan, at: int) -> Iterator[tuple[int, Said]]:
        end, said = at, list[str]()
        while end < at + _LONGEST and scan.words[at] != "and":
            word = scan.words[end]
            known = by_first_word.get(word, ())
            if idiom := next((i for i in known if tuple(scan.words[end : end + len(i)]) == i), ()):
                end += len(idiom)
            elif fits(scan, end):
                said.append(word)
                end += 1
            else:
                return
            if end > at + 1 and (idiom or word not in _NEVER_LAST or scan.words[end] in ",:"):
                yield end, tuple(said)

    return read


def _is_lettered(scan: Scan, at: int) -> bool:
    return scan.words[at] == "a" and scan.tokens[at].is_capital


def introduction(nouns: Nouns) -> Terminal:
    """Small talk that names may follow: "the trucks in use include"."""
    remark = small_talk(nouns, frozenset(), frozenset())
    known = {*nouns.kind, *nouns.singular, "these"}

    def read(scan: Scan, at: int) -> Iterator[tuple[int, Said]]:
        for end, said in remark(scan, at):
            leads_on = said[-1] in _BEFORE_NAMES | known or scan.words[end] in (",", ":")
            if leads_on and known.intersection(said) and (LATER | DUTY).isdisjoint(said):
                yield end, said

    return read


def preamble(remark: Terminal) -> Terminal:
    """Small talk that a clause may follow: "the second stack has"."""
    return lambda scan, at: (
        (end, said) for end, said in remark(scan, at) if scan.words[end - 1] in _BEFORE_CLAUSES
    )
