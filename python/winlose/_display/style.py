"""What the matplotlib figures share: colours, words and the legend."""

from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

from matplotlib import pyplot, rcParams
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.transforms import ScaledTranslation


class Kind(NamedTuple):
    """A kind of position, as the legend has it."""

    words: str
    colour: str
    ink: str = "#1a1a1a"  # For text on that colour.
    hatch: str | None = None


# They differ in lightness or texture as well as hue, for colour-blind readers and for print.
WIN = Kind("mover wins", "#f6a57f")
LOSS = Kind("mover loses", "#1c2433", ink="white")
DRAW = Kind("draw", "#2f83c4", ink="white")
NO_WIN = Kind("loses or draws", "#6b6b6b", ink="white")
IMPOSSIBLE = Kind("impossible", "#ffffff")
UNDECIDED = Kind("undecided", "#e2e2e2", hatch="////")
# By the sign of a score, in the hues of its scale.
AHEAD = WIN._replace(words="mover gains more")
LEVEL = Kind("both gain the same", "#f3efb8")
BEHIND = Kind("mover gains less", "#a3cde3")

EDGE = "#9a9a9a"
WINNING_MOVE = "#c8401a"

_LEGEND_FONT = 9


def new_axes(width: float, height: float) -> Axes:
    """The axes of a new figure, sized in inches."""
    return pyplot.figure(figsize=(width, height), layout="compressed").add_subplot()


def size_in_points(ax: Axes) -> tuple[float, float]:
    box = ax.get_position(original=True).transformed(ax.figure.transSubfigure)
    return box.width * 72 / ax.figure.dpi, box.height * 72 / ax.figure.dpi


def literal(words: str) -> str:
    """Keep matplotlib from reading a user's `$` as mathematics."""
    return words.replace("$", r"\$") if rcParams["text.parse_math"] else words


def swatch(ax: Axes, kind: Kind) -> Artist:
    """A legend entry. It lives in `ax`, so a later `ax.legend()` finds it too."""
    return ax.fill(
        [], [], label=kind.words, facecolor=kind.colour, edgecolor=EDGE, lw=0.6, hatch=kind.hatch
    )[0]


def legend(ax: Axes, handles: Sequence[Artist], drop: float) -> None:
    """Put the legend `drop` points below the axes, where it hides nothing."""
    if not handles:
        return
    width, height = size_in_points(ax)
    entries = [34 + 0.55 * _LEGEND_FONT * len(str(handle.get_label())) for handle in handles]
    lines = 1 if sum(entries) <= width else ceil(len(handles) / max(1, width // max(entries)))
    below = ax.transAxes + ScaledTranslation(0, -drop / 72, ax.figure.dpi_scale_trans)
    ax.legend(
        handles=handles,
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        bbox_transform=below,
        ncols=ceil(len(handles) / lines),
        fontsize=_LEGEND_FONT,
        frameon=False,
        borderaxespad=0,
        handlelength=1.6,
        handleheight=1.1,
        columnspacing=1.4,
    )
    if ax.figure.figure.get_layout_engine() is None:
        # Nothing else will make room, so take it from the axes, as a colour bar does.
        box = ax.get_position(original=True)
        room = box.height * min(0.4, (6 + 16 * lines) / height)
        ax.set_position((box.x0, box.y0 + room, box.width, box.height - room))
        ax.set_in_layout(True)
