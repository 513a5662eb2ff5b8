"""The contest problems and board games in tests/contest, at their largest sizes."""

import runpy
from collections.abc import Callable
from typing import Any

import numpy as np

import winlose as wl

from .contenders import HERE

FOLDER = HERE.parent / "tests" / "contest"


def names(having: str) -> list[str]:
    """Those whose file's name, or one of whose lines, begins so."""
    return [
        path.stem
        for path in sorted(FOLDER.glob("*.py"))
        if path.stem.startswith(having) or f"\n{having}" in path.read_text(encoding="utf-8")
    ]


def prepare(name: str, is_large: bool) -> Callable[[], int]:
    """The work tells whether the answers are right: that of `LARGE`, or all of `EXPECT`."""
    given = runpy.run_path(str(FOLDER / f"{name}.py"))
    options: dict[str, Any] = {"scoring": True} if given.get("SCORING") else {}
    game = wl.game(given["moves"], valid=given.get("valid"), progress=False, **options)
    cases = [given["LARGE"]] if is_large else given["EXPECT"]
    return lambda: all(getattr(game, question)(*at) == answer for at, question, answer in cases)


def _row(size: int) -> tuple[int, ...]:
    return tuple(pow(5, k, 2 * 10**9 + 11) - 10**9 for k in range(size))


def row_of_slices(size: int) -> Callable[[], int]:
    rule = runpy.run_path(str(FOLDER / "cses1097_ends_own_total.py"))["moves"]
    game, row = wl.game(rule, scoring=True, progress=False), _row(size)
    return lambda: int(game.score(row))


def score_of_row(size: int) -> int:
    """The same by a dynamic programme over the lengths."""
    row, best = np.array(_row(size)), np.zeros(size + 1, np.int64)
    for length in range(1, size + 1):
        best = np.maximum(row[: size + 1 - length] - best[1:], row[length - 1 :] - best[:-1])
    return int(best[0])
