"""A proof by Z3: of the claim itself, or of a whole law from which it follows."""

import contextlib
import dataclasses
import inspect
from collections.abc import Iterator, Sequence

from winlose._laws.guess.fitting import first_guess
from winlose._laws.guess.law import Guess, tree_of
from winlose._laws.prove.counterexamples import Refuted, Refuter
from winlose._laws.prove.reading import Reading, translating
from winlose._laws.prove.statement import Coordinates, Statement, Unknown
from winlose._laws.verify import wants_previous
from winlose._methods.kept import Kept
from winlose._model import measure, obligation
from winlose._model.deadline import Deadline, OutOfTime
from winlose._model.limit import Limit, in_words
from winlose._model.obligation import Obligation
from winlose._model.question import GRUNDY
from winlose._rule.options import Function

from . import divisors
from .derivation import Derivation
from .formula import of_law, test_of
from .obligations import Goal, Obligations
from .prover import Prover
from .terms import constant, negated, subterms

#: What to say where a proof cannot rule out each kind of event.
_TROUBLES = {
    "beyond": "lies beyond the bound; prove the game without it, by game.using(bound=None), or "
    "make the fence part of the rules with valid=...",
    "split": "has a move to a Sum, and who wins the parts does not settle it",
    "DRAW": "is a draw, and a proof needs a winner everywhere",
}


class SmtProof:
    def __init__(
        self,
        statement: Statement,
        strategy: Function | None,
        refuter: Refuter,
        clock: Deadline,
        kept: Kept,
    ) -> None:
        self._statement, self._strategy, self._refuter = statement, strategy, refuter
        self._clock, self.steps = clock, list[Obligation]()
        #: They are proved afresh for each use, as a function may have been edited since.
        self._earlier: list[tuple[object, Function]] = kept.others.setdefault("claims", [])

    def prove(self, reading: Reading) -> tuple[Reading, Function | None]:
        """Also gives the whole law, if the claim is not that."""
        statement = self._statement
        if statement.is_whole:
            self._law_proof(statement, reading, self._refuter, self._clock).prove(self._strategy)
            self._earlier.append(((statement.question, len(reading.names)), statement.claim))
            return reading, None
        self._refuter.try_small_positions()
        reason = Unknown(
            "the claim is about some of the positions, and no law was found for all that they "
            "lead to; prove one first, and the claim will be derived from it"
        )
        for law, share in self._laws(reading):
            self.steps.clear()
            try:
                return self._by_way_of(law, self._clock.part(share * self._clock.left))
            except Unknown as unknown:
                reason = unknown if self.steps else reason
            except OutOfTime:
                self._clock.check()
        raise reason

    def _law_proof(
        self, whole: Statement, reading: Reading, refuter: Refuter, clock: Deadline
    ) -> "_LawProof":
        return _LawProof(whole, reading, refuter, clock, self.steps)

    def _laws(self, reading: Reading) -> Iterator[tuple[Function, float]]:
        """Each with the share of the remaining time that it gets."""
        statement = self._statement
        kind = statement.question, len(reading.names)
        yield from ((law, 0.7) for own, law in self._earlier[::-1] if own == kind)
        is_complete = isinstance(statement.claim, Guess) or statement.count == len(reading.names)
        if is_complete and not statement.start:
            yield statement.claim, 0.5
        if not reading.kinds.tagged:
            solver, seconds = statement.solver.using(start=None), min(self._clock.left / 3, 5)
            with contextlib.suppress(Unknown):
                limits = self._closure(reading)
                with contextlib.suppress(Exception):
                    law = first_guess(solver, statement.question, kind[1], limits, seconds)
                    yield from [(law, 1)] if law else ()

    def _whole(self, law: Function, reading: Reading) -> Statement:
        solver, names = self._statement.solver.using(start=None), tuple(reading.names)
        question = self._statement.question
        return Statement(solver, question, law, names, len(names), {})

    def _closure(self, reading: Reading) -> Sequence[Limit]:
        whole = self._whole(self._statement.claim, reading)
        proof = _LawProof(whole, reading, self._refuter, self._clock, [])
        return proof.close(Derivation(self._statement, reading, proof.goals, proof.prover).limits())

    def _by_way_of(self, law: Function, clock: Deadline) -> tuple[Reading, Function | None]:
        statement = self._statement
        (reading := Reading(statement, law)).translate()
        whole = self._whole(law, reading)
        proof = self._law_proof(whole, reading, Refuter(whole, reading.kinds, clock), clock)
        derivation = Derivation(statement, reading, proof.goals, proof.prover)
        limits = proof.close(derivation.limits())
        proof.refuter = Refuter(
            dataclasses.replace(whole, limits=_own(limits, whole)), reading.kinds, clock
        )
        try:
            proof.refuter.try_small_positions()
            proof.prove(self._strategy)
        except Refuted:
            self.steps.clear()
            raise Unknown("the law is false") from None
        if not derivation.has_position():
            raise Unknown("no possible position was found that the claim is about")
        if law is statement.claim and not statement.where:
            return reading, None
        if (at := derivation.counterexample()) is None:
            return reading, None if law is statement.claim else law
        self._refute(at, whole)
        raise Unknown(f"the claim was not derived from the whole law, at {self._refuter.show(at)}")

    def _refute(self, at: Coordinates, whole: Statement) -> None:
        """The law is proved, so it is the truth that the claim is held to."""
        statement = self._statement
        if statement.covers(at) and self._refuter.is_possible(at):
            truth = whole.says(statement.solver.rule.signature.coordinates(statement.position(at)))
            if truth != statement.says(at):
                raise self._refuter.by_law(at, truth)  # type: ignore[arg-type]


def _own(limits: Sequence[Limit], statement: Statement) -> tuple[Limit, ...]:
    return tuple(limit for limit in limits if limit.axis < len(statement.names))


class _LawProof:
    """Of a claim about every position, or about all that keep to limits which no move breaks."""

    def __init__(
        self,
        statement: Statement,
        reading: Reading,
        refuter: Refuter,
        clock: Deadline,
        steps: list[Obligation],
    ) -> None:
        self._statement, self._reading, self.refuter = statement, reading, refuter
        self._terms, rule = divisors.new_terms(), statement.solver.rule
        self.prover = Prover(self._terms, clock, steps)
        with translating("the rules"):
            self.goals = Obligations(
                reading.game,
                reading.names,
                reading.kinds,
                rule.options.misere,
                clock,
                self._terms,
                self.prover.lemma,
            )
        self._limits: Sequence[Limit] = ()

    def close(self, limits: Sequence[Limit]) -> Sequence[Limit]:
        """Keeps to those of the limits that no move is able to break."""
        while True:
            asked = (self.prover.ask([self.goals.breaks(limits, [x])]) for x in limits)
            kept = [
                limit for limit, found in zip(limits, asked, strict=True) if found.is_impossible
            ]
            if len(kept) == len(limits):
                self._limits = kept
                return kept
            limits = kept

    def prove(self, strategy: Function | None) -> None:
        statement, reading, goals = self._statement, self._reading, self.goals
        if words := in_words(self._limits, reading.row_names):
            breach = goals.breaks(self._limits, self._limits)
            if self._counterexample(Goal(obligation.closed(words), [breach])):
                raise Unknown("play leaves the positions that the law is about")
            goals.keep_to(self._limits)
        is_value = statement.question is GRUNDY
        with translating("the claim"):
            program = reading.law or reading.claim
            if isinstance(statement.claim, Guess):
                program = of_law(tree_of(statement.claim), reading.kinds, is_value)
            assert program
            goals.read_claim(program, is_value)
        self._require_side_conditions()
        ends = self._play_ends()
        for goal in goals.of_values() if is_value else goals.of_losers():
            self._require_of_claim(goal, ends)
        if strategy is not None and not is_value:
            self._require_of_strategy(strategy, ends)
        elif not is_value:
            self._require_of_claim(goals.winners_can_win(), ends)
        if not ends:
            raise Unknown(obligation.NO_MEASURE)

    def _counterexample(self, goal: Goal) -> Coordinates | None:
        row = self.prover.discharge(goal, self.goals.here, self.refuter.try_small_positions)
        return row and self._reading.kinds.decoded(row)

    def _require_a_position(self) -> None:
        """Every claim is true of no position."""
        if self._statement.solver.rule.options.valid is None:
            return
        steps = len(self.prover.obligations)
        try:
            at = self._counterexample(self.goals.no_position())
        finally:
            del self.prover.obligations[steps:]
        if at is None:
            self.prover.obligations.clear()
            raise Unknown("valid leaves no possible position of non-negative integers")
        if not self.refuter.is_possible(at) and not self.refuter.has_position():
            raise Unknown("no position of non-negative integers was found that valid allows")

    def _require_side_conditions(self) -> None:
        goals, show = self.goals, self.refuter.show
        if at := self._counterexample(goals.nothing_raises()):
            self.refuter.raise_any_error(at)
            raise Unknown(
                f"at {show(at)} the rules or the claim may raise, or leave exact arithmetic as "
                "int(x ** 0.5) does and math.isqrt(x) does not"
            )
        self._require_a_position()
        for kind, trouble in _TROUBLES.items():
            if at := self._counterexample(goals.never(kind)):
                raise Unknown(f"{show(at)} {trouble}")
        is_value = self._statement.question is GRUNDY
        if is_value and (goals.is_misere or self._counterexample(goals.never("WIN"))):
            raise Unknown("Grundy values need normal play that ends in a loss for the mover")
        if at := self._counterexample(goals.stays_natural()):
            self.prover.obligations.pop()
            with translating("the rules"):
                goal = goals.ends_outside()
            if at := at if is_value else self._counterexample(goal):
                raise Unknown(
                    f"from {show(at)} play goes on through a negative coordinate, where the claim "
                    "says nothing; if that is no legal move, drop it with valid=..."
                )

    def _play_ends(self) -> bool:
        terms, here, there = self._terms, self.goals.here, self.goals.there
        move = self.goals.move()

        def ask(*conditions: measure.Condition) -> measure.Found:
            tests = (test_of(terms, condition, here, there) for condition in conditions)
            found = self.prover.ask([move, *tests], here + there)
            if found == measure.Found():
                # The search may now take all the time, and a false claim needs no measure.
                self.refuter.try_small_positions()
            return found

        ceiling = max(abs(constant(term) or 0) for term in subterms([move]))
        if (measures := measure.find(len(here), ceiling, ask)) is None:
            return False
        falls = terms.false
        for each in reversed(measures):
            lower, level = (
                test_of(terms, measure.Condition(each, f), here, there) for f in (True, False)
            )
            falls = terms.any(lower, terms.all(level, falls))
        words = obligation.play_ends(measure.in_words(measures, self._reading.row_names))
        return not self._counterexample(Goal(words, [terms.all(move, negated(falls))]))

    def _require_of_claim(self, goal: Goal, has_no_draws: bool) -> None:
        if at := self._counterexample(goal):
            self.refuter.refute_near(at, has_no_draws)
            why = (
                "running the rule did not confirm it: the position may be too large, or the solver "
                "misled by bit operations, divisors or primes"
                if has_no_draws
                else "play may never end, as no measure was found that every move lowers"
            )
            raise Unknown(f"a step of the proof fails at {self.refuter.show(at)}, but {why}")

    def _require_of_strategy(self, strategy: Function, has_no_draws: bool) -> None:
        if wants_previous(strategy) or inspect.isgeneratorfunction(strategy):
            raise Unknown("a proof needs a strategy that returns a move from the position alone")
        program = self._reading.strategy(strategy)
        with translating("the strategy"):
            goals = self.goals.strategy_wins(program)
        for goal in goals:
            if at := self._counterexample(goal):
                self.refuter.refute_near(at, has_no_draws)
                raise Unknown(
                    f"the strategy seems to fail at {self.refuter.show(at)}, where it "
                    f"{self.refuter.answer_of(strategy, at)}; the claim may still be true"
                )
