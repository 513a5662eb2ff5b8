"""Contest problems and board games, compiled as their users wrote them."""

import runpy
from functools import cache
from pathlib import Path

import pytest
from routes import forced, ran

import winlose as wl

FOLDER = Path(__file__).parent / "contest"
NAMES = sorted(p.stem for p in FOLDER.glob("*.py"))
#: For these games only the first answers are quick enough. The benchmarks ask for the rest.
QUICK = {"board_connect_four": 1, "board_connect_four_bits": 3, "board_cram": 6, "board_hex": 2}


@cache
def source(problem):
    return runpy.run_path(str(FOLDER / f"{problem}.py"))


def having(name):
    return [problem for problem in NAMES if name in source(problem)]


def compiled(problem, **options):
    given = source(problem)
    options |= {"valid": given.get("valid"), "scoring": given.get("SCORING", False)}
    return forced(wl.game(given["moves"], **options), "native")


def test_all_are_here():
    assert len(NAMES) == 60


@pytest.mark.parametrize("problem", having("EXPECT"))
def test_published_answers(problem):
    game = compiled(problem)
    for coordinates, question, answer in source(problem)["EXPECT"][: QUICK.get(problem)]:
        assert getattr(game, question)(*coordinates) == answer, (coordinates, question)
        assert "native" in ran(game)


@pytest.mark.parametrize("problem", having("LARGE"))
def test_large_answers(problem):
    coordinates, question, answer = source(problem)["LARGE"]
    assert getattr(compiled(problem), question)(*coordinates) == answer


@pytest.mark.parametrize("problem", having("first_wins"))
def test_laws(problem):
    given, game = source(problem), compiled(problem)
    if "BOX" in given:
        assert game.check(given["first_wins"], *given["BOX"]).status == "holds"
    else:
        cases = given["CASES"]
        table = game.wins(wl.Each([case if len(case) > 1 else case[0] for case in cases]))
        assert table.tolist() == [given["first_wins"](*case) for case in cases]


@pytest.mark.parametrize("problem", having("start_wins"))
def test_laws_in_the_statements_terms(problem):
    given = source(problem)
    game = compiled(problem, start=given["start"])
    assert game.check(given["start_wins"], *given["START_BOX"]).status == "holds"


@pytest.mark.parametrize("problem", having("TOTALS"))
def test_published_totals(problem):
    given, game = source(problem), compiled(problem)
    for size, answer in given["TOTALS"]:
        assert given["total"](game.wins, size) == answer


@pytest.mark.parametrize("problem", having("best_score"))
def test_laws_of_scores(problem):
    given = source(problem)
    assert compiled(problem).check(given["best_score"], wl.Each(given["CASES"]), of="score")


@pytest.mark.parametrize("problem", having("start_score"))
def test_laws_of_scores_in_the_statements_terms(problem):
    given = source(problem)
    game = compiled(problem, start=given["start"])
    assert game.check(given["start_score"], *given["START_BOX"], of="score")


def test_the_first_players_total_in_project_euler_477():
    assert compiled("pe477_ends_of_a_sequence").line(0, 10**4).totals[0] == 2495838522951
