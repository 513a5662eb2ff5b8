from itertools import combinations, count

import pytest
from matplotlib import pyplot

import winlose as wl
from winlose._ask.solver import solver_of
from winlose._display.unfold import unfold
from winlose.games import chocolate, euclid, peas

pyplot.switch_backend("agg")


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


@wl.game
def fill(board):
    for i, square in enumerate(board):
        if square == ".":
            yield board[:i] + "X" + board[i + 1 :]


def labels(ax):
    return [text.get_text() for text in ax.texts]


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def ends(ax, kind):
    """The labels of the nodes that the moves of this kind lead to."""
    (moves,) = [lines for lines in ax.collections if lines.get_label() == kind]

    def nearest(x, y):
        return min(ax.texts, key=lambda t: abs(complex(*t.get_position()) - complex(x, y)))

    return sorted(nearest(*line[-1]).get_text() for line in moves.get_segments())


def test_winning_moves_are_marked():
    ax = euclid.tree(25, 7, depth=1)
    assert ends(ax, "winning move") == ["11, 7  …"]
    assert ends(ax, "other move") == ["18, 7  …", "4, 7  …"]


def test_the_whole_tree_of_two_peas():
    ax = peas.tree(2, 2)
    assert len(labels(ax)) == 17
    assert legend(ax) == ["mover wins", "mover loses", "winning move", "other move"]


def test_a_strategy_has_one_move_for_the_winner_and_all_for_the_loser():
    for node in unfold(solver_of(peas), (3, 3, frozenset()), None, winning_only=True):
        children = [child.position for child in node.children]
        if node.depth % 2:
            assert len(children) == 1 and children[0] in peas.winning_moves(*node.position)
        elif not node.repeated:
            assert children == list(peas.moves(*node.position))
    assert peas.tree(3, 3, winning_only=True).get_title() == "peas: how the second player wins"


@pytest.mark.parametrize(
    "draw",
    [
        lambda: euclid.tree(20, 3),
        lambda: chocolate.tree(3),
        lambda: fill.tree("X..\n.X.\nXXX", depth=2),
        lambda: peas.tree(4, 4, depth=2),
        lambda: peas.tree(2, 2, ax=pyplot.subplots()[1]),
        lambda: euclid.tree(10**5000 + 1, 10**5000, depth=1),
    ],
)
def test_labels_lie_apart_and_in_view(draw):
    ax = draw()
    ax.figure.canvas.draw()
    boxes = [text.get_window_extent() for text in ax.texts]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert all(ax.bbox.contains(*corner) for box in boxes for corner in box.corners())
    assert min(text.get_fontsize() for text in ax.texts) > 5


def test_axes_too_small_for_the_tree_give_a_warning():
    with pytest.warns(UserWarning, match="leave out ax="):
        peas.tree(3, 3, ax=pyplot.subplots(figsize=(3, 3))[1])


def test_a_loop_ends_at_its_first_repetition():
    game = wl.game(lambda s: ["<b>" if s == "$a^$" else "$a^$"])
    ax = game.tree("$a^$")
    ax.figure.canvas.draw()
    assert labels(ax) == ["$a^$", "<b>", "$a^$"]
    assert legend(ax) == ["draw", "shown elsewhere", "drawing move"]
    with pytest.raises(ValueError, match="needs a winner.*a draw"):
        game.tree("<b>", winning_only=True)


def test_a_large_tree_is_refused_with_a_depth_that_fits():
    with pytest.raises(wl.LimitError, match="depth=2 fits"):
        peas.tree(10, 10)
    with pytest.raises(wl.LimitError, match="only depth=0"):
        euclid.tree(10**100, 1)
    assert not pyplot.get_fignums()


@pytest.mark.parametrize("moves", [lambda n: [n + 1], lambda n: (yield from count(n))])
def test_an_endless_game_is_refused(moves):
    with pytest.raises(wl.LimitError, match="depth="):
        wl.game(moves).tree(0)


def test_depth_is_a_count():
    assert labels(euclid.tree(3, 2, depth=0)) == ["3, 2  …"]
    with pytest.raises(ValueError, match="depth must not be negative"):
        euclid.tree(3, 2, depth=-1)
    with pytest.raises(TypeError, match="depth must be an integer"):
        euclid.tree(3, 2, depth=1.5)


def test_the_title_says_misere():
    assert euclid.using(misere=True).tree(3, 2).get_title() == "euclid (misère)"


def test_boards_keep_their_rows_and_columns():
    ax = fill.tree("X.\n.X", depth=1)
    assert labels(ax) == ["X.\n.X", "XX\n.X\n…", "X.\nXX\n…"]
    assert {text.get_fontfamily()[0] for text in ax.texts} == {"monospace"}
    assert labels(wl.game(lambda row, turn: []).tree("T.F", "left")) == ["T.F, 'left'"]


def test_sums_and_tuples_lose_their_brackets():
    split = wl.game(lambda n: [wl.Sum(a, n - a) for a in range(1, n // 2 + 1)])
    assert labels(split.tree(3)) == ["3", "1 + 2", "1 + 1 + 1"]
    shed = wl.game(lambda rows: [rows[1:]] if rows else [])
    assert labels(shed.tree((2, 1))) == ["2, 1", "1", "()"]


def test_what_the_bound_hides_is_undecided():
    ax = wl.game(lambda n: [n + 1], bound=lambda n: n < 2).tree(0, depth=3)
    assert legend(ax) == ["undecided", "play goes on", "other move"]
