"""Answers for many heaps from the Grundy values of single ones."""

import dataclasses
import functools
import itertools
import math
import operator
from collections.abc import Callable, Iterator
from typing import Any, Protocol

from winlose._compile.locality import Row, shape_of_moves
from winlose._model.errors import LimitError
from winlose._model.position import Position
from winlose._model.question import GRUNDY, Question
from winlose._model.sum import Sum, parts_of
from winlose._model.table import Table
from winlose._rule.options import Function
from winlose._rule.rule import Rule

from .batch import Batch, Listed
from .job import Job, Route
from .kept import Kept
from .method import Method
from .stops import Declined, Unsuited

#: Heaps that allow fewer positions than 2 to this power are left to a search.
_LARGE_BITS = 22


class Answering(Protocol):
    """The methods of the game on one heap."""

    rule: Rule

    def ask(self, question: Question, position: Position, job: Job) -> int | None: ...
    def fill(self, batch: Batch, table: Table, job: Job) -> None: ...
    def explain(self, route: Route) -> str: ...
    def moves_to(
        self, position: Position, value: int, most: int | None, job: Job
    ) -> Iterator[Position]: ...


def _on_one_heap(rule: Function, is_bare: bool) -> Function:
    def heap(n: int) -> Iterator[object]:
        if n < 0:
            raise ValueError("a heap is negative")
        # The rule may state the loss at an empty heap, in place of having no move.
        if n:
            for move in rule((n,)) if is_bare else rule(n):
                yield move[0] if len(move) == 1 else Sum(*move)

    return heap


@dataclasses.dataclass
class _Split:
    shape: Row
    one: Answering
    values: dict[int, int] = dataclasses.field(default_factory=dict)
    words: str = ""


class HeapSum(Method):
    name, cost = "heaps", 30
    title = "a sum of single heaps"

    def __init__(self, rule: Rule, kept: Kept, methods_for: Callable[[Rule], Answering]) -> None:
        super().__init__(rule, kept)
        self._methods_for = methods_for

    def _heaps(self, position: Any) -> tuple[int, ...]:
        if type(position) is not tuple or len(position) < 2 or set(map(type, position)) != {int}:
            raise Unsuited("the position is not several heaps")
        bits = itertools.accumulate(math.log2(heap + 1) for heap in position)
        if min(position) < 0 or all(so_far < _LARGE_BITS for so_far in bits):
            raise Unsuited("a search costs little")
        return position

    @property
    def _split(self) -> _Split:
        if self.name not in self.kept.others:
            self.kept.others[self.name] = self._read()
        if (split := self.kept.others[self.name]) is None:
            raise Unsuited("each move was not proved to change one heap, by that heap alone")
        assert isinstance(split, _Split)
        return split

    def _read(self) -> _Split | None:
        rule, signature = self.rule, self.rule.signature
        shape = shape_of_moves(rule.function, signature.rest or signature.names[0])
        if shape is None or list(rule.moves((0,))):
            return None
        changes = {"valid": None, "start": None, "key": None, "board": None, "compile": None}
        options = dataclasses.replace(rule.options, **changes)  # type: ignore[arg-type]
        one = Rule(_on_one_heap(rule.function, signature.bare), options, is_watched=False)
        return _Split(shape, self._methods_for(one))

    def check(self, question: Question, position: Position) -> None:
        self._heaps(position)
        self._split  # noqa: B018
        if not self.rule.options.theorem or self.rule.options.compile is False:
            raise Unsuited("only a search was asked for")
        self.require_declared_moves()
        self.require_normal_play(question, knows_grundy=True)

    def describe(self) -> str:
        return (
            "Each move is proved to change one heap, by that heap alone, so the answer comes from "
            f"the xor of the heaps' Grundy values. For those:\n{self._split.words}"
        )

    def _values(self, heaps: tuple[int, ...], job: Job) -> list[int]:
        split = self._split
        if new := sorted(set(heaps).difference(split.values)):
            own = Job(split.one.rule, GRUNDY, None)
            try:
                split.values |= zip(new, self._solve(new, own), strict=True)
            except (ValueError, LimitError) as error:
                # Play on one heap may loop, or leave the natural numbers.
                raise Declined(f"a single heap was not solved: {error}") from None
            finally:
                own.close()
            split.words = split.one.explain(own.route).partition("\nPassed over")[0]
        return list(map(split.values.__getitem__, heaps))

    def _solve(self, heaps: list[int], job: Job) -> list[int]:
        one = self._split.one
        if heaps[-1] >> 62:
            return [one.ask(GRUNDY, heap, job) or 0 for heap in heaps]
        table = job.new_table(GRUNDY, (len(heaps),), masked=False)
        one.fill(Listed(heaps), table, job)
        return list(table.values.tolist())

    def ask(self, question: Question, position: Position, job: Job) -> int:
        self.check(question, position)
        values = self._values(self._heaps(position), job)
        return question.of_grundy(functools.reduce(operator.xor, values))

    def fill(self, batch: Batch, table: Table, job: Job) -> None:
        if table.values.size > 4096:
            raise Unsuited("a whole table costs less")
        for position in batch:
            self.check(table.question, position)
        super().fill(batch, table, job)

    def moves_to(
        self, position: Position, value: int, most: int | None, job: Job
    ) -> Iterator[Position]:
        self.check(GRUNDY, position)
        heaps = self._heaps(position)
        values = self._values(heaps, job)
        return self._moves(heaps, values, functools.reduce(operator.xor, values, value), most, job)

    def _moves(
        self, heaps: tuple[int, ...], values: list[int], change: int, most: int | None, job: Job
    ) -> Iterator[Position]:
        split, barren, seen = self._split, set[int](), set[Position]()
        for place, heap in enumerate(heaps if change else ()):
            if heap not in barren:
                barren.add(heap)
                job.step()
                for move in self._moves_in(heap, values[place] ^ change, most, job):
                    barren.discard(heap)
                    if (to := split.shape.rebuilt(heaps, place, parts_of(move))) not in seen:  # type: ignore[arg-type]
                        seen.add(to)
                        yield to

    def _moves_in(self, heap: int, value: int, most: int | None, job: Job) -> Iterator[Position]:
        one = self._split.one
        own = Job(one.rule, GRUNDY, None)
        try:
            yield from one.moves_to(heap, value, most, own)
        except Declined:
            for move in one.rule.moves(heap):
                job.step()
                values = (one.ask(GRUNDY, part, own) or 0 for part in parts_of(move))
                if functools.reduce(operator.xor, values, 0) == value:
                    yield move
        finally:
            own.close()
