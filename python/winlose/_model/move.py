"""A move that says more than where it leads."""

from collections.abc import Callable
from typing import Any, final


@final
class Move:
    """A rule may yield it in place of a position.

    `score` goes to the mover, in a game with `scoring=True`. With `again` the same player moves
    next. `name` is what `play`, `line` and `tree` call the move.

    >>> @wl.game(scoring=True)
    ... def ends(row):
    ...     if row:
    ...         yield Move(row[1:], score=row[0], name="left")
    ...         yield Move(row[:-1], score=row[-1], name="right")
    >>> ends.line((4, 5, 1, 3)).moves[0]
    Move((4, 5, 1), score=3, name='right')
    """

    __module__ = "winlose"
    # A rule makes one for every move, so it is as plain as can be. The reader checks the fields.
    __slots__ = ("again", "name", "position", "score")
    __match_args__ = ("position", "score", "again", "name")

    def __init__(self, position: Any, score: int = 0, again: bool = False, name: Any = None):
        self.position = position
        self.score = score
        self.again = again
        self.name = name

    def __eq__(self, other: object) -> bool:
        return _fields(self) == _fields(other) if type(other) is Move else NotImplemented

    def __hash__(self) -> int:
        return hash((self.position, self.score, self.again))

    def __repr__(self) -> str:
        return spelled(self, repr)

    def __reduce__(self) -> tuple[type["Move"], tuple[Any, ...]]:
        return Move, _fields(self)


def _fields(move: Move) -> tuple[Any, ...]:
    return move.position, move.score, move.again, move.name


def spelled(move: Move, show: Callable[[object], str]) -> str:
    """As source, without the fields that are left as they were."""
    words = [show(move.position)]
    if type(move.score) is not int or move.score:
        words.append(f"score={show(move.score)}")
    if move.again is not False:
        words.append(f"again={show(move.again)}")
    if move.name is not None:
        words.append(f"name={show(move.name)}")
    return f"Move({', '.join(words)})"


def target(move: Any) -> Any:
    """Where a move leads, be it a `Move` or just a position."""
    return move.position if type(move) is Move else move


def retargeted(change: Callable[[Any], Any], move: Any) -> Any:
    """The same kind of move, to what `change` makes of its position."""
    if type(move) is not Move:
        return change(move)
    return Move(change(move.position), move.score, move.again, move.name)
