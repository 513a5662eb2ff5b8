"""Which values a game takes as coordinates, and which of those are possible positions."""

from collections.abc import Sequence
from typing import Any

from winlose import _core
from winlose._model.position import Position
from winlose._model.text import brief

from .options import Function
from .signature import Signature

_INT = frozenset({int})


class Domain:
    """That of a user's rule: any hashable values."""

    #: Its one coordinate is a tuple.
    takes_tuple = False

    def accept(self, position: Position) -> Position:
        """The position as the rule takes it, or a `TypeError`."""
        return position

    def fault(self, position: Position) -> str | None:
        """Why the position is impossible."""
        return None

    def within(self, valid: Function | None) -> Function | None:
        """The option `valid`, narrowed to what a search must take as possible."""
        return valid

    def mend_for_several(self, given: Sequence[object]) -> str:
        """What to write in place of several coordinates, where the game has one."""
        return f"{_as_tuple(given)}, or {_as_sum(given)}"


class Heaps(Domain):
    """Integers from `floor` up."""

    def __init__(self, signature: Signature, floor: int) -> None:
        self._signature, self._floor = signature, floor

    def accept(self, position: Position) -> Position:
        if _INT.issuperset(map(type, self._signature.coordinates(position))):
            return position
        signature, named = self._signature, self._signature.named(position)
        for name, value in named.items():
            if not isinstance(value, int):
                mend = ""
                if isinstance(value, tuple):
                    several = f"; for several heaps write wl.Sum(*{brief(value)})"
                    mend = several if signature.bare else "; unpack a tuple with *"
                raise TypeError(f"coordinate {name} must be an integer, not {brief(value)}{mend}")
        return signature.position(tuple(map(int, named.values())))

    def fault(self, position: Position) -> str | None:
        if min(self._signature.coordinates(position), default=self._floor) >= self._floor:
            return None
        for name, value in self._signature.named(position).items():
            if value < self._floor:
                return f"{name} is below {self._floor}" if self._floor else f"{name} is negative"
        return None

    def within(self, valid: Function | None) -> Function:
        floor = self._floor
        if valid is None:
            return lambda *heaps: all(heap >= floor for heap in heaps)
        return lambda *heaps: all(heap >= floor for heap in heaps) and valid(*heaps)

    def mend_for_several(self, given: Sequence[object]) -> str:
        return _as_sum(given)


class CoreNumbers(Domain):
    """That of a game written in Rust, to which a position is a list of integers."""

    def __init__(self, signature: Signature, core: _core.Builtin, last: type) -> None:
        self._names, self._core = signature.names, core
        self.takes_tuple, self._has_set = last is tuple, last is frozenset
        self._singles = len(self._names) - self._has_set

    def numbers(self, position: Any) -> Sequence[Any]:
        return (*position[:-1], *sorted(position[-1])) if self._has_set else position

    def position(self, numbers: Sequence[int]) -> Position:
        if not self._has_set:
            return tuple(numbers)
        return (*numbers[: self._singles], frozenset(numbers[self._singles :]))

    def accept(self, position: Any) -> Position:
        names, singles = self._names, self._singles
        if self.takes_tuple:
            return _rows(names[0], position)
        for name, value in zip(names[:singles], position, strict=False):
            if not isinstance(value, int):
                raise TypeError(f"coordinate {name} must be an integer, not {brief(value)}")
        for value in position[singles:]:
            if not isinstance(value, frozenset) or not all(isinstance(n, int) for n in value):
                raise TypeError(
                    f"coordinate {names[-1]} must be a frozenset of integers, such as "
                    f"frozenset({{1, 2}}), not {brief(value)}"
                )
        return (*map(int, position[:singles]), *position[singles:])

    def fault(self, position: Position) -> str | None:
        return self._core.fault(self.numbers(position))

    def mend_for_several(self, given: Sequence[object]) -> str:
        return _as_sum(given) if all(isinstance(g, tuple) for g in given) else _as_tuple(given)


def _as_tuple(given: Sequence[object]) -> str:
    return f"write a tuple, {brief(tuple(given))}, as that one coordinate"


def _as_sum(given: Sequence[object]) -> str:
    return f"write wl.Sum{brief(tuple(given))} for positions side by side"


def _rows(name: str, rows: object) -> tuple[int, ...]:
    """Empty rows at the end are dropped."""
    if not isinstance(rows, tuple) or not all(isinstance(length, int) for length in rows):
        raise TypeError(
            f"coordinate {name} must be a tuple of integers, such as (4, 4, 2), not {brief(rows)}"
        )
    kept = max((i + 1 for i, length in enumerate(rows) if length), default=0)
    return tuple(map(int, rows[:kept]))
