"""The coordinates that a rule, or a `start` function, takes."""

import inspect
import sys
from collections.abc import Sequence
from typing import Any

from winlose._model.position import BadValue, Coordinates, Position, plain
from winlose._model.text import brief, count

from .options import Function, is_function

_P = inspect.Parameter


def signature_of(function: Function) -> inspect.Signature:
    """Without annotations, which may name what is imported only for a type checker."""
    if sys.version_info >= (3, 14):
        from annotationlib import Format

        signature = inspect.signature(function, annotation_format=Format.STRING)
    else:
        signature = inspect.signature(function)
    parameters = [p.replace(annotation=p.empty) for p in signature.parameters.values()]
    return inspect.Signature(parameters)


def name_of(function: Function) -> str:
    inner = getattr(function, "func", function)
    return str(getattr(inner, "__name__", type(inner).__name__))


def call(role: str, function: Function, coordinates: Sequence[object], **keywords: object) -> Any:
    """Calls a user's function. Its exception arrives as itself, with a note of the position."""
    try:
        return function(*coordinates, **keywords)
    except Exception as error:
        add_position_note(error, role, coordinates[0] if len(coordinates) == 1 else coordinates)
        raise


def require_function(
    role: str, function: Function, names: Sequence[str], **keywords: object
) -> None:
    """Fails early, and clearly, if the function cannot take these coordinates."""
    wanted = f"{role} must be a function of ({', '.join(names)})"
    if not is_function(function):
        mend = "; to ask a game, call a method of it, such as .wins(3)" * callable(function)
        raise TypeError(f"{wanted}, not {brief(function)}{mend}")
    try:
        signature = signature_of(function)
    except ValueError:
        return
    try:
        signature.bind(*names, **keywords)
    except TypeError:
        raise TypeError(f"{wanted}, but it takes {signature}") from None


def add_position_note(error: BaseException, role: str, position: object) -> None:
    error.add_note(f"winlose: raised by {role} at the position {brief(position)}")


def _coordinate(parameter: inspect.Parameter, has_key: bool) -> Position:
    try:
        return plain(parameter.default, has_key=has_key)
    except BadValue as bad:
        raise TypeError(
            f"the default of the rule's coordinate {parameter.name} is or holds {bad}. If it is a "
            "setting and no part of the position, put it after a star: "
            f"(..., *, {parameter.name}=...)"
        ) from None


class Signature:
    def __init__(self, function: Function, role: str, has_key: bool = False) -> None:
        try:
            parameters = signature_of(function).parameters.values()
        except ValueError:
            parameters = inspect.signature(lambda *coordinates: None).parameters.values()
        named = [p for p in parameters if p.kind in (_P.POSITIONAL_ONLY, _P.POSITIONAL_OR_KEYWORD)]
        self.names = tuple(p.name for p in named)
        self.defaults = tuple(
            _coordinate(p, has_key) if role == "the rule" else p.default
            for p in named
            if p.default is not p.empty
        )
        self.rest = next((p.name for p in parameters if p.kind is _P.VAR_POSITIONAL), None)
        self.required = len(self.names) - len(self.defaults)
        #: A position is the coordinate itself, not a tuple.
        self.bare = len(self.names) == 1 and self.rest is None
        for p in parameters:
            if p.kind is _P.KEYWORD_ONLY and p.default is p.empty:
                raise TypeError(f"{role} has a keyword-only parameter {p.name}: give it a default")

    def __str__(self) -> str:
        defaults = [""] * self.required + [f"={brief(value)}" for value in self.defaults]
        words = [name + default for name, default in zip(self.names, defaults, strict=True)]
        return f"({', '.join(words + [f'*{self.rest}'] * (self.rest is not None))})"

    def fits(self, number: int) -> bool:
        return number >= self.required and (self.rest is not None or number <= len(self.names))

    def describe_count(self) -> str:
        if self.rest is not None:
            return f"at least {count(self.required, 'coordinate')}"
        least = f"{self.required} to " if self.defaults else ""
        return least + count(len(self.names), "coordinate")

    def first_names(self, number: int) -> tuple[str, ...]:
        extra = (f"{self.rest}[{i}]" for i in range(number - len(self.names)))
        return (*self.names[:number], *extra)

    def named(self, position: Position) -> dict[str, Any]:
        coordinates = self.coordinates(position)
        return dict(zip(self.first_names(len(coordinates)), coordinates, strict=True))

    def completed(self, coordinates: Coordinates) -> Coordinates:
        """With the defaults filled in."""
        return coordinates + self.defaults[len(coordinates) - self.required :]

    def position(self, coordinates: Coordinates) -> Position:
        coordinates = self.completed(coordinates)
        return coordinates[0] if self.bare else coordinates

    def coordinates(self, position: Any) -> tuple[Any, ...]:
        return (position,) if self.bare else position
