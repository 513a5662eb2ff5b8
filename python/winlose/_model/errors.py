"""The two exceptions of our own."""


class LimitError(RuntimeError):
    """Work past a stated limit. The message names the limit and the way round it.

    >>> from winlose.games import euclid
    >>> euclid.using(memory="1GB").wins(range(10**7), range(10**7))  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    winlose.LimitError: a table of 10,000,000 × 10,000,000 needs 100 TB, ...
    """

    __module__ = "winlose"


class Undecided(Exception):
    """Something beyond the game's `bound` could change the answer.

    >>> wl.game(lambda n: [n + 1], bound=lambda n: n < 10).wins(0)  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    winlose.Undecided: who wins at 0 could be changed by positions beyond the bound; ...
    """

    __module__ = "winlose"
