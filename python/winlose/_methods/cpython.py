"""The engine for a rule that CPython runs."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from winlose import _core
from winlose._model.cells import Box, Cells
from winlose._model.table import IMPOSSIBLE, Table
from winlose._rule.options import Function, Options
from winlose._rule.reader import Reader
from winlose._rule.signature import Signature
from winlose._rule.snapshot import Snapshot

from .engine import Engine
from .job import Job

SEARCH = (
    "A hashed depth-first search in Rust stops reading moves once a position is settled, solves "
    "loops by retrograde analysis and sums by Grundy values, and keeps what it has solved."
)


class InterpretedEngine(Engine):
    store: str | None = None

    def __init__(
        self, rule: Function, signature: Signature, options: Options, base: Engine | None = None
    ) -> None:
        """`base` is the built-in game whose positions these are, if any."""
        super().__init__(signature, options)
        self._reader = Reader(rule, signature, options)
        self._base = base
        self._snapshot: Snapshot | None = None

    def accept(self, position: Any) -> Any:
        return self._base.accept(position) if self._base else position

    def fault(self, position: Any) -> str | None:
        if self._base and (fault := self._base.fault(position)):
            return fault
        return None if self._reader.passes("valid", position) else "valid returns False for it"

    def is_beyond(self, position: Any) -> bool:
        return not self._reader.passes("bound", position)

    def moves(self, position: Any) -> Iterator[Any]:
        return self._reader.moves(position)

    def begin(self) -> None:
        if self._snapshot is None or not self._snapshot.is_current():
            self.clear()
            self._take_snapshot()

    def end(self) -> None:
        # A rule may fill a cache or count its calls, which changes none of its moves.
        if self._snapshot is not None and not self._snapshot.is_current():
            if self._snapshot.was_rebound_from_outside():
                self.clear()
            self._take_snapshot()

    def _take_snapshot(self) -> None:
        self._snapshot = Snapshot([self._reader.rule, self._reader.valid, self._reader.bound])

    def ask(self, question: str, position: Any, job: Job) -> int | None:
        reader, misere = self._reader, self.options.misere
        return self._run(
            lambda *core: _core.interpret(reader, question, misere, position, *core),
            job,
            0,
            self.store,
        )

    def _positions(self, cells: Cells) -> Iterator[Any]:
        if self._base or len(cells.values) < len(self.signature.names):
            return super()._positions(cells)
        return (cell[0] for cell in cells) if self.signature.bare else iter(cells)

    def fill(self, question: str, cells: Cells, table: Table, job: Job) -> None:
        interpret = partial(self._interpret_chunk, box=cells.box())
        self.fill_from(question, self._positions(cells), table, job, interpret)

    def _fill_chunk(self, question: str, positions: Sequence[Any], table: Table, job: Job) -> None:
        self._interpret_chunk(question, positions, table, job)

    def _interpret_chunk(
        self,
        question: str,
        positions: Sequence[Any],
        table: Table,
        job: Job,
        box: Box | None = None,
    ) -> None:
        cells: Sequence[int] = range(len(positions))
        if self._base or self.options.valid:
            faults = [self.fault(position) for position in positions]
            if table.gaps is None and any(faults):
                # An earlier cell may be undecided, and the first gap is the one to report.
                first = next(filter(faults.__getitem__, cells))
                self._interpret_chunk(question, positions[:first], table, job)
            for cell in filter(faults.__getitem__, cells):
                table.put(cell, None, IMPOSSIBLE)
            cells = [cell for cell in cells if not faults[cell]]
            positions = [positions[cell] for cell in cells]
        given = (
            self._reader,
            question,
            self.options.misere,
            (cells, list(positions), box),
            table.for_core(),
        )
        self._run(lambda *core: _core.interpret_table(*given, *core), job, table.first)

    def explain(self) -> str:
        why = (
            "the theorem is for the game without valid or bound" if self._base else "compile=False"
        )
        return f"As {why}, CPython reads the moves, on one core.\n{SEARCH}"
