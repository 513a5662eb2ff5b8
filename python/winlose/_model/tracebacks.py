"""Leaving our own frames out of a traceback, unless the fault is ours."""

import contextlib
import dis
import itertools
from collections.abc import Iterator
from types import TracebackType

from .errors import LimitError, Undecided
from .place import is_ours

_REFUSALS = (TypeError, ValueError, ImportError)


def is_from_users_function(error: BaseException) -> bool:
    return any(note.startswith("winlose: raised by") for note in getattr(error, "__notes__", ()))


def _entries(entry: TracebackType | None) -> Iterator[TracebackType]:
    while entry is not None:
        yield entry
        entry = entry.tb_next


def _is_ours(entry: TracebackType) -> bool:
    file = entry.tb_frame.f_code.co_filename
    return is_ours(file) or file == contextlib.__file__


def _is_deliberate(error: BaseException, last: TracebackType) -> bool:
    if isinstance(error, LimitError | Undecided | KeyboardInterrupt):
        return True
    is_raise = last.tb_frame.f_code.co_code[last.tb_lasti] == dis.opmap["RAISE_VARARGS"]
    return isinstance(error, _REFUSALS) and is_raise and _is_ours(last)


def shorten(error: BaseException) -> None:
    """Keeps the user's frames of an error that is a refusal of ours, or arose in their code."""
    entries = list(_entries(error.__traceback__))
    caller = entries[0].tb_frame.f_back
    if caller and is_ours(caller.f_code.co_filename):
        return  # The outermost call needs these frames to judge by.
    kept = [entry for entry in entries if not _is_ours(entry)]
    if not _is_deliberate(error, entries[-1]):
        if not is_from_users_function(error):
            return
        if kept:
            # Their function may have asked another game, and met a fault of ours there.
            kept += reversed(list(itertools.takewhile(_is_ours, reversed(entries))))
    head = None
    # An interrupt may come between two lines.
    for entry in reversed(kept):
        head = TracebackType(head, entry.tb_frame, entry.tb_lasti, entry.tb_lineno or 0)
    error.__traceback__ = head
