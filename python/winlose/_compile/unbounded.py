"""Programs over Python's own integers, for proofs: a game's, a claim's and a strategy's."""

import ast
import functools
from collections.abc import Callable, Sequence
from typing import NoReturn

from winlose._rule.options import Function, Options
from winlose._rule.signature import Signature

from . import sequences, tables
from .arithmetic import apply
from .builder import Label
from .ir import Operand, Program, Var
from .labels import Kind, Kinds, stand_in
from .program import GameTranslator
from .scope import Scope
from .values import Choice, SumOf, Unsupported, describe, is_constant, make_tuple

_LABELS = (str, bool, tuple, frozenset, type(None))


class _ProofTranslator(GameTranslator):
    """Raises `NewLabel` where it finds that a coordinate has one more."""

    def __init__(
        self, rule: Function, signature: Signature, options: Options, kinds: Kinds
    ) -> None:
        if options.scoring:
            raise Unsupported("a game with scoring=True")
        layout = (None,) * kinds.width
        super().__init__(rule, signature, options, layout, is_unbounded=True)
        self._kinds = kinds
        #: The coordinates of the case that is being translated.
        self._case: Sequence[object] = ()

    def program(self) -> Program:
        program = super().program()
        self._kinds.note_comparisons(self._b.compared, self._b.copied)
        return program

    def _at(self, integers: Sequence[Operand], run: Callable[[list[object]], object]) -> None:
        b, kinds = self._b, self._kinds
        values, tags = integers[: len(kinds)], integers[len(kinds) :]
        if not tags:
            run(list(values))
            return

        def run_case(case: tuple[int, ...], done: Label) -> NoReturn:
            outer, self._case = self._case, kinds.decoded([*values, *case])
            try:
                run(list(self._case))
            finally:
                self._case = outer
            b.leave(done)

        def run_cases(done: Label) -> None:
            for case in kinds.cases():
                test: Operand = True
                for tag, number in zip(tags, case, strict=True):
                    test = apply(b, "and", test, apply(b, "eq", tag, number))
                b.when(test, functools.partial(run_case, case, done))

        b.block(run_cases)

    def _emit_move(self, to: list[Operand], score: Operand, again: bool) -> None:
        if again:
            raise Unsupported("a move with again=True")
        super()._emit_move(to, score, again)

    def _integers(self, position: object) -> list[Operand]:
        kinds = self._kinds
        items = self._items(position, self._signature, len(kinds))
        values, tags = zip(*map(self._encoded, kinds, items), strict=True)
        for i in kinds.tagged:
            is_from_label = not isinstance(self._case[i], Var)
            kinds[i].gets_label |= tags[i] != 0
            kinds[i].gets_integer |= is_from_label and self._may_be_integer(kinds[i], items[i])
        return [*values, *(tags[i] for i in kinds.tagged)]

    def _items(self, position: object, signature: Signature, count: int) -> Sequence[object]:
        row = sequences.fixed(self._b, make_tuple([position]) if signature.bare else position)
        items = row.items if row and row.kind is tuple else None
        if items is not None and signature.fits(len(items)):
            items = signature.completed(items)
        if items is None or len(items) != count:
            raise Unsupported(
                f"a move to {describe(position)} where a position is a tuple of {count}"
            )
        return items

    def _may_be_integer(self, kind: Kind, value: object) -> bool:
        options = value.options if isinstance(value, Choice) else [value]
        return not all(is_constant(option) and kind.is_label(option) for option in options)

    def _encoded(self, kind: Kind, value: object) -> tuple[Operand, Operand]:
        """The value as a coordinate and a tag."""
        b = self._b
        if isinstance(value, Choice):
            pairs = [self._encoded(kind, option) for option in value.options]
            number, tag = (
                b.operand(tables.pick(b, c, value.index)) for c in zip(*pairs, strict=True)
            )
            return number, tag
        if is_constant(value) and kind.is_label(value) and type(value) in _LABELS:
            return stand_in(value), kind.tag(value)
        return b.operand(value), 0


def of_game(rule: Function, signature: Signature, options: Options, kinds: Kinds) -> Program:
    return _ProofTranslator(rule, signature, options, kinds).program()


def _no_moves(*coordinates: int) -> None:
    pass


_ANY_COORDINATES = Signature(_no_moves, "the claim")


def of_claim(claim: Function, kinds: Kinds) -> Program:
    """Its guard ends in "impossible" where the claim is false."""
    return of_game(_no_moves, _ANY_COORDINATES, Options(valid=claim), kinds)


class _StrategyTranslator(_ProofTranslator):
    def _returned(self, node: ast.expr, scope: Scope, done: Label) -> None:
        value = self._translator.value(node, scope)
        if value is None:
            self._b.end("fail")
        self._yielded(value)


def of_strategy(strategy: Function, signature: Signature, kinds: Kinds) -> Program:
    """Its body makes one move, or fails."""
    return _StrategyTranslator(strategy, signature, Options(), kinds).program()


class _NumberTranslator(_StrategyTranslator):
    def _integers(self, position: object) -> list[Operand]:
        return [self._b.operand(position), *[0] * (self._arity - 1)]


def of_number(function: Function, kinds: Kinds) -> Program:
    """Its body makes one move, whose first coordinate is the function's value."""
    return _NumberTranslator(function, _ANY_COORDINATES, Options(), kinds).program()


class _StartTranslator(_StrategyTranslator):
    """A program's moves have as many coordinates as it has, so the fewer are padded."""

    def __init__(self, start: Function, count: int, signature: Signature, kinds: Kinds) -> None:
        padded = Kinds(Kind() for _ in range(max(count, kinds.width)))
        super().__init__(start, _ANY_COORDINATES, Options(), padded)
        self._of_rule = signature, kinds

    def _move(self, item: object, score: Operand, again: Operand) -> None:
        if isinstance(item, SumOf):
            raise Unsupported("a Sum")
        super()._move(item, score, again)

    def _integers(self, position: object) -> list[Operand]:
        signature, kinds = self._of_rule
        items = self._items(position, signature, len(kinds))
        values, tags = zip(*map(self._encoded, kinds, items), strict=True)
        for i in kinds.tagged:
            if isinstance(items[i], Var):
                raise Unsupported("a parameter in the place of a coordinate that has labels")
            kinds[i].gets_integer |= self._may_be_integer(kinds[i], items[i])
        return [*values, *(tags[i] for i in kinds.tagged), *[0] * (self._arity - kinds.width)]


def of_start(start: Function, count: int, signature: Signature, kinds: Kinds) -> Program:
    """Of so many integers. Its body makes one move, to the position."""
    return _StartTranslator(start, count, signature, kinds).program()
