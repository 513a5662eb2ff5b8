"""Learning a law from ever larger tables, in any numeration that fits them."""

import contextlib
import functools
import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from winlose._core import Automaton
from winlose._model.limit import Limit
from winlose._model.numeration import BINARY, Numeration
from winlose._model.question import GRUNDY, Question

from .induction import Breach, Induction
from .law import Law
from .logic import VALUE, Linear, NotAutomatic, Run

#: Gives the values of a box, with −1 where there is none.
Tables = Callable[[Sequence[range]], NDArray[np.int32]]
#: A coordinate's least value, and its greatest if it has few.
Extent = tuple[int, int | None]

MOST_STATES = 4096
_MOST_CELLS = 2**23
_MOST_LETTERS = 1024
#: A coordinate with no more values than this is read whole.
_FEW = 64
#: Cells of each value on which an automaton is tried before any proof.
_TRIALS = 200
_NUMERATIONS = [
    *map(Numeration, (2, 3, 5, 6, 7, 10, 11, 12)),
    *(Numeration(a, b) for a in range(1, 7) for b in range(1, a + 1)),
]


def _boxes(extents: Sequence[Extent]) -> Iterator[list[range]]:
    """Each has some sixteen times the cells of the last, and a rim beyond a power of two."""
    open_axes = sum(high is None for _, high in extents)
    cells = math.prod(high - low + 1 for low, high in extents if high is not None)
    bits, step = {1: (8, 4), 2: (5, 2)}.get(open_axes, (4 - (open_axes > 3), 1))
    bits += (
        max(low for low, high in extents if high is None or not low).bit_length()
        if open_axes
        else 0
    )
    while True:
        side = 2**bits + 2**bits // 4 * (open_axes < 5)
        yield [range(low, side if high is None else high + 1) for low, high in extents]
        is_last = cells * 2 ** ((bits + 1) * open_axes) * 1.25**open_axes > _MOST_CELLS
        if is_last or not open_axes:
            return
        bits += max(
            s
            for s in range(1, step + 1)
            if cells * (1.25 * 2 ** (bits + s)) ** open_axes <= _MOST_CELLS
        )


def _trials(table: NDArray[np.int32], box: Sequence[range]) -> tuple[list[int], list[int]]:
    """Scattered cells, with as many of the value 0 as of the others, and their values."""
    flat, pick = table.reshape(-1), np.random.default_rng(0)
    kinds = [cells for cells in map(np.flatnonzero, (flat == 0, flat > 0)) if cells.size]
    cells = np.concatenate([[0], *(pick.choice(kind, _TRIALS) for kind in kinds)]).astype(int)
    rows = np.stack(np.unravel_index(cells, table.shape), axis=1) + [axis.start for axis in box]
    return list(map(int, rows.flat)), flat[cells].tolist()


def _fitting(
    table: NDArray[np.int32], box: Sequence[range], is_open: Sequence[bool], run: Run
) -> list[Automaton]:
    """The smallest first."""
    axes = [(axis.start, len(axis), goes_on) for axis, goes_on in zip(box, is_open, strict=True)]
    numbers, values = _trials(table, box)
    found: list[tuple[int, Automaton]] = []
    for numeration in _NUMERATIONS:
        if (letters := numeration.radix ** len(box)) > _MOST_LETTERS:
            continue
        most = min([MOST_STATES, *(size // letters for size, _ in found)])
        learnt = run(functools.partial(Automaton.learnt, numeration, table.reshape(-1), axes, most))
        if learnt and learnt[1] and run(functools.partial(learnt[0].outputs_at, numbers)) == values:
            found.append((learnt[0].states * letters, learnt[0]))
            if numeration == BINARY and learnt[1] > 1:
                break
    return [automaton for _, automaton in sorted(found, key=lambda pair: pair[0])]


def candidates(tables: Tables, extents: Sequence[Extent], run: Run) -> Iterator[list[Automaton]]:
    """For each table in turn, the automata that output its values."""
    for box in _boxes(extents):
        yield _fitting(tables(box), box, [high is None for _, high in extents], run)


def _with_value_axis(tables: Tables) -> Tables:
    """Tables of whether the last coordinate is the value at the others."""

    def truths(box: Sequence[range]) -> NDArray[np.int32]:
        values = tables(box[:-1])[..., None]
        return np.where(values < 0, -1, values == np.arange(box[-1].stop)).astype(np.int32)

    return truths


def _extent(induction: Induction, axis: int) -> Extent:
    terms = induction.terms(BINARY)
    others = set(induction.axes) - {axis}
    values = terms.widened(terms.exists(others, terms.truth(induction.inside)), [axis])
    low = (terms.example(values) or {axis: 0})[axis]
    if low > _MOST_CELLS:
        raise NotAutomatic("positions too far out for a table")
    if 1 in terms.all(values, terms.truth(Limit(axis, low + _FEW).node())).values:
        return low, None
    held = terms.run(functools.partial(values.outputs_at, range(low, low + _FEW)))
    return low, low + max(place for place, holds in enumerate(held) if holds)


def _grows(tables: Tables, extents: Sequence[Extent]) -> bool:
    """Whether the values seem to have no bound."""
    box = next(_boxes(extents))
    table = tables(box)
    inner = tuple(
        slice(len(axis) // 3 if high is None else None)
        for axis, (_, high) in zip(box, extents, strict=True)
    )
    return bool(table.max() > 1.5 * table[inner].max() + 1)


def learn(induction: Induction, question: Question, tables: Tables, run: Run) -> Law:
    induction.require_sound_play()
    extents = [_extent(induction, axis) for axis in induction.axes]
    is_relation = question is GRUNDY and _grows(tables, extents)
    if is_relation:
        tables, extents = _with_value_axis(tables), [*extents, (0, None)]
    tried: list[Automaton] = []
    for fitting in candidates(tables, extents, run):
        for automaton in [new for new in fitting if new not in tried][:2]:
            tried.append(automaton)
            terms = induction.terms(Numeration(*automaton.numeration))
            with contextlib.suppress(Breach, NotAutomatic):
                if question is GRUNDY and not is_relation:
                    truth = terms.any(
                        *(
                            terms.all(
                                terms.mapped(automaton, value.__eq__),
                                terms.between(value, Linear({VALUE: 1}), value),
                            )
                            for value in automaton.values
                        )
                    )
                else:
                    truth = terms.mapped(automaton, lambda value: value > 0)
                    truth = terms.renamed(truth, [*induction.axes, *[VALUE] * is_relation])
                return induction.prove(question, truth)
    raise NotAutomatic(f"no automaton of up to {MOST_STATES:,} states was found that fits the game")
