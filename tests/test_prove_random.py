"""On random rules and claims, `prove` never contradicts a search by CPython."""

import itertools
import random
import runpy

import pytest
from test_prove import prover  # noqa: F401

import winlose as wl

SIDE = 5


def expression(rng, names, depth=2):
    if depth == 0 or rng.random() < 0.25:
        return rng.choice([*names, *names, str(rng.randint(-2, 4))])
    x, y = (expression(rng, names, depth - 1) for _ in range(2))
    c = rng.choice([-3, -2, 2, 3, 5])
    forms = [f"({x} + {y})", f"({x} - {y})", f"({x} % {c})", f"({x} // {c})", f"({x} & {c})"]
    forms += [f"({x} ^ {c})", f"({x} | {c})", f"({x} >> 1)", f"abs({x})", f"min({x}, {y})"]
    forms += [f"({x} % (2 * {y} - 1))", f"({x} // (2 * {y} - 1))", f"(2, 0, 1)[{x} % 3 - 1]"]
    return rng.choice(forms)


def condition(rng, names):
    x, y = expression(rng, names), expression(rng, names, 1)
    return rng.choice([f"{x} < {y}", f"{x} == {y}", f"{x} != {y}", f"{x} in {{0, 1, 4, 5, 7}}"])


def moves(rng):
    """Some lines of a rule. Most of their moves lower a + b."""
    names = ["a", "b", "k"]
    target = rng.choice(["a - k, b", "a, b - k", "a - k, b - k", "b, a - k", "a - k - 1, b + k"])
    if rng.random() < 0.1:
        target = f"{expression(rng, names)}, b"
    body = [f"if {condition(rng, names)}: yield {target}", f"yield {target}"][rng.randrange(2) :][
        :1
    ]
    if rng.random() < 0.6:
        leave = f"if {condition(rng, names)}: {rng.choice(['break', 'return'])}"
        body.insert(rng.randrange(2), leave)
    limit = expression(rng, ["a", "b"], 1)
    head, tail = rng.choice(
        [
            (["for k in (1, 3):"], []),
            (["for k in range(1, 15):"], []),
            ([f"for k in range(1, {limit} + 2, {rng.randint(1, 2)}):"], []),
            ([f"for k in range({limit}, 0, -1):"], []),
            (["k = 1", f"while k <= {limit}:"], [f"k += {rng.randint(1, 2)}"]),
            (["k = 1", f"for _ in range({limit}):"], ["k += 1"]),
        ]
    )
    lines = [*head, *(f"    {line}" for line in body + tail)]
    if rng.random() < 0.3:
        lines += ["else:", "    yield a - 1, b"]
    return lines + ["yield a, b - k"] * (bool(tail) and rng.random() < 0.5)


def random_game(rng, folder, valid):
    lines = [line for _ in range(rng.randint(1, 2)) for line in moves(rng)]
    if rng.random() < 0.4:
        result = rng.choice(["WIN", "LOSS", "WIN", "LOSS", "DRAW"])
        lines.insert(0, f"if {condition(rng, ['a', 'b'])}: return wl.{result}")
    path = folder / "rule.py"
    path.write_text("import winlose as wl\ndef rule(a, b):\n    " + "\n    ".join(lines) + "\n")
    rule = runpy.run_path(str(path))["rule"]
    return wl.game(rule, valid=valid, misere=rng.random() < 0.4, compile=False)


def listed(winners):
    return lambda a, b: (a, b) in winners


@pytest.mark.parametrize("seed", range(1, 25))
def test_a_finite_games_table_and_its_mutation(seed, tmp_path):
    rng = random.Random(seed)
    game = random_game(rng, tmp_path, lambda a, b: 0 <= a < SIDE and 0 <= b < SIDE)
    box = list(itertools.product(range(SIDE), repeat=2))
    winners = frozenset(at for at in box if game.wins(*at))
    verdict = game.prove(listed(winners), timeout=3)
    assert verdict.status != "refuted"
    # The true table meets every obligation, so a breach would be a fault of the translation.
    is_plain = all(game.outcome(*at) != wl.DRAW for at in box)
    assert not is_plain or "failed:" not in str(verdict), verdict
    assert is_plain or not verdict
    wrong = rng.choice(box)
    verdict = game.prove(listed(winners ^ {wrong}), timeout=60)
    assert not verdict and verdict.counterexample in (wrong, None)


@pytest.mark.parametrize("seed", range(100, 115))
def test_a_law_fitted_to_a_corner_of_an_infinite_game(seed, tmp_path):
    rng = random.Random(seed)
    game = random_game(rng, tmp_path, lambda a, b: a >= 0 and b >= 0)
    fenced = game.using(bound=lambda a, b: max(a, b) < 60)
    period = rng.choice([1, 2, 2, 4])
    corner = fenced.wins(range(period), range(period), masked=True).filled(False)
    winners = frozenset(at for at in itertools.product(range(period), repeat=2) if corner[at])

    def claim(a, b):
        return (a % period, b % period) in winners

    verdict = game.prove(claim, timeout=3)
    if verdict:
        assert fenced.check(claim, range(25), range(25)).status != "refuted"
    elif verdict.status == "refuted" and "next to" not in str(verdict):
        assert game.wins(*verdict.counterexample) != claim(*verdict.counterexample)
