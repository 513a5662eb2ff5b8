"""A program's families of moves, as formulas in its coordinates and the turns of its loops."""

import array
import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from winlose import _core
from winlose._compile.ir import Program
from winlose._model.formula import (
    Constant,
    Coordinate,
    Node,
    Operation,
    all_of,
    any_of,
    negation,
    weighted,
)

from .logic import TURN, NotAutomatic
from .roots import with_slopes

Tree = tuple[str, list[int], list["Tree"]]
_OPS: dict[str, Any] = {op: op for op in ("add", "sub", "mul", "mod", "xor")} | {
    "floordiv": "div",
    "and": "bitand",
    "or": "bitor",
}
_UNARY: dict[str, Any] = {op: op for op in ("isqrt", "bitlength", "bitcount")} | {
    "isprime": "prime"
}
_ENDS = {"Stated(Win)": "WIN", "Stated(Loss)": "LOSS", "Stated(Draw)": "DRAW"}


class Loop(NamedTuple):
    """The one at depth d has its turns on the track `TURN + d`."""

    #: Among the statements.
    place: int
    #: The rule's own turn, where the family has just some of them.
    turn: Node
    #: No turn follows one at which this fails. None if the guard says so already.
    goes_on: Node | None


class Family(NamedTuple):
    place: int
    loops: tuple[Loop, ...]
    guard: Node
    target: tuple[Node, ...]

    @property
    def turns(self) -> range:
        return range(TURN, TURN + len(self.loops))


class LinearRule(NamedTuple):
    """Where an end applies, the families say nothing."""

    arity: int
    families: tuple[Family, ...]
    #: Each with its name in the IR.
    ends: tuple[tuple[str, Node], ...]
    #: For each `while` loop: the track of its turn, and where another turn follows.
    repetitions: tuple[tuple[int, Node], ...]

    def ends_in(self, *names: str) -> Node:
        return any_of(guard for name, guard in self.ends if name in names)

    @property
    def possible(self) -> Node:
        return negation(self.ends_in("impossible"))

    @property
    def in_play(self) -> Node:
        return negation(any_of(guard for _, guard in self.ends))

    def result(self, place: int) -> Node:
        """For a program that makes one move, with no loop: a coordinate of its target."""
        if any(family.loops for family in self.families) or self.repetitions:
            raise NotAutomatic("a loop in a function of the position")
        result: Node = Constant(0)
        for number, family in enumerate(self.families):
            own = family.target[place]
            result = Operation("if", (family.guard, own, result)) if number else own
        return result


def _node(tree: Tree, tables: Sequence[bytes], track_of: Callable[[int], int]) -> Node:
    op, numbers, trees = tree
    args = tuple(_node(inner, tables, track_of) for inner in trees)
    if op == "sum":
        return weighted(zip(numbers[1:], args, strict=True), numbers[0])
    if op == "product":
        return functools.reduce(lambda a, b: Operation("mul", (a, b)), args)
    if op in ("coordinate", "turn"):
        return Coordinate(numbers[0] if op == "coordinate" else track_of(numbers[0]))
    if op == "load":
        return Operation("lookup", args, tuple(array.array("q", tables[numbers[0]])))
    if op in _UNARY:
        return Operation(_UNARY[op], args[:1])
    if op in _OPS:
        return Operation(_OPS[op], args)
    raise NotAutomatic("a variable that does not step evenly" if op == "unknown" else "a shift")


def read(program: Program, shape: Node | None = None) -> LinearRule:
    """Only rows where `shape` holds are positions."""
    try:
        reading = _core.read_rule(program)
    except (OverflowError, ValueError):
        raise NotAutomatic("gcd, or a constant of more than 64 bits") from None
    if reading is None:
        raise NotAutomatic("a loop that could not be followed")
    moves, ends, repetitions = reading

    def guard(trees: Iterable[Tree], track_of: Callable[[int], int] = TURN.__add__) -> Node:
        terms = (_node(tree, program.tables, track_of) for tree in trees)
        return with_slopes(all_of(Operation("atmost", (Constant(0), term)) for term in terms))

    def family(place: int, loops: list[Any], terms: list[Tree], parts: list[list[Tree]]) -> Family:
        if len(parts) != 1:
            raise NotAutomatic("a move to a Sum")
        tracks: Mapping[int, int] = {loop[0]: TURN + depth for depth, loop in enumerate(loops)}
        node = functools.partial(_node, tables=program.tables, track_of=tracks.__getitem__)
        own = functools.partial(guard, track_of=tracks.__getitem__)
        return Family(
            place,
            tuple(
                Loop(n, node(t), None if c is None else any_of(map(own, c))) for n, t, c in loops
            ),
            own(terms),
            tuple(with_slopes(node(tree)) for tree in parts[0]),
        )

    others = [("impossible", negation(shape))] if shape else []
    return LinearRule(
        program.arity,
        tuple(family(*move) for move in moves),
        (*others, *((_ENDS.get(how, how.lower()), guard(terms)) for terms, how in ends)),
        tuple((TURN + number, any_of(map(guard, cases))) for number, cases in repetitions),
    )
