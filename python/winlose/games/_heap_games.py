"""Games on one heap, which moves may split: subtraction games, octal games and Grundy's game."""

import numbers
import operator
import re
import unicodedata
from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import islice
from typing import Never

from winlose._game import Game
from winlose._model.errors import LimitError
from winlose._model.position import Position
from winlose._model.sum import Sum
from winlose._model.text import brief
from winlose._rule.declaration import Declaration, HeapRules
from winlose._rule.options import Function

from ._declare import by_name, on_heaps

_MAX_AMOUNTS = 10**6


def subtraction(moves: Iterable[int], *stray: Never) -> Game:
    """The game on one heap `n` in which a move takes one of these amounts.

    >>> subtraction({1, 3, 4}).period()
    Period(period=7, preperiod=0)
    """
    if stray:
        amounts_given = brief([moves, *stray])[1:-1]
        raise TypeError(
            f"subtraction takes its amounts as one set: subtraction({{{amounts_given}}})"
        )
    if isinstance(moves, str | bytes) or not isinstance(moves, Iterable):
        raise TypeError(f"moves must be a set of integers, such as {{1, 3, 4}}, not {brief(moves)}")
    given = list(islice(moves, _MAX_AMOUNTS + 1))
    if len(given) > _MAX_AMOUNTS:
        raise LimitError(f"moves has over {_MAX_AMOUNTS:,} amounts; write the rule with wl.game")
    for amount in given:
        if not isinstance(amount, numbers.Integral):
            raise TypeError(f"moves holds {brief(amount)}, which is not an integer")
        if int(amount) < 1:
            raise ValueError(f"moves holds {brief(amount)}, but a move takes at least 1")
    amounts = tuple(sorted(set(map(operator.index, given))))

    def take(n: int) -> Iterator[int]:
        for amount in amounts:
            if amount > n:
                break
            yield n - amount

    listed = brief(list(amounts))[1:-1]
    doc = f"One heap. Take one of these amounts: {listed}."
    rules = HeapRules(amounts, amounts)
    name, recipe = f"subtraction {{{listed}}}", (subtraction, amounts)
    return Game(Declaration(take, name, doc, recipe, floor=0, heaps=rules))


def _digits(code: object) -> list[int]:
    if isinstance(code, bool) or not isinstance(code, str | int | float | Decimal):
        raise TypeError(f'an octal code is a string such as "0.77", not {brief(code)}')
    text = code if isinstance(code, str) else format(Decimal(str(code)), "f")
    text = re.sub(r"[\s\u200b\ufeff]", "", unicodedata.normalize("NFKC", text))
    whole, point, fraction = re.sub("[,·⋅∙•・]", ".", text).partition(".")
    for character in whole + fraction:
        if character not in "01234567":
            noun = f"the digit {character}" if character.isdigit() else repr(character)
            raise ValueError(f"the octal code {brief(code)} has {noun}; its digits go from 0 to 7")
    if not whole + fraction or whole.lstrip("0") not in ("", "4"):
        mend = f'; did you mean "0.{whole}"?' if whole and not point else ""
        raise ValueError(
            f'an octal code is 0 or 4, a point and some digits, such as "0.77", '
            f"not {brief(code)}{mend}"
        )
    return [int(whole or 0), *map(int, fraction.rstrip("0"))]


def _code(digits: list[int]) -> str:
    return f"{digits[0]}.{''.join(map(str, digits[1:])) or 0}"


def _octal(digits: list[int], name: str, doc: str, recipe: tuple[Function, str]) -> Game:
    allowed = tuple((take, digit) for take, digit in enumerate(digits) if digit)

    def moves(n: int) -> Iterator[Position]:
        for take, digit in allowed:
            if digit & 1 and n == take:
                yield 0
            if digit & 2 and n > take:
                yield n - take
            if digit & 4:
                for side in range(1, (n - take) // 2 + 1):
                    yield Sum(side, n - take - side)

    none, one, two = (tuple(take for take, digit in allowed if digit & bit) for bit in (1, 2, 4))
    return Game(Declaration(moves, name, doc, recipe, floor=0, heaps=HeapRules(none, one, two)))


def octal(code: str) -> Game:
    """The octal game on one heap `n`. The k-th digit after the point says what taking k may leave:
    add 1 for nothing, 2 for one heap and 4 for two. A 4 before the point allows a plain split.

    >>> octal("0.137").period()
    Period(period=34, preperiod=52)
    """
    digits = _digits(code)
    ways = {1: "nothing", 2: "one heap", 4: "two heaps"}
    sentences = [
        f"Take {take} and leave {' or '.join(way for bit, way in ways.items() if digit & bit)}."
        for take, digit in enumerate(digits)
        if digit
    ]
    name = f"octal {_code(digits)}"
    doc = " ".join(["One heap, and any one of these moves.", *sentences])
    return _octal(digits, name, doc, (octal, _code(digits)))


kayles = _octal(
    [0, 7, 7],
    "kayles",
    """A row of n pins. Knock down one pin or two neighbours, which may break the row in two.

>>> kayles.grundy(10**18)
1
""",
    by_name("kayles"),
)


@on_heaps(heaps=HeapRules((), (), (0,), unequal=True))
def grundys_game(n: int) -> Iterator[Sum]:
    """Split a heap into two heaps of different sizes. Nobody knows if its values are periodic.

    >>> grundys_game.winning_moves(8)
    [Sum(1, 7)]
    """
    for side in range(1, (n + 1) // 2):
        yield Sum(side, n - side)
