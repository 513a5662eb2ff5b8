"""The method that compiles a rule to native code."""

import contextlib
from collections.abc import Callable, Iterator
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from winlose import _core
from winlose._compile.ir import WORD
from winlose._compile.program import assemble, layout_of, leaves
from winlose._compile.values import Unsupported
from winlose._model.place import describe_line, warn
from winlose._model.position import Position
from winlose._model.question import Question
from winlose._model.table import Table
from winlose._rule.rule import Rule

from .batch import Batch
from .codes import Codes, IntegerCode, NotCompiled
from .job import CoreJob, Job
from .kept import Kept
from .method import NO_SCORES, Method
from .runaway import RunawayCheck
from .stops import OUTGROWN, Declined, call_core

T = TypeVar("T")
_LEFT_OVER = f"{OUTGROWN}, or did with an object what only CPython can"


class Native(Method):
    name, cost = "native", 100
    title = "compiling the rule"

    def __init__(self, rule: Rule, kept: Kept) -> None:
        super().__init__(rule, kept)
        self._has_warned = False
        self.forget_rule()

    def forget_rule(self) -> None:
        self.codes = Codes(self.rule)
        self._packed: _core.Packed | None = None

    def check(self, question: Question, position: Position) -> None:
        self._require_leave()
        try:
            self.codes.for_integers(position)
        except NotCompiled:
            self.codes.for_objects(position, position)

    def _require_leave(self) -> None:
        if self.rule.options.compile is False:
            raise Declined("compile=False")

    def describe(self) -> str:
        return "The rule is compiled to native code, and solved without the GIL."

    def ask(self, question: Question, position: Position, job: Job) -> int | None:
        asked = self.asked(question)

        def of_integers(code: _core.Native, solved: _core.Solved, core_job: CoreJob) -> int | None:
            integers = leaves(position)
            if not all(integer in WORD for integer in integers):
                raise Declined(OUTGROWN)
            return code.ask(*asked, integers, solved, core_job)

        def of_objects() -> int | None:
            code, data = self.codes.for_objects(position, position)
            return self._run_packed(code, lambda *state: code.ask(*asked, data, *state), job)

        return self._run(of_integers, of_objects, position, job)

    def fill(self, batch: Batch, table: Table, job: Job) -> None:
        asked = self.asked(table.question)

        def of_integers(code: _core.Native, solved: _core.Solved, core_job: CoreJob) -> None:
            if not _have_one_shape(batch):
                raise NotCompiled("the positions of the table differ in shape")
            cells = batch.columns(leaves)
            if not (grid := cells and cells.grid()):
                raise Declined(OUTGROWN)
            code.table(*asked, grid, table.for_core(), solved, core_job)

        def of_objects() -> None:
            cells, positions, places = batch.template()
            code, data = self.codes.for_objects(positions, batch.samples[0])
            if not (grid := cells.grid()):
                raise Declined(OUTGROWN)

            def work(solved: _core.Solved, core_job: CoreJob) -> None:
                code.table(*asked, (grid, data, places), table.for_core(), solved, core_job)

            self._run_packed(code, work, job, table.first)

        self._run(of_integers, of_objects, batch.samples[0], job, table.first)

    def losing(self, batch: Batch, job: Job) -> NDArray[np.int64]:
        self._require_leave()
        if self.rule.options.scoring:
            raise Declined(NO_SCORES)
        code = self.codes.for_integers(batch.samples[0]).native
        cells = batch.columns(leaves)
        if not (grid := cells and cells.grid()):
            raise Declined(OUTGROWN)
        misere = self.rule.options.misere
        return call_core(lambda core_job: code.losing(misere, grid, core_job), job)

    def _run(
        self,
        of_integers: Callable[[_core.Native, _core.Solved, CoreJob], T],
        of_objects: Callable[[], T],
        position: Position,
        job: Job,
        first_cell: int = 0,
    ) -> T:
        self._require_leave()
        with self._declining(job):
            try:
                code = self.codes.for_integers(position)
                return self._run_integers(code, of_integers, position, job, first_cell)
            except NotCompiled:
                unfit = None
            except Declined as declined:
                # An object that it moved to may have been no integer.
                if str(declined) != OUTGROWN or not code.makes_objects:
                    raise
                unfit = code
            try:
                answer = of_objects()
            except Declined as declined:
                if str(declined) == OUTGROWN or (unfit and isinstance(declined, NotCompiled)):
                    raise Declined(_LEFT_OVER) from None
                raise
            if unfit:
                self.codes.prefer_objects(unfit.layout)
            return answer

    @contextlib.contextmanager
    def _declining(self, job: Job) -> Iterator[None]:
        try:
            yield
        except Declined as declined:
            reason = str(declined)
            if reason == _core.DEPENDS_ON_ORDER:
                self.codes.give_up(reason)
                self.kept.clear()
            if self.rule.options.compile and isinstance(declined, NotCompiled):
                raise ValueError(f"compile=True, but {reason}") from None
            job.on_slow = lambda: self._warn(reason)
            raise

    def _run_integers(
        self,
        code: IntegerCode,
        work: Callable[[_core.Native, _core.Solved, CoreJob], T],
        position: Position,
        job: Job,
        first_cell: int,
    ) -> T:
        def work_in(solved: _core.Solved, core_job: CoreJob) -> T:
            self.kept.recall.open_compiled(position, code.native, solved)
            return work(code.native, solved, core_job)

        answer = self.kept.run(
            work_in,
            job,
            (self.name, code.layout),
            first_cell,
            lambda integers: assemble(code.layout, iter(integers)),
            RunawayCheck(self.rule, code.layout),
        )
        places = {place for number in job.slow_yields if (place := code.places[number])}
        if lines := " and ".join(describe_line(*place) for place in sorted(places)):
            job.route["slow moves", True] = (
                f"the moves of {lines} kept the table slow: they use containers"
                if code.makes_objects
                else f"the moves of {lines} kept the table slow: "
                "they do not step evenly along one line, so each cell has to loop over them"
            )
        return answer

    def _run_packed(
        self,
        code: _core.Packed,
        work: Callable[[_core.Solved, CoreJob], T],
        job: Job,
        first_cell: int = 0,
    ) -> T:
        # Each code packs positions in its own way, so what another has solved is of no use.
        if self._packed not in (None, code):
            self.kept.stores.pop((self.name, self._packed), None)
        self._packed = code
        return self.kept.run(work, job, (self.name, code), first_cell)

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
