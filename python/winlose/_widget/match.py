"""One game between the user and the solver: whose turn it is, and how it has gone."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice
from typing import Generic, TypeVar

from winlose._ask.solver import Solver
from winlose._model.deadline import Deadline
from winlose._model.position import Position
from winlose._rule.exact import exact

from .opponent import Advice, Opponent, explain

#: The positions of the game.
P = TypeVar("P", bound=Position)
#: Moves that are read at once. The rest wait until a page or a typed move needs them.
_READ_AHEAD = 10_000
_SECONDS_AHEAD = 0.3
_SECONDS_TO_FIND = 2
#: For a page of moves, or a board. Longer than this, and the user's function is taken to be stuck.
SECONDS_TO_READ = 10.0


def index_of(solver: Solver, wanted: Position, positions: Sequence[Position]) -> int | None:
    """Under the option `key` they may be arrays, whose == gives no answer."""
    if solver.rule.key_of:
        wanted, positions = exact(wanted), list(map(exact, positions))
    return positions.index(wanted) if wanted in positions else None


class Moves:
    """The moves from one position, read only as far as needed."""

    def __init__(self, solver: Solver, position: Position) -> None:
        self.read: list[Position] = []
        self._solver = solver
        self.complete = False
        #: The rule's error, in words.
        self.fault = ""
        self._rest = (move for _ in [0] for move in solver.rule.every_move(position))
        self.read_to(1)
        self._read_for(_SECONDS_AHEAD, _READ_AHEAD)

    def read_to(self, count: int) -> None:
        try:
            with Deadline(SECONDS_TO_READ).enforced():
                for move in islice(self._rest, max(count - len(self.read), 0)):
                    self.read.append(move)
        except TimeoutError:
            self.fault = f"it did not finish listing its moves in {SECONDS_TO_READ:g} seconds"
        except Exception as error:
            self.fault = explain(error)
        self.complete |= len(self.read) < count

    def find(self, wanted: Position) -> int | None:
        """The index of a move, if a short search comes to it."""
        self._read_for(_SECONDS_TO_FIND, 20 * _READ_AHEAD)
        return index_of(self._solver, wanted, self.read)

    def _read_for(self, seconds: float, most: int) -> None:
        deadline = Deadline(seconds)
        while not self.complete and len(self.read) < most and deadline.left > 0:
            self.read_to(len(self.read) + 100)


class Match(Generic[P]):
    def __init__(self, solver: Solver, start: P) -> None:
        self.solver = solver
        self.opponent = Opponent(solver)
        self.user_starts = True
        self._go_to([start])

    @property
    def position(self) -> P:
        return self.line[-1]

    @property
    def users_turn(self) -> bool:
        return self.user_moves_at(len(self.line) - 1)

    @property
    def is_on(self) -> bool:
        return bool(self.moves.read) and not self.moves.fault

    @property
    def can_undo(self) -> bool:
        return len(self.line) > (1 if self.user_starts else 2)

    def user_moves_at(self, ply: int) -> bool:
        return (ply % 2 == 0) == self.user_starts

    def play(self, move: P) -> None:
        self._go_to([*self.line, move])

    def advice(self) -> Advice:
        return self.opponent.advice(self.position, self.moves.read)

    def undo(self) -> None:
        """Takes back the user's last move, and the reply to it."""
        if self.can_undo:
            self._go_to(self.line[: -2 if self.users_turn else -1])

    def restart(self, user_starts: bool) -> None:
        self.user_starts = user_starts
        self._go_to(self.line[:1])

    def _go_to(self, line: list[P]) -> None:
        self.moves = Moves(self.solver, line[-1])
        self.line = line
