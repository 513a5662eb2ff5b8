"""Advice works when it is followed, and a traceback is about the user's code."""

import copy
import inspect
import pickle
import re
import subprocess
import sys
import traceback

import numpy as np
import pytest

import winlose as wl
from winlose._ask.chooser import Chooser
from winlose.games import chocolate, euclid, kayles, nim


def advice(pattern, work, *arguments, **keywords):
    """The part of the error, or of its notes, that is to be pasted."""
    with pytest.raises((TypeError, AttributeError)) as caught:
        work(*arguments, **keywords)
    words = "\n".join([str(caught.value), *getattr(caught.value, "__notes__", [])])
    found = re.search(pattern, words)
    assert found, words
    return found.groups()


@pytest.mark.parametrize(
    ("given", "value"),
    [
        ([0, 1], (0, 1)),
        ([[0, 0], [0, 1]], ((0, 0), (0, 1))),
        ([[[1], [2]], [["x"]]], (((1,), (2,)), (("x",),))),
        ([{1}, ([2], 3)], (frozenset({1}), ((2,), 3))),
        ([np.array([1, 2])], ((1, 2),)),
    ],
)
def test_a_list_is_frozen_all_the_way_down(given, value):
    game = wl.game(lambda board: wl.WIN if board == value else wl.LOSS)
    [pasted] = advice(r"one value, (.*?), (?:as|or) ", game.wins, given)
    assert game.wins(eval(pasted)) is True


def test_a_yielded_grid_is_frozen_by_rows():
    [mend] = advice(r"write (tuple\(.*?\)), or", wl.game(lambda rows: [[[1], [2]]]).wins, ())
    assert eval(mend.replace("...", "[[1], [2]]")) == ((1,), (2,))


FILLING = """
def moves(board):
    {first}
    for cell in np.argwhere(board.copy() == 0):
        after = board.copy()
        after[tuple(cell)] = 1
        yield {yielded}
"""


def filling(first="", yielded="after"):
    names = {"np": np}
    exec(FILLING.format(first=first, yielded=yielded), names)
    return wl.game(names["moves"], compile=False)


@pytest.mark.parametrize(("shape", "wins"), [((3, 3), True), ((4,), False), ((1, 3, 1), True)])
def test_an_array_that_was_meant_as_one_board(shape, wins):
    board = np.zeros(shape, int)
    pattern = r"array .* taken as \d positions.* key=(.*), and it"
    [key] = advice(pattern, filling().wins, board)
    assert filling().using(key=eval(key)).wins(board) is wins


@pytest.mark.parametrize("board", [[1, 2], [[1], [2]], {1, 2}, np.zeros(2)])
def test_a_key_is_advised_for_a_board_that_is_not_hashable(board):
    game = wl.game(lambda board: wl.WIN if len(board) == 2 else wl.LOSS)
    [key] = advice("key=(.*), and it", game.wins, board)
    assert game.using(key=eval(key)).wins(board) is True


def test_a_rule_that_makes_an_array_of_one_integer_is_warned():
    game = filling("board = np.array(board).reshape(-1)", "tuple(after)")
    with pytest.warns(UserWarning, match="taken as 4 positions") as caught:
        game.wins(np.zeros((2, 2), int))
    assert caught[0].filename == __file__


@pytest.mark.parametrize("board", [np.zeros((2, 2)), np.zeros((2, 2), bool), np.array(["x", "o"])])
def test_a_board_that_is_no_array_of_integers(board):
    game = wl.game(lambda board: wl.WIN if len(board) == 2 else wl.LOSS)
    [pasted] = advice("write (.*) if it is one board", game.wins, board)
    assert game.wins(eval(pasted, {"board": board})) is True


def packed(h):
    a, b = h
    if a + b >= 75:
        return wl.LOSS
    return [(a + 1, b), (a, b + 1), (a * 2, b), (a, b * 2)]


def packed_with_goal(h, goal):
    return wl.LOSS if h[0] + h[1] >= goal else [(after, goal) for after in packed(h)]


@pytest.mark.parametrize(
    ("game", "question", "cell"),
    [
        (wl.game(packed), (8, range(1, 67)), [(8, 29)]),
        (wl.game(packed), ((8, range(1, 67)),), [(8, 29)]),
        (wl.game(packed_with_goal), ((8, range(1, 67)), 75), [(8, 29), 75]),
        (kayles, (2, range(-27, 3)), None),
    ],
)
def test_a_table_of_heaps_packed_into_one_coordinate(game, question, cell):
    started, about = advice(r"ask (game.using\(start=.*\)) about (.*)", game.grundy, *question)
    if cell:
        table = eval(f"{started}.remoteness({about})")
        assert table[28] == game.remoteness(*cell) == 3
    else:
        assert eval(f"{started}.grundy({about}, masked=True)")[28] == game.grundy(wl.Sum(2, 1))


@pytest.mark.parametrize(
    ("game", "wrong", "right"),
    [
        (euclid, "wins(n=7, m=25)", "wins(25, 7)"),
        (euclid, "grundy(25, n=range(3), masked=True)", "grundy(25, range(0, 3), masked=True)"),
        (euclid, "line(m=25, n=7, fastest=True)", "line(25, 7, fastest=True)"),
        (euclid, "check(claim, m=3, n=1)", "check(claim, 3, 1)"),
        (chocolate, "wins(9, b=2)", "wins(9, 0, 2)"),
        (nim, "best_move(heaps=(3, 4))", "best_move(*(3, 4))"),
    ],
)
def test_a_coordinate_given_by_keyword(game, wrong, right):
    names = {"game": game, "claim": max}
    assert advice(r"write game\.(.*)", eval, f"game.{wrong}", names) == (right,)
    eval(f"game.{right}", names)


def test_other_keywords():
    [pasted] = advice(r"write (.*)\(\.\.\.\)", euclid.wins, 1, 1, misere=True)
    assert eval(pasted, {"game": euclid})(1, 1) is False
    assert advice(r"no keyword x.*(\(.*\))", euclid.wins, x=1, y=2) == ("(m, n)",)


@pytest.mark.parametrize(
    ("name", "answer"),
    [("nimber", 3), ("sg", 3), ("solve", True), ("is_winning", True), ("isWinning", True)],
)
def test_a_likely_name_points_to_the_call(name, answer):
    [method] = advice(r"ask game\.(\w+)\(", getattr, nim, name)
    assert getattr(nim, method)(1, 2) == answer
    assert not hasattr(nim, name) and name not in dir(nim)


def test_other_names_are_missing_as_on_any_object():
    for name in ("winz", "_ipython_canary_method_should_not_exist_", "__array__", "_solve"):
        with pytest.raises(AttributeError, match=f"'Game' object has no attribute '{name}'"):
            getattr(nim, name)
    assert not hasattr(object.__new__(wl.Game), "name")
    assert pickle.loads(pickle.dumps(nim.wins))(1, 2) and copy.deepcopy(nim).wins(1, 2)
    assert list(inspect.signature(nim.wins).parameters) == ["coords", "masked"]


def frames(error, work):
    with pytest.raises(error) as caught:
        work()
    return [frame.name for frame in traceback.extract_tb(caught.value.__traceback__)][2:]


def share(n):
    return 6 // n


def dividing(n):
    yield n - 1 + 0 * share(n)


def interrupted(n):
    raise KeyboardInterrupt


def test_a_traceback_has_the_users_frames_alone():
    game = wl.game(dividing)
    outer = wl.game(lambda n: [game.wins(n)])
    for ask in (game.wins, game.line, game.tree, lambda n: game.guess(range(n))):
        assert frames(ZeroDivisionError, lambda ask=ask: ask(3))[-2:] == ["dividing", "share"]
    assert frames(ZeroDivisionError, lambda: outer.wins(3)) == ["<lambda>", "dividing", "share"]
    assert frames(ZeroDivisionError, lambda: nim.check(share, 0)) == ["share"]
    assert frames(KeyboardInterrupt, lambda: wl.game(interrupted).wins(1)) == ["interrupted"]


def test_a_refusal_has_no_frames_of_ours():
    assert frames(TypeError, lambda: euclid.wins(1.5, 2)) == []
    assert frames(TypeError, lambda: euclid.wins(m=1, n=2)) == []
    assert frames(TypeError, lambda: wl.game(misere=True)(3)) == []
    assert frames(TypeError, lambda: wl.game(3)) == frames(TypeError, lambda: wl.Game(3)) == []
    assert frames(TypeError, lambda: nim.using(valid=lambda: 0, misere=3)) == []
    assert frames(ValueError, lambda: euclid.wins(range(-1, 3), 2)) == []
    assert frames(wl.LimitError, lambda: euclid.wins(range(10**9), range(10**9))) == []


def test_a_fault_of_our_own_keeps_its_frames(monkeypatch):
    game = wl.game(lambda n: [euclid.using().wins(n, n)])
    monkeypatch.setattr(Chooser, "_first", None)
    assert "ask" in frames(TypeError, lambda: euclid.wins(1, 2))
    assert "ask" in frames(TypeError, lambda: game.best_move(1))


def test_a_traceback_in_ipython():
    cell = "import winlose as wl\nwl.game(lambda n: [n - 1 + 0 // n]).wins(3)"
    code = f"import IPython; IPython.InteractiveShell(colors='nocolor').run_cell({cell!r})"
    shown = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "ZeroDivisionError" in shown and "<lambda>" in shown and ".py:" not in shown
