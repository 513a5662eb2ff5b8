"""Each method, forced in turn on a large table, agrees with the plain search."""

import random

import pytest
from random_rules import Case, result
from rounds import seeds
from routes import IN_CORE, OUTSIDE_CORE, forced
from test_offsets import TAKES, heap_game
from test_retrograde import loopy_game
from test_rows_near_misses import ENDINGS, random_game
from test_splitting import random_cuts

from winlose import games
from winlose._ask.solver import solver_of

QUESTIONS = ("wins", "grundy", "remoteness")


def random_rule(seed, pick):
    case = Case(seed, is_large=True)
    return case.game(), [range(case.size)] * len(case.axes), QUESTIONS[: 3 - case.has_sums]


def vector_game(seed, pick):
    game, box, *_ = random_game(
        seed, [None, pick.choice([*ENDINGS, "guard", "multiple"])][seed % 2]
    )
    # A ray on one long heap takes the search quadratic time.
    return game, [axis[:2500] for axis in box], QUESTIONS


def subtraction(seed, pick):
    takes = pick.sample(range(1, 40), pick.randint(1, 5))
    return games.subtraction(takes), [range(pick.randint(20_000, 40_000))], QUESTIONS


def uneven_takes(seed, pick):
    game = heap_game(TAKES[seed % len(TAKES)], misere=pick.random() < 0.3)
    return game, [range(pick.randint(2500, 6000))], QUESTIONS


def cutting(seed, pick):
    box = [range(pick.randint(20, 60)) for _ in "ab"]
    return heap_game(random_cuts(pick), "a, b"), box, QUESTIONS[:2]


def loopy(seed, pick):
    return *loopy_game(seed, 50_000), ("outcome", "remoteness")


def euclid(seed, pick):
    box = [range(pick.randrange(9), pick.randint(150, 400), pick.randint(1, 3)) for _ in "ab"]
    return games.euclid.using(misere=seed % 3 == 2), box, QUESTIONS


def chomp(seed, pick):
    rows = sorted((pick.randint(1, 9) for _ in range(pick.randint(3, 6))), reverse=True)
    return games.chomp, [tuple(rows)], QUESTIONS


#: Each gives a game, the coordinates of a table, and the questions to ask.
FAMILIES = [random_rule, vector_game, subtraction, uneven_takes, cutting, loopy, euclid, chomp]


def compare(family, seed):
    """Gives the methods that answered."""
    game, box, questions = family(seed, random.Random(seed))
    game = game.using(progress=False, threads=1 + seed % 2)
    names = [method.name for method in solver_of(game).chooser.methods]
    core = "builtin" if "builtin" in names else "native"
    routes = [(core, name) for name in IN_CORE] + [
        (name,) for name in OUTSIDE_CORE if name in names
    ]
    keywords = {"masked": True} if isinstance(box[0], range) else {}
    answered = set()
    for question in questions:
        expected = result(forced(game.using(threads=1), core, "search"), question, *box, **keywords)
        if expected[0] == "raised":
            continue
        for route in routes:
            copy = forced(game, *route)
            if route[-1] == "kept":
                solver_of(copy).chooser.forced_in_core = "sweep"
                result(copy, question, *box, **keywords)
                solver_of(copy).chooser.forced_in_core = "kept"
            found = result(copy, question, *box, **keywords)
            if found[:2] != ("raised", "Declined"):
                agrees = found == expected
                assert agrees, f"{question}{box} by {route}: {str(found)[:300]}"
                answered.add(route[-1])
    return answered


@pytest.mark.parametrize("seed", seeds(3))
@pytest.mark.parametrize("family", FAMILIES)
def test_every_method_agrees_with_the_search(family, seed):
    compare(family, seed)


def test_every_method_is_reached():
    missing = {*IN_CORE, *OUTSIDE_CORE}
    for seed in range(4):
        for family in reversed(FAMILIES):
            missing -= compare(family, seed) if missing else set()
    assert not missing
