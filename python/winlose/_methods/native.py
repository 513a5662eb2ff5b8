"""The method that compiles a rule to native code."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from winlose import _core
from winlose._compile.ir import WORD, Place, places_in_loops
from winlose._compile.program import Layout, assemble, layout_of, leaves, translate
from winlose._compile.values import Unsupported
from winlose._model.place import describe_line, warn
from winlose._model.position import Position
from winlose._model.question import Question
from winlose._model.table import Table
from winlose._rule.rule import Rule

from .batch import Batch
from .job import CoreJob, Job
from .kept import Kept
from .method import Method
from .runaway import RunawayCheck
from .stops import OUTGROWN, Declined, call_core

T = TypeVar("T")


class Native(Method):
    name, cost = "native", 100
    title = "compiling the rule"

    def __init__(self, rule: Rule, kept: Kept) -> None:
        super().__init__(rule, kept)
        self._has_warned = False
        self.forget_rule()

    def forget_rule(self) -> None:
        #: For each shape of position met, its native code or why there is none.
        self._codes: dict[Layout, _core.Native | str] = {}
        self._places: dict[Layout, list[Place]] = {}

    def compiled(self, position: Position) -> tuple[Layout, _core.Native]:
        """The code for positions of this shape."""
        rule, codes = self.rule, self._codes
        if rule.options.key:
            raise Declined("the compiler does not take the option key")
        try:
            layout = layout_of(position)
        except Unsupported as unsupported:
            raise Declined(self._in_words(unsupported)) from None
        if layout not in codes:
            try:
                program = translate(rule.function, rule.signature, rule.search_options, layout)
                codes[layout] = _core.Native(program)
                self._places[layout] = list(places_in_loops(program.body))
            except Unsupported as unsupported:
                codes[layout] = self._in_words(unsupported)
        if isinstance(code := codes[layout], str):
            raise Declined(code)
        return layout, code

    def _in_words(self, unsupported: Unsupported) -> str:
        code = getattr(self.rule.function, "__code__", None)
        place = unsupported.place or (code and (code.co_filename, code.co_firstlineno))
        where = f" ({describe_line(*place)})" if place else ""
        return f"the compiler does not take {unsupported}{where}"

    def check(self, question: Question, position: Position) -> None:
        self._require_leave()
        self.compiled(position)

    def _require_leave(self) -> None:
        if self.rule.options.compile is False:
            raise Declined("compile=False")

    def describe(self) -> str:
        return "The rule is compiled to native code, and solved without the GIL."

    def ask(self, question: Question, position: Position, job: Job) -> int | None:
        def work(code: _core.Native, solved: _core.Solved, core_job: CoreJob) -> int | None:
            integers = leaves(position)
            if not all(integer in WORD for integer in integers):
                raise Declined(OUTGROWN)
            return code.ask(question.name, self.rule.options.misere, integers, solved, core_job)

        return self._run(work, position, job)

    def fill(self, batch: Batch, table: Table, job: Job) -> None:
        def work(code: _core.Native, solved: _core.Solved, core_job: CoreJob) -> None:
            if not _have_one_shape(batch):
                raise Declined("the positions of the table differ in shape")
            cells = batch.columns(leaves)
            if not (grid := cells and cells.grid()):
                raise Declined(OUTGROWN)
            misere = self.rule.options.misere
            code.table(table.question.name, misere, grid, table.for_core(), solved, core_job)

        self._run(work, batch.samples[0], job, table.first)

    def losing(self, batch: Batch, job: Job) -> NDArray[np.int64]:
        self._require_leave()
        _, code = self.compiled(batch.samples[0])
        cells = batch.columns(leaves)
        if not (grid := cells and cells.grid()):
            raise Declined(OUTGROWN)
        misere = self.rule.options.misere
        return call_core(lambda core_job: code.losing(misere, grid, core_job), job)

    def _run(
        self,
        work: Callable[[_core.Native, _core.Solved, CoreJob], T],
        position: Position,
        job: Job,
        first_cell: int = 0,
    ) -> T:
        self._require_leave()
        code = None
        try:
            layout, code = self.compiled(position)

            def work_in(solved: _core.Solved, core_job: CoreJob) -> T:
                self.kept.recall.open_compiled(position, code, solved)
                return work(code, solved, core_job)

            answer = self.kept.run(
                work_in,
                job,
                (self.name, layout),
                first_cell,
                lambda integers: assemble(layout, iter(integers)),
                RunawayCheck(self.rule, layout),
            )
        except Declined as declined:
            reason = str(declined)
            if self.rule.options.compile and code is None:
                raise ValueError(f"compile=True, but {reason}") from None
            job.on_slow = lambda: self._warn(reason)
            raise
        if job.slow_yields:
            self._note_slow_moves(layout, job)
        return answer

    def _note_slow_moves(self, layout: Layout, job: Job) -> None:
        places = {place for number in job.slow_yields if (place := self._places[layout][number])}
        if lines := " and ".join(describe_line(*place) for place in sorted(places)):
            job.route["slow moves", True] = (
                f"the moves of {lines} kept the table slow: "
                "they do not step evenly along one line, so each cell has to loop over them"
            )

    def _warn(self, reason: str) -> None:
        if self._has_warned:
            return
        self._has_warned = True
        words = f"{self.rule.name} is running under CPython, which is slow: {reason}"
        warn(f"{words}. With compile=False this is not mentioned.")


def _have_one_shape(batch: Batch) -> bool:
    try:
        return len(set(map(layout_of, batch.samples))) == 1
    except Unsupported:
        return False
