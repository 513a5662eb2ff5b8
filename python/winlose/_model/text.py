"""Values in words, for messages and labels."""

import math
import re
import reprlib
from collections.abc import Sequence
from typing import Self

import numpy as np

from .markup import block, words
from .move import Move, spelled
from .sum import Sum

_SPELLINGS = str.maketrans(
    {"≥": ">=", "≤": "<=", "≠": "!=", "−": "-", "→": "->", "∈": "in", "∉": "not in"}
    | {"⌊": "floor(", "⌋": ")", "√": "sqrt", "φ": "phi", "⁻": "^-"}
)
_QUOTED = re.compile(r"""((?<!\w)(?:'[^']*'|"[^"]*"))""")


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

    def repr_ndarray(self, x: object, level: int) -> str:
        """A board on one line."""
        if not isinstance(x, np.ndarray) or x.ndim < 2 or x.size > 10_000:
            return self.repr_instance(x, level)
        return f"array({self.repr1(x.tolist(), level)})"

    def repr_Move(self, x: object, level: int) -> str:
        if not isinstance(x, Move):
            return self.repr_instance(x, level)
        return spelled(x, lambda field: self.repr1(field, level))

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


def line_of_play(line: Sequence[object], length: int | None = None, arrow: str = "->") -> str:
    """Positions joined by arrows. Of a long line, `line` may hold just the two ends."""
    length = len(line) if length is None else length
    if length <= 10:
        return f" {arrow} ".join(map(brief, line))
    return f" {arrow} ".join([*map(brief, line[:5]), "…", *map(brief, line[-3:])])


def plainly(text: str) -> str:
    """With our symbols spelled out, as cp1252 lacks them. A position's strings stay as they are."""
    parts = _QUOTED.split(text)
    for i in range(0, len(parts), 2):
        part = re.sub(r"√(\d+)", r"√(\1)", re.sub(r"(?<=\d)√", "·√", parts[i]))
        parts[i] = part.replace("⁻¹", "⁻1").translate(_SPELLINGS)
    return "".join(parts)


class Words(str):
    """Text that shows at the prompt without quotes, and in a notebook with its symbols."""

    _with_symbols: str

    def __new__(cls, text: str) -> Self:
        self = super().__new__(cls, plainly(text))
        self._with_symbols = text
        return self

    def _repr_html_(self) -> str:
        return block(words(self._with_symbols, "white-space:pre-wrap"))

    def __repr__(self) -> str:
        return str(self)
