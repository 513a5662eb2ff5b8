"""Targets for time and memory, and the arithmetic of figures of which only a bound is known."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from math import inf, prod
from typing import NamedTuple

from .contenders import Measurement


class Interval(NamedTuple):
    """Where a figure lies. The ends differ when a run behind it gave no answer."""

    low: float
    high: float

    def __truediv__(self, other: "Interval") -> "Interval":
        low = self.low / other.high if other.high else inf
        return Interval(low, self.high / other.low if other.low else inf)


def seconds(run: Measurement) -> Interval:
    return Interval(run.seconds, inf if run.checksum is None else run.seconds)


def megabytes(run: Measurement) -> Interval:
    return Interval(0, inf) if run.memory is None else Interval(run.memory / 1e6, run.memory / 1e6)


def geometric_mean(figures: Sequence[Interval]) -> Interval:
    return Interval(*(prod(ends) ** (1 / len(figures)) for ends in zip(*figures, strict=True)))


def extreme(pick: Callable[[Sequence[float]], float], figures: Sequence[Interval]) -> Interval:
    return Interval(*map(pick, zip(*figures, strict=True)))


def verdict(figure: Interval, allowed: Interval) -> str:
    if allowed.low <= figure.low and figure.high <= allowed.high:
        return "met"
    missed = figure.high < allowed.low or figure.low > allowed.high
    return "**missed**" if missed else "**missed** (no answer)"


@dataclass(frozen=True)
class Goal:
    """A bound on a figure worked out from our measurement and the rivals', by name."""

    text: str
    figure: Callable[[Measurement, Mapping[str, Measurement]], Interval]
    allowed: Interval
    unit: str = "×"


def faster(times: float, than: str) -> Goal:
    text = f"at least {times:g}× the speed of {than}"
    return Goal(text, lambda us, them: seconds(them[than]) / seconds(us), Interval(times, inf))


def time_within(times: float, of: str) -> Goal:
    text = f"at most {times:g}× the time of {of}"
    return Goal(text, lambda us, them: seconds(us) / seconds(them[of]), Interval(0, times))


def within(limit: float) -> Goal:
    return Goal(f"at most {limit:g} s", lambda us, _: seconds(us), Interval(0, limit), " s")


def memory_within(times: float, of: str, besides: float = 0) -> Goal:
    text = f"at most {times:g}× the memory of {of}" + f", besides {besides:g} MB" * bool(besides)

    def figure(us: Measurement, them: Mapping[str, Measurement]) -> Interval:
        return Interval(*(max(end - besides, 0) for end in megabytes(us))) / megabytes(them[of])

    return Goal(text, figure, Interval(0, times))


def fits(limit: float, why: str = "") -> Goal:
    text = f"at most {limit:,.0f} MB {why}".strip()
    return Goal(text, lambda us, _: megabytes(us), Interval(0, limit), " MB")
