"""Playing against the solver, by the commands that the page sends."""

import json
import random
import sys
from xml.etree import ElementTree

import pytest

import winlose as wl
from winlose._ask.solver import solver_of
from winlose._widget import opponent
from winlose.games import chocolate, chomp, euclid, kayles, nim, peas


class Page:
    def __init__(self, game, *position):
        self.widget = game.play(*position)

    def __getattr__(self, key):
        return self.widget._view[key]

    def send(self, do, **details):
        self.widget._receive(None, {"do": do, "stamp": self.stamp, **details}, [])
        if self.state == "solver":
            self.send("reply")
        return self

    @property
    def names(self):
        return [move["name"] for move in self.moves]

    @property
    def marks(self):
        return [move["mark"] for move in self.moves]

    def choose(self, name):
        return self.send("move", index=self.names.index(name))


WON = [
    (euclid, (25, 7)),
    (peas, (7, 5)),
    (chocolate, (12,)),
    (chocolate, (91,)),
    (nim, (3, 4, 5)),
    (nim.using(misere=True), (1, 1)),
    (kayles, (9,)),
    (chomp, ((4, 4, 4),)),
    (euclid, (wl.Sum((25, 7), (3, 2)),)),
    (euclid.using(start=lambda n: (n, 7), theorem=False), (25,)),
]


@pytest.mark.parametrize(("game", "position"), WON)
def test_hints_win_a_won_game(game, position):
    page = Page(game, *position)
    while page.state == "user":
        assert "This move wins" in page.send("hint").notes[0]
        page.send("move", index=page.hint)
    assert page.state == "won"


@pytest.mark.parametrize(("game", "position"), WON)
def test_the_solver_wins_a_won_game(game, position):
    choice = random.Random(1)
    for _ in range(5):
        page = Page(game, *position).send("restart", userStarts=False)
        while page.state == "user":
            assert not page.notes
            page.send("move", index=choice.randrange(len(page.moves)))
        assert (page.state, page.notes) == ("lost", [])


def test_undo_and_restart():
    page = Page(euclid, 25, 7)
    assert not page.canUndo
    assert page.choose("take 14").widget.line == [(25, 7), (11, 7), (4, 7)]
    assert page.choose("take 4").choose("take 3").state == "won"
    assert page.send("undo").widget.line[-1] == (1, 3)
    assert page.send("restart").send("undo").widget.line == [(25, 7)]
    assert page.send("restart", userStarts=False).send("undo").widget.line == [(25, 7), (11, 7)]


def test_late_and_malformed_commands_change_nothing():
    page = Page(euclid, 25, 7).send("restart")
    page.send("move", index=0, stamp=page.stamp - 1).send("reply").send("dance")
    for index in (-1, 3, "0", None):
        page.send("move", index=index)
    assert page.widget.line == [(25, 7)]


def test_a_click_outlives_a_change_of_view_alone():
    page = Page(euclid, 25, 7).send("marks")
    assert page.send("move", index=1, stamp=page.stamp - 1).widget.line[1] == (11, 7)


def bars(most):
    span = range(most + 1)
    every = [(n, a, b, c) for n in span[1:] for a in span for b in span for c in span]
    return [bar for bar in every if not solver_of(chocolate).rule.fault(bar)]


@pytest.mark.parametrize(
    ("game", "positions"),
    [
        (euclid, [(25, 7), (3, 10), (100, 1), (1000, 300)]),
        (peas, [(9, 2, frozenset({2, 3})), (40, 0, frozenset())]),
        (chocolate, bars(5)),
    ],
)
def test_every_move_can_be_clicked_and_typed_and_no_other(game, positions):
    for position in positions:
        page, moves = Page(game, *position), list(game.moves(*position))
        things = ElementTree.fromstring(page.board).iterfind(".//*[@data-move]")
        assert {int(thing.get("data-move")) for thing in things} == set(range(len(moves)))
        assert len(set(page.names)) == len(moves)
        texts = [name.removeprefix("take ").removeprefix("give ") for name in page.names]
        for text, move in zip(texts, moves, strict=True):
            assert page.send("restart").send("type", text=text).widget.line[1] == move
        for text in ("0", "1", "2", "5", "top 3", "bottom 1", "", "x", "9^9^9", "(", "1.5"):
            line = page.send("restart").send("type", text=text).widget.line
            assert len(line) == 1 or line[1] in moves
            assert not any("failed" in note for note in page.notes)


def test_marks():
    assert Page(euclid, 25, 7).marks == [None] * 3
    assert Page(euclid, 25, 7).send("marks").marks == ["loses", "wins", "loses"]


def test_thousands_of_moves_come_in_pages():
    page = Page(nim, 3000, 2000)
    assert page.pages == {"text": "1–200 of 5,000", "previous": False, "next": True}
    assert page.send("page", by=1).names[0] == "take 2800 from the first heap"
    assert page.send("hint").names[page.hint] == "take 1000 from the first heap"
    assert page.send("type", text="1, 1").notes[0] == "No move leads to 1, 1."
    assert page.send("type", text="3000, 10^3").widget.line[-1] == (1000, 1000)


@pytest.mark.parametrize(
    ("game", "position", "text"),
    [
        (euclid, (10**5000 + 1, 7), "7 * 10^4000"),
        (peas, (10**400, 10**400), "10^399"),
        (chocolate, (10**400,), "top 10^399"),
        (nim, (10**30, 10**20), "10^20, 10^20"),
    ],
    ids=["euclid", "peas", "chocolate", "nim"],
)
def test_huge_positions(game, position, text):
    page = Page(game, *position).send("type", text=text)
    assert (len(page.widget.line), page.notes) == (3, [])
    numbers = []
    assert len(sent := json.dumps(page.widget._view)) < 300_000
    json.loads(sent, parse_int=numbers.append)
    assert all(len(number) < 5 for number in numbers)


def test_a_sum_is_typed_as_it_is_shown():
    for text in ("1 + 2", "Sum(2, 1)"):
        assert Page(kayles, 4).send("type", text=text).widget.line[1] == wl.Sum(1, 2)


def test_draws():
    page = Page(wl.game(lambda n: [1 - n]), 0).send("marks").send("hint")
    assert page.marks == ["draws"] and "keeps the draw" in page.notes[0]
    assert "come up before" in page.choose("add 1").notes[0]
    assert Page(wl.game(lambda n: [0] if n else wl.DRAW), 1).choose("take 1").state == "drawn"


def test_misere_says_why():
    page = Page(euclid.using(misere=True), 1, 1).choose("take 1 from m")
    assert page.state == "lost" and "misère" in page.status


def test_undecided():
    page = Page(wl.game(lambda n: [n + 1], bound=lambda n: n < 9), 0).send("marks")
    assert page.marks == ["unknown"]
    assert "had to guess: positions beyond the bound" in page.choose("add 1").notes[0]


def test_a_slow_search_ends_in_a_guess(monkeypatch):
    monkeypatch.setattr(opponent, "SECONDS_TO_MOVE", 0.05)
    monkeypatch.setattr(opponent, "SECONDS_TO_MARK", 0.05)
    page = Page(peas.using(theorem=False), 500, 500).choose("give 1")
    assert page.state == "user" and "ran out of time" in page.notes[0]


def test_errors_in_the_rule_and_the_board():
    page = Page(wl.game(lambda n: [n - 1 + 0 // n], board=lambda n: 1 / 0), 2)
    assert "cannot be drawn: ZeroDivisionError" in page.notes[0]
    assert "text/plain" in page.widget._repr_mimebundle_()[0]
    page.choose("take 1")
    assert page.state == "broken" and "ZeroDivisionError" in page.status
    assert page.send("undo").state == "user"


def test_a_users_picture_is_only_ever_an_image():
    widget = euclid.using(board=lambda m, n: "<svg><script>alert(1)</script></svg>").play(3, 2)
    assert widget._view["board"].startswith("<img ")
    assert "<script" not in widget._view["board"] + widget._repr_mimebundle_()[0]["image/svg+xml"]


def test_the_still_picture_and_the_plain_text():
    data, _ = chocolate.play(7)._repr_mimebundle_()
    assert data["image/svg+xml"] == chocolate.board(7)
    assert "chocolate at 7, 0, 0, 0. Your move." in data["text/plain"]


def test_a_wrong_position_raises():
    with pytest.raises(ValueError, match="not a possible position"):
        euclid.play(-1, 2)
    with pytest.raises(TypeError, match="one position"):
        euclid.play(range(3), 2)


def test_without_anywidget(monkeypatch):
    monkeypatch.setitem(sys.modules, "anywidget", None)
    monkeypatch.delitem(sys.modules, "winlose._widget.widget", raising=False)
    with pytest.raises(ImportError, match=r"winlose\[notebook\]"):
        euclid.play(25, 7)
