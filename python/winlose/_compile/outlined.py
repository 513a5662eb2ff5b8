"""Functions that are called and not inlined: the recursive ones, and those with a cache.

Each takes one object: its arguments, and the variables around it that it reads.
"""

import ast
from collections.abc import Callable, Hashable

from . import ir, objects
from .builder import Builder, Environment
from .heap import call, can_box, change, sequence
from .ir import Var
from .scope import Closure, Scope, bound_names
from .values import Boxed, Stream, Unsupported, Unusable, describe, is_constant

#: Emits a function's body with another builder, given its arguments. Gives its result.
Body = Callable[[Builder, dict[str, object]], object]


def _captured(b: Builder, functions: list[Closure]) -> Environment:
    """The variables of enclosing calls that these functions, and those that they name, may read."""
    found: Environment = {}
    for function in functions:
        named = {node.id for node in ast.walk(function.node) if isinstance(node, ast.Name)}
        for name in sorted(named - set(bound_names(function.node))):
            scope: Scope | None = function.scope
            while scope and name not in scope.names:
                scope = scope.parent
            key = scope and (scope.key, name)
            if key in b.env and key not in found and not isinstance(b.env[key], Unusable | Stream):
                found[key] = value = b.env[key]
                functions += [value] if isinstance(value, Closure) else []
    return found


def _identity(value: object) -> Hashable:
    """What the code depends on, of a value that is not passed to it."""
    if isinstance(value, Closure):
        defaults = (*value.defaults, *value.keyword_defaults.values())
        if all(map(is_constant, defaults)):
            return value.node, value.scope.function, *map(id, defaults)
    elif is_constant(value):
        return id(value)
    raise Unsupported(f"{describe(value)} given to a recursive or cached function")


def invoke(
    b: Builder, function: Closure, values: dict[str, object], body: Body, is_generator: bool
) -> object:
    heap = b.heap
    assert heap
    closures = [function, *(value for value in values.values() if isinstance(value, Closure))]
    captured = _captured(b, closures)
    inputs: Environment = dict([*values.items(), *captured.items()])
    passed = [key for key, value in inputs.items() if can_box(b, value)]
    shape = [None if key in passed else _identity(value) for key, value in inputs.items()]
    identity = function.node, function.scope.function, *shape
    if identity not in heap.outlined:
        number = heap.outlined[identity] = len(heap.functions)
        heap.functions.append(ir.Program(1, 1, [], [], [ir.End("fail")]))
        own = Builder(1, is_unbounded=False, heap=heap)

        def whole() -> None:
            given = Boxed(Var(0))
            items = [given] if len(passed) == 1 else objects.unpacked(own, given, len(passed))
            seen = inputs | dict(zip(passed, items, strict=True))
            own.env.update({key: seen[key] for key in captured})
            call(own, "return", body(own, {name: seen[name] for name in values}))

        try:
            heap.functions[number] = own.function(whole)
        except Unsupported:
            del heap.outlined[identity]
            raise
        heap.held.append(inputs)
    items = tuple(inputs[key] for key in passed)
    argument = items[0] if len(items) == 1 else sequence(b, tuple, items)
    if is_generator:
        # It runs to its end at once, which nobody can tell if nothing that it sees can change.
        argument = call(b, "freeze", argument)
    builtin = "invoke_cached" if function.is_cached else "invoke"
    return change(b, builtin, heap.outlined[identity], argument)
