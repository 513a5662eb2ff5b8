"""The peas' board: both holdings, and the numbers that have been handed over."""

from collections.abc import Set
from heapq import nsmallest

from winlose._model.text import brief

from . import heaps, svg
from .labels import label
from .svg import Drawing

_PEA = Drawing(
    19,
    22,
    svg.element("circle", cx=9, cy=11, r=8, fill="#6fb33f", stroke="#43802a")
    + svg.element("circle", cx=6.5, cy=8.5, r=2.2, fill="#c4e6a3"),
)
_ROOM_FOR_TAGS = 300


def draw(
    position: tuple[int, int, Set[int]],
    players: tuple[str, str] = ("mine", "theirs"),
    mover: int = 0,
) -> str:
    """Each of the players keeps a row, though the position begins with the mover's peas."""
    mine, theirs, used = position
    held = zip(players, (theirs, mine) if mover else (mine, theirs), strict=True)
    rows = [heaps.named_heap(name, count, _PEA) for name, count in held]
    return svg.card(heaps.rows([*rows, ("used", _tags(used))]), f"Peas: {label(position)}")


def _tags(used: Set[int]) -> Drawing:
    """The least used numbers, as many as fit on a line."""
    if not used:
        return svg.line_of_text("none", svg.FAINT)
    tags: list[Drawing] = []
    for number in nsmallest(20, used):
        if sum(tag.width for tag in tags) > _ROOM_FOR_TAGS:
            break
        tags.append(_tag(brief(number)))
    if len(tags) < len(used):
        tags.append(svg.line_of_text(f"and {len(used) - len(tags):,} more", svg.FAINT))
    return svg.beside(tags, gap=5)


def _tag(number: str) -> Drawing:
    width = svg.text_width(number) + 12
    box = svg.element("rect", width=width, height=22, rx=5, fill="#e8e1d2", stroke="#b9b09c")
    return Drawing(width, 22, box + svg.text(number, width / 2, 11, "middle"))
