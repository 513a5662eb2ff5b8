"""Everything that stands behind one `Game`."""

import contextlib
import functools
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from winlose._methods.job import Job, Route
from winlose._model.deadline import was_interrupted
from winlose._model.outcome import Outcome
from winlose._model.position import Position
from winlose._model.question import OUTCOME, Question
from winlose._model.table import Table
from winlose._rule.rule import Rule
from winlose._rule.snapshot import Checks, Reads

from .answers import Answers
from .chooser import Chooser
from .losing import losing_cells
from .play import Player
from .positions import Positions
from .reach import reachable


def _nothing(question: str, coordinates: tuple[object, ...]) -> None:
    return None


class Solver:
    """A rule with its methods, and what they have solved for as long as the rule stays the same."""

    def __init__(self, rule: Rule) -> None:
        self.rule = rule
        self.positions = Positions(rule)
        self.chooser = Chooser(rule)
        #: The core's answer, given a question's name and coordinates, if that is solved and the
        #: rule is as it was. It is the whole cost of most questions in a loop.
        self.recall: Callable[[str, tuple[object, ...]], int | None] = _nothing
        self._checks: Checks | None = None
        self._route = Route()

    @property
    def route(self) -> Route:
        """That of the last question which reached a method."""
        if last := self.chooser.kept.recall.take_last():
            self._route = self.chooser.recalled_route(*last)
        return self._route

    def _set_route(self, route: Route) -> None:
        self.chooser.kept.recall.take_last()
        self._route = route

    def _recall_under(self, checks: Checks | None) -> None:
        self._checks, signature = checks, self.rule.signature
        if checks is None or self.positions.has_start or self.chooser.is_forced:
            self.recall = _nothing
        else:
            terms = *checks, signature.defaults, signature.required, signature.bare
            self.recall = functools.partial(self.chooser.kept.recall.answer, terms)

    def using(self, **options: object) -> "Solver":
        """One with these options changed, and nothing solved."""
        return Solver(Rule(self.rule.declared, self.rule.options.updated(options)))

    def clear(self) -> None:
        self.chooser.kept.clear()
        self.rule.watch.objects.forget()

    @contextlib.contextmanager
    def job(self, question: Question | None = None) -> Iterator[Job]:
        """Frames one question of the user's."""
        job, edits = self._begin(question)
        try:
            yield job
        finally:
            self._end(job, edits)

    def _begin(self, question: Question | None) -> tuple[Job, int]:
        if question:
            self.rule.require(question)
        job, watch = Job(self.rule, question, self.chooser.forced_in_core), self.rule.watch
        if watch.is_stale():
            self._set_route(Route())
            self._read_rule_afresh()
        return job, watch.edits

    def _end(self, job: Job, edits: int) -> None:
        watch = self.rule.watch
        job.close()
        if was_interrupted():
            self.clear()
        if job.route:
            self._set_route(job.route)
        # Compiled code changes nothing, so the next question will see any edit made meanwhile.
        if (watch.has_run and not watch.accept_own_changes()) or watch.edits != edits:
            watch.expire()
        if (checks := watch.checks()) is not self._checks:
            self._recall_under(checks)

    def _read_rule_afresh(self) -> None:
        self._recall_under(None)
        self.clear()
        self.rule.watch.start_afresh()
        for method in self.chooser.methods:
            method.forget_rule()

    @contextlib.contextmanager
    def player(self) -> Iterator[Player]:
        job, edits = self._begin(None)
        try:
            yield Player(self.chooser, job)
        finally:
            self._end(job, edits)

    def explain(self) -> str:
        with self.job():
            return self.chooser.explain(self.route or self.chooser.likely_route())

    def answer(self, question: Question, coords: Sequence[object], masked: bool) -> object:
        """As the user gets it."""
        # A `with` would take a tenth of the time of a quick question.
        job, edits = self._begin(question)
        try:
            return Answers(question, self.chooser, self.positions, job).to(coords, masked)
        finally:
            self._end(job, edits)

    def table(self, question: Question, coords: Sequence[object]) -> Table:
        """With a mask."""
        with self.job(question) as job:
            cells = self.positions.cells(coords)
            return Answers(question, self.chooser, self.positions, job).table(cells, masked=True)

    def losing(self, coords: Sequence[object]) -> NDArray[np.int64]:
        with self.job(OUTCOME) as job:
            return losing_cells(self.positions.cells(coords), self.chooser, self.positions, job)

    def reachable(self, position: Position) -> list[Position]:
        with self.player() as player:
            return reachable(player, position)

    def outcome(self, position: Position) -> Outcome | None:
        """Of a possible position, or None if it is undecided."""
        with self.player() as player:
            outcome = player.answer(OUTCOME, position)
        return None if outcome is None else Outcome(outcome)

    def best_move(self, position: Position, fastest: bool = False) -> Position | None:
        with self.player() as player:
            move = player.best_move(position, fastest, named=False)
        return None if move is None else move.position


class Facade(Reads):
    """The object that users hold in a solver's place."""

    def __init__(self, solver: Solver) -> None:
        self._solver, self.__doc__ = solver, solver.rule.doc

    def __winlose_reads__(self) -> Iterable[object]:
        rule = self._solver.rule
        return [*rule.user_functions, *vars(rule.options).values()]


def solver_of(game: Facade) -> Solver:
    return game._solver
