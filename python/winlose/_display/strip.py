"""A line of play as a strip of boards."""

from __future__ import annotations

from html import escape
from typing import Any

from winlose._ask.solver import Solver
from winlose._model.line import Line, movers
from winlose._model.markup import FAINT, block, tag
from winlose._model.sum import is_sum
from winlose._model.text import brief, count

from . import peas
from .board import sealed, size_of
from .builtin import BuiltinBoard
from .labels import label, move_label
from .svg import data_url

_MOST, _HEAD, _TAIL = 12, 7, 3
_BOX = 420, 130
_SCALE = 0.7
_ROW = "display:flex;align-items:center"
_ARROW = tag("div", "→", f"padding:0 8px;{FAINT}")


def strip(solver: Solver, line: Line, players: tuple[str, str]) -> str:
    """The first of `players` starts."""
    length, who = len(line), list(movers(line.moves))
    # It is a list, which its owner may have changed.
    is_whole = len(who) == length
    shown = range(length) if length <= _MOST else [*range(_HEAD), *range(length - _TAIL, length)]
    is_seated = is_whole and solver.rule.options.board == BuiltinBoard("peas")
    is_seated &= not any(map(is_sum, line))
    pictures = [
        _picture(solver, line[ply], (players, who[ply]) if is_seated else None) for ply in shown
    ]
    # One scale for all, so that what shrinks in the game is seen to shrink.
    scale = min(
        [_SCALE, *(min(_BOX[0] / p[1], _BOX[1] / p[2]) for p in pictures if p and p[1] and p[2])]
    )
    steps = []
    for ply, picture in zip(shown, pictures, strict=True):
        caption = f"{ply:,}." if ply else "start"
        if ply and is_whole:
            said = move_label(line.moves[ply - 1])
            caption += f" {players[who[ply - 1]]}{': ' * bool(said)}{said}"
        steps.append(_step(caption, label(line[ply]), picture, scale, is_named=not is_seated))
    if hidden := length - len(steps):
        steps.insert(_HEAD, tag("div", f"… {count(hidden, 'more move')} …", FAINT))
    cells = (tag("div", _ARROW * (i > 0) + s, f"{_ROW};margin:4px 0") for i, s in enumerate(steps))
    body = "".join(cells)
    if solver.rule.options.scoring and is_whole:
        totals = ", ".join(f"{p} {brief(n)}" for p, n in zip(players, line.totals, strict=True))
        body += tag("div", escape(f"Totals: {totals}."), "flex-basis:100%")
    return block(body, f"{_ROW};flex-wrap:wrap")


def _picture(
    solver: Solver, position: Any, seats: tuple[tuple[str, str], int] | None
) -> tuple[str, float, float] | None:
    try:
        text = peas.draw(position, *seats) if seats else sealed(solver, position)
        return text, *size_of(text)
    except Exception:
        # The captions still tell the line, and `game.board` reports the fault.
        return None


def _step(
    caption: str, name: str, picture: tuple[str, float, float] | None, scale: float, is_named: bool
) -> str:
    body = tag("div", escape(caption), f"font-size:85%;{FAINT}")
    if picture:
        text, width, _ = picture
        # Jupyter strips inline SVG from a notebook that is not trusted, but keeps images.
        body += (
            f'<img src="{data_url(text)}" '
            f'alt="{escape(name)}" width="{round(width * scale)}" '
            'style="display:block;margin:2px auto;max-width:100%">'
        )
    if is_named:
        body += tag("div", escape(name), f"max-width:{_BOX[0]}px;overflow-wrap:anywhere")
    return tag("div", body, "text-align:center")
