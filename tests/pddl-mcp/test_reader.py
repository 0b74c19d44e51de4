"""The local reader, without a server: what it reads, and above all what it will not."""

from contextlib import suppress
from itertools import pairwise
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pddl_mcp.templates import TEMPLATES
from pddl_mcp.words.interpret import READERS, interpret

seeded = settings(derandomize=True, database=None, max_examples=12, deadline=None)
randoms = st.randoms(use_true_random=True)

NUMBERS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
CITY = "City c1 has locations l1 and l2. Truck t1 is at l1. Packages p1 and p2 are at l2. "
BOXES = "Robot r1 is in the hall. Boxes b1 and b2 are in the hall. "
BOAT = "A ferryman must get a cat, a mouse and a cheese over the river. "


def read(text):
    meaning = interpret(text)
    assert not meaning.faults, (text, [str(fault) for fault in meaning.faults])
    return meaning.template.name, meaning.template.check(meaning.reading.facts).model_dump()


def listed(names):
    return f"{', '.join(names[:-1])} and {names[-1]}" if names[1:] else names[0]


def number(n, random):
    return random.choice([str(n), NUMBERS[n]])


def towers(blocks, random):
    order = random.sample(blocks, len(blocks))
    below = ["table", *order]
    return {
        x: on if random.random() < 0.6 else "table" for x, on in zip(order, below, strict=False)
    }


def tell_blocks(random):
    blocks = random.sample("bcdefghjk", random.randint(2, 7))
    start, goal = towers(blocks, random), towers(blocks, random)

    def told(supports, forms):
        def name(x):
            return "the table" if x == "table" else random.choice(["block ", ""]) + x.upper()

        return [random.choice(forms).format(name(x), name(on)) for x, on in supports.items()]

    starts = ["{} is on {}", "{} rests on {}", "initially, {} sits on {}", "{} starts on top of {}"]
    goals = ["put {} on {}", "{} should be on {}", "{} must end up atop {}", "place {} onto {}"]
    sentences = told(start, starts) + told(goal, goals)
    return "blocks", {"start": start, "goal": goal}, sentences


def tell_delivery(random):
    places = random.sample(["lab", "office", "garage", "attic", "vault", "patio"], 4)
    items = {f"p{n}": random.choice(places) for n in range(random.randint(1, 3))}
    goal = {item: random.choice(places) for item in items}
    home, capacity = random.choice(places), random.randint(1, 3)
    doors = list(pairwise(places))
    are = ["parcel {} is in the {}", "parcel {} starts at the {}", "in the {1} there is parcel {0}"]
    go = ["deliver {} to the {}", "{} must be taken to the {}", "{} should end up in the {}"]
    join = ["the {} connects to the {}", "there is a door between the {} and the {}"]
    carry = ["r1 can carry {} parcels at a time", "r1 has a capacity of {}"]
    sentences = [
        random.choice(["robot r1 is in the {}", "robot r1 begins at the {}"]).format(home),
        random.choice(carry).format(number(capacity, random)),
        *(random.choice(are).format(*each) for each in items.items()),
        *(random.choice(go).format(*each) for each in goal.items()),
        *(random.choice(join).format(*each) for each in doors),
    ]
    facts = {"robots": {"r1": home}, "items": items, "goal": goal, "doors": doors}
    return "delivery", facts | {"capacity": {"r1": capacity}}, sentences


def tell_logistics(random):
    cities = {f"c{n}": [f"a{n}", f"l{n}"] for n in range(random.randint(2, 3))}
    places = [place for pair in cities.values() for place in pair]
    trucks = {f"t{city[1]}": random.choice(pair) for city, pair in cities.items()}
    packages = {f"k{n}": random.choice(places) for n in range(random.randint(1, 3))}
    goal = {package: random.choice(places) for package in packages}
    has = ["city {} contains airport {} and location {}", "airport {1} and {2} are in city {0}"]
    at = ["{} {} is at {}", "{} {} is located at {}", "{} {} starts at {}"]
    sentences = [
        *(random.choice(has).format(city, *pair) for city, pair in cities.items()),
        *(random.choice(at).format("truck", *each) for each in trucks.items()),
        *(random.choice(at).format("package", *each) for each in packages.items()),
        random.choice(at).format("airplane", "z1", "a0"),
        *(random.choice(["ship {} to {}", "{} must reach {}"]).format(*g) for g in goal.items()),
    ]
    facts = {"cities": cities, "trucks": trucks, "packages": packages, "goal": goal}
    return "logistics", facts | {"airplanes": {"z1": "a0"}}, sentences


def tell_river(random):
    items = random.sample(["otter", "trout", "heron", "frog", "lettuce"], random.randint(2, 5))
    conflicts = list(pairwise(items))[: random.randint(1, 3)]
    capacity = random.randint(1, 3)
    cross = ["a woman must ferry {} across the river", "get {} to the other side of the river"]
    eat = ["the {} would eat the {}", "the {} cannot be left alone with the {}"]
    boat = ["the boat holds the woman and {} items", "she can take at most {} items at a time"]
    sentences = [
        random.choice(cross).format(listed([f"the {item}" for item in items])),
        random.choice(boat).format(number(capacity, random)),
        *(random.choice(eat).format(*pair) for pair in conflicts),
    ]
    return "river", {"items": items, "conflicts": conflicts, "capacity": capacity}, sentences


def tell_hanoi(random):
    disks, (start, goal) = random.randint(2, 9), random.sample("abc", 2)
    sentences = [
        f"there are {number(disks, random)} {random.choice(['disks', 'discs'])} on peg {start}",
        random.choice(["move the tower to peg {}", "the disks must end up on rod {}"]).format(goal),
    ]
    return "hanoi", {"disks": disks, "start": start, "goal": goal}, sentences


def tell_jugs(random):
    sizes = random.sample(range(2, 10), 2)
    target = random.randint(1, max(sizes))
    have = ["I have a {} litre jug and a {} litre jug", "there are buckets of {} and {} litres"]
    want = ["measure exactly {} litres", "how can I get {} litres of water"]
    sentences = [
        random.choice(have).format(*(number(size, random) for size in sizes)),
        random.choice(want).format(number(target, random)),
    ]
    return "jugs", {"jugs": {f"jug-{size}": size for size in sizes}, "target": target}, sentences


def tell_steps(random):
    steps = random.sample(["sand", "prime", "paint", "varnish", "polish"], random.randint(2, 5))
    needs = {step: random.choice(steps[:n]) for n, step in enumerate(steps) if n}
    forms = ["{} requires {}", "{} depends on {}", "{1} must come before {0}"]
    sentences = [
        f"the tasks are {listed(steps)}",
        f"finish {steps[-1]}",
        *(random.choice(forms).format(*pair) for pair in needs.items()),
    ]
    plain = {"gives": [], "uses_up": [], "cost": 1}
    facts = {step: {"needs": [needs[step]] if step in needs else [], **plain} for step in steps}
    return "steps", {"steps": facts, "goal": steps[-1:]}, sentences


TELLERS = [
    tell_blocks,
    tell_delivery,
    tell_logistics,
    tell_river,
    tell_hanoi,
    tell_jugs,
    tell_steps,
]
UNKNOWN = [
    "the floor is wet",
    "it must be done by Friday",
    "nobody may see it",
    "use the lift",
    "the battery is nearly flat",
    "do not wake the baby",
    "undo it all afterwards",
    "keep the cost under 3 euros",
    "except on Sundays",
    "不许出声",
]


def as_text(sentences, random):
    stop = random.choice([". ", ".\n", ".\r\n", "! "])
    shuffled = random.sample(sentences, len(sentences))
    return "".join(sentence[0].upper() + sentence[1:] + stop for sentence in shuffled)


def unordered(value):
    if isinstance(value, dict):
        return {key: unordered(each) for key, each in value.items()}
    return sorted(value) if isinstance(value, list) else value


@pytest.mark.parametrize("tell", TELLERS)
@seeded
@given(randoms)
def test_facts_told_in_varied_words_and_orders_read_back_the_same(tell, random):
    template, facts, sentences = tell(random)
    name, found = read(as_text(sentences, random))
    assert name == template
    assert unordered({key: found[key] for key in facts}) == unordered(facts)


def merged(sentences, random):
    """Shuffled, and run together in the ways that people type."""
    joints = [". ", ". ", ", ", " and ", ", and ", "; ", "\n", "\n- ", "\r\n* "]
    shuffled = random.sample(sentences, len(sentences))
    return "".join(sentence + random.choice(joints) for sentence in shuffled[:-1]) + shuffled[-1]


@pytest.mark.parametrize("tell", TELLERS)
def test_facts_told_in_merged_sentences_read_back_the_same_or_are_refused(tell):
    random, times_read = Random(0), 0
    for _ in range(30):
        template, facts, sentences = tell(random)
        meaning = interpret(text := merged(sentences, random))
        if not meaning.faults:
            found = meaning.template.check(meaning.reading.facts).model_dump()
            assert meaning.template.name == template, text
            assert unordered({key: found[key] for key in facts}) == unordered(facts), text
            times_read += 1
    assert times_read >= 10


@pytest.mark.parametrize("tell", TELLERS)
@seeded
@given(randoms)
def test_a_refusal_keeps_the_template_and_facts_of_the_other_sentences(tell, random):
    template, _, sentences = tell(random)
    remark = random.choice(["the robot in the hall is slow", "blocks of flats line the river"])
    plain, meaning = (
        interpret(". ".join(each) + ".") for each in (sentences, [*sentences, remark])
    )
    assert meaning.faults
    assert (meaning.template.name, meaning.reading.facts) == (template, plain.reading.facts)
    assert meaning.ignored == [f"{remark}."]


@pytest.mark.parametrize("tell", TELLERS)
@seeded
@given(randoms)
def test_a_request_with_an_unknown_clause_is_refused(tell, random):
    sentences, clause = tell(random)[2], random.choice(UNKNOWN)
    if joint := random.choice(["", ", and ", ", but ", "; "]):
        sentences[random.randrange(len(sentences))] += joint + clause
    else:
        sentences.append(clause)
    assert interpret(as_text(sentences, random)).faults


@pytest.mark.parametrize("tell", TELLERS)
@seeded
@given(randoms)
def test_a_denial_is_never_read_as_the_fact(tell, random):
    sentences = tell(random)[2]
    words = sentences.pop(random.randrange(len(sentences))).split()
    words.insert(random.randrange(len(words)), random.choice(["not", "never"]))
    assert interpret(as_text([*sentences, " ".join(words)], random)).faults


@settings(seeded, max_examples=150)
@given(randoms)
def test_jumbled_words_never_crash_the_reader(random):
    sentences = [each for _ in range(2) for each in random.choice(TELLERS)(random)[2]]
    extra = ["it", "them", "which", "then", "(", ")", ":", ",", ".", "with", "and", "all", "\n"]
    words = " . ".join(sentences).split()[: random.randint(1, 40)]
    for _ in range(random.randint(1, 8)):
        words.insert(random.randrange(len(words) + 1), random.choice(extra + words))
        with suppress(IndexError):
            del words[random.randrange(2 * len(words))]
    meaning = interpret(" ".join(words) or "?")
    assert meaning.faults or meaning.template.check(meaning.reading.facts)


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        (
            "Bay1 connects to bay2, bay2 to bay3, and bay3 to bay4. Move r1 from bay1 to bay4.",
            {"doors": [("bay1", "bay2"), ("bay2", "bay3"), ("bay3", "bay4")]},
        ),
        (
            "The goal is to have X on Y. X is on the table. Y is on X.",
            {"start": {"x": "table", "y": "x"}, "goal": {"x": "y"}},
        ),
        (
            "Blocks X and Y are on the table. Z is on X. Move the blocks so they are on the table.",
            {"goal": dict.fromkeys("xyz", "table")},
        ),
        (
            "X is on Y, Y is on Z and Z is on the table. Put X and Y on the table, each "
            "standing alone.",
            {"goal": {"x": "table", "y": "table"}},
        ),
        (
            "\ufeffSTART:\r\n- X on Y\r\n- Y on the table\r\nGOAL:\r\n- Y on X\r\n",
            {"start": {"x": "y", "y": "table"}, "goal": {"y": "x"}},
        ),
        ("Send robot R9 from Room 1 to\nroom two, avoiding room3.", {"goal": {"r9": "room-2"}}),
        (
            BOXES + "Take them to the café, then return.",
            {"goal": {"b1": "cafe", "b2": "cafe", "r1": "hall"}},
        ),
        (
            "Make a tower of X, Y, Z from top to bottom.",
            {"goal": {"x": "y", "y": "z", "z": "table"}},
        ),
        ("towers of hanoi w/ 4 discs pls, fewest moves?", {"disks": 4}),
        ("Test needs build. Lint needs build. What order?", {"goal": ["test", "lint", "build"]}),
        ("Test needs build. Lint needs build. I want lint. What order?", {"goal": ["lint"]}),
        (
            "I have two 5 litre jugs and a 3 litre jug. Measure 4 litres.",
            {"jugs": {"jug-5": 5, "jug-5-2": 5, "jug-3": 3}},
        ),
        (
            "I have a full 10L jug and empty 7L and 3L jugs, no tap. Split it in half.",
            {"start": {"jug-10": 10}, "goal": {"jug-10": 5, "jug-7": 5}},
        ),
        ("机器人r5把包裹p2从车间送到商店", {"items": {"p2": "place1"}, "goal": {"p2": "place2"}}),
        ("方块X在方块Y上。把Y叠在X上。", {"start": {"x": "y", "y": "table"}, "goal": {"y": "x"}}),
        ("农夫带着狼、羊、白菜过河", {"items": ["wolf", "goat", "cabbage"], "capacity": 1}),
    ],
)
def test_the_reader_keeps_to_what_is_said(text, facts):
    found = read(text)[1]
    assert {key: found[key] for key in facts} == facts


@pytest.mark.parametrize(
    "text",
    [
        "Move r1 from the hall to the lab and back.",
        "Move r1 from the hall to the lab via the office.",
        "Move r1 from the hall to the lab tomorrow.",
        "Move r1 from the hall to the nearest exit.",
        "Move r1 from the hall to the lab, then to the office.",
        "Robot r1 moved from the hall to the lab.",
        "Move the meeting from Monday to Tuesday.",
        "Robot r1 is in the hall. A guard is in the lab. Move r1 to the lab.",
        BOXES + "Deliver b1 to the lab first, and b2 to the shop.",
        BOXES + "Deliver b1 and b2 to the lab separately.",
        BOXES + "Go to the lab. Deliver b1 to the shop.",
        BOXES + "Deliver b1 to the lab, and box b2.",
        CITY + "Move p1 to l1 by plane.",
        CITY + "Move p1 to l1, and so on.",
        CITY + "Move p1 to l1. Move all packages to their destinations.",
        CITY + "Move p1 to l1. The trucks must be at their starting positions.",
        CITY + "Each truck handles one package. Move p1 to l1.",
        CITY + "The packages are in the trucks. Move p1 to l1.",
        "Put X on Y or on Z.",
        "Blocks X, Y and Z are on the table. Put X on Y. The blocks form a single tower.",
        "Block X is on Y. Put X on the table in 1 move.",
        "Put the vase on the piano.",
        BOAT + "The boat holds two.",
        BOAT + "The boat holds one item. Take the mouse across first.",
        "Measure 4 litres with a 3 gallon jug and a 5 litre jug.",
        "With a 3 litre jug and a 5 litre jug, measure 4 litres, then 2 litres.",
        "I have a full 8L jug and empty 5L and 6L jugs, no tap. Split it in half.",
        "I have a full 9L jug and empty 5L and 3L jugs, no tap. Split it in half.",
        "Move r1 from the hall to the lab w/o the box.",
        "Solve the Tower of Hanoi with -3 disks.",
    ],
)
def test_what_the_facts_cannot_hold_is_refused(text):
    assert interpret(text).faults


PAIR = "X is on Y. Z is on the table. "
FULL_BLOCKS = "X is on Y. Y is on the table. {} The goal is to have X on the table and Y on X. {}"
FULL_CITIES = (
    "City c1 has location l1 and airport a1. City c2 has airport a2. Truck t1 and packages p1 and "
    "p2 are at l1. Airplane z1 is at a2. {} The goal is to have p1 at a2. {}"
)


@pytest.mark.parametrize(
    ("frame", "before", "after"),
    [
        (FULL_BLOCKS, "The blocks form a small tower.", "Plan your moves to reach this layout."),
        (FULL_BLOCKS, "You have an arm that can hold one block at a time.", "Good luck!"),
        (FULL_CITIES, "The packages are in a city.", "Let us achieve this goal."),
        (FULL_CITIES, "Each city has an airport.", "Use the trucks and the plane for this task."),
    ],
)
def test_small_talk_changes_no_fact(frame, before, after):
    assert read(frame.format(before, after)) == read(frame.format("", ""))


@pytest.mark.parametrize("name", TEMPLATES)
def test_a_refusal_shows_a_wording_that_is_read(name):
    sample = READERS[name].sample
    assert read(sample)[0] == name
    assert sample in interpret(f"{sample} Whistle loudly on Fridays.").faults[0].hint


def test_the_forms_of_a_word_name_one_step():
    steps = read("Ship needs packing. Pack needs picks. Get to shipping.")[1]["steps"]
    assert (steps["ship"]["needs"], steps["pack"]["needs"]) == (["pack"], ["picks"])


@pytest.mark.parametrize(
    ("frame", "remark"),
    [
        *(
            (FULL_BLOCKS, remark)
            for remark in [
                "Stacked blocks move together.",
                "Each block is moved once.",
                "The table is small.",
                "The arm is holding a block.",
                "Then build a second tower.",
                "Use a single move.",
                "Use a specific sequence of moves.",
                "Find all the solutions.",
                "Which block is on top?",
                "The arm is in use.",
                "The table has a specific number of positions.",
                "Move the blocks in pairs.",
                "Solve the puzzle with two stacks.",
            ]
        ),
        *(
            (FULL_CITIES, remark)
            for remark in [
                "The cities are connected.",
                "All locations are airports.",
                "Trucks operate across cities.",
                "Packages are transported individually.",
                "Use all the vehicles.",
                "Each city has a truck.",
                "In each city, there are two airports.",
                "The trucks are at the airports.",
                "The packages are kept in trucks.",
                "It is in use.",
                "The airplane is necessary.",
                "The solution must include the airplane.",
                "Make a plan with the airplane.",
                "Move the packages within their cities.",
                "The vehicles must end at their starting positions.",
            ]
        ),
    ],
)
def test_a_rule_made_of_harmless_words_is_not_small_talk(frame, remark):
    assert interpret(frame.format(remark, "")).faults
    assert interpret(frame.format("", remark)).faults


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (PAIR + "Put Y on Z. X must stay on Y.", "x is to stay"),
        (PAIR + "Put Y on Z. X has to remain on Y.", "x is to stay"),
        (PAIR + "Put Y on Z. Leave X on Y.", "x is to stay"),
        (PAIR + "Put Y on Z. X should remain where it is.", "x is to stay"),
        (PAIR + "Put Z above Y.", "higher up"),
        (PAIR + "Clear Y, then put Z on Y.", "cleared and covered"),
        ("X is on Y. Reverse the tower. Then reverse it.", "one after another"),
        ("X is on Y. Z is on W. Unstack the tower.", "several towers"),
        (
            "X, Y and Z are on the table. Put X on Y. Keep Y on the table. Put Z on top.",
            "on y already",
        ),
        (CITY + "Ship p1 to l1. Truck t1 must stay at l1.", "stay put"),
        (CITY + "Ship p1 and p2 to l1 separately.", "order or manner"),
        (PAIR + "Stack all the blocks so that Y is on X.", "where z goes"),
        (PAIR + "I want X at the bottom of the tower.", "to be a base"),
        (PAIR + "Put Y on Z. Only Y should be clear.", "other blocks"),
        (BOXES + "The key is in the lab. Get the key, then go to the shop.", "where to take key"),
        (BOXES + "The hall connects to the lab. Go to the laboratory.", "Where is laboratory"),
        (BOXES + "You can go from the lab to the hall. Go to the lab.", "also go back"),
        (BOXES + "Go to the unreachable room.", "unreachable"),
        (BOAT + "The boat holds one item. The cat is on the right bank.", "on one bank"),
        (BOAT + "The boat holds one item. Only the boy can row.", "Only one may row"),
        ("Solve the wolf, goat and cabbage puzzle. The wolf also eats the cabbage.", "hold too"),
        ("There are 3 disks on peg A. Move the disk to peg C.", "whole tower"),
        ("Ship needs approval. Approve needs review. Get to ship.", "approval and approve"),
        (BOXES + "The corridor links the hall and the lab. Go to the lab.", "place of its own"),
        (PAIR + "I want Y at the bottom and Z on top.", "where x goes"),
        (BOXES + "A cup is in the lab. A cup is in the lab. Take the cups to the hall.", "one cup"),
        ("With jugs of 4 and 7 litres, measure 9 litres.", "No one jug"),
        ("The steps are sand, prime and paint. Get to paint.", "which steps need which"),
    ],
)
def test_words_that_mean_more_than_an_end_state_are_refused(text, cause):
    assert cause in " ".join(map(str, interpret(text).faults))


@pytest.mark.parametrize(
    ("text", "key", "value"),
    [
        (PAIR + "Put Z on X. X must stay on Y.", "goal", {"z": "x", "x": "y"}),
        (PAIR + "Put Z above X.", "goal", {"z": "x"}),
        (PAIR + "Put Z under X.", "goal", {"x": "z"}),
        (PAIR + "Put Y on the table. X must stay on Y.", "fixed", ["x"]),
        ("The hand is holding Z. X is on the table. Put Z on X.", "held", "z"),
        ("X is on Y. Swap X and Y.", "goal", {"x": "table", "y": "x"}),
        ("Rearrange the blocks. X is on Y. Put Z on X.", "goal", {"z": "x"}),
        (
            "W is on the table, topped by X, which supports Y. Put W on Y.",
            "start",
            {"w": "table", "x": "w", "y": "x"},
        ),
        (CITY + "Move all packages except p2 to l1.", "goal", {"p1": "l1"}),
        (BOXES + "You can go from the hall to the lab. Go to the lab.", "goal", {"r1": "lab"}),
        ("With jugs of 1 and 7 litres, get 5 litres into one jug.", "target", 5),
        ("X is on Y. Unstack the tower.", "goal", {"x": "table", "y": "table"}),
        (CITY + "Ship p1 to l1. Truck t1 should end at l2.", "goal", {"p1": "l1", "t1": "l2"}),
        (CITY + "Ship p1 to l1 and return the truck to l2.", "goal", {"p1": "l1", "t1": "l2"}),
        ("把方块X放在方块Y下面。", "goal", {"y": "x"}),
        ("方块X在方块Y的下面。把方块X放在方块Y上。", "start", {"y": "x", "x": "table"}),
        (BOAT + "The boat holds three, including the ferryman.", "capacity", 2),
        (
            "With jugs of 4 and 7 litres, measure 1 litre without pouring any water away.",
            "can_empty",
            False,
        ),
    ],
)
def test_a_qualified_request_keeps_its_meaning(text, key, value):
    assert read(text)[1][key] == value


@pytest.mark.parametrize(
    ("text", "code", "named"),
    [
        (
            "r1 is in the hall. r1 is in the lab. Move r1 to the shop.",
            "contradiction",
            "hall and lab",
        ),
        ("Block X is on Z. Block Y is on Z. Put Z on X.", "contradiction", "x and y"),
        ("There are 3 blocks. Put X on Y.", "contradiction", "3 blocks"),
        ("Robot r1 is in the hall. Bring parcel p1 to the lab.", "missing_fact", "where p1 starts"),
        (BOAT + "The cat eats the mouse.", "missing_fact", "how many items"),
    ],
)
def test_a_contradictory_or_missing_fact_is_named(text, code, named):
    assert [fault.code for fault in interpret(text).faults if named in fault.message] == [code]
