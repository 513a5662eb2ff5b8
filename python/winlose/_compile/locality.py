"""Proving from its syntax that a rule over any number of heaps is a sum of single ones.

That is so if one loop visits each heap, and all that it does with the others is to hand them on.
The rule is run on descriptions of its values: the heaps before the one in hand are `B`, and those
after it `A`. Whatever is not understood ends the attempt.
"""

import ast
import builtins
import inspect
import types
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from winlose._model.outcome import Outcome

from .scope import bound_names
from .source import FunctionNode, source_of
from .values import Unsupported


class Row(NamedTuple):
    """A tuple or a list. In `parts`, `h` is one item that stands where the heap did, and `*` any
    number of items. Neither depends on the other heaps."""

    parts: str
    is_sorted: bool = False
    is_reversed: bool = False
    drops_zeros: bool = False

    def rebuilt(self, heaps: Sequence[int], place: int, items: Sequence[int]) -> tuple[int, ...]:
        """The position after a move that leaves these items of one heap."""
        before, after = heaps[:place], heaps[place + 1 :]
        row = (*before, *after, *items) if self.parts == "BA*" else (*before, *items, *after)
        kept = tuple(filter(None, row)) if self.drops_zeros else row
        return tuple(sorted(kept, reverse=self.is_reversed)) if self.is_sorted else kept


class _Place(NamedTuple):
    """The heap's place, plus this."""

    offset: int


class _NotLocal(Exception):
    pass


#: A value that depends on the heap in hand at most; the number of heaps; the list of moves.
_PLAIN, _LENGTH, _MOVES = "plain", "length", "moves"
_WHOLE = Row("BhA")
_Kind = Row | _Place | str
_Names = dict[str, _Kind]
#: Ways to say that no stone is left, which adds nothing if an empty heap has no move.
_ALL_EMPTY = (
    "not {0}", "not any({0})", "sum({0}) == 0", "not sum({0})", "max({0}) == 0", "len({0}) == 0",
    "all(({1} == 0 for {1} in {0}))",
)  # fmt: skip


def _require(condition: object) -> None:
    if not condition:
        raise _NotLocal


class _Run:
    def __init__(self, function: types.FunctionType, depth: int = 0) -> None:
        _require(depth < 4)
        self._node: FunctionNode = source_of(function).node
        body = self._node.body
        self.body: list[ast.stmt] = body if isinstance(body, list) else [ast.Return(body)]
        self._locals = {*bound_names(ast.Module(self.body, [])), *function.__code__.co_varnames}
        cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
        closed = {name: cell.cell_contents for name, cell in cells}
        self._outer: Mapping[str, object] = vars(builtins) | function.__globals__ | closed
        self._depth = depth
        self.targets: list[Row] = []

    def _constant(self, node: ast.expr) -> object:
        """What a name outside the function, or an attribute of a module, stands for."""
        match node:
            case ast.Name(name) if name not in self._locals:
                return self._outer.get(name)
            case ast.Attribute(owner, name) if inspect.ismodule(module := self._constant(owner)):
                return getattr(module, name, None)
        return None

    def whole_rule(self, heaps: str) -> None:
        names: _Names = {heaps: _WHOLE}
        loops = 0
        for statement in self.body:
            match statement:
                case ast.Expr(ast.Constant()):
                    pass
                case ast.If(test, [ast.Return(result)], []) if not loops:
                    self._require_all_empty(test, result, heaps)
                case ast.Assign([ast.Name(name)], ast.List([])) if not loops and name != heaps:
                    names[name] = _MOVES
                case ast.Assign([ast.Name(name)], ast.Call() as value) if name != heaps:
                    names[name] = self._kind(value, names)
                    _require(names[name] == _LENGTH)
                case ast.For(target, over, body, []):
                    loops += 1
                    inner = self._in_hand(target, over, names)
                    _require(names.keys().isdisjoint(bound_names(statement)))
                    self._block(body, inner, may_break=False)
                case ast.Return(ast.Name(name)) if names.get(name) == _MOVES:
                    _require(statement is self.body[-1])
                case ast.Return(moves) | ast.Expr(ast.YieldFrom(moves)):
                    _require(isinstance(moves, ast.ListComp | ast.GeneratorExp))
                    assert isinstance(moves, ast.ListComp | ast.GeneratorExp)
                    loops, first = loops + 1, moves.generators[0]
                    inner = self._in_hand(first.target, first.iter, names)
                    self._plain(first.ifs, inner)
                    self._move(moves.elt, self._clauses(moves.generators[1:], inner))
                case _:
                    raise _NotLocal
        _require(loops == 1)

    def _require_all_empty(self, test: ast.expr, result: ast.expr | None, heaps: str) -> None:
        names = [node for node in ast.walk(test) if isinstance(node, ast.Name)]
        item = next((name.id for name in names if isinstance(name.ctx, ast.Store)), "")
        _require(ast.unparse(test) in (way.format(heaps, item) for way in _ALL_EMPTY))
        called = [name for name in names if name.id not in (heaps, item)]
        _require(all(self._constant(name) is getattr(builtins, name.id) for name in called))
        is_nothing = result is None or ast.unparse(result) in ("[]", "None")
        _require(is_nothing or (result and self._constant(result) is Outcome.LOSS))

    def _in_hand(self, target: ast.expr, over: ast.expr, names: _Names) -> _Names:
        """The names within a loop over the heaps."""
        _require(isinstance(over, ast.Call) and len(over.args) == 1 and not over.keywords)
        assert isinstance(over, ast.Call)
        match target, self._constant(over.func), self._kind(over.args[0], names):
            case ast.Tuple([ast.Name(place), ast.Name(heap)]), builtins.enumerate, Row() as row:
                _require(row == _WHOLE)
                return names | {place: _Place(0), heap: _PLAIN}
            case ast.Name(place), builtins.range, "length":
                return names | {place: _Place(0)}
        raise _NotLocal

    def _clauses(self, clauses: Sequence[ast.comprehension], names: _Names) -> _Names:
        for clause in clauses:
            self._plain([clause.iter], names)
            names = names | dict.fromkeys(bound_names(clause.target), _PLAIN)
            self._plain(clause.ifs, names)
        return names

    def _move(self, node: ast.expr, names: _Names) -> None:
        row = self._kind(node, names)
        _require(isinstance(row, Row))
        assert isinstance(row, Row)
        self.targets.append(row)

    def _block(self, body: Sequence[ast.stmt], names: _Names, may_break: bool) -> None:
        """A name counts only once it is sure to have been assigned for this heap."""
        for statement in body:
            match statement:
                case ast.Expr(ast.Yield(ast.expr() as to)):
                    self._move(to, names)
                case ast.Expr(
                    ast.YieldFrom(ast.GeneratorExp(to, clauses) | ast.ListComp(to, clauses))
                ):
                    self._move(to, self._clauses(clauses, names))
                case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "append"), [to], [])) if (
                    names.get(name) == _MOVES
                ):
                    self._move(to, names)
                case ast.If(test, yes, no):
                    self._plain([test], names)
                    one, other = dict(names), dict(names)
                    self._block(yes, one, may_break)
                    self._block(no, other, may_break)
                    names.clear()
                    names.update(one.items() & other.items())
                case ast.For(_, head, inner, []) | ast.While(head, inner, []):
                    self._plain([head], names)
                    own = bound_names(statement.target) if isinstance(statement, ast.For) else ()
                    self._block(inner, after := names | dict.fromkeys(own, _PLAIN), may_break=True)
                    # So that every turn starts as the first does, wherever the last one left off.
                    changed = {*bound_names(statement), *_sorted_in_place(statement)} & names.keys()
                    _require(all(names[name] == after.get(name) == _PLAIN for name in changed))
                    _require(all(self._keeps_plain(statement, name, after) for name in changed))
                case ast.Break():
                    _require(may_break)
                case ast.Continue() | ast.Pass():
                    pass
                case _:
                    self._change(statement, names)

    def _keeps_plain(self, loop: ast.stmt, name: str, names: _Names) -> bool:
        assignments = (node for node in ast.walk(loop) if isinstance(node, ast.Assign))
        own = (node.value for node in assignments if name in bound_names(node))
        return all(self._kind(value, names) == _PLAIN for value in own)

    def _change(self, statement: ast.stmt, names: _Names) -> None:
        match statement:
            case ast.Assign([ast.Subscript(ast.Name(name) as row, index)], value) | ast.AugAssign(
                ast.Subscript(ast.Name(name) as row, index), _, value
            ):
                _require(self._kind(row, names) == _WHOLE and self._kind(index, names) == _Place(0))
                self._plain([value], names)
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(name) as row, "sort"), [], [])):
                names[name] = self._row(row, names)._replace(is_sorted=True, is_reversed=False)
            case ast.Assign([ast.Name(name)], value):
                kind = self._kind(value, names)
                # Two names for one list would not be followed.
                _require(kind == _PLAIN or not isinstance(value, ast.Name | ast.IfExp))
                names[name] = kind
            case ast.Assign([ast.Tuple(targets)], value):
                _require(all(isinstance(target, ast.Name) for target in targets))
                self._plain([value], names)
                names.update(dict.fromkeys(bound_names(statement), _PLAIN))
            case ast.AugAssign(ast.Name() as name, _, value):
                self._plain([name, value], names)
            case _:
                raise _NotLocal

    def _plain(self, nodes: Iterable[ast.expr], names: _Names) -> None:
        _require(all(self._kind(node, names) == _PLAIN for node in nodes))

    def _row(self, node: ast.expr, names: _Names) -> Row:
        kind = self._kind(node, names)
        _require(isinstance(kind, Row) or kind == _PLAIN)
        return kind if isinstance(kind, Row) else Row("*")

    def _joined(self, rows: Sequence[Row]) -> _Kind:
        _require(all(row == Row(row.parts) for row in rows))
        parts = "".join(row.parts for row in rows)
        return Row(parts) if parts.strip("*h") else _PLAIN

    def _kind(self, node: ast.expr, names: _Names) -> _Kind:
        match node:
            case ast.Name(name):
                _require(name in names or name not in self._locals)
                return names.get(name, _PLAIN)
            case ast.BinOp(left, ast.Add(), ast.Constant(1)) if self._kind(left, names) == _Place(
                0
            ):
                return _Place(1)
            case ast.BinOp(left, ast.Add(), right):
                return self._joined([self._row(left, names), self._row(right, names)])
            case ast.Tuple(items) | ast.List(items):
                spread = [item.value for item in items if isinstance(item, ast.Starred)]
                self._plain((item for item in items if not isinstance(item, ast.Starred)), names)
                rows = iter([self._row(value, names) for value in spread])
                return self._joined(
                    [next(rows) if isinstance(x, ast.Starred) else Row("*") for x in items]
                )
            case ast.Subscript(row, index) if self._kind(row, names) == _WHOLE:
                return self._part(index, names)
            case ast.Call():
                return self._call(node, names)
            case ast.GeneratorExp() | ast.ListComp():
                return self._comprehension(node, names)
            case (
                ast.Lambda()
                | ast.NamedExpr()
                | ast.Yield()
                | ast.YieldFrom()
                | ast.SetComp()
                | ast.DictComp()
            ):
                raise _NotLocal
        self._plain((x for x in ast.iter_child_nodes(node) if isinstance(x, ast.expr)), names)
        return _PLAIN

    def _part(self, index: ast.expr, names: _Names) -> _Kind:
        if not isinstance(index, ast.Slice):
            _require(self._kind(index, names) == _Place(0))
            return _PLAIN
        ends = tuple(
            end and self._kind(end, names) for end in (index.lower, index.upper, index.step)
        )
        slices = {(None, _Place(0), None): Row("B"), (_Place(1), None, None): Row("A")}
        _require(ends in slices or not any(ends))
        return slices.get(ends, _WHOLE)  # type: ignore[arg-type]

    def _call(self, node: ast.Call, names: _Names) -> _Kind:
        function, kinds = self._constant(node.func), [self._kind(arg, names) for arg in node.args]
        named = {keyword.arg: ast.unparse(keyword.value) for keyword in node.keywords}
        match node.func, kinds:
            case ast.Attribute(owner, "copy"), []:
                return self._kind(owner, names)
            case _, [Row() as row] if function in (tuple, list) and not named:
                return row
            case _, [Row() as row] if function is sorted and named in ({}, {"reverse": "True"}):
                return row._replace(is_sorted=True, is_reversed=bool(named))
            case _, [Row() as row] if function is len and row == _WHOLE:
                return _LENGTH
            case _, ["plain", Row() as row] if function is filter:
                _require(ast.unparse(node.args[0]) == "None")
                return row._replace(drops_zeros=True)
        if set(kinds) - {_PLAIN}:
            _require(type(function) is types.FunctionType and not named)
            assert isinstance(function, types.FunctionType)
            return _Run(function, self._depth + 1).result(kinds)
        self._plain([node.func, *(keyword.value for keyword in node.keywords)], names)
        _require(function not in (locals, vars, eval, exec))
        return _PLAIN

    def result(self, kinds: Sequence[_Kind]) -> _Kind:
        """That of a helper which builds the next position, and leaves its arguments as they are."""
        spec, (*steps, last) = self._node.args, self.body
        parameters = [parameter.arg for parameter in spec.posonlyargs + spec.args]
        _require(len(parameters) == len(kinds) and _MOVES not in kinds)
        names = dict(zip(parameters, kinds, strict=True))
        for step in steps:
            if not (isinstance(step, ast.Expr) and isinstance(step.value, ast.Constant)):
                _require(set(parameters).isdisjoint(_sorted_in_place(step)))
                self._change(step, names)
        _require(isinstance(last, ast.Return) and last.value)
        assert isinstance(last, ast.Return) and last.value
        _require(not (isinstance(last.value, ast.Name) and last.value.id in parameters))
        return self._kind(last.value, names)

    def _comprehension(self, node: ast.GeneratorExp | ast.ListComp, names: _Names) -> _Kind:
        match node.elt, node.generators:
            case ast.IfExp(test, new, old), [
                ast.comprehension(ast.Tuple([ast.Name(j), ast.Name(item)]) as pair, over, [])
            ]:
                self._in_hand(pair, over, names)
                _require(names.keys().isdisjoint((j, item)))
                [i] = [name for name, kind in names.items() if kind == _Place(0)] or [""]
                if ast.unparse(test) in (f"{j} != {i}", f"{i} != {j}"):
                    new, old = old, new
                else:
                    _require(ast.unparse(test) in (f"{j} == {i}", f"{i} == {j}"))
                _require(ast.unparse(old) == item)
                self._plain([new], names | {item: _PLAIN})
                return _WHOLE
            case ast.Name(item), [ast.comprehension(ast.Name(same), over, [test])] if (
                item == same and isinstance(row := self._kind(over, names), Row)
            ):
                _require(ast.unparse(test) in (item, f"{item} > 0", f"{item} != 0"))
                return row._replace(drops_zeros=True)
        self._plain([node.elt], self._clauses(node.generators, names))
        return _PLAIN


def _sorted_in_place(statement: ast.stmt) -> set[str]:
    """The names of the lists that it may sort."""
    methods = (node for node in ast.walk(statement) if isinstance(node, ast.Attribute))
    return {m.value.id for m in methods if m.attr == "sort" and isinstance(m.value, ast.Name)}


def shape_of_moves(function: object, heaps: str) -> Row | None:
    """How each move builds the next position, if the rule is proved to be such a sum."""
    if type(function) is not types.FunctionType:
        return None
    try:
        run = _Run(function)
        run.whole_rule(heaps)
    except (_NotLocal, Unsupported, ValueError):
        return None
    shapes = set()
    for row in run.targets:
        others = row.parts.replace("h", "").replace("*", "")
        before, _, after = row.parts.replace("h", "*").partition("A")
        is_between = before.startswith("B") and not after
        if sorted(others) != ["A", "B"] or not (row.is_sorted or is_between or before == "B"):
            return None
        shapes.add(row._replace(parts="B*A" if row.is_sorted or is_between else "BA*"))
    return shapes.pop() if len(shapes) == 1 else None
