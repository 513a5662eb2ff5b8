"""Moves that take the same amounts from every position."""

import itertools
import random

import pytest
from random_rules import defined, result
from routes import forced, ran
from spelt_rules import Spelt
from test_families import NATURAL, families_of, truth

import winlose as wl
from winlose._ask.solver import solver_of

PRELUDE = """\
from itertools import count
from math import isqrt
import winlose as wl
PRIMES = [p for p in range(2, 3000) if all(p % q for q in range(2, p))]
JUMBLED = [3, 1, 40, 7, 90, 2] * 20
"""
TAKES = [
    "for k in range(1, isqrt(n) + 1):\n  yield n - k * k",
    "for k in range(1, n + 1):\n  if k * k <= n:\n    yield n - k * k",
    "for k in count(1):\n  if k**3 > n:\n    break\n  yield n - k**3",
    "k = 1\nwhile k * (k + 1) // 2 <= n:\n  yield n - k * (k + 1) // 2\n  k += 1",
    "k = t = 1\nwhile t <= n:\n  yield n - t\n  k += 1\n  t += k",
    "p = 1\nwhile p <= n:\n  yield n - p\n  p *= 3",
    "for k in range(n.bit_length()):\n  yield n - (1 << k)",
    "a, b = 1, 2\nwhile a <= n:\n  yield n - a\n  a, b = b, a + b",
    "for p in PRIMES:\n  if p > n:\n    break\n  yield n - p",
    "return [n - p for p in PRIMES if p < n]",
    "for k in JUMBLED:\n  if k > n:\n    break\n  yield n - k",
    "for k in range(2, min(n, 100) + 1, 3):\n  yield n - k",
    "for k in range(1, isqrt(n) + 1):\n  if 2 * k * k <= n < 90 * k:\n    yield n - k * k",
    "for i in range(1, isqrt(n) + 1):\n  for j in range(i):\n    if i * i + j * j <= n:\n"
    "      yield n - i * i - j * j",
]


def heap_game(body, axes="n", **options):
    source = f"def rule({axes}):\n  " + body.replace("\n", "\n  ")
    return wl.game(defined(f"{PRELUDE}{source}\n", f"<{source}>")["rule"], **options)


def are_the_moves(game, region, box):
    """False if some family has no offsets."""
    solver, families = solver_of(game), families_of(game, region)
    with solver.job() as job:
        found = families.offsets(box, job.for_core([]))
    if None in found or families.opaque:
        return False
    for at in itertools.product(*(range(low, high + 1) for low, high in box)):
        moves = truth(solver.rule, solver.rule.signature.position(at))[1]
        assert moves is None or moves == {
            solver.rule.signature.position(tuple(x - take for x, take in zip(at, by, strict=True)))
            for by, within in itertools.chain(*found)
            if all(low <= x <= high for x, (low, high) in zip(at, within, strict=True))
        }, at
    return True


@pytest.mark.parametrize("body", TAKES)
def test_offsets_are_listed_in_any_spelling(body):
    assert are_the_moves(heap_game(body), [NATURAL], [(0, 300)])


def test_the_offsets_of_random_rules_are_their_moves():
    listed = 0
    for seed in range(300):
        case = Spelt(seed)
        if "digit_sum" not in case.source and "is_prime" not in case.source:
            count = len(case.axes)
            box = [(case.floor, [40, 12, 5][count - 1])] * count
            listed += are_the_moves(case.game(), [(case.floor, NATURAL[1])] * count, box)
    assert listed >= 40


def is_swept_rightly(game, box):
    """For how many questions the method answers."""
    answered = 0
    for question in ("wins", "remoteness", "grundy"):
        found = result(forced(game, "native", "offsets"), question, *box, masked=True)
        if found[:2] != ("raised", "Declined"):
            agrees = found == result(forced(game, "native", "search"), question, *box, masked=True)
            assert agrees, question
            answered += found[0] == "gave"
    return answered


SQUARES = TAKES[0]
TWO_HEAPS = """\
for k in range(1, isqrt(a) + 1):
  yield a - k * k, b
for k in range(1, isqrt(b) + 1):
  yield a, b - k * k
"""
SPARSE = "for k in range(1, 60):\n  if k**4 // 200 + 1 <= n:\n    yield n - k**4 // 200 - 1"
UPWARDS = "for k in range(1, 99):\n  if n + k * k <= 4500:\n    yield n + k * k"
TRANSFER = "for k in range(1, isqrt(b) + 1):\n  if a + k <= 130:\n    yield a + k, b - k * k"


@pytest.mark.parametrize(
    ("body", "box", "options"),
    [
        *((TAKES[i], [range(4500)], {}) for i in (0, 3, 4, 7, 8, 9, 12)),
        (SQUARES, [range(4500)], {"misere": True}),
        (SQUARES, [range(7, 4500, 3)], {"valid": lambda n: n >= 7}),
        ("if n:\n  yield n // 2\n" + SQUARES, [range(4500)], {}),
        ("if n % 97 == 5:\n  return wl.LOSS\n" + SQUARES, [range(4500)], {}),
        ("if n < 3:\n  return wl.WIN\n" + SQUARES, [range(4500)], {}),
        (SQUARES.replace("(n)", "(n + 50)"), [range(-50, 4500)], {"valid": lambda n: n >= -50}),
        ("if n in (9, 17_000):\n  return wl.LOSS\n" + SPARSE, [range(60_000)], {}),
        (UPWARDS, [range(4501)], {}),
        (TWO_HEAPS, [range(40), range(150)], {}),
        (TRANSFER, [range(131), range(150)], {}),
    ],
)
def test_the_sweep_agrees_with_the_search(body, box, options):
    assert is_swept_rightly(heap_game(body, "n" if len(box) == 1 else "a, b", **options), box) >= 2


def test_the_sweep_agrees_on_random_takes_with_odd_moves_and_ends():
    extras = [
        "",
        "if n > {0}:\n  yield n - {1}\n",
        "if n == {0}:\n  return wl.DRAW\n",
        "if n % {1} == 0:\n  return wl.WIN\n",
        "if n > {0}:\n  yield n // {1}\n",
        "if n == {0}:\n  yield n + {1}\n",
        "if n == {0}:\n  raise KeyError\n",
        "if {0} < n < {0} + {1}:\n  return\n",
    ]
    valid = [None, None, lambda n: n % 11 != 3, lambda n: n > 4]
    answered = 0
    for seed in range(32):
        pick = random.Random(seed)
        extra = extras[seed % len(extras)].format(pick.randint(40, 2500), pick.randint(2, 40))
        options = {"misere": pick.random() < 0.3, "valid": pick.choice(valid)}
        game = heap_game(extra + pick.choice(TAKES[:9]), **options)
        answered += is_swept_rightly(game, [range(pick.randint(2100, 2600))])
    assert answered >= 20


@pytest.mark.parametrize("question", ["remoteness", "grundy"])
def test_the_table_is_chosen_and_kept(question):
    game = heap_game(SQUARES)
    table = getattr(game, question)(range(60_000))
    assert ran(game) == {"native", "offsets"}
    assert getattr(game, question)(range(9, 50_000)).tolist() == table[9:50_000].tolist()
    assert ran(game) == {"native", "kept"}


@pytest.mark.parametrize("extra", ["", "if n in (9, 83_000):\n  return wl.LOSS\n"])
def test_far_moves_that_are_read_ahead_agree_with_the_general_sweep(extra):
    game = heap_game(extra + SQUARES)
    ours, plain = (forced(game, "native", method) for method in ("offsets", "sweep"))
    assert (ours.remoteness(range(110_000)) == plain.remoteness(range(110_000))).all()
