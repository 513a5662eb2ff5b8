"""What the magics show, in a notebook and in a terminal."""

import io
from base64 import b64encode
from typing import Any

import numpy as np
from IPython.display import display

from winlose._ask.solver import Solver
from winlose._display.letters import letters
from winlose._model import markup
from winlose._model.question import Question
from winlose._model.text import plainly

_DPI = 144
#: Pixels of the page to an inch of the figure.
_SHOWN_DPI = 88


def show(bundle: dict[str, Any], metadata: dict[str, Any] | None = None) -> None:
    publish: Any = display
    publish(bundle, raw=True, metadata=metadata)


def say(sentence: str) -> None:
    show({"text/plain": plainly(sentence), "text/html": markup.block(markup.words(sentence))})


def picture(
    shell: Any, solver: Solver, coords: tuple[object, ...], of: Question
) -> tuple[dict[str, Any], dict[str, Any]]:
    """A table of one or two axes, as the arguments of `show`."""
    bundle = {"text/plain": letters(solver, coords, of)}
    if "image/png" not in shell.display_formatter.active_types:
        return bundle, {}
    from matplotlib.figure import Figure

    from winlose._display.plot import plot

    if len(solver.positions.cells(coords).shape) == 1:
        size = 8.0, 3.4 if of.quantity else 1.7
    else:
        size = 5.8 if of.quantity else 5.0, 5.2
    # pyplot never hears of this figure, so no backend shows it again or opens a window.
    figure = Figure(figsize=size, layout="compressed")
    plot(solver, coords, of, figure.add_subplot())
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=_DPI, bbox_inches="tight")
    pixels = int.from_bytes(png.getvalue()[16:20])
    bundle["image/png"] = b64encode(png.getvalue()).decode()
    return bundle, {"image/png": {"width": pixels * _SHOWN_DPI // _DPI}}


def abridge(shell: Any, matrix: np.ndarray[Any, Any]) -> None:
    """Until this cell ends, the array prints as one line: its picture has said the rest."""
    kind = "masked array" if np.ma.isMaskedArray(matrix) else "array"
    words = f"<{' × '.join(map(str, matrix.shape))} {kind} of {matrix.dtype}>"
    printers = shell.display_formatter.formatters["text/plain"].singleton_printers
    printers[id(matrix)] = lambda _, printer, cycle: printer.text(words)

    def restore(*_: object) -> None:
        printers.pop(id(matrix), None)
        shell.events.unregister("post_run_cell", restore)

    shell.events.register("post_run_cell", restore)
