"""The solver as a player: its questions have time limits, and its failures are words."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple, TypeVar

from winlose._ask.play import Player, after, sign
from winlose._ask.solver import Solver
from winlose._display.labels import shorten
from winlose._model.deadline import Deadline
from winlose._model.errors import LimitError, Undecided
from winlose._model.move import Move
from winlose._model.position import Position

T = TypeVar("T")
#: What a move does for the player who makes it.
Mark = Literal["wins", "draws", "loses", "unknown"]

SECONDS_TO_MOVE = 10.0
SECONDS_TO_MARK = 3.0
_MARKS: dict[int, Mark] = {1: "wins", 0: "draws", -1: "loses"}
_PREFERENCE = ("wins", "unknown", "draws", "loses")


def mark_of(result: int | None) -> Mark:
    return "unknown" if result is None else _MARKS[sign(result)]


class Advice(NamedTuple):
    move: Move
    #: How the match then ends for the mover under best play: the final lead, or else the outcome.
    result: int | None
    #: Why the move is only a guess.
    doubt: str = ""


class Opponent:
    def __init__(self, solver: Solver) -> None:
        self._solver = solver

    def value(self, position: Position, seconds: float = SECONDS_TO_MOVE) -> int | None:
        """The score, or else the outcome."""
        return self._ask(lambda player: player.value(position), seconds)

    def advice(self, position: Position, moves: Sequence[Move], lead: int) -> Advice:
        """The best move, or failing that the most hopeful of `moves`. The mover leads by `lead`."""

        def best(player: Player) -> Advice:
            move = player.best_move(position, named=True)
            assert move is not None
            if not self._solver.rule.options.scoring:
                return Advice(move, player.bounds(position).best)
            return Advice(move, lead + (player.value(position) or 0))

        def hope(advice: Advice) -> tuple[int, int]:
            known = advice.move.score if advice.result is None else advice.result
            return -_PREFERENCE.index(mark_of(advice.result)), known

        try:
            return self._ask(best, SECONDS_TO_MOVE)
        except (Exception, KeyboardInterrupt) as error:
            doubt = explain(error)
        results, _ = self.results(moves, lead)
        return max((Advice(*pair, doubt) for pair in zip(moves, results, strict=True)), key=hope)

    def results(self, moves: Sequence[Move], lead: int) -> tuple[list[int | None], str]:
        """That of each move, as in `Advice`, and why the first unknown one is unknown."""
        deadline = Deadline(SECONDS_TO_MARK)
        results: list[int | None] = [None] * len(moves)
        doubts = []
        for i, move in enumerate(moves):
            try:
                if (left := deadline.left) <= 0:
                    raise TimeoutError
                # One hard move must not take the time of all the others.
                value = self.value(move.position, left / min(2, len(moves) - i))
                if value is None:
                    raise Undecided
                results[i] = lead + after(move, value)
            except Exception as error:
                doubts.append(explain(error))
            except KeyboardInterrupt as error:
                doubts.append(explain(error))
                break
        return results, doubts[0] if doubts else ""

    def winning_move(self, position: Position, to: Position) -> Move | None:
        """If it is among the winning moves, which a theorem finds without reading any."""
        if self._solver.rule.key_of or self._solver.rule.options.scoring:
            return None

        def find(player: Player) -> Move | None:
            if to not in player.winning_moves(position):
                return None
            # A move that wins by leading to a win is an extra turn.
            return Move(to, again=player.value(to) == 1)

        try:
            return self._ask(find, SECONDS_TO_MARK)
        except (LimitError, TimeoutError, Undecided):
            return None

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
