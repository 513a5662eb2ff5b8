"""What a law rests on. A finished game follows from the rule's first line, and confirms nothing."""

import time
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from winlose._ask.play import END
from winlose._ask.solver import Solver
from winlose._model.cells import Cells
from winlose._model.formula import Coordinate, Node, Operation, Recognised

#: Positions that are looked at, however long it takes.
_ALWAYS = 256
#: Operations that say where the game ends, and one plain thing about the rest.
_FREE_OPERATIONS = 4
_BITS_PER_OPERATION = 8


def still_in_play(
    solver: Solver,
    cells: Cells,
    axes: Sequence[Coordinate],
    coordinates: NDArray[np.int64],
    seconds: float,
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Where there is a move, and where none, among as many rows as the time allows."""
    end, at = time.monotonic() + seconds, list(cells.values)
    live, finished = np.zeros((2, len(coordinates)), bool)
    for count, row in enumerate(np.random.default_rng(0).permutation(len(coordinates)).tolist()):
        if count >= _ALWAYS and time.monotonic() > end:
            break
        for axis, value in zip(axes, coordinates[row].tolist(), strict=True):
            at[axis.index] = value
        moves = solver.rule.moves(solver.positions.of_cell(tuple(at)))
        (finished if next(moves, END) is END else live)[row] = True
    return live, finished


def _operations(node: Node) -> int:
    if isinstance(node, Recognised):
        return len(node.rows)
    if not isinstance(node, Operation):
        return 0
    return (node.op != "not") + sum(map(_operations, node.args))


def _information(values: NDArray[np.int64]) -> float:
    """The bits that it takes to list the values."""
    counts = np.unique(values, return_counts=True)[1]
    return float((counts * np.log2(len(values) / counts)).sum())


def rests_on_finished_games(
    law: Node, exceptions: int, live: NDArray[np.int64], finished: NDArray[np.int64]
) -> bool:
    """Whether the positions in play are too few to tell so long a law from chance."""
    # Where results differ at the end of play, they are themselves what the law is about.
    if not 0 < len(live) < len(finished) or finished.min() != finished.max():
        return False
    length = _operations(law) + 2 * exceptions - _FREE_OPERATIONS
    return _BITS_PER_OPERATION * length > _information(live)
