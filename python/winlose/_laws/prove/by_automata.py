"""Proving a statement by automata: as a law itself, or by way of the game's whole law."""

import contextlib
from typing import NamedTuple

from winlose._automata.digits import numeration_for
from winlose._automata.induction import Breach, Induction
from winlose._automata.law import Law
from winlose._automata.logic import VALUE, NotAutomatic
from winlose._automata.rule import read
from winlose._compile.ir import Program
from winlose._core import Automaton
from winlose._laws.guess.law import Guess, tree_of
from winlose._methods.laws import Laws
from winlose._model import obligation
from winlose._model.formula import (
    Constant,
    Coordinate,
    Node,
    Operation,
    Recognised,
    all_of,
    any_of,
    negation,
    rewritten,
)
from winlose._model.limit import Limit
from winlose._model.numeration import BINARY
from winlose._model.question import GRUNDY

from .reading import Reading
from .statement import Coordinates, Statement, Unknown


class Proved(NamedTuple):
    steps: tuple[str, ...]
    #: The whole law, unless the claim is that itself.
    by_way_of: Law | None


class Differs(Exception):
    """A proved law says something else at these coordinates."""

    def __init__(self, at: Coordinates, value: int) -> None:
        self.at, self.value = at, value


class AutomataProof:
    """Raises `NotAutomatic`, or `Breach` at a row of a position's integers."""

    def __init__(self, statement: Statement, reading: Reading, laws: Laws) -> None:
        self._statement, self._reading, self._laws = statement, reading, laws
        rule, own = read(reading.game, reading.kinds.shape()), reading.own_kinds
        self._may_raise: list[Node] = []
        self._scope = all_of(
            [*(limit.node() for limit in statement.row_limits(own)), own.shape() or Constant(True)]
        )
        if reading.where:
            self._may_raise.append(read(reading.where).ends_in("fail"))
        self._covered = all_of([self._scope, self._function(reading.where, is_truth=True)])
        #: The position's row, in terms of the statement's coordinates.
        self._row: list[Node] = list(map(Coordinate, range(rule.arity)))
        if reading.start:
            self._row = [self._function(reading.start, place=place) for place in range(rule.arity)]
        binary = laws.terms(BINARY)
        covered = binary.truth(self._covered)

        def is_broken(limit: Limit) -> bool:
            return 1 in binary.all(covered, binary.truth(negation(limit.node(self._row)))).values

        limits = [x for x in statement.likely_limits(own, reading.kinds) if not is_broken(x)]
        if any(is_broken(Limit(axis, 0)) for axis in range(rule.arity) if reading.start):
            raise NotAutomatic("start gives a negative coordinate")
        misere = statement.solver.rule.options.misere
        self._induction = Induction(rule, misere, reading.row_names, limits, laws.run)

    def _function(self, program: Program | None, is_truth: bool = False, place: int = 0) -> Node:
        if program is None:
            return Constant(True)
        function = read(program)
        if function.repetitions:
            raise NotAutomatic("a loop in a function of the position")
        if is_truth:
            return function.possible
        is_silent = negation(any_of(family.guard for family in function.families))
        self._may_raise += [function.ends_in("fail"), is_silent]
        return function.result(place)

    def _claim(self, guess: Guess | None) -> Node:
        statement, program = self._statement, self._reading.claim
        if isinstance(claim := guess or statement.claim, Guess):
            return tree_of(claim)
        assert program
        self._may_raise.append(all_of([self._covered, read(program).ends_in("fail")]))
        return self._function(program, is_truth=statement.question is not GRUNDY)

    def _possible(self) -> Node:
        """That the statement is about these coordinates."""

        def placed(node: Node) -> Node:
            return self._row[node.index] if isinstance(node, Coordinate) else node

        return all_of([self._covered, rewritten(self._induction.rule.possible, placed)])

    def prove(self, guess: Guess | None = None, may_learn: bool = True) -> Proved:
        """Proves the statement's claim, or a guess with the same domain in its place."""
        statement, induction, binary = self._statement, self._induction, self._laws.terms(BINARY)
        claim = self._claim(guess)
        possible = binary.truth(self._possible())
        if 1 not in possible.values and statement.where:
            raise Unknown("no possible position meets the condition of where")
        if 1 not in possible.values:
            raise NotAutomatic(
                "no possible position is left by valid, or by the claim's own limits"
            )
        scope = possible if statement.is_whole else binary.truth(self._scope)
        if 1 in binary.all(scope, binary.truth(any_of(self._may_raise))).values:
            raise NotAutomatic("the claim may raise an exception")
        induction.require_sound_play()
        if law := self._laws.known(induction, statement.question):
            with contextlib.suppress(NotAutomatic):
                return self._derived(claim, law)
        if not statement.start:
            try:
                law = induction.prove(statement.question, self._as_law(claim))
            except (Breach, NotAutomatic):
                if statement.is_whole or not may_learn:
                    raise
            else:
                self._laws.keep(law)
                return Proved(law.steps, None)
        elif not may_learn:
            raise NotAutomatic("the claim is not about every position")
        return self.by_way_of_whole_law(claim)

    def by_way_of_whole_law(self, claim: Node | None = None) -> Proved:
        claim = claim or self._claim(None)
        # A claim that automata cannot read is not worth the tables.
        self._laws.terms(numeration_for(claim)).truth(claim)
        return self._derived(claim, self.whole_law())

    def _as_law(self, claim: Node) -> Automaton:
        terms = self._induction.terms(numeration_for(claim))
        is_value = self._statement.question is GRUNDY
        return terms.truth(Operation("equal", (Coordinate(VALUE), claim)) if is_value else claim)

    def whole_law(self) -> Law:
        return self._laws.find(self._induction, self._statement.question, self._reading.kinds)

    def _derived(self, claim: Node, law: Law) -> Proved:
        terms, own = self._induction.terms(law.numeration), self._reading.own_kinds
        wrong = terms.all(terms.truth(self._possible()), law.differs(terms, claim, self._row))
        if (found := terms.example(wrong)) is None:
            if self._statement.is_whole:
                return Proved(law.steps, None)
            return Proved((*law.steps, obligation.FOLLOWS), law)
        at = own.decoded([found.get(track, 0) for track in range(own.width)])
        at = tuple(self._statement.fixed.get(place, x) for place, x in enumerate(at))
        position = self._statement.solver.rule.signature.coordinates(self._statement.position(at))
        row = self._reading.kinds.encoded(position)
        assert row
        raise Differs(at, law.values([row], self._laws.run)[0])

    def on_axes(self, law: Law, axes: tuple[Coordinate, ...]) -> Recognised:
        """What the law says of the statement's positions, over these coordinates."""
        return law.on_axes(self._induction.terms(law.numeration), self._row, self._possible(), axes)
