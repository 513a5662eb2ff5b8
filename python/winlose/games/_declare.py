"""Decorators that make the built-in games."""

import functools
import pkgutil
from collections.abc import Callable, Iterator
from typing import Any

from winlose._core import Builtin
from winlose._display.builtin import BuiltinBoard
from winlose._game import Game
from winlose._model.position import Position
from winlose._rule.declaration import Declaration
from winlose._rule.domain import CoreNumbers
from winlose._rule.options import Function
from winlose._rule.signature import Signature


def by_name(name: str) -> tuple[Function, str]:
    """The recipe of a game that `winlose.games` holds."""
    return pkgutil.resolve_name, f"winlose.games:{name}"


def on_heaps(floor: int = 0, **facts: Any) -> Callable[[Function], Game]:
    """For a rule on integers, written as a user's would be."""
    return lambda rule: Game(Declaration(rule, recipe=by_name(rule.__name__), floor=floor, **facts))


def in_core(core: Builtin, last: type = int, **facts: Any) -> Callable[[Function], Game]:
    """For a rule in Rust. The function gives just its name, coordinates and docstring."""

    def declare(heading: Function) -> Game:
        name, signature = heading.__name__, Signature(heading, "the rule")
        domain = CoreNumbers(signature, core, last)

        @functools.wraps(heading)
        def rule(*coordinates: Position) -> Iterator[Position]:
            numbers = domain.numbers(signature.position(coordinates))
            yield from map(domain.position, core.moves(numbers))

        declared = Declaration(rule, recipe=by_name(name), core=core, last=last, **facts)
        return Game(declared, board=BuiltinBoard(name))

    return declare
