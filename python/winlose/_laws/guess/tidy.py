"""From the shortest law, as the core gives it, to the plainest tree."""

from collections.abc import Sequence
from typing import Literal

from .tree import Constant, Coordinate, Node, Op, Operation

CoreTree = tuple[Op | Literal["coordinate", "constant"], list[int], list["CoreTree"]]


def read(tree: CoreTree, axes: Sequence[Coordinate]) -> Node:
    op, numbers, args = tree
    if op == "coordinate":
        return axes[numbers[0]]
    if op == "constant":
        return Constant(numbers[0])
    return _plainer(Operation(op, tuple(read(arg, axes) for arg in args), tuple(numbers)))


def _plainer(node: Operation) -> Node:
    match node:
        case Operation("mul", (left, Constant() as factor)):
            return Operation("mul", (factor, left))
        case Operation("atmost", (a, Operation("slope", (b,), slope))):
            return Operation("boundary", (a, b), slope)
        case Operation("equal", (Operation("mod", (term, Constant(modulus))), Constant(residue))):
            return _split(term, modulus, {residue}) or node
        case Operation("residue", (term,), (modulus, *residues)):
            return _split(term, modulus, set(residues)) or node
    return node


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
