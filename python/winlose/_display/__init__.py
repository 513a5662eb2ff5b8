"""Pictures of games. `plot` and `tree` use matplotlib; `board` writes SVG and does not."""

from collections.abc import Iterable

from winlose._ask.solver import Solver
from winlose._model.line import Line
from winlose._model.position import Position


def line_in(
    solver: Solver,
    positions: Iterable[Position],
    players: tuple[str, str] = ("first player", "second player"),
) -> Line:
    """A line that a notebook shows as a strip. `players` make the odd and the even moves."""

    def draw(line: Line) -> str:
        from .strip import strip

        return strip(solver, line, players)

    return Line(positions, draw)
