"""Looking for a measure that every move lowers. What is found is proved afresh by the caller."""

import dataclasses
import itertools
from collections.abc import Callable, Iterator, Sequence

import z3

from .smt import Answer
from .terms import Term, Terms, constant, subterms


@dataclasses.dataclass(frozen=True)
class Measure:
    """A weighted sum of the coordinates, or without weights the largest of them."""

    weights: tuple[int, ...] = ()
    offset: int = 0

    def at(self, position: Sequence[Term | int]) -> Term:
        if self.weights:
            pairs = zip(self.weights, position, strict=True)
            return sum(weight * x for weight, x in pairs if weight) + self.offset
        largest, *others = position
        for x in others:
            largest = max(largest, x) if type(x) is int else z3.If(largest < x, x, largest)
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

    def falls(self, here: Sequence[Term | int], there: Sequence[Term | int]) -> Term:
        return (self.at(here) > self.at(there)) & (self.at(here) >= 0)

    def stays(self, here: Sequence[Term | int], there: Sequence[Term | int]) -> Term:
        return self.at(here) == self.at(there)


def falls(terms: Terms, measures: list[Measure], here: list[Term], there: list[Term]) -> Term:
    """In lexicographic order, which is well founded."""
    result = terms.false
    for m in reversed(measures):
        result = terms.any(m.falls(here, there), terms.all(m.stays(here, there), result))
    return result


def _candidates(arity: int, ceiling: int) -> Iterator[Measure]:
    yield Measure((1,) * arity)
    choices = (0, 1, -1, 2, 3, 4) if arity <= 4 else (0, 1, -1)
    rows = [row for row in itertools.product(choices, repeat=arity) if any(row)]
    for row in sorted(rows, key=lambda row: (sum(map(abs, row)), -min(row))):
        yield Measure(row)
        if min(row) < 0:
            # Play that counts upwards stops near one of the rule's constants.
            yield from (Measure(row, times * ceiling) for times in (1, 2 * arity))
    yield Measure()


def find(
    terms: Terms,
    move: Term,
    here: list[Term],
    there: list[Term],
    ask: Callable[[list[Term]], Answer],
) -> list[Measure] | None:
    """`ask` gives an example as the coordinates of `here` and then of `there`."""
    arity = len(here)
    ceiling = max(abs(constant(term) or 0) for term in subterms([move]))
    candidates = list(dict.fromkeys(_candidates(arity, ceiling)))
    chosen: list[Measure] = []
    # Moves that the chosen measures leave level. They rule out most candidates for nothing.
    samples: list[tuple[tuple[int, ...], tuple[int, ...]]] = []

    def never(*conditions: Term) -> bool:
        answer = ask([move, *(m.stays(here, there) for m in chosen), *conditions])
        if answer.example:
            samples.append((answer.example[:arity], answer.example[arity:]))
        return answer.is_impossible

    def always_falls(m: Measure) -> bool:
        return all(m.falls(*s) for s in samples) and never(z3.Not(m.falls(here, there)))

    def helps(m: Measure) -> bool:
        return (
            all(m.falls(*s) or m.stays(*s) for s in samples)
            and never(z3.Not(m.falls(here, there)), z3.Not(m.stays(here, there)))
            and not never(m.falls(here, there))
        )

    for _ in range(arity + 1):
        if last := next(filter(always_falls, candidates), None):
            return [*chosen, last]
        if not (step := next(filter(helps, candidates), None)):
            break
        chosen.append(step)
        samples[:] = [sample for sample in samples if step.stays(*sample)]
    return None
