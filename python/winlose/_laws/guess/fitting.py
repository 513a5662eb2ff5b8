"""The course of a guess: a formula if one fits, and else an automaton."""

import contextlib
import dataclasses
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from winlose import _core
from winlose._ask.solver import Solver
from winlose._automata.induction import Breach
from winlose._automata.logic import NotAutomatic
from winlose._laws.prove.by_automata import AutomataProof, Differs
from winlose._laws.prove.reading import Reading
from winlose._laws.prove.statement import Unknown, statement_of
from winlose._methods.job import Job
from winlose._methods.laws import Laws
from winlose._model.cells import Cells, EachCells, is_axis
from winlose._model.deadline import Deadline, check_deadline
from winlose._model.errors import LimitError
from winlose._model.formula import Constant, Coordinate, Node, Recognised
from winlose._model.limit import Limit, ends
from winlose._model.question import GRUNDY, OUTCOME, WINS, Question
from winlose._rule.options import check_timeout

from . import lists, seeds, tables
from .evidence import rests_on_finished_games, still_in_play
from .law import Domain, Guess
from .seeds import Round
from .tables import Points
from .tidy import read

_FEWEST_CELLS = 8
_FITTED_SHARE = 0.75
_MOST_AXES = 6
_FEW_STATES = 16
#: By the number of axes, the side of a table that shows most laws.
_SIDES = {1: 300, 2: 48, 3: 16, 4: 8, 5: 6, 6: 4}


def guess(
    solver: Solver, question: Question, coords: Sequence[object], timeout: float
) -> Guess | None:
    check_timeout(timeout)
    cells = solver.positions.cells(coords)
    with solver.job() as job:
        if isinstance(cells, EachCells):
            return _of_lists(solver, question, cells, timeout, job)
        return _Fitting(solver, question, cells, timeout, job).law()


def first_guess(
    solver: Solver, question: Question, count: int, limits: Sequence[Limit], seconds: float
) -> Guess | None:
    """From a table of its own choosing, over so many coordinates."""
    extents = [ends(limits, axis) for axis in range(count)]
    side = _SIDES.get(max(sum(low != high for low, high in extents), 1), 3)
    coords: list[object] = [
        low
        if low == high
        else range(low, low + side if high is None else min(high + 1, low + side))
        for low, high in extents
    ]
    if count > _MOST_AXES or not any(map(is_axis, coords)) or seconds <= 0:
        return None
    return guess(solver, question, coords, seconds)


def _answers(question: Question, points: Points) -> tuple[int, int] | None:
    """Those at a loss and a win, if the table has no others."""
    answers = (False, True) if question is WINS else question.loss_and_win
    return answers if answers and np.isin(points.values, answers).all() else None


def _search(
    points: Points,
    answers: tuple[int, int] | None,
    cells: tuple[int, int],
    rounds: Sequence[Round],
    seconds: float,
    job: Job,
) -> tuple[Any, list[int]] | None:
    values = (points.values == answers[1]).astype(np.int64) if answers else points.values
    flat = np.ascontiguousarray(points.coordinates).reshape(-1)
    memory, threads, _, forced, steps, on_deep_line = job.for_core([])
    # The formulas that it tries are no moves, so it shows no progress.
    quiet = memory, threads, lambda *_: check_deadline(), forced, steps, on_deep_line
    return _core.find_law(flat, values, bool(answers), cells, rounds, seconds, quiet)


def _of_lists(
    solver: Solver, question: Question, cells: EachCells, timeout: float, job: Job
) -> Guess | None:
    if cells.count < _FEWEST_CELLS:
        return None
    deadline, rows = Deadline(timeout), lists.Lists(solver, question, list(cells))
    if not rows.features:
        raise ValueError(
            "guess finds laws of integers, tuples, strings and sets, and these positions have "
            "none; say how those make a position with game.using(start=...)"
        )
    try:
        inside = rows.given()
    except OverflowError:
        raise LimitError("guess takes numbers below 2**58; give smaller ones") from None
    if (known := len(inside.values)) < _FEWEST_CELLS:
        return None
    longer = rows.longer(deadline.part(timeout / 4))
    points = tables.joined(inside, *longer)
    # Lists of one length hide a law's dependence on it, so the nearest others are fitted too.
    more = sum(len(each.values) for each in longer[: min(len(longer) - 1, 2)])
    fitted = known + more if len(longer) > 1 else int(known * _FITTED_SHARE)
    answers = _answers(question, points)
    stages = lists.rounds([length for _, length in rows.features])
    seconds = max(deadline.left - 0.15 * timeout, 0.1 * timeout)
    if (found := _search(points, answers, (fitted, 0), stages, seconds, job)) is None:
        return None
    law = read(found[0], [feature for feature, _ in rows.features], bool(answers))
    axes = tuple(Coordinate(*named) for named in enumerate(rows.names))
    domain = Domain(rows.names, axes, fixed=rows.fixed, is_of_lists=True)
    held_out, beyond = len(points.values) - fitted, len(points.values) - max(known, fitted)
    plain = Guess(
        question.name, held_out, {}, domain.signature, domain, law, answers, fitted, beyond
    )
    return dataclasses.replace(plain, _has_draws=_has_draws(solver, question, cells))


def _has_draws(solver: Solver, question: Question, cells: Cells) -> bool:
    return question is WINS and not solver.table(OUTCOME, cells.values).result().all()


def _axes(cells: Cells, names: Sequence[str]) -> tuple[Coordinate, ...]:
    axes = {Coordinate(i, names[i]): axis for i, axis in enumerate(cells.values) if is_axis(axis)}
    if not 1 <= len(axes) <= _MOST_AXES:
        raise ValueError(
            f"guess needs one to six coordinates that are ranges or arrays, not {len(axes)}"
        )
    for coordinate, axis in axes.items() if cells.count else ():
        extremes = (axis[0], axis[-1]) if isinstance(axis, range) else (axis.min(), axis.max())
        if max(abs(int(end)) for end in extremes) >= 2**58:
            raise LimitError(
                f"guess takes coordinates below 2**58; give {coordinate.name} smaller values"
            )
    return tuple(axes)


def _limits(cells: Cells, kept: Sequence[int]) -> Iterator[Limit]:
    """Where the axes start, what they skip, and where those that are `kept` end."""
    for place, axis in enumerate(cells.values):
        if is_axis(axis):
            low = axis.start if isinstance(axis, range) else int(axis.min())
            yield from [Limit(place, low)] * (low > 0)
        if isinstance(axis, range) and (place in kept or len(axis) == 1):
            yield Limit(place, axis[-1], is_upper=True)
        if isinstance(axis, range) and axis.step > 1 and len(axis) > 1:
            yield Limit(place, axis.start % axis.step, step=axis.step)


class _Fitting:
    def __init__(
        self, solver: Solver, question: Question, given: Cells, timeout: float, job: Job
    ) -> None:
        self._solver, self._question, self._timeout, self._job = solver, question, timeout, job
        self._deadline = Deadline(timeout)
        self._names = solver.positions.signature.first_names(len(given.values))
        self._axes = _axes(given, self._names)
        self._cells = Cells(self._names, tables.as_ranges(given))
        self._table = solver.table(question, self._cells.values)
        self._inside = tables.points(self._cells, self._table)

    def law(self) -> Guess | None:
        if len(self._inside.values) < _FEWEST_CELLS:
            return None
        # A few rows that have no common law may each have their own, of which the law then speaks.
        short = tables.short_axes(self._cells)
        if short and self._ends_with(short):
            return self._law_within(short, is_fenced=False, share=1)
        whole = self._law_within((), is_fenced=False, share=0.5 if short else 1)
        return whole or (self._law_within(short, is_fenced=True, share=1) if short else None)

    def _ends_with(self, short: Sequence[int]) -> bool:
        """Whether `valid` seems to allow no further row."""
        if self._solver.rule.options.valid is None:
            return False
        for place in short:
            coords = list(self._cells.values)
            coords[place] = range(coords[place].stop, coords[place].stop + tables.FEW_ROWS)
            with contextlib.suppress(Exception), self._deadline.part(self._timeout / 8).enforced():
                if self._solver.table(self._question, coords).gaps.all():
                    continue
            return False
        return True

    def _law_within(self, kept: Sequence[int], is_fenced: bool, share: float) -> Guess | None:
        clock = self._deadline.part(share * max(self._deadline.left - 0.15 * self._timeout, 0))
        sooner = clock.part(share * self._timeout / 4)
        larger = tables.beyond(self._solver, self._question, self._cells, kept, sooner)
        outside = larger and tables.points(*larger, self._cells.shape)
        self._points = tables.joined(self._inside, outside)
        self._answers = _answers(self._question, self._points)
        self._domain = self._domain_with(kept if is_fenced else ())
        cells, table = larger or (self._cells, self._table)
        periods = tables.periods(cells, table) if cells.has_ranges and len(self._axes) > 1 else []
        quick, count = seeds.quick(len(self._axes), periods), len(self._axes)
        first = self._formula(quick, max(clock.left / 2, self._timeout / 10))
        if first is None and (refit := seeds.by_residues(periods)):
            first = self._formula(refit, clock.left / 2, fits_all=True)
        proof = _Rules(self._solver, self._template(), clock)
        if first and proof.proves(first):
            return first
        automaton = proof.automaton(most_states=max(len(self._inside.values), 16))
        if first and proof.proves(first):
            return first
        if automaton is None:
            rounds = [*quick, *seeds.slow(count, True)] if first else seeds.slow(count, False)
            return self._formula(rounds, clock.left) or first
        # A small automaton often has a longer formula.
        if len(automaton.rows) <= _FEW_STATES:
            second = self._formula(seeds.slow(count, is_known=True), min(clock.left / 2, 0.5))
            if second and proof.proves(second):
                return second
        return self._guess_of(automaton, [], len(self._inside.values)) or first

    def _domain_with(self, kept: Sequence[int]) -> Domain:
        values, start = self._cells.values, self._solver.rule.options.start
        return Domain(
            self._names,
            self._axes,
            tuple(_limits(self._cells, kept)),
            {place: value for place, value in enumerate(values) if not is_axis(value)},
            self._solver.positions.signature.names[len(self._names) :],
            start is not None,
            start,
        )

    def _template(self) -> Guess:
        domain = self._domain
        return Guess(
            self._question.name, 0, {}, domain.signature, domain, Constant(0), self._answers
        )

    def _formula(
        self, rounds: Sequence[Round], seconds: float, fits_all: bool = False
    ) -> Guess | None:
        """With `fits_all`, part of the larger table is fitted too: its period may be that long."""
        points, known = self._points, len(self._inside.values)
        fitted = int((len(points.values) if fits_all else known) * _FITTED_SHARE)
        excusable = known if len(points.values) >= 3 * known else int(known * _FITTED_SHARE) // 2
        found = _search(points, self._answers, (fitted, excusable), rounds, seconds, self._job)
        if found is None:
            return None
        return self._guess_of(read(found[0], self._axes, bool(self._answers)), found[1], fitted)

    def _guess_of(self, law: Node, wrong: list[int], fitted: int) -> Guess | None:
        (coordinates, values), known = self._points, len(self._inside.values)
        seconds = self._timeout / 25
        in_play, over = still_in_play(self._solver, self._cells, self._axes, coordinates, seconds)
        if rests_on_finished_games(law, len(wrong), values[in_play], values[over]):
            return None
        misfits = sorted(zip(coordinates[wrong].tolist(), values[wrong].tolist(), strict=True))
        scalar = self._question.scalar if self._question is WINS else int
        return dataclasses.replace(
            self._template(),
            confirmed=int(in_play[fitted:].sum()),
            exceptions={at[0] if len(at) == 1 else tuple(at): scalar(x) for at, x in misfits},  # type: ignore[misc]
            _law=law,
            _fitted=fitted,
            _beyond=int(in_play[max(known, fitted) :].sum()),
            _finished=int(over[fitted:].sum()),
            _has_draws=_has_draws(self._solver, self._question, self._cells),
        )


class _Rules:
    """What automata can tell from the rule, in part of the time that is left."""

    def __init__(self, solver: Solver, template: Guess, clock: Deadline) -> None:
        self._clock, self._axes = clock, template._domain.axes
        self._proof: AutomataProof | None = None
        if solver.rule.options.scoring or not (template._answers or template.of == GRUNDY.name):
            return
        with self._trying(0.3), contextlib.suppress(Unknown):
            statement = statement_of(solver, template, WINS)
            (reading := Reading(statement)).translate()
            self._proof = AutomataProof(statement, reading, Laws(solver.rule, solver.chooser.kept))

    @contextlib.contextmanager
    def _trying(self, share: float) -> Iterator[None]:
        failures = contextlib.suppress(NotAutomatic, Breach, Differs, TimeoutError)
        with failures, self._clock.part(share * self._clock.left).enforced():
            yield

    def proves(self, guess: Guess) -> bool:
        with self._trying(0.5):
            return bool(self._proof and self._proof.prove(guess, may_learn=False))
        return False

    def automaton(self, most_states: int) -> Recognised | None:
        """The game's own law, unless that is longer than the table."""
        with self._trying(0.85):
            if self._proof:
                automaton = self._proof.on_axes(self._proof.whole_law(), self._axes)
                return automaton if len(automaton.rows) <= most_states else None
        return None
