import subprocess
import sys
from itertools import product
from math import dist, sqrt
from xml.etree import ElementTree

import pytest

import winlose as wl
from winlose._ask.solver import solver_of
from winlose._display import bar
from winlose._display.board import board
from winlose.games import chocolate, euclid, peas

BARS = [
    (n, a, b, c)
    for n, a, b, c in product(range(7), repeat=4)
    if max(a + b, b + c, c + a) <= n and n * n > a * a + b * b + c * c
]


def find(picture, tag):
    return ElementTree.fromstring(picture).findall(f".//{{http://www.w3.org/2000/svg}}{tag}")


def words(picture):
    return [text.text for text in find(picture, "text")]


def test_every_match_is_drawn():
    picture = euclid.board(25, 7)
    assert len(find(picture, "ellipse")) == 32
    assert words(picture) == ["m = 25", "n = 7"]


def test_peas_show_the_used_numbers():
    picture = peas.board(3, 0, frozenset({8, 1}))
    assert words(picture) == ["mine = 3", "theirs = 0", "none", "used", "1", "8"]


def test_chocolate_sides_are_labelled():
    assert words(chocolate.board(7, 3)) == ["3", "4", "7", "4"]
    assert words(chocolate.board(0)) == ["all eaten"]


def test_outline_has_the_area_of_the_bar():
    for n, a, b, c in BARS:
        points = bar.outline((n, a, b, c))
        edges = zip(points, points[1:] + points[:1], strict=True)
        area = sum(p[0] * q[1] - p[1] * q[0] for p, q in edges) / 2
        assert area == pytest.approx((n * n - a * a - b * b - c * c) * sqrt(3) / 4)


def test_grooves_cut_the_bar_into_unit_triangles():
    for n, a, b, c in BARS:
        inside = sum(dist(*groove) for groove in bar.grooves((n, a, b, c)))
        around = sum(bar.sides((n, a, b, c)))
        assert 2 * inside + around == pytest.approx(3 * (n * n - a * a - b * b - c * c))


def test_huge_positions_give_small_pictures():
    for picture in [
        euclid.board(10**10_000, 10**100),
        peas.board(10**18, 60, frozenset(range(1, 10_000))),
        chocolate.board(10**100, 10**99),
        chocolate.board(10**400, 1),
        chocolate.board(60),
    ]:
        assert len(picture) < 20_000
        assert float(ElementTree.fromstring(picture).get("width")) < 1000


def test_a_board_shows_in_a_notebook_and_saves(tmp_path):
    picture = euclid.board(10**100, 7)
    picture.save(tmp_path / "board.svg")
    assert (tmp_path / "board.svg").read_text("utf-8") == picture._repr_svg_() == picture


def test_a_board_prints_briefly():
    picture = euclid.board(25, 7)
    assert repr(picture) == "<SVG picture 'Piles of matches: 25, 7'; .save(path) writes it>"
    own = euclid.using(board=lambda position: "<svg/>").board(1, 2)
    assert (repr(own), str(own)) == ("<SVG picture; .save(path) writes it>", "<svg/>")


def test_a_board_is_not_saved_under_the_name_of_another_format(tmp_path):
    with pytest.raises(ValueError, match=r"\.svg, not \.png"):
        euclid.board(2, 1).save(tmp_path / "board.png")


def test_boards_do_not_import_matplotlib():
    program = (
        "import sys; from winlose.games import *;"
        "euclid.board(2, 1), peas.board(1, 1), chocolate.board(3);"
        "assert 'matplotlib' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_without_a_board_small_numbers_are_heaps():
    picture = euclid.using(board=None).board(4, 1000)
    assert len(find(picture, "circle")) == 4
    assert words(picture) == ["m = 4", "n = 1000"]


def test_a_board_names_the_rules_coordinates_not_those_of_start():
    game = peas.using(board=None, start=lambda n: (n, n + 1))
    assert words(game.board(2)) == ["mine = 2", "theirs = 3", "used = {}"]


def test_strings_stay_text():
    picture = board(solver_of(euclid.using(board=None)), ("<b>&$", -1))
    assert words(picture) == ["m", *"<b>&$", "n = -1"]


def test_the_parts_of_a_sum_lie_side_by_side():
    position = wl.Sum((1, 2), (3, 4))
    assert len(find(board(solver_of(euclid), position), "image")) == 2
    plain = board(solver_of(euclid.using(board=None)), position)
    assert words(plain) == ["m = 1", "n = 2", "+", "m = 3", "n = 4"]
    assert words(board(solver_of(euclid), wl.Sum())) == ["nothing left"]


def test_a_users_board_is_shown_as_it_is():
    picture = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"/>'
    assert euclid.using(board=lambda position: picture).board(1, 2) == picture


def test_a_board_that_is_no_svg_is_refused():
    with pytest.raises(TypeError, match=r"board= must return.*\(1, 2\).*None"):
        euclid.using(board=lambda position: None).board(1, 2)


@pytest.mark.parametrize(
    ("value", "squares", "pieces"),
    [
        ("TT.F", 4, "TTF"),
        ("X.\n.O", 4, "XO"),
        (("x..", ".o."), 6, "xo"),
        (((0, 1), (2, 0)), 4, "0120"),
    ],
)
def test_strings_and_rows_are_drawn_as_squares(value, squares, pieces):
    picture = wl.game(lambda b: []).board(value)
    assert len(find(picture, "rect")) == 1 + squares
    assert words(picture) == ["b", *pieces]


@pytest.mark.parametrize("value", ["", "L", "Alice", "\n\n", "." * 40, ((), ()), ((1,), (2, 3))])
def test_other_values_are_written_out(value):
    assert words(wl.game(lambda b: []).board(value)) == [f"b = {value!r}"]
