"""Everything that stands behind one `Game`."""

import contextlib
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from winlose._methods.job import Job, Route
from winlose._model.deadline import was_interrupted
from winlose._model.outcome import Outcome
from winlose._model.position import Position
from winlose._model.question import OUTCOME, Question
from winlose._model.table import Table
from winlose._rule.rule import Rule
from winlose._rule.snapshot import Reads

from .answers import Answers
from .chooser import Chooser
from .losing import losing_cells
from .play import END, Player
from .positions import Positions


class Solver:
    """A rule with its methods, and what they have solved for as long as the rule stays the same."""

    def __init__(self, rule: Rule) -> None:
        self.rule = rule
        self.positions = Positions(rule)
        self.chooser = Chooser(rule)
        #: That of the last question which reached a method.
        self.route = Route()

    def using(self, **options: object) -> "Solver":
        """One with these options changed, and nothing solved."""
        return Solver(Rule(self.rule.declared, self.rule.options.updated(options)))

    def clear(self) -> None:
        self.chooser.kept.clear()
        self.rule.watch.objects.forget()

    @contextlib.contextmanager
    def job(self, question: Question | None = None) -> Iterator[Job]:
        """Frames one question of the user's."""
        job = Job(self.rule, question, self.chooser.forced_in_core)
        watch = self.rule.watch
        if watch.is_stale():
            self.route = Route()
            self._read_rule_afresh()
        edits = watch.edits
        try:
            yield job
        finally:
            job.close()
            if was_interrupted():
                self.clear()
            self.route = job.route or self.route
            # Compiled code changes nothing, so the next question will see any edit made meanwhile.
            if (watch.has_run and not watch.accept_own_changes()) or watch.edits != edits:
                watch.expire()

    def _read_rule_afresh(self) -> None:
        self.clear()
        self.rule.watch.start_afresh()
        for method in self.chooser.methods:
            method.forget_rule()

    @contextlib.contextmanager
    def player(self) -> Iterator[Player]:
        with self.job() as job:
            yield Player(self.chooser, job)

    def explain(self) -> str:
        with self.job():
            return self.chooser.explain(self.route or self.chooser.likely_route())

    def answer(self, question: Question, coords: Sequence[object], masked: bool) -> object:
        """As the user gets it."""
        with self.job(question) as job:
            return Answers(question, self.chooser, self.positions, job).to(coords, masked)

    def table(self, question: Question, coords: Sequence[object]) -> Table:
        """With a mask."""
        with self.job(question) as job:
            cells = self.positions.cells(coords)
            return Answers(question, self.chooser, self.positions, job).table(cells, masked=True)

    def losing(self, coords: Sequence[object]) -> NDArray[np.int64]:
        with self.job(OUTCOME) as job:
            return losing_cells(self.positions.cells(coords), self.chooser, self.positions, job)

    def outcome(self, position: Position) -> Outcome | None:
        """Of a possible position, or None if it is undecided."""
        with self.player() as player:
            outcome = player.answer(OUTCOME, position)
        return None if outcome is None else Outcome(outcome)

    def best_move(self, position: Position, fastest: bool = False) -> Position | None:
        with self.player() as player:
            move = player.best_move(position, fastest)
        return None if move is END else move


class Facade(Reads):
    """The object that users hold in a solver's place."""

    def __init__(self, solver: Solver) -> None:
        self._solver, self.__doc__ = solver, solver.rule.doc

    def __winlose_reads__(self) -> Iterable[object]:
        rule = self._solver.rule
        return [*rule.user_functions, *vars(rule.options).values()]


def solver_of(game: Facade) -> Solver:
    return game._solver
