"""A line of play, as users hold it."""

from collections.abc import Callable, Iterable
from typing import Any


class Line(list[Any]):
    """A list of positions, which a notebook shows as the HTML that `draw` makes of it."""

    def __init__(
        self, positions: Iterable[object] = (), draw: Callable[["Line"], str] | None = None
    ) -> None:
        super().__init__(positions)
        self._draw = draw

    def __reduce__(self) -> tuple[object, ...]:
        # The game may not pickle, and whoever loads the positions should not need it.
        return Line, (list(self),)

    def _repr_html_(self) -> str | None:
        return self._draw(self) if self._draw and self else None
