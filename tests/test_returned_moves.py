"""A rule that is no generator may return any iterable of positions."""

import warnings
from collections import deque

import numpy as np
import pytest
from routes import ran

import winlose as wl


@pytest.mark.parametrize(
    "kind", [tuple, set, frozenset, iter, deque, dict.fromkeys, reversed, np.array]
)
def test_any_iterable_is_the_moves(kind):
    game = wl.game(lambda n: kind([n - k for k in (1, 2) if k <= n]))
    assert game.grundy(range(7)).tolist() == [0, 1, 2, 0, 1, 2, 0]
    assert game.line(4)[:2] == [4, 3]


@pytest.mark.parametrize("compile", [True, False])
def test_a_pair_of_pairs_is_two_moves(compile):
    @wl.game(compile=compile)
    def game(a, b):
        return ((a - 1, b), (a, b - 1)) if a and b else ()

    assert game.winning_moves(1, 5) == [(0, 5)]
    assert game.wins(2, range(4)).tolist() == [False, True, False, True]


def test_a_tuple_of_boards():
    game = wl.game(lambda row: tuple(row[:i] + row[i + 1 :] for i in range(len(row))))
    assert [game.wins((7,) * n) for n in range(4)] == [False, True, False, True]


def test_a_tuple_of_sums():
    game = wl.game(lambda w, h: (wl.Sum((w - 1, h)), wl.Sum()) if w else ())
    assert game.grundy(range(4), 1).tolist() == [0, 1, 2, 1]


@pytest.mark.parametrize(
    "rule, at",
    [
        (lambda a, b: (a - 1, b), (3, 4)),
        (lambda *heaps: heaps[1:], (3, 4)),
        (lambda row: row[1:], ((3, 4),)),
        (lambda row, turn: (row[1:], 1 - turn), ((3, 4), 0)),
        (lambda left: left - {3}, (frozenset({3, 4}),)),
        (lambda word: word[1:], ("abc",)),
        (lambda n: wl.Sum(1, n - 1), (3,)),
    ],
)
def test_what_could_be_one_position_is_refused(rule, at):
    with pytest.raises(TypeError, match="yield each next position"):
        wl.game(rule).wins(*at)


def test_a_compiled_set_keeps_its_order():
    def rule(n):
        return {n - k for k in (1, 9, 17, 33) if k <= n}

    game = wl.game(rule)
    assert game.wins(41) and "native" in ran(game)
    assert list(game.moves(41)) == game.winning_moves(41) == list(rule(41)) != [40, 32, 24, 8]
    assert game.line(41)[1] == game.best_move(41) == next(iter(rule(41)))


def forgets(n):
    if n >= 42:
        return wl.LOSS
    options = [n + 1, n * 2]
    print(options)


def never_calls(n):
    def options():
        yield n - 1


@pytest.mark.parametrize("rule", [forgets, never_calls])
def test_a_rule_that_cannot_give_moves(rule):
    with pytest.warns(UserWarning, match=f"{rule.__name__} has no yield and never returns"):
        wl.game(rule)


@pytest.mark.parametrize(
    "rule",
    [lambda n: [n - 1] if n else None, lambda n: list(range(n)) or None, lambda n: wl.WIN],
)
def test_no_warning_otherwise(rule):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert wl.game(rule).wins(1)
