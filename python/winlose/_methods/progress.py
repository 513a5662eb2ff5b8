"""The progress bar. Importing it is slow, so that waits until one is shown."""

import sys
from typing import Any

from tqdm import tqdm

# Positions differ too much in cost for the time that is left to be told.
_OF_TABLE = "{desc}: {percentage:3.0f}%|{bar:20}| {n_fmt}/{total_fmt} positions [{elapsed}]"
_OF_SEARCH = "{desc}: {n_fmt} moves [{elapsed}]"


class _Bar(tqdm):  # type: ignore[type-arg]
    # Its monitor thread would outlive the bar, and make a later fork unsafe.
    monitor_interval = 0


class _NotebookBar:
    """Plain text that is wiped at the end. A widget would be saved, and come back as an error."""

    def __init__(self) -> None:
        from IPython.display import DisplayHandle

        self._handle: Any = DisplayHandle()  # type: ignore[no-untyped-call]
        self._show: Any = self._handle.display

    def write(self, text: str) -> None:
        if text.strip():
            self._show({"text/plain": text.strip()}, raw=True)
            self._show = self._handle.update

    def flush(self) -> None:
        pass

    def wipe(self) -> None:
        self._handle.update({}, raw=True)


class Progress:
    def __init__(self, label: str, cells: int, elapsed: float) -> None:
        shell = getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)()
        self._output = _NotebookBar() if hasattr(shell, "kernel") else None
        self._bar: Any = _Bar(
            desc=label,
            total=cells if cells > 1 else None,
            bar_format=_OF_TABLE if cells > 1 else _OF_SEARCH,
            unit_scale=not 1 < cells < 10_000,
            leave=False,
            file=self._output,
            ascii=False if self._output else None,
            position=0 if self._output else None,
        )
        self._bar.start_t -= elapsed

    def show(self, done: int) -> None:
        self._bar.n = done
        self._bar.refresh()

    def close(self) -> None:
        self._bar.close()
        if self._output:
            self._output.wipe()
