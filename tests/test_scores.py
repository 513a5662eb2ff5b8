"""Scores, extra turns and named moves, as a user meets them."""

import pickle

import dask.array as da
import matplotlib.pyplot as plt
import numpy as np
import pytest
from routes import ran

import winlose as wl
from winlose import Move

BOXES = [frozenset("abcd"), frozenset("defg")]
both_ways = pytest.mark.parametrize("compile", [False, None], ids=["cpython", "default"])


def two_boxes(drawn):
    for side in sorted(frozenset("abcdefg") - drawn):
        closed = sum(side in box and box <= drawn | {side} for box in BOXES)
        yield Move(drawn | {side}, score=closed, again=closed > 0, name=f"draw {side}")


def take(n):
    for k in (1, 2):
        if k <= n:
            yield Move(n - k, score=k, name=f"take {k}")


def ends(row):
    if row:
        yield Move(row[1:], score=row[0], name="left")
        yield Move(row[:-1], score=row[-1], name="right")


def scoring(rule, **options):
    return wl.game(rule, scoring=True, **options)


@both_ways
def test_closing_a_box_gives_another_turn(compile):
    game = scoring(two_boxes, compile=compile)
    assert (game.score(frozenset("abcef")), game.score(frozenset("abef"))) == (2, -2)
    line = game.line(frozenset("abcef"))
    assert [move.name for move in line.moves] == ["draw d", "draw g"]
    assert line.totals == (2, 0)


@both_ways
def test_the_last_score_goes_to_the_mover(compile):
    game = scoring(lambda n: [n - 1] if n else 7, compile=compile)
    assert game.score(range(3)).tolist() == [7, -7, 7]
    assert game.line(1).totals == (0, 7)


@both_ways
def test_a_score_has_any_size_but_an_array_has_not(compile):
    game = scoring(lambda n: [Move(n - 1, score=10 ** (9 * n))] if n else 0, compile=compile)
    assert game.score(4) == 10**36 - 10**27 + 10**18 - 10**9
    assert game.wins(range(5)).tolist() == [False, True, True, True, True]
    assert game.score(range(3)).tolist() == [0, 10**9, 10**18 - 10**9]
    with pytest.raises(wl.LimitError, match="int64|64 bits"):
        game.score(range(5))


@both_ways
def test_valid_start_and_masks(compile):
    game = scoring(take, valid=lambda n: n != 2, start=lambda k: k + 1, compile=compile)
    assert game.score(range(4), masked=True).tolist() == [1, None, 1, 0]


def test_a_table_of_intervals_is_swept():
    row = [pow(5, k, 1009) for k in range(1500)]

    def rule(i, j):
        if i < j:
            yield Move((i + 1, j), score=row[i])
            yield Move((i, j - 1), score=row[j - 1])

    best, numbers = np.zeros(1501, np.int64), np.array(row)
    for length in range(1, 1501):
        best = np.maximum(numbers[: 1501 - length] - best[1:], numbers[length - 1 :] - best[:-1])
    game = scoring(rule)
    assert game.score(0, 1500) == best[0]
    assert "sweep" in ran(game)
    assert scoring(ends).score(tuple(row)) == best[0]


def test_check_and_guess():
    game = scoring(take)
    assert game.check(lambda n: (0, 1, 2, 1)[n % 4], range(50), of="score")
    assert game.check(lambda n: 0, range(50), of="score").counterexample == 1
    law = game.guess(range(80), of="score")
    assert [law(10**20 + n) for n in range(4)] == [0, 1, 2, 1]


def test_a_strategy_must_do_as_well_as_best_play():
    game = scoring(ends)
    assert game.verify(game.best_move, (4, 5, 1, 3, 9, 2))
    greedy = game.verify(lambda row: row[1:] if row[0] >= row[-1] else row[:-1], (4, 9, 1, 3))
    assert greedy.status == "refuted"
    first, second = greedy.counterexample.totals
    assert first - second < game.score((4, 9, 1, 3))


def test_the_scale_diverges_about_zero():
    game = scoring(lambda a, b: [Move((b, a - 1), score=a)] if a else 0)
    norm = game.plot(range(9), range(4), of="score").images[0].norm
    assert norm(0) == 0.5 and norm.vmin == -norm.vmax
    plt.close("all")


def test_names_are_shown_as_text():
    game = scoring(lambda n: [Move(n - 1, score=2, name="<b>$x^$</b>")] if n else 0)
    html = game.line(2)._repr_html_()
    assert "&lt;b&gt;" in html and "<b>$" not in html
    ax = game.tree(2)
    ax.figure.canvas.draw()
    assert any("<b>" in text.get_text() for text in ax.texts)
    plt.close("all")


def test_pickles_and_dask():
    game = pickle.loads(pickle.dumps(scoring(take)))
    assert game.score(da.arange(8, chunks=3)).compute().tolist() == [0, 1, 2, 1] * 2
    line = game.line(7)
    copy = pickle.loads(pickle.dumps(line))
    assert (copy, copy.moves, copy.totals) == (line, line.moves, (4, 3))


def ends_by_winning(n):
    if n == 0:
        return wl.WIN
    yield n - 1


@both_ways
@pytest.mark.parametrize(
    ("rule", "is_scoring", "error", "words"),
    [
        (take, False, TypeError, "scoring=True"),
        (lambda n: [Move(n - 1, score=n / 2)] if n else 0, True, TypeError, "integer"),
        (lambda n: [n - 1] if n else 0.5, True, TypeError, "integer"),
        (ends_by_winning, True, TypeError, "WIN"),
        (lambda n: [Move((n + 1) % 4, score=1)], True, ValueError, "loop"),
        (lambda n: [wl.Sum(n - 1, n - 1)] if n else 0, True, ValueError, "sum"),
    ],
)
def test_mistakes_name_the_position_and_the_mend(rule, is_scoring, error, words, compile):
    with pytest.raises(error, match=words) as raised:
        wl.game(rule, scoring=is_scoring, compile=compile).wins(3)
    assert any(digit in str(raised.value) for digit in "03")


@pytest.mark.parametrize(
    "ask",
    [
        lambda: scoring(take, misere=True),
        lambda: scoring(take).grundy(3),
        lambda: scoring(take).remoteness(3),
        lambda: scoring(take).wins(wl.Sum(1, 2)),
        lambda: scoring(take).best_move(3, fastest=True),
        lambda: wl.games.nim.using(scoring=True),
    ],
)
def test_questions_that_have_no_meaning(ask):
    with pytest.raises(ValueError, match="scoring"):
        ask()


@both_ways
def test_grundy_values_refuse_extra_turns(compile):
    game = wl.game(lambda n: [Move(n - 1, again=n == 2)] if n else [], compile=compile)
    assert game.wins(range(5)).tolist() == [False, True, True, False, True]
    for ask in (lambda: game.grundy(3), lambda: game.wins(wl.Sum(3, 1))):
        with pytest.raises(ValueError, match="extra turn|again"):
            ask()


def test_a_name_costs_the_rule_no_method():
    def named(a, b):
        yield from (Move((x, b), name=f"leave {x:03} on the left") for x in range(a))
        yield from (Move((a, y), name=", ".join(map(str, (a, y)))) for y in range(b))

    game = wl.game(named)
    assert (game.wins(range(500), range(500)) == ~np.eye(500, dtype=bool)).all()
    assert "rows" in ran(game)
    assert game.line(3, 1).moves[0].name == "leave 001 on the left"
