"""The positions of a table, as a method may want them: one by one, or as columns of integers."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Protocol

import numpy as np

from winlose._model.cells import Box, Cells, is_axis
from winlose._model.position import Position
from winlose._rule.rule import Rule

#: Lists the integers in a position, passing over ranges and arrays as if they were integers.
Flatten = Callable[[Any], Sequence[Any]]
#: Cells of integers alone; then a position, and the places among its coordinates where those go.
#: Or the cells are indices, then come all the positions, and there are no places.
Template = tuple[Cells, object, list[int] | None]


class Batch(Protocol):
    #: Between them they have the shape of each of its positions.
    samples: Sequence[Position]
    box: Box | None

    def __iter__(self) -> Iterator[Position]: ...

    def columns(self, flatten: Flatten) -> Cells | None:
        """The same cells, with a coordinate for each integer, if the positions have as many."""

    def template(self) -> Template: ...

    def corners(self) -> Sequence[Position]:
        """A few positions between which the others lie, the largest last."""


class Spanned:
    """The cells that ranges or arrays of the rule's own coordinates span."""

    def __init__(self, cells: Cells, rule: Rule) -> None:
        self._signature = signature = rule.signature
        zeros = tuple(0 if is_axis(value) else value for value in cells.values)
        sample = rule.domain.accept(signature.position(zeros))
        pairs = zip(cells.values, signature.coordinates(sample), strict=False)
        self._cells = cells.with_values([given if is_axis(given) else one for given, one in pairs])
        self.samples: Sequence[Position] = [sample]
        self.box = self._cells.box()

    def __iter__(self) -> Iterator[Position]:
        signature, cells = self._signature, self._cells
        if len(cells.values) < len(signature.names):
            return map(signature.position, cells)
        return (cell[0] for cell in cells) if signature.bare else iter(cells)

    def columns(self, flatten: Flatten) -> Cells:
        integers = flatten(self._signature.position(self._cells.values))
        return self._cells.with_values([int(v) if type(v) is bool else v for v in integers])

    def corners(self) -> Sequence[Position]:
        values = self._cells.values
        ends = iter(self._cells.with_values(list(filter(is_axis, values))).bounds())
        pairs = [next(ends) if is_axis(value) else (value, value) for value in values]
        return [self._signature.position(corner) for corner in zip(*pairs, strict=True)]

    def template(self) -> Template:
        values = self._cells.values
        places = [i for i, value in enumerate(values) if is_axis(value)]
        return self._cells.with_values([values[i] for i in places]), self.samples[0], places


def _size(position: Any) -> int:
    return int(sum(position) if type(position) is tuple else position)


class Listed:
    """Positions that `start` has made, or that were given whole."""

    box: Box | None = None

    def __init__(self, positions: Sequence[Position]) -> None:
        self.samples = positions

    def __iter__(self) -> Iterator[Position]:
        return iter(self.samples)

    def columns(self, flatten: Flatten) -> Cells | None:
        try:
            columns = list(np.array(list(map(flatten, self.samples)), np.int64).T)
        except (OverflowError, ValueError):
            return None
        return Cells([str(i) for i in range(len(columns))], columns) if columns else None

    def corners(self) -> Sequence[Position]:
        first = self.samples[0]
        if type(first) is int or (type(first) is tuple and set(map(type, first)) == {int}):
            with contextlib.suppress(TypeError):
                return [min(self.samples), max(self.samples, key=_size)]  # type: ignore[type-var]
        return [first]

    def template(self) -> Template:
        return Cells(["place"], [range(len(self.samples))]), list(self.samples), None
