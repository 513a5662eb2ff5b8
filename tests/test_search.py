"""The hashed search: pruning, looking ahead, and what those must leave as it was."""

import functools
import itertools
import random

import pytest
from routes import forced

import winlose as wl

BOTH_WAYS = pytest.mark.parametrize("compiled", [True, False])


def searched(rule, compiled, **options):
    game = wl.game(rule, **options)
    return forced(game, "native", "search") if compiled else forced(game, "cpython")


def connect_four(width, height):
    def rule(mine, theirs):
        for step in (1, height, height + 1, height + 2):
            pairs = theirs & (theirs >> step)
            if pairs & (pairs >> 2 * step):
                return wl.LOSS
        filled = mine | theirs
        if filled.bit_count() == width * height:
            return wl.DRAW
        for x in range(width):
            if not filled & (1 << (height + 1) * x + height - 1):
                yield theirs, mine | ((filled + (1 << (height + 1) * x)) & ~filled)

    return rule


def recursion(rule, misere=False):
    """The outcome of a position, with no pruning."""

    @functools.cache
    def value(*position):
        moves, found = rule(*position), []
        try:
            while True:
                found.append(-value(*next(moves)))
        except StopIteration as end:
            result = -1 if end.value is None else int(end.value)
            return max(found, default=-result if misere else result)

    return value


def test_draws_are_pruned():
    read, moves = [0], connect_four(4, 4)

    def rule(mine, theirs):
        read[0] += 1
        return (yield from moves(mine, theirs))

    assert wl.game(rule, compile=False).outcome(0, 0) == wl.DRAW
    assert read[0] < 50_000  # The game has 161,029 positions.


@BOTH_WAYS
def test_a_near_win_is_seen(compiled):
    game = searched(connect_four(7, 6), compiled, memory="50MB")
    assert game.wins(7 << 42, 1 | 1 << 14 | 1 << 28)
    # Two discs in the bottom row, with room on both sides, win in three plies.
    assert game.wins(1 << 28 | 1 << 35, 2 << 28 | 2 << 35)


def line_game(seed, cells):
    """Players take cells, and whoever completes one of some random lines wins."""
    rng = random.Random(seed)
    lines = [sum(1 << c for c in rng.sample(range(cells), rng.choice([3, 4]))) for _ in range(9)]

    def rule(mine, theirs):
        for line in lines:
            if theirs & line == line:
                return wl.LOSS
        if (mine | theirs).bit_count() == cells:
            return wl.DRAW
        for cell in range(cells):
            if not (mine | theirs) >> cell & 1:
                yield theirs, mine | 1 << cell

    return rule


@pytest.mark.parametrize("seed", range(6))
def test_bounds_left_by_one_question_serve_the_next(seed):
    rule, rng, misere = line_game(seed, 10), random.Random(seed), seed % 3 == 2
    value = recursion(rule, misere)
    games = [searched(rule, c, misere=misere, threads=t) for c, t in [(1, 1), (1, 3), (0, 1)]]
    for plies in [0, 0, *(rng.randrange(6) for _ in range(60))]:
        position = 0, 0
        for _ in range(plies):
            position = rng.choice([*rule(*position)] or [position])
        keeping = [move for move in rule(*position) if value(*move) == -value(*position)]
        for game in games:
            question = rng.randrange(3)
            if question == 0:
                assert game.wins(*position) == (value(*position) == 1)
            elif question == 1:
                assert game.outcome(*position) == value(*position)
            else:
                assert game.best_move(*position) == next(iter(keeping), None)


@pytest.mark.parametrize("threads", [1, 3])
def test_masks_that_fill_a_direct_table(threads):
    def rule(mask, extra):  # Rows of Kayles, beside a heap whose values outgrow a byte.
        for pin in range(17):
            if mask >> pin & 1:
                yield mask ^ 1 << pin, extra
                if mask >> pin & 2:
                    yield mask ^ 3 << pin, extra
        if mask < 8:
            for fewer in range(extra):
                yield mask, fewer

    kayles = [0, 1, 2, 3, 1, 4, 3, 2, 1, 4, 2, 6, 4, 1, 2, 7, 1, 4]
    game, rng = searched(rule, True, threads=threads), random.Random(0)
    assert game.grundy(0, 300) == 300
    for mask in [2**16 - 1, 2**17 - 1, *(rng.getrandbits(17) for _ in range(200))]:
        rows = [kayles[len(row)] for row in f"{mask:b}".split("0")]
        expected = functools.reduce(int.__xor__, rows)
        assert game.grundy(mask, 0) == expected
        assert game.wins(mask, 0) == (expected != 0)
    assert game.grundy(0, 301) == 301


@BOTH_WAYS
@pytest.mark.parametrize("beyond", ["raises", "endless moves", "endless line", "raises later"])
def test_what_lies_beyond_the_settling_move_is_harmless(compiled, beyond):
    def rule(n, side):
        if side == 1:
            yield n + 1, 1
        elif side == 2:
            yield 1 // (side - 2), 0
        elif n % 3:
            yield n - n % 3, 0
            if beyond == "raises":
                yield 1 // side, 0
            elif beyond == "endless moves":
                for k in itertools.count(1):
                    yield n + 3 * k, 0
            else:
                yield n, 1 if beyond == "endless line" else 2
        else:
            for k in range(1, min(n, 900)):
                if k % 3:
                    yield n - k, 0

    game = wl.game(rule, compile=compiled, memory="200MB")
    assert not game.wins(3000, 0)
    assert game.best_move(3002, 0) == (3000, 0)


@BOTH_WAYS
def test_an_error_that_the_answer_needs_is_raised(compiled):
    def rule(n):
        if n == 1:
            yield n // (n - 1)
        for k in range(1, min(n, 40)):
            yield n - k

    with pytest.raises(ZeroDivisionError):
        wl.game(rule, compile=compiled).wins(5000)


@BOTH_WAYS
def test_a_win_found_out_of_order_is_played_to_the_end(compiled):
    def rule(stage, n):
        if stage == 0:  # Both moves win, but the first lets play come back here.
            yield 2, stage
            yield 4, 0
        elif stage == 2:  # A long detour, which loses, hides the loop from a short search.
            yield 3, 30_001
            yield n, 0
        elif stage == 3 and n:
            yield 3, n - 1

    game = wl.game(rule, compile=compiled)
    assert game.wins(0, 0)
    assert game.line(0, 0) == [(0, 0), (4, 0)]
