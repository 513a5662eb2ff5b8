"""Nim and its relatives: each a plain rule, with its theorem apart from it."""

import functools
import math
import operator
from collections.abc import Iterator
from typing import Any

import numpy as np

from winlose._rule.declaration import Formula

from ._declare import on_heaps

_Moves = Iterator[tuple[int, ...]]


def _nim_sum(*heaps: Any) -> Any:
    return functools.reduce(operator.xor, heaps, 0)


def _nim_moves_to(value: int, *heaps: int) -> _Moves:
    change = _nim_sum(value, *heaps)
    for i, heap in enumerate(heaps):
        if heap ^ change < heap:
            yield (*heaps[:i], heap ^ change, *heaps[i + 1 :])


@on_heaps(
    theorem="the Grundy value is the xor of the heaps (C. Bouton, 1901).",
    formula=Formula(_nim_sum, _nim_moves_to),
)
def nim(*heaps: int) -> _Moves:
    """Any number of heaps. Take as much as you like from one of them.

    >>> nim.winning_moves(3, 4, 5)
    [(1, 4, 5)]
    """
    for i, heap in enumerate(heaps):
        for left in range(heap):
            yield (*heaps[:i], left, *heaps[i + 1 :])


def _times_golden(n: Any) -> Any:
    """⌊nφ⌋."""
    square = 5 * n * n
    if isinstance(n, int):
        return (n + math.isqrt(square)) // 2
    if n.dtype == object:
        return (n + np.frompyfunc(math.isqrt, 1, 1)(square)) // 2
    root = np.sqrt(square).astype(np.int64)
    return (n + root - (root * root > square)) // 2


def _partner(heap: Any) -> Any:
    """The one other heap with which this one loses."""
    rank = _times_golden(heap + 1) - heap - 1
    is_smaller = _times_golden(rank) == heap
    return is_smaller * (heap + rank) + (1 - is_smaller) * rank


def _wythoff_moves_to(_: int, a: int, b: int) -> _Moves:
    taken = min(a, b) - _times_golden(abs(a - b))
    moves = (_partner(b), b), (a, _partner(a)), (a - taken, b - taken)
    return (move for move in moves if sum(move) < a + b)


@on_heaps(
    theorem="the losing pairs are (⌊r·φ⌋, ⌊r·φ⌋ + r) for r = 0, 1, 2, … (W. Wythoff, 1907).",
    formula=Formula(
        lambda a, b: b != _partner(a),
        _wythoff_moves_to,
        is_grundy=False,
    ),
)
def wythoff(a: int, b: int) -> _Moves:
    """Two heaps. Take as much as you like from one, or the same from both.

    >>> wythoff.winning_moves(10, 10)
    [(6, 10), (10, 6), (0, 0)]
    """
    for left in range(a):
        yield left, b
    for left in range(b):
        yield a, left
    for taken in range(1, min(a, b) + 1):
        yield a - taken, b - taken


def _fibonacci_down_from(limit: int) -> Iterator[int]:
    small, large = 1, 2
    while large <= limit:
        small, large = large, small + large
    while small < large:
        yield small
        small, large = large - small, small


def _least_term(n: Any) -> Any:
    """Of n as a sum of Fibonacci numbers, each the largest that fits; 0 for 0."""
    least = 0 * n
    for term in _fibonacci_down_from(n if isinstance(n, int) else int(n.max())):
        fits = n >= term
        n, least = n - fits * (0 * n + term), least + fits * (term - least)
    return least


def _fibonacci_moves_to(_: int, n: int, limit: int) -> _Moves:
    """A winning move takes the last few terms of that sum."""
    tails = [n]
    for term in _fibonacci_down_from(n):
        if tails[-1] >= term:
            tails.append(tails[-1] - term)
    return ((n - taken, 2 * taken) for taken in reversed(tails) if 0 < taken <= limit)


@on_heaps(
    theorem="the mover wins exactly when the limit reaches the least term of n written as a sum of "
    "Fibonacci numbers, each the largest that fits (M. Whinihan, 1963).",
    formula=Formula(
        lambda n, limit: (n > 0) & (_least_term(n) <= limit),
        _fibonacci_moves_to,
        is_grundy=False,
        # The loser takes one stone at a time, and the winner then at most two.
        plies_when_lost=lambda n, limit: n // 2 if limit else 0,
    ),
)
def fibonacci_nim(n: int, limit: int) -> _Moves:
    """One heap. Take from 1 to `limit` stones; the next limit is twice what you took.
    A game starts at (n, n - 1).

    >>> fibonacci_nim.using(start=lambda n: (n, n - 1)).wins(range(2, 9))
    array([False, False,  True, False,  True,  True, False])
    """
    for taken in range(1, min(n, limit) + 1):
        yield n - taken, 2 * taken


def _grossman_moves_to(value: int, m: int, n: int) -> _Moves:
    """A pile of q to q + 1 times the other has the value q or q − 1."""
    if m < n:
        return (move[::-1] for move in _grossman_moves_to(value, n, m))
    lefts = (m % n + times * n for times in sorted({0, value, value + 1}, reverse=True))
    return ((left, n) for left in lefts if 0 < left < m)


@on_heaps(
    theorem="the Grundy value is ⌊|m/n − n/m|⌋ (G. Nivasch, 2006).",
    formula=Formula(
        lambda m, n: abs(m * m - n * n) // (m * n),
        _grossman_moves_to,
    ),
    floor=1,
)
def grossman(m: int, n: int) -> _Moves:
    """Euclid's game in which no pile may be emptied: take from one pile a positive multiple of the
    other, and leave something.

    >>> grossman.grundy(25, 7)
    3
    """
    for left in range(m - n, 0, -n):
        yield left, n
    for left in range(n - m, 0, -m):
        yield m, left
