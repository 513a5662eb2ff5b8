"""The result of a game."""

import enum
from typing import NoReturn


class Outcome(enum.IntEnum):
    """The result for the player to move. It has no truth value, as a loss would count as true.

    >>> from winlose.games import euclid
    >>> euclid.outcome(15, 24)
    winlose.LOSS
    >>> euclid.outcome(15, 24) == -1
    True
    """

    __module__ = "winlose"

    WIN = 1
    DRAW = 0
    LOSS = -1

    def __bool__(self) -> NoReturn:
        raise TypeError(
            "an Outcome is neither true nor false: compare it with wl.WIN, or ask game.wins(...)"
        )

    def __repr__(self) -> str:
        return f"winlose.{self.name}"

    def __str__(self) -> str:
        return self.name

    def __format__(self, spec: str) -> str:
        return format(int(self) if spec.endswith("d") else self.name, spec)


WIN = Outcome.WIN
DRAW = Outcome.DRAW
LOSS = Outcome.LOSS
