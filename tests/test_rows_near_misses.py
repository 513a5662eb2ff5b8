"""Games whose moves are the same vectors everywhere, and games that only nearly are."""

import random

import numpy as np
import pytest
from random_rules import defined
from routes import ran

import winlose as wl

SIZES = {1: 20_500, 2: 150, 3: 29}
ENDINGS = {"cell": "", "win": "wl.WIN", "loss": "wl.LOSS"}


def moved(axes, vector, times=""):
    return "(" + ", ".join(f"{a} - {v}{times}" for a, v in zip(axes, vector, strict=True)) + ")"


def has_room(axes, vector, floor, times=""):
    return " and ".join(f"{a} - {v}{times} >= {floor}" for a, v in zip(axes, vector, strict=True))


def step_lines(pick, axes, vector, floor):
    to, room = moved(axes, vector), has_room(axes, vector, floor)
    pairs = list(zip(axes, vector, strict=True))
    enough = " and ".join(f"{a} > {v + floor - 1}" for a, v in pairs if v)
    short = " or ".join(f"{a} < {v + floor}" for a, v in pairs)
    deltas = [f"d{a}" for a in axes]
    return pick.choice(
        [
            [f"if {room}:", f"    yield {to}"],
            [f"if {enough}:", f"    yield {to}"],
            [f"if not ({short}):", f"    yield {to}"],
            [f"if min({', '.join(f'{a} - {v}' for a, v in pairs)}, 9) >= {floor}: yield {to}"],
            [
                f"for {', '.join(deltas)}, in [{vector}]:",
                f"    if {has_room(axes, deltas, floor)}:",
                f"        yield {moved(axes, deltas)}",
            ],
        ]
    )


def ray_lines(pick, axes, vector, floor, skip="False"):
    to, room = moved(axes, vector, " * k"), has_room(axes, vector, floor, " * k")
    limits = [f"({a} - {floor}) // {v}" for a, v in zip(axes, vector, strict=True) if v]
    most = f"min({', '.join(limits)})" if len(limits) > 1 else limits[0]
    turn = [f"    if not ({skip}):", f"        yield {to}"]
    return pick.choice(
        [
            [f"for k in range(1, {most} + 1):", *turn],
            ["k = 1", f"while {room}:", *turn, "    k += 1"],
            ["for k in count(1):", f"    if not ({room}):", "        break", *turn],
            [f"yield from ({to} for k in range(1, {most} + 1) if not ({skip}))"],
            [f"yield from [{to} for k in range(1, {most} + 1) if not ({skip})]"],
        ]
    )


def random_game(seed, flaw=None):
    """A flaw spoils the pattern: see `test_near_misses`."""
    pick = random.Random(seed)
    axes, floor, misere = "abc"[: 1 + seed % 3], pick.randint(0, 1), pick.random() < 0.4
    box = [range(floor, floor + SIZES[len(axes)])] * len(axes)

    def vector():
        sizes = [pick.choice([0, 0, 1, 1, 2, 3, 5]) for _ in axes]
        return tuple(sizes) if any(sizes) else vector()

    steps = [vector() for _ in range(pick.randint(flaw == "guard", 3))]
    rays = [vector() for _ in range(pick.randint(not steps or flaw == "multiple", 2))]
    cell = tuple(pick.randrange(floor, 12) for _ in axes)
    gap = pick.randint(1, 3) if flaw == "multiple" else None
    lines = []
    if flaw in ENDINGS:
        lines.append(f"if ({', '.join(axes)},) == {cell}: return {ENDINGS[flaw]}")
    for i, step in enumerate(steps):
        lines += step_lines(pick, axes, step, floor + (flaw == "guard" and i == 0))
    for i, ray in enumerate(rays):
        lines += ray_lines(pick, axes, ray, floor, f"k == {gap}" if gap and i == 0 else "False")
    body = "".join(f"    {line}\n" for line in lines)
    source = f"from itertools import count\nimport winlose as wl\ndef rule({', '.join(axes)}):\n"
    rule = defined(source + body, f"<vectors {seed} {flaw}>")["rule"]
    return wl.game(rule, misere=misere, compile=True, threads=1 + seed % 2), box, rule, misere


def who_wins(rule, box, misere):
    """Every move lowers a coordinate, so C order meets a cell after all its moves."""
    wins, floor = {}, box[0].start
    for index in np.ndindex(*map(len, box)):
        cell = [floor + i for i in index]
        moves, result = rule(*cell), None
        try:
            while wins[next(moves)]:
                result = False
            result = True
        except StopIteration as stop:
            result = (stop.value is wl.WIN) != misere if result is None else result
        wins[tuple(cell) if len(cell) > 1 else cell[0]] = result
    return np.reshape(list(wins.values()), list(map(len, box)))


def check(seed, flaw=None):
    game, box, rule, misere = random_game(seed, flaw)
    found = game.wins(*box)
    # The plain loop can take quadratic time on one long axis.
    part = [range(box[0].start, 1500)] if len(box) == 1 else box
    assert (found[: len(part[0])] == who_wins(rule, part, misere)).all()
    return ran(game)


@pytest.mark.parametrize("seed", range(24))
def test_vectors_are_found(seed):
    assert "rows" in check(seed)


@pytest.mark.parametrize("seed", range(1, 6))
@pytest.mark.parametrize("flaw", ["cell", "win", "loss", "guard", "multiple"])
def test_near_misses(seed, flaw):
    check(seed, flaw)


def test_one_odd_cell_far_away():
    def rule(n):
        if n >= 1:
            yield n - 1
        if n == 30_000:
            yield 0

    n = np.arange(40_000)
    assert (wl.game(rule, compile=True).wins(range(40_000)) == (n % 2 != (n >= 30_000))).all()
