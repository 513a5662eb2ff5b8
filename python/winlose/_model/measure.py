"""Looking for a measure that every move lowers, so that play ends."""

import dataclasses
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from .formula import Constant, Node, Operation, all_of, negation, walk, weighted

Row = tuple[int, ...]


@dataclasses.dataclass(frozen=True)
class Measure:
    """A weighted sum of the coordinates, or without weights the largest of them."""

    weights: tuple[int, ...] = ()
    offset: int = 0

    def at(self, row: Row) -> int:
        if not self.weights:
            return max(row)
        return sum(w * x for w, x in zip(self.weights, row, strict=True)) + self.offset

    def node(self, row: Sequence[Node]) -> Node:
        if self.weights:
            return weighted(zip(self.weights, row, strict=True), self.offset)
        largest, *others = row
        for x in others:
            largest = Operation("max", (largest, x))
        return largest

    def in_words(self, names: Sequence[str]) -> str:
        if not self.weights:
            return f"max({', '.join(names)})"
        parts = [
            (w, f"{abs(w)}*" * (abs(w) > 1) + n) for w, n in zip(self.weights, names, strict=True)
        ]
        parts = sorted([(self.offset, str(self.offset)), *parts], key=lambda part: part[0] < 0)
        words = " ".join(f"{'-' if w < 0 else '+'} {text}" for w, text in parts if w)
        return words.removeprefix("+ ")

    def falls(self, here: Row, there: Row) -> bool:
        return self.at(here) > self.at(there) and self.at(here) >= 0

    def stays(self, here: Row, there: Row) -> bool:
        return self.at(here) == self.at(there)


class Condition(NamedTuple):
    """That a move lowers the measure, or else leaves it level; or that it does not."""

    measure: Measure
    is_fall: bool
    holds: bool = True

    def node(self, here: Sequence[Node], there: Sequence[Node]) -> Node:
        before, after = self.measure.node(here), self.measure.node(there)
        test: Node = Operation("equal", (before, after))
        if self.is_fall:
            is_lower = negation(Operation("atmost", (before, after)))
            test = all_of([is_lower, Operation("atmost", (Constant(0), before))])
        return test if self.holds else negation(test)


class Found(NamedTuple):
    """With neither, a solver has given up."""

    example: Row | None = None
    is_impossible: bool = False


def in_words(measures: Sequence[Measure], names: Sequence[str]) -> str:
    return ", or else keeps that and lowers ".join(each.in_words(names) for each in measures)


def largest_constant(nodes: Iterable[Node]) -> int:
    inner = (part for node in nodes for part in walk(node))
    return max((abs(part.value) for part in inner if isinstance(part, Constant)), default=0) + 1


def _candidates(arity: int, ceiling: int) -> Iterator[Measure]:
    yield Measure((1,) * arity)
    yield from (Measure(tuple(range(1, arity + 1))[::way]) for way in (1, -1) if arity > 4)
    choices = (0, 1, -1, 2, 3, 4) if arity <= 4 else (0, 1, -1)
    rows = [row for row in itertools.product(choices, repeat=arity) if any(row)]
    for row in sorted(rows, key=lambda row: (sum(map(abs, row)), -min(row))):
        yield Measure(row)
        if min(row) < 0:
            # Play that counts upwards stops near one of the rule's constants.
            yield from (Measure(row, times * ceiling) for times in (1, 2 * arity))
    yield Measure()


def find(arity: int, ceiling: int, ask: Callable[..., Found]) -> list[Measure] | None:
    """Measures of which every move lowers the first that it changes.

    `ask` looks for a move that meets some conditions, as its two positions end to end.
    """
    candidates = list(dict.fromkeys(_candidates(arity, ceiling)))
    chosen: list[Measure] = []
    # Moves that the chosen measures leave level. They rule out most candidates for nothing.
    samples: list[tuple[Row, Row]] = []

    def never(*conditions: Condition) -> bool:
        found = ask(*(Condition(m, is_fall=False) for m in chosen), *conditions)
        if found.example:
            samples.append((found.example[:arity], found.example[arity:]))
        return found.is_impossible

    def always_falls(m: Measure) -> bool:
        return all(m.falls(*s) for s in samples) and never(Condition(m, True, holds=False))

    def helps(m: Measure) -> bool:
        return (
            all(m.falls(*s) or m.stays(*s) for s in samples)
            and never(Condition(m, True, holds=False), Condition(m, False, holds=False))
            and not never(Condition(m, True))
        )

    for _ in range(arity + 1):
        if last := next(filter(always_falls, candidates), None):
            return [*chosen, last]
        if not (step := next(filter(helps, candidates), None)):
            break
        chosen.append(step)
        samples[:] = [sample for sample in samples if step.stays(*sample)]
    return None
