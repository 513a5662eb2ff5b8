"""One deadline stops any rule, on the main thread and off it. A failure here is a hang."""

import contextlib
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import winlose as wl
from winlose._model.deadline import Deadline, OutOfTime
from winlose.games import nim


@pytest.fixture(params=["main thread", "other thread"])
def on_thread(request):
    def elsewhere(work):
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(work).result()

    return elsewhere if request.param == "other thread" else lambda work: work()


def times_out(question):
    with pytest.raises(TimeoutError), Deadline(0.05).enforced():
        question()


def never_yields(n):
    while n > 5:
        n = n % 2 + 6
    if n:
        yield n - 1


def has_a_vast_search(n):
    for k in range(n):
        if (k * k + n) % 1_000_003 == 1:
            yield k


def catches_errors(n):
    while n > 5:
        with contextlib.suppress(Exception):
            n = n % 2 + 6
    if n:
        yield n - 1


@pytest.mark.parametrize(
    ("rule", "compiled"),
    [
        (never_yields, True),
        (never_yields, False),
        (has_a_vast_search, True),
        (has_a_vast_search, False),
        (catches_errors, False),
    ],
)
def test_a_rule_is_stopped_and_its_game_stays_usable(on_thread, rule, compiled):
    game = wl.game(rule, compile=compiled)
    on_thread(lambda: times_out(lambda: game.wins(10**15)))
    assert game.wins(1)


def test_a_rule_that_swallows_the_interruption_leaves_no_wrong_answer(on_thread):
    is_free = threading.Event()

    def rule(n):
        try:
            while not is_free.is_set():
                pass
        except BaseException:
            return []
        return [n - 1] if n else []

    game = wl.game(rule, compile=False)
    on_thread(lambda: times_out(lambda: game.wins(1)))
    is_free.set()
    assert game.wins(1)


def test_the_deadline_outlasts_a_finaliser_that_swallows_it(on_thread, monkeypatch):
    swallowed = []
    monkeypatch.setattr("sys.unraisablehook", lambda report: swallowed.append(report.exc_type))

    class Resource:
        def __del__(self):
            while True:
                pass

    def rule():
        Resource()
        while True:
            pass

    on_thread(lambda: times_out(rule))
    assert OutOfTime in swallowed


def test_an_inner_limit_cannot_extend_or_hide_an_outer_one(on_thread):
    game = wl.game(never_yields)

    def question():
        while True:
            with contextlib.suppress(Exception), Deadline(1e9).enforced():
                game.wins(6)

    on_thread(lambda: times_out(question))


def test_work_that_is_in_time_leaves_nothing_behind(on_thread):
    def question():
        threads = set(threading.enumerate())
        with Deadline(float("inf")).enforced():
            assert nim.using(theorem=False).wins(1, 2)
        assert set(threading.enumerate()) <= threads

    on_thread(question)


@pytest.mark.skipif(not hasattr(signal, "SIGALRM"), reason="Windows has no alarm")
def test_a_programs_own_alarm_is_left_alone():
    earlier = signal.signal(signal.SIGALRM, print)
    try:
        signal.alarm(10_000)
        times_out(lambda: wl.game(never_yields, compile=False).wins(6))
        assert signal.getsignal(signal.SIGALRM) is print and signal.alarm(0) > 9000
    finally:
        signal.alarm(0)
        signal.signal(signal.SIGALRM, earlier)


def test_a_guess_does_not_wait_for_a_rule_that_sticks_beyond_its_table(on_thread):
    def rule(n):
        while n > 60:
            pass
        return [n - 1] if n else []

    law = on_thread(lambda: wl.game(rule, compile=False).guess(range(60), timeout=2))
    assert law is None or [law(n) for n in range(4)] == [False, True, False, True]
