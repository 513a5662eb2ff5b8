"""One game, as different people write it. Within a group the losing positions are the same."""

from functools import partial

import winlose as wl

# The spelling is what is measured, so no tool may tidy it.
# fmt: off


def three_loops(a, b):
    for k in range(1, a + 1):
        yield a - k, b
    for k in range(1, b + 1):
        yield a, b - k
    for k in range(1, min(a, b) + 1):
        yield a - k, b - k


def one_loop(a, b):
    for k in range(1, max(a, b) + 1):
        if k <= a:
            yield a - k, b
        if k <= b:
            yield a, b - k
        if k <= a and k <= b:
            yield a - k, b - k


def unchecked(a, b):
    for k in range(1, max(a, b) + 1):
        yield from ((a - k, b), (a, b - k), (a - k, b - k))


def in_order(a, b):
    for x, y in three_loops(a, b):
        yield min(x, y), max(x, y)


def stated_end(a, b):
    if a + b == 0:
        return wl.LOSS
    return [(x, b) for x in range(a)] + [(a, y) for y in range(b)] + [
        (a - k, b - k) for k in range(1, min(a, b) + 1)
    ]


# Each game is made when called for, so that making it is timed.
WYTHOFF = {
    "three loops": partial(wl.game, three_loops),
    "one loop": partial(wl.game, one_loop),
    "valid": partial(wl.game, unchecked, valid=lambda a, b: a >= 0 and b >= 0),
    "sorted": partial(wl.game, in_order),
    "a list": partial(wl.game, stated_end),
}


def by_remainders(m, n):
    if m and n:
        for rest in range(m - n, -1, -n):
            yield rest, n
        for rest in range(n - m, -1, -m):
            yield m, rest


def by_multiples(m, n):
    if min(m, n) == 0:
        return wl.LOSS
    small, large = sorted((m, n))
    for k in range(1, large // small + 1):
        yield small, large - k * small


EUCLID = {
    "built in": partial(wl.games.euclid.using, theorem=False),
    "remainders": partial(wl.game, by_remainders),
    "multiples": partial(wl.game, by_multiples),
}
