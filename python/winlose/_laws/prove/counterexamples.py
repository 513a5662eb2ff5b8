"""Running the real rule, under CPython, at the positions that the solver points to."""

import contextlib
import itertools
from collections.abc import Iterable, Iterator
from typing import Any

from winlose._ask.solver import Solver
from winlose._compile.labels import Kinds
from winlose._methods.job import Job
from winlose._model.deadline import Deadline
from winlose._model.question import WINS
from winlose._model.sum import is_sum
from winlose._model.text import brief
from winlose._model.verdict import Verdict
from winlose._rule.options import Function
from winlose._rule.signature import call

Coordinates = tuple[Any, ...]
_MEMORY = 200_000_000
_SMALL_POSITIONS = 1000
#: Seconds for a look at one position and its moves.
_SECONDS = 1.0
#: The moves that one search may read. It is work that ends a search, so that a busy machine finds
#: what an idle one does. Its share of the timeout is for rules that are slow to move.
_SMALL_SEARCH, _LONG_SEARCH = 200_000, 1_000_000


@contextlib.contextmanager
def _within(clock: Deadline) -> Iterator[None]:
    """Gives up when time is over, even inside a user's loop that never yields."""
    with contextlib.suppress(TimeoutError), clock.enforced():
        yield


def _is_natural(at: Coordinates) -> bool:
    return not any(isinstance(x, int) and x < 0 for x in at)


def _small_positions(kinds: Kinds) -> list[Coordinates]:
    side = max(2, round(_SMALL_POSITIONS ** (1 / max(sum(k.has_integers for k in kinds), 1))))
    axes = [[*range(side * kind.has_integers), *kind.labels] for kind in kinds]
    box = itertools.islice(itertools.product(*axes), 10_000)
    return sorted(box, key=lambda at: max(x if isinstance(x, int) else 0 for x in at))


class Refuter:
    """Coordinates are those that the claim takes."""

    def __init__(
        self, solver: Solver, claim: Function, names: tuple[str, ...], clock: Deadline
    ) -> None:
        memory = min(solver.rule.options.memory or _MEMORY, _MEMORY)
        self._solver = solver.using(
            key=None, theorem=False, compile=False, threads=1, memory=memory, progress=False
        )
        self._rule, self._signature = self._solver.rule, solver.positions.signature
        self._claim, self._names, self._clock = claim, names, clock

    def show(self, at: Coordinates) -> str:
        return ", ".join(f"{name} = {brief(x)}" for name, x in zip(self._names, at, strict=True))

    def _claimed(self, at: Coordinates) -> bool:
        return bool(WINS.claimed(call("the claim", self._claim, at), at))

    @contextlib.contextmanager
    def _searching(self, clock: Deadline) -> Iterator[Job]:
        """An error only ends the search: it may lie at a position that the claim is not about."""
        with contextlib.suppress(Exception), clock.enforced(), self._solver.job() as job:
            yield job

    def _wins(self, at: Coordinates, job: Job) -> bool | None:
        position = self._solver.positions.of_cell(at)
        if is_sum(position) or self._rule.fault(position):
            return None
        answer = self._solver.chooser.ask(WINS, position, job)
        return None if answer is None else bool(answer)

    def _moves(self, at: Coordinates, clock: Deadline) -> Iterator[Any]:
        for move in self._rule.moves(self._signature.position(at)):
            clock.check()
            yield move if is_sum(move) else self._signature.coordinates(move)

    def _is_claimed_at(self, at: Coordinates) -> bool:
        """A claim that does arithmetic on a label is about the integers alone."""
        try:
            return all(isinstance(x, int) for x in at) or self._claimed(at) in (False, True)
        except TypeError:
            return False

    def is_possible(self, at: Coordinates) -> bool:
        with _within(self._clock):
            return not self._rule.fault(self._signature.position(at))
        return False

    def has_position(self, kinds: Kinds) -> bool:
        return any(map(self.is_possible, _small_positions(kinds)))

    def _refuted(self, at: Coordinates, words: str) -> Verdict:
        return Verdict("refuted", words, self._signature.position(at))

    def _first_mistake(
        self, positions: Iterable[Coordinates], moves: int, clock: Deadline
    ) -> Verdict | None:
        with self._searching(clock) as job:
            job.most_moves = moves
            for at in positions:
                clock.check()
                wins = self._wins(at, job) if _is_natural(at) and self._is_claimed_at(at) else None
                if wins is not None and wins != self._claimed(at):
                    says = f"the claim says {not wins}, but wins is {wins}"
                    return self._refuted(at, f"Refuted at {self.show(at)}: {says}.")
        return None

    def among_small_positions(self, kinds: Kinds) -> Verdict | None:
        clock = self._clock.part(max(self._clock.left / 20, _SECONDS))
        return self._first_mistake(_small_positions(kinds), _SMALL_SEARCH, clock)

    def by_solving(self, at: Coordinates) -> Verdict | None:
        clock = self._clock.part(self._clock.left / 2)
        near = itertools.chain([at], itertools.islice(self._moves(at, clock), _SMALL_SEARCH))
        return self._first_mistake(near, _LONG_SEARCH, clock)

    def by_contradiction(self, at: Coordinates, has_no_draws: bool) -> Verdict | None:
        """Where solving is too slow: the claim cannot be right both there and one move away."""
        clock = self._clock.part(_SECONDS)
        with self._searching(clock) as job:
            if self._rule.fault(self._signature.position(at)):
                return None
            claimed, has_moves = self._claimed(at), False
            near = f"Refuted at or next to {self.show(at)}, which a short search did not settle"
            for move in self._moves(at, clock):
                has_moves = True
                wins = self._claimed(move) if _is_natural(move) else self._wins(move, job)
                if wins:
                    continue
                # Two positions that do not win may both be drawn.
                if claimed or wins is None or not has_no_draws:
                    return None
                after = brief(self._signature.position(move))
                both = f"the claim has it losing, and also {after}, one move away"
                return self._refuted(at, f"{near}: {both}. It is wrong about one of the two.")
            if claimed and has_moves:
                every = "the claim has it winning, and also every position one move away"
                return self._refuted(at, f"{near}: {every}. It is wrong about one of them.")
        return None

    def raise_any_error(self, at: Coordinates) -> None:
        clock, position = self._clock.part(_SECONDS), self._signature.position(at)
        with _within(clock):
            if not self._rule.fault(position):
                self._claimed(at)
                if not self._rule.is_beyond(position):
                    for _ in self._moves(at, clock):
                        pass

    def answer_of(self, strategy: Function, at: Coordinates) -> str:
        with _within(self._clock.part(_SECONDS)):
            return f"answers {brief(call('the strategy', strategy, at))}"
        return "is slow to answer"
