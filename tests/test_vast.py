"""Questions too large to search are answered from what is proved, and from nothing else."""

import functools
import operator
import random

import numpy as np
import pytest
from random_rules import defined
from routes import ran
from spelt_rules import Spelt
from test_laws import contest, uneven
from test_prove import take

import winlose as wl
from benchmarks.laws.theorems import fibonacci_nim, wythoff
from winlose import games
from winlose._ask.solver import solver_of
from winlose._compile.locality import shape_of_moves
from winlose._methods import heap_sum, proved
from winlose._model.question import GRUNDY, WINS

SMALL = {"memory": "200MB", "progress": False}


def test_a_period_needs_no_call():
    game = wl.game(lambda n: [n - p for p in (2, 3, 5, 7, 11, 13) if p <= n], **SMALL)
    assert game.grundy(10**18) == games.subtraction({2, 3, 5, 7, 11, 13}).grundy(10**18)
    assert "proved to repeat" in game.explain()
    game = wl.game(take, **SMALL)
    assert game.winning_moves(2**31 - 1) == [2**31 - 4]
    assert game.wins(range(10**40, 10**40 + 4)).tolist() == [False, True, True, True]


def test_theorem_false_leaves_only_the_search():
    with pytest.raises(wl.LimitError):
        wl.game(take, theorem=False, memory="20MB").wins(10**18)


def test_wythoff_from_its_rule():
    game, pick = wl.game(wythoff, **SMALL), random.Random(0)
    for _ in range(20):
        at = pick.randrange(10**17), pick.randrange(10**17)
        assert game.winning_moves(*at) == games.wythoff.winning_moves(*at)
        assert not game.wins(*game.best_move(*at))
    assert "Zeckendorf" in game.explain()


def test_misere_play_labels_and_strips():
    assert wl.game(take, misere=True, **SMALL).best_move(10**30) == 10**30 - 3
    game = wl.game(uneven, **SMALL)
    assert game.best_move(3 * 10**15 + 2) == (3 * 10**15, "right") and not game.wins(3 * 10**15)
    game = wl.game(fibonacci_nim, **SMALL)
    assert game.best_move(10**15, 10**15 - 1) == games.fibonacci_nim.best_move(10**15, 10**15 - 1)


def test_a_law_is_not_used_where_it_is_false():
    def changed(n):
        yield from take(n)
        if n == 10**12:
            yield n - 4

    with pytest.raises(wl.LimitError):
        wl.game(changed, memory="20MB").wins(10**13)
    with pytest.raises(wl.LimitError):
        wl.game(lambda n: [*take(n), *[n] * (n == 10**12)], memory="20MB").wins(10**13)


@pytest.mark.parametrize("first", range(0, 60, 20))
def test_proved_laws_of_random_rules_give_the_searchs_answers_and_moves(first, monkeypatch):
    monkeypatch.setattr(proved, "_VAST_BITS", -1)
    monkeypatch.setattr(proved, "_SPARSE", 1e-9)
    count = 0
    for seed in range(first, first + 20):
        case, pick = Spelt(seed), random.Random(seed)
        game = case.game().using(compile=None)
        solver, plain = solver_of(game), game.using(compile=False, theorem=False)
        law, corner = solver.chooser._law, solver.rule.signature.position((99,) * len(case.axes))
        question = pick.choice([WINS, WINS, GRUNDY])
        with solver.job():
            corners = [solver.rule.signature.position((0,) * len(case.axes)), corner]
            if not (law.may_prove(question, corner) and law.prove(question, corners, 0.5)):
                continue
        count += 1
        for _ in range(30):
            at = [pick.randrange([150, 25, 10][len(case.axes) - 1]) for _ in case.axes]
            if not solver.rule.fault(solver.rule.signature.position(tuple(at))):
                ask = operator.methodcaller(question.name, *at)
                assert ask(game) == ask(plain) and "law" in ran(game), case.source
                assert game.winning_moves(*at) == plain.winning_moves(*at), case.source
    assert count


@pytest.mark.parametrize("name", ["cses1730_nim", "cses1098_nim_up_to_three"])
def test_many_heaps(name):
    given = contest(name)
    game = wl.game(given["moves"], **SMALL)
    heaps = np.random.default_rng(0).integers(1, 10**9, 20_000).tolist()
    assert game.wins(*heaps) == given["first_wins"](*heaps) is True
    assert "xor" in game.explain()
    after = game.best_move(*heaps)
    assert not given["first_wins"](*after) and sum(map(operator.gt, heaps, after)) == 1


def rule_of(body):
    source = "import winlose as wl\ndef put(row, i, x):\n    return row[:i] + (x,) + row[i + 1:]\n"
    return defined(f"{source}def rule(heaps):\n    " + body.replace("\n", "\n    "), f"<{body}>")[
        "rule"
    ]


EACH = "for i, h in enumerate(heaps):\n    for k in range(1, h // 2 + 1):\n        "
SUMS = [
    EACH + "yield heaps[:i] + (h - k,) + heaps[i + 1:]",
    EACH + "yield *heaps[:i], k, h - k, *heaps[i + 1:]",
    EACH + "yield tuple(sorted(heaps[:i] + heaps[i + 1:] + (k - 1,)))",
    EACH + "yield heaps[:i] + heaps[i + 1:] + (h - k, h % 2)",
    EACH + "yield put(heaps, i, h - k)",
    EACH + "yield tuple(x for x in put(heaps, i, k - 1) if x)",
    EACH + "yield tuple(x - k if j == i else x for j, x in enumerate(heaps))",
    EACH + "new = list(heaps)\n        new[i] -= k\n        new.sort()\n        yield tuple(new)",
    "if not any(heaps):\n    return wl.LOSS\n" + EACH + "yield put(heaps, i, h - k)",
    "n = len(heaps)\n"
    "return [put(heaps, i, x) for i in range(n) for x in range(heaps[i] % 3, heaps[i], 3)]",
    "found = []\n" + EACH + "found.append(put(heaps, i, h - k))\nreturn found",
]
NO_SUMS = [
    EACH + "if k <= heaps[0]:\n            yield put(heaps, i, h - k)",
    EACH + "if i != 1:\n            yield put(heaps, i, h - k)",
    EACH + "yield put(heaps, i, h - k)\n    break",
    EACH + "yield put(heaps, i, h - k)\n        return",
    EACH + "yield put(heaps, i - 1, h - k)",
    EACH + "yield put(heaps, i, len(heaps) % h)",
    EACH + "yield heaps[:i] + (h - k,)",
    EACH + "yield heaps[:i] + (h - k,) + heaps[i:]",
    EACH + "if h == max(heaps):\n            yield put(heaps, i, h - k)",
    "last = 1\n" + EACH + "yield put(heaps, i, h - last)\n        last = k",
    EACH + "pass\n    if h:\n        yield put(heaps, i, k % h)",
    "new = list(heaps)\n" + EACH + "new[i] -= 1\n        yield tuple(new)",
    "if not any(heaps):\n    return wl.WIN\n" + EACH + "yield put(heaps, i, h - k)",
    "if sum(heaps) == 7:\n    return wl.LOSS\n" + EACH + "yield put(heaps, i, h - k)",
    "for i, h in enumerate(heaps[1:]):\n    if h:\n        yield put(heaps, i, h - 1)",
    "for i, h in enumerate(heaps):\n    new = list(heaps)\n    for k in range(h):\n"
    "        new[i] = k\n        new.sort()\n        yield tuple(new)",
    "for i, h in enumerate(heaps):\n    new = list(heaps)\n    same = new\n    same.sort()\n"
    "    new[i] = 0\n    if h:\n        yield tuple(new)",
    EACH + "yield tuple(x - k if j >= i else x for j, x in enumerate(heaps))",
]


@pytest.mark.parametrize("body", SUMS, ids=range(len(SUMS)))
def test_a_sum_of_heaps_has_the_searchs_values_and_moves(body, monkeypatch):
    monkeypatch.setattr(heap_sum, "_LARGE_BITS", 0)
    game, pick = wl.game(rule_of(body)), random.Random(0)
    plain = game.using(theorem=False)
    for _ in range(25):
        heaps = tuple(pick.randrange(7) for _ in range(pick.randint(2, 3)))
        assert game.grundy(heaps) == plain.grundy(heaps) and "heaps" in ran(game)
        assert game.winning_moves(heaps) == plain.winning_moves(heaps)
        assert functools.reduce(operator.xor, (plain.grundy((h,)) for h in heaps)) == game.grundy(
            heaps
        )


@pytest.mark.parametrize("body", NO_SUMS, ids=range(len(NO_SUMS)))
def test_a_rule_that_looks_at_other_heaps_is_no_sum(body):
    assert shape_of_moves(rule_of(body), "heaps") is None
