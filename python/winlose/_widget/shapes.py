"""A position as things to click: heaps, squares and items.

How a game's positions are read, as a bar or as sorted heaps say, is learnt from its moves.
"""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypeGuard

import numpy as np

from winlose._display import squares
from winlose._display.labels import compact, label, shorten
from winlose._display.squares import Cell, Rows
from winlose._model.position import Position
from winlose._model.sum import is_sum, parts_of
from winlose._model.text import brief
from winlose._rule.rule import Rule

_MOST_ITEMS = 60
_MOST_PARTS = 8
_LARGEST_BAR = 20, 30
#: What stands on the squares of a bar.
BAR = "■"


class Heaps(NamedTuple):
    sizes: tuple[int, ...]
    #: The coordinates' own, if each heap is one.
    names: tuple[str, ...] = ()


class Squares(NamedTuple):
    rows: Rows
    #: As on a chessboard.
    counts_upwards: bool = False


class Items(NamedTuple):
    name: str
    held: frozenset[Any]


class Note(NamedTuple):
    text: str


Shape = Heaps | Squares | Items | Note


def _as_heaps(value: object) -> tuple[int, ...] | None:
    if isinstance(value, np.ndarray) and value.ndim == 1:
        value = value.tolist()
    if isinstance(value, tuple | list) and all(type(x) is int and x >= 0 for x in value):
        return tuple(value)
    return None


def _is_numbers(value: object) -> TypeGuard[tuple[int, ...]]:
    return type(value) is tuple and len(value) <= _MOST_ITEMS and all(type(x) is int for x in value)


def runs_taken(row: Sequence[object], rest: Sequence[object]) -> list[int]:
    """Where each run starts whose removal from the row leaves the rest."""
    taken = len(row) - len(rest)
    starts = range(len(rest) + 1 if taken > 0 else 0)
    return [i for i in starts if (*row[:i], *row[i + taken :]) == tuple(rest)]


def _is_sorted(sizes: Sequence[int], way: int) -> bool:
    return list(sizes)[::way] == sorted(sizes)


class Reader:
    def __init__(self, rule: Rule) -> None:
        self._signature = rule.signature
        self._grid = rule.options.grid
        #: Numbers that are no heaps, such as a limit or whose turn it is, by their places.
        self.settings: set[int] = set()
        #: A move may leave two heaps in the place of one.
        self.splits = False
        #: The rows of the bar, if the heaps are those of one, as in Chomp.
        self.bar: tuple[int, ...] | None = None
        #: The ways, 1 and −1, in which every move has left the heaps sorted.
        self.orders = {1, -1}
        #: Strings change their length, so nine letters are no grid.
        self._are_rows = False
        #: Whether moves take whole numbers out of a row, which are then no heaps.
        self._are_numbers: bool | None = None
        self._cells: set[Cell] = set()
        #: All that each set was seen to hold, by its name.
        self.items: defaultdict[str, set[Any]] = defaultdict(set)

    def learn(self, position: Position, moves: Sequence[Position]) -> None:
        for each in (position, *moves):
            for part in parts_of(each):
                for name, value in self._named(part):
                    self._learn_value(name, value)
        first, *others = (next((x for _, x in self._named(p)), None) for p in (position, *moves))
        if type(first) is str:
            self._are_rows |= any(
                len(other) != len(first) for other in others if type(other) is str
            )
        elif _is_numbers(first) and others and self._are_numbers is not False:
            self._are_numbers = all(
                type(other) is tuple and runs_taken(first, other) for other in others
            )
        own = self._sizes(position)
        for move in moves if own else ():
            if (sizes := self._sizes(move)) is not None:
                self.splits |= is_sum(move) or len(sizes) > len(own or ())
                self.orders = {way for way in self.orders if _is_sorted(sizes, way)}

    def _learn_value(self, name: str, value: object) -> None:
        if (cells := squares.cells_of(value, self._grid)) is not None:
            self._cells |= cells
        elif isinstance(value, frozenset | set) and len(self.items[name]) <= _MOST_ITEMS:
            self.items[name] |= value

    def _sizes(self, position: Position) -> tuple[int, ...] | None:
        try:
            [shapes] = self.parts(position)
        except ValueError:
            return None
        return next((shape.sizes for shape in shapes if isinstance(shape, Heaps)), None)

    def learn_bar(self, position: Position, moves: Sequence[Position], is_known: bool) -> None:
        """It is one if each move bites off all that lies right of and below a square."""
        own = self._sizes(position)
        if not own or len(own) > _LARGEST_BAR[0] or own[0] > _LARGEST_BAR[1]:
            return
        bites = {
            tuple(filter(None, (*own[:row], *(min(size, column) for size in own[row:]))))
            for row, length in enumerate(own)
            for column in range(length)
        }
        left = {tuple(filter(None, self._sizes(move) or ())) for move in moves}
        if is_known or (_is_sorted(own, -1) and sum(own[1:]) > 1 and left | {()} == bites):
            self.bar = own

    def learn_settings(self, rule: Rule, position: Position, moves: Sequence[Position]) -> None:
        """A setting is overwritten by each move, or flips between two values."""
        signature = self._signature
        if signature.bare or signature.rest or not moves or any(map(is_sum, (position, *moves))):
            return
        own = signature.coordinates(position)
        after = [signature.coordinates(move) for move in moves]
        for place, value in list(enumerate(own))[1:]:
            others = [i for i in range(len(own)) if i != place and i not in self.settings]
            is_seen = all(any(compact(to[i]) != compact(own[i]) for i in others) for to in after)
            if type(value) is not int or not is_seen:
                continue
            seen = {value, *(to[place] for to in after if type(to[place]) is int)}
            flips = seen in ({0, 1}, {1, 2}, {1, -1}) and all(to[place] != value for to in after)
            nudged = signature.position((*own[:place], value + 1, *own[place + 1 :]))
            if flips or place >= signature.required or _lead_alike(rule, nudged, moves):
                self.settings.add(place)

    def _named(self, position: Position) -> list[tuple[str, Any]]:
        if is_sum(position):
            return []
        values = self._signature.coordinates(position)
        if self._signature.rest and not self._signature.names:
            return [(self._signature.rest, values)]
        return list(zip(self._signature.first_names(len(values)), values, strict=True))

    def parts(self, position: Position) -> list[list[Shape]]:
        """The shapes of each part of a sum. One of plain heaps has a single part."""
        if not is_sum(position):
            return [self._shapes(position)]
        if (sizes := _as_heaps(position.parts)) is not None:
            return [[Heaps(tuple(filter(None, sizes)))]]
        shown = [self._shapes(part) for part in position.parts[:_MOST_PARTS]]
        hidden = len(position.parts) - len(shown)
        return shown + [[Note(f"and {hidden:,} more")]] * (hidden > 0)

    def _shapes(self, position: Position) -> list[Shape]:
        shapes = list(self._read(self._named(position)))
        if self._grid and not any(isinstance(shape, Squares) for shape in shapes):
            raise squares.misfit(self._grid, label(position))
        return shapes

    def _read(self, named: list[tuple[str, Any]]) -> Iterator[Shape]:
        heaps = {
            name: value
            for place, (name, value) in enumerate(named)
            if type(value) is int and value >= 0 and place not in self.settings
        }
        sets = {
            name: cells
            for name, value in named
            if self._cells and (cells := squares.cells_of(value, self._grid)) is not None
        }
        extent = squares.extent_of(self._cells, self._grid)
        if 0 < len(sets) <= 2 and (rows := squares.rows_of_cells(sets.values(), extent)):
            yield Squares(rows)
        else:
            sets = {}
        if heaps:
            yield Heaps(tuple(heaps.values()), tuple(heaps))
        for place, (name, value) in enumerate(named):
            if name not in heaps and name not in sets:
                yield self._shape(name, value, is_first=place == 0)

    def _shape(self, name: str, value: Any, is_first: bool) -> Shape:
        sizes = _as_heaps(value)
        if self.bar and sizes is not None:
            padded = sizes + (0,) * (len(self.bar) - len(sizes))
            return Squares([list((BAR * size).ljust(self.bar[0], ".")) for size in padded])
        if is_first and self._are_numbers and _is_numbers(value):
            return Squares([[brief(number).replace("-", "−") for number in value]])
        if rows := squares.library_rows(value):
            return Squares(rows, counts_upwards=True)
        is_row = is_first and type(value) is str and value.isprintable() and len(value) <= 100
        is_row, is_set = is_row and not (self._grid and value), isinstance(value, frozenset | set)
        rows = None if is_set or (is_row and self._are_rows) else squares.rows_of(value, self._grid)
        if rows or is_row:
            return Squares(rows or [list(value)])
        if sizes is not None:
            return Heaps(sizes)
        if is_set and max(len(value), len(self.items[name])) <= _MOST_ITEMS:
            return Items(name, frozenset(value))
        return Note(f"{name} = {shorten(compact(value))}")


def _lead_alike(rule: Rule, nudged: Position, moves: Sequence[Position]) -> bool:
    """Whether its first moves are the same. The rule may have no meaning there."""
    try:
        theirs = map(compact, itertools.islice(rule.moves(nudged), 2 * len(moves)))
        return set(map(compact, moves)) <= set(theirs)
    except Exception:
        return False
