"""How a game is drawn, worded and typed. This scene serves any game, from its list of moves."""

from collections.abc import Sequence
from typing import Generic

from winlose._display import svg
from winlose._display.board import sealed
from winlose._display.labels import board_label, label
from winlose._model.position import Position
from winlose._model.sum import Sum

from . import typed
from .match import Match, P
from .typed import Refused


class Scene(Generic[P]):
    """In a board, `data-move="i"` marks what is clicked for the i-th move on offer, and
    `data-lit="i j"` what lights up while one of the moves i to j is previewed."""

    prompt = "Choose the next position."
    placeholder = "or type a position"

    def __init__(self, match: Match[P]) -> None:
        self.match = match

    def board(self, offered: Sequence[P]) -> str:
        """Markup for the page. A user's picture goes in as an image, which cannot run script."""
        picture = sealed(self.match.solver, self.match.position)
        return svg.element("img", src=svg.data_url(picture), alt=label(self.match.position))

    def name(self, position: P, move: P) -> str:
        """The move on its button."""
        if isinstance(move, Sum):
            return label(move)
        return board_label(self.match.solver.rule.signature.coordinates(move)) or label(move)

    def deed(self, position: P, move: P) -> str:
        """The move in a sentence, after "You" or "The solver"."""
        return f"moved to {label(move)}"

    def read(self, text: str) -> Position:
        """The legal move that was typed, or `Refused`."""
        match = self.match
        # A sum is shown as "1 + 2", which is no arithmetic.
        for move in match.moves.read:
            if isinstance(move, Sum) and label(move).replace(" ", "") == text.replace(" ", ""):
                return move
        wanted: Position = typed.value(text)
        if (index := match.moves.find(wanted)) is not None:
            return match.moves.read[index]
        if match.moves.complete:
            raise Refused(f"No move leads to {label(wanted)}.")
        if match.opponent.wins_by(match.position, wanted):
            return wanted
        raise Refused(
            f"{label(wanted)} is not among the first {len(match.moves.read):,} moves, "
            "and there are too many to try them all."
        )

    def possible(self, move: P) -> P:
        """A move by the built-in rules, unless the option `valid` drops it."""
        if words := self.match.solver.positions.impossibility(move):
            raise Refused(words + ".")
        return move


def stage(drawing: svg.Drawing, description: str) -> str:
    """An inline picture, which takes its colours from the page."""
    width, height = round(drawing.width + 24), round(drawing.height + 24)
    return svg.element(
        "svg",
        drawing.at(12, 12),
        width=width,
        height=height,
        viewBox=f"0 0 {width} {height}",
        role="img",
        aria_label=description,
    )


def classed(tag: str, names: str, body: str = "", **attributes: str | float) -> str:
    return svg.element(tag, body, **{"class": names}, **attributes)
