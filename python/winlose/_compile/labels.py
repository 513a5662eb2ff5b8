"""Labels: values of a coordinate that are not integers, such as "left" or None.

A proof's program has integers alone. So a coordinate with labels gets a second one, its tag: 0
where it is an integer, or else the number of its label. The code is translated once for each case.
"""

import contextlib
import dataclasses
import itertools
import math
from collections.abc import Callable, Container, Iterator, Sequence
from typing import Any

from winlose._model.formula import Node, all_of, any_of
from winlose._model.limit import exactly
from winlose._model.text import brief

from . import ir
from .ir import Operand, Program, Var
from .values import Unsupported

_MAX_CASES = 32


class NewLabel(Exception):
    """A label was met, so that what has been translated is incomplete."""


@dataclasses.dataclass
class Kind:
    """The values of one coordinate."""

    labels: list[object] = dataclasses.field(default_factory=list)
    has_integers: bool = True
    #: What moves put there. Only those from a label count for an integer.
    gets_label: bool = False
    gets_integer: bool = False

    @property
    def is_flag(self) -> bool:
        return bool(self.labels) and all(type(label) is bool for label in self.labels)

    def is_label(self, constant: object) -> bool:
        return type(constant) is not int and (type(constant) is not bool or self.is_flag)

    def encoded(self, value: object) -> tuple[int, int] | None:
        """As the coordinate and its tag, if it is such a value."""
        if isinstance(value, int) and not self.is_flag:
            return (int(value), 0) if self.has_integers else None
        if value not in self.labels:
            return None
        place = self.labels.index(value)
        return stand_in(self.labels[place]), place + 1

    def tag(self, label: object) -> int:
        """Raises `NewLabel`, once it has been added."""
        if label not in self.labels:
            self.labels.append(label)
            raise NewLabel
        return self.labels.index(label) + 1


def stand_in(label: object) -> int:
    """What the coordinate itself holds beside this label's tag."""
    return int(label) if type(label) is bool else 0


class Kinds(list[Kind]):
    """Those of a position's coordinates. A row of integers is the coordinates, then the tags."""

    @classmethod
    def of_defaults(cls, arity: int, defaults: Sequence[object]) -> "Kinds":
        """Until the rule has been read, a default string or bool is taken to mean no integers."""
        kinds = cls(Kind() for _ in range(arity))
        for kind, default in zip(kinds, defaults, strict=False):
            if type(default) is bool or not isinstance(default, int):
                kind.labels = [False, True] if type(default) is bool else [default]
                kind.has_integers = type(default) not in (str, bool)
        return kinds

    @property
    def tagged(self) -> list[int]:
        return [i for i, kind in enumerate(self) if kind.labels]

    @property
    def width(self) -> int:
        return len(self) + len(self.tagged)

    def shape(self) -> Node | None:
        """That a row is some position's, unless every row is. Each move keeps to it."""

        def ways(i: int, tag: int) -> Iterator[Node]:
            for number, label in enumerate(self[i].labels, 1):
                yield all_of(x.node() for x in exactly(tag, number) + exactly(i, stand_in(label)))
            if self[i].has_integers:
                yield all_of(x.node() for x in exactly(tag, 0))

        fits = [any_of(ways(i, tag)) for tag, i in enumerate(self.tagged, len(self))]
        return all_of(fits) if fits else None

    def encoded(self, coordinates: Sequence[object]) -> tuple[int, ...] | None:
        if len(coordinates) != len(self):
            return None
        pairs = list(filter(None, map(Kind.encoded, self, coordinates)))
        if len(pairs) < len(self):
            return None
        return (*(number for number, _ in pairs), *(pairs[i][1] for i in self.tagged))

    def cases(self) -> Iterator[tuple[int, ...]]:
        """Each way to choose the tags."""
        tags = [range(not self[i].has_integers, len(self[i].labels) + 1) for i in self.tagged]
        if math.prod(map(len, tags)) > _MAX_CASES:
            raise Unsupported(f"more than {_MAX_CASES} cases of coordinates that are not integers")
        return itertools.product(*tags)

    def decoded(self, row: Sequence[Any]) -> tuple[Any, ...]:
        values = list(row[: len(self)])
        for i, tag in zip(self.tagged, row[len(self) :], strict=True):
            values[i] = self[i].labels[tag - 1] if tag else values[i]
        return tuple(values)

    def note_comparisons(
        self, compared: list[tuple[Operand, object]], copied: list[ir.Set]
    ) -> None:
        """What a coordinate is compared with is a value that it may have."""
        known = sum(len(kind.labels) for kind in self)
        for i, kind in enumerate(self):
            copies = _holders(Var(i), copied)
            for variable, label in compared:
                if variable in copies and label not in kind.labels:
                    kind.labels.append(label)
        if known != sum(len(kind.labels) for kind in self):
            raise NewLabel

    def settled(self, translate: Callable[[], Sequence[Program]]) -> None:
        """Translates again and again, until the code has shown all that the coordinates hold."""

        def with_every_label() -> Sequence[Program]:
            while True:
                with contextlib.suppress(NewLabel):
                    return translate()

        for kind in self:
            kind.has_integers = True
        programs = with_every_label()
        if self.tagged:
            self._settle(programs)
            with_every_label()

    def _settle(self, programs: Sequence[Program]) -> None:
        """Drops the integers of a coordinate that play keeps among its labels."""
        for i in self.tagged:
            kind = self[i]
            # Beside a lone label, the integers stand for whatever else the rule may be given.
            is_listed = kind.gets_label and len(kind.labels) > 1
            is_unread = is_listed and not any(_reads(p, Var(i)) for p in programs)
            kind.has_integers = kind.gets_integer or not (kind.is_flag or is_unread)
            if kind.is_flag and kind.has_integers:
                kind.labels = []

    def in_words(self, names: Sequence[str], fixed: Container[int]) -> list[str]:
        words = []
        for i in (i for i in self.tagged if i not in fixed):
            labels = " or ".join(map(brief, self[i].labels))
            words.append(f"{'also ' * self[i].has_integers}for {names[i]} = {labels}")
        return words


def _holders(variable: Var, copied: list[ir.Set]) -> set[Operand]:
    """The variable, and those that may be given its value."""
    found: set[Operand] = {variable}
    while new := {s.target for s in copied if s.left in found} - found:
        found |= new
    return found


def _reads(program: Program, variable: Var) -> bool:
    """Whether it is used as a number, and not just handed on."""
    copies = _holders(variable, ir.copies(program.guard + program.body))
    for statement in ir.walk(program.guard + program.body):
        operands = list(ir.operands(statement))
        if isinstance(statement, ir.Move):
            del operands[variable.number]
        is_copy = isinstance(statement, ir.Set) and statement.op == "copy"
        if not is_copy and not copies.isdisjoint(operands):
            return True
    return False
