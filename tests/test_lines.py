"""The sweep's summaries of lines give what reading every move would."""

import math
import random

import numpy as np
import pytest
from routes import forced, ran
from spelt_rules import Spelt

import winlose as wl
from winlose._ask.solver import solver_of
from winlose.games import euclid

LOOPS = [
    "for x in range(a - b - 1, -1, -b - 1): yield x, b",
    "for k in range(1, b // (a + 1) + 1): yield a, b - k * (a + 1)",
    "for x in range(a % 3, a, 3): yield x, b",
    "for y in range(b // 2, b): yield a, y",
    "for k in range(1, min(a, b // 2) + 1): yield a - k, b - 2 * k",
    "for k in range(1, min(a, 40) + 1): yield a - k, k",
    "for k in range(1, a + 1): yield a - k, b + k // 50",
    "for k in range(1, a + 1): yield a - k, b + k",
    "for k in range(20 * (b > 0)): yield a, b - 1",
]
ENDS = ["a + b == 17: return wl.WIN", "a * b == 360: return wl.DRAW", "b > 210: return wl.LOSS"]


@pytest.mark.parametrize("seed", range(24))
def test_random_rays_agree_with_cpython(seed):
    rng = random.Random(seed)
    lines = [f"if {end}" for end in rng.sample(ENDS, rng.randint(1, 2))] + rng.sample(LOOPS, 2)
    source, space = "def rule(a, b):\n" + "".join(f"    {line}\n" for line in lines), {"wl": wl}
    exec(source, space)
    game = wl.game(space["rule"], misere=seed % 3 == 0, compile=True, progress=False)
    box, swept = (range(1, 130), range(200)), forced(game, "native", "sweep")
    expected = game.using(compile=False).outcome(*box)
    assert (swept.outcome(*box) == expected).all() and (game.outcome(*box) == expected).all()
    # A sweep leaves to the search whatever may be a draw.
    assert "search" not in ran(game) or "wl.DRAW" in source


@pytest.mark.parametrize("threads", [1, 2])
def test_euclid_as_a_users_rule(threads):
    @wl.game(compile=True, threads=threads)
    def rule(m, n):
        if m and n:
            yield from ((m - k * n, n) for k in range(1, m // n + 1))
            yield from ((m, rest) for rest in range(n % m, n, m))

    assert np.array_equal(
        rule.wins(range(1500), range(2100)), euclid.wins(range(1500), range(2100))
    )


def agree(game, box, source="", questions=("outcome", "remoteness", "grundy")):
    """Compares the sweep with the search, and tells how the last table was swept."""
    for question in questions:
        try:
            expected = getattr(forced(game, "native", "search"), question)(*box, masked=True)
        except ValueError:
            assert question == "grundy", source
            continue
        swept = forced(game, "native", "sweep")
        found = getattr(swept, question)(*box, masked=True)
        assert np.array_equal(found.filled(-9), expected.filled(-9)), f"{question}:\n{source}"
        words = solver_of(swept).route["sweep", True]
    return words


@pytest.mark.parametrize("first", range(0, 120, 30))
def test_rules_in_any_spelling(first):
    summarised = 0
    for seed in range(first, first + 30):
        case = Spelt(seed)
        if "- -1 * k" in case.source or "- left" in case.source:
            continue  # A heap that grows may keep the search going for long.
        size = [200, 30, 14][len(case.axes) - 1]
        box = [range(case.floor, size)] * len(case.axes)
        questions = ["outcome", "grundy"] + ["remoteness"] * (not case.splits)
        summarised += "summary" in agree(case.game(), box, case.source, questions)
    assert summarised >= 10


WINDOWS = [
    "n - n // 2",
    "max(n - 200, 0)",
    "n - math.isqrt(n)",
    "n - digit_sum(n)",
    "n * 7919 % (n + 1)",
    "n // 3 + n % 5",
    "0",
]
NEAR_ENDS = ["n", "n - 3", "n - digit_sum(n)", "n * 2 // 3", "n * 31 % (n + 1)"]


def digit_sum(n):
    total = 0
    while n:
        total, n = total + n % 10, n // 10
    return total


def defined(source):
    space = {"wl": wl, "math": math, "digit_sum": digit_sum}
    exec(source, space)
    return space["rule"]


@pytest.mark.parametrize("near", NEAR_ENDS)
@pytest.mark.parametrize("far", WINDOWS)
def test_windows_whose_ends_move_in_any_way(far, near):
    pick = random.Random(far + near)
    stride = pick.choice(["1", "1", "1", "2", "n % 3 + 1"])
    odd = pick.choice(["pass", "if n: yield n & n - 1", "if n % 97 == 5: return wl.LOSS"])
    source = f"def rule(n):\n    {odd}\n    yield from range({far}, {near}, {stride})"
    game = wl.game(defined(source), misere=pick.random() < 0.2, progress=False)
    assert "summary" in agree(game, [range(1500)], source)


def moore(a, b, c):
    for i in range(a + 1):
        for j in range(b + 1):
            if i or j:
                yield a - i, b - j, c
    for i in range(1, c + 1):
        for j in range(b // 2 + 1):
            yield a, b - j, c - i


def staircase(a, b, c):
    yield from ((a - k, b, c) for k in range(1, a + 1))
    yield from ((a + k, b - k, c) for k in range(1, b + 1))
    yield from ((a, b + k, c - k) for k in range(1, c + 1))


def fibonacci(n, most):
    for k in range(1, min(n, most) + 1):
        yield n - k, 2 * k


def doubling_rows(a, b):
    k = 1
    while k <= a:
        yield from ((a - k, y) for y in range(b // 3, b + 1))
        k *= 2


def upwards(a, b):
    yield from ((x, b) for x in range(a + 1, 40))
    yield from ((a, y) for y in range(b + 2, 50, 3))
    yield from ((x, y) for x, y in [(a + 1, b * b % 50)] if x < 40)


def sorted_queens(a, b):
    for k in range(1, max(a, b) + 1):
        for x, y in (a - k, b), (a, b - k), (a - k, b - k):
            if min(x, y) >= 0 and k <= 9 + b // 2:
                yield min(x, y), max(x, y)


def near_diagonal(a, b):
    for i in range(a + 1):
        for j in range(b + 1):
            if abs(i - j) < 3 and i + j:
                yield a - i, b - j


def pouring(a, b):
    for k in range(1, a // 2 + 1):
        yield a - 2 * k, b + k
    for k in range(1, b // 2 + 1):
        yield a + k, b - 2 * k


def changing_places(a, b):
    yield from ((b, x) for x in range(a // 2, a))


def round_the_table(a, b, c):
    yield from ((a - k, b + k, c) for k in range(1, a + 1))
    yield from ((a, b - k, c + k - 1) for k in range(1, b + 1))
    yield from ((a + k, b, c - 2 * k) for k in range(1, c // 2 + 1))


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize(
    ("rule", "sizes"),
    [
        (moore, (33, 16, 16)),
        (moore, (14, 14, 14)),
        (staircase, (14, 14, 14)),
        (fibonacci, (90, 1100)),
        (doubling_rows, (20, 1100)),
        (upwards, (40, 50)),
        (sorted_queens, (70, 70)),
        (near_diagonal, (30, 40)),
        (pouring, (40, 55)),
        (changing_places, (60, 45)),
        (round_the_table, (7, 7, 7)),
    ],
)
def test_every_cell_is_solved_by_the_kernel(rule, sizes, threads):
    words = agree(wl.game(rule, threads=threads, progress=False), [*map(range, sizes)])
    visited, solved = (int(word) for word in words.split() if word.isdigit())
    assert "summary" in words and visited == solved


@pytest.mark.parametrize("seed", range(20))
def test_bands_and_their_near_misses(seed):
    pick = random.Random(seed)
    inner = pick.choice(["b + 1", "b, -1, -1", "max(i - 2, 0), min(i + 3, b + 1)", "0, b + 1, 2"])
    gap = pick.choice(["i - j", "2 * i - j", "i - 2 * j", "a - i - b + j", "i + j - a", "j"])
    width = pick.choice(["1", "2", "4", "13", "a // 8"])
    source = f"""def rule(a, b):
    yield from ((a, y) for y in range(b))
    for i in range(1, a + 1):
        for j in range({inner}):
            if abs({gap}) < {width}:
                yield a - i, b - j"""
    game = wl.game(defined(source), misere=seed % 4 == 0, progress=False)
    agree(game, [range(32), range(36)], source)


@pytest.mark.parametrize("seed", range(20))
def test_stones_that_pass_both_ways(seed):
    pick = random.Random(seed)
    floor, (p, q) = pick.choice([0, 0, 1, -5]), pick.choice([(1, 1), (1, 2), (2, 1), (3, 2)])
    # A stone of `a` is worth `p`, and one of `b` is worth `q`. No move adds to the worth.
    there, back = q + pick.randrange(2), p + pick.choice([0, 1, 1, 1, 2])
    odd = pick.choice(["pass", "if a - b == 7: return wl.WIN", f"if a > {floor}: yield a - 1, b"])
    source = f"""def rule(a, b):
    {odd}
    for k in range(1, (a - {floor}) // {there} + 1): yield a - {there} * k, b + {p} * k
    for k in range(1, (b - {floor}) // {back} + 1): yield a + {q} * k, b - {back} * k"""
    game = wl.game(defined(source), misere=seed % 4 == 0, progress=False)
    agree(game, [range(floor, pick.choice([3, 25])), range(floor + 2, 40, 3)], source)


def test_threads_take_slabs_of_a_table_in_three_dimensions():
    game = wl.game(staircase, threads=3, progress=False)
    a, _, c = np.ogrid[:40, :40, :40]
    assert (forced(game, "native", "sweep").grundy(*[range(40)] * 3) == a ^ c).all()


def test_grundy_values_as_large_as_the_table():
    def rule(n):
        yield from range(n - n // 2, n)
        if n > 1:
            yield n - 1

    values = forced(wl.game(rule), "native", "sweep").grundy(range(1, 1 << 20))
    # An even heap has half its size, and an odd one the value of half of it.
    assert (values[1::2] == np.arange(1, 1 << 19)).all()
    assert (values[2::2] == values[: (1 << 19) - 1]).all()


def test_explain_names_the_move_that_kept_a_table_slow():
    def rule(a, b):
        yield from ((x, b) for x in range(a))
        for k in range(1, b + 1):
            yield a, (b - k) & a
        if a and b:
            yield a & b - 1, b - 1

    game = forced(wl.game(rule), "native", "sweep")
    game.grundy(range(100), range(100))
    words = game.explain()
    assert "`yield a, (b - k) & a` kept the table slow" in words and words.count("`yield") == 1


@pytest.mark.parametrize(("rule", "count"), [(moore, 1), (near_diagonal, 0)])
def test_explain_names_nested_loops_unless_they_keep_to_a_band(rule, count):
    game = forced(wl.game(rule), "native", "sweep")
    game.grundy(*[range(40)] * rule.__code__.co_argcount)
    assert game.explain().count("`yield") == count
