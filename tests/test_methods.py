"""Each method, when forced, agrees with a naive solver or declines, and `explain` tells which."""

from itertools import product

import pytest
from brute_force import BruteForce, solver
from routes import IN_CORE, declined, forced, ran

import winlose as wl
from winlose._ask.solver import solver_of
from winlose._methods.stops import Declined
from winlose.games import chocolate, chomp, euclid, kayles, nim, peas, subtraction, wythoff

WHO_WINS = ("wins", "outcome")
VALUES = (*WHO_WINS, "grundy", "remoteness")
SCORES = (*WHO_WINS, "remoteness")
# What `explain` says of a method if it ran, and only then.
SIGNS = {
    "theorem": "from a theorem",
    "period": "Grundy values of heaps",
    "builtin": "over the rules alone",
    "native": "The rule is compiled to native code",
    "twin": "rules alone, compiled",
    "cpython": "runs under CPython",
    "kept": "Read from",
    "ranked": "Numbered the positions",
    "rows": "64 positions at a time",
    "lanes": "in vector lanes",
    "offsets": "the same everywhere",
    "splits": "its mirror once",
    "retrograde": "by retrograde analysis",
    "sweep": "Swept densely",
    "search": "depth first",
}


def squares(n):
    return [n - k * k for k in range(1, n + 1) if k * k <= n]


def halves(n):
    return [wl.Sum(k, n - k) for k in range(1, n)]


def queen(a, b):
    for k in range(1, a + 1):
        yield a - k, b
    for k in range(1, b + 1):
        yield a, b - k
    for k in range(1, min(a, b) + 1):
        yield a - k, b - k


def rook(a, b):
    return [(x, b) for x in range(a)] + [(a, y) for y in range(b)]


def take(n):
    for k in (1, 3, 4):
        if k <= n:
            yield n - k


def halve(n):
    if n:
        yield n - 1
        yield n // 2


def bites(rows):
    for i, length in enumerate(rows):
        for left in range(i == 0, length):
            yield (tuple(filter(None, rows[:i] + tuple(min(row, left) for row in rows[i:]))),)


def naive(rule, misere=False):
    return BruteForce(lambda *at: [m if isinstance(m, tuple) else (m,) for m in rule(*at)], misere)


def assert_agrees(game, truth, question, box):
    cells = list(product(*box))
    expected = [getattr(truth, question)(*cell) for cell in cells]
    assert getattr(game, question)(*box).ravel().tolist() == expected
    game.clear()
    assert getattr(game, question)(*cells[-1]) == expected[-1]


SQUARE, LINE = [range(13), range(70)], [range(150)]
# A game, its naive solver, a box, the method, and the questions that it answers.
ANSWERS = [
    (euclid, solver("euclid"), SQUARE, ["theorem"], WHO_WINS),
    (peas, solver("peas"), [range(6)] * 2, ["theorem"], WHO_WINS),
    (chocolate, solver("chocolate"), [range(1, 12)], ["theorem"], WHO_WINS),
    (wythoff, naive(queen), SQUARE, ["theorem"], WHO_WINS),
    (nim, naive(rook), SQUARE, ["theorem"], (*WHO_WINS, "grundy")),
    (subtraction({1, 3, 4}), naive(take), LINE, ["period"], (*WHO_WINS, "grundy")),
]
for is_misere in (False, True):
    values = [value for value in VALUES if not (is_misere and value == "grundy")]
    ANSWERS += [
        (game.using(misere=is_misere), truth, box, method, questions)
        for game, truth, box, method, questions in [
            (euclid, solver("euclid", is_misere), SQUARE, ["builtin", "search"], values),
            (euclid, solver("euclid", is_misere), SQUARE, ["cpython", "search"], values),
            (peas, solver("peas", is_misere), [range(6)] * 2, ["builtin", "search"], values),
            (wythoff, naive(queen, is_misere), SQUARE, ["native", "sweep"], values),
            (wl.game(queen), naive(queen, is_misere), SQUARE, ["native", "rows"], WHO_WINS),
            (wl.game(queen), naive(queen, is_misere), SQUARE, ["native", "sweep"], values),
            (wl.game(queen), naive(queen, is_misere), SQUARE, ["native", "search"], values),
            (wl.game(queen), naive(queen, is_misere), SQUARE, ["cpython", "search"], values),
            (wl.game(take), naive(take, is_misere), LINE, ["native", "rows"], WHO_WINS),
            (wl.game(halve), naive(halve, is_misere), LINE, ["native", "lanes"], values),
            (wl.game(halve), naive(halve, is_misere), LINE, ["native", "sweep"], values),
            (wl.game(squares), naive(squares, is_misere), LINE, ["native", "offsets"], values),
            (wl.game(halve), naive(halve, is_misere), LINE, ["native", "retrograde"], SCORES),
        ]
    ]


def in_words(value):
    if isinstance(value, wl.Game):
        return value.name
    return "-".join(value) if isinstance(value, list) and value[0] in SIGNS else ""


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize(("game", "truth", "box", "method", "questions"), ANSWERS, ids=in_words)
def test_a_forced_method_agrees_with_a_naive_solver(game, truth, box, method, questions, threads):
    for question in questions:
        alone = forced(game.using(threads=threads), *method)
        assert_agrees(alone, truth, question, box)
        assert ran(alone) == set(method)


@pytest.mark.parametrize("rows", [(1,), (2, 1), (3, 3), (5, 4, 2), (4, 4, 4, 4)])
def test_ranked_agrees_with_a_naive_solver(rows):
    game = forced(chomp, "builtin", "ranked")
    assert game.grundy(rows) == naive(bites).grundy(rows)
    assert ran(game) == {"builtin", "ranked"}


@pytest.mark.parametrize("question", VALUES)
def test_a_kept_table_answers_what_it_covers(question):
    game = forced(wl.game(queen), "native", "sweep")
    getattr(game, question)(*SQUARE)
    solver_of(game).chooser.force("native", "kept")
    expected = [getattr(naive(queen), question)(a, 9) for a in range(2, 12)]
    assert getattr(game, question)(range(2, 12), 9).tolist() == expected
    assert ran(game) == {"native", "kept"}
    with pytest.raises(Declined, match="reaches outside"):
        getattr(game, question)(range(500), 9)


def test_a_sweep_hands_loops_to_the_search():
    def stall(n):
        if n > 4:
            yield n
        if n:
            yield n - 1

    game = forced(wl.game(stall), "native", "sweep")
    assert game.outcome(range(9)).tolist() == [-1, 1, -1, 1, -1, 1, 0, 0, 0]


def test_a_users_rule_gets_its_period_once_that_is_proved():
    game = forced(wl.game(take), "period")
    with pytest.raises(Declined, match="not been proved"):
        game.wins(5)
    assert game.period().period == 7
    assert_agrees(game, naive(take), "grundy", LINE)
    assert ran(game) == {"period"}


@pytest.mark.parametrize(
    ("game", "method", "question", "at", "why"),
    [
        (euclid.using(theorem=False), ["theorem"], "wins", (5, 3), "theorem=False"),
        (euclid.using(misere=True), ["theorem"], "wins", (5, 3), "misère"),
        (euclid, ["theorem"], "grundy", (5, 3), "nothing of the Grundy value"),
        (nim, ["theorem"], "remoteness", (5, 3), "nothing of .*remoteness"),
        (nim.using(valid=lambda *at: at[0] != 2), ["theorem"], "wins", (5, 3), "valid="),
        (kayles, ["period"], "remoteness", (5,), "nothing of .*remoteness"),
        (subtraction({1, 2}).using(misere=True), ["period"], "wins", (5,), "misère"),
        (euclid.using(bound=lambda m, n: m < 9), ["builtin"], "wins", (5, 3), "bound="),
        (euclid, ["builtin", "ranked"], "grundy", (5, 3), "numbering"),
        (chomp, ["builtin", "ranked"], "remoteness", ((3, 3),), "only Grundy"),
        (euclid, ["builtin", "rows"], "wins", (5, 3), "compiled"),
        (euclid, ["builtin", "sweep"], "wins", (5, 3), "compiled"),
        (wl.game(take, compile=False), ["native"], "wins", (5,), "compile=False"),
        (wl.game(lambda n: [int(n / 2)] * bool(n)), ["native"], "wins", (5,), "does not take"),
        (wl.game(halve), ["native"], "wins", (2**64,), "64 bits"),
        (wl.game(take), ["native", "kept"], "wins", (5,), "earlier question"),
        (wl.game(take), ["native", "rows"], "grundy", (5,), "only who wins"),
        (wl.game(lambda n: [n & n - 1] if n else []), ["native", "rows"], "wins", (50,), "box"),
        (wl.game(take), ["native", "rows"], "wins", (2**45,), "memory"),
        (wl.game(queen), ["native", "lanes"], "wins", (500, 500), "too many moves"),
        (wl.game(take), ["native", "sweep"], "wins", (2**60,), "memory"),
        (wl.game(take), ["native", "guessing"], "wins", (5,), "no such method"),
    ],
    ids=in_words,
)
def test_a_forced_method_declines_with_a_reason(game, method, question, at, why):
    alone = forced(game, *method)
    with pytest.raises(Declined, match=why) as caught:
        getattr(alone, question)(*at)
    assert declined(alone)[method[0]] == str(caught.value)
    assert ran(alone) <= set(method[1:])


def test_every_method_is_forced_here():
    methods = {m.name for game in (euclid, kayles) for m in solver_of(game).chooser.methods}
    tested = {name for *_, method, _ in ANSWERS for name in method} | {"ranked", "kept", "twin"}
    tested |= {"splits", "law", "heaps"}  # In test_splitting.py and test_vast.py.
    assert tested == methods | set(IN_CORE)


def assert_explains(game, methods, passed_over):
    assert ran(game) == set(methods.split())
    assert declined(game).keys() >= set(passed_over.split())
    done, _, not_done = game.explain().partition("\nPassed over:\n")
    assert {method for method, sign in SIGNS.items() if sign in done} == ran(game)
    reasons = [line.partition(": ")[2] for line in not_done.splitlines()]
    assert reasons == list(declined(game).values())
    assert all(declined(game).values())


@pytest.mark.parametrize(
    ("game", "question", "at", "methods", "passed_over"),
    [
        (euclid, "wins", (25, 7), "theorem", ""),
        (euclid, "grundy", (25, 7), "builtin search", "theorem"),
        (euclid, "grundy", [range(300)] * 2, "twin sweep", "theorem"),
        (chomp, "grundy", [(6, 6, 6)], "builtin ranked", ""),
        (kayles, "grundy", [100], "period", ""),
        (wl.game(take), "wins", [20], "native search", "table"),
        (wl.game(queen), "wins", [range(300)] * 2, "native rows", ""),
        (wl.game(queen), "grundy", [range(150)] * 2, "native sweep", ""),
        (wl.game(queen, compile=False), "wins", (5, 3), "cpython search", "native"),
        (wl.game(lambda n: [n // 2] if n else []), "wins", [2**70], "cpython search", "native"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_explain_tells_what_ran_and_why_the_rest_did_not(game, question, at, methods, passed_over):
    game = game.using()
    getattr(game, question)(*at)
    assert_explains(game, methods, passed_over)


def test_explain_is_about_the_last_question():
    game = wl.game(queen)
    game.wins(range(300), range(300))
    game.wins(20, 30)
    assert_explains(game, "native kept", "")
    game.grundy(2, 3)
    assert_explains(game, "native search", "table")


def test_explain_claims_no_sweep_of_a_box_that_is_mostly_out_of_reach():
    @wl.game(memory="200MB")
    def connect_four(mine, theirs):
        for step in (1, 4, 5, 6):
            pairs = theirs & (theirs >> step)
            if pairs & (pairs >> 2 * step):
                return wl.LOSS
        filled = mine | theirs
        if filled.bit_count() == 16:
            return wl.DRAW
        for x in range(4):
            if not filled & (8 << 5 * x):
                yield theirs, mine | ((filled + (1 << 5 * x)) & ~filled)

    assert connect_four.outcome(0, 0) == wl.DRAW
    assert_explains(connect_four, "native search", "sweep")
    assert "dense" not in connect_four.explain()
