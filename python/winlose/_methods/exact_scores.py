"""Scores that outgrow the core's words, by a plain search in Python's integers."""

import dataclasses
import math
from collections.abc import Hashable, Iterator

from winlose import _core
from winlose._core import Reason
from winlose._model.move import Move
from winlose._model.position import Position, footprint
from winlose._model.question import SCORE, WINS, Question
from winlose._rule.objects import is_mutable

from .job import Job
from .method import Method
from .stops import error_for

#: The least and the greatest score that the bound allows.
Span = tuple[float, float]
_UNKNOWN: Span = (-math.inf, math.inf)
#: An entry of the memo, and a suspended rule, beside their positions.
_ENTRY_BYTES, _FRAME_BYTES = 200, 2000


@dataclasses.dataclass
class _Frame:
    #: The move that led here.
    move: Move
    key: Hashable
    moves: Iterator[Move]
    best: Span | None = None

    def fold(self, move: Move, after: Span) -> None:
        low, high = after if move.again else (-after[1], -after[0])
        # An infinite end is a float, to which a huge integer cannot be added.
        low, high = (end if isinstance(end, float) else end + move.score for end in (low, high))
        best = self.best or (low, high)
        self.best = max(best[0], low), max(best[1], high)


class ExactScores(Method):
    name, cost = "exact", 100_000
    title = "a search in Python's integers"

    def check(self, question: Question, position: Position) -> None:
        """It takes every question about a scoring game."""

    def describe(self) -> str:
        return "The scores outgrow 60 bits, so a plain search adds them up in Python."

    def ask(self, question: Question, position: Position, job: Job) -> int | None:
        low, high = self._solve(self.rule.reader.admit(position), job)
        if question is WINS:
            low, high = low > 0, high > 0
        elif question is not SCORE:
            low, high = ((end > 0) - (end < 0) for end in (low, high))
        return int(low) if low == high else None

    def _solve(self, root: Position, job: Job) -> Span:
        rule = self.rule
        # An object may change between questions.
        solved: dict[Hashable, Span] = {}
        if not is_mutable(root):
            solved = self.kept.others.setdefault(self.name, solved)
        name, taken = rule.namer(), _ENTRY_BYTES * len(solved)
        line = [_Frame(Move(root), _UNKNOWN, iter([Move(root, again=True)]))]
        opened: set[Hashable] = set()

        def stop(reason: Reason, last: Position) -> Exception:
            positions = [*(frame.move.position for frame in line[1:]), last]
            return error_for(reason, positions, job, len(positions))

        while True:
            top = line[-1]
            job.step()
            if (move := next(top.moves, None)) is None:
                if top.best is None:
                    top.best = (rule.reader.last_score(top.move.position),) * 2
                if len(line) == 1:
                    return top.best
                solved[top.key] = top.best
                taken += _ENTRY_BYTES + footprint(top.key) + footprint(top.best)
                opened.remove(line.pop().key)
                line[-1].fold(top.move, top.best)
            elif (key := name(move.position)) in solved:
                top.fold(move, solved[key])
            elif key in opened:
                raise stop(Reason.SCORE_LOOP, move.position)
            elif rule.is_beyond(move.position):
                top.fold(move, _UNKNOWN)
            elif taken + _FRAME_BYTES * len(line) > job.bytes_left():
                solved.clear()
                raise stop(Reason.MEMORY, move.position)
            elif len(line) > _core.MAX_DEPTH:
                raise stop(Reason.DEPTH, move.position)
            else:
                opened.add(key)
                line.append(_Frame(move, key, rule.full_moves(move.position)))
