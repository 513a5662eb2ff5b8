"""The values that live in the core's heap: calling its builtins, and putting values there."""

import dataclasses
from collections.abc import Callable, Hashable
from typing import Any, Protocol, TypeVar

from winlose import _core

from . import ir
from .constants import Classes, MoveRecord
from .ir import Operand, Var
from .values import (
    MAX_FIXED,
    BinaryText,
    Boxed,
    Choice,
    Fixed,
    MoveOf,
    SumOf,
    Unsupported,
    Unusable,
    describe,
    is_constant,
    is_integer,
)

T = TypeVar("T")
#: For each name, which arguments are integers ("i"), and whether the result is an object.
BUILTINS = {name: (parameters, is_object) for name, parameters, is_object in _core.builtins()}
_SMALL = range(-(2**62) + 1, 2**62)


@dataclasses.dataclass
class Heap:
    """What all the functions of one program share."""

    classes: Classes
    #: Positions are objects too, so a `Sum` can be one.
    holds_positions: bool
    constants: list[_core.Data] = dataclasses.field(default_factory=list)
    functions: list[ir.Program] = dataclasses.field(default_factory=list)
    #: The number of each function that is not inlined, by all that its code depends on.
    outlined: dict[Hashable, int] = dataclasses.field(default_factory=dict)
    #: What those depend on by its identity, so that nothing else takes that.
    held: list[object] = dataclasses.field(default_factory=list)
    #: Some table of integers holds a bool.
    has_flag_table: bool = False
    #: By identity. The value is held so that no other takes its identity.
    _numbers: dict[int, tuple[object, int]] = dataclasses.field(default_factory=dict)

    def constant(self, value: object) -> int:
        if id(value) not in self._numbers:
            self.constants.append(self.classes.data(value))
            self._numbers[id(value)] = value, len(self.constants) - 1
        return self._numbers[id(value)][1]

    def objects(self) -> ir.Objects:
        return ir.Objects(self.constants, self.functions)


class Emitter(Protocol):
    """What this module needs of the builder, which stands on it."""

    heap: Heap | None
    calls: int
    changes: int

    def new_variable(self) -> Var: ...
    def emit(self, statement: ir.Statement) -> None: ...
    def operand(self, value: object) -> Operand: ...
    def attempt(self, build: Callable[[], T], is_kept: Callable[[T], bool], /) -> T: ...


def _emit(b: Emitter, name: str, arguments: list[Operand]) -> Var:
    b.emit(ir.Call(result := b.new_variable(), name, arguments))
    b.calls += name not in ir.WITHOUT_ALLOCATION
    return result


def call(b: Emitter, name: str, *values: object) -> Any:
    """Calls a builtin. Gives a `Boxed`, or the variable that holds an integer."""
    parameters, is_object = BUILTINS[name]
    if len(values) > MAX_FIXED:
        raise Unsupported(f"a call with more than {MAX_FIXED} arguments")
    arguments = [
        b.operand(value) if parameters[i : i + 1] == "i" else box(b, value).word
        for i, value in enumerate(values)
    ]
    result = _emit(b, name, arguments)
    return Boxed(result) if is_object else result


def change(b: Emitter, name: str, *values: object) -> Any:
    """Calls a builtin that may change an object which the rule can see."""
    b.changes += 1
    return call(b, name, *values)


def sequence(b: Emitter, kind: type, items: tuple[object, ...]) -> Boxed:
    """A new tuple, list or set."""
    name = kind.__name__
    if len(items) > 4 and all(map(is_constant, items)):
        return box(b, call(b, name, items))
    if len(items) <= MAX_FIXED:
        return box(b, call(b, f"new_{name}", *items))
    whole = sequence(b, list, items[:MAX_FIXED])
    call(b, ".extend", whole, sequence(b, tuple, items[MAX_FIXED:]))
    return box(b, call(b, name, whole))


def box(b: Emitter, value: object) -> Boxed:
    """The value as an object."""
    heap = b.heap
    assert heap
    if isinstance(value, Boxed):
        return value
    if isinstance(value, Var) or (is_integer(value) and value in _SMALL):
        return Boxed(_emit(b, "box", [value]))
    if is_constant(value):
        return Boxed(_emit(b, "constant", [heap.constant(value)]), value)
    match value:
        case Fixed(items, kind) if kind is tuple:
            return sequence(b, tuple, items)
        case Choice(options, index) if type(options) in (list, tuple):
            return box(b, call(b, "item", options, index))
        case SumOf(parts) if heap.holds_positions:
            return box(b, call(b, "Sum", Fixed(parts)))
        case MoveOf(is_sure=True):
            number = heap.classes.record_number(MoveRecord)
            return box(b, call(b, "record", Fixed(value.fields), number))
        case BinaryText(number):
            return box(b, call(b, "bin", number))
        case Unusable(reason):
            raise Unsupported(reason)
    raise Unsupported(f"{describe(value)} in a container, or used as one")


def can_box(b: Emitter, value: object) -> bool:
    if not b.heap:
        return False
    if isinstance(value, Boxed | Var):
        return True

    def boxes() -> bool:
        try:
            return bool(box(b, value))
        except Unsupported:
            return False

    return b.attempt(boxes, lambda _: False)


def holds_objects(value: object) -> bool:
    return (
        any(map(holds_objects, value.items)) if isinstance(value, Fixed) else type(value) is Boxed
    )
