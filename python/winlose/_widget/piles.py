"""Piles whose things can be clicked: a click takes that one and all after it."""

from collections.abc import Mapping, Sequence
from html import escape

from winlose._display import svg
from winlose._display.svg import Drawing

from .scene import classed, html

_GAP = 12


def tokens(
    token: Drawing,
    count: int,
    takes: Mapping[int, int],
    *,
    bundle: int = 1,
    group: int = 5,
    gone: int = 0,
    new: int = 0,
) -> list[Drawing]:
    """`takes` maps an amount to its move's index; things are taken a `bundle` at a time.

    Gaps part the bundles, or else groups. The last move took `gone` things, or brought `new` ones.
    """
    drawn = []
    for rank in range(count, -gone, -1):
        amount = -(-rank // bundle) * bundle
        lit = [index for taken, index in takes.items() if taken >= rank > 0]
        data: dict[str, str | float] = {"data_lit": f"{min(lit)} {max(lit)}"} if lit else {}
        if amount in takes:
            data["data_move"] = takes[amount]
        names = "wl-thing" + " wl-gone" * (rank <= 0) + " wl-new" * (0 < rank <= new)
        names += " wl-barred" * (bool(lit) and amount not in takes)
        ends_group = rank > 1 and not (
            (rank - 1) % bundle if bundle > 1 else (count - rank + 1) % group
        )
        width = token.width + _GAP * ends_group
        body = classed("rect", "wl-reach", y=-6, width=width, height=token.height + 12)
        body += classed("g", "wl-body", token.body)
        if amount in takes:
            body += classed("rect", "wl-mark", y=token.height + 2, width=token.width, height=4)
        drawn.append(Drawing(width, token.height + 12, classed("g", names, body, **data)))
    return drawn


def words(text: str) -> Drawing:
    return Drawing(svg.text_width(text) + _GAP, 38, classed("g", "wl-faint", _text(text, 0, 16)))


def box(text: str) -> Drawing:
    width = svg.text_width(text) + 20
    frame = classed("rect", "wl-box", x=2, y=2, width=width - 4, height=28, rx=6)
    return Drawing(width, 32, frame + _text(text, width / 2, 16, "middle"))


def rows(piles: Sequence[tuple[str, Sequence[Drawing]]], description: str) -> str:
    """Each pile under its caption. The page wraps it like text."""
    body = ""
    for caption, things in piles:
        drawn = (
            svg.element("svg", x.body, width=x.width, height=x.height, viewBox=_box(x))
            for x in things
        )
        body += html("div", "wl-caption", escape(caption)) + html("div", "wl-row", "".join(drawn))
    return html("div", "wl-picture", body, role="img", aria_label=description)


def _box(drawing: Drawing) -> str:
    return f"0 0 {drawing.width:.1f} {drawing.height:.1f}"


def _text(text: str, x: float, y: float, anchor: str = "start") -> str:
    return svg.text(text, x, y, anchor, fill="currentColor")
