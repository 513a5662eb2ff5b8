"""A formula's tree as an automaton.

A term with finitely many values is an automaton that outputs them. Any other is in pieces, each a
linear sum under a condition. A sum may read spare tracks, which its condition determines.
"""

import contextlib
import math
import operator
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from winlose._core import Automaton
from winlose._model.formula import (
    MEANINGS,
    Constant,
    Coordinate,
    Node,
    Op,
    Operation,
    Recognised,
    walk,
)
from winlose._model.numeration import Numeration

from . import digits
from .logic import Linear, Logic, NotAutomatic, Run

_MOST_PIECES = 512
_BITWISE = {"xor": operator.xor, "bitand": operator.and_, "bitor": operator.or_}


class Piece(NamedTuple):
    condition: Automaton
    linear: Linear
    spare: frozenset[int] = frozenset()


Value = Automaton | list[Piece]


def _call(op: Op, *args: Node | int) -> Node:
    return Operation(op, tuple(Constant(arg) if isinstance(arg, int) else arg for arg in args))


def _spelt_out(node: Operation) -> Node:
    """In terms of other operations, where it can be."""
    match node.op, node.args, node.numbers:
        case "distance", (a, b), _:
            return _call("abs", _call("sub", a, b))
        case "abs", (x,), _:
            return _call("max", x, _call("sub", 0, x))
        case "lowbit", (x,), _:
            return _call("bitand", x, _call("sub", 0, x))
        case "square", (Operation("lowbit") as x,), _:
            return _call("or", _call("equal", x, 0), Operation("power", (x,), (4,)))
        case "div", (x, Constant(m)), _ if m < 0:
            return _call("div", _call("sub", 0, x), -m)
        case "mod", (x, Constant(m)), _ if m < 0:
            return _call("sub", 0, _call("mod", _call("sub", 0, x), -m))
        case "slope", (x,), (p, d, q) if p or q != 1 or not d:
            root = Operation("slope", (x,), (0, d, 1)) if d else 0
            return _call("div", _call("add", _call("mul", p, x), root), q)
        case "boundary", (a, b), (p, d, q):
            gap = _call("sub", _call("mul", q, a), _call("mul", p, b))
            return _call("atmost", gap, Operation("slope", (b,), (0, d, 1)))
    return node


def _counts(node: Node) -> bool:
    return any(isinstance(inner, Operation) and inner.op in digits.COUNTED for inner in walk(node))


def _has_product(node: Node) -> bool:
    products = (x for x in walk(node) if isinstance(x, Operation) and x.op == "mul")
    return any(not any(isinstance(arg, Constant) for arg in x.args) for x in products)


class Terms(Logic):
    def __init__(self, numeration: Numeration, run: Run) -> None:
        super().__init__(numeration, run)
        self._known: dict[Node, Automaton] = {}

    def truth(self, node: Node) -> Automaton:
        value = self._value(node)
        if not isinstance(value, Automaton):
            return self.negated(self._between(0, value, 0))
        return value if set(value.values) <= {0, 1} else self.mapped(value, bool)

    def finite(self, node: Node) -> Automaton:
        """For a term with finitely many values."""
        if (value := self._finite(self._value(node))) is None:
            raise NotAutomatic("a value that has no bound")
        return value

    def at(self, truth: Automaton, args: Sequence[Node]) -> Automaton:
        """With terms in place of its first tracks. It is false where one is negative."""
        names = [arg.index if isinstance(arg, Coordinate) else self.new_track() for arg in args]
        truth = self.renamed(truth, [*names, *truth.tracks[len(args) :]])
        for name, arg in zip(names, args, strict=True):
            if not isinstance(arg, Coordinate):
                gap = self._sum(self._value(arg), self._value(Coordinate(name)), -1)
                truth = self.exists([name], self.all(truth, self._between(0, gap, 0)))
        return truth

    def _value(self, node: Node) -> Value:
        if isinstance(node, Constant):
            return [Piece(self.true, Linear({}, int(node.value)))]
        if isinstance(node, Coordinate):
            return [Piece(self.true, Linear({node.index: 1}))]
        if node in self._known:
            return self._known[node]
        if isinstance(node, Recognised):
            value: Value = self._recognised(node)
        elif not isinstance(node, Operation):
            raise NotAutomatic("a law of a whole list")
        elif (plainer := _spelt_out(node)) is not node:
            value = self._value(plainer)
        else:
            value = self._operation(node)
        if isinstance(value, Automaton):
            self._known[node] = value
        return value

    def _require_numeration(self, node: Node) -> None:
        if (needed := digits.needed_by(node)) not in (None, self.numeration):
            assert needed
            raise NotAutomatic(f"digits in both {needed.name} and {self.numeration.name}")

    def _recognised(self, node: Recognised) -> Automaton:
        self._require_numeration(node)
        whole = self.of_table(range(len(node.args)), node.rows, node.outputs)
        return self.composed(whole, node.args)

    def composed(self, whole: Automaton, args: Sequence[Node]) -> Automaton:
        """As `at`, for any outputs."""
        cases = ((self.at(self.mapped(whole, v.__eq__), args), v) for v in whole.values if v)
        return self._chosen((truth, self.constant(value)) for truth, value in cases)

    def _chosen(self, cases: Iterable[tuple[Automaton, Automaton]]) -> Automaton:
        """The value of the one case that holds, or else 0."""
        whole = self.false
        for truth, value in cases:
            whole = self.combined(whole, self.combined(truth, value, operator.mul), operator.add)
        return whole

    def _operation(self, node: Operation) -> Value:
        op, args, numbers = node.op, node.args, node.numbers
        match op, args:
            case "and", _:
                return self.all(*map(self.truth, args))
            case "or", _:
                return self.any(*map(self.truth, args))
            case "not", (test,):
                return self.negated(self.truth(test))
            case "if", (test, yes, no):
                return self._if(self.truth(test), self._value(yes), self._value(no))
            case "mod", (x, Constant(modulus)) if modulus:
                return self._residue(x, modulus)
            case "residue" | "lookup", (x,):
                rest = self._residue(x, numbers[0] if op == "residue" else len(numbers))
                return self.mapped(rest, lambda value: MEANINGS[op](value, *numbers))
            case "equal" | "atmost", _ if any(map(_counts, args)):
                with contextlib.suppress(NotAutomatic):
                    return self._compared_count(op, _call("sub", *args))
        values = list(map(self._value, args))
        is_linear = op in ("add", "sub", "mul") and not all(
            isinstance(v, Automaton) for v in values
        )
        finite = [self._finite(value) for value in values if not is_linear or _is_fixed(value)]
        if len(known := [value for value in finite if value is not None]) == len(args):
            try:
                if len(known) == 1:
                    return self.mapped(known[0], lambda x: MEANINGS[op](x, *numbers))
                return self.combined(known[0], known[1], lambda x, y: MEANINGS[op](x, y, *numbers))
            except (ArithmeticError, ValueError):
                raise NotAutomatic("an operation that may raise") from None
        self._require_numeration(node)
        return self._on_pieces(node, *values)

    def _on_pieces(self, node: Operation, x: Value, y: Value = ()) -> Value:  # type: ignore[assignment]
        match node.op, node.args[1:]:
            case "add" | "sub" as op, _:
                return self._sum(x, y, 1 if op == "add" else -1)
            case "mul", _:
                return self._tidy(self._product(*pair) for pair in self._pairs(x, y))
            case "equal" | "atmost" as op, _:
                return self._between(0, self._sum(y, x, -1), 0 if op == "equal" else None)
            case "min" | "max" as op, _:
                return self._tidy(self._extremes(x, y, 1 if op == "max" else -1))
            case "div", (Constant(divisor),) if divisor:
                return self._quotient(self._pieces(x), divisor)
            case op, _ if op in _BITWISE:
                return self._tidy(self._bitwise(op, x, y))
            case "slope", _:
                return self._multiple_of_root(x, node.numbers[1])
            case "zeckendorf" | "fibonacci" | "power" | "leadingdigit", _:
                return self._of_digits(node, x)
        raise NotAutomatic("a division by a variable" if node.op in ("div", "mod") else node.op)

    def _pieces(self, value: Value) -> list[Piece]:
        if not isinstance(value, Automaton):
            return value
        return self._tidy(Piece(self.mapped(value, v.__eq__), Linear({}, v)) for v in value.values)

    def _finite(self, value: Value) -> Automaton | None:
        if isinstance(value, Automaton):
            return value
        if not _is_fixed(value):
            return None
        return self._chosen((p.condition, self.constant(p.linear.constant)) for p in value)

    def _tidy(self, pieces: Iterable[Piece]) -> list[Piece]:
        """Without those that never hold, and the spare tracks that are no longer read."""
        kept = []
        for condition, linear, spare in pieces:
            if 1 in condition.values:
                condition = self.exists(spare - linear.weights.keys(), condition)
                kept.append(Piece(condition, linear, spare.intersection(linear.weights)))
            if len(kept) > _MOST_PIECES:
                raise NotAutomatic(f"a term of more than {_MOST_PIECES} cases")
        return kept

    def _pairs(self, x: Value, y: Value) -> Iterator[tuple[Piece, Linear]]:
        """The first has the condition and the spare tracks of both."""
        others = self._pieces(y)
        for a in self._pieces(x):
            for b in others:
                yield (
                    Piece(self.all(a.condition, b.condition), a.linear, a.spare | b.spare),
                    b.linear,
                )

    def _sum(self, x: Value, y: Value, sign: int) -> list[Piece]:
        return self._tidy(a._replace(linear=a.linear.plus(b, sign)) for a, b in self._pairs(x, y))

    def _product(self, a: Piece, b: Linear) -> Piece:
        if a.linear.weights and b.weights:
            raise NotAutomatic("a product of variables")
        factor, linear = (b.constant, a.linear) if a.linear.weights else (a.linear.constant, b)
        return a._replace(linear=linear.times(factor))

    def _narrowed(self, piece: Piece, truth: Automaton, linear: Linear, *spare: int) -> Piece:
        return Piece(self.all(piece.condition, truth), linear, piece.spare.union(spare))

    def _extremes(self, x: Value, y: Value, sign: int) -> Iterator[Piece]:
        for a, b in self._pairs(x, y):
            is_first = self.between(0, a.linear.plus(b, -1).times(sign), None)
            yield self._narrowed(a, is_first, a.linear)
            yield self._narrowed(a, self.negated(is_first), b)

    def _if(self, test: Automaton, yes: Value, no: Value) -> Value:
        cases = (test, yes), (self.negated(test), no)
        finite = [(truth, v) for truth, value in cases if (v := self._finite(value)) is not None]
        if len(finite) == 2:
            return self._chosen(finite)
        return self._tidy(self._narrowed(p, t, p.linear) for t, v in cases for p in self._pieces(v))

    def _between(self, low: int, pieces: list[Piece], high: int | None) -> Automaton:
        fits = (self._narrowed(p, self.between(low, p.linear, high), Linear({})) for p in pieces)
        return self.any(*(piece.condition for piece in self._tidy(fits)))

    def _quotient(self, pieces: list[Piece], divisor: int) -> list[Piece]:
        def with_sign(piece: Piece, sign: int) -> Piece:
            track = self.new_track()
            quotient = Linear({track: sign}, -(sign < 0))
            is_it = self.between(0, piece.linear.plus(quotient, -divisor), divisor - 1)
            return self._narrowed(piece, is_it, quotient, track)

        return self._tidy(with_sign(piece, sign) for piece in pieces for sign in (1, -1))

    def _by_output(self, piece: Piece, output: Automaton) -> Iterator[tuple[Automaton, Automaton]]:
        """Cases for `_chosen`, of an output that may depend on the piece's spare tracks."""
        if not piece.spare:
            yield piece.condition, output
            return
        for value in filter(None, output.values):
            there = self.all(piece.condition, self.mapped(output, value.__eq__))
            yield self.exists(piece.spare, there), self.constant(value)

    def _residue(self, node: Node, modulus: int) -> Automaton:
        match node:
            case Operation("add" | "sub" | "mul" as op, (a, b)) if _counts(node) or _has_product(
                node
            ):
                left, right = self._residue(a, modulus), self._residue(b, modulus)
                return self.combined(left, right, lambda x, y: MEANINGS[op](x, y) % modulus)
            case Operation(op) if op in digits.COUNTED:
                return self.mapped(self._count(node, 1, modulus), lambda x: x % modulus)
        value = self._value(node)
        if isinstance(value, Automaton):
            return self.mapped(value, lambda x: x % modulus)
        rests = (self._by_output(piece, self.residue(piece.linear, modulus)) for piece in value)
        return self._chosen(case for cases in rests for case in cases)

    def _compared_count(self, op: Op, gap: Node) -> Automaton:
        """For a count and constants alone."""
        counts = {n for n in walk(gap) if isinstance(n, Operation) and n.op in digits.COUNTED}
        count, *others = counts
        if others:
            raise NotAutomatic("a comparison of two counts of bits")
        slope, constant = _affine(gap, count)
        values = self._count(count, abs(constant) + 1, 1)
        return self.mapped(values, lambda x: MEANINGS[op](slope * x + constant, 0))

    def _count(self, node: Node, cap: int, period: int) -> Automaton:
        assert isinstance(node, Operation)
        self._require_numeration(node)
        cases: list[tuple[Automaton, Automaton]] = []
        for piece, track, sign in self._sizes(self._value(node.args[0]), ones=0):
            count = digits.counted(self, node.op, track, cap, period)
            if node.op == "oddpart" and sign < 0:
                count = self.mapped(count, operator.neg)
            cases += self._by_output(piece, count)
        return self._chosen(cases)

    def _sizes(self, value: Value, ones: int) -> Iterator[tuple[Piece, int, int]]:
        """Pieces with a track and a sign. A negative x is `-track - ones`."""
        for piece in self._pieces(value):
            if list(piece.linear.weights.values()) == [1] and not piece.linear.constant:
                yield piece, *piece.linear.weights, 1  # type: ignore[misc]
                continue
            for sign in (1, -1):
                track, least = self.new_track(), int(sign < 0 and not ones)
                own = Linear({track: sign}, -ones * (sign < 0))
                is_it = self.between(0, piece.linear.plus(own, -1), 0)
                is_it = self.all(is_it, self.between(least, Linear({track: 1}), None))
                for tidied in self._tidy([self._narrowed(piece, is_it, own, track)]):
                    yield tidied, track, sign

    def _bitwise(self, op: str, x: Value, y: Value) -> Iterator[Piece]:
        """A negative number is the complement of its track."""
        how, others = _BITWISE[op], list(self._sizes(y, ones=1))
        for a, left, left_sign in self._sizes(x, ones=1):
            for b, right, right_sign in others:
                s, t, track = int(left_sign < 0), int(right_sign < 0), self.new_track()
                flip = how(s, t)
                is_it = digits.bitwise(self, how, (s, t), (left, right, track))
                result = Linear({track: 1 - 2 * flip}, -flip)
                yield self._narrowed(a, self.all(b.condition, is_it), result, track, *b.spare)

    def _multiple_of_root(self, x: Value, square: int) -> list[Piece]:
        """⌊√square |x|⌋. With θ the places' ratio, that root is a fraction of 2θ − a."""
        a = self.numeration.a
        share = Fraction(math.isqrt(square * (a * a + 4)), a * a + 4)
        doubled = self._tidy(
            p._replace(linear=p.linear.times(2 * share.numerator)) for p in self._pieces(x)
        )
        pieces = []
        for piece, track, _ in self._sizes(doubled, ones=0):
            shifted, half = self.new_track(), self.new_track()
            is_half = self.between(0, Linear({track: 1, half: -2}), 0)
            both = self.all(digits.shift(self, track, shifted), is_half)
            overshoots = digits.shift_overshoots(self, track)
            for excess, truth in enumerate((self.negated(overshoots), overshoots)):
                floor = Linear({shifted: 1, half: -a}, -excess)
                pieces.append(self._narrowed(piece, self.all(both, truth), floor, shifted, half))
        return self._quotient(self._tidy(pieces), share.denominator)

    def _of_digits(self, node: Operation, x: Value) -> Value:
        pieces = []
        for piece, track, sign in self._sizes(x, ones=0):
            if sign < 0:
                is_kept = node.op == "leadingdigit"
                pieces.append(piece if is_kept else piece._replace(linear=Linear({})))
            elif node.op == "zeckendorf":
                term = self.new_track()
                is_it = digits.least_term(self, track, term)
                pieces.append(self._narrowed(piece, is_it, Linear({term: 1}), term))
            else:
                outputs = self._pieces(self._property(node, track))
                pieces += [self._narrowed(piece, p.condition, p.linear) for p in outputs]
        return self._tidy(pieces)

    def _property(self, node: Operation, track: int) -> Automaton:
        if node.op == "leadingdigit":
            return digits.leading_digit(self, track)
        if node.op == "fibonacci":
            return self.any(digits.is_power(self, track, 1), self.between(0, Linear({track: 1}), 0))
        return digits.is_power(self, track, round(math.log(node.numbers[0], self.numeration.a)))


def _is_fixed(value: Value) -> bool:
    return isinstance(value, Automaton) or not any(piece.linear.weights for piece in value)


def _affine(node: Node, variable: Node) -> tuple[int, int]:
    """Its slope in the variable, and its constant."""
    match node:
        case _ if node == variable:
            return 1, 0
        case Constant(value):
            return 0, value
        case Operation("add" | "sub" | "mul" as op, (left, right)):
            (a, b), (c, d) = _affine(left, variable), _affine(right, variable)
            if op != "mul":
                return MEANINGS[op](a, c), MEANINGS[op](b, d)
            if not (a and c):
                return a * d + b * c, b * d
    raise NotAutomatic("a count of bits beside a variable")
