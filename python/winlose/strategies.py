"""The published winning strategies of the built-in games, as plain functions for `Game.verify`.

None of them asks a solver.
"""

import itertools
import math

__all__ = ["golden_interval", "least", "pairs", "prime_divisor"]

_Peas = tuple[int, int, frozenset[int]]


def golden_interval(m: int, n: int) -> tuple[int, int]:
    """Euclid: empty a pile if you can, else bring the ratio strictly between 1/phi and phi.

    >>> golden_interval(25, 7)
    (11, 7)
    """
    large, small = max(m, n), min(m, n)
    if small <= 0:
        raise ValueError("there is no move when a pile is empty")
    rest = large % small
    below_interval = small * small - small * rest - rest * rest > 0
    left = rest + small if rest and below_interval and rest + small < large else rest
    return (m, left) if m < n else (left, n)


def _give(gift: int, mine: int, theirs: int, used: frozenset[int]) -> _Peas:
    return theirs + gift, mine - gift, used | {gift}


def least(mine: int, theirs: int, used: frozenset[int] = frozenset()) -> _Peas:
    """Peas: hand over the smallest unused number.

    >>> least(5, 3, frozenset({1}))
    (5, 3, frozenset({1, 2}))
    """
    return _give(next(k for k in itertools.count(1) if k not in used), mine, theirs, used)


def pairs(
    mine: int, theirs: int, used: frozenset[int] = frozenset(), *, previous: _Peas | None = None
) -> _Peas:
    """Peas, for the second player: pair (1, 2), (3, 4), … and hand back the gift's partner.

    With no gift to answer, it plays as `least`.

    >>> pairs(8, 2, frozenset({3}), previous=(5, 5, frozenset()))
    (6, 4, frozenset({3, 4}))
    """
    for gift in used - previous[2] if previous else used:
        partner = gift + 1 if gift % 2 else gift - 1
        if partner not in used:
            return _give(partner, mine, theirs, used)
    return least(mine, theirs, used)


def prime_divisor(n: int, a: int = 0, b: int = 0, c: int = 0) -> tuple[int, int, int, int]:
    """Chocolate: break a prime divisor of the side off a triangle, and a unit triangle off the last
    sharp corner; otherwise make the largest break.

    It wins for the first player on a composite side, and for the second on a prime one.

    >>> prime_divisor(15)
    (15, 3, 0, 0)
    """
    sides = [a, n - a - b, b, n - b - c, c, n - c - a]
    corners = [i for i, side in enumerate(sides) if side == 0]
    if not 1 <= len(corners) <= 3:
        raise ValueError("there is no move when the bar has no sharp corner")
    corner = corners[0]
    size = min(sides[corner - 1], sides[(corner + 1) % 6])
    if len(corners) == 3:
        if size == 1:
            return 0, 0, 0, 0
        size = next((d for d in range(2, math.isqrt(size) + 1) if size % d == 0), 1)
    elif len(corners) == 1:
        size = 1
    sides[corner] = size
    sides[corner - 1] -= size
    sides[(corner + 1) % 6] -= size
    return sum(sides[:3]), sides[0], sides[2], sides[4]
