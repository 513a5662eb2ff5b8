"""What is to be proved: a claim, its question, and the positions that it is about."""

import contextlib
import dataclasses
import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from winlose._ask.solver import Solver
from winlose._compile.labels import Kinds
from winlose._laws.check import holds
from winlose._laws.guess.law import Guess
from winlose._model.limit import Limit, ends, exactly, in_words, met_by
from winlose._model.position import Position
from winlose._model.question import GRUNDY, OUTCOME, WINS, Question, question_named
from winlose._model.sum import is_sum
from winlose._model.text import brief
from winlose._rule.options import Function
from winlose._rule.signature import Signature, call, require_function

Coordinates = tuple[Any, ...]
_SAMPLES = 2000


class Unknown(Exception):
    """There is no proof. The argument is the reason."""


@dataclasses.dataclass(frozen=True)
class Statement:
    """Its coordinates are those of `start` if the solver has that option, and else the rule's."""

    solver: Solver
    question: Question
    claim: Function
    names: tuple[str, ...]
    #: The claim and `where` take this many. Any others keep their defaults.
    count: int
    fixed: Mapping[int, Any]
    limits: tuple[Limit, ...] = ()
    where: Function | None = None

    @property
    def start(self) -> Function | None:
        return self.solver.rule.options.start

    @property
    def is_whole(self) -> bool:
        """Whether it is about every position."""
        return not (self.start or self.fixed or self.limits or self.where)

    def says(self, at: Coordinates) -> object:
        given = at[: self.count]
        said = call("the claim", self.claim, given)
        if isinstance(self.claim, Guess) and self.question is WINS:
            return said > 0
        return self.question.claimed(said, given)

    def covers(self, at: Coordinates) -> bool:
        if any(at[place] != value for place, value in self.fixed.items()):
            return False
        if not all(isinstance(at[x.axis], int) and x.holds(at) for x in self.limits):
            return False
        return self.where is None or holds(self.where, at[: self.count])

    def position(self, at: Coordinates) -> Position:
        return self.solver.positions.of_cell(at)

    def small_coordinates(self, kinds: Kinds, most: int) -> list[Coordinates]:
        """About so many that keep to its limits, the smallest first."""
        free = [i for i, kind in enumerate(kinds) if kind.has_integers and i not in self.fixed]
        side = max(2, round(most ** (1 / max(len(free), 1))))

        def values(place: int) -> Sequence[Any]:
            if place in self.fixed:
                return [self.fixed[place]]
            low, high = ends(self.limits, place)
            step = max([1, *(x.step for x in self.limits if x.axis == place)])
            integers = range(low, low + side * step if high is None else high + 1, step)[:side]
            return [*integers[: side * (place in free)], *kinds[place].labels]

        box = itertools.islice(itertools.product(*map(values, range(len(kinds)))), 10 * most)
        return sorted(box, key=lambda at: max(x if isinstance(x, int) else 0 for x in at))

    def likely_limits(self, own: Kinds, of_positions: Kinds) -> list[Limit]:
        """Those that a sample of its positions keeps to."""
        rule = self.solver.rule

        def rows() -> Iterator[Sequence[int]]:
            for at in self.small_coordinates(own, _SAMPLES):
                # An error is for the proof to find, at its own place.
                with contextlib.suppress(Exception):
                    if self.covers(at) and not is_sum(position := self.position(at)):
                        row = of_positions.encoded(rule.signature.coordinates(position))
                        yield from [row] if row and min(row) >= 0 else ()

        return [] if self.is_whole else list(met_by(list(rows())))

    def row_limits(self, kinds: Kinds) -> list[Limit]:
        """Its limits and fixed values, for a row of integers with these kinds."""
        limits, tags = list(self.limits), dict(zip(kinds.tagged, itertools.count(len(kinds))))
        for place, value in self.fixed.items():
            number, tag = (0, 0) if self.start else kinds[place].encoded(value) or (-1, 0)
            limits += exactly(place, number) + (exactly(tags[place], tag) if place in tags else ())
        if isinstance(self.claim, Guess):
            free = (i for i in tags if i not in self.fixed and not kinds[i].is_flag)
            limits += [Limit(tags[place], 0, is_upper=True) for place in free]
        return limits

    def scope(self, kinds: Kinds, left_out: Kinds | None) -> str:
        """The positions that it is about, in words."""
        rule, is_guess = self.solver.rule, isinstance(self.claim, Guess)
        free = [i for i in range(len(kinds)) if i not in self.fixed]
        names = [self.names[i] for i in free if kinds[i].has_integers]
        floor = 0 if self.start else rule.declared.floor or 0
        least = min((max(ends(self.limits, i)[0], floor) for i in free), default=0)
        narrower = [x for x in self.limits if x.is_upper or x.step or x.number > least]
        conditions = in_words(narrower, self.names)
        conditions += [f"{self.names[i]} = {brief(value)}" for i, value in self.fixed.items()]
        scope = [f"for all integers {', '.join(names)} ≥ {least}"] if names else []
        if scope and (rule.options.valid or rule.declared.twin_valid):
            scope[0] += (
                " that give a possible position" if self.start else " that are a possible position"
            )
        if not is_guess:
            scope += kinds.in_words(self.names, self.fixed)
        words = ", and ".join(scope) + f", with {', '.join(conditions)}" * bool(conditions)
        words = words.removeprefix(", ") + ", where the condition holds" * bool(self.where)
        if left_out:
            others = " or ".join(self.names[i] for i in left_out.tagged)
            words += f", but not where {others} is no integer"
        return words


def first_names(signature: Signature, function: Function) -> tuple[str, ...]:
    """The coordinates that a claim, or a condition, is about."""
    own = Signature(function, "the claim")
    if signature.rest is None:
        is_short = own.rest is None and signature.fits(len(own.names)) and own.names
        return signature.names[: len(own.names)] if is_short else signature.names
    if own.rest is not None or not own.names or not signature.fits(len(own.names)):
        raise TypeError(
            f"a proof is for a fixed number of {signature.rest}, so the claim must name each "
            "coordinate, as in lambda a, b: a != b"
        )
    return own.names


def provable(question: Question, is_of_winners: bool = False) -> Question:
    """A proof rules out draws, so a guess of the outcome is one of who wins."""
    if question is OUTCOME and is_of_winners:
        return WINS
    if question is not WINS and question is not GRUNDY:
        raise ValueError(
            f'prove takes a claim about who wins, or with of="grundy" about Grundy values, not '
            f"one about {question.noun}; test it on a table with check"
        )
    return question


def statement_of(
    solver: Solver, claim: Function, question: Question, where: Function | None = None
) -> Statement:
    limits: tuple[Limit, ...] = ()
    fixed: Mapping[int, Any] = {}
    if isinstance(claim, Guess):
        own, domain = question_named(claim.of), claim._domain
        if question not in (WINS, own):
            raise ValueError(f"this guess is of {claim.of}, not of {question.name}; leave out of=")
        question, limits, fixed = provable(own, bool(claim._answers)), domain.limits, domain.fixed
        start = domain.start or (solver.rule.options.start if domain.has_start else None)
        solver = solver if start is solver.rule.options.start else solver.using(start=start)
        names: Sequence[str] = domain.names
        if solver.positions.signature.rest is None:
            require_function("the guess", claim, solver.positions.signature.names[: len(names)])
            names = solver.positions.signature.names[: len(names)]
    else:
        names = first_names(solver.positions.signature, claim)
        require_function("the claim", claim, names)
    signature = solver.positions.signature
    if not signature.fits(len(names)):
        raise TypeError(f"the guess is about ({', '.join(names)}), but this game takes {signature}")
    if where is not None:
        require_function("where", where, names)
    defaults = dict(enumerate(signature.completed((0,) * len(names))))
    fixed = {**fixed, **{place: value for place, value in defaults.items() if place >= len(names)}}
    all_names = (*names, *signature.names[len(names) :])
    return Statement(solver, provable(question), claim, all_names, len(names), fixed, limits, where)
