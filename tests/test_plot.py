import io
from types import SimpleNamespace

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.colors import to_rgb

import winlose as wl
from winlose._ask.solver import solver_of
from winlose._display import style
from winlose._model.table import UNDECIDED
from winlose.games import chocolate, euclid, peas

pyplot.switch_backend("agg")


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


def plot_of(outcomes, gaps=None, name="table"):
    """The plot of a game with just these outcomes."""
    gaps = np.zeros(outcomes.shape, np.uint8) if gaps is None else gaps
    table = SimpleNamespace(values=outcomes, gaps=gaps)

    def rule(x, y=0):
        return []

    rule.__name__ = name
    game = wl.game(rule)
    solver_of(game).table = lambda question, coords: table
    return game.plot(*map(range, outcomes.shape))


def seen(ax, points):
    """The words of the legend that a reader would match to the colour at each point."""
    ax.figure.canvas.draw()
    pixels = np.asarray(ax.figure.canvas.buffer_rgba())[::-1, :, :3] / 255
    kinds = [style.WIN, style.LOSS, style.DRAW, style.IMPOSSIBLE]
    return [
        next((k.words for k in kinds if np.allclose(pixels[y, x], to_rgb(k.colour))), None)
        for x, y in ax.transData.transform(points).astype(int)
    ]


def expected(game, points):
    return ["mover wins" if game.wins(*map(int, point)) else "mover loses" for point in points]


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


@pytest.mark.parametrize(
    ("xs", "ys"),
    [(range(12), range(1, 8)), (range(30, 2, -4), range(5, 30, 3)), (range(5, 6), range(9, 0, -1))],
)
def test_each_cell_lies_at_its_coordinates(xs, ys):
    points = [(x, y) for x in xs for y in ys]
    ax = peas.plot(xs, ys)
    assert seen(ax, points) == expected(peas, points)
    assert not ax.xaxis_inverted() and not ax.yaxis_inverted()
    assert set(ax.get_xticks()) <= set(xs) and set(ax.get_yticks()) <= set(ys)


@pytest.mark.parametrize("indexing", ["xy", "ij"])
@pytest.mark.parametrize("sparse", [False, True])
def test_arrays_make_axes_too(indexing, sparse):
    xs, ys = [7, 2, 3, 11], [1, 5, 4]
    points = [(x, y) for x in xs for y in ys]
    ax = peas.plot(*np.meshgrid(xs, ys, indexing=indexing, sparse=sparse))
    assert seen(ax, points) == expected(peas, points)
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("mine", "theirs")


def test_arrays_that_vary_together_share_an_axis():
    n = np.arange(1, 20)
    ax = euclid.plot(n, n + 3)
    assert (ax.get_xlabel(), ax.get_title()) == ("m", "euclid: n varies")
    assert euclid.plot(np.array([4, 4, 5]), 3).get_xlabel() == "index"


def test_one_axis_is_a_strip():
    ax = chocolate.plot(range(1, 12))
    colours = seen(ax, [(n, 0.5) for n in range(1, 12)])
    assert [n for n, words in enumerate(colours, 1) if words == "mover loses"] == [2, 3, 5, 7, 11]


def test_labels_name_the_coordinates():
    ax = chocolate.plot(9, range(10), range(10))
    assert (ax.get_title(), ax.get_xlabel(), ax.get_ylabel()) == ("chocolate: n = 9", "a", "b")
    assert legend(ax) == ["mover wins", "mover loses", "impossible"]
    assert seen(ax, [(8, 8)]) == ["impossible"]


def test_negative_coordinates_are_drawn_as_impossible():
    ax = euclid.plot(range(-3, 4), 2)
    assert seen(ax, [(-3, 0.5), (0, 0.5)]) == ["impossible", "mover loses"]


def test_draws_and_undecided_cells_are_not_losses():
    ax = plot_of(np.array([1, -1, 0, 0], np.int8), np.array([0, 0, 0, UNDECIDED], np.uint8))
    assert legend(ax) == ["mover wins", "mover loses", "draw", "undecided"]
    assert seen(ax, [(x, 0.5) for x in range(4)]) == ["mover wins", "mover loses", "draw", None]


@pytest.mark.parametrize("of", ["grundy", "remoteness"])
def test_numbers_are_written_in_a_small_table(of):
    ax = euclid.plot(range(9), range(1, 7), of=of)
    written = {text.get_position(): int(text.get_text()) for text in ax.texts}
    assert written == {(m, n): getattr(euclid, of)(m, n) for m in range(9) for n in range(1, 7)}
    assert ax.images[0].colorbar is not None


def test_the_title_says_misere():
    assert euclid.using(misere=True).plot(range(5), 3).get_title() == "euclid (misère): n = 3"


def test_no_grundy_value_is_nearly_as_dark_as_a_loss():
    image = euclid.plot(range(5), range(5), of="grundy").images[0]
    assert (image.to_rgba(np.arange(1, 5))[:, 0] > 0.95).all()


def test_a_few_large_numbers_make_the_scale_logarithmic():
    image = euclid.plot(range(1, 41), range(1, 41), of="grundy").images[0]
    assert image.norm(3) > 0.25
    assert image.colorbar.ax.get_ylabel() == "Grundy value (log scale)"
    assert list(image.colorbar.get_ticks()) == [1, 2, 5, 10, 20]
    even = euclid.plot(range(1, 41), range(1, 3), of="grundy").images[0]
    assert even.colorbar.ax.get_ylabel() == "Grundy value"


@pytest.mark.parametrize("start", [0, 1, 1000, 10**6])
@pytest.mark.parametrize("side", [12, 22, 25, 150])
def test_a_square_is_ticked_alike_on_both_sides(start, side):
    ax = euclid.plot(*[range(start, start + side)] * 2)
    ax.figure.canvas.draw()
    assert list(ax.get_xticks()) == list(ax.get_yticks())


def test_two_huge_axes_are_counted_by_different_letters():
    ax = euclid.plot(*[range(10**30, 10**30 + 3)] * 2)
    assert (ax.get_xlabel()[0], ax.get_ylabel()[0]) == ("i", "j")


def test_numbers_over_one_axis_are_points():
    ax = chocolate.plot(range(1, 11), of="grundy")
    points = sorted(tuple(point) for line in ax.lines for point in line.get_xydata())
    assert points == list(enumerate([1, 0, 0, 2, 0, 2, 0, 2, 2, 2], 1))


@pytest.mark.parametrize("lone", [-1, 1])
def test_lone_cells_show_in_a_large_table(lone):
    points = [(7, 4990), (1234, 4321), (2500, 2501), (4990, 7)]
    outcomes = np.full((5000, 5000), -lone, np.int8)
    outcomes[tuple(zip(*points, strict=True))] = lone
    many, few = ("mover wins", "mover loses")[::-lone]
    assert seen(plot_of(outcomes), [*points, (4321, 1234)]) == [few] * 4 + [many]


def test_a_lone_loss_shows_in_a_long_strip_and_zooming_finds_it():
    outcomes = np.ones(10**6, np.int8)
    outcomes[654_321] = -1
    ax = plot_of(outcomes)
    points = [(654_320, 0.5), (654_321, 0.5), (654_322, 0.5)]
    assert seen(ax, points)[1] == "mover loses"
    ax.set_xlim(654_330, 654_310)
    assert seen(ax, points) == ["mover wins", "mover loses", "mover wins"]


def test_a_pattern_finer_than_the_pixels_is_not_passed_off_as_one_outcome():
    ax = plot_of(np.resize(np.array([1, 1, -1], np.int8), 10**5))
    assert seen(ax, [(50_000, 0.5)]) == [None]
    assert "mixed: zoom in" in legend(ax)


def test_coordinates_beyond_floats_are_counted_from_the_first():
    ax = euclid.plot(range(10**30, 10**30 + 5), 10**30)
    assert ax.get_xlabel().startswith("i, where m = ")
    assert seen(ax, [(0, 0.5), (1, 0.5)]) == ["mover wins", "mover loses"]


def test_overlays_keep_the_limits_and_join_the_legend():
    _, ax = pyplot.subplots()
    assert euclid.plot(range(10), range(10), ax=ax) is ax
    ax.plot([0, 99], [0, 160], label="golden")
    ax.legend()
    assert ax.get_xlim() == (-0.5, 9.5)
    assert legend(ax) == ["mover wins", "mover loses", "golden"]


@pytest.mark.parametrize("format", ["png", "svg", "pdf"])
def test_a_name_is_not_read_as_mathematics(format):
    ax = plot_of(np.ones((2, 2), np.int8), name=r"$\nonsense{$ <&")
    ax.figure.savefig(io.BytesIO(), format=format)


@pytest.mark.parametrize(
    ("coords", "of", "error", "message"),
    [
        ((5,), "wins", ValueError, "needs an axis"),
        ((range(3),) * 3, "wins", ValueError, "one or two axes, not 3"),
        ((np.ones((2, 2, 2), int),), "wins", ValueError, "one or two axes, not 3"),
        ((5, range(0)), "wins", ValueError, "a is empty"),
        (([1, 2],), "wins", TypeError, "n is a list"),
        ((range(3),), "winner", ValueError, "'grundy'.*'winner'"),
    ],
)
def test_mistakes_are_named_and_leave_no_figure(coords, of, error, message):
    with pytest.raises(error, match=message):
        chocolate.plot(*coords, of=of)
    assert not pyplot.get_fignums()


def test_a_rule_with_loops_and_a_bound():
    moves = {0: [], 1: [0], 2: [2], 3: [4]}
    ax = wl.game(lambda n: moves[n], bound=lambda n: n < 4).plot(range(4))
    assert seen(ax, [(0, 0.5), (1, 0.5), (2, 0.5)]) == ["mover loses", "mover wins", "draw"]
    assert ax.get_legend().get_texts()[-1].get_text() == "undecided"
    assert ax.get_title() == "game"
