"""A rule's moves as automata that read a position and the next."""

from collections import defaultdict
from collections.abc import Iterator

from winlose._core import Automaton
from winlose._model.formula import (
    Constant,
    Coordinate,
    Node,
    Operation,
    negation,
    operands,
    rewritten,
    walk,
    weighted,
)

from .logic import TARGET, TURN, Linear
from .rule import Family, LinearRule
from .terms import Terms


def _linear(node: Node) -> Linear | None:
    match node:
        case Constant(value):
            return Linear({}, value)
        case Coordinate(index):
            return Linear({index: 1})
        case Operation("add" | "sub" | "mul" as op, (left, right)):
            if (a := _linear(left)) is None or (b := _linear(right)) is None:
                return None
            if op != "mul":
                return a.plus(b, 1 if op == "add" else -1)
            return b.times(a.constant) if not a.weights else None
    return None


def substituted(node: Node, track: int, value: Node) -> Node:
    return rewritten(node, lambda inner: value if inner == Coordinate(track) else inner)


def made(terms: Terms, family: Family) -> Automaton:
    """That the loops get as far as these turns."""
    truths = []
    for track, loop in zip(family.turns, family.loops, strict=True):
        if loop.goes_on is not None:
            earlier = terms.new_track()
            stops = terms.truth(negation(substituted(loop.goes_on, track, Coordinate(earlier))))
            is_earlier = terms.between(1, Linear({track: 1, earlier: -1}), None)
            truths.append(terms.negated(terms.exists([earlier], terms.all(stops, is_earlier))))
    return terms.all(*truths)


def _conditions(family: Family, names: tuple[int, ...]) -> list[Node]:
    """Those of a move to the tracks `names`. A turn that the target tells is left out of them."""
    conditions, target = operands(family.guard, "and"), list(family.target)
    may_solve = all(loop.goes_on is None for loop in family.loops)
    for axis, name in enumerate(names):
        if name < TARGET:
            continue
        linear = _linear(target[axis]) if may_solve else None
        weights = linear.weights if linear else {}
        turn = next((t for t, weight in weights.items() if t >= TURN and abs(weight) == 1), None)
        if linear is None or turn is None:
            conditions.append(Operation("equal", (Coordinate(name), target[axis])))
            continue
        rest = Linear({name: 1, turn: weights[turn]}).plus(linear, -1).times(weights[turn])
        value = weighted(((w, Coordinate(t)) for t, w in rest.weights.items()), rest.constant)
        conditions.append(Operation("atmost", (Constant(0), Coordinate(turn))))
        conditions = [substituted(condition, turn, value) for condition in conditions]
        target = [substituted(coordinate, turn, value) for coordinate in target]
    return conditions


class Moves:
    """Those from the positions where `care` holds, to natural numbers."""

    def __init__(self, terms: Terms, rule: LinearRule, care: Node) -> None:
        self._terms, self._axes, cares = terms, range(rule.arity), terms.truth(care)
        found: dict[tuple[int, ...], list[Automaton]] = defaultdict(list)
        for family in rule.families:
            # A coordinate that is only handed on needs no track of its own.
            names = tuple(
                to.index if isinstance(to, Coordinate) and to.index < TARGET else TARGET + axis
                for axis, to in enumerate(family.target)
            )
            conditions = sorted(_conditions(family, names), key=lambda c: len(list(walk(c))))
            relation = terms.all(cares, *map(terms.truth, conditions), made(terms, family))
            found[names].append(terms.exists(family.turns, relation))
        #: By the tracks on which the next position's coordinates are read.
        self.relations = {names: terms.any(*truths) for names, truths in found.items()}

    def into(self, truth: Automaton) -> Iterator[Automaton]:
        """Truths that between them hold where some move leads to where this one does.

        Any track beyond the coordinates is left as it is.
        """
        terms = self._terms
        truth = terms.widened(truth, self._axes)
        for names, relation in self.relations.items():
            there = terms.renamed(truth, [*names, *truth.tracks[len(names) :]])
            yield terms.exists(range(TARGET, TURN), terms.all(relation, there))
