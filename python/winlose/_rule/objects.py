"""Positions that hold objects, which may be changed in place or be compared by identity."""

import contextlib
import copy
import dataclasses
import enum
import hashlib
import io
import numbers
import pickle
import types
from collections.abc import Callable, Hashable, Iterator
from typing import cast

from winlose._model.position import Position
from winlose._model.sum import Sum
from winlose._model.text import brief

_ATOMS = frozenset({int, bool, str, bytes, float, range, type(None)})
#: Each of these is itself and nothing else, so it is never copied.
_SINGULAR = (enum.Enum, type, types.FunctionType, types.ModuleType, types.CodeType)
_NESTS = (tuple, frozenset, Sum)


def _is_singular(value: object) -> bool:
    return type(value) is object or isinstance(value, _SINGULAR)


def _is_known_by_identity(value: object) -> bool:
    return type(value).__hash__ is object.__hash__ and not _is_singular(value)


def is_mutable(value: object) -> bool:
    """Whether a position may hold something that can be changed in place."""
    if type(value) in _ATOMS:
        return False
    if isinstance(value, _NESTS):
        return not _ATOMS.issuperset(map(type, value)) and any(map(is_mutable, value))
    if _is_singular(value) or isinstance(value, numbers.Number):
        return False
    settings = getattr(value, "__dataclass_params__", None)
    if dataclasses.is_dataclass(value) and settings and settings.frozen and settings.eq:
        return any(is_mutable(getattr(value, f.name, None)) for f in dataclasses.fields(value))
    return True


def _without_equality(value: object) -> Iterator[object]:
    if isinstance(value, _NESTS):
        for item in value:
            if type(item) not in _ATOMS:
                yield from _without_equality(item)
    elif type(value) not in _ATOMS and _is_known_by_identity(value):
        yield value


class _Writer(pickle.Pickler):
    def __init__(self, file: io.BytesIO, shares: Callable[[object], bool]) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self._shares = shares
        self.shared: dict[int, object] = {}

    def persistent_id(self, thing: object) -> object:
        if type(thing) is str:
            # Otherwise the bytes would depend on which equal strings are one object.
            return thing
        if type(thing) in _ATOMS or not (_is_singular(thing) or self._shares(thing)):
            return None
        self.shared[id(thing)] = thing
        return id(thing)


class _Reader(pickle.Unpickler):
    shared: dict[int, object]

    def persistent_load(self, name: int | str) -> object:
        return name if isinstance(name, str) else self.shared[name]


class Objects:
    """Copies positions, and makes one position of new objects that are in the same state.

    An object that was there before the search, such as a node of a graph, stays itself.
    """

    def __init__(self) -> None:
        #: What the rule reaches, and what was asked about, by identity.
        self.in_rule: dict[int, object] = {}
        self.asked: dict[int, object] = {}
        #: The rule changes its positions, so it and the search each get their own.
        self.are_copied = False
        #: The classes of what the rule has been seen to change.
        self.changing: set[type] = set()
        #: False where the rule may tell apart two objects in the same state.
        self.may_merge = True
        self._unmerged: type | None = None
        self.forget()

    def forget(self) -> None:
        self._by_state: dict[bytes, Position] = {}
        #: Keeps alive the objects whose identities are a part of those states.
        self._named: dict[int, object] = {}

    @property
    def has_merged(self) -> bool:
        return bool(self._by_state)

    def _is_lasting(self, thing: object) -> bool:
        return (
            id(thing) in self.in_rule
            and _is_known_by_identity(thing)
            and type(thing) not in self.changing
        )

    def _is_old(self, thing: object) -> bool:
        if self.are_copied:
            return self._is_lasting(thing)
        is_met = id(thing) in self.in_rule or id(thing) in self.asked
        return is_met and not isinstance(thing, _NESTS)

    def copy(self, position: object) -> Position:
        if not is_mutable(position):
            return position
        file = io.BytesIO()
        writer = _Writer(file, self._is_lasting)
        try:
            writer.dump(position)
            reader = _Reader(io.BytesIO(file.getvalue()))
            reader.shared = writer.shared
            return cast(Position, reader.load())
        except Exception as error:
            raise TypeError(
                f"the rule changes its positions in place, and {brief(position)} cannot be copied "
                f"({error}); yield a new object for each move, or a tuple that describes it"
            ) from None

    def _state(self, position: Position) -> bytes | None:
        """None if the position is best compared as it is."""
        new = next((part for part in _without_equality(position) if not self._is_old(part)), None)
        if new is None:
            return None
        if self.may_merge or self.are_copied:
            file = io.BytesIO()
            writer = _Writer(file, self._is_old)
            with contextlib.suppress(Exception):
                writer.dump(position)
                self._named |= writer.shared
                return hashlib.blake2b(file.getvalue(), digest_size=20).digest()
            self.may_merge = False
        self._unmerged = type(new)
        return None

    def keys(self) -> Callable[[Position], Hashable]:
        """Gives equal keys for the same position, whatever is asked about from here on."""
        present = copy.copy(self)
        present.asked = dict(self.asked)
        return lambda position: (Objects, s) if (s := present._state(position)) else position

    def merged(self, position: Position) -> Position:
        """The first position that was met in this state."""
        state = self._state(position)
        return position if state is None else self._by_state.setdefault(state, position)

    def advice(self) -> str:
        """A sentence to follow the news that a search has outgrown a limit."""
        if self._unmerged is None:
            return ""
        return (
            f" The class {self._unmerged.__name__} has no __eq__, so each new object counts as "
            "a new position; give it __eq__ and __hash__, or use a tuple"
        )
