"""From table to theorem: published laws, claims on part of a game, and what must fail."""

import itertools
import math
import pickle
import random
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from test_prove import PATIENT, assert_proved, take

import winlose as wl
from benchmarks.laws.families import sample
from benchmarks.laws.theorems import THEOREMS, fibonacci_nim, mark, wythoff
from winlose._ask.solver import solver_of
from winlose.games import chocolate, euclid, nim


def run(code, name):
    exec(code, space := {})
    return space[name]


@pytest.mark.parametrize("name", THEOREMS)
def test_published_theorems_go_from_table_to_proof(name):
    game, axes, of, published = THEOREMS[name]
    law, pick = game.guess(*axes, of=of, **PATIENT), random.Random(0)
    verdict = game.prove(law, **PATIENT)
    assert_proved(verdict)
    assert verdict.law is law and "automaton" not in str(law)
    function = run(law.code, of)
    for _ in range(200):
        at = [pick.randrange(1, 10 ** pick.randint(1, 15)) for _ in axes]
        if len(set(at)) == len(at):
            assert law(*at) == function(*at) == published(*at)


@pytest.mark.parametrize("case", sample(24, seed=3, misere=0.3), ids=lambda case: case.family)
def test_what_is_proved_of_a_sampled_game_agrees_with_a_search(case):
    game = wl.game(case.rule, valid=case.valid, misere=case.misere, progress=False)
    law = game.guess(*case.axes, timeout=3)
    if law and game.prove(law, timeout=3):
        wider = [range(len(axis) * 3 // 2) for axis in case.axes]
        assert game.using(theorem=False).check(law, *wider)
        spoilt = tuple(len(axis) // 2 for axis in case.axes)
        if not case.valid or case.valid(*spoilt):
            law.exceptions[spoilt if len(spoilt) > 1 else spoilt[0]] = not law(*spoilt)
            assert game.prove(pickle.loads(pickle.dumps(law)), **PATIENT).status == "refuted"


def near_diagonal(a, b):
    yield from ((x, b) for x in range(a))
    yield from ((a, y) for y in range(b))
    yield from ((a - k, b - k) for k in (2, 3) if k <= min(a, b))


def test_an_automaton_is_a_guess_like_any_other():
    game = wl.game(near_diagonal, misere=True)
    law = pickle.loads(pickle.dumps(game.guess(range(64), range(64), **PATIENT)))
    assert "automaton" in str(law) and law(10**40, 7)
    assert_proved(game.prove(law))
    function, pasted = run(law.code, "wins"), compile(law.formula, "", "eval")
    for claim in (law, function, lambda a, b: eval(pasted, {"a": a, "b": b})):
        assert game.check(claim, range(0, 150, 3), range(0, 150, 3))


def test_a_small_automaton_is_drawn():
    proof = (
        wl.game(fibonacci_nim)
        .using(start=lambda n: (n + 2, n + 1))
        .prove(lambda n: True, where=lambda n: n == 2)
    )
    assert proof and proof.law._repr_html_().count("<circle") > 2


def test_with_no_claim_the_law_is_found():
    verdict = wl.game(take).prove(**PATIENT)
    assert verdict.law.formula == "n % 4 != 0" and "n mod 4 = 0" in str(verdict)
    assert wl.game(take).prove(of="grundy", **PATIENT).law.formula == "n % 4"
    squares = wl.game(lambda n: [n - k * k for k in range(1, math.isqrt(n) + 1)])
    assert squares.prove().status == "unknown"


def test_a_guess_is_proved_on_its_own_domain():
    game = wl.game(lambda n: [n - 1] if n > 1 else [])
    verdict = game.prove(game.guess(range(1, 200), **PATIENT))
    assert verdict and "n >= 1" in str(verdict)
    for axis, words in [(range(100, 200), "n >= 100"), (range(1, 300, 3), "n mod 3 = 1")]:
        verdict = wl.game(take).prove(wl.game(take).guess(axis, **PATIENT))
        assert verdict and words in str(verdict)


def up_to(n, most):
    for k in range(1, min(n, most) + 1):
        yield n - k, most


def uneven(n, turn="left"):
    if n >= (2 if turn == "left" else 1):
        yield (n - 2, "right") if turn == "left" else (n - 1, "left")


def test_a_fixed_coordinate():
    game = wl.game(up_to)
    verdict = game.prove(game.guess(range(100), 6, **PATIENT))
    assert verdict and "most = 6" in str(verdict)
    game = wl.game(uneven)
    assert "turn = 'right'" in str(game.prove(game.guess(range(100), "right", **PATIENT)))
    assert_proved(game.prove(lambda n: n % 3 == 2))
    assert game.prove(lambda n: n % 3 == 2 or n == 3000).counterexample == (3000, "left")


def test_a_claim_in_the_statements_terms():
    game = wl.game(fibonacci_nim, start=lambda n: (n, n - 1))
    law = game.guess(range(2, 100), **PATIENT)
    assert "Fibonacci" in str(law)
    assert_proved(game.prove(law))
    assert_proved(game.using(start=None).prove(law))
    verdict = game.prove(lambda n: n > 6765 or n < 4181, where=lambda n: n > 4000)
    assert verdict.counterexample == 4182
    assert wl.game(take, start=lambda k: 4 * k).prove(lambda k: False)
    assert not wl.game(take, start=lambda k: 4 * k - 4).prove(lambda k: False)


def test_where():
    game = wl.game(wythoff)
    assert_proved(game.prove(lambda a, b: True, where=lambda a, b: a > 2 * b))
    verdict = game.prove(lambda a, b: True, where=lambda a, b: b > 1000 and 5 * a > 8 * b)
    assert verdict.status == "refuted" and not game.wins(*verdict.counterexample)
    assert game.prove(lambda a, b: True, where=lambda a, b: a < b < a).status == "unknown"
    assert game.check(lambda a, b: True, range(50), range(50), where=lambda a, b: a > 2 * b)
    assert not game.check(lambda a, b: True, range(50), range(50), where=lambda a, b: a >= 2 * b)


def test_laws_as_people_write_them():
    assert_proved(wl.game(wythoff).prove(THEOREMS["Wythoff"][3]))
    assert_proved(wl.game(mark).prove(THEOREMS["Mark"][3]))
    assert_proved(nim.prove(lambda a, b, c, d, e, f: a ^ b ^ c ^ d ^ e ^ f))
    assert_proved(nim.prove(lambda a, b, c: a ^ b ^ c, of="grundy"))
    verdict = nim.prove(lambda a, b: (a ^ b) + (a == b == 300), of="grundy")
    assert verdict.status == "refuted" and 300 in verdict.counterexample


def test_grundy_values_beyond_linear_arithmetic():
    game = wl.game(up_to, valid=lambda n, most: most > 0)
    assert not game.prove(lambda n, most: n % (most + 2), of="grundy", **PATIENT)
    halves = wl.game(lambda a, b: [(x, b) for x in range(a) if b * b >= 0])
    assert_proved(halves.prove(lambda a, b: a, of="grundy", **PATIENT))


@pytest.mark.parametrize("far", [10**5, 10**12])
def test_a_rule_that_changes_far_away_spoils_every_kind_of_claim(far):
    def changed(n):
        yield from take(n)
        if n == far:
            yield n - 4

    game = wl.game(changed)
    assert not game.prove(lambda n: True, where=lambda n: n % 4 == 1, timeout=5)
    assert not game.prove(lambda n: n % 4, of="grundy", timeout=5)
    assert not game.using(start=lambda k: 4 * k).prove(lambda k: False, timeout=5)


def test_endless_play_is_never_proved():
    swap = wl.game(lambda a, b: [(b, a)] if a != b else [])
    assert not swap.prove(timeout=5)
    assert not swap.prove(lambda a, b: a < b, where=lambda a, b: a > 5, timeout=5)


def test_an_edit_outdates_a_law():
    amounts = [1, 2, 3]
    game = wl.game(lambda n: [n - k for k in amounts if k <= n])
    assert game.prove(lambda n: False, where=lambda n: n % 4 == 0)
    amounts.append(4)
    assert game.prove(lambda n: False, where=lambda n: n % 4 == 0).counterexample == 4


def test_euclid_from_its_guess_to_the_olympiads_answers():
    game = euclid.using()
    assert_proved(game.prove(game.guess(range(1, 60), range(1, 60), **PATIENT), **PATIENT))
    assert_proved(game.prove(lambda m, n: True, where=lambda m, n: m > 2 * n > 0, **PATIENT))
    verdict = game.prove(lambda m, n: True, where=lambda m, n: 1000 * m > 1618 * n > 0, **PATIENT)
    assert verdict.status == "refuted" and not game.wins(*verdict.counterexample)


def chocolate_law(n, a, b, c):
    sides = a, n - a - b, b, n - b - c, c, n - c - a
    sharp = sum(side == 0 for side in sides)
    if sharp == 3:
        return not wl.is_prime(n - a)
    if sharp == 2:
        for i in range(6):
            if sides[i] == 0 and sides[i - 3] == 0:
                return wl.is_prime(math.gcd(sides[i - 1], sides[i - 2]))
            if sides[i] == 0 and sides[i - 4] == 0:
                return not wl.is_prime(math.gcd(sides[i - 1], sides[i - 2]))
    return sharp == 1


@pytest.fixture(scope="module")
def five_shapes():
    game = chocolate.using()
    return game, game.prove(chocolate_law, **PATIENT)


def test_the_chocolates_five_shapes_and_from_them_the_primes(five_shapes):
    game, verdict = five_shapes
    assert_proved(verdict)
    assert_proved(game.prove(game.guess(range(1, 60), **PATIENT), **PATIENT))
    assert_proved(game.prove(lambda n: not wl.is_prime(n), where=lambda n: n > 0, **PATIENT))
    assert not game.prove(lambda *at: chocolate_law(*at) and at[0] != 10**6, timeout=5)


def test_the_chocolates_twin_has_the_moves_of_the_rust_rule():
    declared = solver_of(chocolate).rule.declared
    table = chocolate.wins(*[range(9)] * 4, masked=True)
    for at in itertools.product(range(9), repeat=4):
        assert declared.twin_valid(*at) != table.mask[at]
        if not table.mask[at]:
            moves = {to for to in declared.twin(*at) if declared.twin_valid(*to)}
            assert moves == set(chocolate.moves(*at))


CVC5 = """if True:
    import sys, cvc5
    for script in sys.stdin.read().split("(reset)"):
        solver = cvc5.Solver(cvc5.TermManager())
        parser = cvc5.InputParser(solver)
        parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script, "proof")
        while not (command := parser.nextCommand()).isNull():
            print(command.invoke(solver, parser.getSymbolManager()), end="")
"""


def test_another_solver_agrees_with_the_export():
    divisors = THEOREMS["even wins"][0].prove(lambda n: n % 2 == 0 and n > 0, **PATIENT)
    values = wl.game(take).prove(lambda n: n % 4, of="grundy")
    for verdict in (nim.prove(lambda a, b: a != b), divisors, values):
        script = verdict.smtlib()
        # Its own time limit can stall.
        done = subprocess.run(
            [sys.executable, "-c", CVC5], input=script, capture_output=True, text=True, timeout=50
        )
        assert done.stdout.split() == ["unsat"] * script.count("(check-sat)"), done.stderr


def contest(name):
    return runpy.run_path(str(Path(__file__).parent / "contest" / f"{name}.py"))


@pytest.mark.parametrize(
    ("name", "formula"),
    [
        ("lc3222_pay_115", "min("),
        ("cses1098_nim_up_to_three", "% 4"),
        ("hr_nimble", "% 2"),
        ("pe509_take_a_proper_divisor", "bit_length"),
        ("cf1451d_stay_in_circle", "isqrt"),
    ],
)
def test_contest_laws_of_integers(name, formula):
    given = contest(name)
    game = wl.game(given["moves"], start=given.get("start"), progress=False)
    box, published = (
        given.get("BOX") or given["START_BOX"],
        given.get("first_wins") or given["start_wins"],
    )
    law, pick = game.guess(*box, **PATIENT), random.Random(0)
    assert formula in law.formula and "gcd" not in law.formula
    for _ in range(300):
        at = [pick.randrange(axis.start, 50 * axis.stop) for axis in box]
        assert law(*at) == published(*at)


@pytest.mark.parametrize(
    "name",
    [
        "cf1373b_delete_unlike_pair",
        "cf1382b_first_pile_only",
        "lc3227_vowel_blocks",
        "lc810_erase_xor",
    ],
)
def test_contest_laws_of_whole_lists(name):
    given, pick = contest(name), random.Random(0)
    game, cases = wl.game(given["moves"], progress=False), given["CASES"]
    law = game.guess(wl.Each([case if len(case) > 1 else case[0] for case in cases]), **PATIENT)
    assert "beyond the table" in str(law) and game.prove(law).status == "unknown"
    function, items = run(law.code, "wins"), sorted({item for case in cases for item in case[0]})
    for _ in range(300):
        whole = pick.choices(items, k=pick.randint(1, 40))
        at = ("".join(whole) if type(cases[0][0]) is str else tuple(whole), *cases[0][1:])
        pasted = eval(law.formula, dict(zip(game.coordinates, at, strict=True)))
        assert law(*at) == function(*at) == pasted == given["first_wins"](*at)


def test_a_law_of_any_number_of_heaps():
    rows = [row for count in range(1, 5) for row in itertools.product(range(6), repeat=count)]
    law = nim.guess(wl.Each(rows), **PATIENT)
    assert "xor" in str(law) and not law(*[10**9] * 1000) and run(law.code, "wins")(1, 2, 4)


def stated(law):
    return wl.game(lambda *at: wl.WIN if law(*at) else wl.LOSS, compile=False, progress=False)


def factors(n):
    return next((1 + factors(n // d) for d in range(2, n + 1) if n % d == 0), 0)


@pytest.mark.parametrize(
    ("law", "box"),
    [
        (lambda n: factors(n) % 2 == 1, [range(1, 200)]),
        (lambda n, a, b: n % (a + b) >= a, [range(40), range(1, 12), range(1, 12)]),
        (lambda n, k: math.isqrt(n // k) % 2 == 1, [range(120), range(1, 12)]),
        (lambda a, b: (a, b) not in {(0, 0), (1, 2), (2, 1), (3, 5), (7, 4)}, [range(40)] * 2),
        (lambda a, b, c, d, e: a ^ c ^ e != 0, [range(5)] * 5),
    ],
)
def test_more_kinds_of_formula(law, box):
    guess, pick = stated(law).guess(*box, **PATIENT), random.Random(1)
    assert "automaton" not in str(guess)
    for _ in range(300):
        at = [pick.randrange(axis.start, pick.choice([1, 10]) * axis.stop) for axis in box]
        assert guess(*at) == law(*at)


def test_rows_that_each_have_their_own_period():
    def law(n, row):
        return n % (5, 3, 7, 4, 11, 13)[row % 6] not in (0, row % 3)

    guess = stated(law).guess(range(200), range(4), **PATIENT)
    assert "at[1] <= 3" in str(guess) and stated(law).check(guess, range(9000), range(4))
    assert run(guess.code, "wins")(7 * 10**20 + 2, 2) is False


def test_the_law_that_a_person_would_write():
    assert "power" not in str(wl.games.subtraction({3, 7, 9}).guess(range(300), **PATIENT))


def test_is_prime_in_a_rule():
    game = wl.game(lambda n: [n - k for k in range(1, n + 1) if wl.is_prime(k)], compile=True)
    assert (game.wins(range(300)) == game.using(compile=False).wins(range(300))).all()
    assert [wl.is_prime(n) for n in (-7, 1, 2**61 - 1, 2**89 - 1, 2**89 + 1)] == [0, 0, 1, 1, 0]
    with pytest.raises(TypeError, match="one integer"):
        wl.is_prime(2.0)


def test_a_law_of_lists_holds_for_larger_items():
    def stairs(row):
        for i, coins in enumerate(row):
            for k in range(1, coins + 1):
                yield tuple(x + k * ((j == i - 1) - (j == i)) for j, x in enumerate(row))

    law = wl.game(stairs).guess(wl.Each(itertools.product(range(4), repeat=3)), **PATIENT)
    assert law((4, 0, 0)) and law((64, 5, 0)) and not law((9, 1, 9))


def test_the_parity_of_a_product_is_proved():
    game = wl.game(lambda a, b: [(k, n - k) for n in (a, b) for k in range(1, n)])
    law = game.guess(range(1, 30), range(1, 30), **PATIENT)
    assert "automaton" not in str(law) and game.prove(law) and not law(7, 9)
