"""From the coordinates of a question to positions of the game."""

from collections.abc import Sequence
from typing import Any

from winlose._methods.builtin import BuiltinEngine
from winlose._methods.classic import ClassicEngine
from winlose._methods.engine import Engine
from winlose._model.cells import Cells, is_axis
from winlose._model.position import BadValue, plain
from winlose._model.sum import Sum
from winlose._model.text import brief, count
from winlose._rule.signature import Signature, call


def is_sum(given: Sequence[Any]) -> bool:
    return len(given) == 1 and type(given[0]) is Sum


class Positions:
    """Checks coordinates, fills in their defaults and applies the option `start`."""

    def __init__(self, name: str, engine: Engine) -> None:
        self._name = name
        self._engine = engine
        self._start = engine.options.start
        self._takes_tuple = (
            not self._start and isinstance(engine, BuiltinEngine) and engine.takes_tuple
        )
        #: What questions take.
        self.signature = Signature(self._start, "start") if self._start else engine.signature

    def cells(self, given: Sequence[Any]) -> Cells:
        signature = self.signature
        if signature.rest and len(given) == len(signature.names) + 1 and type(given[-1]) is list:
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
            elif signature.bare and given:
                hint = f"; {self._mend_for_several(given)}"
            raise TypeError(
                f"{self._name}{signature} takes {signature.describe_count()}, "
                f"not {len(given)}{hint}"
            )
        if self._takes_tuple and (is_axis(given[0]) or isinstance(given[0], list)):
            raise TypeError(
                f"coordinate {signature.names[0]} must be a tuple of integers, such as (4, 4, 2), "
                f"not {brief(given[0])}. For a table, say what its axes mean: "
                f"{self._name}.using(start=lambda height, width: (width,) * height)"
            )
        return Cells(signature.first_names(len(given)), given)

    def _mend_for_several(self, given: Sequence[Any]) -> str:
        """For a game of one coordinate."""
        written = brief(tuple(given))
        as_tuple = f"write a tuple, {written}, as that one coordinate"
        as_sum = f"write wl.Sum{written} for positions side by side"
        if isinstance(self._engine, ClassicEngine):
            return as_sum
        if self._takes_tuple:
            return as_sum if all(isinstance(bar, tuple) for bar in given) else as_tuple
        return f"{as_tuple}, or {as_sum}"

    def of_cell(self, coordinates: tuple[Any, ...]) -> Any:
        """The position, possible or not, that checked coordinates stand for."""
        engine = self._engine
        if self._start is None:
            return engine.accept(engine.signature.position(coordinates))
        position = call("start", self._start, coordinates)
        if type(position) is Sum:
            return Sum(*(self._whole(part, "start returned") for part in position))
        return self._whole(position, "start returned")

    def _whole(self, position: Any, origin: str) -> Any:
        signature = self._engine.signature
        try:
            position = plain(position)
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
        return self._engine.accept(signature.position(coordinates))

    def _part(self, part: Any) -> Any:
        """A part of a sum is written as a question's coordinates are, or else as a position."""
        several = isinstance(part, tuple) and not self.signature.bare
        given = part if several else (part,)
        whole = self._start and isinstance(part, tuple) and not self._engine.signature.bare
        if (
            whole
            and self._engine.signature.fits(len(part))
            and len(part) != len(self.signature.names)
        ):
            return self._whole(part, "the Sum holds")
        if not self.signature.fits(len(given)):
            return self._whole(part, "the Sum holds")
        return self._single(given, "a part of a Sum is")

    def _single(self, given: Sequence[Any], who_takes: str) -> Any:
        cells = self.cells(given)
        if cells.shape:
            names = self.signature.first_names(len(given))
            name = next(n for n, value in zip(names, cells.values, strict=True) if is_axis(value))
            raise TypeError(
                f"{who_takes} one position, so coordinate {name} cannot be a range or an array"
            )
        return self.of_cell(cells.values)

    def of_sum(self, given: Sum) -> Sum:
        return Sum(*map(self._part, given))

    def one(self, given: Sequence[Any], question: str) -> Any:
        """The one possible position that a question is about."""
        if is_sum(given):
            return self.possible(self.of_sum(given[0]))
        return self.possible(self._single(given, f"{question} takes"))

    def impossibility(self, position: Any) -> str | None:
        for part in position if type(position) is Sum else [position]:
            if fault := self._engine.fault(part):
                return f"{brief(part)} is not a possible position of {self._name}: {fault}"
        return None

    def possible(self, position: Any, hint: str = "") -> Any:
        if words := self.impossibility(position):
            raise ValueError(words + hint)
        return position
