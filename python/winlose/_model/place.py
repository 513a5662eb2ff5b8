"""Places in source code: ours or a user's, and how a message names them."""

import linecache
import os
import sys
import warnings

_PACKAGE = os.path.dirname(os.path.dirname(__file__)) + os.sep


def is_ours(filename: str) -> bool:
    return filename.startswith(_PACKAGE)


def warn(words: str) -> None:
    """The warning points at the user's call."""
    level, frame = 1, sys._getframe()
    while frame.f_back and is_ours(frame.f_code.co_filename):
        level, frame = level + 1, frame.f_back
    warnings.warn(words, stacklevel=level)


def describe_line(filename: str, number: int) -> str:
    source = linecache.getline(filename, number).strip()
    name = os.path.basename(filename)
    in_file = f" of {name}" if name.endswith(".py") and not name[:-3].isdigit() else ""
    return f"line {number}{in_file}" + (f", `{source}`" if source else "")
