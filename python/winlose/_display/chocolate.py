"""The chocolate's board: the bar with its grooves and the lengths of its sides."""

from math import cos, radians, sin

from winlose._model.text import brief

from . import bar, svg
from .bar import Bar, Point
from .labels import label

_UNIT = 40
_LARGEST = 320
_FINEST = 60  # The grooves of a longer bar would merge.
_LABEL_GAP = 13


def draw(position: Bar) -> str:
    description = f"Chocolate bar: {label(position)}"
    n = position[0]
    if n == 0:
        return svg.card(svg.line_of_text("all eaten", svg.FAINT), description)
    size = min(_UNIT * n, _LARGEST)

    def on_page(point: Point) -> Point:
        return size * point[0], -size * point[1]

    def path(*points: Point) -> str:
        return "M" + " ".join(f"{x:.1f},{y:.1f}" for x, y in map(on_page, points))

    edge = path(*bar.outline(position, n)) + "Z"
    body = svg.element("path", d=edge, fill="#8a5533")
    if n <= _FINEST:
        grooves = "".join(path(*groove) for groove in bar.grooves(position, n))
        width = min(2, size / n / 9)
        body += svg.element("path", d=grooves, fill="none", stroke="#53301a", stroke_width=width)
    body += svg.element(
        "path", d=edge, fill="none", stroke="#3f2312", stroke_width=2.5, stroke_linejoin="round"
    )

    corners = [on_page(corner) for corner in bar.corners(position, n)]
    covered = list(corners)
    for i, length in enumerate(bar.sides(position)):
        if length:
            words = brief(length)
            x, y = _beside_side(corners[i], corners[(i + 1) % 6], 210 + 60 * i, words)
            body += svg.text(words, x, y, "middle")
            half = svg.text_width(words) / 2
            covered += [(x - half, y - 8), (x + half, y + 8)]

    xs, ys = zip(*covered, strict=True)
    width, height = max(xs) - min(xs), max(ys) - min(ys)
    body = svg.Drawing(width, height, body).at(-min(xs), -min(ys))
    return svg.card(svg.Drawing(width, height, body), description)


def _beside_side(start: Point, end: Point, outwards: int, words: str) -> Point:
    """The centre of a label just outside a side that faces `outwards` degrees."""
    dx, dy = cos(radians(outwards)), -sin(radians(outwards))
    across = _LABEL_GAP + svg.text_width(words) / 2 / cos(radians(30))
    return (start[0] + end[0]) / 2 + dx * across, (start[1] + end[1]) / 2 + dy * (_LABEL_GAP + 2)
