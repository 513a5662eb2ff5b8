"""Chomp's board: the squares of the bar, with a cross on the poisoned one."""

from winlose._model.text import brief

from . import svg
from .labels import label
from .svg import Drawing

_SIDE = 26
_MOST_ROWS = 20
_MOST_COLUMNS = 30


def draw(rows: tuple[int, ...]) -> str:
    width, body = 0.0, ""
    for i, length in enumerate(rows[:_MOST_ROWS]):
        parts = [_square(is_poisoned=i == j == 0) for j in range(min(length, _MOST_COLUMNS))]
        if length > _MOST_COLUMNS:
            parts.append(_note(f"… {brief(length)} in all"))
        row = svg.beside(parts, gap=0)
        width, body = max(width, row.width), body + row.at(0, i * _SIDE)
    height = min(len(rows), _MOST_ROWS) * _SIDE
    if len(rows) > _MOST_ROWS:
        note = _note(f"… {len(rows):,} rows in all")
        width, height, body = max(width, note.width), height + _SIDE, body + note.at(0, height)
    return svg.card(Drawing(width, height, body), f"Chomp: {label(rows)}")


def _square(is_poisoned: bool) -> Drawing:
    fill = "#1c2433" if is_poisoned else "#9a6238"
    body = svg.element("rect", x=1, y=1, width=_SIDE - 2, height=_SIDE - 2, rx=3, fill=fill)
    if is_poisoned:
        title = svg.element("title", "poisoned")
        body += svg.element(
            "path", title, d="M8 8l10 10m0-10L8 18", stroke="white", stroke_width=2.5
        )
    return Drawing(_SIDE, _SIDE, body)


def _note(words: str) -> Drawing:
    return Drawing(svg.text_width(words) + 6, _SIDE, svg.text(words, 6, _SIDE / 2, fill=svg.FAINT))
