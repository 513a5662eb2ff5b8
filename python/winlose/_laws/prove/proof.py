"""The course of a proof, and the wording of its verdict.

If play ends, the winning positions are the only set that agrees with the ends of play, that every
move from outside enters, and that some move from each of its positions leaves.
"""

import contextlib
import dataclasses
import inspect
from collections.abc import Iterator

from winlose._ask.solver import Solver
from winlose._compile import unbounded
from winlose._compile.values import Unsupported
from winlose._laws.guess.law import Guess, tree_of
from winlose._laws.verify import wants_previous
from winlose._model.deadline import Deadline, OutOfTime
from winlose._model.place import describe_line
from winlose._model.question import WINS, question_named
from winlose._model.text import brief
from winlose._model.verdict import Verdict
from winlose._rule.options import Function, check_timeout
from winlose._rule.signature import Signature, require_function

from . import termination
from .counterexamples import Coordinates, Refuter
from .formula import of_law
from .obligations import Goal, Obligations
from .prover import Prover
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


class _Unknown(Exception):
    """The argument is the reason."""


class _Refuted(Exception):
    """The argument is the verdict."""


def prove(solver: Solver, claim: Function, strategy: Function | None, timeout: float) -> Verdict:
    check_timeout(timeout)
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


@contextlib.contextmanager
def _translating(role: str) -> Iterator[None]:
    try:
        yield
    except Unsupported as unsupported:
        where = f" ({describe_line(*unsupported.place)})" if unsupported.place else ""
        raise _Unknown(f"prove does not translate {unsupported}, in {role}{where}") from None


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
        except _Unknown as unknown:
            self._try_small_positions()
            return Verdict("unknown", f"Unknown: {unknown}.")
        except OutOfTime:
            spent = f"the timeout of {self._timeout:g} s ran out"
            is_on_winners = any(
                o.status == "open" and "has a move" in o.statement for o in self._prover.obligations
            )
            hint = "; a strategy that names the move may help" if is_on_winners else ""
            return Verdict("unknown", f"Unknown: {spent}{hint}.")
        names = ", ".join(self._names)
        floor, has_valid = self._rule.declared.floor, self._rule.options.valid is not None
        scope = "0 that are a possible position" if has_valid else floor or 0
        return Verdict("proved", f"Proved for all integers {names} ≥ {scope}.")

    def _try_small_positions(self) -> None:
        if not self._has_tried_small_positions:
            self._has_tried_small_positions = True
            if (verdict := self._refuter.among_small_positions()) is not None:
                raise _Refuted(verdict)

    def _python_rule(self) -> Function:
        rule, signature = self._rule, self._rule.signature
        function = rule.declared.twin if rule.declared.core else rule.function
        if function is None:
            raise _Unknown(
                f"the rules of {rule.name} are in Rust, and prove reads Python; write them "
                "with wl.game, or test the claim with check"
            )
        if rule.options.start or len(self._names) < len(signature.names):
            mend = ", on game.using(start=None)" if rule.options.start else ""
            raise _Unknown(
                "a proof follows the moves, so it needs a claim about every position "
                f"({', '.join(signature.first_names(len(signature.names)))}){mend}"
            )
        return function

    def _prove(self) -> None:
        function, rule, arity = self._python_rule(), self._rule, len(self._names)
        with _translating("the rules"):
            program = unbounded.of_game(function, rule.signature, rule.search_options, arity)
            self._goals = goals = Obligations(
                program,
                self._names,
                rule.options.misere,
                self._clock,
                self._terms,
                self._prover.lemma,
            )
        with _translating("the claim"):
            if isinstance(self._claim, Guess):
                goals.read_claim(of_law(tree_of(self._claim), arity))
            else:
                goals.read_claim(unbounded.of_claim(self._claim, rule.signature, arity))
        self._require_side_conditions()
        ends = self._play_ends()
        for goal in (goals.results_agree(), goals.losers_can_move(), goals.losers_stay_lost()):
            self._require_of_claim(goal, ends)
        if self._strategy is None:
            self._require_of_claim(goals.winners_can_win(), ends)
        else:
            self._require_of_strategy(self._strategy, ends)
        if not ends:
            raise _Unknown("no measure was found that every move lowers, so play may never end")

    def _counterexample(self, goal: Goal) -> Coordinates | None:
        return self._prover.discharge(goal, self._goals.here, self._try_small_positions)

    def _require_side_conditions(self) -> None:
        goals, show = self._goals, self._refuter.show
        if at := self._counterexample(goals.nothing_raises()):
            self._refuter.raise_any_error(at)
            raise _Unknown(
                f"at {show(at)} the rules or the claim may raise, or leave exact arithmetic as "
                "int(x ** 0.5) does and math.isqrt(x) does not"
            )
        for kind, statement, trouble in _SIDE_CONDITIONS:
            if at := self._counterexample(goals.never(kind, statement)):
                raise _Unknown(f"{show(at)} {trouble}")
        if self._counterexample(goals.stays_natural()):
            self._prover.obligations.pop()
            with _translating("the rules"):
                goal = goals.ends_outside()
            if at := self._counterexample(goal):
                raise _Unknown(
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
        words = ", or else keeps that and lowers ".join(m.in_words(self._names) for m in measures)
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
            raise _Unknown(f"a step of the proof fails at {self._refuter.show(at)}, but {why}")

    def _require_of_strategy(self, strategy: Function, has_no_draws: bool) -> None:
        if wants_previous(strategy) or inspect.isgeneratorfunction(strategy):
            raise _Unknown("a proof needs a strategy that returns a move from the position alone")
        with _translating("the strategy"):
            program = unbounded.of_strategy(strategy, self._rule.signature, len(self._names))
            goals = self._goals.strategy_wins(program)
        for goal in goals:
            if at := self._counterexample(goal):
                self._refute_near(at, has_no_draws)
                raise _Unknown(
                    f"the strategy seems to fail at {self._refuter.show(at)}, where it "
                    f"{self._refuter.answer_of(strategy, at)}; the claim may still be true"
                )
