"""Does whatever `deed` says. Of n switches a random number is on, so n + 1 tasks are distinct."""

import os
import random
import signal
import sys
import time

from wording import problem


def make_problem(size: int = 3, deed: str = "", seed: int = 0) -> str:
    if deed == "print":
        print("chatter")
    elif deed == "dawdle":
        time.sleep(0.1)
    elif deed == "hang":
        time.sleep(600)
    elif deed == "swell":
        hoard = b"x" * (390 * 2**20)  # near the limit of 500 MB, but not past it
        time.sleep(len(hoard))
    elif deed == "die":
        os.kill(os.getpid(), signal.SIGKILL)
    elif deed == "exit":
        sys.exit(3)
    elif deed == "refuse" or (deed == "fussy" and seed % 2):
        raise ValueError("no such task")
    elif deed == "throw":
        raise KeyError("lost")
    elif deed in ("none", "number", "prose"):
        return {"none": None, "number": 7, "prose": "no PDDL"}[deed]
    chance = random.Random(seed)
    names = list({f"s{number}" for number in range(size)})  # in the order of their hashes
    return "; solution: press all\n" + problem(names, [n for n in names if chance.random() < 0.5])
