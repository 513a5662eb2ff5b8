"""Proving a law by induction on the length of play.

If play ends, the values of the positions are the only ones that agree with the ends of play, and
that follow at every other position from the values one move away.
"""

import functools
from collections.abc import Iterator, Sequence

from winlose._core import Automaton
from winlose._model import measure, obligation
from winlose._model.formula import (
    Constant,
    Coordinate,
    Operation,
    all_of,
    any_of,
    negation,
)
from winlose._model.limit import Limit, in_words
from winlose._model.numeration import BINARY, Numeration
from winlose._model.question import GRUNDY, Question

from .law import Law
from .logic import VALUE, Linear, NotAutomatic, Run
from .moves import Moves, made
from .rule import LinearRule
from .terms import Terms


class Breach(Exception):
    """A step of the proof fails at this row of coordinates."""

    def __init__(self, step: str, row: tuple[int, ...]) -> None:
        self.step, self.row = step, row


class Induction:
    """For the positions that keep to those of the `limits` which no move can break.

    What does not depend on the law is settled at once, in binary.
    """

    def __init__(
        self,
        rule: LinearRule,
        misere: bool,
        names: Sequence[str],
        limits: Sequence[Limit],
        run: Run,
    ) -> None:
        self.rule, self._misere, self._names, self._run = rule, misere, names, run
        self.axes = range(rule.arity)
        self.terms = functools.cache(lambda numeration: Terms(numeration, run))
        self._binary = self.terms(BINARY)
        self.limits = self._closed(limits)
        self.inside = all_of([*(limit.node() for limit in self.limits), rule.possible])
        self._in_play = all_of([self.inside, rule.in_play])
        self._moves = functools.cache(lambda n: Moves(self.terms(n), rule, self._in_play))
        self._steps: list[str] = []

    def _closed(self, limits: Sequence[Limit]) -> tuple[Limit, ...]:
        """Drops those that a move can break, until no move breaks any that is left."""
        terms, kept = self._binary, tuple(limits)
        moves = Moves(terms, self.rule, self.rule.in_play) if kept else None

        def is_kept(limit: Limit) -> bool:
            assert moves
            here = terms.truth(all_of(other.node() for other in kept))
            outside = terms.truth(negation(limit.node()))
            return not any(1 in terms.all(here, to).values for to in moves.into(outside))

        while (fewer := tuple(filter(is_kept, kept))) != kept:
            kept = fewer
        return kept

    def _never(self, step: str, terms: Terms, *truths: Automaton) -> None:
        if (at := terms.example(terms.all(*truths))) is not None:
            raise Breach(step, tuple(at.get(axis, 0) for axis in self.axes))

    def require_sound_play(self) -> None:
        """That the rule has an answer everywhere, and that play stays inside and ends."""
        if self._steps:
            return
        terms, rule, steps = self._binary, self.rule, []
        inside, in_play = terms.truth(self.inside), terms.truth(self._in_play)
        if 1 not in inside.values:
            raise NotAutomatic("valid leaves no possible position of non-negative integers")
        within = terms.truth(all_of(limit.node() for limit in self.limits))
        for name, step in obligation.NO_SUCH_END.items():
            if rule.ends_in(name) != Constant(False):
                self._never(step, terms, terms.truth(rule.ends_in(name)), within, inside)
                steps.append(step)
        for track, repeats in rule.repetitions:
            stops = terms.exists([track], terms.truth(negation(repeats)))
            self._never(obligation.LOOPS_END, terms, within, terms.negated(stops))
        steps += [obligation.LOOPS_END] * bool(rule.repetitions)
        for family in rule.families:
            below = any_of(Operation("atmost", (to, Constant(-1))) for to in family.target)
            if 1 in (is_below := terms.truth(below)).values:
                guard = terms.truth(family.guard)
                self._never(
                    obligation.NATURAL, terms, in_play, guard, is_below, made(terms, family)
                )
        if words := in_words(self.limits, self._names):
            steps.append(obligation.closed(words))
        self._steps = [*steps, obligation.NATURAL, self._play_ends()]

    def _play_ends(self) -> str:
        terms, here = self._binary, list(map(Coordinate, self.axes))
        relations = self._moves(BINARY).relations

        def example(*conditions: measure.Condition) -> measure.Found:
            for names, relation in relations.items():
                there = list(map(Coordinate, names))
                truths = (terms.truth(condition.node(here, there)) for condition in conditions)
                if (at := terms.example(terms.all(relation, *truths))) is not None:
                    return measure.Found(tuple(at.get(track, 0) for track in (*self.axes, *names)))
            return measure.Found(is_impossible=True)

        guards = (*(family.guard for family in self.rule.families), self.rule.in_play)
        found = measure.find(self.rule.arity, measure.largest_constant(guards), example)
        if found is None:
            raise NotAutomatic(obligation.NO_MEASURE)
        return obligation.play_ends(measure.in_words(found, self._names))

    def prove(self, question: Question, automaton: Automaton) -> Law:
        """It is a truth: where the mover wins, or where `VALUE` is the Grundy value."""
        self.require_sound_play()
        numeration = Numeration(*automaton.numeration)
        terms, moves = self.terms(numeration), self._moves(numeration)
        automaton = terms.widened(automaton, [*self.axes, *[VALUE] * (question is GRUNDY)])
        steps = list(self._steps)
        breaches = self._of_values if question is GRUNDY else self._of_winners
        for step, *truths in breaches(terms, moves, automaton):
            self._never(step, terms, *truths)
            steps.append(step)
        return Law(self.rule, self.limits, question, automaton, tuple(steps))

    def _of_winners(
        self, terms: Terms, moves: Moves, wins: Automaton
    ) -> Iterator[tuple[str, *tuple[Automaton, ...]]]:
        """Each step, with what would hold together at a position that broke it."""
        rule, loses, in_play = self.rule, terms.negated(wins), terms.truth(self._in_play)
        if rule.ends_in("WIN", "LOSS") != Constant(False):
            won, lost = (terms.truth(rule.ends_in(name)) for name in ("WIN", "LOSS"))
            won, lost = (lost, won) if self._misere else (won, lost)
            wrong = terms.any(terms.all(won, loses), terms.all(lost, wins))
            yield obligation.RESULTS_AGREE, terms.truth(self.inside), wrong
        if self._misere:
            can_move = terms.any(*moves.into(terms.true))
            yield obligation.LOSERS_CAN_MOVE, in_play, loses, terms.negated(can_move)
            in_play = terms.all(in_play, can_move)
        can_win = terms.any(*moves.into(terms.all(loses, terms.truth(self.inside))))
        yield obligation.LOSERS_STAY_LOST, loses, can_win
        yield obligation.WINNERS_CAN_WIN, in_play, wins, terms.negated(can_win)

    def _of_values(
        self, terms: Terms, moves: Moves, has_value: Automaton
    ) -> Iterator[tuple[str, *tuple[Automaton, ...]]]:
        inside = terms.truth(self.inside)
        if self._misere or 1 in terms.all(inside, terms.truth(self.rule.ends_in("WIN"))).values:
            raise NotAutomatic("Grundy values need normal play that ends in a loss for the mover")
        yield obligation.HAS_VALUE, inside, terms.negated(terms.exists([VALUE], has_value))
        reached = terms.any(*moves.into(terms.all(has_value, inside)))
        yield obligation.VALUE_CHANGES, has_value, reached
        own = terms.renamed(has_value, [*self.axes, VALUE + 1])
        is_less = terms.between(1, Linear({VALUE + 1: 1, VALUE: -1}), None)
        smaller = terms.exists([VALUE + 1], terms.all(own, is_less))
        yield obligation.SMALLER_VALUES, inside, smaller, terms.negated(reached)
