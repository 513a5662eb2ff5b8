"""The magics as IPython sees them: their help, registration and completion."""

import contextlib
import traceback
from collections.abc import Iterator
from typing import Any

from IPython.core.error import TryNext, UsageError
from IPython.core.magic import no_var_expand

from winlose._model.errors import LimitError, Undecided

from .arguments import read_question
from .definition import define
from .names import game_names
from .output import after_the_cell
from .preview import preview
from .solve import solve
from .words import is_silenced

_KINDS = {"game": "cell", "solve": "line", "play": "line"}
_COMPLETED = ("%solve", "%play")


@contextlib.contextmanager
def _usage_errors() -> Iterator[None]:
    """A mistake in the question takes one line. One in a user's function keeps its traceback."""
    try:
        yield
    except Exception as error:
        if any(note.startswith("winlose: raised by") for note in getattr(error, "__notes__", ())):
            _skip_to_users_code(error)
        elif isinstance(error, TypeError | ValueError | LimitError | Undecided):
            raise UsageError(" ".join(str(error).split())) from None
        raise


def _skip_to_users_code(error: Exception) -> None:
    """Marks the solver's frames as those that IPython leaves out of a traceback."""
    for frame, _ in traceback.walk_tb(error.__traceback__):
        if frame.f_globals.get("__name__", "").startswith("winlose."):
            frame.f_locals["__tracebackhide__"] = True


class _Magics:
    def __init__(self, shell: Any) -> None:
        self._shell = shell

    # IPython would otherwise expand the braces in `subtraction({1, 3, 4})`.
    @no_var_expand
    def game(self, line: str, cell: str) -> None:
        """Defines a game, and shows a small table and its law.

            %%game take(n) misere=True
            for k in (1, 2, 3):
                if k <= n:
                    yield n - k

        The cell is the body of the rule, in which wl, WIN, LOSS, DRAW, Sum and Move need no
        import. Options of `winlose.game` may follow the coordinates.
        """
        try:
            with _usage_errors():
                game = define(self._shell, line, cell)
        except SyntaxError as error:
            raise error.with_traceback(None) from None
        preview(self._shell, game)

    @no_var_expand
    def solve(self, line: str) -> Any:
        """Says who wins a position and how, or draws a table and returns its matrix.

            %solve euclid 25 7
            %solve euclid 1..40 1..40
            %solve octal("0.77") 0..10^3 of=grundy

        A range includes both its ends. A game with scoring=True is asked for its score.
        """
        with _usage_errors():
            game, coords, keywords = read_question("%solve", line, self._shell.user_ns)
            of = keywords.pop("of", None)
            if keywords:
                raise UsageError(f"%solve takes of=, but not {min(keywords)}=; give values alone")
            answer = solve(self._shell, game, coords, of)
        return None if is_silenced(line) else answer

    @no_var_expand
    def play(self, line: str) -> Any:
        """Starts a game against the solver.

        %play euclid 25 7
        """
        with _usage_errors():
            game, coords, keywords = read_question("%play", line, self._shell.user_ns)
            if keywords:
                raise UsageError(f"%play takes values alone, not {min(keywords)}=")
            widget = game.play(*coords)
        # It is shown now, since only a cell's last line shows by itself.
        widget._to_run = "%load_ext winlose, any cell that defines the game,"
        widget._ipython_display_()
        widget._is_shown = True
        after_the_cell(self._shell, lambda: setattr(widget, "_is_shown", False))
        return widget


def _complete(shell: Any, event: Any) -> list[str]:
    before = event.text_until_cursor.removesuffix(event.symbol)
    if len(before.split()) != 1:
        raise TryNext
    return game_names(shell.user_ns)


def load(shell: Any) -> None:
    unload(shell)
    for name, kind in _KINDS.items():
        shell.magics_manager.magics[kind][name] = getattr(_Magics(shell), name)
    for command in _COMPLETED:
        shell.set_hook("complete_command", _complete, str_key=command)


def unload(shell: Any) -> None:
    for name, kind in _KINDS.items():
        shell.magics_manager.magics[kind].pop(name, None)
    for command in _COMPLETED:
        shell.strdispatchers["complete_command"].strs.pop(command, None)
