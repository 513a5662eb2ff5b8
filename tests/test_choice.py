"""A question gets a method that suits it, and a run of questions shares one growing table."""

import random

import numpy as np
import pytest
from routes import forced, ran

import winlose as wl
from winlose import games


def take(n):
    for k in (1, 4, 9):
        if k <= n:
            yield n - k


def digits(n):
    rest = n
    while rest:
        if rest % 10:
            yield n - rest % 10
        rest //= 10


def halve(a, b):
    if a:
        yield a // 2, b
    if b:
        yield a, b // 2
    if a >= 1 and b >= 2:
        yield a - 1, b - 2
    if a >= 2 and b >= 1:
        yield a - 2, b - 1


def climb(n):
    return [n + k for k in (2, 5) if n + k <= 0]


def other_pile(piles, last):
    for i, pile in enumerate(piles):
        if pile and i != last:
            yield piles[:i] + (pile - 1,) + piles[i + 1 :], i


def solves(game):
    """Whether the last question did more than read what was kept."""
    return bool(ran(game) - {"native", "kept"})


def searched(game, question, *box):
    return getattr(forced(game, "native", "search"), question)(*box)


def test_a_search_that_meets_little_of_its_box_is_not_swept():
    game = wl.game(other_pile)
    assert game.outcome((18,) * 5, -1) == wl.LOSS
    assert ran(game) == {"native", "search"}


@pytest.mark.parametrize("question", ["wins", "grundy", "remoteness"])
@pytest.mark.parametrize(("rule", "sign"), [(take, 1), (digits, 1), (climb, -1)])
def test_pieces_grow_the_kept_table(rule, sign, question):
    game, pieces, solved = wl.game(rule), [], 0
    for first in range(0, 400_000, 4000):
        pieces.append(getattr(game, question)(range(sign * first, sign * (first + 4000), sign)))
        solved += solves(game)
    assert solved < 35
    expected = searched(game, question, range(0, sign * 400_000, sign))
    assert np.array_equal(np.concatenate(pieces), expected)


@pytest.mark.parametrize(
    ("question", "misere"), [("wins", False), ("wins", True), ("grundy", False)]
)
def test_single_questions_add_up_to_a_table(question, misere):
    game, draw, solved = wl.game(halve, misere=misere), random.Random(1).randrange, 0
    expected = searched(game, question, range(500), range(500))
    for _ in range(3000):
        a, b = draw(500), draw(500)
        assert getattr(game, question)(a, b) == expected[a, b]
        solved += solves(game)
    assert solved < 300


@pytest.mark.parametrize("question", ["wins", "grundy", "remoteness"])
def test_an_impossible_position_in_a_kept_table_is_still_refused(question):
    ask = getattr(wl.game(digits, valid=lambda n: n % 7 != 3), question)
    ask(range(100_000), masked=True)
    with pytest.raises(ValueError, match="not a possible position"):
        ask(703)


def test_a_fault_beyond_the_questions_is_never_reported():
    def fragile(n):
        assert n < 50_000
        return [n - k for k in (1, 4, 9) if k <= n]

    game = wl.game(fragile)
    pieces = [game.grundy(range(first, first + 1000)) for first in range(0, 50_000, 1000)]
    assert np.array_equal(np.concatenate(pieces), wl.game(take).grundy(range(50_000)))
    with pytest.raises(AssertionError):
        game.grundy(50_000)


def test_pieces_fit_a_budget_that_a_doubled_table_would_not():
    game = wl.game(take, memory="3MB")
    pieces = [game.grundy(range(first, first + 20_000)) for first in range(0, 600_000, 20_000)]
    assert np.array_equal(np.concatenate(pieces), wl.game(take).grundy(range(600_000)))


def reply(ask, *at):
    try:
        answer = ask(*at)
    except (ValueError, TypeError, wl.LimitError, wl.Undecided) as error:
        return type(error), str(error)
    return type(answer), answer


@pytest.mark.parametrize("compile", [None, False])
@pytest.mark.parametrize(
    "game",
    [
        wl.game(halve),
        wl.game(halve, misere=True),
        wl.game(halve, valid=lambda a, b: (a + b) % 5 != 3),
        wl.game(halve, bound=lambda a, b: a + b != 4),
        wl.game(lambda a, b=3: [(a - 1, b)] * (a > 0) + [(a, b)] * (a == b)),
        wl.game(halve, start=lambda a, b: (a + 1, b // 2)),
        games.wythoff.using(theorem=False),
        games.euclid.using(theorem=False),
    ],
    ids=["plain", "misère", "valid", "bound", "draws", "start", "wythoff", "euclid"],
)
def test_what_is_kept_changes_no_reply(game, compile):
    game = game.using(compile=compile)
    fresh = game.using()
    odd = [(2,), (), (1, 2, 3), (True, 2), (np.int64(3), np.uint8(2)), (2.0, 2), ((1, 2),)]
    for question in ("wins", "outcome", "grundy", "remoteness"):
        reply(lambda name: getattr(game, name)(range(9), range(9), masked=True), question)
        for at in [*((a, b) for a in range(5) for b in range(5)), *odd]:
            fresh.clear()
            expected = reply(getattr(fresh, question), *at)
            assert [reply(getattr(game, question), *at) for _ in range(2)] == [expected] * 2, at
