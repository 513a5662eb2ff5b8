"""Chomp. Its rules are in the Rust core."""

from functools import partial

from winlose._core import Builtin
from winlose._game import Game
from winlose._methods.builtin import BuiltinRule

from ._olympiad import _draw


def _declare() -> Game:
    def chomp(rows: tuple[int, ...]) -> None:
        """A bar of chocolate, given by the lengths of its rows from the top. Eat a square with all
        below it and to its right. The top left square is poisoned, and is never eaten.

        >>> chomp.winning_moves((5, 5))
        [(5, 4)]
        """

    search = (
        "a hashed depth-first search in which a bar is one word, the path along its edge, and "
        "counts as the same as its mirror image; a Grundy value gets a sweep over all smaller bars."
    )
    rule = BuiltinRule(chomp, Builtin.chomp(), None, search, last=tuple)
    return Game(rule, board=partial(_draw, "chomp"))


chomp = _declare()
