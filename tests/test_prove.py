"""What `prove` proves, and what it must never prove."""

import itertools
import math
import os
import pickle
import signal
import subprocess
import sys
import threading

import pytest
import z3

import winlose as wl
from tests.problems import abc059d_alice_brown, aime2024_take_1_or_4, cses1729_stick_game
from tests.problems import euclid as contest_euclid
from winlose._ask.solver import solver_of
from winlose._compile.labels import Kinds
from winlose._laws.prove import counterexamples, proof
from winlose._laws.prove.smt.prover import Prover
from winlose.games import chocolate, euclid, grossman, kayles, nim, subtraction
from winlose.strategies import golden_interval

#: Generous, so that a busy machine changes no result.
PATIENT = {"timeout": 300}


def take(n):
    for k in (1, 2, 3):
        if k <= n:
            yield n - k


def not_of_four(n):
    return n % 4 != 0


def two_heaps(a, b):
    for left in range(a):
        yield left, b
    for left in range(b):
        yield a, left


def golden(m, n):
    m, n = max(m, n), min(m, n)
    return n > 0 and (m == n or m * m - m * n - n * n > 0)


def multiples(m, n):
    if m and n:
        for k in range(n, m + 1, n):
            yield m - k, n
        for k in range(m, n + 1, m):
            yield m, n - k


@pytest.fixture(autouse=True, params=["either", "z3"])
def prover(request, monkeypatch):
    """Automata would otherwise leave Z3 little to do."""
    if request.param == "z3":
        monkeypatch.setattr(proof, "_SHARE", 0)


def assert_proved(verdict):
    assert verdict.status == "proved", verdict
    assert {step.status for step in verdict.obligations} == {"proved"}


def assert_unknown(verdict, reason):
    assert verdict.status == "unknown" and reason in str(verdict), verdict


@pytest.mark.parametrize(
    ("game", "axes"),
    [
        (wl.game(aime2024_take_1_or_4.moves), [range(200)]),
        (wl.game(cses1729_stick_game.moves), [range(200)]),
        (wl.game(abc059d_alice_brown.moves), [range(40)] * 2),
        (wl.game(two_heaps), [range(40)] * 2),
        (wl.game(two_heaps, misere=True), [range(40)] * 2),
        (nim, [range(40)] * 2),
        (nim.using(misere=True), [range(40)] * 2),
        (subtraction({2, 5, 7}), [range(300)]),
        (euclid, [range(60)] * 2),
    ],
    ids=["aime", "cses", "abc", "nim", "misere", "built-in", "built-in misere", "set", "euclid"],
)
def test_a_guess_is_proved(game, axes):
    assert_proved(game.prove(game.guess(*axes, **PATIENT), **PATIENT))


@pytest.mark.parametrize(
    ("misere", "claim"),
    [
        (False, lambda a, b: a ^ b != 0),
        (False, lambda a, b: a ^ b),
        (False, lambda a, b: a ^ b > 0),
        (True, lambda a, b: (a != b) != (max(a, b) <= 1)),
        (True, lambda a, b: (a != b) != ((a, b) in {(0, 0), (0, 1), (1, 0), (1, 1)})),
        (True, lambda a, b: a ^ b != (0 if a | b > 1 else 1)),
    ],
)
def test_nim_in_other_words(misere, claim):
    assert_proved(nim.using(misere=misere).prove(claim))


@pytest.mark.parametrize(
    ("game", "strategy"),
    [
        (wl.game(multiples), golden_interval),
        (wl.game(contest_euclid.moves), None),
        (euclid, golden_interval),
        (euclid, None),
    ],
)
def test_euclids_theorem(game, strategy):
    verdict = game.prove(golden, strategy, **PATIENT)
    assert_proved(verdict)
    assert "discriminant" in str(verdict)


def test_euclids_twin_has_the_moves_of_the_rust_rule():
    for at in [*itertools.product(range(40), repeat=2), (10**30 + 1, 10**29), (10**29, 10**30)]:
        assert list(solver_of(euclid).rule.declared.twin(*at)) == list(euclid.moves(*at))


def test_grossmans_game_has_a_floor():
    verdict = grossman.prove(lambda m, n: abs(m * m - n * n) >= m * n)
    assert_proved(verdict)
    assert "m, n >= 1" in str(verdict)


@pytest.mark.parametrize(("square", "status"), [(2, "proved"), (7, "proved"), (9, "refuted")])
def test_the_lemma_is_for_any_form_without_a_rational_root(square, status):
    @wl.game
    def compare(a, b):
        return wl.WIN if a * a > square * b * b else wl.LOSS

    assert compare.prove(lambda a, b: a > 0 and a * a >= square * b * b).status == status


def counting_up(n):
    k = 1
    while k <= n and k <= 1000:
        yield n - k
        k += 1


def breaking(n):
    for k in itertools.count(1):
        if k > min(n, 1000):
            break
        yield n - k


def returning(n):
    for left in range(n - 1, -1, -1):
        yield left
        if left == n - 1000:
            return


def as_a_list(n):
    return [n - k for k in range(1, 1001) if k <= n]


@pytest.mark.parametrize("rule", [counting_up, breaking, returning, as_a_list])
def test_loops(rule):
    assert_proved(wl.game(rule).prove(lambda n: n % 1001 != 0, **PATIENT))
    assert wl.game(rule).prove(lambda n: n % 1002 != 0, **PATIENT).status == "refuted"


def test_a_long_table():
    amounts = list(range(1, 41))
    game = wl.game(lambda n: [n - k for k in amounts if k <= n])
    assert_proved(game.prove(lambda n: n % 41))


def test_a_loop_in_the_claim():
    assert_proved(wl.game(take).prove(lambda n: any((n - k) % 4 == 0 for k in (1, 2, 3))))


def test_library_functions_in_the_claim():
    game = wl.game(take)
    assert_proved(game.prove(lambda n: __import__("math").gcd(n, 4) != 4))
    assert_proved(game.prove(lambda n: (False, True, True, True)[n % 4 - 4]))
    assert_proved(game.prove(lambda n: n & 3))


def test_division_is_pythons():
    game = wl.game(take)
    assert_proved(game.prove(lambda n: n % -4 < 0))
    assert_proved(game.prove(lambda n: -n // 4 != -(n // 4)))
    assert_proved(game.prove(lambda n: n // -4 * -4 > n))
    assert_proved(game.prove(lambda n: n % 4 and (n + 1) % (-n - 2) == -1))


def test_valid_drops_moves_and_positions():
    game = wl.game(lambda n: [n - 1, n - 2, n - 3], valid=lambda n: n >= 5)
    assert_proved(game.prove(lambda n: n % 4 != 1))


@pytest.mark.parametrize("misere", [False, True])
def test_stated_results_and_play_that_counts_up(misere):
    @wl.game(misere=misere)
    def race(n):
        if n >= 100:
            return wl.LOSS
        yield from (n + 1, n + 2)

    right = (lambda n: n >= 100 or n % 3 != 0) if misere else (lambda n: n < 100 and n % 3 != 1)
    assert_proved(race.prove(right))
    assert race.prove(lambda n: right(n) != (n == 10**20)).counterexample == 10**20


def test_a_measure_in_two_parts():
    @wl.game
    def refill(a, b):
        if b:
            yield a, b - 1
        elif a:
            yield a - 1, 2 * a * a + 1

    verdict = refill.prove(lambda a, b: b % 2)
    assert_proved(verdict)
    assert "lowers a, or else keeps that and lowers" in str(verdict)


@pytest.mark.parametrize(("misere", "losing"), [(False, 0), (True, 1)])
def test_an_overshoot_that_ends_the_game(misere, losing):
    @wl.game(misere=misere)
    def overshoot(n):
        if n < 0:
            return wl.LOSS if misere else wl.WIN
        if n:
            yield from (n - 1, n - 2, n - 3)

    assert_proved(overshoot.prove(lambda n: n % 4 != losing))


def test_play_through_negative_coordinates_is_unknown():
    game = wl.game(lambda n: [n - 1] if n > -2 else [])
    assert_unknown(game.prove(lambda n: n % 2), "negative coordinate")
    # This one meets every other obligation, and is false.
    assert wl.game(lambda n: [n - 1] if n > -3 else []).prove(lambda n: n % 2).status == "refuted"


@pytest.mark.parametrize(
    ("game", "claim"),
    [
        (wl.game(take), lambda n: n % 4 != 1),
        (wl.game(take, misere=True), not_of_four),
        (wl.game(take), lambda n: True),
        (wl.game(take), lambda n: False),
        (wl.game(take), lambda n: n % 4 != 0 or n == 40_000),
        (nim, lambda a, b: a != b or a == 77),
        (nim, lambda a, b, c: a ^ b ^ c > 1),
        (euclid, lambda m, n: min(m, n) > 0 and (m == n or 8 * max(m, n) > 13 * min(m, n))),
        (euclid, lambda m, n: golden(m, n) and m != n),
        (chocolate, lambda n: n % 2 == 0),
        (kayles, lambda n: n > 1),
    ],
)
def test_a_mutated_claim_is_refuted_by_a_real_position(game, claim):
    verdict = game.prove(claim, **PATIENT)
    assert verdict.status == "refuted", verdict
    at = verdict.counterexample
    at = at[: claim.__code__.co_argcount] if type(at) is tuple else (at,)
    assert game.wins(*at) != claim(*at)


@pytest.mark.parametrize("seed", range(4))
def test_a_counterexample_is_the_same_whichever_model_comes_first(seed, monkeypatch):
    least = Prover._least

    def from_afar(self, violation, position, example, tactic):
        example = self.ask([violation, position[0] > 77 + 40**seed], position).example or example
        return least(self, violation, position, example, tactic)

    monkeypatch.setattr(Prover, "_least", from_afar)
    verdict = nim.prove(lambda a, b: a != b or a == 77, **PATIENT)
    assert verdict.counterexample == (77, 77) and "next to" not in str(verdict)


def test_a_search_for_a_counterexample_outlasts_a_stall(monkeypatch):
    monkeypatch.setattr(counterexamples, "_SECONDS", 0)
    verdict = wl.game(take).prove(lambda n: n % 4 != 0 or n == 40_000, **PATIENT)
    assert verdict.counterexample == 40_000 and "next to" not in str(verdict)


@pytest.mark.parametrize("far", [10**12, 2**63, 10**30])
def test_a_rule_that_changes_far_away(far):
    @wl.game
    def changed(n):
        yield from take(n)
        if n == far:
            yield n - 4

    verdict = changed.prove(not_of_four, **PATIENT)
    assert (verdict.status, verdict.counterexample) == ("refuted", far)
    assert "at or next to" in str(verdict)


FAR = frozenset({2**64, 2**65, 2**66, 2**67, 2**68})


@pytest.mark.parametrize(
    "claim",
    [
        lambda n: n % 4 != 0 and n < 10**30,
        lambda n: n % 4 != 0 and n < 1e30,
        lambda n: n % 4 != 0 or n in FAR,
        lambda n: n % 4 != 0 or n >> 64,
        lambda n: n % 4 != 0 and min(n, 2**63) == n,
        lambda n: n % 4 != 0 and int(n**0.5) == math.isqrt(n),
    ],
)
def test_what_holds_only_for_64_bits_is_not_proved(claim):
    assert not wl.game(take).prove(claim)


def test_a_game_that_never_ends_is_not_proved():
    # Each of these claims meets the obligations about moves.
    assert not wl.game(lambda n: [n + 1]).prove(lambda n: n % 2)
    assert not wl.game(lambda n: [n ^ 1]).prove(lambda n: n % 2)

    @wl.game
    def far_loop(n):
        yield from take(n)
        if n == 10**12:
            yield n + 1

    assert_unknown(far_loop.prove(not_of_four), "never end")


def test_a_rule_that_never_returns_is_not_proved():
    @wl.game
    def stuck(n):
        k = 0
        while n == 5 or k < 3:
            k += 1
        yield from take(n)

    assert_unknown(stuck.prove(not_of_four), "`while` loop")


def zero_step(n):
    for k in range(5, 0, n - 10**12):
        if k == 99:
            break
    yield from take(n)


@pytest.mark.parametrize(
    ("rule", "error"),
    [
        (lambda n: [] if 1 // (n - 10**12) > 1 else [], ZeroDivisionError),
        (lambda n: [] if math.isqrt(10**12 - n) >= 0 else [], ValueError),
        (lambda n: [] if (1, 2)[n // 10**12] else [], IndexError),
        (zero_step, ValueError),
    ],
)
def test_an_exception_far_away_arrives_as_itself(rule, error):
    with pytest.raises(error) as caught:
        wl.game(rule).prove(lambda n: False)
    assert "raised by the rule" in caught.value.__notes__[0]


def test_an_exception_of_the_claim_arrives_as_itself():
    with pytest.raises(ZeroDivisionError):
        nim.prove(lambda a, b: a % b)


def test_what_is_unknown_says_why():
    def drawn(n):
        return wl.DRAW if n == 0 else [n - 1]

    def doubling(n):
        k = 1
        while k <= n:
            yield n - k
            k *= 2

    game = wl.game(take)
    assert_unknown(wl.game(drawn).prove(lambda n: False), "n = 0 is a draw")
    assert_unknown(wl.game(doubling).prove(lambda n: n % 3), "fixed step")
    assert_unknown(game.using(bound=lambda n: n < 50).prove(not_of_four), "bound=None")
    assert_unknown(game.prove(lambda n: n / 4 % 1), "float")
    assert_unknown(kayles.prove(lambda n: n > 0), "Sum")
    assert_unknown(wl.games.peas.prove(lambda mine, theirs: mine > theirs), "in Rust")


@pytest.mark.parametrize(
    "strategy",
    [lambda n: n - 1, lambda n: 0, lambda n: n - n % 4 if n < 10**12 else None],
    ids=["losing", "illegal", "silent"],
)
def test_a_bad_strategy_neither_proves_nor_refutes(strategy):
    assert_unknown(wl.game(take).prove(not_of_four, strategy), "strategy seems to fail")


def test_a_strategy_in_misere_play_need_not_move_at_the_end():
    assert_proved(wl.game(take, misere=True).prove(lambda n: n % 4 != 1, lambda n: n - (n - 1) % 4))


def test_coordinates_may_have_names_that_smtlib_uses():
    game = wl.game(lambda mod, pi, α, Int: [(mod - 1, pi, α, Int)] if mod else [])
    assert_proved(game.prove(lambda mod, pi, α, Int: mod % 2 + 0 * pi if pi + α > Int else mod & 1))


def test_the_export_is_rechecked_and_the_verdict_pickles():
    verdict = euclid.prove(golden, golden_interval)
    assert pickle.loads(pickle.dumps(verdict)) == verdict
    simple = nim.prove(lambda a, b: a != b)
    context = z3.Context()
    answers = z3.Z3_eval_smtlib2_string(context.ref(), simple.smtlib()).split()
    assert answers == ["unsat"] * len(simple.obligations)
    with pytest.raises(ValueError, match="no obligations"):
        nim.check(lambda a, b: a != b, 1, 2).smtlib()


@wl.game
def cubes(a, b, c):
    return wl.WIN if a * b * c > 0 and a**3 + b**3 == c**3 else wl.LOSS


def test_the_timeout_is_kept():
    assert_unknown(cubes.prove(lambda a, b, c: False, timeout=1), "timeout of 1 s")


def test_ctrl_c_stops_the_solver():
    timer = threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT))
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            cubes.prove(lambda a, b, c: False)
    finally:
        timer.cancel()
    assert_proved(nim.prove(lambda a, b: a != b))


def test_mistakes():
    game = wl.game(take)
    with pytest.raises(TypeError, match="the claim first"):
        game.prove(4)
    with pytest.raises(TypeError, match="fixed number of heaps"):
        nim.prove()
    with pytest.raises(TypeError, match="where must be"):
        game.prove(not_of_four, where=lambda a, b: True)
    with pytest.raises(TypeError, match=r"function of \(n\)"):
        game.prove(lambda a, b: True)
    with pytest.raises(TypeError, match="the strategy must be"):
        game.prove(not_of_four, 5)
    with pytest.raises(TypeError, match="name each coordinate"):
        nim.prove(lambda *heaps: True)
    with pytest.raises(ValueError, match="timeout"):
        game.prove(not_of_four, timeout=0)
    with pytest.raises(ValueError, match="who wins"):
        game.prove(game.guess(range(100), of="remoteness", **PATIENT))


def test_without_z3_the_error_names_the_extra():
    code = """if True:
        import sys
        sys.modules["z3"] = None
        from winlose.games import euclid, nim
        print(nim.prove(lambda a, b: a != b).status)
        euclid.prove(euclid.guess(range(40), range(40), timeout=60))
    """
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert result.stdout == "proved\n" and 'pip install "winlose[prove]"' in result.stderr


@pytest.mark.parametrize(
    "op",
    ["sub", "mul", "div", "mod", "distance", "min", "xor", "abs", "isqrt", "slope", "lookup"]
    + ["boundary", "residue", "square", "fibonacci", "not", "and", "or", "differ", "if"],
)
def test_a_proof_reads_each_operation_as_a_guess_evaluates_it(op):
    from test_guess import trees_of

    from winlose._laws.prove.smt.execution import Run
    from winlose._laws.prove.smt.formula import of_law
    from winlose._laws.prove.smt.terms import Terms
    from winlose._model.deadline import Deadline
    from winlose._model.formula import Constant, Operation, evaluator

    terms, kinds = Terms(), Kinds.of_defaults(2, ())
    for tree, at in itertools.product(trees_of(op), [(0, 1), (3, 8), (7, 2), (14, 9)]):
        program = of_law(Operation("equal", (tree, Constant(evaluator(tree)(at)))), kinds)
        run = Run(terms, program, Deadline(60), None, list(map(terms.integer, at)), terms.true)
        wrong = [terms.any(*(event.condition for event in run.events_of(program.guard)))]
        solver = z3.Solver(ctx=terms.context)
        assert solver.check(*wrong, *terms.facts(wrong)) == z3.unsat
