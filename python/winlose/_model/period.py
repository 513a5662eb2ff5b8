"""The period of a heap game."""

import dataclasses


@dataclasses.dataclass(frozen=True)
class Period:
    """`grundy(n + period) == grundy(n)` for every `n >= preperiod`, proved. Both are least.

    >>> from winlose.games import kayles
    >>> kayles.period()
    Period(period=12, preperiod=71)
    """

    __module__ = "winlose"

    period: int
    preperiod: int
