"""A table as an image in which no lone cell is lost, however many cells share a pixel.

Resampling would drop such a cell or average it away. So the pixels are computed whenever the figure
is drawn, for its resolution and limits at the time, and zooming in shows the exact cells.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.colors import to_rgba
from matplotlib.image import AxesImage
from matplotlib.transforms import Bbox, IdentityTransform
from numpy.typing import NDArray

from .style import Kind

Cells = NDArray[np.uint8]
Floats = NDArray[np.floating[Any]]
Starts = NDArray[np.intp]

# A kind that touches at most this share of the pixels nearby is drawn in its full colour, ...
_SPARSE = 0.35
# ... and at most this share, as dots wider than a pixel.
_LONE = 0.16
# Elsewhere colours mix by their share of the cells, plus this for being there at all.
_PRESENCE = 0.25


class Raster(AxesImage):
    """Draws `cells[x, y]`, each a key of `kinds`. The kind `None` shows `values` by colour map."""

    def __init__(
        self,
        ax: Axes,
        values: NDArray[Any],
        cells: Cells,
        kinds: dict[int, Kind | None],
        edges: Sequence[Floats],
        **options: Any,
    ) -> None:
        x, y = edges
        extent = (x[0], x[-1], y[0], y[-1])
        super().__init__(ax, origin="lower", interpolation="nearest", extent=extent, **options)
        self.set_data(values.T)
        self._values, self._cells, self._kinds, self._edges = values, cells, kinds, edges

    def make_image(
        self, renderer: RendererBase, magnification: float = 1.0, unsampled: bool = False
    ) -> tuple[Any, float, float, Any]:
        assert self.axes is not None
        whole = Bbox([[edges[end] for edges in self._edges] for end in (0, -1)])
        seen = Bbox.intersection(whole.transformed(self.axes.transData), self.axes.bbox)
        if seen is None:
            return None, 0, 0, None
        low, high = np.round(seen.get_points() * magnification).astype(int)
        if (high <= low).any():
            return None, 0, 0, None
        to_data = self.axes.transData.inverted()
        window, starts, flips = [], [], []
        for axis, edges in enumerate(self._edges):
            borders = np.tile(seen.min, (high[axis] - low[axis] + 1, 1))
            borders[:, axis] = np.arange(low[axis], high[axis] + 1) / magnification
            if len(edges) > len(borders):
                # Both axes then start in step, which keeps a thin diagonal even.
                borders[:, axis] = np.linspace(seen.min[axis], seen.max[axis], len(borders))
            data = to_data.transform(borders)[:, axis]
            flips.append(slice(None, None, 1 if data[0] < data[-1] else -1))
            limits = np.sort(to_data.transform(seen.get_points())[:, axis])
            visible, first = _cells_under(data[flips[-1]], limits, edges)
            window.append(visible)
            starts.append(first)
        radius = max(1, round(self.axes.figure.dpi * magnification / 96))
        values, cells = self._values[tuple(window)], self._cells[tuple(window)]
        pixels = paint(values, cells, self._kinds, self, starts, radius)[flips[0], flips[1]]
        image = np.ascontiguousarray((pixels * 255).round().astype(np.uint8).swapaxes(0, 1))
        return image, low[0] / magnification, low[1] / magnification, IdentityTransform()


def paint(
    values: NDArray[Any],
    cells: Cells,
    kinds: dict[int, Kind | None],
    scale: Any,
    starts: list[Starts],
    radius: int,
) -> Floats:
    """RGBA pixels, indexed `[x, y]`. A lone cell becomes a dot of this radius."""

    def colour(kind: Kind | None) -> Floats:
        if kind is None:
            return np.asarray(scale.to_rgba(values[np.ix_(*starts)]))
        # An image has no hatching of its own: it lets that of a patch behind it show through.
        return np.array(to_rgba(kind.colour, alpha=0 if kind.hatch else 1))

    counts = {code: _count(cells == code, starts) for code in kinds}
    colours = {code: colour(kind) for code, kind in kinds.items()}
    total = sum(counts.values())
    weights = {code: n / total + _PRESENCE * (n > 0) for code, n in counts.items()}
    mixed = sum(weights[code][..., None] * colours[code] for code in counts)
    pixels: Floats = mixed / np.sum(list(weights.values()), axis=0)[..., None]
    if all(len(s) >= 2 * radius * n for s, n in zip(starts, cells.shape, strict=True)):
        return pixels
    # The rarest kind comes last, so that nothing covers it.
    for code in sorted(counts, key=lambda code: -int(counts[code].sum())):
        present = counts[code] > 0
        nearby = _share_nearby(present, 8 * radius)
        dots = _share_nearby(present & (nearby <= _LONE), radius) > 0
        stress = dots | (present & (nearby <= _SPARSE))
        if kinds[code] is not None:
            pixels[stress] = colours[code]
    return pixels


def mostly_mixed(cells: Cells, pixels: int) -> bool:
    """Whether, at this many pixels a side, enough of them mix colours to need explaining."""
    for axis, length in enumerate(cells.shape):
        if (run := length // pixels) > 1:
            lines = np.moveaxis(cells, axis, 1)
            runs = lines[:: 1 + len(lines) // 50, : run * pixels].reshape(-1, run)
            if (runs != runs[:, :1]).any(axis=1).mean() > _SPARSE / 2:
                return True
    return False


def _cells_under(borders: Floats, limits: Floats, edges: Floats) -> tuple[slice, Starts]:
    """The cells under a line of pixels, and the first of them for each pixel."""
    middles = (borders[:-1] + borders[1:]) / 2
    # The outer pixels also take the cells that rounding to whole pixels would cut off.
    nudge = (limits[1] - limits[0]) * 1e-9
    points = np.concatenate([[limits[0] + nudge], middles[1:], [limits[1] - nudge]])
    cells = np.clip(np.searchsorted(edges, points) - 1, 0, len(edges) - 2)
    return slice(cells[0], cells[-1] + 1), cells[:-1] - cells[0]


def _count(marked: NDArray[np.bool_], starts: list[Starts]) -> NDArray[np.uint32]:
    """How many marked cells each pixel holds."""
    # Column by column, because `reduceat` would first copy the whole table to a wider type.
    first, ends = starts[0], [*starts[0][1:], len(marked)]
    columns = [
        marked[start : max(end, start + 1)].sum(axis=0, dtype=np.uint32)
        for start, end in zip(first, ends, strict=True)
    ]
    return np.array([np.add.reduceat(column, starts[1], dtype=np.uint32) for column in columns])


def _share_nearby(marked: NDArray[np.bool_], radius: int) -> Floats:
    """The share of marked pixels in the square around each pixel."""
    side = 2 * radius + 1
    sums = np.pad(marked, (radius + 1, radius), mode="symmetric").cumsum(0).cumsum(1)
    inside = sums[side:, side:] - sums[:-side, side:] - sums[side:, :-side] + sums[:-side, :-side]
    return np.asarray(inside / side**2)
