"""What `%solve` answers."""

import contextlib
from typing import Any

from winlose._ask.solver import solver_of
from winlose._display import line_in
from winlose._display.labels import compact, move_name
from winlose._game import Game
from winlose._model import markup
from winlose._model.cells import is_axis
from winlose._model.deadline import Deadline
from winlose._model.each import Each
from winlose._model.errors import LimitError, Undecided
from winlose._model.line import Line, extend
from winlose._model.move import Move
from winlose._model.outcome import DRAW, LOSS, WIN
from winlose._model.question import SCORE, WINS, Question, question_named
from winlose._model.text import brief, line_of_play

from .output import abridge, picture, show

_MOST_PRINTED = 12
_SECONDS_FOR_LINE = 1.0
_RESULTS = {
    WIN: "the player to move wins",
    LOSS: "the player to move loses",
    DRAW: "best play draws",
}


def solve(shell: Any, game: Game, coords: tuple[object, ...], of: str | None) -> Any:
    usual = SCORE if solver_of(game).rule.options.scoring else WINS
    question = usual if of is None else question_named(of)
    seen = solver_of(game).positions.as_axes_see(coords)
    if any(is_axis(value) or isinstance(value, Each) for value in seen):
        return _table(shell, game, coords, question)
    if question is not usual or (usual is SCORE and of):
        return getattr(game, question.name)(*coords)
    _position(game, coords)
    return None


def _table(shell: Any, game: Game, coords: tuple[object, ...], of: Question) -> Any:
    matrix = getattr(game, of.name)(*coords, masked=True)
    if not matrix.mask.any():
        matrix = matrix.data
    if matrix.size and matrix.ndim in (1, 2):
        show(*picture(shell, solver_of(game), coords, of))
        if matrix.size > _MOST_PRINTED and any(isinstance(value, range) for value in coords):
            abridge(shell, matrix)
    return matrix


def _position(game: Game, coords: tuple[object, ...]) -> None:
    solver = solver_of(game)
    position, is_scoring = solver.positions.one(coords, "%solve"), solver.rule.options.scoring
    value = game.score(*coords) if is_scoring else game.outcome(*coords)
    how, line = "", line_in(solver, Line([position]))
    # Who wins may be known at once where the moves are out of reach.
    with contextlib.suppress(LimitError, Undecided), solver.player() as player:
        if (move := player.best_move(position, named=True)) is None:
            how = ": the game is over"
        else:
            how = ", whatever they do" if value is LOSS else _by(move, value >= 0)
            extend(line, move)
    heading, totals = "It may begin:", ""
    deadline = Deadline(_SECONDS_FOR_LINE)
    with contextlib.suppress(LimitError, Undecided, TimeoutError), deadline.enforced():
        line, heading = game.line(*coords), "A well-played game:"
        if is_scoring:
            totals = "\nThe first player collects {} and the second {}."
    text = f"At {compact(position)} {_margin(value) if is_scoring else _RESULTS[value]}{how}."
    html = markup.words(text, "font-weight:bold")
    if len(line) > 1:
        text += f"\n{heading} {line_of_play(line)}{totals.format(*map(brief, line.totals))}"
        html += markup.words(heading, markup.FAINT) + (line._repr_html_() or "")
    show({"text/plain": text, "text/html": markup.block(html)})


def _margin(score: int) -> str:
    return (
        f"{_RESULTS[WIN if score > 0 else LOSS]} by {brief(abs(score))}"
        if score
        else _RESULTS[DRAW]
    )


def _by(move: Move, is_good: bool) -> str:
    name = f" ({move_name(move)})" if move.name is not None else ""
    how = "by" if is_good else "at best, by"
    again = " and moving again" * move.again
    return f"{',' * is_good} {how} moving to {compact(move.position)}{name}{again}"
