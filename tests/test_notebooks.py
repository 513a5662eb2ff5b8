"""The notebooks run, and are committed with their outputs."""

from pathlib import Path

import nbformat
import pytest
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager
from nbclient import NotebookClient

FOLDER = Path(__file__).parent.parent / "notebooks"

every_notebook = pytest.mark.parametrize(
    "path", sorted(FOLDER.glob("*.ipynb")), ids=lambda path: path.stem
)


@pytest.fixture
def execute(monkeypatch):
    monkeypatch.delenv("MPLBACKEND")

    def execute(notebook):
        # With no folders to search, the only kernel is this interpreter's own.
        kernel = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
        client = NotebookClient(notebook, km=kernel, timeout=300)
        return client.execute(cwd=FOLDER, cleanup_kc=True)

    return execute


@every_notebook
def test_notebook_runs(path, execute):
    execute(nbformat.read(path, as_version=4))


@every_notebook
def test_notebook_was_saved_after_one_whole_run(path):
    cells = [cell for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    assert any(cell.outputs for cell in cells)
    assert not any("execution" in cell.metadata for cell in cells), "run `make notebooks`"


def test_long_work_shows_a_bar_and_can_be_interrupted(execute):
    cell = nbformat.v4.new_code_cell("""
import contextlib, signal, threading
from winlose.games import peas

threading.Timer(4, signal.raise_signal, [signal.SIGINT]).start()
with contextlib.suppress(KeyboardInterrupt):
    peas.grundy(30, 30)
""")
    [cell] = execute(nbformat.v4.new_notebook(cells=[cell])).cells
    # The bar was there, and has left nothing for a saved notebook to show.
    assert [output.data for output in cell.outputs] == [{}]
