"""Likely witnesses: turns of a loop at which to look for a move. Poor ones cannot mislead."""

import itertools
from collections.abc import Callable, Iterator, Sequence

import z3

from . import divisors
from .execution import Counter, Event
from .integers import divided, divisions
from .terms import Term, Terms, by_name, constant, mentions, replaced, subterms

Hints = Callable[[Event, Counter], list[Term]]
_MAX_INSTANCES = 64
_MAX_DIVISIONS = 4


def hints(
    terms: Terms, given: Term, target: Sequence[Term], likely: Sequence[Term]
) -> Iterator[Hints]:
    """Several short lists serve the solver better than one long one."""
    zero, one = terms.integer(0), terms.integer(1)
    found = list(itertools.islice(divisions(terms, given), _MAX_DIVISIONS))

    def at_the_ends(move: Event, counter: Counter) -> list[Term]:
        length = counter.length
        return [zero, one] + ([] if length is None else [length - 1, length - 2])

    def by_division(move: Event, counter: Counter) -> list[Term]:
        return [turn for q, r in found for turn in (q, q - 1, q - 2, r, r - 1)]

    def by_linear_target(move: Event, counter: Counter) -> list[Term]:
        turns = [zero]
        for coordinate, wanted in zip(move.target, target, strict=True):
            if mentions(coordinate, [counter.turn]):
                first, second = (replaced(coordinate, [counter.turn], [at]) for at in (zero, one))
                pace = z3.simplify(second - first, som=True)
                turns.append(divided(terms, wanted - first, pace)[0])
        return turns

    def by_factor(move: Event, counter: Counter) -> list[Term]:
        return at_the_ends(move, counter) + [divisors.least_factor(terms, x) - 1 for x in tested]

    def every_turn(move: Event, counter: Counter) -> list[Term]:
        sizes = (
            abs(constant(x) or 0)
            for x in subterms([counter.length] if counter.length is not None else [])
        )
        return list(map(terms.integer, range(min(max(sizes, default=0) + 2, _MAX_INSTANCES))))

    tested = [flag.arg(0) for flag in by_name([given])[divisors.PRIME][:_MAX_DIVISIONS]]
    if likely:
        yield lambda move, counter: list(likely)
    yield by_factor if tested else at_the_ends
    if found:
        yield by_division
    if target:
        yield by_linear_target
    yield every_turn


def instances(move: Event, formula: Term, likely: Hints) -> Iterator[Term]:
    choices = itertools.product(*(likely(move, counter) for counter in move.counters))
    for turns in itertools.islice(choices, _MAX_INSTANCES):
        instance = formula
        # An inner loop's length may mention an outer counter.
        for old, new in zip(move.turns[::-1], turns[::-1], strict=True):
            instance = replaced(instance, [old], [new])
        yield instance
