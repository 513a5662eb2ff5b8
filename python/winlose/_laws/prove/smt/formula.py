"""A guessed law's tree as a program, of the kind that a claim's function is translated to."""

import functools
from collections.abc import Sequence

import z3

from winlose._compile.builder import Builder, Label
from winlose._compile.ir import Move, Program, Var
from winlose._compile.labels import Kinds
from winlose._compile.statements import Translator
from winlose._compile.values import Unsupported
from winlose._laws.guess.forms import write
from winlose._model.formula import MEANINGS, Constant, Coordinate, Node, Operation, as_conditional
from winlose._model.measure import Condition

from .terms import Term, Terms, negated


def of_law(law: Node, kinds: Kinds, is_value: bool = False) -> Program:
    """Its guard ends in "impossible" where the law is false, or else its one move is the value."""
    arity = kinds.width
    b = Builder(arity, is_unbounded=True)
    translator = Translator(b)

    def leave_unless(node: Node, label: Label) -> None:
        translator.jump_on(value(node), False, label)

    def value(node: Node) -> object:
        if isinstance(node, Coordinate):
            return Var(node.index)
        if isinstance(node, Constant):
            return node.value
        if not isinstance(node, Operation):
            raise Unsupported("an automaton")
        if conditional := as_conditional(node):
            test, yes, no = conditional
            return b.branch(
                functools.partial(leave_unless, test), lambda: value(yes), lambda: value(no)
            )
        args = [*map(value, node.args), *node.numbers]
        try:
            return translator.call(MEANINGS[node.op], args, {})
        except Unsupported:
            raise Unsupported(f"`{write(node, 'words')}`") from None

    if is_value:
        body = b.finished(lambda: b.emit(Move([b.operand(value(law)), *[0] * (arity - 1)])))
        return Program(arity, b.variables, list(b.tables), [], body)
    guard = b.finished(
        lambda: b.branch(
            lambda no: leave_unless(law, no), lambda: None, lambda: b.end("impossible")
        )
    )
    return Program(arity, b.variables, list(b.tables), guard, [])


def test_of(
    terms: Terms, condition: Condition, here: Sequence[Term], there: Sequence[Term]
) -> Term:
    def at(row: Sequence[Term]) -> Term:
        weights, offset = condition.measure.weights, condition.measure.offset
        if weights:
            return sum(w * x for w, x in zip(weights, row, strict=True) if w) + offset
        return functools.reduce(lambda a, b: z3.If(a < b, b, a), row)

    before, after = at(here), at(there)
    test = terms.all(before > after, before >= 0) if condition.is_fall else before == after
    return test if condition.holds else negated(test)
