"""`positions`, and `Each` as an axis of whole positions."""

import itertools
import pickle
import random
import tracemalloc

import matplotlib.pyplot as plt
import numpy as np
import pytest
from test_keys import EMPTY, PLAIN

import winlose as wl
from winlose.games import chocolate, chomp, euclid, kayles, nim, peas, wythoff

words = wl.game(lambda word: [word[k:] for k in (1, 2) if k <= len(word)])


def test_tic_tac_toe_has_5478_positions_of_which_958_are_final():
    boards = PLAIN.positions(EMPTY)
    assert len(boards) == len(set(boards)) == 5478 and boards[0] == EMPTY
    assert sum(PLAIN.best_move(board) is None for board in boards) == 958


@pytest.mark.parametrize("seed", range(20))
def test_positions_are_the_closure_under_possible_moves(seed):
    draw = random.Random(seed)
    edges = [draw.sample(range(30), draw.randrange(4)) for _ in range(30)]
    game = wl.game(lambda n: edges[n], valid=lambda n: n % 7 != 6, bound=lambda n: n < 27)
    reached = {0}
    for _ in range(30):
        reached |= {m for n in reached if n < 27 for m in edges[n] if m % 7 != 6}
    assert sorted(game.positions(0)) == sorted(reached)


def test_positions_of_built_in_games_and_sums():
    assert len(chomp.positions((3, 3))) == 9
    assert peas.positions(1, 1)[0] == (1, 1, frozenset())
    assert nim.using(start=lambda n: (n, n)).positions(1) == [(1, 1), (0, 1), (1, 0), (0, 0)]
    assert kayles.positions(wl.Sum(1, 1))[:2] == [wl.Sum(1, 1), next(kayles.moves(wl.Sum(1, 1)))]


def test_objects_without_equality_are_listed_once_for_each_state():
    class Heap:
        def __init__(self, n):
            self.n = n

    game = wl.game(lambda heap: [Heap(n) for n in range(heap.n)])
    assert [heap.n for heap in game.positions(Heap(4))] == [4, 0, 1, 2, 3]


@pytest.mark.parametrize(
    "rule, start",
    [(lambda n: [n + 1], (0,)), (lambda a, b: [(a + 1, b), (a, b + 1)], (0, 0))],
)
def test_an_endless_game_of_integers_is_proved_so(rule, start):
    with pytest.raises(wl.LimitError, match="there is no end.*bound="):
        wl.game(rule).positions(*start)


@pytest.mark.parametrize(
    "rule, start, key",
    [
        (lambda word: [word + "a", word + "b"], "", None),
        (lambda word: [word + "a"], "", None),
        (lambda n: itertools.count(n), 0, None),
        (lambda n: [2 * n], 1, abs),
        (lambda row: [[*row, 1000]], [], tuple),
        (lambda board: [board + 1], np.zeros(500, int), np.ndarray.tobytes),
    ],
)
def test_listing_keeps_within_the_memory(rule, start, key):
    game = wl.game(rule, key=key, memory="3MB", progress=False)
    tracemalloc.start()
    try:
        with pytest.raises(wl.LimitError, match="too many to list.*3 MB"):
            game.positions(start)
        assert tracemalloc.get_traced_memory()[1] < 4.5e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("question", ["wins", "outcome", "grundy", "remoteness"])
@pytest.mark.parametrize(
    "game, positions",
    [
        (words, ["", "a", "abc", "abcd"]),
        (wl.game(lambda a, b=2: [(k, b) for k in range(max(a - b, 0), a)]), [(4, 1), 3, (7,)]),
        (euclid, [(25, 7), (3, 4), wl.Sum((2, 1), (3, 1))]),
        (nim, [(1, 2, 3), (4,), (), (2, 2)]),
        (chomp, [(3, 3), (2, 1)]),
        (chocolate, [4, (5, 2)]),
        (peas, [(2, 3), (3, 2, frozenset({1}))]),
        (kayles, [3, 7, wl.Sum(2, 2)]),
        (nim.using(start=lambda a, b: (a, b, 1)), [(2, 3), (1, 1)]),
        (words.using(start=lambda n: "a" * n), range(7)),
    ],
)
def test_each_is_the_questions_one_by_one(question, game, positions):
    ask, is_bare = getattr(game.using(), question), len(game.coordinates) == 1 and game is not nim
    expected = [ask(*p) if type(p) is tuple and not is_bare else ask(p) for p in positions]
    answers = getattr(game.using(), question)(wl.Each(iter(positions)))
    assert answers.tolist() == expected and answers.dtype == ask(wl.Each([])).dtype


def test_rows_of_an_array_are_positions():
    lost = wythoff.losing(range(9), range(9))
    assert not wythoff.wins(wl.Each(lost)).any()
    assert wythoff.losing(wl.Each(wythoff.positions(3, 3))).tolist() == [[0, 0], [1, 2], [2, 1]]
    assert wythoff.losing(wl.Each([])).shape == (0, 2)


def test_gaps():
    asked = wl.Each([(3, 1), (-1, 2)])
    assert euclid.wins(asked, masked=True).tolist() == [True, None]
    with pytest.raises(ValueError, match=r"\(-1, 2\) is not a possible position.*masked=True"):
        euclid.wins(asked)


def test_check():
    some = wl.Each(words.positions("abcdefg"))
    assert words.check(lambda word: len(word) % 3, some)
    assert words.check(lambda word: word != "", some).counterexample == "bcdefg"
    assert nim.check(lambda a, b: a > b, wl.Each([(1, 1), (1, 2)])).counterexample == (1, 2)
    assert nim.check(lambda a, b: a > b, wl.Each([])).status == "unknown"


def test_plot_names_the_positions_where_they_fit():
    ax = words.plot(wl.Each(["ab", "abc"]))
    assert [tick.get_text() for tick in ax.get_xticklabels()] == ["'ab'", "'abc'"]
    assert euclid.plot(wl.Each(euclid.positions(90, 1)), of="grundy").get_xlabel() == "index"
    plt.close("all")


def test_each_is_a_copy_that_pickles():
    given = ["a"]
    each = wl.Each(given)
    given.append("b")
    assert list(pickle.loads(pickle.dumps(each))) == ["a"]


@pytest.mark.parametrize(
    "mistake, error, said",
    [
        (lambda: wl.Each("abc"), TypeError, "several positions"),
        (lambda: wl.Each(3), TypeError, "several positions"),
        (lambda: wl.Each(itertools.repeat(0)), wl.LimitError, "from an iterator"),
        (lambda: kayles.wins(wl.Each(range(10**30))), wl.LimitError, "a table of"),
        (lambda: euclid.wins(wl.Each([1]), 2), TypeError, "stands alone"),
        (lambda: words.wins((wl.Each([1]), 2)), TypeError, "stands alone"),
        (lambda: euclid.wins(wl.Each([(1, 2), 3])), TypeError, "item 1 of Each, 3, has 1"),
        (lambda: words.wins(wl.Each([["a"]])), TypeError, "item 0.*key=tuple"),
        (lambda: words.best_move(wl.Each(["a"])), TypeError, "best_move takes one position"),
        (lambda: words.losing(wl.Each(["a"])), ValueError, "cannot hold 'a'"),
        (lambda: words.plot(wl.Each([])), ValueError, "nothing to plot"),
        (lambda: euclid.positions(range(3), 2), TypeError, "positions takes one position"),
    ],
)
def test_mistakes(mistake, error, said):
    with pytest.raises(error, match=said):
        mistake()
