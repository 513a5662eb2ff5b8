"""Constants and positions as data for the core, and the classes that they may be made of."""

import collections
import enum
from collections.abc import Callable
from typing import Any, NamedTuple, NoReturn, TypeVar

from winlose import _core
from winlose._model.move import Move

from .values import Unsupported, describe

T = TypeVar("T")
#: What an absent key gives, as the class of a dict. `runtime/dict.rs` has the same numbers.
DEFAULTS: dict[object, int] = {collections.Counter: 1, int: 2, list: 3, set: 4}
#: What a class may define without changing how its instances compare, iterate or are made.
_HARMLESS = {"__repr__", "__str__", "__format__", "__getnewargs__", "__replace__", "__annotate__"}


class MoveRecord(NamedTuple):
    """A `Move` as an object of the runtime."""

    position: object
    score: object
    again: object


def _redefines(kind: type, base: type) -> bool:
    for ancestor in kind.__mro__[: kind.__mro__.index(base)]:
        for name, member in vars(ancestor).items():
            is_generated = name == "__new__" and ("_fields" in vars(ancestor) or base is enum.Enum)
            is_special = name.startswith("__") and hasattr(member, "__get__") and callable(member)
            if is_special and not is_generated and name.replace("_func", "") not in _HARMLESS:
                return True
    return False


def is_record_class(kind: object) -> bool:
    """Whether it is a named tuple that behaves as any other does."""
    is_named = isinstance(kind, type) and issubclass(kind, tuple) and hasattr(kind, "_fields")
    return is_named and isinstance(kind, type) and not _redefines(kind, tuple)


def is_label(value: object) -> bool:
    """Whether it is a member of an `Enum` that is equal to itself alone."""
    kind = type(value)
    is_plain = (
        kind.__mro__[-2:] == (enum.Enum, object) and getattr(kind, "_member_type_", 0) is object
    )
    return is_plain and not _redefines(kind, enum.Enum)


class Classes:
    """Those that one game has met. The core calls in here for all that is not built in."""

    move_type = Move

    def __init__(self) -> None:
        #: The classes of named tuples, and the members of `Enum`s. Both are numbered from 1.
        self.records: list[Any] = []
        self._labels: list[object] = []
        #: The core holds a bool as an integer, which only `str` can tell from it.
        self.has_bools = False

    @property
    def version(self) -> tuple[int, bool]:
        """Code that was translated before this changed may not be right for the new data."""
        return len(self.records), self.has_bools

    def settled(self, translate: Callable[[], T]) -> T:
        """Translates again for as long as that brings new classes to light."""
        while True:
            version = self.version
            try:
                program = translate()
            except Unsupported:
                if version == self.version:
                    raise
            else:
                if version == self.version:
                    return program

    def data(self, value: object) -> _core.Data:
        """Raises `Unsupported`."""
        return _core.Data(value, self)

    def record_number(self, kind: type) -> int:
        if kind not in self.records:
            self.records.append(kind)
        return self.records.index(kind) + 1

    def number(self, value: object) -> int:
        kind = type(value)
        if kind in self.records or is_record_class(kind):
            return self.record_number(kind)
        if kind is Move:
            return self.record_number(MoveRecord)
        if is_label(value):
            if value not in self._labels:
                self._labels.append(value)
            return self._labels.index(value) + 1
        if kind is collections.Counter:
            return DEFAULTS[kind]
        if type(value) is collections.defaultdict and value.default_factory in (int, list, set):
            return DEFAULTS[value.default_factory]
        what = "an integer of more than 62 bits" if kind is int else describe(value)
        raise Unsupported(f"{what} in a position or a container")

    def as_record(self, move: Move) -> MoveRecord:
        return MoveRecord(move.position, move.score, move.again)

    def refuse_size(self) -> NoReturn:
        raise Unsupported("a value that is so large, or so deeply nested")

    def record(self, number: int, items: tuple[object, ...]) -> object:
        return self.records[number - 1]._make(items)

    def label(self, number: int) -> object:
        return self._labels[number - 1]
