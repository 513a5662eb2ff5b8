"""A whole game as a program: its rule, with `valid` and `bound` folded in."""

import ast
import functools
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NoReturn, cast

from winlose._model.outcome import Outcome
from winlose._rule.options import Function, Options
from winlose._rule.signature import Signature

from . import moves, objects, sequences, tables
from .arithmetic import apply, negation
from .builder import Builder, Label, Unreachable
from .flags import refuse_printed_flags
from .heap import Heap, call
from .ir import Ending, Marked, Move, Operand, Payoff, Program, Split, Var, walk
from .scope import Scope
from .statements import Translator, is_generator
from .values import (
    Boxed,
    Choice,
    Fixed,
    ListRef,
    Range,
    Stream,
    SumOf,
    Unsupported,
    describe,
    is_integer,
    is_number,
    make_tuple,
)

#: How a position is made of integers: None for one, or a tuple of layouts.
Layout = tuple["Layout", ...] | None
MAX_ARITY = 8
_HAS_YIELDED = object()
_COLLECTIONS = (list, tuple, range, set, frozenset, dict)


def layout_of(position: object) -> Layout:
    if type(position) is tuple:
        return tuple(map(layout_of, position))
    if type(position) not in (int, bool):
        raise Unsupported(f"a position that holds {describe(position)}, not integers alone")
    return None


def leaves(position: object) -> list[Any]:
    if type(position) is not tuple:
        return [position]
    return [leaf for part in position for leaf in leaves(part)]


def assemble(
    layout: Layout, values: Iterator[object], make: Callable[[list[object]], object] = tuple
) -> Any:
    return next(values) if layout is None else make([assemble(p, values, make) for p in layout])


def translate(
    rule: Function, signature: Signature, options: Options, layout: Layout, heap: Heap | None = None
) -> Program:
    """Raises `Unsupported` for a rule outside the subset, which is wider with a heap."""
    return GameTranslator(rule, signature, options, layout, is_unbounded=False, heap=heap).program()


class GameTranslator:
    def __init__(
        self,
        rule: Function,
        signature: Signature,
        options: Options,
        layout: Layout,
        *,
        is_unbounded: bool,
        heap: Heap | None = None,
    ) -> None:
        arity = len(leaves(layout))
        if not 1 <= arity <= MAX_ARITY:
            raise Unsupported(
                f"a position of {arity} integers, where 1 to {MAX_ARITY} are compiled"
            )
        self._rule, self._signature, self._options = rule, signature, options
        self._layout, self._arity = layout, arity
        self._b = Builder(arity, is_unbounded, heap)
        self._translator = Translator(self._b)

    def program(self) -> Program:
        b = self._b
        here = [Var(i) for i in range(self._arity)]
        guard = b.finished(lambda: self._end_unless(self._options.valid, here, "impossible"))
        code = b.finished(lambda: self._moves(here))
        if self._arity == MAX_ARITY and any(isinstance(s, Marked | Payoff) for s in walk(code)):
            raise Unsupported(f"a score or an extra turn beside {MAX_ARITY} integers")
        held = b.heap.objects() if b.heap else None
        program = Program(self._arity, b.variables, list(b.tables), guard, code, held)
        self._check([program, *(held.functions if held else ())])
        return program

    def _check(self, programs: Sequence[Program]) -> None:
        if heap := self._b.heap:
            refuse_printed_flags(programs, heap.classes.has_bools, heap.has_flag_table)

    def _moves(self, here: Sequence[Operand]) -> None:
        self._end_unless(self._options.bound, here, "beyond")
        self._b.env[_HAS_YIELDED] = False
        run = self._translator.run
        self._at(here, lambda at: run(self._rule, at, {}, self._returned, self._yielded))

    def _at(self, integers: Sequence[Operand], run: Callable[[list[object]], object]) -> None:
        """Runs code on the coordinates that these integers stand for."""
        run(self._coordinates(integers))

    def _coordinates(self, integers: Sequence[Operand]) -> list[object]:
        position = assemble(self._layout, iter(integers), make_tuple)
        return [position] if self._signature.bare else sequences.items_of(self._b, position, "")

    def _leave_unless(
        self, test: Function | None, integers: Sequence[Operand], label: Label
    ) -> None:
        translator = self._translator

        def judge(node: ast.expr, scope: Scope, done: Label) -> None:
            # None, from a forgotten return, is an error and not a refusal.
            match node:
                case ast.BoolOp(ast.And(), operands):
                    for operand in operands:
                        judge(operand, scope, done)
                case ast.BoolOp(ast.Or(), [*others, last]):

                    def either(passed: Label) -> None:
                        for operand in others:
                            translator.jump(operand, scope, True, passed)
                        judge(last, scope, done)

                    self._b.block(either)
                case ast.Compare() | ast.UnaryOp():
                    translator.jump(node, scope, False, label)
                case ast.Call(ast.Name() as name) if translator.value(name, scope) in (any, all):
                    translator.jump(node, scope, False, label)
                case _:
                    value = translator.value(node, scope)
                    self._b.fail_if(sequences.is_none(self._b, value))
                    translator.jump_on(value, False, label)

        if test is not None:
            self._at(integers, lambda at: translator.run(test, at, {}, judge))

    def _end_unless(self, test: Function | None, integers: Sequence[Operand], how: Ending) -> None:
        b = self._b
        b.branch(
            lambda no: self._leave_unless(test, integers, no), lambda: None, lambda: b.end(how)
        )

    def _returned(self, node: ast.expr, scope: Scope, done: Label) -> None:
        b = self._b
        value = self._translator.value(self._unordered(node, scope), scope)
        if value is None:
            return
        if self._options.scoring:
            self._end_if_score(value, done)
        choice = value if isinstance(value, Choice) else Choice([value], 0)
        options = choice.options
        if all(type(option) is Outcome or option is None for option in options):

            def end(outcome: Any) -> NoReturn:
                if outcome is None:
                    b.leave(done)
                b.fail_if(self._options.scoring or b.operand(b.env[_HAS_YIELDED]))
                b.end(outcome.name)

            for i, outcome in enumerate(options[:-1]):
                b.when(apply(b, "eq", choice.index, i), functools.partial(end, outcome))
            end(options[-1])
        # A tuple that could be one position is refused by `_yielded`, as its items are too flat.
        is_iterable = isinstance(value, ListRef | Fixed | Stream | Range | Boxed) or all(
            type(option) in _COLLECTIONS for option in options
        )
        if not is_iterable or is_generator(self._translator.current_function):
            raise Unsupported(f"returning {describe(value)}")
        if isinstance(value, Stream) and value.run:
            # The generator stands in for the rule, so it may state a result.
            value.run(self._yielded, self._returned)
        else:
            sequences.each(b, self._listed_moves(value), self._yielded)

    def _end_if_score(self, value: object, done: Label) -> None:
        b = self._b

        def end(score: object) -> NoReturn:
            b.fail_if(b.operand(b.env[_HAS_YIELDED]))
            if (last := b.operand(score)) == 0:
                b.leave(done)
            self._pay_off(last)

        if is_number(value):
            end(value)
        elif isinstance(value, Choice) and all(x is None or is_integer(x) for x in value.options):
            is_none = tables.pick_integer(b, [x is None for x in value.options], value.index)
            b.leave_if(is_none, done)
            end(tables.pick_integer(b, [x or 0 for x in value.options], value.index))
        elif isinstance(value, Boxed):
            is_score = apply(b, "eq", call(b, "kind", value), objects.KINDS[int])
            if is_generator(self._translator.current_function):
                b.leave_if(sequences.is_none(b, value), done)
                end(value)
            b.when(is_score, lambda: end(value))

    def _pay_off(self, score: Operand) -> NoReturn:
        self._b.emit(Payoff(score))
        raise Unreachable

    def _listed_moves(self, value: object) -> object:
        return call(self._b, "returned", value, 0) if isinstance(value, Boxed) else value

    def _unordered(self, node: ast.expr, scope: Scope) -> ast.expr:
        """A list in place of a set of moves, since no value depends on their order or repeats."""
        listed: ast.expr
        match node:
            case ast.Set(items):
                listed = ast.List(items, ast.Load())
            case ast.SetComp(item, clauses):
                listed = ast.ListComp(item, clauses)
            case ast.Call(ast.Name() as name, [] | [_] as given, []) if any(
                self._translator.value(name, scope) is kind for kind in (set, frozenset)
            ):
                listed = ast.Call(ast.copy_location(ast.Constant(cast(Any, list)), name), given, [])
                if given and isinstance(inner := given[0], ast.GeneratorExp):
                    listed = ast.ListComp(inner.elt, inner.generators)
            case ast.BinOp(left, ast.BitOr(), right):
                sides = self._unordered(left, scope), self._unordered(right, scope)
                if sides[0] is left or sides[1] is right:
                    return node
                listed = ast.BinOp(sides[0], ast.Add(), sides[1])
            case _:
                return node
        return ast.copy_location(listed, node)

    def _yielded(self, item: object) -> None:
        b, scoring = self._b, self._options.scoring
        b.env[_HAS_YIELDED] = True
        to, score, again = moves.taken_apart(b, item)
        if not scoring:
            b.fail_if(score)
        if isinstance(to, SumOf):
            b.fail_if(scoring or again)
        self._move(to, score if scoring else 0, again)

    def _completed(self, position: object) -> Boxed:
        """A move whose length is not known, with its defaults."""
        signature = self._signature
        shape = signature.defaults, len(signature.names), int(bool(signature.rest))
        completed: Boxed = call(self._b, "completed", position, *shape)
        return completed

    def _move(self, item: object, score: Operand, again: Operand) -> None:
        b = self._b
        parts = [
            self._integers(part) for part in (item.parts if isinstance(item, SumOf) else [item])
        ]

        def move(dropped: Label) -> None:
            for part in parts:
                self._leave_unless(self._options.valid, part, dropped)
            if isinstance(item, SumOf):
                return b.emit(Split(parts, b.place))
            b.branch(
                lambda no: b.leave_if(negation(b, again), no),
                lambda: self._emit_move(parts[0], score, again=True),
                lambda: self._emit_move(parts[0], score, again=False),
            )

        b.block(move)

    def _emit_move(self, to: list[Operand], score: Operand, again: bool) -> None:
        b = self._b
        b.emit(Marked(to, score, again, b.place) if again or score != 0 else Move(to, b.place))

    def _integers(self, position: object) -> list[Operand]:
        if isinstance(position, Boxed) and not (self._signature.bare or self._signature.rest):
            count = len(self._signature.names)
            position = make_tuple(objects.unpacked(self._b, self._completed(position), count))
        row = None if self._signature.bare else sequences.fixed(self._b, position)
        if row and row.kind is tuple and self._signature.fits(len(row.items)):
            position = make_tuple(self._signature.completed(row.items))
        return list(self._flatten(position, self._layout))

    def _flatten(self, value: object, layout: Layout) -> Iterator[Operand]:
        if layout is None:
            return iter([self._b.operand(value)])
        row = sequences.fixed(self._b, value)
        if row is None or row.kind is not tuple or len(row.items) != len(layout):
            raise Unsupported(
                f"a move to {describe(value)} where a position is a tuple of {len(layout)}"
            )
        return itertools.chain.from_iterable(map(self._flatten, row.items, layout))
