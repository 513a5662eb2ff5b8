"""Places in source code: ours or a user's, and how a message names them."""

import linecache
import os

_PACKAGE = os.path.dirname(os.path.dirname(__file__)) + os.sep


def is_ours(filename: str) -> bool:
    return filename.startswith(_PACKAGE)


def describe_line(filename: str, number: int) -> str:
    source = linecache.getline(filename, number).strip()
    name = os.path.basename(filename)
    in_file = f" of {name}" if name.endswith(".py") and not name[:-3].isdigit() else ""
    return f"line {number}{in_file}" + (f", `{source}`" if source else "")
