"""Loops that are rays, in games whose moves are not the same vectors everywhere."""

import random

import numpy as np
import pytest
from routes import forced, ran

import winlose as wl
from winlose.games import euclid

LOOPS = [
    "for x in range(a - b - 1, -1, -b - 1): yield x, b",
    "for k in range(1, b // (a + 1) + 1): yield a, b - k * (a + 1)",
    "for x in range(a % 3, a, 3): yield x, b",
    "for y in range(b // 2, b): yield a, y",
    "for k in range(1, min(a, b // 2) + 1): yield a - k, b - 2 * k",
    "for k in range(1, min(a, 40) + 1): yield a - k, k",
    "for k in range(1, a + 1): yield a - k, b + k // 50",
    "for k in range(1, a + 1): yield a - k, b + k",
    "for k in range(20 * (b > 0)): yield a, b - 1",
]
ENDS = ["a + b == 17: return wl.WIN", "a * b == 360: return wl.DRAW", "b > 210: return wl.LOSS"]


@pytest.mark.parametrize("seed", range(24))
def test_random_rays_agree_with_cpython(seed):
    rng = random.Random(seed)
    lines = [f"if {end}" for end in rng.sample(ENDS, rng.randint(1, 2))] + rng.sample(LOOPS, 2)
    source, space = "def rule(a, b):\n" + "".join(f"    {line}\n" for line in lines), {"wl": wl}
    exec(source, space)
    game = wl.game(space["rule"], misere=seed % 3 == 0, compile=True, progress=False)
    box, swept = (range(1, 130), range(200)), forced(game, "native", "sweep")
    expected = game.using(compile=False).outcome(*box)
    assert (swept.outcome(*box) == expected).all() and (game.outcome(*box) == expected).all()
    # A sweep leaves to the search whatever may be a draw.
    assert "sweep" in ran(game) or "wl.DRAW" in source


@pytest.mark.parametrize("threads", [1, 2])
def test_euclid_as_a_users_rule(threads):
    @wl.game(compile=True, threads=threads)
    def rule(m, n):
        if m and n:
            yield from ((m - k * n, n) for k in range(1, m // n + 1))
            yield from ((m, rest) for rest in range(n % m, n, m))

    assert np.array_equal(
        rule.wins(range(1500), range(2100)), euclid.wins(range(1500), range(2100))
    )
