"""A table that is explored: its pixels at any zoom, and what is said of the cell pointed at.

The page counts cells from the lower left, and knows no coordinates.
"""

import functools
import itertools
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from matplotlib.colors import to_hex

from winlose._ask.solver import Solver
from winlose._display import colouring, grid, raster
from winlose._display.labels import game_name, label
from winlose._model.cells import EachCells
from winlose._model.deadline import Deadline
from winlose._model.position import Position
from winlose._model.question import Question
from winlose._model.sum import is_sum
from winlose._model.text import brief, count

from .opponent import explain

Cell = tuple[int, int]
#: The moves that are shown from one cell, and the seconds in which they are read and solved.
_MOST_MOVES, _SECONDS = 20_000, 1.0
#: Positions that are listed to find where moves lead, unless arithmetic tells.
_MOST_LISTED = 300_000
_MOST_PIXELS = 1200
_MOST_NUMBERS = 32 * 32
_TICKS = 9


class Explorer:
    def __init__(self, solver: Solver, coords: Sequence[object], of: Question) -> None:
        self._solver, self._of = solver, of
        self._names = names = solver.positions.signature.first_names(len(coords))
        coords = solver.positions.as_axes_see(coords)
        grid.check(names, coords, "explore")
        self._given = solver.positions.cells(coords)
        values, cells = colouring.ask(solver, coords, of)
        self._scales = scales = grid.scales(names, coords, cells.shape)
        self._values = np.ma.getdata(grid.arrange(values, scales))
        self._cells = grid.arrange(cells, scales)
        self._kinds = colouring.kinds_in(self._cells, of)
        self._colours = colouring.scale(self._values, self._cells, of)
        #: For each axis, the table's own index of each cell.
        self._indices = [np.arange(len(scale.centres))[scale.order] for scale in scales]

    def outline(self) -> dict[str, Any]:
        key = [[kind.words, kind.colour] for kind in self._kinds.values() if kind]
        if self._colours:
            numbers = self._values[self._cells == colouring.NUMBER]
            ends = np.unique([numbers.min(), numbers.max()])
            colours = map(tuple, self._colours.to_rgba(ends))
            key += [
                [f"{self._of.quantity} {x}", to_hex(c)] for x, c in zip(ends, colours, strict=True)
            ]
        places = (scale.coordinate for scale in self._scales)
        is_each = isinstance(self._given, EachCells)
        return {
            "title": game_name(self._solver),
            "shape": list(self._cells.shape),
            "axes": ["index" if i is None or is_each else self._names[i] for i in places],
            "key": key,
            "good": "a best move" if self._solver.rule.options.scoring else "a winning move",
        }

    def _coordinates(self, cell: Cell) -> tuple[Any, ...]:
        index = [0] * len(self._given.shape)
        for scale, indices, place in zip(self._scales, self._indices, cell, strict=False):
            index[scale.dimension] = indices[place]
        return self._given.at(int(np.ravel_multi_index(index, self._given.shape)))

    def position(self, cell: Cell) -> Position:
        return self._solver.positions.of_cell(self._coordinates(cell))

    def has(self, cell: Cell) -> bool:
        return all(0 <= i < length for i, length in zip(cell, self._cells.shape, strict=True))

    def window(self, ends: Sequence[int], pixels: int) -> tuple[dict[str, Any], bytes]:
        """The cells between these ends, in at most so many pixels a side, the top row first."""
        spans = [range(n)[max(low, 0) : high] or range(n) for n, low, high in
                 zip(self._cells.shape, ends[:2], ends[2:], strict=True)]  # fmt: skip
        part = tuple(slice(span.start, span.stop) for span in spans)
        sizes = [min(len(span), max(pixels, 1), _MOST_PIXELS) for span in spans]
        starts = [np.arange(n) * len(span) // n for span, n in zip(spans, sizes, strict=True)]
        values, cells = self._values[part], self._cells[part]
        # Hatching needs a figure.
        kinds = {code: kind and kind._replace(hatch=None) for code, kind in self._kinds.items()}
        is_dense = sizes != list(cells.shape)
        colours = raster.paint(values, cells, kinds, self._colours, starts, int(is_dense))
        image = (colours * 255).round().astype(np.uint8).swapaxes(0, 1)[::-1]
        has_numbers = self._of.quantity and cells.size <= _MOST_NUMBERS
        written = (
            np.where(cells < colouring.IMPOSSIBLE_CELL, values.astype(str), "")
            if has_numbers
            else None
        )
        return {
            "ends": [span.start for span in spans] + [span.stop for span in spans],
            "size": sizes,
            "ticks": [self._ticks(axis, spans[axis]) for axis in range(len(self._scales))],
            "numbers": [] if written is None else written.tolist(),
        }, image.tobytes()

    def _ticks(self, axis: int, span: range) -> list[tuple[int, str]]:
        steps = (first * 10**power for power in itertools.count() for first in (1, 2, 5))
        step = next(step for step in steps if step * _TICKS >= len(span))
        scale = self._scales[axis]
        is_own = scale.coordinate is not None and not isinstance(self._given, EachCells)

        def value(i: int) -> int:
            cell = (0, i) if axis else (i, 0)
            return int(self._coordinates(cell)[scale.coordinate or 0]) if is_own else i

        is_plain = len(span) > 1 and value(span[1]) - value(span[0]) == 1
        first = -value(span[0]) % step if is_plain else 0
        return [(i, brief(value(i))) for i in span[first::step]]

    def _cell_of(self, position: Position) -> Cell | None:
        given, rule = self._given, self._solver.rule
        if not given.has_ranges or rule.options.start or rule.key_of or not given.is_plain:
            return self._listed.get(rule.key_of(position) if rule.key_of else position)
        if is_sum(position):
            return None
        own, cell = rule.signature.coordinates(position), []
        wanted = rule.signature.completed(given.values)
        for value, axis in zip(own, wanted, strict=False) if len(own) == len(wanted) else ():
            if isinstance(axis, range) and isinstance(value, int) and value in axis:
                cell.append(axis[:: 1 if axis.step > 0 else -1].index(value))
            elif value != axis:
                return None
        return (cell[0], [*cell, 0][1]) if cell else None

    @functools.cached_property
    def _listed(self) -> dict[Hashable, Cell]:
        if self._cells.size > _MOST_LISTED:
            return {}
        key_of = self._solver.rule.key_of or (lambda position: position)
        cells = np.argwhere(self._cells != colouring.IMPOSSIBLE_CELL).tolist()
        return {key_of(self.position((i, j))): (i, j) for i, j in cells}

    def is_possible(self, cell: Cell) -> bool:
        return bool(self._cells[cell] != colouring.IMPOSSIBLE_CELL)

    def point(self, cell: Cell) -> dict[str, Any]:
        """The cell in words, and the cells that its winning moves and its others lead to."""
        at, kind = self._coordinates(cell), self._kinds[int(self._cells[cell])]
        is_each = isinstance(self._given, EachCells)
        named = (f"{name} = {label((x,))}" for name, x in zip(self._names, at, strict=False))
        value = kind.words if kind else f"{self._of.quantity} {self._values[cell]}"
        words = f"{label(at) if is_each else ', '.join(named)}: {value.replace(': ', ', ')}."
        marks: dict[str, Any] = {"good": [], "others": []}
        if self.is_possible(cell):
            try:
                words += " " + self._moves(self.position(cell), marks)
            except Exception as error:
                words += f" Its moves are not all known: {explain(error)}."
        return {"cell": list(cell), "words": words, **marks}

    def _moves(self, position: Position, marks: dict[str, list[Cell]]) -> str:
        is_scoring, total, good, unseen = self._solver.rule.options.scoring, 0, 0, 0
        self._cell_of(position)
        with Deadline(_SECONDS).enforced(), self._solver.player() as player:
            best = player.value(position) if is_scoring else 1
            for move in itertools.islice(player.full_moves(position), _MOST_MOVES):
                is_good = best is not None and player.worth(move) == best
                total, good = total + 1, good + is_good
                if to := self._cell_of(move.position):
                    marks["good" if is_good else "others"].append(to)
                unseen += not to
        if not total:
            return "There is no move."
        verb = ("is best", "are best") if is_scoring else ("wins", "win")
        words = f"Of {'the first ' * (total == _MOST_MOVES)}{count(total, 'move')}, "
        words += f"{good:,} {verb[good != 1]}." if good else f"none {verb[0]}."
        if total == 1:
            words = f"Its only move {verb[0] if good else 'does not win'}."
        return words + f" This table does not show {unseen:,} of them." * bool(unseen)
