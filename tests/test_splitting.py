"""A user's rule that is an octal game is solved as one. Other splits are read along lines."""

import functools
import operator
import random

import pytest
from random_rules import result
from routes import forced, ran
from test_offsets import heap_game

import winlose as wl

KAYLES = "for t in (1, 2):\n  for a in range(n - t + 1):\n    yield wl.Sum(a, n - t - a)"
OCTAL = [
    KAYLES,
    "return [wl.Sum(a, n - t - a) for t in range(2, 5) for a in range((n - t) // 2 + 1) if t <= n]",
    "return [wl.Sum(a, n - a) for a in range(1, n) if a != n - a]",
    "a = 1\nwhile 2 * a < n:\n  yield wl.Sum(n - a, a)\n  a += 1",
    "for i in range(n):\n  yield wl.Sum(max(0, i - 1), max(0, n - i - 2))",
    "if n > 2:\n  yield n - 3\nfor a in range(4, n - 4):\n  yield wl.Sum(a, n - 1 - a)",
    "if n in (3, 20):\n  return wl.LOSS\n" + KAYLES,
    "if n == 30:\n  yield 7\n" + KAYLES,
]
NEAR_MISSES = [
    "if n > 1:\n  yield n // 2\n" + KAYLES,
    "for a in range(1, n - 1, 2):\n  yield wl.Sum(a, n - 1 - a)",
    "for a in range(1, n // 3):\n  yield wl.Sum(a, n - 1 - a)",
    "return [wl.Sum(a, n - 1 - a) for a in range(n) if a != 5 and n - 1 - a != 5]",
    "return [wl.Sum(a, n - 1 - a) for a in range(n) if abs(n - 1 - 2 * a) > 1]",
    "return [wl.Sum(a, n - 1 - a) for a in range(min(n, 40))]",
    "return [wl.Sum(a, n - 1 - a, 1) for a in range(n) if n > 1]",
    "if n % 50 == 0:\n  return\n" + KAYLES,
]


def by_definition(game, length):
    plain, values = game.using(compile=False), []
    for heap in range(length):
        sums = (to if isinstance(to, wl.Sum) else [to] for to in plain.moves(heap))
        seen = {functools.reduce(operator.xor, (values[part] for part in to), 0) for to in sums}
        values.append(min(set(range(len(seen) + 1)) - seen))
    return values


@pytest.mark.parametrize("body", OCTAL + NEAR_MISSES)
def test_the_values_are_those_of_the_definition(body):
    game = heap_game(body)
    assert game.grundy(range(130)).tolist() == by_definition(game, 130)
    assert body not in OCTAL or ran(game) == {"period"}


@pytest.mark.parametrize("seed", range(20))
def test_random_splits_agree_with_the_search(seed):
    pick, body = random.Random(seed), ""
    for take in pick.sample(range(1, 9), pick.randint(1, 3)):
        low, high = pick.choice([(0, 0), (1, 1), (1, 1), (3, 3), (0, 1), (2, 0)])
        test = pick.choice(["True", "True", f"2 * a != n - {take}", "n > 25", "2 * a < n"])
        body += f"for a in range({low}, n - {take + high - 1}):\n  if {test}:\n"
        body += f"    yield wl.Sum(a, n - {take} - a)\n"
    game = heap_game(body)
    expected = forced(game, "native", "search").grundy(range(900))
    assert game.grundy(range(900)).tolist() == expected.tolist()


def random_cuts(pick):
    """A rule that cuts an `a` × `b` sheet."""
    body = pick.choice(
        ["", "", "if a == b == 5:\n  return wl.LOSS\n", "if a:\n  yield a // 2, b\n"]
    )
    for size, sheet in [("a", "({}, b)"), ("b", "(a, {})")]:
        low, take, step = pick.randint(1, 3), pick.randint(0, 2), pick.choice([1, 1, 2, 3])
        stop = pick.choice(
            [f"{size} - {take + low}", f"{size} - {take}", f"({size} - {take}) // 2"]
        )
        parts = [sheet.format("i"), sheet.format(f"{size} - {take} - i")]
        parts = pick.choice([parts, parts, parts[::-1], parts[:1], [*parts, "(a // 2, b // 2)"]])
        body += f"for i in range({low}, {stop}, {step}):\n  yield wl.Sum({', '.join(parts)})\n"
    return body


def is_read_along_lines(game, *box):
    found = result(forced(game, "native", "splits"), "grundy", *box, masked=True)
    if found[:2] == ("raised", "Declined"):
        return False
    assert found == result(forced(game, "native", "search"), "grundy", *box, masked=True)
    return True


def test_random_cuts_agree_with_the_search():
    answered = 0
    for seed in range(40):
        pick = random.Random(seed)
        valid = pick.choice([None, None, lambda a, b: a > 1 and b > 0, lambda a, b: a != 7])
        game = heap_game(random_cuts(pick), "a, b", valid=valid)
        answered += is_read_along_lines(game, range(30), range(45))
    assert answered >= 25


@pytest.mark.parametrize(
    "body",
    [
        "yield from range(n)\nfor a in range(1, n):\n  yield wl.Sum(a, n - a)",
        "for a in range(1, n):\n  for b in range(1, n - a):\n    yield wl.Sum(a, b, n - a - b)",
        *NEAR_MISSES[:3],
    ],
)
def test_splits_that_are_not_octal_are_read_along_lines(body):
    assert is_read_along_lines(heap_game(body), range(150))


def test_kayles_has_its_period_and_best_play():
    game = heap_game(KAYLES)
    assert game.grundy(10**15) == wl.games.kayles.grundy(10**15)
    assert game.period() == wl.Period(12, 71)
    assert not game.wins(game.best_move(200))
