# SPDX-License-Identifier: MIT
import random
from itertools import permutations

EXAMPLE_CONFIG = {"num_rooms": 5}


def make_problem(num_rooms: int, door_chance: float = 0.4, seed: int = 0) -> str:
    """Light every room of a house whose doors open one way. Not every task has a plan."""
    if num_rooms < 1:
        raise ValueError("num_rooms must be at least 1")
    chance = random.Random(seed)
    rooms = [f"room{number}" for number in range(num_rooms)]
    doors = [f"(door {a} {b})" for a, b in permutations(rooms, 2) if chance.random() < door_chance]
    return f"""(define (problem rooms-{num_rooms}) (:domain rooms)
  (:objects {" ".join(rooms)} - room)
  (:init (at room0) {" ".join(doors)})
  (:goal (and {" ".join(f"(lit {room})" for room in rooms)})))
"""
