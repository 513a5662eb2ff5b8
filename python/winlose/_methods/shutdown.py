"""Getting daemon threads out of the core before the interpreter ends.

CPython kills such a thread when it next wants the GIL, and unwinding the core without the GIL
crashes the process. So each is sent `SystemExit`, which ends a thread in silence.
"""

import atexit
import ctypes
import sys
import threading
import time
import traceback
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")
#: Seconds to wait for a rule that is blocked, and so does not see the exception.
_PATIENCE = 5
_exiting_thread: int | None = None


def in_core(work: Callable[[], T]) -> T:
    """Runs work that calls the core. Its frame marks the thread as one to be stopped."""
    if _exiting_thread is not None and _exiting_thread != threading.get_ident():
        raise SystemExit
    return work()


def _others_in_core() -> set[int]:
    return {
        thread
        for thread, top in sys._current_frames().items()
        if thread != _exiting_thread
        and any(frame.f_code is in_core.__code__ for frame, _ in traceback.walk_stack(top))
    }


@atexit.register
def _stop_other_threads() -> None:
    global _exiting_thread
    _exiting_thread, end = threading.get_ident(), time.monotonic() + _PATIENCE
    while (threads := _others_in_core()) and time.monotonic() < end:
        for thread in threads:
            ctypes.pythonapi.PyThreadState_SetAsyncExc(
                ctypes.c_ulong(thread), ctypes.py_object(SystemExit)
            )
        time.sleep(0.03)
