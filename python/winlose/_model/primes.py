"""The primality test that the compiler, `guess` and `prove` all know."""

import operator

from winlose import _core

from .deadline import check_deadline
from .errors import LimitError
from .text import brief

_JOB_BYTES = 1 << 30


def is_prime(n: int) -> bool:
    """Whether the integer is prime: exactly below 2**64, and by the Baillie–PSW test above.

    >>> [n for n in range(20) if is_prime(n)], is_prime(2**127 - 1)
    ([2, 3, 5, 7, 11, 13, 17, 19], True)
    """
    try:
        number = operator.index(n)
    except TypeError:
        raise TypeError(f"is_prime takes one integer, not {brief(n)}") from None
    if number < 2**64:
        return _core.is_prime(number, None)
    try:
        return _core.is_prime(number, (_JOB_BYTES, 1, lambda *_: check_deadline(), None, [], None))
    except _core.Stopped as stopped:
        raise LimitError(stopped.args[0].words) from None


is_prime.__module__ = "winlose"
