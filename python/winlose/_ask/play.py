"""Good moves, and lines of them."""

import contextlib
import math
from collections.abc import Iterator
from typing import NamedTuple

from winlose import _core
from winlose._methods.stops import Declined
from winlose._model.errors import LimitError
from winlose._model.position import Position, footprint
from winlose._model.question import BOUNDS, PROGRESS, REMOTENESS, THREAT
from winlose._model.text import brief, size

from .sums import Asker, undecided

#: The most memory that a list of moves, or a line of play, may take.
MAX_LISTING = 10**9
#: Stands for "no move", since None may be a position.
END = object()
_LINE = ("the line of play", "follow it a move at a time with best_move")


class Bounds(NamedTuple):
    """The worst and the best outcome that what lies beyond the bound allows."""

    worst: int
    best: int


class Player(Asker):
    @property
    def _room(self) -> int:
        return min(self.job.memory, MAX_LISTING)

    def bounds(self, position: Position) -> Bounds:
        bits = self.answer(BOUNDS, position)
        if bits is None:
            return Bounds(-1, 1)
        return Bounds((bits & 3) - 1, (bits >> 2 & 3) - 1)

    def _may_circle(self, position: Position) -> bool:
        """Whether a loop was met, so that the first winning move may fail to make progress."""
        return bool((self.answer(PROGRESS, position) or 0) & 16)

    def winning_moves(self, position: Position) -> list[Position]:
        try:
            moves = self.known_winning_moves(position, self._room // 100)
        except Declined:
            moves = self._search_winning_moves(position)
        return self._listed(moves, "the list of winning moves", "best_move gives one of them")

    def _search_winning_moves(self, position: Position) -> Iterator[Position]:
        if self.rule.is_beyond(position):
            raise undecided("the winning moves", position)
        for move in self.moves(position):
            worst, best = self.bounds(move)
            if best == -1:
                yield move
            elif worst == -1:
                raise undecided(f"whether the move to {brief(move)} wins", position)

    def best_move(self, position: Position, fastest: bool = False) -> Position:
        """The first move that keeps the outcome and makes progress, or `END`."""
        outcome, best = self.bounds(position)
        if outcome != best or (fastest and self.answer(REMOTENESS, position) is None):
            raise undecided("the best move", position)
        if outcome != 0 and (fastest or (outcome == 1 and self._may_circle(position))):
            return self._fastest_move(position)
        if outcome == 1:
            with contextlib.suppress(Declined):
                return next(self.known_winning_moves(position, None))
        move = END
        for move in self.moves(position):
            if outcome == -1 or self.bounds(move).best == -outcome:
                return move
        if move is not END:
            raise undecided("the best move", position)
        return END

    def _fastest_move(self, position: Position) -> Position:
        best, least = END, math.inf
        for move in self.moves(position):
            threat = self.answer(THREAT, move) or 0
            if threat < least:
                best, least = move, threat
            if least == _core.LOST_NOW:
                break
        return best

    def line(self, position: Position, fastest: bool = False) -> list[Position]:
        return self._listed(self._play_out(position, fastest), *_LINE)

    def _play_out(self, position: Position, fastest: bool) -> Iterator[Position]:
        drawn = self.bounds(position).best == 0
        seen, key_of = set(), self.rule.namer()
        while position is not END:
            yield position
            if drawn:
                if (key := key_of(position)) in seen:
                    return
                seen.add(key)
            if not fastest:
                self._check_room(50 * self.line_size(position), *_LINE)
            position = self.best_move(position, fastest)

    def _listed(self, positions: Iterator[Position], what: str, instead: str) -> list[Position]:
        listed, taken = [], 0
        for position in positions:
            taken += 32 + footprint(position)
            self._check_room(taken, what, instead)
            self.job.report()
            listed.append(position)
        return listed

    def _check_room(self, needed: int, what: str, instead: str) -> None:
        if needed > self._room:
            raise LimitError(
                f"{what} is too long to list: it needs more than the limit of {size(self._room)} "
                f"(the memory budget, and at most {size(MAX_LISTING)}); {instead}"
            )
