"""The one fact that Z3 is told and cannot find: a quadratic form whose discriminant is not a
square has no integer zero but the origin. Its proof is that of the irrationality of √2."""

import itertools
import math
from collections.abc import Iterable, Iterator

import z3

from winlose._model.polynomial import Polynomial, combination, derivative, product

from .terms import Term, constant, is_ground, subterms

#: The truth of each test, by its id, and the polynomial that a term is then.
Case = tuple[frozenset[tuple[int, bool]], Polynomial]
_MAX_CASES = 64
_MAX_LEMMAS = 16
_COMPARISONS = (z3.Z3_OP_LT, z3.Z3_OP_LE, z3.Z3_OP_GT, z3.Z3_OP_GE, z3.Z3_OP_EQ)


def _consistent(cases: Iterable[Case]) -> list[Case]:
    kept = (
        (way, p)
        for way, p in cases
        if len(dict(way)) == len(way) and all(len(monomial) <= 2 for monomial in p)
    )
    return list(itertools.islice(kept, _MAX_CASES))


class _Reader:
    """Reads a term as polynomials, one for each way through its conditionals."""

    def __init__(self) -> None:
        self.atoms: dict[int, Term] = {}
        self._cases: dict[int, list[Case]] = {}

    def cases(self, term: Term) -> list[Case]:
        if term.get_id() not in self._cases:
            self.atoms[term.get_id()] = term
            self._cases[term.get_id()] = self._read(term)
        return self._cases[term.get_id()]

    def _read(self, term: Term) -> list[Case]:
        if (value := constant(term)) is not None:
            return [(frozenset(), combination((value, {(): 1})))]
        if z3.is_app_of(term, z3.Z3_OP_ITE):
            test, yes, no = term.children()
            return _consistent(
                (way | {(test.get_id(), branch is yes)}, p)
                for branch in (yes, no)
                for way, p in self.cases(branch)
            )
        if z3.is_app_of(term, z3.Z3_OP_UMINUS):
            return [(way, combination((-1, p))) for way, p in self.cases(term.arg(0))]
        if not (z3.is_add(term) or z3.is_sub(term) or z3.is_mul(term)):
            return [(frozenset(), {(term.get_id(),): 1})]
        cases, *others = map(self.cases, term.children())
        sign = -1 if z3.is_sub(term) else 1
        for other in others:
            cases = _consistent(
                (one | two, product(p, q) if z3.is_mul(term) else combination((1, p), (sign, q)))
                for (one, p), (two, q) in itertools.product(cases, other)
            )
        return cases

    def term(self, p: Polynomial) -> Term:
        return sum(math.prod((self.atoms[x] for x in m), start=c) for m, c in p.items())


def _irrational_forms(p: Polynomial) -> Iterator[tuple[Polynomial, Polynomial]]:
    """Linear u and v such that a multiple of p is a form in them with no rational root."""
    for x, y in itertools.combinations(sorted({x for monomial in p for x in monomial}), 2):
        a, b, c = (p.get(monomial, 0) for monomial in ((x, x), (x, y), (y, y)))
        discriminant = b * b - 4 * a * c
        # A definite form the solver manages by itself.
        if discriminant < 0 or math.isqrt(discriminant) ** 2 == discriminant:
            continue
        u, v = derivative(p, x), derivative(p, y)
        form = (c, product(u, u)), (-b, product(u, v)), (a, product(v, v))
        if not combination((discriminant, p), *form):
            yield u, v


def lemmas(formulas: Iterable[Term]) -> list[Term]:
    """The fact, for each such form that the formulas compare with zero."""
    reader, found = _Reader(), {}
    for term in subterms(formulas):
        is_comparison = z3.is_app(term) and term.decl().kind() in _COMPARISONS
        if not is_comparison or z3.is_bool(term.arg(0)) or not is_ground(term):
            continue
        for _, p in reader.cases(term.arg(0) - term.arg(1)):
            for u, v in itertools.islice(_irrational_forms(p), 1):
                origin = z3.And(reader.term(u) == 0, reader.term(v) == 0)
                key = frozenset(combination((1 if p[min(p)] > 0 else -1, p)).items())
                found[key] = z3.Implies(reader.term(p) == 0, origin)
    return list(found.values())[:_MAX_LEMMAS]
