"""Games as a user writes them. The `functools.cache` rivals run these very functions."""

from collections.abc import Iterator


def wythoff(a: int, b: int) -> Iterator[tuple[int, int]]:
    for k in range(1, a + 1):
        yield a - k, b
    for k in range(1, b + 1):
        yield a, b - k
    for k in range(1, min(a, b) + 1):
        yield a - k, b - k


def subtract_square(n: int) -> Iterator[int]:
    k = 1
    while k * k <= n:
        yield n - k * k
        k += 1


def knight(a: int, b: int) -> Iterator[tuple[int, int]]:
    for da, db in ((2, 1), (1, 2), (3, 0), (0, 5)):
        if da <= a and db <= b:
            yield a - da, b - db


def euclid(a: int, b: int) -> Iterator[tuple[int, int]]:
    if a and b:
        for rest in range(a - b, -1, -b):
            yield rest, b
        for rest in range(b - a, -1, -a):
            yield a, rest


def chomp(rows: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
    """Played misère: whoever eats the last square loses."""
    for r, length in enumerate(rows):
        for c in range(length):
            new = rows[:r] + tuple(min(x, c) for x in rows[r:])
            yield tuple(x for x in new if x)


def sticks(n: int) -> Iterator[int]:
    """At most three moves, so the work should grow as the number of positions does."""
    for k in (1, 3, 4):
        if k <= n:
            yield n - k


Piles = tuple[int, ...]


def other_pile(piles: Piles, last: int) -> Iterator[tuple[Piles, int]]:
    """Codeforces 1396B. A search meets few of the positions in its box."""
    for i, pile in enumerate(piles):
        if pile and i != last:
            yield piles[:i] + (pile - 1,) + piles[i + 1 :], i
