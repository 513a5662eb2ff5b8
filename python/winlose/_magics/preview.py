"""The first look at a new game: a small table and its law, if they come quickly."""

import contextlib
import io
import re
import traceback
import warnings
from collections.abc import Iterator
from typing import Any

from winlose._ask.solver import solver_of
from winlose._game import Game
from winlose._model.deadline import Deadline
from winlose._model.errors import LimitError
from winlose._model.question import OUTCOME, SCORE, WINS

from .output import picture, say, show, warn

_SECONDS = 1.0
_MEMORY = 256 * 10**6
#: For one and two axes: a table that any game should manage, then one that shows a pattern.
_SIDES = {1: (10, 20, 60), 2: (5, 12, 30)}


def preview(shell: Any, game: Game) -> None:
    # A copy, so that what a runaway rule fills is freed.
    memory = min(solver_of(game).rule.options.memory or _MEMORY, _MEMORY)
    trial = game.using(progress=False, memory=memory)
    try:
        coords = _small_table(trial)
    except Exception as error:
        if _wants_other_positions(game, error):
            say(
                f"{game.name} is defined. It has no picture, as it does not take small numbers "
                f"({error}). It needs a position, so give one: %solve {game.name} ..."
            )
        else:
            warn(f"{game.name} is defined, but has no picture.", _excuse(game, error))
        return
    is_scoring = solver_of(game).rule.options.scoring
    with contextlib.redirect_stdout(io.StringIO()):
        bundle = picture(shell, solver_of(trial), coords, SCORE if is_scoring else WINS)
    show(*bundle)
    law = None
    with contextlib.suppress(Exception), _briefly(3 * _SECONDS):
        # A law of `wins` would call a draw a loss.
        law = trial.guess(*coords, of="score" if is_scoring else "outcome", timeout=1.5 * _SECONDS)
    if law is None:
        say(f"No law came quickly; try {game.name}.guess(...).")
    else:
        key = "" if law._answers or is_scoring else " Here 1 is a win, 0 a draw and −1 a loss."
        say(law._sentence() + key)


@contextlib.contextmanager
def _briefly(seconds: float) -> Iterator[None]:
    """A rule that prints would do so for every position, and advice on speed can wait."""
    quiet = warnings.catch_warnings(action="ignore")
    with quiet, contextlib.redirect_stdout(io.StringIO()), Deadline(seconds).enforced():
        yield


def _small_table(game: Game) -> tuple[object, ...]:
    try:
        return _largest_table(game, 0)
    except Exception as error:
        # Many rules have no meaning for an empty heap.
        with contextlib.suppress(Exception):
            return _largest_table(game, 1)
        raise error


def _largest_table(game: Game, low: int) -> tuple[object, ...]:
    signature = solver_of(game).positions.signature
    number = max(signature.required, 1) if signature.rest is None else max(len(signature.names), 2)
    axes = min(number, 2)
    solved: tuple[object, ...] = ()
    for side in _SIDES[axes]:
        coords = (range(low, side + 1),) * axes + (1,) * (number - axes)
        try:
            with _briefly(_SECONDS):
                solver_of(game).table(
                    SCORE if solver_of(game).rule.options.scoring else OUTCOME, coords
                )
        except (TimeoutError, LimitError):
            if solved:
                break
            raise
        solved = coords
    return solved


def _wants_other_positions(game: Game, error: Exception) -> bool:
    """Whether the rule may be sound, and has only used a number as a string, a tuple or a board."""
    options, hints = solver_of(game).rule.options, getattr(error, "__notes__", [""])[1:]
    if not isinstance(error, TypeError | AttributeError):
        return False
    is_number = re.search(
        r"^'int' object|of type 'int'|: '(int|\w*set)' and '(int|\w*set)'", str(error)
    )
    return bool(options.key and not options.start) or bool(
        is_number and not hints and "callable" not in str(error)
    )


def _excuse(game: Game, error: Exception) -> str:
    if isinstance(error, TimeoutError | LimitError):
        return (
            "Small positions were not solved in a moment. If play should end, check the rule's "
            "conditions; if not, add bound=lambda ...: ... after the coordinates."
        )
    fault = f"{type(error).__name__}: {error}"
    cell = solver_of(game).rule.function.__code__.co_filename
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == cell]
    if not frames:
        return f"Small whole numbers give {fault}"
    note, *hints = getattr(error, "__notes__", [""])
    where = note.partition(" at the position ")[2]
    lines = [
        f"{f'At the position {where}' if where else 'For small whole numbers'}, "
        f"line {frames[-1].lineno} raises {fault}",
        f"    {frames[-1].line}",
        *hints,
    ]
    return "\n".join(lines)
