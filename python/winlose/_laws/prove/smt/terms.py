"""Z3's terms, with functions that are known to the solver only by facts about them."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeAlias

import z3

#: An integer or a truth, as Z3 holds it.
Term: TypeAlias = z3.ExprRef


def subterms(roots: Iterable[Term], seen: dict[int, Term] | None = None) -> Iterator[Term]:
    """Each once. `seen` keeps them alive, since Z3 reuses the ids of freed terms."""
    seen = {} if seen is None else seen
    pending = list(roots)
    while pending:
        term = pending.pop()
        if term.get_id() not in seen:
            seen[term.get_id()] = term
            yield term
            pending += term.children()


def mentions(term: Term, unknowns: Sequence[Term]) -> bool:
    wanted = {unknown.get_id() for unknown in unknowns}
    return any(inner.get_id() in wanted for inner in subterms([term]))


def is_ground(term: Term) -> bool:
    """Whether it is free of the variables of quantifiers."""
    return not any(map(z3.is_var, subterms([term])))


def replaced(term: Term, old: Sequence[Term], new: Sequence[Term]) -> Term:
    return z3.substitute(term, *zip(old, new, strict=True)) if old else term


def exists(unknowns: Sequence[Term], body: Term) -> Term:
    return z3.Exists(list(unknowns), body) if unknowns else body


def constant(term: Term) -> int | None:
    if z3.is_int_value(term):
        return int(term.as_long())
    return 1 if z3.is_true(term) else 0 if z3.is_false(term) else None


def negated(term: Term) -> Term:
    if (value := constant(term)) is not None:
        return z3.BoolVal(not value, term.ctx)
    return term.arg(0) if z3.is_not(term) else z3.Not(term)


class Terms:
    """The terms of one proof. Every fact is true of the function meant, whatever its arguments."""

    def __init__(self, relations: Callable[[list[Term]], Iterable[Term]] = lambda _: ()) -> None:
        #: Gives further facts about some formulas' terms. Those get no facts in their turn.
        self._relations = relations
        self.context = z3.Context()
        self.true, self.false = z3.BoolVal(True, self.context), z3.BoolVal(False, self.context)
        self._functions: dict[str, tuple[z3.FuncDeclRef, Callable[..., Term]]] = {}
        self._numbers = itertools.count(1)

    def integer(self, value: int) -> Term:
        return z3.IntVal(value, self.context)

    def new_name(self, stem: str) -> str:
        """No coordinate has a dot in its name."""
        return f"{stem}.{next(self._numbers)}"

    def unknown(self, stem: str) -> Term:
        return z3.Int(self.new_name(stem), self.context)

    def all(self, *terms: Term) -> Term:
        return self._joined(z3.And, terms, self.true, self.false)

    def any(self, *terms: Term) -> Term:
        return self._joined(z3.Or, terms, self.false, self.true)

    def _joined(
        self,
        join: Callable[[list[Term]], Term],
        terms: Sequence[Term],
        neutral: Term,
        decisive: Term,
    ) -> Term:
        kept = [term for term in terms if not term.eq(neutral)]
        if any(term.eq(decisive) for term in kept):
            return decisive
        return join(kept) if len(kept) > 1 else kept[0] if kept else neutral

    def applied(self, name: str, fact: Callable[..., Term], *args: Term) -> Term:
        """A function's value. `fact` takes that value and then the arguments."""
        if name not in self._functions:
            sorts = [z3.IntSort(self.context)] * (len(args) + 1)
            self._functions[name] = z3.Function(name, *sorts), fact
        return self._functions[name][0](*args)

    def facts(self, assertions: Sequence[Term]) -> list[Term]:
        """About the functions that are used, and those that the facts themselves use."""
        facts: list[Term] = []
        seen: dict[int, Term] = {}
        general: set[str] = set()
        while assertions:
            found = []
            for term in subterms(assertions, seen):
                name = term.decl().name() if z3.is_app(term) and term.num_args() else ""
                if name not in self._functions:
                    continue
                function, fact = self._functions[name]
                if is_ground(term):
                    found.append(fact(term, *term.children()))
                elif name not in general:
                    general.add(name)
                    args = [self.unknown("x") for _ in term.children()]
                    value = function(*args)
                    found.append(z3.ForAll(args, fact(value, *args), patterns=[value]))
            facts += found
            assertions = found
        return facts

    def script(self, assertions: Sequence[Term]) -> str:
        """The assertions and their facts, in SMT-LIB."""
        solver = z3.Solver(ctx=self.context)
        formulas = [*assertions, *self.facts(assertions)]
        solver.add(*formulas, *self._relations(formulas))
        lines = solver.to_smt2().splitlines(keepends=True)
        return "".join(x for x in lines if not x.startswith((";", "(set-info", "(check-sat")))
