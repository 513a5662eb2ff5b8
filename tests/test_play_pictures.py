"""Any game is played on its picture, and its moves are said in words."""

import re
from base64 import b64decode
from xml.etree import ElementTree

import pytest
from test_play import Page

import winlose as wl
from winlose._ask.solver import solver_of
from winlose._display.labels import label
from winlose.games import chomp, euclid, fibonacci_nim, grundys_game, kayles, nim, peas, wythoff

LINES = ["012", "345", "678", "036", "147", "258", "048", "246"]


def noughts(board):
    """Three in a row wins."""
    if any({board[int(i)] for i in line} in ({"X"}, {"O"}) for line in LINES):
        return wl.LOSS
    mark = "XO"[board.count("X") - board.count("O")]
    return [board[:i] + mark + board[i + 1 :] for i in range(9) if board[i] == "."] or wl.DRAW


def pawns(rows, side):
    step = 1 if side == "b" else -1
    for r, c in [(r, c) for r in range(3) for c in range(3) if rows[r][c] == side]:
        for to in (c - 1, c, c + 1):
            wanted = "." if to == c else "bw"[side == "b"]
            if 0 <= r + step < 3 and 0 <= to < 3 and rows[r + step][to] == wanted:
                grid = [list(row) for row in rows]
                grid[r][c], grid[r + step][to] = ".", side
                yield tuple(map("".join, grid)), "bw"[side == "b"]


def cram(free):
    for r, c in sorted(free):
        yield from (free - {(r, c), other} for other in [(r, c + 1), (r + 1, c)] if other in free)


def sorted_nim(heaps):
    for i, heap in enumerate(heaps):
        for left in range(heap):
            yield tuple(sorted(filter(None, (*heaps[:i], left, *heaps[i + 1 :]))))


def bites(rows):
    for r, length in enumerate(rows):
        for c in range(r == 0, length):
            yield tuple(size if i < r else min(size, c) for i, size in enumerate(rows))


def shift(red, blue):
    yield from ((red - k, blue + k) for k in range(1, red + 1))


def unlike(s):
    return [s[:i] + s[i + 2 :] for i in range(len(s) - 1) if s[i] != s[i + 1]]


def claim(mine, theirs):
    cells = {(r, c) for r in range(2) for c in range(3)} - mine - theirs
    return [(theirs, mine | {cell}) for cell in sorted(cells)]


def divisors(left):
    return [frozenset(d for d in left if k % d) for k in sorted(left)]


def flat(*cells):
    return [(*cells[:i], 1, *cells[i + 1 :]) for i, cell in enumerate(cells) if not cell]


GRID = frozenset((r, c) for r in range(2) for c in range(3))
GAMES = [
    (nim, (3, 4, 5), "take 2 from the first heap", (1, 4, 5)),
    (wythoff, (3, 5), "take 2 from both heaps", (1, 3)),
    (wythoff, (3, 5), "take 4 from the second heap", (3, 1)),
    (fibonacci_nim, (10, 9), "take 3", (7, 6)),
    (kayles, (12,), "take 2, leaving 3 and 7", wl.Sum(3, 7)),
    (kayles, (wl.Sum(3, 5),), "take 1 from the second row, leaving 2 and 2", wl.Sum(2, 2, 3)),
    (grundys_game, (7,), "split it into 2 and 5", wl.Sum(2, 5)),
    (chomp, ((4, 4, 4),), "b2", (4, 1, 1)),
    (wl.game(bites), ((3, 3),), "b1", (1, 1)),
    (wl.game(sorted_nim), ((1, 3, 5),), "take 3 from the third heap", (1, 2, 3)),
    (wl.game(shift), (4, 1), "move 3 from red to blue", (1, 4)),
    (wl.game(noughts), ("." * 9,), "b2", "....X...."),
    (wl.game(pawns), (("bbb", "...", "www"), "w"), "a3 to a2", (("bbb", "w..", ".ww"), "b")),
    (wl.game(cram), (GRID,), "a1 and b1", GRID - {(0, 0), (0, 1)}),
    (wl.game(claim), (frozenset(), frozenset()), "c2", (frozenset(), frozenset({(1, 2)}))),
    (wl.game(unlike), ("001101001",), "remove 01 at square 2", "0101001"),
    (wl.game(divisors), (frozenset({1, 2, 3, 4}),), "take 1, 2 and 4", frozenset({3})),
    (
        wl.game(lambda r: [r[1:], r[:-1]] * bool(r)),
        ((30, -9, 2),),
        "remove 30 at square 1",
        (-9, 2),
    ),
    (wl.game(lambda s: [s + "ab"] * (len(s) < 5)), ("",), "add ab at the end", "ab"),
    (wl.game(lambda n, who: [(n - 1, 3 - who)] * bool(n)), (4, 1), "take 1", (3, 2)),
    (wl.game(lambda x, y: [(x + 1, y)] * (x < y)), (0, 3), "add 1 to x", (1, 3)),
    (wl.game(flat, board=(2, 3)), (0,) * 6, "b2", (0, 0, 0, 0, 1, 0)),
    (
        wythoff,
        (wl.Sum((1, 2), (7, 3)),),
        "take 3 from the first heap in the second part",
        wl.Sum((1, 2), (4, 3)),
    ),
]


@pytest.mark.parametrize(("game", "position", "words", "to"), GAMES, ids=[g[2] for g in GAMES])
def test_moves_have_words_and_clicks(game, position, words, to):
    page = Page(game, *position)
    assert page.choose(words).widget.line[1] == to
    assert page.send("restart").send("type", text=words.upper()).widget.line[1] == to
    page.send("restart")
    while page.state == "user":
        places = ElementTree.fromstring(page.board).iterfind(".//*[@data-place]")
        drawn = {int(thing.get("data-place")) for thing in places}
        assert {way["move"] for way in page.ways} == set(range(len(page.moves)))
        assert all(set() < set(way["handles"]) <= drawn for way in page.ways)
        assert len({frozenset(way["handles"]) for way in page.ways}) == len(page.ways)
        assert len(set(page.names)) == len(page.names) and not page.notes
        shown = " ".join([page.story, page.status, repr(page.widget), *page.names])
        assert not re.search(r"frozenset|\\n|\+ 0|heaps\[", shown + page.board)
        page.send("move", index=len(page.moves) // 2)


def test_moves_beyond_the_page_can_be_clicked():
    page = Page(nim, 3000, 2000)
    assert page.listed == 200 and len(page.ways) == 40
    assert page.choose("take 1 from the second heap").widget.line[1] == (3000, 1999)


def test_the_end_gives_its_true_reason():
    game = wl.game(noughts)
    page = Page(game, "XX.OO....")
    assert page.rules == "Three in a row wins."
    assert page.choose("c1").status == "You win! By the rules, your last move has won the game."
    page = Page(game, "XX.OO....").send("restart", userStarts=False)
    assert page.status == "The solver wins. By the rules, its last move has won the game."
    page = Page(game.using(misere=True), "XX.OO....").choose("c1")
    assert "your last move has lost the game, as this is misère" in page.status
    assert Page(nim, 2).choose("take 2").status == "You win! The solver has no move left."


def test_a_rule_without_a_docstring_shows_its_source():
    page = Page(wl.game(shift), 2, 2)
    assert page.rules == "Whoever cannot move loses." and "red - k" in page.source


def test_a_running_score():
    def ends(row):
        yield from (wl.Move(row[1:], row[0]), wl.Move(row[:-1], row[-1])) if row else ()

    page = Page(wl.game(ends, scoring=True), (4, 5, 1, 3))
    while page.state == "user":
        page.send("hint").send("move", index=page.hint)
    assert (page.score, page.status) == ("You have 8, the solver 5.", "You win by 3!")


def test_a_users_text_stays_text():
    game = wl.game(lambda s, tags: [(s[1:], tags - {"<b>"})] * bool(s))
    board = Page(game, "<i>", frozenset({"<b>"})).board
    assert "<b>" not in board and "<i>" not in board and "&lt;b&gt;" in board


def test_labels_are_fit_for_pupils():
    assert label(wl.Sum(0, 0, 0)) == "nothing" and label(wl.Sum(0, 2, 3)) == "2 + 3"
    assert label(("X.\n.O", (frozenset(), 1))) == "X. / .O, ({}, 1)"


def test_a_grid_that_does_not_fit_is_refused():
    with pytest.raises(ValueError, match=r"board=\(2, 4\).*8 pieces"):
        wl.game(noughts, board=(2, 4)).board("." * 9)
    assert "cannot be drawn" in Page(wl.game(noughts, board=[2, 4]), "." * 9).notes[0]
    with pytest.raises(ValueError, match="at least one row"):
        wl.game(noughts, board=(0, 3))
    with pytest.raises(TypeError, match=r"\(rows, columns\)"):
        wl.game(noughts, board="3x3")


def test_each_player_keeps_a_row_of_peas_in_a_strip():
    line = peas.line(5, 2)
    pictures = [b64decode(x).decode() for x in re.findall(r'base64,([^"]*)', line._repr_html_())]
    assert [int(re.search(r"first player = (\d+)", picture)[1]) for picture in pictures] == [
        position[ply % 2] for ply, position in enumerate(line)
    ]


class Table:
    def __init__(self, game, *coords, **options):
        self.widget, self.sent = game.explore(*coords, **options), []
        self.widget.send = lambda message, buffers=(): self.sent.append((message, buffers))

    def ask(self, do, **details):
        self.sent.clear()
        self.widget._receive(None, {"do": do, **details}, [])
        return self.sent[0]

    def point(self, *cell):
        return self.ask("point", cell=list(cell))[0]["point"]


@pytest.mark.parametrize(
    "game", [euclid, wl.game(solver_of(euclid).rule.in_python, start=lambda m, n: (m, n))]
)
def test_a_cell_shows_its_moves(game):
    table = Table(game, range(1, 40), range(39, 0, -1))
    point = table.point(24, 6)
    assert point["words"] == "m = 25, n = 7: mover wins. Of 3 moves, 1 wins."
    assert (point["good"], sorted(point["others"])) == ([(10, 6)], [(3, 6), (17, 6)])
    assert "does not show 1 of them" in table.point(6, 0)["words"]
    assert table.ask("point", cell=[39, 0])[0] == "done"
    table.ask("start", cell=[24, 6])
    table.ask("move", index=1, stamp=table.widget._view["stamp"])
    assert "took 14" in table.widget._view["story"]


def test_one_axis_of_numbers():
    table = Table(kayles, range(20), of="grundy")
    assert table.point(11, 0)["words"].startswith("n = 11: Grundy value 6.")
    window = table.ask("window", ends=[0, 0, 20, 1], pixels=500)[0]["window"]
    assert [int(x) for [x] in window["numbers"]] == kayles.grundy(range(20)).tolist()


def test_a_large_table_is_sent_as_pixels_and_zooms_to_its_cells():
    table = Table(wythoff, range(2000), range(2000))
    message, [pixels] = table.ask("window", ends=[0, 0, 2000, 2000], pixels=500)
    assert message["window"]["size"] == [500, 500] and len(pixels) == 4 * 500**2
    _, [pixels] = table.ask("window", ends=[1610, 995, 1620, 1005], pixels=500)
    is_dark = [red < 100 for red in pixels[::4]]
    assert is_dark == (~wythoff.wins(range(1610, 1620), range(1004, 994, -1))).T.ravel().tolist()
    assert any(is_dark) and "image/png" in table.widget._repr_mimebundle_()[0]["text/html"]


def test_what_cannot_be_explored():
    with pytest.raises(ValueError, match="explore needs an axis"):
        euclid.explore(3, 4)
    with pytest.raises(ValueError, match="one or two axes, not 3"):
        nim.explore(*[range(3)] * 3)
