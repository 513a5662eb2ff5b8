"""A line of play, as users hold it."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from winlose._game import Game


class Line(list[Any]):
    """A list of positions, which a notebook shows as a strip of boards."""

    def __init__(
        self,
        positions: Iterable[Any] = (),
        game: "Game | None" = None,
        players: tuple[str, str] = ("first player", "second player"),
    ) -> None:
        super().__init__(positions)
        self._game, self._players = game, players

    def __reduce__(self) -> tuple[Any, ...]:
        # The game may not pickle, and whoever loads the positions should not need it.
        return Line, (list(self),)

    def _repr_html_(self) -> str | None:
        from winlose._display.strip import strip

        return strip(self._game, self, self._players) if self._game and self else None
