"""The course of a proof, and the wording of its verdict.

If play ends, the winning positions are the only set that agrees with the ends of play, that every
move from outside enters, and that some move from each of its positions leaves.
"""

import dataclasses
import inspect

from winlose._ask.solver import Solver
from winlose._compile.labels import Kinds
from winlose._laws.guess.law import Guess
from winlose._laws.verify import wants_previous
from winlose._model.deadline import Deadline, OutOfTime
from winlose._model.question import WINS, question_named
from winlose._model.text import brief
from winlose._model.verdict import Verdict
from winlose._rule.options import Function, check_timeout
from winlose._rule.signature import Signature, require_function

from . import termination
from .counterexamples import Coordinates, Refuter
from .obligations import Goal, Obligations
from .prover import Prover
from .reading import Reading, Unknown, translating
from .smt import Answer
from .terms import Term, Terms, negated

#: Events that a proof rules out: each with its obligation, and what to say where it happens.
_SIDE_CONDITIONS = (
    (
        "beyond",
        "every position is within the bound",
        "lies beyond the bound; prove the game without it, by game.using(bound=None), or make the "
        "fence part of the rules with valid=...",
    ),
    ("split", "no move is a sum", "has a move to a Sum, and who wins the parts does not settle it"),
    ("DRAW", "no position is a stated draw", "is a draw, and a proof needs a winner everywhere"),
)


class _Refuted(Exception):
    """The argument is the verdict."""


def prove(solver: Solver, claim: Function, strategy: Function | None, timeout: float) -> Verdict:
    check_timeout(timeout)
    if solver.rule.options.scoring:
        raise ValueError(
            "prove is for games that are won or lost, not for one with scoring=True; test the "
            'claim on a table with check(claim, ..., of="score")'
        )
    if not callable(claim):
        hint = "; guess gives None when it finds no law" if claim is None else ""
        raise TypeError(f"prove takes the claim first, a function, not {brief(claim)}{hint}")
    if isinstance(claim, Guess) and question_named(claim.of) is not WINS:
        raise ValueError(f"prove takes a claim about who wins, but this guess is of {claim.of}")
    names = _names(solver.positions.signature, claim)
    require_function("the claim", claim, names)
    if strategy is not None and solver.rule.options.start is None:
        keywords = {"previous": None} if wants_previous(strategy) else {}
        require_function("the strategy", strategy, names, **keywords)
    return _Proof(solver, claim, strategy, names, float(timeout)).verdict()


def _names(signature: Signature, claim: Function) -> tuple[str, ...]:
    """The coordinates that the claim is about."""
    own = Signature(claim, "the claim")
    if signature.rest is None:
        is_short = own.rest is None and signature.fits(len(own.names)) and own.names
        return signature.names[: len(own.names)] if is_short else signature.names
    if own.rest is not None or not own.names or not signature.fits(len(own.names)):
        raise TypeError(
            f"a proof is for a fixed number of {signature.rest}, so the claim must name each "
            "coordinate, as in lambda a, b: a != b"
        )
    return own.names


class _Proof:
    def __init__(
        self,
        solver: Solver,
        claim: Function,
        strategy: Function | None,
        names: tuple[str, ...],
        timeout: float,
    ) -> None:
        self._rule, self._claim, self._strategy, self._names = solver.rule, claim, strategy, names
        self._timeout, self._clock, self._terms = timeout, Deadline(timeout), Terms()
        self._prover = Prover(self._terms, self._clock)
        self._refuter = Refuter(solver, claim, names, self._clock)
        signature = solver.positions.signature
        self._kinds = Kinds.of_defaults(len(names), signature.completed((0,) * signature.required))
        self._has_tried_small_positions = False

    def verdict(self) -> Verdict:
        try:
            verdict = self._attempt()
        except _Refuted as refuted:
            verdict = refuted.args[0]
        return dataclasses.replace(verdict, obligations=tuple(self._prover.obligations))

    def _attempt(self) -> Verdict:
        try:
            self._prove()
        except Unknown as unknown:
            self._try_small_positions()
            return Verdict("unknown", f"Unknown: {unknown}.")
        except OutOfTime:
            spent = f"the timeout of {self._timeout:g} s ran out"
            is_on_winners = any(
                o.status == "open" and "has a move" in o.statement for o in self._prover.obligations
            )
            hint = "; a strategy that names the move may help" if is_on_winners else ""
            return Verdict("unknown", f"Unknown: {spent}{hint}.")
        return Verdict("proved", f"Proved {self._scope()}.")

    def _scope(self) -> str:
        kinds, left_out = self._reading.kinds, self._reading.left_out
        names = [n for n, kind in zip(self._names, kinds, strict=True) if kind.has_integers]
        floor, has_valid = self._rule.declared.floor, self._rule.options.valid is not None
        least = "0 that are a possible position" if has_valid else floor or 0
        integers = [f"for all integers {', '.join(names)} ≥ {least}"] if names else []
        scope = ", and ".join(integers + kinds.in_words(self._names))
        if left_out:
            others = " or ".join(self._names[i] for i in left_out.tagged)
            scope += f", but not where {others} is no integer"
        return scope

    def _try_small_positions(self) -> None:
        if not self._has_tried_small_positions:
            self._has_tried_small_positions = True
            if (verdict := self._refuter.among_small_positions(self._kinds)) is not None:
                raise _Refuted(verdict)

    def _python_rule(self) -> Function:
        rule, signature = self._rule, self._rule.signature
        function = rule.declared.twin if rule.declared.core else rule.function
        if function is None:
            raise Unknown(
                f"the rules of {rule.name} are in Rust, and prove reads Python; write them "
                "with wl.game, or test the claim with check"
            )
        if rule.options.start or len(self._names) < len(signature.names):
            mend = ", on game.using(start=None)" if rule.options.start else ""
            raise Unknown(
                "a proof follows the moves, so it needs a claim about every position "
                f"({', '.join(signature.first_names(len(signature.names)))}){mend}"
            )
        return function

    def _prove(self) -> None:
        rule = self._rule
        self._reading = Reading(rule, self._python_rule(), self._claim, self._kinds)
        game, claim = self._reading.programs()
        kinds, misere, lemma = self._reading.kinds, rule.options.misere, self._prover.lemma
        with translating("the rules"):
            goals = Obligations(game, self._names, kinds, misere, self._clock, self._terms, lemma)
        with translating("the claim"):
            goals.read_claim(claim)
        self._goals = goals
        if self._reading.left_out:
            self._try_small_positions()
        self._require_side_conditions()
        ends = self._play_ends()
        for goal in (goals.results_agree(), goals.losers_can_move(), goals.losers_stay_lost()):
            self._require_of_claim(goal, ends)
        if self._strategy is None:
            self._require_of_claim(goals.winners_can_win(), ends)
        else:
            self._require_of_strategy(self._strategy, ends)
        if not ends:
            raise Unknown("no measure was found that every move lowers, so play may never end")

    def _counterexample(self, goal: Goal) -> Coordinates | None:
        row = self._prover.discharge(goal, self._goals.here, self._try_small_positions)
        return row and self._reading.kinds.decoded(row)

    def _require_a_position(self) -> None:
        """Every claim is true of no position."""
        if self._rule.options.valid is None:
            return
        steps = len(self._prover.obligations)
        try:
            at = self._counterexample(self._goals.no_position())
        finally:
            del self._prover.obligations[steps:]
        if at is None:
            self._prover.obligations.clear()
            raise Unknown("valid leaves no possible position of non-negative integers")
        if not self._refuter.is_possible(at) and not self._refuter.has_position(self._kinds):
            raise Unknown("no position of non-negative integers was found that valid allows")

    def _require_side_conditions(self) -> None:
        goals, show = self._goals, self._refuter.show
        if at := self._counterexample(goals.nothing_raises()):
            self._refuter.raise_any_error(at)
            raise Unknown(
                f"at {show(at)} the rules or the claim may raise, or leave exact arithmetic as "
                "int(x ** 0.5) does and math.isqrt(x) does not"
            )
        self._require_a_position()
        for kind, statement, trouble in _SIDE_CONDITIONS:
            if at := self._counterexample(goals.never(kind, statement)):
                raise Unknown(f"{show(at)} {trouble}")
        if self._counterexample(goals.stays_natural()):
            self._prover.obligations.pop()
            with translating("the rules"):
                goal = goals.ends_outside()
            if at := self._counterexample(goal):
                raise Unknown(
                    f"from {show(at)} play goes on through a negative coordinate, where the claim "
                    "says nothing; if that is no legal move, drop it with valid=..."
                )

    def _play_ends(self) -> bool:
        terms, here, there = self._terms, self._goals.here, self._goals.there
        move = self._goals.move()

        def ask(violation: list[Term]) -> Answer:
            answer = self._prover.ask(violation, here + there)
            if answer == Answer():
                # The search may now take all the time, and a false claim needs no measure.
                self._try_small_positions()
            return answer

        measures = termination.find(terms, move, here, there, ask)
        if measures is None:
            return False
        tags = [f"the place of {self._names[i]} in its list" for i in self._reading.kinds.tagged]
        names = (*self._names, *tags)
        words = ", or else keeps that and lowers ".join(m.in_words(names) for m in measures)
        violation = terms.all(move, negated(termination.falls(terms, measures, here, there)))
        return not self._counterexample(
            Goal(f"play ends, as every move lowers {words}", [violation])
        )

    def _refute_near(self, at: Coordinates, has_no_draws: bool) -> None:
        self._try_small_positions()
        refuter = self._refuter
        verdict = refuter.by_solving(at)
        if verdict is None:
            verdict = refuter.by_contradiction(at, has_no_draws)
        if verdict is not None:
            raise _Refuted(verdict)

    def _require_of_claim(self, goal: Goal, has_no_draws: bool) -> None:
        if at := self._counterexample(goal):
            self._refute_near(at, has_no_draws)
            why = (
                "running the rule did not confirm it: the position may be too large, or the solver "
                "misled by bit operations"
                if has_no_draws
                else "play may never end, as no measure was found that every move lowers"
            )
            raise Unknown(f"a step of the proof fails at {self._refuter.show(at)}, but {why}")

    def _require_of_strategy(self, strategy: Function, has_no_draws: bool) -> None:
        if wants_previous(strategy) or inspect.isgeneratorfunction(strategy):
            raise Unknown("a proof needs a strategy that returns a move from the position alone")
        program = self._reading.strategy(strategy)
        with translating("the strategy"):
            goals = self._goals.strategy_wins(program)
        for goal in goals:
            if at := self._counterexample(goal):
                self._refute_near(at, has_no_draws)
                raise Unknown(
                    f"the strategy seems to fail at {self._refuter.show(at)}, where it "
                    f"{self._refuter.answer_of(strategy, at)}; the claim may still be true"
                )
