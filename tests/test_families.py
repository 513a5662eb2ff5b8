"""A rule's families of moves are its moves, however it is spelt."""

import itertools
import math
import random
import warnings

import pytest
from random_rules import Case
from routes import compiles
from spelt_rules import Spelt

import winlose as wl
from winlose import _core
from winlose._ask.solver import solver_of
from winlose._methods.native import Native
from winlose._model.sum import parts_of

NATURAL, ANY = (0, 2**63 - 1), (-(2**63), 2**63 - 1)


def families_of(game, bounds):
    solver = solver_of(game)
    position = solver.rule.signature.position((0,) * len(bounds))
    return _core.Families(
        Native(solver.rule, solver.chooser.kept).codes.for_integers(position).native, bounds
    )


def truth(rule, position):
    """How the rule ends there, as the core names it, and its moves."""
    try:
        if rule.fault(position):
            return "Impossible", None
        if rule.is_beyond(position):
            return "Beyond", None
        moves = set(rule.moves(position))
    except Exception:
        return "Fail", None
    given = rule.function(*rule.signature.coordinates(position))
    try:
        result = given if not hasattr(given, "send") else next(given)
    except StopIteration as stop:
        result = stop.value
    if isinstance(result, wl.Outcome):
        return f"Stated({result.name.title()})", None
    return "Done", moves


def compare(game, bounds, positions, source):
    solver, families = solver_of(game), families_of(game, bounds)
    as_position = solver.rule.signature.position
    for at in positions:
        end, moves = truth(solver.rule, as_position(at))
        # "Fail" also stands for a number that only CPython can hold.
        assert families.end(at) in (end, None, "Fail"), f"at {at}:\n{source}"
        if moves is not None and families.end(at) != "Fail":
            with solver.job() as job:
                try:
                    found = families.moves(at, job.for_core([]))
                except _core.Stopped as stop:
                    assert stop.args[0].reason == _core.Reason.OVERFLOW
                    continue
            parts = [(is_sum, [as_position(tuple(p)) for p in parts]) for is_sum, parts in found]
            found = {wl.Sum(*parts) if is_sum else parts[0] for is_sum, parts in parts}
            assert found == moves, f"at {at} in {bounds}: {families.described}\n{source}"
    return families


@pytest.mark.parametrize("first", range(0, 300, 50))
def test_linear_rules_in_any_spelling(first):
    with_opaque = 0
    for seed in range(first, first + 50):
        case, pick = Spelt(seed), random.Random(seed)
        bounds = [pick.choice([NATURAL, NATURAL, ANY, (-4, 20)])] * len(case.axes)
        low = max(bounds[0][0], -4)
        positions = [tuple(pick.randint(low, 20) for _ in case.axes) for _ in range(40)]
        families = compare(case.game(), bounds, positions, case.source)
        is_computed = "digit_sum" in case.source or "is_prime" in case.source
        with_opaque += bool(families.opaque) and not is_computed
    # The odd rule has too many cases.
    assert with_opaque <= 2


@pytest.mark.parametrize("first", range(0, 150, 50))
def test_wild_rules(first):
    warnings.simplefilter("ignore")
    for seed in range(first, first + 50):
        case = Case(seed)
        if compiles(case.game()):
            positions = list(itertools.product(range(case.size), repeat=len(case.axes)))
            compare(case.game(), [NATURAL] * len(case.axes), positions, case.source)


def three_loops(a, b):
    for k in range(1, a + 1):
        yield a - k, b
    for k in range(1, b + 1):
        yield a, b - k
    for k in range(1, min(a, b) + 1):
        yield a - k, b - k


def one_loop(a, b):
    for k in range(1, max(a, b) + 1):
        if k <= a:
            yield a - k, b
        if k <= b:
            yield a, b - k
        if k <= a and k <= b:
            yield a - k, b - k


def by_while(a, b):
    k = 1
    while k <= a or k <= b:
        for x, y in (a - k, b), (a, b - k), (a - k, b - k):
            if min(x, y) >= 0:
                yield x, y
        k += 1


def unchecked(a, b):
    for k in range(1, max(a, b) + 1):
        yield from ((a - k, b), (a, b - k), (a - k, b - k))


@pytest.mark.parametrize(
    "game",
    [*map(wl.game, (three_loops, one_loop, by_while))]
    + [wl.game(unchecked, valid=lambda a, b: a >= 0 and b >= 0)],
    ids=repr,
)
def test_spellings_of_wythoff_give_the_same_families(game):
    assert families_of(game, [NATURAL] * 2).described == [
        "(x0 - k0 - 1, x1) if x0 - k0 - 1 >= 0",
        "(x0, x1 - k0 - 1) if x1 - k0 - 1 >= 0",
        "(x0 - k0 - 1, x1 - k0 - 1) if x0 - k0 - 1 >= 0 and x1 - k0 - 1 >= 0",
    ]


def test_one_odd_move_leaves_the_others_their_families():
    def rule(n):
        yield from range(n // 2, n)
        rest = n
        while rest > 1:
            rest = rest // 2 if rest % 2 == 0 else rest - math.isqrt(rest)
            yield rest

    families = compare(wl.game(rule), [NATURAL], [(n,) for n in range(50)], "")
    assert (len(families.described), families.opaque) == (1, [1])


@pytest.mark.parametrize("first", range(0, 200, 50))
def test_no_move_leaves_the_closure_or_goes_against_its_order(first):
    closed = 0
    for seed in range(first, first + 50):
        case, pick = Spelt(seed), random.Random(seed)
        asked = [tuple(sorted((pick.randint(-1, 9), pick.randint(3, 9)))) for _ in case.axes]
        rule = solver_of(case.game()).rule
        if not (layout := families_of(case.game(), [ANY] * len(asked)).layout(asked)):
            continue
        (bounds, limits, order), closed = layout, closed + 1

        def is_inside(at, bounds=bounds, limits=limits):
            names = {f"x{axis}": value for axis, value in enumerate(at)}
            in_box = all(low <= x <= high for x, (low, high) in zip(at, bounds, strict=True))
            return in_box and all(eval(limit, names) >= 0 for limit in limits)

        def rank(at, order=order):
            return [at[axis] if rising else -at[axis] for axis, rising in order]

        assert all(map(is_inside, itertools.product(*asked)))
        cells = ([pick.randint(*axis) for axis in bounds] for _ in range(100))
        for at in filter(is_inside, map(tuple, cells)):
            for move in truth(rule, rule.signature.position(at))[1] or ():
                for to in map(rule.signature.coordinates, parts_of(move)):
                    assert is_inside(to), f"{at} to {to} in {layout}:\n{case.source}"
                    assert not order or rank(to) < rank(at), f"{at} to {to}:\n{case.source}"
    assert closed >= 35
