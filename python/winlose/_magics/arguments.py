"""Reading a game and its coordinates as people type them."""

import ast
import numbers
import re
from decimal import Decimal
from typing import Any

from IPython.core.error import UsageError

from winlose._ask.solver import solver_of
from winlose._game import Game
from winlose._model.question import QUESTIONS
from winlose._model.text import brief

from .names import Namespace, evaluate, look_up, require_game
from .words import ambiguous, as_python, outline, split, without_strings

_NAME = r"[^\W\d]\w*"
_MOST_BITS = 10**7
_THOUSANDS = re.compile(r"(?<![\w,.])\d{1,3}(?:,\d{3})+(?![\w.])")


def read_question(
    magic: str, line: str, notebook: Namespace
) -> tuple[Game, tuple[Any, ...], dict[str, Any]]:
    """The game, its coordinates and any keywords."""
    text = as_python(line)
    name = re.match(_NAME, text)
    if not name:
        raise UsageError(f"{magic} takes a game and then its coordinates: {magic} euclid 25 7")
    game, rest = _game(name[0], text, notebook)
    words, keywords = [], {}
    for word in split(rest):
        if keyword := re.fullmatch(rf"({_NAME})\s*=(?!=)\s*(.*)", word):
            key = keyword[1].lower()
            if key in keywords:
                raise UsageError(f"{key}= is given twice")
            keywords[key] = _keyword(key, keyword[2], notebook)
        else:
            words.append(word)
    signature, has_key = solver_of(game).positions.signature, solver_of(game).positions.has_key
    if not words and not keywords and signature.rest and not signature.names:
        raise UsageError(f"{magic} needs a position after the game, such as 3 4 5")
    # Under a key, a list that could be the whole position is that.
    brackets = r"\(_*\)" if has_key and signature.fits(1) else r"\(_*\)|\[_*\]"
    if len(words) == 1 and not signature.bare and re.fullmatch(brackets, outline(words[0])):
        inner = split(words[0][1:-1])
        if signature.fits(len(inner)):
            rest, words = words[0][1:-1], inner
    _refuse_grouped_digits(game, rest, len(words))
    coords = tuple(_coordinate(word, notebook, has_key) for word in words)
    is_position = len(coords) == 1 and isinstance(coords[0], tuple) and not signature.bare
    return game, coords[0] if is_position and signature.fits(len(coords[0])) else coords, keywords


def _game(name: str, text: str, notebook: Namespace) -> tuple[Game, str]:
    """The game with which the text starts, and the rest of the text."""
    written, value = name, look_up(name, notebook)
    shape = outline(text)
    while step := re.match(r"\.\w+|\(_*\)|\[_*\]", shape[len(written) :]):
        if isinstance(value, Game) and step[0][0] != ".":
            break  # As in `euclid(25, 7)`.
        trailer = text[len(written) : len(written) + step.end()]
        value = evaluate(f"{name}{trailer}", notebook, **{name: value})
        written += trailer
    return require_game(written, value), text[len(written) :]


def _keyword(key: str, value: str, notebook: Namespace) -> object:
    if not value:
        raise UsageError(f"{key}= needs a value")
    if value not in notebook and value.isidentifier():
        return value.lower()
    return value if value in QUESTIONS else _value(value, notebook)


def _refuse_grouped_digits(game: Game, text: str, count: int) -> None:
    """`25,700` is two numbers only if the game could not take it as one."""
    signature, outside = solver_of(game).positions.signature, _THOUSANDS.findall(outline(text))
    for number in _THOUSANDS.findall(without_strings(text)):
        if ",0" in number or (number in outside and signature.fits(count - number.count(","))):
            raise ambiguous(number, number.split(","))
    # Python itself reads 000 as 0.
    if digits := re.search(r"(?<![\w.])0\d+", without_strings(text)):
        raise UsageError(f"{digits[0]} starts with a zero; write a large number as 1_000 or 10^3")


def _coordinate(word: str, notebook: Namespace, has_key: bool) -> Any:
    shape = outline(word)
    if ".." in shape:
        return _range(word, shape, notebook)
    if ends := re.fullmatch(r"(\d+)\s*(--?>?|[:.~])\s*(\d+)", word):
        low, sign, high = ends.groups()
        if sign != "-" or Decimal(low) < Decimal(high):
            kind = "a whole number" if sign == "." else "a clear number"
            raise UsageError(f"{word} is not {kind}; for a range write {low}..{high}")
    if ".." in without_strings(word):
        raise UsageError("a range with .. is a whole coordinate, and cannot be inside brackets")
    value = _value(word, notebook)
    if has_key:
        return set() if word == "{}" else value
    if word.startswith("[") and isinstance(value, list):
        return tuple(value)
    return frozenset(value) if isinstance(value, set) or word == "{}" else value


def _value(expression: str, notebook: Namespace) -> Any:
    """Its powers are checked, since nothing could interrupt `9^9^9` in a subshell."""
    try:
        checked = ast.unparse(_CheckPowers().visit(ast.parse(f"({expression})", mode="eval")))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise UsageError(f"cannot read {expression!r}") from None
    try:
        return evaluate(checked, notebook, expression, _power=_power)
    except TypeError as error:
        raise UsageError(f"cannot work out {expression}: {error}") from None


class _CheckPowers(ast.NodeTransformer):
    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        if isinstance(node.op, ast.Pow):
            return ast.Call(ast.Name("_power"), [node.left, node.right], [])
        return node


def _power(base: Any, exponent: Any) -> Any:
    are_whole = type(base) is type(exponent) is int and abs(base) > 1
    if are_whole and (abs(base).bit_length() - 1) * exponent > _MOST_BITS:
        raise UsageError(f"{brief(base)}^{brief(exponent)} has millions of digits; ask for less")
    return base**exponent


def _range(word: str, shape: str, notebook: Namespace) -> range:
    at = shape.index("..")
    ends = word[:at].strip(), word[at + 2 :].strip()
    if shape.count("..") > 1:
        raise UsageError("a range has two ends, as in 1..40; for a step write range(1, 41, 2)")
    if not all(ends):
        raise UsageError("a range needs both its ends, as in 1..40")
    low, high = (_value(end, notebook) for end in ends)
    for end in low, high:
        if not isinstance(end, numbers.Integral):
            raise UsageError(f"the ends of a range are whole numbers, not {brief(end)}")
    if low > high:
        raise UsageError(f"{brief(low)}..{brief(high)} is empty: the smaller end comes first")
    return range(int(low), int(high) + 1)
