"""How a game is drawn, worded and typed: what all scenes share."""

from collections.abc import Sequence
from html import escape
from typing import Any, Generic

from winlose._display import svg
from winlose._display.labels import board_label, effects, label, move_label, move_name
from winlose._model.move import Move
from winlose._model.position import Position
from winlose._model.sum import Sum

from . import typed
from .match import Match, P
from .typed import Refused

#: Moves whose words are compared with what was typed.
_NAMED = 2000


class Scene(Generic[P]):
    """In a board, `data-move="i"` marks what is clicked for the i-th move on offer, and
    `data-lit="i j"` what lights up while one of the moves i to j is previewed."""

    prompt: str
    placeholder: str

    def __init__(self, match: Match[P]) -> None:
        self.match = match
        #: For clicks.js, the ways to click for the moves of the last board.
        self.ways: list[dict[str, Any]] = []

    def board(self, offered: Sequence[P]) -> str:
        """Markup for the page."""
        raise NotImplementedError

    def clickable(self) -> list[Move]:
        """The moves that the board offers, whichever page of them is listed."""
        return []

    def button(self, move: Move) -> str:
        """By the rule's name for the move, or else by the scene's."""
        if move.name is not None:
            return move_label(move)
        name, more = self.name(self.match.position, move.position), effects(move)
        gap = "\n" if "\n" in name else " "
        return f"{name}{gap}({more})" if more else name

    def told(self, position: P, move: Move) -> str:
        """The move in a sentence, after "You" or "The solver"."""
        deed = (
            self.deed(position, move.position) if move.name is None else f"played {move_name(move)}"
        )
        return f"{deed} ({effects(move)})" if effects(move) else deed

    def typed_move(self, text: str) -> Move:
        """The legal move that was typed, by its name or otherwise, or `Refused`."""
        moves = self.match.moves
        names = [
            (self.name(self.match.position, m.position) if m.name is None else move_name(m, 999), m)
            for m in moves.read[: _NAMED if moves.read[0].name is None else None]
        ]
        for spelt in (str, str.casefold):
            named = (m for name, m in names if spelt(name) == spelt(" ".join(text.split())))
            if move := next(named, None):
                return move
        read = self.read(text)
        return read if isinstance(read, Move) else Move(read)

    def name(self, position: P, move: P) -> str:
        """For a move that has none of its own."""
        return board_label(self.match.solver, move) or label(move)

    def deed(self, position: P, move: P) -> str:
        """For a move that has no name."""
        return f"moved to {label(move)}"

    def read(self, text: str) -> Position:
        """The position that was typed, or the `Move` to it."""
        match = self.match
        # A sum is shown as "1 + 2", which is no arithmetic.
        for move in match.moves.read:
            to = move.position
            if isinstance(to, Sum) and label(to).replace(" ", "") == text.replace(" ", ""):
                return move
        wanted: Position = typed.value(text)
        if found := match.moves.find(wanted):
            if len({(move.score, move.again) for move in found}) > 1:
                raise Refused(f"Several moves lead to {label(wanted)}, so choose one of them.")
            return found[0]
        if match.moves.complete:
            raise Refused(f"No move leads to {label(wanted)}.")
        if winning := match.opponent.winning_move(match.position, wanted):
            return winning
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


def html(tag: str, names: str, body: str = "", **attributes: str | int) -> str:
    """`body` is markup. Unlike SVG, HTML needs the closing tag of an empty element."""
    pairs = {"class": names, **attributes}.items()
    written = "".join(f' {name.replace("_", "-")}="{escape(str(x))}"' for name, x in pairs)
    return f"<{tag}{written}>{body}</{tag}>"


def classed(tag: str, names: str, body: str = "", **attributes: str | float) -> str:
    return svg.element(tag, body, **{"class": names}, **attributes)
