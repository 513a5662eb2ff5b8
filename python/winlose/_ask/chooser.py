"""A rule's methods, and the one place that chooses among them."""

import contextlib
from collections.abc import Callable, Iterator
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from winlose import _core
from winlose._methods.batch import Batch
from winlose._methods.builtin import BuiltinSearch, BuiltinTheorem
from winlose._methods.cpython import CPython
from winlose._methods.exact_scores import ExactScores
from winlose._methods.job import Job, Route
from winlose._methods.kept import Kept
from winlose._methods.method import Method
from winlose._methods.native import Native
from winlose._methods.period import NOT_A_HEAP_GAME, HeapSequence
from winlose._methods.stops import Declined, Unsuited
from winlose._methods.theorem import FormulaTheorem
from winlose._methods.twin import Twin
from winlose._model.period import Period
from winlose._model.position import Position
from winlose._model.question import WINS, Question
from winlose._model.table import Table
from winlose._rule.rule import Rule

T = TypeVar("T")


def _methods_for(rule: Rule, kept: Kept) -> Iterator[Method]:
    declared = rule.declared
    if declared.theorem:
        yield (FormulaTheorem if declared.formula else BuiltinTheorem)(rule, kept)
    if declared.core:
        yield BuiltinSearch(rule, kept)
        if declared.twin:
            yield Twin(rule, kept)
    else:
        yield (native := Native(rule, kept))
        if rule.signature.bare:
            yield HeapSequence(rule, kept, native)
    yield CPython(rule, kept)
    if rule.options.scoring:
        yield ExactScores(rule, kept)


class Chooser:
    """Puts each question to the cheapest method that takes it, and records why."""

    def __init__(self, rule: Rule) -> None:
        self.rule = rule
        self.kept = Kept()
        self.methods = sorted(_methods_for(rule, self.kept), key=lambda method: method.cost)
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
        return self._first(lambda method: method.ask(question, position, job), job.route)

    def fill(self, batch: Batch, table: Table, job: Job) -> None:
        self._first(lambda method: method.fill(batch, table, job), job.route)

    def moves_to(
        self, position: Position, value: int, most: int | None, job: Job
    ) -> Iterator[Position]:
        """Raises `Declined` unless a method knows them without asking about every move."""
        route: Route = {}
        moves = self._first(lambda method: method.moves_to(position, value, most, job), route)
        job.route |= route
        return moves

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
