"""Plain conditions on one coordinate, of which the domain of a law is made."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from .formula import Constant, Coordinate, Node, Operation


class Limit(NamedTuple):
    """The coordinate is at least `number`, or at most that, or leaves it modulo `step`."""

    axis: int
    number: int
    is_upper: bool = False
    step: int = 0

    def holds(self, row: Sequence[Any]) -> Any:
        """For integers, or for a solver's terms."""
        x = row[self.axis]
        if self.step:
            return x % self.step == self.number
        return x <= self.number if self.is_upper else x >= self.number

    def node(self, row: Sequence[Node] | None = None) -> Node:
        x = Coordinate(self.axis) if row is None else row[self.axis]
        if self.step:
            return Operation("residue", (x,), (self.step, self.number))
        sides = (x, Constant(self.number))
        return Operation("atmost", sides if self.is_upper else sides[::-1])


def exactly(axis: int, number: int) -> tuple[Limit, Limit]:
    return Limit(axis, number), Limit(axis, number, is_upper=True)


def ends(limits: Iterable[Limit], axis: int) -> tuple[int, int | None]:
    """The least and the greatest value that they leave a natural number."""
    own = [limit for limit in limits if limit.axis == axis and not limit.step]
    low = max([0, *(limit.number for limit in own if not limit.is_upper)])
    return low, min((limit.number for limit in own if limit.is_upper), default=None)


def met_by(rows: Sequence[Sequence[int]]) -> Iterator[Limit]:
    """Limits that all these rows keep to, and that positions like them may keep to as well."""
    for axis, column in enumerate(zip(*rows, strict=True)):
        low, step = min(column), math.gcd(*(x - column[0] for x in column))
        yield from (Limit(axis, least) for least in sorted({1, low}) if 0 < least <= low)
        yield Limit(axis, max(column), is_upper=True)
        if step > 1:
            yield Limit(axis, low % step, step=step)


def in_words(limits: Sequence[Limit], names: Sequence[str]) -> list[str]:
    words = []
    for axis, name in enumerate(names):
        low, high = ends(limits, axis)
        if low == high:
            words.append(f"{name} = {low}")
            continue
        if high is not None:
            words.append(f"{low} ≤ " * (low > 0) + f"{name} ≤ {high}")
        elif low:
            words.append(f"{name} ≥ {low}")
        words += [f"{name} mod {x.step} = {x.number}" for x in limits if x.axis == axis and x.step]
    return words
