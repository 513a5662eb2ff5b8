"""Discharging goals with the solver, and keeping the record that a verdict shows."""

import functools
import itertools
import operator
from collections.abc import Callable, Sequence

import z3

from winlose._model.deadline import Deadline
from winlose._model.measure import Found
from winlose._model.obligation import Obligation

from .obligations import Goal
from .solving import GROUND, Tactic, solve, tactics_for
from .terms import Term, Terms

_FIRST_SLICE = 0.25
_SHORT_SCRIPT = 30_000
#: A position with a larger sum is not worth making least, as no search would reach it.
_SMALL = 10**5
_LEMMA = "a quadratic form whose discriminant is not a square is zero only at the origin"


class Prover:
    def __init__(self, terms: Terms, clock: Deadline, obligations: list[Obligation]) -> None:
        self._terms, self._clock, self.obligations = terms, clock, obligations

    def ask(
        self, assertions: list[Term], unknowns: Sequence[Term] = (), tactic: Tactic = GROUND[0]
    ) -> Found:
        """A side question, which gets a share of the time that is left."""
        self._clock.check()
        clock = self._clock.part(min(0.05 * self._clock.left, 5))
        return solve(self._terms.script(assertions), _names(unknowns), clock, tactic)

    def lemma(self, statement: str, assertions: list[Term]) -> bool:
        holds = self.ask(assertions).is_impossible
        if holds:
            self.obligations.append(Obligation(statement, "proved", self._terms.script(assertions)))
        return holds

    def discharge(
        self, goal: Goal, position: Sequence[Term], on_slow: Callable[[], None]
    ) -> tuple[int, ...] | None:
        """None if the goal is proved, or else a position that seems to break it.

        No one tactic suits all goals, and luck plays a part, so they take turns at growing length.
        """
        if z3.is_false(exact := goal.violations[-1]):
            return None

        # Most goals yield to their first form, and the others may take long to write out.
        @functools.cache
        def script_of(place: int) -> str:
            return self._terms.script([goal.violations[place], *goal.lemmas])

        statement = goal.statement + f", given that {_LEMMA}" * bool(goal.lemmas)
        self.obligations.append(Obligation(statement, "open", script_of(-1)))
        too_weak = set()
        for seed in itertools.count():
            for place, violation in enumerate(goal.violations, -len(goal.violations)):
                self._clock.check()
                script = script_of(place)
                for tactic in tactics_for(script):
                    if place in too_weak:
                        break
                    self._clock.check()
                    first = _FIRST_SLICE * max(len(script) / _SHORT_SCRIPT, 1)
                    clock = self._clock.part(first * 1.5 ** min(seed, 50))
                    answer = solve(script, _names(position), clock, tactic, seed)
                    if answer.is_impossible:
                        self.obligations[-1] = Obligation(statement, "proved", script)
                        return None
                    if answer.example and violation is exact:
                        self.obligations[-1] = Obligation(statement, "failed", script)
                        return self._least(exact, position, answer.example, tactic)
                    if answer.example:
                        too_weak.add(place)
            on_slow()
        raise AssertionError

    def _least(
        self, violation: Term, position: Sequence[Term], example: tuple[int, ...], tactic: Tactic
    ) -> tuple[int, ...]:
        """The least sum, then the least coordinates: easy to solve, and the same for any model."""
        given = [violation]
        measures: list[Callable[[Sequence[Term]], Term]] = [sum]
        measures += map(operator.itemgetter, range(len(position) - 1))
        for measure in measures:
            low = 0
            while low < (high := measure(example)):
                most = min((low + high) // 2, 8 * low + 2, _SMALL)
                if low > most or self._clock.left <= 0:
                    return example
                answer = self.ask([*given, measure(position) <= most], position, tactic)
                if answer.example:
                    example = answer.example
                elif answer.is_impossible:
                    low = most + 1
                else:
                    return example
            given.append(measure(position) == high)
        return example


def _names(unknowns: Sequence[Term]) -> list[str]:
    return [unknown.decl().name() for unknown in unknowns]
