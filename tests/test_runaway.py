"""Play that provably never ends is refused, and play that is merely deep is not."""

import random

import pytest
from random_rules import defined

import winlose as wl
from winlose._ask.solver import solver_of
from winlose._methods.runaway import _unbounded, endless_line

ENDLESS = [
    ("n", "yield n - 1", [5]),
    ("n", "yield n - 1", [range(100)]),
    ("n", "for k in (1, 3, 4): yield n - k", [10**6]),
    ("n", "for k in range(1, 4): yield n - k", [20]),
    ("n", "return [n - 1, n - 2]", [20]),
    ("n", "return [n - k for k in (2, 5)]", [20]),
    ("n", "yield n + 1; yield n * 2", [1]),
    ("n", "yield n * 2; yield n + 1", [1]),
    ("n", "if n == 0: return\nyield n - 2", [10**8 + 1]),
    ("n", "if n == 0: return\nyield n - 2\nyield n - 3", [31]),
    ("n", "if n != 100: yield n + 3", [0]),
    ("n", "yield n - 1 if n % 2 else n - 3", [9]),
    ("a, b", "yield a - 1, b; yield a, b - 1", [3, 4]),
    ("a, b", "if a > 0: yield a - 1, b\nyield a, b - 1", [range(9), range(9)]),
    ("a, b", "yield b, a - 1", [3, 4]),
    ("a, b", "yield min(a, b) - 1, max(a, b)", [3, 4]),
]


def game_of(parameters, body, **options):
    lines = "".join(f"    {line}\n" for line in body.splitlines())
    rule = defined(f"def rule({parameters}):\n{lines}", f"<runaway {body}>")["rule"]
    return wl.game(rule, progress=False, **options)


@pytest.mark.parametrize("compile", [None, False])
@pytest.mark.parametrize("case", range(len(ENDLESS)))
def test_endless_play_is_refused(case, compile):
    parameters, body, at = ENDLESS[case]
    question = ("wins", "grundy", "remoteness")[case % 3]
    with pytest.raises(wl.LimitError, match=r"play never ends.* -> .*test.*valid=.*bound="):
        getattr(game_of(parameters, body, compile=compile), question)(*at)


def test_the_message_shows_the_line():
    with pytest.raises(wl.LimitError, match="5 -> 4 -> 3 -> 2 -> 1 -> "):
        game_of("n", "yield n - 1").wins(5)


@pytest.mark.parametrize("compile", [None, False])
def test_deep_play_is_answered(compile):
    assert game_of("n", "if n > -10**6: yield n - 1", compile=compile).remoteness(5) == 10**6 + 5
    assert game_of("n", "yield n - 2", compile=compile, valid=lambda n: n > -(10**6)).wins(3)


def test_an_endless_line_that_the_search_does_not_need_is_no_obstacle():
    # Odd heaps run away. A sweep visits them, but the question does not.
    game = game_of("n", "if n != 0: yield n - 2")
    assert game.remoteness(range(0, 2 * 10**6, 2))[-1] == 10**6 - 1


@pytest.mark.parametrize("seed", range(150))
def test_the_proof_agrees_with_playing_the_line_out(seed):
    pick = random.Random(seed)

    def test():
        x, k = pick.choice(["a", "b", "a + b", "a - 2 * b", "abs(a)"]), pick.randint(-200, 200)
        forms = [f"{x} == {k}", f"{x} < {k - 200}", f"{x} >= {k + 200}", f"{k} < {x} <= {k + 2}"]
        return pick.choice(
            [*forms, f"({x}) // 3 == {k}", f"a % 4 == 1 and {x} > {k}", "a & 7 == 5"]
        )

    def move():
        return f"a + {pick.randint(-3, 3)}, b + {pick.randint(-3, 3)}"

    game = game_of("a, b", f"if {test()}: return\nif {test()}: yield {move()}\nyield {move()}")
    rule, at = solver_of(game).rule, (pick.randint(-20, 20), pick.randint(-20, 20))
    program = _unbounded(rule, (None, None))
    line, seen = endless_line(program, at), set()
    while at and at not in seen and len(seen) < 20_000:
        seen.add(at)
        at = next(rule.function(*at), None)
    assert line is None or (len(seen) == 20_000 and tuple(line[0]) in seen)
