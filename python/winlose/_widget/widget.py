"""The notebook widget, which only carries commands and views."""

from __future__ import annotations

import contextlib
from pathlib import Path
from typing import Any

from winlose._ask.solver import Solver
from winlose._display.board import sealed
from winlose._model.deadline import Deadline
from winlose._model.line import Line
from winlose._model.position import Position

from .controller import Controller
from .match import SECONDS_TO_READ
from .still import stand_in, still

try:
    import anywidget
    import traitlets
    from IPython.display import display
except ImportError as error:
    raise ImportError(
        "play needs anywidget: pip install 'winlose[widget]', or 'winlose[notebook]' to get "
        "JupyterLab too, then reload the notebook's page"
    ) from error


_HERE = Path(__file__).parent


class Play(anywidget.AnyWidget):
    """A game against the solver, for a notebook to show."""

    _esm = (_HERE / "play.js").read_text(encoding="utf-8")
    _css = (_HERE / "play.css").read_text(encoding="utf-8")
    _view = traitlets.Dict().tag(sync=True)

    def __init__(self, solver: Solver, start: Position) -> None:
        self._controller = Controller(solver, start)
        super().__init__(_view=self._controller.view)
        self.on_msg(self._receive)

    @property
    def line(self) -> Line:
        """The positions so far, from the start, with their `.moves` and `.totals`.

        >>> euclid.play(25, 7).line
        [(25, 7)]
        """
        match = self._controller.match
        first, second = self._controller.totals[:: 1 if match.user_starts else -1]
        return Line(match.line, match.line.moves, first + second - sum(match.line.totals))

    def __repr__(self) -> str:
        return f"<{self._controller.summary()} A running notebook shows the board.>"

    def _repr_mimebundle_(self, **options: Any) -> Any:
        bundle = super()._repr_mimebundle_(**options)
        match = self._controller.match
        # A failing board= is reported in the widget itself.
        with contextlib.suppress(Exception), Deadline(SECONDS_TO_READ).enforced():
            if bundle:
                picture = bundle[0]["image/svg+xml"] = sealed(match.solver, match.position)
                bundle[0]["text/html"] = still(picture, self._controller.summary())
        return bundle

    def _ipython_display_(self) -> None:
        data, metadata = self._repr_mimebundle_()
        outputs = [data]
        if "text/html" in data:
            outputs.append({"text/html": stand_in(data["text/html"])})
        display(*outputs, metadata=metadata, raw=True)  # type: ignore[no-untyped-call]

    def _receive(self, _widget: object, command: Any, _buffers: object) -> None:
        if isinstance(command, dict):
            self._controller.handle(command)
            self._view = self._controller.view
            self.send("done")
