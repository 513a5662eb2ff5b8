"""One position as SVG: by the game's own `board=`, or as heaps, squares and text."""

from __future__ import annotations

import re
from typing import Any
from xml.etree import ElementTree

from winlose._ask.solver import Solver
from winlose._model.position import Position
from winlose._model.sum import Sum
from winlose._model.text import brief
from winlose._rule.signature import Signature, call

from . import heaps, squares, svg
from .builtin import BuiltinBoard
from .labels import compact, label, ordinal, parts_left, shorten
from .svg import Drawing, Svg

__all__ = ["Svg", "board", "sealed", "size_of"]

_MOST_ROWS = 16
_MOST_PARTS = 8


class _Foreign(Svg):
    """A user's picture. Some front ends put SVG straight into the page, where script would run."""

    __slots__ = ()

    def _repr_svg_(self) -> str:
        return svg.card(_embedded(self), "board")


def _draws_with_ours(solver: Solver) -> bool:
    return isinstance(solver.rule.options.board, BuiltinBoard)


def board(solver: Solver, position: Position) -> Svg:
    if callable(solver.rule.options.board) and not isinstance(position, Sum):
        return (Svg if _draws_with_ours(solver) else _Foreign)(_own(solver, position))
    return Svg(svg.card(_drawing(solver, position), f"{solver.rule.name}: {label(position)}"))


def sealed(solver: Solver, position: Position) -> str:
    """The board, safe to put in a page: a user's picture is an image, in which no script runs."""
    if _draws_with_ours(solver):
        return str(board(solver, position))
    return svg.card(_drawing(solver, position), f"{solver.rule.name}: {label(position)}")


def _drawing(solver: Solver, position: Position) -> Drawing:
    if isinstance(position, Sum):
        return _sum(solver, position)
    if callable(solver.rule.options.board):
        return _embedded(_own(solver, position))
    return _coordinates(solver, position)


def _sum(solver: Solver, position: Sum) -> Drawing:
    left = parts_left(position)
    parts = [_drawing(solver, part) for part in left[:_MOST_PARTS]]
    if not parts:
        return svg.line_of_text("nothing left", svg.FAINT)
    if hidden := len(left) - len(parts):
        parts.append(svg.line_of_text(f"{hidden:,} more", svg.FAINT))
    plus = svg.line_of_text("+")
    return svg.beside([drawing for part in parts for drawing in (plus, part)][1:], gap=16)


def _coordinates(solver: Solver, position: Any) -> Drawing:
    # The rule's own coordinates: with `start=`, questions take others.
    signature = solver.rule.signature
    values = signature.coordinates(position)
    names = signature.first_names(len(values))
    if (draw := getattr(position, "_repr_svg_", None)) and isinstance(picture := draw(), str):
        return _embedded(picture)
    is_spread, grid = signature.rest and not signature.names, solver.rule.options.grid
    if grid and is_spread and squares.rows_of(values, grid):
        values, names, is_spread = (values,), (signature.rest or "",), False
    if grid and not any(squares.rows_of(value, grid) for value in values):
        raise squares.misfit(grid, label(position))
    is_row = signature.bare and not grid and type(position) in (tuple, list)
    if (is_row or is_spread) and all(type(heap) is int for heap in position):
        values = tuple(position)
        rows = [_heap(f"{ordinal(i)} heap: ", heap) for i, heap in enumerate(values[:_MOST_ROWS])]
    else:
        rows = [_row(*named, grid) for named in zip(names, values[:_MOST_ROWS], strict=False)]
    if not values:
        return svg.line_of_text("nothing left", svg.FAINT)
    if hidden := len(values) - len(rows):
        rows.append((f"and {hidden:,} more", Drawing(0, 0, "")))
    return heaps.rows(rows)


def _heap(caption: str, size: int) -> tuple[str, Drawing]:
    drawing = heaps.counters(size) if 0 <= size <= heaps.MOST else Drawing(0, 0, "")
    return caption + brief(size), drawing


def _row(name: str, value: object, grid: squares.Grid | None) -> tuple[str, Drawing]:
    if type(value) is int:
        return _heap(f"{name} = ", value)
    if rows := squares.rows_of(value, grid):
        return name, squares.draw(rows)
    return f"{name} = {shorten(compact(value))}", Drawing(0, 0, "")


def _own(solver: Solver, position: Position) -> str:
    """Calls the option `board`, which may take the position whole or by its coordinates."""
    draw, own = solver.rule.options.board, solver.rule.signature
    assert callable(draw)
    takes = Signature(draw, "board")
    whole = (
        takes.rest is None and takes.required <= 1 and takes.fits(1) and takes.names != own.names
    )
    picture: object = call("board", draw, (position,) if whole else own.coordinates(position))
    if not isinstance(picture, str) or "<svg" not in picture:
        raise TypeError(
            f"board= must return the text of an <svg> element, "
            f"but for {brief(position)} it returned {brief(picture)}"
        )
    return picture


def _embedded(picture: str) -> Drawing:
    """A whole document as an image, so that its ids and styles cannot reach its neighbours."""
    width, height = size_of(picture)
    if not re.search(r"<svg[^>]*\sxmlns\s*=", picture):
        # An image, unlike inline SVG, stays blank without it.
        picture = picture.replace("<svg", '<svg xmlns="http://www.w3.org/2000/svg"', 1)
    address = svg.data_url(picture)
    return Drawing(width, height, svg.element("image", width=width, height=height, href=address))


def size_of(picture: str) -> tuple[float, float]:
    try:
        root = ElementTree.fromstring(picture)
    except ElementTree.ParseError as error:
        raise ValueError(f"board= returned SVG that is not well-formed: {error}") from None
    stated = [root.get(side, "").removesuffix("px") for side in ("width", "height")]
    for size in stated, root.get("viewBox", "").replace(",", " ").split()[2:]:
        if len(size) == 2 and all(re.fullmatch(r"\d+\.?\d*", length) for length in size):
            return float(size[0]), float(size[1])
    return 300, 150  # What browsers assume.
