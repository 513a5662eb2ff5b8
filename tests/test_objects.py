"""Objects as positions: changed in place, made and unmade, or compared by identity."""

import copy
import threading

import easyAI.games
import networkx as nx
import pytest

import winlose as wl


class Heaps:
    def __init__(self, *sizes):
        self.sizes = list(sizes)

    def takes(self):
        return [(i, k) for i, size in enumerate(self.sizes) for k in range(1, size + 1)]


class EqualHeaps(Heaps):
    def __eq__(self, other):
        return self.sizes == other.sizes

    def __hash__(self):
        return hash(tuple(self.sizes))


def copying(board):
    for i, k in board.takes():
        after = copy.deepcopy(board)
        after.sizes[i] -= k
        yield after


def unmaking(board):
    for i, k in board.takes():
        board.sizes[i] -= k
        yield board
        board.sizes[i] += k


def reusing_a_copy(board):
    after = copy.deepcopy(board)
    for i, k in board.takes():
        after.sizes[i] -= k
        yield after
        after.sizes[i] += k


def sharing_a_list(board):
    for i, k in board.takes():
        board.sizes[i] -= k
        yield copy.copy(board)
        board.sizes[i] += k


def copying_while_made(board):
    for i, k in board.takes():
        board.sizes[i] -= k
        yield copy.deepcopy(board)
        board.sizes[i] += k


def never_restoring(board):
    sizes = board.sizes
    for i, k in board.takes():
        board.sizes = [size - k * (j == i) for j, size in enumerate(sizes)]
        yield board


RULES = [copying, unmaking, reusing_a_copy, sharing_a_list, copying_while_made, never_restoring]


@pytest.mark.parametrize("kind", [Heaps, EqualHeaps])
@pytest.mark.parametrize("rule", RULES)
class TestNim:
    def test_one_board_played_on(self, rule, kind):
        game, board = wl.game(rule), kind(0, 0, 0)
        for sizes in [(3, 4, 5), (1, 4, 5), (0, 0, 0), (2, 2, 1), (7, 8, 9)]:
            board.sizes[:] = sizes
            assert game.grundy(board) == sizes[0] ^ sizes[1] ^ sizes[2]
            assert board.sizes == list(sizes)

    def test_moves_asked_first(self, rule, kind):
        moves = list(wl.game(rule).moves(kind(1, 2)))
        assert [move.sizes for move in moves] == [[0, 2], [1, 1], [1, 0]]

    def test_a_move_that_is_played_on(self, rule, kind):
        game = wl.game(rule)
        [move] = game.winning_moves(kind(3, 4, 5))
        assert move.sizes == [1, 4, 5] and not game.wins(move)
        move.sizes[0] = 0
        assert game.wins(move) and not game.wins(kind(1, 4, 5))

    def test_line_table_and_sum(self, rule, kind):
        assert [p.sizes for p in wl.game(rule).line(kind(1, 2))] == [[1, 2], [1, 1], [0, 1], [0, 0]]
        assert wl.game(rule, start=lambda n: kind(n, 2)).grundy(range(4)).tolist() == [2, 3, 0, 1]
        assert wl.game(rule).grundy(wl.Sum(kind(1, 2), kind(4))) == 7


def test_a_global_board_is_yielded():
    scratch = Heaps()

    def rule(board):
        scratch.sizes = list(board.sizes)
        yield from unmaking(scratch)

    game = wl.game(rule)
    assert [game.grundy(Heaps(n, 2)) for n in range(5)] == [2, 3, 0, 1, 6]


class Token:
    def __init__(self, cell):
        self.cell = cell


def test_new_objects_in_one_state_are_one_position():
    game = wl.game(lambda token: [Token((token.cell + 1) % 3)], memory="20MB")
    assert game.outcome(Token(0)) is wl.DRAW
    assert [token.cell for token in game.line(Token(0))] == [0, 1, 2, 0, 1]


def test_objects_that_cannot_be_compared_are_told_of_eq():
    game = wl.game(lambda token: [Token(threading.Lock())], memory="5MB")
    with pytest.raises(wl.LimitError, match="Token has no __eq__"):
        game.outcome(Token(0))


def test_nodes_in_one_state_stay_apart():
    nodes = [Token(None) for _ in range(5)]
    edges = {node: nodes[max(i - 2, 0) : i] for i, node in enumerate(nodes)}
    game = wl.game(lambda node: edges[node])
    assert [game.grundy(node) for node in reversed(nodes)] == [1, 0, 2, 1, 0]
    assert game.best_move(nodes[4]) is nodes[3]
    assert game.remoteness(wl.Sum(nodes[4], nodes[0])) == 3


def test_nodes_made_on_the_way_stay_apart():
    heights = {(top := Token(None)): 7}

    def rule(node):
        for height in range(heights[node]):
            heights[child := Token(None)] = height
            yield child

    assert wl.game(rule).grundy(top) == 7


def test_nodes_that_cache_their_moves_stay_themselves():
    def rule(node):
        if node.moves is None:
            node.moves = nodes[: node.cell]
        return node.moves

    nodes = [Token(n) for n in range(5)]
    for node in nodes:
        node.moves = None
    assert wl.game(rule).best_move(nodes[4]) is nodes[0]


def test_a_long_chain_of_nodes_is_edited():
    nodes = [Token([])]
    for _ in range(3000):
        nodes.append(Token([nodes[-1]]))
    game = wl.game(lambda node: node.cell)
    assert not game.wins(nodes[-1]) and game.best_move(nodes[-1]) is nodes[-2]
    nodes[0].cell.append(Token([]))
    assert game.wins(nodes[-1])
    nodes[0].cell[:] = [nodes[0]]
    assert game.outcome(nodes[-1]) is wl.DRAW


def easy_copying(game):
    if game.is_over():
        return wl.LOSS if game.lose() else wl.DRAW
    for move in game.possible_moves():
        after = game.copy()
        after.play_move(move)
        yield after


def easy_unmaking(game):
    if game.is_over():
        return wl.LOSS if game.lose() else wl.DRAW
    for move in game.possible_moves():
        game.play_move(move)
        yield game
        game.switch_player()
        game.unmake_move(move)


@pytest.mark.parametrize("rule", [easy_copying, easy_unmaking])
def test_easyai_tic_tac_toe(rule):
    game, match = wl.game(rule), easyAI.games.TicTacToe([easyAI.Human_Player()] * 2)
    match.play_move(1)
    assert game.outcome(match) is wl.DRAW
    assert game.best_move(match).board == [1, 0, 0, 0, 2, 0, 0, 0, 0]
    match.play_move(2)
    assert game.outcome(match) is wl.WIN


def test_easyai_as_a_scratch_board():
    nim = easyAI.games.Nim()

    @wl.game
    def game(*heaps):
        nim.piles = list(heaps)
        for move in nim.possible_moves():
            nim.make_move(move)
            yield nim.ttentry()
            nim.unmake_move(move)

    assert game.grundy(range(6), 3, 5).tolist() == [n ^ 6 for n in range(6)]


def geography_by_copies(graph, at):
    for to in graph[at]:
        after = graph.copy()
        after.remove_edge(at, to)
        yield after, to


def geography_in_place(graph, at):
    for to in list(graph[at]):
        graph.remove_edge(at, to)
        yield graph, to
        graph.add_edge(at, to)


def wins_geography(edges, at):
    return any(not wins_geography(edges - {e}, sum(e) - at) for e in edges if at in e)


@pytest.mark.parametrize("rule", [geography_by_copies, geography_in_place])
def test_networkx_graph_as_a_position(rule):
    game, graph = wl.game(rule), nx.path_graph(5)
    for edge in [(0, 2), (4, 5), (1, 4), (3, 5)]:
        graph.add_edge(*edge)
        expected = [wins_geography(set(graph.edges), at) for at in range(5)]
        assert game.wins(graph, range(5)).tolist() == expected


@pytest.mark.parametrize("is_coordinate", [True, False])
def test_networkx_graph_that_is_edited(is_coordinate):
    graph = nx.path_graph(4, nx.DiGraph)
    game, at = wl.game(graph.successors), (0,)
    if is_coordinate:
        game, at = wl.game(lambda g, v: ((g, w) for w in g[v])), (graph, 0)
    assert game.wins(*at)
    graph.add_edge(3, 4)
    assert not game.wins(*at)
    graph.add_edge(4, 0)
    assert game.outcome(*at) is wl.DRAW
