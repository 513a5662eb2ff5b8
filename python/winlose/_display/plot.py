"""The answers to a question over one or two axes, as a matplotlib figure."""

from __future__ import annotations

import io
from base64 import b64encode
from collections.abc import Sequence
from textwrap import fill
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import SymLogNorm, to_hex, to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from numpy.typing import NDArray

from winlose._ask.solver import Solver
from winlose._model.each import Each
from winlose._model.position import Coordinates
from winlose._model.question import Question

from . import colouring, grid, style
from .colouring import IMPOSSIBLE_CELL, LOSS, NUMBER, UNDECIDED_CELL
from .grid import Scale
from .labels import compact, game_name, label, shorten
from .raster import Cells, Raster, mostly_mixed
from .style import Kind
from .ticks import integer_ticks, logarithmic_ticks

_SIGNS = {
    1: (style.WINNING_MOVE, style.AHEAD.words),
    0: ("#6b6b6b", style.LEVEL.words),
    -1: (style.DRAW.colour, style.BEHIND.words),
}
_BELOW_LABEL = 38
#: The letters that fit under a strip, in the names of its positions.
_LETTERS = 80
_DPI = 144
#: Pixels of the page to an inch of the figure.
_SHOWN_DPI = 88


def plot(solver: Solver, coords: Coordinates, of: Question, ax: Axes | None) -> Axes:
    if ax is not None and not isinstance(ax, Axes):
        raise TypeError(f"ax must be one matplotlib Axes, not {type(ax).__name__}")
    names = solver.positions.signature.first_names(len(coords))
    coords = solver.positions.as_axes_see(coords)
    grid.check(names, coords, "plot")
    values, cells = colouring.ask(solver, coords, of)
    scales = grid.scales(names, coords, cells.shape)
    values, cells = grid.arrange(values, scales), grid.arrange(cells, scales)
    kinds = colouring.kinds_in(cells, of)

    if ax is None:
        ax = style.new_axes(*_figure_size(scales, of))
    if len(scales) == 1 and of.quantity:
        handles = _points(ax, scales[0], values[:, 0], cells[:, 0], kinds, of)
    else:
        handles = _table(ax, scales, values, cells, kinds, of)
    for axis, scale in zip((ax.xaxis, ax.yaxis), scales, strict=False):
        axis.set_label_text(style.literal(scale.label))
        integer_ticks(axis, scale.centres)
    if isinstance(coords[0], Each):
        _name_cells(ax, coords[0])
    ax.set_title(style.literal(_title(game_name(solver), names, coords, scales)))
    style.legend(ax, handles, _BELOW_LABEL)
    return ax


def as_png(solver: Solver, coords: Coordinates, of: Question) -> tuple[str, int]:
    """The plot in base 64, and the width at which a page should show it."""
    if len(solver.positions.cells(coords).shape) == 1:
        size = 8.0, 3.4 if of.quantity else 1.7
    else:
        size = 5.8 if of.quantity else 5.0, 5.2
    # pyplot never hears of this figure, so no backend shows it again or opens a window.
    figure, png = Figure(figsize=size, layout="compressed"), io.BytesIO()
    plot(solver, coords, of, figure.add_subplot())
    figure.savefig(png, format="png", dpi=_DPI, bbox_inches="tight")
    pixels = int.from_bytes(png.getvalue()[16:20])
    return b64encode(png.getvalue()).decode(), pixels * _SHOWN_DPI // _DPI


def _name_cells(ax: Axes, each: Each) -> None:
    """By their positions, if those fit."""
    names = [label(position) for position in each] if len(each) <= _LETTERS else []
    if names and len(names) * (max(map(len, names)) + 1) <= _LETTERS:
        ax.set_xticks(range(len(names)), list(map(style.literal, names)))
        ax.set_xlabel("position")


def _figure_size(scales: list[Scale], of: Question) -> tuple[float, float]:
    if len(scales) == 1:
        return 8, 3.4 if of.quantity else 1.7
    across, up = (len(scale.centres) for scale in scales)
    height = 1.4 + 4.8 * float(np.clip(up / across, 0.4, 1))
    return (6.6 if of.quantity else 5.8), height


def _table(
    ax: Axes,
    scales: list[Scale],
    values: NDArray[Any],
    cells: Cells,
    kinds: dict[int, Kind | None],
    of: Question,
) -> list[Artist]:
    """Draw the cells as a matrix, or as a strip. Returns the legend's entries."""
    quantity = of.quantity
    x, y = scales[0].edges, scales[1].edges if len(scales) == 2 else np.array([0.0, 1.0])
    image = Raster(ax, values, cells, kinds, (x, y))
    image.set_clip_path(ax.patch)
    ax.add_image(image)
    ax.set(xlim=(x[0], x[-1]), ylim=(y[0], y[-1]))
    ax.grid(False)
    if UNDECIDED_CELL in kinds:
        kind = style.UNDECIDED
        behind = Rectangle((x[0], y[0]), x[-1] - x[0], y[-1] - y[0], lw=0, zorder=-1)
        behind.set(facecolor=kind.colour, edgecolor=style.EDGE, hatch=kind.hatch)
        ax.add_patch(behind)
    for spine in ax.spines.values():
        # On the very edge, the frame would hide the outer cells of a large table.
        spine.set_position(("outward", 3))
    ax.spines[["top", "right"]].set_visible(False)
    if len(scales) == 1:
        ax.set_yticks([])
        ax.spines["left"].set_visible(False)
    elif 0.4 <= (y[-1] - y[0]) / (x[-1] - x[0]) <= 2.5 and np.ptp(np.diff(x)) == 0:
        ax.set_aspect("equal")

    if quantity and (colours := colouring.scale(values, cells, of)):
        image.set(cmap=colours.cmap, norm=colours.norm)
        _colour_bar(ax, image, quantity)
    width, height = style.size_in_points(ax)
    cell = min(width / cells.shape[0], height / cells.shape[1])
    if cell >= 5:
        ax.vlines(x[1:-1], y[0], y[-1], color="white", lw=0.5, alpha=0.7, zorder=0.5)
        ax.hlines(y[1:-1], x[0], x[-1], color="white", lw=0.5, alpha=0.7, zorder=0.5)
    if quantity:
        _write_numbers(ax, image, scales, values, cells, 0.8 * cell)

    shown = [kind for kind in kinds.values() if kind]
    if not quantity and mostly_mixed(cells, 400):
        blend = np.mean([to_rgb(style.WIN.colour)] * 2 + [to_rgb(style.LOSS.colour)], axis=0)
        shown.append(Kind("mixed: zoom in", to_hex(tuple(blend))))
    return [style.swatch(ax, kind) for kind in shown]


def _colour_bar(ax: Axes, image: Raster, quantity: str) -> None:
    norm = image.norm
    quantity += " (log scale)" * isinstance(norm, SymLogNorm)
    bar = ax.figure.colorbar(image, cax=ax.inset_axes((1.04, 0, 0.04, 1)), label=quantity)
    bar.outline.set_visible(False)
    if isinstance(norm, SymLogNorm):
        logarithmic_ticks(bar.ax.yaxis, int(norm.vmin or 0), int(norm.vmax or 0))
    else:
        integer_ticks(bar.ax.yaxis)


def _write_numbers(
    ax: Axes, image: Raster, scales: list[Scale], values: NDArray[Any], cells: Cells, room: float
) -> None:
    """Write each answer in its cell, if `room` points are enough to read it."""
    if room < 8:
        return
    written = np.argwhere((cells == NUMBER) | (cells == LOSS))
    digits = max((len(str(values[i, j])) for i, j in written), default=1)
    size = min(10, 0.8 * room, room / (0.64 * digits))
    if size < 6:
        return
    lightness = np.asarray(image.to_rgba(values))[..., :3] @ (0.3, 0.59, 0.11)
    for i, j in written:
        dark = cells[i, j] == LOSS or lightness[i, j] < 0.45
        ax.text(
            scales[0].centres[i],
            scales[1].centres[j],
            str(values[i, j]),
            color="white" if dark else style.WIN.ink,
            size=size,
            ha="center",
            va="center_baseline",
            clip_on=True,
            in_layout=False,
        )


def _points(
    ax: Axes,
    scale: Scale,
    values: NDArray[Any],
    cells: Cells,
    kinds: dict[int, Kind | None],
    of: Question,
) -> list[Artist]:
    """Draw numbers against one axis. Returns the legend's entries."""
    quantity = of.quantity or ""
    if of.is_signed:
        ax.axhline(0, color=style.EDGE, lw=0.8, zorder=0.5)
    size = float(np.clip(60 / len(cells) ** 0.5, 1.5, 6))
    handles: list[Artist] = []
    for code, kind in kinds.items():
        x, y = scale.centres[cells == code], np.asarray(values)[cells == code]
        look: dict[str, Any] = {"marker": "o", "ms": size, "mew": 0, "ls": "none"}
        if kind is None and of.is_signed:
            handles += _signed_points(ax, x, y, look, has_stems=len(cells) <= 200)
            continue
        if kind is None:
            look |= {"color": style.WINNING_MOVE, "label": quantity}
            if len(cells) <= 200:
                ax.vlines(x, 0, y, color=style.WIN.colour, lw=1)
        elif code >= IMPOSSIBLE_CELL:
            # These have no value, so they go along the foot of the axes.
            y = np.full(len(x), 0.035)
            marker = "x" if code == IMPOSSIBLE_CELL else "$?$"
            look |= {"color": "grey", "label": kind.words, "marker": marker, "ms": 6}
            look |= {"mew": 1 if code == IMPOSSIBLE_CELL else 0.2}
            look |= {"transform": ax.get_xaxis_transform()}
        else:
            look |= {"color": kind.colour, "label": kind.words, "ms": max(size, 3)}
        handles += ax.plot(x, y, rasterized=len(x) > 10_000, **look)
    answers = np.asarray(values)[cells < IMPOSSIBLE_CELL]
    low, high = int(answers.min(initial=0)), int(answers.max(initial=1))
    foot = 0.14 if (cells >= IMPOSSIBLE_CELL).any() else 0.06
    ax.set_ylim(low - foot * (high - low), high + 0.06 * (high - low))
    ax.set_ylabel(quantity)
    ax.spines[["top", "right"]].set_visible(False)
    integer_ticks(ax.yaxis)
    return handles


def _signed_points(
    ax: Axes, x: NDArray[Any], y: NDArray[Any], look: dict[str, Any], has_stems: bool
) -> list[Artist]:
    handles: list[Artist] = []
    for sign, (colour, words) in _SIGNS.items():
        if (own := np.sign(y) == sign).any():
            if has_stems:
                ax.vlines(x[own], 0, y[own], color=colour, lw=1, alpha=0.45)
            marks: dict[str, Any] = look | {
                "color": colour,
                "label": words,
                "rasterized": len(x) > 10_000,
            }
            handles += ax.plot(x[own], y[own], **marks)
    return handles


def _title(name: str, names: Sequence[str], coords: Coordinates, scales: list[Scale]) -> str:
    """The game, and the coordinates that are on neither axis."""
    shown = {scale.coordinate for scale in scales}
    rest = [
        f"{names[i]} varies" if grid.varies(value) else f"{names[i]} = {compact(value)}"
        for i, value in enumerate(coords)
        if i not in shown
    ]
    return fill(shorten(f"{name}: {', '.join(rest)}" if rest else name, 150), 52)
