"""A line of play, as users hold it."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from .move import Move


class Line(list[Any]):
    """A list of positions, with the moves between them. A notebook shows it as a strip."""

    def __init__(
        self, positions: Iterable[object] = (), moves: Iterable[Move] = (), last_score: int = 0
    ) -> None:
        super().__init__(positions)
        #: `moves[i]` leads from `self[i]` to `self[i + 1]`.
        self.moves = list(moves)
        #: What the rule gives to the mover at the last position.
        self._last_score = last_score
        self._draw: Callable[[Line], str] | None = None

    @property
    def totals(self) -> tuple[int, int]:
        """What the first and the second player collect along it."""
        totals, scores = [0, 0], [*(move.score for move in self.moves), self._last_score]
        for mover, score in zip(movers(self.moves), scores, strict=True):
            totals[mover] += score
        return totals[0], totals[1]

    def __reduce__(self) -> tuple[object, ...]:
        # The game may not pickle, and whoever loads the positions should not need it.
        return Line, (list(self), self.moves, self._last_score)

    def _repr_html_(self) -> str | None:
        return self._draw(self) if self._draw and self else None


def movers(moves: Iterable[Move]) -> Iterator[int]:
    """Who is to move before each move, and after the last: 0 for the first player, or 1."""
    mover = 0
    yield mover
    for move in moves:
        mover ^= not move.again
        yield mover


def extend(line: Line, move: Move) -> None:
    line.append(move.position)
    line.moves.append(move)


def cut(line: Line, length: int) -> None:
    """Leaves so many positions."""
    del line[length:], line.moves[length - 1 :]
    line._last_score = 0


def finish(line: Line, last_score: int) -> None:
    line._last_score = last_score
