"""Loops that test for divisors leap over the other turns, and give the moves that CPython does."""

import pytest
from random_rules import result
from routes import forced
from test_offsets import heap_game

LOOPS = [
    "return [n - d for d in range(1, n) if n % d == 0]",
    "for d in range(2, isqrt(n) + 1):\n  if n % d:\n    continue\n  yield d\n  yield n - n // d",
    "d = 2\nwhile d * d <= n:\n  if not n % d:\n    yield n - d\n    yield n // d\n  d += 1",
    "for d in range(n - 1, 0, -1):\n  if n % d == 0:\n    yield n - d",
    "for d in range(n - 1, 1, -1):\n  if n % d < 1:\n    yield n - d\n    break",
    "for d in range(3, n + 1, 2):\n  q, r = divmod(n, d)\n  if r == 0:\n    yield q",
    "for d in count(2):\n  if d * d > n:\n    break\n  if n % d == 0:\n    yield n - d",
    "for p in PRIMES:\n  if p > n:\n    break\n  if n % p == 0:\n    yield n - p",
    "m, p = n, 2\nwhile p * p <= m:\n  if m % p == 0:\n    yield n - p\n"
    "    while m % p == 0:\n      m //= p\n  p += 1\nif m > 1:\n  yield n - m",
    "if n > 1 and all(n % d for d in range(2, isqrt(n) + 1)):\n  return wl.LOSS\n"
    "yield from range(max(n - 2, 0), n)",
    "if n:\n  yield n - sum(1 for d in range(1, n + 1) if n % d == 0)",
]
#: Each does something on a turn that finds no divisor, or divides what is not positive.
NEAR_MISSES = [
    "return [n - d for d in range(1, n) if n % d == 1]",
    "return [n - d for d in range(1, n) if n % d == 0 or d == 50]",
    "return [n - d for d in range(1, n) if (n + d * d // 7) % d == 0]",
    "return [n - d for d in range(1, n) if (100 - n) % d == 0]",
    "return [n + d for d in range(-n, 0) if n % d == 0]",
    "for d in range(1, n):\n  if n % d == 0:\n    yield n - d\n  if d == 41:\n    break",
    "for d in range(1, n):\n  if n % d == 0:\n    yield n - d\n  elif n % d == 40:\n    return",
    "for d in range(1, n):\n  if n % d == 0:\n    yield n - d\n  assert n + d != 1171",
    "d = 1\nwhile d * d < n:\n  if n % d == 0:\n    yield n - d\n  d += 1\nif n:\n  yield n - d",
    "c = 0\nfor d in range(1, n):\n  c += 1\n  if n % d == 0:\n    yield n - c",
    "c = 1\nfor d in range(1, n):\n  c = c * 3 % 7\n  if n % d == 0 and c <= n:\n    yield n - c",
    "for d in JUMBLED:\n  if n % d == 0 and n:\n    yield n - d",
    "m = n\nfor d in range(2, n):\n  if m % d == 0:\n    yield n - d\n    m += 1",
]


@pytest.mark.parametrize("body", LOOPS + NEAR_MISSES)
def test_the_values_are_those_of_cpython(body):
    game = heap_game(body)
    expected = result(game.using(compile=False), "grundy", range(700))
    for method in ("sweep", "search"):
        found = result(forced(game, "native", method), "grundy", range(700))
        assert found == expected or expected[0] == found[0] == "raised"


@pytest.mark.parametrize("body", [LOOPS[0], LOOPS[5]])
def test_a_loop_up_to_the_heap_is_not_quadratic(body):
    """Trying every divisor would take minutes."""
    game = heap_game(body)
    values = game.grundy(range(300_000))
    for n in (16_384, 32_767, 277_200, 299_993):
        seen = {values[to] for to in game.using(compile=False).moves(n)}
        assert values[n] == min(set(range(200)) - seen)
