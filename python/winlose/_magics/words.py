"""Splitting a magic's line into words, and respelling mathematics as Python."""

import re
from decimal import Decimal

from IPython.core.error import UsageError

_STRING = r"""("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')"""
_SYMBOLS = str.maketrans("−–—‐‑×·，（）", "-----**,()") | {ord("…"): "..", ord("^"): "**"}
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_SCIENTIFIC = r"(?<![\w.])\d[\d_]*(?:\.\d+)?[eE]\+?\d{1,4}\b"
#: With a space after it, a sign is an operator; without, it starts the next number.
_JOINS_LEFT = re.compile(r"\.\.|[*/%=]|[-+](\s|$)")


def _whole(number: re.Match[str]) -> str:
    """`1e23` exactly, which as a float it is not."""
    numerator, denominator = Decimal(number[0]).as_integer_ratio()
    return str(numerator) if denominator == 1 else number[0]


def _respelt(text: str) -> str:
    digits = str.maketrans(_RAISED, "0123456789")
    text = re.sub(f"[{_RAISED}]+", lambda power: f"**{power[0].translate(digits)}", text)
    text = re.sub(r"\.{2,3}|(?<=\s)to(?=\s)", " .. ", text.translate(_SYMBOLS))
    return re.sub(_SCIENTIFIC, _whole, re.sub(r"\$(?=\w)", "", text))


def as_python(line: str) -> str:
    return _statement(line).rstrip("; ")


def is_silenced(line: str) -> bool:
    """A final semicolon hides the result, as it does for any other line of a cell."""
    return _statement(line).endswith(";")


def _statement(line: str) -> str:
    """Without its comment. What is in quotes stays as it is."""
    line = line if re.search("[\"']", line) else line.translate(str.maketrans("“”‘’", "\"\"''"))
    text = ""
    for i, part in enumerate(re.split(_STRING, line)):
        text += part if i % 2 else _respelt(part.partition("#")[0])
        if "#" in part and not i % 2:
            break
    return text.strip()


def outline(text: str) -> str:
    """The text with all that is in quotes or brackets blanked out, letter for letter."""
    depth, shape = 0, ""
    for letter in re.sub(_STRING, lambda string: "_" * len(string[0]), text):
        depth -= letter in ")]}"
        if depth < 0 or letter in "\"'":
            raise UsageError(f"there is an unmatched {letter} in {text}")
        shape += "_" if depth else letter
        depth += letter in "([{"
    if depth:
        raise UsageError(f"a bracket is not closed in {text}")
    return shape


def split(text: str) -> list[str]:
    """At commas and spaces, except within brackets and around operators."""
    shape = outline(text)
    if re.search(r",\s*,", shape):
        raise UsageError(f"a value is missing between two commas in {text}")
    words: list[str] = []
    end = 0
    for piece in re.finditer(r"[^\s,]+", shape):
        word, gap = text[piece.start() : piece.end()], shape[end : piece.start()]
        joined = _JOINS_LEFT.match(word) or shape[:end].endswith(("..", *"+-*/%="))
        if words and joined and "," not in gap:
            words[-1] += gap + word
        else:
            words.append(word)
        end = piece.end()
    return words
