"""What kind of cell each answer of a table makes, and the colours of numbers."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize, SymLogNorm
from numpy.typing import NDArray

from winlose._ask.solver import Solver
from winlose._model.outcome import Outcome
from winlose._model.position import Coordinates
from winlose._model.question import OUTCOME, WINS, Question
from winlose._model.table import IMPOSSIBLE, UNDECIDED

from . import style
from .raster import Cells
from .style import Kind

# What a cell shows. The first two make a table of wins its own table of cells.
LOSS, _WIN, _DRAW, _NO_WIN, NUMBER, IMPOSSIBLE_CELL, UNDECIDED_CELL = range(7)
_KINDS: dict[int, Kind | None] = {
    NUMBER: None,
    _WIN: style.WIN,
    LOSS: style.LOSS,
    _DRAW: style.DRAW,
    _NO_WIN: style.NO_WIN,
    IMPOSSIBLE_CELL: style.IMPOSSIBLE,
    UNDECIDED_CELL: style.UNDECIDED,
}
_ZERO = style.LOSS._replace(words="0: mover loses")
# Warm colours only, so that no number looks like a loss, a draw or a gap.
_NUMBERS = colormaps["YlOrRd"]
# Warm for the mover, as a win is. Zero is not white, which is an impossible cell.
_SIGNED = colormaps["RdYlBu_r"]
_PALEST, _DARKEST = 0.1, 0.9
# Beside near-black losses, the scale stops before dark red.
_DARKEST_BESIDE_LOSS = 0.63


def ask(solver: Solver, coords: Coordinates, of: Question) -> tuple[NDArray[Any], Cells]:
    """The answers, and what kind of cell each makes."""
    # `wins` alone would show a draw as a loss.
    table = solver.table(of if of.quantity else OUTCOME, coords)
    values, gaps = table.values, table.gaps
    if of.quantity:
        cells = np.full(values.shape, NUMBER, np.uint8)
        if of.special:
            number, outcome = of.special
            cells[values == number] = LOSS if outcome == Outcome.LOSS else _DRAW
    else:
        cells = (values == int(Outcome.WIN)).view(np.uint8)
        cells[values == int(Outcome.DRAW)] = _DRAW
    if gaps.any():
        cells[gaps == IMPOSSIBLE] = IMPOSSIBLE_CELL
        cells[gaps == UNDECIDED] = UNDECIDED_CELL
        if of is WINS and (gaps == UNDECIDED).any():
            # A bound may rule out a win and still leave open whether it is a loss or a draw.
            cells[(gaps == UNDECIDED) & (solver.table(of, coords).gaps == 0)] = _NO_WIN
    if of is WINS:
        values = cells == _WIN
    return (np.ma.masked_array(values, cells >= IMPOSSIBLE_CELL) if gaps.any() else values), cells


def kinds_in(cells: Cells, of: Question) -> dict[int, Kind | None]:
    kinds = {code: kind for code, kind in _KINDS.items() if (cells == code).any()}
    if of.quantity and LOSS in kinds:
        kinds[LOSS] = _ZERO
    return kinds


def scale(values: NDArray[Any], cells: Cells, of: Question) -> ScalarMappable | None:
    """None if no cell shows a number."""
    if not of.quantity or not len(numbers := np.asarray(values)[cells == NUMBER]):
        return None
    least, greatest = int(numbers.min()), int(numbers.max())
    if of.is_signed:
        # Zero is in the middle, and a gain is as strong in colour as the same loss.
        reach = max(greatest, -least, 1)
        colours = _SIGNED(np.linspace(0.05, 0.95, min(2 * reach + 1, 255)))
        return ScalarMappable(Normalize(-reach - 0.5, reach + 0.5), ListedColormap(colours))
    # On a linear scale, a few large numbers would leave all the others one colour.
    is_skewed = greatest >= 10 and np.count_nonzero(numbers <= greatest // 6) > len(numbers) / 2
    count = 256 if is_skewed else min(greatest - least + 1, 256)
    darkest = _DARKEST_BESIDE_LOSS if (cells == LOSS).any() else _DARKEST
    linear = Normalize(least - 0.5, greatest + 0.5)
    norm = SymLogNorm(1, linscale=0.2, vmin=least, vmax=greatest) if is_skewed else linear
    return ScalarMappable(norm, ListedColormap(_NUMBERS(np.linspace(_PALEST, darkest, count))))
