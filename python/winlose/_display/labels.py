"""Games and positions in few words."""

from __future__ import annotations

from winlose._ask.solver import Solver
from winlose._model.move import Move
from winlose._model.sum import Sum
from winlose._model.text import brief

from .squares import rows_of

_LONGEST = 60


def game_name(solver: Solver) -> str:
    name = "game" if solver.rule.name == "<lambda>" else solver.rule.name
    return f"{name} (misère)" if solver.rule.options.misere else name


def label(position: object) -> str:
    """A position without its outer brackets: `3, 1, {1, 2}`, or `(2, 3) + (1, 4)` for a sum."""
    if isinstance(position, Sum):
        return shorten(" + ".join(compact(part) for part in position.parts[:_LONGEST])) or "nothing"
    if isinstance(position, tuple) and position:
        return shorten(", ".join(compact(value) for value in position[:_LONGEST]))
    return shorten(compact(position))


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


def board_label(coordinates: tuple[object, ...]) -> str | None:
    """A position that holds boards, for a font of fixed width, with a line for each row."""
    boards = [rows_of(value) or _printed(value) for value in coordinates[:_LONGEST]]
    if not any(boards):
        return None
    words = [
        _lines(rows) if rows else compact(value)
        for rows, value in zip(boards, coordinates, strict=False)
    ]
    if any("\n" in part for part in words):
        return "\n".join(shorten(part) if "\n" not in part else part for part in words)
    return shorten(", ".join(words))


def _printed(value: object) -> list[list[str]] | None:
    """A library's board, which draws itself and prints as a grid."""
    if not hasattr(value, "_repr_svg_"):
        return None
    return rows_of(tuple(tuple(row.split()) for row in str(value).splitlines()))


def _lines(rows: list[list[str]]) -> str:
    widest = max(len(piece) for row in rows for piece in row)
    gap = " " if widest > 1 else ""
    lines = [gap.join(piece.replace(" ", "·").rjust(widest) for piece in row) for row in rows]
    return "\n".join(line.ljust(max(map(len, lines))) for line in lines)


def compact(value: object) -> str:
    """Like `brief`, with a set written as in mathematics."""
    if isinstance(value, frozenset):
        return brief(set(value)) if value else "{}"
    return brief(value)


def shorten(words: str, longest: int = _LONGEST) -> str:
    return words if len(words) <= longest else words[: longest - 1] + "…"
