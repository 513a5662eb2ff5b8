"""Coordinates that are boards: a string of pieces, or rows of them."""

from typing import Any, TypeGuard

import numpy as np

from . import svg
from .svg import Drawing

Rows = list[list[str]]

_MOST_ROWS = 20
_MOST_COLUMNS = 30
_SIDE = 26
_EMPTY = {".", " ", "_"}


def rows_of(value: object) -> Rows | None:
    """What stands on each square, or `None` if the value is no board that could be drawn."""
    if isinstance(value, np.ndarray) and value.size <= _MOST_ROWS * _MOST_COLUMNS:
        value = value.tolist()
    if isinstance(value, list):
        value = tuple(value)
    if isinstance(value, str):
        if _is_name(value) or len(value) > _MOST_ROWS * (_MOST_COLUMNS + 1):
            return None
        value = tuple(value.strip("\n").split("\n"))
    elif not (_is_rectangle(value) and not all(map(_is_name, value))):
        return None
    if len(value) > _MOST_ROWS or not 0 < max(map(len, value)) <= _MOST_COLUMNS:
        return None
    if not all(_is_piece(piece) for row in value for piece in row):
        return None
    return [[str(piece) for piece in row] for row in value]


def draw(rows: Rows) -> Drawing:
    body = ""
    for i, row in enumerate(rows):
        for j, piece in enumerate(row):
            x, y = j * _SIDE, i * _SIDE
            body += svg.element(
                "rect", x=x, y=y, width=_SIDE, height=_SIDE, fill="white", stroke="#b5ad9c"
            )
            if piece not in _EMPTY:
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
    return type(value) is int and -9 <= value <= 99
