"""The option `key`: symmetries, and positions that are lists, arrays or a library's boards."""

import dataclasses
import pickle
import random

import chess
import dask.array as da
import matplotlib.pyplot as plt
import numpy as np
import pytest

import winlose as wl
from winlose._ask.solver import solver_of
from winlose._widget.controller import Controller

LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]
SQUARE = np.arange(9).reshape(3, 3)
TURNS = [np.rot90(side, k).ravel().tolist() for side in (SQUARE, SQUARE.T) for k in range(4)]


def result(cells):
    if any(cells[a] == cells[b] == cells[c] != 0 for a, b, c in LINES):
        return wl.LOSS
    return None if 0 in cells else wl.DRAW


def mark(cells):
    return 1 if list(cells).count(0) % 2 else 2


def on_tuples(board):
    if (end := result(board)) is not None:
        return end
    for i in range(9):
        if not board[i]:
            yield (*board[:i], mark(board), *board[i + 1 :])


def on_lists(board):
    end = result(board)
    return [list(after) for after in on_tuples(board)] if end is None else end


def on_arrays(board):
    cells = board.ravel().tolist()
    if (end := result(cells)) is not None:
        return end
    for row, column in np.argwhere(board == 0):
        after = board.copy()
        after[row, column] = mark(cells)
        yield after


def making_and_unmaking(board):
    if (end := result(flat(board))) is not None:
        return end
    piece = mark(flat(board))
    for row in board:
        for i in range(3):
            if not row[i]:
                row[i] = piece
                yield board
                row[i] = 0


def flat(board):
    return tuple(np.ravel(board).tolist())


def least_image(board):
    cells = flat(board)
    return min(tuple(cells[i] for i in turn) for turn in TURNS)


def rows(cells):
    return np.reshape(cells, (3, 3)).tolist()


def array(cells):
    return np.reshape(cells, (3, 3))


PLAIN = wl.game(on_tuples)
EMPTY = (0,) * 9
every_form = pytest.mark.parametrize(
    "rule, form",
    [
        (on_tuples, tuple),
        (on_lists, list),
        (on_arrays, array),
        (making_and_unmaking, rows),
        (making_and_unmaking, array),
    ],
)


@pytest.fixture(scope="module")
def boards():
    return PLAIN.positions(EMPTY)


@every_form
def test_tic_tac_toe_has_765_positions_up_to_symmetry(rule, form):
    start = form(EMPTY)
    found = wl.game(rule, key=least_image).positions(start)
    assert len(found) == len(set(map(least_image, found))) == 765
    assert found[0] is start and flat(start) == EMPTY
    assert {type(board) for board in found} == {type(start)}


@every_form
@pytest.mark.parametrize("question", ["outcome", "remoteness"])
def test_a_key_changes_no_answer(rule, form, question, boards):
    some = random.Random(1).sample(boards, 300)
    given = list(map(form, some))
    answers = getattr(wl.game(rule, key=least_image), question)(wl.Each(given))
    assert answers.tolist() == [getattr(PLAIN, question)(board) for board in some]
    assert list(map(flat, given)) == some


@every_form
def test_moves_and_lines_are_real(rule, form, boards):
    game = wl.game(rule, key=least_image)
    assert game.outcome(form(EMPTY)) == wl.DRAW
    assert len(list(game.moves(form(EMPTY)))) == 3
    for board in random.Random(2).sample(boards, 25):
        line = list(map(flat, game.line(form(board), fastest=True)))
        assert line == PLAIN.line(board, fastest=True)
        winning = {least_image(move): move for move in reversed(PLAIN.winning_moves(board))}
        assert sorted(map(flat, game.winning_moves(form(board)))) == sorted(winning.values())


def test_finished_games_do_not_hide_that_a_rule_changes_its_board(boards):
    game = wl.game(making_and_unmaking, key=flat)
    for board in boards[-30:]:
        assert list(game.moves(rows(board))) == []
    assert list(map(flat, game.moves(rows(EMPTY)))) == list(PLAIN.moves(EMPTY))


def test_a_list_that_only_grows_is_not_taken_for_a_cache():
    def forced(made):
        if len(made) < 3:
            made.append(0)
            yield made

    start = []
    assert wl.game(forced, key=len).line(start) == [[], [0], [0, 0], [0, 0, 0]]
    assert start == []


@pytest.mark.parametrize("seed", range(30))
def test_random_games_with_twin_positions(seed):
    """A position is a node and a colour that changes nothing. Play may loop."""
    draw = random.Random(seed)
    edges = [
        [(draw.randrange(12), draw.randrange(3)) for _ in range(draw.randrange(4))]
        for _ in range(12)
    ]
    options = {"misere": seed % 2 == 1}
    plain = wl.game(lambda n: [m for m, _ in edges[n]], compile=False, **options)
    keyed = wl.game(
        lambda n, colour: [(m, [(colour[0] + c) % 3]) for m, c in edges[n]],
        key=lambda n, colour: 11 - n,
        **options,
    )
    for question in "outcome", "remoteness":
        expected = getattr(plain, question)(range(12)).tolist()
        assert getattr(keyed, question)(range(12), [0]).tolist() == expected
        assert [getattr(keyed, question)(n, [1]) for n in range(12)] == expected
    assert keyed.losing(range(12), [2]).tolist() == plain.losing(range(12)).tolist()
    assert [n for n, _ in keyed.positions(0, [0])] == plain.positions(0)
    assert [n for n, _ in keyed.line(0, [0])] == plain.line(0)


def test_a_position_is_never_taken_for_a_key():
    game = wl.game(lambda n: [n - 1] if n else [], key=lambda n: n + 1)
    assert game.wins(range(40)).tolist() == [n % 2 == 1 for n in range(40)]
    assert [game.wins(n) for n in range(40)] == [n % 2 == 1 for n in range(40)]


def test_a_key_can_make_an_endless_game_finite():
    game = wl.game(lambda n: [n + 1], key=lambda n: n % 10_000)
    assert game.outcome(0) == wl.DRAW
    assert len(game.positions(0)) == 10_000


def nim(heaps):
    for i, heap in enumerate(heaps):
        for left in range(heap):
            yield [*heaps[:i], left, *heaps[i + 1 :]]


def in_order(heaps):
    return tuple(sorted(heaps))


def test_valid_comes_before_the_key_and_a_bound_leaves_gaps():
    game = wl.game(
        lambda n: [[n[0] - 1], [n[0] - 2]],
        valid=lambda n: n[0] >= 0,
        bound=lambda n: n[0] < 5,
        key=lambda n: bytes(n),
    )
    asked = wl.Each([[-1], [0], [2], [3], [7]])
    assert game.wins(asked, masked=True).tolist() == [None, False, True, False, None]
    assert list(game.moves([1])) == [[0]]


def test_start_and_defaults():
    game = wl.game(nim, key=in_order, start=lambda a, b: [a, b])
    assert (game.wins(range(4), range(4)) == ~np.eye(4, dtype=bool)).all()
    assert game.best_move(3, 1) == [1, 1]
    assert game.guess(range(9), range(9))(20, 20) is False

    def fresh(n, used=[]):  # noqa: B006
        return [(n - k, [*used, k]) for k in range(1, n + 1) if k not in used]

    assert wl.game(fresh, key=lambda n, used: frozenset(used)).line(3) == [(3, []), (0, [3])]


def test_sums_of_lists():
    def kayles(row):
        for i in range(len(row)):
            for take in (1, 2)[: len(row) - i]:
                yield wl.Sum(row[:i], row[i + take :])

    game, twin = wl.game(kayles, key=len), wl.games.kayles
    for n in range(7):
        assert game.grundy([0] * n) == twin.grundy(n)
        assert game.remoteness([0] * n) == twin.remoteness(n)
    assert not game.wins(game.best_move(wl.Sum([0] * 4, [0] * 3)))
    assert len(game.line([0] * 5, fastest=True)) == twin.remoteness(5) + 1


def test_a_built_in_game_keeps_its_theorem():
    game = wl.games.nim.using(key=lambda *heaps: in_order(heaps))
    assert game.wins(10**20, 10**20, 1)
    assert game.winning_moves(1, 1, 1) == list(game.moves(1, 1, 1)) == [(0, 1, 1)]
    euclid = wl.games.euclid.using(key=lambda m, n: in_order((m, n)), theorem=False)
    assert (euclid.wins(range(9), range(9)) == wl.games.euclid.wins(range(9), range(9))).all()


def test_what_is_solved_is_kept_while_the_user_moves_on_the_board():
    calls = []

    def counted(heaps):
        calls.append(1)
        yield from nim(heaps)

    game, heaps = wl.game(counted, key=in_order), [3, 4, 5]
    assert game.grundy(heaps) == 2
    before, heaps[0] = len(calls), 1
    assert game.grundy(heaps) == 0
    assert len(calls) == before


def test_an_edit_to_what_the_key_reads_is_noticed():
    modulus = [2]
    game = wl.game(lambda n: [n + 1] if n < 5 else [], key=lambda n: n % modulus[0])
    assert game.outcome(0) == wl.DRAW
    modulus[0] = 10
    assert game.outcome(0) == wl.WIN


def test_a_key_that_sorts_in_place_gets_a_copy():
    def key(heaps):
        heaps.sort()
        return tuple(heaps)

    heaps = [5, 1, 2]
    assert wl.game(nim, key=key).best_move(heaps) == [3, 1, 2]
    assert heaps == [5, 1, 2]


def test_bytes_and_text_are_different_keys():
    game = wl.game(lambda p: ["a"] if p == b"a" else [], key=lambda p: p)
    assert game.outcome(b"a") == wl.WIN


@pytest.mark.parametrize(
    "key, words",
    [
        (sorted, r"key returned \[1, 2\].*not hashable; write tuple\(...\)$"),
        (lambda heaps: None, "without a return"),
        (lambda heaps: heaps.copy, r"call it"),
        (lambda heaps: map(abs, heaps), "an iterator"),
        (lambda a, b: a, r"key must be a function of \(heaps\)"),
        (3, "key must be a function"),
    ],
)
def test_mistakes_in_a_key(key, words):
    with pytest.raises(TypeError, match=words):
        wl.game(nim, key=key).wins([1, 2])


def test_an_error_in_a_key_names_the_position():
    with pytest.raises(ZeroDivisionError) as caught:
        wl.game(nim, key=lambda heaps: 6 // heaps[0]).wins([2])
    assert "raised by key at the position [0]" in caught.value.__notes__[0]


def test_a_returned_board_is_not_taken_for_moves():
    with pytest.raises(TypeError, match="could be one position"):
        wl.game(lambda board: [row[1:] for row in board], key=repr).wins([[1, 2], [3, 4]])
    assert wl.game(lambda row: [row[1:]] if row else [], key=repr).wins([[1]])


def test_an_array_that_was_meant_as_many_positions():
    with pytest.raises(TypeError) as caught:
        wl.game(lambda n: range(n), key=str).wins(np.arange(3))
    assert "is one value" in " ".join(caught.value.__notes__)


def test_check_gets_the_lists_themselves():
    game = wl.game(lambda heaps, n: [(heaps, n - k) for k in heaps if k <= n], key=lambda h, n: n)
    assert game.check(lambda heaps, n: n % (len(heaps) + 1), [1, 2], range(20))
    assert game.check(lambda heaps, n: n > 0, [1, 2], range(20)).counterexample == ([1, 2], 3)


def test_verify_tries_the_mirror_images_too():
    def level(heaps):
        heaps[:] = [min(heaps)] * 2
        return heaps

    def lopsided(heaps):
        return level(heaps) if heaps[0] < heaps[1] else [0, heaps[1]]

    game = wl.game(nim, key=in_order)
    assert game.verify(level, [3, 3], player="second")
    assert game.verify(lopsided, [3, 3], player="second").status == "refuted"
    assert "not a legal move" in str(game.verify(lambda heaps: [0, 1], [1, 2]))
    noughts = wl.game(on_arrays, key=least_image)
    assert noughts.verify(noughts.best_move, array((1, 2, *EMPTY[2:])))


@dataclasses.dataclass
class Counted:
    cells: np.ndarray
    moves: int = 0


def test_verify_gives_up_on_a_loop_that_counts_its_moves():
    def step(at):
        return Counted(at.cells, at.moves + 1)

    game = wl.game(lambda at: [step(at)], key=lambda at: at.cells.tobytes())
    assert game.verify(step, Counted(np.zeros(2))).status == "unknown"


def mating(board):
    """White must mate within three plies."""
    if board.is_checkmate():
        return wl.LOSS
    if board.is_stalemate() or board.ply() == 3:
        return wl.DRAW
    for move in list(board.legal_moves):
        board.push(move)
        yield board
        board.pop()


def test_python_chess_finds_morphys_mate_in_two():
    fen = "kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1"
    game, board = wl.game(mating, key=lambda board: (board.epd(), board.ply())), chess.Board(fen)
    assert [after.peek().uci() for after in game.winning_moves(board)] == ["a1a6"]
    assert game.line(board)[-1].is_checkmate()
    assert game.verify(game.best_move, board)
    assert board.fen() == fen
    assert "image" in game.board(board)
    plt.close(game.tree(board, winning_only=True).figure)


def test_pickles_and_dask():
    game = wl.game(
        lambda takes, n: [(takes, n - k) for k in takes if k <= n], key=lambda t, n: (*t, n)
    )
    takes, expected = np.array([1, 2]), [n % 3 > 0 for n in range(9)]
    assert pickle.loads(pickle.dumps(game)).wins(takes, range(9)).tolist() == expected
    lazy = game.wins(takes, da.arange(9, chunks=4))
    assert lazy.compute(scheduler="sync").tolist() == expected
    for axis in range(9), da.arange(9, chunks=4):
        ax = game.plot(takes, axis)
        assert ax.get_xlabel() == "n" and "takes = array([1, 2])" in ax.get_title()
        plt.close(ax.figure)


def test_pictures_of_arrays():
    game, board = wl.game(on_arrays, key=least_image), array(EMPTY)
    assert game.board(board).count("<rect") >= 9
    assert game.line(board)._repr_html_().count("<img") == 10
    ax = game.tree(board, depth=1)
    assert len(ax.texts) == 4
    plt.close(ax.figure)


def test_a_player_is_offered_every_move():
    controller = Controller(solver_of(wl.game(on_arrays, key=least_image)), array(EMPTY))
    assert len(controller.view["moves"]) == 9
    for command in (
        {"do": "type", "text": "[[0, 0, 0], [0, 0, 0], [0, 0, 1]]"},
        {"do": "reply"},
        {"do": "hint"},
    ):
        controller.handle({**command, "stamp": controller.view["stamp"]})
    assert flat(controller.match.position) == (0, 0, 0, 0, 2, 0, 0, 0, 1)
    assert controller.view["hint"] == 0
