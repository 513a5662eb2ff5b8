"""Reading a game and its coordinates as people type them."""

import numbers
import re
from typing import Any

from IPython.core.error import UsageError

from winlose._ask.solver import solver_of
from winlose._game import Game
from winlose._model.question import QUESTIONS
from winlose._model.text import brief

from .names import Namespace, evaluate, look_up, require_game
from .words import as_python, outline, split

_NAME = r"[^\W\d]\w*"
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
            key, value = keyword.groups()
            is_bare = value in QUESTIONS or (value.isidentifier() and value not in notebook)
            keywords[key] = value if is_bare else evaluate(value, notebook)
        else:
            words.append(word)
    signature = solver_of(game).positions.signature
    if not words and not keywords and signature.rest and not signature.names:
        raise UsageError(f"{magic} needs a position after the game, such as 3 4 5")
    if len(words) == 1 and not signature.bare and re.fullmatch(r"\(_*\)|\[_*\]", outline(words[0])):
        inner = split(words[0][1:-1])
        if signature.fits(len(inner)):
            rest, words = words[0][1:-1], inner
    _refuse_grouped_digits(game, outline(rest), len(words))
    coords = tuple(_coordinate(word, notebook) for word in words)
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


def _refuse_grouped_digits(game: Game, shape: str, count: int) -> None:
    """`25,700` is two numbers only if the game could not take it as one."""
    for number in _THOUSANDS.findall(shape):
        if ",0" in number or solver_of(game).positions.signature.fits(count - number.count(",")):
            one, several = number.replace(",", "_"), re.sub(r",0*(?=\d)", " ", number)
            raise UsageError(f"{number} is ambiguous: write {one} for one number, or {several}")


def _coordinate(word: str, notebook: Namespace) -> Any:
    shape = outline(word)
    if ".." in shape:
        return _range(word, shape, notebook)
    if ends := re.fullmatch(r"(\d+)([-:.])(\d+)", word):
        low, sign, high = ends.groups()
        if sign != "-" or int(low) < int(high):
            kind = "a whole number" if sign == "." else "a clear number"
            raise UsageError(f"{word} is not {kind}; for a range write {low}..{high}")
    if re.fullmatch(r"0\d+", word):
        raise UsageError(f"{word} starts with a zero; write a large number as 1_000 or 10^3")
    if ".." in re.sub(r"""(["']).*?\1""", "", word):
        raise UsageError("a range with .. is a whole coordinate, and cannot be inside brackets")
    value = evaluate(word, notebook)
    if word.startswith("["):
        return tuple(value)
    return frozenset(value) if isinstance(value, set) or word == "{}" else value


def _range(word: str, shape: str, notebook: Namespace) -> range:
    at = shape.index("..")
    ends = word[:at].strip(), word[at + 2 :].strip()
    if shape.count("..") > 1:
        raise UsageError("a range has two ends, as in 1..40; for a step write range(1, 41, 2)")
    if not all(ends):
        raise UsageError("a range needs both its ends, as in 1..40")
    low, high = (evaluate(end, notebook) for end in ends)
    for end in low, high:
        if not isinstance(end, numbers.Integral):
            raise UsageError(f"the ends of a range are whole numbers, not {brief(end)}")
    if low > high:
        raise UsageError(f"{brief(low)}..{brief(high)} is empty: the smaller end comes first")
    return range(int(low), int(high) + 1)
