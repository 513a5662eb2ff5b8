"""Euclid's scene: two piles of matches, the larger in bundles the size of the smaller."""

from collections.abc import Sequence

from winlose._display import svg
from winlose._display.labels import label
from winlose._display.svg import Drawing
from winlose._model.text import brief

from . import piles, typed
from .scene import Scene
from .typed import Refused

_Piles = tuple[int, int]
_MATCH = Drawing(
    16,
    62,
    svg.element("rect", x=5.5, y=10, width=5, height=51, rx=1, fill="#e6bd7e", stroke="#b98c4a")
    + svg.element("ellipse", cx=8, cy=10, rx=5, ry=7.5, fill="#d0432f"),
)
_MOST_MATCHES = 100
_MOST_BUNDLES = 8


class Euclid(Scene[tuple[int, int]]):
    prompt = "Click a bundle of matches to take it and those after it."
    placeholder = "or type how many"

    def board(self, offered: Sequence[_Piles]) -> str:
        position = self.match.position
        rows = [
            (f"{name} = {brief(position[pile])}", self._pile(pile, offered))
            for pile, name in enumerate("mn")
        ]
        return piles.rows(rows, f"Piles of matches: {label(position)}")

    def _pile(self, pile: int, offered: Sequence[_Piles]) -> list[Drawing]:
        position = self.match.position
        size, other = position[pile], position[1 - pile]
        takes = {size - move[pile]: i for i, move in enumerate(offered) if move[pile] < size}
        if size <= _MOST_MATCHES:
            before = self.match.line[-2:][0][pile]
            gone = before - size if before <= _MOST_MATCHES else 0
            matches = piles.tokens(_MATCH, size, takes, bundle=other or 1, gone=gone)
            return matches or [piles.words("none")]
        if not 0 < other <= size:
            return [piles.box(brief(size))]
        shown = min(size // other, _MOST_BUNDLES)
        by_bundle = {taken // other: i for taken, i in takes.items()}
        bundles = piles.tokens(piles.box(brief(other)), shown, by_bundle, group=_MOST_BUNDLES)
        rest = size - shown * other
        return [piles.words(f"{brief(rest)} +")] * (rest > 0) + bundles

    def name(self, position: _Piles, move: _Piles) -> str:
        pile = "m" if move[0] < position[0] else "n"
        which = f" from {pile}" * (position[0] == position[1])
        return f"take {brief(sum(position) - sum(move))}{which}"

    def deed(self, position: _Piles, move: _Piles) -> str:
        return f"took {brief(sum(position) - sum(move))}, leaving {label(move)}"

    def read(self, text: str) -> _Piles:
        m, n = self.match.position
        amount = typed.number(text)
        if amount % min(m, n) or amount > max(m, n):
            raise Refused(f"Take a multiple of {brief(min(m, n))}, at most {brief(max(m, n))}.")
        return self.possible((m - amount, n) if m >= n else (m, n - amount))
