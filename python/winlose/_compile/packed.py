"""A whole game whose positions are objects, as functions of one."""

import ast
import dataclasses
from collections.abc import Callable, Sequence
from typing import NoReturn

from winlose._rule.options import Function, Options
from winlose._rule.signature import Signature

from . import ir, objects, sequences
from .builder import Label
from .constants import Classes
from .heap import Heap, box, call
from .ir import Operand, Var
from .program import GameTranslator
from .scope import Scope
from .values import Boxed, Choice, Spread, SumOf, make_tuple


@dataclasses.dataclass(frozen=True)
class PackedProgram:
    objects: ir.Objects
    #: The numbers of the functions that list the moves, test `valid` and give the key.
    body: int
    guard: int | None
    key: int | None


class PackedTranslator(GameTranslator):
    def __init__(
        self, rule: Function, signature: Signature, options: Options, classes: Classes
    ) -> None:
        self._heap = Heap(classes, holds_positions=True)
        super().__init__(rule, signature, options, None, is_unbounded=False, heap=self._heap)

    def packed_program(self) -> PackedProgram:
        valid, key, here = self._options.valid, self._options.key, [Var(0)]

        def give(node: ast.expr, scope: Scope, _: Label) -> None:
            call(self._b, "return", self._translator.value(node, scope))

        def keyed(at: list[object]) -> None:
            self._translator.run(key, at, {}, give, otherwise=lambda v: call(self._b, "return", v))

        body = self._function(lambda: self._moves(here))
        guard = valid and self._function(lambda: self._end_unless(valid, here, "impossible"))
        known_by = key and self._function(lambda: self._at(here, keyed))
        self._check(self._heap.functions)
        return PackedProgram(self._heap.objects(), body, guard, known_by)

    def _function(self, emit: Callable[[], object]) -> int:
        function = self._b.function(emit)
        self._heap.functions.append(function)
        return len(self._heap.functions) - 1

    def _coordinates(self, integers: Sequence[Operand]) -> list[object]:
        (word,), signature = integers, self._signature
        assert isinstance(word, Var)
        if signature.bare:
            return [Boxed(word)]
        if signature.rest:
            return [Spread(Boxed(word))]
        return [call(self._b, "item", Boxed(word), i) for i in range(len(signature.names))]

    def _listed_moves(self, value: object) -> object:
        if isinstance(value, Boxed | Choice | frozenset) or sequences.kind_of(value) is tuple:
            return call(self._b, "returned", value, Boxed(Var(0)))
        return value

    def _pay_off(self, score: Operand) -> NoReturn:
        call(self._b, "payoff", score)
        self._b.end("done")

    def _move(self, item: object, score: Operand, again: Operand) -> None:
        b, signature = self._b, self._signature
        row = None if signature.bare else sequences.fixed(b, item)
        if row and row.kind is tuple and signature.fits(len(row.items)):
            to = box(b, make_tuple(signature.completed(row.items)))
        else:
            to = box(b, item) if signature.bare else self._completed(item)

        def check(part: object, dropped: Label) -> None:
            self._leave_unless(self._options.valid, [box(b, part).word], dropped)

        def move(dropped: Label) -> None:
            if self._options.valid and isinstance(item, Boxed | SumOf):
                objects.each(b, call(b, "parts", to), lambda part: check(part, dropped))
            else:
                check(to, dropped)
            call(b, "move", to, score, again)

        b.block(move)
