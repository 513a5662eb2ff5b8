"""Proofs where a coordinate is not an integer, and where no position is possible."""

import itertools
import math
import random
import runpy

import pytest
from test_prove import prover  # noqa: F401

import winlose as wl

PATIENT = {"timeout": 300}
TAKES = {"left": 2, "right": 1}


def uneven(n, turn="left"):
    if turn == "left" and n >= 2:
        yield n - 2, "right"
    if turn == "right" and n >= 1:
        yield (n - 1,)


def no_default(n, turn):
    take = 2 if turn == "left" else 1
    if n >= take:
        yield n - take, "right" if turn == "left" else "left"


def by_table(n, turn):
    if turn in TAKES and n >= TAKES[turn]:
        yield n - TAKES[turn], "left" if turn != "left" else "right"


def flagged(n, turn=True):
    if n >= 1 + turn:
        yield n - 1 - turn, not turn


def paired(n, turn=(0, 1)):
    if turn == (0, 1) and n >= 2:
        yield n - 2, (1, 0)
    if turn == (1, 0) and n >= 1:
        yield n - 1, (0, 1)


@pytest.mark.parametrize(
    ("rule", "left", "right"),
    [
        (uneven, "left", "right"),
        (no_default, "left", "right"),
        (by_table, "left", "right"),
        (flagged, True, False),
        (paired, (0, 1), (1, 0)),
    ],
)
def test_a_turn_in_any_spelling(rule, left, right):
    def law(n, turn):
        return n % 3 == 2 if turn == left else n % 3 != 0

    game = wl.game(rule)
    assert game.check(law, range(50), left) and game.check(law, range(50), right)
    verdict = game.prove(law, **PATIENT)
    assert verdict.status == "proved" and repr(left) in str(verdict), verdict
    for wrong in itertools.product([0, 2000], [left, right]):
        n0, turn0 = wrong
        verdict = game.prove(
            lambda n, turn: law(n, turn) != (n == n0 and turn == turn0),  # noqa: B023
            **PATIENT,
        )
        assert verdict.counterexample == wrong, verdict


def test_claims_that_hold_only_where_the_turn_is_an_integer():
    game = wl.game(uneven)
    fenced = game.using(valid=lambda n, turn: turn in ("left", "right"))
    for verdict in (
        game.prove(lambda n, turn: turn == "left" and n % 7 == 3),
        game.prove(lambda n, turn: False),
        fenced.prove(lambda n, turn: True),
        game.using(start=lambda n, turn="left": (n, turn)).prove(lambda n, turn: False),
    ):
        assert verdict.status == "refuted" and verdict.counterexample[1] in TAKES, verdict


def opening(n, last=None):
    if last is None and n >= 1000:
        yield 0, 0
    if n:
        yield n - 1, 1


def unrepeated(n, last=None):
    return [(n - 1, 1)] if n and last != 1 else []


def through_a_copy(n, a, b):
    if n and (a if n % 2 else b) == "go":
        yield 0, a, b


def test_none_beside_integers():
    game = wl.game(opening)
    assert game.prove(lambda n, last: n % 2, **PATIENT).counterexample == (1000, None)
    verdict = game.prove(lambda n, last: n % 2 or (last is None and n >= 1000), **PATIENT)
    assert verdict.status == "proved" and "also for last = None" in str(verdict)


def test_a_default_that_the_rule_never_names():
    game = wl.game(unrepeated)
    assert game.prove(lambda n, last: n > 0 and last != 1, **PATIENT).status == "proved"
    verdict = game.prove(lambda n, last: n > 0 and last not in (1, None), **PATIENT)
    assert verdict.counterexample == (1, None)
    verdict = game.prove(lambda n, last: n > 0 and abs(last - 1) > 0, **PATIENT)
    assert verdict.status == "proved" and "not where last is no integer" in str(verdict)


def test_an_infinite_default_leaves_the_proof_for_integers():
    game = wl.game(lambda n, most=math.inf: [(n - 1, 0)] if min(n, most) else [])
    verdict = game.prove(lambda n, most: n > 0 and most > 0, **PATIENT)
    assert verdict.status == "proved" and "not where most is no integer" in str(verdict)
    assert not game.prove(lambda n, most: n > 0 and most > 0 and most < 10**9, **PATIENT)


def test_a_turn_that_the_rule_never_names():
    game = wl.game(lambda n, turn: [(0, "left")] if turn != "left" else [])
    assert game.prove(lambda n, turn: False).status == "refuted"


def test_a_label_that_is_compared_with_a_copy():
    assert wl.game(through_a_copy).prove(lambda n, a, b: False).status == "refuted"


def test_a_position_that_is_one_label():
    game = wl.game(lambda at: ["end"] if at == "start" else [])
    assert game.prove(lambda at: False).counterexample == "start"
    assert game.prove(lambda at: at == "start").status == "proved"


def test_a_strategy_with_labels():
    game = wl.game(uneven)

    def law(n, turn):
        return n % 3 == 2 if turn == "left" else n % 3 != 0

    assert game.prove(law, lambda n, turn: (n - 2, "right") if turn == "left" else (n - 1, "left"))
    assert game.prove(law, lambda n, turn: (n - 1, "up")).status == "unknown"


@pytest.mark.parametrize(
    "valid",
    [lambda a, b: False, lambda a, b: a < 0, lambda a, b: a > b > a, lambda a, b: a & b > a | b],
)
@pytest.mark.parametrize("claim", [lambda a, b: True, lambda a, b: False])
def test_nothing_is_proved_of_no_position(valid, claim):
    verdict = wl.game(lambda a, b: [], valid=valid).prove(claim)
    assert verdict.status == "unknown" and "valid" in str(verdict)


def test_possible_positions_may_be_far_away():
    game = wl.game(lambda n: [n - 1], valid=lambda n: n >= 10**20)
    assert game.prove(lambda n: n % 2).status == "proved"


def random_rule(rng, labels):
    lines = [f"def rule(n, s={labels[0]!r}):"]
    for label in labels * 2:
        test = rng.choice(["s == {!r}", "s != {!r}", "s in [{!r}]", "s in {{{!r}: 0, 7: 0}}"])
        k, (one, other) = rng.randint(1, 3), map(repr, rng.choices(labels, k=2))
        after = rng.choice([one, "s", f"({one} if n % 2 else {other})"])
        if None in labels:
            after = rng.choice([one, "s"])
        lines.append(f"    if n >= {k} and {test.format(label)}: yield n - {k}, {after}")
    return "\n".join(lines)


@pytest.mark.parametrize("seed", range(8))
def test_random_games_against_their_tables(seed, tmp_path):
    rng = random.Random(seed)
    labels = [["a", "b", "c"], [None, 0, 1], [False, True], ["a", (1, 2)]][seed % 4]
    (path := tmp_path / "rule.py").write_text(random_rule(rng, labels))
    allowed = tuple(labels)
    game = wl.game(runpy.run_path(path)["rule"], valid=lambda n, s: n < 6 and s in allowed)
    box = list(itertools.product(range(6), labels))
    winners = frozenset(at for at in box if game.wins(*at))

    def listed(winners):
        return lambda n, s: (n, s) in winners

    verdict = game.prove(listed(winners), **PATIENT)
    assert verdict.status == "proved", verdict
    wrong = rng.choice(box)
    assert game.prove(listed(winners ^ {wrong}), **PATIENT).counterexample == wrong
