"""Named rows of things to count: matches, peas or plain counters."""

from collections.abc import Sequence

from winlose._model.text import brief

from . import svg
from .svg import Drawing

_COUNTER = Drawing(
    19, 22, svg.element("circle", cx=9, cy=11, r=8, fill="#3d8fcb", stroke="#24608c")
)

MOST = 60
_LINE_WIDTH = 400
_SAMPLE = 10
_GROUP_GAP = 8
_ROW_GAP = 12


def heap(count: int, token: Drawing) -> Drawing:
    """`count` tokens in groups of five, or a few that fade out when there are too many."""
    if count == 0:
        return Drawing(svg.text_width("none"), 22, svg.text("none", 0, 11, fill=svg.FAINT))
    if count > MOST:
        body = "".join(
            svg.element("g", token.at(i * token.width, 0), opacity=min(1, (_SAMPLE - i) / 6))
            for i in range(_SAMPLE)
        )
        sample = Drawing(_SAMPLE * token.width, token.height, body)
        return svg.beside([sample, svg.line_of_text("…", svg.FAINT)], gap=4)
    per_line = 5 * int(_LINE_WIDTH / (5 * token.width))
    places = [
        (column * token.width + column // 5 * _GROUP_GAP, line * token.height)
        for line, column in (divmod(i, per_line) for i in range(count))
    ]
    return Drawing(
        max(x for x, _ in places) + token.width,
        places[-1][1] + token.height,
        "".join(token.at(x, y) for x, y in places),
    )


def counters(count: int) -> Drawing:
    """In one unbroken row, since in some games a gap would make two heaps of it."""
    if not count:
        return heap(0, _COUNTER)
    width, scale = count * _COUNTER.width, min(1, _LINE_WIDTH / (count * _COUNTER.width))
    body = "".join(_COUNTER.at(i * _COUNTER.width, 0) for i in range(count))
    placed = f"translate(0 {11 * (1 - scale):.1f}) scale({scale:.3f})"
    return Drawing(width * scale, 22, svg.element("g", body, transform=placed))


def named_heap(name: str, count: int, token: Drawing) -> tuple[str, Drawing]:
    """A row for `rows`."""
    return f"{name} = {brief(count)}", heap(count, token)


def rows(named: Sequence[tuple[str, Drawing]]) -> Drawing:
    """Drawings one under another, each with its caption on the left."""
    indent = max(svg.text_width(caption) for caption, _ in named) + 12
    y, body = 0.0, ""
    for caption, drawing in named:
        height = max(drawing.height, 22)
        body += svg.text(caption, 0, y + height / 2) + drawing.at(indent, y)
        y += height + _ROW_GAP
    return Drawing(indent + max(drawing.width for _, drawing in named), y - _ROW_GAP, body)
