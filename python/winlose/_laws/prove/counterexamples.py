"""Running the real rule, under CPython, at the positions that a proof points to."""

import contextlib
import itertools
from collections.abc import Iterable, Iterator
from typing import Any

from winlose._compile.labels import Kinds
from winlose._methods.job import Job
from winlose._model.deadline import Deadline
from winlose._model.question import WINS
from winlose._model.sum import is_sum
from winlose._model.text import brief
from winlose._model.verdict import Verdict
from winlose._rule.options import Function
from winlose._rule.signature import call

from .statement import Coordinates, Statement

_MEMORY = 200_000_000
_SMALL_POSITIONS = 1000
#: Seconds for a look at one position and its moves.
_SECONDS = 1.0
#: The moves that one search may read. It is work that ends a search, so that a busy machine finds
#: what an idle one does. Its share of the timeout is for rules that are slow to move.
_SMALL_SEARCH, _LONG_SEARCH = 200_000, 1_000_000


class Refuted(Exception):
    """The argument is the verdict."""


@contextlib.contextmanager
def _within(clock: Deadline) -> Iterator[None]:
    """Gives up when time is over, even inside a user's loop that never yields."""
    with contextlib.suppress(TimeoutError), clock.enforced():
        yield


def _is_natural(at: Coordinates) -> bool:
    return not any(isinstance(x, int) and x < 0 for x in at)


class Refuter:
    """Coordinates are those of the statement. It raises `Refuted`."""

    def __init__(self, statement: Statement, kinds: Kinds, clock: Deadline) -> None:
        memory = min(statement.solver.rule.options.memory or _MEMORY, _MEMORY)
        self._solver = statement.solver.using(
            key=None, theorem=False, compile=False, threads=1, memory=memory, progress=False
        )
        self._rule, self._signature = self._solver.rule, self._solver.positions.signature
        self._statement, self._clock, self.kinds = statement, clock, kinds
        self._has_tried_small_positions = False

    def show(self, at: Coordinates) -> str:
        pairs = zip(self._statement.names[: self._statement.count], at, strict=False)
        return ", ".join(f"{name} = {brief(x)}" for name, x in pairs)

    @contextlib.contextmanager
    def _searching(self, clock: Deadline) -> Iterator[Job]:
        """An error only ends the search: it may lie at a position that the claim is not about."""
        with contextlib.suppress(Exception), clock.enforced(), self._solver.job() as job:
            yield job

    def _answer(self, at: Coordinates, job: Job) -> object:
        position, question = self._solver.positions.of_cell(at), self._statement.question
        if is_sum(position) or self._rule.fault(position):
            return None
        answer = self._solver.chooser.ask(question, position, job)
        return None if answer is None else question.scalar(answer)

    def _moves(self, at: Coordinates, clock: Deadline) -> Iterator[Any]:
        for move in self._rule.moves(self._rule.signature.position(at)):
            clock.check()
            yield move if is_sum(move) else self._rule.signature.coordinates(move)

    def _is_claimed_at(self, at: Coordinates) -> bool:
        """A claim that does arithmetic on a label is about the integers alone."""
        if not _is_natural(at):
            return False
        try:
            is_covered = self._statement.covers(at)
            return is_covered and (
                all(isinstance(x, int) for x in at) or self._statement.says(at) is not None
            )
        except TypeError:
            return False

    def is_possible(self, at: Coordinates) -> bool:
        with _within(self._clock):
            return not self._solver.positions.impossibility(self._statement.position(at))
        return False

    def has_position(self) -> bool:
        return any(map(self.is_possible, self._small_positions()))

    def _small_positions(self) -> list[Coordinates]:
        return self._statement.small_coordinates(self.kinds, _SMALL_POSITIONS)

    def _refuted(self, at: Coordinates, words: str) -> Refuted:
        return Refuted(Verdict("refuted", words, self._signature.position(at)))

    def _mistake(self, at: Coordinates, truth: object, how: str = "") -> Refuted:
        says = f"the claim says {self._statement.says(at)}, but {self._statement.question.name} is"
        return self._refuted(at, f"Refuted at {self.show(at)}: {says} {truth}{how}.")

    def by_law(self, at: Coordinates, value: int) -> Refuted:
        return self._mistake(at, self._statement.question.scalar(value), ", by a proved law")

    def _find_mistake(self, positions: Iterable[Coordinates], moves: int, clock: Deadline) -> None:
        found = None
        with self._searching(clock) as job:
            job.most_moves = moves
            for at in positions:
                clock.check()
                truth = self._answer(at, job) if self._is_claimed_at(at) else None
                if truth is not None and truth != self._statement.says(at):
                    found = self._mistake(at, truth)
                    break
        if found:
            raise found

    def try_small_positions(self) -> None:
        if not self._has_tried_small_positions:
            self._has_tried_small_positions = True
            clock = self._clock.part(max(self._clock.left / 20, _SECONDS))
            self._find_mistake(self._small_positions(), _SMALL_SEARCH, clock)

    def refute_near(self, at: Coordinates, has_no_draws: bool) -> None:
        """For a claim about every position, a step of whose proof fails at this one."""
        self.try_small_positions()
        clock = self._clock.part(self._clock.left / 2)
        near = itertools.chain([at], itertools.islice(self._moves(at, clock), _SMALL_SEARCH))
        self._find_mistake(near, _LONG_SEARCH, clock)
        is_of_winners = self._statement.question is WINS
        if is_of_winners and (words := self._contradiction(at, has_no_draws)):
            near_by = f"Refuted at or next to {self.show(at)}, which a short search did not settle"
            raise self._refuted(at, f"{near_by}: {words}.")

    def _contradiction(self, at: Coordinates, has_no_draws: bool) -> str | None:
        """Where solving is too slow: the claim cannot be right both there and one move away."""
        clock, says = self._clock.part(_SECONDS), self._statement.says
        with self._searching(clock) as job:
            if self._rule.fault(self._signature.position(at)):
                return None
            claimed, has_moves = says(at), False
            for move in self._moves(at, clock):
                has_moves = True
                wins = says(move) if _is_natural(move) else self._answer(move, job)
                if wins:
                    continue
                # Two positions that do not win may both be drawn.
                if claimed or wins is None or not has_no_draws:
                    return None
                after = brief(self._signature.position(move))
                both = f"the claim has it losing, and also {after}, one move away"
                return f"{both}. It is wrong about one of the two"
            if claimed and has_moves:
                every = "the claim has it winning, and also every position one move away"
                return f"{every}. It is wrong about one of them"
        return None

    def raise_any_error(self, at: Coordinates) -> None:
        """At a position's own coordinates."""
        clock, position = self._clock.part(_SECONDS), self._rule.signature.position(at)
        with _within(clock):
            if not self._rule.fault(position):
                if self._statement.is_whole:
                    self._statement.says(at)
                if not self._rule.is_beyond(position):
                    for _ in self._moves(at, clock):
                        pass

    def answer_of(self, strategy: Function, at: Coordinates) -> str:
        with _within(self._clock.part(_SECONDS)):
            return f"answers {brief(call('the strategy', strategy, at))}"
        return "is slow to answer"
