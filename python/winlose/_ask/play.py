"""Good moves, and lines of them."""

import contextlib
import math
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from winlose import _core
from winlose._methods.stops import Declined
from winlose._model.errors import LimitError
from winlose._model.line import Line, extend, finish
from winlose._model.move import Move
from winlose._model.position import Position, footprint
from winlose._model.question import BOUNDS, OUTCOME, PROGRESS, REMOTENESS, SCORE, THREAT
from winlose._model.text import brief, size

from .sums import Asker, undecided

#: The most memory that a list of moves, or a line of play, may take.
MAX_LISTING = 10**9
#: Stands for "no move", since None may be a position.
END = object()
_LINE = ("the line of play", "follow it a move at a time with best_move")
#: A position's place in a list, and its `Move` with a place in another.
_PLACE, _MOVE = 32, 80
#: Moves that are read for the name of one that a theorem gave: while none has a name, and in all.
_UNNAMED, _NAMED = 64, 100_000


class Bounds(NamedTuple):
    """The worst and the best outcome that what lies beyond the bound allows."""

    worst: int
    best: int


def sign(number: int) -> int:
    return (number > 0) - (number < 0)


def after(move: Move, value: int) -> int:
    """What a move is worth to its maker, given the score or the outcome where it leads."""
    return move.score + (value if move.again else -value)


class Player(Asker):
    @property
    def _room(self) -> int:
        return min(self.job.memory, MAX_LISTING)

    def bounds(self, position: Position) -> Bounds:
        """In a game without scores."""
        bits = self.answer(BOUNDS, position)
        if bits is None:
            return Bounds(-1, 1)
        return Bounds((bits & 3) - 1, (bits >> 2 & 3) - 1)

    def _bounds_after(self, move: Move) -> Bounds:
        """For the player who makes the move."""
        if not self.rule.options.scoring:
            worst, best = self.bounds(move.position)
            return Bounds(worst, best) if move.again else Bounds(-best, -worst)
        if (worth := self.worth(move)) is not None:
            return Bounds(sign(worth), sign(worth))
        # The bound may hide the size of a score, and not its sign.
        if (outcome := self.answer(OUTCOME, move.position)) is None:
            return Bounds(-1, 1)
        nearest = after(move, outcome)
        return Bounds(sign(nearest), 1) if nearest > move.score else Bounds(-1, sign(nearest))

    def value(self, position: Position) -> int | None:
        """What the mover plays for, the score or else the outcome. None if it is undecided."""
        return self.answer(SCORE if self.rule.options.scoring else OUTCOME, position)

    def worth(self, move: Move) -> int | None:
        """The `value` of the position before it, if the mover had no other move."""
        value = self.value(move.position)
        return None if value is None else after(move, value)

    def _may_circle(self, position: Position) -> bool:
        """Whether a loop was met, so that the first winning move may fail to make progress."""
        return bool((self.answer(PROGRESS, position) or 0) & 16)

    def winning_moves(self, position: Position) -> list[Position]:
        try:
            moves = self.known_winning_moves(position, self._room // 100)
        except Declined:
            moves = self._search_winning_moves(position)
        listed, taken = [], 0
        for move in moves:
            taken += _PLACE + footprint(move)
            self._check_room(taken, "the list of winning moves", "best_move gives one of them")
            self.job.report()
            listed.append(move)
        return listed

    def _search_winning_moves(self, position: Position) -> Iterator[Position]:
        if self.rule.is_beyond(position):
            raise undecided("the winning moves", position)
        # Several moves may lead to one position, with different scores or turns.
        won, name = set(), self.rule.key_of or (lambda to: to)
        doubtful: dict[Position, Position] = {}
        for move in self.full_moves(position):
            worst, best = self._bounds_after(move)
            if best == 1 and (key := name(move.position)) not in won:
                if worst == 1:
                    won.add(key)
                    doubtful.pop(key, None)
                    yield move.position
                else:
                    doubtful[key] = move.position
        for to in doubtful.values():
            raise undecided(f"whether the move to {brief(to)} wins", position)

    def best_move(self, position: Position, fastest: bool = False, *, named: bool) -> Move | None:
        """The first move that keeps the value and makes progress, unless the game is over."""
        if self.rule.options.scoring:
            return self._keeping(self._score(position, fastest), position)
        outcome, best = self.bounds(position)
        if outcome != best or (fastest and self.answer(REMOTENESS, position) is None):
            raise undecided("the best move", position)
        if outcome != 0 and (fastest or (outcome == 1 and self._may_circle(position))):
            return self._fastest_move(position, outcome)
        if outcome == 1:
            with contextlib.suppress(Declined):
                to = next(self.known_winning_moves(position, None))
                return self._named(position, to) if named else Move(to)
        move = None
        for move in self.full_moves(position):
            if outcome == -1 or self._bounds_after(move).worst == outcome:
                return move
        if move is not None:
            raise undecided("the best move", position)
        return None

    def _score(self, position: Position, fastest: bool) -> int:
        if fastest:
            raise ValueError(
                "fastest=True goes by remoteness, which is not defined in a game with "
                "scoring=True; leave it out, as the best move keeps the score"
            )
        if (score := self.answer(SCORE, position)) is None:
            raise undecided("the best move", position)
        return score

    def _keeping(self, score: int, position: Position) -> Move | None:
        move = None
        for move in self.full_moves(position):
            if self.worth(move) == score:
                return move
        if move is not None:
            raise undecided("the best move", position)
        return None

    def _named(self, position: Position, to: Position) -> Move:
        """A period gives only the position, from which the moves may be too many to read."""
        has_names = False
        moves = () if self.rule.declared.recipe else self.rule.full_moves(position)
        for number, move in enumerate(islice(moves, _NAMED)):
            if move.position == to:
                return move
            has_names |= move.name is not None
            if number > _UNNAMED and not has_names:
                break
        return Move(to)

    def _fastest_move(self, position: Position, outcome: int) -> Move | None:
        best, least = None, math.inf
        for move in self.full_moves(position):
            threat = self._threat(move, outcome)
            if threat < least:
                best, least = move, threat
            if least == _core.LOST_NOW:
                break
        return best

    def _threat(self, first: Move, outcome: int) -> float:
        """As `THREAT`, the most that the opponent may have after this move.

        After an extra turn that is the opposite of the least that the mover may have. The core
        tells that only where the bound hides nothing, so elsewhere the turns are followed here.
        """
        least, plies, seen, name = math.inf, 0, set(), self.rule.namer() if first.again else id
        level: Iterable[Move] = [first]
        while level:
            further: list[Move] = []
            for move in level:
                to = move.position
                if not move.again or self.answer(REMOTENESS, to) is not None:
                    threat = (self.answer(THREAT, to) or 0) * (-1 if move.again else 1)
                    least = min(least, threat - sign(threat) * plies)
                elif self.bounds(to).worst == outcome and name(to) not in seen:
                    seen.add(name(to))
                    further += self.full_moves(to)
            level, plies = further, plies + 1
            # A loser wants the longest way to each position, and has no loop of turns to go round.
            if outcome == -1:
                seen.clear()
        return least

    def line(self, position: Position, fastest: bool = False) -> Line:
        line, taken = Line([position]), _PLACE + footprint(position)
        play_out = self._for_score if self.rule.options.scoring else self._for_outcome
        for move in play_out(line, fastest):
            taken += _PLACE + _MOVE + footprint(move.position)
            self._check_room(taken, *_LINE)
            self.job.report()
            extend(line, move)
        return line

    def _for_outcome(self, line: Line, fastest: bool) -> Iterator[Move]:
        """The next move, each time that the line has grown by the last."""
        drawn = self.bounds(line[0]).best == 0
        seen, key_of = set(), self.rule.namer()
        while True:
            if drawn:
                if (key := key_of(line[-1])) in seen:
                    return
                seen.add(key)
            if not fastest:
                self._check_room(50 * self.line_size(line[-1]), *_LINE)
            if (move := self.best_move(line[-1], fastest, named=True)) is None:
                return
            yield move

    def _for_score(self, line: Line, fastest: bool) -> Iterator[Move]:
        score = self._score(line[0], fastest)
        while (move := self._keeping(score, line[-1])) is not None:
            yield move
            score = score - move.score if move.again else move.score - score
        finish(line, score)

    def _check_room(self, needed: int, what: str, instead: str) -> None:
        if needed > self._room:
            raise LimitError(
                f"{what} is too long to list: it needs more than the limit of {size(self._room)} "
                f"(the memory budget, and at most {size(MAX_LISTING)}); {instead}"
            )
