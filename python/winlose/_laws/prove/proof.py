"""The course of a proof, and the wording of its verdict."""

import contextlib
import dataclasses
import functools
from collections.abc import Sequence

from winlose._ask.solver import Solver
from winlose._automata.induction import Breach
from winlose._automata.law import Law
from winlose._automata.logic import NotAutomatic
from winlose._laws.guess.fitting import first_guess
from winlose._laws.guess.law import Guess, whole_guess
from winlose._laws.verify import wants_previous
from winlose._methods.laws import Laws
from winlose._model import obligation
from winlose._model.deadline import Deadline, OutOfTime
from winlose._model.formula import Coordinate
from winlose._model.obligation import Obligation
from winlose._model.question import Question
from winlose._model.text import brief
from winlose._model.verdict import Verdict
from winlose._rule.options import Function, check_timeout
from winlose._rule.signature import require_function

from .by_automata import AutomataProof, Differs
from .counterexamples import Refuted, Refuter
from .reading import Reading, default_kinds
from .statement import Statement, Unknown, first_names, provable, statement_of

#: The share of the time that is left which automata may take, before Z3 has its turn.
_SHARE = 0.6


def prove(
    solver: Solver,
    claim: Function | None,
    strategy: Function | None,
    timeout: float,
    question: Question,
    where: Function | None,
) -> Verdict:
    check_timeout(timeout)
    if solver.rule.options.scoring:
        raise ValueError(
            "prove is for games that are won or lost, not for one with scoring=True; test the "
            'claim on a table with check(claim, ..., of="score")'
        )
    clock, is_found = Deadline(timeout), claim is None
    if claim is None:
        claim = _found(solver, provable(question), where, clock)
        if claim is None:
            words = "no law was found; look at the game with plot, and state one as the claim"
            return Verdict("unknown", f"Unknown: {words}.")
    if not callable(claim):
        raise TypeError(f"prove takes the claim first, a function, not {brief(claim)}")
    statement = statement_of(solver, claim, question, where)
    if strategy is not None and statement.start is None:
        keywords = {"previous": None} if wants_previous(strategy) else {}
        require_function("the strategy", strategy, statement.names, **keywords)
    # The job notices an edit of the rule, which outdates the laws that are kept.
    with solver.job():
        verdict = _Proof(statement, strategy, clock, float(timeout), solver).verdict()
    if is_found and isinstance(claim, Guess):
        lead = "" if verdict else "The law that was guessed is not proved. "
        return dataclasses.replace(
            verdict, _sentence=f"{claim._law_alone()} {lead}{verdict._sentence}"
        )
    return verdict


def _found(
    solver: Solver, question: Question, where: Function | None, clock: Deadline
) -> Guess | None:
    signature = solver.positions.signature
    if signature.rest is not None and where is None:
        raise TypeError(
            f"a proof is for a fixed number of {signature.rest}; say how many by a guess, as in "
            "game.prove(game.guess(range(16), range(16))), which is None if it finds no law"
        )
    count = len(first_names(signature, where)) if where else max(signature.required, 1)
    return first_guess(solver, question, count, (), clock.left / 2)


class _Proof:
    def __init__(
        self,
        statement: Statement,
        strategy: Function | None,
        clock: Deadline,
        timeout: float,
        keeper: Solver,
    ) -> None:
        self._statement, self._strategy, self._clock = statement, strategy, clock
        self._timeout, self._kept = timeout, keeper.chooser.kept
        self._refuter = Refuter(statement, default_kinds(statement), clock)
        self._steps: Sequence[Obligation] = ()
        #: The law from which the claim follows, if that is not the claim itself.
        self._law: Function | None = None

    def verdict(self) -> Verdict:
        try:
            verdict = self._attempt()
        except Refuted as refuted:
            verdict = refuted.args[0]
        return dataclasses.replace(verdict, obligations=tuple(self._steps))

    def _attempt(self) -> Verdict:
        statement = self._statement
        try:
            reading = self._prove()
        except Unknown as unknown:
            self._refuter.try_small_positions()
            return Verdict("unknown", f"Unknown: {unknown}.")
        except OutOfTime:
            spent = f"the timeout of {self._timeout:g} s ran out"
            is_on_winners = any(
                o.status == "open" and "has a move" in o.statement for o in self._steps
            )
            hint = "; a strategy that names the move may help" if is_on_winners else ""
            return Verdict("unknown", f"Unknown: {spent}{hint}.")
        sentence = f"Proved {statement.scope(reading.own_kinds, reading.left_out)}."
        if isinstance(self._law, Guess):
            sentence += f" It follows from the whole law. {self._law._law_alone()}"
        elif self._law:
            sentence += " It follows from a law that was proved before."
        laws = (law for law in (statement.claim, self._law) if isinstance(law, Guess))
        return Verdict("proved", sentence, law=next(laws, None))

    def _prove(self) -> Reading:
        reading = Reading(self._statement)
        if isinstance(claim := self._statement.claim, Guess) and claim._domain.is_of_lists:
            raise Unknown("a proof is for a fixed number of integers, not for whole lists")
        try:
            reading.translate()
        finally:
            self._refuter.kinds = reading.own_kinds
        if reading.left_out:
            self._refuter.kinds = reading.left_out
            self._refuter.try_small_positions()
        if self._strategy is None:
            with contextlib.suppress(NotAutomatic, TimeoutError):
                self._by_automata(reading)
                return reading
        return self._by_z3(reading)

    def _by_z3(self, reading: Reading) -> Reading:
        try:
            from .smt.course import SmtProof
        except ImportError:
            self._refuter.try_small_positions()
            raise
        proof = SmtProof(self._statement, self._strategy, self._refuter, self._clock, self._kept)
        self._steps = proof.steps
        reading, self._law = proof.prove(reading)
        return reading

    def _by_automata(self, reading: Reading) -> None:
        statement, laws = self._statement, Laws(self._statement.solver.rule, self._kept)
        try:
            with self._clock.part(_SHARE * self._clock.left).enforced():
                proof = AutomataProof(statement, reading, laws)
                steps, law = proof.prove()
                self._law = self._as_guess(law, reading, laws) if law else None
        except Differs as differs:
            self._refuter.try_small_positions()
            raise self._refuter.by_law(differs.at, differs.value) from None
        except Breach as breach:
            if breach.step == obligation.NO_SUCH_END["fail"]:
                self._refuter.raise_any_error(reading.kinds.decoded(breach.row))
            elif breach.step in obligation.OF_THE_CLAIM and statement.is_whole:
                self._refuter.refute_near(reading.kinds.decoded(breach.row), has_no_draws=True)
                self._refute_by_law(proof)
            raise NotAutomatic from None
        scripts = functools.cache(self._scripts)
        self._steps = [Obligation(step, "proved", scripts) for step in steps]

    def _refute_by_law(self, proof: AutomataProof) -> None:
        """For a mistake that is beyond a search."""
        try:
            with self._clock.part(self._clock.left / 4).enforced():
                proof.by_way_of_whole_law()
        except Differs as differs:
            raise self._refuter.by_law(differs.at, differs.value) from None
        except Breach:
            return

    def _as_guess(self, law: Law, reading: Reading, laws: Laws) -> Guess | None:
        if reading.kinds.tagged or isinstance(self._statement.claim, Guess):
            return None
        axes = tuple(Coordinate(*named) for named in enumerate(reading.names))
        with contextlib.suppress(NotAutomatic):
            automaton = law.on_axes(laws.terms(law.numeration), axes, law.rule.possible, axes)
            return whole_guess(law.question, automaton, law.limits)
        return None

    def _scripts(self) -> Sequence[Obligation]:
        """The steps of the same proof by Z3."""
        clock = Deadline(self._timeout)
        again = _Proof(self._statement, None, clock, self._timeout, self._statement.solver)
        try:
            (reading := Reading(self._statement)).translate()
            again._by_z3(reading)
        except (Unknown, OutOfTime) as failure:
            why = failure if isinstance(failure, Unknown) else "its time ran out"
            raise ValueError(
                f"this proof is by automata, and Z3 could not repeat it: {why}"
            ) from None
        return again._steps
