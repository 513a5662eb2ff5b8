"""What a law rests on. A finished game follows from the rule's first line, and confirms nothing."""

import time
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from winlose._ask.play import END
from winlose._ask.solver import Solver
from winlose._model.cells import Cells
from winlose._model.formula import Coordinate, Node, Operation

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
) -> NDArray[np.bool_]:
    """Whether there is a move, for as many of the first rows as the time allows."""
    end, at, found = time.monotonic() + seconds, list(cells.values), list[bool]()
    for row in coordinates:
        if len(found) >= _ALWAYS and time.monotonic() > end:
            break
        for axis, value in zip(axes, row.tolist(), strict=True):
            at[axis.index] = value
        moves = solver.rule.moves(solver.positions.of_cell(tuple(at)))
        found.append(next(moves, END) is not END)
    return np.array(found)


def _operations(node: Node) -> int:
    if not isinstance(node, Operation):
        return 0
    return (node.op != "not") + sum(map(_operations, node.args))


def _information(values: NDArray[np.int64]) -> float:
    """The bits that it takes to list the values."""
    counts = np.unique(values, return_counts=True)[1]
    return float((counts * np.log2(len(values) / counts)).sum())


def rests_on_finished_games(
    law: Node, exceptions: int, values: NDArray[np.int64], in_play: NDArray[np.bool_]
) -> bool:
    """Whether the positions in play are too few to tell so long a law from chance."""
    values = values[: len(in_play)]
    live, finished = values[in_play], values[~in_play]
    # Where results differ at the end of play, they are themselves what the law is about.
    if not 0 < len(live) < len(finished) or finished.min() != finished.max():
        return False
    length = _operations(law) + 2 * exceptions - _FREE_OPERATIONS
    return _BITS_PER_OPERATION * length > _information(live)
