"""Who wins by rows of bits, against the search."""

import random

import numpy as np
import pytest
from random_rules import defined
from routes import forced, ran
from spelt_rules import Spelt

import winlose as wl
from winlose._methods.stops import Declined

SIZES = {1: [700], 2: [70, 140], 3: [9, 8, 70]}


def agrees(game, axes, source):
    """Whether the method takes the rule. If so it must be right, in the table that it keeps too."""
    rows, search = forced(game, "native", "rows"), forced(game, "native", "search")
    try:
        found = rows.outcome(*axes, masked=True)
    except Declined:
        return False
    expected = search.outcome(*axes, masked=True)
    wrong = np.argwhere(found.filled(7) != expected.filled(7))
    assert not len(wrong), f"at {wrong[0]} of {axes}:\n{source}"
    cells = np.argwhere(expected.filled(7) == -1)
    lost = np.array([np.array(axis)[cells[:, i]] for i, axis in enumerate(axes)]).T
    assert np.array_equal(rows.losing(*axes), lost), f"{axes}:\n{source}"
    return True


def axes_for(arity, floor, pick):
    sizes = pick.sample(SIZES[arity], arity)
    axes = [range(floor + pick.choice([0, 0, 5]), size, pick.choice([1, 1, 3])) for size in sizes]
    return [axis[:: pick.choice([1, 1, -1])] for axis in axes]


def check_spelt(seed):
    rule = Spelt(seed)
    axes = axes_for(len(rule.axes), rule.floor, random.Random(seed))
    return agrees(rule.game(), axes, f"{rule.source}\n{rule.options}")


@pytest.mark.parametrize("first", range(0, 120, 40))
def test_rules_in_any_spelling(first):
    assert sum(map(check_spelt, range(first, first + 40))) >= 10


#: On two heaps. Each lowers `x`, and may raise `y` by no more.
MOVES = [
    "for k in range(1, {x} + 1): yield {to}({x} - k, {y})",
    "for k in range(1, {x} // {c} + 1): yield {to}({x} - k, {y})",
    "for k in range({far}, min({x}, {far} + 60) + 1, {c}): yield {to}({x} - k, {y})",
    "for k in range({x} // 3 + 1, {x} // 2 + 1): yield {to}({x} - k, {y})",
    "for k in range(1, min({x}, {y} // {c}) + 1): yield {to}({x} - k, {y} - {c} * k)",
    "for k in range(1, min({x}, {y}) + 1): yield {to}({x} - k, {y})",
    "for k in range(1, a // {c} + 1): yield a - {c} * k, b + k",
    "for k in range(1, min(a, b) + 1): yield a - k, k",
    "for rest in range({x} - max({y}, 1), -1, -max({y}, 1)): yield {to}(rest, {y})",
    "for rest in range({x} - {y} - {c}, -1, -{y} - {c}): yield {to}(rest, {y})",
    "for rest in range({x} - {y} - 1, {x} // 3, -{y} - 1): yield {to}(rest, {y})",
    "for k in range(1, {x} // ({y} % 70 + 1) + 1): yield {to}({x} - k * ({y} % 70 + 1), {y})",
    "for k in range(1, math.isqrt({x}) + 1): yield {to}({x} - k * k, {y})",
    "yield from ({to}({x} - i, {y} - j) for i in range(1, {x} + 1) for j in range(min({y}, {c})))",
    "if {x} > {y} > 0: yield {to}({x} - {y}, {y})",
    "if {x} >= {far} and {y} >= {c}: yield {to}({x} - {far}, {y} - {c})",
    "if {x} >= {c}: yield {to}({x} - {c}, {y})",
    "if {x} % 3 == 1: yield {to}({x} - 1, {y})",
    "if {x}: yield {to}({x} // 2, {y})",
    "if {x} % 10: yield {to}({x} - {x} % 10, {y})",
    "if {x} > {far}: yield {to}(0, {y})",
]
ENDS = ["a + b == 70", "a == 2 * b + 1", "(a + 2 * b) % 11 == 3", "a * b == 12", "b ^ a == 9"]


def check_two_heaps(seed):
    pick = random.Random(seed)
    wrap = pick.choice(["{}", "{}", "tuple(sorted({}))", "(max({0}), min({0}))"])
    lines = [f"if {pick.choice(ENDS)}: return wl.{pick.choice(['WIN', 'LOSS'])}"]
    lines *= pick.random() < 0.3
    for move in pick.choices(MOVES, k=pick.randint(1, 3)):
        for x, y in pick.choice([["ab"], ["ba"], ["ab", "ba"]]):
            numbers = {"c": pick.randint(1, 3), "far": pick.choice([5, 63, 64, 70])}
            lines.append(move.format(x=x, y=y, to=f"{x}_first", **numbers))
    source = "import math\nimport winlose as wl\n"
    source += f"def a_first(a, b): return {wrap.format('(a, b)')}\n"
    source += f"def b_first(b, a): return {wrap.format('(a, b)')}\n"
    source += "\n    ".join(["def rule(a, b):", *lines])
    valid = pick.choice([None] * 4 + ["a <= b", "a + b != 66", "(a + b) % 5 != 2", "b < 2 * a + 9"])
    source += f"\nvalid = lambda a, b: {valid}\n" if valid else "\n"
    space, misere = defined(source, f"<two heaps {seed}>"), pick.random() < 0.3
    game = wl.game(space["rule"], valid=space.get("valid"), misere=misere)
    axes = [range(pick.choice([3, 64, 129, 150, 200])) for _ in "ab"]
    return agrees(game, axes, f"{source}misere={misere}")


@pytest.mark.parametrize("first", range(0, 120, 40))
def test_rays_windows_and_strides_on_two_heaps(first):
    assert sum(map(check_two_heaps, range(first, first + 40))) >= 15


#: Each lowers `a + b`, or else lowers `a` and keeps the sum.
TRANSFERS = [
    "for k in range(1, {x} // {d} + 1): yield {to}({x} - {d} * k, {y} + k)",
    "for k in range(1, min({x} // {d}, 3) + 1): yield {to}({x} - {d} * k, {y} + k)",
    "if {x} >= {d}: yield {to}({x} - {d}, {y} + 1)",
    "for k in range(1, {x} * ({y} > 0)): yield {to}(k, {x} - k)",
    "for k in range(1, a + 1): yield a - k, b + k",
    "for k in range(1, {x} + 1, {d}): yield {to}({x} - k, {y})",
    "if {x} > 1: yield {to}({x} // 2, {y})",
]


def check_transfers(seed):
    pick, low = random.Random(seed), random.Random(seed).choice([0, 0, -7, 2])
    lines = [f"if {pick.choice(ENDS)}: return wl.LOSS"] * (pick.random() < 0.3)
    for move in [pick.choice(TRANSFERS[:4]), *pick.choices(TRANSFERS, k=pick.randint(0, 2))]:
        for x, y in ["ab", "ba"]:
            lines.append(move.format(x=x, y=y, to=f"{x}_first", d=pick.randint(2, 3)))
    source = "import winlose as wl\n"
    source += f"def a_first(a, b): return a + {low}, b\ndef b_first(b, a): return a + {low}, b\n"
    lines = [line.replace("yield a - k, b + k", "yield a_first(a - k, b + k)") for line in lines]
    source += "\n    ".join(["def rule(a, b):", f"a -= {low}", *lines])
    valid = pick.choice([None, None, lambda a, b: a + 2 * b != 66, lambda a, b: a < 90])
    rule, misere = defined(source + "\n", f"<transfers {seed}>")["rule"], pick.random() < 0.3
    first = pick.choice([0, 0, 58])
    axes = [
        range(low + first, low + pick.choice([60, 64, 70])),
        range(first, pick.choice([60, 65])),
    ]
    return agrees(wl.game(rule, valid=valid, misere=misere), axes, f"{source}\nmisere={misere}")


def test_stones_that_move_both_ways_between_heaps():
    assert sum(map(check_transfers, range(40))) >= 25


def test_three_heaps_that_pass_stones_round():
    def rule(a, b, c):
        for k in range(1, a // 2 + 1):
            yield a - 2 * k, b + k, c
        for k in range(1, b // 2 + 1):
            yield a, b - 2 * k, c + k
        if c >= 2:
            yield a + 1, b, c - 2

    assert agrees(wl.game(rule), [range(20), range(25), range(30)], rule)


def strip(a, b):
    for i in range(1, a + 1):
        for j in range(max(0, i - 2), min(b, i + 2) + 1):
            yield a - i, b - j


def larger_first(a, b):
    a, b = max(a, b), min(a, b)
    while a >= b > 0:
        a -= b
        yield a, b


@pytest.mark.parametrize("misere", [False, True])
@pytest.mark.parametrize("valid", [None, lambda a, b: a + 2 * b != 77])
@pytest.mark.parametrize("rule", [strip, larger_first])
def test_strips_and_tables_that_are_swept_by_columns(rule, valid, misere):
    assert agrees(wl.game(rule, valid=valid, misere=misere), [range(130), range(70)], rule)


@pytest.mark.parametrize("misere", [False, True])
@pytest.mark.parametrize("question", ["wins", "remoteness"])
def test_the_built_in_euclid_is_swept_through_its_twin(question, misere):
    game, axes = wl.games.euclid.using(theorem=False, misere=misere), [range(-2, 200), range(330)]
    found = getattr(game, question)(*axes, masked=True)
    assert "twin" in ran(game)
    expected = getattr(forced(game, "builtin", "search"), question)(*axes, masked=True)
    assert found.tolist() == expected.tolist()


def test_answers_large_enough_for_several_threads():
    game = wl.games.euclid.using(theorem=False, threads=3)
    axes = [range(2100), range(2200)]
    assert np.array_equal(game.wins(*axes), wl.games.euclid.wins(*axes))
