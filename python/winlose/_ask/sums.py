"""Questions about a position that may be a sum, put in terms of its parts."""

from collections.abc import Iterator
from typing import TypeVar

from winlose import _core
from winlose._core import Reason
from winlose._methods.job import Job
from winlose._methods.stops import Declined, TimedSum, error_for
from winlose._model.errors import Undecided
from winlose._model.move import Move
from winlose._model.position import Position
from winlose._model.question import GRUNDY, Question
from winlose._model.sum import is_sum, moves_in_sum, parts_of
from winlose._model.text import brief

from .chooser import Chooser
from .whole_sums import ask_whole

T = TypeVar("T")
#: What it takes to remember a move, so as not to repeat it.
_MOVE_BYTES = 150
#: So many are not worth working out the budget for.
_FEW_MOVES = 64


def undecided(what: str, position: Position, can_mask: bool = False) -> Undecided:
    """`can_mask` says whether the question takes `masked=`."""
    mask = ", or ask for a table with masked=True to leave such cells out" if can_mask else ""
    return Undecided(
        f"{what} at {brief(position)} could be changed by positions beyond the bound; widen it "
        f"with game.using(bound=...){mask}"
    )


class Asker:
    """Asks on behalf of one job."""

    def __init__(self, chooser: Chooser, job: Job) -> None:
        self._chooser, self.rule, self.job = chooser, chooser.rule, job

    def answer(self, question: Question, position: Position) -> int | None:
        """For a possible position, or None if it is undecided."""
        misere = self.rule.options.misere
        if not is_sum(position) and not (misere and question.needs_normal_play):
            try:
                return self._chooser.ask(question, position, self.job)
            except TimedSum:
                pass
        self.rule.refuse_sum(position)
        if misere:
            raise error_for(Reason.MISERE, [position], self.job)
        if not question.follows_from_grundy:
            return ask_whole(self._chooser, question, position, self.job)
        total = 0
        for part in parts_of(position):
            value = self._chooser.ask(GRUNDY, part, self.job)
            if value is None:
                return None
            total ^= value
        return question.of_grundy(total)

    def moves(self, position: Position) -> Iterator[Position]:
        """The next positions, within the limit on their number."""
        return self._limited(self.rule.moves(position), position)

    def full_moves(self, position: Position) -> Iterator[Move]:
        return self._limited(self.rule.full_moves(position), position)

    def every_move(self, position: Position) -> Iterator[Move]:
        return self._limited(self.rule.every_move(position), position)

    def _limited(self, moves: Iterator[T], position: Position) -> Iterator[T]:
        for number, move in enumerate(moves):
            if number >= _core.MAX_MOVES:
                raise error_for(Reason.MOVES, [position], self.job)
            if number > _FEW_MOVES and number * _MOVE_BYTES > self.job.memory:
                raise error_for(Reason.MEMORY, [position], self.job)
            self.job.step()
            yield move

    def known_winning_moves(self, position: Position, most: int | None) -> Iterator[Position]:
        """As `Method.moves_to` the value 0. Raises `Declined` if every move must be tried."""
        if self.rule.options.scoring:
            raise Declined("the game has scores")
        if not is_sum(position):
            return self._distinct(self._chooser.moves_to(position, 0, most, self.job))
        total = self.answer(GRUNDY, position)
        if total is None:
            raise Declined("a part is undecided")

        def moves_in(part: Position) -> Iterator[Position]:
            """A move wins if it changes its part's Grundy value by that of the whole."""
            target = total ^ self._grundy(part)
            try:
                return self._chooser.moves_to(part, target, most, self.job)
            except Declined:
                return (move for move in self.moves(part) if self._grundy(move) == target)

        return moves_in_sum(moves_in, position, self.rule.key_of) if total else iter(())

    def _distinct(self, moves: Iterator[Position]) -> Iterator[Position]:
        """A theorem knows nothing of the option `key`."""
        seen, key_of = set(), self.rule.key_of
        for move in moves:
            if key_of:
                if (key := key_of(move)) in seen:
                    continue
                seen.add(key)
            yield move

    def _grundy(self, position: Position) -> int:
        value = self.answer(GRUNDY, position)
        if value is None:
            raise undecided(GRUNDY.noun, position)
        return value

    def line_size(self, position: Position) -> int:
        return max(map(self._chooser.line_size, parts_of(position)), default=0)
