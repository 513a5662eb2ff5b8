"""The notebook widgets, which only carry commands and views."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from winlose._ask.solver import Solver
from winlose._display.board import sealed, size_of
from winlose._display.labels import game_name
from winlose._display.svg import data_url
from winlose._model.deadline import Deadline
from winlose._model.line import Line
from winlose._model.position import Position
from winlose._model.question import Question

from .controller import Controller
from .match import SECONDS_TO_READ
from .still import stand_in, still

try:
    import anywidget
    import traitlets
    from IPython.display import display
except ImportError as error:
    raise ImportError(
        "play and explore need anywidget: pip install 'winlose[widget]', or 'winlose[notebook]' to "
        "get JupyterLab too, then reload the notebook's page"
    ) from error


def _text(*names: str) -> str:
    return "\n".join((Path(__file__).parent / name).read_text(encoding="utf-8") for name in names)


class _Widget(anywidget.AnyWidget):
    _css = _text("play.css")
    _view = traitlets.Dict().tag(sync=True)
    #: What a saved notebook tells its reader to run.
    _to_run = "the cells above it"
    #: A magic has shown it already, and it is now the cell's result.
    _is_shown = False

    def _ipython_display_(self) -> None:
        if self._is_shown:
            return
        data, metadata = self._repr_mimebundle_()  # type: ignore[misc]
        outputs = [data]
        if "text/html" in data:
            outputs.append({"text/html": stand_in(data["text/html"])})
        display(*outputs, metadata=metadata, raw=True)  # type: ignore[no-untyped-call]

    def _receive(self, _widget: object, command: Any, _buffers: object) -> None:
        if isinstance(command, dict):
            try:
                self._handle(command)
            finally:
                self.send("done")

    def _handle(self, command: dict[str, Any]) -> None:
        raise NotImplementedError


class Play(_Widget):
    """A game against the solver, for a notebook to show."""

    _esm = _text("clicks.js", "play.js") + "export default { render: showPlay };"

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
                advice = f"To play, run {self._to_run} and then this one."
                caption = self._controller.summary()
                bundle[0]["text/html"] = still(
                    data_url(picture), size_of(picture)[0], caption, advice
                )
        return bundle

    def _handle(self, command: dict[str, Any]) -> None:
        self._controller.handle(command)
        self._view = self._controller.view


class Explore(_Widget):
    """A table that shows the moves from the cell pointed at, for a notebook to show."""

    _esm = _text("clicks.js", "play.js", "explore.js") + "export default { render: showTable };"
    _table = traitlets.Dict().tag(sync=True)

    def __init__(self, solver: Solver, coords: Sequence[object], of: Question) -> None:
        from winlose._display.plot import as_png

        from .explorer import Explorer

        self._solver, self._explorer = solver, Explorer(solver, coords, of)
        self._still = as_png(solver, tuple(coords), of)
        self._controller: Controller | None = None
        super().__init__(_table=self._explorer.outline())
        self.on_msg(self._receive)

    def __repr__(self) -> str:
        return f"<A table of {game_name(self._solver)}. A running notebook lets you explore it.>"

    def _repr_mimebundle_(self, **options: Any) -> Any:
        if bundle := super()._repr_mimebundle_(**options):
            (png, width), caption = self._still, f"A table of {game_name(self._solver)}"
            advice = f"To explore it, run {self._to_run} and then this one."
            bundle[0]["text/html"] = still(f"data:image/png;base64,{png}", width, caption, advice)
        return bundle

    def _handle(self, command: dict[str, Any]) -> None:
        explorer = self._explorer
        match command:
            case {
                "do": "window",
                "ends": [int(), int(), int(), int()] as ends,
                "pixels": int(most),
            }:
                window, pixels = explorer.window(ends, most)
                self.send({"window": window}, [pixels])
            case {"do": "point", "cell": [int(i), int(j)]} if explorer.has((i, j)):
                self.send({"point": explorer.point((i, j))})
            case {"do": "start", "cell": [int(i), int(j)]} if explorer.has((i, j)):
                if explorer.is_possible((i, j)):
                    stamp = self._view.get("stamp", 0)
                    self._controller = Controller(self._solver, explorer.position((i, j)), stamp)
                    self._view = self._controller.view
            case _ if self._controller:
                self._controller.handle(command)
                self._view = self._controller.view
