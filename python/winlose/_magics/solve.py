"""What `%solve` answers."""

import contextlib
from typing import Any

from winlose._ask.solver import solver_of
from winlose._display import line_in
from winlose._game import Game
from winlose._model import markup
from winlose._model.cells import is_axis
from winlose._model.deadline import Deadline
from winlose._model.each import Each
from winlose._model.errors import LimitError, Undecided
from winlose._model.outcome import DRAW, LOSS, WIN
from winlose._model.question import WINS, Question, question_named
from winlose._model.text import brief, line_of_play

from .output import abridge, picture, show

_MOST_PRINTED = 12
_SECONDS_FOR_LINE = 1.0
_RESULTS = {
    WIN: "the player to move wins",
    LOSS: "the player to move loses",
    DRAW: "best play draws",
}
_HOW = {WIN: ", by moving to {}", LOSS: ", whatever they do", DRAW: ", by moving to {}"}


def solve(shell: Any, game: Game, coords: tuple[object, ...], of: str) -> Any:
    question = question_named(of)
    seen = solver_of(game).positions.as_axes_see(coords)
    if any(is_axis(value) or isinstance(value, Each) for value in seen):
        return _table(shell, game, coords, question)
    if question is not WINS:
        return getattr(game, of)(*coords)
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
    position = solver_of(game).positions.one(coords, "%solve")
    outcome = game.outcome(*coords)
    how, line = "", line_in(solver_of(game), [position])
    # Who wins may be known at once where the moves are out of reach.
    with contextlib.suppress(LimitError, Undecided):
        move = game.best_move(*coords)
        if next(game.moves(*coords), line) is line:
            how = ": the game is over"
        else:
            how = _HOW[outcome].format(brief(move))
            line.append(move)
    heading = "It may begin:"
    deadline = Deadline(_SECONDS_FOR_LINE)
    with contextlib.suppress(LimitError, Undecided, TimeoutError), deadline.enforced():
        line, heading = line_in(solver_of(game), game.line(*coords)), "A well-played game:"
    text = f"At {brief(position)} {_RESULTS[outcome]}{how}."
    html = markup.words(text, "font-weight:bold")
    if len(line) > 1:
        text += f"\n{heading} {line_of_play(line)}"
        html += markup.words(heading, markup.FAINT) + (line._repr_html_() or "")
    show({"text/plain": text, "text/html": markup.block(html)})
