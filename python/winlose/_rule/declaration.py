"""What a game's author declares. A user gives only the function; built-in games say more."""

import dataclasses
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from winlose import _core

from .options import Function


class HeapRules(NamedTuple):
    """The amounts that may be taken from one heap, by what they leave."""

    leave_none: tuple[int, ...]
    leave_one: tuple[int, ...]
    leave_two: tuple[int, ...] = ()
    unequal: bool = False
    #: Both sides of a split are larger than this.
    too_small: int = 0
    #: The Grundy values of the first heaps, which need not follow these rules.
    first: tuple[int, ...] = ()


class Formula(NamedTuple):
    """A theorem as arithmetic."""

    #: Of the coordinates, each an int or an array. It is zero at just the losses.
    value: Function
    #: Of a value and the coordinates: next positions, among them all that have the value.
    candidates: Callable[..., Iterable[tuple[int, ...]]]
    #: The value is the Grundy value.
    is_grundy: bool = True
    plies_when_lost: Callable[..., int] = lambda *_: 0


@dataclasses.dataclass(frozen=True, eq=False)
class Declaration:
    #: Yields the next positions.
    function: Function
    name: str = ""
    doc: str = ""
    #: For a built-in game: a function and the argument of which it makes the game. Pickles hold it.
    recipe: tuple[Function, object] | None = None

    #: Coordinates are integers, and none is less than this.
    floor: int | None = None
    heaps: HeapRules | None = None
    #: In words. `formula`, or else `core`, works it out.
    theorem: str | None = None
    formula: Formula | None = None

    #: The rules, where they are written in Rust.
    core: _core.Builtin | None = None
    #: The type of the last coordinate. The core takes a collection as further numbers.
    last: type = int
    #: Tells a legal move at once, where a position can have too many to read.
    allows: Callable[[Any, Any], bool] | None = None
    #: The core's rule in Python, on heaps from 0 up, which is what proofs and sweeps read.
    twin: Function | None = None
    #: Which of those heaps are positions, if not all. Such a twin is for proofs alone.
    twin_valid: Function | None = None
