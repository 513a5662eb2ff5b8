"""Translating statements, and calls of the user's functions, which are inlined."""

import ast
import collections
import contextlib
import dataclasses
import functools
import inspect
import itertools
import math
import operator
import os
import types
from collections.abc import Callable, Iterator, Sequence
from typing import NoReturn

from winlose._model.move import Move
from winlose._model.primes import is_prime

from . import collecting, heap, library, names, objects, outlined, sequences, tables
from .arithmetic import apply, fold, select
from .builder import Builder, Label
from .expressions import Expressions, located
from .scope import DEFERRED, Closure, Scope, bound_names, own_nodes
from .sequences import each, items_of, listed, usable
from .source import FunctionNode, source_of
from .values import (
    Boxed,
    Callback,
    Choice,
    Consumer,
    ListRef,
    Method,
    Slice,
    Spread,
    Stream,
    Unsupported,
    Unusable,
    describe,
    is_settled,
    make_tuple,
    storable,
)

OnReturn = Callable[[ast.expr, Scope, Label], object]
_MAX_CALL_DEPTH = 12
_IMPORTABLE = {
    module.__name__: module for module in (math, itertools, functools, operator, collections)
}
_CACHED = type(functools.cache(abs))
#: Python's own library is not inlined, so that a refusal names the user's line.
_STANDARD = os.path.dirname(functools.__file__)


def _ignore(_: object) -> None:
    pass


def is_generator(node: FunctionNode) -> bool:
    return any(isinstance(inner, ast.Yield | ast.YieldFrom) for inner in own_nodes(node))


def _cached(function: Closure) -> Closure:
    if is_generator(function.node):
        raise Unsupported("a generator under a cache")
    return dataclasses.replace(function, is_cached=True)


def _is_cheap(node: FunctionNode) -> bool:
    """Whether running it costs less than looking in its cache."""
    costly = (ast.For, ast.While, ast.comprehension, ast.Call, ast.List, ast.Set, ast.Dict)
    body = node.body if isinstance(node.body, list) else [node.body]
    return not any(isinstance(inner, costly) for part in body for inner in ast.walk(part))


def _unwrapped(
    function: object, args: list[object], keywords: dict[str, object]
) -> tuple[object, list[object], dict[str, object]]:
    """A user's function as a `Closure`, with the arguments that partials and methods add."""
    if type(function) is functools.partial:
        return _unwrapped(function.func, [*function.args, *args], function.keywords | keywords)
    if type(function) is _CACHED:
        inner, given, named = _unwrapped(getattr(function, "__wrapped__", None), args, keywords)
        if isinstance(inner, Closure):
            return _cached(inner), given, named
    if isinstance(function, types.MethodType):
        return _unwrapped(function.__func__, [function.__self__, *args], keywords)
    if (
        isinstance(function, types.FunctionType)
        and function is not is_prime
        and os.path.dirname(function.__code__.co_filename) != _STANDARD
    ):
        node, offset = source_of(function)
        defaults = function.__defaults__ or (), function.__kwdefaults__ or {}
        function = Closure(node, Scope(function, offset), *defaults)
    return function, args, keywords


def _parameters(function: Closure) -> inspect.Signature:
    spec, kind = function.node.args, inspect.Parameter
    if spec.kwarg:
        raise Unsupported("a function with `**` parameters")
    positional = [*spec.posonlyargs, *spec.args]
    defaults = [kind.empty] * len(positional) + list(function.defaults)
    parameters = [
        kind(
            a.arg,
            kind.POSITIONAL_ONLY if a in spec.posonlyargs else kind.POSITIONAL_OR_KEYWORD,
            default=d,
        )
        for a, d in zip(positional, defaults[len(function.defaults) :], strict=True)
    ]
    if spec.vararg:
        parameters.append(kind(spec.vararg.arg, kind.VAR_POSITIONAL))
    for a in spec.kwonlyargs:
        default = function.keyword_defaults.get(a.arg, kind.empty)
        parameters.append(kind(a.arg, kind.KEYWORD_ONLY, default=default))
    return inspect.Signature(parameters)


class Translator(Expressions):
    def __init__(self, b: Builder) -> None:
        super().__init__(b)
        self._inlining: list[FunctionNode] = []

    def call(self, function: object, args: list[object], keywords: dict[str, object]) -> object:
        function, args, keywords = _unwrapped(function, args, keywords)
        if not isinstance(function, Closure):
            if (key := keywords.get("key")) is not None:
                keywords = keywords | {"key": Callback(lambda item: self.call(key, [item], {}))}
            takes_function = any(function is known for known in (map, filter, functools.reduce))
            if takes_function and args and (given := args[0]) is not None:
                args = [Callback(lambda *items: self.call(given, list(items), {})), *args[1:]]
            return library.call(self.b, function, args, keywords)
        values = self._bind(function, args, keywords)

        def result(node: ast.expr, scope: Scope, _: Label) -> object:
            return self.value(node, scope)

        if self._is_outlined(function):
            if not is_generator(function.node):
                return self._invoke(function, values)
            return Stream(lambda consume: each(self.b, self._invoke(function, values), consume))
        if not is_generator(function.node):
            return self._inline(function, values, result)
        return Stream(
            lambda consume: self._inline(function, values, result, consume),
            is_settled=not function.scope.parent and all(map(is_settled, values.values())),
            is_generator=True,
            run=lambda consume, on_return: self._inline(function, values, on_return, consume),
        )

    def naming_arguments(self, function: object) -> frozenset[int | str]:
        if isinstance(function, types.FunctionType):
            with contextlib.suppress(Unsupported):
                function = _unwrapped(function, [], {})[0]
        if isinstance(function, Closure) and not self._is_outlined(function):
            return names.parameters(function.node)
        return names.OF_MOVE if function is Move else frozenset()

    def _is_outlined(self, function: Closure) -> bool:
        is_cached = function.is_cached and not _is_cheap(function.node)
        if is_cached and not self.b.heap:
            raise Unsupported("a function with a cache")
        return is_cached or (bool(self.b.heap) and function.node in self._inlining)

    def _invoke(self, function: Closure, values: dict[str, object]) -> object:
        def body(b: Builder, values: dict[str, object]) -> object:
            own = Translator(b)

            def result(node: ast.expr, scope: Scope, _: Label) -> object:
                return own.value(node, scope)

            if not is_generator(function.node):
                return own._inline(function, values, result)
            items = heap.call(b, "new_list")
            own._inline(
                function,
                values,
                result,
                lambda x: heap.call(b, ".append", items, heap.call(b, "freeze", x)),
            )
            return items

        return outlined.invoke(self.b, function, values, body, is_generator(function.node))

    @property
    def current_function(self) -> FunctionNode:
        return self._inlining[-1]

    def jump_on_call(
        self,
        function: object,
        args: list[object],
        keywords: dict[str, object],
        when: bool,
        label: Label,
    ) -> None:
        self.run(
            function,
            args,
            keywords,
            lambda node, scope, _: self.jump(node, scope, when, label),
            otherwise=lambda value: self.jump_on(value, when, label),
        )

    def run(
        self,
        function: object,
        args: list[object],
        keywords: dict[str, object],
        on_return: OnReturn,
        on_yield: Consumer | None = None,
        otherwise: Consumer | None = None,
    ) -> None:
        """Calls the function, handing on the syntax of each `return` rather than joining them.

        The result of a builtin, or of a generator without `on_yield`, goes to `otherwise`.
        """
        inlined, args, keywords = _unwrapped(function, args, keywords)
        is_inlined = isinstance(inlined, Closure) and not (otherwise and self._is_outlined(inlined))
        if (
            isinstance(inlined, Closure)
            and is_inlined
            and (on_yield or not is_generator(inlined.node))
        ):
            self._inline(inlined, self._bind(inlined, args, keywords), on_return, on_yield)
        elif otherwise:
            otherwise(self.call(inlined, args, keywords))
        else:
            raise Unsupported(f"{describe(function)} in place of a plain Python function")

    def _bind(
        self, function: Closure, args: list[object], keywords: dict[str, object]
    ) -> dict[str, object]:
        b, spec, more = self.b, function.node.args, None
        if args and isinstance(spread := args[-1], Spread):
            count = max(len(spec.posonlyargs) + len(spec.args) - len(args) + 1, 0)
            more = heap.call(b, "slice", spread.items, count, None) if spec.vararg else None
            named = heap.call(b, "slice", spread.items, 0, count) if more else spread.items
            if function.defaults and not keywords:
                named = heap.call(b, "completed", named, make_tuple(function.defaults), count, 0)
            args = args[:-1] + objects.unpacked(b, named, count)
        bound = fold(b, lambda: _parameters(function).bind(*args, **keywords))
        bound.apply_defaults()
        values = dict(bound.arguments)
        if rest := spec.vararg:
            values[rest.arg] = given = make_tuple(values[rest.arg])
            if more:
                values[rest.arg] = self.binary(ast.Add(), given, more) if given != () else more
        return values

    def _inline(
        self,
        function: Closure,
        values: dict[str, object],
        on_return: OnReturn,
        on_yield: Consumer | None = None,
    ) -> object:
        node, b = function.node, self.b
        if node in self._inlining or len(self._inlining) > _MAX_CALL_DEPTH:
            raise Unsupported(f"the recursive call of {getattr(node, 'name', 'a lambda')}")
        try:
            scope = function.scope.inner(frozenset(bound_names(node)))
        except Unsupported as error:
            raise located(error, node, function.scope) from None
        for name, value in values.items():
            scope.store(b, name, value)
        callers = self._inlining

        def body(done: Label) -> NoReturn:
            def finish(result: ast.expr, scope: Scope) -> NoReturn:
                b.leave(done, on_return(result, scope, done))

            scope.on_return, scope.on_yield = finish, self._as_seen_by(callers, on_yield or _ignore)
            if isinstance(node, ast.Lambda):
                self._statement(ast.copy_location(ast.Return(node.body), node.body), scope)
            else:
                self._statements(node.body, scope)
            finish(ast.copy_location(ast.Constant(None), node), scope)

        with self._within([*callers, node]):
            result = b.block(body)
        # Every branch copies the environment, so what nothing can read any more is dropped.
        if not any(isinstance(inner, DEFERRED) for inner in own_nodes(node)):
            for name in scope.names:
                b.env.pop((scope.key, name), None)
        return result

    @contextlib.contextmanager
    def _within(self, functions: list[FunctionNode]) -> Iterator[None]:
        outer, self._inlining = self._inlining, functions
        try:
            yield
        finally:
            self._inlining = outer

    def _as_seen_by(self, callers: list[FunctionNode], consume: Consumer) -> Consumer:
        """The loop that reads a generator is the caller's code, and may call it again."""

        def outside(item: object) -> None:
            with self._within(callers):
                consume(item)

        return outside

    def _statements(self, nodes: Sequence[ast.stmt], scope: Scope) -> None:
        while nodes:
            filling = None if self.b.heap else collecting.filling(nodes, self.current_function)
            name, count = filling or ("", 1)
            if not name:
                self._statement(nodes[0], scope)
            elif not self._fill_fixed_list(name, nodes[:count], scope):
                self._fill_unbuilt_list(name, nodes[:count], scope)
            nodes = nodes[count:]

    def _fill_fixed_list(self, name: str, nodes: Sequence[ast.stmt], scope: Scope) -> bool:
        """Emits the statements if the list's length turns out to be known."""

        def work() -> bool:
            try:
                self._statement(nodes[0], scope)
                self._statements(nodes[1:], scope)
                return sequences.fixed(self.b, scope.load(self.b, name)) is not None
            except Unsupported:
                return False

        return self.b.attempt(work, bool)

    def _fill_unbuilt_list(self, name: str, nodes: Sequence[ast.stmt], scope: Scope) -> None:
        """The statements are run now for their other effects, and again at each reading."""
        b, function, others = self.b, self.current_function, list(scope.collecting)
        before, risks, exits = dict(b.env), b.risks, b.exits()
        made = nodes[0].value if isinstance(nodes[0], ast.Assign | ast.AnnAssign) else None
        assert made

        def fill(scope: Scope, consume: Consumer) -> None:
            scope.collecting[name] = lambda item: consume(sequences.lasting(b, item))
            try:
                each(b, self.value(made, scope), scope.collecting[name])
                self._statements(nodes[1:], scope)
            finally:
                del scope.collecting[name]

        def replay(consume: Consumer, done: Label) -> None:
            twin, readers = scope.replica(b, before), self._inlining
            twin.collecting = dict.fromkeys(others, _ignore)
            twin.loops, twin.on_yield = [(done, done)], _ignore
            twin.store(b, name, [])
            twin.on_return = lambda *_: b.leave(done)
            with self._within([function]):
                fill(twin, self._as_seen_by(readers, consume))

        items = Stream(lambda take: b.block(lambda done: replay(take, done)), list, is_settled=True)
        assigned = collecting.assigned_in(nodes) - {name}
        own = {(scope.key, variable) for variable in (name, *assigned)}

        def first_run() -> bool:
            scope.store(b, name, items)
            fill(scope, _ignore)
            return bool(
                (b.risks, b.exits()) != (risks, exits)
                or any(b.env.get(key) is not held for key, held in before.items() if key not in own)
                or others
                or any(isinstance(n, ast.Return) for node in nodes for n in own_nodes(node))
                or assigned & collecting.named_outside(nodes, function)
            )

        if not b.attempt(first_run, bool):
            for other in assigned:
                scope.store(
                    b, other, Unusable(f"`{other}`, kept from an earlier filling of `{name}`")
                )
        scope.store(b, name, items)

    def _statement(self, node: ast.stmt, scope: Scope) -> None:
        outer = self.b.place
        self.b.place = scope.function.__code__.co_filename, node.lineno + scope.line_offset
        try:
            self._translate(node, scope)
        except Unsupported as error:
            raise located(error, node, scope) from None
        finally:
            self.b.place = outer

    def _translate(self, node: ast.stmt, scope: Scope) -> None:
        b, value = self.b, functools.partial(self.value, scope=scope)
        assert scope.on_yield and scope.on_return
        match node:
            case _ if (added := collecting.addition(node)) and added[0] in scope.collecting:
                name, source, is_one = added
                if is_one:
                    scope.collecting[name](value(source))
                else:
                    each(b, value(source), scope.collecting[name])
            case ast.Expr(value=ast.Yield(value=item)):
                scope.on_yield(item and value(item))
            case ast.Expr(value=ast.YieldFrom(value=source)):
                each(b, value(source), scope.on_yield)
            case ast.Expr():
                value(node.value)
            case ast.Assign([ast.Name(name)], given) if name in names.variables(
                self.current_function
            ) and names.is_harmless(given):
                scope.store(b, name, names.LEFT_OUT)
            case ast.Assign():
                assigned = value(node.value)
                if len(node.targets) > 1:
                    storable([assigned])
                for target in node.targets:
                    self.assign(target, assigned, scope)
            case ast.AnnAssign(value=ast.expr() as given):
                self.assign(node.target, value(given), scope)
            case ast.AugAssign():
                self._augment(node, scope)
            case ast.Return(value=ast.IfExp(test, yes, no)):
                # Apart, the two results need not be of one type.
                ways: list[list[ast.stmt]] = [
                    [ast.copy_location(ast.Return(way), way)] for way in (yes, no)
                ]
                self._translate(ast.If(test, *ways), scope)
            case ast.Return():
                scope.on_return(node.value or ast.copy_location(ast.Constant(None), node), scope)
            case ast.If():
                b.branch(
                    lambda no: self.jump(node.test, scope, False, no),
                    lambda: self._statements(node.body, scope),
                    lambda: self._statements(node.orelse, scope),
                )
            case ast.For() | ast.While():
                b.block(lambda broken: self._loop(node, scope, broken))
            case ast.Break():
                b.leave(scope.loops[-1][0])
            case ast.Continue():
                b.leave(scope.loops[-1][1])
            case ast.Assert() if __debug__:
                b.branch(
                    lambda no: self.jump(node.test, scope, False, no),
                    lambda: None,
                    lambda: b.end("fail"),
                )
            case ast.Raise():
                b.end("fail")
            case ast.FunctionDef(decorator_list=[]):
                scope.store(b, node.name, self.closure(node, scope))
            case ast.FunctionDef(decorator_list=[decorator]) if self._is_cache(decorator, scope):
                scope.store(b, node.name, _cached(self.closure(node, scope)))
            case ast.Delete([ast.Subscript(holder, place)]) if b.heap:
                index = value(place)
                if isinstance(index, slice | Slice):
                    self._store_item(value(holder), index, ())
                else:
                    heap.change(b, "del_item", value(holder), index)
            case ast.Import(aliases) if all(alias.name in _IMPORTABLE for alias in aliases):
                for alias in aliases:
                    scope.store(b, alias.asname or alias.name, _IMPORTABLE[alias.name])
            case ast.ImportFrom(str(module), aliases, 0) if module in _IMPORTABLE:
                for alias in aliases:
                    found = fold(b, getattr, _IMPORTABLE[module], alias.name)
                    scope.store(b, alias.asname or alias.name, found)
            case ast.Pass() | ast.AnnAssign() | ast.Assert():
                pass
            case _:
                keyword = ast.unparse(node).split()[0].rstrip(":")
                raise Unsupported(
                    "a decorator" if keyword[0] == "@" else f"the statement `{keyword}`"
                )

    def _is_cache(self, decorator: ast.expr, scope: Scope) -> bool:
        named = self.value(decorator.func if isinstance(decorator, ast.Call) else decorator, scope)
        return named is functools.cache or named is functools.lru_cache

    def _loop(self, node: ast.For | ast.While, scope: Scope, broken: Label) -> None:
        b = self.b

        def body(next_turn: Label) -> None:
            scope.loops.append((broken, next_turn))
            try:
                self._statements(node.body, scope)
            finally:
                scope.loops.pop()

        if isinstance(node, ast.For):

            def take(item: object) -> None:
                self.assign(node.target, item, scope)
                b.block(body)

            each(b, self.iterated(node.iter, scope), take)
        else:

            def turn(finished: Label) -> None:
                self.jump(node.test, scope, False, finished)
                b.block(body)

            b.block(lambda finished: b.repeat(lambda: turn(finished)))
        self._statements(node.orelse, scope)

    def _augment(self, node: ast.AugAssign, scope: Scope) -> None:
        b, target = self.b, node.target
        if isinstance(target, ast.Subscript):
            holder, index = self.value(target.value, scope), self.value(target.slice, scope)
            old = sequences.subscript(b, holder, index)
        else:
            old = self.value(target, scope)
        if isinstance(old, ListRef) and isinstance(node.op, ast.Add):
            self.call(Method(old, "extend"), [self.value(node.value, scope)], {})
            new: object = old
        elif sequences.kind_of(old) is list:
            raise Unsupported("changing the length of a list")
        else:
            new = self.binary(node.op, old, self.value(node.value, scope), is_in_place=True)
        if isinstance(target, ast.Subscript):
            self._store_item(holder, index, new)
        else:
            self.assign(target, new, scope)

    def assign(self, target: ast.expr, value: object, scope: Scope) -> None:
        match target:
            case ast.Name():
                scope.store(self.b, target.id, value)
            case ast.Subscript():
                self._store_item(
                    self.value(target.value, scope), self.value(target.slice, scope), value
                )
            case ast.Tuple() | ast.List():
                for part, item in zip(target.elts, self._unpacked(target.elts, value), strict=True):
                    self.assign(part.value if isinstance(part, ast.Starred) else part, item, scope)
            case _:
                raise Unsupported("assigning to an attribute")

    def _unpacked(self, targets: list[ast.expr], value: object) -> list[object]:
        b = self.b
        star = next((i for i, t in enumerate(targets) if isinstance(t, ast.Starred)), None)
        table = isinstance(value, Choice) and tables.as_choice(value, tables.SEQUENCES)
        if table and star is None:
            b.fail_if(apply(b, "ne", tables.length(b, table), len(targets)))
            rows = [row for row in table.options if len(row) == len(targets)] or b.end("fail")
            padded = [row if len(row) == len(targets) else rows[0] for row in table.options]
            return [tables.pick(b, list(c), table.index) for c in zip(*padded, strict=True)]
        known = listed(b, usable(value))
        if known is None and b.heap:
            return objects.unpacked(b, sequences.as_object(b, value), len(targets), star)
        items = items_of(b, value, "unpacking") if known is None else known
        spare = len(items) - len(targets)
        if spare if star is None else spare < -1:
            b.end("fail")
        if star is not None:
            items[star : star + spare + 1] = [b.new_list(items[star : star + spare + 1])]
        return items

    def _store_item(self, holder: object, index: object, value: object) -> None:
        b = self.b
        if isinstance(holder, Boxed):
            if not isinstance(index, slice | Slice):
                heap.change(b, "set_item", holder, index, value)
            elif index.step is None:
                heap.change(
                    b, "set_slice", holder, index.start, index.stop, sequences.as_object(b, value)
                )
            else:
                raise Unsupported("assigning to a slice with a step")
            return
        if not isinstance(holder, ListRef):
            raise Unsupported(
                f"changing {describe(holder)} that is not a fixed list of the rule's own"
            )
        items = items_of(b, holder, "changing")
        place = tables.checked_index(b, index, len(items))
        if isinstance(place, int):
            items[place] = value
        else:
            items = [
                usable(select(b, apply(b, "eq", place, i), value, x)) for i, x in enumerate(items)
            ]
        b.store_list(holder, items)
