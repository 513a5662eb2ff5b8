"""What has to be shown, as formulas that a position would satisfy if it broke the proof."""

import dataclasses
from collections.abc import Iterator, Sequence

import z3

from winlose._compile.ir import Code, Program
from winlose._compile.labels import Kinds, stand_in
from winlose._compile.values import Unsupported
from winlose._model import obligation
from winlose._model.deadline import Deadline
from winlose._model.limit import Limit

from . import quadratic, witnesses
from .execution import Event, Lemma, Run
from .integers import with_shared_remainders
from .terms import Term, Terms, exists, negated, replaced

#: SMT-LIB has its own meaning for these.
_RESERVED = {"_", "abs", "distinct", "div", "exists", "false", "forall", "ite", "let", "match"}
_RESERVED |= {"mod", "par", "rem", "select", "store", "true", "xor"}


_NO_SUCH_EVENT = obligation.NO_SUCH_END | {"split": "no move is a sum", "WIN": "no win is stated"}


@dataclasses.dataclass(frozen=True)
class Goal:
    statement: str
    #: Ways to break it. The last is exact; any before it are easier, and have more solutions.
    violations: Sequence[Term]
    #: Facts of number theory, which are added if the solver does not manage without.
    lemmas: Sequence[Term] = ()


class Obligations:
    """The formulas are in the coordinates `here`, and speak of possible positions only."""

    def __init__(
        self,
        game: Program,
        names: Sequence[str],
        kinds: Kinds,
        misere: bool,
        clock: Deadline,
        terms: Terms,
        lemma: Lemma,
    ) -> None:
        self._game, self.is_misere, self._clock, self._lemma = game, misere, clock, lemma
        self.terms = terms
        plain = (n if n.isascii() and n not in _RESERVED else terms.new_name("x") for n in names)
        tags = (terms.new_name("tag") for _ in kinds.tagged)
        self.here = [z3.Int(name, terms.context) for name in (*plain, *tags)]
        #: The position after a move.
        self.there = [terms.unknown("next") for _ in self.here]
        self.natural = terms.all(self._is_natural(self.here), *self._tags_fit(kinds))
        self._guard = self._events(game, game.guard, self.natural)
        self._possible = terms.all(self.natural, negated(self._does(self._guard, "impossible")))
        self._rule = self._events(game, game.body, self._possible)
        self._moves = [event for event in self._rule if event.kind == "move"]
        self._within = terms.true
        #: What the rule does at negative coordinates, once moves are known to lead there.
        self._outside: list[Event] | None = None

    def _tags_fit(self, kinds: Kinds) -> Iterator[Term]:
        """Every move keeps to this, as it is how a label is written."""
        for i, tag in zip(kinds.tagged, self.here[len(kinds) :], strict=True):
            labels = enumerate(kinds[i].labels, 1)
            ways = [z3.And(tag == n, self.here[i] == stand_in(label)) for n, label in labels]
            yield self.terms.any(*ways, *[tag == 0] * kinds[i].has_integers)

    def no_position(self) -> Goal:
        return self._goal("no position is possible")

    def breaks(self, given: Sequence[Limit], wanted: Sequence[Limit]) -> Term:
        """That a move from a position which keeps to some limits breaks one of the others."""
        kept = self.terms.all(*(limit.holds(self.there) for limit in wanted))
        return self.terms.all(*(x.holds(self.here) for x in given), self.move(), negated(kept))

    def keep_to(self, limits: Sequence[Limit]) -> None:
        self._within = self.terms.all(*(limit.holds(self.here) for limit in limits))
        self._possible = self.terms.all(self._possible, self._within)

    def possible_at(self, position: Sequence[Term]) -> Term:
        return replaced(self._possible, self.here, position)

    def function(
        self, program: Program, given: Sequence[Term], within: Term, is_value: bool
    ) -> tuple[list[Term], Term]:
        """What a function of the position gives, a truth or a row, and where it raises."""
        terms, code = self.terms, program.body if is_value else program.guard
        padded = [*given, *[terms.integer(0)] * (program.arity - len(given))]
        events = Run(terms, program, self._clock, self._lemma, padded, within).events_of(code)
        raises = self._might(events, "fail")
        if not is_value:
            return [negated(self._does(events, "impossible"))], raises
        moves = [event for event in events if event.kind == "move"]
        if not moves or any(move.counters for move in moves):
            raise Unsupported("a value that is returned from within a loop")
        row = list(moves[0].target)
        for move in moves[1:]:
            row = [
                z3.If(move.condition, new, old) for new, old in zip(move.target, row, strict=True)
            ]
        return row, terms.any(raises, negated(self._does(moves, "move")))

    def read_claim(self, claim: Program, is_value: bool) -> None:
        (said, *_), self._claim_raises = self.function(claim, self.here, self._possible, is_value)
        #: Whether the mover wins, or else the Grundy value.
        self._wins = with_shared_remainders(said)
        self._lemmas = quadratic.lemmas([self._wins, *self.terms.facts([self._wins])])

    def _events(self, program: Program, code: Code, assumption: Term) -> list[Event]:
        run = Run(self.terms, program, self._clock, self._lemma, self.here, assumption)
        return run.events_of(code)

    def _is_natural(self, position: Sequence[Term]) -> Term:
        return self.terms.all(*(x >= 0 for x in position))

    def _does(self, events: list[Event], *kinds: str) -> Term:
        return self.terms.any(*(exists(e.turns, e.condition) for e in events if e.kind in kinds))

    def _might(self, events: list[Event], *kinds: str) -> Term:
        """Like `_does`, with the counters left free. It must not be negated."""
        return self.terms.any(*(e.condition for e in events if e.kind in kinds))

    def _goal(self, statement: str, *conditions: Term) -> Goal:
        return Goal(statement, [self.terms.all(self._possible, *conditions)])

    def _same(self, one: Sequence[Term], other: Sequence[Term]) -> Term:
        return self.terms.all(*(x == y for x, y in zip(one, other, strict=True)))

    def _step(self, moves: list[Event]) -> Term:
        """A move from `here` to `there`. It must not be negated."""
        terms = self.terms
        return terms.any(*(terms.all(m.condition, self._same(m.target, self.there)) for m in moves))

    def claimed_at(self, position: Sequence[Term]) -> Term:
        wins = self._wins
        if self._outside is not None:
            stated = self._does(self._outside, "WIN")
            wins = z3.If(self.natural, wins, negated(stated) if self.is_misere else stated)
        return with_shared_remainders(replaced(wins, self.here, position))

    def _lemmas_at(self, position: Sequence[Term]) -> Term:
        return replaced(self.terms.all(*self._lemmas), self.here, position)

    def nothing_raises(self) -> Goal:
        terms = self.terms
        inside = terms.all(
            self._possible, terms.any(self._might(self._rule, "fail"), self._claim_raises)
        )
        anywhere = terms.any(self._might(self._guard, "fail"), inside)
        violation = terms.all(self.natural, self._within, anywhere)
        return Goal(obligation.NO_SUCH_END["fail"], [violation])

    def never(self, kind: str) -> Goal:
        statement = _NO_SUCH_EVENT[kind]
        return self._goal(statement, self._might(self._rule, kind))

    def stays_natural(self) -> Goal:
        leaves = self._step(self._moves), negated(self._is_natural(self.there))
        return self._goal(obligation.NATURAL, *leaves)

    def ends_outside(self) -> Goal:
        """From now on, a position with a negative coordinate has the rule's own result."""
        self._outside = self._events(self._game, self._game.body, negated(self.natural))
        goes_on = self._does(self._outside, "move", "split", "fail", "beyond", "DRAW")
        return self._goal(
            "a move to a negative coordinate ends the game",
            *self.stays_natural().violations,
            replaced(goes_on, self.here, self.there),
        )

    def move(self) -> Term:
        """Between possible positions. It must not be negated."""
        return self.terms.all(self._possible, self._step(self._moves), self._is_natural(self.there))

    def of_losers(self) -> Iterator[Goal]:
        yield from (self._results_agree(), self._losers_can_move(), self._losers_stay_lost())

    def of_values(self) -> Iterator[Goal]:
        terms, value, less = self.terms, self._wins, self.terms.unknown("less")
        yield self._goal(obligation.HAS_VALUE, value < 0)
        keeps = (terms.all(m.condition, self.claimed_at(m.target) == value) for m in self._moves)
        yield Goal(
            obligation.VALUE_CHANGES, [terms.all(self._possible, terms.any(*keeps))], self._lemmas
        )
        good = [terms.all(m.condition, self.claimed_at(m.target) == less) for m in self._moves]
        given = terms.all(self._possible, less >= 0, less < value)
        violations = self._none_of(given, good, (), (less, value - less - 1))
        yield Goal(obligation.SMALLER_VALUES, violations, self._lemmas)

    def _results_agree(self) -> Goal:
        won, lost = ("LOSS", "WIN") if self.is_misere else ("WIN", "LOSS")
        wrong = z3.If(self._wins, self._might(self._rule, lost), self._might(self._rule, won))
        is_stated = any(event.kind in (won, lost) for event in self._rule)
        violation = self.terms.all(self._possible, wrong) if is_stated else self.terms.false
        return Goal(obligation.RESULTS_AGREE, [violation], self._lemmas)

    def _in_play(self, is_winning: bool) -> Term:
        stated = self._does(self._rule, "WIN", "LOSS")
        side = self._wins if is_winning else negated(self._wins)
        return self.terms.all(self._possible, negated(stated), side)

    def _must_win(self) -> Term:
        """The positions at which the claim needs a winning move."""
        can_move = self._might(self._moves, "move") if self.is_misere else self.terms.true
        return self.terms.all(self._in_play(True), can_move)

    def _losers_can_move(self) -> Goal:
        stuck = negated(self._does(self._moves, "move")) if self.is_misere else self.terms.false
        return self._goal(obligation.LOSERS_CAN_MOVE, self._in_play(False), stuck)

    def _losers_stay_lost(self) -> Goal:
        terms = self.terms
        joins = (terms.all(m.condition, negated(self.claimed_at(m.target))) for m in self._moves)
        violation = terms.all(self._possible, negated(self._wins), terms.any(*joins))
        return Goal(obligation.LOSERS_STAY_LOST, [violation], self._lemmas)

    def winners_can_win(self) -> Goal:
        terms = self.terms
        good = [terms.all(m.condition, negated(self.claimed_at(m.target))) for m in self._moves]
        violations = self._none_of(self._must_win(), good, ())
        if self._lemmas:
            pairs = zip(self._moves, good, strict=True)
            helped = [z3.Implies(self._lemmas_at(move.target), g) for move, g in pairs]
            with_lemmas = self._none_of(self._must_win(), helped, ())
            violations = [*violations[:-1], *with_lemmas]
        return Goal(obligation.WINNERS_CAN_WIN, violations, self._lemmas)

    def strategy_wins(self, strategy: Program) -> list[Goal]:
        terms, due = self.terms, self._must_win()
        events = self._events(strategy, strategy.body, terms.all(self._possible, self._wins))
        choices = [event for event in events if event.kind == "move"]
        chosen = terms.all(due, self._step(choices))
        silent = terms.any(self._might(events, "fail"), negated(self._does(choices, "move")))
        legal = [terms.all(m.condition, self._same(m.target, self.there)) for m in self._moves]
        misses = (
            terms.all(c.condition, self.claimed_at(c.target), self._lemmas_at(c.target))
            for c in choices
        )
        return [
            self._goal("the strategy answers at each winning position", due, silent),
            Goal("the strategy's move is legal", self._none_of(chosen, legal, self.there)),
            Goal(
                "the strategy's move leads to a losing position",
                [terms.all(due, terms.any(*misses))],
                self._lemmas,
            ),
        ]

    def _none_of(
        self, given: Term, wanted: list[Term], target: Sequence[Term], turns: Sequence[Term] = ()
    ) -> list[Term]:
        """That no move is as wanted: first at a few likely turns of its loops, then at all."""
        terms, pairs = self.terms, list(zip(self._moves, wanted, strict=True))
        exact = terms.all(given, *(negated(exists(m.turns, w)) for m, w in pairs))
        if not any(move.counters for move in self._moves):
            return [exact]
        violations = []
        for hints in witnesses.hints(terms, given, target, turns):
            tried = (x for m, w in pairs for x in witnesses.instances(m, w, hints))
            violations.append(terms.all(given, *map(negated, tried)))
        return [*violations, exact]
