"""First-order logic on natural numbers, with an automaton for each formula.

A variable is a *track*. An automaton whose outputs are 0 and 1 is a truth.
"""

import functools
import itertools
import operator
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol, TypeVar

from winlose._core import Automaton
from winlose._model.numeration import Numeration

T = TypeVar("T")
State = TypeVar("State", bound=Hashable)

#: The first tracks of each kind. Those of the coordinates count from 0.
VALUE, TARGET, TURN, _SPARE = 50, 60, 100, 10**6
_LARGEST_WEIGHT = 1 << 14
#: A larger constant gets a track of its own, as it would take a state for each unit.
_LARGEST_CONSTANT = 512


class NotAutomatic(Exception):
    """Automata cannot do it, or would be too large. The argument is the reason."""


class Run(Protocol):
    """Calls the core, with the job that it is to keep to."""

    def __call__(self, work: Callable[[Any], T], /) -> T: ...


class Linear(NamedTuple):
    weights: Mapping[int, int]
    constant: int = 0

    def plus(self, other: "Linear", times: int = 1) -> "Linear":
        weights = dict(self.weights)
        for track, weight in other.weights.items():
            weights[track] = weights.get(track, 0) + times * weight
        kept = {track: weight for track, weight in weights.items() if weight}
        return Linear(kept, self.constant + times * other.constant)

    def times(self, factor: int) -> "Linear":
        return Linear({}).plus(self, factor)

    def shifted(self, amount: int) -> "Linear":
        return Linear(self.weights, self.constant + amount)


def _weights(linear: Linear) -> list[tuple[int, int]]:
    if any(abs(weight) > _LARGEST_WEIGHT for weight in linear.weights.values()):
        raise NotAutomatic(f"a factor above {_LARGEST_WEIGHT:,}")
    return sorted(linear.weights.items())


class Logic:
    def __init__(self, numeration: Numeration, run: Run) -> None:
        self.numeration, self.run = numeration, run
        self._spare = itertools.count(_SPARE)
        self.true, self.false = self.constant(1), self.constant(0)

    def new_track(self) -> int:
        return next(self._spare)

    def of_table(
        self, tracks: Sequence[int], rows: Sequence[Sequence[int]], outputs: Sequence[int]
    ) -> Automaton:
        return self.run(
            functools.partial(Automaton.of_table, self.numeration, tracks, rows, outputs)
        )

    def constant(self, value: int, tracks: Iterable[int] = ()) -> Automaton:
        if abs(value) >> 62:
            raise NotAutomatic("a constant of more than 62 bits")
        listed = sorted(tracks)
        return self.of_table(listed, [[0] * self.numeration.radix ** len(listed)], [value])

    def machine(
        self,
        tracks: Sequence[int],
        start: State,
        step: Callable[..., State | None],
        output: Callable[[State], int],
    ) -> Automaton:
        """`step` takes a state and a digit for each track. It gives None to refuse for good."""
        letters = list(self.numeration.letters(len(tracks)))
        states: list[State | None] = [start]
        numbers, rows = {states[0]: 0}, []
        for state in states:
            after = [None if state is None else step(state, *digits) for digits in letters]
            for new in after:
                if numbers.setdefault(new, len(states)) == len(states):
                    states.append(new)
            rows.append([numbers[new] for new in after])
        outputs = [0 if state is None else int(output(state)) for state in states]
        return self.renamed(self.of_table(range(len(tracks)), rows, outputs), tracks)

    def mapped(self, automaton: Automaton, function: Callable[[int], int]) -> Automaton:
        results = _words(map(function, automaton.values))
        return self.run(functools.partial(automaton.mapped, results))

    def combined(self, a: Automaton, b: Automaton, how: Callable[[int, int], int]) -> Automaton:
        if len(a.values) * len(b.values) > 1 << 18:
            raise NotAutomatic("an operation on so many pairs of values")
        results = _words(itertools.starmap(how, itertools.product(a.values, b.values)))
        return self.run(functools.partial(a.combined, b, results))

    def renamed(self, automaton: Automaton, names: Sequence[int]) -> Automaton:
        return self.run(functools.partial(automaton.renamed, names))

    def widened(self, automaton: Automaton, tracks: Iterable[int]) -> Automaton:
        """The same, reading these tracks too."""
        return self.combined(automaton, self.constant(0, tracks), lambda own, _: own)

    def negated(self, truth: Automaton) -> Automaton:
        return self.mapped(truth, operator.not_)

    def all(self, *truths: Automaton) -> Automaton:
        return self._joined(truths, operator.and_, self.true)

    def any(self, *truths: Automaton) -> Automaton:
        return self._joined(truths, operator.or_, self.false)

    def _joined(
        self, truths: Sequence[Automaton], how: Callable[[int, int], int], neutral: Automaton
    ) -> Automaton:
        kept = [truth for truth in truths if truth.values != neutral.values] or [neutral]
        whole = kept[0]
        for truth in kept[1:]:
            whole = self.combined(whole, truth, how)
        return whole

    def exists(self, tracks: Iterable[int], truth: Automaton) -> Automaton:
        for track in sorted(set(tracks) & set(truth.tracks), reverse=True):
            truth = self.run(functools.partial(truth.projected, track))
        return truth

    def between(self, low: int | None, linear: Linear, high: int | None) -> Automaton:
        """That the sum lies between these ends, of which at least one is given."""
        if not linear.weights:
            is_above = low is None or low <= linear.constant
            return (
                self.true if is_above and (high is None or linear.constant <= high) else self.false
            )
        ends = [end - linear.constant for end in (low, high) if end is not None]
        if abs(ends[0]) > _LARGEST_CONSTANT:
            track, sign = self.new_track(), 1 if ends[0] > 0 else -1
            nearer = linear.shifted(ends[0]).plus(Linear({track: sign}), -1)
            fits = self.between(low, nearer, high)
            return self.exists([track], self.all(fits, self._number(track, abs(ends[0]))))
        least, most = ends[0] - (low is not None), ends[-1] + (high is not None)
        clamp = functools.partial(
            Automaton.clamped, self.numeration, _weights(linear), (least, most)
        )
        return self.mapped(
            self.run(clamp), lambda x: (low is None or x > least) and (high is None or x < most)
        )

    def _number(self, track: int, number: int) -> Automaton:
        digits = self.numeration.digits(number)

        def step(read: int, digit: int) -> int | None:
            if read == digit == 0:
                return 0
            return read + 1 if digits[read : read + 1] == [digit] else None

        return self.machine([track], 0, step, lambda read: read == len(digits))

    def residue(self, linear: Linear, modulus: int) -> Automaton:
        if modulus > _LARGEST_WEIGHT:
            raise NotAutomatic(f"a modulus above {_LARGEST_WEIGHT:,}")
        weights = [(track, weight % modulus) for track, weight in sorted(linear.weights.items())]
        rest = self.run(functools.partial(Automaton.residue, self.numeration, weights, modulus))
        return self.mapped(rest, lambda value: (value + linear.constant) % modulus)

    def example(self, truth: Automaton) -> dict[int, int] | None:
        """Small values of the tracks that it reads at which it holds."""
        numbers = truth.example()
        return None if numbers is None else dict(zip(truth.tracks, numbers, strict=True))


def _words(results: Iterable[int]) -> list[int]:
    listed = list(map(int, results))
    if any(abs(result) >> 62 for result in listed):
        raise NotAutomatic("a value of more than 62 bits")
    return listed
