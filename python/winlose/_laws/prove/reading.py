"""Translating the rules, a claim and a strategy, and finding what values the coordinates take."""

import contextlib
import copy
import dataclasses
from collections.abc import Iterator

from winlose._compile import unbounded
from winlose._compile.ir import Program
from winlose._compile.labels import Kind, Kinds, NewLabel
from winlose._compile.values import Unsupported
from winlose._laws.guess.law import Guess, tree_of
from winlose._model.place import describe_line
from winlose._rule.options import Function
from winlose._rule.rule import Rule

from .formula import of_law


class Unknown(Exception):
    """The argument is the reason."""


class _UnreadClaim(Unknown):
    pass


@contextlib.contextmanager
def translating(role: str, failure: type[Unknown] = Unknown) -> Iterator[None]:
    try:
        yield
    except Unsupported as unsupported:
        where = f" ({describe_line(*unsupported.place)})" if unsupported.place else ""
        raise failure(f"prove does not translate {unsupported}, in {role}{where}") from None


@dataclasses.dataclass
class Reading:
    rule: Rule
    function: Function
    claim: Function
    #: Filled in as the code is read.
    kinds: Kinds
    #: The labels at which the code could not be read, so that the proof is for integers alone.
    left_out: Kinds | None = None

    def programs(self) -> tuple[Program, Program]:
        """The game's and the claim's."""
        kinds = self.kinds
        presumed = [kind.has_integers for kind in kinds]
        for kind in kinds:
            kind.has_integers = True
        try:
            programs = self._with_every_label()
            if not kinds.tagged:
                return programs
            kinds.settle(programs)
            return self._with_every_label()
        except Unknown as unknown:
            is_closed = not any(kinds[i].gets_label for i in kinds.tagged)
            is_infinity = all(type(label) is float for kind in kinds for label in kind.labels)
            if kinds.tagged and is_closed and (is_infinity or isinstance(unknown, _UnreadClaim)):
                return self._for_integers()
            for kind, has_integers in zip(kinds, presumed, strict=True):
                kind.has_integers = has_integers
            raise

    def _with_every_label(self) -> tuple[Program, Program]:
        while True:
            with contextlib.suppress(NewLabel):
                return self._translated(self.kinds)

    def _for_integers(self) -> tuple[Program, Program]:
        """For arithmetic on a coordinate that is None or infinite only before the first move."""
        self.left_out, self.kinds = self.kinds, _Integers(Kind() for _ in self.kinds)
        return self._with_every_label()

    def _translated(self, kinds: Kinds) -> tuple[Program, Program]:
        rule, claim = self.rule, self.claim
        with translating("the rules"):
            game = unbounded.of_game(self.function, rule.signature, rule.search_options, kinds)
        with translating("the claim", _UnreadClaim):
            if isinstance(claim, Guess):
                return game, of_law(tree_of(claim), kinds)
            return game, unbounded.of_claim(claim, rule.signature, kinds)

    def strategy(self, strategy: Function) -> Program:
        kinds = copy.deepcopy(self.kinds)
        with translating("the strategy"):
            try:
                return unbounded.of_strategy(strategy, self.rule.signature, kinds)
            except NewLabel:
                raise Unsupported("a coordinate's value that the rules do not know") from None


class _Integers(Kinds):
    def note_comparisons(self, *_: object) -> None:
        pass
