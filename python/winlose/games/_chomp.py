"""Chomp. Its rules are in the Rust core."""

from winlose._core import Builtin

from ._declare import in_core


@in_core(Builtin.chomp(), last=tuple)
def chomp(rows: tuple[int, ...]) -> None:
    """A bar of chocolate, given by the lengths of its rows from the top. Eat a square with all
    below it and to its right. The top left square is poisoned, and is never eaten.

    >>> chomp.winning_moves((5, 5))
    [(5, 4)]
    """
