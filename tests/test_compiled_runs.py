"""Compiled rules that overflow, fail, never end or are edited, and finding their source."""

import itertools
import runpy
import time
import warnings

import numpy as np
import pytest
from routes import declined, ran
from test_processes import posix, run

import winlose as wl
from winlose._methods import job

TAKES = [1, 2]


def test_slow_run_warns_once(monkeypatch):
    class Hurried:
        """Each look at the clock takes two seconds."""

        monotonic = itertools.count(0, 2).__next__

    def slow(n):
        time.sleep(0.001 * (n % 1000 < 100))
        if n:
            yield n - 1

    monkeypatch.setattr(job, "time", Hurried)
    game = wl.game(slow, progress=False)
    with pytest.warns(UserWarning, match="slow is running under CPython.*sleep") as caught:
        game.wins(range(1000))
        game.wins(range(2000))
    assert len(caught) == 1 and caught[0].filename == __file__
    with warnings.catch_warnings(action="error"):
        game.using(compile=False).wins(range(1000))


def test_overflow_falls_back():
    def rule(n):
        if n < 2**70:
            yield 2 * n

    game = wl.game(rule, compile=True)
    assert game.remoteness(range(1, 4)).tolist() == [70, 69, 69]
    game.clear()
    assert game.remoteness(2**68) == 2
    assert "outgrew 64 bits" in declined(game)["native"]


def test_edited_global_recompiles(monkeypatch):
    def rule(n):
        return [n - k for k in TAKES if k <= n]

    monkeypatch.setitem(globals(), "TAKES", [1, 2])
    game = wl.game(rule, compile=True)
    assert not game.wins(30_003)
    TAKES.append(3)
    assert game.wins(30_003)
    monkeypatch.setitem(globals(), "TAKES", [1])
    assert game.grundy(range(4)).tolist() == [0, 1, 0, 1]


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("trouble", range(4), ids=["raise", "overflow", "loop", "runaway"])
def test_unreachable_cells_cause_nothing(trouble, threads):
    def rule(n):
        if n % 2:
            while trouble == 2:
                pass
            yield n // 0 if trouble == 0 else n << 64 if trouble == 1 else n + 2
        elif n:
            yield n - 2

    game = wl.game(rule, compile=True, threads=threads, memory="20MB")
    assert (game.wins(range(0, 100_000, 2)) == np.arange(50_000) % 2).all()
    assert "native" in ran(game) and "cpython" not in ran(game)


@posix
@pytest.mark.parametrize("question", ["7", "range(100_000)"])
def test_endless_loop_stops_on_ctrl_c(question):
    run(f"""
        def rule(n):
            while n == 7:
                pass
            if n:
                yield n - 1

        game = wl.game(rule, compile=True, progress=False)
        assert game.wins(3)
        assert interrupted(lambda: game.wins({question}), 0.2)
        assert not game.wins(4)
    """)


@pytest.mark.parametrize("question", ["wins", "grundy", "remoteness"])
def test_runaway_shows_the_line_of_play(question):
    def rule(n):
        yield n - 1

    with pytest.raises(wl.LimitError, match=r"5\W+4\W+3"):
        getattr(wl.game(rule, compile=True, memory="20MB"), question)(5)


def test_source_under_dash_c():
    run("""
        @wl.game(compile=True)
        def rule(n):
            yield from range(max(n - 2, 0), n)

        assert not rule.wins(9)
    """)


def test_source_in_a_timed_cell():
    pytest.importorskip("IPython")
    run(r"""
        from IPython.core.interactiveshell import InteractiveShell
        from traitlets.config import Config

        shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
        # Reversed, so that the source cannot be found in this script.
        rule = ")n(egnar morf dleiy    \n:)n(elur fed"[::-1]
        ask = "\nimport winlose as wl\nassert wl.game(rule, compile=True).grundy(9) == 9"
        shell.run_cell("%%time\n" + rule + ask, store_history=True).raise_error()
        shell.run_cell("%%time\n" + rule.replace("rule", "later"), store_history=True)
        shell.run_cell(ask.replace("rule", "later"), store_history=True).raise_error()
    """)


def test_source_from_exec():
    space = {}
    exec("def executed(n):\n    yield from range(n)", space)
    assert wl.game(space["executed"], compile=True).grundy(9) == 9


def test_lambdas_on_one_line():
    rules = lambda n: [n - 1] if n else [], lambda n: [n - 2] if n > 1 else []
    assert [wl.game(rule, compile=True).remoteness(8) for rule in rules] == [8, 4]


def test_file_changed_since_import(tmp_path):
    path = tmp_path / "edited.py"
    text = "def edited(n):\n    if n >= {0}:\n        yield n - {0}\n"
    path.write_text(text.format(1))
    rule = runpy.run_path(str(path))["edited"]
    path.write_text(text.format(2))
    assert wl.game(rule).remoteness(8) == 8
    with pytest.raises(ValueError, match="source cannot be found"):
        wl.game(rule, compile=True).wins(8)


@pytest.mark.parametrize("compile", [True, False])
def test_first_gap_of_a_table_is_the_one_reported(compile):
    def rule(n):
        yield n + 1

    game = wl.game(rule, valid=lambda n: n != 9, bound=lambda n: n < 3, compile=compile)
    with pytest.raises(wl.Undecided, match="at 0"):
        game.outcome(range(10))
