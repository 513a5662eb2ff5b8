"""The engine that runs a rule as native code where it can, and under CPython where it cannot."""

import sys
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from winlose import _core
from winlose._compile.ir import WORD
from winlose._compile.program import Layout, assemble, layout_of, leaves, translate
from winlose._compile.values import Unsupported
from winlose._model.cells import Cells
from winlose._model.place import describe_line, is_ours
from winlose._model.table import Table
from winlose._model.text import count
from winlose._rule.options import Function, Options
from winlose._rule.signature import Signature, name_of

from .cpython import SEARCH, InterpretedEngine
from .job import Job
from .stops import Overflow

_OUTGROWN = "a number outgrew 64 bits, or the rule raised an exception"


class CompiledEngine(InterpretedEngine):
    # A chunk is planned by itself, so large ones save sweeping the same box again.
    chunk = 1 << 18

    def __init__(self, rule: Function, signature: Signature, options: Options) -> None:
        super().__init__(rule, signature, options)
        self._rule = rule
        #: For each shape of position met, its native code or why there is none.
        self._natives: dict[Layout, _core.Native | str] = {}
        self._last_position: Any = NotImplemented
        self._has_fallen_back = self._has_warned = False

    def _take_snapshot(self) -> None:
        super()._take_snapshot()
        self._natives, self._has_fallen_back = {}, False

    def _native(self, position: Any) -> tuple[Layout, _core.Native | str]:
        try:
            layout = layout_of(position)
        except Unsupported as unsupported:
            return None, self._in_words(unsupported)
        natives = self._natives
        if layout not in natives:
            try:
                program = translate(self._rule, self.signature, self.options, layout)
                natives[layout] = _core.Native(program)
            except Unsupported as unsupported:
                natives[layout] = self._in_words(unsupported)
        return layout, natives[layout]

    def _in_words(self, unsupported: Unsupported) -> str:
        code = getattr(self._rule, "__code__", None)
        place = unsupported.place or (code and (code.co_filename, code.co_firstlineno))
        where = f" ({describe_line(*place)})" if place else ""
        return f"the compiler does not take {unsupported}{where}"

    def _natively(self, position: Any, job: Job, first_cell: int, work: Callable[..., Any]) -> Any:
        """Calls `work` with the native code, or gives `NotImplemented` to leave it to CPython."""
        self._last_position = position
        layout, native = self._native(position)
        if isinstance(native, str):
            if self.options.compile:
                raise ValueError(f"compile=True, but {native}")
            job.on_slow = lambda: self._warn(native)
            return NotImplemented
        try:
            return self._run(
                lambda *core: work(native, *core),
                job,
                first_cell,
                store=("native", layout),
                as_position=lambda integers: assemble(layout, iter(integers)),
            )
        except Overflow:
            self._has_fallen_back = True
            job.on_slow = lambda: self._warn(_OUTGROWN)
            return NotImplemented

    def _warn(self, reason: str) -> None:
        if self._has_warned:
            return
        self._has_warned = True
        level, frame = 1, sys._getframe()
        while frame.f_back and is_ours(frame.f_code.co_filename):
            level, frame = level + 1, frame.f_back
        words = f"{name_of(self._rule)} is running under CPython, which is slow: {reason}"
        warnings.warn(f"{words}. With compile=False this is not mentioned.", stacklevel=level)

    def ask(self, question: str, position: Any, job: Job) -> int | None:
        def work(native: _core.Native, *core: Any) -> int | None:
            integers = leaves(position)
            if not all(integer in WORD for integer in integers):
                raise Overflow
            return native.ask(question, self.options.misere, integers, *core)

        answer = self._natively(position, job, 0, work)
        return super().ask(question, position, job) if answer is NotImplemented else answer

    def fill(self, question: str, cells: Cells, table: Table, job: Job) -> None:
        template = self.signature.position(cells.values)
        sample = self.signature.position(
            tuple(0 if isinstance(value, range | np.ndarray) else value for value in cells.values)
        )
        if cells.count and not self._fill_grid(question, cells, (template, sample), table, job):
            super().fill(question, cells, table, job)

    def _fill_chunk(self, question: str, positions: Sequence[Any], table: Table, job: Job) -> None:
        columns = _as_columns(positions)
        if columns is None:
            # Only to raise, or to warn, if the first of them cannot be compiled.
            self._natively(positions[0], job, 0, lambda *_: None)
        else:
            cells = Cells([str(i) for i in range(len(columns))], columns)
            template = assemble(layout_of(positions[0]), iter(columns))
            if self._fill_grid(question, cells, (template, positions[0]), table, job):
                return
        super()._fill_chunk(question, positions, table, job)

    def _fill_grid(
        self, question: str, cells: Cells, shape: tuple[Any, Any], table: Table, job: Job
    ) -> bool:
        """`shape` is a position with the cells' ranges or arrays in it, and one with integers."""
        template, sample = shape

        def work(native: _core.Native, *core: Any) -> None:
            grid = cells.grid([int(v) if type(v) is bool else v for v in leaves(template)])
            if grid is None:
                raise Overflow
            native.table(question, self.options.misere, grid, table.for_core(), *core)

        return self._natively(sample, job, table.first, work) is None

    def usual_position(self) -> Any:
        """A position shaped like the last one asked about, or else one of integers."""
        if self._last_position is not NotImplemented:
            return self._last_position
        signature = self.signature
        return signature.position(
            (0,) * (len(signature.names) + 2 if signature.rest else signature.required)
        )

    def explain(self) -> str:
        _, native = self._native(self.usual_position())
        if isinstance(native, str):
            return f"The rule runs under CPython, as {native}.\nIt uses one core. {SEARCH}"
        method, steps, rays = native.method()
        how = {
            "search": f"{SEARCH} A question that needs most of a box gets a dense sweep.",
            "sweep": "The last large question needed most of a box of positions, so it was swept "
            "as a dense table, in an order chosen from the moves.",
            "vectors": "For the last large question its moves were proved to be the same vectors "
            f"everywhere ({count(steps, 'single step')} and {count(rays, 'ray')}), so 64 positions "
            "were solved at a time.",
        }[method]
        if self._has_fallen_back:
            return (
                f"CPython has had to take over, on one core, because {_OUTGROWN}.\n"
                f"For other questions the rule is compiled to native code. {how}"
            )
        return f"The rule is compiled to native code, and solved without the GIL.\n{how}"


def _as_columns(positions: Sequence[Any]) -> list[Any] | None:
    """An array for each integer of the positions, if they are all of one shape and fit in words."""
    try:
        layout = layout_of(positions[0])
        if any(layout_of(position) != layout for position in positions):
            return None
        return list(np.array(list(map(leaves, positions)), np.int64).T)
    except (Unsupported, OverflowError):
        return None
