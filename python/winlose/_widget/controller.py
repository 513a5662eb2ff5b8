"""From the page's commands to a match, and from the match to what the page shows.

The page names a move by its place on offer, and positions reach it as text, never as numbers.
"""

from __future__ import annotations

import contextlib
from typing import Any

from winlose._ask.solver import Solver
from winlose._display.builtin import BuiltinBoard
from winlose._display.labels import game_name, label
from winlose._model.deadline import Deadline
from winlose._model.move import Move
from winlose._model.position import Position
from winlose._model.sum import Sum
from winlose._model.text import brief

from . import ending
from .chocolate import Chocolate
from .euclid import Euclid
from .match import SECONDS_TO_READ, Match, index_of
from .opponent import Advice, explain, mark_of
from .peas import Peas
from .picture import Picture
from .scene import Scene
from .typed import Refused

PAGE = 200
#: The most moves that the story tells of.
_TOLD = 8
_SCENES: dict[str, type[Scene[Any]]] = {"euclid": Euclid, "peas": Peas, "chocolate": Chocolate}
_HINTS = {
    "wins": "this move wins",
    "draws": "nothing wins, but this move keeps the draw",
    "loses": "every move loses against best play, so this one is as good as any",
    "unknown": "this move is a guess",
}


class Controller:
    def __init__(self, solver: Solver, start: Position, stamp: int = 0) -> None:
        self.match = Match(solver, start)
        self._rules = ending.rules(solver)
        self._scene = _scene_for(solver, start)(self.match)
        self._marking = False
        self._hint: Advice | None = None
        #: Counts the views, so that a late or repeated click cannot land on another position.
        self._stamp = stamp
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
                    self._play(self._scene.typed_move(text.strip()))
                case {"do": "reply"} if fresh and not match.users_turn:
                    advice = match.advice()
                    self._play(advice.move)
                    if self._is_guess(advice):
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
        status = " ".join(filter(None, [self.view["score"], self.view["status"]]))
        return f"Playing {game_name(match.solver)} at {label(match.position)}. {status}"

    @property
    def _is_scoring(self) -> bool:
        return self.match.solver.rule.options.scoring

    def _is_guess(self, advice: Advice) -> bool:
        return bool(advice.doubt) and (self._is_scoring or advice.result != 1)

    def _play(self, move: Move) -> None:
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
        notes, listed = [self._refusal, self._doubt], set(map(id, self._offered))
        with contextlib.suppress(ValueError):
            others = self._scene.clickable() if choosing else []
            self._offered += [move for move in others if id(move) not in listed]
        hint = self._show_hint(notes)
        offers: list[dict[str, Any]] = [
            {"name": self._scene.button(move), "mark": None} for move in self._offered
        ]
        if self._marking:
            results, doubt = match.opponent.results(self._offered, match.lead)
            for offer, result in zip(offers, results, strict=True):
                offer["mark"] = mark_of(result)
                if self._is_scoring and result:
                    offer["by"] = brief(abs(result))
            notes.append(doubt and f"Some moves are unknown: {doubt}.")
        try:
            with Deadline(SECONDS_TO_READ).enforced():
                board = self._scene.board([move.position for move in self._offered])
        except Exception as error:
            board = ""
            notes.append(f"{label(match.position)} cannot be drawn: {explain(error)}.")
        if match.is_on and not self._is_scoring and match.is_repeating:
            notes.append("This position has come up before. Endless play is a draw.")
        state, status, self.totals = self._status()
        total = f"{len(moves.read):,}" + "+" * (not moves.complete)
        self._stamp += 1
        self.view: dict[str, Any] = {
            "stamp": self._stamp,
            "title": game_name(match.solver),
            "state": state,
            "status": status,
            "score": _score(*self.totals) if self._is_scoring else "",
            "story": self._story(),
            "notes": [note for note in notes if note],
            "board": board,
            "rules": self._rules["text"],
            "source": self._rules["source"],
            "ways": self._scene.ways,
            "moves": offers,
            "listed": len(listed),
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
        move, result, doubt = self._hint
        if (index := index_of(self.match.solver, move, self._offered)) is None:
            index = len(self._offered)
            self._offered.append(move)
        name = " ".join(self._scene.button(self._offered[index]).split())
        why = f", since {doubt}" if doubt and result is None else ""
        if self._is_guess(self._hint):
            words = _HINTS["unknown"]
        elif self._is_scoring:
            end = f"{'win' if result > 0 else 'lose'} by {brief(abs(result))}" if result else "draw"
            words = f"with best play you then {end}"
        else:
            words = _HINTS[mark_of(result)]
        notes.append(f"Hint: {name}. {words.capitalize()}{why}.")
        return index

    def _story(self) -> str:
        """The last two turns, each with its extra moves."""
        match, line = self.match, self.match.line
        starts = [0, *(ply + 1 for ply, move in enumerate(line.moves[:-1]) if not move.again)]
        return " ".join(
            f"{'You' if match.user_moves_at(ply) else 'The solver'} "
            f"{self._scene.told(line[ply], line.moves[ply])}."
            for ply in range(starts[-2:][0], len(line.moves))[-_TOLD:]
        )

    def _status(self) -> tuple[str, str, tuple[int, int]]:
        """The state, its words, and the totals with whatever the end of play has added."""
        match = self.match
        user, solver = totals = match.totals
        if match.moves.fault:
            return "broken", f"The rule failed: {match.moves.fault}.", totals
        if match.is_on:
            again = " again" * any(move.again for move in match.line.moves[-1:])
            if match.users_turn:
                return "user", f"Your move{again}.", totals
            return "solver", f"The solver's move{again}…", totals
        try:
            value = match.opponent.value(match.position)
        except Exception as error:
            return "broken", f"There is no move, and no result: {explain(error)}.", totals
        if value is None:
            return "drawn", "Play stops here, undecided: the position is beyond the bound.", totals
        if not self._is_scoring:
            return *ending.by_outcome(match, value), totals
        user, solver = (user + value, solver) if match.users_turn else (user, solver + value)
        return *ending.by_score(user, solver), (user, solver)


def _score(user: int, solver: int) -> str:
    return f"You have {brief(user)}, the solver {brief(solver)}."


def _scene_for(solver: Solver, start: Position) -> type[Scene[Any]]:
    rule = solver.rule
    has_own_board = rule.declared.core and rule.options.board == BuiltinBoard(rule.name)
    return (
        _SCENES.get(rule.name, Picture) if has_own_board and not isinstance(start, Sum) else Picture
    )
