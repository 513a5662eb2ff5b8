"""Games and positions in few words."""

from __future__ import annotations

import itertools

from winlose._ask.solver import Solver
from winlose._model.move import Move
from winlose._model.sum import Sum
from winlose._model.text import brief

from .squares import library_rows, rows_of

_LONGEST = 60
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")


def game_name(solver: Solver) -> str:
    name = "game" if solver.rule.name == "<lambda>" else solver.rule.name
    return f"{name} (misère)" if solver.rule.options.misere else name


def label(position: object) -> str:
    """A position without its outer brackets: `3, 1, {1, 2}`, or `(2, 3) + (1, 4)` for a sum."""
    if isinstance(position, Sum):
        return shorten(" + ".join(map(compact, parts_left(position)[:_LONGEST]))) or "nothing"
    if isinstance(position, tuple) and position:
        return shorten(", ".join(compact(value) for value in position[:_LONGEST]))
    return shorten(compact(position))


def parts_left(position: Sum) -> list[object]:
    """Without the empty heaps."""
    return [part for part in position.parts if type(part) is not int or part]


def signed(score: int) -> str:
    return f"{'+' if score > 0 else '−' if score else ''}{brief(abs(score))}"


def move_name(move: Move, longest: int = _LONGEST) -> str:
    return "" if move.name is None else shorten(" ".join(str(move.name).split()), longest)


def effects(move: Move) -> str:
    """Such as `+2, again`, and nothing for a plain move."""
    return ", ".join([signed(move.score)] * bool(move.score) + ["again"] * move.again)


def move_label(move: Move, longest: int = _LONGEST) -> str:
    """All that a move says besides its position: `draw d (+2, again)`."""
    name, more = move_name(move, longest), effects(move)
    return f"{name} ({more})" if name and more else name or more


def ordinal(place: int) -> str:
    """The first has the place 0."""
    if place < len(_ORDINALS):
        return _ORDINALS[place]
    last = (place + 1) % 10 * ((place + 1) % 100 // 10 != 1)
    return f"{place + 1}{({1: 'st', 2: 'nd', 3: 'rd'}).get(last, 'th')}"


def board_label(solver: Solver, position: object) -> str | None:
    """A position that holds boards, for a font of fixed width, with a line for each row."""
    if isinstance(position, Sum):
        return None
    coordinates, grid = solver.rule.signature.coordinates(position), solver.rule.options.grid
    boards = [
        None
        if isinstance(value, frozenset) and not grid
        else rows_of(value, grid) or library_rows(value)
        for value in coordinates[:_LONGEST]
    ]
    if not any(boards):
        return None
    words = [
        _lines(rows) if rows else compact(value)
        for rows, value in zip(boards, coordinates, strict=False)
    ]
    if any("\n" in part for part in words):
        return "\n".join(shorten(part) if "\n" not in part else part for part in words)
    return shorten(", ".join(words))


def _lines(rows: list[list[str]]) -> str:
    widest = max(len(piece) for row in rows for piece in row)
    gap = " " if widest > 1 else ""
    lines = [gap.join(piece.replace(" ", "·").rjust(widest) for piece in row) for row in rows]
    return "\n".join(line.ljust(max(map(len, lines))) for line in lines)


def compact(value: object, depth: int = 0) -> str:
    """Like `brief`, with a set written as in mathematics, and a board's lines parted by strokes."""
    if isinstance(value, str) and "\n" in value and value.strip():
        return shorten(" / ".join(value.strip("\n").split("\n")), 2 * _LONGEST)
    if type(value) not in (tuple, frozenset) or depth > 3:
        return brief(value)
    assert isinstance(value, tuple | frozenset)
    items = list(itertools.islice(value, 1000))
    if isinstance(value, frozenset):
        items.sort(key=lambda item: (0, item) if type(item) is int else (1, brief(item)))
    words = ", ".join([compact(x, depth + 1) for x in items[:12]] + ["..."] * (len(items) > 12))
    return f"{{{words}}}" if isinstance(value, frozenset) else f"({words}{',' * (len(items) == 1)})"


def shorten(words: str, longest: int = _LONGEST) -> str:
    return words if len(words) <= longest else words[: longest - 1] + "…"
