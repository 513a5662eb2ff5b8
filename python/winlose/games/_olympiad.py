"""Three olympiad games. Their rules and theorems are in the Rust core."""

from collections.abc import Iterator

from winlose._core import Builtin

from ._declare import in_core


def _takes_a_multiple(position: tuple[int, int], move: object) -> bool:
    match move:
        case (int(), int()):
            turns = (position, move), (position[::-1], move[::-1])
            return any(
                kept == n > 0 and 0 <= left < m and (m - left) % n == 0
                for (m, n), (left, kept) in turns
            )
    return False


def _euclid_moves(m: int, n: int) -> Iterator[tuple[int, int]]:
    if m > 0 and n > 0:
        for times in range(1, m // n + 1):
            yield m - times * n, n
        for times in range(1, n // m + 1):
            yield m, n - times * m


@in_core(
    Builtin.euclid(),
    theorem="with m ≥ n ≥ 1, the mover wins exactly when m = n or m² − mn − n² > 0, that is, "
    "when m / n exceeds the golden ratio. It is exact at any size.",
    allows=_takes_a_multiple,
    twin=_euclid_moves,
)
def euclid(m: int, n: int) -> None:
    """Two piles of matches. Take from one pile a positive multiple of the size of the other.
    Whoever empties a pile wins.

    From the All-Union Mathematical Olympiad of 1978, by A. Slinko.

    >>> euclid.wins(25, 7), euclid.wins(15, 24)
    (True, False)
    """


@in_core(
    Builtin.peas(),
    theorem="the outcome is that of both players always handing over the least unused number. "
    "With nothing used, the mover wins exactly when mine > theirs. It is exact at any size.",
    last=frozenset,
)
def peas(mine: int, theirs: int, used: frozenset[int] = frozenset()) -> None:
    """Hand the opponent one or more of your peas, a number that nobody has handed over before.
    Whoever cannot move loses. A position is seen by the player to move.

    Problem 115393 of the problems.ru collection.

    >>> peas.wins(10**18, 10**18)
    False
    """


def _sides(n: int, a: int, b: int, c: int) -> tuple[int, ...]:
    """In order round the bar. One of length 0 is a sharp corner."""
    return a, n - a - b, b, n - b - c, c, n - c - a


def _is_bar(n: int, a: int, b: int, c: int) -> bool:
    """One with two neighbouring sides of length 0 has no area, and must be the eaten bar."""
    sides = _sides(n, a, b, c)
    return all(sides[i] >= 0 and (n == 0 or sides[i] + sides[i - 1] > 0) for i in range(6))


def _chocolate_moves(n: int, a: int, b: int, c: int) -> Iterator[tuple[int, ...]]:
    if (n, a, b, c) in ((1, 0, 0, 0), (2, 1, 1, 1)):
        yield 0, 0, 0, 0
    sides = _sides(n, a, b, c)
    for corner in range(6):
        before, after = (corner - 1) % 6, (corner + 1) % 6
        if sides[corner] == 0:
            for k in range(1, min(sides[before], sides[after]) + 1):
                left = list(sides)
                left[before], left[corner], left[after] = left[before] - k, k, left[after] - k
                yield left[0] + left[1] + left[2], left[0], left[2], left[4]


@in_core(
    Builtin.chocolate(),
    theorem="a whole bar loses exactly when its side is prime, and every other shape is settled "
    "by its sharp corners and the greatest common divisor of two sides. Primality is exact "
    "below 2**64, and by the Baillie–PSW test above.",
    twin=_chocolate_moves,
    twin_valid=_is_bar,
)
def chocolate(n: int, a: int = 0, b: int = 0, c: int = 0) -> None:
    """A triangular bar of side n, without corners of sides a, b and c. Break a triangle off along
    a groove and eat it. Whoever is handed a single unit triangle eats it and wins; whoever is
    handed a shape with no sharp corner loses.

    >>> [n for n in range(1, 20) if not chocolate.wins(n)]
    [2, 3, 5, 7, 11, 13, 17, 19]
    """
