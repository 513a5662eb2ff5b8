"""Compiled code holds a bool as an integer. Only `str` can tell, so it must not be given one."""

from collections.abc import Hashable, Iterator, Sequence
from typing import get_args

from . import ir
from .ir import Operand, Program, Var
from .values import Unsupported

_FLAG, _OBJECT = "a bool", "any object"
_KEEPING = ("copy", "and", "or", "xor", "min", "max")
_TESTS = ("equal", "lt", "le", "contains", ".startswith", ".endswith")


def _flows(program: Program, number: int) -> Iterator[tuple[Hashable, Hashable]]:
    """From where to where a bool may pass. The builtins that print are places too."""

    def place(operand: Operand) -> Hashable:
        return (number, operand) if isinstance(operand, Var) else type(operand) is bool and _FLAG

    for statement in ir.walk(program.guard + program.body):
        match statement:
            case ir.Set(target, op, left, right) if op in _KEEPING:
                yield from ((place(operand), place(target)) for operand in (left, right))
            case ir.Set(target, op) if op in (*get_args(ir.Comparison), "is_prime"):
                yield _FLAG, place(target)
            case ir.Set(target, "load"):
                yield "a table", place(target)
            case ir.Call(_, "box" | "digits" as name, [value]):
                yield place(value), _OBJECT if name == "box" else "text"
            case ir.Call(_, "str"):
                yield _OBJECT, "text"
            case ir.Call(target, "unbox"):
                yield _OBJECT, place(target)
            case ir.Call(target, name) if name in _TESTS or name.startswith(".is"):
                yield _FLAG, place(target)
            case ir.Move(coordinates) | ir.Marked(coordinates):
                yield from ((place(to), place(Var(i))) for i, to in enumerate(coordinates))


def refuse_printed_flags(programs: Sequence[Program], in_data: bool, in_tables: bool) -> None:
    flows: dict[Hashable, set[Hashable]] = {_FLAG: set()}
    flows[_FLAG] |= {place for place, has in ((_OBJECT, in_data), ("a table", in_tables)) if has}
    for number, program in enumerate(programs):
        for source, target in _flows(program, number):
            flows.setdefault(source, set()).add(target)
    pending: list[Hashable] = [_FLAG]
    while pending:
        if (place := pending.pop()) == "text":
            raise Unsupported("str of what may be a bool")
        pending += flows.pop(place, ())
