"""From the coordinates of a question to positions of the game."""

from collections.abc import Sequence

import numpy as np

from winlose._model.cells import Cells, EachCells, is_axis, mend_for_packed, opened, under_key
from winlose._model.each import Each
from winlose._model.position import BadValue, Coordinates, Position, plain
from winlose._model.sum import is_sum, map_parts, parts_of
from winlose._model.text import brief, count
from winlose._rule.rule import Rule
from winlose._rule.signature import Signature, call

_INT = frozenset({int})


class Positions:
    """Checks coordinates, fills in their defaults and applies the option `start`."""

    def __init__(self, rule: Rule) -> None:
        self._rule, self._name, self._start = rule, rule.name, rule.options.start
        #: What questions take.
        self.signature = Signature(self._start, "start") if self._start else rule.signature
        self.has_start = self._start is not None
        self.has_key = rule.options.key is not None
        self.takes_tuple = not self._start and rule.domain.takes_tuple

    def read(self, given: Sequence[object]) -> Cells | Position:
        """A question's table, or else its one position, possible or not."""
        is_plain = _INT.issuperset(map(type, given)) and not self.takes_tuple
        if is_plain and self.signature.fits(len(given)):
            return self.of_cell(tuple(given))
        if len(given) == 1 and is_sum(given[0]):
            return map_parts(self._part, given[0])
        cells = self.cells(given)
        return cells if cells.shape else self.of_cell(cells.values)

    def cells(self, given: Sequence[object]) -> Cells:
        signature = self.signature
        if each := [value for value in given if type(value) is Each]:
            if len(given) > 1:
                raise TypeError(
                    "wl.Each(...) stands alone for the position, so put the other coordinates "
                    f"into it: each of its items is a whole {signature}"
                )
            return EachCells(each[0], self._item)
        is_starred = signature.rest and len(given) == len(signature.names) + 1
        if is_starred and type(given[-1]) is list and not self.has_key:
            raise TypeError(
                f"{self._name}{signature} takes its {signature.rest} one by one, not as a list: "
                f"unpack it with a star, *{brief(given[-1])}"
            )
        if not signature.fits(len(given)):
            missing = signature.names[len(given) : signature.required]
            hint = f": {' and '.join(missing)} missing" if missing else ""
            if len(given) == 1 and isinstance(given[0], tuple) and signature.fits(len(given[0])):
                hint = "; a tuple is one value, so unpack it with *"
            elif self._start:
                hint = "; with start=..., questions take that function's parameters"
            elif signature.bare and any(map(is_axis, given)):
                hint = f". {self._mend_for_table(given)}"
            elif signature.bare and given:
                hint = f"; {self._rule.domain.mend_for_several(given)}"
            raise TypeError(
                f"{self._name}{signature} takes {signature.describe_count()}, "
                f"not {len(given)}{hint}"
            )
        if self.takes_tuple and (is_axis(given[0]) or isinstance(given[0], list)):
            raise TypeError(
                f"coordinate {signature.names[0]} must be a tuple of integers, such as (4, 4, 2), "
                f"not {brief(given[0])}. For a table, say what its axes mean: "
                f"{self._name}.using(start=lambda height, width: (width,) * height)"
            )
        return Cells(signature.first_names(len(given)), self.as_axes_see(given))

    def as_axes_see(self, given: Sequence[object]) -> tuple[object, ...]:
        """The coordinates, with any array that is one value marked as such."""
        if not self.has_key or Each in map(type, given):
            return tuple(given)
        return tuple(map(under_key, self.signature.first_names(len(given)), given))

    def _item(self, item: object, place: int) -> Coordinates:
        """The coordinates that an item of `Each` stands for. A sum is one."""
        signature = self.signature
        if is_sum(item):
            return (item,)
        # A row of an array, as `losing` gives, unless it could be a board.
        if isinstance(item, np.ndarray) and item.ndim == 1 and not signature.bare:
            item = item if self.has_key and signature.fits(1) else tuple(item.tolist())
        try:
            value = plain(item, has_key=self.has_key)
        except BadValue as bad:
            raise TypeError(f"item {place} of Each, {brief(item)}, is or holds {bad}") from None
        coordinates = tuple(value) if isinstance(value, tuple) and not signature.bare else (value,)
        if not signature.fits(len(coordinates)):
            hint = "; with start=..., Each holds that function's parameters" * self.has_start
            raise TypeError(
                f"item {place} of Each, {brief(item)}, has {count(len(coordinates), 'coordinate')},"
                f" but {self._name}{signature} takes {signature.describe_count()}{hint}"
            )
        return coordinates

    def _mend_for_table(self, given: Sequence[object]) -> str:
        """For several coordinates with an axis among them, where the game has one."""
        mend = mend_for_packed(self.signature.names, [tuple(given)])
        return mend.replace(": (", ": wl.Sum(") if self._rule.declared.floor is not None else mend

    def of_cell(self, coordinates: Coordinates) -> Position:
        """The position, possible or not, that checked coordinates stand for."""
        if len(coordinates) == 1 and is_sum(coordinates[0]):
            return map_parts(self._part, coordinates[0])
        if self.has_key:
            coordinates = opened(coordinates)
        if self._start is None:
            return self._rule.domain.accept(self.signature.position(coordinates))
        started = call("start", self._start, coordinates)
        return map_parts(lambda part: self._whole(part, "start returned"), started)

    def _whole(self, position: object, origin: str) -> Position:
        signature = self._rule.signature
        try:
            position = plain(position, has_key=self.has_key)
        except BadValue as bad:
            raise TypeError(f"{origin} {brief(position)}, which is or holds {bad}") from None
        coordinates = (
            position if isinstance(position, tuple) and not signature.bare else (position,)
        )
        if not signature.fits(len(coordinates)):
            raise TypeError(
                f"{origin} {brief(position)}, which has {count(len(coordinates), 'coordinate')}, "
                f"but a position of {self._name} is {signature}"
            )
        return self._rule.domain.accept(signature.position(coordinates))

    def _part(self, part: object) -> Position:
        """A part of a sum is written as a question's coordinates are, or else as a position."""
        own, asked = self._rule.signature, self.signature
        given = part if isinstance(part, tuple) and not asked.bare else (part,)
        is_position = (
            self._start
            and isinstance(part, tuple)
            and not own.bare
            and own.fits(len(part))
            and len(part) != len(asked.names)
        )
        if is_position or not asked.fits(len(given)):
            return self._whole(part, "the Sum holds")
        return self._single(given, "a part of a Sum is")

    def _single(self, given: Sequence[object], who_takes: str) -> Position:
        read = self.read(given)
        if not isinstance(read, Cells):
            return read
        if isinstance(read, EachCells):
            raise TypeError(f"{who_takes} one position, not wl.Each(...); loop over them")
        names = self.signature.first_names(len(given))
        name = next(n for n, value in zip(names, read.values, strict=True) if is_axis(value))
        raise TypeError(
            f"{who_takes} one position, so coordinate {name} cannot be a range or an array"
        )

    def one(self, given: Sequence[object], question: str) -> Position:
        """The one possible position that a question is about."""
        return self.possible(self._single(given, f"{question} takes"))

    def impossibility(self, position: Position) -> str | None:
        for part in parts_of(position):
            if fault := self._rule.fault(part):
                return f"{brief(part)} is not a possible position of {self._name}: {fault}"
        return None

    def possible(self, position: Position, hint: str = "") -> Position:
        self._rule.refuse_sum(position)
        if words := self.impossibility(position):
            raise ValueError(words + hint)
        return position
