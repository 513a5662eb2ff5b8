"""Laws found from tables alone."""

import inspect
import pickle
import random
import runpy
from pathlib import Path
from typing import get_args

import numpy as np
import pytest

import winlose as wl
from winlose._laws.guess.code import function_of
from winlose._laws.guess.forms import write
from winlose._model.formula import Constant, Coordinate, Op, Operation, evaluator
from winlose.games import (
    chocolate,
    euclid,
    fibonacci_nim,
    grundys_game,
    kayles,
    nim,
    peas,
    subtraction,
    wythoff,
)

PROBLEMS = {
    path.stem: runpy.run_path(path) for path in (Path(__file__).parent / "problems").glob("*.py")
}
WITH_LAWS = sorted(name for name, problem in PROBLEMS.items() if "BOX" in problem)
#: Generous, so that a busy machine changes no result.
PATIENT = {"timeout": 60}


def stated(law):
    """The game in which the mover wins just where the law says, and nothing else can be learnt."""
    return wl.game(lambda *at: wl.WIN if law(*at) else wl.LOSS, compile=False, progress=False)


def pasted(guess, names, at):
    return eval(guess.formula, {}, dict(zip(names, at, strict=False)) | {"at": at, "heaps": at})


@pytest.mark.parametrize("name", WITH_LAWS)
def test_published_laws_are_found(name):
    problem = PROBLEMS[name]
    game = wl.game(problem["moves"], misere=problem.get("MISERE", False), progress=False)
    guess, rng = game.guess(*problem["BOX"], **PATIENT), random.Random(0)
    for _ in range(300):
        at = [
            rng.randrange(axis.start, 6 * axis.stop) if len(axis) > 1 else axis[0]
            for axis in problem["BOX"]
        ]
        assert guess(*at) == pasted(guess, game.coordinates, at) == problem["first_wins"](*at)


def test_the_three_games_give_up_their_laws():
    golden = euclid.using(theorem=False).guess(range(40), range(40), **PATIENT)
    assert "phi" in str(golden) and r"\varphi" in golden._repr_latex_()
    for at in [(165580141, 102334155), (102334155, 63245986), (10**50, 0), (7**80, 7**80)]:
        assert golden(*at) == euclid.wins(*at)
    assert peas.using(theorem=False).guess(range(9), range(9), **PATIENT).formula == "mine > theirs"
    prime = chocolate.using(theorem=False).guess(range(1, 50), timeout=20)
    assert [prime(n) for n in (10**99 + 289, 10**99 + 291, 3215031751)] == [False, True, True]
    assert chocolate.check(prime, range(1, 3000))


def fibonacci(n):
    a, b = 0, 1
    while a < n:
        a, b = b, a + b
    return a == n


@pytest.mark.parametrize(
    ("law", "box"),
    [
        (lambda n, k: n % (k + 1) != 0, [range(40), range(1, 10)]),
        (lambda a, b: (a + 2 * b) % 5 < 2, [range(20)] * 2),
        (lambda a, b: 5 * a > 3 * b, [range(40)] * 2),
        (lambda a, b: a * a > 2 * b * b, [range(60)] * 2),
        (lambda a, b: a & -a == b & -b, [range(1, 30)] * 2),
        (lambda a, b: np.gcd(a, b) == 1, [range(1, 25)] * 2),
        (lambda a, b, c: a + b > c and c % 2 == 1, [range(8)] * 3),
        (lambda n: n in (1, 3, 9, 27, 81, 243, 729, 2187, 6561, 19683), [range(1, 300)]),
        (lambda n: int(n**0.5) ** 2 != n, [range(200)]),
        (lambda n: not fibonacci(n), [range(200)]),
        (lambda n: n.bit_count() % 2 == 1, [range(100)]),
        (lambda n: n % 7 == 3 or n in (4, 12), [range(100, -1, -1)]),
    ],
)
def test_laws_of_each_kind(law, box):
    guess, rng = stated(law).guess(*box, **PATIENT), random.Random(1)
    for _ in range(500):
        at = tuple(rng.randrange(min(axis), 10 * max(axis)) for axis in box)
        assert guess(*at) == pasted(guess, (), at) == law(*at)


@pytest.mark.parametrize(
    ("game", "box", "of"),
    [
        (nim, [range(9)] * 2, "grundy"),
        (kayles, [range(300)], "grundy"),
        (subtraction({1, 4}), [range(100)], "remoteness"),
        (subtraction({1, 4}), [range(100)], "outcome"),
        (wl.game(lambda n: [n - k for k in range(1, n // 2 + 1)]), [range(1, 99)], "grundy"),
        (fibonacci_nim.using(start=lambda n: (n, n - 1)), [range(2, 99)], "wins"),
    ],
)
def test_every_question_can_be_guessed(game, box, of):
    guess = game.guess(*box, of=of, **PATIENT)
    assert game.check(guess, *(range(axis.start, 12 * axis.stop) for axis in box), of=of)


@pytest.mark.parametrize("seed", range(12))
def test_random_tables_have_no_law(seed):
    rng = np.random.default_rng(seed)
    shape = [(20,), (60,), (400,), (6, 6), (15, 15), (5, 5, 5)][seed % 6]
    table = rng.random(shape) < (0.5 if seed < 6 else 0.15)
    assert stated(lambda *at: table[at]).guess(*map(range, shape), timeout=1) is None


def test_lawless_games_have_none():
    squares = wl.game(PROBLEMS["subtract_square"]["moves"])
    # Up to 20 its losses are 0 and 2 modulo 5, so only larger positions tell.
    assert squares.guess(range(20), **PATIENT) is squares.guess(range(500), **PATIENT) is None
    assert grundys_game.guess(range(500), **PATIENT) is None
    assert wythoff.guess(range(25), range(25), of="grundy") is None
    assert euclid.guess(range(0), range(5)) is None


def test_a_guess_says_what_it_rests_on_and_survives_pickling():
    guess = kayles.guess(range(300), of="grundy", **PATIENT)
    copy = pickle.loads(pickle.dumps(guess))
    assert guess(np.int64(70)) == copy(70) == guess.exceptions[70] == 6
    assert f"confirmed on {guess.confirmed:,} more" in str(copy) and "not a proof" in str(copy)
    assert str(euclid.guess(range(1, 400), 7, **PATIENT)).startswith("With n = 7, the mover")


def test_a_guess_names_the_values_that_it_speaks_of():
    game = subtraction({2, 4, 7})
    assert str(game.guess(range(100, 200), **PATIENT)).startswith("With n >= 100, the mover")
    assert str(game.guess(range(0, 300, 3), **PATIENT)).startswith("With n mod 3 = 0, the mover")


def test_arrays_that_fill_a_grid_are_confirmed_beyond_it():
    assert subtraction({1, 2, 150}).guess(np.arange(60), **PATIENT) is None
    a, b = np.meshgrid(np.arange(12, dtype=np.uint8), np.arange(9))
    assert str(nim.guess(a, b, **PATIENT)) == str(nim.guess(range(12), range(9), **PATIENT))
    line = np.arange(200)
    assert "beyond" not in str(stated(lambda a, b: a % 3 == 0).guess(line, line, **PATIENT))


def test_a_term_that_creeps_is_not_taken_for_a_constant():
    def value(n):
        return min(n, 2) * chocolate.wins(n)

    heaps = wl.game(lambda n: [1, 2][: value(n)] if n > 3 else [2] * (n == 1), compile=False)
    bounded = heaps.using(valid=lambda n: n <= 80)
    guess = bounded.guess(range(1, 41), of="grundy", **PATIENT)
    assert guess is None or guess(1000) == 2


@pytest.mark.parametrize(
    "law",
    [
        lambda a, b: a % 2 == 1 or b % 2 == 1,
        lambda a, b: a % 3 == b % 3 == 0,
        lambda a, b: a % 4 > 1 or b % 4 > 1,
    ],
)
def test_a_condition_on_both_coordinates_is_said_of_each(law):
    game = stated(law)
    guess = game.guess(range(30), range(30), **PATIENT)
    assert "gcd" not in guess.formula and "|" not in guess.formula
    assert game.check(guess, range(90), range(90))


def test_a_guess_is_for_its_own_number_of_heaps():
    guess = nim.guess(range(20), range(20), **PATIENT)
    assert nim.prove(guess).status == "proved"
    with pytest.raises(TypeError, match="2 positional"):
        guess(1, 1, 5)


def test_a_coordinate_may_be_named_like_a_function():
    game = wl.game(lambda min, max: [(min - 1, max - 1)] if min and max else [])
    guess = game.guess(range(30), range(30), **PATIENT)
    assert "min(" in str(guess) and str(inspect.signature(guess)) == "(min, max)"
    assert "min if min <= max else max" in guess.formula or "max if max <= min" in guess.formula
    assert guess(7, 10**30) is pasted(guess, game.coordinates, (7, 10**30)) is True
    assert game.prove(guess).status == "proved"


def test_a_guess_is_proved_with_its_exceptions():
    game = wl.game(lambda n: wl.LOSS if n == 3 else wl.WIN if n % 7 or n == 14 else wl.LOSS)
    guess = game.guess(range(400), **PATIENT)
    assert guess.exceptions == {3: False, 14: True}
    assert game.prove(guess).status == "proved"


TESTS = {"not": 1, "and": 2, "or": 2, "differ": 2}
UNARY = "abs isqrt lowbit oddpart bitlength bitcount zeckendorf prime square fibonacci "
UNARY += "primefactors distinctfactors"
NUMBERS = {
    "leadingdigit": [(3,), (10,)],
    "power": [(2,), (6,)],
    "lookup": [(4, -1, 0)],
    "residue": [(3, 1), (7, 0, 2, 3, 5, 6)],
    "slope": [(1, 5, 2), (0, 2, 1), (3, 0, 2), (-1, 5, 2)],
    "boundary": [(1, 5, 2), (0, 2, 1), (3, 0, 2), (-1, 5, 2)],
}


def trees_of(op, names="ab"):
    a, b = Coordinate(0, names[0]), Coordinate(1, names[1])
    tests = Operation("atmost", (a, b)), Operation("residue", (b,), (2, 0))
    args = (Operation("add", (a, Constant(2))), b)
    if op in TESTS or op == "if":
        args = (tests[0], *args) if op == "if" else tests[: TESTS[op]]
    elif op in UNARY.split() or (op in NUMBERS and op != "boundary"):
        args = args[:1]
    return [Operation(op, args, numbers) for numbers in NUMBERS.get(op, [()])]


@pytest.mark.parametrize("names", [("a", "b"), ("abs", "range"), ("min", "max"), ("len", "any")])
@pytest.mark.parametrize("op", get_args(Op))
def test_each_operation_means_what_its_formula_says(op, names):
    for tree in trees_of(op, names):
        formula = write(tree, "python", hidden=names)
        assert not any(f'"builtins").{name}' in formula for name in ("abs", "min", "max"))
        pasted, space = compile(formula, "", "eval"), {}
        exec(function_of("law", names, tree, None, ("", {})), space)
        for a in [*range(-2, 150), *[2**89 - 3, 6**40 - 2] * ("factors" not in op)]:
            for b in (1, 2, 7, 60, 10**25):
                assert (
                    evaluator(tree)((a, b))
                    == space["law"](a, b)
                    == eval(pasted, dict(zip(names, (a, b), strict=True)))
                )


def test_mistakes():
    with pytest.raises(ValueError, match="one to six"):
        euclid.guess(3, 4)
    with pytest.raises(ValueError, match="timeout"):
        euclid.guess(range(9), 4, timeout=0)
    with pytest.raises(wl.LimitError, match="give m smaller"):
        euclid.guess(range(10**30, 10**30 + 50), 4)


def test_a_slow_term_does_not_pass_for_a_constant():
    guess = chocolate.guess(range(1, 41), of="grundy", **PATIENT)
    assert [guess(n) for n in (1, 127, 128, 10**30)] == [1, 0, 2, 2]


def test_a_draw_is_not_called_a_loss():
    game = wl.game(lambda n: [n] if n % 2 else [1, n + 1] if n else [])
    guess = game.guess(range(40), **PATIENT)
    assert "always fails to win" in str(guess)


def race(goal, steps, factors=()):
    def moves(h):
        return wl.LOSS if h >= goal else [h + k for k in steps] + [h * k for k in factors]

    return wl.game(moves)


@pytest.mark.parametrize(
    ("goal", "steps", "factors"), [(42, [1, 3], [2]), (29, [1], [2]), (35, [1, 4], [2])]
)
def test_finished_games_lend_no_weight_to_a_tangle(goal, steps, factors):
    assert race(goal, steps, factors).guess(range(1, goal + 19), **PATIENT) is None


@pytest.mark.parametrize(("goal", "most"), [(10, 2), (21, 3), (100, 9)])
def test_a_race_has_its_law_and_only_positions_in_play_confirm_it(goal, most):
    game = race(goal, range(1, most + 1))
    guess = game.guess(range(2 * goal + 10), **PATIENT)
    assert game.check(guess, range(500))
    assert guess.confirmed == 0 and "where the game is over" in str(guess)


def test_the_count_is_of_held_out_positions_in_play():
    game = wl.game(lambda n: [n - 1] if n % 5 else [])
    guess = game.guess(range(100), **PATIENT)
    assert guess.confirmed == sum(n % 5 != 0 for n in range(75, 4096))
