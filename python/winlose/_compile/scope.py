"""Python's rules for finding what a name means."""

import ast
import dataclasses
import functools
import types
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

from .builder import Builder, Environment, Label
from .source import FunctionNode
from .values import Consumer, Fixed, ListRef, Partial, Stream, Unsupported, Unusable, is_iterator

COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
#: Code that may run after the statement that holds it.
DEFERRED = (ast.FunctionDef, ast.Lambda, ast.GeneratorExp)


@functools.lru_cache(maxsize=1024)
def own_nodes(node: ast.AST) -> tuple[ast.AST, ...]:
    """The syntax inside a function that is not inside a further function or comprehension."""
    nodes: list[ast.AST] = []
    for child in ast.iter_child_nodes(node):
        is_own_scope = isinstance(child, (ast.FunctionDef, ast.Lambda, *COMPREHENSIONS))
        nodes += (child,) if is_own_scope else (child, *own_nodes(child))
    return tuple(nodes)


def bound_names(node: ast.AST) -> Iterator[str]:
    for inner in (node, *own_nodes(node)):
        if isinstance(inner, ast.Name) and not isinstance(inner.ctx, ast.Load):
            yield inner.id
        elif isinstance(inner, ast.arg):
            yield inner.arg
        elif isinstance(inner, ast.FunctionDef) and inner is not node:
            yield inner.name
        elif isinstance(inner, ast.alias):
            yield inner.asname or inner.name.partition(".")[0]
        elif isinstance(inner, ast.Global | ast.Nonlocal):
            error = Unsupported(f"a `{type(inner).__name__.lower()}` statement")
            error.line = inner.lineno
            raise error


@dataclasses.dataclass(eq=False)
class Scope:
    """One call of a function, or one run of a comprehension."""

    #: The real function around it all, whose closure and globals come last.
    function: types.FunctionType
    line_offset: int
    names: frozenset[str] = frozenset()
    parent: "Scope | None" = None
    #: Stands in for the environment: the variables as they were at some earlier moment.
    past: Environment | None = None
    key: object = dataclasses.field(default_factory=object)
    on_yield: Consumer | None = None
    on_return: "Callable[[ast.expr, Scope], NoReturn] | None" = None
    #: For each loop around the current statement, where `break` and `continue` go.
    loops: list[tuple[Label, Label]] = dataclasses.field(default_factory=list)
    #: Where the items appended to these lists go, as the lists themselves are not built.
    collecting: dict[str, Consumer] = dataclasses.field(default_factory=dict)

    def inner(self, names: frozenset[str]) -> "Scope":
        return Scope(self.function, self.line_offset, names, self)

    def as_of(self, env: Environment) -> "Scope":
        """This scope for code that Python runs now, but that is emitted later."""
        if self.past is not None:
            return self
        return dataclasses.replace(self, past=env, parent=self.parent and self.parent.as_of(env))

    def replica(self, b: Builder, env: Environment) -> "Scope":
        """A scope in which to run some statements again, from the variables of that moment."""
        parent = self.parent and self.parent.as_of(env)
        twin = Scope(self.function, self.line_offset, self.names, parent)
        for name in self.names:
            if (self.key, name) in env:
                b.env[twin.key, name] = _as_of(env[self.key, name], env)
        return twin

    def store(self, b: Builder, name: str, value: object) -> None:
        if name not in self.names:
            raise Unsupported("`:=` inside a comprehension")
        if is_iterator(value):
            value = _read_once(b, value, name)
        b.env[self.key, name] = value

    def load(self, b: Builder, name: str) -> object:
        if name in self.names:
            unset = Unusable(f"the variable `{name}`, which may not have been assigned")
            if self.past is None:
                return b.env.get((self.key, name), unset)
            return _as_of(self.past.get((self.key, name), unset), self.past)
        if self.parent:
            return self.parent.load(b, name)
        function: Any = self.function
        try:
            if name in function.__code__.co_freevars:
                return function.__closure__[function.__code__.co_freevars.index(name)].cell_contents
            return (
                function.__globals__ if name in function.__globals__ else function.__builtins__
            )[name]
        except (KeyError, ValueError):
            b.end("fail")


@dataclasses.dataclass(frozen=True, eq=False)
class Closure(Partial):
    """A function, with the scope that it was defined in."""

    node: FunctionNode
    scope: Scope
    defaults: tuple[object, ...]
    keyword_defaults: dict[str, object]
    is_cached: bool = False


def _read_once(b: Builder, iterator: Stream, name: str) -> Stream:
    """The iterator, refusing a second reading, which would go on from where the first stopped."""
    key, unread = object(), object()
    b.env[key] = unread

    def start() -> Stream:
        if b.env.get(key) is not unread:
            raise Unsupported(f"reading the iterator `{name}` more than once")
        b.env[key] = None
        return iterator

    def run(consume: Consumer, on_return: Callable[..., object]) -> None:
        assert iterator.run
        start()
        iterator.run(consume, on_return)

    return Stream(
        lambda consume: start().each(consume),
        listed=lambda: start().listed(),
        is_generator=iterator.is_generator,
        run=iterator.run and run,
    )


def _as_of(value: object, env: Environment) -> object:
    if is_iterator(value):
        return Unusable("a list of unknown length made from a stored iterator")
    if isinstance(value, ListRef):
        held = env.get(value, Unusable("a list that depends on the path taken"))
        value = Fixed(held.items, list, value) if isinstance(held, Fixed) else held
    if isinstance(value, Fixed):
        return Fixed(tuple(_as_of(item, env) for item in value.items), value.kind, value.origin)
    if isinstance(value, Closure):
        defaults = tuple(_as_of(default, env) for default in value.defaults)
        keywords = {name: _as_of(v, env) for name, v in value.keyword_defaults.items()}
        return Closure(value.node, value.scope.as_of(env), defaults, keywords, value.is_cached)
    return value
