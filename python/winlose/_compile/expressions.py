"""Translating expressions."""

import abc
import ast
import enum
import functools
import inspect
import operator
import types
from collections.abc import Callable, Sequence

from . import arithmetic, heap, methods, names, objects, operators, sequences
from .arithmetic import apply, fold, negation
from .builder import Builder, Label
from .constants import is_label
from .ir import Op
from .scope import Closure, Scope, bound_names
from .sequences import each, is_plain, items_of, listed, truth, usable
from .source import FunctionNode
from .values import (
    MAX_FIXED,
    Boxed,
    Choice,
    Consumer,
    ListRef,
    Method,
    MoveOf,
    Slice,
    Spread,
    Stream,
    Unsupported,
    describe,
    is_constant,
    is_number,
    is_settled,
    make_tuple,
    storable,
)

_OPERATIONS: dict[type[ast.operator], Op] = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.FloorDiv: "floordiv",
    ast.Mod: "mod",
    ast.BitAnd: "and",
    ast.BitOr: "or",
    ast.BitXor: "xor",
    ast.LShift: "shl",
    ast.RShift: "shr",
}
_NOUNS = {
    ast.JoinedStr: "an f-string",
    ast.SetComp: "a set comprehension",
    ast.DictComp: "a dict comprehension",
    ast.Yield: "the value of a yield",
    ast.YieldFrom: "the value of a yield from",
}


def located(error: Unsupported, node: ast.expr | ast.stmt, scope: Scope) -> Unsupported:
    if error.place is None:
        line = (error.line or node.lineno) + scope.line_offset
        error.place = scope.function.__code__.co_filename, line
    return error


class Expressions(abc.ABC):
    def __init__(self, b: Builder) -> None:
        self.b = b

    @abc.abstractmethod
    def call(self, function: object, args: list[object], keywords: dict[str, object]) -> object: ...

    @abc.abstractmethod
    def jump_on_call(
        self,
        function: object,
        args: list[object],
        keywords: dict[str, object],
        when: bool,
        label: Label,
    ) -> None: ...

    @abc.abstractmethod
    def naming_arguments(self, function: object) -> frozenset[int | str]:
        """The places and keywords of those that only name a move."""

    def value(self, node: ast.expr, scope: Scope) -> object:
        try:
            value = usable(self._value(node, scope))
            # Named tuples, Counters and Enums are known to the runtime alone.
            is_special = isinstance(value, tuple | dict | enum.Enum) and not is_plain(value)
            if self.b.heap and is_special and is_constant(value) and heap.can_box(self.b, value):
                return heap.box(self.b, value)
            return value
        except Unsupported as error:
            raise located(error, node, scope) from None

    def _value(self, node: ast.expr, scope: Scope) -> object:
        b, value = self.b, functools.partial(self.value, scope=scope)
        match node:
            case ast.Constant():
                return node.value
            case ast.Name():
                return scope.load(b, node.id)
            case ast.NamedExpr():
                scope.store(b, node.target.id, value(node.value))
                return scope.load(b, node.target.id)
            case ast.BinOp():
                return self.binary(node.op, value(node.left), value(node.right))
            case ast.UnaryOp(op=ast.Not()):
                return negation(b, truth(b, value(node.operand)))
            case ast.UnaryOp(op=ast.Invert()):
                return apply(b, "xor", value(node.operand), -1)
            case ast.UnaryOp():
                return apply(
                    b, "sub" if isinstance(node.op, ast.USub) else "add", 0, value(node.operand)
                )
            case ast.BoolOp():
                return b.block(lambda done: self._short_circuit(node, scope, done))
            case ast.Compare(ops=[op]):
                return self._compare(
                    op, value(node.left), self._operand(op, node.comparators[0], scope)
                )
            case ast.Compare():
                return b.branch(
                    lambda no: self.jump(node, scope, False, no), lambda: True, lambda: False
                )
            case ast.IfExp():
                return b.branch(
                    lambda no: self.jump(node.test, scope, False, no),
                    lambda: value(node.body),
                    lambda: value(node.orelse),
                )
            case _ if b.heap and (made := self._container(node, scope)) is not None:
                return made
            case ast.Tuple():
                return make_tuple(self._spread(node.elts, scope))
            case ast.List():
                return b.new_list(self._spread(node.elts, scope))
            case ast.Set():
                return _constant_set(node, self._spread(node.elts, scope), scope, is_iterated=False)
            case ast.Dict():
                pairs = [
                    (k and value(k), b.frozen(value(v)))
                    for k, v in zip(node.keys, node.values, strict=True)
                ]
                if None in node.keys or not all(is_plain(part) for pair in pairs for part in pair):
                    raise Unsupported("a dict that is not a constant")
                return fold(b, dict, pairs)
            case ast.Subscript():
                return sequences.subscript(b, value(node.value), value(node.slice))
            case ast.Slice():
                parts = [part and value(part) for part in (node.lower, node.upper, node.step)]
                if not all(map(is_plain, parts)):
                    if b.heap:
                        return Slice(*parts)
                    raise Unsupported("a slice whose ends depend on the position")
                return slice(*parts)
            case ast.Attribute():
                return self._attribute(value(node.value), node.attr, is_called=False)
            case ast.Call(func=ast.Name(), args=[ast.GeneratorExp() as inner], keywords=[]) if (
                kind := value(node.func)
            ) is list or kind is tuple:
                return self._eager_comprehension(inner, scope, kind)
            case ast.Call():
                return self.call(*self._call_parts(node, scope))
            case ast.Lambda():
                return self.closure(node, scope)
            case ast.GeneratorExp():
                return self._comprehension(
                    node, scope, self.iterated(node.generators[0].iter, scope)
                )
            case ast.ListComp():
                return self._eager_comprehension(node, scope, list)
        raise Unsupported(_NOUNS.get(type(node), f"the expression `{ast.unparse(node)}`"))

    def _container(self, node: ast.expr, scope: Scope) -> object:
        """A display, a comprehension or an f-string as an object, or None for other syntax."""
        b = self.b
        match node:
            case ast.Tuple(items) | ast.List(items) | ast.Set(items):
                kind = {ast.Tuple: tuple, ast.List: list, ast.Set: set}[type(node)]
                values = self._arguments(items, scope)
                if values and isinstance(values[0], Spread):
                    return heap.call(b, kind.__name__, values[0].items)
                return (
                    make_tuple(values)
                    if kind is tuple
                    else heap.sequence(b, kind, storable(values))
                )
            case ast.Dict(keys, items) if None not in keys:
                made = heap.call(b, "new_dict", 0)
                for key, item in zip(keys, items, strict=True):
                    heap.call(
                        b, "set_item", made, key and self.value(key, scope), self.value(item, scope)
                    )
                return made
            case ast.SetComp(item, clauses):
                looped = ast.copy_location(ast.GeneratorExp(item, clauses), node)
                return self.call(set, [self.value(looped, scope)], {})
            case ast.DictComp(key, item, clauses):
                pair = ast.copy_location(ast.Tuple([key, item], ast.Load()), node)
                looped = ast.copy_location(ast.GeneratorExp(pair, clauses), node)
                return self.call(dict, [self.value(looped, scope)], {})
            case ast.JoinedStr(parts):
                return heap.call(b, ".join", "", make_tuple(self.value(p, scope) for p in parts))
            case ast.FormattedValue(item, -1, None):
                return self.call(str, [self.value(item, scope)], {})
        return None

    def _attribute(self, owner: object, name: str, is_called: bool) -> object:
        b = self.b
        if isinstance(owner, Boxed) and is_label(owner.constant) and name in ("name", "value"):
            return getattr(owner.constant, name)
        if isinstance(owner, MoveOf) and owner.is_sure and name in ("position", "score", "again"):
            return getattr(owner, name)
        if b.heap and isinstance(owner, Boxed | Choice):
            if objects.has_field(b, name) and not is_called:
                return objects.field(b, owner, name)
            record = heap.box(b, owner)
            member = None if name == "_replace" else objects.member(b, record, name)
            if isinstance(member, property):
                return self.call(member.fget, [record], {})
            if isinstance(member, types.FunctionType) and is_called:
                return functools.partial(member, record)
        found = _attribute(owner, name)
        if isinstance(found, Method) and not (is_called or (b.heap and methods.exists(name))):
            raise Unsupported(f"the attribute .{name} of {describe(owner)}")
        return found

    def _arguments(self, nodes: Sequence[ast.expr], scope: Scope) -> list[object]:
        """Their values, or one `Spread` of them all if their number is not known."""
        b = self.b
        if not b.heap:
            return self._spread(nodes, scope)
        values: list[object] = []
        whole = None
        for node in nodes:
            is_starred = isinstance(node, ast.Starred)
            value = self.value(node.value if isinstance(node, ast.Starred) else node, scope)
            items = listed(b, value) if is_starred else [value]
            if whole is None and items is not None:
                values += items
                continue
            whole = whole or heap.sequence(b, list, storable(values))
            more = sequences.as_object(b, value) if items is None else make_tuple(items)
            heap.call(b, ".extend", whole, more)
        return [Spread(heap.call(b, "tuple", whole))] if whole else values

    def iterated(self, node: ast.expr, scope: Scope) -> object:
        """The value after the `in` of a `for`."""
        if isinstance(node, ast.List) and self.b.heap:
            # Nothing else can refer to it, so it will not change.
            return self.value(ast.copy_location(ast.Tuple(node.elts, ast.Load()), node), scope)
        if isinstance(node, ast.Set):
            is_literal = all(isinstance(item, ast.Constant) for item in node.elts)
            if is_literal or not self.b.heap:
                return _constant_set(node, self._spread(node.elts, scope), scope, is_iterated=True)
        return sequences.iterable(self.b, self.value(node, scope))

    def _spread(self, nodes: Sequence[ast.expr], scope: Scope) -> list[object]:
        values = []
        for node in nodes:
            if isinstance(node, ast.Starred):
                values += items_of(self.b, self.value(node.value, scope), "unpacking")
            else:
                values.append(self.value(node, scope))
        return values

    def _call_parts(
        self, node: ast.Call, scope: Scope
    ) -> tuple[object, list[object], dict[str, object]]:
        if isinstance(node.func, ast.Attribute):
            function = self._attribute(self.value(node.func.value, scope), node.func.attr, True)
        else:
            function = self.value(node.func, scope)
        is_spread = any(isinstance(given, ast.Starred) for given in node.args)
        naming = self.naming_arguments(function)

        def argument(key: int | str, given: ast.expr) -> object:
            is_left_out = key in naming and names.is_harmless(given)
            return names.LEFT_OUT if is_left_out else self.value(given, scope)

        if is_spread:
            args = self._arguments(node.args, scope)
        else:
            args = [argument(place, given) for place, given in enumerate(node.args)]
        if any(keyword.arg is None for keyword in node.keywords):
            raise Unsupported("`**` in a call")
        return function, args, {str(k.arg): argument(str(k.arg), k.value) for k in node.keywords}

    def closure(self, node: FunctionNode, scope: Scope) -> Closure:
        spec = node.args
        defaults = storable(self.value(default, scope) for default in spec.defaults)
        named = zip(spec.kwonlyargs, spec.kw_defaults, strict=True)
        keywords = {a.arg: self.value(d, scope) for a, d in named if d}
        storable(keywords.values())
        return Closure(node, scope, defaults, keywords)

    def binary(
        self, op: ast.operator, left: object, right: object, is_in_place: bool = False
    ) -> object:
        b, name = self.b, _OPERATIONS.get(type(op))
        if isinstance(op, ast.Pow):
            return arithmetic.power(b, left, right)
        if isinstance(op, ast.Div) and type(left) is type(right) is int:
            return fold(b, operator.truediv, left, right)
        if name is None:
            raise Unsupported("`/`, which gives a float" if isinstance(op, ast.Div) else "`@`")
        return operators.binary(b, name, left, right, is_in_place)

    def _short_circuit(self, node: ast.BoolOp, scope: Scope, done: Label) -> object:
        for operand in node.values[:-1]:
            value = self.value(operand, scope)
            test = truth(self.b, value)
            self.b.leave_if(
                test if isinstance(node.op, ast.Or) else negation(self.b, test), done, value
            )
        return self.value(node.values[-1], scope)

    def _operand(self, op: ast.cmpop, node: ast.expr, scope: Scope) -> object:
        """A set written out after `in` need not be a constant."""
        if isinstance(op, ast.In | ast.NotIn) and isinstance(node, ast.List) and self.b.heap:
            return self.iterated(node, scope)
        if isinstance(op, ast.In | ast.NotIn) and isinstance(node, ast.Set) and not self.b.heap:
            items = self._spread(node.elts, scope)
            if all(map(is_number, items)):
                return make_tuple(items)
            if all(type(item) is tuple and all(map(is_number, item)) for item in items):
                return frozenset(items)
        return self.value(node, scope)

    def _compare(self, op: ast.cmpop, left: object, right: object) -> object:
        b = self.b
        match op:
            case ast.Lt() | ast.LtE():
                return sequences.precedes(b, "lt" if isinstance(op, ast.Lt) else "le", left, right)
            case ast.Gt() | ast.GtE():
                return sequences.precedes(b, "lt" if isinstance(op, ast.Gt) else "le", right, left)
            case ast.In() | ast.NotIn():
                result = sequences.contains(b, right, left)
            case ast.Eq() | ast.NotEq():
                result = sequences.equal(b, left, right)
            case _ if any(isinstance(x, Boxed) and is_label(x.constant) for x in (left, right)):
                result = sequences.equal(b, left, right)
            case _ if right is not None:
                raise Unsupported("`is` with anything but None")
            case _:
                result = sequences.is_none(b, left)
                if is_number(left):
                    b.compared.append((left, None))
        return negation(b, result) if isinstance(op, ast.NotIn | ast.NotEq | ast.IsNot) else result

    def jump(self, node: ast.expr, scope: Scope, when: bool, label: Label) -> None:
        """Leaves by the label if the expression's truth is `when`, without making a value of it."""
        try:
            self._jump(node, scope, when, label)
        except Unsupported as error:
            raise located(error, node, scope) from None

    def _jump(self, node: ast.expr, scope: Scope, when: bool, label: Label) -> None:
        match node:
            case ast.UnaryOp(op=ast.Not()):
                self.jump(node.operand, scope, not when, label)
            case ast.BoolOp():
                decisive = isinstance(node.op, ast.Or)

                def operands(out: Label) -> None:
                    for operand in node.values:
                        self.jump(operand, scope, decisive, out)

                self._jump_if_any(operands, decisive, when, label)
            case ast.Compare(ops=[_, _, *_]):

                def links(out: Label) -> None:
                    left = self.value(node.left, scope)
                    for op, comparator in zip(node.ops, node.comparators, strict=True):
                        right = self._operand(op, comparator, scope)
                        self.jump_on(self._compare(op, left, right), False, out)
                        left = right

                self._jump_if_any(links, False, when, label)
            case ast.Call():
                function, args, keywords = self._call_parts(node, scope)
                if (function is any or function is all) and len(args) == 1 and not keywords:

                    def items(out: Label) -> None:
                        each(self.b, args[0], lambda item: self.jump_on(item, function is any, out))

                    self._jump_if_any(items, function is any, when, label)
                else:
                    self.jump_on_call(function, args, keywords, when, label)
            case _:
                self.jump_on(self.value(node, scope), when, label)

    def _jump_if_any(
        self, tests: Callable[[Label], None], decisive: bool, when: bool, label: Label
    ) -> None:
        """`tests` leaves by its label once the whole is known to be `decisive`."""
        if when == decisive:
            return tests(label)

        def none_was(settled: Label) -> None:
            tests(settled)
            self.b.leave(label)

        self.b.block(none_was)

    def jump_on(self, value: object, when: bool, label: Label) -> None:
        test = truth(self.b, value)
        self.b.leave_if(test if when else negation(self.b, test), label)

    @abc.abstractmethod
    def assign(self, target: ast.expr, value: object, scope: Scope) -> None: ...

    def _comprehension(
        self, node: ast.GeneratorExp | ast.ListComp, scope: Scope, first: object
    ) -> Stream:
        b = self.b
        bound = frozenset(name for clause in node.generators for name in bound_names(clause.target))

        def clauses(depth: int, own: Scope, consume: Consumer, unroll: bool) -> None:
            if depth == len(node.generators):
                return consume(self.value(node.elt, own))
            clause = node.generators[depth]
            source = self.iterated(clause.iter, own) if depth else first

            def turn(skip: Label) -> None:
                for test in clause.ifs:
                    if not unroll:
                        self.jump(test, own, False, skip)
                    elif is_constant(passed := truth(b, self.value(test, own))):
                        self.jump_on(passed, False, skip)
                    else:
                        raise _LengthUnknown
                clauses(depth + 1, own, consume, unroll)

            def take(item: object) -> None:
                self.assign(clause.target, item, own)
                b.block(turn)

            if not unroll:
                return each(b, source, take)
            items = listed(b, source)
            if items is None:
                raise _LengthUnknown
            for item in items:
                take(item)

        def unrolled() -> list[object] | None:
            items: list[object] = []
            before = dict(b.env)
            try:
                clauses(0, scope.inner(bound), items.append, unroll=True)
            except _LengthUnknown:
                return None
            # Its sources were read ahead, which is wrong if it changes them.
            return items if len(items) <= MAX_FIXED and not b.has_changed_lists(before) else None

        def loops(consume: Consumer) -> None:
            clauses(0, scope.inner(bound), consume, unroll=False)

        return Stream(loops, listed=unrolled, is_generator=True)

    def _eager_comprehension(
        self, node: ast.GeneratorExp | ast.ListComp, scope: Scope, kind: type
    ) -> object:
        b = self.b
        first = self.iterated(node.generators[0].iter, scope)
        items = listed(b, self._comprehension(node, scope, first))
        if items is not None:
            return sequences.remade(b, kind, items)
        if b.heap:
            made = sequences.as_object(b, self._comprehension(node, scope, first))
            return made if kind is list else heap.call(b, "tuple", made)
        # The list is never built: its loop is emitted where it is read, on today's variables.
        if isinstance(first, ListRef):
            first = make_tuple(items_of(b, first, "iterating over"))
        if not is_settled(first):
            raise Unsupported(f"a list of unknown length made from {describe(first)}")
        return sequences.built(b, self._comprehension(node, scope.as_of(dict(b.env)), first), kind)


class _LengthUnknown(Exception):
    """A comprehension's length depends on the position."""


def _constant_set(node: ast.Set, items: list[object], scope: Scope, is_iterated: bool) -> object:
    """The set as CPython builds it, since an equal one might be iterated in another order."""
    refusal = Unsupported("a set made in the rule")
    is_spread = any(isinstance(element, ast.Starred) for element in node.elts)
    if is_spread or not all(type(item) in (int, bool, str) for item in items):
        raise refusal
    is_literal = not any(isinstance(inner, ast.Name) for inner in ast.walk(node))
    if not is_literal or (len(items) <= 2 and not is_iterated):
        return set(items)
    # Literals are folded into a frozenset, which is copied unless it is only iterated over.
    found, codes = [], [scope.function.__code__]
    while codes:
        constants = codes.pop().co_consts
        found += [c for c in constants if isinstance(c, frozenset) and c == frozenset(items)]
        codes += [c for c in constants if isinstance(c, types.CodeType)]
    if not found:
        raise refusal
    return found[0] if is_iterated else {*found[0]}


def _attribute(owner: object, name: str) -> object:
    if not is_constant(owner) or is_plain(owner):
        return Method(owner, name)
    found = inspect.getattr_static(owner, name, NotImplemented)
    is_computed = hasattr(type(found), "__get__") and not isinstance(
        found,
        types.FunctionType
        | types.MemberDescriptorType
        | types.ClassMethodDescriptorType
        | staticmethod
        | classmethod,
    )
    if found is NotImplemented or is_computed and not isinstance(owner, types.ModuleType | tuple):
        raise Unsupported(f"the attribute .{name} of {describe(owner)}")
    try:
        return getattr(owner, name)
    except AttributeError:
        raise Unsupported(f"the unset attribute .{name}") from None
