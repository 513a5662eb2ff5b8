"""Whole positions as one axis of a table."""

from collections.abc import Iterable, Iterator, Sequence, Sized
from itertools import islice
from typing import Any, final

import numpy as np

from .errors import LimitError
from .sum import Sum
from .text import brief

#: Positions that are taken from an iterator, which may have no end.
_MOST_DRAWN = 2_000_000


@final
class Each:
    """Stands alone for the position in a question, and is one axis of whole positions of any kind.

    With the option `start`, they are that function's parameters.

    >>> from winlose.games import euclid
    >>> euclid.wins(Each([(25, 7), (11, 7), Sum((2, 1), (2, 1))]))
    array([ True, False, False])
    """

    __module__ = "winlose"
    __slots__ = ("_positions",)

    def __init__(self, positions: Iterable[Any]) -> None:
        if isinstance(positions, str | bytes | Sum) or not np.iterable(positions):
            raise TypeError(
                f"Each takes several positions, such as a list of them, not {brief(positions)}"
            )
        self._positions: Sequence[Any]
        if isinstance(positions, range):
            self._positions = positions
        elif isinstance(positions, Sized):
            self._positions = list(positions)
        else:
            self._positions = list(islice(positions, _MOST_DRAWN + 1))
            if len(self._positions) > _MOST_DRAWN:
                raise LimitError(
                    f"Each takes at most {_MOST_DRAWN:,} positions from an iterator; "
                    "if this one has an end, give it as list(...)"
                )

    def __iter__(self) -> Iterator[Any]:
        return iter(self._positions)

    def __len__(self) -> int:
        return len(self._positions)

    def __repr__(self) -> str:
        return f"Each({brief(self._positions)})"

    def __reduce__(self) -> tuple[type["Each"], tuple[Sequence[Any]]]:
        return Each, (self._positions,)


def positions_in(each: Each) -> Sequence[Any]:
    return each._positions
