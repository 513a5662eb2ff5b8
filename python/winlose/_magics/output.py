"""What the magics show, in a notebook and in a terminal."""

from collections.abc import Callable
from typing import Any

import numpy as np
from IPython.display import display

from winlose._ask.solver import Solver
from winlose._display.letters import letters
from winlose._model import markup
from winlose._model.question import Question
from winlose._model.text import plainly


def show(bundle: dict[str, Any], metadata: dict[str, Any] | None = None) -> None:
    publish: Any = display
    publish(bundle, raw=True, metadata=metadata)


def say(sentence: str) -> None:
    show({"text/plain": plainly(sentence), "text/html": markup.block(markup.words(sentence))})


def warn(heading: str, details: str) -> None:
    body = markup.words(heading, "font-weight:bold") + markup.listing(details)
    show(
        {"text/plain": plainly(f"{heading} {details}"), "text/html": markup.panel(body, markup.RED)}
    )


def picture(
    shell: Any, solver: Solver, coords: tuple[object, ...], of: Question
) -> tuple[dict[str, Any], dict[str, Any]]:
    """A table of one or two axes, as the arguments of `show`."""
    bundle = {"text/plain": letters(solver, coords, of)}
    if "image/png" not in shell.display_formatter.active_types:
        return bundle, {}
    from winlose._display.plot import as_png

    bundle["image/png"], width = as_png(solver, coords, of)
    return bundle, {"image/png": {"width": width}}


def after_the_cell(shell: Any, action: Callable[[], object]) -> None:
    def once(*_: object) -> None:
        action()
        shell.events.unregister("post_run_cell", once)

    shell.events.register("post_run_cell", once)


def abridge(shell: Any, matrix: np.ndarray[Any, Any]) -> None:
    """Until this cell ends, the array prints as one line: its picture has said the rest."""
    kind = "masked array" if np.ma.isMaskedArray(matrix) else "array"
    words = f"<{' × '.join(map(str, matrix.shape))} {kind} of {matrix.dtype}>"
    printers = shell.display_formatter.formatters["text/plain"].singleton_printers
    printers[id(matrix)] = lambda _, printer, cycle: printer.text(words)
    after_the_cell(shell, lambda: printers.pop(id(matrix), None))
