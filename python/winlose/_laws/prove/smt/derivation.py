"""Deriving a claim about some positions from a law about all that they lead to."""

from winlose._compile.ir import Program
from winlose._laws.guess.law import Guess, tree_of
from winlose._laws.prove.reading import Reading, translating
from winlose._laws.prove.statement import Coordinates, Statement, Unknown
from winlose._model import obligation
from winlose._model.limit import Limit
from winlose._model.question import GRUNDY

from . import quadratic
from .formula import of_law
from .obligations import Goal, Obligations
from .prover import Prover
from .terms import Term, negated


class Derivation:
    def __init__(
        self, statement: Statement, reading: Reading, goals: Obligations, prover: Prover
    ) -> None:
        self._statement, self._reading, self._goals, self._prover = (
            statement,
            reading,
            goals,
            prover,
        )
        terms, own = goals.terms, reading.own_kinds
        self._given = [terms.unknown("given") for _ in own] if reading.start else goals.here
        self._scope = terms.all(
            *(x >= 0 for x in self._given),
            *(limit.holds(self._given) for limit in statement.row_limits(own)),
            *([] if reading.start else [goals.natural]),
        )
        self._faults: list[Term] = []
        self._covered, self._row = self._scope, self._given
        if reading.where:
            with translating("where"):
                [holds] = self._results(reading.where, is_value=False)
            self._covered = terms.all(self._scope, holds)
        if reading.start:
            with translating("start"):
                self._row = self._results(reading.start, is_value=True)[: len(goals.here)]
            self._faults += [terms.all(self._covered, x < 0) for x in self._row]

    def _results(self, program: Program, is_value: bool, within: Term | None = None) -> list[Term]:
        within = self._covered if within is None else within
        results, raises = self._goals.function(program, self._given, within, is_value)
        self._faults.append(self._goals.terms.all(within, raises))
        return results

    def limits(self) -> list[Limit]:
        """Those that all its positions are proved to keep to."""
        likely = self._statement.likely_limits(self._reading.own_kinds, self._reading.kinds)
        breaches = ([self._covered, negated(limit.holds(self._row))] for limit in likely)
        pairs = zip(likely, map(self._prover.ask, breaches), strict=True)
        return [limit for limit, found in pairs if found.is_impossible]

    def _possible(self) -> Term:
        return self._goals.terms.all(self._covered, self._goals.possible_at(self._row))

    def has_position(self) -> bool:
        return self._prover.ask([self._possible()], self._given).example is not None

    def counterexample(self) -> Coordinates | None:
        """The obligations must have read the law."""
        statement, reading, terms = self._statement, self._reading, self._goals.terms
        is_value, possible = statement.question is GRUNDY, self._possible()
        with translating("the claim"):
            program = reading.claim
            if isinstance(statement.claim, Guess):
                program = of_law(tree_of(statement.claim), reading.own_kinds, is_value)
            assert program
            said = self._results(program, is_value, possible)[0]
        raises = Goal(
            "the condition, the start and the claim raise no exception", [terms.any(*self._faults)]
        )
        if self._prover.discharge(raises, self._given, lambda: None):
            raise Unknown(
                "the condition, start or the claim may raise, or give a negative coordinate"
            )
        violation = terms.all(possible, said != self._goals.claimed_at(self._row))
        lemmas = quadratic.lemmas([violation, *terms.facts([violation])])
        row = self._prover.discharge(
            Goal(obligation.FOLLOWS, [violation], lemmas), self._given, lambda: None
        )
        if row is None:
            return None
        at = reading.own_kinds.decoded(row)
        return tuple(statement.fixed.get(place, x) for place, x in enumerate(at))
