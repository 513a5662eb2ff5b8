"""The contest problems and board games in tests/contest, at their largest sizes."""

import runpy
from collections.abc import Callable
from typing import Any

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
