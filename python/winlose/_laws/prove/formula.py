"""A guessed law's tree as a program, of the kind that a claim's function is translated to."""

import functools

from winlose._compile.builder import Builder, Label
from winlose._compile.ir import Program, Var
from winlose._compile.labels import Kinds
from winlose._compile.statements import Translator
from winlose._compile.values import Unsupported
from winlose._laws.guess.forms import write
from winlose._laws.guess.tree import MEANINGS, Constant, Coordinate, Node, as_conditional


def of_law(law: Node, kinds: Kinds) -> Program:
    """Its guard ends in "impossible" where the law is false."""
    arity = len(kinds) + len(kinds.tagged)
    b = Builder(arity, is_unbounded=True)
    translator = Translator(b)

    def leave_unless(node: Node, label: Label) -> None:
        translator.jump_on(value(node), False, label)

    def value(node: Node) -> object:
        if isinstance(node, Coordinate):
            if kinds[node.index].labels and not kinds[node.index].is_flag:
                raise Unsupported(f"arithmetic on {node.name}, which is not always an integer")
            return Var(node.index)
        if isinstance(node, Constant):
            return node.value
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

    guard = b.finished(
        lambda: b.branch(
            lambda no: leave_unless(law, no), lambda: None, lambda: b.end("impossible")
        )
    )
    return Program(arity, b.variables, list(b.tables), guard, [])
