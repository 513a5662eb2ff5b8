"""Answers and good moves for one position, which may be a `Sum`."""

import contextlib
import sys
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from winlose import _core
from winlose._methods.engine import Engine
from winlose._methods.job import Job
from winlose._methods.stops import TimedSum, explain_stop
from winlose._model.errors import LimitError, Undecided
from winlose._model.sum import Sum
from winlose._model.text import brief, size

from .sums import ask_whole

#: The most memory that a list of moves, or a line of play, may take.
MAX_LISTING = 10**9
#: What it takes to remember a move, so as not to repeat it.
_MOVE_BYTES = 150
_LOST_NOW = -(2**30 - 1)
#: Stands for "no move", since None may be a position.
END = object()


class Outlook(NamedTuple):
    """The worst and the best outcome that what lies beyond the bound allows."""

    worst: int
    best: int
    #: A loop was met, so that the first winning move may lead round in circles.
    tangled: bool = False


def undecided(what: str, position: Any, can_mask: bool = True) -> Undecided:
    """`can_mask` says whether the question takes `masked=`."""
    mask = ", or ask for a table with masked=True to leave such cells out" if can_mask else ""
    return Undecided(
        f"{what} at {brief(position)} could be changed by positions beyond the bound; widen it "
        f"with game.using(bound=...){mask}"
    )


def next_positions(engine: Engine, position: Any) -> Iterator[Any]:
    if type(position) is not Sum:
        return engine.moves(position)
    return _moves_in_sum(engine.moves, position.parts)


def _moves_in_sum(
    moves_in: Callable[[Any], Iterator[Any]], parts: tuple[Any, ...]
) -> Iterator[Sum]:
    seen = set()
    for i, part in enumerate(parts):
        if parts.index(part) == i:
            for move in moves_in(part):
                after = Sum(*parts[:i], move, *parts[i + 1 :])
                if after not in seen:
                    seen.add(after)
                    yield after


def footprint(value: Any) -> int:
    inside = sum(map(footprint, value)) if isinstance(value, tuple | Sum) else 0
    return sys.getsizeof(value) + inside + (32 * len(value) if isinstance(value, frozenset) else 0)


class Player:
    """Puts questions to an engine on behalf of one job."""

    def __init__(self, engine: Engine, job: Job) -> None:
        self._engine = engine
        self._job = job
        self._room = min(job.memory, MAX_LISTING)

    def answer(self, question: str, position: Any) -> int | None:
        if type(position) is not Sum and not (question == "grundy" and self._engine.options.misere):
            with contextlib.suppress(TimedSum):
                return self._engine.ask(question, position, self._job)
        if self._engine.options.misere:
            raise explain_stop("misere", ([position], 1), self._job)
        if question in ("remoteness", "threat"):
            return ask_whole(self._engine, question, position, self._job)
        value = self._grundy_of_sum(position)
        if question == "grundy" or value is None:
            return value
        return 1 if value else 0 if question == "wins" else -1

    def _grundy_of_sum(self, position: Sum) -> int | None:
        total = 0
        for part in position:
            value = self._engine.ask("grundy", part, self._job)
            if value is None:
                return None
            total ^= value
        return total

    def outlook(self, position: Any) -> Outlook:
        if type(position) is Sum:
            outcome = self.answer("outcome", position)
            return Outlook(-1, 1) if outcome is None else Outlook(outcome, outcome)
        bits = self.answer("outlook", position) or 0
        return Outlook((bits & 3) - 1, (bits >> 2 & 3) - 1, bits >= 16)

    def moves(self, position: Any) -> Iterator[Any]:
        """The next positions, within the limit on their number."""
        for number, move in enumerate(next_positions(self._engine, position)):
            if number >= _core.MAX_MOVES:
                raise explain_stop("moves", ([position], 1), self._job)
            if number * _MOVE_BYTES > self._job.memory:
                raise explain_stop("memory", ([position], 1), self._job)
            self._job.step()
            yield move

    def winning_moves(self, position: Any) -> list[Any]:
        most = self._room // 100
        if type(position) is Sum:
            moves = self._winning_moves_in_sum(position, most)
        else:
            moves = self._engine.winning_moves(position, most, self._job)
        if moves is None:
            moves = self._search_winning_moves(position)
        return self._listed(moves, "the list of winning moves", "best_move gives one of them")

    def _winning_moves_in_sum(self, position: Sum, most: int | None) -> Iterator[Sum] | None:
        """A move wins if it changes its part's Grundy value by that of the whole."""
        total = self.answer("grundy", position)
        if not total:
            return None if total is None else iter(())

        def moves_in(part: Any) -> Iterator[Any]:
            target = total ^ (self.answer("grundy", part) or 0)
            known = self._engine.moves_to(part, target, most, self._job)
            return known or (move for move in self.moves(part) if self._has_value(move, target))

        return _moves_in_sum(moves_in, position.parts)

    def _has_value(self, position: Any, value: int) -> bool:
        found = self.answer("grundy", position)
        if found is None:
            raise undecided("the Grundy value", position, can_mask=False)
        return found == value

    def _search_winning_moves(self, position: Any) -> Iterator[Any]:
        if self.is_beyond(position):
            raise undecided("the winning moves", position, can_mask=False)
        for move in self.moves(position):
            worst, best, _ = self.outlook(move)
            if best == -1:
                yield move
            elif worst == -1:
                raise undecided(f"whether the move to {brief(move)} wins", position, can_mask=False)

    def is_beyond(self, position: Any) -> bool:
        return any(map(self._engine.is_beyond, position if type(position) is Sum else [position]))

    def best_move(self, position: Any, fastest: bool = False) -> Any:
        """The first move that keeps the outcome and makes progress, or `END`."""
        outcome, best, tangled = self.outlook(position)
        if outcome != best or (fastest and self.answer("remoteness", position) is None):
            raise undecided("the best move", position, can_mask=False)
        if outcome != 0 and (fastest or (tangled and outcome == 1)):
            return self._fastest_move(position)
        if outcome == 1 and type(position) is Sum:
            return next(self._winning_moves_in_sum(position, None) or iter(()))
        if outcome == 1:
            move = self._engine.winning_move(position, self._job)
            if move is not NotImplemented:
                return move
        move = END
        for move in self.moves(position):
            if outcome == -1 or self.outlook(move).best == -outcome:
                return move
        if move is not END:
            raise undecided("the best move", position, can_mask=False)
        return END

    def _fastest_move(self, position: Any) -> Any:
        best, least = END, float("inf")
        for move in self.moves(position):
            threat = self.answer("threat", move) or 0
            if threat < least:
                best, least = move, threat
            if least == _LOST_NOW:
                break
        return best

    def line(self, position: Any, fastest: bool = False) -> list[Any]:
        return self._listed(self._play_out(position, fastest), *_LINE)

    def _play_out(self, position: Any, fastest: bool) -> Iterator[Any]:
        drawn = self.outlook(position).best == 0
        seen = set()
        while position is not END:
            yield position
            if drawn:
                if position in seen:
                    return
                seen.add(position)
            if not fastest:
                parts = position if type(position) is Sum else [position]
                self._check_room(50 * max(map(self._engine.line_size, parts), default=0), *_LINE)
            position = self.best_move(position, fastest)

    def _listed(self, positions: Iterator[Any], what: str, instead: str) -> list[Any]:
        listed, taken = [], 0
        for position in positions:
            taken += footprint(position)
            self._check_room(taken, what, instead)
            self._job.report()
            listed.append(position)
        return listed

    def _check_room(self, needed: int, what: str, instead: str) -> None:
        if needed > self._room:
            raise LimitError(
                f"{what} is too long to list: it needs more than the limit of {size(self._room)} "
                f"(the memory budget, and at most {size(MAX_LISTING)}); {instead}"
            )


_LINE = ("the line of play", "follow it a move at a time with best_move")
