"""Laws of a whole list, string or set: the numbers read off one, and longer ones to try."""

import contextlib
import itertools
import random
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from winlose._ask.solver import Solver
from winlose._model.cells import opened
from winlose._model.deadline import Deadline
from winlose._model.each import Each
from winlose._model.formula import Coordinate, Feature, Node, evaluator
from winlose._model.question import Question
from winlose._model.sum import is_sum

from .seeds import Round, column
from .tables import Points

Coordinates = tuple[Any, ...]
_WHOLES = (tuple, list, str, frozenset, set)
#: Items of which each is counted, if there are no more kinds than this.
_FEW_KINDS = 5
_LONGER, _MOST_POSITIONS = 400, 50_000
#: A feature with this length in bits, or less, is combined with others.
_PLAIN = 3


def _of_numbers(items: str, words: str, length: int) -> Iterator[tuple[str, str, int]]:
    yield f"sum({items})", f"the sum of {words}", length + 1
    yield f"reduce(xor, {items}, 0)", f"the xor of {words}", length + 2
    yield f"max({items}, default=0)", f"the largest of {words}", length + 2
    yield f"min({items}, default=0)", f"the least of {words}", length + 2
    yield f"sum(_x % 2 for _x in {items})", f"the number of odd items in {words}", length + 4


def _of_whole(wholes: Sequence[Any]) -> Iterator[tuple[str, str, int]]:
    """Code in `{0}`, words, and the length in bits, the plainest first."""
    kinds = list(dict.fromkeys(item for whole in wholes for item in whole))
    are_numbers = all(isinstance(item, int) for item in kinds)
    is_ordered = not isinstance(wholes[0], frozenset | set)
    is_plain = all(type(item) in (int, str, bool) for item in kinds)
    counted = (
        sorted(kinds, key=repr) if is_plain and len(kinds) <= _FEW_KINDS else [1] * are_numbers
    )
    shown = [repr(item).replace("{", "{{").replace("}", "}}") for item in counted]
    parts = [("{0}", "{0}", 0)]
    if is_ordered:
        parts += [("{0}[::2]", "{0}[::2]", 4), ("{0}[1::2]", "{0}[1::2]", 4)]
        parts += [("{0}[::-2]", "{0}[::-2]", 6), ("{0}[1:]", "{0}[1:]", 6)]
    yield "len({0})", "the length of {0}" if is_ordered else "the size of {0}", 0
    for items, words, length in parts:
        yield from _of_numbers(items, words, length) if are_numbers else ()
        for item in shown:
            code = f"{items}.count({item})" if is_ordered else f"int({item} in {items})"
            yield code, f"the count of {item} in {words}", length + 3
    yield "len(set({0}))", "the number of different items in {0}", 5
    if are_numbers:
        for m in range(3, 9):
            yield (
                f"reduce(xor, (_x % {m} for _x in {{0}}), 0)",
                f"the xor of {{0}}, each mod {m},",
                8,
            )
        for rest in range(3):
            code = f"sum(_x % 3 == {rest} for _x in {{0}})"
            yield code, f"the number of items of {{0}} that leave {rest} mod 3", 7
        yield "{0}.count(min({0})) if {0} else 0", "the count of the least in {0}", 6
    if not is_ordered:
        return
    yield "sum(1 for _ in groupby({0}))", "the number of runs in {0}", 5
    for item in shown:
        for items in ("{0}", "{0}[:-1]"):
            first = f"next((_i for _i, _x in enumerate({items}) if _x != {item}), len({items}))"
            yield first, f"the length of the opening run of {item} in {items}", 7
        runs = f"(len(list(_run)) for _x, _run in groupby({{0}}) if _x == {item})"
        yield f"max({runs}, default=0)", f"the longest run of {item} in {{0}}", 7
        yield f"reduce(xor, {runs}, 0)", f"the xor of the runs of {item} in {{0}}", 8
    if are_numbers:
        yield "{0}[0] if {0} else 0", "the first of {0}", 4
        yield "{0}[-1] if {0} else 0", "the last of {0}", 4
        odd_places = "(_i for _i, _x in enumerate({0}) if _x % 2)"
        yield f"reduce(xor, {odd_places}, 0)", "the xor of the places of the odd items in {0}", 9


def features(names: Sequence[str], rows: Sequence[Coordinates]) -> list[tuple[Node, int]]:
    """Each with its length in bits."""
    found: list[tuple[Node, int]] = []
    axes = [Coordinate(place, name.lstrip("*")) for place, name in enumerate(names)]
    numbers = [axis for axis in axes if all(isinstance(row[axis.index], int) for row in rows)]
    for axis in axes:
        values = [row[axis.index] for row in rows]
        if axis in numbers:
            found.append((axis, 0))
        elif len(set(map(type, values))) == 1 and isinstance(values[0], _WHOLES):
            found += [(Feature(code, words, (axis,)), n) for code, words, n in _of_whole(values)]
            if all(type(item) is tuple for whole in values for item in whole):
                code, words = "sum({1} in _x for _x in {0})", "the number of items of {0} with {1}"
                found += [(Feature(code, words, (axis, other)), 4) for other in numbers]
    return found


def rounds(lengths: Sequence[int]) -> list[Round]:
    every = [column(place, length) for place, length in enumerate(lengths)]
    plain = [seed for seed, length in zip(every, lengths, strict=True) if length <= _PLAIN]
    return [Round(every, 1, 0), Round(plain, 2, 12), Round(plain, 3, 16), Round(every, 2, 30)]


def _size(row: Coordinates) -> tuple[int, int]:
    wholes = [value for value in row if isinstance(value, _WHOLES)]
    numbers = (x for x in itertools.chain(row, *wholes) if isinstance(x, int))
    return sum(map(len, wholes)), sum(map(abs, numbers))


class Lists:
    """The positions of `Each`, as rows of a guess's coordinates. All `*heaps` are one."""

    def __init__(self, solver: Solver, question: Question, given: Sequence[Coordinates]) -> None:
        self._solver, self._question = solver, question
        signature = solver.positions.signature
        if any(is_sum(value) for row in given for value in row):
            raise ValueError("guess takes no sums; ask about their parts, with of='grundy'")
        self._is_spread = signature.rest is not None and not signature.names
        rows = [
            (opened(row),) if self._is_spread else signature.completed(opened(row)) for row in given
        ]
        if len(set(map(len, rows))) > 1:
            raise ValueError(f"guess needs all the {signature.rest} in one coordinate, as a tuple")
        self.names = (
            (f"*{signature.rest}",) if self._is_spread else signature.first_names(len(rows[0]))
        )
        # Positions of one size are mixed, so that no kind of them is held out whole.
        self._rows = sorted(
            random.Random(0).sample(rows, min(len(rows), _MOST_POSITIONS)), key=_size
        )
        first = rows[0]
        self.fixed = {
            place: value
            for place, value in enumerate(first)
            if not isinstance(value, np.ndarray) and all(row[place] == value for row in rows)
        }
        self.features = features(self.names, rows)
        self._readers = [evaluator(feature) for feature, _ in self.features]

    def _points(self, rows: Sequence[Coordinates]) -> Points:
        signature = self._solver.positions.signature
        asked = [row[0] if self._is_spread or signature.bare else row for row in rows]
        table = self._solver.table(self._question, [Each(asked)])
        answered = list(itertools.compress(rows, table.gaps == 0))
        numbers = [[read(row) for read in self._readers] for row in answered]
        coordinates = np.array(numbers, np.int64).reshape(len(answered), len(self._readers))
        return Points(coordinates, table.values[table.gaps == 0].astype(np.int64))

    def given(self) -> Points:
        return self._points(self._rows)

    def longer(self, deadline: Deadline) -> list[Points]:
        """Random ones with larger items, and then with one, two and three items more."""
        pick, places = random.Random(0), range(len(self.names))
        found, given = [], set(map(repr, self._rows))
        for more in range(4):
            with (
                contextlib.suppress(Exception),
                deadline.part(deadline.left / (1 if more else 2)).enforced(),
            ):
                columns = [self._lengthened(place, more, pick) for place in places]
                rows = list({repr(row): row for row in zip(*columns, strict=True)}.values())
                if new := [row for row in rows if repr(row) not in given]:
                    found.append(self._points(new))
        return found

    def _lengthened(self, place: int, more: int, pick: random.Random) -> list[Any]:
        values: list[Any] = [row[place] for row in self._rows]
        kind, largest = type(values[0]), values[-_LONGER:]
        if place in self.fixed or kind not in (tuple, list, str):
            return [largest[i % len(largest)] for i in range(_LONGER)]
        items = [item for whole in largest for item in whole]
        if not more and set(map(type, items)) == {int} and len(set(items)) > 2:
            items = list(range(min(items), min(2 * max(items) + 2, min(items) + 1000)))
        is_sorted = all(list(whole) == sorted(whole) for whole in values)
        length = max(map(len, values)) + more
        # Those of one or two kinds of item are rare, and often the ones that tell laws apart.
        stocks = (pick.choices(items, k=pick.choice((1, 2, 6, 50))) for _ in range(_LONGER))
        drawn = (pick.choices(stock, k=length) for stock in stocks)
        made = "".join if kind is str else kind
        return [made(sorted(each) if is_sorted else each) for each in drawn]
