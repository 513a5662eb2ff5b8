"""A game's options, checked once."""

import dataclasses
import difflib
import numbers
import re
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Any, Self, TypedDict

import numpy as np

from winlose._model.text import brief

Function = Callable[..., Any]


class OptionArgs(TypedDict, total=False):
    misere: bool
    scoring: bool
    valid: Function | None
    start: Function | None
    bound: Function | None
    board: Function | tuple[int, int] | None
    key: Function | None
    theorem: bool
    compile: bool | None
    threads: int | None
    memory: int | float | str | None
    progress: bool | None


@dataclasses.dataclass(frozen=True)
class Options:
    misere: bool = False
    scoring: bool = False
    valid: Function | None = None
    start: Function | None = None
    bound: Function | None = None
    board: Function | tuple[int, int] | None = None
    key: Function | None = None
    theorem: bool = True
    compile: bool | None = None
    threads: int | None = None
    memory: int | None = None
    progress: bool | None = None

    def __post_init__(self) -> None:
        if self.misere and self.scoring:
            raise ValueError(
                "a game cannot have both misere=True and scoring=True; if the players want the "
                "lower total, negate each score in the rule"
            )

    @property
    def grid(self) -> tuple[int, int] | None:
        """The rows and columns, if that is what `board` gives."""
        return self.board if isinstance(self.board, tuple) else None

    def updated(self, changes: Mapping[str, object]) -> Self:
        return dataclasses.replace(self, **{n: _checked(n, value) for n, value in changes.items()})

    def changes(self) -> dict[str, object]:
        """Those that are worth showing: not the defaults, nor the drawing."""
        usual = vars(Options(board=self.board))
        return {name: value for name, value in vars(self).items() if value != usual[name]}


def is_function(value: object) -> bool:
    """A game is callable too, but only to say that it is no function."""
    return callable(value) and not hasattr(value, "winning_moves")


def check_timeout(timeout: object) -> None:
    if isinstance(timeout, bool) or not isinstance(timeout, numbers.Real):
        raise TypeError(f"timeout must be a number of seconds, not {brief(timeout)}")
    if not float(timeout) > 0:
        raise ValueError(f"timeout must be above zero, not {brief(timeout)}")


def _checked(name: str, value: object) -> Any:
    known = vars(Options())
    if name not in known:
        near = difflib.get_close_matches(name, known, n=1)
        hint = f"did you mean {near[0]}?" if near else f"the options are {', '.join(known)}"
        raise TypeError(f"there is no option {name!r}; {hint}")
    if value is None and known[name] is None:
        return None
    if name == "memory":
        return _bytes(value)
    if name == "threads":
        if isinstance(value, bool) or not isinstance(value, numbers.Integral):
            raise TypeError(f"threads must be a whole number or None, not {brief(value)}")
        if not 1 <= int(value) <= 1024:
            raise ValueError(f"threads must be from 1 to 1024, not {brief(value)}")
        return int(value)
    if name == "board" and not is_function(value):
        return _grid(value)
    if name in ("valid", "start", "bound", "board", "key"):
        if not is_function(value):
            example = "lambda n: n <= 1000" if name == "bound" else "lambda n: ..."
            raise TypeError(f"{name} must be a function, such as {example}, not {brief(value)}")
        return value
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be True or False, not {brief(value)}")
    return bool(value)


def _grid(value: object) -> tuple[int, int]:
    match value:
        case [numbers.Integral() as rows, numbers.Integral() as columns]:
            if min(int(rows), int(columns)) < 1:
                raise ValueError(f"board needs at least one row and one column, not {brief(value)}")
            return int(rows), int(columns)
    raise TypeError(
        f"board must be a function that returns SVG, or (rows, columns), not {brief(value)}"
    )


_AMOUNT = re.compile(r"(\d+\.?\d*(?:e\+?\d{1,2})?|\.\d+)(?:([kmgt])(i?))?(?:b|bytes?)?")


def _bytes(amount: Any) -> int:
    """Reads 2_000_000_000, 2e9, "2GB", "2 gb", "1.5G", "1,5 GB" or "512MiB"."""
    hint = f'memory must be a size such as "2GB" or a number of bytes, not {brief(amount)}'
    if isinstance(amount, str):
        text = re.sub(r"[\s_]", "", amount.lower())
        # A comma before three digits might group thousands, so that form is refused.
        match = _AMOUNT.fullmatch(re.sub(r",(?!\d{3})", ".", text))
        if not match:
            raise ValueError(hint)
        power = "kmgt".index(match[2]) + 1 if match[2] else 0
        amount = Decimal(match[1]) * (1024 if match[3] else 1000) ** power
    elif isinstance(amount, bool) or not isinstance(amount, numbers.Real):
        raise TypeError(hint)
    if not amount >= 1:
        raise ValueError(hint)
    return int(min(amount, 2**62))
