"""Who wins a two-player game: from rules to table, picture and proof.

>>> from winlose.games import euclid
>>> euclid.wins(25, 7)
True
"""

from . import _core, games, strategies
from ._game import Game, game
from ._laws.guess.law import Guess
from ._model.each import Each
from ._model.errors import LimitError, Undecided
from ._model.move import Move
from ._model.outcome import DRAW, LOSS, WIN, Outcome
from ._model.period import Period
from ._model.primes import is_prime
from ._model.sum import Sum
from ._model.verdict import Verdict

__version__: str = _core.VERSION
__all__ = [
    "DRAW",
    "LOSS",
    "WIN",
    "Each",
    "Game",
    "Guess",
    "LimitError",
    "Move",
    "Outcome",
    "Period",
    "Sum",
    "Undecided",
    "Verdict",
    "game",
    "games",
    "is_prime",
    "strategies",
]


def load_ipython_extension(shell: object) -> None:
    """Adds `%%game`, `%solve` and `%play`. IPython calls it on `%load_ext winlose`."""
    from ._magics.extension import load

    load(shell)


def unload_ipython_extension(shell: object) -> None:
    """Takes the magics away. IPython calls it on `%unload_ext winlose`."""
    from ._magics.extension import unload

    unload(shell)
