"""The peas' scene. Each player keeps a row, though a position is seen by whoever is to move."""

from collections.abc import Sequence
from heapq import nsmallest

from winlose._display import svg
from winlose._display.labels import label
from winlose._display.svg import Drawing
from winlose._model.text import brief, count

from . import piles, typed
from .scene import Scene
from .typed import Refused

_Holdings = tuple[int, int, frozenset[int]]
_PEA = Drawing(
    25,
    26,
    svg.element("circle", cx=12.5, cy=13, r=10.5, fill="#6fb33f", stroke="#43802a")
    + svg.element("circle", cx=9, cy=9.5, r=2.8, fill="#c4e6a3"),
)
_MOST_PEAS = 80
_MOST_USED = 30


class Peas(Scene[tuple[int, int, frozenset[int]]]):
    prompt = "Click one of your peas to hand over that one and those after it."
    placeholder = "or type how many"

    def board(self, offered: Sequence[_Holdings]) -> str:
        match = self.match
        mine, theirs, used = match.position
        last = _gift(match.line[-2], match.position) if len(match.line) > 1 else 0
        takes = {_gift(match.position, move): i for i, move in enumerate(offered)}
        holdings = [(mine, _row(mine, takes, last)), (theirs, _row(theirs, {}, 0))]
        user, solver = holdings if match.users_turn else holdings[::-1]
        tags = [piles.box(brief(number)) for number in nsmallest(_MOST_USED, used)]
        if len(used) > len(tags):
            tags.append(piles.words(f"and {len(used) - len(tags):,} more"))
        rows = [
            (f"The solver has {count(solver[0], 'pea')}", solver[1]),
            (f"You have {count(user[0], 'pea')}", user[1]),
            ("Numbers used", tags or [piles.words("none yet")]),
        ]
        return piles.rows(rows, f"Peas: {label(match.position)}")

    def name(self, position: _Holdings, move: _Holdings) -> str:
        return f"give {brief(_gift(position, move))}"

    def deed(self, position: _Holdings, move: _Holdings) -> str:
        return f"gave {count(_gift(position, move), 'pea')}"

    def read(self, text: str) -> _Holdings:
        mine, theirs, used = self.match.position
        gift = typed.number(text)
        if gift > mine:
            raise Refused(f"You have only {count(mine, 'pea')}.")
        if gift in used:
            raise Refused(f"{brief(gift)} has been used.")
        return self.possible((theirs + gift, mine - gift, used | {gift}))


def _gift(position: _Holdings, move: _Holdings) -> int:
    return position[0] - move[1]


def _row(held: int, takes: dict[int, int], new: int) -> list[Drawing]:
    if held > _MOST_PEAS:
        shown = _MOST_PEAS // 4
        return [piles.words(f"{brief(held - shown)} +"), *piles.tokens(_PEA, shown, takes, new=new)]
    return piles.tokens(_PEA, held, takes, new=new) or [piles.words("none")]
