"""The solver as a player: its questions have time limits, and its failures are words."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple, TypeVar

from winlose._ask.play import Player
from winlose._ask.solver import Solver
from winlose._display.labels import shorten
from winlose._model.deadline import Deadline
from winlose._model.errors import LimitError, Undecided
from winlose._model.position import Position
from winlose._model.question import OUTCOME

T = TypeVar("T")
#: What a move does for the player who makes it.
Mark = Literal["wins", "draws", "loses", "unknown"]

SECONDS_TO_MOVE = 10.0
SECONDS_TO_MARK = 3.0
_MARK_OF_NEXT: dict[int | None, Mark] = {-1: "wins", 0: "draws", 1: "loses", None: "unknown"}
_PREFERENCE = ("wins", "unknown", "draws", "loses")


class Advice(NamedTuple):
    move: Position
    mark: Mark
    #: Why the move is only a guess.
    doubt: str = ""


class Opponent:
    def __init__(self, solver: Solver) -> None:
        self._solver = solver

    def outcome(self, position: Position, seconds: float = SECONDS_TO_MOVE) -> int | None:
        return self._ask(lambda player: player.answer(OUTCOME, position), seconds)

    def advice(self, position: Position, moves: Sequence[Position]) -> Advice:
        """The best move, or failing that the most hopeful of `moves`."""

        def best(player: Player) -> Advice:
            move = player.best_move(position)
            return Advice(move, _MARK_OF_NEXT[-player.bounds(position).best])

        try:
            return self._ask(best, SECONDS_TO_MOVE)
        except (Exception, KeyboardInterrupt) as error:
            doubt = explain(error)
        marks, _ = self.marks(moves)
        move, mark = min(zip(moves, marks, strict=True), key=lambda m: _PREFERENCE.index(m[1]))
        return Advice(move, mark, doubt)

    def marks(self, moves: Sequence[Position]) -> tuple[list[Mark], str]:
        """A mark for each move, and why the first unknown one is unknown."""
        deadline = Deadline(SECONDS_TO_MARK)
        marks: list[Mark] = ["unknown"] * len(moves)
        doubts = []
        for i, move in enumerate(moves):
            try:
                if (left := deadline.left) <= 0:
                    raise TimeoutError
                # One hard move must not take the time of all the others.
                marks[i] = _MARK_OF_NEXT[self.outcome(move, left / min(2, len(moves) - i))]
                if marks[i] == "unknown":
                    raise Undecided
            except Exception as error:
                doubts.append(explain(error))
            except KeyboardInterrupt as error:
                doubts.append(explain(error))
                break
        return marks, doubts[0] if doubts else ""

    def wins_by(self, position: Position, move: Position) -> bool:
        """Whether this is among the winning moves, which a theorem finds without reading any."""
        if self._solver.rule.key_of:
            return False
        try:
            return move in self._ask(lambda p: p.winning_moves(position), SECONDS_TO_MARK)
        except (LimitError, TimeoutError, Undecided):
            return False

    def _ask(self, question: Callable[[Player], T], seconds: float) -> T:
        with Deadline(seconds).enforced(), self._solver.player() as player:
            return question(player)


def explain(error: BaseException) -> str:
    """A failure as a clause, with no full stop."""
    if isinstance(error, TimeoutError):
        return "it ran out of time"
    if isinstance(error, KeyboardInterrupt):
        return "the search was interrupted"
    if isinstance(error, Undecided):
        return "positions beyond the bound could change the answer"
    notes = [f"({note.removeprefix('winlose: ')})" for note in getattr(error, "__notes__", [])]
    kind = [] if isinstance(error, LimitError) else [f"{type(error).__name__}:"]
    return " ".join([*kind, shorten(str(error), 400).rstrip("."), *notes])
