"""From the shortest law, as the core gives it, to the plainest tree."""

import functools
from collections.abc import Sequence
from typing import Literal

from winlose._model.formula import Constant, Coordinate, Node, Op, Operation, operands, walk

CoreTree = tuple[Op | Literal["coordinate", "constant"], list[int], list["CoreTree"]]


def read(tree: CoreTree, axes: Sequence[Node], is_test: bool = False) -> Node:
    op, numbers, args = tree
    if op == "coordinate":
        return axes[numbers[0]]
    if op == "constant":
        return Constant(bool(numbers[0]) if is_test else numbers[0])
    inner = tuple(read(arg, axes, is_test and op == "if") for arg in args)
    return _plainer(Operation(op, inner, tuple(numbers)))


def _plainer(node: Operation) -> Node:
    match node:
        case Operation("mul", (left, Constant() as factor)):
            return Operation("mul", (factor, left))
        case Operation("atmost", (a, Operation("slope", (b,), slope))):
            return Operation("boundary", (a, b), slope)
        case Operation("equal", (Operation("xor") as some, last)) if not isinstance(last, Constant):
            heaps = sorted([*operands(some, "xor"), last], key=_first_axis)
            whole = functools.reduce(lambda a, b: Operation("xor", (a, b)), heaps)
            return Operation("equal", (whole, Constant(0)))
        case Operation("equal", (Operation("mod", (term, Constant(modulus))), Constant(residue))):
            return _split(term, modulus, {residue}) or node
        case Operation("residue", (term,), (modulus, *residues)):
            return _split(term, modulus, set(residues)) or node
    return node


def _first_axis(node: Node) -> int:
    return min((x.index for x in walk(node) if isinstance(x, Coordinate)), default=0)


def _split(term: Node, modulus: int, residues: set[int]) -> Node | None:
    """A residue of a gcd or a bitwise or, as a condition on each argument, which Z3 can prove."""
    if not isinstance(term, Operation) or term.op not in ("gcd", "bitor") or not 2 <= modulus <= 64:
        return None
    kept = residues if 0 in residues else set(range(modulus)) - residues
    if term.op == "gcd":
        splits = kept == {0}
    else:
        submasks = {r for r in range(modulus) if r | max(kept) == max(kept)}
        splits = modulus.bit_count() == 1 and kept == submasks
    if not splits:
        return None
    tests = (Operation("residue", (arg,), (modulus, *sorted(kept))) for arg in term.args)
    both = Operation("and", tuple(map(_plainer, tests)))
    return both if kept is residues else Operation("not", (both,))
