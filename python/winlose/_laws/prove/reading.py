"""Translating the rules and a statement, and finding what values the coordinates take."""

import contextlib
import copy
import functools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from winlose._compile import unbounded
from winlose._compile.ir import Program
from winlose._compile.labels import Kind, Kinds, NewLabel
from winlose._compile.values import Unsupported
from winlose._laws.guess.law import Guess
from winlose._model.place import describe_line
from winlose._model.question import GRUNDY
from winlose._model.sum import is_sum
from winlose._rule.options import Function

from .statement import Statement, Unknown


class _UnreadClaim(Unknown):
    pass


@contextlib.contextmanager
def translating(role: str, failure: type[Unknown] = Unknown) -> Iterator[None]:
    try:
        yield
    except Unsupported as unsupported:
        where = f" ({describe_line(*unsupported.place)})" if unsupported.place else ""
        raise failure(f"prove does not translate {unsupported}, in {role}{where}") from None


def _bound(function: Function, count: int, fixed: Mapping[int, Any]) -> Function:
    """A function of all the coordinates, which passes on the first few."""
    places = range(count)
    return lambda *at: function(*[fixed[i] if i in fixed else at[i] for i in places])


def default_kinds(statement: Statement) -> Kinds:
    """Those of the statement's coordinates, as far as their defaults tell."""
    signature = statement.solver.positions.signature
    return Kinds.of_defaults(len(statement.names), signature.completed((0,) * signature.required))


class Reading:
    """The programs of one proof. A `Guess` has none, as it is a formula already.

    `law` is a claim about every position, from which the statement is to follow.
    """

    game: Program
    claim: Program | None
    where: Program | None
    #: It makes one move, to the position.
    start: Program | None
    law: Program | None

    def __init__(self, statement: Statement, law: Function | None = None) -> None:
        self._statement, self._law, self._rule = statement, law, statement.solver.rule
        #: Those of a position's coordinates, and of the statement's.
        self.kinds = self.own_kinds = default_kinds(statement)
        #: The labels at which the code could not be read, so that the proof is for integers alone.
        self.left_out: Kinds | None = None
        self.names: Sequence[str] = statement.names

    def translate(self) -> None:
        statement, rule = self._statement, self._rule
        if rule.in_python is None:
            raise Unknown(
                f"the rules of {rule.name} are in Rust, and prove reads Python; write them "
                "with wl.game, or test the claim with check"
            )
        if statement.start:
            self._follow_start()
        else:
            for place, value in statement.fixed.items():
                if self.kinds[place].encoded(value) is None:
                    self.kinds[place].labels.append(value)
        kinds = self.kinds
        presumed = [kind.has_integers for kind in kinds]
        try:
            kinds.settled(self._translated)
        except Unknown as unknown:
            is_closed = not any(kinds[i].gets_label for i in kinds.tagged)
            is_infinity = all(type(label) is float for kind in kinds for label in kind.labels)
            may_narrow = is_infinity or isinstance(unknown, _UnreadClaim)
            if kinds.tagged and is_closed and may_narrow and statement.is_whole:
                # For arithmetic on what is None or infinite only before the first move.
                self.left_out = kinds
                self.kinds = self.own_kinds = _Integers(Kind() for _ in kinds)
                return self.kinds.settled(self._translated)
            for kind, has_integers in zip(kinds, presumed, strict=True):
                kind.has_integers = has_integers
            raise

    def _follow_start(self) -> None:
        statement, signature = self._statement, self._rule.signature
        if any(place not in statement.fixed for place in self.own_kinds.tagged):
            raise Unknown("a proof takes a start of integers; prove game.using(start=None)")
        self.own_kinds = _Integers(Kind() for _ in statement.names)
        count = len(signature.names)
        if signature.rest:
            position = statement.position(statement.small_coordinates(self.own_kinds, 1)[0])
            count = 0 if is_sum(position) else len(signature.coordinates(position))
        self.names = signature.first_names(count)
        self.kinds = Kinds.of_defaults(count, signature.completed((0,) * signature.required))

    def _translated(self) -> list[Program]:
        statement, rule, own = self._statement, self._rule, self.own_kinds
        assert rule.in_python
        with translating("the rules"):
            self.game = unbounded.of_game(
                rule.in_python, rule.signature, rule.proof_options, self.kinds
            )
        bound = functools.partial(_bound, count=statement.count, fixed=statement.fixed)
        read = unbounded.of_number if statement.question is GRUNDY else unbounded.of_claim
        self.claim = self.where = self.start = self.law = None
        if self._law and not isinstance(self._law, Guess):
            with translating("the law"):
                self.law = read(self._law, self.kinds)
        if not isinstance(statement.claim, Guess):
            with translating("the claim", _UnreadClaim):
                self.claim = read(
                    statement.claim if statement.is_whole else bound(statement.claim), own
                )
        if statement.where:
            with translating("where"):
                self.where = unbounded.of_claim(bound(statement.where), own)
        if statement.start:
            with translating("start"):
                start = bound(statement.start)
                self.start = unbounded.of_start(start, len(own), rule.signature, self.kinds)
            return list(filter(None, [self.game, self.law]))
        return list(filter(None, [self.game, self.law, self.claim, self.where]))

    @property
    def row_names(self) -> tuple[str, ...]:
        tags = (f"the place of {self.names[i]} in its list" for i in self.kinds.tagged)
        return (*self.names, *tags)

    def strategy(self, strategy: Function) -> Program:
        kinds = copy.deepcopy(self.kinds)
        with translating("the strategy"):
            try:
                return unbounded.of_strategy(strategy, self._rule.signature, kinds)
            except NewLabel:
                raise Unsupported("a coordinate's value that the rules do not know") from None


class _Integers(Kinds):
    def note_comparisons(self, *_: object) -> None:
        pass
