"""Values in words, for messages and labels."""

import math
import reprlib
from collections.abc import Sequence

from .sum import Sum


class _Brief(reprlib.Repr):
    def __init__(self) -> None:
        super().__init__()
        self.maxlevel = 4
        self.maxtuple = self.maxlist = self.maxset = self.maxfrozenset = 12
        self.maxstring = self.maxother = 60

    def repr_int(self, x: int, level: int) -> str:
        size = abs(x)
        if size < 10**30:
            return repr(x)
        # str() refuses an integer of thousands of digits.
        dropped = int(math.log10(size)) - 10
        head = str(size // 10**dropped)
        sign = "-" if x < 0 else ""
        return f"{sign}{head[:6]}…{size % 10**6:06} ({len(head) + dropped:,} digits)"

    def repr_Sum(self, x: object, level: int) -> str:
        if not isinstance(x, Sum):
            return self.repr_instance(x, level)
        return f"Sum({self.repr1(list(x.parts), level)[1:-1]})"


_BRIEF = _Brief()


def brief(value: object) -> str:
    """A repr of bounded length."""
    return _BRIEF.repr(value)


def count(number: int, noun: str) -> str:
    digits = f"{number:,}" if number < 10**30 else brief(number)
    return f"{digits} {noun}{'' if number == 1 else 's'}"


def size(bytes_: int) -> str:
    """Bytes, as people say them."""
    for power, unit in enumerate(("bytes", "kB", "MB", "GB", "TB", "PB")):
        if bytes_ < 999.5 * 1000**power:
            return f"{bytes_ / 1000**power:.3g} {unit}"
    return "over 1000 PB"


def line_of_play(line: Sequence[object], length: int | None = None) -> str:
    """Positions joined by arrows. Of a long line, `line` may hold just the two ends."""
    length = len(line) if length is None else length
    if length <= 10:
        return " → ".join(map(brief, line))
    return " → ".join([*map(brief, line[:5]), "…", *map(brief, line[-3:])])


class Words(str):
    """Text that shows at the prompt without quotes."""

    __slots__ = ()

    def __repr__(self) -> str:
        return str(self)
