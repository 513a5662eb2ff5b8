"""The scene of any game. It is played on its picture, by what each move changes there."""

import contextlib
import itertools
import random
from collections.abc import Hashable, Sequence
from html import escape
from typing import Any

from winlose._display import svg
from winlose._display.board import sealed
from winlose._display.builtin import BuiltinBoard
from winlose._display.labels import compact, label
from winlose._display.squares import EMPTY
from winlose._model.deadline import Deadline
from winlose._model.move import Move
from winlose._model.position import Position
from winlose._model.sum import parts_of
from winlose._model.text import brief

from . import difference
from .choices import MOST_HEAPS, Differences, differences, drawn_ways, is_drawn, shape_at
from .difference import MOST_STONES, Difference, Place, Way
from .match import Match
from .scene import Scene, html
from .shapes import BAR, Heaps, Items, Note, Reader, Shape, Squares

#: The game is sampled for so long, along a random line with so many moves read at each position.
_SECONDS, _PLIES, _MOVES = 0.5, 12, 600
#: Moves beyond the page that can be clicked.
_CLICKABLE = 5000
_PROMPTS = {
    Heaps: "Click a stone to take it and those after it.",
    Squares: "Click a square to play there.",
    Items: "Click an item.",
}


class Picture(Scene[Any]):
    """In its board, `data-place="i"` marks what the `ways` refer to."""

    placeholder = "or type a move or a position"

    def __init__(self, match: Match[Any]) -> None:
        super().__init__(match)
        self._rule = rule = match.solver.rule
        self._reader = Reader(rule)
        self._is_poisoned = rule.options.board == BuiltinBoard("chomp")
        self._has_own_picture = callable(rule.options.board) and not self._is_poisoned
        with contextlib.suppress(Exception), Deadline(_SECONDS).enforced():
            for part in parts_of(match.position):
                self._sample(part)
        #: For each position that has been shown.
        self._studied: dict[Hashable, Differences] = {}
        self._places: dict[Place, int] = {}
        #: The places that some move on offer changes. An empty one is drawn only then.
        self._wanted: set[Place] = set()

    def _sample(self, position: Position) -> None:
        pick = random.Random(0)
        for ply in range(_PLIES):
            moves = list(itertools.islice(self._rule.moves(position), _MOVES))
            if not ply:
                self._reader.learn_settings(self._rule, position, moves)
                self._reader.learn_bar(position, moves, self._is_poisoned)
            self._reader.learn(position, moves)
            if not moves:
                return
            position = pick.choice(moves)

    def _current(self) -> Differences:
        match = self.match
        if (here := self._rule.exactly(match.position)) not in self._studied:
            moves = [move.position for move in match.moves.read[:_CLICKABLE]]
            self._reader.learn(match.position, moves[:_MOVES])
            named = {self._rule.exactly(move): move for move in moves}
            self._studied[here] = differences(self._reader, match.position, named)
        return self._studied[here]

    def _difference(self, position: Position, move: Position) -> Difference | None:
        if self._has_own_picture and _has_large_numbers(position, move):
            return None
        is_current, name = position is self.match.position, self._rule.exactly(move)
        found = self._current() if is_current else self._studied.get(self._rule.exactly(position))
        return (found or {}).get(name) or differences(self._reader, position, {name: move}).get(
            name
        )

    def name(self, position: Position, move: Position) -> str:
        own = self._difference(position, move)
        return own.order if own else super().name(position, move)

    def deed(self, position: Position, move: Position) -> str:
        own = self._difference(position, move)
        return own.deed if own else super().deed(position, move)

    def clickable(self) -> list[Move]:
        if self._has_own_picture:
            return []
        found, position = self._current(), self.match.position
        parts = self._reader.parts(position) if found else []
        return [
            move
            for move in self.match.moves.read[:_CLICKABLE]
            if (own := found.get(self._rule.exactly(move.position)))
            and own.ways
            and is_drawn(own.ways[0], parts)
        ]

    def board(self, offered: Sequence[Position]) -> str:
        position, self.ways = self.match.position, []
        self.prompt = "Choose a move."
        if self._has_own_picture:
            # A user's picture goes in as an image, which cannot run script.
            picture = svg.data_url(sealed(self.match.solver, position))
            return svg.element("img", src=picture, alt=label(position))
        found, parts = self._current(), self._reader.parts(position)
        ways = list(drawn_ways([found.get(self._rule.exactly(move)) for move in offered], parts))
        self._places, self._wanted = {}, {place for _, way in ways for place in way.lit}
        drawn = (
            "".join(self._draw((i, j), shape) for j, shape in enumerate(part))
            for i, part in enumerate(parts)
        )
        markup = "".join(html("div", "wl-part", part) for part in drawn)
        self.ways = [self._sent(move, way) for move, way in ways]
        if ways:
            self.prompt = self._prompt([way for _, way in ways], parts)
        return html("div", "wl-picture", markup, role="img", aria_label=label(position))

    def _prompt(self, ways: list[Way], parts: list[list[Shape]]) -> str:
        shape = shape_at(ways[0].handles[0], parts)
        if any(way.goal for way in ways):
            return "Click a piece, and then its goal."
        if isinstance(shape, Heaps) and all(_is_slot(way.handles[0], parts) for way in ways):
            return "Click an empty place to add stones up to there."
        if isinstance(shape, Heaps) and self._reader.splits:
            is_taking = any(len(way.handles) == len(way.lit) > 0 for way in ways[:1])
            return "Click the first and the last to take." if is_taking else "Click where to split."
        return _PROMPTS[type(shape)]

    def _sent(self, move: int, way: Way) -> dict[str, Any]:
        numbers = self._places
        return {
            "move": move,
            "handles": [numbers[place] for place in way.handles if place in numbers],
            "lit": {numbers[place]: piece for place, piece in way.lit.items() if place in numbers},
            "goal": way.goal and numbers[way.goal],
        }

    def _thing(self, place: Place, classes: str, text: str = "") -> str:
        number = self._places.setdefault(place, len(self._places))
        return html("span", classes, escape(text), data_place=number)

    def _draw(self, at: Place, shape: Shape) -> str:
        match shape:
            case Heaps(sizes):
                rows = [self._heap(at, shape, i) for i in range(min(len(sizes), MOST_HEAPS))]
                more = f"and {len(sizes) - len(rows):,} more" if sizes else "nothing left"
                return "".join(rows) + html("div", "wl-faint", more) * (
                    not 0 < len(sizes) <= len(rows)
                )
            case Squares():
                return self._squares(at, shape)
            case Items(name, held):
                every = sorted(self._reader.items[name] | held, key=_natural_order)
                things = (
                    self._thing((*at, x), "wl-item" + " wl-slot" * (x not in held), compact(x))
                    for x in every
                )
                return html("div", "wl-caption", escape(name)) + html(
                    "div", "wl-row", "".join(things)
                )
            case Note(text):
                return html("div", "wl-faint", escape(text))

    def _heap(self, at: Place, heaps: Heaps, place: int) -> str:
        size, name = heaps.sizes[place], difference.heap_name(heaps, place, self._reader)
        caption = name.removeprefix("the ").capitalize() if " " in name else name
        if len(heaps.sizes) == 1 and " " in name:
            caption = caption.split()[-1].capitalize()
        drawn = difference.drawn_stones(size)
        body = html("span", "wl-faint", f"{brief(drawn.start)} +") * (drawn.start > 0)
        for i in drawn:
            if i < size or (*at, place, i) in self._wanted:
                body += self._thing((*at, place, i), "wl-stone" + " wl-slot" * (i >= size))
        row = html("div", "wl-row" + " wl-unbroken" * self._reader.splits, body)
        return html("div", "wl-caption", escape(f"{caption}: {brief(size)}")) + row

    def _squares(self, at: Place, board: Squares) -> str:
        if len(board.rows) == 1 and (*at, 0, len(board.rows[0])) in self._wanted:
            board = Squares([[*board.rows[0], " "]])
        width, is_row = max(map(len, board.rows)), len(board.rows) == 1
        if not width:
            return html("div", "wl-faint", "nothing left")
        heads = (str(j + 1) if is_row else difference.column_name(j) for j in range(width))
        body = "".join(html("span", "wl-head", head) for head in ("", *heads))
        for i, row in enumerate(board.rows):
            body += html("span", "wl-head", "" if is_row else difference.row_name(board, i))
            for j, piece in enumerate(row):
                classes = "wl-square" + " wl-bite" * bool(self._reader.bar and piece == BAR)
                text = "✕" if self._is_poisoned and i == j == 0 else piece
                body += self._thing((*at, i, j), classes, "" if text in (*EMPTY, BAR) else text)
            body += html("span", "wl-head") * (width - len(row))
        letters = max(2, *(len(piece) for row in board.rows for piece in row))
        return html("div", "wl-squares", body, style=f"--wl-columns:{width};--wl-letters:{letters}")


def _is_slot(place: Any, parts: list[list[Shape]]) -> bool:
    return isinstance(shape := shape_at(place, parts), Heaps) and place[3] >= shape.sizes[place[2]]


def _natural_order(item: object) -> tuple[bool, Any]:
    return (False, item) if type(item) is int else (True, repr(item))


def _has_large_numbers(*positions: Position) -> bool:
    """Behind a picture of the user's they are taken to be codes, such as bitboards."""
    values = (x for p in positions for x in (p if isinstance(p, tuple) else [p]))
    return any(type(value) is int and value > MOST_STONES for value in values)
