"""Coordinates that are boards: a string of pieces, rows of them, or a set of cells."""

from collections.abc import Collection, Iterable
from typing import Any, TypeGuard

import numpy as np

from . import svg
from .svg import Drawing

Rows = list[list[str]]
#: The numbers of rows and of columns.
Grid = tuple[int, int]
Cell = tuple[int, int]
#: The rows and the columns in which cells lie.
Extent = tuple[range, range]

EMPTY = {".", " ", "_"}
#: What stands on the cells of one set, and of a second.
STONES = "●○"
_MOST_ROWS = 20
_MOST_COLUMNS = 30
_SIDE = 26


def rows_of(value: object, grid: Grid | None = None) -> Rows | None:
    """What stands on each square, or `None` if the value is no board that could be drawn."""
    if isinstance(value, np.ndarray) and value.size <= _MOST_ROWS * _MOST_COLUMNS:
        value = value.tolist()
    if isinstance(value, list):
        value = tuple(value)
    if (cells := cells_of(value, grid)) is not None:
        return rows_of_cells([cells], extent_of(cells, grid)) if cells or grid else None
    if not isinstance(value, str | tuple) or len(value) > _MOST_ROWS * (_MOST_COLUMNS + 1):
        return None
    is_flat = all(map(_is_piece, value))
    are_letters = is_flat and str in map(type, value) and not _is_name(value)
    if grid and grid[0] == 1 and 0 < len(value) < grid[1]:
        grid = 1, len(value)
    if grid is None and are_letters:
        grid = (3, 3) if len(value) == 9 else (1, len(value))
    if grid and is_flat and len(value) == grid[0] * grid[1]:
        value = tuple(value[i : i + grid[1]] for i in range(0, len(value), grid[1]))
    elif isinstance(value, str) and "\n" in value:
        value = tuple(value.strip("\n").split("\n"))
    elif not (_is_rectangle(value) and not all(map(_is_name, value))):
        return None
    if len(value) > _MOST_ROWS or not 0 < max(map(len, value)) <= _MOST_COLUMNS:
        return None
    if not all(_is_piece(piece) for row in value for piece in row):
        return None
    return [["." if piece is None else str(piece) for piece in row] for row in value]


def library_rows(value: object) -> Rows | None:
    """Of a library's board, which draws itself and prints as a grid."""
    if not hasattr(value, "_repr_svg_"):
        return None
    return rows_of(tuple(tuple(row.split()) for row in str(value).splitlines()))


def cells_of(value: object, grid: Grid | None) -> set[Cell] | None:
    """Of a set of pairs, or of numbers that count along the rows of the grid."""
    if not isinstance(value, frozenset | set) or len(value) > _MOST_ROWS * _MOST_COLUMNS:
        return None
    if grid and all(type(item) is int for item in value):
        return {divmod(item, grid[1]) for item in value}
    are_pairs = (isinstance(x, tuple) and [*map(type, x)] == [int, int] for x in value)
    return set(value) if all(are_pairs) else None


def extent_of(cells: Collection[Cell], grid: Grid | None) -> Extent:
    ends = [(min(axis), max(axis)) for axis in zip(*cells, strict=True)] or [(0, 0), (0, 0)]
    if grid is None:
        rows, columns = (range(low, high + 1) for low, high in ends)
    else:
        first = min(ends)[0] > 0 and any(high == n for (_, high), n in zip(ends, grid, strict=True))
        pairs = zip(ends, grid, strict=True)
        rows, columns = (
            range(min(low, first), max(high + 1, n + first)) for (low, high), n in pairs
        )
    return rows, columns


def rows_of_cells(sets: Iterable[Collection[Cell]], extent: Extent) -> Rows | None:
    if extent[0][_MOST_ROWS:] or extent[1][_MOST_COLUMNS:]:
        return None
    pieces = {cell: stone for cells, stone in zip(sets, STONES, strict=False) for cell in cells}
    return [[pieces.get((row, column), ".") for column in extent[1]] for row in extent[0]]


def misfit(grid: Grid, shown: str) -> ValueError:
    return ValueError(
        f"board={grid} draws a flat string or tuple of {grid[0] * grid[1]} pieces, or a set of "
        f"cells, on at most {_MOST_ROWS} × {_MOST_COLUMNS} squares; {shown} is neither"
    )


def draw(rows: Rows) -> Drawing:
    body = ""
    for i, row in enumerate(rows):
        for j, piece in enumerate(row):
            x, y = j * _SIDE, i * _SIDE
            body += svg.element(
                "rect", x=x, y=y, width=_SIDE, height=_SIDE, fill="white", stroke="#b5ad9c"
            )
            if piece not in EMPTY:
                body += svg.text(piece, x + _SIDE / 2, y + _SIDE / 2, anchor="middle")
    return Drawing(_SIDE * max(map(len, rows)), _SIDE * len(rows), body)


def _is_name(value: object) -> bool:
    """Whether it looks like a player's name, such as "L" or "Alice", and not like "xxo"."""
    if not isinstance(value, str):
        return False
    is_word = value.isalpha() and (value.islower() or value.istitle()) and len(set(value)) > 2
    return is_word or len(value) < 2


def _is_rectangle(value: object) -> TypeGuard[tuple[Any, ...]]:
    return (
        isinstance(value, tuple)
        and len(value) > 1
        and all(isinstance(row, str | tuple | list) and len(row) == len(value[0]) for row in value)
    )


def _is_piece(value: object) -> bool:
    if isinstance(value, str):
        return len(value) == 1 and value.isprintable()
    return value is None or (type(value) is int and -9 <= value <= 99)
