"""Answers from a law that automata have proved from the rule."""

import contextlib
import dataclasses
import itertools
import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from winlose._automata.induction import Breach, Induction
from winlose._automata.law import Law, Row
from winlose._automata.logic import NotAutomatic
from winlose._automata.rule import LinearRule, read
from winlose._compile import unbounded
from winlose._compile.ir import Program
from winlose._compile.labels import Kinds
from winlose._compile.values import Unsupported
from winlose._model.deadline import Deadline
from winlose._model.errors import LimitError
from winlose._model.limit import Limit, exactly, in_words
from winlose._model.position import Position
from winlose._model.question import GRUNDY, WINS, Question
from winlose._model.table import IMPOSSIBLE, Table
from winlose._rule.rule import Rule

from .batch import Batch
from .job import Job
from .kept import Kept
from .laws import Laws
from .method import Method
from .native import Native
from .stops import Declined, Unsuited, call_core

#: A position is vast if the box between it and the origin has more cells than 2 to this power.
_VAST_BITS = 27
#: And more than this for each cell that is asked about.
_SPARSE = 64
#: A coordinate below the first may be fenced in, and one below the second may be fixed.
_SMALL, _SETTING = 64, 4096
_CHUNK = 1 << 16
_NO_LAW = "no law has been proved for so large a position"


def is_vast(coordinates: Iterable[object], cells: int = 1) -> bool:
    """Whether a table that reached it would be huge, and far larger than the question."""
    bits = sum(math.log2(x + 1) for x in coordinates if type(x) is int and x > 0)
    return bits > max(_VAST_BITS, math.log2(_SPARSE * cells))


def likeness(coordinates: Iterable[object]) -> tuple[object, ...]:
    """Equal for positions whose law would be sought in the same way."""
    return tuple(min(x, _SETTING) + (x >= 2**62) if type(x) is int else None for x in coordinates)


def _fences(rows: Sequence[Row]) -> Iterator[Limit]:
    """Limits that positions like these keep to. Within them a law may be far simpler."""
    for axis, column in enumerate(zip(*rows, strict=True)):
        low, high = min(column), max(column)
        yield from [Limit(axis, 1)] * (low >= 1)
        if high < _SMALL:
            yield Limit(axis, high | 7, is_upper=True)
        if low == high < _SETTING:
            yield from exactly(axis, low)


@dataclasses.dataclass
class _Reading:
    kinds: Kinds
    rule: LinearRule
    laws: list[Law] = dataclasses.field(default_factory=list)


class ProvedLaw(Method):
    """It takes only vast positions, and only once `prove` has found their law."""

    name, cost = "law", 20
    title = "a law proved by automata"

    def __init__(self, rule: Rule, kept: Kept, native: Native) -> None:
        super().__init__(rule, kept)
        self._native, self._words = native, ""

    @property
    def _readings(self) -> dict[int, _Reading | None]:
        """By the number of coordinates."""
        readings: dict[int, _Reading | None] = self.kept.others.setdefault(self.name, {})
        return readings

    def may_prove(self, question: Question, position: Position) -> bool:
        options, coordinates = self.rule.options, self.rule.signature.coordinates(position)
        is_allowed = options.theorem and options.compile is not False and not options.scoring
        if not (is_allowed and question.follows_from_grundy) or options.key:
            return False
        if len(coordinates) not in self._readings:
            self._readings[len(coordinates)] = self._read(position, len(coordinates))
        return self._readings[len(coordinates)] is not None

    def _read(self, position: Position, count: int) -> _Reading | None:
        rule, signature = self.rule, self.rule.signature
        # Most rules with vast positions are on bitboards, and need not be translated again.
        with contextlib.suppress(Declined):
            if not self._native.codes.for_integers(position).is_linear:
                return None
        kinds = Kinds.of_defaults(count, signature.completed((0,) * signature.required))
        programs: list[Program] = []

        def translated() -> list[Program]:
            programs[:] = [unbounded.of_game(rule.function, signature, rule.search_options, kinds)]
            return programs

        with contextlib.suppress(Unsupported, NotAutomatic):
            kinds.settled(translated)
            return _Reading(kinds, read(programs[0], kinds.shape()))
        return None

    def prove(self, question: Question, positions: Sequence[Position], seconds: float) -> bool:
        """Looks for a law of positions like these, for so long."""
        signature, question = self.rule.signature, GRUNDY if question is GRUNDY else WINS
        reading = self._readings.get(len(signature.coordinates(positions[0])))
        rows = [reading and reading.kinds.encoded(signature.coordinates(p)) for p in positions]
        if not reading or not (known := [row for row in rows if row]):
            return False
        limits = tuple(_fences([tuple(max(x, 0) for x in row) for row in known]))
        laws, names = Laws(self.rule, self.kept), signature.first_names(len(reading.kinds))
        names += ("a label",) * (reading.kinds.width - len(names))
        with contextlib.suppress(TimeoutError, Breach, NotAutomatic), Deadline(seconds).enforced():
            induction = Induction(reading.rule, self.rule.options.misere, names, limits, laws.run)
            reading.laws.append(laws.find(induction, question, reading.kinds))
            return True
        return False

    def _law_for(self, question: Question, positions: Sequence[Position]) -> tuple[Law, list[Row]]:
        signature = self.rule.signature
        reading = self._readings.get(len(signature.coordinates(positions[0])))
        if reading and reading.laws and question.follows_from_grundy:
            rows = list(map(signature.coordinates, positions))
            if reading.kinds.tagged or set(map(type, itertools.chain(*rows))) != {int}:
                rows = [reading.kinds.encoded(row) or (-1,) * reading.kinds.width for row in rows]
            columns = list(zip(*rows, strict=True))
            corners = [tuple(map(end, columns)) for end in (min, max)]
            for law in reading.laws:
                is_enough = question is not GRUNDY or law.question is GRUNDY
                if is_enough and all(map(law.covers, corners)):
                    scope = ", ".join(
                        in_words(law.limits, signature.first_names(len(reading.kinds)))
                    )
                    self._words = (
                        f"an automaton of {law.automaton.states} states that reads the coordinates "
                        f"in {law.numeration.name}{f', where {scope}' * bool(scope)}"
                    )
                    return law, rows
        raise Unsuited(_NO_LAW)

    def check(self, question: Question, position: Position) -> None:
        if self.name not in self.kept.others or not is_vast(
            self.rule.signature.coordinates(position)
        ):
            raise Unsuited(_NO_LAW)

    def describe(self) -> str:
        return (
            f"The answer comes from a law that was proved from the rule: {self._words}.\n"
            "With using(theorem=False) every answer comes from a search."
        )

    def ask(self, question: Question, position: Position, job: Job) -> int:
        self.check(question, position)
        law, rows = self._law_for(question, [position])
        return question.of_grundy(law.values(rows, lambda work: call_core(work, job))[0])

    def fill(self, batch: Batch, table: Table, job: Job) -> None:
        if self.name not in self.kept.others or not any(self._readings.values()):
            raise Unsuited(_NO_LAW)
        corners = batch.corners()
        if not is_vast(self.rule.signature.coordinates(corners[-1]), table.values.size):
            raise Unsuited(_NO_LAW)
        self._law_for(table.question, corners[-1:])
        positions = iter(batch)
        for first in range(0, table.values.size, _CHUNK):
            chunk = list(itertools.islice(positions, _CHUNK))
            is_possible = [not self.rule.fault(position) for position in chunk]
            cells = first + np.arange(len(chunk))
            for cell in cells[np.logical_not(is_possible)].tolist():
                table.put(cell, None, IMPOSSIBLE)
            if possible := list(itertools.compress(chunk, is_possible)):
                law, rows = self._law_for(table.question, possible)
                values = law.values(rows, lambda work: call_core(work, job))
                table.put_all(cells[is_possible], list(map(table.question.of_grundy, values)))
            job.cells_done = table.first + first
            job.report()

    def moves_to(
        self, position: Position, value: int, most: int | None, job: Job
    ) -> Iterator[Position]:
        self.check(WINS, position)
        law, [row] = self._law_for(GRUNDY if value else WINS, [position])
        reading = self._readings[len(self.rule.signature.coordinates(position))]
        assert reading
        moves = law.moves_to(row, value, lambda work: call_core(work, job))
        first = list(itertools.islice(moves, 1))
        if not first and not value and self.ask(WINS, position, job):
            raise Declined("the game is over")
        return self._distinct(itertools.chain(first, moves), reading.kinds, most)

    def _distinct(self, rows: Iterator[Row], kinds: Kinds, most: int | None) -> Iterator[Position]:
        seen: set[Row] = set()
        for row in itertools.filterfalse(seen.__contains__, rows):
            if most is not None and len(seen) > min(most, _CHUNK):
                raise LimitError(
                    "the winning moves are too many to list; best_move gives one of them"
                )
            seen.add(row)
            yield self.rule.signature.position(kinds.decoded(row))
