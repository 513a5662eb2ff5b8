"""Z3's terms, with functions that are known to the solver only by facts about them."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeAlias

import z3

#: An integer or a truth, as Z3 holds it.
Term: TypeAlias = z3.ExprRef
#: The names of some functions, and a fact about any values of them.
Relation: TypeAlias = tuple[tuple[str, ...], Callable[..., Term]]
_MANY = 24


def subterms(roots: Iterable[Term]) -> Iterator[Term]:
    """Each once."""
    # It keeps them alive, since Z3 reuses the ids of freed terms.
    seen: dict[int, Term] = {}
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


def applications(roots: Sequence[Term], kind: int = z3.Z3_OP_UNINTERPRETED) -> list[Term]:
    """Those of this kind of function. It is `subterms` on the C API, which is five times faster."""
    if not roots:
        return []
    context, found, seen = roots[0].ctx, [], set[int]()
    ref, pending = context.ref(), [root.as_ast() for root in roots]
    while pending:
        if (ast := pending.pop()).value in seen:
            continue
        seen.add(ast.value)
        sort = z3.Z3_get_ast_kind(ref, ast)
        if sort == z3.Z3_QUANTIFIER_AST:
            pending.append(z3.Z3_get_quantifier_body(ref, ast))
        elif sort == z3.Z3_APP_AST and (count := z3.Z3_get_app_num_args(ref, ast)):
            pending += [z3.Z3_get_app_arg(ref, ast, i) for i in range(count)]
            if z3.Z3_get_decl_kind(ref, z3.Z3_get_app_decl(ref, ast)) == kind:
                found.append(z3.ArithRef(ast, context))
    return found


def is_ground(term: Term) -> bool:
    """Whether it is free of the variables of quantifiers."""
    return "(:var " not in term.sexpr()


def by_name(formulas: Sequence[Term]) -> defaultdict[str, list[Term]]:
    """The values of functions that occur in them, outside quantifiers."""
    found = defaultdict(list)
    for term in filter(is_ground, applications(formulas)):
        found[term.decl().name()].append(term)
    return found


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

    def __init__(
        self,
        relations: Callable[[list[Term]], Iterable[Relation]] = lambda _: (),
        triggered: frozenset[str] = frozenset(),
    ) -> None:
        #: Gives further facts for some formulas. Their terms get no facts in their turn.
        self._relations = relations
        #: Where these functions have many values, their facts are axioms that a value triggers.
        #: Z3 then looks only at those that matter, but it can no longer give an example.
        self._triggered = triggered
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

    def facts(
        self, assertions: Sequence[Term], as_axioms: frozenset[str] = frozenset()
    ) -> list[Term]:
        """About the functions that are used, and those that the facts themselves use."""
        facts: list[Term] = []
        seen: dict[int, Term] = {}
        general: set[str] = set()
        while assertions and self._functions:
            found = []
            for term in applications(assertions):
                if seen.setdefault(term.get_id(), term) is not term:
                    continue
                _, fact = self._functions[name := term.decl().name()]
                if name not in as_axioms and is_ground(term):
                    found.append(fact(term, *term.children()))
                elif name not in general:
                    general.add(name)
                    found.append(self._axiom((name,), lambda v, f=fact: f(v, *v.children())))
            facts += found
            assertions = found
        return facts

    def _axiom(self, names: Sequence[str], fact: Callable[..., Term]) -> Term:
        functions = [self._functions[name][0] for name in names]
        values = [f(*(self.unknown("x") for _ in range(f.arity()))) for f in functions]
        pattern = z3.MultiPattern(*values) if len(values) > 1 else values[0]
        args = [arg for value in values for arg in value.children()]
        return z3.ForAll(args, fact(*values), patterns=[pattern])

    def _all_facts(self, assertions: Sequence[Term]) -> Iterator[Term]:
        uses = sum(term.decl().name() in self._triggered for term in applications(assertions))
        yield from (
            facts := self.facts(assertions, self._triggered if uses > _MANY else frozenset())
        )
        values = by_name(formulas := [*assertions, *facts])
        for names, fact in self._relations(formulas):
            if uses <= _MANY:
                yield from itertools.starmap(fact, itertools.product(*(values[n] for n in names)))
            elif self._functions.keys() >= set(names):
                yield self._axiom(names, fact)

    def script(self, assertions: Sequence[Term]) -> str:
        """The assertions and their facts, in SMT-LIB."""
        solver = z3.Solver(ctx=self.context)
        solver.add(*assertions, *(self._all_facts(assertions) if self._functions else ()))
        lines = solver.to_smt2().splitlines(keepends=True)
        return "".join(x for x in lines if not x.startswith((";", "(set-info", "(check-sat")))
