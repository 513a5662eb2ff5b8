"""The scene of any game. It is played on its picture, by what each move changes there."""

import contextlib
import itertools
import random
from collections import Counter
from collections.abc import Iterator, Sequence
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
from .difference import LAST_STONES, MOST_STONES, Difference, Place, Way
from .match import Match
from .scene import Scene, html
from .shapes import BAR, Heaps, Items, Note, Reader, Shape, Squares

#: The game is sampled for so long, along a random line with so many moves read at each position.
_SECONDS, _PLIES, _MOVES = 0.5, 12, 600
#: Moves beyond the page that can be clicked.
_CLICKABLE = 5000
_MOST_HEAPS = 16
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
        #: The moves that were last read, and the differences by the identity of their positions.
        self._studied: object = None
        self._differences: dict[int, Difference] = {}
        self._places: dict[Place, int] = {}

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

    def _study(self, position: Position, moves: Sequence[Position]) -> dict[int, Difference]:
        found: dict[int, Difference] = {}
        with contextlib.suppress(ValueError):
            before = self._reader.parts(position)
            for move in moves:
                if own := difference.between(before, self._reader.parts(move), self._reader):
                    found[id(move)] = own
            found = _by_one_corner(found, before, self._reader)
        names = Counter(own.order for own in found.values())
        for move in moves:
            if (own := found.get(id(move))) and names[own.order] > 1:
                found[id(move)] = _told_apart(own, move)
        return found

    def _current(self) -> dict[int, Difference]:
        match = self.match
        if self._studied is not match.moves:
            moves = [move.position for move in match.moves.read[:_CLICKABLE]]
            self._reader.learn(match.position, moves[:_MOVES])
            self._studied, self._differences = match.moves, self._study(match.position, moves)
        return self._differences

    def _difference(self, position: Position, move: Position) -> Difference | None:
        if self._has_own_picture and _has_large_numbers(position, move):
            return None
        if position is self.match.position and (own := self._current().get(id(move))):
            return own
        return self._study(position, [move]).get(id(move))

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
            if (own := found.get(id(move.position))) and own.ways and _is_drawn(own.ways[0], parts)
        ]

    def board(self, offered: Sequence[Position]) -> str:
        position, self.ways = self.match.position, []
        self.prompt = "Choose a move."
        if self._has_own_picture:
            # A user's picture goes in as an image, which cannot run script.
            picture = svg.data_url(sealed(self.match.solver, position))
            return svg.element("img", src=picture, alt=label(position))
        found, parts = self._current(), self._reader.parts(position)
        ways = list(_ways([found.get(id(move)) for move in offered], parts))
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
        shape = _shape_at(ways[0].handles[0], parts)
        if any(way.goal for way in ways):
            return "Click a piece, and then its goal."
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
                rows = [self._heap(at, shape, i) for i in range(min(len(sizes), _MOST_HEAPS))]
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
        first = size - LAST_STONES if size > MOST_STONES else 0
        body = html("span", "wl-faint", f"{brief(first)} +") * (first > 0)
        for i in range(first, size + LAST_STONES):
            if i < size or (*at, place, i) in self._wanted:
                body += self._thing((*at, place, i), "wl-stone" + " wl-slot" * (i >= size))
        row = html("div", "wl-row" + " wl-unbroken" * self._reader.splits, body)
        return html("div", "wl-caption", escape(f"{caption}: {brief(size)}")) + row

    def _squares(self, at: Place, board: Squares) -> str:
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
        return html("div", "wl-squares", body, style=f"--wl-columns:{width}")


def _natural_order(item: object) -> tuple[bool, Any]:
    return (False, item) if type(item) is int else (True, repr(item))


def _has_large_numbers(*positions: Position) -> bool:
    """Behind a picture of the user's they are taken to be codes, such as bitboards."""
    values = (x for p in positions for x in (p if isinstance(p, tuple) else [p]))
    return any(type(value) is int and value > MOST_STONES for value in values)


def _shape_at(place: Place, parts: list[list[Shape]]) -> Shape:
    return parts[place[0]][place[1]]  # type: ignore[call-overload, no-any-return]


def _is_drawn(way: Way, parts: list[list[Shape]]) -> bool:
    first = way.handles[0]
    is_hidden = isinstance(_shape_at(first, parts), Heaps) and first[2] >= _MOST_HEAPS  # type: ignore[operator]
    return first in way.lit and not is_hidden


def _told_apart(own: Difference, move: Position) -> Difference:
    """From another move with the same words."""
    pieces = {own.ways[0].lit.get(place) for place in own.ways[0].handles} if own.ways else set()
    if len(pieces) == 1 and (piece := pieces.pop()) and len(own.clauses) == 1:
        return own._replace(clauses=[f"{piece} on {own.order}"])
    return own._replace(clauses=[*own.clauses[:-1], f"{own.clauses[-1]} (to {label(move)})"])


def _by_one_corner(
    found: dict[int, Difference], parts: list[list[Shape]], reader: Reader
) -> dict[int, Difference]:
    """Where one corner of what a move changes tells it from all others, a click there is enough."""
    firsts = [own.ways[0] for own in found.values() if own.ways]
    if len(firsts) < len(found) or reader.splits or any(way.goal for way in firsts):
        return found
    shape = _shape_at(firsts[0].handles[0], parts) if firsts else None
    if not isinstance(shape, Squares) or any(len(own.ways) > 1 for own in found.values()):
        return found
    for up, across in itertools.product((1, -1), repeat=2):
        corners = [min(way.handles, key=lambda p: (up * p[2], across * p[3])) for way in firsts]  # type: ignore[operator]
        if len(set(corners)) == len(corners):
            break
    else:
        return found
    is_bite = reader.bar or any(len(way.handles) > 3 for way in firsts)
    return {
        key: Difference(
            [difference.squares_in_words(shape, [corner[2:]])] if is_bite else own.clauses,  # type: ignore[list-item]
            [own.ways[0]._replace(handles=(corner,))],
        )
        for (key, own), corner in zip(found.items(), corners, strict=True)
    }


def _ways(
    differences: Sequence[Difference | None], parts: list[list[Shape]]
) -> Iterator[tuple[int, Way]]:
    """Each after its move's place. A further way must not be another move's own."""
    every = [(i, own.ways) for i, own in enumerate(differences) if own and own.ways]
    claimed = {frozenset(ways[0].handles) for _, ways in every}
    for i, (first, *others) in every:
        free = [way for way in others if frozenset(way.handles) not in claimed]
        yield from ((i, way) for way in (first, *free) if _is_drawn(way, parts))
