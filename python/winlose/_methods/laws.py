"""Finding a rule's laws by automata, and keeping those that are proved."""

import contextlib
import dataclasses
import functools
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from winlose._automata.induction import Induction
from winlose._automata.law import Law
from winlose._automata.learning import learn
from winlose._automata.logic import NotAutomatic
from winlose._automata.terms import Terms
from winlose._compile.labels import Kinds, stand_in
from winlose._model.cells import Cells
from winlose._model.deadline import check_deadline
from winlose._model.errors import LimitError
from winlose._model.question import Question
from winlose._model.table import Table
from winlose._rule.rule import Rule

from .batch import Spanned
from .job import CoreJob, Job
from .kept import Kept
from .native import Native
from .stops import Declined, call_core

T = TypeVar("T")
#: What a cell takes while an automaton is learnt from it.
_CELL_BYTES = 24


class Laws:
    """For one question of the user's. What it proves stays with the game."""

    def __init__(self, rule: Rule, kept: Kept) -> None:
        changes = {"compile": None, "key": None, "start": None, "progress": False}
        options = dataclasses.replace(rule.options, **changes)  # type: ignore[arg-type]
        self._rule = Rule(rule.declared, options, is_watched=False)
        self._job = Job(self._rule, None, None)
        self._proved: list[Law] = kept.others.setdefault("laws", [])
        self.terms = functools.cache(lambda numeration: Terms(numeration, self.run))

    def run(self, work: Callable[[CoreJob], T], /) -> T:
        check_deadline()
        try:
            return call_core(work, self._job)
        except Declined as declined:
            raise NotAutomatic(str(declined)) from None
        except LimitError:
            raise NotAutomatic(f"the automata outgrew {self._job.describe_memory()}") from None

    def keep(self, law: Law) -> None:
        self._proved.append(law)

    def known(self, induction: Induction, question: Question) -> Law | None:
        """One that holds wherever the induction is to."""
        for law in self._proved:
            is_alike = law.question is question and law.rule == induction.rule
            if is_alike and set(law.limits) <= set(induction.limits):
                return law
        return None

    def find(self, induction: Induction, question: Question, kinds: Kinds) -> Law:
        """Raises `NotAutomatic`, or `Breach` if play is not sound."""
        if (law := self.known(induction, question)) is None:
            tables = functools.partial(self._table, Native(self._rule, Kept()), question, kinds)
            self.keep(law := learn(induction, question, tables, self.run))
        return law

    def _table(
        self, native: Native, question: Question, kinds: Kinds, box: Sequence[range]
    ) -> NDArray[np.int32]:
        shape = tuple(map(len, box))
        if _CELL_BYTES * np.prod(shape) > self._job.memory:
            raise NotAutomatic(f"the next table would outgrow {self._job.describe_memory()}")
        values = np.full(shape, -1, np.int32)
        for tags in kinds.cases():
            coordinates: list[Any] = list(box[: len(kinds)])
            place: list[Any] = [slice(None)] * len(kinds)
            # A case that lies outside the box has no cell.
            with contextlib.suppress(ValueError):
                for i, tag, own in zip(kinds.tagged, tags, box[len(kinds) :], strict=True):
                    place.append(own.index(tag))
                    if tag:
                        coordinates[i] = kinds[i].labels[tag - 1]
                        place[i] = box[i].index(stand_in(coordinates[i]))
                values[tuple(place)] = self._solved(native, question, coordinates)
        return values

    def _solved(self, native: Native, question: Question, coordinates: list[Any]) -> NDArray[Any]:
        cells = Cells(self._rule.signature.first_names(len(coordinates)), coordinates)
        table = Table(question, cells.shape, masked=True)
        try:
            native.fill(Spanned(cells, self._rule), table, self._job)
        except (Declined, LimitError, ValueError) as error:
            raise NotAutomatic(f"a table to learn from could not be solved: {error}") from None
        return np.where(table.gaps, -1, table.values)
