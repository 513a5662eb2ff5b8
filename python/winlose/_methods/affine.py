"""Running a program on all the positions `start + slope * t`, for t = 0, 1, 2, …, at once."""

import math
import operator
from collections.abc import Callable, Sequence
from typing import NamedTuple

from winlose._compile import ir

_MOST_BITS = 2048
_ON_CONSTANTS: dict[str, Callable[[int, int], int]] = {
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "gcd": math.gcd,
    "bit_length": lambda a, _: a.bit_length(),
    "bit_count": lambda a, _: a.bit_count(),
}


class Affine(NamedTuple):
    start: int
    slope: int = 0

    def plus(self, other: "Affine", times: int = 1) -> "Affine":
        return Affine(self.start + times * other.start, self.slope + times * other.slope)


#: None is an integer that is not affine in t.
_Value = Affine | None
_Jump = ir.Exit | ir.Move | ir.Marked | ir.Split | ir.End | None


class Lost(Exception):
    """The run has no first move, cannot be followed exactly, or has used up its steps."""


class AffineRun:
    """It takes the branches of t = 0, and notes how far they hold."""

    def __init__(self, program: ir.Program, steps: int) -> None:
        self._program, self._steps_left = program, steps
        self._values: dict[ir.Operand, _Value] = {}
        self._horizon: int | None = None

    def first_moves(self, at: Sequence[Affine], count: int) -> tuple[list[Affine], int | None]:
        """Where `count` first moves lead, and the least t for which that may be wrong, if any."""
        self._horizon = None
        for _ in range(count):
            self._values = {ir.Var(axis): value for axis, value in enumerate(at)}
            match self._run(self._program.body):
                case ir.Move(to) | ir.Marked(to) | ir.Split([*_, to]):
                    at = [self._known(coordinate) for coordinate in to]
                case _:
                    raise Lost
        return list(at), self._horizon

    def _read(self, operand: ir.Operand) -> _Value:
        return Affine(operand) if isinstance(operand, int) else self._values.get(operand)

    def _known(self, operand: ir.Operand) -> Affine:
        if (value := self._read(operand)) is None:
            raise Lost
        return value

    def _step(self) -> None:
        self._steps_left -= 1
        if self._steps_left < 0:
            raise Lost

    def _run(self, code: ir.Code) -> _Jump:
        self._step()
        for statement in code:
            self._step()
            if jump := self._execute(statement):
                return jump
        return None

    def _execute(self, statement: ir.Statement) -> _Jump:
        match statement:
            case ir.Set(target, op, left, right):
                self._values[target] = self._apply(op, self._read(left), self._read(right))
            case ir.If(test, body):
                return None if self._is_zero(self._known(test)) else self._run(body)
            case ir.Block(label, body):
                return None if (jump := self._run(body)) == ir.Exit(label) else jump
            case ir.Loop(body):
                while not (jump := self._run(body)):
                    pass
                return jump
            case ir.For():
                return self._count(statement)
            case ir.Exit() | ir.Move() | ir.Marked() | ir.Split() | ir.End():
                return statement
            case _:
                raise Lost
        return None

    def _count(self, loop: ir.For) -> _Jump:
        now, stop, step = map(self._known, (loop.start, loop.stop, loop.step))
        falls = self._is_less(step, Affine(0))
        while self._is_less(stop, now) if falls else self._is_less(now, stop):
            self._values[loop.counter] = now
            if jump := self._run(loop.body):
                return jump
            now = now.plus(step)
        return None

    def _changes_at(self, t: int) -> None:
        self._horizon = t if self._horizon is None else min(self._horizon, t)

    def _is_zero(self, value: Affine) -> bool:
        start, slope = value
        if slope and start % slope == 0 and -start // slope >= 0:
            self._changes_at(-start // slope or 1)
        return start == 0

    def _is_less(self, a: Affine, b: Affine) -> bool:
        start, slope = a.plus(b, -1)
        if start < 0 < slope:
            self._changes_at(-(start // slope))
        elif slope < 0 <= start:
            self._changes_at(start // -slope + 1)
        return start < 0

    def _apply(self, op: str, a: _Value, b: _Value) -> _Value:
        """Raises `Lost` wherever Python might raise."""
        if op in ("floordiv", "mod", "shl", "shr"):
            if b is None or b.slope:
                raise Lost
            if op in ("floordiv", "mod"):
                return _divided(a, b.start, wants_rest=op == "mod")
            if not 0 <= b.start < _MOST_BITS:
                raise Lost
            return self._apply("mul" if op == "shl" else "floordiv", a, Affine(1 << b.start))
        if op == "isqrt":
            if a is None or self._is_less(a, Affine(0)):
                raise Lost
            return None if a.slope else Affine(math.isqrt(a.start))
        if a is None or b is None:
            return None
        match op:
            case "copy":
                return a
            case "add" | "sub":
                return a.plus(b, 1 if op == "add" else -1)
            case "mul" if (a.start * b.start).bit_length() > _MOST_BITS:
                raise Lost
            case "mul" if not (a.slope and b.slope):
                return Affine(a.start * b.start, a.start * b.slope + a.slope * b.start)
            case "lt":
                return Affine(int(self._is_less(a, b)))
            case "le":
                return Affine(int(not self._is_less(b, a)))
            case "eq" | "ne":
                return Affine(int(self._is_zero(a.plus(b, -1)) == (op == "eq")))
            case "min" | "max":
                return a if self._is_less(a, b) == (op == "min") else b
            case "and" if b.start >= 0 == b.slope and a.slope % (1 << b.start.bit_length()) == 0:
                return Affine(a.start & b.start)
            case _ if op in _ON_CONSTANTS and not (a.slope or b.slope):
                return Affine(_ON_CONSTANTS[op](a.start, b.start))
        return None


def _divided(a: _Value, divisor: int, wants_rest: bool) -> _Value:
    if divisor == 0:
        raise Lost
    if a is None or a.slope % divisor:
        return None
    quotient, rest = divmod(a.start, divisor)
    return Affine(rest) if wants_rest else Affine(quotient, a.slope // divisor)
