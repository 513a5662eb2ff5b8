"""The facts about divisors and primes that Z3 is told.

Each is stated for the terms that occur. As quantified axioms they would time out.
"""

import itertools
from collections.abc import Iterable, Iterator

import z3

from .terms import Term, Terms, constant, is_ground, subterms

GCD, PRIME, LEAST_FACTOR, REMAINDER = "py.gcd", "py.is_prime", "least_factor", "py.mod"
_SMALL_PRIMES = (2, 3, 5, 7)


def applications(name: str, formulas: Iterable[Term]) -> list[Term]:
    found = (term for term in subterms(formulas) if z3.is_app(term) and term.decl().name() == name)
    return list(filter(is_ground, found))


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


def relations(formulas: list[Term]) -> Iterator[Term]:
    """Those that tie the terms of the formulas to one another."""
    gcds, primes = applications(GCD, formulas), applications(PRIME, formulas)
    remainders = applications(REMAINDER, formulas)
    by_constants = (constant(term.arg(1)) for term in subterms(formulas) if z3.is_mod(term))
    moduli = sorted({m for m in by_constants if m and m > 1})[:4]
    for value in gcds:
        (x, y), same = value.children(), value.decl()
        yield from (
            value == same(p, q)
            for a, b in ((x, y), (y, x))
            for p, q in ((b, a), (a - b, b), (a + b, b), (b, a - b), (b, a + b))
        )
        for m in moduli:
            yield (value % m == 0) == z3.And(x % m == 0, y % m == 0)
        for flag in primes:
            [n] = flag.children()
            is_less = z3.Or(z3.And(x == n, y > 0, y < n), z3.And(y == n, x > 0, x < n))
            is_part = z3.And(x + y == n, x > 0, y > 0)
            yield z3.Implies(z3.And(flag == 1, z3.Or(is_less, is_part)), value == 1)
    for rest in remainders:
        n, d = rest.children()
        for m in moduli:
            yield z3.Implies(z3.And(rest == 0, d != 0, d % m == 0), n % m == 0)
        for flag in primes:
            yield z3.Implies(z3.And(flag == 1, flag.arg(0) == n, d > 1, d < n), rest != 0)
        for factor in applications(LEAST_FACTOR, formulas):
            yield z3.Implies(z3.And(factor.arg(0) == n, n >= 2, d == factor), rest == 0)
    for flag, m in itertools.product(primes, moduli):
        yield z3.Implies(z3.And(flag == 1, flag.arg(0) > m), flag.arg(0) % m != 0)
