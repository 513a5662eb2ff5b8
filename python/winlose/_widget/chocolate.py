"""The chocolate's scene: the bar stays where it lay, and a click on a groove breaks it."""

import re
from collections.abc import Sequence
from itertools import pairwise
from math import cos, radians, sin, sqrt

from winlose._display import bar, svg
from winlose._display.bar import Bar, Point
from winlose._display.labels import label
from winlose._model.text import brief

from . import typed
from .scene import Scene, classed, stage
from .typed import Refused

#: In the order of `bar.sides`. Neighbours are never both sharp, so they can share a name.
_CORNERS = ("left", "bottom", "right", "right", "top", "left")
_UNIT = 56
_LARGEST = 380
_FINEST = 60
#: What is left of a longer bar is enlarged after each move.
_STEADY = 24


class Chocolate(Scene[tuple[int, int, int, int]]):
    prompt = "Click a groove to break off a triangle."
    placeholder = "or type, as: top 3"

    def board(self, offered: Sequence[Bar]) -> str:
        line: list[Bar] = self.match.line
        first = next((i for i, at in enumerate(line) if 0 < at[0] <= _STEADY), len(line) - 1)
        line = line[first:]
        position, unit = line[-1], line[0][0] or 1
        size = min(_UNIT * unit, _LARGEST)
        page = before = _Page(unit, size, (0, 0))
        for old, new in pairwise(line):
            before, page = page, page.after(old, new)

        body = classed("path", "wl-wrapper", d=_Page(unit, size, (0, 0)).edge(line[0]))
        if len(line) > 1:
            body += classed("path", "wl-eaten", d=before.path(_piece(line[-2], position, unit)))
        if position[0]:
            body += _bar(position, page)
            body += "".join(_break(position, move, i, page) for i, move in enumerate(offered))
            body += _lengths(position, page)
        margin = svg.text_width(brief(unit)) + 16
        height = size * sqrt(3) / 2
        body = svg.Drawing(size, height, body).at(margin, height + 12)
        drawing = svg.Drawing(size + 2 * margin, height + 34, body)
        return stage(drawing, f"Chocolate bar: {label(position)}")

    def name(self, position: Bar, move: Bar) -> str:
        if not move[0]:
            return "eat it"
        corner, side = _broken(position, move)
        return f"{_CORNERS[corner]} {brief(side)}"

    def deed(self, position: Bar, move: Bar) -> str:
        if not move[0]:
            return "ate the last piece"
        corner, side = _broken(position, move)
        return f"broke {brief(side)} off the {_CORNERS[corner]} corner"

    def read(self, text: str) -> Bar:
        position = self.match.position
        if [move.position for move in self.match.moves.read[:2]] == [(0, 0, 0, 0)]:
            return (0, 0, 0, 0)
        words = re.fullmatch(r"([a-z]*)\s*(.*)", text.lower(), re.DOTALL)
        assert words
        side, sides = typed.number(words[2]), bar.sides(position)
        sharp = [corner for corner in range(6) if not sides[corner]]
        named = [corner for corner in sharp if _CORNERS[corner].startswith(words[1])]
        if not named:
            raise Refused(f"The sharp corners are: {', '.join(_CORNERS[c] for c in sharp)}.")
        for corner in named:
            fits = side <= min(sides[corner - 1], sides[(corner + 1) % 6])
            if fits and not (len(sharp) == 3 and side == max(sides)):
                return self.possible(_without(position, corner, side))
        raise Refused(f"A triangle of side {brief(side)} is too large to break off there.")


class _Page:
    """From the bar's plane, in which `unit` rows are 1 long, to the picture."""

    def __init__(self, unit: int, size: float, origin: Point) -> None:
        self.unit, self.size, self._origin = unit, size, origin

    def after(self, position: Bar, move: Bar) -> "_Page":
        """A corner that points down is broken by shrinking the triangle round the bar."""
        if not move[0]:
            return self
        corner, side = _broken(position, move)
        dx, dy = {1: (0.5, sqrt(3) / 2), 5: (1, 0)}.get(corner, (0, 0))
        (x, y), length = self._origin, side / self.unit
        return _Page(self.unit, self.size, (x + dx * length, y + dy * length))

    def point(self, point: Point) -> Point:
        return self.size * (point[0] + self._origin[0]), -self.size * (point[1] + self._origin[1])

    def path(self, points: Sequence[Point]) -> str:
        written = " ".join(f"{x:.1f},{y:.1f}" for x, y in map(self.point, points))
        return f"M{written}Z" if points else ""

    def edge(self, position: Bar) -> str:
        return self.path(bar.outline(position, self.unit))


def _without(position: Bar, corner: int, side: int) -> Bar:
    n, *cuts = position
    if corner % 2 == 0:
        cuts[corner // 2] = side
    else:
        n -= side
        cuts[corner // 2] -= side
        cuts[(corner // 2 + 1) % 3] -= side
    return n, cuts[0], cuts[1], cuts[2]


def _broken(position: Bar, move: Bar) -> tuple[int, int]:
    """The corner that a move breaks off, and its side."""
    side = max(abs(old - new) for old, new in zip(position, move, strict=True))
    return next(c for c in range(6) if _without(position, c, side) == move), side


def _piece(position: Bar, move: Bar, unit: int) -> list[Point]:
    """The tip of the triangle that a move eats, then the ends of its groove."""
    if not move[0]:
        return bar.outline(position, unit)
    corner, side = _broken(position, move)
    x, y = bar.corners(position, unit)[corner]
    angles, length = (radians(60 * corner), radians(60 * corner + 60)), side / unit
    return [(x, y), *((x + length * cos(a), y + length * sin(a)) for a in angles)]


def _bar(position: Bar, page: _Page) -> str:
    body = classed("path", "wl-bar", d=page.edge(position))
    if position[0] <= _FINEST:
        grooves = "".join(map(page.path, bar.grooves(position, page.unit)))
        width = min(2.5, page.size / page.unit / 10)
        body += classed("path", "wl-grooves", d=grooves, stroke_width=width)
    return body


def _break(position: Bar, move: Bar, index: int, page: _Page) -> str:
    piece, lit = _piece(position, move, page.unit), f"{index} {index}"
    if not move[0]:
        return classed("path", "wl-piece", d=page.path(piece), data_lit=lit, data_move=index)
    tip, *ends = map(page.point, piece)
    # Drawn a hair towards its tip: a rhombus has one groove for two moves.
    hair = min(0.2, 1 / (abs(tip[0] - ends[0][0]) + abs(tip[1] - ends[0][1]) + 1))
    (x1, y1), (x2, y2) = ((x + (tip[0] - x) * hair, y + (tip[1] - y) * hair) for x, y in ends)
    groove = classed("line", "wl-groove", x1=x1, y1=y1, x2=x2, y2=y2, data_move=index, data_lit=lit)
    return classed("path", "wl-piece", d=page.path(piece), data_lit=lit) + groove


def _lengths(position: Bar, page: _Page) -> str:
    corners, body = [page.point(corner) for corner in bar.corners(position, page.unit)], ""
    for i, length in enumerate(bar.sides(position)):
        if length:
            (x1, y1), (x2, y2), outwards = corners[i], corners[(i + 1) % 6], radians(210 + 60 * i)
            x = (x1 + x2) / 2 + cos(outwards) * (11 + svg.text_width(brief(length)) * 0.58)
            y = (y1 + y2) / 2 - sin(outwards) * 15
            body += svg.text(brief(length), x, y, "middle", fill="currentColor")
    return classed("g", "wl-caption", body)
