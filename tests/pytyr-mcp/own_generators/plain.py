"""Takes no seed."""

import random

from wording import problem


def make_problem(size, *, scale=1):
    names = [f"s{number}" for number in range(size * scale)]
    return problem(names, [name for name in names if random.random() < 0.5])
