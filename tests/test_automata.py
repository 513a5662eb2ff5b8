"""The automaton of a formula says what evaluating the formula does."""

import itertools
import random

import pytest

from winlose._ask.solver import solver_of
from winlose._automata.digits import numeration_for
from winlose._automata.logic import Linear, NotAutomatic
from winlose._automata.roots import with_slopes
from winlose._methods.laws import Laws
from winlose._model.formula import Constant, Coordinate, Operation, evaluator
from winlose._model.numeration import BINARY, ZECKENDORF, Numeration
from winlose.games import nim

A, B = Coordinate(0), Coordinate(1)
NUMERATIONS = [BINARY, Numeration(3), ZECKENDORF, Numeration(2, 1), Numeration(2, 2)]


def terms_in(numeration, **options):
    solver = solver_of(nim.using(**options))
    return Laws(solver.rule, solver.chooser.kept).terms(numeration)


def op(name, *args, numbers=()):
    return Operation(name, tuple(Constant(x) if type(x) is int else x for x in args), numbers)


def assert_agrees(node, numeration, rewritten=None):
    terms, pick = terms_in(numeration), random.Random(0)
    points = list(itertools.product(range(45), repeat=2))
    points += [(x := pick.randrange(10**k), pick.choice([x, x // 2, 3])) for k in range(3, 30)]
    truth = terms.widened(terms.truth(rewritten or node), [0, 1])
    found = terms.run(lambda job: truth.outputs_at([x for at in points for x in at], job))
    law = evaluator(node)
    assert [at for at, said in zip(points, found, strict=True) if said != bool(law(at))] == []


def random_term(pick, depth, has_bits):
    if depth == 0:
        return pick.choice([A, B, A, B, Constant(pick.randint(-3, 9))])
    x, y = (random_term(pick, pick.randrange(depth), has_bits) for _ in "xy")
    c = pick.choice([-3, 2, 3, 5])
    forms = [op(name, x, y) for name in ("add", "sub", "min", "max", "distance")]
    forms += [
        op("mul", c, x),
        op("div", x, c),
        op("mod", x, c),
        op("lookup", x, numbers=(4, -1, 0)),
    ]
    forms += [op("if", op("atmost", x, y), x, c), op("mul", op("mod", x, 3), y)]
    forms += [op(name, x, y) for name in ("xor", "bitand", "bitor") if has_bits]
    return pick.choice(forms)


@pytest.mark.parametrize("numeration", NUMERATIONS, ids=str)
def test_random_arithmetic(numeration):
    pick = random.Random(1)
    depth = 2 if numeration.radix == 2 else 1
    for _ in range(25):
        x, y = (random_term(pick, d, numeration == BINARY) for d in (depth, 1))
        assert_agrees(op(pick.choice(["equal", "atmost"]), x, y), numeration)


GAP = op("sub", A, B)
OF_DIGITS = [
    op("equal", op("lowbit", A), op("lowbit", GAP)),
    op("residue", op("bitlength", op("lowbit", A)), numbers=(2, 1)),
    op("residue", op("add", op("bitcount", A), op("bitcount", GAP)), numbers=(3, 0)),
    op("residue", op("oddpart", GAP), numbers=(4, 3)),
    op("atmost", op("oddpart", GAP), -3),
    op("equal", op("add", op("bitlength", A), 1), 4),
    op("atmost", op("zeckendorf", A), B),
    op("equal", op("zeckendorf", GAP), 2),
    op("fibonacci", GAP),
    op("equal", op("leadingdigit", GAP, numbers=(3,)), 2),
    *(op("power", op("add", GAP, 1), numbers=(base,)) for base in (2, 3, 4, 6)),
    *(op("equal", A, op("slope", GAP, numbers=n)) for n in ((1, 5, 2), (0, 2, 1), (3, 0, 2))),
    *(op("boundary", A, B, numbers=n) for n in ((1, 5, 2), (-1, 5, 2), (1, 13, 2), (0, 8, 3))),
    op("equal", op("add", A, 10**12), op("mul", B, 2)),
    op("atmost", GAP, 10**6),
]


@pytest.mark.parametrize("node", OF_DIGITS, ids=range(len(OF_DIGITS)))
def test_functions_of_digits(node):
    assert_agrees(node, numeration_for(node))


def square(x, times=1):
    return op("mul", times, op("mul", x, x))


@pytest.mark.parametrize(
    "node",
    [
        op("equal", A, op("isqrt", square(GAP, 5))),
        op("equal", A, op("isqrt", square(op("add", B, 1), 8))),
        op("atmost", square(A), op("add", square(B), op("mul", A, B))),
        op("atmost", square(B, 2), square(A)),
        op("atmost", square(B, 4), square(op("add", A, 1))),
    ],
)
def test_roots_and_squares_are_read_as_slopes(node):
    assert_agrees(node, numeration_for(with_slopes(node)), with_slopes(node))


@pytest.mark.parametrize("numeration", NUMERATIONS, ids=str)
def test_solutions_come_in_order_and_may_be_longer_than_what_is_given(numeration):
    terms = terms_in(numeration)
    near = terms.between(0, Linear({0: -7, 1: 1}), 3)
    for x in (0, 5, 10**25):
        assert terms.run(lambda job, x=x: near.solutions([x], 9, job)) == [
            [7 * x + k for k in range(4)]
        ]


def test_an_automaton_that_is_too_large_is_refused():
    residues = [op("mod", Coordinate(i), m) for i, m in enumerate((101, 103, 107, 109))]
    whole = op("equal", op("xor", *residues[:2]), op("xor", *residues[2:]))
    with pytest.raises(NotAutomatic, match="outgrew"):
        terms_in(BINARY, memory="20MB").truth(whole)
