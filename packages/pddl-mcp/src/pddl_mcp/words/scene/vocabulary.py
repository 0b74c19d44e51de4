"""The words of small talk: none names a thing or a kind of thing, a limit or a denial."""

from collections.abc import Iterator

from pddl_mcp.words.grammar import Nouns, Scan, plural, words
from pddl_mcp.words.grammar.lexicon import inflections
from pddl_mcp.words.grammar.patterns import Terminal


def verbs(text: str) -> frozenset[str]:
    return frozenset(form for verb in text.split() for form in inflections(verb))


def _nouns(text: str) -> frozenset[str]:
    return words(text) | {plural(noun) for noun in text.split()}


DETERMINERS = words("a an the this these that those our your their its each every all both")
QUALITIES = words(
    """specific certain particular following given simple various several some multiple specified
    designated respective corresponding distinct unique precise exact available total relevant key
    main overall classic standard usual basic complex strategic logistical proper appropriate
    correct careful efficient effective permissible valid legal allowed necessary detailed numerous
    assorted well-defined predefined intriguing interesting fun own positional entire whole right
    perfect neat simpler successful optimal best predetermined stated extensive intricate
    straightforward tricky challenging exciting engaging typical traditional familiar common regular
    normal general primary major essential important crucial vital central core comprehensive
    thoughtful methodical systematic logical smart clever smooth seamless organized orderly tidy
    structured diverse varied mixed numbered labeled lettered toy wooden colored colorful
    geographical spatial operational aforementioned mentioned provided listed outlined pertinent
    suitable feasible possible responsible ready present sizable vast skillfully methodically
    systematically thoughtfully wisely locally uniquely differently"""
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
        """i we you us is are be been being have has having how what like follows below here there
        out up regarding concerning apart aside blocksworld transportation where spread would so"""
    )
    | _nouns(
        """game problem puzzle scenario challenge world domain instance situation setup
        configuration arrangement state condition layout setting context environment network system
        structure detail description overview summary information term set number variety collection
        range array list part way manner fashion position location placement positioning
        distribution aspect focus delivery operation move action plan strategy solution success
        steps process criterion criteria progress requirement specification version scene story
        simulation exercise round level landscape map grid region job infrastructure company
        business logistics inventory assortment mix selection handful bunch total pattern formation
        organization composition design picture snapshot breakdown rundown status standing transport
        shipping means mode player dispatcher planner manager coordinator thinking thought skill
        effort care attention approach coordination management manipulation handling completion
        efficiency role foundation stage ability capability presence mind play disposal geography
        type kind identifier combination activity assignment whereabouts purpose"""
    )
    | verbs(
        """play face present involve include consist comprise contain feature encompass house span
        arrange configure organize organise distribute scatter locate situate position place station
        park describe define detail list outline specify designate identify label name call know
        give deal work manage handle consider look find see follow form associate assign serve
        provide equip focus break note number host determine figure plan allow enable let require
        imagine show represent depict perform execute make proceed devise help welcome picture
        visualize envision encounter confront task charge oversee run operate exist reside center
        centre revolve unfold establish split divide categorize classify disperse allocate mention
        indicate summarize characterize constitute compose offer facilitate support aid assist
        utilize employ apply think strategize explore examine observe notice understand enjoy await
        prepare entail mean lay get take lie control happen count ask try"""
    )
)
EARLIER = words("initial current original starting beginning outset") | verbs("start begin")
LATER = (
    _nouns("goal objective task aim target mission destination outcome result")
    | words("final desired new intended ultimate required end")
    | verbs(
        """achieve reach accomplish attain fulfill fulfil satisfy meet ensure solve succeed win
        complete create build construct dismantle disassemble assemble change shift adjust alter
        modify obtain match resemble restack rearrange reorganize reorganise reconfigure transform
        finish realize produce reorder convert transition want aim"""
    )
)
MOTION = words("movement movements relocation relocations redistribution") | verbs(
    """move transport deliver relocate redistribute reassign coordinate use utilize employ
    manipulate maneuver transfer ship reposition"""
)
DUTY = words("need needs must should will can")
_HARMLESS = _PLAIN | EARLIER | LATER | MOTION | DUTY | {"and"}


def harmless(nouns: Nouns, own: frozenset[str]) -> Terminal:
    """One such word. Those of `own` are harmless in one template only."""
    allowed = (_HARMLESS | own) - nouns.forms.keys()

    def read(scan: Scan, at: int) -> Iterator[tuple[int, str]]:
        word = scan.words[at]
        is_a_name = word == "a" and at > 0 and scan.tokens[at].is_capital
        if word in allowed and not is_a_name and (scan.words[at - 1], word) != ("in", "use"):
            yield at + 1, word

    return read
