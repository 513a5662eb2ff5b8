"""Splitting a magic's line into words, and respelling mathematics as Python."""

import re
import unicodedata
from collections.abc import Callable
from decimal import Decimal

from IPython.core.error import UsageError

_STRING = r"""("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')"""
#: Or in the quotation marks of a word processor. A comment counts too, as it may hold a quote.
_UNTOUCHED = re.compile(_STRING + r"|[“„]([^“”]*)[”“]|‘([^‘’]*)’|(#.*)")
_SYMBOLS = str.maketrans("−–—‐‑×·⋅∗、", "-----****,")
#: Digits that typesetting has grouped, which a plain space between two numbers is not.
_SPACED_DIGITS = re.compile(r"(?<![\w.])\d{1,3}(?:[\u00a0\u2009\u202f]\d{3})+(?!\w)")
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_SCIENTIFIC = r"(?<![\w.])\d[\d_]*(?:\.\d+)?[eE]\+?\d{1,4}(?![\w.])"
#: With a space after it, a sign is an operator; without, it starts the next number.
_JOINS_LEFT = re.compile(r"\.\.|--|[*/%=]|[-+](\s|$)")


def _whole(number: re.Match[str]) -> str:
    """`1e23` exactly, which as a float it is not."""
    numerator, denominator = Decimal(number[0]).as_integer_ratio()
    if denominator != 1:
        return number[0]
    # Python refuses to read or write thousands of digits.
    mantissa, exponent = number[0].lower().split("e")
    whole, _, fraction = mantissa.replace("_", "").partition(".")
    power = int(exponent) - len(fraction)
    return str(numerator) if power < 100 else f"({int(whole + fraction)}*10**{power})"


def _plain(text: str) -> str:
    """As a keyboard would have typed it."""
    text = "".join(letter for letter in text if unicodedata.category(letter) != "Cf")
    # This lowers the powers' digits, and mends full-width letters, odd spaces and `…`.
    text = unicodedata.normalize("NFKC", re.sub(f"⁻?[{_RAISED}]+", r"**\g<0>", text))
    return text.translate(_SYMBOLS)


def _respelt(text: str) -> str:
    if number := _SPACED_DIGITS.search(text):
        raise ambiguous(number[0], number[0].split())
    text = re.sub(r"\.{2,3}|(?i:(?<=\s)to(?=\s))", " .. ", _plain(text).replace("^", "**"))
    return re.sub(_SCIENTIFIC, _whole, re.sub(r"\$(?=\w)", "", text))


def as_python(line: str) -> str:
    return _statement(line, _respelt).rstrip("; ")


def as_typed_python(line: str) -> str:
    """For a line that is Python already, in which `^` is xor."""
    text = _statement(line, _plain).rstrip("; ")
    if power := re.search(r"(?<![\w.])(\d+) *\^ *(\d+)", without_strings(text)):
        raise UsageError(f"{power[0]} is xor here; for a power write {power[1]}**{power[2]}")
    return text


def is_silenced(line: str) -> bool:
    """A final semicolon hides the result, as it does for any other line of a cell."""
    return _statement(line, _respelt).endswith(";")


def _statement(line: str, respell: Callable[[str], str]) -> str:
    """Without its comment. What is in quotes stays as it is."""
    text, end = "", 0
    for found in _UNTOUCHED.finditer(line):
        string, double, single, comment = found.groups()
        text += respell(line[end : found.start()])
        text += "" if comment else string or repr(double or single or "")
        end = found.end()
    return (text + respell(line[end:])).strip()


def ambiguous(number: str, groups: list[str]) -> UsageError:
    one, several = "_".join(groups), " ".join(group.lstrip("0") or "0" for group in groups)
    return UsageError(f"{number} is ambiguous: write {one} for one number, or {several}")


def without_strings(text: str) -> str:
    """With all that is in quotes blanked out, letter for letter."""
    return re.sub(_STRING, lambda string: "_" * len(string[0]), text)


def outline(text: str) -> str:
    """The text with all that is in quotes or brackets blanked out, letter for letter."""
    depth, shape = 0, ""
    for letter in without_strings(text):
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
