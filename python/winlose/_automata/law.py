"""A proved law, and the answers and moves that follow from it at any size."""

import dataclasses
import functools
import heapq
import operator
from collections.abc import Iterator, Sequence

from winlose._core import Automaton
from winlose._model.formula import Constant, Coordinate, Node, Operation, Recognised, evaluator
from winlose._model.limit import Limit
from winlose._model.numeration import Numeration
from winlose._model.question import GRUNDY, Question

from .logic import TURN, VALUE, NotAutomatic, Run
from .moves import made
from .rule import Family, LinearRule
from .terms import Terms

Row = tuple[int, ...]
#: A law of Grundy values that stay below this is shown as an automaton that outputs them.
_FEW_VALUES = 64


@dataclasses.dataclass(frozen=True, eq=False)
class Law:
    """It holds for the possible positions that keep to its limits."""

    rule: LinearRule
    limits: tuple[Limit, ...]
    question: Question
    #: Where the mover wins, or where the track `VALUE` holds the Grundy value.
    automaton: Automaton
    steps: tuple[str, ...]
    #: For each family, and each of its loops: the turns that lead on to a move with the value.
    _good_turns: dict[Family, list[Automaton]] = dataclasses.field(default_factory=dict)

    @property
    def numeration(self) -> Numeration:
        return Numeration(*self.automaton.numeration)

    def covers(self, row: Row) -> bool:
        return min(row) >= 0 and all(limit.holds(row) for limit in self.limits)

    def values(self, rows: Sequence[Row], run: Run) -> list[int]:
        """Each is 0 just where the mover loses."""
        numbers = [x for row in rows for x in row]
        if self.question is not GRUNDY:
            return run(functools.partial(self.automaton.outputs_at, numbers))
        return [value for [value] in run(functools.partial(self.automaton.solutions, numbers, 1))]

    def differs(self, terms: Terms, claim: Node, row: Sequence[Node]) -> Automaton:
        """Where the claim is not what the law says of the row."""
        if self.question is GRUNDY:
            return terms.negated(terms.at(self.automaton, [*row, claim]))
        return terms.combined(terms.at(self.automaton, row), terms.truth(claim), int.__ne__)

    def on_axes(
        self, terms: Terms, row: Sequence[Node], within: Node, axes: Sequence[Coordinate]
    ) -> Recognised:
        """The value at the row, or 0 outside `within`, which must fix all but these coordinates."""
        tracks = [axis.index for axis in axes]
        there = terms.all(terms.truth(within), terms.at(self.automaton, row))
        there = terms.exists(set(there.tracks) - {*tracks, VALUE}, there)
        whole = self._outputs(terms, there) if self.question is GRUNDY else there
        return recognised(terms.widened(whole, tracks), axes, self.question is not GRUNDY)

    def _outputs(self, terms: Terms, there: Automaton) -> Automaton:
        whole = terms.false
        for value in range(_FEW_VALUES):
            is_it = terms.truth(Operation("equal", (Coordinate(VALUE), Constant(value))))
            here = terms.exists([VALUE], terms.all(there, is_it))
            whole = terms.combined(whole, terms.mapped(here, value.__mul__), operator.add)
            if 1 not in (there := terms.all(there, terms.negated(is_it))).values:
                return whole
        raise NotAutomatic(f"Grundy values of {_FEW_VALUES} and more")

    def moves_to(self, row: Row, value: int, run: Run) -> Iterator[Row]:
        """In the rule's order. A law of who wins knows only the value 0."""
        if evaluator(self.rule.in_play)(row):
            given = (*row, value) if self.question is GRUNDY else row
            each = (self._moves_of(family, given, run) for family in self.rule.families)
            yield from (to for _, to in heapq.merge(*each))

    def _moves_of(self, family: Family, given: Row, run: Run) -> Iterator[tuple[list[int], Row]]:
        """Each after its place in the run of the rule."""
        if family not in self._good_turns:
            self._good_turns[family] = self._find_good_turns(family, run)
        is_any, *by_depth = self._good_turns[family]
        if run(functools.partial(is_any.outputs_at, given)) == [0]:
            return
        for turns in _completions(by_depth, given, run):
            at = dict(enumerate(given)) | dict(enumerate(turns[len(given) :], TURN))
            place = [x for loop in family.loops for x in (loop.place, evaluator(loop.turn)(at))]
            yield [*place, family.place], tuple(int(evaluator(to)(at)) for to in family.target)

    def _find_good_turns(self, family: Family, run: Run) -> list[Automaton]:
        terms = Terms(self.numeration, run)
        wanted = self.automaton if self.question is GRUNDY else terms.negated(self.automaton)
        guard = terms.all(terms.truth(family.guard), terms.truth(self.rule.in_play))
        good = terms.all(guard, made(terms, family), terms.at(wanted, family.target))
        found = [terms.widened(good, [*self.automaton.tracks, *family.turns])]
        for turn in reversed(family.turns):
            found.insert(0, terms.exists([turn], found[0]))
        return found


def recognised(automaton: Automaton, axes: Sequence[Coordinate], is_test: bool) -> Recognised:
    (rows, outputs), numeration = automaton.table(), Numeration(*automaton.numeration)
    results = tuple(max(output or 0, 0) for output in outputs)
    return Recognised(tuple(axes), numeration, tuple(map(tuple, rows)), results, is_test)


def _completions(by_depth: Sequence[Automaton], given: Row, run: Run) -> Iterator[Row]:
    """In dictionary order, and lazily, as they may be beyond counting."""
    if not by_depth:
        yield given
        return
    listed, most = 0, 1
    while True:
        [turns] = run(functools.partial(by_depth[0].solutions, given, most))
        for turn in turns[listed:]:
            yield from _completions(by_depth[1:], (*given, turn), run)
        if len(turns) < most:
            return
        listed, most = most, 8 * most
