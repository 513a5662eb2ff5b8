"""How much memory this process may use."""

import contextlib
import ctypes
import functools
import os
import sys
from collections.abc import Iterator
from pathlib import Path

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
                yield limit - _in_use_at_first_sight(limit, field)

    @functools.cache
    def _in_use_at_first_sight(limit: int, field: int) -> int:
        try:
            return (
                int(Path("/proc/self/statm").read_bytes().split()[field]) * resource.getpagesize()
            )
        except OSError:
            return 0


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
def _installed_memory() -> int:
    return min([_physical_memory(), *_container_limits()])


def default_memory() -> int:
    """Half of what the process may use."""
    return max(min([_installed_memory(), *_room_under_limits()]) // 2, 1 << 20)
