"""One game between the user and the solver: whose turn it is, and how it has gone."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice
from typing import Generic, TypeVar

from winlose._ask.solver import Solver
from winlose._model.deadline import Deadline
from winlose._model.line import Line, movers
from winlose._model.move import Move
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


def _places(solver: Solver, wanted: Position, moves: Sequence[Move]) -> list[int]:
    """Of the moves to a position. Under `key` that may be an array, whose == gives no answer."""
    if solver.rule.key_of:
        wanted = exact(wanted)
        return [i for i, move in enumerate(moves) if exact(move.position) == wanted]
    return [i for i, move in enumerate(moves) if move.position == wanted]


def index_of(solver: Solver, wanted: Move, moves: Sequence[Move]) -> int | None:
    places, effects = _places(solver, wanted.position, moves), (wanted.score, wanted.again)
    return next((i for i in places if (moves[i].score, moves[i].again) == effects), None)


class Moves:
    """The moves from one position, read only as far as needed."""

    def __init__(self, solver: Solver, position: Position) -> None:
        self.read: list[Move] = []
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

    def find(self, wanted: Position) -> list[Move]:
        """The moves to a position that a short search comes to."""
        self._read_for(_SECONDS_TO_FIND, 20 * _READ_AHEAD)
        return [self.read[i] for i in _places(self._solver, wanted, self.read)]

    def _read_for(self, seconds: float, most: int) -> None:
        deadline = Deadline(seconds)
        while not self.complete and len(self.read) < most and deadline.left > 0:
            self.read_to(len(self.read) + 100)


class Match(Generic[P]):
    def __init__(self, solver: Solver, start: P) -> None:
        self.solver = solver
        self.opponent = Opponent(solver)
        self.user_starts = True
        self._start = start
        self._go_to([])

    @property
    def position(self) -> P:
        position: P = self.line[-1]
        return position

    @property
    def users_turn(self) -> bool:
        return self.user_moves_at(-1)

    @property
    def is_on(self) -> bool:
        return bool(self.moves.read) and not self.moves.fault

    @property
    def can_undo(self) -> bool:
        return any(map(self.user_moves_at, range(len(self.line.moves))))

    @property
    def totals(self) -> tuple[int, int]:
        """The user's and the solver's."""
        first, second = self.line.totals
        return (first, second) if self.user_starts else (second, first)

    @property
    def lead(self) -> int:
        """Of the player to move."""
        user, solver = self.totals
        return user - solver if self.users_turn else solver - user

    @property
    def is_repeating(self) -> bool:
        """Whether the same player has been to move at this position before."""
        line, who = self.line, self._movers
        earlier = [Move(line[ply]) for ply in range(len(line) - 1) if who[ply] == who[-1]]
        return bool(_places(self.solver, self.position, earlier))

    def user_moves_at(self, ply: int) -> bool:
        return (self._movers[ply] == 0) == self.user_starts

    def play(self, move: Move) -> None:
        self._go_to([*self.line.moves, move])

    def advice(self) -> Advice:
        return self.opponent.advice(self.position, self.moves.read, self.lead)

    def undo(self) -> None:
        """Takes back the user's last move, and the replies to it."""
        if self.can_undo:
            moves = self.line.moves
            self._go_to(moves[: max(filter(self.user_moves_at, range(len(moves))))])

    def restart(self, user_starts: bool) -> None:
        self.user_starts = user_starts
        self._go_to([])

    def _go_to(self, moves: list[Move]) -> None:
        line = Line([self._start, *(move.position for move in moves)], moves)
        self.moves = Moves(self.solver, line[-1])
        self.line, self._movers = line, list(movers(moves))
