"""A game tree as a matplotlib figure, with the winning moves marked."""

from __future__ import annotations

from collections import defaultdict
from numbers import Integral
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import LineCollection
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.patches import FancyBboxPatch, Patch
from matplotlib.text import Text
from matplotlib.textpath import text_to_path

from winlose._ask.play import after
from winlose._ask.solver import Solver
from winlose._model.outcome import Outcome
from winlose._model.place import warn
from winlose._model.position import Position
from winlose._model.text import brief

from . import style
from .labels import board_label, game_name, label, move_label, signed
from .layout import Layout, Pair, lay_out
from .unfold import Node, unfold

_FONT = 10
_LEGIBLE = 4.5
_HEIGHT = 19
_LINE = 12
_MARGIN = 6
_PAGE = (720, 560)  # In points: what a notebook shows without shrinking or scrolling.
_KINDS = {
    Outcome.WIN: style.WIN,
    Outcome.LOSS: style.LOSS,
    Outcome.DRAW: style.DRAW,
    None: style.UNDECIDED._replace(hatch=None),
}
_SCORED = _KINDS | {Outcome.WIN: style.AHEAD, Outcome.LOSS: style.BEHIND, Outcome.DRAW: style.LEVEL}
#: The tab on top of a node, which tells of the move that leads there: its height, colour and font.
_TAB, _TAB_COLOUR, _TAB_SCALE = 14, "#ececec", 0.85
_LONGEST_NAME = 24
# Colours and widths. The last lie on top.
_MOVES = {
    "other move": (style.EDGE, 0.9),
    "drawing move": (style.DRAW.colour, 1.4),
    "winning move": (style.WINNING_MOVE, 2.2),
    "best move": (style.WINNING_MOVE, 2.2),
}
_AGAIN = 0, (2, 1)
_REPEATED: dict[str, Any] = {"fill": False, "ec": style.WIN.ink, "lw": 0.8, "ls": (0, (3, 2))}


class _Label(Text):
    """Text that keeps to the size of its box when the axes are resized or zoomed."""

    points = float(_FONT)

    def draw(self, renderer: RendererBase) -> None:
        (left, _), (right, _) = self.get_transform().transform([(0, 0), (self.points, 0)])
        self.get_fontproperties().set_size(max(1, (right - left) / renderer.points_to_pixels(1)))
        super().draw(renderer)


def tree(
    solver: Solver, position: Position, depth: int | None, ax: Axes | None, winning_only: bool
) -> Axes:
    if depth is not None and not isinstance(depth, Integral):
        raise TypeError(f"depth must be an integer or None, not {brief(depth)}")
    if depth is not None and depth < 0:
        raise ValueError(f"depth must not be negative, but is {brief(depth)}")
    if ax is not None and not isinstance(ax, Axes):
        raise TypeError(f"ax must be one matplotlib Axes, not {type(ax).__name__}")
    nodes = unfold(solver, position, depth, winning_only)
    boards = {node: board_label(solver, node.position) for node in nodes}
    font = FontProperties(family=["monospace"] if any(boards.values()) else None, size=_FONT)
    labels = {node: _marked(boards[node] or label(node.position), node) for node in nodes}
    sizes = {node: _node_size(node, words, font) for node, words in labels.items()}
    layout = _best_layout(nodes, sizes, _PAGE if ax is None else style.size_in_points(ax))
    width, height = layout.width + 2 * _MARGIN, layout.height + 2 * _MARGIN
    if ax is None:
        ax = style.new_axes(max(width + 10, 400) / 72, (height + 80) / 72)

    is_scoring = solver.rule.options.scoring
    handles = _draw_nodes(ax, layout, labels, sizes, font, _SCORED if is_scoring else _KINDS)
    handles += _draw_moves(ax, layout, sizes, is_scoring)
    style.legend(ax, handles, drop=4)
    # A unit is a point, or less where the tree would not fit: it never grows to fill the axes.
    room = style.size_in_points(ax)
    if _FONT * min(room[0] / width, room[1] / height) < _LEGIBLE:
        needed = f"{width / 72:.0f} by {height / 72:.0f} inches"
        warn(f"this tree needs {needed} to be read: leave out ax=, or give depth=")
    width, height = max(width, room[0]), max(height, 0.8 * room[1])
    ax.set_xlim((layout.width - width) / 2, (layout.width + width) / 2)
    ax.set_ylim(height - _MARGIN, -_MARGIN)
    ax.set_aspect("equal")
    ax.set_axis_off()
    title = game_name(solver)
    if winning_only:
        winner = "first" if nodes[0].outcome == Outcome.WIN else "second"
        title += f": how the {winner} player wins"
    ax.set_title(style.literal(title))
    return ax


def _marked(words: str, node: Node) -> str:
    if node.cut:
        words += "\n…" if "\n" in words else "  …"
    return words if node.score is None else f"{words}\nscore {signed(node.score)}"


def _node_size(node: Node, words: str, font: FontProperties) -> Pair:
    width, height = _box_size(words, font)
    if tab := move_label(node.move, _LONGEST_NAME):
        return max(width, _TAB_SCALE * _box_size(tab, font)[0] + 2), height + _TAB
    return width, height


def _box_size(words: str, font: FontProperties) -> Pair:
    lines = words.split("\n")
    width = max(text_to_path.get_text_width_height_descent(s, font, False)[0] for s in lines)
    return max(1.06 * width + 11, _HEIGHT), _HEIGHT + _LINE * (len(lines) - 1)


def _best_layout(nodes: list[Node], sizes: dict[Node, Pair], room: Pair) -> Layout:
    """Root on top, unless the tree would need less shrinking on its side."""

    def shrinkage(layout: Layout) -> float:
        return max(1, layout.width / room[0], layout.height / room[1])

    return min((lay_out(nodes, sizes, sideways) for sideways in (False, True)), key=shrinkage)


def _draw_nodes(
    ax: Axes,
    layout: Layout,
    labels: dict[Node, str],
    sizes: dict[Node, Pair],
    font: FontProperties,
    kinds: dict[Outcome | None, style.Kind],
) -> list[Artist]:
    """Returns the legend's entries."""

    def write(x: float, y: float, words: str, ink: str) -> _Label:
        text = _Label(x, y, words, color=ink, fontproperties=font, parse_math=False, usetex=False)
        middle = "center" if "\n" in words else "center_baseline"
        text.set(ha="center", va=middle, clip_on=True, in_layout=False)
        ax.add_artist(text)
        return text

    for node, (x, y) in layout.centres.items():
        kind, (width, height) = kinds[node.outcome], sizes[node]
        box = (x - width / 2, y - height / 2), width, height
        if node.repeated:
            ax.add_artist(FancyBboxPatch(*box, "round,pad=2,rounding_size=7", **_REPEATED))
        if tab := move_label(node.move, _LONGEST_NAME):
            ax.add_artist(FancyBboxPatch(*box, "round,pad=0,rounding_size=5", fc=_TAB_COLOUR, lw=0))
            write(x, y - (height - _TAB) / 2, tab, style.WIN.ink).points = _TAB_SCALE * _FONT
            box, y = ((x - width / 2, y - height / 2 + _TAB), width, height - _TAB), y + _TAB / 2
        ax.add_artist(FancyBboxPatch(*box, "round,pad=0,rounding_size=5", fc=kind.colour, lw=0))
        write(x, y, labels[node], kind.ink)
    outcomes = {node.outcome for node in labels}
    handles = [style.swatch(ax, kind) for outcome, kind in kinds.items() if outcome in outcomes]
    if any(node.repeated for node in labels):
        handles.append(Patch(label="shown elsewhere", **_REPEATED))
    if any(node.cut for node in labels):
        dots = Line2D([], [], ls="none", marker=r"$\ldots$", ms=9, mew=0, color=style.WIN.ink)
        dots.set_label("play goes on")
        handles.append(dots)
    return handles


def _draw_moves(
    ax: Axes, layout: Layout, sizes: dict[Node, Pair], is_scoring: bool
) -> list[Artist]:
    """Returns the legend's entries."""

    def port(node: Node, side: int) -> Pair:
        (x, y), (width, height) = layout.centres[node], sizes[node]
        return (x + side * width / 2, y) if layout.sideways else (x, y + side * height / 2)

    # On its side, a short label's moves first run clear of the longer labels in its column.
    clear: dict[int, float] = {}
    for node in layout.centres:
        clear[node.depth] = max(clear.get(node.depth, 0), port(node, 1)[0])
    lines: dict[tuple[str, bool], list[list[Pair]]] = defaultdict(list)
    for node in layout.centres:
        start = port(node, 1)
        bend = [(clear[node.depth], start[1])] if layout.sideways else []
        for child in node.children:
            words = _scored_verdict(node, child) if is_scoring else _verdict(node, child)
            lines[words, child.move.again].append([start, *bend, port(child, -1)])
    handles: list[Artist] = []
    for words, (colour, width) in _MOVES.items():
        look: dict[str, Any] = {"color": colour, "lw": width, "zorder": 0.5}
        if again := lines.get((words, True)):
            ax.add_collection(LineCollection(again, linestyle=_AGAIN, **look), autolim=False)
        if again or (words, False) in lines:
            moves = LineCollection(lines[words, False], label=words, **look)
            handles.insert(0, ax.add_collection(moves, autolim=False))
    if any(again for _, again in lines):
        handles.append(Line2D([], [], ls=_AGAIN, color=style.WIN.ink, label="moves again"))
    return handles


def _verdict(node: Node, child: Node) -> str:
    if child.outcome == (Outcome.WIN if child.move.again else Outcome.LOSS):
        return "winning move"
    if node.outcome == child.outcome == Outcome.DRAW:
        return "drawing move"
    return "other move"


def _scored_verdict(node: Node, child: Node) -> str:
    is_best = child.score is not None and after(child.move, child.score) == node.score
    return "best move" if is_best else "other move"
