"""From the page's commands to a match, and from the match to what the page shows.

The page names a move by its place on offer, and positions reach it as text, never as numbers.
"""

from __future__ import annotations

from typing import Any

from winlose._ask.solver import Solver
from winlose._display.builtin import BuiltinBoard
from winlose._display.labels import game_name, label
from winlose._model.deadline import Deadline
from winlose._model.position import Position
from winlose._model.sum import Sum

from .chocolate import Chocolate
from .euclid import Euclid
from .match import SECONDS_TO_READ, Match, index_of
from .opponent import Advice, explain
from .peas import Peas
from .scene import Scene
from .typed import Refused

PAGE = 200
_SCENES: dict[str, type[Scene[Any]]] = {"euclid": Euclid, "peas": Peas, "chocolate": Chocolate}
_HINTS = {
    "wins": "this move wins",
    "draws": "nothing wins, but this move keeps the draw",
    "loses": "every move loses against best play, so this one is as good as any",
    "unknown": "this move is a guess",
}


class Controller:
    def __init__(self, solver: Solver, start: Position) -> None:
        self.match = Match(solver, start)
        self._scene = _scene_for(solver, start)(self.match)
        self._marking = False
        self._hint: Advice | None = None
        #: Counts the views, so that a late or repeated click cannot land on another position.
        self._stamp = 0
        self._turn_over()
        self._render()

    def handle(self, command: dict[str, Any]) -> None:
        """Carries out a command, and renews `view`."""
        match = self.match
        fresh = command.get("stamp") in range(self._offered_at, self._stamp + 1) and match.is_on
        may_move = fresh and match.users_turn
        self._refusal = ""
        try:
            match command:
                case {"do": "move", "index": int(i)} if may_move and 0 <= i < len(self._offered):
                    self._play(self._offered[i])
                case {"do": "type", "text": str(text)} if may_move:
                    self._play(self._scene.read(text.strip()))
                case {"do": "reply"} if fresh and not match.users_turn:
                    advice = match.advice()
                    self._play(advice.move)
                    if advice.doubt and advice.mark != "wins":
                        self._doubt = f"The solver had to guess: {advice.doubt}."
                case {"do": "hint"} if match.is_on and match.users_turn:
                    self._hint = match.advice()
                case {"do": "page", "by": 1 | -1 as by}:
                    match.moves.read_to(self._first + 2 * PAGE + 1)
                    if 0 <= self._first + by * PAGE < len(match.moves.read):
                        self._open_page(self._first + by * PAGE)
                case {"do": "marks"}:
                    self._marking = not self._marking
                case {"do": "undo"}:
                    match.undo()
                    self._turn_over()
                case {"do": "restart"}:
                    match.restart(bool(command.get("userStarts", match.user_starts)))
                    self._turn_over()
                case _:
                    return
        except Refused as refusal:
            self._refusal = str(refusal)
        except (Exception, KeyboardInterrupt) as error:
            self._refusal = f"That failed: {explain(error)}."
        self._render()

    def summary(self) -> str:
        match = self.match
        status = self.view["status"]
        return f"Playing {game_name(match.solver)} at {label(match.position)}. {status}"

    def _play(self, move: Position) -> None:
        self.match.play(move)
        self._turn_over()

    def _turn_over(self) -> None:
        self._open_page(0)
        self._hint = None
        self._doubt = self._refusal = ""

    def _open_page(self, first: int) -> None:
        self._first = first
        self._offered_at = self._stamp + 1

    def _render(self) -> None:
        match, moves = self.match, self.match.moves
        moves.read_to(self._first + PAGE + 1)
        choosing = match.is_on and match.users_turn
        self._offered = moves.read[self._first : self._first + PAGE] if choosing else []
        last = self._first + len(self._offered)
        notes = [self._refusal, self._doubt]
        hint = self._show_hint(notes)
        marks: list[Any] = [None] * len(self._offered)
        if self._marking:
            marks, doubt = match.opponent.marks(self._offered)
            notes.append(doubt and f"Some moves are unknown: {doubt}.")
        try:
            with Deadline(SECONDS_TO_READ).enforced():
                board = self._scene.board(self._offered)
        except Exception as error:
            board = ""
            notes.append(f"{label(match.position)} cannot be drawn: {explain(error)}.")
        if match.is_on and index_of(match.solver, match.position, match.line[-3::-2]) is not None:
            notes.append("This position has come up before. Endless play is a draw.")
        state, status = self._status()
        total = f"{len(moves.read):,}" + "+" * (not moves.complete)
        self._stamp += 1
        self.view: dict[str, Any] = {
            "stamp": self._stamp,
            "title": game_name(match.solver),
            "state": state,
            "status": status,
            "story": self._story(),
            "notes": [note for note in notes if note],
            "board": board,
            "moves": [
                {"name": self._scene.name(match.position, move), "mark": mark}
                for move, mark in zip(self._offered, marks, strict=True)
            ],
            "hint": hint,
            "pages": {
                "text": f"{self._first + 1:,}–{last:,} of {total}",
                "previous": choosing and self._first > 0,
                "next": choosing and last < len(moves.read),
            },
            "prompt": self._scene.prompt,
            "placeholder": self._scene.placeholder,
            "marking": self._marking,
            "userStarts": match.user_starts,
            "canUndo": match.can_undo,
        }

    def _show_hint(self, notes: list[str]) -> int | None:
        """Its place on offer. A move from another page joins this one."""
        if self._hint is None or not self._offered:
            return None
        move, mark, doubt = self._hint
        if (index := index_of(self.match.solver, move, self._offered)) is None:
            index = len(self._offered)
            self._offered.append(move)
        name = " ".join(self._scene.name(self.match.position, move).split())
        why = f", since {doubt}" if doubt and mark == "unknown" else ""
        words = _HINTS["unknown" if doubt and mark != "wins" else mark]
        notes.append(f"Hint: {name}. {words.capitalize()}{why}.")
        return index

    def _story(self) -> str:
        """The last two moves."""
        match, line = self.match, self.match.line
        return " ".join(
            f"{'You' if match.user_moves_at(ply) else 'The solver'} "
            f"{self._scene.deed(line[ply], line[ply + 1])}."
            for ply in range(max(len(line) - 3, 0), len(line) - 1)
        )

    def _status(self) -> tuple[str, str]:
        match = self.match
        if match.moves.fault:
            return "broken", f"The rule failed: {match.moves.fault}."
        if match.is_on:
            return ("user", "Your move.") if match.users_turn else ("solver", "The solver's move…")
        try:
            outcome = match.opponent.outcome(match.position)
        except Exception as error:
            return "broken", f"There is no move, and no result: {explain(error)}."
        if outcome is None:
            return "drawn", "Play stops here, undecided: the position is beyond the bound."
        if outcome == 0:
            return "drawn", "The game is drawn."
        why = ""
        if outcome == -1:
            why = f" {'You have' if match.users_turn else 'The solver has'} no move left."
        elif match.solver.rule.options.misere:
            why = " In misère play, whoever moves last loses."
        if (outcome == 1) == match.users_turn:
            return "won", "You win!" + why
        return "lost", "The solver wins." + why


def _scene_for(solver: Solver, start: Position) -> type[Scene[Any]]:
    rule = solver.rule
    has_own_board = rule.declared.core and rule.options.board == BuiltinBoard(rule.name)
    return _SCENES.get(rule.name, Scene) if has_own_board and not isinstance(start, Sum) else Scene
