"""The IPython extension, in a shell within this process."""

import re
import subprocess
import sys
import time

import numpy as np
import pytest
from IPython.core.completer import provisionalcompleter
from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from traitlets.config import Config

from winlose import Sum, games
from winlose._magics import preview
from winlose._magics.arguments import read_question

TAKE = "%%game take(n)\nfor k in (1, 2, 3):\n    if k <= n:\n        yield n - k"


@pytest.fixture(scope="module")
def ipython(tmp_path_factory):
    main = sys.modules["__main__"]
    shell = InteractiveShell.instance(
        config=Config({"HistoryManager": {"enabled": False}}),
        ipython_dir=str(tmp_path_factory.mktemp("ipython")),
        colors="nocolor",
    )
    shell.run_line_magic("load_ext", "winlose")
    yield shell
    shell.restore_sys_module_state()
    InteractiveShell.clear_instance()
    sys.modules["__main__"] = main


@pytest.fixture
def shell(ipython):
    ipython.reset()
    ipython.display_formatter.active_types = ["text/plain"]  # As in a terminal.
    return ipython


def run(shell, cell):
    """The cell's result, and all the text that it shows."""
    with capture_output(display=False) as shown:
        result = shell.run_cell(cell, store_history=True)
    return result, shown.stdout + shown.stderr


def names_the_cell(text, result):
    """As IPython 7 does, or a later one."""
    count = result.execution_count
    return f"<ipython-input-{count}-" in text or f"In[{count}]" in text


def test_importing_winlose_loads_neither_ipython_nor_matplotlib():
    code = "import sys, winlose; assert not {'IPython', 'matplotlib'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


FORTY = range(1, 41)


@pytest.mark.parametrize(
    ("line", "coords"),
    [
        *[
            (f"euclid{rest}", (25, 7))
            for rest in (" 25 7", " 25,7", ", 25 , 7,", " (25, 7)", "(25,7)", " [25 7]", " at")
        ],
        *[
            (f"Euclid {axis} 7", (FORTY, 7))
            for axis in ("1..40", "1 .. 40", "1...40", "1…40", "1..N", "1..$N", "1 to 40")
        ],
        *[
            (f"EUCLID {million} 7", (10**6, 7))
            for million in ("10^6", "10**6", "10 ^ 6", "1e6", "1_000_000", "10⁶", "0.1E7")
        ],
        ("euclid 1e23 2*10^3+1  # large", (10**23, 2001)),
        ("euclid(1..40, 1..N - 1);", (FORTY, range(1, 40))),
        ("euclid −3..3 -7", (range(-3, 4), -7)),
        ("euclid range(1, 41) N // 2", (FORTY, 20)),
        ("euclid 25,700", (25, 700)),
        ("peas 5 5 {1, 2}", (5, 5, frozenset({1, 2}))),
        ("nim 3 'a..b ^ #'", (3, "a..b ^ #")),
        ("chomp (4, 4, 2)", ((4, 4, 2),)),
        ("chomp[4, 4]", ((4, 4),)),
        ("chomp (4,) * 3", ((4, 4, 4),)),
        ("kayles Sum(3, 4)", (Sum(3, 4),)),
        ('octal("0.77") 1..40', (FORTY,)),
        ("Octal(“0.77”) 5", (5,)),
        ("subtraction({1, 3, 4}).using(misere=True) 5", (5,)),
        ("wl.games.nim 1 2 3", (1, 2, 3)),
    ],
)
def test_arguments_are_read_as_people_type_them(line, coords):
    _, read, _ = read_question("%solve", line, {"N": 40, "at": (25, 7), "peas": 10})
    assert read == coords
    assert list(map(type, read)) == list(map(type, coords))


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("", "takes a game"),
        ("euclide 1 2", "did you mean euclid?"),
        ("zzz 1", "the games are chocolate, "),
        ("euclid 25", "n missing"),
        ("nim", "needs a position"),
        ("euclid 1..sise 3", "did you mean size?"),
        ("size 3", "not a game"),
        ("octal 0.77 5", 'octal("0.77")'),
        ('octal("0.9") 5', "digit 9"),
        ("euclid 1,000 7", "1,000 is ambiguous"),
        ("nim 3,100", "3,100 is ambiguous"),
        ("nim 1 000", "starts with a zero"),
        ("euclid 1–40 7", "write 1..40"),
        ("euclid 1:40 7", "write 1..40"),
        ("euclid 1.40 7", "write 1..40"),
        ("euclid 40..1 7", "smaller end"),
        ("kayles 1..", "both its ends"),
        ("kayles 1..9..2", "for a step"),
        ("kayles 1..2.5", "whole numbers"),
        ("euclid (25, 7", "not closed"),
        ("euclid 25,,7", "missing"),
        ("euclid 2x 7", "cannot read"),
        ("euclid 1/0 7", "ZeroDivisionError"),
        ("euclid −1 7", "not a possible position"),
        ("chomp 3 4", "write a tuple"),
        ("kayles 5 of=grundi", "of must be"),
        ("euclid m=25 n=7", "values alone"),
        ("euclid 1..10^9 1..10^9", "a table of"),
    ],
)
def test_a_mistake_takes_one_line(shell, line, words):
    shell.user_ns["size"] = 5
    result, text = run(shell, f"%solve {line}")
    assert isinstance(result.error_in_exec, UsageError)
    assert words in text and text.count("\n") == 1


def test_a_position_is_told_in_words(shell):
    assert "wins, by moving to (11, 7)" in run(shell, "%solve euclid 25 7")[1]
    assert "loses, whatever" in run(shell, "%solve nim 2 2")[1]
    assert "the game is over" in run(shell, "%solve nim 0")[1]
    assert run(shell, "%solve subtraction({1, 2}) 5 of=grundy")[0].result == 2


def test_a_table_is_drawn_once_and_returned_in_a_line(shell):
    shell.display_formatter.active_types = shell.display_formatter.format_types
    with capture_output() as shown:
        matrix = shell.run_line_magic("solve", "euclid 1..30 1..30")
    assert type(matrix) is np.ndarray
    assert (matrix == games.euclid.wins(range(1, 31), range(1, 31))).all()
    assert ["image/png" in output.data for output in shown.outputs] == [True]


def test_a_terminal_gets_letters(shell, monkeypatch):
    # Doctests leave this behind, and IPython then keeps its own `_` out of the way.
    monkeypatch.delattr("builtins._", raising=False)
    text = run(shell, "%solve chocolate 1..30")[1]
    assert ".##.#.#...#.#" in text and "<30 array of bool>" in text and "True" not in text
    assert "True" in run(shell, "_")[1]
    assert run(shell, "%solve euclid 1..500 1..500")[1].count("\n") < 50


def test_a_cell_defines_a_compiled_game_and_guesses_its_law(shell):
    result, text = run(shell, TAKE)
    assert result.success and "#...#...#" in text and "n mod 4" in text
    assert not shell.user_ns["take"].using(compile=True).wins(400)


def test_a_cell_does_not_call_a_draw_a_loss(shell):
    text = run(shell, "%%game stall(n)\nyield n")[1]
    assert "The outcome is 0" in text and "0 a draw" in text and "loses" not in text


def test_ipythons_own_names_are_not_suggested(shell):
    assert "did you mean" not in run(shell, "%solve euclid 1..n 3")[1]


def test_a_cell_needs_no_import_and_reads_the_notebook_live(shell):
    shell.user_ns["MOST"] = 1
    body = "if n == 0:\n  return LOSS\nfor k in range(1, min(n, MOST) + 1):\n  yield wl.Sum(n - k)"
    assert run(shell, f"%%game take(n): compile=True threads=1\n{body}")[0].success
    assert shell.user_ns["take"].wins(3) and "wl" not in shell.user_ns
    shell.user_ns["MOST"] = 2
    assert not shell.user_ns["take"].wins(3)


def test_a_cell_keeps_its_strings_and_may_be_indented(shell):
    run(shell, '%%game g(s)\nif s == "":\n    yield """a\nb"""')
    assert list(shell.user_ns["g"].moves("")) == ["a\nb"]
    run(shell, "%%game g(n) misere=True\n\tif n:\n\t\tyield n - 1")
    assert shell.user_ns["g"].wins(0)


@pytest.mark.parametrize("line", ["    yield n -", "  break", "yield 0"])
def test_a_syntax_error_names_the_line_of_the_cell(shell, line):
    result, text = run(shell, f"%%game g(n)\n\nif n:\n{line}")
    assert result.error_in_exec.lineno == 4
    assert names_the_cell(text, result)


def test_an_error_in_the_rule_names_the_line_of_the_cell(shell):
    defined, text = run(shell, "%%game g(n)\nif n > 2:\n    yield n // 0")
    assert "line 3 raises ZeroDivisionError" in text
    result, text = run(shell, "%solve g 5")
    assert isinstance(result.error_in_exec, ZeroDivisionError)
    assert names_the_cell(text, defined) and "_engine" not in text
    assert re.search(r"-> 3 .*yield", text)


@pytest.mark.parametrize(
    "cell",
    ["g\nyield 1", "g()\nyield 1", "g(n) miser=True\nyield 1", "g(n)\ndef g(n):\n  yield 1"],
)
def test_a_bad_definition_takes_one_line(shell, cell):
    result, text = run(shell, f"%%game {cell}")
    assert isinstance(result.error_in_exec, UsageError) and text.count("\n") == 1


@pytest.mark.parametrize("options", ["", "compile=False"])
@pytest.mark.parametrize(
    "body",
    [
        "yield n + 1",
        "yield n * n + 2",
        "yield 2**n",
        "while n >= 0:\n    n = n % 2\nyield 0",
        "while True:\n    yield n",
        "print(n)\nyield n - 1",
        "if n:\n    yield n[1:]",
    ],
)
def test_no_rule_hangs_its_cell_or_is_lost(shell, monkeypatch, body, options):
    monkeypatch.setattr(preview, "_SECONDS", 0.1)
    started = time.monotonic()
    result, text = run(shell, f"%%game g(n) {options}\n{body}")
    assert result.success and "g" in shell.user_ns and text.count("\n") < 10
    assert time.monotonic() - started < 20


def test_play_starts_a_game(shell):
    pytest.importorskip("anywidget")
    assert "25, 7" in repr(shell.run_line_magic("play", "Euclid 25,7"))


def test_reloading_keeps_the_magics_and_names_complete(shell):
    shell.user_ns["chores"] = games.nim
    assert run(shell, "%reload_ext winlose")[1] == ""
    with provisionalcompleter():
        found = {c.text for c in shell.Completer.completions("%solve cho", 10)}
    assert found == {"chocolate", "chomp", "chores"}
    run(shell, "%unload_ext winlose")
    assert shell.find_line_magic("solve") is None
    assert run(shell, "%load_ext winlose\n%solve nim 1")[0].success


def test_a_game_of_lists_with_a_key(shell):
    _, text = run(shell, "%%game pop(row) key=tuple\nif len(row):\n    yield row[1:]")
    assert "give one: %solve pop ..." in text
    assert "wins, by moving to [2, 3]" in run(shell, "%solve pop [1, 2, 3]")[1]
    run(shell, "import numpy as np, winlose as wl\npop = pop.using(key=len)")
    assert "loses" in run(shell, "%solve pop np.arange(0)")[1]
    result, _ = run(shell, "%solve pop wl.Each([[], [1]])")
    assert result.result.tolist() == [False, True]
