"""Polynomials with integer coefficients, in variables that are known by numbers."""

from collections import Counter

#: Coefficients by monomial, which is the sorted numbers of its factors.
Polynomial = dict[tuple[int, ...], int]


def combination(*scaled: tuple[int, Polynomial]) -> Polynomial:
    total: Counter[tuple[int, ...]] = Counter()
    for factor, polynomial in scaled:
        total.update({monomial: factor * c for monomial, c in polynomial.items()})
    return {monomial: c for monomial, c in total.items() if c}


def product(p: Polynomial, q: Polynomial) -> Polynomial:
    rows = ((c, {tuple(sorted(m + n)): d for n, d in q.items()}) for m, c in p.items())
    return combination(*rows)


def derivative(p: Polynomial, x: int) -> Polynomial:
    return {m[: m.index(x)] + m[m.index(x) + 1 :]: c * m.count(x) for m, c in p.items() if x in m}
