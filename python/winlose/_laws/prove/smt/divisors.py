"""The facts about divisors and primes that Z3 is told."""

import functools
from collections.abc import Iterator

import z3

from .terms import Relation, Term, Terms, applications, constant

GCD, PRIME, LEAST_FACTOR, REMAINDER = "py.gcd", "py.is_prime", "least_factor", "py.mod"
_SMALL_PRIMES = (2, 3, 5, 7)


def gcd(terms: Terms, x: Term, y: Term) -> Term:
    return terms.applied(GCD, _about_gcd, z3.simplify(x), z3.simplify(y))


def _about_gcd(value: Term, x: Term, y: Term) -> Term:
    return z3.And(
        value >= 0,
        (value == 0) == z3.And(x == 0, y == 0),
        z3.Implies(x > 0, value <= x),
        z3.Implies(y > 0, value <= y),
        z3.Implies(z3.And(x >= 0, z3.Or(y == 0, y == x)), value == x),
        z3.Implies(z3.And(y >= 0, x == 0), value == y),
    )


def is_prime(terms: Terms, x: Term) -> Term:
    return terms.applied(PRIME, _about_prime, z3.simplify(x)) == 1


def _about_prime(flag: Term, x: Term) -> Term:
    return z3.And(
        z3.Implies(flag == 1, x >= 2),
        z3.Implies(z3.Or(*(x == prime for prime in _SMALL_PRIMES)), flag == 1),
    )


def least_factor(terms: Terms, x: Term) -> Term:
    def about(factor: Term, x: Term) -> Term:
        is_one = z3.And(is_prime(terms, factor), factor <= x, gcd(terms, x, factor) == factor)
        return z3.Implies(x >= 2, is_one)

    return terms.applied(LEAST_FACTOR, about, x)


def _euclids_step(value: Term) -> Term:
    """It is stated of a second name for gcd, so that it does not apply to its own terms."""
    x, y = value.children()
    same = z3.Function("gcd.again", *[value.sort()] * 3)
    return z3.And([value == same(p, q) for p, q in ((x, y), (y, x), (x - y, y), (y - x, x))])


def _coprime(value: Term, flag: Term) -> Term:
    (x, y), n = value.children(), flag.arg(0)
    is_part = z3.Or(x + y == n, z3.And(x == n, y < n), z3.And(y == n, x < n))
    return z3.Implies(z3.And(flag == 1, x > 0, y > 0, is_part), value == 1)


def _no_divisor(rest: Term, flag: Term) -> Term:
    n, d = rest.children()
    return z3.Implies(z3.And(flag == 1, flag.arg(0) == n, d > 1, d < n), rest != 0)


def _factor_divides(rest: Term, factor: Term) -> Term:
    n, d = rest.children()
    return z3.Implies(z3.And(factor.arg(0) == n, n >= 2, d == factor), rest == 0)


def _common_factor(m: int, value: Term) -> Term:
    return (value % m == 0) == z3.And([x % m == 0 for x in value.children()])


def _divisor_of_divisor(m: int, rest: Term) -> Term:
    n, d = rest.children()
    return z3.Implies(z3.And(rest == 0, d != 0, d % m == 0), n % m == 0)


def _no_multiple(m: int, flag: Term) -> Term:
    return z3.Implies(z3.And(flag == 1, flag.arg(0) > m), flag.arg(0) % m != 0)


def _relations(formulas: list[Term]) -> Iterator[Relation]:
    yield (GCD,), _euclids_step
    yield (GCD, PRIME), _coprime
    yield (REMAINDER, PRIME), _no_divisor
    yield (REMAINDER, LEAST_FACTOR), _factor_divides
    by_constants = (constant(term.arg(1)) for term in applications(formulas, z3.Z3_OP_MOD))
    for m in sorted({m for m in by_constants if m and m > 1})[:4]:
        yield (GCD,), functools.partial(_common_factor, m)
        yield (REMAINDER,), functools.partial(_divisor_of_divisor, m)
        yield (PRIME,), functools.partial(_no_multiple, m)


def new_terms() -> Terms:
    return Terms(_relations, frozenset((GCD, PRIME, LEAST_FACTOR)))
