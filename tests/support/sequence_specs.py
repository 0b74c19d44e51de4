"""Small random SEQUENCE specs, and their best score by trying every order."""

import json
import random
from itertools import combinations, permutations, product

from solver_mcp.primitives.clock import Pauses
from solver_mcp.score import score
from solver_mcp.spec import read_spec

TRAVELS = [
    "abs(a.attrs.x - b.attrs.x)",
    "abs(a.attrs.x - b.attrs.x) * value.attrs.pace",
    "tables.road[a.attrs.site][b.attrs.site]",
    "tables.road[a.attrs.site][b.attrs.site]",
    "if(a.index == null || b.index == null, 0, if(a.attrs.kind == b.attrs.kind, 0, 3))",
    "abs(a.attrs.x - b.attrs.x) / 4",
    "hypot(a.attrs.x - b.attrs.x, 1)",
    "if(a.end > 6, 2, 1)",
]
DURATIONS = [
    "entity.attrs.work",
    "entity.attrs.work",
    "entity.attrs.work * value.attrs.pace",
    "entity.attrs.on[value.id]",
    "entity.attrs.work + entity.index",
    "if(entity.start >= 5, 3, 1)",
]
FIRST_OF_A_PAIR = "b.attrs.after == a.id"
HARD = [
    {"type": "require", "when": "entity.start <= entity.attrs.due"},
    {"type": "require", "when": "entity.attrs.due >= entity.end"},
    {"type": "forbid", "when": "entity.start - entity.attrs.due > 0"},
    {"type": "forbid", "when": "entity.end >= entity.attrs.due"},
    {"type": "require", "when": "value.end <= value.attrs.home"},
    {"type": "require", "when": "value.end - value.start < 14"},
    {"type": "require", "when": "entity.start >= entity.attrs.open"},
    {"type": "require", "when": "entity.start <= 4 || entity.start >= 7"},
    {"type": "forbid", "when": "entity.previous.attrs.kind == entity.attrs.kind"},
    {"type": "require", "when": "entity.next == null", "filter": "entity.attrs.kind == 'p'"},
    {"type": "require", "when": "entity.index <= 1", "filter": "entity.attrs.load > 2"},
    {"type": "forbid", "when": "entity.attrs.load > value.attrs.room - 3"},
    {
        "type": "group_sum",
        "groupBy": "value.id",
        "sumExpr": "entity.attrs.load",
        "max": "value.attrs.room",
    },
    {"type": "cardinality", "min": 1, "max": 3},
    {
        "type": "running_sum",
        "preload": "entity.attrs.load",
        "sumExpr": "entity.attrs.take - entity.attrs.load",
        "max": "value.attrs.room",
    },
    {"type": "running_sum", "sumExpr": "entity.attrs.take - 1", "min": 0, "max": 3},
    {
        "type": "running_sum",
        "sumExpr": "entity.attrs.load",
        "max": 4,
        "filter": "entity.attrs.kind == 'p'",
    },
    {"type": "precedence", "pairFilter": FIRST_OF_A_PAIR},
    {"type": "precedence", "pairFilter": FIRST_OF_A_PAIR, "gap": "a.attrs.take"},
    {"type": "precedence", "pairFilter": FIRST_OF_A_PAIR, "gap": "-2"},
    {"type": "precedence", "pairFilter": FIRST_OF_A_PAIR, "sameValue": True},
    {"type": "precedence", "pairFilter": "a.attrs.load < b.attrs.load && a.value.id == b.value.id"},
    {
        "type": "pair_rule",
        "pairFilter": "a.attrs.kind == b.attrs.kind",
        "forbid": "overlap(a.start, a.end, b.start, b.end) > 0",
    },
    {"type": "pair_rule", "pairFilter": FIRST_OF_A_PAIR, "forbid": "a.value.id == b.value.id"},
    {"type": "group_sum", "groupBy": "value.id", "sumExpr": "entity.end - entity.start", "max": 6},
    {"type": "all_different", "expr": "entity.start"},
]
SOFT = [
    {"type": "travel"},
    {"type": "travel"},
    {"type": "travel", "expr": "abs(a.attrs.x - b.attrs.x) * value.attrs.pace"},
    {"type": "travel", "filter": "entity.attrs.kind == 'p'"},
    {"type": "makespan"},
    {"type": "makespan"},
    {"type": "makespan", "filter": "entity.attrs.kind == 'p'"},
    {"type": "objective", "expr": "max(0, entity.end - entity.attrs.due) * entity.attrs.load"},
    {"type": "objective", "expr": "entity.end"},
    {"type": "objective", "expr": "abs(entity.end - entity.attrs.due)"},
    {"type": "objective", "expr": "max(0, entity.attrs.due - entity.start)"},
    {"type": "objective", "expr": "entity.start", "direction": "maximize"},
    {"type": "objective", "expr": "entity.index * entity.attrs.load"},
    {"type": "objective", "expr": "entity.end * entity.end / 10"},
    {"type": "objective", "expr": "floor(entity.start / 4) + entity.end % 3"},
    {
        "type": "objective",
        "expr": "if(entity.previous == null, 0, entity.start - entity.previous.end)",
    },
    {"type": "objective", "expr": "entity.attrs.load * value.attrs.pace"},
    {"type": "forbid", "when": "entity.end > entity.attrs.due"},
    {"type": "used_values", "amount": "value.attrs.room"},
    {"type": "balance", "groupBy": "value.id"},
    {"type": "balance", "groupBy": "value.id", "expr": "entity.end - entity.start"},
    {
        "type": "running_sum",
        "sumExpr": "entity.attrs.take - entity.attrs.load",
        "min": -2,
        "max": 1,
    },
    {"type": "precedence", "pairFilter": FIRST_OF_A_PAIR, "gap": "1"},
    {"type": "precedence", "pairFilter": FIRST_OF_A_PAIR, "sameValue": True},
    {"type": "pair_rule", "pairFilter": FIRST_OF_A_PAIR, "amount": "abs(a.start - b.start)"},
    {"type": "group_count", "groupBy": "floor(entity.start / 3)", "max": 1},
]
RARE_RULES = [
    {"type": "require", "when": "entity.end <= entity.attrs.due - 3"},
    {"type": "require", "when": "entity.start == 0 || entity.start > 1"},
    {"type": "require", "when": "entity.next == null || entity.next.start - entity.end <= 2"},
    {"type": "require", "when": "entity.start >= 2", "filter": "entity.attrs.after != null"},
    {"type": "forbid", "when": "entity.end / value.attrs.pace > 5"},
    {"type": "forbid", "when": "sqrt(entity.end) > 3"},
    {"type": "travel", "level": "HARD", "expr": "max(0, b.attrs.x - a.attrs.x - 2)"},
    {"type": "travel", "expr": "b.start - a.end + if(b.index == null, 0, b.index)"},
    {"type": "objective", "expr": "value.end - entity.end"},
    {"type": "objective", "expr": "(entity.start - 4) % 3 + round(entity.end / 3)"},
    {"type": "objective", "expr": "min(entity.end, 5) * (entity.attrs.take - 1)"},
    {"type": "objective", "expr": "if(entity.end > entity.attrs.due, 10, entity.attrs.take)"},
    {"type": "objective", "expr": "sqrt(entity.attrs.load) * entity.end"},
    {"type": "makespan", "filter": "value.attrs.pace == 1"},
    {"type": "objective", "expr": "[3, 0, 1, 5][min(3, floor(abs(entity.start) / 3))]"},
    {"type": "makespan", "filter": "entity.start > 2"},
    {"type": "used_values", "filter": "entity.end > 4"},
    {"type": "cardinality", "max": 1, "filter": "entity.start < 3"},
    {"type": "running_sum", "sumExpr": "entity.attrs.work", "max": 2.25},
    {"type": "running_sum", "sumExpr": "entity.end - entity.start - 1", "min": 0},
    {"type": "precedence", "pairFilter": "a.attrs.load > b.attrs.load", "gap": "value.attrs.pace"},
]
RARE_TIMES = [
    {"start": "value.attrs.begin - 2"},
    {"start": "-5", "earliest": "entity.attrs.open - 6"},
    {"earliest": "if(entity.previous == null, null, entity.previous.start + 3)"},
    {"duration": "if(entity.next == null, 4, entity.attrs.work)"},
    {"duration": "entity.attrs.work + abs(entity.start) / 2"},
    {"duration": "sqrt(entity.attrs.work)"},
    {"duration": "0", "travel": "0"},
    {"duration": "entity.attrs.take", "travel": "0"},
    {"travel": "haversine(a.attrs.x / 100, 0, b.attrs.x / 100, 0.01)"},
]
SHOP_RULES = [
    {"type": "forbid", "when": "entity.attrs.load > value.attrs.room - 3"},
    *(x for x in HARD if x["type"] == "precedence"),
]
FLEET_RULES = [
    *HARD[:6],  # the deadlines
    *(x for x in HARD if x.get("max") in ("value.attrs.room", 4)),
    SHOP_RULES[0],
    {"type": "precedence", "pairFilter": "a.attrs.to == b.id", "sameValue": True},
    {"type": "running_sum", "sumExpr": "entity.attrs.moves", "max": 4},
    {"type": "used_values", "amount": "value.attrs.room"},
    {"type": "objective", "expr": "entity.attrs.load * value.attrs.pace"},
    {"type": "travel", "expr": "abs(a.attrs.x - b.attrs.x) * value.attrs.pace", "weight": 0.5},
    {"type": "makespan"},
]


def random_spec(seed, most_entities=4):
    rng = random.Random(seed)
    names = [f"e{index}" for index in range(rng.randint(2, most_entities))]
    owners = [f"v{index}" for index in range(rng.choice([1, 2, 2, 3]))]
    twin = rng.random() < 0.4 and _value(rng)
    spec = {
        "archetype": "SEQUENCE",
        "entities": [{"id": name, "attrs": _entity(rng, name, names, owners)} for name in names],
        "values": [{"id": name, "attrs": twin or _value(rng)} for name in owners],
        "tables": {"road": [[_road(rng) for _ in range(4)] for _ in range(4)]},
        "sequence": {"closed": rng.random() < 0.5},
    }
    for key, options, chance in (
        ("travel", TRAVELS, 0.7),
        ("duration", DURATIONS, 0.8),
        ("earliest", ["entity.attrs.open"], 0.4),
        ("start", ["value.attrs.begin"], 0.3),
    ):
        if rng.random() < chance:
            spec["sequence"][key] = rng.choice(options)
    rules = rng.sample(HARD, rng.choice([0, 1, 1, 2, 3]))
    for rule in rng.sample(SOFT, rng.randint(1, 2)):
        may_rise = rule["type"] not in ("objective", "balance") and rng.random() < 0.2
        level = "MEDIUM" if may_rise else "SOFT"
        rules.append(rule | {"level": level, "weight": rng.choice([1, 1, 2, 0.5])})
    if rng.random() < 0.25:
        spec["allowUnassigned"] = True
        level = rng.choice(["MEDIUM", "SOFT"])
        rules.append({"type": "unassigned", "amount": "2 * entity.attrs.load", "level": level})
    if rng.random() < 0.2:
        spec["entities"][0]["pinned"] = rng.choice(owners)
    return spec | {"constraints": [{"id": f"r{x}", **rule} for x, rule in enumerate(rules)]}


def intricate_spec(seed):
    """A random spec, with one more rule or field of time from the rarer kinds."""
    rng, spec = random.Random(f"intricate{seed}"), random_spec(seed)
    spec["constraints"].append({"id": "rare", **rng.choice(RARE_RULES)})
    spec["sequence"] |= rng.choice([{}] * len(RARE_TIMES) + RARE_TIMES)
    return spec


def classic_spec(seed):
    """A tour, a fleet or a shop, or something that only nearly is one."""
    rng, spec = random.Random(f"classic{seed}"), random_spec(seed, most_entities=5)
    if rng.random() < 0.3:
        spec["sequence"] |= {"travel": "0", "duration": rng.choice(DURATIONS[:4])}
        rules = [{"type": "makespan"}, *rng.sample(SHOP_RULES, rng.randint(0, 2))]
        spec["allowUnassigned"] = False
    else:
        spec["sequence"] |= {
            "travel": rng.choice(TRAVELS[:7]),
            "duration": rng.choice(DURATIONS[:4]),
        }
        rules = [{"type": "travel"}, *rng.sample(FLEET_RULES, rng.randint(0, 3))]
    if spec.get("allowUnassigned"):
        rules.append({"type": "unassigned", "amount": "2 * entity.attrs.load", "level": "SOFT"})
    for first, second in zip(spec["entities"][::2], spec["entities"][1::2], strict=False):
        first["attrs"] |= {"moves": first["attrs"]["load"], "to": second["id"]}
        second["attrs"] |= {"moves": -first["attrs"]["load"]}
    spec["entities"][-1]["attrs"].setdefault("moves", 0)
    return spec | {"constraints": [{"id": f"r{x}", **rule} for x, rule in enumerate(rules)]}


def _entity(rng, name, names, owners):
    return {
        "x": rng.randint(0, 5),
        "site": rng.randrange(4),
        "kind": rng.choice("pq"),
        "work": rng.choice([0, 1, 2, 3, 4, 1.5]),
        "on": {owner: rng.choice([None, 1, 2, 3, 5]) for owner in owners},
        "open": rng.randint(0, 6),
        "due": rng.randint(3, 16),
        "load": rng.randint(1, 4),
        "take": rng.randint(0, 3),
        "after": rng.choice([None, *(each for each in names if each != name)]),
    }


def _value(rng):
    return {
        "x": rng.randint(0, 5),
        "site": rng.randrange(4),
        "kind": "p",
        "pace": rng.choice([1, 2]),
        "room": rng.randint(4, 8),
        "begin": rng.randint(0, 3),
        "home": rng.randint(10, 22),
    }


def _road(rng):
    return rng.choice([None, 0, 1, 1, 2, 2, 3, 4, 5, 9])


def problem_of(spec):
    return read_spec(json.dumps(spec))


def every_arrangement(problem, some_absent=False):
    """Each as a dict of value index to entity indices."""
    data = problem.data
    free = range(len(data.values) + (data.allow_unassigned or some_absent))
    for values in product(*([pin] if pin >= 0 else free for pin in data.pin_index.tolist())):
        held = [[e for e, v in enumerate(values) if v == each] for each in range(len(data.values))]
        for lists in product(*map(permutations, held)):
            yield dict(enumerate(map(list, lists)))


def every_schedule(problem, some_absent=False):
    """Each arrangement, with each set of reloads, and each place for each break or none."""
    clock, names = problem.clock, list(problem.entity_index)
    due = [len(clock.breaks_of((None, value))) for value in problem.data.values]
    for lists in every_arrangement(problem, some_absent):
        later = [names[x] for stops in lists.values() for x in stops[1:] if clock.reloads]
        for reloads in (x for size in range(len(later) + 1) for x in combinations(later, size)):
            steps = [2 * sum(1 + (names[x] in reloads) for x in own) + 1 for own in lists.values()]
            places = (
                product(range(-1, x), repeat=y * (x > 1)) for x, y in zip(steps, due, strict=True)
            )
            for chosen in product(*places):
                yield problem.arrange(lists, Pauses(set(reloads), dict(enumerate(chosen))))


def best_penalties(problem):
    return min(score(problem, schedule).penalties for schedule in every_schedule(problem))


PER_TRIP = ["value.id", "entity.trip"]
DAY_RULES = [
    *HARD[:6],
    *FLEET_RULES[6:9],
    {"type": "group_sum", "groupBy": PER_TRIP, "sumExpr": "entity.attrs.load", "max": 5},
    {"type": "group_count", "groupBy": PER_TRIP, "min": 2, "level": "SOFT"},
    {"type": "require", "when": "entity.trip == 0", "filter": "entity.attrs.kind == 'p'"},
    {"type": "precedence", "pairFilter": FIRST_OF_A_PAIR, "gap": "a.attrs.take"},
    {"type": "precedence", "pairFilter": FIRST_OF_A_PAIR, "sameValue": True},
    {"type": "pair_rule", "pairFilter": FIRST_OF_A_PAIR, "forbid": "a.value.id == b.value.id"},
    {"type": "synchronize", "groupBy": "entity.attrs.crew", "level": "SOFT"},
    {"type": "used_values", "amount": "value.end - value.start"},
    {"type": "objective", "expr": "2 * max(0, entity.start - entity.attrs.due + 3)"},
    {"type": "balance", "groupBy": "value.id"},
    {"type": "makespan"},
]
DAY_FIELDS = {
    "windows": [
        "entity.attrs.hours",
        "[entity.attrs.open, entity.attrs.due + value.attrs.pace + 6]",
    ],
    "latestStart": ["value.attrs.begin + 5", "30"],
    "reload": [
        {},
        {"duration": "value.attrs.pace", "maxTrips": 2},
        {"release": "entity.attrs.open"},
    ],
    "breaks": ["value.attrs.rests", [{"duration": 2, "from": 4, "to": "6 + value.attrs.pace"}]],
}


def day_spec(seed):
    """A small fleet with some of windows, a free start, reloads, breaks and jobs for two."""
    rng = random.Random(f"day{seed}")
    spec = random_spec(seed, most_entities=3 + (seed % 4 == 0))
    fields = rng.sample([*DAY_FIELDS, "synchronize"], rng.choice([1, 2, 2, 3]))
    spec["values"] = spec["values"][: 1 if len(spec["entities"]) > 3 and "breaks" in fields else 2]
    spec["entities"][0].pop("pinned", None)
    spec["sequence"] |= {key: rng.choice(DAY_FIELDS[key]) for key in fields if key in DAY_FIELDS}
    spec["sequence"] |= {"travel": rng.choice(TRAVELS), "duration": rng.choice(DURATIONS[:3])}
    spec["sequence"]["closed"] |= "reload" in fields
    for index, attrs in enumerate(each["attrs"] for each in spec["entities"]):
        opens = attrs["open"]
        attrs["hours"] = rng.choice([None, [[opens, opens + 9]], [[opens, opens + 1], [12, 19]]])
        attrs["crew"] = "lift" if index < 2 else None
    for attrs in (each["attrs"] for each in spec["values"]):
        rests = [{"duration": 1, "from": 3, "to": 5}, {"duration": 3, "from": 9, "to": 12}]
        attrs["rests"] = rng.sample(rests, rng.randint(0, 1 + (len(spec["entities"]) < 3)))
    rules = [{"type": "travel"}, *rng.sample(DAY_RULES, rng.randint(0, 3))]
    if "latestStart" in fields and rng.random() < 0.5:
        rules.append({"type": "require", "when": "value.end - value.start <= 12"})
    if "reload" in fields:
        rules.append(DAY_RULES[9])
    if "synchronize" in fields:
        rules.append({"type": "synchronize", "groupBy": "entity.attrs.crew"})
    if spec.get("allowUnassigned"):
        rules.append({"type": "unassigned", "amount": "6 * entity.attrs.load", "level": "SOFT"})
    return spec | {"constraints": [{"id": f"r{x}", **rule} for x, rule in enumerate(rules)]}
