"""The classic games: theorems and sequences against the search over their rules."""

import itertools
import random
from pathlib import Path

import numpy as np
import pytest
from routes import declined, ran

import winlose as wl
from winlose.games import (
    chomp,
    fibonacci_nim,
    grossman,
    grundys_game,
    kayles,
    nim,
    octal,
    subtraction,
    wythoff,
)

ROWS = [
    line.split("\t")
    for line in (Path(__file__).parent / "octal_periods.tsv").read_text().splitlines()
    if line[0].isdigit()
]
BOXES = [
    (nim, [range(7)] * 3),
    (nim, [range(30)]),
    (wythoff, [range(35)] * 2),
    (fibonacci_nim, [range(45), range(0, 50, 3)]),
    (grossman, [range(1, 35)] * 2),
    (kayles, [range(200)]),
    (grundys_game, [range(120)]),
    (octal("4.726"), [range(120)]),
    (octal("0.137"), [range(250)]),
    (subtraction({2, 5, 7}), [range(120)]),
    (subtraction(()), [range(5)]),
]


def rules_alone(game):
    """A harmless `valid` turns off the theorem and the sequence both."""
    return game.using(valid=lambda *_: True, compile=False)


@pytest.mark.parametrize(("game", "box"), BOXES, ids=repr)
def test_every_route_agrees_with_the_rules(game, box):
    slow = rules_alone(game)
    for fast in (game, game.using(theorem=False)):
        for question in ("wins", "outcome", "grundy"):
            assert (getattr(fast, question)(*box) == getattr(slow, question)(*box)).all()
        for at in itertools.product(*box):
            assert fast.winning_moves(*at) == slow.winning_moves(*at)
            assert fast.best_move(*at) == slow.best_move(*at)


@pytest.mark.parametrize(("game", "box"), BOXES, ids=repr)
def test_winning_moves_in_sums_are_those_that_leave_a_loss(game, box):
    rng, slow = random.Random(0), rules_alone(game)
    for _ in range(30):
        parts = [tuple(rng.choice(axis[:25]) for axis in box) for _ in range(3)]
        total = wl.Sum(*(part if "*" in repr(game) or len(part) > 1 else part[0] for part in parts))
        assert game.winning_moves(total) == [m for m in slow.moves(total) if not slow.wins(m)]


@pytest.mark.parametrize(("code", "preperiod", "period"), [r for r in ROWS if int(r[1]) < 10**6])
def test_published_periods(code, preperiod, period):
    assert octal(code).period() == wl.Period(int(period), int(preperiod))


def test_a_period_needs_its_whole_proof_below_the_limit():
    # Kayles: 2 × 71 + 2 × 12 + 2 values, whatever was computed before.
    assert [kayles.period(n) for n in (167, 168, 167, 3)] == [None, wl.Period(12, 71), None, None]
    assert octal("0.4").period(3) is None
    assert grundys_game.period() is None


def test_periods_of_subtraction_games_hold_far_beyond_their_proofs():
    rng = random.Random(1)
    for _ in range(100):
        amounts = rng.sample(range(1, 25), rng.randint(1, 4))
        found = subtraction(amounts).period()
        values = rules_alone(subtraction(amounts)).grundy(
            range(3 * found.preperiod + 3 * found.period + 99)
        )
        repeats = values[: -found.period] == values[found.period :]
        assert repeats[found.preperiod :].all()
        assert found.preperiod == 0 or not repeats[found.preperiod - 1]


def test_published_counts():
    assert octal("0.07").wins(range(1, 10**6 + 1)).sum() == 852_938
    losing = np.flatnonzero(~grundys_game.wins(range(10**5 + 1)))
    assert (len(losing), losing[-1]) == (42, 1222)
    assert len(chomp.winning_moves((10,) * 8)) == 2
    assert chomp.grundy((10,) * 8) == 51


@pytest.mark.parametrize("huge", [10**18, 10**18 + 7, 10**40 + 1])
def test_huge_heaps_are_answered_from_the_period(huge):
    assert kayles.grundy(huge) == kayles.grundy(72 + huge % 12)
    assert list(kayles.grundy(range(huge, huge + 3))) == [kayles.grundy(huge + i) for i in range(3)]
    total = wl.Sum(huge, huge // 3, 5)
    move = kayles.best_move(total)
    assert kayles.wins(total) != kayles.wins(move)
    assert sum(total) - sum(move) in (1, 2)
    for too_long in (kayles.winning_moves, kayles.line):
        with pytest.raises(wl.LimitError, match="to list"):
            too_long(huge)


def test_a_heap_out_of_reach_is_refused():
    with pytest.raises(wl.LimitError, match="no theorem"):
        grundys_game.wins(10**18)
    with pytest.raises(wl.LimitError, match="theorem=False"):
        kayles.using(theorem=False).wins(10**18)


@pytest.mark.parametrize("size", [2**30 - 2, 2**62, 10**100])
def test_theorems_hold_together_at_any_size(size):
    for game in (nim, wythoff, fibonacci_nim, grossman):
        axes = range(size, size + 3), range(size // 3, size // 3 + 3)
        table = game.wins(*axes)
        for (i, a), (j, b) in itertools.product(*map(enumerate, axes)):
            assert table[i, j] == game.wins(a, b) == bool(game.winning_moves(a, b))
            assert not any(game.wins(*move) for move in game.winning_moves(a, b))


def test_formulas_fill_large_and_masked_tables():
    axes = range(-2, 1500), range(1400, -3, -1)
    by_theorem, by_search = (
        wythoff.using(theorem=t).outcome(*axes, masked=True) for t in (True, False)
    )
    assert (by_theorem.mask == by_search.mask).all() and (by_theorem == by_search).all()
    with pytest.raises(ValueError, match="m is below 1"):
        grossman.wins(range(5), 3)
    assert list(fibonacci_nim.using(start=lambda n: (n, n - 1)).wins(range(12, 15))) == [1, 0, 1]


def test_misere_nim_is_searched():
    a, b, c = np.ogrid[:8, :8, :8]
    assert (nim.using(misere=True).wins(a, b, c) == (a ^ b ^ c != ((a | b | c) <= 1))).all()


def test_chomp_agrees_with_its_rule_in_python():
    @wl.game(compile=False)
    def plain(rows):
        for r, length in enumerate(rows):
            for c in range(r == 0, length):
                yield tuple(filter(None, rows[:r] + tuple(min(x, c) for x in rows[r:])))

    bars = [
        rows
        for k in range(1, 6)
        for rows in itertools.combinations_with_replacement(range(5, 0, -1), k)
    ]
    for rows in [*bars, (61, 2, 1), (62, 2, 1), (2,) + (1,) * 63]:
        assert list(chomp.moves(rows)) == list(plain.moves(rows))
        assert (chomp.grundy(rows), chomp.remoteness(rows)) == (
            plain.grundy(rows),
            plain.remoteness(rows),
        )
        assert chomp.using(misere=True).wins(rows) == plain.using(misere=True).wins(rows)
    assert chomp.wins((3, 2, 0)) is False
    with pytest.raises(ValueError, match="must not grow"):
        chomp.wins((2, 3))


@pytest.mark.parametrize(
    "code", ["0.77", ".77", "·77", "0,77", " 0 . 77 ", "0·770", "０．７７", 0.77]
)
def test_codes_are_read_as_people_type_them(code):
    assert octal(code).name == "octal 0.77"


@pytest.mark.parametrize(
    ("code", "words"),
    [("0.8", "digit 8"), ("77", '"0.77"'), ("1.7", "0 or 4"), ("", "0 or 4"), ("0.7x", "'x'")],
)
def test_bad_codes_are_explained(code, words):
    with pytest.raises(ValueError, match=words):
        octal(code)


def test_a_users_subtraction_game_has_a_period():
    amounts = [1, 3, 4]
    game = wl.game(lambda n: [n - k for k in amounts if k <= n])
    assert game.period() == wl.Period(7, 0)
    assert game.grundy(7 * 10**17 + 4) == game.grundy(4)
    amounts.remove(3)
    assert game.period() == wl.Period(5, 0)


@pytest.mark.parametrize(
    "rule",
    [
        lambda n: [n - k for k in (1, 2) if k <= n and n != 10**12],
        lambda n: [n - k for k in range(1, n + 1)],
        lambda n: [n // 2] if n else [],
        lambda a, b: [],
    ],
)
def test_other_rules_have_none(rule):
    with pytest.raises(ValueError, match="finite subtraction game"):
        wl.game(rule).period()


def test_a_users_period_stops_where_its_proof_does():
    stuck = 2**62 + 1
    game = wl.game(lambda n: [n - k for k in (1, 2) if k <= n and n != stuck])
    assert game.period() == wl.Period(3, 0)
    assert game.wins(2**62 - 2)
    assert not game.wins(stuck)
    assert game.grundy(np.array([2, stuck])).tolist() == [2, 0]
    assert game.grundy(range(2, stuck + 1, stuck - 2)).tolist() == [2, 0]


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda: kayles.wins(3, 4), "write wl.Sum(3, 4)"),
        (lambda: kayles.wins((3, 4)), "write wl.Sum(*(3, 4))"),
        (lambda: chomp.wins(3, 3), "write a tuple, (3, 3)"),
        (lambda: chomp.wins((2, 2), (3,)), "write wl.Sum((2, 2), (3,))"),
        (lambda: chomp.wins(range(5)), "not range(0, 5). For a table"),
        (lambda: chomp.wins([3, 3]), "not [3, 3]"),
        (lambda: subtraction(1, 2), "subtraction({1, 2})"),
    ],
)
def test_mistakes_say_what_to_write(mistake, words):
    with pytest.raises(TypeError) as caught:
        mistake()
    assert words in str(caught.value)


@pytest.mark.parametrize("compile", [None, False])
@pytest.mark.parametrize("question", ["wins", "remoteness", "best_move", "line"])
@pytest.mark.parametrize("game", [kayles, grundys_game], ids=repr)
def test_misere_splitting_does_not_advise_the_same_question(game, question, compile):
    with pytest.raises(ValueError, match="misère") as caught:
        getattr(game.using(misere=True, compile=compile), question)(5)
    assert "ask for" not in str(caught.value) and "tuple" in str(caught.value)


def test_period_blames_the_option_that_changed_the_game():
    with pytest.raises(ValueError, match="valid= or bound="):
        kayles.using(valid=lambda n: n != 3).period()


def test_cpython_answers_past_64_bits():
    game = wl.game(lambda n: [n // 2] if n else [])
    game.wins(2**70)
    assert "cpython" in ran(game) and "64 bits" in declined(game)["native"]


def test_chomp_is_drawn_as_squares():
    picture = chomp.board((4, 4, 2))
    assert picture.count("<rect") == 1 + 10 and picture.count("poisoned") == 1
    assert "40 rows in all" in chomp.board((10**18,) * 40)
    assert chomp.board(wl.Sum((2, 1), (3,))).count("<image") == 2


def test_a_hopeless_grundy_value_is_refused():
    with pytest.raises(wl.LimitError, match="limit of 20,000,000 moves"):
        wythoff.grundy(10**18, 10**18)
