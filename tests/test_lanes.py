"""Rules with a few plain moves, solved in vector lanes, agree with the search."""

import random

import numpy as np
import pytest
from random_rules import defined
from routes import forced
from spelt_rules import Spelt

import winlose as wl
from winlose._methods.method import Declined

FALLS = [
    "{x} - 1",
    "{x} - 1",
    "{x} - 2",
    "{x} - 5",
    "{x} - 30",
    "{x} // 2",
    "({x} + 1) // 2",
    "{x} // 3",
    "2 * {x} // 3",
    "{x} - 1 - {x} % 4",
    "{x} - T[{x} % 5]",
    "{x} & {x} - 1",
    "{x} - {y} - 1",
    "{x} % (abs({y}) + 1)",
    "{x} // -7",
    "0",
    "{x} - 1 - {x} * {y} % 3",
]
TESTS = [
    "True",
    "True",
    "True",
    "{x} % 2",
    "{x} % 3 != 1",
    "({x} + {y}) % 7 < 4",
    "{x} > 2 * {y}",
    "3 * {x} < 100",
    "T[{x} % 5] > 2",
    "({x} ^ {y}) & 4",
]
ENDS = ["{x} < 3", "{x} % 11 == 5", "{x} == 17", "{x} + {y} == 40"]
SIZES = {1: [9000], 2: [12, 300], 3: [5, 7, 60]}


def random_case(seed):
    """Each move lowers a coordinate, and leaves the earlier ones. Half the rules are mirrored."""
    pick = random.Random(seed)
    axes = "abc"[: pick.choice([1, 2, 2, 3])]
    names, floor, sign = ", ".join(axes), pick.choice([0, 0, 1, -3]), pick.choice([1, -1])
    tops = SIZES[len(axes)]

    def some(texts, x=None):
        return pick.choice(texts).format(x=x or pick.choice(axes), y=pick.choice(axes))

    def mirrored(texts):
        return ", ".join(
            t if sign > 0 else f"{top} - ({t})" for t, top in zip(texts, tops, strict=True)
        )

    lines = [f"def rule({names.upper()}):", f"{names} = {mirrored(axes.upper())}"]
    if pick.random() < 0.4:
        lines += [f"if {some(ENDS)}: return wl.{pick.choice(['LOSS', 'LOSS', 'WIN'])}"]
    for _ in range(pick.randint(1, 5)):
        axis = pick.randrange(len(axes))
        to = [*axes[:axis], "to", *(some(["{x}", "{x} // 2"], x) for x in axes[axis + 1 :])]
        lines += [f"to = {some(FALLS, axes[axis])}"]
        lines += [f"if {floor} <= to < {axes[axis]} and {some(TESTS)}: yield {mirrored(to)}"]
    valid = some(["{x} != 4", "{x} % 5 != 3"]) if pick.random() < 0.3 else None
    source = "\n    ".join(lines) + f"\nvalid = {f'lambda {names}: {valid}' if valid else None}"
    space = defined(f"import winlose as wl\nT = [3, 1, 40, 2, 7]\n{source}\n", f"<lanes {seed}>")
    game = wl.game(space["rule"], valid=space["valid"], misere=pick.random() < 0.3)
    return game, [range(pick.choice([0, 2]), top) for top in tops], source


def agreements(game, box, source):
    """How many questions the method takes."""
    count = 0
    for question in ["outcome", "grundy", "remoteness"]:
        try:
            found = getattr(forced(game, "native", "lanes"), question)(*box, masked=True)
        except Declined:
            continue
        except ValueError:
            assert question == "grundy"
            continue
        expected = getattr(forced(game, "native", "search"), question)(*box, masked=True)
        assert found.tolist() == expected.tolist(), f"{question}:\n{source}"
        count += 1
    return count


@pytest.mark.parametrize("first", [0, 30])
def test_random_plain_moves(first):
    assert sum(agreements(*random_case(seed)) for seed in range(first, first + 30)) > 30


def leaping_case(seed):
    """Moves lower a weighted sum, and go both ways along each axis. Some overshoot the end."""
    pick = random.Random(seed)
    u, v = pick.choice([1, -1]), pick.choice([1, -1, 2, -2])
    steps = [(dx, dy) for dx in (-20, -2, -1, 0, 1, 3, 25) for dy in (-19, -1, 0, 1, 2, 30)]
    steps = pick.sample([(dx, dy) for dx, dy in steps if u * dx + v * dy < 0], 4)
    end = pick.choice(["None", "wl.LOSS", "wl.WIN", "wl.WIN if a % 3 == 0 else wl.LOSS"])
    lines = ["def rule(a, b, t):", f"if not (-3 <= a < 40 and 0 <= b < 50): return {end}"]
    for dx, dy in steps:
        test = pick.choice(TESTS).format(x=pick.choice("ab"), y=pick.choice("abt"))
        lines += [f"if {test}: yield a + {dx}, b + {dy}, {pick.choice(['t', '1 - t', '0'])}"]
    source = "\n    ".join(lines)
    space = defined(f"import winlose as wl\nT = [3, 1, 40, 2, 7]\n{source}\n", f"<leaps {seed}>")
    game = wl.game(space["rule"], misere=pick.random() < 0.3)
    return game, [range(pick.choice([-5, 4]), 42), range(45), range(2)], source


def test_random_leaps():
    assert sum(agreements(*leaping_case(seed)) for seed in range(25)) > 25


def test_rules_in_any_spelling():
    cases = [Spelt(seed) for seed in range(40)]
    assert sum(agreements(c.game(), [range(1, 12)] * len(c.axes), c.source) for c in cases) > 10


ROW = [pow(5, k, 101) for k in range(80)]


def exam(a, b):
    if a + b >= 150:
        return wl.LOSS
    yield from [(a + 1, b), (2 * a, b), (a, b + 1), (a, 2 * b)]


def overshoot(a, b):
    if a + b >= 140:
        return wl.LOSS if (a + b) % 3 or a > 200 else wl.WIN
    yield from [(a + 2, b), (3 * a, b), (a, b + a % 5 + 1), (a + b, 2 * b)]


def falls_off(a, b):
    if min(a, b) > 0:
        yield from [(a - 25, b), (a, b - 1 - 40 * (a % 2))]


def knight(x, y):
    for dx, dy in [(-2, 1), (-2, -1), (1, -2), (-1, -2)]:
        if x + dx >= 0 and y + dy >= 0:
            yield x + dx, y + dy


def climbing_knight(x, y):
    if x + y >= 150:
        return wl.LOSS
    yield from [(p, q) for p, q in [(x + 2, y - 1), (x - 1, y + 2), (x + 30, y)] if min(p, q) > -9]


def swap(mine, theirs):
    if mine:
        yield theirs, mine - 1
        yield theirs, mine // 2


def ends(i, j):
    if i < j:
        if ROW[i] % 3:
            yield i + 1, j
        if ROW[j - 1] <= ROW[i]:
            yield i, j - 1


def sorted_heaps(a, b):
    for k in range(1, 4):
        if k <= a:
            yield a - k, b
        if k <= b:
            yield tuple(sorted((a, b - k)))


def many_values(a, b):
    for k in range(1, 21):
        if k <= b:
            yield a, b - k
    if a:
        yield a - 1, b + 2


@pytest.mark.parametrize(
    ("rule", "valid"),
    [
        *((rule, None) for rule in [exam, falls_off, knight, swap, ends, many_values]),
        (climbing_knight, None),
        (knight, lambda x, y: (x + 2 * y) % 7 != 0),
        (sorted_heaps, lambda a, b: a <= b),
    ],
)
def test_kinds_of_rule(rule, valid):
    assert agreements(wl.game(rule, valid=valid), [range(1, 70)] * 2, rule.__name__) == 3


def test_moves_beyond_the_table_meet_the_stated_results():
    assert agreements(wl.game(overshoot), [range(1, 70)] * 2, "overshoot") == 2


@pytest.mark.parametrize("question", ["wins", "remoteness"])
def test_short_rows_are_copied_out(question):
    game = wl.game(knight)
    whole = getattr(forced(game, "native", "search"), question)(range(900), range(9))
    for rows, columns in [
        (np.s_[:], np.s_[:]),
        (np.s_[::-2], np.s_[7:1:-3]),
        (np.s_[5:], np.s_[3:4]),
    ]:
        table = forced(game, "native", "lanes")
        found = getattr(table, question)(range(900)[rows], range(9)[columns])
        assert (found == whole[rows, columns]).all()


def test_cells_widen_as_lines_of_play_grow():
    def rule(n):
        if n:
            yield n - 1

    plies = forced(wl.game(rule), "native", "lanes").remoteness(range(70_000))
    assert (plies == np.arange(70_000)).all()
