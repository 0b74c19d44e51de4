"""Requests that could be read as another question: each is read as meant, or refused."""

import pytest

from pddl_mcp.words.interpret import interpret

FOUR = "W, X, Y and Z are on the table. "
PAIR = "X is on Y. Y and Z are on the table. "
WHOLE = "X is on Y. Y is on the table. {} The goal is to have Y on X and X on the table."
BOXES = "Robot r1 is in the hall. Box b1 is in the lab. Box b2 is in the office. "
CITIES = (
    "City c1 has location l1 and airport a1. City c2 has location l2 and airport a2. Truck t1 is "
    "at l1. Truck t2 is at l2. Airplane z1 is at a1. Packages p1 and p2 are at l1. "
)
RIVER = "Get a fox, a hen and some corn over the river. The boat holds one item. "
JUGS = "I have a 3 litre jug and a 5 litre jug. "
STEPS = "The tasks are sand, prime and paint. Paint needs sand. "
SHARED_OUT = {"start": {"jug-8": 8}, "goal": {"jug-8": 4, "jug-5": 4}, "can_fill": False}

REFUSED = {
    # An order that cannot be kept
    FOUR + "First put X on Y. Then put Y on X.": "y cannot be put in place after x",
    FOUR + "Put X on Y. Finally, put Y on Z.": "y cannot be put in place after x",
    FOUR + "Put X on Y. Now put Y on Z.": "y cannot be put in place after x",
    FOUR + "Put X on Y. Put Y on X.": "one move after another",
    FOUR + "The goal is X on Y, then Y on X.": "one move after another",
    FOUR + "Put X on Y, but first put W on Z.": "in the order in which",
    FOUR + "Put X on Y at the end. Put W on Z.": "one move after another",
    PAIR + "Put Z on X. Reverse the tower.": "one after another",
    PAIR + "The goal is Y on X and then the initial state.": "one state after another",
    BOXES + "Deliver b1 to the shop, but first go to the office.": "stop on the way",
    BOXES + "Deliver b1 to the shop while going to the office.": "Only its end",
    BOXES + "Deliver b1 and b2 to the hall in that order.": "pairs 2 things",
    BOXES + "\n1. Deliver b2 to the shop\n2. Deliver b1 to the hall": "An order or manner",
    CITIES + "Ship p1 to l2. Finally ship p2 to a2.": "order or manner",
    STEPS + "Do everything and finish with prime.": "To come last",
    STEPS + "Prime comes directly after sand. Do everything.": "nothing comes between",
    PAIR + "First clear Y. Then put Z on the table.": "name each block",
    BOXES + "Take b1 to the shop and return. Take b2 to the hall.": "only at the end",
    BOXES + "Take b1 to the shop. Afterwards, do not enter the lab.": "whole plan",
    "Steps:\n1. mix\n2. bake\n3. ice\nIce comes after bake.": "numbers give an order",
    # A list, clause or pronoun that can attach in two ways
    "Two cities, north and south, contain these locations: mill and field1 in north, and dock "
    "and field2 in south. Field1 and field2 are airports. Truck t1 is at mill. Airplane a1 is at "
    "field1. Package p1 is at mill. Move p1 to field2.": "where the list ends",
    BOXES + "Take b1 to the shop, avoiding the office. Take b2 to the shop.": "every trip",
    BOXES + "Take b1 and b2 to the shop, which can hold only one box.": "Name the robot",
    "Test needs build, which needs fetch and takes 3 minutes.": "either of two steps",
    RIVER + "The fox eats the hen in the boat.": "left on a bank",
    JUGS + "Measure 4 litres using a 5 litre jug.": "one more jug",
    JUGS + "The goal is 4 litres in the big jug. The small jug is empty.": "should hold",
    "I have jugs of 1,500 ml and 400 ml. Measure 100 ml.": "1,500",
    # Two names for one thing
    "The robot is in the kitchn. The cup is in the kitchen. Take it to the lab.": "kitchn",
    "Deploy needs review. Reveiw needs build. Finish deploy.": "reveiw and review",
    "The robot is in the lab. The cup is in the laboratory. Take it to the shop.": "laboratory",
    "The robot is in the kitchn and the cup is in the kitchen. Take the cup to the lab.": "kitchn",
    "Robot r1 is in room1. room1 connects to room2. Go to rom2.": "rom and room",
    "The robot is in the store room. Take the cup from the storeroom to the lab.": "storeroom",
    # A word that says more than the facts would
    JUGS + "Get 4 litres altogether.": "all together",
    FOUR + "X should be above Z. Y should be above Z.": "seem to end on one",
    PAIR + "Build one tower with Y on Z.": "where x goes",
    PAIR + "Put Y on Z. Actually, put X on Z.": "Actually",
    BOXES + "Cup c1 is in the lab. Take all plates to the shop.": "No plate",
    BOXES + "Cup c1 is in the lab. Take b1 and c1 to the shop. r1 can carry one cup.": "only cups",
    BOXES + "Take b1 and b2 to the shop. Each gripper can hold one box.": "how many hands",
    BOXES + "Take b1 to the shop. The robot has a low battery.": "limit on the robot",
    BOXES + "There are some crates. Take everything to the shop.": "which crates",
    "The immobile robot is in the hall. Take box b1 from the lab to the shop.": "immobile",
    CITIES + "Drive p1 to l2.": "way of travel",
    "Get the missionaries and the cannibals over the river. The boat holds 2 items.": "cannibals",
    "Get a dog, a hen and some corn over the river. The boat holds one animal.": "take up room",
    RIVER + "The fox eats the hen. He must cross with the hen.": "rule for the way",
    STEPS + "Sand costs 3. Finish paint in the fewest steps.": "least cost",
    STEPS + "We have a deadline. Finish paint.": "No step needs deadline",
    "Bake needs flour. Bake gives bread. Get bread.": "neither a step",
    "Get a fox and a hen over the river, carrying exactly one item on each trip.": "upper limit",
    BOXES + "Take b1 to the shop. The robot can move up to 2 rooms.": "number of items",
    BOXES + "Take b1 to the shop. b1 must not enter the hall.": "only to the robot",
    BOXES + "Take b1 to the shop, and if possible take b2 to the hall.": "optional",
    PAIR + "Put Y on Z. Nothing must be placed on X.": "Only the end",
    # Small talk that is a rule
    WHOLE.format("You can pick up any block."): "any block",
    WHOLE.format("You can move several blocks."): "may be a rule",
    WHOLE.format("The robot can pick up towers."): "towers",
    PAIR + "Put Y on Z with as many moves as possible.": "as many",
    CITIES + "There is a truck at every location. Ship p1 to l2.": "bear it out",
    CITIES + "Each city has two trucks. Ship p1 to l2.": "bear it out",
    CITIES + "The airplane is in use. Ship p1 to l2.": "in use",
    CITIES + "There are connections between all locations. Ship p1 to l2.": "connections",
    # No goal, and no one job
    "Plants need water. Dogs need food.": "the goal",
    "Bus gives work. Taxi gives work. Bus needs ticket. We have ticket.": "the goal",
}

READ = {
    FOUR + "First put W on Z. Then put X on Y.": {"order": ["w", "x"]},
    FOUR + "Put X on Y, followed by W on Z.": {"order": ["x", "w"]},
    FOUR + "Put X on Y and W on Z, in that order.": {"order": ["x", "w"]},
    FOUR + "\n1. Put X on Y\n2. Put W on Z": {"order": ["x", "w"]},
    FOUR + "Put Y on Z, then put X on Y.": {"goal": {"y": "z", "x": "y"}, "order": []},
    "W is on X. Y is on Z. Put Y and then W on the table.": {"order": ["y", "w"]},
    FOUR + "Put X on Y. Put W on Z.": {"order": []},
    PAIR + "Y should stand alone.": {"goal": {"y": "table"}, "clear": ["y"]},
    CITIES + "Drive p1 to a1.": {"goal": {"p1": "a1"}},
    STEPS + "Finish paint, but sand is already done.": {"have": ["sand"], "goal": ["paint"]},
    JUGS + "The jugs are 3 and 5 litres. Get 1 litre.": {"jugs": {"jug-3": 3, "jug-5": 5}},
    "The pegs are A and B. Move 3 disks from A to B.": {"pegs": ["a", "b"]},
    # What people type first
    "hanoi 4 disks": {"disks": 4},
    "Jugs of 8, 5 and 3 litres. The largest is full. Split it into two equal parts.": SHARED_OUT,
    "I have a full 8L jug and two empty jugs of 5L and 3L. Split it into 4 and 4.": SHARED_OUT,
    "An 8 litre jug full of water, and empty 5 and 3 litre jugs. Measure 4 litres.": {
        "target": 4,
        "can_fill": False,
        "can_empty": False,
    },
    "- test needs build\n- deploy needs test": {"goal": ["test", "deploy", "build"]},
    "Steps:\n- build\n- test\n- ship\nTest needs build\nGoal: test": {"goal": ["test"]},
    "Jugs:\r\n+ 3 litres\r\n+ 5 litres\r\nTarget: 4 litres": {"jugs": {"jug-3": 3, "jug-5": 5}},
    "Robot: kitchen\nBox b1: hall\nGoal: b1 in office": {"items": {"b1": "hall"}},
    "Items:\n- fox\n- hen\nThe boat holds one item\nfox eats hen\nGet them over the river": {
        "conflicts": [("fox", "hen")]
    },
}


@pytest.mark.parametrize(("text", "cause"), REFUSED.items())
def test_a_request_with_no_single_reading_is_refused_for_its_cause(text, cause):
    assert cause in " ".join(map(str, interpret(text).faults))


@pytest.mark.parametrize(("text", "facts"), READ.items())
def test_a_request_is_read_as_meant(text, facts):
    meaning = interpret(text)
    assert not meaning.faults
    found = meaning.template.check(meaning.reading.facts).model_dump()
    assert {key: found[key] for key in facts} == facts


def test_a_remark_is_passed_over_only_where_the_facts_bear_it_out():
    remark, more = "Each city has two trucks. Ship p1 to l2.", "Truck t3 is at a1. "
    assert interpret(CITIES + more + remark).faults
    meaning = interpret(f"{CITIES}{more}Truck t4 is at a2. {remark}")
    assert (meaning.faults, meaning.ignored) == ([], ["Each city has two trucks."])


LEEDS = "Package p1 is at the depot in Leeds. Truck t1 is at the depot. The shop is also in Leeds. "


@pytest.mark.parametrize(
    ("text", "template"),
    [
        (LEEDS + "Deliver p1 to the shop.", "logistics"),
        (LEEDS + "Deliver p1 to the shop before noon.", "logistics"),
        ("Three missionaries and three cannibals want to cross a river.", "river"),
        (
            "Pour foundation, then build walls, then put on the roof. Wiring can happen any time "
            "after the walls, but not after the roof.",
            None,
        ),
    ],
)
def test_a_template_is_named_only_on_good_evidence(text, template):
    nearest = interpret(text).template
    assert (nearest and nearest.name) == template


def test_similar_names_that_both_recur_are_warned_of_unless_they_stand_together():
    text = "Paint needs sand. Paint costs 2. Print needs sand. Print costs 3."
    assert [each.code for each in interpret(text).warnings] == ["similar_names"]
    together = interpret(f"The steps are sand, paint and print. {text}")
    assert not [*together.faults, *together.warnings]


@pytest.mark.parametrize(
    ("text", "ignored"),
    [
        (PAIR + "The arm is empty. Put Y on Z, please.", []),
        ("Hi! " + WHOLE.format("The blocks form a tower."), ["Hi!", "The blocks form a tower."]),
        ("Goal:\n- X on Y\n- mind the cat\nStart:\n- Y on X", ["mind the cat"]),
    ],
)
def test_each_sentence_that_became_no_fact_is_listed(text, ignored):
    assert interpret(text).ignored == ignored
