"""Independent games, played side by side."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any, TypeGuard, final

_MEND = "keep all the parts in one position, such as a sorted tuple"
NO_SCORES_IN_SUMS = f"a game with scoring=True has no sums, as scores do not add up; {_MEND}"
NO_TURNS_IN_SUMS = f"a sum is solved by Grundy values, which allow no again=True; {_MEND}"


@final
class Sum:
    """Positions played side by side: a move is a move in one of them. Their order is ignored.

    >>> from winlose.games import euclid
    >>> euclid.wins(Sum((25, 7), (25, 7)))
    False
    >>> Sum(1, Sum(2, 3)) == Sum(3, 2, 1)
    True
    """

    __module__ = "winlose"
    __slots__ = ("_parts",)

    def __init__(self, *parts: Any) -> None:
        for part in parts:
            if type(part) is Sum:
                parts = tuple(p for each in parts for p in (each if type(each) is Sum else [each]))
                break
        self._parts = parts

    @property
    def parts(self) -> tuple[Any, ...]:
        """The positions, in the order given.

        >>> Sum(3, 1).parts
        (3, 1)
        """
        return self._parts

    def __iter__(self) -> Iterator[Any]:
        return iter(self._parts)

    def __eq__(self, other: object) -> bool:
        if type(other) is not Sum:
            return NotImplemented
        return self._parts == other._parts or Counter(self._parts) == Counter(other._parts)

    def __hash__(self) -> int:
        return hash(tuple(sorted(map(hash, self._parts))))

    def __repr__(self) -> str:
        return f"Sum({', '.join(map(repr, self._parts))})"

    def __reduce__(self) -> tuple[type["Sum"], tuple[Any, ...]]:
        return Sum, self._parts


def is_sum(position: object) -> TypeGuard[Sum]:
    return type(position) is Sum


def parts_of(position: Hashable) -> tuple[Hashable, ...]:
    """A position that is no sum is its own one part."""
    return position.parts if is_sum(position) else (position,)


def map_parts(change: Callable[[Any], Hashable], position: object) -> Hashable:
    return Sum(*map(change, position)) if is_sum(position) else change(position)


def moves_in_sum(
    moves_in: Callable[[Hashable], Iterable[Hashable]],
    position: Sum,
    name: Callable[[Hashable], Hashable] | None = None,
) -> Iterator[Sum]:
    """What is left by each of these moves in each part, without repeats of a name."""
    parts, seen = position.parts, set()
    names = list(map(name, parts)) if name else parts
    for i, part in enumerate(parts):
        if names.index(names[i]) == i:
            for move in moves_in(part):
                after = Sum(*parts[:i], move, *parts[i + 1 :])
                if (known := name(after) if name else after) not in seen:
                    seen.add(known)
                    yield after
