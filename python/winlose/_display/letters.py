"""A table in plain text, laid out as its plot is: the first axis across and the second up."""

from __future__ import annotations

from typing import Any

import numpy as np

from winlose._ask.solver import Solver
from winlose._model.question import OUTCOME, Question
from winlose._model.table import IMPOSSIBLE, UNDECIDED
from winlose._model.text import brief

from .labels import game_name

_WIDTH, _ROWS = 82, 41
_KEY = {".": "mover wins", "#": "mover loses", "=": "draw", "x": "impossible", "?": "undecided"}


def letters(solver: Solver, coords: tuple[Any, ...], of: Question) -> str:
    """Of a large table, the corner where it starts."""
    axes = [i for i, value in enumerate(coords) if isinstance(value, range)]
    if not axes:
        return f"<a picture of {game_name(solver)}>"
    corner = list(coords)
    for i, most in zip(axes, (_WIDTH, _ROWS), strict=False):
        corner[i] = coords[i][:most]
    cells = _cells(solver, corner, of)
    step = max(map(len, cells.flat)) + (len(axes) == 2 or bool(of.quantity))
    across = corner[axes[0]] = corner[axes[0]][: _WIDTH // step]
    cells = cells[: len(across)]
    heads = [f"{brief(value)} " for value in corner[axes[1]]] if len(axes) == 2 else [""]
    margin = max(map(len, heads))
    rows = [
        head.rjust(margin) + "".join(cell.rjust(step) for cell in row)
        for head, row in zip(heads, cells.T, strict=True)
    ]
    ruler = ""
    for i, value in enumerate(across):
        place = margin + step * i + step - 1
        if i == 0 or (value % 5 == 0 and len(ruler) < place):
            ruler = ruler.ljust(place) + brief(value)
    names = solver.positions.signature.first_names(len(coords))
    ways = dict(zip(axes, ("across", "up"), strict=False))
    parts = [
        f"{n} {ways[i]}" if i in ways else f"{n} = {brief(coords[i])}" for i, n in enumerate(names)
    ]
    title = f"{game_name(solver)}: {', '.join(parts)}"
    title += f"; {of.name}" * bool(of.quantity)
    title += " (the start of the table)" * (tuple(corner) != coords)
    key = "   ".join(f"{sign} {words}" for sign, words in _KEY.items() if sign in cells)
    return "\n".join([title, *reversed(rows), ruler, key]).rstrip()


def _cells(solver: Solver, coords: list[Any], of: Question) -> Any:
    table = solver.table(of if of.quantity else OUTCOME, coords)
    if not of.quantity:
        cells = np.where(table.values > 0, ".", np.where(table.values < 0, "#", "="))
    else:
        cells = table.values.astype(str)
    cells[table.gaps == IMPOSSIBLE] = "x"
    cells[table.gaps == UNDECIDED] = "?"
    return cells.reshape(len(cells), -1)
