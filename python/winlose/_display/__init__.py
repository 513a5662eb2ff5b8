"""Pictures of games. `plot` and `tree` use matplotlib; `board` writes SVG and does not."""

from winlose._ask.solver import Solver
from winlose._model.line import Line


def line_in(
    solver: Solver, line: Line, players: tuple[str, str] = ("first player", "second player")
) -> Line:
    """Makes a notebook show the line as a strip. The first of `players` starts."""

    def draw(line: Line) -> str:
        from .strip import strip

        return strip(solver, line, players)

    line._draw = draw
    return line
