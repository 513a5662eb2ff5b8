"""The one kind of time limit: for previews, the widget, guesses and proofs, on any thread."""

import contextlib
import contextvars
import ctypes
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from types import FrameType

#: Seconds that overdue work has to stop by itself, and then between attempts to interrupt it.
_GRACE, _REPEAT = 0.1, 0.02
_CURRENT: "contextvars.ContextVar[Deadline | None]" = contextvars.ContextVar("due", default=None)
_NEVER_INTERRUPTED = sys.stdlib_module_names | {"winlose"}
#: Whether a thread whose innermost frame is this one is to be interrupted now.
_Judge = Callable[[FrameType | None], bool]


class OutOfTime(BaseException):
    """Not an `Exception`, so that a rule's own handlers let it through."""


class Deadline:
    """A moment, `seconds` from now, by which work is to end."""

    def __init__(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds
        self._has_interrupted = False

    @property
    def left(self) -> float:
        return self._end - time.monotonic()

    def check(self) -> None:
        if self.left <= 0:
            raise OutOfTime

    def part(self, seconds: float) -> "Deadline":
        return Deadline(min(seconds, self.left))

    @contextlib.contextmanager
    def enforced(self) -> Iterator[None]:
        """Ends the block in `TimeoutError`, at this deadline or at an earlier one around it.

        Solvers and compiled rules stop when they next report progress. A user's Python code may
        never come back to them, so it is interrupted, as by Ctrl-C.
        """
        outer = _CURRENT.get()
        due = self.part(outer.left if outer else self.left)
        callers = {frame for frame, _ in traceback.walk_stack(sys._getframe())}

        def should_interrupt(frame: FrameType | None) -> bool:
            verdict = due.left <= 0 and _is_in_users_code(frame, callers)
            due._has_interrupted |= verdict
            return verdict

        token = _CURRENT.set(due)
        try:
            with _alarm(min(max(due.left, 0) + _GRACE, 1e6), should_interrupt):
                yield
            if due._has_interrupted:
                raise OutOfTime  # A bare `except:` swallowed it.
        except OutOfTime:
            if outer:
                outer.check()
            raise TimeoutError from None
        finally:
            _CURRENT.reset(token)
            callers.clear()


def check_deadline() -> None:
    """Raises `OutOfTime` if this thread is past a deadline that is being enforced."""
    if due := _CURRENT.get():
        due.check()


def was_interrupted() -> bool:
    """If so, a rule may have caught the interruption and gone on to give the wrong moves."""
    due = _CURRENT.get()
    return due is not None and due._has_interrupted


def _is_in_users_code(frame: FrameType | None, callers: set[FrameType]) -> bool:
    """Our own bookkeeping, and an import, must not be left half done."""
    packages = set()
    while frame is not None and frame not in callers:
        packages.add(str(frame.f_globals.get("__name__")).partition(".")[0])
        frame = frame.f_back
    return frame is not None and "importlib" not in packages and not packages <= _NEVER_INTERRUPTED


@contextlib.contextmanager
def _alarm(seconds: float, should_interrupt: _Judge) -> Iterator[None]:
    """A signal stops even one huge power, but only the main thread hears it."""
    if (
        sys.platform != "win32"
        and threading.current_thread() is threading.main_thread()
        and signal.getsignal(signal.SIGALRM) is signal.SIG_DFL
        and not signal.getitimer(signal.ITIMER_REAL)[0]
    ):

        def ring(_: int, frame: FrameType | None) -> None:
            if should_interrupt(frame):
                raise OutOfTime

        signal.signal(signal.SIGALRM, ring)
        try:
            signal.setitimer(signal.ITIMER_REAL, seconds, _REPEAT)
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
    else:
        with _watchdog(seconds, should_interrupt):
            yield


@contextlib.contextmanager
def _watchdog(seconds: float, should_interrupt: _Judge) -> Iterator[None]:
    watched, finished = threading.get_ident(), threading.Event()

    def watch() -> None:
        wait = seconds
        while not finished.wait(wait):
            wait = _REPEAT
            if should_interrupt(sys._current_frames().get(watched)):
                ctypes.pythonapi.PyThreadState_SetAsyncExc(
                    ctypes.c_ulong(watched), ctypes.py_object(OutOfTime)
                )

    thread = threading.Thread(target=watch, name="winlose-deadline", daemon=True)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()
