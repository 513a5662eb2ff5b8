"""What differs between versions of Python: its prompts, its bytecode and its annotations."""

import contextlib
import os
import pickle
import re
import runpy
import select
import subprocess
import sys
from pathlib import Path

import pytest

import winlose as wl

README = (Path(__file__).parent.parent / "README.md").read_text(encoding="utf-8")


def at_the_prompt(steps, folder, **environment):
    """All that a terminal shows if, at each step, a pattern is awaited and keys are pressed."""
    terminal, pythons_end = pytest.importorskip("pty").openpty()
    environment |= {"TERM": "xterm", "HOME": str(folder), "NO_COLOR": "1"}
    ends = dict.fromkeys(["stdin", "stdout", "stderr"], pythons_end)
    with subprocess.Popen([sys.executable, "-q"], env=os.environ | environment, **ends) as python:
        os.close(pythons_end)
        shown = b""

        def read():
            nonlocal shown
            assert select.select([terminal], [], [], 120)[0], shown.decode()
            shown += (more := os.read(terminal, 4096))
            return more

        try:
            for awaited, keys in steps:
                while not re.search(awaited.encode(), shown, re.DOTALL):
                    read()
                os.write(terminal, keys.encode())
            with contextlib.suppress(OSError):
                while read():
                    pass
        finally:
            python.kill()
            os.close(terminal)
    return shown.decode()


@pytest.mark.parametrize("basic", ["", "1"], ids=["default", "basic"])
def test_the_readmes_own_game_at_the_prompt(basic, tmp_path):
    example = README[README.index(">>> import winlose") : README.index("With Python 3.11+")]
    entries = re.findall(r"(?m)^>>> (.*(?:\n\.\.\. .*)*)", example)
    first, rule, *rest = (entry.replace("\n... ", "\n") for entry in entries)
    if not basic and sys.version_info >= (3, 13):
        rule = f"\x1b[200~{rule}\x1b[201~"  # Marked as pasted, or it would be indented twice.
    rest += [
        "print('strict:', take.using(compile=True).wins(2024))",
        "print(take.prove(lambda n: n % 5 not in (0, 2)))",
        "exit()",
    ]
    steps = [
        (">>>", f"{first}; print(6 * 7 * 101)\n"),
        ("4242.*>>>", rule),
        ("yield", "\n".join(["", "", *rest, ""])),
    ]
    shown = at_the_prompt(steps, tmp_path, PYTHON_BASIC_REPL=basic)
    assert "[2020]" in shown
    if sys.version_info >= (3, 13):
        assert "'proved')" in shown and "strict: True" in shown and "Proved for all" in shown
    else:
        assert "'unknown')" in shown and "put the function in a file, or use IPython" in shown


LAID_OUT = {
    "comprehension": """
def rule(n):
    return [
        n - k
        for k in (1, 4)
        if k <= n
    ]
""",
    "generator, indented and decorated": """
if True:
\t@(lambda function: function)
\tdef rule(n):
\t\tyield from (n
\t\t  - k for k
\t\t  in (1, 4) if
\t\t  k <= n)
""",
    "lambda": """
é, rule = "é", (lambda n: [n - k
    for k in (1, 4)
        if k <= n])
""",
    "statements on one line": """
def rule(n):
    a = 1; b = a + 3; c = n
    if a <= c: yield c - a
    if b <= c: yield c - b
""",
}


def defined(source, folder):
    path = folder / "rules.py"
    path.write_text(source, encoding="utf-8")
    return runpy.run_path(str(path))


@pytest.mark.parametrize("layout", LAID_OUT)
def test_a_pickled_rule_compiles_however_it_is_laid_out(layout, tmp_path):
    pickled = pickle.dumps(wl.game(defined(LAID_OUT[layout], tmp_path)["rule"], compile=True))
    (tmp_path / "rules.py").unlink()
    worker = "import pickle, sys; print(pickle.load(sys.stdin.buffer).wins(range(1, 2025)).sum())"
    done = subprocess.run([sys.executable, "-c", worker], input=pickled, capture_output=True)
    assert done.stdout.strip() == b"1215", done.stderr.decode()


ANNOTATED = """
import dataclasses, functools
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Iterator
    from elsewhere import Heap, kinds

@functools.cache
def takes(n: Heap) -> kinds.Moves:
    return (1, 4)

def plain(n: Heap) -> Iterator[Heap]:
    def left(k: Heap) -> Heap | None:
        return n - k
    for k in (1, 4):
        if k <= n:
            yield left(k)

@dataclasses.dataclass
class Rules:
    most: Heap = 4

    def moves(self, n: Heap) -> list[Heap]:
        return [n - k for k in takes(n) if k <= min(n, self.most)]

def valid(n: Heap) -> kinds.Truth: return n >= 0
def start(size: Heap) -> Heap: return size
def board(n: Heap) -> kinds.Picture: return "<svg></svg>"
def claim(n: Heap) -> kinds.Truth: return n % 5 not in (0, 2)
def strategy(n: Heap) -> Heap: return n - 4 if n % 5 == 4 else n - 1
def answering(n: Heap, *, previous: Heap | None) -> Heap: return strategy(n)
"""


@pytest.mark.skipif(sys.version_info < (3, 14), reason="annotations are evaluated at once")
def test_annotations_that_only_a_type_checker_can_read(tmp_path):
    names = defined(ANNOTATED, tmp_path)
    claim, strategy = names["claim"], names["strategy"]
    game = wl.game(names["plain"], valid=names["valid"], board=names["board"], compile=True)
    assert game.check(claim, range(30))
    assert game.prove(claim, strategy).status == "proved"
    assert game.verify(strategy, 29) and game.verify(names["answering"], 29)
    assert "plain" in repr(game) and game.board(3)
    for original in game, wl.game(names["Rules"]().moves, start=names["start"]):
        copy = pickle.loads(pickle.dumps(original))
        assert copy.wins(range(30)).tolist() == [claim(n) for n in range(30)]
        assert copy.__dask_tokenize__()
    with pytest.raises(TypeError, match=r"but it takes \(n\)"):
        wl.games.euclid.check(claim, 3, 4)
