"""A rule's methods, and the one place that chooses among them."""

import contextlib
import functools
import itertools
import math
import operator
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from winlose import _core
from winlose._methods.batch import Batch
from winlose._methods.builtin import BuiltinSearch, BuiltinTheorem
from winlose._methods.cpython import CPython
from winlose._methods.exact_scores import ExactScores
from winlose._methods.heap_sum import HeapSum
from winlose._methods.job import Job, Route
from winlose._methods.kept import Kept
from winlose._methods.method import Method
from winlose._methods.native import Native
from winlose._methods.period import NOT_A_HEAP_GAME, HeapSequence
from winlose._methods.proved import ProvedLaw, is_vast, likeness
from winlose._methods.stops import Declined, Unsuited
from winlose._methods.theorem import FormulaTheorem
from winlose._methods.twin import Twin
from winlose._model.errors import LimitError
from winlose._model.period import Period
from winlose._model.position import Position
from winlose._model.question import GRUNDY, WINS, Question
from winlose._model.table import Table
from winlose._rule.rule import Rule

T = TypeVar("T")


class _Turn(NamedTuple):
    """An attempt to prove a law, for a vast question."""

    #: The seconds of search after which it comes, and those that it may take.
    patience: float
    seconds: float
    #: Among these a period is sought.
    heaps: int


#: The last follows a search that has failed.
_TURNS = (_Turn(0.05, 0.7, 2**18), _Turn(2, 3, 2**22), _Turn(math.inf, 10, 2**25))
_MANY_MOVES = 10**5


class _Interrupted(BaseException):
    """A search has had its turn."""


def _methods_for(rule: Rule, kept: Kept) -> Iterator[Method]:
    declared = rule.declared
    if declared.theorem:
        yield (FormulaTheorem if declared.formula else BuiltinTheorem)(rule, kept)
    if declared.core:
        yield BuiltinSearch(rule, kept)
        if declared.twin and not declared.twin_valid:
            yield Twin(rule, kept)
    else:
        yield (native := Native(rule, kept))
        if rule.signature.bare:
            yield HeapSequence(rule, kept, native)
        yield ProvedLaw(rule, kept, native)
        if rule.signature.bare or not rule.signature.names:
            yield HeapSum(rule, kept, Chooser)
    yield CPython(rule, kept)
    if rule.options.scoring:
        yield ExactScores(rule, kept)


class Chooser:
    """Puts each question to the cheapest method that takes it, and records why."""

    def __init__(self, rule: Rule) -> None:
        self.rule = rule
        self.kept = Kept()
        self.methods = sorted(_methods_for(rule, self.kept), key=lambda method: method.cost)
        self._law = next((m for m in self.methods if isinstance(m, ProvedLaw)), None)
        #: The only method that the core may use, if a test has forced one.
        self.forced_in_core: str | None = None
        self.is_forced = False

    def force(self, name: str, in_core: str | None = None) -> None:
        """For tests: leaves one method, so that what it declines raises `Declined`."""
        [method] = (method for method in self.methods if method.name == name)
        self.methods, self.forced_in_core, self.is_forced = [method], in_core, True
        self.kept.recall.close()

    def _first(self, work: Callable[[Method], T], route: Route) -> T:
        for method in self.methods:
            reason, is_suited = "", True
            try:
                return work(method)
            except Declined as declined:
                reason, is_suited = str(declined), not isinstance(declined, Unsuited)
            finally:
                if is_suited or self.is_forced:
                    route[method.name, not reason] = reason
        raise Declined(reason)

    def ask(self, question: Question, position: Position, job: Job) -> int | None:
        if not self.is_forced:
            known = self.kept.recall.find(question.in_core(self.rule.options.scoring), position)
            if known is not None:
                return known
        return self._in_turns(
            lambda method: method.ask(question, position, job), question, lambda: [position], job
        )

    def fill(self, batch: Batch, table: Table, job: Job) -> None:
        self._in_turns(
            lambda method: method.fill(batch, table, job),
            table.question,
            batch.corners,
            job,
            table.values.size,
        )

    def _in_turns(
        self,
        work: Callable[[Method], T],
        question: Question,
        corners: Callable[[], Sequence[Position]],
        job: Job,
        cells: int = 1,
    ) -> T:
        """As `_first`. If a vast question is slow, it looks for a law that would answer it."""
        if self._law is None or self.is_forced:
            return self._first(work, job.route)

        def is_untried(turn: _Turn) -> bool:
            return self._takes_turn(turn, question, corners()[-1], cells)

        def interrupt(turn: _Turn) -> None:
            if is_untried(turn):
                raise _Interrupted(turn)
            if later := _TURNS[_TURNS.index(turn) + 1 :]:
                job.alarm = later[0].patience, functools.partial(interrupt, later[0])

        route = dict(job.route)
        for turn in _TURNS:
            try:
                job.alarm = turn.patience, functools.partial(interrupt, turn)
                return self._first(work, job.route)
            except _Interrupted as interrupted:
                job.alarm = job.on_slow = None
                is_proved = self._prove(question, corners(), job, interrupted.args[0])
            except LimitError:
                job.alarm, last = None, _TURNS[-1]
                if not (
                    is_proved := is_untried(last) and self._prove(question, corners(), job, last)
                ):
                    raise
            finally:
                job.alarm = None
            job.route = dict(route)
            if is_proved:
                break
        return self._first(work, job.route)

    def _may_prove(self, question: Question, position: Position, cells: int = 1) -> bool:
        law, coordinates = self._law, self.rule.signature.coordinates(position)
        return bool(law and is_vast(coordinates, cells) and law.may_prove(question, position))

    def _takes_turn(
        self, turn: _Turn, question: Question, position: Position, cells: int = 1
    ) -> bool:
        """Each is taken once for positions that are alike."""
        if not self._may_prove(question, position, cells):
            return False
        tried = self.kept.others.setdefault("turns", set())
        key = turn, question is GRUNDY, likeness(self.rule.signature.coordinates(position))
        is_new = key not in tried
        tried.add(key)
        return is_new

    def _prove(
        self, question: Question, corners: Sequence[Position], job: Job, turn: _Turn
    ) -> bool:
        assert self._law
        periods = (method for method in self.methods if isinstance(method, HeapSequence))
        if any(method.prove(corners[-1], turn.heaps, job) for method in periods):
            return True
        return self._law.prove(question, corners, turn.seconds)

    def moves_to(
        self, position: Position, value: int, most: int | None, job: Job
    ) -> Iterator[Position]:
        """Raises `Declined` unless a method knows them without asking about every move."""
        route: Route = {}
        work = operator.methodcaller("moves_to", position, value, most, job)
        try:
            moves: Iterator[Position] = self._first(work, route)
        except Declined:
            if self.is_forced or not self._has_law(GRUNDY if value else WINS, position, job):
                raise
            moves = self._first(work, route := {})
        job.route |= route
        return moves

    def _has_law(self, question: Question, position: Position, job: Job) -> bool:
        """Whether one may have been proved by now. Too many moves are a reason to look for it."""
        if not self._may_prove(question, position):
            return False
        if list(itertools.islice(self.rule.moves(position), _MANY_MOVES, _MANY_MOVES + 1)):
            turn = _TURNS[-1]
            if self._takes_turn(turn, question, position):
                self._prove(question, [position], job, turn)
        self.ask(question, position, job)
        return True

    def losing(self, batch: Batch, job: Job) -> NDArray[np.int64]:
        """Raises `Declined` unless a method finds the losing cells without their table."""
        route: Route = {}
        cells = self._first(lambda method: method.losing(batch, job), route)
        job.route |= {step: words for step, words in route.items() if step[1]}
        return cells

    def line_size(self, position: Position) -> int:
        with contextlib.suppress(Declined):
            return self._first(lambda method: method.line_size(position), {})
        return 0

    def period(self, limit: int | None, job: Job) -> Period | None:
        for method in self.methods:
            if isinstance(method, HeapSequence):
                found = method.period(limit, job)
                job.route[method.name, True] = ""
                return found
        raise ValueError(f"{NOT_A_HEAP_GAME}, and this game is not one")

    def likely_route(self) -> Route:
        """The route that asking who wins a position of integers would take."""
        signature, route = self.rule.signature, Route()
        count = len(signature.names) + 2 if signature.rest else signature.required
        self._first(lambda method: method.check(WINS, signature.position((0,) * count)), route)
        if self.rule.options.compile and (Native.name, False) in route:
            del route[CPython.name, True]
            route[CPython.name, False] = "compile=True"
        return route

    def recalled_route(self, position: Position, is_compiled: bool) -> Route:
        """That of a question whose position was found solved."""
        route = Route()
        for method in self.methods:
            if isinstance(method, Native) and not is_compiled:
                try:
                    method.check(WINS, position)
                except Declined as declined:
                    route[method.name, False] = str(declined)
        route[Native.name if is_compiled else CPython.name, True] = ""
        route["kept", True] = "read from what an earlier question has solved"
        return route

    def explain(self, route: Route) -> str:
        """What ran, this side's methods before the core's, and then what did not, and why."""
        lines = [method.describe() for method in self.methods if (method.name, True) in route]
        lines += [_sentence(words) for (_, ran), words in route.items() if ran and words]
        titles = dict(_core.method_titles()) | {
            method.name: method.title for method in self.methods
        }
        declined = [f"  {titles[name]}: {why}" for (name, ran), why in route.items() if not ran]
        if not lines:
            lines = ["No method takes the question."]
        return "\n".join([*lines, *(["Passed over:", *declined] if declined else [])])


def _sentence(words: str) -> str:
    return words[0].upper() + words[1:].removesuffix(".") + "."
