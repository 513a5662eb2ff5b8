"""using, start and explain."""

import numpy as np
import pytest
from brute_force import solver

import winlose as wl
from winlose.games import chocolate, euclid, peas


def test_using_returns_a_new_game():
    misere = euclid.using(misere=True)
    assert isinstance(misere, wl.Game)
    assert misere.wins(0, 3)
    assert not euclid.wins(0, 3)


def test_using_keeps_earlier_options():
    assert euclid.using(misere=True).using(theorem=False).wins(0, 3)


def test_a_new_game_does_not_inherit_answers_to_other_rules():
    normal = chocolate.using(theorem=False)
    normal.wins(range(20))
    expected = [solver("chocolate", True).wins(n) for n in range(20)]
    assert normal.using(misere=True).wins(range(20)).tolist() == expected


def test_start_takes_values_ranges_and_arrays(route):
    game = euclid.using(start=lambda k: (k + 5, 2 * k), **route)
    expected = [solver("euclid").grundy(k + 5, 2 * k) for k in range(30)]
    assert [game.grundy(k) for k in range(30)] == expected
    assert game.grundy(range(30)).tolist() == expected
    assert game.grundy(np.arange(30).reshape(5, 6)).ravel().tolist() == expected


def test_start_may_leave_out_default_coordinates(route):
    game = peas.using(start=lambda n, lead=0: (n + lead, n), **route)
    assert game.wins(range(1, 5), range(2)).tolist() == [[False, True]] * 4
    assert not game.wins(4)
    assert game.line(2) == peas.line(2, 2)
    assert list(game.moves(2)) == list(peas.moves(2, 2))
    assert game.winning_moves(3, 1) == peas.winning_moves(4, 3)


def test_start_gets_python_arithmetic():
    game = euclid.using(start=lambda k: (10**k, 10**k - 1))
    assert game.wins(np.array([0, 30, 100], np.int8)).tolist() == [False] * 3


def test_start_at_an_impossible_position():
    game = euclid.using(start=lambda k: (k, k - 1))
    assert game.wins(range(4), masked=True).tolist() == [None, False, True, False]
    with pytest.raises(ValueError, match=r"\bn\b"):
        game.wins(range(4))


def test_errors_name_the_parameters_of_start():
    with pytest.raises(TypeError, match="each"):
        peas.using(start=lambda each: (each, each)).wins([1, 2])


@pytest.mark.parametrize("memory", ["2GB", "500 MB", "1.5GiB", 10**9])
def test_memory_as_people_write_it(memory):
    assert not peas.using(theorem=False, memory=memory).wins(10, 10)


@pytest.mark.parametrize(
    ("option", "value"),
    [("threads", 0), ("threads", 1.5), ("memory", "lots"), ("memory", -1), ("start", 3), ("x", 1)],
)
def test_a_bad_option_is_named(option, value):
    with pytest.raises((TypeError, ValueError), match=rf"\b{option}\b"):
        euclid.using(**{option: value})


@pytest.mark.parametrize("game", [euclid, peas, chocolate], ids=["euclid", "peas", "chocolate"])
def test_explain_tells_theorem_from_search_before_any_question(game):
    theorem, search = game.using().explain(), game.using(theorem=False).explain()
    assert "theorem" in theorem.lower()
    assert "search" in search.lower()
    assert theorem != search
