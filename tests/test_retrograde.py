"""Retrograde analysis on arrays, for compiled rules whose play loops."""

import random

import numpy as np
import pytest
from random_rules import defined, result
from routes import forced, ran
from test_processes import posix, run

import winlose as wl

QUESTIONS = ("outcome", "wins", "remoteness")


def loopy_game(seed, most_cells=3000):
    """A random game that keeps to a box, and that box."""
    pick = random.Random(seed)
    names = "abcd"[: pick.randint(1, 4)]
    side = int(most_cells ** (1 / len(names)))
    lows = [pick.choice([0, 0, -3, 100]) for _ in names]
    box = {x: range(low, low + pick.randint(2, side)) for x, low in zip(names, lows, strict=True)}

    def seldom(one_in):
        terms = " + ".join(f"{pick.randint(1, 30)} * {x}" for x in names)
        return f"({terms} + {pick.choice(names)} ** 2 // 3) % {one_in} == {pick.randrange(one_in)}"

    def target(x):
        low, size, other = box[x].start, len(box[x]), pick.choice(names)
        wrapped = [f"{x} * 3 + {other}", f"{x} + 1", f"T[{other} % 97]"]
        steps = [x, x, f"{x} + k", f"{x} - k", f"{x} + {pick.randint(-3, 3)}", f"{x} // 2"]
        return pick.choice([*steps, f"{low} + ({pick.choice(wrapped)}) % {size}"])

    inside = " and ".join(f"{box[x].start} <= {x} < {box[x].stop}" for x in names)
    axes, options = ", ".join(names), {"misere": pick.random() < 0.3}
    lines = ["import winlose as wl", f"T = {[pick.randrange(1000) for _ in range(97)]}"]
    lines += [f"def inside({axes}):", f"  return {inside}", f"def rule({axes}):"]
    for ending in ("wl.LOSS", "wl.WIN", "wl.DRAW", ""):
        if pick.random() < 0.6:
            lines += [f"  if {seldom(pick.choice([5, 13, 50]))}:", f"    return {ending}"]
    fence = pick.choice(["rule", "rule", "valid", "bound"])
    for _ in range(pick.randint(1, 4)):
        to = ", ".join(map(target, names))
        test = f"inside({to})" if fence == "rule" else "True"
        lines += [f"  for k in range(1, {pick.choice([2, 2, 3, 5])}):"]
        lines += [f"    if {test} and not {seldom(pick.randint(2, 9))}:", f"      yield {to}"]
    holes = f"not {seldom(7)}" if pick.random() < 0.4 else "True"
    lines += [f"def valid({axes}):", f"  return {holes}" + f" and {inside}" * (fence == "valid")]
    space = defined("\n".join(lines) + "\n", f"<loopy {seed} {most_cells}>")
    if fence == "valid" or holes != "True":
        options["valid"] = space["valid"]
    if fence == "bound":
        options["bound"] = space["inside"]
    return wl.game(space["rule"], progress=False, **options), list(box.values())


def backwards(game):
    return forced(game, "native", "retrograde")


@pytest.mark.parametrize("seed", range(40))
def test_random_tables_agree_with_the_search(seed):
    game, box = loopy_game(seed)
    plain, fast = game.using(compile=False), backwards(game.using(threads=1 + seed % 2))
    for question in QUESTIONS:
        expected = result(plain, question, *box, masked=True)
        assert expected[0] == "gave"
        assert result(fast, question, *box, masked=True) == expected
    assert result(fast, "outcome", *box)[:2] == result(plain, "outcome", *box)[:2]


@pytest.mark.parametrize("seed", range(60, 80))
def test_a_box_is_found_round_one_position(seed):
    game, box = loopy_game(seed)
    plain, pick = game.using(compile=False), random.Random(seed)
    for question in QUESTIONS:
        at = [pick.choice(axis) for axis in box]
        assert result(backwards(game), question, *at) == result(plain, question, *at)


def king_and_rook(size, **options):
    def near(a, b):
        return abs(a // size - b // size) <= 1 and abs(a % size - b % size) <= 1

    def slides(square, steps, reach, blocker):
        for dr, dc in steps:
            for k in range(1, reach + 1):
                r, c = square // size + k * dr, square % size + k * dc
                if not (0 <= r < size and 0 <= c < size) or size * r + c == blocker:
                    break
                yield size * r + c

    straight = [(-1, 0), (1, 0), (0, -1), (0, 1)]
    around = [*straight, (-1, -1), (-1, 1), (1, -1), (1, 1)]

    def valid(king, rook, black, white):
        if king == rook or rook == black or near(king, black):
            return False
        return not (white and black in slides(rook, straight, size, king))

    def rule(king, rook, black, white):
        if white:
            yield from ((to, rook, black, 0) for to in slides(king, around, 1, -1))
            yield from ((king, to, black, 0) for to in slides(rook, straight, size, king))
        elif near(black, rook) and not near(king, rook):
            return wl.DRAW
        elif any(valid(king, rook, to, 1) for to in slides(black, around, 1, -1)):
            yield from ((king, rook, to, 1) for to in slides(black, around, 1, -1))
        else:
            return wl.DRAW if valid(king, rook, black, 1) else wl.LOSS

    return wl.game(rule, valid=valid, compile=True, progress=False, **options)


def test_king_and_rook_has_the_published_values():
    """Clarke, 1977."""
    game, squares = king_and_rook(8), range(64)
    plies = game.remoteness(squares, squares, squares, 1, masked=True)
    assert "retrograde" in ran(game)
    assert (plies.count(), plies.min(), plies.max()) == (175_168, 1, 31)
    assert game.outcome(squares, squares, squares, 1, masked=True).min() == 1
    assert "kept" in ran(game)


def test_one_position_gets_a_table_that_later_questions_read():
    game = king_and_rook(8)
    assert game.remoteness(0, 9, 18, 1) == 31
    assert "retrograde analysis" in str(game.explain())
    assert len(game.line(0, 9, 18, 1, fastest=True)) == 32
    assert "search" not in ran(game)
    with pytest.raises(ValueError, match="valid"):
        game.wins(0, 9, 1, 1)


@pytest.mark.parametrize("asked", [999_999, range(1_000_000)])
def test_a_search_that_runs_into_loops_gives_way(asked):
    """Nearly every move leads down, and random play seldom meets a snake."""

    def rule(n):
        if n % 50_000 == 7:
            yield 999_999 - n // 50_000
        elif n:
            yield from (n - k for k in (1, 3, 4) if k <= n)

    game = wl.game(rule, progress=False)
    expected = forced(game, "native", "search").remoteness(asked)
    assert np.array_equal(game.remoteness(asked), expected)
    assert "retrograde" in ran(game)


def test_the_box_grows_to_where_play_goes():
    def rule(n, turn):
        if n * n > 10**10:
            return wl.LOSS
        yield n + 1, 1 - turn
        if turn and n % 2:
            yield n - 1, 0

    game = wl.game(rule, progress=False)
    plain = forced(game, "native", "search")
    for at in ((0, 0), (1, 0)):
        assert backwards(game).remoteness(*at) == plain.remoteness(*at)


def test_a_failure_out_of_reach_is_no_error():
    def rule(n):
        if n % 2:
            raise KeyError(n)
        if n:
            yield from (n - 2, (n + 6) % 5000)

    game, evens = wl.game(rule), range(0, 5000, 2)
    expected = game.using(compile=False).remoteness(evens)
    assert np.array_equal(backwards(game).remoteness(evens), expected)
    with pytest.raises(KeyError):
        game.remoteness(range(5000))


def test_an_endless_game_is_left_to_the_search():
    def rule(n):
        if n % 5000:
            yield from (n - 1, n, 3 * n) if n % 2 else (n - 1,)

    game = wl.game(rule, memory="100MB", progress=False)
    assert game.wins(range(20_000)).tolist() == [n % 2 == 1 for n in range(20_000)]


def test_it_keeps_within_memory():
    squares = range(64)
    with pytest.raises(wl.LimitError):
        king_and_rook(8, memory="3MB").remoteness(0, 9, 18, 1)
    game = king_and_rook(8, memory="40MB")
    assert game.wins(squares, squares, squares, 1, masked=True).all()


@posix
def test_it_stops_on_ctrl_c():
    run("""
        from winlose._ask.solver import solver_of

        def rule(n):
            if n and sum(k * k % 7 for k in range(n // 100)) >= 0:
                yield from (n - 1, n)

        game = wl.game(rule, progress=False)
        solver_of(game).chooser.force("native", "retrograde")
        assert interrupted(lambda: game.wins(range(10**7)), 0.3)
        assert game.outcome(range(4)).tolist() == [-1, 1, 0, 0]
    """)
