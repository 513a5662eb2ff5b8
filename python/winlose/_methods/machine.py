"""How much memory this process may use."""

import contextlib
import ctypes
import functools
import mmap
import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from winlose import _core

if sys.platform == "win32":

    def _physical_memory() -> int:
        kilobytes = ctypes.c_ulonglong(8 << 20)
        ctypes.windll.kernel32.GetPhysicallyInstalledSystemMemory(ctypes.byref(kilobytes))
        return kilobytes.value * 1024

    def _room_under_limits() -> Iterator[int]:
        return iter(())

else:
    import resource

    def _physical_memory() -> int:
        return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")

    def _room_under_limits() -> Iterator[int]:
        """What each `ulimit` leaves. Libraries alone can reserve much of the address space."""
        for kind, field in ((resource.RLIMIT_AS, 0), (resource.RLIMIT_DATA, 5)):
            limit = resource.getrlimit(kind)[0]
            if limit != resource.RLIM_INFINITY:
                yield limit - _in_use()[field]


def _in_use() -> list[int]:
    """The fields of /proc/self/statm in bytes, or zeros where there is no such file."""
    try:
        with open("/proc/self/statm", "rb", buffering=0) as file:
            return [int(pages) * mmap.PAGESIZE for pages in file.read(200).split()]
    except OSError:
        return [0] * 7


def _container_limits() -> Iterator[int]:
    """The limits of this process's control groups and of their ancestors."""
    try:
        groups = [line.split(":", 2) for line in Path("/proc/self/cgroup").read_text().splitlines()]
    except OSError:
        return
    for _, controllers, group in groups:
        if controllers in ("", "memory"):
            name = "memory.limit_in_bytes" if controllers else "memory.max"
            for folder in (Path(group), *Path(group).parents):
                with contextlib.suppress(OSError, ValueError):
                    yield int(Path(f"/sys/fs/cgroup/{controllers}/{folder}/{name}").read_text())


@functools.cache
def _container_memory() -> int:
    return min(_container_limits(), default=sys.maxsize)


@functools.cache
def _installed_memory() -> int:
    return min(_physical_memory(), _container_memory())


@functools.lru_cache(maxsize=1)
def _resident_elsewhere(moment: int) -> int:
    """What is in use, but not for files or by games. It is read once for each `moment`."""
    _, resident, of_files, *_ = _in_use()
    return max(resident - of_files - _core.bytes_held_by_all(), 0)


def _room_within(total: int) -> int:
    """The bytes that games may fill, counting those that they hold."""
    room = total - _resident_elsewhere(time.monotonic_ns() // 10_000_000)
    for left in _room_under_limits():
        room = min(room, left + _core.bytes_held_by_all())
    return room


def default_memory() -> int:
    """Half of what the process may still use."""
    return max(_room_within(_installed_memory()) // 2, 1 << 20)


def memory_ceiling() -> int:
    """The most that a larger budget can be given. The machine itself may swap, so it sets none."""
    return max(_room_within(_container_memory()) // 10 * 9, 1 << 20)
