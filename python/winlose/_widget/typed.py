"""Reading a typed number or position, without running it."""

import ast
import operator
from typing import Any

from winlose._model.sum import Sum

_MOST_BITS = 10**6
_ARITHMETIC = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Pow: pow}


class Refused(Exception):
    """A typed move that cannot be played. The message is a sentence for the user."""


def value(text: str) -> Any:
    """Literals, sets, `Sum(...)` and integer arithmetic, with `^` for a power."""
    source = text if "'" in text or '"' in text else text.replace("^", "**")
    try:
        return _value(ast.parse(source.strip(), mode="eval").body)
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return text


def number(text: str) -> int:
    read = value(text)
    if type(read) is not int or read < 1:
        raise Refused("Type a positive whole number, such as 3 or 10^6.")
    return read


def _value(node: ast.expr) -> Any:
    match node:
        case ast.Tuple(items):
            return tuple(map(_value, items))
        case ast.Set(items):
            return frozenset(map(_value, items))
        case ast.Dict([], []):
            return frozenset()
        case ast.Call(ast.Name("frozenset"), items):
            return frozenset(*map(_value, items))
        case ast.Call(ast.Name("Sum") | ast.Attribute(_, "Sum"), items):
            return Sum(*map(_value, items))
        case ast.BinOp(left, op, right) if type(op) in _ARITHMETIC:
            a, b = _value(left), _value(right)
            if type(a) is not int or type(b) is not int:
                raise ValueError
            if isinstance(op, ast.Pow) and not 0 <= a.bit_length() * b <= _MOST_BITS:
                raise ValueError
            calculate: Any = _ARITHMETIC[type(op)]
            return calculate(a, b)
    return ast.literal_eval(node)
